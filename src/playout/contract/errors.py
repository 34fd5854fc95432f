"""What Playout raises."""

import reprlib
from collections.abc import Sequence
from typing import Any

_MOVES_SHOWN = 60
_AS_A_SCRIPT = (
    " If it runs the game's loop and yields for each answer, derive from playout.Script, write the loop as "
    "step(), and call self.choose(player, options) in place of each yield."
)


class PlayoutError(Exception):
    """The base class of Playout's own errors."""


class GameError(PlayoutError):
    """A game's rules break the contract of `Game`.

    `problem` says how. Playing `moves` from the searched position leads to the fault.
    """

    def __init__(self, problem: str, moves: Sequence[Any] = ()) -> None:
        super().__init__(problem)
        self.moves = list(moves)

    def __str__(self) -> str:
        return f"{self.args[0]}\n{describe_route(self.moves)}" if self.moves else str(self.args[0])


class UncopyableError(GameError, TypeError):
    """A position holds an object that cannot be copied."""

    def __init__(self, path: str, what: str = "") -> None:
        super().__init__(
            f"`{path}` is a {what}, which cannot be copied. If play does not change it, keep it on the "
            "class or in a global, or write a copy() that shares it. Otherwise keep its state in ordinary "
            f"attributes.{_AS_A_SCRIPT if what in ('generator', 'coroutine') else ''}"
            if what
            else path
        )
        self.path, self.what = path, what


class CompileError(PlayoutError):
    """A compiled game does something that is refused in machine code, such as changing a global."""


class UndeclaredRandomnessError(CompileError, GameError):
    """The compiler has found that a game draws random numbers without saying so."""


class InterpretedWarning(UserWarning):
    """A compiled game spends most of its search in the interpreter."""


class ObservationWarning(UserWarning):
    """A game has secrets and luck, but does not say all that its players perceive."""


class UnsavableWarning(UserWarning):
    """A costly game holds something that a saved tree cannot, so there will be no checkpoint."""


class BudgetError(PlayoutError, ValueError):
    """A search has used up its calls before it had any move to recommend."""


class ObservationError(PlayoutError, ValueError):
    """No position that the searcher believes possible explains what it has observed."""


class ModelError(PlayoutError, ValueError):
    """A game cannot be learned, or a model is not for this one."""


class UnsolvableError(PlayoutError, ValueError):
    """The solver cannot take a game: it is too large, or not for two seats with opposed scores."""


class StrategyError(PlayoutError, ValueError):
    """A strategy is not for this game."""


class EvaluatorError(PlayoutError, ValueError):
    """An evaluator's answer has the wrong form."""


class IllegalMoveError(PlayoutError, ValueError):
    """The move cannot be played in this position."""


class GameOverError(PlayoutError, ValueError):
    """There is nothing left to search or play."""


class TreeStateError(PlayoutError, RuntimeError):
    """The tree is being searched, or no longer holds what a view showed."""


class FileError(PlayoutError, ValueError):
    """A file is damaged, or is not the one that is needed."""

    def __str__(self) -> str:
        return f"{self.args[0]} {self.args[1]}."


def describe_route(moves: Sequence[Any]) -> str:
    if not moves:
        return "This happens in the starting position."
    shown = ", ".join(map(reprlib.repr, moves[:_MOVES_SHOWN]))
    rest = f", ... ({len(moves):,} in all)" if len(moves) > _MOVES_SHOWN else ""
    return f"The moves that lead there: [{shown}{rest}]"


def attach_route(error: BaseException, moves: Sequence[Any]) -> None:
    """Say on an error how its position is reached, leaving the error itself as it is."""
    if isinstance(error, GameError):
        error.moves = list(moves)
    elif isinstance(error, Exception):
        note = _RouteNote(describe_route(moves))
        note.moves = list(moves)
        error.add_note(note)


def route_of(error: BaseException) -> list[Any] | None:
    """The moves that were last attached to an error."""
    if isinstance(error, GameError):
        return error.moves
    notes = [note for note in getattr(error, "__notes__", ()) if isinstance(note, _RouteNote)]
    return notes[-1].moves if notes else None


class _RouteNote(str):
    """Its text may shorten the `moves`. Only the text leaves the process, since they may not pickle."""

    moves: list[Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)
