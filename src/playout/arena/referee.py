"""Plays one game of a match or a study. This is what runs in a worker process."""

import contextlib
import errno
import reprlib
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from playout.api.live_game import RESIGN, ForfeitError, LiveGame
from playout.arena.seats import Player, Seated
from playout.arena.setups import Setups, game_seeds, round_seeds
from playout.contract import turns, validation
from playout.contract.errors import IllegalMoveError, attach_route
from playout.contract.game import CHANCE
from playout.contract.objects.pairing import holds_part_of
from playout.contract.validation import Turn
from playout.contract.wording import full_name
from playout.native.rng import Rng

_OPENING_ATTEMPTS = 20
_OUT_OF_ROOM = (errno.ENOMEM, errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class MatchGame:
    """One finished game. `points` are A's share of the win. `forfeit` tells of a crash or illegal move."""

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
    """What fixes a match's games. In each round of them, A takes each seat in turn and B the others."""

    setups: Setups
    players: tuple[Player, Player]
    seed: int
    opening: int

    def live(self, round_number: int) -> LiveGame:
        """The games of a round have the same deal, and each seat the same luck."""
        live = LiveGame(self.setups.at(round_number), round_seeds(self.seed, round_number).luck)
        if not (self.setups.vary or live.state.is_over()):
            live.shuffle()
        return live

    def opening_rng(self, round_number: int) -> Rng | None:
        """A generator for the round's random opening moves, chosen so that they do not end the game.

        None if there is no opening, or if every one that was tried ended the game.
        """
        rng = Rng(round_seeds(self.seed, round_number).opening)
        for _ in range(_OPENING_ATTEMPTS if self.opening else 0):
            live, attempt, left = self.live(round_number), Rng(rng.state), self.opening
            state = live.state
            try:
                for _ in range(validation.LONGEST_GAME):
                    if state.is_over():
                        break
                    if not left:
                        return attempt
                    chooses = state.player != CHANCE
                    live.play(turns.random_move(state, live.traits, rng) if chooses else live.outcome())
                    left -= chooses
            except Exception:
                return attempt  # the game itself then meets the fault, and reports the moves to it
        return None


def play_game(fixture: Fixture, number: int) -> MatchGame:
    return Referee(fixture, number).run()


def win_share(scores: Sequence[float], seat: int) -> float:
    """The seats with the highest score share one point."""
    return (scores[seat] == max(scores)) / scores.count(max(scores))


def margin(scores: Sequence[float], seat: int) -> float:
    """A seat's score less the mean of the others', so that equal players expect 0 at any table."""
    return sum(scores[seat] - score for score in scores) / max(len(scores) - 1, 1)


class _LeavingError(Exception):
    """A seat ends the game early: it forfeits for `reason`, or resigns if there is none."""

    def __init__(self, seat: int, reason: str | None = None) -> None:
        self.seat, self.reason = seat, reason


class Referee:
    """Runs one game. A subclass can watch it in `take_turn` and `ask`, and handle failures in `blame`."""

    def __init__(self, fixture: Fixture, number: int, round_number: int | None = None) -> None:
        self.fixture, self._number, self._seats = fixture, number, fixture.setups.traits.players
        self._a_seat = number % self._seats
        self.round = number // self._seats if round_number is None else round_number
        self.seated: dict[int, Seated] = {}
        self.played: list[Any] = []
        self._names: list[str] = []

    def run(self) -> MatchGame:
        number, a_seat, names = self._number, self._a_seat, self._names
        self.live = self.fixture.live(self.round)
        with contextlib.ExitStack() as stack:
            try:
                self._seat_players(stack)
                scores, dead = self._play_out()
            except _LeavingError as left:
                is_b = left.seat != a_seat
                forfeit = left.reason and f"{'AB'[is_b]} {left.reason}"
                return MatchGame(number, a_seat, names, None, float(is_b), forfeit, not forfeit)
        return MatchGame(number, a_seat, names, scores, win_share(scores, a_seat), dead=dead)

    def _seat_players(self, stack: contextlib.ExitStack) -> None:
        *seeds, views = game_seeds(self.fixture.seed, self._number, self._seats + 1)
        self._rng = Rng(views)
        a_first = sorted(range(self._seats), key=lambda seat: seat != self._a_seat)
        for seat, seed in zip(a_first, seeds, strict=True) if not self.live.state.is_over() else ():
            player = self.fixture.players[seat != self._a_seat]
            try:
                seated = player.seat(self.live.view(seat, self._rng), seed, seat)
            except ForfeitError as error:
                raise _LeavingError(seat, str(error)) from None
            self.seated[seat] = stack.enter_context(contextlib.closing(seated))

    def _play_out(self) -> tuple[list[float], list[str]]:
        state, traits = self.live.state, self.live.traits
        self._opening, self._opening_left = self.fixture.opening_rng(self.round), self.fixture.opening
        try:
            while not state.is_over():
                if len(self.played) == validation.LONGEST_GAME:
                    raise validation.endless(traits.name, state.player)
                turn = validation.turn_of(state, traits)
                if turn == Turn.CHANCE:
                    self._play(self.live.outcome())
                else:
                    self.take_turn(turn)
            dead = _remove_dead(state, [*self.seated.values()])
            return validation.final_scores(state, traits), dead
        except _LeavingError:
            raise
        except Exception as error:
            attach_route(error, self.played)
            raise

    def take_turn(self, turn: Turn) -> None:
        """Play one decision, by one player or by all at once."""
        state = self.live.state
        if self._opening and self._opening_left:
            self._play(turns.random_move(state, self.live.traits, self._opening))
            self._opening_left -= 1
        elif turn == Turn.SIMULTANEOUS:
            seats = range(self._seats)
            self._play(tuple(self.ask(turn, seat, turns.options(state, turn, seat)) for seat in seats))
        else:
            move = self.ask(turn, state.player, turns.options(state, turn, state.player))
            self._play(move, unchecked=turn == Turn.SAMPLED)

    def ask(self, turn: Turn, seat: int, legal: list[Any]) -> Any:
        view = self.live.view(seat, self._rng)
        state, traits = self.live.state, self.live.traits
        carry = turns.carrier(view, state, traits, seat) if holds_part_of(state, legal) else None
        try:
            wish = self.seated[seat].choose(view, seat)
        except (Exception, SystemExit) as error:
            raise self.blame(seat, error) from None
        if wish is RESIGN:
            raise _LeavingError(seat)
        try:
            return wish if turn == Turn.SAMPLED else turns.among(legal, carry(wish) if carry else wish)
        except IllegalMoveError as error:
            raise self.blame(seat, error, f"played the illegal move {reprlib.repr(wish)}") from None

    def blame(self, seat: int, error: BaseException, reason: str | None = None) -> BaseException:
        """What to raise when a player, or a move of its own making, has failed."""
        return _LeavingError(seat, reason or _crash(error))

    def _play(self, move: Any, *, unchecked: bool = False) -> None:
        """Play a move, and tell the players of it.

        An `unchecked` move has no list of legal moves to be checked against. If the game raises on it, the
        mover is blamed.
        """
        live, mover = self.live, self.live.state.player
        self.played.append(move)
        if not live.traits.hidden and holds_part_of(live.state, [move]):
            for player in self.seated.values():
                player.follow(live.state)
        try:
            name = full_name(live.state, move)
            live.play(move)
        except Exception as error:
            if not unchecked:
                raise
            reason = f"played {reprlib.repr(move)}, on which the game {_crash(error)}"
            raise self.blame(mover, error, reason) from None
        self._names.append(name)
        for seat, player in () if live.traits.hidden else self.seated.items():
            drawn = live.view(seat, self._rng) if live.traits.stochastic else None
            try:
                player.observe(move, drawn)
            except Exception as error:
                raise self.blame(seat, error) from None


def _remove_dead(state: Any, seated: list[Seated]) -> list[str]:
    """Take off the stones that both players call dead, and name them."""
    if not any(player.leaves_dead_stones for player in seated):
        return []
    first, second = (player.dead_stones(state.copy()) for player in seated)
    if dead := sorted(first & second):
        state.set_up(empty=dead)
    return [state.move_name(point) for point in dead]


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _OUT_OF_ROOM)


def _crash(error: BaseException) -> str:
    """Why a player forfeits. A machine that has run out of room is no player's fault, and ends the match."""
    if is_out_of_room(error):
        raise error
    if isinstance(error, ForfeitError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = str(error).partition("\n")[0][:200]
    return f"crashed with {type(error).__name__}: {message} ({frame.filename}, line {frame.lineno})"
