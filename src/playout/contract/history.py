"""How a position arose. A game with `seen_as` and no `resample` has each of its moves noted."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from playout.contract.objects.anatomy import ATOMS, Unremarked
from playout.contract.values import canonical

ATTRIBUTE = "_playout_history"


class Origin:
    """The position before the first move. It is never changed."""

    def __init__(self, state: Any) -> None:
        self.state = state
        self.beliefs: dict[Any, Any] = {}  # for `rebuilding.py` to keep its work in

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.state,)


class History(Unremarked):
    """Copies of a position share it, and it has no part in comparing them."""

    __slots__ = ("before", "move", "origin")

    def __init__(self, origin: Origin | None, before: "History | None" = None, move: Any = None) -> None:
        self.origin, self.before, self.move = origin, before, move

    def moves(self) -> list[Any]:
        """Each as `note_of` gives it."""
        moves, step = [], self
        while step.before:
            moves.append(step.move)
            step = step.before
        return moves[::-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return _history_of, (self.origin, self.moves())

    def __deepcopy__(self, _: object) -> "History":
        return self


def _history_of(origin: Origin | None, moves: Sequence[Any]) -> History:
    return functools.reduce(lambda before, move: History(origin, before, move), moves, History(origin))


# A search's own copies need no notes, and nor does a move that `play` makes by itself.
UNNOTED = History(None)


def note_of(move: Any) -> Any:
    """A move may be an object that play goes on to change, so only its text is kept."""
    return move if type(move) in ATOMS else (canonical(move),)


def history_of(state: Any) -> History:
    """A position on which `play` has never been called is its own origin."""
    return vars(state).get(ATTRIBUTE) or History(Origin(without_notes(state.copy())))


def without_notes(state: Any) -> Any:
    vars(state)[ATTRIBUTE] = UNNOTED
    return state


def note_moves_of(cls: type, *, has_own_copy: bool) -> None:
    """Have the class keep its positions' histories. Compiled code calls the `unnoted` methods."""
    wraps: dict[str, Callable[..., Any]] = {"play": _noting} | ({"copy": _passing_on} if has_own_copy else {})
    for name, wrap in wraps.items():
        if not hasattr(method := getattr(cls, name), "unnoted"):
            wrapper: Any = functools.wraps(method)(wrap(method))
            wrapper.unnoted = method
            setattr(cls, name, wrapper)


def _noting(play: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def noting(self: Any, move: Any) -> Any:
        before = UNNOTED if hasattr(type(self), "resample") else history_of(self)  # a subclass may add it
        if before.origin is None:
            return play(self, move)
        note, later = note_of(move), before
        without_notes(self)
        try:
            returned = play(self, move)
            later = History(before.origin, before, note)
        finally:
            vars(self)[ATTRIBUTE] = later
        return returned

    return noting


def _passing_on(copy: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def passing_on(self: Any) -> Any:
        twin = copy(self)
        if ATTRIBUTE in vars(self):
            vars(twin)[ATTRIBUTE] = vars(self)[ATTRIBUTE]
        return twin

    return passing_on
