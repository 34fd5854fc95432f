"""Watching textbook UCT: one tree, or two on the same seed with different exploration constants."""

import contextlib
import math
import time
from typing import Any

from playout.api.options import UCT
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.viewer import report
from playout.viewer.lane import Lane, textbook_tree

# The speeds below full speed: the seconds between two steps, and the simulations in each (0 for one phase).
_PACES = ((1.0, 0), (0.33, 0), (0.5, 1), (0.1, 1), (0.04, 2), (0.05, 25), (0.05, 500))
_PHASES_SHOWN_UP_TO = 2
_LOOP_REST_SECONDS = 1.5
_STALLED = 5  # a loop also ends after this many simulations per node, since a greedy tree stops growing
_REGROWING_SECONDS = 1.0


def score_spread(state: Game, objective: dict[str, Any]) -> float:
    """The unit of the exploration constant. A game that declares no range is tried out briefly."""
    lane = Lane(textbook_tree(state, None, 0, **objective))
    if lane.explorer.rules.traits.score_range is None:
        # A fault in the game is reported when the real search meets it.
        with contextlib.suppress(Exception):
            lane.grow(200, 0.5)
    low, high = lane.explorer.score_range()
    return high - low or 1.0


class Lesson:
    def __init__(self, state: Game, constants: list[float], seed: int, objective: dict[str, Any]) -> None:
        self.state, self.constants, self.seed, self._objective = state, constants, seed, objective
        self.lanes = self._fresh_lanes()
        self._loop_has_ended = False

    def _fresh_lanes(self) -> list[Lane]:
        return [Lane(textbook_tree(self.state, c, self.seed, **self._objective)) for c in self.constants]

    def restart(self, seed: int) -> None:
        self.seed, self._loop_has_ended = seed, False
        self.lanes = self._fresh_lanes()

    def set_c(self, lane: int, c: float, *, regrow: bool) -> None:
        """Either go on with the new constant, or show the tree that it would have grown from the start."""
        self.constants[lane] = c
        if not regrow:
            self.lanes[lane].finish_simulation()
            self.lanes[lane].tree._retune(UCT(c=c))
            return
        simulations = self.lanes[0].simulations
        self.restart(self.seed)
        self._grow(simulations, _REGROWING_SECONDS, None)

    def step(self, *, whole: bool) -> None:
        for lane in self.lanes:
            lane.step_simulation() if whole else lane.step_phase()

    def _grow(self, simulations: float, seconds: float, stop: StopSignal | None) -> None:
        """The first tree sets the pace, so that both always have the same number of simulations."""
        first, *others = self.lanes
        first.grow(simulations, seconds / len(self.lanes), stop)
        for lane in others:
            lane.finish_simulation()
            lane.grow(first.simulations - lane.simulations)

    def work(self, speed: int, limit: int | None, seconds: float, stop: StopSignal) -> float:
        """Take one step at this speed, and return the seconds until the next one."""
        started = time.perf_counter()
        interval, simulations = _PACES[speed] if speed < len(_PACES) else (0.0, math.inf)
        room = math.inf if limit is None or self.lanes[0].is_mid_simulation else self._room(limit)
        if room <= 0:
            if self._loop_has_ended:
                self.restart(self.seed + 1)
                return interval
            self._loop_has_ended = True
            return _LOOP_REST_SECONDS
        if simulations <= 1 or self.lanes[0].is_mid_simulation:
            self.step(whole=simulations > 0)
        else:
            self._grow(min(simulations, room), seconds, stop)
        return interval - (time.perf_counter() - started)

    def _room(self, limit: int) -> int:
        """How many simulations can run before a tree might pass `limit` nodes. Each adds one at most."""
        nodes = max(lane.explorer.count_nodes(limit) for lane in self.lanes)
        return min(limit - nodes, _STALLED * limit - self.lanes[0].simulations)

    def describe(self, budget: int, speed: int | None) -> list[report.Json]:
        with_phases = speed is None or speed <= _PHASES_SHOWN_UP_TO
        return [
            lane.describe(budget // len(self.lanes), with_phases=with_phases) | {"c": c}
            for lane, c in zip(self.lanes, self.constants, strict=True)
        ]
