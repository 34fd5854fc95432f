"""Intervals, Elo and the sequential test. The games of a round count as one observation."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean

DOUBT = 0.05  # the chance that an interval misses the truth
_FEWEST_ROUNDS = 15  # before the SPRT decides, since it needs an estimate of their distribution
_SPRT_BOUND = math.log(0.95 / 0.05)  # both kinds of error at 5%
_NEARLY_ONE = 1 - 1e-9
_TOLERANCE = 1e-9  # in a log-likelihood


def elo(score: float, sides: int = 2) -> float:
    """Each side is taken to win in proportion to its strength, so a score of 1 / `sides` is 0."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score * (sides - 1) / (1 - score))


def expected_score(difference: float, sides: int = 2) -> float:
    return 1 / (1 + (sides - 1) * 10 ** (-difference / 400))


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


def score_interval(rounds: Sequence[float], doubt: float = DOUBT) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as would give the variance seen among the rounds."""
    mean, variance = _mean_and_variance(rounds)
    return wilson_interval(mean, max(len(rounds) * mean * (1 - mean) / variance, len(rounds)), doubt)


def sprt(rounds: Sequence[float], null: float, alternative: float, sides: int = 2) -> str | None:
    """Which of two Elo differences the results favour: "H0", "H1", or None if it is too early to say.

    This is the generalised test. Each difference is represented by the likeliest of all distributions of a
    round's score that have its mean, so nothing is assumed about draws, or about what a round's games share.
    """
    if len(rounds) < _FEWEST_ROUNDS:
        return None
    counts = Counter(rounds)
    null_misfit, other_misfit = (misfit(counts, expected_score(lead, sides)) for lead in (null, alternative))
    log_ratio = null_misfit - other_misfit
    return "H1" if log_ratio >= _SPRT_BOUND else "H0" if log_ratio <= -_SPRT_BOUND else None


def misfit(counts: Mapping[float, int], mean: float) -> float:
    """The log-likelihood that scores from 0 to 1 lose if their distribution must have this mean.

    The likeliest such distribution divides each score's frequency by 1 + tilt * (score - mean). The loss is
    concave in the tilt, and the right tilt is where it peaks. At either end of the tilt's range, the
    distribution also gives weight to a score of 0 or 1 that has not been seen.
    """
    gaps = [(score - mean, count) for score, count in counts.items()]
    low, high, tilt = -_NEARLY_ONE / (1 - mean), _NEARLY_ONE / mean, 0.0

    def slope_at(tilt: float) -> float:
        return sum(count * gap / (1 + tilt * gap) for gap, count in gaps)

    if slope_at(low) <= 0:
        tilt = low
    elif slope_at(high) >= 0:
        tilt = high
    while low < tilt < high:  # Newton's method, which bisects when a step leaves the bracket
        slope, bend = slope_at(tilt), sum(count * (gap / (1 + tilt * gap)) ** 2 for gap, count in gaps)
        if slope**2 < _TOLERANCE * bend:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        stepped = tilt + slope / bend
        tilt = stepped if low < stepped < high else (low + high) / 2
    return sum(count * math.log1p(tilt * gap) for gap, count in gaps)
