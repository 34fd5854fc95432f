"""What a compiled game tells a learned model: its position as tokens, each a hash of a place and a value."""

import enum
from typing import NamedTuple

from playout.native.primitives import scramble, wrapping
from playout.native.structs import Array, Struct, struct

MOST_TOKENS = 2048  # of one position; the rest of it is not read
MOST_BOARDS = 128  # likewise, its words of 64 bits that are read one bit at a time
LEAST_WHOLE, MOST_WHOLE = -16, 63  # other ints are read in parts
DEEPEST = 8  # containers and objects within one another
ITEMS = 1  # in a path, in place of any index or key
_SALT = 0x2545F4914F6CDD1D


class InputForm(enum.IntEnum):
    """How all the values at one path are read."""

    USUAL = 0  # a list by its indices, text as a whole, and a large int four bits at a time
    SKIPPED = 1  # a constant table, a link back, or values that never recur
    STACK = 2  # by its indices, and its length
    BAG = 3  # its length and last item, and all its items wherever they stand
    HISTORY = 4  # only its length and last item
    SPELLED = 5  # text, letter by letter
    BITS = 6  # a large int, one bit at a time
    HASHED = 7  # a large int that is only a hash, and is left out


class Reading(NamedTuple):
    """How a model reads a game's positions."""

    forms: dict[int, InputForm]  # by path; `USUAL` is left out
    from_features: bool = False


@struct
class Inputs(Struct):
    """Where a game reports a position as tokens, unless it is over."""

    forms: Array[int]  # an open hash table of pairs: a path and its `InputForm`, which is 0 in a free one
    form_mask: int
    from_features: int
    in_describe: int  # `describe` reports it
    in_play_out: int  # `play_out` does
    plays_on: int  # and then goes on as usual
    saves: int  # `describe` keeps the position, if it can; see `branch_off`
    tokens: Array[int]
    count: int
    boards: Array[int]  # pairs of a token and a word, each of whose set bits counts as a token
    board_count: int
    mover: int  # the seat to move, or the number of players where no one seat does
    gains: Array[float]  # with `running_score`, each seat's so far; otherwise 0


@wrapping
def joined(state: int, word: int) -> int:
    """A hash that is the same in native code and in the interpreter. Saved models depend on it."""
    return scramble(state + _SALT ^ word)
