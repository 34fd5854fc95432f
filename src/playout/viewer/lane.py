"""One tree on the page: how it grows, which phase it shows, and what has been opened in it."""

import dataclasses
import math
import time
from typing import Any

from playout.api.options import PUCT, RAVE, UCT
from playout.api.result import Result
from playout.api.tree import Tree
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.engine.driver.trace import Trace
from playout.viewer import phases, report
from playout.viewer.explorer import Explorer, mean_of
from playout.viewer.outline import outline

SELECT, EXPAND, SIMULATE, BACK_UP = range(4)
_ROWS = 30
_CHARTED_MOVES = 5
_SAMPLE_GROWTH = 8  # the chart gets a sample each time the visits have grown by an eighth


def textbook_tree(state: Game, c: float | None, seed: int, **objective: Any) -> Tree:
    """Plain UCT, so that every number on the page can be checked by hand."""
    return Tree(state, selection=UCT(c=c), seed=seed, solve=False, transpositions=False, **objective)


def playing_tree(state: Game, c: float | None, seed: int, **objective: Any) -> Tree:
    """The engine as it plays by default."""
    own = getattr(type(state), "selection", None) and state.selection  # type: ignore[attr-defined]
    selection = (
        None if c is None else dataclasses.replace(own if isinstance(own, RAVE | PUCT) else UCT(), c=c)
    )
    return Tree(state, selection=selection, seed=seed, **objective)


class Lane:
    def __init__(self, tree: Tree, shown: list[Game] | None = None) -> None:
        self.tree = tree
        self.explorer = Explorer(tree, shown)
        self.top = self.inspected = self.explorer.root
        self.result: Result | None = None
        self.simulations = 0
        self.is_solved = False
        self.phase: int | None = None
        self._trace: Trace | None = None
        self._phases: report.Json | None = None  # kept, since it replays the playout
        self._samples: list[tuple[int, dict[int, tuple[int, float | None]]]] = []
        self._next_sample = 1

    def grow(self, simulations: float, seconds: float = math.inf, stop: StopSignal | None = None) -> int:
        """Search until a budget ends, pausing only for the chart's samples. Returns the simulations run."""
        self.finish_simulation()
        before, deadline = self.simulations, time.perf_counter() + seconds
        while (left := before + simulations - self.simulations) > 0 and not self.is_solved:
            remaining = max(deadline - time.perf_counter(), 1e-6)
            try:
                self.result = self.tree.search(
                    simulations=int(min(left, self._next_sample - self.simulations)),
                    seconds=remaining if remaining < math.inf else None,
                    stop=stop,
                )
            finally:
                self.explorer.catch_up(self.tree)
            self.is_solved = self.result.proven is not None
            self._count(self.result.simulations)
            if time.perf_counter() >= deadline or (stop and stop.is_set()):
                break
        return self.simulations - before

    def step_phase(self) -> None:
        """The engine runs a whole simulation at once. Its trace is then shown one phase at a time."""
        if self.phase is None or self.phase == BACK_UP:
            self.finish_simulation()
            self._show(self.tree._trace(), SELECT)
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
        self.explorer.rewind(trace if self.is_mid_simulation else None, expanded=phase != SELECT)
        if was_mid_simulation and not self.is_mid_simulation:
            self._count(1)

    def _count(self, simulations: int) -> None:
        self.simulations += simulations
        if self.simulations >= self._next_sample:
            self._samples.append(self._sample())
            self._next_sample = self.simulations + 1 + self.simulations // _SAMPLE_GROWTH

    def _sample(self) -> tuple[int, dict[int, tuple[int, float | None]]]:
        fork = self.explorer.root_fork()
        return fork.visits, {edge.move: (edge.visits, mean_of(edge)) for edge in fork.edges if edge.visits}

    def describe(self, budget: int, *, with_phases: bool) -> report.Json:
        explorer, trace = self.explorer, self._trace
        path = explorer.follow(trace) if trace else []
        keep = {*path, *self.inspected.path()}
        entries = outline(explorer, budget, top=self.top, rows=_ROWS, keep=keep)
        if trace and with_phases and not self._phases:
            self._phases = phases.simulation(explorer, trace)
        return {
            "simulations": self.simulations,
            "range": report.color_range(explorer, entries),
            "nodes": report.nodes(explorer, entries),
            "route": report.route(explorer, entries[0].place),
            "detail": report.detail(explorer, self.inspected, closely=True),
            "chart": self._chart(),
            "phase": self.phase if with_phases else None,
            "path": [place.id for place in path],
            "simulation": self._phases if with_phases else None,
        }

    def _chart(self) -> list[report.Json]:
        """For each leading move, (the root's visits, its visits, its mean) over time."""
        samples = [*self._samples, self._sample()]
        turn = self.explorer.root_fork().turn
        leaders = [self.explorer.child(self.explorer.root, code, turn) for code in samples[-1][1]]
        return [
            {
                "name": self.explorer.name(place),
                "points": [(visits, *moves[place.code]) for visits, moves in samples if place.code in moves],
            }
            for place in leaders[:_CHARTED_MOVES]
        ]
