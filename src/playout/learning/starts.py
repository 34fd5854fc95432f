"""The positions that self-play starts from: the user's one, or a stream of setups from their function."""

import enum
import functools
import inspect
import itertools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from playout.api.live_game import LiveGame
from playout.api.tree import Tree
from playout.arena.setups import Setups, Start, construct, takes_seed
from playout.contract import turns
from playout.contract.errors import ModelError
from playout.contract.fingerprints.origin import change_since, origin_of
from playout.contract.game import Game
from playout.contract.lines import Replay
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.objects.anatomy import attributes
from playout.contract.solutions import Solution
from playout.contract.values import canonical, has_attributes
from playout.cursors.compiled.codes import Codec
from playout.cursors.compiled.rules import CompiledRules
from playout.learning.model import Model

_SAMPLED = 24  # setups, from which the survey tells what they share
_MOST_SURPRISES = 16  # later setups that differ in what those share
_MOST_FINISHED = 100  # setups in a row
_FEWEST_SIMULATIONS = 1000


class PreparedStart(NamedTuple):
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


def over_all_deals(start: Start) -> Start:
    """For a game with `resample`, a function that deals anew for each seed. Any other start is kept."""
    setups = Setups(start, 0)
    if setups.vary or "resample" not in setups.traits.hooks:
        return start
    return _made_like(setups.first) or functools.partial(_reshuffled, setups.first)


def _reshuffled(state: Game, seed: int) -> Game:
    live = LiveGame(state, seed)
    live.shuffle()
    return live.state


def _made_like(state: Game) -> Callable[[int], Game] | None:
    """The class with the position's own settings, if it deals and this is one of the starts that it makes.

    That also varies what `resample` never does, such as a card that is turned up.
    """
    cls, own = type(state), attributes(state)
    try:
        settings = {name: own[name] for name in inspect.signature(cls).parameters if name in own}
        settings.pop("seed", None)
        make = functools.partial(construct, cls, settings, takes_seed(cls))
        setups = Setups(make, 0)
        made = [attributes(setups.at(number)) for number in range(_SAMPLED)]
    except Exception:
        return None  # its arguments cannot be told from the position
    for name, value in own.items():
        values = [one.get(name) for one in made]
        if _outline(value) not in map(_outline, values):
            return None
        if len({*map(canonical, values)}) == 1 and canonical(value) != canonical(values[0]):
            return None
    return make if setups.vary else None


def _outline(value: Any) -> Any:
    """How many things it holds, and where."""
    if isinstance(value, list | tuple):
        return [*map(_outline, value)]
    if has_attributes(type(value)) and not isinstance(value, enum.Enum):
        return [_outline(part) for part in attributes(value).values() if isinstance(part, list)]
    return None


class Starts:
    def __init__(self, setups: Setups, earlier: Model | None = None) -> None:
        """`earlier` is a model to go on from."""
        self._setups, self.vary, self.traits = setups, setups.vary, setups.traits
        self._numbers = itertools.count(1)
        self.sample = [setups.first, *(self._next() for _ in range(_SAMPLED - 1 if self.vary else 0))]
        self.first = PreparedStart(self._rules(setups.first, earlier._codec() if earlier else None), [])
        self.origin = (earlier._origin if earlier else None) or origin_of(self.sample, setups_vary=self.vary)
        self._simulations = 0  # that a search of each new setup gets; 0 unless rewards are rare

    def _next(self) -> Game:
        state, first = self._setups.at(number := next(self._numbers)), self._setups.first
        if type(state) is not type(first):
            raise ModelError(
                f"the setup with seed {self._setups.seed_of(number)} is a {type(state).__name__}, and the "
                f"first was a {type(first).__name__}. A model is for one class."
            )
        return state

    def _rules(self, state: Game, codec: Codec | None) -> CompiledRules:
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
        self.first = self._with_solution(self.first.rules, self._setups.first, result.best)
        return result.best.score if result.best else usual_score

    def fresh(self, seconds: float, most: int) -> list[PreparedStart]:
        """As many new setups as take that long, and at least one."""
        made, deadline = list[PreparedStart](), time.perf_counter() + seconds
        while self.vary and len(made) < most and not (made and time.perf_counter() > deadline):
            state, best = self._next(), None
            if len(self.sample) < _SAMPLED + _MOST_SURPRISES and change_since(self.origin, state):
                self.sample.append(state)
                self.origin = origin_of(self.sample, setups_vary=True)
            if self._simulations:
                best = Tree(state, seed=0).search(simulations=self._simulations, seconds=seconds).best
            made.append(self._with_solution(self._rules(state, self.first.rules.codec), state, best))
        return made

    @staticmethod
    def _with_solution(rules: CompiledRules, state: Game, best: Solution | None) -> PreparedStart:
        """`best` is made of the objects of `state`, the position that the rules were made from."""
        if best is None:
            return PreparedStart(rules, [])
        replay, codes = Replay(state, rules.traits), []
        for move in best.moves:
            legal = [*replay.state.moves()]
            if (place := turns.place_among(legal, replay.carried(move))) is None:
                break
            codes.append(rules.codes_of(legal)[place])
            replay.play(legal[place])
        return PreparedStart(rules, codes)
