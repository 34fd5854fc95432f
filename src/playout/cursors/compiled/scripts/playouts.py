"""Answers a script's choices in a playout, which never stops the step. It runs compiled and interpreted."""

from typing import Any

from playout.compiler.runtime.primitives import expanded, hand_over, is_native
from playout.contract import validation
from playout.contract.cursor import TURN_SHIFT
from playout.contract.game import CHANCE
from playout.contract.validation import LONGEST_GAME, Turn
from playout.cursors.compiled import tally
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.scripts.options import code_at
from playout.native.primitives import wrapping
from playout.native.rng import LiveRng, share_at

_CHANCE_MOVER = Turn.CHANCE << TURN_SHIFT


@expanded
@wrapping
def answer(
    game: Any, cursor: CompiledCursor, facts: Any, player: int, options: Any, odds: Any, bot: int
) -> int:
    """The place of the answer, which joins the trail; or -1 at the horizon. `bot` is a place too, or -1."""
    if facts.tally and not _count_step(game, cursor, facts, player):
        return -1
    ply, rng = cursor.length, cursor.rng if is_native() else LiveRng(cursor.rng)
    if ply >= LONGEST_GAME:
        if is_native():
            hand_over()
        raise validation.endless(facts.traits.name)
    if odds is not None:
        place = share_at(rng.random(), odds, len(odds), 1)
    else:
        place = rng.integers(len(options)) if bot < 0 else bot
    # Only the moves of a solution, or of a playout that is shown, must be found again from their codes.
    is_exact = bool(facts.solutions or cursor.wants_checks or not is_native())
    cursor.trail[ply] = code = code_at(options, place, facts.codec, is_exact)
    cursor.movers[ply] = player if odds is None else _CHANCE_MOVER
    cursor.length = cursor.played = ply + 1
    if not is_native():
        facts.remember(code, options[place])
        facts.played.append(options[place])
    return place


@expanded
@wrapping
def _count_step(game: Any, cursor: CompiledCursor, facts: Any, player: int) -> bool:
    own, game.player = game.player, player
    if goes_on := not tally.is_cut_off(game, cursor, facts):
        tally.count_move(game, cursor, facts)
    game.player = own
    return goes_on


def play_on_in_interpreter(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    def answerer(options: Any, odds: Any, bot: int | None) -> int | None:
        player = CHANCE if odds else game.player
        place = answer(game, cursor, facts, player, options, odds, -1 if bot is None else bot)
        return place if place >= 0 else None

    game._playout_play_on(answerer)
