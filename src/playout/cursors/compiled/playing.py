"""Plays one move of a compiled game, and notes what the seats see of it. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.digests import absorb, fold_value
from playout.compiler.runtime.primitives import (
    expanded,
    hand_over,
    is_native,
)
from playout.contract.cursor import TURN_SHIFT
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.validation import Turn
from playout.cursors.compiled import policy_inputs, tally
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import (
    joint_move,
    move_for,
)
from playout.cursors.compiled.luck import in_steady_order
from playout.native.primitives import wrapping

DEEPEST_KEY = 50  # of the objects in a key or an observation that count
_SEAT_MASK = (1 << TURN_SHIFT) - 1
# A move's `sight` says what is done with `seen_as`.
UNSEEN = 0  # in a playout, it is not asked
SEEN = 1  # on the trail, the latest answer is reported
RECALLED = 2  # before the root, the answers are added up


@expanded
def play_code(
    game: Any, cursor: CompiledCursor, facts: Any, code: int, mover: int, sight: int = UNSEEN
) -> None:
    if facts.redrawn and mover >> TURN_SHIFT == Turn.SEQUEL:
        return
    if facts.seats and mover >> TURN_SHIFT == Turn.SIMULTANEOUS:
        _choose(game, cursor, facts, mover & _SEAT_MASK, code, sight)
    elif facts.single_moves or not is_native():
        play_move(game, cursor, facts, in_steady_order(cursor, facts, move_for, game, facts, code), sight)
    else:
        hand_over()


@wrapping
def _choose(game: Any, cursor: CompiledCursor, facts: Any, seat: int, code: int, sight: int) -> None:
    """Note one seat's part of a joint move, and play the move once all seats have chosen."""
    cursor.choices[seat] = code
    cursor.chosen += 1
    if cursor.chosen == cursor.players:
        cursor.chosen = 0
        play_move(game, cursor, facts, joint_move(game, cursor, facts, 0), sight)


@expanded
@wrapping
def play_move(game: Any, cursor: CompiledCursor, facts: Any, move: Any, sight: int = UNSEEN) -> None:
    if facts.seen_as and sight != UNSEEN:
        _report_seen(game, cursor, move, sight == RECALLED)
    tally.count_move(game, cursor, facts)
    if not is_native():
        facts.played.append(move)
    if facts.inputs and facts.rebuilds and sight != UNSEEN and cursor.inputs:
        policy_inputs.remember_move(game, cursor, move)
    require_in_place(game, game.play(move), "play")
    if facts.inputs and facts.rebuilds and facts.observed and sight != UNSEEN and cursor.inputs:
        policy_inputs.remember_observations(game, cursor)


@expanded
def require_in_place(game: Any, returned: Any, method: str) -> None:
    if isinstance(returned, Game) and returned is not game:
        raise GameError(
            f"{type(game).__name__}.{method}() returned a new position. It must change self instead."
        )


@wrapping
def _report_seen(game: Any, cursor: CompiledCursor, move: Any, adds: bool) -> None:
    """If it `adds`, each seat's code stands for all the moves so far, and otherwise for this one."""
    for seat in range(cursor.players):
        seen = observation_code(game.seen_as(move, seat))
        cursor.seen[seat] = absorb(cursor.seen[seat], seen) if adds else seen
    cursor.is_seen_whole = cursor.seen[cursor.seat] == observation_code(move)


def observation_code(observation: Any) -> int:
    return fold_value(observation, 0, DEEPEST_KEY) or 1
