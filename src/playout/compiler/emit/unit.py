"""What all functions of one program share: their versions, the constants, and the ways out of native code."""

import collections
import enum
import types
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from playout.compiler.infer.caches import Caches
from playout.compiler.infer.kinds import Flag, HeapKind, Kind, Slot, reachable_from
from playout.compiler.infer.world import World
from playout.compiler.ir.code import Function, Module
from playout.compiler.layout.packing import Opaques, Packer
from playout.compiler.layout.shapes import Layout
from playout.compiler.passes.order import Pass

Line = tuple[str, int]  # in a file of the user's
# A flag: code has been compiled for names that the game may never use, so its faults may never happen.
GUESSED_NAMES = "guessed names"


class Cause(enum.Enum):
    """Why a site has been noted."""

    EXCEPTION = enum.auto()  # the interpreter is expected to raise here too
    OVERFLOW = enum.auto()
    LIMIT = enum.auto()  # of loops, recursion or memory
    UNSUPPORTED = enum.auto()
    CALL = enum.auto()  # of a function in the interpreter, after which native code goes on
    FORBIDDEN = enum.auto()  # a write to shared state, for which the game is refused
    SHARED_WRITE = enum.auto()  # forbidden, but only the running code can tell
    DRAW = enum.auto()
    PAUSE = enum.auto()  # see `pausing.py`


class Site(NamedTuple):
    """A place where native code may fail, call the interpreter or draw. In the runtime it has no `line`."""

    cause: Cause
    what: str = ""
    line: Line | None = None
    advice: str = ""


class Source(NamedTuple):
    """A function apart from the values that it has captured."""

    code: types.CodeType
    namespace: dict[str, Any]
    is_users: bool
    wraps: bool  # its ints are machine words, and nothing is checked
    inlining: str = ""  # LLVM's attribute, such as `noinline`
    is_numba: bool = False  # it has Numba's arithmetic
    is_managed: bool = False  # a generator that `with` runs to its end

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Source)
            and self.code is other.code
            and self.namespace is other.namespace
            and self.is_numba == other.is_numba
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return id(self.code)


class Effects:
    """What some code reads and changes, without its callees. They only grow, so they may be overstated."""

    def __init__(self) -> None:
        # Nodes are keyed by `id`, since their own equality changes as they are merged.
        self.reads: dict[tuple[int, str], HeapKind] = {}  # by the node and its field
        self.writes: dict[int, HeapKind] = {}
        self.callees: dict[Version, None] = {}
        self.reaches_outside = False  # it writes to raw memory, as a random draw does, or calls a library

    def called(self, *, without: "Version | None" = None) -> "list[Version]":
        """All versions that the code can reach, the nearest first. `without` is not entered."""
        found = [version for version in self.callees if version is not without]
        seen = {*found, without}
        for version in found:
            found += [callee for callee in version.effects.callees if callee not in seen]
            seen.update(version.effects.callees)
        return found

    def with_callees(self, *, without: "Version | None" = None) -> "list[Effects]":
        return [self, *(version.effects for version in self.called(without=without))]


@dataclass(eq=False)
class Version:
    """A function compiled for arguments of certain kinds. A generator's takes the generator to resume."""

    source: Source
    arguments: tuple[Kind, ...]
    is_guarded: bool  # some caller may catch what it raises
    caller: "Version | None"  # the first version that called it
    result: Slot = field(default_factory=Slot)
    is_stale: bool = True  # a kind that it has read has grown, so it must be walked again
    is_active: bool = False  # it is being walked
    callees: "dict[Version, None]" = field(default_factory=dict)
    nodes: dict[Any, HeapKind] = field(default_factory=dict)  # by the place that makes them
    loops: dict[Any, dict[str, Kind]] = field(default_factory=dict)
    effects: Effects = field(default_factory=Effects)
    pauses: Flag = field(default_factory=Flag)  # it may be left by a pause
    # The rest holds for the final walk.
    function: Function | None = None
    sites: set[int] = field(default_factory=set)  # its own and those of its callees
    unplaced: set[int] = field(default_factory=set)  # those that no line of the user's has led to yet

    def reconsider(self) -> None:
        self.is_stale = True


