"""What a policy is told at a decision: the mover's view, or without `resample`, all that it perceived."""

from typing import Any

from playout.compiler.runtime.digests import absorb, fold_value
from playout.compiler.runtime.primitives import expanded
from playout.contract.game import SIMULTANEOUS
from playout.contract.inputs import DEEPEST_ITEM, MOST_MEMORIES, Inputs, joined
from playout.cursors.compiled import card_inputs, views
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.inputs import emit, report_gains
from playout.cursors.compiled.view_inputs import read_observation, read_view
from playout.native.primitives import wrapping
from playout.native.structs import Array, ints_at, view

_MOST_READ_MOVES = 32  # legal ones
_NUMBERED_MOVES, _LATEST_MOVES = 32, 3  # past ones, which are also told by their place from either end
_MOVER, _LEGAL, _SEEN, _OBSERVED, _EARLIER, _NTH = range(1 << 48, 7 << 48, 1 << 48)  # markers in tokens
# In self-play, the first positions are all compared with their views, and then one in so many.
_FIRST_CHECKS, _CHECK_STRIDE = 1000, 61


@expanded
def has_policy(facts: Any) -> bool:
    return bool(facts.inputs and (facts.resample or facts.rebuilds or facts.seats))


@expanded
@wrapping
def report_decision(game: Any, cursor: CompiledCursor, facts: Any, redraw: Any) -> None:
    """Call it once the moves are listed. `redraw(game, cursor, facts)` makes the position the mover's view.

    The root of a search is that view already. A view can cost more than all the rest of a move, so self-play
    mostly spares it while the forms are seen to leave out all that it would change.
    """
    inputs = view(Inputs, cursor.inputs)
    if inputs.in_self_play and cursor.count == 1:
        return
    if inputs.in_self_play:
        inputs.decisions += 1
        is_checked = inputs.decisions < _FIRST_CHECKS or inputs.decisions % _CHECK_STRIDE == 0
        is_viewed, is_read_as_is = bool(inputs.needs_views or is_checked), not inputs.needs_views
    else:
        is_viewed = cursor.length > 0 or cursor.player != cursor.seat
        is_read_as_is = not is_viewed
    if is_read_as_is or not facts.resample:
        _report(game, cursor, inputs, facts)
    if facts.resample and is_viewed:
        unviewed = _total(inputs)
        views.set_aside(game, cursor)
        redraw(game, cursor, facts)
        _report(game, cursor, inputs, facts)
        views.take_back(game, cursor)
        inputs.needs_views |= _total(inputs) != unviewed


@wrapping
def _total(inputs: Inputs) -> int:
    """It does not depend on the tokens' order."""
    total = 0
    for at in range(inputs.count):
        total += inputs.tokens[at]
    for at in range(inputs.board_count):
        total += joined(inputs.boards[2 * at], inputs.boards[2 * at + 1])
    return total


@wrapping
def _report(game: Any, cursor: CompiledCursor, inputs: Inputs, facts: Any) -> None:
    inputs.count = inputs.board_count = 0
    inputs.mover = cursor.player
    emit(inputs, _MOVER, cursor.player)
    for place in range(cursor.count if cursor.count <= _MOST_READ_MOVES else 0):
        emit(inputs, _LEGAL, cursor.moves[place])
    if facts.rebuilds:
        _recall(game, inputs, facts)
    else:
        card_inputs.clear_cards(inputs)
        read_view(game, inputs)
        if inputs.suits:
            card_inputs.report_cards(inputs, cursor)
    report_gains(game, inputs, facts)


# A seat has two memories: a digest of each move as it saw it, and each token that its observations have had.
_MOVES, _TOKENS = 0, 1


@wrapping
def _memory(inputs: Inputs, seat: int, kind: int) -> Array[int]:
    """Its first word counts the others."""
    return ints_at(inputs.memories + 8 * (2 * seat + kind) * (MOST_MEMORIES + 1))


@wrapping
def forget(inputs: Inputs) -> None:
    for seat in range(inputs.players):
        _memory(inputs, seat, _MOVES)[0] = _memory(inputs, seat, _TOKENS)[0] = 0


@wrapping
def remember_move(game: Any, cursor: CompiledCursor, move: Any) -> None:
    """Call it before the move is played."""
    inputs, mover = view(Inputs, cursor.inputs), int(game.player)
    for seat in range(inputs.players):
        seen, moves = fold_value(game.seen_as(move, seat), mover, DEEPEST_ITEM), _memory(inputs, seat, _MOVES)
        if mover == seat:
            seen = fold_value(move, seen, DEEPEST_ITEM)
        elif mover == SIMULTANEOUS:
            seen = absorb(seen, cursor.choices[seat])
        moves[1 + moves[0] % MOST_MEMORIES] = seen
        moves[0] += 1


@wrapping
def remember_observations(game: Any, cursor: CompiledCursor) -> None:
    inputs = view(Inputs, cursor.inputs)
    for seat in range(0 if game.is_over() else inputs.players):
        inputs.count, known = 0, _memory(inputs, seat, _TOKENS)
        read_observation(game.observation_for(seat), inputs, _OBSERVED)
        for at in range(inputs.count):
            place, token = 1, inputs.tokens[at]
            while place <= known[0] and known[place] != token:
                place += 1
            if known[0] < place <= MOST_MEMORIES:
                known[0], known[place] = place, token


@wrapping
def _recall(game: Any, inputs: Inputs, facts: Any) -> None:
    moves, known = _memory(inputs, inputs.mover, _MOVES), _memory(inputs, inputs.mover, _TOKENS)
    count = moves[0]
    for number in range(max(count - MOST_MEMORIES, 0), count):
        seen = moves[1 + number % MOST_MEMORIES]
        emit(inputs, _SEEN, seen)
        if number < _NUMBERED_MOVES:
            emit(inputs, _NTH + number, seen)
        if count - number <= _LATEST_MOVES:
            emit(inputs, joined(_SEEN, count - number), seen)
    for place in range(known[0]):
        emit(inputs, _EARLIER, known[1 + place])
    if facts.observed and count:
        read_observation(game.observation_for(inputs.mover), inputs, _OBSERVED)
