"""`check`: seeded random games that test a game's rules against their contract."""

import time
from dataclasses import dataclass
from typing import Any

from playout import _contract as contract
from playout._errors import GameError, GameOverError, attach_route
from playout._game import Game, is_compiled
from playout._options import require_count
from playout._planning import seeds_from
from playout._playouts import play_out
from playout._sharing import SharedParts
from playout._values import attributes, canonical, same
from playout.native.rng import Rng

_CLOSELY_CHECKED_MOVES = 1000  # of one game; beyond them only the cheap checks run
_MOVES_PER_PLAYOUT = 20
_MOST_MOVES = 20_000  # over all games: long games get fewer


@dataclass(frozen=True)
class CheckReport:
    """What `check` covered. It is returned only if nothing was wrong."""

    games: int
    moves: int
    longest: int
    widest: int
    lowest_score: float
    highest_score: float
    compiled: bool
    seconds: float

    def __str__(self) -> str:
        both = " Compiled and interpreted, the rules agree." if self.compiled else ""
        return (
            f"No faults in {self.games} random games ({self.moves:,} moves).{both}\n"
            f"The longest game had {self.longest:,} moves, the widest choice was among {self.widest:,}, "
            f"and scores ran from {self.lowest_score:g} to {self.highest_score:g}."
        )


def check(state: Game, *, games: int = 100, seed: int = 0) -> CheckReport:
    """Play random games from `state`, and raise GameError at the first fault in its rules."""
    games = require_count("games", games)
    rng = Rng(seeds_from(require_count("seed", seed, least=-float("inf")), 1)[0])
    started = time.perf_counter()
    checker = _Checker(state, rng)
    lengths: list[int] = []
    while len(lengths) < games and sum(lengths) < _MOST_MOVES * games / 100:
        lengths.append(checker.play_game())
    extremes = min(checker.scores), max(checker.scores)
    seconds = time.perf_counter() - started
    return CheckReport(
        len(lengths), sum(lengths), max(lengths), checker.widest, *extremes, is_compiled(state), seconds
    )


class _Checker:
    def __init__(self, start: Game, rng: Rng) -> None:
        self._start, self._rng = start, rng
        self._traits = contract.traits_of(start)
        self._name = self._traits.name
        self.widest = 0
        self._keys: dict[Any, tuple[list[Any], Game]] = {}
        self.scores: set[float] = set()
        if start.is_over():
            raise GameOverError("the game is already over, so there is nothing to check")
        self._twins: Any = None
        if is_compiled(start):
            from playout.compiler.rules import CompiledRules
            from playout.compiler.twins import Twins

            # A fault in the rules themselves would explain a difference better, so look for one first.
            self.play_game()
            self._twins = Twins(CompiledRules(start, self._traits))

    def play_game(self) -> int:
        moves: list[Any] = []
        try:
            with contract.stopping_endless_loops():
                self._play(moves)
        except Exception as error:
            attach_route(error, moves)
            raise
        return len(moves)

    def _play(self, played: list[Any]) -> None:
        state = self._start
        if self._twins:
            self._twins.restart()
        while True:
            closely = len(played) < _CLOSELY_CHECKED_MOVES
            over, moves = self._inspect(state) if closely else self._ask(state)
            if self._twins:
                self._twins.compare(state)
            if over:
                self.scores.update(moves)
                return
            if len(played) == contract.LONGEST_GAME:
                raise contract.endless(self._name)
            if closely:
                self._try_hooks(
                    state, moves, playout=self._rng.integers(_MOVES_PER_PLAYOUT) == 0 or not played
                )
            self.widest = max(self.widest, len(moves))
            played.append(move := moves[self._rng.integers(len(moves))])
            if closely:
                state = self._step(state, move)
            else:
                contract.play(state, move)
            if self._twins:
                self._twins.play(move)

    def _ask(self, state: Game) -> tuple[bool, list[Any]]:
        """Whether the game is over, with its scores or else its moves."""
        if state.is_over():
            return True, contract.final_scores(state, self._traits)
        contract.mover(state, self._traits)
        return False, contract.distinct_moves(state)

    def _inspect(self, state: Game) -> tuple[bool, list[Any]]:
        """Ask twice: the answers must not change."""
        over, answer = self._ask(state)
        over_again, again = self._ask(state)
        if over != over_again or not (same(answer, again) or (not over and _same_members(answer, again))):
            method = "is_over" if over != over_again else "score" if over else "moves"
            raise GameError(
                f"{self._name}.{method}() gives two answers in one position. "
                "It uses undeclared randomness, or it changes the state."
            )
        return over, answer

    def _try_hooks(self, state: Any, moves: list[Any], *, playout: bool) -> None:
        hooks = self._traits.hooks
        if "prior" in hooks:
            contract.priors(state, moves)
        if "random_move" in hooks:
            chosen = state.random_move(self._rng)
            if not any(same(chosen, move) for move in moves):
                raise GameError(f"{self._name}.random_move() returned {chosen!r}, which is not a legal move.")
        if "key" in hooks:
            key = (state.player, canonical(state.key())) if is_compiled(state) else contract.key(state)
            known, other = self._keys.setdefault(key, (moves, state))
            if not (same(known, moves) or _same_members(known, moves)):
                raise GameError(f"{self._name}.key() is the same for {other!r}, which has other legal moves.")
        if playout and hooks & {"evaluate", "rollout", "random_move"}:
            seed = self._rng.integers(1 << 62)
            scores = play_out(state, self._traits, Rng(seed), [], contract.LONGEST_GAME)
            if self._twins:
                self._twins.compare_playout(seed, scores)

    def _step(self, state: Game, move: Any) -> Game:
        """Play a move on two copies, which must leave the original alone and come out alike."""
        one, other = state.copy(), state.copy()
        shared = SharedParts(state, one)
        if lost := _first_difference(state, one):
            raise GameError(f"{self._name}.copy() does not reproduce `{lost}`.")
        try:
            contract.play(one, move)
        finally:
            shared.verify()
        contract.play(other, move)
        if varying := _first_difference(one, other):
            raise GameError(
                f"{self._name}.play() gave two values of `{varying}` for one move in one position: "
                "undeclared randomness. The same moves must always lead to the same position."
            )
        return one


def _same_members(left: list[Any], right: list[Any]) -> bool:
    return len(left) == len(right) and all(any(same(one, other) for other in right) for one in left)


def _first_difference(left: Game, right: Game) -> str | None:
    missing, pair = object(), frozenset({(id(left), id(right))})
    for name in attributes(left) | attributes(right):
        one, other = getattr(left, name, missing), getattr(right, name, missing)
        # An object that can be neither compared nor looked into, such as a lock, gives no evidence.
        opaque = type(one) is type(other) and type(one).__eq__ is object.__eq__ and not attributes(one)
        if not opaque and not same(one, other, pair):
            return name
    return None
