"""The cursor's two calls for a compiled game. They are compiled with it, so its methods inline into them."""

from typing import Any

from playout.compiler.stand_ins import (
    Position,
    as_score,
    decode,
    decode_joint,
    encode,
    has,
    hash_key,
    hash_record,
    list_choices,
    list_moves,
    list_outcomes,
    restore,
    write_features,
)
from playout.contract.cursor import OVER, TURN_SHIFT, Cursor, Fault
from playout.contract.features import LARGEST_INDEX
from playout.contract.game import CHANCE, SIMULTANEOUS
from playout.contract.promises import HOOKS, LONGEST_GAME, PROBABILITY_TOLERANCE, Turn
from playout.native.primitives import copy_bytes, in_line, reset_scratch
from playout.native.rng import RngState, draw_below, draw_fraction
from playout.native.structs import address_of, view

MEMBERS = ("moves", "play", "is_over", "score", "player", *HOOKS)
_SEAT_MASK = (1 << TURN_SHIFT) - 1


def describe(cursor: Cursor) -> bool:
    game: Any = view(Position, cursor.state)  # type: ignore[type-var]
    _catch_up(game, cursor)
    if has(game, "features") and cursor.wants_root:
        copy_bytes(cursor.root, cursor.state, cursor.state_bytes)
        return True
    if _report_end(game, cursor):
        return True
    if not _report_moves(game, cursor, cursor.wants_sample):
        return False
    if cursor.wants_key:
        key = _key(game, cursor)
        cursor.key = key if key else 1
    if has(game, "prior") and cursor.turn == Turn.CHOICE:
        for index in range(cursor.count):
            cursor.priors[index] = as_score(game.prior(decode(game, cursor.moves[index])))
            if not 0 <= cursor.priors[index] < 1e300:
                return False
    if has(game, "features") and cursor.turn == Turn.CHOICE:
        return _report_features(game, cursor)
    return True


def _report_features(game: Any, cursor: Cursor) -> bool:
    for place in range(cursor.count):
        index = cursor.priors[place] = as_score(game.move_index(decode(game, cursor.moves[place])))
        if not (0 <= index <= LARGEST_INDEX and index == int(index)):
            return False
    count = cursor.feature_count
    return not cursor.features or write_features(game, cursor.features, count, game.features()) == count


def play_out(cursor: Cursor) -> bool:
    game: Any = view(Position, cursor.state)  # type: ignore[type-var]
    cursor.playout_length = -1
    _catch_up(game, cursor)
    if _report_end(game, cursor):
        return True
    cursor.playout_length, cursor.playout_rng = cursor.length, cursor.rng.state
    if has(game, "evaluate"):
        _report_estimates(game, cursor)
    elif has(game, "rollout"):
        game.rollout(cursor.rng)
        if not game.is_over():
            return False
        _report_scores(game, cursor)
    elif _finish(game, cursor, cursor.rng):
        if has(game, "tally"):
            _report_end(game, cursor)
        else:
            _report_scores(game, cursor)
    else:
        return False
    cursor.player = 0
    return True


def _catch_up(game: Any, cursor: Cursor) -> None:
    if cursor.played < 0:
        _start_over(game, cursor)
    for index in range(cursor.played, cursor.length):
        reset_scratch()
        _play(game, cursor, cursor.trail[index], cursor.movers[index])
    cursor.played = cursor.length
    reset_scratch()


def _start_over(game: Any, cursor: Cursor) -> None:
    restore(game, cursor.root)
    cursor.played = 0
    if has(game, "tally"):
        cursor.steps, cursor.moved, cursor.weight = 0, 0, 1.0
        for seat in range(cursor.players):
            cursor.offsets[seat] = 0.0
    if has(game, "redrawn"):
        cursor.chosen, cursor.luck.state = 0, cursor.luck_seed
    if has(game, "stochastic"):
        game._playout_luck = address_of(cursor.luck)
    if has(game, "resample") and not game.is_over():
        game.resample(cursor.seat, cursor.luck)


def _play(game: Any, cursor: Cursor, code: int, mover: int) -> None:
    if has(game, "redrawn") and mover >> TURN_SHIFT == Turn.SEQUEL:
        return
    if has(game, "moves_for") and mover >> TURN_SHIFT == Turn.SIMULTANEOUS:
        cursor.choices[mover & _SEAT_MASK] = code
        cursor.chosen += 1
        if cursor.chosen == cursor.players:
            cursor.chosen = 0
            _count_step(game, cursor)
            game.play(decode_joint(game, cursor.choices))
    elif has(game, "single_moves"):
        _count_step(game, cursor)
        game.play(decode(game, code))


def _finish(game: Any, cursor: Cursor, rng: RngState) -> bool:
    for ply in range(cursor.length, LONGEST_GAME):
        if has(game, "random_move") and 0 <= game.player < cursor.players:
            mover, code = game.player, encode(game, game.random_move(rng))
        elif has(game, "lists_in_playouts") and _report_moves(game, cursor, 1):
            mover, code = cursor.player | cursor.turn << TURN_SHIFT, _draw(game, cursor, rng)
        else:
            return False
        cursor.trail[ply], cursor.movers[ply] = code, mover
        cursor.length = cursor.played = ply + 1
        _play(game, cursor, code, mover)
        reset_scratch()
        if game.is_over() or _is_cut_off(game, cursor):
            return True
    cursor.fault = Fault.ENDLESS
    return False


