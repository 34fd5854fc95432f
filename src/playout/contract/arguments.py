"""Checks on the numbers that callers pass."""

import math
import numbers
from typing import Any


def require_count(name: str, value: Any, *, least: float = 1, most: float = math.inf) -> int:
    """An int, or a whole float such as 1e6."""
    if type(value) is int and least <= value <= most:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number: Any = value
    if number != number or abs(number) == math.inf or number != int(number):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if not least <= number <= most:
        limit = f"at least {least}" if number < least else f"at most {most}"
        raise ValueError(f"{name} must be {limit}, not {value!r}")
    return int(number)


def require_number(name: str, value: Any, *, zero: bool = False) -> float:
    """A finite number above zero, or with `zero` also zero."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not (0 < number < math.inf or (zero and number == 0)):
        raise ValueError(
            f"{name} must be a finite number {'of 0 or more' if zero else 'above 0'}, not {value!r}"
        )
    return number
