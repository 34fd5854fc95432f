"""What the referee asks of a player."""

from typing import Any, Protocol, runtime_checkable

from playout.api.live_game import LiveGame
from playout.api.result import Result
from playout.contract.game import Game


class Seated:
    """A player during one game."""

    leaves_dead_stones = False  # in Go, it may pass and expect dead stones to be taken off
    result: Result | None = None  # of the search behind its latest move

    def attend(self, live: LiveGame) -> None:
        """Called before the first move. It has the true position, so no user's code may be given it."""

    def choose(self, state: Game, seat: int) -> Any:
        """A move, its own part of a joint move, or RESIGN. What it cannot see in `state` is redrawn."""
        raise NotImplementedError

    def follow(self, state: Game) -> None:
        """The move that it next observes holds objects of this position."""

    def observe(self, move: Any, drawn: Game | None) -> None:
        """Called with every move and outcome, unless the game has secrets.

        In a stochastic game, `drawn` is the position that it has led to.
        """

    def dead_stones(self, state: Game) -> set[int]:
        """The stones that this player considers dead in a finished game of Go."""
        return set()

    def close(self) -> None:
        """Called however the game ends."""


@runtime_checkable
class Player(Protocol):
    @property
    def name(self) -> str: ...

    def seat(self, start: Game, seed: int, place: int) -> Seated: ...
