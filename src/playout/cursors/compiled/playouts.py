"""The random playout of a compiled game. It runs compiled and interpreted."""

import operator
from typing import Any

from playout.compiler.runtime.primitives import (
    Asking,
    ask,
    expanded,
    is_native,
    may_draw,
)
from playout.contract.cursor import Fault, mover_of
from playout.contract.game import CHANCE
from playout.contract.validation import LONGEST_GAME, Turn
from playout.cursors.compiled import codes, tally
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.describing import (
    report_moves,
)
from playout.cursors.compiled.listing import (
    offer,
    pick,
    pick_outcome,
    verify,
)
from playout.cursors.compiled.luck import in_steady_order, rng_on
from playout.cursors.compiled.memory import after_move
from playout.cursors.compiled.playing import (
    play_code,
    play_move,
)
from playout.cursors.compiled.scripts import steps
from playout.native.primitives import wrapping
from playout.native.rng import share_at


@wrapping
def play_to_end(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """The playout: play on to the end or the horizon, adding each move to the trail. False on a fault."""
    if facts.script and not facts.random_move:
        return steps.play_on(game, cursor, facts)
    rng, trail, movers = rng_on(cursor.rng), cursor.trail, cursor.movers
    # Only some of the moves of `random_move` are verified, since that takes a list of them all.
    checks = facts.random_move and facts.moves and not facts.sample_move
    next_check = cursor.length + (0 if not checks or cursor.wants_checks else cursor.trusted)
    for ply in range(cursor.length, LONGEST_GAME):
        player = ask(Asking.PLAYER, _player, game)
        if 0 <= player < cursor.players and (facts.single_moves or not is_native()):
            if facts.random_move or facts.sample_move:
                move = game.random_move(rng) if facts.random_move else game.sample_move(rng)
                code = codes.code_of(move, facts.codec)[0]
                if checks and ply >= next_check:
                    next_check = ply + 1 + verify(game, cursor, facts, move, code)
                if facts.sample_move and facts.solutions and not codes.is_direct(facts.codec):
                    cursor.count = 0
                    offer(cursor, facts, move)  # so that the book has it
            elif facts.moves or not is_native():
                move, code = in_steady_order(cursor, facts, _pick_move, game, cursor, facts, rng)
            else:
                return False
            trail[ply], movers[ply] = code, player
            cursor.length = cursor.played = ply + 1
            play_move(game, cursor, facts, move)
        elif facts.chances and player == CHANCE and _needs_one_code(cursor, facts):
            outcome = pick_outcome(game, cursor, rng)
            trail[ply], movers[ply] = codes.code_of(outcome, facts.codec)[0], mover_of(cursor)
            cursor.length = cursor.played = ply + 1
            play_move(game, cursor, facts, outcome)
        elif (facts.chances or facts.seats) and report_moves(game, cursor, facts):
            code, mover = draw_move(cursor, facts, rng), mover_of(cursor)
            trail[ply], movers[ply] = code, mover
            cursor.length = cursor.played = ply + 1
            play_code(game, cursor, facts, code, mover)
        else:
            return False
        after_move(game)
        if ask(Asking.IS_OVER, _is_over, game) or tally.is_cut_off(game, cursor, facts):
            if checks:
                cursor.trusted = next_check - ply - 1
            return True
    cursor.fault = Fault.ENDLESS
    return False


@wrapping
def draw_move(cursor: CompiledCursor, facts: Any, rng: Any) -> int:
    """One of the codes that `report_moves` has listed, at random."""
    if facts.chances and cursor.turn == Turn.CHANCE:
        return cursor.moves[share_at(rng.random(), cursor.probabilities, cursor.count, 1)]
    return cursor.moves[rng.integers(cursor.count)]


@expanded
def _pick_move(game: Any, cursor: CompiledCursor, facts: Any, rng: Any) -> Any:
    return pick(cursor, facts, ask(Asking.MOVES, _moves, game), rng)


@expanded
def _needs_one_code(cursor: CompiledCursor, facts: Any) -> bool:
    """The outcomes of a solution, or of a playout that is shown, must be found again from their codes."""
    return is_native() and not (may_draw() or facts.solutions or cursor.wants_checks)


@expanded
def _is_over(game: Any) -> bool:
    return bool(game.is_over())


@expanded
def _player(game: Any) -> int:
    return operator.index(game.player)


@expanded
def _moves(game: Any) -> Any:
    return game.moves()
