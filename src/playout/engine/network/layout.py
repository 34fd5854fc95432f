"""How a network lies in memory: a position's tokens, a wide layer, a narrow one, and a value for each seat.

Each side (a seat to move, or chance) has weights of its own.
One table holds a row for the wide layer's bias, for each narrow unit, and for each token and move.
The wide layer is the sum of the position's rows. A move's logit is its row's product with that layer.
"""

import ctypes

from playout.contract.inputs import MOST_BOARDS, MOST_TOKENS, Inputs
from playout.engine.network.vocabulary import Vocabulary
from playout.native.structs import Array, Struct, address_of, floats_at, struct, view

UNITS = 16  # in the narrow layer
LEAK = 0.1  # the narrow units' slope below 0
UNKNOWN, BIAS, FIRST_UNIT = 0, 1, 2  # rows of the table
BOARD_ROWS = 64  # one for each bit
MOST_ROWS = 1 << 16  # of the table, so that a row's number takes 16 bits
WIDEST = 4096
MOST_INPUTS = 1 + MOST_TOKENS + BOARD_ROWS * MOST_BOARDS  # the rows of one position


@struct
class Network(Struct):
    vocabulary: Vocabulary
    table: int  # the address of its rounded rows; see `native/vectors.py`
    width: int
    heads: Array[float]  # for each side: the units' biases, then each seat's weights and bias
    players: int
    zero_sum: int
    mean: float  # an output of y stands for `mean + scale * y`, besides the gains so far
    scale: float
    lowest: float  # no value lies outside these
    highest: float
    least_to_come: float  # a floor on the future rewards: 0 if a running score never falls
    is_squashed: int  # values approach those bounds as tanh does, and are not cut off there
    shares_tokens: int  # all sides have the same rows for them
    shares_moves: int


@struct
class Held(Struct):
    """The position that one side's sums stand for. Its arrays follow it in memory; see `sums.py`."""

    is_begun: int
    count: int  # of its tokens
    board_count: int


@struct
class Activations(Struct):
    """One thread's values of each layer, for the position that is passing through a network."""

    network: Network
    inputs: Inputs
    held: int  # the address of a `Held` for each side
    rows: Array[int]  # of the table, to be added to the wide layer
    factors: Array[int]  # how often each is
    tally: Array[int]  # by row; all 0 between two positions
    wide: int  # the address of the wide layer, as a rounded row
    upper_rows: Array[int]  # the rows that read the wide layer: the narrow units', then the moves'
    upper: Array[float]  # for each of those, its output; in training, then its slope
    outputs: Array[float]
    playout_share: float  # the weight of a playout in a leaf's value


HELD_SUMS = 64  # the offsets of its arrays from a `Held`, in bytes
HELD_BOARDS = HELD_SUMS + 2 * WIDEST
HELD_TOKENS = HELD_BOARDS + 24 * MOST_BOARDS
HELD_BYTES = HELD_TOKENS + 16 * MOST_TOKENS
assert ctypes.sizeof(Held) <= HELD_SUMS and HELD_BYTES % 64 == 0


def held_by(activations: Activations, side: int) -> Held:
    return view(Held, activations.held + side * HELD_BYTES)


def head_size(players: int) -> int:
    return UNITS + players * (UNITS + 1)


def head_of(heads: Array[float], players: int, side: int) -> Array[float]:
    return floats_at(address_of(heads) + 8 * side * head_size(players))
