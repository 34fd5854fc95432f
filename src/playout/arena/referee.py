"""Plays one game of a match. This is what runs in a worker process."""

import contextlib
import pickle
import reprlib
import traceback
from dataclasses import dataclass, field
from typing import Any

from playout import _contract as contract
from playout._errors import attach_route
from playout._game import Game
from playout._planning import seeds_from
from playout._values import same
from playout.arena.players import random_move
from playout.arena.seats import RESIGN, ForfeitError, Player, Seated
from playout.native.rng import Rng

_OPENING_ATTEMPTS = 20


@dataclass(frozen=True)
class MatchGame:
    """One finished game. `points` are A's: 1, 0.5 or 0. `forfeit` tells of a crash, hang or illegal move."""

    number: int
    a_seat: int
    moves: list[str]
    scores: list[float] | None
    points: float
    forfeit: str | None = None
    resigned: bool = False
    dead: list[str] = field(default_factory=list)  # stones that were taken off before counting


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
    seeds = seeds_from(fixture.seed << 64 | number << 1 | 1, 2)
    with contextlib.ExitStack() as stack:
        seated = []
        for side, (player, seed) in enumerate(zip(fixture.players, seeds, strict=True)):
            try:
                seat = player.seat(fixture.start.copy(), seed)
            except ForfeitError as error:
                return MatchGame(number, number % 2, [], None, float(side), f"{'AB'[side]} {error}")
            seated.append(stack.enter_context(contextlib.closing(seat)))
        return _referee(fixture, number, seated)


def _referee(fixture: Fixture, number: int, seated: list[Seated]) -> MatchGame:
    state, traits, a_seat = fixture.start.copy(), contract.traits_of(fixture.start), number % 2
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
            if wish is RESIGN:
                return MatchGame(number, a_seat, names, None, float(side), resigned=True)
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
        dead = _remove_dead(state, seated)
        scores = contract.final_scores(state, traits)
    except Exception as error:
        attach_route(error, played)
        raise
    mine, theirs = scores[a_seat], scores[1 - a_seat]
    points = 0.5 if mine == theirs else float(mine > theirs)
    return MatchGame(number, a_seat, names, scores, points, dead=dead)


def _remove_dead(state: Any, seated: list[Seated]) -> list[str]:
    """Take off the stones that both players call dead, and name them."""
    if not any(player.leaves_dead_stones for player in seated):
        return []
    first, second = (player.dead_stones(state.copy()) for player in seated)
    if dead := sorted(first & second):
        state.set_up(empty=dead)
    return [state.move_name(point) for point in dead]


def _crash(error: BaseException) -> str:
    if isinstance(error, ForfeitError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = str(error).partition("\n")[0][:200]
    return f"crashed with {type(error).__name__}: {message} ({frame.filename}, line {frame.lineno})"
