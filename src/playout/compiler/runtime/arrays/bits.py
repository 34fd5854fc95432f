"""The bits that NumPy's generators draw, and how they become numbers below a limit.

A `source` is the pair `(number, is_pcg)`: which of the program's generators it is, and whether it is a
`Generator`'s PCG64 or a `RandomState`'s Mersenne Twister.
"""

from typing import Any

import numpy as np

from playout.compiler.runtime.primitives import c_math, count_bits, expanded, hand_over
from playout.compiler.runtime.random_numbers import (
    LOW_HALF,
    TWISTER_WORDS,
    dice_of,
    seed_word,
    twist,
    twisted_fraction,
)
from playout.native.primitives import wrapping
from playout.native.structs import floats_at, ints_at

_FACTOR_HIGH, _FACTOR_LOW = 0x2360ED051FC65DA4, 0x4385DF649FCCF645  # PCG64's multiplier
_SIGN = -(1 << 63)


def _numpy_fuses() -> bool:
    """Whether its draws round `a * b + c` only once, as those of its wheels for the Mac do."""
    drawn, fractions = np.random.RandomState(0).uniform(-1, 2, 64), np.random.RandomState(0).random(64)
    return bool((drawn != 3 * fractions - 1).any())


NUMPY_FUSES = _numpy_fuses()


@expanded
def multiply_add(one: float, other: float, term: float) -> float:
    return c_math("fma", one, other, term) if NUMPY_FUSES else one * other + term


@expanded
@wrapping
def _shifted(word: int, count: int) -> int:
    """Shift right with zeros coming in. The count is from 1 to 63."""
    return word >> count & ~(-1 << (64 - count))


@expanded
@wrapping
def _is_below(left: int, right: int) -> bool:
    """Compare two words as unsigned numbers."""
    return (left ^ _SIGN) < (right ^ _SIGN)


@wrapping
def _high_product(left: int, right: int) -> int:
    """The upper word of the unsigned product of two words."""
    a, b, c, d = _shifted(left, 32), left & LOW_HALF, _shifted(right, 32), right & LOW_HALF
    middle = a * d + _shifted(b * d, 32)
    return a * c + _shifted(middle, 32) + _shifted(b * c + (middle & LOW_HALF), 32)


@wrapping
def words_of(number: int) -> int:
    """The address of a PCG64's words: the halves of its state and of its increment, the low ones first."""
    dice, address = dice_of(number)
    words = ints_at(address)
    if not dice.drawn:
        for at in range(4):
            words[at] = (seed_word(dice.seed, 2 * at) & LOW_HALF) | seed_word(dice.seed, 2 * at + 1) << 32
        words[2] |= 1
        dice.drawn = 1
    return address


@wrapping
def next_word(number: int) -> int:
    words = ints_at(words_of(number))
    low = words[0] * _FACTOR_LOW + words[2]
    high = _high_product(words[0], _FACTOR_LOW) + words[0] * _FACTOR_HIGH + words[1] * _FACTOR_LOW
    high += words[3] + _is_below(low, words[2])
    words[0], words[1] = low, high
    mixed, turns = low ^ high, high >> 58 & 63
    return _shifted(mixed, turns) | mixed << (64 - turns) if turns else mixed


@wrapping
def _next_half(number: int) -> int:
    """32 bits of a PCG64. As in NumPy, the word's other half is kept for the next call."""
    dice, _ = dice_of(number)
    if dice.has_spare:
        dice.has_spare = 0
        return dice.spare
    word = next_word(number)
    dice.has_spare, dice.spare = 1, _shifted(word, 32)
    return word & LOW_HALF


@expanded
def fraction(source: Any) -> float:
    number, is_pcg = source
    return _shifted(next_word(number), 11) / 2.0**53 if is_pcg else twisted_fraction(number)


@wrapping
def by_mask(source: Any, most: int) -> int:
    """From 0 to `most`, drawing again until the low bits are in range."""
    number, is_pcg = source
    if not most:
        return 0
    mask = _shifted(-1, 64 - count_bits(most, True))
    while True:
        if most <= LOW_HALF:
            bits = _next_half(number) if is_pcg else twist(number)
        else:
            bits = next_word(number) if is_pcg else twist(number) << 32 | twist(number)
        if (bits & mask) <= most:
            return bits & mask


@wrapping
def _by_product(number: int, most: int) -> int:
    """From 0 to `most`, by Lemire's method of multiplying and rejecting."""
    count = most + 1
    if most > LOW_HALF:
        if most >> 62:
            hand_over()
        threshold = (1 << 62) % count * 2 % count * 2 % count  # 2**64 % count, within a word
        while _is_below((word := next_word(number)) * count, threshold):
            pass
        return _high_product(word, count)
    while True:
        scaled = _next_half(number) * count
        low = scaled & LOW_HALF
        if low >= count or low >= (LOW_HALF - most) % count:  # the first test usually spares the division
            return _shifted(scaled, 32)


@expanded
def up_to(source: Any, most: int) -> int:
    """From 0 to `most`, as `randint` or `integers` draws it."""
    number, is_pcg = source
    return _by_product(number, most) if is_pcg and most else by_mask(source, most)


def gauss(source: Any) -> float:
    """A normal draw by `RandomState`'s polar method, which makes two at a time."""
    dice, address = dice_of(source[0])
    spare = floats_at(address + 8 * TWISTER_WORDS)
    if dice.has_spare:
        dice.has_spare = 0
        return spare[0]
    while True:
        x, y = 2.0 * fraction(source) - 1.0, 2.0 * fraction(source) - 1.0
        if 0.0 < (square := multiply_add(x, x, y * y)) < 1.0:
            factor = c_math("sqrt", -2.0 * c_math("log", square) / square)
            dice.has_spare, spare[0] = 1, factor * x
            return factor * y
