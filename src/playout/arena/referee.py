"""Plays one game of a match or a study. This is what runs in a worker process."""

import contextlib
import errno
import itertools
import reprlib
import traceback
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any

from playout.api.live_game import RESIGN, ForfeitError, LiveGame
from playout.arena.seats import Player, Seated
from playout.arena.setups import Setups, game_seeds, round_seeds, seeding_global_generators
from playout.arena.sides import Groups, Sides, equal_seats, is_draw, margin, side_scores, win_share
from playout.contract import turns, validation
from playout.contract.errors import GameError, IllegalMoveError, attach_route
from playout.contract.game import CHANCE
from playout.contract.objects.pairing import holds_part_of
from playout.contract.validation import Turn
from playout.contract.wording import full_name
from playout.native.rng import Rng

_OPENING_ATTEMPTS = 20
_SIDE_ATTEMPTS = 30  # random games, to tell the sides of one deal apart
_LONGEST_RANDOM_GAME = 20_000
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
    sides: list[list[int]] | None = None  # the seats of each team. A has the one with `a_seat`
    unfinished: bool = False  # it was stopped as too long, and is a draw
    b_moves: list[str] | None = None  # a cooperative game is played by each. `scores` are A's and B's

    @property
    def a_seats(self) -> list[int]:
        return next(side for side in self.sides or [[self.a_seat]] if self.a_seat in side)

    @property
    def margin(self) -> float | None:
        """The score of A's side less the mean of the other sides'. None unless it was played out."""
        if not self.scores:
            return None
        if not self.sides or self.b_moves is not None:
            return margin(self.scores, self.a_seat)
        return margin(side_scores(self.scores, self.sides), self.sides.index(self.a_seats))


@dataclass(frozen=True)
class Fixture:
    """What fixes a match's games. In each round of them, A takes each side in turn and B the others."""

    setups: Setups
    players: tuple[Player, Player]
    seed: int
    opening: int
    longest: int | None = None  # the turns after which a game is a draw
    known_sides: Sides | None = None

    @property
    def sides(self) -> Sides:
        return self.known_sides or Sides.apart(self.setups.traits.players)

    def sides_at(self, round_number: int) -> Groups:
        """The seats of each side in one round. Where the deal decides them, random games on it show them."""
        if self.sides.kind != "dealt":
            return self.sides.groups
        count, games = self.sides.round_size, []
        rng = self.trial_rng(round_number)
        for _ in range(_SIDE_ATTEMPTS):
            if scores := self.random_game(round_number, rng)[0]:
                games.append(scores)
            if len(groups := equal_seats(games)) >= count:
                groups.sort(key=len)  # if there are more than the usual sides, they are dealt out in turn
                return [sorted(itertools.chain(*groups[side::count])) for side in range(count)]
        return self.sides.groups

    def trial_rng(self, round_number: int) -> Rng:
        """A generator for the random games that show a round's sides. It differs from the opening's."""
        return Rng(round_seeds(self.seed, round_number).opening + 1)

    def random_game(self, round_number: int, rng: Rng) -> tuple[list[float] | None, int]:
        """The scores and length of random play on a round's deal. One that fails or goes on has no scores."""
        moves = 0
        with seeding_global_generators(round_seeds(self.seed, round_number).global_generators):
            live = self.live(round_number)
            # A real game then meets the fault, and reports it.
            with contextlib.suppress(Exception, SystemExit):
                while moves < _LONGEST_RANDOM_GAME:
                    if live.state.is_over():
                        return validation.final_scores(live.state, live.traits), moves
                    _play_at_random(live, rng)
                    moves += 1
        return None, moves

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
                    if state.player != CHANCE:
                        left -= 1
                    _play_at_random(live, rng)
            except Exception:
                return attempt  # the game itself then meets the fault, and reports the moves to it
        return None


def _play_at_random(live: LiveGame, rng: Rng) -> None:
    live.play(
        live.outcome() if live.state.player == CHANCE else turns.random_move(live.state, live.traits, rng)
    )


