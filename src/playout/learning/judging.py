"""Short matches at equal time, by which learning chooses its search settings and measures its model."""

import concurrent.futures as futures
import itertools
import threading
import time
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from playout.arena import statistics
from playout.arena.players import SearchPlayer
from playout.arena.referee import Fixture, Referee
from playout.arena.scouting import find_sides
from playout.arena.setups import Setups, Start
from playout.arena.sides import Sides
from playout.contract.game import Game
from playout.contract.validation import LONGEST_GAME, Turn
from playout.learning.model import Model, Strength
from playout.learning.survey import Survey

_WANTED_GAMES, _WANTED_FOR_CHOICE = 60, 240  # moves are made quick enough for these, if they can be
_TICK_SECONDS = 0.25
_QUICKEST_MOVE, _SLOWEST_MOVE = 0.001, 0.01
_CLEAR_DOUBT = 0.002  # for ending a match early, which is asked after each round
_DOUBT = 0.25  # two-sided. A change that is no better is let through once in eight times, and costs little
# Fewer rounds mean long games, where a wrong change costs much, so it needs a clearer lead.
_FEW_ROUNDS, _DOUBT_AFTER_FEW = 8, 0.025
_MANY_ROUNDS, _DOUBT_AFTER_MANY = 40, 0.75  # with more, it costs so little that a slight lead will do
_HARMLESS = 0.02  # a model may lose this share of the points, or alone of the range of the scores
# A game is cut off once it has taken the whole match's time, and is longer than both of these.
_LEAST_MOVES, _LEAST_RANDOM_GAMES = 1000, 10


class _UnfinishedError(Exception):
    """Good play may go on for ever where random play does not."""


class _Referee(Referee):
    def __init__(self, fixture: Fixture, number: int, stopped: threading.Event, longest: int) -> None:
        super().__init__(fixture, number)
        self._stopped, self._longest, self._turns = stopped, longest, 0

    def take_turn(self, turn: Turn) -> None:
        if self._stopped.is_set():
            raise futures.CancelledError
        if self._turns == self._longest or len(self.played) > LONGEST_GAME // 2:
            raise _UnfinishedError
        super().take_turn(turn)
        self._turns += 1

    def blame(self, seat: int, error: BaseException, reason: str | None = None) -> BaseException:
        """Both players are searches, so a failure is the game's."""
        return error


class _Match(NamedTuple):
    rounds: list[tuple[float, float]]  # each round's worth to A and to B
    move_seconds: float
    unfinished: int


def _lead(rounds: list[tuple[float, float]], doubt: float) -> tuple[float, float]:
    """The confidence interval of A's mean lead over B."""
    return statistics.mean_interval([own - other for own, other in rounds], doubt)


def _doubt_after(rounds: int) -> float:
    if rounds < _FEW_ROUNDS:
        return _DOUBT_AFTER_FEW
    return _DOUBT if rounds < _MANY_ROUNDS else _DOUBT_AFTER_MANY


def _is_clear(rounds: list[tuple[float, float]]) -> bool:
    low, high = _lead(rounds, _CLEAR_DOUBT)
    return low > 0 or high < 0


