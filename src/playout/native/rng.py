"""The search's random numbers (wyrand). Python and native code draw the very same sequence."""

from collections.abc import MutableSequence
from typing import Any

from playout.native.primitives import WORD_MASK, WYRAND_MIX, scale_down, scramble, wrapping
from playout.native.structs import Struct, struct

_STEP = 0xA0761D6478BD642F - (1 << 64)  # as a signed word
_FRACTIONS = 1 << 53  # so many evenly spaced floats lie in [0, 1)


@struct
class RngState(Struct):
    state: int


@wrapping
def draw_bits(rng: RngState) -> int:
    rng.state += _STEP
    return scramble(rng.state)


def draw_below(rng: RngState, limit: int) -> int:
    return scale_down(draw_bits(rng), limit)


@wrapping
def draw_fraction(rng: RngState) -> float:
    return draw_below(rng, _FRACTIONS) / _FRACTIONS


@wrapping
def share_at(point: float, shares: Any, count: int, stride: int) -> int:
    """The index at which `point` falls when the shares, `stride` words apart, are laid end to end.

    Rounding never picks a share of 0.
    """
    drawn = 0
    for index in range(count):
        drawn = index if shares[index * stride] > 0 and point >= 0 else drawn
        point -= shares[index * stride]
    return drawn


class Rng:
    """What a game's methods are given as `rng`: three methods that work as NumPy's do."""

    __slots__ = ("state",)

    def __init__(self, state: int) -> None:
        self.state = state

    def random(self) -> float:
        """A float in [0, 1)."""
        return self.integers(_FRACTIONS) / _FRACTIONS

    def integers(self, limit: int) -> int:
        """An int in `range(limit)`."""
        if limit <= 0:
            raise ValueError(f"rng.integers needs a limit above 0, not {limit}")
        # This is `draw_below`, written out because calls are slow in the interpreter.
        state = self.state = (self.state + _STEP) & WORD_MASK
        product = state * (state ^ WYRAND_MIX)
        return (((product >> 64) ^ (product & WORD_MASK)) * int(limit)) >> 64

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put a list or a one-dimensional array in random order."""
        for last in range(len(items) - 1, 0, -1):
            other = self.integers(last + 1)
            items[last], items[other] = items[other], items[last]


class LiveRng(Rng):
    """An `Rng` whose state lies in native memory, where machine code draws from it too."""

    __slots__ = ("_record",)

    def __init__(self, record: RngState) -> None:
        self._record = record

    @property
    def state(self) -> int:
        return self._record.state

    @state.setter
    def state(self, state: int) -> None:
        self._record.state = state
