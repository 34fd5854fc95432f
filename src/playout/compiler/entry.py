"""The cursor's two calls for a compiled game. They are compiled with it, so its methods inline into them."""

from typing import Any

from playout._contract import LONGEST_GAME
from playout._cursor import OVER, Cursor, Fault
from playout.native.primitives import reset_scratch
from playout.native.rng import draw_below
from playout.native.structs import view

MEMBERS = ("moves", "play", "is_over", "score", "player")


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
    """What `score` returned, which must be a number."""
    return float(_native())


def describe(cursor: Cursor) -> bool:
    game = view(Position, cursor.state)  # type: ignore[type-var]
    _catch_up(game, cursor)
    if game.is_over():  # type: ignore[attr-defined]
        cursor.player = OVER
        _report_scores(game, cursor)
        return True
    return _report_moves(game, cursor)


def play_out(cursor: Cursor) -> bool:
    game = view(Position, cursor.state)  # type: ignore[type-var]
    _catch_up(game, cursor)
    cursor.player = OVER
    return _finish(game, cursor)


def _catch_up(game: Any, cursor: Cursor) -> None:
    if cursor.played < 0:
        restore(game, cursor.root)
        cursor.played = 0
    for index in range(cursor.played, cursor.length):
        reset_scratch()
        game.play(decode(game, cursor.trail[index]))
    cursor.played = cursor.length
    reset_scratch()


def _finish(game: Any, cursor: Cursor) -> bool:
    while not game.is_over():
        if cursor.length >= LONGEST_GAME:
            cursor.fault = Fault.ENDLESS
            return False
        if not _report_moves(game, cursor):
            return False
        code = cursor.moves[draw_below(cursor.rng, cursor.count)]
        cursor.trail[cursor.length] = code
        cursor.length += 1
        game.play(decode(game, code))
        reset_scratch()
    cursor.played = cursor.length
    _report_scores(game, cursor)
    return True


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
