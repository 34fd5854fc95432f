"""The random numbers of a compiled game's trail. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.primitives import (
    context,
    expanded,
    is_native,
    may_draw,
)
from playout.cursors.compiled import codes
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.scripts import track
from playout.native.primitives import wrapping
from playout.native.rng import LiveRng

SEEDS = 1 << 62


@expanded
def rng_on(state: Any) -> Any:
    """An `Rng` that draws from one of the cursor's states."""
    return state if is_native() else LiveRng(state)


@expanded
@wrapping
def seed_luck(cursor: CompiledCursor, facts: Any, seed: int) -> None:
    cursor.chosen, cursor.luck.state = 0, seed
    if is_native():
        context().seed, context().epoch = seed, context().epoch + 1
        if facts.script and facts.redrawn:
            track.note(track.SEED, seed)
    else:
        facts.reseed(seed)


@expanded
def in_steady_order(cursor: CompiledCursor, facts: Any, action: Any, *arguments: Any) -> Any:
    """`action(*arguments)`, which lists the moves and gives them codes.

    Moves that look alike are numbered in their order, so a shuffle of them must fall the same way each time.
    """
    is_direct = codes.is_direct(facts.codec) if is_native() else facts.is_direct
    if facts.redrawn or is_direct or not (may_draw() if is_native() else facts.draws):
        return action(*arguments)
    seed_luck(cursor, facts, 0)
    result = action(*arguments)
    seed_luck(cursor, facts, cursor.luck_seed ^ cursor.length)
    return result
