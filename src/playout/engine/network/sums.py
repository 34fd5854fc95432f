"""From a position's tokens to the wide layer.

One position is much like the last that the same side had, above all among the children of a node. So each
side keeps its sums, and only the rows that differ are added or taken away. The sums are ints, so they come
out the same whatever went before.
"""

from playout.contract.inputs import joined
from playout.engine.network.layout import (
    BIAS,
    BOARD_ROWS,
    HELD_BOARDS,
    HELD_SUMS,
    HELD_TOKENS,
    UNKNOWN,
    Activations,
    Held,
    held_by,
)
from playout.engine.network.vocabulary import row_of
from playout.native.primitives import clear_bytes, in_line, lowest_bit
from playout.native.structs import address_of, ints_at
from playout.native.vectors import add_rows

_MOVES = 1 << 50  # keeps the tokens of moves apart from those of positions
_SIDE_SHIFT = 8  # each side to move has rows of its own


def move_row(activations: Activations, code: int, may_add: bool) -> int:
    side = 0 if activations.network.shares_moves else activations.inputs.mover
    if activations.network.shares_tokens:  # only this tells the sides apart, so no code may undo it
        side <<= 32
    return row_of(activations.network.vocabulary, joined(_MOVES + side, code), int(may_add))


@in_line
def _side(activations: Activations) -> int:
    """What is added to each token."""
    return 0 if activations.network.shares_tokens else activations.inputs.mover << _SIDE_SHIFT


def list_rows(activations: Activations) -> int:
    """Write all of the position's rows to `rows`, and count them. New tokens get rows if there is room."""
    inputs, rows, vocabulary, count = activations.inputs, activations.rows, activations.network.vocabulary, 1
    rows[0], side = BIAS, _side(activations)
    for at in range(inputs.count):
        rows[count] = row_of(vocabulary, inputs.tokens[at] + side, 1)
        count += rows[count] != UNKNOWN
    for at in range(inputs.board_count):
        first, word = row_of(vocabulary, inputs.boards[2 * at] + side, BOARD_ROWS), inputs.boards[2 * at + 1]
        count = _list_bits(activations, count, first, word, word)
    return count


def forget_sums(activations: Activations) -> None:
    """Call it when the weights have changed."""
    for side in range(activations.network.players + 1):
        held_by(activations, side).is_begun = False


def update_sums(activations: Activations) -> None:
    """Fill `wide` for the position that the game has just reported."""
    network, held, count = activations.network, held_by(activations, activations.inputs.mover), 0
    sums = address_of(held) + HELD_SUMS
    if not held.is_begun:
        clear_bytes(sums, 2 * network.width)
        held.is_begun, held.count, held.board_count = True, 0, 0
        activations.rows[0], activations.factors[0], count = BIAS, 1, 1
    count = _list_changed_boards(activations, held, _list_changed_tokens(activations, held, count))
    rows, factors = address_of(activations.rows), address_of(activations.factors)
    add_rows(sums, activations.wide, network.table, rows, factors, count, network.width)


@in_line
def _list_changed_tokens(activations: Activations, held: Held, first: int) -> int:
    """Add to `rows` and `factors` from `first` on, and give their new length."""
    inputs, rows = activations.inputs, activations.rows
    tally, vocabulary = activations.tally, activations.network.vocabulary
    pairs = ints_at(address_of(held) + HELD_TOKENS)  # each token, and its row
    tokens, now, before, listed, side = inputs.tokens, inputs.count, held.count, first, _side(activations)
    for at in range(before, now):
        pairs[2 * at], pairs[2 * at + 1] = ~tokens[at], UNKNOWN  # a new place: it is bound to differ
    for at in range(now):
        if tokens[at] != pairs[2 * at]:
            old, new = pairs[2 * at + 1], row_of(vocabulary, tokens[at] + side, 0)
            pairs[2 * at], pairs[2 * at + 1] = tokens[at], new
            rows[listed], rows[listed + 1], listed = old, new, listed + 2
            tally[old] -= 1
            tally[new] += 1
    for at in range(now, before):
        rows[listed], listed = pairs[2 * at + 1], listed + 1
        tally[pairs[2 * at + 1]] -= 1
    held.count, tally[UNKNOWN], count, factors = now, 0, first, activations.factors
    # A token that has only moved to another place in the list comes to nothing.
    for place in range(first, listed):
        row = rows[place]
        factor, tally[row] = tally[row], 0
        rows[count], factors[count] = row, factor
        count += factor != 0
    return count


@in_line
def _list_changed_boards(activations: Activations, held: Held, count: int) -> int:
    inputs, triples = activations.inputs, ints_at(address_of(held) + HELD_BOARDS)  # token, first row and word
    now, before, side = inputs.board_count, held.board_count, _side(activations)
    for at in range(now):
        token, word = inputs.boards[2 * at], inputs.boards[2 * at + 1]
        if at >= before or token != triples[3 * at]:
            if at < before:
                count = _list_bits(activations, count, triples[3 * at + 1], triples[3 * at + 2], 0)
            first = row_of(activations.network.vocabulary, token + side, 0)
            triples[3 * at], triples[3 * at + 1], triples[3 * at + 2] = token, first, 0
        count = _list_bits(activations, count, triples[3 * at + 1], word ^ triples[3 * at + 2], word)
        triples[3 * at + 2] = word
    for at in range(now, before):
        count = _list_bits(activations, count, triples[3 * at + 1], triples[3 * at + 2], 0)
    held.board_count = now
    return count


@in_line
def _list_bits(activations: Activations, count: int, first: int, changed: int, word: int) -> int:
    """List the row of each changed bit: to be added if `word` has that bit, and otherwise taken away."""
    rows, factors, changed = activations.rows, activations.factors, 0 if first == UNKNOWN else changed
    while changed:
        bit = lowest_bit(changed)
        rows[count], factors[count] = first + bit, 2 * ((word >> bit) & 1) - 1
        count, changed = count + 1, changed & (changed - 1)
    return count
