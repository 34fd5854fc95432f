"""The cursor's calls for a compiled game. They are compiled with it, so its methods inline into them.

The interpreter runs the same functions for a simulation that is handed over. It then gives them an
`Interpreter` as their `facts`. A call returns False on a fault, which `replays.py` explains.
"""

from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.digests import absorb, looks_digest
from playout.compiler.runtime.primitives import (
    expanded,
    is_native,
)
from playout.contract.cursor import ALL_SEEING, Call, add_to_trail, mover_of
from playout.contract.inputs import Inputs
from playout.contract.validation import LONGEST_GAME, Turn
from playout.contract.views import VIEW_SEED
from playout.cursors.compiled import parents, policy_inputs, views
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.describing import (
    key_of,
    report_end,
    report_estimates,
    report_moves,
    report_observations,
    report_scores,
)
from playout.cursors.compiled.guidance import report_features, report_weights
from playout.cursors.compiled.inputs import report_inputs
from playout.cursors.compiled.listing import (
    move_for,
)
from playout.cursors.compiled.luck import SEEDS, in_steady_order, rng_on, seed_luck
from playout.cursors.compiled.memory import back_to_start, make_root
from playout.cursors.compiled.playouts import draw_move, play_to_end
from playout.cursors.compiled.scripts import steps, track
from playout.cursors.compiled.trail import catch_up, grant_wishes, redraw, redraw_with
from playout.native.primitives import wrapping
from playout.native.structs import view


def calls_for(facts: Any) -> dict[Call, Callable[[Any, CompiledCursor, Any], bool]]:
    """Only self-play moves the root, with an evaluator or a model."""
    calls = {Call.DESCRIBE: describe, Call.PLAY_OUT: play_out}
    calls |= {Call.MOVE_ROOT: move_root} if facts.inputs or facts.features else {}
    calls |= {Call.RESET_ROOT: reset_root} if facts.inputs else {}
    return calls | ({Call.VIEW: take_view} if facts.resample else {})


def describe(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    if facts.solutions:
        cursor.playout_length = -1
    catch_up(game, cursor, facts)
    if is_native() and facts.solutions and not facts.sample_move and grant_wishes(game, cursor, facts):
        return cursor.count > 0
    if report_end(game, cursor, facts):
        if facts.observed and cursor.observes_end:
            report_observations(game, cursor)
        return not facts.features or cursor.turn != Turn.CUT_OFF or report_features(game, cursor, facts)
    if facts.inputs:
        parents.save(game, cursor, facts)
    if not report_moves(game, cursor, facts):
        return False
    if facts.observed and not cursor.chosen:
        report_observations(game, cursor)
    if facts.inputs and cursor.inputs and view(Inputs, cursor.inputs).in_describe:
        if not policy_inputs.has_policy(facts):
            report_inputs(game, cursor, facts)
        elif cursor.turn != Turn.CHANCE:
            _report_decision(game, cursor, facts)
    if cursor.wants_key:
        cursor.key = key_of(game, cursor, facts) or 1
    if (
        (facts.prior or facts.features)
        and cursor.turn == Turn.CHOICE
        and not in_steady_order(cursor, facts, report_weights, game, cursor, facts)
    ):
        return False
    return not facts.features or cursor.turn == Turn.CHANCE or report_features(game, cursor, facts)


def play_out(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    cursor.playout_length = -1
    catch_up(game, cursor, facts)
    if report_end(game, cursor, facts):
        return True
    cursor.playout_length, cursor.playout_rng = cursor.length, cursor.rng.state
    if facts.inputs and cursor.inputs and view(Inputs, cursor.inputs).in_play_out:
        if not policy_inputs.has_policy(facts):
            report_inputs(game, cursor, facts)
        elif not _report_next_decision(game, cursor, facts):
            return False
        if not view(Inputs, cursor.inputs).plays_on or view(Inputs, cursor.inputs).is_idle:
            cursor.player = 0
            return True
    if facts.evaluate:
        report_estimates(game, cursor, facts)
    elif facts.rollout:
        game.rollout(rng_on(cursor.rng))
        if not game.is_over():
            return False
        report_scores(game, cursor, facts)
    elif not facts.features and play_to_end(game, cursor, facts):
        if facts.tally:
            report_end(game, cursor, facts)
        else:
            report_scores(game, cursor, facts)
    else:
        return False
    cursor.player = 0
    return True


@wrapping
def _report_next_decision(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """A policy values only the positions in which a seat chooses, so chance plays first. False on a fault."""
    inputs = view(Inputs, cursor.inputs)
    inputs.is_idle = False
    while cursor.length < LONGEST_GAME and report_moves(game, cursor, facts):
        if not facts.chances or cursor.turn != Turn.CHANCE:
            _report_decision(game, cursor, facts)
            return True
        add_to_trail(cursor, draw_move(cursor, facts, rng_on(cursor.rng)), mover_of(cursor))
        catch_up(game, cursor, facts)
        if report_end(game, cursor, facts):
            inputs.is_idle = True
            return True
    return False


@wrapping
def _report_decision(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    policy_inputs.report_decision(game, cursor, facts, _redraw_for_mover)
    if cursor.played < 0:  # the view could not be taken back
        catch_up(game, cursor, facts)


@wrapping
def _redraw_for_mover(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """With fresh luck. From one fixed seed, a network might learn to undo a shuffle."""
    seed_luck(cursor, facts, rng_on(cursor.rng).integers(SEEDS))
    redraw(game, cursor, facts, cursor.player)


def move_root(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    catch_up(game, cursor, facts)
    return track.make_root() if steps.is_in_use(facts) else make_root(game, cursor, facts)


def reset_root(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    if steps.is_in_use(facts):
        track.back_to_start()
    return back_to_start(cursor)


def take_view(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    catch_up(game, cursor, facts)
    views.set_aside(game, cursor)
    if cursor.peeks and (facts.single_moves or not is_native()):
        game.play(move_for(game, facts, cursor.peeked))
    if game.is_over():
        cursor.view = absorb(1, cursor.peeked)  # nobody is left to choose, so no two are alike
    else:
        if cursor.viewer != ALL_SEEING:
            _become_view(game, cursor, facts, cursor.viewer)
        looks = looks_digest(game) if is_native() else facts.looks_digest(game)
        if steps.is_in_use(facts) and cursor.viewer in (game.player, ALL_SEEING):  # see `redraw_at_pause`
            looks = steps.with_waiting_calls(looks, facts)
        cursor.view = looks or 1
    views.take_back(game, cursor)
    return True


@expanded
def _become_view(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> None:
    """Call it between `views.set_aside` and `views.take_back`."""
    seed_luck(cursor, facts, VIEW_SEED)
    # A script notes its redraws by their seeds, to make them again.
    rng = rng_on(cursor.luck) if facts.script else views.NativeViewRng(rng_on(cursor.luck))
    redraw_with(game, facts, seat, rng)
