"""The cursor's calls for a compiled game. They are compiled with it, so its methods inline into them.

The interpreter runs the same functions for a simulation that is handed over. It then gives them an
`Interpreter` as their `facts`.
"""

import operator
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.digests import absorb, float_bits, fold_value, looks_digest, position_digest
from playout.compiler.runtime.primitives import (
    Asking,
    ask,
    context,
    expanded,
    hand_over,
    is_native,
    may_draw,
)
from playout.contract.cursor import ALL_SEEING, OVER, TURN_SHIFT, Call, Fault, add_to_trail, mover_of
from playout.contract.errors import GameError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.inputs import Inputs
from playout.contract.replaying import resample
from playout.contract.validation import LONGEST_GAME, Turn
from playout.contract.views import VIEW_SEED
from playout.cursors.compiled import codes, parents, policy_inputs, tally, views, waypoints
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.guidance import report_features, report_prior, report_weights
from playout.cursors.compiled.inputs import report_inputs
from playout.cursors.compiled.listing import (
    as_number,
    has_probabilities,
    joint_move,
    move_for,
    offer,
    offer_all,
    offer_outcomes,
    offer_unless_among,
    pick,
    pick_outcome,
    verify,
)
from playout.cursors.compiled.memory import after_move, back_to_start, make_root, restore
from playout.cursors.compiled.namesakes import with_ranks
from playout.cursors.compiled.scripts import steps, track
from playout.cursors.compiled.shelf import note_solution
from playout.native.primitives import in_line, wrapping
from playout.native.rng import LiveRng, share_at
from playout.native.structs import address_of, ints_at, view

_SEAT_MASK = (1 << TURN_SHIFT) - 1
_DEEPEST_KEY = 50
# Whether `seen_as` is asked about a move: not in a playout, and before the root its answers are added up.
_UNSEEN, _SEEN, _RECALLED = 0, 1, 2


@expanded
def _rng(state: Any) -> Any:
    return state if is_native() else LiveRng(state)


