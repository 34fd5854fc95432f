"""What a compiled game tells a learned model: its position as tokens, each a hash of a place and a value."""

import enum
from collections.abc import Mapping
from typing import NamedTuple

from playout.native.primitives import scramble, wrapping
from playout.native.structs import Array, Struct, struct

MOST_TOKENS = 2048  # of one position; the rest of it is not read
MOST_BOARDS = 128  # likewise, its words of 64 bits that are read one bit at a time
MOST_MEMORIES = 256  # of each kind, that a seat keeps in a game whose deals are rebuilt
LEAST_WHOLE, MOST_WHOLE = -16, 63  # other ints are read in parts
DEEPEST = 8  # containers and objects within one another
DEEPEST_ITEM = 3  # the same, within something that is read as a whole
ITEMS = 1  # in a path, in place of any index or key
SEATS = 1 << 41  # plus a seat that is counted from the mover, it takes the place of an index
LONGEST_RECORD = 4  # in a view, each part of a tuple up to this length has a path of its own
MOST_SUITS, MOST_RANKS = 16, 60
MOST_SHOWN = 6  # cards of a view that the others are compared with
CARD_KEY, MOVE_KEY = 1 << 45, 1 << 46  # joined with a card's digest or a move's code, in `Viewpoint.cards`
ROWS_OF_CARD_MOVE, MOST_CARD_MOVES = 6, 256  # among more moves, each has only its own row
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


class ViewForm(enum.IntEnum):
    """How a policy reads all the values at one path of a seat's view. A form is a sum of these, or 0."""

    SKIPPED = 1  # as in `InputForm`, or it is only what `resample` has drawn
    POOLED = 2  # it counts among the things that lie somewhere unseen
    WHOLE = 4  # it has one token as a whole
    UNDIVIDED = 8  # and none for its parts
    SEAT = 16  # an int that may be a seat, so it is also counted from the mover
    SPELLED = 32
    BITS = 64
    # A container's items are read by their indices, and as these say.
    UNPLACED = 128  # not by their indices
    BY_SEAT = 256  # by their indices or keys, as seats that are counted from the mover
    BAG = 512  # wherever they stand
    LATEST = 1024  # the last few, from the end
    # A card with a suit and a rank.
    HELD = 2048  # in the mover's hand
    UNSEEN = 4096
    SHOWN = 8192  # in a place of its own


class Viewpoint(NamedTuple):
    """What a policy knows of its game, besides the forms."""

    shares_tokens: bool  # among the seats. Otherwise each has its own weights, and its own paths
    shares_moves: bool
    recalls: bool  # it reads what a seat has perceived, and no view
    codec: tuple[int, bool, str]  # the fields of the `Codec` that gives the moves their codes
    cards: Mapping[int, int]  # by key, 1 + suit + `MOST_SUITS` * rank; empty if the game has no such cards


class Reading(NamedTuple):
    """How a model reads a game's positions."""

    forms: Mapping[int, int]  # by path, an `InputForm`, or with a viewpoint a `ViewForm`; 0 is left out
    from_features: bool = False
    viewpoint: Viewpoint | None = None  # only a policy has one


@struct
class Inputs(Struct):
    """Where a game reports a position as tokens, unless it is over."""

    forms: Array[int]  # an open hash table of pairs: a path and its form, or a key and its card; 0 is free
    form_mask: int  # the table's number of words, less 1
    usual_form: int  # the `ViewForm` of any other path
    from_features: int  # the game's `features` are read, in place of its attributes
    in_describe: int  # `describe` reports the tokens
    in_play_out: int  # `play_out` does
    plays_on: int  # and then plays out all the same
    saves: int  # `describe` keeps the position, if it can; see `branch_off`
    in_self_play: int  # a policy is being trained, so the position is the true one, and no seat's view
    needs_views: int  # in self-play, a view has been seen to give other tokens than the true position
    decisions: int  # of self-play so far
    has_own_paths: int  # each seat's tokens have paths of their own
    is_idle: int  # luck ended the game before any seat could choose, so `play_out` gave its scores instead
    memories: int  # the address of what each seat has perceived; see `policy_inputs.py`
    players: int
    suits: int  # 0 if the game has no cards; see `card_inputs.py`
    held: Array[int]  # by suit, a bit for each rank
    unseen: Array[int]  # likewise
    shown: Array[int]  # pairs of a place and a card
    shown_count: int
    bags_entered: int  # around the value that is being read
    rows_of_move: int  # each move's own, and those of its tokens
    move_tokens: Array[int]  # the first of each move, then the second, and so on
    tokens: Array[int]
    count: int  # of `tokens`
    boards: Array[int]  # pairs of a token and a word, each of whose set bits counts as a token
    board_count: int
    mover: int  # the seat to move, or the number of players where no one seat does
    gains: Array[float]  # with `running_score`, each seat's so far; otherwise 0


@wrapping
def joined(state: int, word: int) -> int:
    """A hash that is the same in native code and in the interpreter. Saved models depend on it."""
    return scramble(state + _SALT ^ word)
