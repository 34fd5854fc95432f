"""What `entry.py` asks of the compiler. `backend/moves.py` and `backend/hooks.py` give each its code."""

from typing import Any

from playout.contract.cursor import Cursor

# The attribute of a stochastic game's record that holds the address of its `self.rng`.
LUCK = "_playout_luck"


class Position:
    """Stands for the game being compiled."""


def _native(*_: Any) -> Any:
    raise TypeError("this runs in compiled code only")


def has(game: Any, fact: str) -> bool:
    """Whether the game has an optional method, or one of the other facts that `rules.py` lists.

    The branch that it rules out is not compiled.
    """
    return bool(_native())


def restore(game: Any, record: int) -> None:
    """Overwrite the game with the record at an address."""
    _native()


def encode(game: Any, move: Any) -> int:
    return int(_native())


def decode(game: Any, code: int) -> Any:
    """The move that a code stands for."""
    return _native()


def decode_joint(game: Any, codes: Any) -> Any:
    """The tuple of every seat's choice."""
    return _native()


def list_moves(game: Any, cursor: Cursor) -> None:
    """The body of `game.moves()`, with each move it yields or returns added to the cursor's."""
    _native()


def list_choices(game: Any, cursor: Cursor, seat: int) -> None:
    """The same for `game.moves_for(seat)`."""
    _native()


def list_outcomes(game: Any, cursor: Cursor) -> None:
    """The same for `game.chances()`. The probabilities go to the cursor's `priors`."""
    _native()


def as_score(value: Any) -> float:
    """What `score`, `evaluate` or `prior` returned, which must be a number."""
    return float(_native())


def write_features(game: Any, row: int, room: int, numbers: Any) -> int:
    """Write up to `room` numbers to an address, and count them."""
    return int(_native())


def hash_record(game: Any) -> int:
    return int(_native())


def hash_key(key: Any) -> int:
    return int(_native())
