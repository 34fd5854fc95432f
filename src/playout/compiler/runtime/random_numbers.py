"""`playout.Rng`, and the Mersenne Twister of `random`.

A twister's first state is 624 words that follow from the search's seed. Native code makes each only as
it is needed, and the interpreter is given them all, so both draw the very same numbers.

A generator is known by a number. The program's shared ones count from 0, and one that the code makes with a
seed has the address of its state.
"""

import _random
import math
import random
from typing import Any

from playout.compiler.runtime.caches import require_outside_position
from playout.compiler.runtime.primitives import (
    DICE_WORDS,
    MOST_DICE,
    context,
    expanded,
    from_word,
    group,
    hand_over,
    implements,
    interpreted,
    is_constant,
    narrow,
    new_buffer,
    note_draw,
    replaces,
    split,
    word_of,
)
from playout.contract.randomness import SuppliedRng
from playout.native.primitives import scramble, wrapping
from playout.native.rng import RngState, draw_below, draw_fraction
from playout.native.structs import Struct, ints_at, struct, view

TWISTER_WORDS = 624
LOW_HALF = 0xFFFFFFFF
_MIDDLE = 397  # the twister mixes each word with the one this far ahead
_STEP = 0x2545F4914F6CDD1D


@struct
class Dice(Struct):
    """The state of one generator. The algorithm's own words follow, `_HEADER_BYTES` from its start."""

    epoch: int  # the context's epoch when this generator was last seeded
    seed: int
    drawn: int  # a twister's place in its stream of words. For a PCG64, whether its words are in place
    has_spare: int  # some draws come in pairs
    spare: int
    is_given: int  # a twister's first words are in place, and do not follow from `seed`


_HEADER_BYTES = 64


@wrapping
def dice_of(number: int) -> tuple[Dice, int]:
    """The state of the program's generator with that number, and the address of its words."""
    if number >= MOST_DICE:
        return view(Dice, number), words_at(number)
    address = context().dice + 8 * DICE_WORDS * number
    dice = view(Dice, address)
    if dice.epoch != context().epoch:
        dice.epoch, dice.seed = context().epoch, seed_word(context().seed, -1 - number)
        dice.drawn = dice.has_spare = dice.is_given = 0
    return dice, address + _HEADER_BYTES


@wrapping
def seed_word(seed: int, place: int) -> int:
    """The word at that place in the stream that a seed stands for."""
    return scramble(seed + (place + 1) * _STEP)


@wrapping
def twist(number: int) -> int:
    """The next 32 bits of the twister with that number. The masks and shifts are those of MT19937."""
    dice, address = dice_of(number)
    words, drawn = ints_at(address), dice.drawn
    if drawn < TWISTER_WORDS:
        bits = words[drawn] if dice.is_given else seed_word(dice.seed, drawn) & LOW_HALF
        words[drawn] = bits
    else:
        at = drawn % TWISTER_WORDS
        mixed = (words[at] & 0x80000000) | (words[(at + 1) % TWISTER_WORDS] & 0x7FFFFFFF)
        bits = words[at] = words[(at + _MIDDLE) % TWISTER_WORDS] ^ mixed >> 1 ^ (-(mixed & 1) & 0x9908B0DF)
    dice.drawn = drawn + 1
    bits ^= bits >> 11
    bits ^= bits << 7 & 0x9D2C5680
    bits ^= bits << 15 & 0xEFC60000
    return (bits ^ bits >> 18) & LOW_HALF


@wrapping
def twisted_fraction(number: int) -> float:
    """A float from 0 to 1 with 53 random bits, as `random.random` makes it."""
    high = twist(number) >> 5
    return (high * (1 << 26) + (twist(number) >> 6)) / (1 << 53)


@expanded
def number_of(generator: Any) -> int:
    """The number to draw with. Only a draw from a shared generator is luck."""
    return note_draw(generator) if is_constant(generator) else word_of(generator.dice_)


