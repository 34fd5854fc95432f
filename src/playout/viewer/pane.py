"""One tree on the page: how it grows, which phase it shows, and what has been opened in it."""

import math
import time

from playout.api.result import Result
from playout.api.tree import Tree, session_of
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.engine.driver.store import EdgeData
from playout.engine.driver.trace import Trace
from playout.export import tree_data
from playout.export.outline import outline
from playout.export.position_data import Json
from playout.export.reader import TreeReader, mean_of
from playout.export.terms import rule_of
from playout.viewer import phases

SELECT, EXPAND, SIMULATE, BACK_UP = range(4)
_ROWS = 30
_CHARTED_MOVES = 5
_SAMPLE_GROWTH = 8  # the chart gets a sample each time the visits have grown by an eighth


class Pane:
    def __init__(self, tree: Tree, shown: list[Game] | None = None) -> None:
        self.tree, self.session = tree, session_of(tree)
        self.reader = TreeReader(self.session.store, shown)
        self.top = self.inspected = self.reader.root
        self.result: Result | None = None  # of the latest search
        self.simulations = 0
        self.is_solved = False
        self.phase: int | None = None
        self._trace: Trace | None = None
        self._root_before: EdgeData | None = None  # the root's numbers before the traced simulation
        self._phases: Json | None = None  # kept, since it replays the playout
        self._samples: list[tuple[int, dict[int, tuple[int, float | None]]]] = []
        self._next_sample = 1

    def count_earlier_visits(self) -> None:
        """Start the count of simulations at the visits that the tree already has."""
        self._count(self.reader.root_fork().visits)

    def grow(self, simulations: float, seconds: float = math.inf, stop: StopSignal | None = None) -> None:
        """Search until a budget ends, pausing only for the chart's samples."""
        self.finish_simulation()
        goal, deadline = self.simulations + simulations, time.perf_counter() + seconds
        while (left := goal - self.simulations) > 0 and not self.is_solved:
            remaining = max(deadline - time.perf_counter(), 1e-6)
            until_sample = int(min(left, self._next_sample - self.simulations))
            self.search_once(until_sample, stop, remaining if remaining < math.inf else None)
            if time.perf_counter() >= deadline or (stop and stop.is_set()):
                break

    def search_once(self, simulations: int, stop: StopSignal | None, seconds: float | None = None) -> None:
        try:
            self.result = self.tree.search(simulations=simulations, seconds=seconds, stop=stop)
        finally:
            self.reader.catch_up(self.session.store)
        self.is_solved = self.result.proven is not None
        self._count(self.result.simulations)

    def step_phase(self) -> None:
        """The engine runs a whole simulation at once. Its trace is then shown one phase at a time."""
        if self.phase is None or self.phase == BACK_UP:
            self.finish_simulation()
            self._root_before = self.reader.root_edge()
            self._show(self.session.trace(), SELECT)
        else:
            self._show(self._trace, self.phase + 1)

    def step_simulation(self) -> None:
        self.step_phase()
        self._show(self._trace, BACK_UP)

    def finish_simulation(self) -> None:
        """Stop showing phases, and show the tree as the engine has it."""
        self._show(None, None)
        self._phases = None

    @property
    def is_mid_simulation(self) -> bool:
        return self.phase not in (None, BACK_UP)

    def _show(self, trace: Trace | None, phase: int | None) -> None:
        was_mid_simulation = self.is_mid_simulation
        self._trace, self.phase = trace, phase
        self.reader.rewind(
            trace if self.is_mid_simulation else None, self._root_before, expanded=phase != SELECT
        )
        if was_mid_simulation and not self.is_mid_simulation:
            self._count(1)

    def _count(self, simulations: int) -> None:
        self.simulations += simulations
        if self.simulations >= self._next_sample:
            self._samples.append(self._sample())
            self._next_sample = self.simulations + 1 + self.simulations // _SAMPLE_GROWTH

    def _sample(self) -> tuple[int, dict[int, tuple[int, float | None]]]:
        fork = self.reader.root_fork()
        return fork.visits, {edge.move: (edge.visits, mean_of(edge)) for edge in fork.edges if edge.visits}

    def describe(self, budget: int, *, with_phases: bool) -> Json:
        reader, trace = self.reader, self._trace
        path = reader.follow(trace) if trace else []
        keep = {*path, *self.inspected.path()}
        entries = outline(reader, budget, top=self.top, rows=_ROWS, keep=keep)
        if trace and with_phases and not self._phases:
            self._phases = phases.simulation(reader, trace)
        return {
            "simulations": self.simulations,
            "c": None,
            "nodeCount": None,
            "rule": rule_of(reader),
            "range": tree_data.color_range(reader, entries),
            "nodes": tree_data.nodes(reader, entries),
            "route": tree_data.route(reader, entries[0].place),
            "detail": tree_data.detail(reader, self.inspected, closely=True),
            "chart": self._chart(),
            "phase": self.phase if with_phases else None,
            "path": [place.id for place in path],
            "simulation": self._phases if with_phases else None,
        }

    def _chart(self) -> list[Json]:
        """For each leading move, (the root's visits, its visits, its mean) over time."""
        samples = [*self._samples, self._sample()]
        turn = self.reader.root_fork().turn
        leaders = [self.reader.child(self.reader.root, code, turn) for code in samples[-1][1]]
        return [
            {
                "name": tree_data.place_name(self.reader, place),
                "points": [(visits, *moves[place.code]) for visits, moves in samples if place.code in moves],
            }
            for place in leaders[:_CHARTED_MOVES]
        ]
