"""A game's program as machine code in this process, with its constants."""

import ctypes
import functools
import weakref
from collections.abc import Callable, Sequence
from typing import NamedTuple

from playout.compiler.emit.unit import Cause, Site
from playout.compiler.infer.kinds import HeapKind
from playout.compiler.layout.fixtures import pack_fixtures
from playout.compiler.layout.packing import Misfit, Packer
from playout.compiler.layout.unpacking import Unpacker
from playout.compiler.layout.writers import Link
from playout.compiler.runtime.hashing import CONSTANT_IDENTITIES
from playout.compiler.runtime.thread_state import Context
from playout.contract.game import Game
from playout.contract.objects.contents import PLAIN_CONTAINERS
from playout.cursors.compiled import reports
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.scripts import roots
from playout.cursors.compiled.translation import Recipe, Translation, calls_of, translate
from playout.native import library
from playout.native.region import Region
from playout.native.structs import address_of

_LINKING_BYTES = 64 << 20


class Fixtures:
    """The memory of a position's fixtures. All threads share it, as do positions that have equal ones."""

    def __init__(self, packer: Packer) -> None:
        self.size = len(packer.data)
        self._words = (ctypes.c_int64 * (self.size >> 3))()
        self.address = ctypes.addressof(self._words)
        ctypes.memmove(self.address, packer.located(self.address), self.size)
        self.is_sound = True  # the code can hash the keys of their dicts and sets


class Image(NamedTuple):
    """A packed position."""

    packer: Packer
    state: Game
    fixtures: Fixtures
    fixtures_packer: Packer
    log: roots.Log | None = None  # of a script, whose step has begun at the packed position


def _not_in_cache() -> bytes:
    raise NotCached


class NotCached(Exception):
    """A stored build's machine code has been deleted."""


def new_build(positions: Sequence[Game], recipe: Recipe, refusal: str = "") -> "Build":
    return Build(type(positions[0]), recipe, *translate(positions, recipe, refusal))


class Build:
    def __init__(
        self, cls: type, recipe: Recipe, translation: Translation, link: Callable[[], bytes] = _not_in_cache
    ) -> None:
        """`link` makes the machine code, if the cache lacks it."""
        self.recipe, self.facts, self.translation = recipe, recipe.facts, translation
        unit = self.unit = translation.unit
        self.world, self.calls = unit.world, calls_of(recipe.facts)
        self.is_refusal, self.is_direct = translation.is_refusal, translation.is_direct
        assert isinstance(unit.position, HeapKind)
        self.position: HeapKind = unit.position
        self.sites: list[Site] = [*unit.sites]
        # A solution's sampled moves cannot be found again from their codes.
        self.books_every_move = recipe.facts.sample_move and recipe.facts.solutions and not self.is_direct
        self.draws = unit.draws.is_on  # the code may draw random numbers
        self.has_warned = False  # of the time that it spends in the interpreter
        self.is_tried = False  # by `vetting.try_in_the_interpreter`
        self.unhashed: list[reports.Finding] = []  # why `relink` has last failed
        self.has_handed_over = False  # in its trial
        self.overflow: Site | None = None  # one that a search has met often, so that wider ints are due
        self.room = 0  # the bytes of heap that its machines have needed
        self.book = Book(recipe.facts.codec, cls)
        self._fixtures = weakref.WeakValueDictionary[bytes, Fixtures]()
        self.library = library.load("game", translation.digest, link, title=cls.__name__)
        self._load_constants()

    def _load_constants(self) -> None:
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
        # A build that is not sound leaves every simulation to the interpreter.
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
            if any(one.offsets[key][1].node != named[key][1] for key in named.keys() & one.offsets.keys()):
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

    @property
    def has_caches(self) -> bool:
        return self.unit.caches.in_use.is_on

    @functools.cached_property
    def may_need_interpreter(self) -> bool:
        return self.has_handed_over or any(
            site.cause in (Cause.UNSUPPORTED, Cause.CALL) for site in self.sites
        )


CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)
_REFUSE = CALLBACK(lambda _: 0)
_REFUSE_ADDRESS = ctypes.cast(_REFUSE, ctypes.c_void_p).value