class Judge:
    def __init__(
        self,
        start: Start,
        seats: int,
        found: Survey,
        pool: futures.Executor,
        threads: int,
        seed: int,
        tick: Callable[[], None],
    ) -> None:
        """`tick` is called now and then during a match."""
        self._start, self._seats, self._found, self._seed, self._tick = start, seats, found, seed, tick
        self._pool, self._threads = pool, threads
        self._sides: Sides | None = None  # found before the first match
        self.compiling_seconds = 0.0  # before the matches, which is not on their clock

    @property
    def _round_size(self) -> int:
        """The number of sides. With one, alone or as a team, each player plays it and the scores compare."""
        return self._sides.round_size if self._sides else self._seats

    def can_tell(self, seconds: float, length: float) -> bool:
        """Whether a match of about that time has enough rounds to show anything."""
        return _FEW_ROUNDS * max(self._round_size, 2) * length * _QUICKEST_MOVE <= 2 * seconds * self._threads

    def prefers(
        self, challenger: Model, holder: Model, seconds: float, length: float, *, clearly: bool = False
    ) -> bool:
        """Whether the challenger beats the holder in a match. `length` is the number of moves in a game."""
        rounds = self._play(challenger, holder, seconds, length, may_stop=True).rounds
        if clearly:
            return len(rounds) >= _FEW_ROUNDS and _lead(rounds, _CLEAR_DOUBT)[0] > 0
        return _lead(rounds, _doubt_after(len(rounds)))[0] > 0

    def measure(self, model: Model, seconds: float, length: float, *, doubted: bool) -> tuple[Strength, bool]:
        """A match against the search without the model, and whether searches should use the model.

        A `doubted` one has to show that it does no harm. Any other is used unless it is shown to.
        """
        match = self._play(model, None, seconds, length, may_stop=False)
        by_score = self._round_size == 1
        scores = [*self._found.scores, *itertools.chain(*match.rounds)] if by_score else [0, 1]
        if doubted and len(match.rounds) < _FEW_ROUNDS:
            leads = [own - other for own, other in match.rounds]
            return self._strength(match), (fmean(leads) if by_score else min(leads)) > 0
        lead = _lead(match.rounds, _DOUBT)[0] if doubted else _lead(match.rounds, statistics.DOUBT)[1]
        return self._strength(match), lead >= -_HARMLESS * (max(scores) - min(scores))

    def _strength(self, match: _Match) -> Strength:
        rounds, move_seconds, unfinished = match
        (own, other), sides = zip(*rounds, strict=True), self._round_size
        if sides == 1:
            gain = _lead(rounds, statistics.DOUBT)
            return Strength(len(rounds), move_seconds, fmean(own), fmean(other), None, gain, unfinished)
        low, high = (statistics.elo(share, sides) for share in statistics.score_interval(own))
        elo = statistics.elo(fmean(own), sides)
        return Strength(
            sides * len(rounds), move_seconds, fmean(own), 1 / sides, elo, (low, high), unfinished
        )

    def _play(self, a: Model, b: Model | None, seconds: float, length: float, *, may_stop: bool) -> _Match:
        """Play A against B for about `seconds`, or if it `may_stop`, until one is clearly the better.

        If B is None, it is a search without a model.
        """
        affordable = seconds * self._threads / ((_WANTED_FOR_CHOICE if may_stop else _WANTED_GAMES) * length)
        move_seconds = min(max(affordable, _QUICKEST_MOVE), _SLOWEST_MOVE)
        longest = int(max(seconds / move_seconds, _LEAST_MOVES, _LEAST_RANDOM_GAMES * self._found.decisions))
        one, other = (SearchPlayer({"seconds": move_seconds}, {"evaluator": model}, None) for model in (a, b))
        self._seed += 1
        setups = Setups(self._start, self._seed)
        started = time.perf_counter()
        for player in (one, other):
            player.seat(setups.first, 0, 0)
        self.compiling_seconds += time.perf_counter() - started
        self._sides = self._sides or self._find_sides(setups, a, b)
        sides = self._round_size
        fixtures = [
            Fixture(setups, players, self._seed, setups.usual_opening, known_sides=self._sides)
            for players in ((one, other), (other, one))
        ]
        stopped, numbers = threading.Event(), itertools.count()
        rounds, unfinished = list[tuple[float, float]](), list[int]()

        def worth(fixture: Fixture, number: int) -> float:
            """To the fixture's first player: its score if there is one side, or else its points."""
            referee = _Referee(fixture, number, stopped, longest)
            try:
                game = referee.run()
            except _UnfinishedError:
                unfinished.append(number)
                return self._unfinished_worth(referee.live.state, setups.traits.running_score)
            return game.scores[0] if sides == 1 and game.scores else game.points

        def play_rounds(deadline: float) -> None:
            while (number := next(numbers)) < 2 or time.perf_counter() < deadline:
                if may_stop and len(rounds) >= _FEW_ROUNDS and _is_clear([*rounds]):
                    return
                if sides == 1:
                    rounds.append((worth(fixtures[0], number), worth(fixtures[1], number)))
                else:
                    points = fmean(worth(fixtures[0], sides * number + side) for side in range(sides))
                    rounds.append((points, 1 / sides))

        jobs, deadline = list[futures.Future[None]](), time.perf_counter() + seconds
        try:
            for _ in range(self._threads):
                jobs.append(self._pool.submit(play_rounds, deadline))
            waiting = set(jobs)
            while waiting:
                done, waiting = futures.wait(waiting, _TICK_SECONDS)
                for job in done:
                    job.result()
                self._tick()
        finally:
            stopped.set()
            futures.wait(jobs)
        return _Match(rounds, move_seconds, len(unfinished))

    def _find_sides(self, setups: Setups, a: Model, b: Model | None) -> Sides:
        """Where random games leave a doubt, the players try a few at their quickest."""
        one, other = (
            SearchPlayer({"seconds": _QUICKEST_MOVE}, {"evaluator": model}, None) for model in (a, b)
        )
        fixture = Fixture(setups, (one, other), self._seed, setups.usual_opening)
        # In this thread, a signal to exit would be taken for a failure of the trial game.
        return self._pool.submit(find_sides, fixture, map).result()

    def _unfinished_worth(self, state: Game, running_score: bool) -> float:
        if self._round_size > 1:
            return 1 / self._round_size
        return float(state.score(0)) if running_score else min(self._found.scores)
