"""How a position is valued in the interpreter: by `evaluate`, `rollout`, or moves at random."""

import enum
import itertools
import operator
import reprlib
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import Halted
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objective import Tally, estimates, scores_at_end
from playout.contract.objects.comparing import same
from playout.contract.objects.walking import Visit, walk
from playout.contract.traits import Traits
from playout.contract.validation import LONGEST_GAME
from playout.native.primitives import wrapping
from playout.native.rng import Rng

_CLOSELY_CHECKED = 1024  # playouts, over which the checks thin out
_TRUSTED_PER_LISTED = 128  # after those, the moves that go unchecked for each that a check has listed


@wrapping
def moves_between_checks(listed: int, playouts: int) -> int:
    """How many playout moves to trust after one was found among so many `listed` moves.

    The first playouts are checked closely, and later ones so seldom that listing costs next to nothing.
    The remainder keeps the checks from falling on the same ply in every playout.
    """
    spacing = playouts if playouts < _CLOSELY_CHECKED else _CLOSELY_CHECKED
    return listed * spacing * _TRUSTED_PER_LISTED // _CLOSELY_CHECKED + playouts % 3


def require_legal(state: Game, move: Any, hook: str) -> int:
    """Raise unless `moves` has what the hook has chosen. Gives the number of moves."""
    legal = validation.listed_moves(state)
    if not any(same(other, move) for other in legal):
        verb = "returned" if hook == "random_move" else "played"
        raise GameError(
            f"{type(state).__name__}.{hook}() {verb} {reprlib.repr(move)}, which is not a legal move."
        )
    return len(legal)


def require_legal_line(state: Game, traits: Traits, moves: Sequence[Any]) -> None:
    """Play a playout's moves on `state`, and raise at one that is not legal."""
    hook = "rollout" if "rollout" in traits.hooks else "random_move"
    for ply, move in enumerate(moves):
        # Such a move holds one of the playout's own objects, which it may have changed since.
        if any(map(_goes_by_identity, walk(move))) and not turns.is_legal(state, traits, move):
            return
        try:
            require_legal(state, move, hook)
        except GameError as error:
            error.moves = [*moves[:ply]]
            raise
        validation.play(state, turns.counterpart(state, traits, move))


def _goes_by_identity(visit: Visit) -> bool:
    cls: Any = type(visit.value)
    return cls.__eq__ is object.__eq__ and not issubclass(cls, enum.Enum | type(None))


class _Recorder:
    """Stands in for a state's `play` during `rollout`, to learn the moves of a solution."""

    def __init__(self, state: Any, played: list[Any], checks: bool) -> None:
        self._state, self._played, self._checks = state, played, checks

    def rollout(self, rng: Rng) -> None:
        vars(self._state)["play"] = self
        try:
            self._state.rollout(rng)
        finally:
            del vars(self._state)["play"]

    def __call__(self, move: Any) -> Any:
        if self._checks and self._state.player in range(self._state.players):
            require_legal(self._state, move, "rollout")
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
    checks_all: bool = False  # every move of `random_move` or `rollout` is verified, and not just a few
    copy: Callable[[Game], Game] = operator.methodcaller("copy")
    should_halt: Callable[[], bool] | None = None
    played: list[Any] = field(default_factory=list)  # the latest playout's moves
    movers: list[int] | None = None  # who made them, if that is wanted
    is_whole: bool = False  # `played` leads all the way to the scores
    _count: int = 0  # of the playouts so far
    _trusted: int = 0  # how many moves may pass before the next is verified

    def value(
        self, state: Any, tally: Tally | None = None, depth: int = 0, *, keep: bool = True
    ) -> list[float]:
        """Every seat's score from an unfinished position, which is played on unless it is to be kept."""
        self.played, self.is_whole, hooks = [], False, self.traits.hooks
        if "evaluate" in hooks:
            return estimates(state, self.traits, tally)
        state = self.copy(state) if keep else state
        # `rollout` cannot be used with a discount or a horizon, since its moves are not counted.
        if "rollout" in hooks and not tally:
            return self._roll_out(state)
        self.is_whole = True
        if hasattr(type(state), "_playout_play_on") and "random_move" not in hooks:
            return self._answer_all(state, tally, LONGEST_GAME - depth)
        return self._play_on(state, tally, LONGEST_GAME - depth)

    def _roll_out(self, state: Any) -> list[float]:
        if self.traits.has_solutions:
            _Recorder(state, self.played, self.checks_all and self.traits.lists_moves).rollout(self.rng)
        else:
            state.rollout(self.rng)
        if not state.is_over():
            raise GameError(
                f"{self.traits.name}.rollout() left the game unfinished. It must play self to the end."
            )
        self.is_whole = bool(self.played)
        return validation.final_scores(state, self.traits)

    def _answer_all(self, state: Any, tally: Tally | None, longest: int) -> list[float]:
        """For a game that plays on by itself, and asks for each move."""
        rng, played = self.rng, self.played

        def answer(options: Sequence[Any], odds: Sequence[float] | None, advised: int | None) -> int | None:
            nonlocal tally
            if tally and tally.cuts_off(state):
                return None
            if len(played) == longest:
                raise validation.endless(self.traits.name)
            if self.should_halt and self.should_halt():
                raise Halted
            if odds:
                place = turns.draw_index(odds, rng.random())
            else:
                place = rng.integers(len(options)) if advised is None else advised
            played.append(options[place])
            if self.movers is not None:
                self.movers.append(state.player)
            tally = tally and tally.leave(state)
            return place

        state._playout_play_on(answer)
        return (scores_at_end if state.is_over() else estimates)(state, self.traits, tally)

    def _play_on(self, state: Any, tally: Tally | None, longest: int) -> list[float]:
        traits, rng, played, movers = self.traits, self.rng, self.played, self.movers
        below, should_halt, chooses = rng.integers, self.should_halt, "random_move" in traits.hooks
        # These seats' moves are picked without `turns.random_move` and its checks.
        seats = range(traits.players if chooses or traits.lists_moves else 0)
        self._count += 1
        for _ in range(longest):
            if state.player not in seats:
                move = turns.random_move(state, traits, rng)
            elif chooses:
                move = state.random_move(rng)
                self._trusted -= 1
                if (self._trusted < 0 or self.checks_all) and traits.lists_moves:
                    listed = require_legal(state, move, "random_move")
                    self._trusted = moves_between_checks(listed, self._count)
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