class Settings(NamedTuple):
    """How a program is to be compiled."""

    is_engine: bool = False  # every function wraps, and records may overlap
    checks_bounds: bool = True
    wide_operators: frozenset[str] = frozenset()  # those whose results may take `wide_bits`
    wide_bits: int = 128
    notes_lines: bool = False  # even a failure without a reason has a site, at the cost of more code
    marks_lines: bool = False  # see `marks.py`
    skipped: frozenset[Pass] = frozenset()


class ForeignCall(NamedTuple):
    """A place where native code has the interpreter call a function: see `foreign.py`."""

    function: Any
    arguments: Kind  # a pair: the positional ones, and the keywords
    result: Kind
    key: Any  # under which examples of its results are kept
    site: int


class Unit:
    """One program. What inference has found is set in `__init__`, and the code in `start_over`."""

    def __init__(self, world: World, settings: Settings, examples: dict[Any, list[Any]]) -> None:
        self.world, self.settings, self.examples = world, settings, examples
        self.versions: dict[Source, dict[Any, Version]] = {}
        self.position: Kind | None = None  # the engine has none
        self.raised = HeapKind(BaseException, "box")  # holds an exception on its way to a caller
        self.foreign_results: dict[Any, Slot] = {}  # by `ForeignCall.key`
        self.opaques = Opaques()
        self.caches = Caches(world)
        self.not_flat = Flag()  # the position cannot have a flat layout: see `Layout`
        self.draws = Flag()  # the code draws random numbers
        self.loose_operators: set[str] = set()  # those whose overflow is found only later
        self.folded: dict[Any, Any] = {}  # values that compiling has made, by what they were made of
        self._static: dict[Any, Any] = {}
        self.flags: dict[str, Flag] = collections.defaultdict(Flag)  # any others, by name
        self.generators: list[Any] = []  # of random numbers
        self.questions: dict[Any, Effects] = {}  # of each that a playout asks the game; see `sharing.py`
        self.start_over(None)

    def start_over(self, layout: Layout | None) -> None:
        """Discard all code. With a layout the next walks write the final code, and without one they infer."""
        self.is_final, self.layout = layout is not None, layout or Layout(None)
        self.allocates = False
        self.caches.forget_plan()
        self.shared: Version | None = None  # see `sharing.py`
        self.written: list[Version] = []  # those that the final walk has reached
        self.constants = Packer(self.layout, self.opaques)
        self.sites: dict[Site, int] = {Site(Cause.EXCEPTION): 0}  # the number of each
        self.lines: dict[int, dict[Line, None]] = {}  # for sites in the runtime, the lines that reach them
        self.marked_lines: dict[tuple[Line, str], int] = {}  # the mark of each, with its function's name
        self.foreign_calls: list[ForeignCall] = []
        self.module = Module(has_alias_classes=not self.settings.is_engine)
        self.dividers: dict[str, Function] = {}  # by the form of their wide ints
        # The address of each constant sequence that is indexed. It is held too, so that its id is not reused.
        self.tables: dict[tuple[int, Kind], tuple[str, Any]] = {}
        self._reach: dict[int, dict[int, HeapKind]] = {}

    def static_result(self, function: Any, *arguments: Any) -> Any:
        """Call a function once, and give that very object in each walk, so that it is the same constant."""
        key = function, *[(type(one), one if type(one).__hash__ else id(one)) for one in arguments]  # type: ignore[truthy-function]
        if key not in self._static:
            self._static[key] = function(*arguments), arguments
        return self._static[key][0]

    def makes(self, rewrite: Pass) -> bool:
        return rewrite not in self.settings.skipped

    def site_number(self, site: Site) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def reaches(self, start: HeapKind, target: HeapKind) -> bool:
        if id(start) not in self._reach:
            self._reach[id(start)] = reachable_from(start)
        return id(target.root) in self._reach[id(start)]
