"""The live page on a tree that the user has made: `Tree.view` and `playout view --tree`."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterator

from playout.api import recommendation
from playout.api.tree import Tree, session_of
from playout.engine.driver.budget import StopSignal
from playout.engine.driver.store import Store
from playout.export.position_data import Json
from playout.viewer.messages import BadMessageError
from playout.viewer.pane import Pane
from playout.viewer.server import serve
from playout.viewer.tab import Tab

_USUAL_ROUNDS_BUDGET = 200  # a saved tree does not say what budget its rounds had


class SharedTree:
    """All tabs show the one tree, and take turns with it."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.closing = tree, threading.Event()
        self.changes = 0  # counts up whenever a tab grows the tree, so that the others notice
        self._next, self._turn = threading.Lock(), threading.Lock()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        # Whoever waits holds `_next`, so a running tab cannot take turn after turn.
        with self._next:
            self._turn.acquire()
        try:
            yield
        finally:
            self._turn.release()

    def close(self) -> None:
        """Afterwards no tab changes the tree."""
        self.closing.set()
        with self.turn():
            pass


def view(tree: Tree, port: int | None, *, browser: bool) -> None:
    session = session_of(tree)
    with session.held():
        pass  # a tree that is in use is refused here, before a page opens
    with contextlib.closing(SharedTree(tree)) as shared:
        serve(functools.partial(TreeTab, shared), session.store.rules.traits.name, port, browser=browser)


class TreeTab(Tab):
    def __init__(self, shared: SharedTree) -> None:
        super().__init__()
        self._shared, self._session = shared, session_of(shared.tree)
        with shared.turn():
            self._pane = Pane(shared.tree)
            self._pane.count_earlier_visits()
            self._catch_up()

    @property
    def _store(self) -> Store:
        return self._session.store

    @property
    def _panes(self) -> list[Pane]:
        return [self._pane]

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        with self._shared.turn():
            if self._seen != self._shared.changes and not self._shared.closing.is_set():
                self._pane.finish_simulation()
                self._catch_up()
            yield

    def close(self) -> Callable[[], Tab]:
        return functools.partial(TreeTab, self._shared)

    def _catch_up(self) -> None:
        self._seen = self._shared.changes
        self._pane.reader.catch_up(self._store)
        if not self._pane.is_mid_simulation:
            self._session.settle()
            self._own = recommendation.describe(self._pane.reader, self._session)

    @property
    def _why_no_phases(self) -> str:
        if self._store.variant.rule.root_plan:
            more = f"{self._rounds_budget:,} more simulations"
            return f"Gumbel splits a whole budget into rounds, so Run makes a search of {more}."
        if self._store.plan.evaluator is not None:
            return "An evaluator values leaves in batches, so the phases of one simulation are not shown."
        return ""

    @property
    def _rounds_budget(self) -> int:
        return self._store.draws.record.budget or _USUAL_ROUNDS_BUDGET

    @property
    def _why_finished(self) -> str:
        store, target = self._store, self._session.options.target
        if self._shared.closing.is_set():
            return "The view has been closed."
        if self._pane.is_mid_simulation:
            return ""
        if store.is_over:
            return "The game is over, so there is nothing to search."
        if store.search.root.proven:
            return "The root is proven, so there is nothing left to search."
        is_reached = target is not None and store.best and store.best.score >= target
        return "The target has been reached." if is_reached else ""

    def _grow(self, step: Callable[[], object]) -> None:
        if not self._why_finished:
            self._seen = self._shared.changes = self._shared.changes + 1
            step()
            self._catch_up()
        self._notice = self._why_finished
        self.running = self.running and not self._notice

    def work(self, seconds: float, stop: StopSignal) -> float:
        pane, started = self._pane, time.perf_counter()
        interval, simulations = self._pace
        if self._store.variant.rule.root_plan:
            self._grow(lambda: pane.search_once(self._rounds_budget, self._shared.closing))
            self.running = False
        elif self._why_no_phases or not (simulations <= 1 or pane.is_mid_simulation):
            self._grow(lambda: pane.grow(max(simulations, 1), seconds, stop))
        else:
            self._grow(pane.step_simulation if simulations else pane.step_phase)
        self._pause_if_long()
        return interval - (time.perf_counter() - started)

    def step_phase(self) -> None:
        if self._why_no_phases:
            raise BadMessageError(self._why_no_phases)
        self.pause()
        self._grow(self._pane.step_phase)

    def step_simulation(self) -> None:
        if self._store.variant.rule.root_plan:
            raise BadMessageError(self._why_no_phases)
        self.pause()
        self._grow((lambda: self._pane.grow(1)) if self._why_no_phases else self._pane.step_simulation)

    def describe(self) -> Json:
        pane = self._pane
        shown = pane.describe(self._budget, with_phases=self._shows_phases)
        return self._frame(pane.reader.rules.root, "tree") | {
            "own": self._own
            | {
                "whyNoPhases": self._why_no_phases,
                "hasRounds": self._store.variant.rule.root_plan is not None,
            },
            "panes": [shown | {"simulations": pane.reader.root_fork().visits}],
        }
