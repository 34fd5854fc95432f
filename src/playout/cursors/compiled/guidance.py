"""What a compiled game tells the cursor for `prior` or an evaluator. It runs compiled and interpreted."""

import operator
from typing import Any

from playout.compiler.runtime.primitives import by_member, cast, expanded, is_native, may_draw, store_raw
from playout.contract.features import LARGEST_INDEX
from playout.cursors.compiled import codes
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import LARGEST_NUMBER, as_number, offer_all
from playout.native.primitives import wrapping


@wrapping
def report_weights(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """The priors of the cursor's moves, or for an evaluator their indices. False if one is not valid."""
    if cursor.skips_priors:
        return True
    if codes.is_direct(facts.codec):
        for place in range(cursor.count):
            if not _report_weight(
                game, cursor, facts, place, codes.usual_move(facts.codec, cursor.moves[place])
            ):
                return False
        return True
    moves = list(game.moves())
    if may_draw() if is_native() else facts.draws:
        offer_all(cursor, facts, moves)  # they may have been shuffled anew
    for place, move in enumerate(moves):
        if place == cursor.count or not _report_weight(game, cursor, facts, place, move):
            return False
    return True


@expanded
def _report_weight(game: Any, cursor: CompiledCursor, facts: Any, place: int, move: Any) -> bool:
    if facts.features:
        cursor.priors[place] = index = operator.index(game.move_index(move))
        return 0 <= index <= LARGEST_INDEX
    return report_prior(game, cursor, place, move)


@expanded
def report_prior(game: Any, cursor: CompiledCursor, place: int, move: Any) -> bool:
    cursor.priors[place] = weight = as_number(game.prior(move))
    return 0 <= weight < LARGEST_NUMBER


@wrapping
def report_features(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    if not cursor.evaluation.row:
        return True
    cursor.evaluation.player = operator.index(game.player)
    if facts.tally and cursor.evaluation.has_gains:
        cursor.evaluation.weight = cursor.weight * (cursor.discount if cursor.has_moved else 1.0)
        for seat in range(cursor.players):
            cursor.scores[seat] = cursor.offsets[seat] + cursor.weight * as_number(game.score(seat))
    if not is_native():
        return bool(facts.write_features(game))
    return _write_features(game.features(), 0, cursor, facts) == cursor.feature_count


@by_member
def _write_features(numbers: Any, place: int, cursor: CompiledCursor, facts: Any) -> int:
    """Flatten numbers into the cursor's row, stopping at its end. Gives the place after the last one."""
    if hasattr(type(numbers), "__len__"):
        for item in numbers.flat if hasattr(type(numbers), "flat") else numbers:
            place = _write_features(item, place, cursor, facts)
        return place
    if place < cursor.feature_count:
        store_raw(cursor.evaluation.row, place, cast(facts.features, numbers))
    return place + 1
