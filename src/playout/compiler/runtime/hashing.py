"""`hash`. Numbers and tuples of them hash as in CPython, so that their sets have the same order."""

import enum
import sys
from typing import Any

from playout.compiler.runtime.primitives import (
    by_member,
    constants_address,
    context,
    expanded,
    hand_over,
    is_fixed,
    is_fixture,
    is_in_constants,
    is_object,
    item_at,
    narrow,
    replaces,
    static,
    word_of,
)
from playout.native.primitives import scramble, wrapping

_MODULUS = sys.hash_info.modulus
_MODULUS_BITS = _MODULUS.bit_length()
_INFINITY, _HASH_OF_INFINITY = float("inf"), sys.hash_info.inf
_EXPONENT_BIAS = 1075  # of a float whose digits are read as a whole number
# Objects lie at multiples of 8, so these low bits keep other identities apart from the heap's offsets.
_MEMBER_IDENTITIES, _FIXTURE_IDENTITIES, CONSTANT_IDENTITIES = 1, 2, 4
_NONE = 0xFCA86420  # `hash(None)` from Python 3.12 on
# CPython hashes a tuple with these constants of xxHash.
_PRIME_1, _PRIME_2, _PRIME_5 = (
    11400714785074694791 - (1 << 64),
    14029467366897019727 - (1 << 64),
    2870177450012600261,
)


@expanded
def valid_hash(code: int) -> int:
    """CPython reserves -1 for errors, so a hash is never -1."""
    return -2 if code == -1 else code


@expanded
@wrapping
def _rotated(bits: int, count: int) -> int:
    return bits << count | (bits >> (64 - count) & ((1 << count) - 1))


@expanded
def _hash_of_int(number: int) -> int:
    return narrow(number) if 0 <= number < _MODULUS else _hash_of_unusual_int(number)


def _hash_of_unusual_int(number: int) -> int:
    rest = narrow(number % _MODULUS)
    return valid_hash(narrow(rest - _MODULUS)) if number < 0 and rest else rest


@wrapping
def _hash_of_float(number: float) -> int:
    if number != number:
        hand_over("hashing NaN")
    if abs(number) == _INFINITY:
        return _HASH_OF_INFINITY if number > 0 else -_HASH_OF_INFINITY
    bits = word_of(number)
    exponent, digits = bits >> 52 & 0x7FF, bits & ((1 << 52) - 1)
    digits |= (exponent != 0) << 52  # the leading 1, which is not stored
    # The modulus is one less than a power of two, so a product with a power of two is a rotation.
    turn = (max(exponent, 1) - _EXPONENT_BIAS) % _MODULUS_BITS
    code = (digits << turn & _MODULUS) | digits >> (_MODULUS_BITS - turn)
    return valid_hash(-code if bits < 0 else code)


@expanded
@wrapping
def _absorb(state: int, item: Any) -> int:
    return _rotated(state + hash_of(item) * _PRIME_2, 31) * _PRIME_1


@expanded
def _absorb_fixed(state: int, items: Any, at: int) -> int:
    return state if at == len(items) else _absorb_fixed(_absorb(state, item_at(items, at)), items, at + 1)


@wrapping
def hash_of_items(items: Any) -> int:
    """A tuple's hash. The formula and its numbers are CPython's."""
    state = _PRIME_5
    if is_fixed(items):
        state = _absorb_fixed(state, items, 0)
    else:
        for at in range(len(items)):
            state = _absorb(state, item_at(items, at))
    state += len(items) ^ _PRIME_5 ^ 3527539
    return 1546275796 if state == -1 else state


def _hash_of_name(value: Any) -> int:
    return int.from_bytes(getattr(value, "__qualname__", "").encode()[-7:])


@replaces(id)
@by_member
@wrapping
def identity_of(value: Any) -> int:
    """`id`, as an offset into the memory that holds the object, so that it is the same in every run."""
    if value is None:
        return _NONE
    if isinstance(value, enum.Enum):
        return word_of(value) << 3 | _MEMBER_IDENTITIES
    if callable(value) and not is_object(value):
        return static(_hash_of_name, value)  # type: ignore[no-any-return]
    if not is_object(value):
        hand_over("the identity of a value")
    if is_fixture(value):
        return word_of(value) - context().fixtures + _FIXTURE_IDENTITIES
    return word_of(value) - (
        constants_address() - CONSTANT_IDENTITIES if is_in_constants(value) else context().heap
    )


@expanded
def hash_by_identity(value: Any) -> int:
    return valid_hash(scramble(identity_of(value)))


@replaces(hash)
@by_member
def hash_of(value: Any) -> int:
    cls = type(value)
    if cls is int or cls is bool:
        return _hash_of_int(int(value))
    if cls is float:
        return _hash_of_float(value)
    if cls.__hash__ is None:
        raise TypeError
    if cls.__hash__ is object.__hash__ or value is None or isinstance(value, type):  # type: ignore[comparison-overlap]
        return _NONE if value is None else hash_by_identity(value)
    if hasattr(cls, "dtype") and hasattr(cls, "item"):
        return hash_of(value.item())
    code = value.__hash__()
    return valid_hash(narrow(code)) if -(1 << 63) <= code <= (1 << 63) - 1 else _hash_of_int(code)