def describe(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    if facts.solutions:
        cursor.playout_length = -1
    catch_up(game, cursor, facts)
    if is_native() and facts.solutions and not facts.sample_move and _grant_wishes(game, cursor, facts):
        return cursor.count > 0
    if _report_end(game, cursor, facts):
        if facts.observed and cursor.observes_end:
            _report_observations(game, cursor)
        return not facts.features or cursor.turn != Turn.CUT_OFF or report_features(game, cursor, facts)
    if facts.inputs:
        parents.save(game, cursor, facts)
    if not _report_moves(game, cursor, facts):
        return False
    if facts.observed and not cursor.chosen:
        _report_observations(game, cursor)
    if facts.inputs and cursor.inputs and view(Inputs, cursor.inputs).in_describe:
        if not policy_inputs.has_policy(facts):
            report_inputs(game, cursor, facts)
        elif cursor.turn != Turn.CHANCE:
            _report_decision(game, cursor, facts)
    if cursor.wants_key:
        cursor.key = _key(game, cursor, facts) or 1
    if (
        (facts.prior or facts.features)
        and cursor.turn == Turn.CHOICE
        and not _listing(cursor, facts, report_weights, game, cursor, facts)
    ):
        return False
    return not facts.features or cursor.turn == Turn.CHANCE or report_features(game, cursor, facts)


@wrapping
def _grant_wishes(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Play on while the wished moves are legal. True if it has stopped where it has listed all the moves."""
    if facts.script and not facts.tally:
        steps.grant_wishes(game, cursor)
        return False
    while cursor.length < cursor.wished and not (game.is_over() or tally.is_cut_off(game, cursor, facts)):
        code = cursor.trail[cursor.length]
        if game.player != 0:
            return False
        if not codes.is_direct(facts.codec):
            if may_draw() or not _play_if_listed(game, cursor, facts, code):
                return False
        elif offer_unless_among(cursor, facts, game.moves(), code):
            cursor.turn, cursor.player = Turn.CHOICE, 0
            return True
        else:
            _play(game, cursor, facts, codes.usual_move(facts.codec, code))
        cursor.length = cursor.played = cursor.length + 1
        after_move(game)
    return False


def _play_if_listed(game: Any, cursor: CompiledCursor, facts: Any, code: int) -> bool:
    for move in game.moves():
        if codes.code_of(move, facts.codec)[0] == code:
            _play(game, cursor, facts, move)
            return True
    return False


def observation_code(observation: Any) -> int:
    return fold_value(observation, 0, _DEEPEST_KEY) or 1


@wrapping
def _report_observations(game: Any, cursor: CompiledCursor) -> None:
    for seat in range(cursor.players):
        if cursor.length or seat != cursor.seat:
            cursor.observations[seat] = observation_code(game.observation_for(seat))


def play_out(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    cursor.playout_length = -1
    catch_up(game, cursor, facts)
    if _report_end(game, cursor, facts):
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
        _report_estimates(game, cursor, facts)
    elif facts.rollout:
        game.rollout(_rng(cursor.rng))
        if not game.is_over():
            return False
        _report_scores(game, cursor, facts)
    elif not facts.features and _finish(game, cursor, facts):
        if facts.tally:
            _report_end(game, cursor, facts)
        else:
            _report_scores(game, cursor, facts)
    else:
        return False
    cursor.player = 0
    return True


@wrapping
def _report_next_decision(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """A policy values only the positions in which a seat chooses, so chance plays first. False on a fault."""
    inputs = view(Inputs, cursor.inputs)
    inputs.is_idle = False
    while cursor.length < LONGEST_GAME and _report_moves(game, cursor, facts):
        if not facts.chances or cursor.turn != Turn.CHANCE:
            _report_decision(game, cursor, facts)
            return True
        add_to_trail(cursor, _draw(cursor, facts, _rng(cursor.rng)), mover_of(cursor))
        catch_up(game, cursor, facts)
        if _report_end(game, cursor, facts):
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
    _seed_luck(cursor, facts, _rng(cursor.rng).integers(1 << 62))
    _resample(game, cursor, facts, cursor.player)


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
            become_view(game, cursor, facts, cursor.viewer)
        looks = looks_digest(game) if is_native() else facts.looks_digest(game)
        if steps.is_in_use(facts) and cursor.viewer in (game.player, ALL_SEEING):  # see `redraw_at_pause`
            looks = steps.with_waiting_calls(looks, facts)
        cursor.view = looks or 1
    views.take_back(game, cursor)
    return True


@expanded
def become_view(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> None:
    """Call it between `views.set_aside` and `views.take_back`."""
    _seed_luck(cursor, facts, VIEW_SEED)
    # A script notes its redraws by their seeds, to make them again.
    rng = _rng(cursor.luck) if facts.script else views.NativeViewRng(_rng(cursor.luck))
    _resample_with(game, facts, seat, rng)


def calls_for(facts: Any) -> dict[Call, Callable[[Any, CompiledCursor, Any], bool]]:
    """Only self-play moves the root, with an evaluator or a model."""
    calls = {Call.DESCRIBE: describe, Call.PLAY_OUT: play_out}
    calls |= {Call.MOVE_ROOT: move_root} if facts.inputs or facts.features else {}
    calls |= {Call.RESET_ROOT: reset_root} if facts.inputs else {}
    return calls | ({Call.VIEW: take_view} if facts.resample else {})


@wrapping
def catch_up(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Play the moves of the trail that the position has not seen, from the root if the trail is new."""
    if cursor.played < 0 and not (waypoints.may_save(facts) and waypoints.resume(game, cursor)):
        if not (facts.inputs and parents.resume(game, cursor, facts)):
            _start_over(game, cursor, facts)
        elif parents.may_keep_moves(facts) and (place := parents.kept_place(cursor)) >= 0:
            _play(game, cursor, facts, parents.kept_move(game, cursor, place))
            cursor.played += 1
    if steps.is_in_use(facts):
        if not (facts.tally or facts.seen_as):  # these look at the position before each move
            steps.queue_trail(cursor)
        steps.catch_up(game)
    due = waypoints.next_due(cursor) if waypoints.may_save(facts) else -1
    for index in range(cursor.played, cursor.length):
        after_move(game)
        if waypoints.may_save(facts) and index == due:
            waypoints.save(game, cursor)
            due = waypoints.next_due(cursor)
        _play_code(game, cursor, facts, cursor.trail[index], cursor.movers[index], _SEEN)
    cursor.played = cursor.length
    after_move(game, True)


@expanded
@wrapping
def _start_over(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    if steps.is_in_use(facts):
        steps.start_over(game, facts)
    else:
        restore(game, cursor)
    cursor.played = 0
    for seat in range(cursor.players if facts.seen_as else 0):
        cursor.seen[seat] = 0
    if facts.inputs and facts.rebuilds and cursor.inputs:
        policy_inputs.forget(view(Inputs, cursor.inputs))
    if (facts.observed or facts.rebuilds) and cursor.past_length:
        _relive_past(game, cursor, facts)
    else:
        if facts.redrawn or (may_draw() if is_native() else facts.draws):
            if not (facts.redrawn or cursor.keeps_luck):
                cursor.luck_seed = _rng(cursor.rng).integers(1 << 62)
            _seed_luck(cursor, facts, cursor.luck_seed)
        _resample(game, cursor, facts, cursor.seat)
        for seat in range(1, cursor.players if facts.inputs and facts.resample and cursor.redeals else 0):
            _resample(game, cursor, facts, (cursor.seat + seat) % cursor.players)
        if steps.is_in_use(facts) and facts.inputs and cursor.redeals:
            steps.finish_deal(game)
    if facts.tally:
        cursor.decisions, cursor.has_moved, cursor.weight = 0, 0, 1.0
        for seat in range(cursor.players):
            cursor.offsets[seat] = 0.0


@wrapping
def _relive_past(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """Become one particle of the belief; see `past.py`."""
    particle = cursor.luck_seed % cursor.particle_count
    seeds = ints_at(cursor.particles + 8 * cursor.past_length * particle)
    _seed_luck(cursor, facts, seeds[0])
    _resample(game, cursor, facts, cursor.seat)
    for at in range(cursor.past_length):
        if at and seeds[at] != seeds[at - 1] and not facts.rebuilds:
            _seed_luck(cursor, facts, seeds[at])
        after_move(game)
        code = seeds[at] if facts.rebuilds else cursor.past[2 * at]
        _play_code(game, cursor, facts, code, cursor.past[2 * at + 1], _RECALLED)
    _seed_luck(cursor, facts, cursor.luck_seed)
    if not is_native():
        facts.played.clear()


@expanded
@wrapping
def _seed_luck(cursor: CompiledCursor, facts: Any, seed: int) -> None:
    cursor.chosen, cursor.luck.state = 0, seed
    if is_native():
        context().seed, context().epoch = seed, context().epoch + 1
        if facts.script and facts.redrawn:
            track.note(track.SEED, seed)
    else:
        facts.reseed(seed)


@expanded
def _listing(cursor: CompiledCursor, facts: Any, action: Any, *arguments: Any) -> Any:
    """`action(*arguments)`, which lists the moves and gives them codes.

    Moves that look alike are numbered in their order, so a shuffle of them must fall the same way each time.
    """
    is_direct = codes.is_direct(facts.codec) if is_native() else facts.is_direct
    if facts.redrawn or is_direct or not (may_draw() if is_native() else facts.draws):
        return action(*arguments)
    _seed_luck(cursor, facts, 0)
    result = action(*arguments)
    _seed_luck(cursor, facts, cursor.luck_seed ^ cursor.length)
    return result


@expanded
def _offer_moves(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    if parents.may_keep_moves(facts) and cursor.saved_bytes and not cursor.saved_moves:
        parents.offer_and_keep_moves(game, cursor, facts)
    else:
        offer_all(cursor, facts, game.moves())


@expanded
def _pick_move(game: Any, cursor: CompiledCursor, facts: Any, rng: Any) -> Any:
    return pick(cursor, facts, ask(Asking.MOVES, _moves, game), rng)


@expanded
def _resample(game: Any, cursor: CompiledCursor, facts: Any, seat: int) -> None:
    _resample_with(game, facts, seat, _rng(cursor.luck))


@expanded
def _resample_with(game: Any, facts: Any, seat: int, rng: Any) -> None:
    if facts.resample and not game.is_over():
        if is_native():
            player = game.player
            _require_in_place(game, game.resample(seat, rng), "resample")
            if game.player != player:
                hand_over()
        else:
            resample(game, facts.traits, seat, rng)


@expanded
def _require_in_place(game: Any, returned: Any, method: str) -> None:
    if isinstance(returned, Game) and returned is not game:
        raise GameError(
            f"{type(game).__name__}.{method}() returned a new position. It must change self instead."
        )


@expanded
@wrapping
def _play(game: Any, cursor: CompiledCursor, facts: Any, move: Any, sight: int = _UNSEEN) -> None:
    if facts.seen_as and sight != _UNSEEN:
        _report_seen(game, cursor, move, sight == _RECALLED)
    tally.count_move(game, cursor, facts)
    if not is_native():
        facts.played.append(move)
    if facts.inputs and facts.rebuilds and sight != _UNSEEN and cursor.inputs:
        policy_inputs.remember_move(game, cursor, move)
    _require_in_place(game, game.play(move), "play")
    if facts.inputs and facts.rebuilds and facts.observed and sight != _UNSEEN and cursor.inputs:
        policy_inputs.remember_observations(game, cursor)


@wrapping
def _report_seen(game: Any, cursor: CompiledCursor, move: Any, adds: bool) -> None:
    for seat in range(cursor.players):
        seen = observation_code(game.seen_as(move, seat))
        cursor.seen[seat] = absorb(cursor.seen[seat], seen) if adds else seen
    cursor.is_seen_whole = cursor.seen[cursor.seat] == observation_code(move)


@expanded
def _play_code(
    game: Any, cursor: CompiledCursor, facts: Any, code: int, mover: int, sight: int = _UNSEEN
) -> None:
    if facts.redrawn and mover >> TURN_SHIFT == Turn.SEQUEL:
        return
    if facts.seats and mover >> TURN_SHIFT == Turn.SIMULTANEOUS:
        _choose(game, cursor, facts, mover & _SEAT_MASK, code, sight)
    elif facts.single_moves or not is_native():
        _play(game, cursor, facts, _listing(cursor, facts, move_for, game, facts, code), sight)
    else:
        hand_over()


@wrapping
def _choose(game: Any, cursor: CompiledCursor, facts: Any, seat: int, code: int, sight: int) -> None:
    """Note one seat's part of a joint move, and play the move once all seats have chosen."""
    cursor.choices[seat] = code
    cursor.chosen += 1
    if cursor.chosen == cursor.players:
        cursor.chosen = 0
        _play(game, cursor, facts, joint_move(game, cursor, facts, 0), sight)


@wrapping
def _finish(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """The playout: play on to the end or the horizon, adding each move to the trail. False on a fault."""
    if facts.script and not facts.random_move:
        return steps.play_on(game, cursor, facts)
    rng, trail, movers = _rng(cursor.rng), cursor.trail, cursor.movers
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
                    offer(cursor, facts, move)
            elif facts.moves or not is_native():
                move, code = _listing(cursor, facts, _pick_move, game, cursor, facts, rng)
            else:
                return False
            trail[ply], movers[ply] = code, player
            cursor.length = cursor.played = ply + 1
            _play(game, cursor, facts, move)
        elif facts.chances and player == CHANCE and _needs_one_code(cursor, facts):
            outcome = pick_outcome(game, cursor, rng)
            trail[ply], movers[ply] = codes.code_of(outcome, facts.codec)[0], mover_of(cursor)
            cursor.length = cursor.played = ply + 1
            _play(game, cursor, facts, outcome)
        elif (facts.chances or facts.seats) and _report_moves(game, cursor, facts):
            code, mover = _draw(cursor, facts, rng), mover_of(cursor)
            trail[ply], movers[ply] = code, mover
            cursor.length = cursor.played = ply + 1
            _play_code(game, cursor, facts, code, mover)
        else:
            return False
        after_move(game)
        if ask(Asking.IS_OVER, _is_over, game) or tally.is_cut_off(game, cursor, facts):
            if checks:
                cursor.trusted = next_check - ply - 1
            return True
    cursor.fault = Fault.ENDLESS
    return False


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


@wrapping
def _draw(cursor: CompiledCursor, facts: Any, rng: Any) -> int:
    if facts.chances and cursor.turn == Turn.CHANCE:
        return cursor.moves[share_at(rng.random(), cursor.probabilities, cursor.count, 1)]
    return cursor.moves[rng.integers(cursor.count)]


@in_line
def _report_moves(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    player = operator.index(game.player)
    cursor.turn, cursor.player, cursor.count = Turn.CHOICE, player, 0
    if 0 <= player < cursor.players:
        if facts.sample_move:
            cursor.turn, cursor.moves[0] = Turn.SAMPLED, 0
            if cursor.wants_sample:
                sample = game.sample_move(_rng(cursor.rng))
                offer(cursor, facts, sample)
                return not facts.prior or report_prior(game, cursor, 0, sample)
            return True
        if facts.moves or not is_native():
            _listing(cursor, facts, _offer_moves, game, cursor, facts)
        else:
            hand_over()
    elif facts.chances and player == CHANCE:
        cursor.turn, cursor.player = Turn.CHANCE, 0
        offer_outcomes(game, cursor, facts)
        return has_probabilities(cursor)
    elif facts.seats and player == SIMULTANEOUS:
        cursor.turn, cursor.player = Turn.SIMULTANEOUS, (cursor.seat + cursor.chosen) % cursor.players
        offer_all(cursor, facts, game.moves_for(cursor.player))
    return cursor.count > 0


@wrapping
def _key(game: Any, cursor: CompiledCursor, facts: Any) -> int:
    """The position's key for transpositions.

    A node's values include the rewards on the way to it, so those are part of the key.
    """
    if facts.key:
        key = fold_value(own := game.key(), absorb(0, operator.index(game.player)), _DEEPEST_KEY)
        key = with_ranks(key, own, facts.codec.namesakes_in_keys)
        for seat in range(cursor.players if facts.keyed_scores else 0):
            key = absorb(key, float_bits(as_number(game.score(seat))))
    else:
        key = position_digest(game) if is_native() else facts.position_digest(game)
    if steps.is_in_use(facts):
        key = steps.with_waiting_calls(key, facts)
    if facts.script or not facts.key:
        key = key or absorb(absorb(address_of(cursor) + cursor.length, cursor.trails), cursor.rng.state)
    for seat in range(cursor.players if facts.keyed_tally else 0):
        key = absorb(absorb(key, cursor.decisions), float_bits(cursor.offsets[seat]))
    return key


def _report_end(game: Any, cursor: CompiledCursor, facts: Any) -> bool:
    """Whether the line ends here. If so, the cursor is given its scores."""
    if game.is_over():
        cursor.turn = Turn.CHOICE
        _report_scores(game, cursor, facts)
    elif facts.tally and tally.is_cut_off(game, cursor, facts):
        cursor.turn = Turn.CUT_OFF
        if not facts.features:
            _report_estimates(game, cursor, facts)
            note_solution(game, cursor, facts)
    else:
        return False
    cursor.player = OVER
    return True


@wrapping
def _report_scores(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    for seat in range(cursor.players):
        cursor.scores[seat] = as_number(game.score(seat))
    tally.weigh(cursor, facts)
    note_solution(game, cursor, facts)


@wrapping
def _report_estimates(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    tally.discount(game, cursor, facts)
    for seat in range(cursor.players):
        cursor.scores[seat] = as_number(game.evaluate(seat) if facts.evaluate else game.score(seat))
    tally.weigh(cursor, facts)
