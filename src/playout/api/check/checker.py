"""The tests that `check` makes along one random game."""

import contextlib
import reprlib
from typing import Any

from playout.contract import turns, validation
from playout.contract.dice import FEW_REPEATS, require_repeatable
from playout.contract.errors import GameError, GameOverError
from playout.contract.features import Features, move_indices, read_features
from playout.contract.futures import LONGEST_FUTURE, have_same_future, same_members, wrong_key
from playout.contract.game import SIMULTANEOUS, Game, is_compiled
from playout.contract.objects.comparing import first_difference, same
from playout.contract.playouts import Playout, require_legal
from playout.contract.random_games import RandomGame
from playout.contract.randomness import (
    drawing_from,
    following,
    named_generators,
    own_generators,
    with_fresh_luck,
)
from playout.contract.replaying import resample
from playout.contract.sharing import SharedParts
from playout.contract.traits import traits_of
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.contract.views import look_alike, require_observation_kept
from playout.contract.watchdog import stopping_endless_loops
from playout.native.rng import Rng

_CLOSELY_CHECKED_MOVES = 1000  # of one game; beyond them only the cheap checks run
_MOVES_PER_PLAYOUT = 20  # on average, between two tests of the slow hooks
_FIRST_KEY_EFFORT = 5000  # moves for testing keys. Each move of a game adds one
_SEEDS = 1 << 62


