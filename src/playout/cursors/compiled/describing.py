"""Tells the cursor a position's moves, scores, observations and key. It runs compiled and interpreted."""

import operator
from typing import Any

from playout.compiler.runtime.digests import absorb, float_bits, fold_value, position_digest
from playout.compiler.runtime.primitives import (
    expanded,
    hand_over,
    is_native,
)
from playout.contract.cursor import OVER
from playout.contract.game import CHANCE, SIMULTANEOUS
from playout.contract.validation import Turn
from playout.cursors.compiled import parents, tally
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.guidance import report_prior
from playout.cursors.compiled.listing import (
    as_number,
    has_probabilities,
    offer,
    offer_all,
    offer_outcomes,
)
from playout.cursors.compiled.luck import in_steady_order, rng_on
from playout.cursors.compiled.namesakes import with_ranks
from playout.cursors.compiled.playing import (
    DEEPEST_KEY,
    observation_code,
)
from playout.cursors.compiled.scripts import steps
from playout.cursors.compiled.shelf import note_solution
from playout.native.primitives import in_line, wrapping
from playout.native.structs import address_of


@in_line
def report_moves(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Whose turn it is, and the codes of the moves. False on a fault."""
    player = operator.index(game.player)
    cursor.turn, cursor.player, cursor.count = Turn.CHOICE, player, 0
    if 0 <= player < cursor.players:
        if facts.sample_move:
            cursor.turn, cursor.moves[0] = Turn.SAMPLED, 0
            if cursor.wants_sample:
                sample = game.sample_move(rng_on(cursor.rng))
                offer(cursor, facts, sample)
                return not facts.prior or report_prior(game, cursor, 0, sample)
            return True
        if facts.moves or not is_native():
            in_steady_order(cursor, facts, _offer_moves, game, cursor, facts)
        else:
            hand_over()
    elif facts.chances and player == CHANCE:
        cursor.turn, cursor.player = Turn.CHANCE, 0
        offer_outcomes(game, cursor, facts)
        return has_probabilities(cursor)
    elif facts.seats and player == SIMULTANEOUS:
        cursor.turn, cursor.player = Turn.SIMULTANEOUS, (cursor.seat + cursor.chosen) % cursor.players
        offer_all(cursor, facts, game.moves_for(cursor.player))
    return cursor.count > 0


@expanded
def _offer_moves(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    if parents.may_keep_moves(facts) and cursor.saved_bytes and not cursor.saved_moves:
        parents.offer_and_keep_moves(game, cursor, facts)
    else:
        offer_all(cursor, facts, game.moves())


def report_end(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Whether the line ends here. If so, the cursor is given its scores."""
    if game.is_over():
        cursor.turn = Turn.CHOICE
        report_scores(game, cursor, facts)
    elif facts.tally and tally.is_cut_off(game, cursor, facts):
        cursor.turn = Turn.CUT_OFF
        if not facts.features:
            report_estimates(game, cursor, facts)
            note_solution(game, cursor, facts)
    else:
        return False
    cursor.player = OVER
    return True


@wrapping
def report_scores(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    for seat in range(cursor.players):
        cursor.scores[seat] = as_number(game.score(seat))
    tally.weigh(cursor, facts)
    note_solution(game, cursor, facts)


@wrapping
def report_estimates(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    tally.discount(game, cursor, facts)
    for seat in range(cursor.players):
        cursor.scores[seat] = as_number(game.evaluate(seat) if facts.evaluate else game.score(seat))
    tally.weigh(cursor, facts)


@wrapping
def report_observations(game: Any, cursor: CompiledCursor) -> None:
    for seat in range(cursor.players):
        if cursor.length or seat != cursor.seat:
            cursor.observations[seat] = observation_code(game.observation_for(seat))


@wrapping
def key_of(game: Any, cursor: CompiledCursor, facts: Any) -> int:
    """The position's key for transpositions.

    A node's values include the rewards on the way to it, so those are part of the key.
    """
    if facts.key:
        key = fold_value(own := game.key(), absorb(0, operator.index(game.player)), DEEPEST_KEY)
        key = with_ranks(key, own, facts.codec.namesakes_in_keys)
        for seat in range(cursor.players if facts.keyed_scores else 0):
            key = absorb(key, float_bits(as_number(game.score(seat))))
    else:
        key = position_digest(game) if is_native() else facts.position_digest(game)
    if steps.is_in_use(facts):
        key = steps.with_waiting_calls(key, facts)
    if facts.script or not facts.key:
        # A digest of 0 is unknown. Such a position gets a key that no other has.
        key = key or absorb(absorb(address_of(cursor) + cursor.length, cursor.trails), cursor.rng.state)
    for seat in range(cursor.players if facts.keyed_tally else 0):
        key = absorb(absorb(key, cursor.decisions), float_bits(cursor.offsets[seat]))
    return key