def _draw(game: Any, cursor: Cursor, rng: RngState) -> int:
    if has(game, "chances") and cursor.turn == Turn.CHANCE:
        point, drawn = draw_fraction(rng), 0
        for index in range(cursor.count):
            drawn = index if cursor.priors[index] > 0 and point >= 0 else drawn
            point -= cursor.priors[index]
        return cursor.moves[drawn]
    if has(game, "sample_move") and cursor.turn == Turn.SAMPLED:
        return cursor.moves[0]
    return cursor.moves[draw_below(rng, cursor.count)]


@in_line
def _report_moves(game: Any, cursor: Cursor, wants_sample: int) -> bool:
    cursor.turn, cursor.player, cursor.count = Turn.CHOICE, game.player, 0
    if 0 <= cursor.player < cursor.players:
        if has(game, "sample_move"):
            cursor.turn, cursor.count = Turn.SAMPLED, wants_sample
            cursor.moves[0] = encode(game, game.sample_move(cursor.rng)) if wants_sample else 0
            return True
        elif has(game, "moves"):  # noqa: RET505
            list_moves(game, cursor)
    elif has(game, "chances") and cursor.player == CHANCE:
        cursor.turn, cursor.player = Turn.CHANCE, 0
        list_outcomes(game, cursor)
        return _has_probabilities(cursor)
    elif has(game, "moves_for") and cursor.player == SIMULTANEOUS:
        cursor.turn, cursor.player = Turn.SIMULTANEOUS, (cursor.seat + cursor.chosen) % cursor.players
        list_choices(game, cursor, cursor.player)
    return cursor.count > 0


def _has_probabilities(cursor: Cursor) -> bool:
    total, sound = 0.0, True
    for index in range(cursor.count):
        total += cursor.priors[index]
        sound &= cursor.priors[index] >= 0
    return sound and abs(total - 1) <= PROBABILITY_TOLERANCE


def _key(game: Any, cursor: Cursor) -> int:
    """A node's values include what was gained on the way, so only lines that gained alike share it."""
    if has(game, "key"):
        key = hash_key((game.player, game.key()))
        if has(game, "keyed_scores"):
            for seat in range(cursor.players):
                key = hash_key((key, as_score(game.score(seat))))
    elif has(game, "stochastic"):
        game._playout_luck = 0
        key = hash_record(game)
        game._playout_luck = address_of(cursor.luck)
    else:
        key = hash_record(game)
    if has(game, "keyed_tally"):
        for seat in range(cursor.players):
            key = hash_key((key, cursor.steps, cursor.offsets[seat]))
    return key


def _report_end(game: Any, cursor: Cursor) -> bool:
    """Whether the line ends here. If so, the cursor is given its scores."""
    if game.is_over():
        cursor.turn = Turn.CHOICE
        _report_scores(game, cursor)
    elif has(game, "tally") and _is_cut_off(game, cursor):
        cursor.turn = Turn.CUT_OFF
        _report_estimates(game, cursor)
        _note_solution(game, cursor)
    else:
        return False
    cursor.player = OVER
    return True


def _report_scores(game: Any, cursor: Cursor) -> None:
    for seat in range(cursor.players):
        cursor.scores[seat] = as_score(game.score(seat))
    _weigh(game, cursor)
    _note_solution(game, cursor)


def _report_estimates(game: Any, cursor: Cursor) -> None:
    _discount(game, cursor)
    for seat in range(cursor.players):
        cursor.scores[seat] = as_score(game.evaluate(seat) if has(game, "evaluate") else game.score(seat))
    _weigh(game, cursor)


def _note_solution(game: Any, cursor: Cursor) -> None:
    if has(game, "solutions") and cursor.best_score < cursor.scores[0] < 1e300:
        cursor.best_score, cursor.best_length = cursor.scores[0], cursor.length
        cursor.best_rng = cursor.playout_rng
        copy_bytes(address_of(cursor.best_trail), address_of(cursor.trail), 8 * cursor.length)


# The rest keeps a tally, as `Tally` does in the interpreter.


def _is_cut_off(game: Any, cursor: Cursor) -> bool:
    if has(game, "tally"):
        return cursor.steps >= cursor.horizon and game.player != CHANCE
    return False


def _count_step(game: Any, cursor: Cursor) -> None:
    if has(game, "tally"):
        _discount(game, cursor)
        cursor.steps += game.player != CHANCE
        cursor.moved = 1


def _discount(game: Any, cursor: Cursor) -> None:
    if has(game, "tally") and cursor.discount < 1 and cursor.moved and game.player != CHANCE:
        for seat in range(cursor.players):
            cursor.offsets[seat] += cursor.weight * (1 - cursor.discount) * as_score(game.score(seat))
        cursor.weight *= cursor.discount


def _weigh(game: Any, cursor: Cursor) -> None:
    if has(game, "tally"):
        for seat in range(cursor.players):
            cursor.scores[seat] = cursor.offsets[seat] + cursor.weight * cursor.scores[seat]


# Nothing else points into the game or the cursor meanwhile, which lets LLVM keep their fields in registers.
_catch_up.noalias = _finish.noalias = True  # type: ignore[attr-defined]
