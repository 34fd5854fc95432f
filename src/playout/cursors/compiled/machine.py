"""One thread's run of a compiled game: its heap, and its answers when the code calls the interpreter."""

import array
import contextlib
import ctypes
import functools
import math
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from playout.compiler.emit.frames import ENDLESS_LOOP
from playout.compiler.emit.memory import OUT_OF_MEMORY, SHARED_STATE_ADVICE
from playout.compiler.emit.unit import Cause, ForeignCall
from playout.compiler.layout.packing import Misfit
from playout.compiler.layout.unpacking import Unpacker, can_unpack
from playout.compiler.runtime.ranges import LONG_RANGE
from playout.compiler.runtime.thread_state import Context
from playout.contract.cursor import Fault, Rules, SharedRoots, Walker
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.comparing import same
from playout.contract.objects.copying import copy_of_part
from playout.contract.watchdog import stopping_endless_loops
from playout.cursors.compiled import entry, reports
from playout.cursors.compiled.book import Book
from playout.cursors.compiled.build import CALLBACK, Build, Image
from playout.cursors.compiled.cursor import CompiledCursor, floorplan_of
from playout.cursors.compiled.interpreter import Interpreter
from playout.cursors.compiled.leases import LARGEST_KEPT_HEAP, Lease
from playout.cursors.compiled.memory import COMPACT, MAKE_ROOT
from playout.cursors.compiled.scripts import roots, secrets
from playout.cursors.compiled.usage import Usage
from playout.native.region import Region
from playout.native.structs import address_of, field_address

LARGEST_HEAP = 256 << 20  # besides the position itself
_FIRST_HEAP, _FIRST_OF_MANY_HEAPS = 1 << 20, 4 << 10
_HEAP_GROWTH = 16
_ALIGNMENT = 64
_NO_ROOM_FOR_RESULT = _HANDED_OVER_EARLIER = -1  # in place of a site
_RUNAWAYS = (ENDLESS_LOOP, LONG_RANGE)
# In self-play a new root may keep this much garbage for each thread. Each simulation copies it, but removing
# it costs a millisecond of Python, which the threads have to take in turn.
_ROOT_GARBAGE = 192 << 10
# The fields that are set anew for each of many roots.
_CURSORS_ROOT = ("root", "root_bytes", "seat", "saved_bytes", "trusted")
_CONTEXTS_ROOT = ("base", "cache_start", "fixtures", "fixtures_size", "is_cache_stale", "is_compacted")
_SAVED_GARBAGE = 128 << 10  # a position with more is not saved for a look ahead, but played to again


class OutOfHeap(GameError):
    """The game has filled its heap. Its moves must not be replayed in the interpreter, which has no limit."""


_machines: "weakref.WeakValueDictionary[int, Machine]" = weakref.WeakValueDictionary()


@CALLBACK  # type: ignore[untyped-decorator]
def _callback(address: int) -> int:
    machine = _machines[address]
    try:
        return int(machine.answer())
    except BaseException as error:
        machine.error = error
        machine.cursor.fault = machine.cursor.fault or Fault.RULES
        return 0


_CALLBACK_ADDRESS = ctypes.cast(_callback, ctypes.c_void_p).value or 0


