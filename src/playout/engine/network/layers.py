"""From the wide layer to each seat's value and each move's prior."""

import math

from playout.contract.cursor import Cursor
from playout.engine.network.layout import FIRST_UNIT, LEAK, UNITS, Activations, Network, head_of
from playout.engine.network.sums import move_row, update_sums
from playout.native.primitives import clear_bytes, copy_bytes, in_line
from playout.native.structs import Array, address_of
from playout.native.vectors import dot_rows

_LEAST_EXPONENT = -20.0  # smaller shares would make slopes that are denormal, and slow


@in_line
def forward(activations: Activations, side: int, moves: int) -> None:
    """Fill `outputs`, and the logits of `moves` moves, whose rows are in `upper_rows` already."""
    network, upper, rows = activations.network, activations.upper, activations.upper_rows
    head = head_of(network.heads, network.players, side)
    for unit in range(UNITS):
        rows[unit] = FIRST_UNIT + side * UNITS + unit
    dot_rows(
        address_of(upper), network.table, address_of(rows), UNITS + moves, activations.wide, network.width
    )
    for unit in range(UNITS):
        total = upper[unit] + head[unit]
        upper[unit] = max(LEAK * total, total)
    for seat in range(1 if network.zero_sum else network.players):
        # Two sums, so that each addition need not wait for the one before.
        first, even, odd = UNITS + seat * (UNITS + 1), 0.0, 0.0
        for unit in range(0, UNITS, 2):
            even += head[first + unit] * upper[unit]
            odd += head[first + unit + 1] * upper[unit + 1]
        activations.outputs[seat] = even + odd + head[first + UNITS]


@in_line
def score_to_come(network: Network, output: float) -> float:
    value = network.mean + network.scale * output
    if not network.is_squashed:
        return value
    middle, reach = (network.highest + network.lowest) / 2, (network.highest - network.lowest) / 2
    # Nearly tanh, which is sinh / cosh, at a fraction of its cost.
    ratio = (value - middle) * (1 / reach)
    sinh = ratio + ratio * ratio * ratio * (1 / 6)
    return middle + reach * sinh / math.sqrt(1 + sinh * sinh)


def write_values(activations: Activations, values: Array[float]) -> None:
    """Each seat's expected score in the position that the game has just reported."""
    update_sums(activations)
    forward(activations, activations.inputs.mover, 0)
    values_of_outputs(activations, values)


@in_line
def values_of_outputs(activations: Activations, values: Array[float]) -> None:
    network, inputs = activations.network, activations.inputs
    for seat in range(1 if network.zero_sum else network.players):
        value = score_to_come(network, activations.outputs[seat])
        value = inputs.gains[seat] + max(network.least_to_come, value)
        values[seat] = min(network.highest, max(network.lowest, value))
    if network.zero_sum:
        values[1] = 0.0 - values[0]


def list_move_rows(activations: Activations, cursor: Cursor, rows: Array[int], may_add: bool) -> int:
    """Write a row for each listed move, and then those of the moves' tokens, and count them all."""
    inputs, moves = activations.inputs, cursor.count
    count = moves * inputs.rows_of_move
    for at in range(count):
        code = cursor.moves[at] if at < moves else inputs.move_tokens[at - moves]
        rows[at] = move_row(activations, code, may_add)
    clear_bytes(address_of(rows) + 8 * count, 24)  # `pack` and `dot_rows` read up to three more
    return count


def add_up_logits(products: Array[float], moves: int, count: int) -> None:
    """A move's logit is the sum over its rows, which are in the order of `list_move_rows`."""
    for at in range(count - 1, moves - 1, -1):
        products[at - moves] += products[at]


def write_priors(activations: Activations, cursor: Cursor) -> None:
    """Write to the cursor the priors of the moves that the game has just listed."""
    network, logits, rows = activations.network, address_of(activations.upper), activations.upper_rows
    update_sums(activations)
    count = list_move_rows(activations, cursor, rows, False)
    dot_rows(logits, network.table, address_of(rows), count, activations.wide, network.width)
    add_up_logits(activations.upper, cursor.count, count)
    copy_bytes(address_of(cursor.priors), logits, 8 * cursor.count)
    softmax(cursor.priors, cursor.count, 1.0)


def softmax(logits: Array[float], count: int, sharpness: float) -> None:
    """Turn the logits into probabilities, in place."""
    highest, total = -math.inf, 0.0
    for place in range(count):
        highest = max(highest, logits[place])
    for place in range(count):
        logits[place] = math.exp(max(_LEAST_EXPONENT, sharpness * (logits[place] - highest)))
        total += logits[place]
    for place in range(count):
        logits[place] *= 1 / total
