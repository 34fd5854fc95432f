"""How a position is valued in the interpreter: by `evaluate`, `rollout`, or moves at random."""

import itertools
import types
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import Halted
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objective import Tally, estimates, scores_at_end
from playout.contract.validation import LONGEST_GAME, Traits
from playout.native.rng import Rng


class _Recorder:
    """Stands in for a state's `play` during `rollout`, to learn the moves of a solution."""

    def __init__(self, state: Any, played: list[Any]) -> None:
        self._state, self._played = state, played

    def rollout(self, rng: Rng) -> None:
        vars(self._state)["play"] = self
        try:
            self._state.rollout(rng)
        finally:
            del vars(self._state)["play"]

    def __call__(self, move: Any) -> Any:
        self._played.append(move)
        return type(self._state).play(self._state, move)

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        """A copy that `rollout` makes to look ahead plays as usual."""
        return types.MethodType(type(self._state).play, copies[id(self._state)])


@dataclass
class Playout:
    """Plays one position after another to the end."""

    traits: Traits
    rng: Rng
    should_halt: Callable[[], bool] | None = None
    played: list[Any] = field(default_factory=list)  # the latest playout's moves
    movers: list[int] | None = None  # who made them, if that is wanted
    is_whole: bool = False  # `played` leads all the way to the scores
    _seats: range | None = None  # the seats whose moves are picked without `turns.random_move` and its checks

    def value(
        self, state: Any, tally: Tally | None = None, depth: int = 0, *, keep: bool = True
    ) -> list[float]:
        """Every seat's score from an unfinished position, which is played on unless it is to be kept."""
        self.played, self.is_whole, hooks = [], False, self.traits.hooks
        if "evaluate" in hooks:
            return estimates(state, self.traits, tally)
        state = state.copy() if keep else state
        # `rollout` cannot be used with a discount or a horizon, since its moves are not counted.
        if "rollout" in hooks and not tally:
            return self._roll_out(state)
        self.is_whole = True
        return self._play_on(state, tally, LONGEST_GAME - depth)

    def _roll_out(self, state: Any) -> list[float]:
        (_Recorder(state, self.played) if self.traits.has_solutions else state).rollout(self.rng)
        if not state.is_over():
            raise GameError(
                f"{self.traits.name}.rollout() left the game unfinished. It must play self to the end."
            )
        self.is_whole = bool(self.played)
        return validation.final_scores(state, self.traits)

    def _play_on(self, state: Any, tally: Tally | None, longest: int) -> list[float]:
        traits, rng, played, movers = self.traits, self.rng, self.played, self.movers
        below, should_halt, chooses = rng.integers, self.should_halt, "random_move" in traits.hooks
        if self._seats is None:
            listing = not traits.sampled and type(state).moves is not Game.moves
            self._seats = range(traits.players if chooses or listing else 0)
        seats = self._seats
        for _ in range(longest):
            if state.player not in seats:
                move = turns.random_move(state, traits, rng)
            elif chooses:
                move = state.random_move(rng)
            else:
                moves = state.moves()
                if type(moves) is not list and type(moves) is not range and moves is not None:
                    moves = list(itertools.islice(moves, validation.MOST_MOVES))
                moves = moves or validation.listed_moves(state)
                move = moves[below(len(moves))]
            played.append(move)
            if movers is not None:
                movers.append(state.player)
            if tally:
                tally = tally.leave(state)
            state.play(move)
            if state.is_over():
                return scores_at_end(state, traits, tally)
            if tally and tally.cuts_off(state):
                return estimates(state, traits, tally)
            if should_halt and should_halt():
                raise Halted
        raise validation.endless(traits.name, state.player)
