"""Runs many searches: together where they can be, and otherwise each on its own."""

import collections
import contextlib
import functools
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from playout.api.many.crowds import Crowd, Request, loose_crowds, packed_crowds
from playout.api.many.results import Unread, naming
from playout.api.options import Options
from playout.api.planning import memory_for
from playout.api.result import Result
from playout.api.session import Session
from playout.contract.declarations import declared
from playout.contract.game import Game, is_compiled
from playout.contract.randomness import following, named_generators
from playout.contract.sharing import Guard
from playout.engine.driver.budget import Budget
from playout.engine.driver.forest import helpers
from playout.engine.driver.keys import verify_merges
from playout.native.rng import Rng
from playout.native.system import cores

T = TypeVar("T")

# Without an evaluator, a thread takes a crowd of at most so many trees, and so many simulations in all.
_LARGEST_CROWD, _MOST_WORK = 512, 200_000
_CROWDS_FOR_A_THREAD = 4  # so that the threads end together
_JOBS_AHEAD = 2  # for each thread, that are made before their turn
# With an evaluator, all the trees of a batch are in memory at once.
_LARGEST_GROUP, _BYTES_FOR_A_SIMULATION = 1 << 16, 1000
_MOST_UNREAD_BYTES = 256 << 20  # later trees are read at once, and freed
_WAKE_SECONDS = 0.2  # Ctrl-C does not end a wait on Windows


class Searches:
    def __init__(self, states: Sequence[Game], simulations: int, options: Options) -> None:
        self._request = Request(states, simulations, options)
        self._found: list[Any] = [None] * len(states)  # each one's result, or the crowd to read it from
        self._threads = min(int(options.threads), cores()) if options.threads > 1 else 1
        self._cancel, self._unread_bytes = threading.Event(), 0

    def run(self) -> list[Result | Unread]:
        request, rest = self._request, list[int]()
        if request.options.start is not None or request.options.target is not None:
            rest += range(len(request.states))
        elif request.options.function:
            self._in_batches()
        else:
            share = len(request.states) // (_CROWDS_FOR_A_THREAD * self._threads if self._threads > 1 else 1)
            size = max(min(_LARGEST_CROWD, _MOST_WORK // request.simulations, share), 1)
            self._on_threads(self._grow, packed_crowds(request, size, rest), self._threads, self._collect)
        self._apart(rest)
        return self._found

    def _on_threads(
        self, work: Callable[[T], object], jobs: Iterable[T], threads: int, then: Callable[[T], object]
    ) -> None:
        """The caller's thread makes the jobs, and calls `then` for each in their order."""
        begun = collections.deque[tuple[T, Future[object]]]()

        def end_oldest() -> None:
            job, future = begun.popleft()
            while not (future.done() or wait([future], _WAKE_SECONDS).done):
                pass
            future.result()
            then(job)

        with helpers(threads if threads > 1 else 0) as pool:
            try:
                for job in jobs:
                    if pool is None:
                        work(job)
                        then(job)
                        continue
                    begun.append((job, pool.submit(work, job)))
                    if len(begun) > _JOBS_AHEAD * threads:
                        end_oldest()
                while begun:
                    end_oldest()
            except BaseException:
                self._cancel.set()
                raise

    def _grow(self, crowd: Crowd) -> None:
        crowd.forest.grow(self._cancel.is_set)

    def _collect(self, crowd: Crowd) -> None:
        """Take a crowd's results. A dropped tree is searched on its own, which raises its fault or prunes."""
        dropped, size = crowd.forest.survey()
        if crowd.is_read_later:
            self._unread_bytes += size
        is_later = crowd.is_read_later and self._unread_bytes <= _MOST_UNREAD_BYTES
        has_keys, again = "key" in crowd.rules.traits.hooks, [crowd.indices[place] for place in dropped]
        for index in crowd.indices:
            self._found[index] = crowd
        for index in sorted({*crowd.indices} - {*again}) if has_keys or not is_later else ():
            with naming(index):
                tree = crowd.tree(index)
                tree.rules.verify()
                verify_merges(tree)
                if not is_later:
                    self._found[index] = crowd.read(index, self._request.states[index])
        crowd.forest.retire()
        self._apart(again)

    def _apart(self, indices: list[int]) -> None:
        """Lone searches. They take turns where threads gain nothing, or would share a random generator."""
        if not indices:
            return
        positions = (self._request.states[index] for index in indices)
        states = {type(state): state for state in positions}.values()  # one of each class
        is_costly = all(declared(state, "costly") for state in states)
        is_free = (is_costly or all(map(is_compiled, states))) and not any(map(named_generators, states))
        threads = int(self._request.options.threads) if is_costly else self._threads
        threads = min(threads, len(indices)) if is_free and not self._request.options.function else 1
        work = functools.partial(self._search_alone, self._cancel if threads > 1 else None)
        self._on_threads(work, sorted(indices), threads, lambda _: None)

    def _search_alone(self, cancel: threading.Event | None, index: int) -> None:
        request = self._request
        with naming(index):
            session = Session.start(request.states[index], request.options_for(index))
            try:
                budget = Budget(request.simulations, cancel=cancel)
                self._found[index] = session.search(budget, request.options.target)
            finally:
                session.store.rules.drop_calls()

    def _in_batches(self) -> None:
        from playout.engine.driver.lanes import LEAST_LANE

        request, rest = self._request, list[int]()
        most = memory_for(Options()) // (_BYTES_FOR_A_SIMULATION * request.simulations)
        most = max(min(most, _LARGEST_GROUP, len(request.states)), 1)
        lanes = max(min(self._threads, most // LEAST_LANE), 1)
        size = math.ceil(most / lanes)
        groups: dict[Any, list[Crowd]] = {}
        with helpers(self._threads - 1) as pool:
            for crowds in (packed_crowds(request, size, rest), loose_crowds(request, size, rest)):
                for crowd in crowds:
                    kind = crowd.rules.features, crowd.rules.traits.players
                    groups.setdefault(kind, []).append(crowd)
                    if sum(len(one.indices) for one in groups[kind]) >= most:
                        self._evaluate(groups.pop(kind), pool)
            while groups:
                self._evaluate(groups.pop(next(iter(groups))), pool)

    def _evaluate(self, crowds: list[Crowd], pool: ThreadPoolExecutor | None) -> None:
        from playout.api.many.batches import CrowdsLane
        from playout.engine.driver.lanes import Group, batches

        started, group = time.perf_counter(), Group([*map(CrowdsLane, crowds)], pads=False)
        with contextlib.ExitStack() as stack:
            for crowd in crowds:
                root, seed = crowd.rules.root, self._request.first_draw(crowd.indices[0])
                if crowd.rules.in_interpreter:
                    stack.enter_context(following(root, Rng(seed)))
                    stack.enter_context(Guard(root, crowd.rules.traits))
                else:
                    stack.enter_context(crowd.rules.searched())
            for _ in batches([group], None if any(one.rules.in_interpreter for one in crowds) else pool):
                pass
        each = (time.perf_counter() - started) / sum(len(crowd.indices) for crowd in crowds)
        for crowd in crowds:
            crowd.forest.seconds = each * len(crowd.indices)
            self._collect(crowd)
