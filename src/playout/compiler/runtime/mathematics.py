"""`math`."""

import math
import operator
from typing import Any

from playout.compiler.runtime.numeric import is_finite
from playout.compiler.runtime.primitives import (
    MISSING,
    c_math,
    expanded,
    hand_over,
    is_fixed,
    narrow,
    replaces,
    wraps_ints,
)

_EXACT_ROOTS = 1 << 52  # below it, a float's square root has the right whole part
_NEAR_A_TIE = 1e-6  # as a share of the correction to a rounded square root
_LEAST_SAFE, _GREATEST_SAFE = 1e-200, 1e200  # sums of squares that are far from underflow and overflow


@expanded
def _real(x: Any) -> float:
    if isinstance(x, str):
        raise TypeError
    return float(x)


def _use_c(name: str, on_infinity: type[Exception]) -> Any:
    """Replace a function of `math` with C's. `on_infinity` is raised if a finite argument gives infinity."""

    @replaces(getattr(math, name))
    @expanded
    def function(x: Any, /) -> float:
        result = c_math(name, x := _real(x))
        if not wraps_ints() and not is_finite(result):
            if result != result and x == x:
                raise ValueError
            if is_finite(x):
                raise on_infinity
        return result

    return function


for _name in ("exp", "exp2", "expm1", "sinh", "cosh"):
    _use_c(_name, OverflowError)
for _name in ("sqrt", "cbrt", "log2", "log10", "log1p", "fabs", "erf", "erfc", "sin", "cos", "tan", "tanh"):
    _use_c(_name, ValueError)
for _name in ("asin", "acos", "atan", "asinh", "acosh", "atanh"):
    _use_c(_name, ValueError)
_natural_log = _use_c("log", ValueError)


@replaces(math.log)
@expanded
def _log(x: Any, base: Any = MISSING, /) -> Any:
    return _natural_log(x) if base is MISSING else _natural_log(x) / _natural_log(base)


@replaces(math.pow)
def _pow(x: Any, y: Any, /) -> float:
    power = c_math("pow", x := _real(x), y := _real(y))
    if not is_finite(power) and is_finite(x) and is_finite(y):
        if power != power or x == 0:
            raise ValueError
        raise OverflowError
    return power


@replaces(math.fmod)
def _fmod(x: Any, y: Any, /) -> float:
    rest = c_math("fmod", x := _real(x), y := _real(y))
    if rest != rest and x == x and y == y:
        raise ValueError
    return rest


@replaces(math.atan2)
def _atan2(y: Any, x: Any, /) -> float:
    return c_math("atan2", _real(y), _real(x))


@replaces(math.copysign)
def _copysign(x: Any, y: Any, /) -> float:
    return c_math("copysign", _real(x), _real(y))


@replaces(math.modf)
def _modf(x: Any, /) -> tuple[float, float]:
    whole = c_math("trunc", x := _real(x))
    return c_math("copysign", 0.0 if whole == x else x - whole, x), whole


@replaces(math.degrees)
def _degrees(x: Any, /) -> float:
    return _real(x) * (180.0 / math.pi)


@replaces(math.radians)
def _radians(x: Any, /) -> float:
    return _real(x) * (math.pi / 180.0)


@replaces(math.isnan)
def _isnan(x: Any, /) -> bool:
    return (number := _real(x)) != number


@replaces(math.isinf)
def _isinf(x: Any, /) -> bool:
    return abs(_real(x)) == math.inf


@replaces(math.isfinite)
def _isfinite(x: Any, /) -> bool:
    return is_finite(_real(x))


