"""Figures with their 95% intervals. Games are independent of each other, and the turns of one are not."""

import collections
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Self

from playout.arena.statistics import DOUBT, mean_interval, student_quantile, wilson_interval

FEWEST_GAMES = 10  # to claim anything: fewer may all agree by chance, which makes intervals too narrow
_MOST_BARS = 45
_ROUNDING = 1e-12
Bounds = Callable[[float], tuple[float, float]]  # an interval, from the chance that it misses the truth
Parts = Sequence[tuple[float, float]]  # each game's numerator and denominator, such as forced and all turns


class Estimate(float):
    """A number with a 95% `interval`."""

    interval: tuple[float, float]
    _bounds: Bounds

    def __new__(cls, value: float, bounds: Bounds | None = None) -> Self:
        self = super().__new__(cls, value)
        self._bounds = bounds or partial(mean_interval, ())
        self.interval = self._bounds(DOUBT)
        return self

    def less(self, level: float) -> "Estimate":
        return Estimate(self - level, partial(_moved, self._bounds, -level, -math.inf, math.inf))

    def side_of(self, level: float, doubt: float = DOUBT) -> int:
        """1 if it is shown to be above `level`, -1 if below, and else 0."""
        low, high = self._bounds(doubt)
        return (low > level + _ROUNDING) - (high < level - _ROUNDING)

    def exceeds(self, other: "Estimate", doubt: float = DOUBT) -> bool:
        """Whether Newcombe's interval of the difference lies above 0."""
        reach = math.hypot(self - self._bounds(doubt)[0], other._bounds(doubt)[1] - other)
        return self - other > reach + _ROUNDING * max(abs(self), abs(other))


def _moved(bounds: Bounds, shift: float, least: float, most: float, doubt: float) -> tuple[float, float]:
    low, high = bounds(doubt)
    return max(low + shift, least), min(high + shift, most)


def share(outcomes: Sequence[float]) -> Estimate:
    """The mean of one outcome from 0 to 1 for each game, with Wilson's interval."""
    value = fmean(outcomes)
    return Estimate(value, partial(wilson_interval, value, len(outcomes)))


def mean(values: Sequence[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    is_telling = len(values) >= FEWEST_GAMES or min(values) < max(values)
    bounds = partial(mean_interval, values if is_telling else ())
    return Estimate(fmean(values), partial(_moved, bounds, 0, least, most))


def _ratio(parts: Parts) -> tuple[float, float]:
    """The ratio of the sums, and its variance, from how the games differ."""
    total = sum(whole for _, whole in parts)
    value = sum(part for part, _ in parts) / total
    squares = sum((part - value * whole) ** 2 for part, whole in parts)
    variance = squares / total**2 * len(parts) / (len(parts) - 1) if len(parts) > 1 else math.inf
    return value, variance


def share_of_turns(parts: Parts) -> Estimate:
    """Wilson's interval, for as many independent turns as would give the variance seen among games."""
    value, variance = _ratio(parts)
    trials = float(len(parts))
    if 0 < value < 1 and variance:
        trials = min(max(value * (1 - value) / variance, 1), sum(whole for _, whole in parts))
    return Estimate(value, partial(wilson_interval, value, trials))


def mean_of_turns(parts: Parts) -> Estimate:
    value, variance = _ratio(parts)
    return Estimate(value, partial(_student, value, math.sqrt(variance), max(len(parts) - 1, 1)))


def _student(value: float, error: float, freedom: int, doubt: float) -> tuple[float, float]:
    reach = student_quantile(freedom, doubt) * error
    return max(value - reach, 0), value + reach


@dataclass(frozen=True)
class Bar:
    """The share of a distribution from `least` to `most`, both included."""

    least: int
    most: int
    share: Estimate


def distribution(games: Sequence[Sequence[int]]) -> list[Bar]:
    """A histogram of whole numbers. Each game gives one or more."""
    least, most = min(map(min, games)), max(map(max, games))
    widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    width = next(width for width in widths if most // width - least // width < _MOST_BARS)
    counts = [(collections.Counter(value // width for value in game), len(game)) for game in games]
    return [
        Bar(
            max(bar * width, least),
            min((bar + 1) * width - 1, most),
            share_of_turns([(count[bar], size) for count, size in counts]),
        )
        for bar in range(least // width, most // width + 1)
    ]
