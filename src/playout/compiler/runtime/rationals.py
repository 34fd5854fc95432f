"""`Fraction`, as chances and scores use it. Each is held as its two ints, in lowest terms."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from playout.compiler.runtime.primitives import expanded, group, implements, interpreted, replaces


@expanded
def _is_rational(value: Any) -> bool:
    return type(value) is int or type(value) is bool or type(value) is Fraction


@expanded
def _terms(value: Any) -> tuple[int, int]:
    return (value.numerator, value.denominator) if type(value) is Fraction else (int(value), 1)


def _reduced(numerator: int, denominator: int) -> Any:
    if not denominator:
        raise ZeroDivisionError
    divisor = math.gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    return group(Fraction, numerator=numerator // divisor, denominator=denominator // divisor)


@replaces(Fraction)
@expanded
def _fraction(*parts: Any) -> Any:
    if len(parts) == 1 and _is_rational(parts[0]):
        return _reduced(*_terms(parts[0]))
    if len(parts) == 2 and _is_rational(parts[0]) and _is_rational(parts[1]):
        (a, b), (c, d) = _terms(parts[0]), _terms(parts[1])
        return _reduced(a * d, b * c)
    return interpreted(Fraction, *parts)


# What each operator gives for a/b and c/d.
_FORMULAS: dict[str, Callable[[int, int, int, int], Any]] = {
    "add": lambda a, b, c, d: _reduced(a * d + c * b, b * d),
    "sub": lambda a, b, c, d: _reduced(a * d - c * b, b * d),
    "mul": lambda a, b, c, d: _reduced(a * c, b * d),
    "truediv": lambda a, b, c, d: _reduced(a * d, b * c),
    "eq": lambda a, b, c, d: a == c and b == d,
    "lt": lambda a, b, c, d: a * d < c * b,
    "le": lambda a, b, c, d: a * d <= c * b,
    "gt": lambda a, b, c, d: a * d > c * b,
    "ge": lambda a, b, c, d: a * d >= c * b,
}
_ARITHMETIC = ("add", "sub", "mul", "truediv")


def _method(name: str, *, mirrored: bool = False) -> Callable[[Any, Any], Any]:
    formula, original, is_arithmetic = _FORMULAS[name], getattr(operator, name), name in _ARITHMETIC

    @expanded
    def operate(self: Any, other: Any) -> Any:
        left, right = (other, self) if mirrored else (self, other)
        if _is_rational(self) and _is_rational(other):
            return formula(*_terms(left), *_terms(right))
        if is_arithmetic and type(other) is float:
            return original(float(left), float(right))
        if other is None or type(other) is str:
            return NotImplemented
        return interpreted(original, left, right)

    return operate


@implements(Fraction)
class Rational:
    numerator: int
    denominator: int

    __add__, __sub__, __mul__, __truediv__ = map(_method, _ARITHMETIC)
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_method(name, mirrored=True) for name in _ARITHMETIC)
    __eq__, __lt__, __le__, __gt__, __ge__ = map(_method, ("eq", "lt", "le", "gt", "ge"))

    @expanded
    def __hash__(self) -> Any:
        return hash(self.numerator) if self.denominator == 1 else interpreted(hash, self)

    @expanded
    def __neg__(self) -> Any:
        return group(Fraction, numerator=-self.numerator, denominator=self.denominator)

    @expanded
    def __abs__(self) -> Any:
        return group(Fraction, numerator=abs(self.numerator), denominator=self.denominator)

    @expanded
    def __bool__(self) -> bool:
        return self.numerator != 0

    @expanded
    def __float__(self) -> float:
        return self.numerator / self.denominator
