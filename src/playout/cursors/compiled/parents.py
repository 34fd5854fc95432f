"""Keeps the position last described, so that each of its children takes one move. Only machine code does.

Where a move has to be sought by its code, the list of the moves is kept with the position.
"""

from typing import Any

from playout.compiler.runtime.caches import has_caches
from playout.compiler.runtime.primitives import (
    context,
    expanded,
    from_word,
    is_flat,
    is_native,
    may_draw,
    release_heap,
    size_of,
    word_of,
)
from playout.contract.cursor import FROM_SAVED
from playout.contract.inputs import Inputs
from playout.cursors.compiled import codes
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import offer_all
from playout.cursors.compiled.memory import heap_bytes
from playout.native.primitives import copy_bytes, wrapping
from playout.native.structs import address_of, view


@expanded
def may_save(facts: Any) -> bool:
    """Whether the heap is all there is to a position."""
    return bool(
        is_native() and facts.inputs and not (facts.redrawn or facts.script or has_caches() or may_draw())
    )


@expanded
def may_keep_moves(facts: Any) -> bool:
    return may_save(facts) and facts.moves and not codes.is_direct(facts.codec)


@expanded
def save(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Call it before the moves are listed."""
    cursor.saved_bytes = cursor.saved_moves = 0
    if may_save(facts) and cursor.inputs and view(Inputs, cursor.inputs).saves:
        _save(cursor, heap_bytes(game))


@expanded
def _save(cursor: CompiledCursor, size: int) -> None:
    cursor.saved_bytes = size if size <= cursor.saved_room and not context().is_compacted else 0
    cursor.saved_length = cursor.length
    copy_bytes(cursor.saved, context().heap, cursor.saved_bytes)


@expanded
def offer_and_keep_moves(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    offer_all(cursor, facts, _kept_moves(game, cursor))
    copy_bytes(address_of(cursor.saved_codes), address_of(cursor.moves), 8 * cursor.count)
    cursor.saved_count = cursor.count
    _save(cursor, context().top - context().heap)


def _kept_moves(game: Any, cursor: CompiledCursor) -> Any:
    """One function makes the list and finds it again, so that the compiler takes both for one kind."""
    moves: list[Any] = []
    if cursor.saved_moves:
        return from_word(moves, cursor.saved_moves)
    moves.extend(game.moves())
    cursor.saved_moves = word_of(moves)
    return moves


@expanded
def resume(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Go back to the saved position, if the engine asks for that and there is one."""
    if not (may_save(facts) and cursor.played == FROM_SAVED and cursor.saved_bytes):
        return False
    is_bare = is_flat(game) and not (may_keep_moves(facts) and cursor.saved_moves)
    cursor.played, context().is_compacted = cursor.saved_length, False
    copy_bytes(context().heap, cursor.saved, size_of(game) if is_bare else cursor.saved_bytes)
    release_heap(context().base if is_bare else context().heap + cursor.saved_bytes, False)
    return True


@expanded
def kept_move(game: Any, cursor: CompiledCursor, place: int) -> Any:
    return _kept_moves(game, cursor)[place]


@wrapping
def kept_place(cursor: CompiledCursor) -> int:
    """Just after `resume`: the place of the trail's next move among the kept ones, or -1."""
    for place in range(cursor.saved_count if cursor.saved_moves and cursor.played < cursor.length else 0):
        if cursor.saved_codes[place] == cursor.trail[cursor.played]:
            return place
    return -1
