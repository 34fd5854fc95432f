"""Brings a compiled position to the end of the engine's trail. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    hand_over,
    is_native,
    may_draw,
)
from playout.contract.inputs import Inputs
from playout.contract.replaying import resample
from playout.contract.validation import Turn
from playout.cursors.compiled import codes, parents, policy_inputs, tally, waypoints
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import (
    offer_unless_among,
)
from playout.cursors.compiled.luck import SEEDS, rng_on, seed_luck
from playout.cursors.compiled.memory import after_move, restore
from playout.cursors.compiled.playing import (
    RECALLED,
    SEEN,
    play_code,
    play_move,
    require_in_place,
)
from playout.cursors.compiled.scripts import steps
from playout.native.primitives import wrapping
from playout.native.structs import ints_at, view


@wrapping
def catch_up(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Play the moves of the trail that the position has not seen, from the root if the trail is new."""
    if cursor.played < 0 and not (waypoints.may_save(facts) and waypoints.resume(game, cursor)):
        if not (facts.inputs and parents.resume(game, cursor, facts)):
            _start_over(game, cursor, facts)
        elif parents.may_keep_moves(facts) and (place := parents.kept_place(cursor)) >= 0:
            play_move(game, cursor, facts, parents.kept_move(game, cursor, place))
            cursor.played += 1
    if steps.is_in_use(facts):
        if not (facts.tally or facts.seen_as):  # these look at the position before each move
            steps.queue_trail(cursor)
        steps.catch_up(game)
    due = waypoints.next_due(cursor) if waypoints.may_save(facts) else -1
    for index in range(cursor.played, cursor.length):
        after_move(game)
        if waypoints.may_save(facts) and index == due:
            waypoints.save(game, cursor)
            due = waypoints.next_due(cursor)
        play_code(game, cursor, facts, cursor.trail[index], cursor.movers[index], SEEN)
    cursor.played = cursor.length
    after_move(game, True)


@expanded
@wrapping
def _start_over(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Become the root again, with this trail's luck and secrets."""
    if steps.is_in_use(facts):
        steps.start_over(game, facts)
    else:
        restore(game, cursor)
    cursor.played = 0
    for seat in range(cursor.players if facts.seen_as else 0):
        cursor.seen[seat] = 0
    if facts.inputs and facts.rebuilds and cursor.inputs:
        policy_inputs.forget(view(Inputs, cursor.inputs))
    if (facts.observed or facts.rebuilds) and cursor.past_length:
        _relive_past(game, cursor, facts)
    else:
        if facts.redrawn or (may_draw() if is_native() else facts.draws):
            if not (facts.redrawn or cursor.keeps_luck):
                cursor.luck_seed = rng_on(cursor.rng).integers(SEEDS)
            seed_luck(cursor, facts, cursor.luck_seed)
        redraw(game, cursor, facts, cursor.seat)
        for seat in range(1, cursor.players if facts.inputs and facts.resample and cursor.redeals else 0):
            redraw(game, cursor, facts, (cursor.seat + seat) % cursor.players)
        if steps.is_in_use(facts) and facts.inputs and cursor.redeals:
            steps.finish_deal(game)
    if facts.tally:
        cursor.decisions, cursor.has_moved, cursor.weight = 0, 0, 1.0
        for seat in range(cursor.players):
            cursor.offsets[seat] = 0.0


@wrapping
def _relive_past(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Become one particle of the belief; see `past.py`."""
    particle = cursor.luck_seed % cursor.particle_count
    seeds = ints_at(cursor.particles + 8 * cursor.past_length * particle)
    seed_luck(cursor, facts, seeds[0])
    redraw(game, cursor, facts, cursor.seat)
    for at in range(cursor.past_length):
        if at and seeds[at] != seeds[at - 1] and not facts.rebuilds:
            seed_luck(cursor, facts, seeds[at])
        after_move(game)
        code = seeds[at] if facts.rebuilds else cursor.past[2 * at]
        play_code(game, cursor, facts, code, cursor.past[2 * at + 1], RECALLED)
    seed_luck(cursor, facts, cursor.luck_seed)
    if not is_native():
        facts.played.clear()


@expanded
def redraw(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> None:
    redraw_with(game, facts, seat, rng_on(cursor.luck))


@expanded
def redraw_with(game: Any, facts: Any, seat: int, rng: Any) -> None:
    if facts.resample and not game.is_over():
        if is_native():
            player = game.player
            require_in_place(game, game.resample(seat, rng), "resample")
            if game.player != player:
                hand_over()
        else:
            resample(game, facts.traits, seat, rng)


@wrapping
def grant_wishes(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Play on while the wished moves are legal. True if it has stopped where it has listed all the moves."""
    if facts.script and not facts.tally:
        steps.grant_wishes(game, cursor)
        return False
    while cursor.length < cursor.wished and not (game.is_over() or tally.is_cut_off(game, cursor, facts)):
        code = cursor.trail[cursor.length]
        if game.player != 0:
            return False
        if not codes.is_direct(facts.codec):
            if may_draw() or not _play_if_listed(game, cursor, facts, code):
                return False
        elif offer_unless_among(cursor, facts, game.moves(), code):
            cursor.turn, cursor.player = Turn.CHOICE, 0
            return True
        else:
            play_move(game, cursor, facts, codes.usual_move(facts.codec, code))
        cursor.length = cursor.played = cursor.length + 1
        after_move(game)
    return False


def _play_if_listed(game: Any, cursor: CompiledCursor, facts: Any, code: int) -> bool:
    for move in game.moves():
        if codes.code_of(move, facts.codec)[0] == code:
            play_move(game, cursor, facts, move)
            return True
    return False