@expanded
@wrapping
def words_at(number: int) -> int:
    """The address of the words of a generator whose number is the address of its `Dice`."""
    return number + _HEADER_BYTES


@expanded
def new_generator(cls: Any) -> Any:
    """One of the code's own, whose words are still to be set."""
    require_outside_position(state := new_buffer(DICE_WORDS), "keeping a generator that was made with a seed")
    state[0] = 0  # so that its items are words
    dice = view(Dice, word_of(state))
    dice.drawn, dice.has_spare = TWISTER_WORDS, 0
    return group(cls, dice_=state)


@expanded
def unseeded(maker: Any, seed: Any) -> Any:
    if seed is not None:
        hand_over("a generator whose seed is no int")
    return interpreted(maker)


def halves_of(seed: Any) -> list[int]:
    """A number's words of 32 bits, the lowest first."""
    halves = [narrow(seed & LOW_HALF)]
    while seed := seed >> 32:
        halves.append(narrow(seed & LOW_HALF))
    return halves


@expanded
@wrapping
def _spread(word: int, factor: int) -> int:
    return (word ^ word >> 30) * factor


@wrapping
def start_twister(number: int, seed: int) -> None:
    words = ints_at(words_at(number))
    words[0] = seed
    for at in range(1, TWISTER_WORDS):
        words[at] = (_spread(words[at - 1], 1812433253) + at) & LOW_HALF


@wrapping
def _seed_twister(number: int, halves: list[int]) -> None:
    """The twister's way to take a seed of any length, which is at most `TWISTER_WORDS` here."""
    start_twister(number, 19650218)
    words, at = ints_at(words_at(number)), 1
    for step in range(2 * TWISTER_WORDS - 1):
        if step < TWISTER_WORDS:
            place = step % len(halves)
            words[at] = ((words[at] ^ _spread(words[at - 1], 1664525)) + halves[place] + place) & LOW_HALF
        else:
            words[at] = ((words[at] ^ _spread(words[at - 1], 1566083941)) - at) & LOW_HALF
        if (at := at + 1) == TWISTER_WORDS:
            words[0], at = words[at - 1], 1
    words[0] = 0x80000000


@expanded
def _random_for(seed: Any) -> Any:
    if type(seed) is not int:
        return unseeded(random.Random, seed)
    _seed_twister(number_of(made := new_generator(random.Random)), halves_of(abs(seed)))
    return made


@replaces(random.Random)
@expanded
def _make_random(x: Any = None) -> Any:
    return split(_random_for, x)


@implements(_random.Random)
class Twister:
    @expanded
    def random(self) -> float:
        return twisted_fraction(number_of(self))

    def getrandbits(self, k: Any, /) -> int:
        number, count = number_of(self), narrow(k)
        if count < 0:
            hand_over()
        if count <= 32:
            return twist(number) >> (32 - count) if count else 0
        bits = 0
        for done in range(0, count, 32):
            bits |= twist(number) >> max(32 - count + done, 0) << done
        return bits


@implements(random.Random)
class Distributions:
    def gauss(self: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
        """Python's version stores a spare draw on the generator object, which is read-only here."""
        dice, _ = dice_of(number_of(self))
        dice.has_spare ^= 1
        if not dice.has_spare:
            return mu + from_word(0.0, dice.spare) * sigma
        angle = self.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        dice.spare = word_of(math.sin(angle) * radius)
        return mu + math.cos(angle) * radius * sigma


@replaces(SuppliedRng.__get__)
@expanded
def _supplied(*_: Any) -> RngState:
    note_draw(None)
    return context().luck


@implements(RngState)
class SearchRng:
    @expanded
    def random(self: Any) -> float:
        return draw_fraction(self)

    @expanded
    def integers(self: Any, limit: Any) -> int:
        if limit <= 0:
            raise ValueError
        return draw_below(self, narrow(int(limit)))

    def shuffle(self: Any, items: Any) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = draw_below(self, last + 1)
            items[last], items[other] = items[other], items[last]
