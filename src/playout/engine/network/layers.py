"""The network: a position's tokens, a wide layer, a narrow one, and a value for each seat.

Each side (a seat to move, or chance) has weights of its own.
One table holds a row for the wide layer's bias, for each narrow unit, and for each token and move.
The wide layer is the sum of the position's rows. A move's logit is its row's product with that layer.
"""

import math

from playout.contract.cursor import Cursor
from playout.contract.inputs import Inputs, joined
from playout.engine.network.vocabulary import Vocabulary, row_of
from playout.native.structs import Array, Struct, address_of, floats_at, struct
from playout.native.vectors import add_to_rows, dot_rows, mix_rows, sum_rows

UNITS = 16  # in the narrow layer
LEAK = 0.1  # the narrow units' slope below 0
UNKNOWN_MOVE, BIAS, FIRST_UNIT = 0, 1, 2  # rows of the table
_LARGEST_ERROR = 2.0  # errors are clipped to this, in units of `scale`
_MOVES = 1 << 50  # keeps the tokens of moves apart from those of positions
_SIDE_SHIFT = 8  # each side to move has rows of its own


@struct
class Network(Struct):
    vocabulary: Vocabulary
    table: int  # address of 32-bit floats
    width: int
    heads: Array[float]  # for each side: the units' biases, then each seat's weights and bias
    players: int
    zero_sum: int
    mean: float  # an output of y stands for `mean + scale * y`, besides the gains so far
    scale: float
    lowest: float  # no value lies outside these
    highest: float
    least_to_come: float  # a floor on the future rewards: 0 if a running score never falls


@struct
class Pass(Struct):
    """One thread's numbers on their way through a network."""

    network: Network
    inputs: Inputs
    rows: Array[int]  # the table's rows for the position, `count` of them
    count: int
    wide: int  # address of the wide layer, in 32-bit floats
    errors: int  # address of its gradient, likewise
    upper_rows: Array[int]  # the rows that read the wide layer: the narrow units', then the moves'
    sums: Array[float]  # for each of those, its output; in training, then its step
    outputs: Array[float]
    playout_share: float  # the weight of a playout in a leaf's value


def head_size(players: int) -> int:
    return UNITS + players * (UNITS + 1)


def look_up(numbers: Pass, may_add: bool) -> None:
    """Fill `rows` from the position's tokens. An unknown token gets a row if `may_add`, or is skipped."""
    inputs, rows, vocabulary, count = numbers.inputs, numbers.rows, numbers.network.vocabulary, 1
    rows[0] = BIAS
    for at in range(inputs.count):
        rows[count] = row_of(vocabulary, inputs.tokens[at] + (inputs.mover << _SIDE_SHIFT), may_add)
        count += rows[count] != 0
    numbers.count = count


def move_row(numbers: Pass, code: int, may_add: bool) -> int:
    return row_of(numbers.network.vocabulary, joined(_MOVES + numbers.inputs.mover, code), may_add)


def _head(network: Network, side: int) -> Array[float]:
    return floats_at(address_of(network.heads) + 8 * side * head_size(network.players))


def forward(numbers: Pass, rows: int, count: int, side: int, moves: int) -> None:
    """Fill `outputs`, and the logits of `moves` moves, whose rows are in `upper_rows` already."""
    network, sums, head = numbers.network, numbers.sums, _head(numbers.network, side)
    for unit in range(UNITS):
        numbers.upper_rows[unit] = FIRST_UNIT + side * UNITS + unit
    sum_rows(numbers.wide, network.table, rows, count, network.width)
    upper = address_of(numbers.upper_rows)
    dot_rows(address_of(sums), network.table, upper, UNITS + moves, numbers.wide, network.width)
    for unit in range(UNITS):
        total = sums[unit] + head[unit]
        sums[unit] = total if total > LEAK * total else LEAK * total
    for seat in range(1 if network.zero_sum else network.players):
        first, even, odd = UNITS + seat * (UNITS + 1), 0.0, 0.0
        for unit in range(0, UNITS, 2):
            even += head[first + unit] * sums[unit]
            odd += head[first + unit + 1] * sums[unit + 1]
        numbers.outputs[seat] = even + odd + head[first + UNITS]


