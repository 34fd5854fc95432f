"""Intervals, Elo and the sequential test. The games of a round count as one observation."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

DOUBT = 0.05  # the chance that an interval misses the truth
_FEWEST_ROUNDS = 15  # before the SPRT decides, since it needs an estimate of their variance
_SPRT_BOUND = math.log(0.95 / 0.05)  # both kinds of error at 5%


def elo(score: float, seats: int = 2) -> float:
    """Each seat is taken to win in proportion to its strength, so a score of 1 / `seats` is 0."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score * (seats - 1) / (1 - score))


def expected_score(difference: float, seats: int = 2) -> float:
    return 1 / (1 + (seats - 1) * 10 ** (-difference / 400))


def wilson_interval(share: float, trials: float, doubt: float = DOUBT) -> tuple[float, float]:
    z = NormalDist().inv_cdf(1 - doubt / 2)
    centre = share + z**2 / (2 * trials)
    reach = z * math.sqrt(share * (1 - share) / trials + (z / (2 * trials)) ** 2)
    low, high = ((centre + sign * reach) / (1 + z**2 / trials) for sign in (-1, 1))
    return low if share > 0 else 0.0, high if share < 1 else 1.0


def student_quantile(freedom: int, doubt: float = DOUBT) -> float:
    """The two-sided quantile of Student's t: exact for 1 or 2 degrees of freedom, then Fisher's series."""
    if freedom == 1:
        return 1 / math.tan(math.pi * doubt / 2)
    if freedom == 2:
        return (1 - doubt) * math.sqrt(2 / (doubt * (2 - doubt)))
    z = NormalDist().inv_cdf(1 - doubt / 2)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))


def mean_interval(values: Sequence[float], doubt: float = DOUBT) -> tuple[float, float]:
    """Student's t interval for the mean. It is infinite with fewer than two values."""
    if len(values) < 2:
        return -math.inf, math.inf
    mean, count = fmean(values), len(values)
    error = math.hypot(*(value - mean for value in values)) / math.sqrt(count * (count - 1))
    reach = student_quantile(count - 1, doubt) * error
    return mean - reach, mean + reach


def _mean_and_variance(rounds: Sequence[float]) -> tuple[float, float]:
    """The variance includes one imaginary won or lost round, so that a few equal results prove little."""
    mean = sum(rounds) / len(rounds)
    squares = sum((score - mean) ** 2 for score in rounds) + (mean**2 + (1 - mean) ** 2) / 2
    return mean, squares / (len(rounds) + 1)


def score_interval(rounds: Sequence[float]) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as would give the variance seen among the rounds."""
    mean, variance = _mean_and_variance(rounds)
    return wilson_interval(mean, max(len(rounds) * mean * (1 - mean) / variance, len(rounds)))


def sprt(rounds: Sequence[float], null: float, alternative: float, seats: int = 2) -> str | None:
    """Which of two Elo differences the results favour: "H0", "H1", or None if it is too early to say."""
    if len(rounds) < _FEWEST_ROUNDS:
        return None
    mean, variance = _mean_and_variance(rounds)
    low, high = expected_score(null, seats), expected_score(alternative, seats)
    log_ratio = len(rounds) * (high - low) * (2 * mean - low - high) / (2 * variance)
    return "H1" if log_ratio >= _SPRT_BOUND else "H0" if log_ratio <= -_SPRT_BOUND else None
