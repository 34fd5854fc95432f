"""The text of floats of everyday sizes. None means that the interpreter has to supply it."""

import re
from typing import Any

from playout.compiler.runtime.primitives import Fixed, c_math

_MOST_DIGITS = 15  # no two decimals of this many digits round to the same float
_POWERS_OF_TEN = tuple(10.0**power for power in range(_MOST_DIGITS + 5))
_SPEC = re.compile(r"(?:(.)?([<>^]))?(\+)?(0)?([1-9][0-9]{0,3})?(?:\.([0-9]))?([f%])")


def read_spec(spec: str) -> tuple[Any, ...] | None:
    """A format spec's fill, alignment, width, sign, number of decimals, and whether it is a percentage."""
    if not (found := _SPEC.fullmatch(spec)):
        return None
    fill, align, sign, zero, width, decimals, letter = found.groups()
    align = align or ("=" if zero else ">")
    return fill or zero or " ", align, int(width or 0), sign, int(decimals or 6), letter == "%"


def _with_point(number: float, digits: float, decimals: int) -> str:
    text = str(int(digits)).rjust(decimals + 1, "0")
    text = text[:-decimals] + "." + text[-decimals:] if decimals else text
    return "-" + text if c_math("copysign", 1.0, number) < 0 else text


def with_decimals(number: float, decimals: Fixed) -> str | None:
    power = _POWERS_OF_TEN[decimals]
    if not abs(number) * power < _POWERS_OF_TEN[_MOST_DIGITS]:
        return None
    return _with_point(number, c_math("roundeven", round(abs(number), decimals) * power), decimals)


def shortest(number: float) -> str | None:
    """The fewest digits that give the same float back, as `repr` shows it."""
    if number and not abs(number) >= 1e-4:
        return None
    for decimals in range(1, len(_POWERS_OF_TEN)):
        digits = c_math("roundeven", abs(number) * _POWERS_OF_TEN[decimals])
        if digits >= _POWERS_OF_TEN[_MOST_DIGITS]:
            break
        if digits / _POWERS_OF_TEN[decimals] == abs(number):
            return _with_point(number, digits, decimals)
    return None
