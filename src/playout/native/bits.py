"""`nth_bit`, and the primitive that it is compiled to."""

import operator

from playout.native.primitives import external

_WORD = 64
_PROBLEM = "nth_bit needs an n from 0 to one less than the number of set bits"


def nth_bit(bits: int, n: int) -> int:
    """The position of the `n`-th set bit of a 64-bit int. Both count from 0, at the lowest bit.

    A negative int is read in two's complement, so its sign is bit 63.
    """
    bits = operator.index(bits)
    if not -(1 << (_WORD - 1)) <= bits < 1 << _WORD:
        raise OverflowError("nth_bit takes an int of at most 64 bits")
    rest = bits & ((1 << _WORD) - 1)
    if not 0 <= n < rest.bit_count():
        raise ValueError(f"{_PROBLEM}, but n is {n} and there are {rest.bit_count()}")
    for _ in range(n):
        rest &= rest - 1
    return (rest & -rest).bit_length() - 1


@external
def find_bit(bits: int, n: int) -> int:  # type: ignore[empty-body]
    """`nth_bit` for an `n` from 0 to 63; 64 if there are too few bits. `pdep.ll` has a faster version."""
