"""What a compiled game tells a learned model: its position as tokens, each a hash of a place and a value."""

import enum
from typing import NamedTuple

from playout.native.primitives import scramble, wrapping
from playout.native.structs import Array, Struct, struct

MOST_TOKENS = 2048  # of one position; the rest of it is not read
DEEPEST = 8  # containers and objects within one another
ITEMS = 1  # in a path, in place of any index or key
_SALT = 0x2545F4914F6CDD1D


class InputForm(enum.IntEnum):
    """How all the values at one path are read."""

    USUAL = 0  # a list by its indices, and text as a whole
    SKIPPED = 1  # a constant table, a link back, or values that never recur
    STACK = 2  # by its indices, and its length
    BAG = 3  # its length and last item, and all its items wherever they stand
    HISTORY = 4  # only its length and last item
    SPELLED = 5  # text, letter by letter


class Reading(NamedTuple):
    """How a model reads a game's positions."""

    forms: dict[int, InputForm]  # by path; `USUAL` is left out
    from_features: bool = False


@struct
class Inputs(Struct):
    """Given one of these, `play_out` reports the position as tokens, unless the game is over."""

    forms: Array[int]  # pairs of a path and its `InputForm`
    form_count: int
    from_features: int
    in_describe: int  # `describe` reports it too
    plays_on: int  # `play_out` then goes on as usual
    tokens: Array[int]
    count: int
    mover: int  # the seat to move, or the number of players where no one seat does
    gains: Array[float]  # with `running_score`, each seat's so far; otherwise 0


@wrapping
def joined(state: int, word: int) -> int:
    """A hash that is the same in native code and in the interpreter. Saved models depend on it."""
    return scramble(state + _SALT ^ word)
