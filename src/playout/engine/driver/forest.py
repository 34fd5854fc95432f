"""Python's handle on many small trees that one thread grows."""

import array
import contextlib
import copy
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from playout.contract.cursor import Rules, SharedRoots, Walker
from playout.engine.driver.kernel import native, specialised
from playout.engine.driver.plan import Plan
from playout.engine.driver.store import FULL_SHARE, Store
from playout.engine.driver.threads import Thread, walker_for
from playout.engine.search import many
from playout.engine.tree.nodes import MOST_VISITS
from playout.engine.tree.state import RootDraws, Search, Worker
from playout.native.region import Region, whole_lines
from playout.native.structs import address_of, floats_at, ints_at, read
from playout.native.workspace import Commons

# A tree takes its memory in chunks of about its expected size, but too small for a huge page.
_CHUNK_FOR_A_SIMULATION, _LEAST_CHUNK, _LARGEST_CHUNK = 128, 1 << 10, 1 << 20
_SLICE_SECONDS, _FIRST_SLICE_MOVES, _MOST_GROWTH = 0.01, 2000, 8


class Forest:
    """Before it grows, call either `share`, or `seat` for each tree."""

    address = 0  # if there is no memory for it

    def __init__(self, rules: Rules, plan: Plan, seeds: Sequence[int], simulations: int) -> None:
        template = self.template = Store(rules, plan, [0])
        self.thread, self.seconds = template.threads[0], 0.0
        arena, chunk = self.thread.arena, _LEAST_CHUNK + _CHUNK_FOR_A_SIMULATION * simulations
        arena.limit, arena.largest_chunk = int(plan.memory * FULL_SHARE), min(chunk, _LARGEST_CHUNK)
        self._seeds = array.array("q", seeds)
        self._cursors = array.array("q", [address_of(self.thread.walker.cursor)]) * len(seeds)
        self._seated: dict[int, tuple[Rules, Walker]] = {}
        self._commons, self._free_trees = Commons(), native(many.free_trees)
        self._tree_bytes = whole_lines(many.EXTREMES_AT + 16 * rules.traits.players)
        self._trees = Region(self._tree_bytes * len(seeds))
        record = many.Forest(trees=self._trees.address, tree_bytes=self._tree_bytes, count=len(seeds))
        record.template, record.simulations = self.thread.worker, min(simulations, MOST_VISITS)
        record.seeds, record.cursors = self._seeds.buffer_info()[0], self._cursors.buffer_info()[0]  # type: ignore[assignment]
        self._record, self.address = record, address_of(record)

    def __len__(self) -> int:
        return len(self._seeds)

    def __del__(self) -> None:
        if self.address:
            self._free_trees(self.address)

    @property
    def current(self) -> int:
        """The place of the tree that was last worked on."""
        return self._record.current

    def share(self, roots: SharedRoots) -> None:
        """The trees take turns on the thread's walker."""
        record, self._roots = self._record, roots
        record.fields, record.field_count = roots.fields.buffer_info()  # type: ignore[assignment]
        record.roots = roots.values.buffer_info()[0]  # type: ignore[assignment]

    def seat(self, place: int, rules: Rules, seed: int) -> None:
        """Give a tree a walker of its own, which it uses from when it is next begun anew."""
        with self._commons:
            walker = walker_for(self.template.search, rules, self.template.variant, seed)
        self._seated[place], self._seeds[place] = (rules, walker), seed
        self._cursors[place] = address_of(walker.cursor)

    def grow(self, should_end: Callable[[], bool]) -> None:
        """Search all the trees, if they need no evaluator. It goes in slices, so that Ctrl-C works."""
        grow, moves = specialised(self.template.variant, "grow"), _FIRST_SLICE_MOVES
        started = now = time.perf_counter()
        while not should_end() and grow(self.address, moves):
            self.thread.walker.raise_interruption()
            before, now = now, time.perf_counter()
            moves = int(moves * min(_SLICE_SECONDS / max(now - before, 1e-9), _MOST_GROWTH)) + 1
        self.thread.walker.raise_interruption()
        self.seconds = time.perf_counter() - started

    def survey(self) -> tuple[Sequence[int], int]:
        """The places of the trees that were dropped, and the bytes that the forest takes."""
        dropped = array.array("q", [0]) * (len(self) + 1)
        size = native(many.list_dropped, hold_gil=True)(self.address, dropped.buffer_info()[0])
        return dropped[1 : 1 + dropped[0]], size

    def retire(self) -> None:
        """Give up the thread's large buffers. From now on, the trees can only be read."""
        del self.thread, self.template.threads[:]

    def tree_address(self, place: int) -> int:
        return self._trees.address + place * self._tree_bytes

    def rng_state(self, place: int) -> int:
        if place in self._seated:
            return self._seated[place][1].cursor.rng.state
        return ints_at(self.tree_address(place) + many.RNG_AT)[0]

    def rules_of(self, place: int) -> Rules:
        """Of a tree that has a walker of its own."""
        return self._seated[place][0]

    def thread_of(self, place: int) -> Thread:
        """The forest's thread, as one of the trees sees it."""
        thread = copy.copy(self.thread)
        thread.rules, thread.walker = self._seated.get(place, (thread.rules, thread.walker))
        thread.address = self.tree_address(place)
        thread.worker = Worker.from_address(thread.address)
        return thread


class _Draws(NamedTuple):
    record: RootDraws


class SmallTree(Store):
    """One of a forest's trees, to be read as any other is."""

    def __init__(self, forest: Forest, place: int, rules: Rules) -> None:
        at, self._forest, self._place = forest.tree_address(place), forest, place
        self.rules, self.plan, self.variant = rules, forest.template.plan, forest.template.variant
        self.search = Search.from_address(at + many.SEARCH_AT)
        self.draws = _Draws(RootDraws.from_address(at + many.DRAWS_AT))  # type: ignore[assignment]
        self.extremes = read(floats_at(at + many.EXTREMES_AT), 2 * rules.traits.players)  # type: ignore[assignment]
        self.root, self.best, self.tested_work = address_of(self.search.root), None, 0
        self.simulations = Worker.from_address(at).simulations

    @property
    def threads(self) -> list[Thread]:  # type: ignore[override]
        return [self._forest.thread_of(self._place)]

    @property
    def seeds(self) -> list[int]:
        return [self._forest.rng_state(self._place)]


@contextlib.contextmanager
def helpers(count: int) -> Iterator[ThreadPoolExecutor | None]:
    """So many threads besides the caller's. Leaving the block waits only for the work that has begun."""
    pool = ThreadPoolExecutor(count, "playout") if count > 0 else None
    try:
        yield pool
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
