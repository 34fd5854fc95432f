"""Elo and its interval, and the sequential test. The two games of an opening count as one observation."""

import math
from collections.abc import Sequence

_Z = 1.959964  # 95%, two-sided
_FEWEST_PAIRS = 15  # the test leans on their variance, which fewer would not show
_SPRT_BOUND = math.log(0.95 / 0.05)  # both kinds of error at 5%


def elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def expected_score(difference: float) -> float:
    return 1 / (1 + 10 ** (-difference / 400))


def _mean_and_variance(pairs: Sequence[float]) -> tuple[float, float]:
    """The variance counts in one more pair that is won or lost, so that a few equal results prove little."""
    mean = sum(pairs) / len(pairs)
    squares = sum((pair - mean) ** 2 for pair in pairs) + (mean**2 + (1 - mean) ** 2) / 2
    return mean, squares / (len(pairs) + 1)


def score_interval(pairs: Sequence[float]) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as would give the variance seen among the pairs."""
    mean, variance = _mean_and_variance(pairs)
    games = max(len(pairs) * mean * (1 - mean) / variance, len(pairs))
    centre = mean + _Z**2 / (2 * games)
    reach = _Z * math.sqrt(mean * (1 - mean) / games + (_Z / (2 * games)) ** 2)
    low, high = ((centre + sign * reach) / (1 + _Z**2 / games) for sign in (-1, 1))
    return low if mean > 0 else 0.0, high if mean < 1 else 1.0


def sprt(pairs: Sequence[float], null: float, alternative: float) -> str | None:
    """Which of two Elo differences the results favour: "H0", "H1", or None if it is too early to say."""
    if len(pairs) < _FEWEST_PAIRS:
        return None
    mean, variance = _mean_and_variance(pairs)
    low, high = expected_score(null), expected_score(alternative)
    log_ratio = len(pairs) * (high - low) * (2 * mean - low - high) / (2 * variance)
    return "H1" if log_ratio >= _SPRT_BOUND else "H0" if log_ratio <= -_SPRT_BOUND else None
