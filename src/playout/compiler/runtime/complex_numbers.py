"""Complex numbers, as points on a grid use them. Each is held as its two floats."""

import math
import operator
import sys
from typing import Any

from playout.compiler.runtime.hashing import hash_of, valid_hash
from playout.compiler.runtime.primitives import (
    c_math,
    expanded,
    group,
    hand_over,
    implements,
    interpreted,
    replaces,
)
from playout.native.primitives import wrapping

_HASH_FACTOR = sys.hash_info.imag
# Before 3.14 a real operand is made complex first, which shows in the sign of a zero.
_WIDENS_REALS = sys.version_info < (3, 14)


@expanded
def _is_real(value: Any) -> bool:
    return type(value) is int or type(value) is float or type(value) is bool


@expanded
def _of_parts(real: float, imag: float) -> Any:
    return group(complex, real=real, imag=imag)


@replaces(complex)
@expanded
def _complex(*parts: Any) -> Any:
    if len(parts) == 2 and _is_real(parts[0]) and _is_real(parts[1]):
        return _of_parts(float(parts[0]), float(parts[1]))
    if len(parts) == 1 and _is_real(parts[0]):
        return _of_parts(float(parts[0]), 0.0)
    return interpreted(complex, *parts)


@expanded
def _with_unknown_operand(function: Any, left: Any, right: Any, other: Any) -> Any:
    """NumPy's numbers go to the interpreter, since the result has one of NumPy's complex types."""
    return interpreted(function, left, right) if hasattr(type(other), "dtype") else NotImplemented


@implements(complex)
class Complex:
    real: float
    imag: float

    @expanded
    def __add__(self, other: Any) -> Any:
        if type(other) is complex:
            return _of_parts(self.real + other.real, self.imag + other.imag)
        if not _is_real(other):
            return _with_unknown_operand(operator.add, self, other, other)
        return _of_parts(self.real + other, self.imag + 0.0 if _WIDENS_REALS else self.imag)

    @expanded
    def __radd__(self, other: Any) -> Any:
        return self + other if _is_real(other) else _with_unknown_operand(operator.add, other, self, other)

    @expanded
    def __sub__(self, other: Any) -> Any:
        if type(other) is complex:
            return _of_parts(self.real - other.real, self.imag - other.imag)
        if not _is_real(other):
            return _with_unknown_operand(operator.sub, self, other, other)
        return _of_parts(self.real - other, self.imag)

    @expanded
    def __rsub__(self, other: Any) -> Any:
        if not _is_real(other):
            return _with_unknown_operand(operator.sub, other, self, other)
        return _of_parts(other - self.real, 0.0 - self.imag if _WIDENS_REALS else -self.imag)

    @expanded
    def __mul__(self, other: Any) -> Any:
        if type(other) is complex:
            return _product(self.real, self.imag, other.real, other.imag)
        if not _is_real(other):
            return _with_unknown_operand(operator.mul, self, other, other)
        if _WIDENS_REALS:
            return _product(self.real, self.imag, float(other), 0.0)
        return _of_parts(self.real * other, self.imag * other)

    @expanded
    def __rmul__(self, other: Any) -> Any:
        return self * other if _is_real(other) else _with_unknown_operand(operator.mul, other, self, other)

    @expanded
    def __neg__(self) -> Any:
        return _of_parts(-self.real, -self.imag)

    @expanded
    def conjugate(self) -> Any:
        return _of_parts(self.real, -self.imag)

    def __abs__(self) -> float:
        if not math.isfinite(length := c_math("hypot", self.real, self.imag)):
            hand_over()
        return length

    @expanded
    def __bool__(self) -> bool:
        return self.real != 0 or self.imag != 0

    @expanded
    def __eq__(self, other: Any) -> Any:
        if type(other) is complex:
            return self.real == other.real and self.imag == other.imag
        if not _is_real(other):
            return _with_unknown_operand(operator.eq, self, other, other)
        return self.imag == 0 and self.real == other

    @wrapping
    def __hash__(self) -> int:
        return valid_hash(hash_of(self.real) + _HASH_FACTOR * hash_of(self.imag))


def _product(a: float, b: float, c: float, d: float) -> Any:
    real, imag = a * c - b * d, a * d + b * c
    if real != real or imag != imag:
        hand_over()  # Python's versions differ on products with an infinity
    return _of_parts(real, imag)
