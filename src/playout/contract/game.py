"""The class that games derive from, and the decorator that compiles one."""

import reprlib
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar, overload

from playout.contract.move_text import by_name, joint_by_name, like_sample
from playout.contract.picture import picture_of
from playout.contract.randomness import SuppliedRng
from playout.contract.values import attributes, copy_of, same
from playout.native.rng import Rng

# What `player` may be, besides a seat.
CHANCE = -1
SIMULTANEOUS = -2


class Game:
    """A position of a game. Write `moves`, `play`, `is_over` and `score`, and keep `player` up to date."""

    players: int = 2
    player: int = 0
    rng = SuppliedRng()

    def moves(self) -> Iterable[Any]:
        """The legal moves: a list, a range, or yielded one by one."""
        raise NotImplementedError

    def play(self, move: Any) -> None:
        """Change this position by one legal move."""
        raise NotImplementedError

    def is_over(self) -> bool:
        raise NotImplementedError

    def score(self, player: int) -> float:
        """A finished game's result for one player, in any unit. Higher is better."""
        raise NotImplementedError

    def copy(self) -> Self:
        """An independent copy."""
        return copy_of(self, {})

    def move_name(self, move: Any) -> str:
        """How people write a move, an outcome, or one seat's part of a joint move, in this position."""
        return ",".join(map(str, move)) if type(move) is tuple else str(move)

    def parse_move(self, text: str) -> Any:
        """The legal move that `move_name` writes as `text`, whatever its case, spaces and brackets.

        A joint move is each seat's choice in turn. A sampled move is read in the form that samples have.
        """
        from playout.contract.turns import name_of

        game: Any = self

        def named(moves: Iterable[Any]) -> list[tuple[str, Any]]:
            return [(name_of(self, move), move) for move in moves]

        if self.player == CHANCE:
            return by_name(text, named(outcome for outcome, _ in game.chances()))
        if self.player == SIMULTANEOUS:
            return joint_by_name(text, [named(game.moves_for(seat)) for seat in range(self.players)])
        if hasattr(type(self), "sample_move"):
            sample = game.copy().sample_move(Rng(0))
            return like_sample(text, sample, Game.move_name(self, sample))
        return by_name(text, named(self.moves()))

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return same(_position(self), _position(other), {(id(self), id(other)): (self, other)})

    __eq__.by_attributes = True  # type: ignore[attr-defined]

    def _repr_svg_(self) -> str | None:
        """A game with a `picture` method draws itself in a notebook."""
        picture = picture_of(self)
        return picture and picture._repr_svg_()

    @reprlib.recursive_repr()
    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in attributes(self).items())
        return f"{type(self).__name__}({shown})"


def _position(state: Any) -> dict[str, Any]:
    """A state's attributes, with `player` whether it has been set or is still the class's."""
    return {"player": state.player} | attributes(state)


G = TypeVar("G", bound=type[Game])


@overload
def compiled(cls: G, /) -> G: ...
@overload
def compiled(*, boundscheck: bool = True) -> Callable[[G], G]: ...
def compiled(cls: G | None = None, /, *, boundscheck: bool = True) -> G | Callable[[G], G]:
    """Have searches run this class, and its subclasses, as machine code. In Python it stays as it is.

    With `boundscheck=False` an index is trusted, and a wrong one may crash the process.
    """

    def mark(game: G) -> G:
        if not (isinstance(game, type) and issubclass(game, Game)):
            raise TypeError(f"@playout.compiled goes on a subclass of playout.Game, not on {game!r}")
        game._playout_boundscheck = bool(boundscheck)  # type: ignore[attr-defined]
        return game

    return mark if cls is None else mark(cls)


def is_compiled(state: Game) -> bool:
    return hasattr(type(state), "_playout_boundscheck")


def checks_bounds(cls: type[Game]) -> bool:
    return bool(getattr(cls, "_playout_boundscheck", True))
