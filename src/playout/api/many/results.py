"""The results of many searches. Each is read from its tree when it is first asked for."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, overload

from playout.api.callers import CallersPosition
from playout.api.result import Result
from playout.api.summary import summarise, with_move_drawn
from playout.contract.errors import GameError, GameOverError
from playout.contract.game import Game, is_compiled
from playout.contract.validation import Turn
from playout.contract.wording import counted
from playout.engine.driver.forest import SmallTree


class Unread(Protocol):
    """Holds the tree of a result that nobody has asked for yet."""

    def read(self, index: int) -> Result: ...


class Results(Sequence[Result]):
    def __init__(self, found: list[Result | Unread]) -> None:
        self._found = found

    def __len__(self) -> int:
        return len(self._found)

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        found = self._found[index]
        if not isinstance(found, Result):
            index = int(index) % len(self._found)
            try:
                found = self._found[index] = found.read(index)
            except Exception as error:
                name_position(error, index)
                raise
        return found

    def __iter__(self) -> Iterator[Result]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return [*self] == [*other] if isinstance(other, Results | list) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, ([*self],)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'result')}>"


def result_of(tree: SmallTree, final: str, seconds: float, state: Game | None = None) -> Result:
    """With the caller's `state`, the moves are made of its objects. Without, the line is read on demand."""
    tree.collect_best()
    result = summarise(tree, final, tree.simulations, seconds, postpones=state is None)
    if state is not None:
        result, rules = CallersPosition(state).theirs(result, tree.rules.root), tree.rules
        runs_plain = rules.in_interpreter and is_compiled(state)
        interpreted = tree.simulations if runs_plain else min(rules.interpreted()[0], tree.simulations)
        if interpreted:
            result = dataclasses.replace(result, interpreted=interpreted)
    if tree.rules.traits.redrawn and tree.search.root.turn == Turn.SIMULTANEOUS:
        return with_move_drawn(result, tree.rules.objective.seat, tree.seeds[0])
    return result


def name_position(error: BaseException, index: int) -> None:
    """The game's own exceptions keep their text, and get a note."""
    if isinstance(error, GameError | GameOverError):
        error.args = (f"states[{index}]: {error.args[0]}", *error.args[1:])
    else:
        error.add_note(f"The position is states[{index}].")


@contextlib.contextmanager
def naming(index: int) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        name_position(error, index)
        raise
