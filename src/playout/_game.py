"""The class that games derive from, and the decorator that compiles one."""

import reprlib
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar, overload

from playout._errors import IllegalMoveError
from playout._picture import picture_of
from playout._randomness import SuppliedRng
from playout._values import ATOMS, attributes, deep_copy, same, slot_names

# What `player` may be, besides a seat.
CHANCE = -1
SIMULTANEOUS = -2
_MOVES_LISTED = 30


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
        twin = object.__new__(type(self))
        copies = {id(self): twin}
        values = twin.__dict__ = self.__dict__.copy()
        for name, value in values.items():
            if type(value) not in ATOMS:
                values[name] = deep_copy(value, copies)
        for name in slot_names(type(self)):
            if hasattr(self, name):
                object.__setattr__(twin, name, deep_copy(getattr(self, name), copies))
        return twin

    def move_name(self, move: Any) -> str:
        """How people write a move in this position."""
        return ",".join(map(str, move)) if type(move) is tuple else str(move)

    def parse_move(self, text: str) -> Any:
        """The legal move that `move_name` writes as `text`, whatever its case, spaces and brackets."""
        legal = [pair[0] for pair in self.chances()] if self.player == CHANCE else self.moves()  # type: ignore[attr-defined]
        named = [(self.move_name(move), move) for move in legal]
        for simplify in (str, _bare, lambda name: _bare(name).casefold()):
            matches = [move for name, move in named if simplify(name) == simplify(text)]
            if len(matches) == 1:
                return matches[0]
        raise illegal_move(reprlib.repr(text), [name for name, _ in named])

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return same(_position(self), _position(other), frozenset({(id(self), id(other))}))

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


def _bare(name: str) -> str:
    return ",".join(name.strip().strip("()[]").replace(",", " ").split())


def join_names(names: list[str]) -> str:
    """A joint move, from the name of each seat's choice."""
    return ",".join(f"({name})" if "," in name else name for name in names)


def illegal_move(shown: str, legal: list[str]) -> IllegalMoveError:
    rest = f" and {len(legal) - _MOVES_LISTED} more" if len(legal) > _MOVES_LISTED else ""
    listed = " ".join(legal[:_MOVES_LISTED])
    return IllegalMoveError(f"{shown} is not a legal move here. The legal moves are: {listed}{rest}")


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
