"""Plays one game of a match. This is what runs in a worker process."""

import pickle
import reprlib
import traceback
from dataclasses import dataclass
from typing import Any

from playout import _contract as contract
from playout._errors import attach_route
from playout._game import Game
from playout._planning import seeds_from
from playout._values import same
from playout.arena.players import Player, random_move
from playout.native.rng import Rng

_OPENING_ATTEMPTS = 20


@dataclass(frozen=True)
class MatchGame:
    """One finished game. `points` are A's: 1, 0.5 or 0. `forfeit` tells of a crash or an illegal move."""

    number: int
    a_seat: int
    moves: list[str]
    scores: list[float] | None
    points: float
    forfeit: str | None = None


@dataclass(frozen=True)
class Fixture:
    start: Game
    players: tuple[Player, Player]
    seed: int
    opening: int

    def pack(self) -> bytes:
        """Classes and functions from a script or a notebook travel by value."""
        import cloudpickle

        return bytes(cloudpickle.dumps(self))

    def opening_moves(self, pair: int) -> list[Any]:
        """Random moves that both games of a pair start with, and that do not end the game."""
        rng = Rng(seeds_from(self.seed << 64 | pair << 1, 1)[0])
        for _ in range(_OPENING_ATTEMPTS):
            state, moves = self.start.copy(), []  # type: ignore[var-annotated]
            while len(moves) < self.opening and not state.is_over():
                moves.append(random_move(state, rng))
                state.play(moves[-1])
            if not state.is_over():
                return moves
        return []


def play_packed(packed: bytes, number: int) -> MatchGame:
    return play_game(pickle.loads(packed), number)


def play_game(fixture: Fixture, number: int) -> MatchGame:
    state, traits, a_seat = fixture.start.copy(), contract.traits_of(fixture.start), number % 2
    seeds = seeds_from(fixture.seed << 64 | number << 1 | 1, 2)
    seated = [player.seat(state.copy(), seed) for player, seed in zip(fixture.players, seeds, strict=True)]
    opening, played, names = fixture.opening_moves(number // 2), [], []  # type: ignore[var-annotated]

    def forfeit(side: int, reason: str) -> MatchGame:
        return MatchGame(number, a_seat, names, None, float(side), f"{'AB'[side]} {reason}")

    try:
        while not state.is_over():
            if len(played) == contract.LONGEST_GAME:
                raise contract.endless(traits.name)
            side, legal = contract.mover(state, traits) ^ a_seat, contract.distinct_moves(state)
            try:
                wish = (
                    opening[len(played)] if len(played) < len(opening) else seated[side].choose(state.copy())
                )
            except (Exception, SystemExit) as error:
                return forfeit(side, _crash(error))
            if not (
                matches := [move for move in legal if move is wish]
                or [move for move in legal if same(move, wish)]
            ):
                return forfeit(side, f"played the illegal move {reprlib.repr(wish)}")
            played.append(matches[0])
            names.append(str(state.move_name(matches[0])))
            contract.play(state, matches[0])
            for side, player in enumerate(seated):
                try:
                    player.observe(matches[0])
                except Exception as error:
                    return forfeit(side, _crash(error))
        scores = contract.final_scores(state, traits)
    except Exception as error:
        attach_route(error, played)
        raise
    mine, theirs = scores[a_seat], scores[1 - a_seat]
    return MatchGame(number, a_seat, names, scores, 0.5 if mine == theirs else float(mine > theirs))


def _crash(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = str(error).partition("\n")[0][:200]
    return f"crashed with {type(error).__name__}: {message} ({frame.filename}, line {frame.lineno})"
