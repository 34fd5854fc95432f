"""The positions that self-play starts from: the user's one, or a stream of setups from their function."""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from playout.api.tree import Tree
from playout.arena.setups import Setups
from playout.contract.errors import ModelError
from playout.contract.fingerprints.origin import Origin, change_since, origin_of
from playout.contract.game import Game
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.objects.comparing import same
from playout.contract.solutions import Solution
from playout.cursors.compiled.rules import CompiledRules

_SAMPLED = 24  # setups, from which the survey tells what they share
_MOST_SURPRISES = 16  # later setups that differ in what those share
_MOST_FINISHED = 100  # setups in a row
_FEWEST_SIMULATIONS = 1000


class Start(NamedTuple):
    rules: CompiledRules
    solution: list[int]  # the codes of a good line from there; empty if none is known


def without_finished_setups(make: Callable[[int], Game]) -> Callable[[int], Game]:
    """A setup that happens to be over has nothing to teach, so the next seed's takes its place."""

    def unfinished(seed: int) -> Game:
        for later in range(_MOST_FINISHED):
            state = make((seed + later) % 2**31)
            if not (isinstance(state, Game) and state.is_over()):
                break
        return state

    return unfinished


class Starts:
    def __init__(self, setups: Setups, origin: Origin | None = None) -> None:
        """`origin` is that of a model to go on from."""
        self._setups, self.vary, self.traits = setups, setups.vary, setups.traits
        self._numbers = itertools.count(1)
        self.sample = [setups.first, *(self._next() for _ in range((_SAMPLED - 1) * self.vary))]
        self.first = Start(self._rules(setups.first, None), [])
        self.origin = origin or origin_of(self.sample, setups_vary=self.vary)
        self._simulations = 0  # that a search of each new setup gets; 0 unless rewards are rare

    def _next(self) -> Game:
        state, first = self._setups.at(number := next(self._numbers)), self._setups.first
        if type(state) is not type(first):
            raise ModelError(
                f"the setup with seed {self._setups.seed_of(number)} is a {type(state).__name__}, and the "
                f"first was a {type(first).__name__}. A model is for one class."
            )
        return state

    def _rules(self, state: Game, codec: Any) -> CompiledRules:
        return CompiledRules(state, self.traits, Objective(0, 1.0, NO_HORIZON), for_model=True, codec=codec)

    def seek_reward(self, usual_score: float, seconds: float) -> float:
        """Search the first setup for up to `seconds`, until it does better than random play usually does.

        Returns the best score. From now on, each setup comes with a solution.
        """
        tree, deadline = Tree(self._setups.first, seed=0), time.perf_counter() + seconds
        self._simulations = _FEWEST_SIMULATIONS
        result = tree.search(simulations=self._simulations)
        while not (result.best and result.best.score > usual_score) and result.proven is None:
            if (left := deadline - time.perf_counter()) <= 0:
                break
            result = tree.search(simulations=self._simulations, seconds=left)
            self._simulations *= 2
        self.first = self._with_solution(self.first.rules, result.best)
        return result.best.score if result.best else usual_score

    def fresh(self, seconds: float, most: int) -> list[Start]:
        """As many new setups as take that long, and at least one."""
        made, deadline = list[Start](), time.perf_counter() + seconds
        while self.vary and len(made) < most and not (made and time.perf_counter() > deadline):
            state, best = self._next(), None
            if len(self.sample) < _SAMPLED + _MOST_SURPRISES and change_since(self.origin, state):
                self.sample.append(state)
                self.origin = origin_of(self.sample, setups_vary=True)
            if self._simulations:
                best = Tree(state, seed=0).search(simulations=self._simulations, seconds=seconds).best
            made.append(self._with_solution(self._rules(state, self.first.rules.codec), best))
        return made

    @staticmethod
    def _with_solution(rules: CompiledRules, best: Solution | None) -> Start:
        state, codes = rules.root.copy(), []
        for move in best.moves if best else ():
            legal: Sequence[Any] = [*state.moves()]
            place = next((place for place, other in enumerate(legal) if same(other, move)), None)
            if place is None:
                break
            codes.append(rules.codes_of(legal)[place])
            state.play(legal[place])
        return Start(rules, codes)