class Checker:
    def __init__(self, start: Game, rng: Rng, horizon: int | None) -> None:
        self._start, self._rng, self._horizon = start, rng, horizon
        self._traits = traits_of(start)
        self._name = self._traits.name
        self.widest = 0
        # For each key, the first position that had it: its legal moves, itself, and the line to it.
        self._keys: dict[Any, tuple[list[Any], Game, list[Any]]] = {}
        self._key_effort = _FIRST_KEY_EFFORT
        self.longest: tuple[list[Game], list[Any]] = [], []  # a game's unfinished positions, and its moves
        self.scores: set[float] = set()
        self._has_redrawn = False
        self._features: Features | None = None
        self._may_draw = bool(named_generators(start) or own_generators(start))
        if start.is_over():
            raise GameOverError("the game is already over, so there is nothing to check")

    def play_game(self) -> int:
        """Check one more random game, and return its length."""
        self._luck, states = Rng(self._rng.integers(_SEEDS)), []
        seed = self._luck.state
        start = with_fresh_luck(self._start, seed) if self._traits.stochastic else self._start
        game = self._game = RandomGame(start, self._rng, self._horizon, play=self._step)
        with game, stopping_endless_loops(), following(start, self._luck):
            for state in game:
                self._examine(state)
                if len(game.played) < _CLOSELY_CHECKED_MOVES:
                    states.append(state)
            self._examine(game.state)
        if len(states) > len(self.longest[0]):
            self.longest = states, game.played
        self._key_effort += len(game.played)
        return len(game.played)

    def conclude(self) -> None:
        """Make the tests that need all the games together."""
        if "resample" in self._traits.hooks and not self._has_redrawn:
            raise GameError(f"{self._name}.resample() never changes anything, so it leaks the true deal.")

    def _examine(self, state: Game) -> None:
        ply, luck = len(self._game.played), self._luck.state
        turn, answer = self._ask_twice(state) if ply < _CLOSELY_CHECKED_MOVES else self._ask(state)
        if turn is None or self._traits.running_score:
            self.scores.update(validation.final_scores(state, self._traits))
        if turn is not None:
            self.widest = max(self.widest, len(answer))
            if ply < _CLOSELY_CHECKED_MOVES:
                playout = ply == 0 or self._rng.integers(_MOVES_PER_PLAYOUT) == 0
                self._try_hooks(state, turn, answer, playout=playout)
        self._luck.state = luck  # the tests' draws must not change the game's

    def _ask(self, state: Game) -> tuple[Turn | None, list[Any]]:
        """The kind of turn and its moves; or None and the scores, if the game is over."""
        if state.is_over():
            return None, validation.final_scores(state, self._traits)
        turn = validation.turn_of(state, self._traits)
        seats = range(self._traits.players if turn == Turn.SIMULTANEOUS else 1)
        return turn, [move for seat in seats for move in turns.options(state, turn, seat)]

    def _ask_twice(self, state: Game) -> tuple[Turn | None, list[Any]]:
        """The answers must not change."""
        (turn, answer), (turn_again, again) = self._ask(state), self._ask(state)
        if turn is None:
            agree = same(answer, again) or self._traits.stochastic
        else:
            agree = same_members(answer, again, state)
        if turn != turn_again or not agree:
            method = "is_over" if turn != turn_again else "score" if turn is None else "moves"
            raise GameError(
                f"{self._name}.{method}() gives two answers in one position. "
                "It uses undeclared randomness, or it changes the state."
            )
        return turn, answer

    def _try_hooks(self, state: Any, turn: Turn, moves: list[Any], *, playout: bool) -> None:
        hooks, luck = self._traits.hooks, self._luck.state
        if "prior" in hooks and turn == Turn.CHOICE:
            validation.priors(state, moves)
        if "prior" in hooks and turn == Turn.SAMPLED:
            validation.priors(state, [state.sample_move(self._rng)])
        if "random_move" in hooks and turn == Turn.CHOICE:
            require_legal(state, state.random_move(self._rng), "random_move")
        if "key" in hooks:
            self._try_key(state, moves)
        if {"features", "move_index"} <= hooks and turn == Turn.CHOICE and playout:
            with contextlib.suppress(NotImplementedError):  # as an adapted game says that it has none
                self._try_features(state, moves)
        for seat in range(self._traits.players if self._traits.observed else 0):
            if not same(state.observation_for(seat), state.observation_for(seat)):
                raise GameError(
                    f"{self._name}.observation_for({seat}) gives two answers in one position. "
                    "Draw the noise in play(), and keep what was perceived in an attribute."
                )
        if "resample" in hooks:
            self._try_resample(state, turn, self._rng.integers(self._traits.players))
        has_own_playouts = hooks & {"rollout", "random_move"} and self._horizon is None
        if playout and ("evaluate" in hooks or has_own_playouts):
            seed = self._rng.integers(_SEEDS)
            with drawing_from(Rng(luck)):
                Playout(self._traits, Rng(seed), checks_all=True).value(state)

    def _try_key(self, state: Any, moves: list[Any]) -> None:
        traits, line = self._traits, [*self._game.played]
        key = (state.player, canonical(state.key())) if is_compiled(state) else validation.key(state)
        # A search keeps positions apart by their running scores, whether or not the key does.
        gains = (*validation.final_scores(state, traits),) if traits.running_score else ()
        known, other, other_line = self._keys.setdefault((key, gains), (moves, state, line))
        if not same_members(known, moves, state):
            raise GameError(f"{self._name}.key() is the same for {other!r}, which has other legal moves.")
        if traits.redrawn or self._key_effort <= 0 or other is state or not first_difference(state, other):
            return
        agree, effort = have_same_future(state, other, traits, self._rng, self._horizon or LONGEST_FUTURE)
        self._key_effort -= effort
        if not agree:
            raise wrong_key(traits, line, other_line)

    def _try_features(self, state: Game, moves: list[Any]) -> None:
        array = read_features(state, self._features)
        self._features = Features(array.shape, array.dtype.name)
        if len(set(move_indices(state, moves))) < len(moves):
            raise GameError(f"{self._name}.move_index() gives two legal moves the same index.")

    def _try_resample(self, state: Game, turn: Turn, seat: int) -> None:
        """Two deals that a seat cannot tell apart must be redrawn alike."""
        first, second = (self._rng.integers(_SEEDS) for _ in range(2))
        other = self._redrawn(state, seat, first)
        self._has_redrawn |= first_difference(state, other) is not None
        call = f"{self._name}.resample({seat}, rng)"
        if leaked := first_difference(self._redrawn(state, seat, second), self._redrawn(other, seat, second)):
            raise GameError(
                f"{call} leaks the true deal: with one seed, `{leaked}` depends on what that player "
                "cannot see. Draw from what they can see and from rng alone; sort the unseen cards before "
                "you shuffle them."
            )
        if self._traits.observed:
            require_observation_kept(state, self._traits, seat, 2)
        moves_now = turn == Turn.SIMULTANEOUS or state.player == seat
        if moves_now and not same_members(
            turns.options(state, turn, seat), turns.options(other, turn, seat), state
        ):
            raise GameError(
                f"{call} changes that player's own moves. It may redraw only what they cannot see."
            )

    def _try_seen_as(self, state: Any, move: Any, seat: int) -> None:
        """What a seat has been shown, its `resample` must not redraw."""
        traits, call = self._traits, f"{self._name}.seen_as({reprlib.repr(move)}, {seat})"
        seen = canonical(state.seen_as(move, seat))
        if seen != canonical(state.seen_as(move, seat)):
            raise GameError(f"{call} gives two answers in one position.")
        if traits.rebuilds or state.player in (seat, SIMULTANEOUS):
            return
        other = turns.random_move(state, traits, self._rng)
        is_shown = canonical(state.seen_as(other, seat)) != seen
        if is_shown and look_alike(state, traits, move, other, seat):
            raise GameError(
                f"{call} tells that move from {reprlib.repr(other)}, but resample({seat}, rng) then forgets "
                "which it was. Either seen_as shows a secret, or resample redraws what this player has seen."
            )

    def _redrawn(self, state: Game, seat: int, seed: int) -> Game:
        twin = state.copy()
        shared = SharedParts(state, twin)
        try:
            resample(twin, self._traits, seat, Rng(seed))
        finally:
            shared.verify()
        return twin

    def _step(self, state: Game, move: Any) -> Game:
        """Play a move on a copy, which must leave the original alone."""
        if len(self._game.played) > _CLOSELY_CHECKED_MOVES:
            validation.play(state, move)
            return state
        if "seen_as" in self._traits.hooks:
            self._try_seen_as(state, move, self._rng.integers(self._traits.players))
        later = state.copy()
        shared = SharedParts(state, later)
        if lost := first_difference(state, later):
            raise GameError(f"{self._name}.copy() does not reproduce `{lost}`.")
        try:
            validation.play(later, turns.carried_over(state, later, self._traits, move))
        finally:
            shared.verify()
        if not self._traits.stochastic:
            require_repeatable(state, move, self._traits, FEW_REPEATS if self._may_draw else 1)
        return later
