"""A game's program as machine code in this process, with its constants."""

import ctypes
import functools
import hashlib
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from playout.compiler import linker
from playout.compiler.emit.unit import Cause, Settings, Site
from playout.compiler.infer.kinds import NEVER, HeapKind
from playout.compiler.infer.world import World
from playout.compiler.layout.fixtures import pack_fixtures
from playout.compiler.layout.packing import Misfit, Packer
from playout.compiler.layout.unpacking import Unpacker
from playout.compiler.layout.writers import Link
from playout.compiler.program import Program
from playout.compiler.runtime import random_numbers
from playout.compiler.runtime.hashing import CONSTANT_IDENTITIES
from playout.compiler.runtime.primitives import (
    Context,
    context,
    forget_answers,
    hand_over,
    position_at,
    table_at,
)
from playout.contract.game import Game
from playout.contract.objects.contents import PLAIN_CONTAINERS
from playout.contract.objects.reach import reach_of
from playout.cursors.compiled import entry, reports
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.codes import UNUSUAL
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.facts import Facts
from playout.cursors.compiled.scripts import roots
from playout.native import library
from playout.native.region import Region
from playout.native.structs import address_of, ints_at, view

# LLVM's thresholds. Flat games are small and spend their time in a few loops.
_FLAT_INLINING, _INLINING = 1500, 250
_LINKING_BYTES = 64 << 20


def _export(call: Callable[..., bool], facts: Facts, refusal: str) -> Callable[[], bool]:
    """One of the cursor's calls. With a `refusal`, it only hands over to the interpreter."""

    def export() -> bool:
        own, cursor = context(), view(CompiledCursor, context().cursor)
        # The interpreter may have to begin the call again.
        own.first_length, own.first_rng, own.first_played = cursor.length, cursor.rng.state, cursor.played
        own.is_handed_over &= cursor.played >= 0
        if refusal:
            hand_over(refusal)
        forget_answers()
        if ints_at(own.alarm)[0] | own.is_handed_over:
            hand_over()
        return call(position_at(own.heap), cursor, facts)

    export.__name__ = call.__name__
    return export


def _relink(table: Any) -> None:
    table.relink_()


def relink() -> None:
    table_at(_relink, context().request, context().arguments)


def list_seed_words() -> None:
    """Write the words with which the interpreter seeds a generator to draw as compiled code does."""
    seed = random_numbers.seed_word(context().seed, -1 - context().request)
    for place in range(random_numbers.TWISTER_WORDS):
        ints_at(context().arguments)[place] = random_numbers.seed_word(seed, place) & 0xFFFFFFFF


class Recipe(NamedTuple):
    """What trials have shown a game to need."""

    settings: Settings
    facts: Facts
    examples: dict[Any, list[Any]]


class Fixtures:
    """The memory of a position's fixtures. All threads share it, as do positions that have equal ones."""

    def __init__(self, packer: Packer) -> None:
        self.size = len(packer.data)
        self._words = (ctypes.c_int64 * (self.size >> 3))()
        self.address = ctypes.addressof(self._words)
        ctypes.memmove(self.address, packer.located(self.address), self.size)
        self.is_sound = True


class Image(NamedTuple):
    """A packed position."""

    packer: Packer
    state: Game
    fixtures: Fixtures
    fixtures_packer: Packer
    log: roots.Log | None = None  # of a script, whose step has begun at the packed position


