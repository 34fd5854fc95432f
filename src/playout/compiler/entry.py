"""The cursor's two calls for a compiled game. They are compiled with it, so its methods inline into them."""

from typing import Any

from playout._contract import HOOKS, LONGEST_GAME
from playout._cursor import OVER, Cursor, Fault
from playout.native.primitives import reset_scratch
from playout.native.rng import RngState, draw_below
from playout.native.structs import view

MEMBERS = ("moves", "play", "is_over", "score", "player", *HOOKS)


class Position:
    """Stands for the game being compiled."""


def _native(*_: Any) -> Any:
    raise TypeError("this runs in compiled code only")


def restore(game: Any, record: int) -> None:
    """Overwrite the game with the record at an address."""
    _native()


def decode(game: Any, code: int) -> Any:
    """The move that a code stands for."""
    return _native()


def list_moves(game: Any, cursor: Cursor) -> None:
    """The body of `game.moves()`, with each move it yields or returns added to the cursor's."""
    _native()


def as_score(value: Any) -> float:
    """What `score`, `evaluate` or `prior` returned, which must be a number."""
    return float(_native())


def has(game: Any, hook: str) -> bool:
    """Whether the game has an optional method. The branch that it rules out is not compiled."""
    return bool(_native())


def encode(game: Any, move: Any) -> int:
    return int(_native())


def hash_record(game: Any) -> int:
    return int(_native())


def hash_key(key: Any) -> int:
    return int(_native())


def describe(cursor: Cursor) -> bool:
    game: Any = view(Position, cursor.state)  # type: ignore[type-var]
    _catch_up(game, cursor)
    if game.is_over():
        cursor.player = OVER
        _report_scores(game, cursor)
        return True
    if not _report_moves(game, cursor):
        return False
    if cursor.wants_key:
        key = hash_key((game.player, game.key())) if has(game, "key") else hash_record(game)
        cursor.key = key if key else 1
    if has(game, "prior"):
        for index in range(cursor.count):
            cursor.priors[index] = as_score(game.prior(decode(game, cursor.moves[index])))
            if not 0 <= cursor.priors[index] < 1e300:
                return False
    return True


def play_out(cursor: Cursor) -> bool:
    game: Any = view(Position, cursor.state)  # type: ignore[type-var]
    cursor.playout_length = -1
    _catch_up(game, cursor)
    cursor.player = OVER
    if not game.is_over():
        cursor.player = 0
        cursor.playout_length, cursor.playout_rng = cursor.length, cursor.rng.state
        if has(game, "evaluate"):
            for seat in range(cursor.players):
                cursor.scores[seat] = as_score(game.evaluate(seat))
            return True
        elif has(game, "rollout"):  # noqa: RET505
            game.rollout(cursor.rng)
            if not game.is_over():
                return False
        elif not _finish(game, cursor, cursor.rng):
            return False
    _report_scores(game, cursor)
    return True


def _catch_up(game: Any, cursor: Cursor) -> None:
    if cursor.played < 0:
        restore(game, cursor.root)
        cursor.played = 0
    for index in range(cursor.played, cursor.length):
        reset_scratch()
        game.play(decode(game, cursor.trail[index]))
    cursor.played = cursor.length
    reset_scratch()


def _finish(game: Any, cursor: Cursor, rng: RngState) -> bool:
    for ply in range(cursor.length, LONGEST_GAME):
        if has(game, "random_move"):
            if not 0 <= game.player < cursor.players:
                return False
            code = encode(game, game.random_move(rng))
        elif _report_moves(game, cursor):
            code = cursor.moves[draw_below(rng, cursor.count)]
        else:
            return False
        cursor.trail[ply], cursor.movers[ply] = code, game.player
        cursor.length = cursor.played = ply + 1
        game.play(decode(game, code))
        reset_scratch()
        if game.is_over():
            return True
    cursor.fault = Fault.ENDLESS
    return False


def _report_moves(game: Any, cursor: Cursor) -> bool:
    cursor.player = game.player
    cursor.count = 0
    if 0 <= cursor.player < cursor.players:
        list_moves(game, cursor)
    return cursor.count > 0


def _report_scores(game: Any, cursor: Cursor) -> None:
    for seat in range(cursor.players):
        cursor.scores[seat] = as_score(game.score(seat))


# Nothing else points into the game or the cursor meanwhile, which lets LLVM keep their fields in registers.
_catch_up.noalias = _finish.noalias = True  # type: ignore[attr-defined]