@replaces(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> bool:
    one, other, relative, absolute = _real(a), _real(b), _real(rel_tol), _real(abs_tol)
    if relative < 0 or absolute < 0:
        raise ValueError
    if one == other or not (is_finite(one) and is_finite(other)):
        return one == other
    gap = abs(one - other)
    return gap <= abs(relative * one) or gap <= abs(relative * other) or gap <= absolute


@expanded
def _rounds_itself(x: Any) -> bool:
    """NumPy's scalars round as the floats that they convert to."""
    return hasattr(type(x), "__floor__") and not hasattr(type(x), "dtype")


@replaces(math.floor)
def _floor(x: Any, /) -> Any:
    return x.__floor__() if _rounds_itself(x) else _real(x).__floor__()


@replaces(math.ceil)
def _ceil(x: Any, /) -> Any:
    return x.__ceil__() if _rounds_itself(x) else _real(x).__ceil__()


@replaces(math.trunc)
def _trunc(x: Any, /) -> Any:
    return float(x).__trunc__() if isinstance(x, float) else x.__trunc__()


# Whole numbers


@expanded
def _natural(given: Any) -> int:
    if (number := operator.index(given)) < 0:
        raise ValueError
    return number


@replaces(math.isqrt)
def _isqrt(n: Any, /) -> int:
    if (square := _natural(n)) < _EXACT_ROOTS:
        return int(c_math("sqrt", square))
    # Newton's method, from a guess that is not too small.
    root = square >> ((square.bit_length() >> 1) - 1)
    while (better := (root + square // root) >> 1) < root:
        root = better
    return root


@replaces(math.gcd)
def _gcd(*integers: Any) -> int:
    divisor = 0
    for given in integers:
        other = abs(operator.index(given))
        while other:
            divisor, other = other, divisor % other
    return divisor


@replaces(math.lcm)
def _lcm(*integers: Any) -> int:
    multiple = 1
    for given in integers:
        other = abs(operator.index(given))
        multiple = other and multiple // _gcd(multiple, other) * other
    return multiple


@replaces(math.perm)
def _perm(n: Any, k: Any = None, /) -> int:
    size = _natural(n)
    count = size if k is None else _natural(k)
    if count > size:
        return 0
    ways = 1
    for taken in range(narrow(count)):
        ways *= size - taken
    return ways


@replaces(math.factorial)
def _factorial(n: Any, /) -> int:
    return _perm(n)


@replaces(math.comb)
def _comb(n: Any, k: Any, /) -> int:
    size, count = _natural(n), _natural(k)
    ways = int(count <= size)
    for taken in range(narrow(max(min(count, size - count), 0))):
        ways = ways * (size - taken) // (taken + 1)
    return ways


@replaces(math.prod)
def _prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


# Sums that are rounded only once


@expanded
def _exact_sum(one: float, other: float) -> tuple[float, float]:
    """The rounded sum, and what the rounding has lost."""
    total = one + other
    share = total - one
    return total, (one - (total - share)) + (other - share)


@replaces(math.fsum)
def _fsum(items: Any, /) -> float:
    parts: list[float] = []  # they add up exactly, share no digits, and grow in size
    for item in items:
        carried, kept = _real(item), 0
        for part in parts:
            carried, lost = _exact_sum(carried, part)
            if lost:
                parts[kept], kept = lost, kept + 1
        if not is_finite(carried):
            hand_over()
        del parts[kept:]
        if carried:
            parts.append(carried)
    total = lost = 0.0
    while parts and not lost:
        total, lost = _exact_sum(total, parts.pop())
    # The sum was rounded as a tie, but the smaller parts break that tie in the other direction.
    if parts and (lost < 0) == (parts[-1] < 0) and (total + 2 * lost) - total == 2 * lost:
        return total + 2 * lost
    return total


def _length(sides: Any) -> float:
    """The Euclidean length, correctly rounded. Near a tie Python's may not be, so that case hands over."""
    total = lost = 0.0
    is_zero = True
    for given in sides:
        side = _real(given)
        square = side * side
        total, error = _exact_sum(total, square)
        lost += error + c_math("fma", side, side, -square)
        is_zero &= side == 0
    if is_zero:
        return 0.0
    root = c_math("sqrt", total)
    if not _LEAST_SAFE < total < _GREATEST_SAFE:
        hand_over()
    step = (c_math("fma", -root, root, total) + lost) / (2 * root)  # Newton's
    if root + step * (1 - _NEAR_A_TIE) != root + step * (1 + _NEAR_A_TIE):
        hand_over()
    return root + step


@replaces(math.hypot)
def _hypot(*sides: Any) -> float:
    return _length((_real(sides[0]), _real(sides[1])) if is_fixed(sides) and len(sides) == 2 else sides)


@replaces(math.dist)
def _dist(p: Any, q: Any, /) -> float:
    return _length(_real(one) - _real(other) for one, other in zip(p, q, strict=True))
