"""Games of random moves in the interpreter, for all that tests or samples a game's rules."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

from playout.contract import turns, validation
from playout.contract.errors import attach_route
from playout.contract.game import Game
from playout.contract.traits import Traits, traits_of
from playout.native.rng import Rng

Pick = Callable[[Any, Traits, Any], Any]
Play = Callable[[Any, Any], Game | None]
_LONG_GAME = 200  # moves


class RandomGame:
    """A loop over it plays the game, and gets each unfinished position before its move is drawn.

    As a context manager, it attaches the moves so far to any error.
    """

    def __init__(
        self,
        state: Any,
        rng: Any,
        longest: int | None = None,
        *,
        pick: Pick = turns.random_move,
        play: Play = validation.play,
    ) -> None:
        """It stops after `longest` moves, or else refuses a game that may never end.

        The moves are played on `state` itself, unless `play` returns a new position.
        """
        self.state, self.played = state, list[Any]()
        self._traits, self._rng, self._longest = traits_of(state), rng, longest
        self._pick, self._play = pick, play

    def __iter__(self) -> Iterator[Any]:
        while len(self.played) != self._longest and not self.state.is_over():
            if len(self.played) == validation.LONGEST_GAME:
                raise validation.endless(self._traits.name, self.state.player)
            if len(self.played) == _LONG_GAME and not self._longest:
                self._require_end()
            yield self.state
            self.played.append(self._pick(self.state, self._traits, self._rng))
            later = self._play(self.state, self.played[-1])
            self.state = self.state if later is None else later

    def _require_end(self) -> None:
        """Each move of a script may repeat all the others, so only a playout reaches the limit in time."""
        left, rng = iter(range(validation.LONGEST_GAME - len(self.played))), Rng(0)

        def answer(options: Sequence[Any], odds: Sequence[float] | None, _: int | None) -> int:
            if next(left, None) is None:
                raise validation.endless(self._traits.name)
            return turns.draw_index(odds, rng.random()) if odds else rng.integers(len(options))

        if hasattr(self.state, "_playout_play_on"):
            self.state.copy()._playout_play_on(answer)

    def finish(self) -> Self:
        for _ in self:
            pass
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error:
            attach_route(error, self.played)


def random_positions(
    start: Game, rng: Any, moves: int, *, pick: Pick = turns.random_move, play: Play = validation.play
) -> Iterator[Any]:
    """The positions before so many moves, in as many games as it takes. Each is changed by the next move."""
    while moves and not start.is_over():
        game = RandomGame(start.copy(), rng, moves, pick=pick, play=play)
        yield from game
        moves = moves - len(game.played) if game.played else 0
