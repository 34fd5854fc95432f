"""Figures with their 95% intervals. Games are independent of each other, and the turns of one are not."""

import collections
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from playout.arena.statistics import DOUBT, mean_interval, student_quantile, wilson_interval

FEWEST_GAMES = 10  # to claim anything: fewer may all agree by chance, which makes intervals too narrow
_MOST_BARS = 45
Parts = Sequence[tuple[float, float]]  # each game's numerator and denominator, such as forced and all turns


class Estimate(float):
    """A number with an `interval`."""

    interval: tuple[float, float]

    def __new__(cls, value: float, interval: tuple[float, float] = (-math.inf, math.inf)) -> Self:
        self = super().__new__(cls, value)
        self.interval = interval
        return self

    def exceeds(self, other: "Estimate") -> bool:
        """Whether the intervals lie apart. That happens by chance about once in 200 times."""
        return self.interval[0] > other.interval[1]


def share(outcomes: Sequence[float], doubt: float = DOUBT) -> Estimate:
    """The mean of one outcome from 0 to 1 for each game, with Wilson's interval."""
    value = fmean(outcomes)
    return Estimate(value, wilson_interval(value, len(outcomes), doubt))


def mean(values: Sequence[float], least: float = -math.inf, most: float = math.inf) -> Estimate:
    low, high = mean_interval(values)
    return Estimate(fmean(values), (max(low, least), min(high, most)))


def _ratio(parts: Parts) -> tuple[float, float]:
    """The ratio of the sums, and its variance, from how the games differ."""
    total = sum(whole for _, whole in parts)
    value = sum(part for part, _ in parts) / total
    squares = sum((part - value * whole) ** 2 for part, whole in parts)
    return value, squares / total**2 * len(parts) / (len(parts) - 1) if len(parts) > 1 else math.inf


def share_of_turns(parts: Parts, doubt: float = DOUBT) -> Estimate:
    """Wilson's interval, for as many independent turns as would give the variance seen among games."""
    value, variance = _ratio(parts)
    trials = float(len(parts))
    if 0 < value < 1 and variance:
        trials = min(max(value * (1 - value) / variance, 1), sum(whole for _, whole in parts))
    return Estimate(value, wilson_interval(value, trials, doubt))


def mean_of_turns(parts: Parts) -> Estimate:
    value, variance = _ratio(parts)
    reach = student_quantile(max(len(parts) - 1, 1)) * math.sqrt(variance)
    return Estimate(value, (max(value - reach, 0), value + reach))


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
