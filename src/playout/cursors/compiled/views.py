"""Turns a compiled position into a seat's view of it, and back; see `contract/views.py`."""

from typing import Any

from playout.compiler.runtime.caches import has_caches
from playout.compiler.runtime.digests import fold_value
from playout.compiler.runtime.primitives import (
    context,
    expanded,
    is_native,
    may_draw,
    release_heap,
)
from playout.contract.scripts.script import Script
from playout.contract.views import ViewRng
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.memory import heap_bytes
from playout.cursors.compiled.scripts import track
from playout.native.primitives import copy_bytes

VIEW_DEPTH = 6  # of the objects that count


@expanded
def value_code(value: Any) -> int:
    return fold_value(value, 0, VIEW_DEPTH)


class NativeViewRng(ViewRng):
    """It sorts alike in machine code and in the interpreter."""

    def rank(self, item: Any) -> Any:
        return value_code(item)


@expanded
def set_aside(game: Any, cursor: CompiledCursor) -> None:
    """Keep the position for `take_back`, where the heap is all there is to it."""
    cursor.aside_bytes, cursor.aside_luck, cursor.aside_chosen = 0, cursor.luck.state, cursor.chosen
    if is_native() and not (has_caches() or may_draw()):
        size = heap_bytes(game)
        cursor.aside_bytes, cursor.aside_top = size if size <= cursor.saved_room else 0, context().top
        copy_bytes(cursor.saved, context().heap, cursor.aside_bytes)
        if isinstance(game, Script):
            track.set_aside()


@expanded
def take_back(game: Any, cursor: CompiledCursor) -> None:
    """Undo all since `set_aside`. If the position could not be kept, the next call plays to it again."""
    cursor.luck.state, cursor.chosen = cursor.aside_luck, cursor.aside_chosen
    if is_native() and cursor.aside_bytes and (not isinstance(game, Script) or track.take_back()):
        copy_bytes(context().heap, cursor.saved, cursor.aside_bytes)
        release_heap(cursor.aside_top, False)
    else:
        cursor.played = -1
