"""Moves that a record or a controller has made under its own rules, which may allow more than `Go` does."""

import re

from playout.games import Go
from playout.games.go.board import make_suicide, overlooking_repetition
from playout.games.go.grid import point_of

# New Zealand, Ing and Tromp-Taylor rules as programs name them, and KataGo's two ways to spell rules out.
_WITH_SUICIDE = re.compile(r"^(?:nz|newzealand|ing|goe|tt|tromp)|sui1|suicidetrue")
_BY_TERRITORY = re.compile(r"^(?:japan|jp|korea|kr|日本|한국|韩国|韓國|韓国)|scor(?:e|ing)territory")


class ForbiddenMoveError(ValueError):
    """The message completes a sentence that starts with the move's name."""


def allows_suicide(rules: str) -> bool:
    return bool(_WITH_SUICIDE.search(_letters(rules)))


def counts_territory(rules: str) -> bool:
    return bool(_BY_TERRITORY.search(_letters(rules)))


def _letters(rules: str) -> str:
    return re.sub(r"[\W_]", "", rules.lower())


def after_move(state: Go, move: int, previous: Go | None, *, suicide: bool) -> Go:
    """The next position, under simple ko. `previous` is the one before the last move.

    Earlier positions are remembered, so that the engine's own moves still keep to superko.
    """
    after, point = state.copy(), point_of(state.size, move)
    if after.is_legal(move):
        after.play(move)
        return after
    if state.stone(move) is not None:
        raise ForbiddenMoveError("is on a stone")
    with overlooking_repetition(after, point):
        if repeats := after.is_legal(move):
            after.play(move)
    if repeats:
        if previous is not None and after._stones_by_point() == previous._stones_by_point():
            raise ForbiddenMoveError("retakes a ko at once")
    elif not make_suicide(after, point):
        raise ForbiddenMoveError("is against the rules")  # a subclass of Go may forbid further moves
    elif not suicide:
        raise ForbiddenMoveError("is suicide, which needs rules that allow it, such as RU[NZ]")
    return after