def write_values(numbers: Pass, values: Array[float]) -> None:
    """Each seat's expected score in the position that the game has just reported."""
    network, inputs = numbers.network, numbers.inputs
    look_up(numbers, False)
    forward(numbers, address_of(numbers.rows), numbers.count, inputs.mover, 0)
    for seat in range(1 if network.zero_sum else network.players):
        value = network.mean + network.scale * numbers.outputs[seat]
        value = inputs.gains[seat] + (value if value > network.least_to_come else network.least_to_come)
        value = value if value > network.lowest else network.lowest
        values[seat] = value if value < network.highest else network.highest
    if network.zero_sum:
        values[1] = 0.0 - values[0]


def write_priors(numbers: Pass, cursor: Cursor) -> None:
    """Write to the cursor the priors of the moves that the game has just listed."""
    network = numbers.network
    look_up(numbers, False)
    for place in range(cursor.count):
        numbers.upper_rows[place] = move_row(numbers, cursor.moves[place], False)
    sum_rows(numbers.wide, network.table, address_of(numbers.rows), numbers.count, network.width)
    upper = address_of(numbers.upper_rows)
    dot_rows(address_of(cursor.priors), network.table, upper, cursor.count, numbers.wide, network.width)
    softmax(cursor.priors, cursor.count, 1.0)


def softmax(numbers: Array[float], count: int, sharpness: float) -> None:
    highest, total = -math.inf, 0.0
    for place in range(count):
        highest = numbers[place] if numbers[place] > highest else highest
    for place in range(count):
        exponent = sharpness * (numbers[place] - highest)
        # Smaller shares would make steps that are denormal, and slow.
        numbers[place] = math.exp(exponent if exponent > -20.0 else -20.0)
        total += numbers[place]
    for place in range(count):
        numbers[place] *= 1 / total


@struct
class Sample(Struct):
    """A position to learn from."""

    side: int
    rows: Array[int]
    count: int
    targets: Array[float]  # by seat, the score that is still to come
    move_rows: Array[int]
    shares: Array[float]  # what the moves' priors should be
    moves: int


@struct
class Rates(Struct):
    """The sizes of a step of gradient descent."""

    wide: float
    narrow: float  # also for the moves' rows
    head: float
    moves: float  # the weight of the priors' loss beside that of the values


def learn(numbers: Pass, sample: Sample, rates: Rates) -> None:
    """One step of gradient descent on half the values' squared error plus the priors' cross-entropy."""
    network, sums, head = numbers.network, numbers.sums, _head(numbers.network, sample.side)
    for place in range(sample.moves):
        numbers.upper_rows[UNITS + place] = sample.move_rows[place]
    forward(numbers, address_of(sample.rows), sample.count, sample.side, sample.moves)
    seats = 1 if network.zero_sum else network.players
    for seat in range(seats):
        numbers.outputs[seat] = _error(network, sample.targets[seat], numbers.outputs[seat])
        head[UNITS + seat * (UNITS + 1) + UNITS] += rates.head * numbers.outputs[seat]
    for unit in range(UNITS):
        step = 0.0
        for seat in range(seats):
            at = UNITS + seat * (UNITS + 1) + unit
            step += numbers.outputs[seat] * head[at]
            head[at] += rates.head * numbers.outputs[seat] * sums[unit]
        sums[unit] = step if sums[unit] > 0 else LEAK * step
        head[unit] += rates.head * sums[unit]
    logits = floats_at(address_of(sums) + 8 * UNITS)
    softmax(logits, sample.moves, 1.0)
    for place in range(sample.moves):
        logits[place] = rates.moves * (sample.shares[place] - logits[place])
    table, upper, count = network.table, address_of(numbers.upper_rows), UNITS + sample.moves
    mix_rows(numbers.errors, table, upper, count, address_of(sums), numbers.wide, network.width)
    for place in range(count):
        sums[place] *= rates.narrow
    add_to_rows(table, upper, count, address_of(sums), 1, numbers.wide, network.width)
    add_to_rows(
        table, address_of(sample.rows), sample.count, address_of(rates), 0, numbers.errors, network.width
    )


def _error(network: Network, target: float, output: float) -> float:
    error = (target - network.mean) / network.scale - output
    # An output beyond a bound is clipped to it, so it is no worse than one on it.
    if (target >= network.highest and error < 0) or (target <= network.lowest and error > 0):
        return 0.0
    return _LARGEST_ERROR if error > _LARGEST_ERROR else error if error > -_LARGEST_ERROR else -_LARGEST_ERROR
