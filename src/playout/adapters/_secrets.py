"""Trials for what a copy of an environment holds and its agent is not shown: secrets, and the future.

Each looks for two episodes that the agent cannot tell apart. Finding none is no proof.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from playout.adapters._copying import difference, is_opaque
from playout.adapters._environments import Environment, layers
from playout.adapters._episodes import Episode, modules_of, play_on, play_on_copy
from playout.adapters._libraries import RefusedError
from playout.adapters._recorded_data import replayed_table
from playout.adapters._sandbox import Sandbox
from playout.adapters._steering import Luck
from playout.adapters._trials import NEEDS_OPTIONS
from playout.contract.objects.comparing import same
from playout.native.rng import Rng

_SEEDS_TRIED, _WORDS_AT_EACH_END, _OPENING = 3, 6, 4
_FUTURES, _FUTURE_STEPS, _MOST_PURSUED = 3, 50, 6
_WAY_OUT = "Write it as a playout.Game with resample(), or pass perfect_information=True if that is no secret"

# Resets a copy with a seed, and wraps it as a stochastic game.
Restart = Callable[[Sandbox, int], Environment]


def refusal(name: str, path: str) -> RefusedError:
    return RefusedError(
        name, f"its observations do not show `{path}`, so a search of a copy would cheat. {_WAY_OUT}"
    )


def hidden_attribute(environments: Iterable[tuple[Any, Any]]) -> str | None:
    """From (observation, environment) pairs, an attribute that differs under equal observations."""
    first: dict[Any, Any] = {}
    for seen, env in environments:
        if (path := difference(first.setdefault(seen, env).unwrapped, env.unwrapped)) is not None:
            return path
    return None


def require_none(game: Environment, restart: Restart) -> None:
    """Refuses a secret that is dealt and seen to matter. Weaker evidence gets a warning."""
    name = game.sandbox.name
    if doubt := _ChangedDraws(game.sandbox, restart).doubt() or replayed_table(game):
        warnings.warn(f"A search of {name} may cheat: {doubt}. {_WAY_OUT}.", stacklevel=4)


def _are_close(left: Any, right: Any) -> bool:
    """An observation in float32 hides the last digits of a state, and that is no secret."""
    if same(left, right):
        return True
    left, right = np.asarray(left), np.asarray(right)
    are_floats = left.dtype.kind == right.dtype.kind == "f" and left.shape == right.shape
    return are_floats and np.allclose(left, right, rtol=1e-4, atol=1e-5, equal_nan=True)


def _state_difference(one: Environment, other: Environment) -> str | None:
    pairs = zip(layers(one.sandbox.subject)[::-1], layers(other.sandbox.subject)[::-1], strict=True)
    return next((path for pair in pairs if (path := difference(*pair, _are_close)) is not None), None)


class _ChangedDraws:
    """Plays an opening again with one draw changed. What changes while no observation does is hidden."""

    def __init__(self, sandbox: Sandbox, restart: Restart) -> None:
        self._sandbox, self._restart, self._modules = sandbox, restart, modules_of(sandbox)
        self._constant_seeds = frozenset[str]()

    def doubt(self) -> str | None:
        """A warning's text, or None. It raises if a reset deals a secret that changes what follows."""
        lucks = Luck(_SEEDS_TRIED + 1), Luck(_SEEDS_TRIED + 2)
        try:
            for luck in lucks:
                self._episode(luck, _OPENING)
        except NEEDS_OPTIONS:
            return None
        # A seed that turns up under both lucks is written into the rules, as for a fixed maze.
        self._constant_seeds = frozenset(lucks[0].seeds_met & lucks[1].seeds_met)
        return self._doubt_after(0) or self._doubt_after(_OPENING)

    def _doubt_after(self, steps: int) -> str | None:
        doubt, pursued, has_noise, has_drawn_state = None, 0, False, False
        for first, second in self._pairs(steps):
            path = _state_difference(first.end, second.end)
            has_drawn_state |= path is not None
            if first.views != second.views:
                has_noise |= _is_noise(first, second)
            elif path is not None and not first.end.is_over() and pursued < _MOST_PURSUED:
                pursued += 1
                matters = self._diverge(first.end, second.end)
                if matters and not steps:
                    raise refusal(self._sandbox.name, path)
                if matters or not steps:
                    doubt = doubt or f"it draws `{path}`, which its observations do not show"
        if has_noise and has_drawn_state:
            return doubt or "its observations carry noise, and a copy holds the true state"
        return doubt

    def _episode(self, luck: Luck, steps: int) -> Episode:
        copy = self._sandbox.steered(luck.renew)
        with luck.steering(self._modules):
            return play_on(self._restart(copy, luck.seed), steps, luck.seed)

    def _pairs(self, steps: int) -> Iterator[tuple[Episode, Episode]]:
        """Episodes that differ in one draw: of the reset if `steps` is 0, and otherwise of a step."""
        for seed in range(_SEEDS_TRIED):
            luck, opening = Luck(seed, self._constant_seeds), Luck(seed, self._constant_seeds)
            first = self._episode(luck, steps)
            words = luck.words_used()
            if steps:
                self._episode(opening, 0)
                words = sorted({*words} - {*opening.words_used()})
            for word in _sample_words(words, seed):
                yield first, self._episode(Luck(seed, self._constant_seeds, word), steps)

    def _diverge(self, one: Environment, other: Environment) -> bool:
        """Whether the two look different later on, under luck with which `one` repeats itself."""

        def future(game: Environment, seed: int) -> list[Any]:
            return play_on_copy(game, _FUTURE_STEPS, Luck(seed, self._constant_seeds)).views

        seeds = range(_SEEDS_TRIED, _SEEDS_TRIED + _FUTURES)
        return any(future(one, seed) == future(one, seed) != future(other, seed) for seed in seeds)


def _sample_words(words: list[tuple[int, int]], seed: int) -> list[tuple[int, int]]:
    """The first few, the last few, and some between."""
    middle = words[_WORDS_AT_EACH_END:-_WORDS_AT_EACH_END]
    Rng(seed).shuffle(middle)
    ends = words[:_WORDS_AT_EACH_END] + words[-_WORDS_AT_EACH_END:]
    return [*dict.fromkeys(ends + middle[: 2 * _WORDS_AT_EACH_END])]


def _is_noise(first: Episode, second: Episode) -> bool:
    """Whether one state gives two observations."""
    env = first.end.sandbox.subject.unwrapped
    return (
        first.views[:-1] == second.views[:-1]
        and not first.end.is_over()
        and not same(first.end.observation, second.end.observation)
        and difference(env, second.end.sandbox.subject.unwrapped) is None
        and not any(map(is_opaque, vars(env).values()))
    )
