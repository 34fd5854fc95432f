"""A study's numbers and names as people read them."""

import math
from collections.abc import Callable

from playout.contract.wording import counted
from playout.study.estimates import Estimate

Format = Callable[[float], str]
_LONGEST_NAME = 60


def percent(share: float) -> str:
    """A percentage that is never rounded to 0% or 100%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:z.3g}"


def fitted(estimate: Estimate, show: Format) -> Format:
    """A format for an estimate and its interval's ends, with as many decimals as the width justifies."""
    width = estimate.interval[1] - estimate.interval[0]
    if show is not number or not 1e-6 < width < 1e12:
        return show
    decimals = max(1 - math.floor(math.log10(width)), 0)
    return lambda value: f"{value:z,.{decimals}f}"


def span(estimate: Estimate, show: Format = number) -> str:
    """The interval in words. There are none if the figure was the same in every game or round."""
    (low, high), show = estimate.interval, fitted(estimate, show)
    if math.isclose(low, high, abs_tol=1e-12):
        return ""
    return f"{show(low)} to {show(high)}" if math.isfinite(high - low) else "too few games for an interval"


def stated(estimate: Estimate, show: Format = number, unit: str = "") -> str:
    """The figure and its interval. A `unit` marks its plural ending, as in " turn(s)"."""
    figure, interval = fitted(estimate, show)(estimate), span(estimate, show)
    text = figure + unit.replace("(s)", "" if figure == "1" else "s")
    return f"{text} ({interval})" if interval else text


def budget(simulations: int) -> str:
    return counted(simulations, "simulation") if simulations else "random play"


def short(name: str) -> str:
    """The name on one line, cut short if it is long."""
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."
