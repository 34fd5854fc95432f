"""The life of a compiled position's heap, as machine code sees it. The interpreter has none."""

from typing import Any

from playout.compiler.runtime.caches import begin_simulation, empty_caches, has_caches
from playout.compiler.runtime.primitives import (
    context,
    expanded,
    hand_over,
    is_flat,
    is_native,
    release_heap,
    size_of,
)
from playout.contract.scripts.script import Script
from playout.cursors.compiled.cursor import CompiledCursor
from playout.native.primitives import call, copy_bytes, wrapping
from playout.native.structs import address_of

# Requests to the interpreter, besides the calls of a library and the exports that have failed.
COMPACT, MAKE_ROOT = -100, -101


@expanded
def restore(game: Any, cursor: CompiledCursor) -> None:
    if is_native():
        copy_bytes(context().heap, cursor.root, size_of(game) if is_flat(game) else cursor.root_bytes)
        if has_caches():
            begin_simulation()
        release_heap(context().base, False)
        if not is_flat(game):
            context().is_compacted = False


@expanded
@wrapping
def heap_bytes(game: Any) -> int:
    """What a copy of the position takes. A flat one needs none of the garbage after it."""
    return size_of(game) if is_flat(game) else context().top - context().heap


@expanded
@wrapping
def put_back(game: Any, copy: int, size: int) -> None:
    """Become the position whose `heap_bytes` were copied to that address."""
    copy_bytes(context().heap, copy, size_of(game) if is_flat(game) else size)
    release_heap(context().base if is_flat(game) else context().heap + size, False)


@expanded
def _ask(request: int) -> None:
    context().request = request
    if not call(context().callback, address_of(context())):
        hand_over()


@expanded
def after_move(game: Any, is_last: bool = False) -> None:
    """Between two moves, only what the position reaches is still needed. A script frees it between steps."""
    if is_native() and not isinstance(game, Script):
        collect_garbage(game, is_last)


@expanded
def collect_garbage(game: Any, is_last: bool) -> None:
    if is_flat(game):
        release_heap(context().base, not is_last)
    elif context().top > context().crowded:
        _ask(COMPACT)
        if has_caches():
            empty_caches(max(context().top, context().cache_start))
            context().is_cache_stale = True  # they will point into a position that the next root overwrites


@expanded
def make_root(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Self-play goes on from this position."""
    if not is_native():
        facts.make_root(game)
    elif is_flat(game):
        copy_bytes(cursor.root, context().heap, size_of(game))
        context().root_has_moved = True
    elif (
        not (has_caches() or context().is_compacted) and context().top - context().heap <= context().root_room
    ):
        _set_root(cursor, context().heap, context().top - context().heap)
    else:
        _ask(MAKE_ROOT)
    return True


@expanded
def back_to_start(cursor: CompiledCursor) -> bool:
    if is_native():
        _set_root(cursor, context().start, context().start_bytes)
    return is_native()


@expanded
def _set_root(cursor: CompiledCursor, image: int, size: int) -> None:
    copy_bytes(cursor.root, image, size)
    cursor.root_bytes, context().base, context().root_has_moved = size, context().heap + size, True
    if has_caches():
        context().cache_start, context().is_cache_stale = context().base, True