def play_game(fixture: Fixture, number: int) -> MatchGame:
    """A cooperative game is played twice, once by each player in all seats, and the higher score wins."""
    own = Referee(fixture, number).run()
    if fixture.sides.kind != "together":
        return own
    if not own.scores:
        return replace(own, b_moves=[])
    other = Referee(fixture, number, a_plays=False).run()
    if not other.scores:
        return replace(other, moves=own.moves, b_moves=other.moves)
    if unequal := [one for one in (own.scores, other.scores) if not is_draw(one)]:
        raise GameError(
            f"{fixture.setups.traits.name} was taken for a cooperative game, since its seats shared one "
            f"score in all trial games, but game {number + 1} ended with {unequal[0]}. Give partners the "
            "same score. If the seats are rivals, score each one's lead, and set zero_sum = True."
        )
    scores = [own.scores[0], other.scores[0]]
    return replace(own, scores=scores, points=win_share(scores, 0), b_moves=other.moves)


class _LeavingError(Exception):
    """A seat ends the game early: it forfeits for `reason`, or resigns if there is none."""

    def __init__(self, seat: int, reason: str | None = None) -> None:
        self.seat, self.reason = seat, reason


class Referee:
    """Runs one game. A subclass can watch it in `take_turn` and `ask`, and handle failures in `blame`."""

    def __init__(
        self, fixture: Fixture, number: int, round_number: int | None = None, *, a_plays: bool = True
    ) -> None:
        self.fixture, self._number, self._seats = fixture, number, fixture.setups.traits.players
        own_round, self._a_side = divmod(number, fixture.sides.round_size)
        self.round, self._a_plays = own_round if round_number is None else round_number, a_plays
        self.seated: dict[int, Seated] = {}
        self.played: list[Any] = []
        self.length = 0  # in turns, of which chance takes none
        self._names: list[str] = []

    def run(self) -> MatchGame:
        sides, groups = self.fixture.sides, self.fixture.sides_at(self.round)
        a_seats = groups[self._a_side] if self._a_plays else ()
        teams = None if len(groups) == self._seats else [*map(list, groups)]
        game = MatchGame(
            self._number,
            groups[self._a_side][0],
            self._names,
            scores=None,
            points=1 / sides.rivals,
            sides=teams,
        )
        self.live = self.fixture.live(self.round)
        with contextlib.ExitStack() as stack:
            try:
                self._seat_players(stack, a_seats)
                scores, dead = self._play_out()
            except _LeavingError as left:
                is_b = left.seat not in a_seats
                forfeit = left.reason and f"{'B' if is_b else 'A'} {left.reason}"
                return replace(game, points=float(is_b), forfeit=forfeit, resigned=not forfeit)
        if scores is None:
            return replace(game, unfinished=True)
        return replace(
            game, scores=scores, points=win_share(side_scores(scores, groups), self._a_side), dead=dead
        )

    def _seat_players(self, stack: contextlib.ExitStack, a_seats: Container[int]) -> None:
        *seeds, views_seed = game_seeds(self.fixture.seed, self._number, self._seats + 1)
        self._rng = Rng(views_seed)
        if self.live.state.is_over():
            return
        a_first = sorted(range(self._seats), key=lambda seat: seat not in a_seats)
        for seat, seed in zip(a_first, seeds, strict=True):
            player = self.fixture.players[0 if seat in a_seats else 1]
            try:
                seated = player.seat(self.live.view(seat, self._rng), seed, seat)
            except ForfeitError as error:
                raise _LeavingError(seat, str(error)) from None
            self.seated[seat] = stack.enter_context(contextlib.closing(seated))
            seated.attend(self.live)

    def _play_out(self) -> tuple[list[float] | None, list[str]]:
        """The scores, or None if the game is stopped as too long, and the dead stones."""
        state, traits = self.live.state, self.live.traits
        self._opening, self._opening_left = self.fixture.opening_rng(self.round), self.fixture.opening
        # With `longest`, only a chain of chance can be endless, so that count starts again at each turn.
        counted_from = 0
        try:
            while not state.is_over():
                turn = validation.turn_of(state, traits)
                if turn != Turn.CHANCE and self.length == self.fixture.longest:
                    return None, []
                if len(self.played) - counted_from == validation.LONGEST_GAME:
                    raise validation.endless(traits.name, state.player)
                if turn == Turn.CHANCE:
                    self._play(self.live.outcome())
                else:
                    self.take_turn(turn)
                    self.length += 1
                    counted_from = len(self.played) if self.fixture.longest else 0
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
        if live.traits.hidden:
            return
        for seat, player in self.seated.items():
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
