"""NumPy's generators that the code makes with a seed. They give the numbers that they do in Python."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.bits import next_word
from playout.compiler.runtime.primitives import expanded, new_words, replaces, split
from playout.compiler.runtime.random_numbers import (
    LOW_HALF,
    halves_of,
    new_generator,
    number_of,
    start_twister,
    unseeded,
    words_at,
)
from playout.native.primitives import wrapping
from playout.native.structs import ints_at

_POOL = 4  # words of 32 bits, into which a `SeedSequence` mixes its seed


class _Hasher:
    """The hash of a `SeedSequence`, whose constant moves on with each use."""

    def __init__(self, constant: int, factor: int) -> None:
        self.constant, self.factor = constant, factor

    @wrapping
    def __call__(self, value: int) -> int:
        value ^= self.constant
        self.constant = (self.constant * self.factor) & LOW_HALF
        return _folded(value * self.constant)


@expanded
@wrapping
def _folded(value: int) -> int:
    return (value & LOW_HALF) ^ (value & LOW_HALF) >> 16


@wrapping
def _seed_pcg(number: int, halves: list[int]) -> None:
    pool, hashed = ints_at(new_words(_POOL)), _Hasher(0x43B0D7E5, 0x931E8875)
    for at in range(_POOL):
        pool[at] = hashed(halves[at] if at < len(halves) else 0)
    for source in range(max(_POOL, len(halves))):
        for at in range(_POOL):
            if at != source:
                added = hashed(pool[source] if source < _POOL else halves[source])
                pool[at] = _folded(0xCA01F9DD * pool[at] - 0x4973F715 * added)
    hashed = _Hasher(0x8B51F9DD, 0x58F38DED)
    drawn = [hashed(pool[2 * at % _POOL]) | hashed(pool[(2 * at + 1) % _POOL]) << 32 for at in range(4)]
    # The state is the sum of the increment and the first two words, moved on by one step.
    words = ints_at(words_at(number))
    words[2], words[3] = drawn[3] << 1 | 1, drawn[2] << 1 | (drawn[3] >> 63 & 1)
    low = words[2] + drawn[1]
    carry = ((words[2] & drawn[1]) | ((words[2] | drawn[1]) & ~low)) >> 63 & 1
    words[0], words[1] = low, words[3] + drawn[0] + carry
    next_word(number)


@expanded
def _default_rng_for(seed: Any) -> Any:
    if isinstance(seed, np.random.Generator):
        return seed
    if not isinstance(seed, (int, np.integer)):
        return unseeded(np.random.default_rng, seed)
    if seed < 0:
        raise ValueError
    _seed_pcg(number_of(made := new_generator(np.random.Generator)), halves_of(int(seed)))
    return made


@replaces(np.random.default_rng)
@expanded
def _default_rng(seed: Any = None) -> Any:
    return split(_default_rng_for, seed)


@expanded
def _random_state_for(seed: Any) -> Any:
    if not isinstance(seed, (int, np.integer)):
        return unseeded(np.random.RandomState, seed)
    if not 0 <= seed <= LOW_HALF:
        raise ValueError
    start_twister(number_of(made := new_generator(np.random.RandomState)), halves_of(int(seed))[0])
    return made


@replaces(np.random.RandomState)
@expanded
def _random_state(seed: Any = None) -> Any:
    return split(_random_state_for, seed)