class Build:
    def __init__(self, positions: Sequence[Game], recipe: Recipe, refusal: str = "") -> None:
        """Compile for every position that has the kinds of one of these.

        With a `refusal`, which is the reason to show, the code only hands over to the interpreter.
        """
        cls, self.recipe, self.facts = type(positions[0]), recipe, recipe.facts
        self.world = World(
            foresees_draws=recipe.facts.foresees_draws,
            is_whole=recipe.facts.inputs,
            named=reach_of(cls).shared,
        )
        self.is_refusal = bool(refusal)
        self.calls = [*entry.calls_for(recipe.facts).values(), *recipe.facts.own_calls]
        exports: list[Callable[[], Any]] = [_export(call, recipe.facts, refusal) for call in self.calls]
        exports += [list_seed_words] if refusal else [relink, list_seed_words]
        seeds = [Game()] if refusal else [*map(roots.as_packed, positions)]
        program = Program(exports, recipe.settings, self.world, seeds, recipe.examples)
        unit = self.unit = program.unit
        if not isinstance(unit.position, HeapKind):
            raise TypeError(f"{cls.__name__} derives from a class that is not written in Python")
        self.position: HeapKind = unit.position
        self.sites: list[Site] = [*unit.sites]
        reports.refuse_what_cannot_be_right(positions[0], unit)
        self.is_direct = (
            not refusal and recipe.facts.codec.may_be_direct and unit.flags[UNUSUAL].kind is NEVER
        )
        # A solution's sampled moves cannot be found again from their codes.
        self.books_every_move = recipe.facts.sample_move and recipe.facts.solutions and not self.is_direct
        self.draws = unit.draws.kind is not NEVER
        unit.caches.let_python_fill(value for _, (value, _) in unit.constants.offsets.values())
        self.has_warned = self.is_tried = False
        self.unhashed: list[reports.Finding] = []  # why `relink` has last failed
        self.has_handed_over = False  # in its trial
        self.overflow: Site | None = None  # one that a search has met often, so that wider ints are due
        self.room = 0  # the bytes of heap that its machines have needed
        self.book = Book(recipe.facts.codec, cls)
        self._fixtures = weakref.WeakValueDictionary[bytes, Fixtures]()
        self._load(program.text, cls.__name__)

    def _load(self, text: str, name: str) -> None:
        inlining = _FLAT_INLINING if self.unit.layout.is_flat else _INLINING
        digest = hashlib.sha256(f"{inlining}{text}".encode()).digest()
        self.library = library.load(
            "game",
            digest + library.source_digest(*linker.SOURCES),
            lambda: linker.build(text, inlining),
            title=name,
        )
        self.constants_address = self.library.function("constants", 0)()
        constants = self.unit.constants
        ctypes.memmove(self.constants_address, constants.located(self.constants_address), len(constants.data))
        placed = [
            (self.constants_address + offset, value) for offset, (value, _) in constants.offsets.values()
        ]
        self.constants = {
            address: value for address, value in placed if id(value) in self.world.constant_objects
        }
        self._shared = {
            address: value for address, value in placed if type(value) in PLAIN_CONTAINERS
        } | self.constants
        self._latest_fixtures = Fixtures(self.packer())
        self._table_numbers = {id(node): number for number, node in enumerate(self.world.distinct_tables())}
        self.is_sound = self.relink(constants, self.constants_address, self._latest_fixtures)

    def relink(self, packer: Packer, base: int, fixtures: Fixtures, heap: int = 0) -> bool:
        """Have the code find the hashes in the dicts and sets that have been packed. False if it cannot."""
        if not packer.tables:
            return True
        region, relink = Region(_LINKING_BYTES), self.library.function("relink", 1, hold_gil=True)
        own = Context(heap=heap, end=region.address + _LINKING_BYTES, callback=_REFUSE_ADDRESS)
        if heap:
            own.constants_size = len(self.unit.constants.data)
        else:  # constants may be written to here, so they pass for the heap, and must still hash alike
            own.heap = self.constants_address - CONSTANT_IDENTITIES
        own.fixtures, own.fixtures_size, numbers = fixtures.address, fixtures.size, self._table_numbers
        # A set that is a key was packed after its dict, and needs its own hashes first.
        for node, offset in reversed(packer.tables):
            own.top, own.request, own.arguments = region.address, numbers[id(node.root)], base + offset
            if not relink(address_of(own)):
                self.unhashed = reports.describe_unhashed(self.unit, own.site, node)
                return False
        return True

    def packer(
        self, elsewhere: dict[int, int] | None = None, fixtures: tuple[Packer, int] | None = None
    ) -> Packer:
        constants = self.unit.constants, self.constants_address
        return Packer(self.unit.layout, self.unit.opaques, elsewhere, fixtures, constants)

    def unpacker(self, heap: int, *, for_library: bool = False) -> Unpacker:
        """A library is given copies of a module's lists and dicts, since it might change them."""
        return Unpacker(self.unit.constants, self.constants if for_library else self._shared, heap)

    def pack(self, state: Game, fixtures: Fixtures | None = None) -> Image:
        """Raises Misfit if the position has a value of a kind that the code was not compiled for.

        If other `fixtures` are to stay in use, the position is packed in one piece.
        """
        packed = Game() if self.is_refusal else roots.as_packed(state)
        root, apart, beside = Link(packed, self.position), self.packer(), None
        if self.unit.layout.has_fixtures and not fixtures:
            pack_fixtures(apart, root)
            fixtures = self._latest_fixtures = self._fixtures_like(apart)
            beside = apart, fixtures.address
        packer = self.packer(fixtures=beside)
        packer.add(root)
        # In another layout, a module's list would not be that list. The next build gives the two one.
        named = self.world.constant_containers
        for one in (packer, apart):
            if any(one.offsets[key][1].node != named[key] for key in named.keys() & one.offsets.keys()):
                raise Misfit
        packer.unread.number_as_position(packer.data)
        has_log = roots.is_waiting(state) and not self.is_refusal
        log = roots.Log(state, self.facts.codec, self.unit.generators) if has_log else None
        return Image(packer, state, fixtures or self._latest_fixtures, apart, log)

    def _fixtures_like(self, packer: Packer) -> Fixtures:
        if not (fixtures := self._fixtures.get(data := bytes(packer.data))):
            fixtures = Fixtures(packer)
            fixtures.is_sound = self.relink(packer, fixtures.address, fixtures)
            self._fixtures[data] = fixtures
        return fixtures

    @functools.cached_property
    def may_need_interpreter(self) -> bool:
        return self.has_handed_over or any(
            site.cause in (Cause.UNSUPPORTED, Cause.CALL) for site in self.sites
        )


CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_REFUSE = CALLBACK(lambda _: 0)
_REFUSE_ADDRESS = ctypes.cast(_REFUSE, ctypes.c_void_p).value
