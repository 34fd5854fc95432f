"""The discounts and the horizon along a compiled game's trail, as `Tally` keeps them for a plain game."""

from typing import Any

from playout.compiler.runtime.primitives import expanded
from playout.contract.game import CHANCE
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import as_number
from playout.native.primitives import wrapping


@expanded
def is_cut_off(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    return bool(facts.tally and cursor.decisions >= cursor.horizon and game.player != CHANCE)


@wrapping
def discount(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    if facts.tally and cursor.discount < 1 and cursor.has_moved and game.player != CHANCE:
        for seat in range(cursor.players):
            cursor.offsets[seat] += cursor.weight * (1 - cursor.discount) * as_number(game.score(seat))
        cursor.weight *= cursor.discount


@expanded
@wrapping
def count_move(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Call it before the move is played."""
    if facts.tally:
        discount(game, cursor, facts)
        cursor.decisions += 0 if game.player == CHANCE else 1
        cursor.has_moved = 1


@expanded
@wrapping
def weigh(cursor: CompiledCursor, facts: Any) -> None:
    if facts.tally:
        for seat in range(cursor.players):
            cursor.scores[seat] = cursor.offsets[seat] + cursor.weight * cursor.scores[seat]