class Machine(Walker):
    cursor: CompiledCursor

    def __init__(self, rules: Rules, seed: int, build: Build, image: Image, book: Book, usage: Usage) -> None:
        super().__init__(rules, seed, floorplan_of(build.draws, build.facts.solutions))
        self.build, self.book, self.usage, self._features = build, book, usage, rules.features
        self._traits = rules.traits
        self.error: BaseException | None = None
        self.failed_length = 0  # of the trail when the code last failed
        self.on_trial = False  # in a trial, a failure is counted and not handed to the interpreter
        self.failure: int | None = None  # the site of the trial's latest failure
        self.examples: dict[Any, list[Any]] = {}  # results of calls that did not fit their kinds
        cursor, self._counted = self.cursor, -1
        self._past = getattr(rules, "past", None)
        if self._past:
            self._past.attach(cursor)
        cursor.discount, cursor.horizon = rules.objective.discount, rules.objective.horizon
        cursor.feature_count = math.prod(rules.features.shape) if rules.features else 0
        cursor.playout_length = -1
        for number, call in entry.calls_for(build.facts).items():
            cursor.functions[number] = build.library.address(call.__name__)
            cursor.arguments[number] = cursor.context
        own = self.context = Context.from_address(cursor.context)
        own.cursor, own.dice, own.luck = address_of(cursor), cursor.dice, cursor.luck
        own.known, own.alarm = address_of(book.known), address_of(usage.alarm)
        own.constants_size, own.callback = len(build.unit.constants.data), _CALLBACK_ADDRESS
        _machines[cursor.context] = self
        # The bytes by which the heap may grow.
        self._room = min(build.room, LARGEST_KEPT_HEAP) or _FIRST_HEAP * build.unit.allocates
        if self._workspace.is_one_of_many:
            self._room = _FIRST_OF_MANY_HEAPS * build.unit.allocates
        self._served: dict[int, Image] = {}  # if it serves many roots: each one's, by its address
        self._start: Image | None = None  # where each game of self-play begins
        self._root_garbage = 0
        self._track = roots.TrackMemory(cursor) if build.facts.script else None
        self._load(image)

    def twin(self, rules: Rules) -> "Machine":
        """Another machine at the same root, whose use of the interpreter is not counted."""
        return Machine(rules, 0, self.build, self._root_image(), self.book, Usage())

    def raise_interruption(self) -> None:
        if self.error and not isinstance(self.error, Exception):
            raise self.error

    def call(self, export: str) -> bool:
        return bool(self.build.library.function(export, 1)(self.cursor.context))

    @functools.cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.build, self.book, self.cursor, self._traits, self._features, self.usage.alarm)

    # The heap

    def keep_start(self, threads: int) -> None:
        """Prepare for one game after another from the present root, beside other threads that do so."""
        self._start, self._root_garbage = self._image, _ROOT_GARBAGE * threads
        self._load(self._image)

    def _load(self, image: Image) -> None:
        """Take a root, in new memory.

        That holds, in order: the root's image, the working copy, the room to grow, self-play's first
        position, and the room for a saved one.
        """
        own, cursor, size = self.context, self.cursor, len(image.packer.data)
        start_bytes = len(self._start.packer.data) if self._start else 0
        self._image, padded = image, max(size, start_bytes) + self._root_garbage
        padded += -padded % _ALIGNMENT
        saves = self.build.facts.inputs or self.build.facts.resample
        cursor.saved_room, cursor.saved_bytes = (padded + _SAVED_GARBAGE) * saves, 0
        self._heap = Lease(2 * padded + self._room + _ALIGNMENT + start_bytes + cursor.saved_room)
        cursor.root, cursor.root_bytes, own.heap = self._heap.address, size, self._heap.address + padded
        own.base, own.end, own.root_has_moved = own.heap + size, own.heap + padded + self._room, False
        own.cache_start, own.is_cache_stale = own.base, True
        cursor.saved = own.end + _ALIGNMENT + start_bytes
        own.is_compacted = False
        own.crowded = own.end - (self._room // 2 if self._room == LARGEST_HEAP else 0)
        if self._start and self.build.is_sound and self._place(self._start):
            own.start, own.start_bytes, own.root_room = own.end + _ALIGNMENT, start_bytes, padded
            ctypes.memmove(own.start, own.heap, start_bytes)
        if not (self.build.is_sound and self._place(image)):
            self.usage.reasons |= dict.fromkeys(self.build.unhashed)
            self.usage.alarm.value = True
        ctypes.memmove(cursor.root, own.heap, size)
        if self._track and image.log:
            self._track.load(image.log, self._start and self._start.log)
            if self.build.facts.inputs:
                self._track.prepare_deals(image.state)
            if problem := image.log.problem or secrets.problem_for(image.state, cursor.seat):
                self.usage.reasons[reports.Finding(None, problem)] = None
                self.usage.alarm.value = True

    def serve(self, images: Sequence[Image], seats: Sequence[int]) -> SharedRoots:
        """Prepare for taking turns at many roots, none of them larger than the present one.

        A call that the interpreter would take over now fails.
        """
        own, cursor = self.context, self.cursor
        heap, packed, is_placed = own.heap, [image.packer.data for image in images], True
        for place, image in enumerate(images):
            if image.packer.pointers or image.packer.tables or not image.fixtures.is_sound:
                is_placed &= self._place(image)
                packed[place] = bytearray(ctypes.string_at(heap, len(packed[place])))
        self.usage.alarm.value |= not is_placed
        self._roots = Region(sum(map(len, packed)) + 8 * len(packed))
        address, values, parts = self._roots.address, array.array("q"), []
        for image, data, seat in zip(images, packed, seats, strict=True):
            self._served[address], size, fixtures = image, len(data), image.fixtures
            end = heap + size
            values.extend((address, size, seat, 0, 0))  # as `_CURSORS_ROOT` names them
            values.extend((end, end, fixtures.address, fixtures.size, 1, 0))  # and `_CONTEXTS_ROOT`
            parts.append(data or bytes(8))
            address += size or 8
        ctypes.memmove(self._roots.address, whole := b"".join(parts), len(whole))
        fields = [field_address(cursor, name) for name in _CURSORS_ROOT]
        fields += [field_address(own, name) for name in _CONTEXTS_ROOT]
        return SharedRoots(array.array("q", fields), values)

    def _place(self, image: Image) -> bool:
        """Put a position on the heap. False if the code cannot hash the keys of its dicts and sets."""
        own, size = self.context, len(image.packer.data)
        ctypes.memmove(own.heap, image.packer.located(own.heap), size)
        own.top = own.heap + size
        own.fixtures, own.fixtures_size = image.fixtures.address, image.fixtures.size
        return image.fixtures.is_sound and self.build.relink(image.packer, own.heap, image.fixtures, own.heap)

    def unpack(self) -> Game:
        """The position that is on the heap."""
        own = self.context
        image = self._compacted if own.is_compacted else self._image
        sources = [(image.packer, own.heap), (image.fixtures_packer, image.fixtures.address)]
        return self.interpreter.copy(
            self.build.unpacker(self.context.heap).position_at(own.heap, self.build.position, sources)
        )

    @property
    def root(self) -> Game:
        return self._root_image().state

    def _root_image(self) -> Image:
        if self.context.root_has_moved and self._track:
            self.cursor.played = -1
            given = self._start if self._start and self._track.is_from_start() else self._image
            self.interpreter.run(roots.move_to_root, given.state)
            self.cursor.played = -1
            self._take_root(self.interpreter.copy(self.interpreter.state))
        elif self.context.root_has_moved:
            # Its references point into the heap.
            ctypes.memmove(self.context.heap, self.cursor.root, self.cursor.root_bytes)
            self.context.is_compacted, self.cursor.played = False, -1
            self._take_root(self.unpack())
        return self._image

    def _take_root(self, state: Game) -> None:
        try:
            image = self.build.pack(state)
        except Misfit as misfit:
            self.usage.reasons[reports.describe_misfit(misfit, state)] = None
            self._image, self.usage.alarm.value = self._image._replace(state=state), True
            self.context.root_has_moved = False
        else:
            self._former_heap = self._heap  # the code that has asked is still running in it
            self._load(image)

    def _compact(self) -> bool:
        if not can_unpack(self.build.position, closures=True):
            return False
        try:
            image = self.build.pack(state := self.unpack(), self._image.fixtures)
        except Misfit as misfit:
            self.usage.reasons[reports.describe_misfit(misfit, state)] = None
            return False
        self._compacted, self.context.is_compacted = image, True
        return len(image.packer.data) < LARGEST_HEAP // 4 and self._place(image)

    # The code's requests

    def answer(self) -> bool:
        """Serve the code's request: for the heap, for a library's function, or to take over a failed call."""
        request = self.context.request
        if self._served:
            self._image = self._served[self.cursor.root]
            if request < 0 and request != COMPACT:  # that may move the heap, where the other roots belong
                return False
        if request == COMPACT:
            return self._compact()
        if request == MAKE_ROOT:
            self._take_root(self.unpack())
            return True
        if request >= 0:
            return self._call_library(self.build.unit.foreign_calls[request])
        # A call that fails asks with -1, -2 and so on, in the order of `calls`.
        return self._take_over(self.build.calls[-1 - request].__name__)

    def _count(self, site: int, started: float) -> None:
        usage = self.usage
        usage.simulations += self._counted != self.cursor.trails
        usage.seconds += time.perf_counter() - started
        usage.sites[site] += 1
        self._counted = self.cursor.trails

    def _call_library(self, call: ForeignCall) -> bool:
        own, started = self.context, time.perf_counter()
        unpacker = self.build.unpacker(own.heap, for_library=True)
        arguments, keywords = unpacker.value_at(own.arguments, call.arguments)
        is_books = call.function in (Book.remember, Book.recall)  # the code leaves out their `self`
        own.site = call.site
        try:
            result = call.function(*((self.book, *arguments) if is_books else arguments), **keywords)
        except Exception:
            return False
        finally:
            if not is_books:
                self._count(call.site, started)
        self.usage.values += unpacker.count
        # Arrays are changed where they lie. A change to anything else would be lost.
        if unpacker.addresses and not is_books:
            as_given = self.build.unpacker(own.heap, for_library=True).value_at(own.arguments, call.arguments)
            if not same((arguments, keywords), as_given):
                return False
        return self._give_result(call, result, unpacker)

    def _give_result(self, call: ForeignCall, result: Any, unpacker: Unpacker) -> bool:
        """Pack it at the top of the heap. The `unpacker` knows the arguments, which it may hold."""
        own, packer = self.context, self.build.packer(unpacker.addresses)
        try:
            packer.add_values([result], call.result)
        except Misfit:
            with contextlib.suppress(Exception):
                self.examples.setdefault(call.key, [copy_of_part(result, type(self._image.state))])
            return False
        if own.top + len(packer.data) > own.end:
            own.site = _NO_ROOM_FOR_RESULT
            return False
        if unpacker.is_misread_by(packer):
            return False
        ctypes.memmove(own.top, packer.located(own.top), len(packer.data))
        ctypes.memmove(own.answer, own.top, self.build.unit.layout.shape(call.result, None).size)
        start, own.top = own.top, own.top + len(packer.data)
        return self.build.relink(packer, start, self._image.fixtures, own.heap)

    def _take_over(self, export: str) -> bool:
        """Redo a failed call: with a larger heap if that was the cause, and otherwise in the interpreter."""
        if self.error:
            return False
        own, cursor, started = self.context, self.cursor, time.perf_counter()
        number = own.site
        site = self.build.sites[0 if number == _NO_ROOM_FOR_RESULT else number]
        goes_on = own.is_handed_over and own.first_played >= 0
        self.failed_length = cursor.length
        cursor.length, cursor.rng.state, cursor.fault = own.first_length, own.first_rng, Fault.NONE
        cursor.played = own.first_played if goes_on else -1
        is_full = number == _NO_ROOM_FOR_RESULT or site.what == OUT_OF_MEMORY
        if is_full and self._room < LARGEST_HEAP:
            self._room = min(_HEAP_GROWTH * self._room, LARGEST_HEAP)
            if not self._workspace.is_one_of_many:
                self.build.room = self._room
            self._load(self._root_image())
            return self.call(export)
        if self.on_trial:
            self.usage.sites[number] += 1
            self.failure = number
            return False
        if site.cause is Cause.SHARED_WRITE:
            found = [
                one._replace(advice=SHARED_STATE_ADVICE)
                for one in reports.findings(self.build.unit, [number])
            ]
            raise reports.compile_error(type(self.root).__name__, found)
        if is_full:
            # The interpreter has no limit, so the same code would take all of the machine's memory there.
            lines = "".join(
                f"\n{one}" for one in reports.findings(self.build.unit, [number]) if number >= 0 and one.line
            )
            raise OutOfHeap(
                f"{type(self.root).__name__} takes more than {LARGEST_HEAP >> 20} MB, "
                f"which is the limit.{lines}"
            )
        own.is_handed_over = True
        try:
            with self._limits(site.what):
                succeeded: bool = self.interpret(getattr(entry, export))
        finally:
            self._count(_HANDED_OVER_EARLIER if goes_on else number, started)
        if self.interpreter.new_root:
            self._take_root(self.interpreter.new_root)
            self.interpreter.new_root = None
        return succeeded

    def may_hand_over(self) -> bool:
        """Whether a search would let the interpreter go on from the trial's failure."""
        if self.error or self.failure in (None, _NO_ROOM_FOR_RESULT):
            return False
        site = self.build.sites[self.failure or 0]
        return site.cause is not Cause.SHARED_WRITE and site.what not in (OUT_OF_MEMORY, *_RUNAWAYS)

    def _limits(self, reason: str) -> contextlib.AbstractContextManager[None]:
        """What has run away in compiled code would do so in the interpreter too."""
        return stopping_endless_loops() if reason in _RUNAWAYS else contextlib.nullcontext()

    def interpret(self, function: Callable[..., Any]) -> Any:
        return self.interpreter.run(function, self.root)
