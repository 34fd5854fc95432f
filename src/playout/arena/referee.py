"""Plays one game of a match. This is what runs in a worker process."""

import contextlib
import errno
import reprlib
import traceback
from dataclasses import dataclass, field
from typing import Any

from playout.api.live_game import LiveGame
from playout.api.planning import seeds_from
from playout.arena.seats import RESIGN, ForfeitError, Player, Seated
from playout.contract import turns, validation
from playout.contract.errors import IllegalMoveError, attach_route
from playout.contract.game import CHANCE, Game
from playout.contract.validation import Turn
from playout.inspection.wording import full_name
from playout.native.rng import Rng

_OPENING_ATTEMPTS = 20
_OUT_OF_ROOM = (errno.ENOMEM, errno.ENOSPC, errno.EDQUOT)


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

    def live(self, pair: int) -> LiveGame:
        """Both games of a pair have the same deal, and each seat the same luck."""
        live = LiveGame(self.start, seeds_from(self.seed << 64 | pair << 1, 2)[1])
        live.shuffle()
        return live

    def opening_rng(self, pair: int) -> Rng | None:
        """It gives the random moves that both games of a pair start with, and that do not end the game."""
        rng = Rng(seeds_from(self.seed << 64 | pair << 1, 1)[0])
        for _ in range(_OPENING_ATTEMPTS if self.opening else 0):
            live, attempt, left = self.live(pair), Rng(rng.state), self.opening
            state = live.state
            for _ in range(validation.LONGEST_GAME):
                if state.is_over():
                    break
                if not left:
                    return attempt
                chooses = state.player != CHANCE
                live.play(turns.random_move(state, live.traits, rng) if chooses else live.outcome())
                left -= chooses
        return None


def play_game(fixture: Fixture, number: int) -> MatchGame:
    *seeds, views = seeds_from(fixture.seed << 64 | number << 1 | 1, 3)
    live, rng = fixture.live(number // 2), Rng(views)
    with contextlib.ExitStack() as stack:
        seated = []
        for side, (player, seed) in enumerate(zip(fixture.players, seeds, strict=True)):
            place = side ^ number % 2
            try:
                seat = player.seat(live.view(place, rng), seed, place)
            except ForfeitError as error:
                return MatchGame(number, number % 2, [], None, float(side), f"{'AB'[side]} {error}")
            seated.append(stack.enter_context(contextlib.closing(seat)))
        return _Referee(live, number, seated, rng).run(fixture.opening_rng(number // 2), fixture.opening)


class _LeavingError(Exception):
    """A side ends the game early: by a forfeit, or without a reason by resigning."""

    def __init__(self, side: int, reason: str | None = None) -> None:
        self.side, self.forfeit = side, reason and f"{'AB'[side]} {reason}"


class _Referee:
    def __init__(self, live: LiveGame, number: int, seated: list[Seated], rng: Rng) -> None:
        self._live, self._number, self._seated, self._rng = live, number, seated, rng
        self._a_seat = number % 2
        self._played: list[Any] = []
        self._names: list[str] = []

    def run(self, opening: Rng | None, length: int) -> MatchGame:
        state, traits, a_seat = self._live.state, self._live.traits, self._a_seat
        try:
            while not state.is_over():
                if len(self._played) == validation.LONGEST_GAME:
                    raise validation.endless(traits.name)
                turn = validation.turn_of(state, traits)
                if turn == Turn.CHANCE:
                    self._play(self._live.outcome())
                elif opening and length:
                    self._play(turns.random_move(state, traits, opening))
                    length -= 1
                elif turn == Turn.SIMULTANEOUS:
                    self._play((self._ask(turn, 0), self._ask(turn, 1)))
                else:
                    self._play(self._ask(turn, state.player), unchecked=turn == Turn.SAMPLED)
            dead = _remove_dead(state, self._seated)
            scores = validation.final_scores(state, traits)
        except _LeavingError as left:
            points = float(left.side)
            return MatchGame(self._number, a_seat, self._names, None, points, left.forfeit, not left.forfeit)
        except Exception as error:
            attach_route(error, self._played)
            raise
        mine, theirs = scores[a_seat], scores[1 - a_seat]
        points = 0.5 if mine == theirs else float(mine > theirs)
        return MatchGame(self._number, a_seat, self._names, scores, points, dead=dead)

    def _ask(self, turn: Turn, seat: int) -> Any:
        side, legal = seat ^ self._a_seat, turns.options(self._live.state, turn, seat)
        view = self._live.view(seat, self._rng)
        try:
            wish = self._seated[side].choose(view)
        except (Exception, SystemExit) as error:
            raise _LeavingError(side, _crash(error)) from None
        if wish is RESIGN:
            raise _LeavingError(side)
        try:
            return wish if turn == Turn.SAMPLED else turns.among(legal, wish)
        except IllegalMoveError:
            raise _LeavingError(side, f"played the illegal move {reprlib.repr(wish)}") from None

    def _play(self, move: Any, *, unchecked: bool = False) -> None:
        """Only the game can tell that a move is illegal where there is no list of them."""
        live, mover = self._live, self._live.state.player
        self._played.append(move)
        try:
            name = full_name(live.state, move)
            live.play(move)
        except Exception as error:
            if not unchecked:
                raise
            reason = f"played {reprlib.repr(move)}, on which the game {_crash(error)}"
            raise _LeavingError(mover ^ self._a_seat, reason) from None
        self._names.append(name)
        for side, player in enumerate(() if live.traits.hidden else self._seated):
            drawn = live.view(side ^ self._a_seat, self._rng) if live.traits.stochastic else None
            try:
                player.observe(move, drawn)
            except Exception as error:
                raise _LeavingError(side, _crash(error)) from None


def _remove_dead(state: Any, seated: list[Seated]) -> list[str]:
    """Take off the stones that both players call dead, and name them."""
    if not any(player.leaves_dead_stones for player in seated):
        return []
    first, second = (player.dead_stones(state.copy()) for player in seated)
    if dead := sorted(first & second):
        state.set_up(empty=dead)
    return [state.move_name(point) for point in dead]


def _crash(error: BaseException) -> str:
    """Why a player forfeits. A machine that has run out of room is no player's fault, and ends the match."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _OUT_OF_ROOM):
        raise error
    if isinstance(error, ForfeitError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = str(error).partition("\n")[0][:200]
    return f"crashed with {type(error).__name__}: {message} ({frame.filename}, line {frame.lineno})"
