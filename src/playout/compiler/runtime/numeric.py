"""What ints and floats do beyond single instructions."""

import types
from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    c_math,
    count_bits,
    expanded,
    hand_over,
    implements,
    interpreted,
    is_constant,
    narrow,
    replaces,
    split,
    static,
)
from playout.native.bits import find_bit, nth_bit
from playout.native.primitives import wrapping

_POWERS_OF_TEN = tuple(10.0**power for power in range(23))  # each is exact


@expanded
def is_finite(number: float) -> bool:
    return number - number == 0


@expanded
def int_power(base: Any, exponent: Any) -> Any:
    if is_constant(exponent) and exponent == 2:
        return base * base
    if exponent < 0:
        return float_power(base, exponent)
    if is_constant(base) and base == 2:
        return 1 << exponent
    return _repeated_product(int(base), narrow(exponent), 1)


def _repeated_product(base: Any, exponent: int, product: Any) -> Any:
    while exponent:
        if exponent & 1:
            product = product * base
        exponent >>= 1
        if exponent:
            base = base * base
    return product


def scalar_power(base: Any, exponent: Any) -> Any:
    """`base ** exponent`, where the base is one of NumPy's ints."""
    if exponent < 0:
        hand_over()
    return _repeated_product(base, narrow(exponent), type(base)(1))


def float_power(base: Any, exponent: Any) -> float:
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    power = c_math("pow", base, exponent)
    if not is_finite(power) and is_finite(float(base)) and is_finite(float(exponent)):
        hand_over()
    return power


@expanded
def comparable(left: Any, right: Any) -> tuple[float, float]:
    """Given an int and a float, two floats that compare as they do, even if the int has over 53 bits."""
    whole = left if type(left) is int else right
    one, other = float(left), float(right)
    if -(1 << 53) <= whole <= 1 << 53 or one != other:
        return one, other
    error = _rounded_away(whole, one)
    return (error, 0.0) if type(left) is int else (0.0, error)


def _rounded_away(whole: int, rounded: float) -> float:
    half = int(rounded / 2)  # the whole of `rounded` might overflow the int's width
    return float(whole - half - half)


def float_mod(left: float, right: float) -> float:
    rest = c_math("fmod", left, right)
    if not rest:
        return c_math("copysign", 0.0, right)
    return rest + right if (right < 0) != (rest < 0) else rest


def float_floordiv(left: float, right: float) -> float:
    rest = c_math("fmod", left, right)
    quotient = (left - rest) / right - (1.0 if rest and (right < 0) != (rest < 0) else 0.0)
    if not quotient:
        return c_math("copysign", 0.0, left / right)
    whole = c_math("floor", quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


def _is_written_in_python(cls: type, name: str) -> bool:
    return type(getattr(cls, name, None)) is types.FunctionType and cls.__module__ != "fractions"


@expanded
def _has_own(value: Any, name: str) -> Any:
    return static(_is_written_in_python, type(value), name)


@replaces(divmod)
@expanded
def _divmod(left: Any, right: Any, /) -> Any:
    if split(_has_own, left, "__divmod__"):
        if (result := left.__divmod__(right)) is NotImplemented:
            hand_over()
        return result
    if split(_has_own, right, "__rdivmod__"):
        hand_over("a class's own __rdivmod__")
    return left // right, left % right


@replaces(pow)
@expanded
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if not (isinstance(base, int) and isinstance(exp, int) and isinstance(mod, int)) or exp < 0 or mod <= 0:
        return interpreted(pow, base, exp, mod)
    return _modular_power(base % mod, exp, mod)


def _modular_power(base: int, exponent: int, modulus: int) -> int:
    product = 1 % modulus
    while exponent:
        if exponent & 1:
            product = product * base % modulus
        base, exponent = base * base % modulus, exponent >> 1
    return product


@replaces(round)
@expanded
def _round(number: Any, ndigits: Any = None) -> Any:
    return number.__round__() if ndigits is None else number.__round__(ndigits)


@replaces(nth_bit)
@expanded
def _nth_bit(bits: Any, n: Any) -> int:
    if not -(1 << 63) <= (bits := bits.__index__()) < 1 << 64:
        raise OverflowError
    position = find_bit(_low_word(bits), (n := narrow(n)) & 63)
    if position == 64 or not 0 <= n < 64:
        raise ValueError
    return position & 63  # it changes nothing, but shows LLVM the range


@expanded
@wrapping
def _low_word(bits: int) -> int:
    return narrow(bits)


@implements(int)
class Int:
    imag = 0

    @property
    @expanded
    def real(self: Any) -> int:
        return int(self)

    @expanded
    def bit_length(self: Any) -> int:
        return count_bits(self, True)

    @expanded
    def bit_count(self: Any) -> int:
        return count_bits(self, False)

    @expanded
    def __index__(self: Any) -> int:
        return int(self)

    __int__ = __floor__ = __ceil__ = __trunc__ = __index__

    @expanded
    def __hash__(self: Any) -> int:
        return hash_of(int(self))

    @expanded
    def __round__(self: Any, digits: Any = None) -> Any:
        return int(self) if digits is None or digits >= 0 else interpreted(round, self, digits)


@implements(float)
class Float:
    imag = 0.0

    @property
    @expanded
    def real(self: Any) -> Any:
        return self

    @expanded
    def is_integer(self: Any) -> bool:
        return is_finite(self) and bool(c_math("floor", self) == self)

    @expanded
    def __hash__(self: Any) -> int:
        return hash_of(float(self))

    @expanded
    def __floor__(self: Any) -> int:
        return int(c_math("floor", self))

    @expanded
    def __ceil__(self: Any) -> int:
        return int(c_math("ceil", self))

    @expanded
    def __trunc__(self: Any) -> int:
        return int(self)

    @expanded
    def __round__(self: Any, digits: Any = None) -> Any:
        return int(c_math("roundeven", self)) if digits is None else _round_to(self, narrow(digits))


def _round_to(number: float, digits: int) -> float:
    if not is_finite(number):
        return number
    if not 0 <= digits < len(_POWERS_OF_TEN) or abs(scaled := number * _POWERS_OF_TEN[digits]) >= 1 << 52:
        hand_over()
    power, whole = _POWERS_OF_TEN[digits], c_math("roundeven", scaled)
    # The product may look like a tie only because it was rounded itself.
    if abs(scaled - whole) == 0.5 and (error := c_math("fma", number, power, -scaled)):
        whole = c_math("copysign", scaled + c_math("copysign", 0.5, error), number)
    return whole / power
