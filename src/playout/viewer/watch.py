"""Watching textbook UCT: one tree, or two on the same seed with different exploration constants."""

import contextlib
import math
import time
from typing import Any

from playout.api.options import UCT
from playout.api.tree import Tree
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.export.position_data import Json
from playout.viewer.pane import Pane

_LOOP_REST_SECONDS = 1.5
_MOST_SIMULATIONS_PER_NODE = 5  # a greedy tree stops growing, so a loop cannot wait for its node limit alone
_FIRST_REGROWTH_SECONDS = 0.1  # before the next frame, so that a small tree does not flicker


def textbook_tree(state: Game, c: float | None, seed: int, **objective: Any) -> Tree:
    """Plain UCT, so that every number on the page can be checked by hand."""
    return Tree(state, selection=UCT(c=c), seed=seed, solve=False, transpositions=False, **objective)


def score_spread(state: Game, objective: dict[str, Any]) -> float:
    """The unit of the exploration constant. A game that declares no range is tried out briefly."""
    pane = Pane(textbook_tree(state, None, 0, **objective))
    if pane.reader.rules.traits.score_range is None:
        # A fault in the game is reported when the real search meets it.
        with contextlib.suppress(Exception):
            pane.grow(200, 0.5)
    low, high = pane.reader.score_range()
    return high - low or 1.0


class Watch:
    def __init__(self, state: Game, constants: list[float], seed: int, objective: dict[str, Any]) -> None:
        self.state, self.constants, self.seed, self._objective = state, constants, seed, objective
        self.restart(seed)

    def _fresh_panes(self) -> list[Pane]:
        return [Pane(textbook_tree(self.state, c, self.seed, **self._objective)) for c in self.constants]

    def restart(self, seed: int) -> None:
        self.seed, self._loop_has_ended = seed, False
        self.goal = 0  # while the trees regrow after a slider has moved: the simulations that they had before
        self.notice = ""
        self.panes = self._fresh_panes()

    def set_c(self, pane: int, c: float, *, regrow: bool) -> None:
        """Either go on with the new constant, or show the tree that it would have grown from the start."""
        self.constants[pane] = c
        if not (regrow or self.goal):
            self.panes[pane].finish_simulation()
            self.panes[pane].session.retune(UCT(c=c))
            return
        goal = self.goal or self.panes[0].simulations
        self.restart(self.seed)
        self.goal = goal
        self.regrow(_FIRST_REGROWTH_SECONDS, None)

    def regrow(self, seconds: float, stop: StopSignal | None) -> None:
        self._grow(self.goal - self.panes[0].simulations, seconds, stop)
        if self.panes[0].simulations >= self.goal:
            self.goal, self.notice = 0, ""
        else:
            self.notice = f"Growing again from the start with the new c, up to {self.goal:,} simulations."

    def stop_regrowing(self) -> None:
        if self.goal:
            self.goal, self.notice = 0, f"Stopped short of the {self.goal:,} simulations that there were."

    def step(self, *, whole: bool) -> None:
        for pane in self.panes:
            if whole:
                pane.step_simulation()
            else:
                pane.step_phase()

    def _grow(self, simulations: float, seconds: float, stop: StopSignal | None) -> None:
        """The first tree sets the pace, so that both always have the same number of simulations."""
        first, *others = self.panes
        first.grow(simulations, seconds / len(self.panes), stop)
        for pane in others:
            pane.finish_simulation()
            pane.grow(first.simulations - pane.simulations)

    def work(
        self, interval: float, simulations: float, limit: int | None, seconds: float, stop: StopSignal
    ) -> float:
        """Take one step of so many simulations, or of one phase, and return the seconds until the next."""
        started = time.perf_counter()
        room = math.inf if limit is None or self.panes[0].is_mid_simulation else self._room(limit)
        if room <= 0:
            if self._loop_has_ended:
                ending = self.notice
                self.restart(self.seed + 1)
                self.notice = ending
                return interval
            self._loop_has_ended, self.notice = True, self._ending(limit or 0)
            return _LOOP_REST_SECONDS
        if simulations <= 1 or self.panes[0].is_mid_simulation:
            self.step(whole=simulations > 0)
        else:
            self._grow(min(simulations, room), seconds, stop)
        return interval - (time.perf_counter() - started)

    def _room(self, limit: int) -> int:
        """How many simulations can run before a tree might pass `limit` nodes. Each adds one at most."""
        return min(limit - self._nodes(limit), _MOST_SIMULATIONS_PER_NODE * limit - self.panes[0].simulations)

    def _nodes(self, limit: int) -> int:
        return max(pane.reader.count_nodes(limit) for pane in self.panes)

    def _ending(self, limit: int) -> str:
        nodes = self._nodes(limit)
        reason = f"reached {limit:,} nodes"
        if nodes < limit:
            reason = f"had only {nodes:,} nodes after {self.panes[0].simulations:,} simulations"
        return f"Seed {self.seed} {reason}, so the loop goes on to seed {self.seed + 1}."

    def describe(self, budget: int, with_phases: bool, limit: int | None) -> list[Json]:
        return [
            pane.describe(budget // len(self.panes), with_phases=with_phases)
            | {"c": c, "nodeCount": limit and pane.reader.count_nodes(limit + 1)}
            for pane, c in zip(self.panes, self.constants, strict=True)
        ]
