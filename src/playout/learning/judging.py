"""Short matches at equal time, by which learning chooses its search settings and measures its model."""

import concurrent.futures as futures
import dataclasses
import itertools
import threading
import time
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from playout.arena import statistics
from playout.arena.players import SearchPlayer
from playout.arena.referee import Fixture, Referee
from playout.arena.setups import Setups
from playout.contract.fingerprints.invariants import invariants_of, shared
from playout.contract.game import Game
from playout.contract.validation import LONGEST_GAME, Turn
from playout.learning.model import Model, Strength
from playout.learning.survey import Survey

_WANTED_GAMES = 60
_TICK_SECONDS = 0.25
_QUICKEST_MOVE, _SLOWEST_MOVE = 0.001, 0.01
_DOUBT = 0.25  # two-sided. A change that is no better is let through once in eight times, and costs little
_FEW_ROUNDS = 8  # fewer mean long games, where a wrong change costs much, so it needs a clearer lead
# A game is cut off once it has taken the whole match's time, and is longer than both of these.
_LEAST_MOVES, _LEAST_RANDOM_GAMES = 1000, 10


class _UnfinishedError(Exception):
    """Good play may go on for ever where random play does not."""


class _Referee(Referee):
    def __init__(self, fixture: Fixture, number: int, stopped: threading.Event, longest: int) -> None:
        super().__init__(fixture, number)
        self._stopped, self._longest, self._turns = stopped, longest, 0
        self.invariants = invariants_of(fixture.setups.first)

    def take_turn(self, turn: Turn) -> None:
        if self._stopped.is_set():
            raise futures.CancelledError
        if self._turns == self._longest or len(self.played) > LONGEST_GAME // 2:
            raise _UnfinishedError
        super().take_turn(turn)
        self._turns, self.invariants = (
            self._turns + 1,
            shared(self.invariants, invariants_of(self.live.state)),
        )

    def blame(self, seat: int, error: BaseException, reason: str | None = None) -> BaseException:
        """Both players are searches, so a failure is the game's."""
        return error


class _Match(NamedTuple):
    rounds: list[tuple[float, float]]  # each round's worth to A and to B
    move_seconds: float
    unfinished: int


class Judge:
    def __init__(
        self,
        state: Game,
        found: Survey,
        pool: futures.Executor,
        threads: int,
        seed: int,
        tick: Callable[[], None],
    ) -> None:
        """`tick` is called now and then during a match."""
        self._state, self._found, self._pool, self._threads, self._seed = state, found, pool, threads, seed
        self._tick, self._invariants, self._lock = tick, found.invariants, threading.Lock()

    def fitted(self, model: Model) -> Model:
        """The model, with invariants that also hold in the matches, which go where random play may not."""
        return dataclasses.replace(model, _invariants=shared(model._invariants, self._invariants))

    def prefers(self, challenger: Model, holder: Model, seconds: float, length: float) -> bool:
        """Whether the challenger beats the holder in a match. `length` is the number of moves in a game."""
        rounds = self._play(challenger, holder, seconds, length).rounds
        leads = [own - other for own, other in rounds]
        return statistics.mean_interval(leads, _DOUBT if len(leads) >= _FEW_ROUNDS else _DOUBT / 10)[0] > 0

    def strength(self, model: Model, seconds: float, length: float) -> Strength:
        rounds, move_seconds, unfinished = self._play(model, None, seconds, length)
        (own, other), seats = zip(*rounds, strict=True), self._state.players
        if seats == 1:
            gain = statistics.mean_interval([one - baseline for one, baseline in rounds])
            return Strength(len(rounds), move_seconds, fmean(own), fmean(other), None, gain, unfinished)
        low, high = (statistics.elo(share, seats) for share in statistics.score_interval(own))
        elo = statistics.elo(fmean(own), seats)
        return Strength(
            seats * len(rounds), move_seconds, fmean(own), 1 / seats, elo, (low, high), unfinished
        )

    def _play(self, a: Model, b: Model | None, seconds: float, length: float) -> _Match:
        """Play A against B for about `seconds`. If B is None, it is a search without a model."""
        affordable = seconds * self._threads / (_WANTED_GAMES * length)
        move_seconds = min(max(affordable, _QUICKEST_MOVE), _SLOWEST_MOVE)
        longest = int(max(seconds / move_seconds, _LEAST_MOVES, _LEAST_RANDOM_GAMES * self._found.decisions))
        # The models get no invariants to check, since these games may show that some do not hold.
        models = (model and dataclasses.replace(model, _invariants={}) for model in (a, b))
        one, other = (SearchPlayer({"seconds": move_seconds}, {"evaluator": model}, None) for model in models)
        self._seed += 1
        setups, seats = Setups(self._state, self._seed), self._state.players
        opening = setups.usual_opening
        fixtures = [Fixture(setups, players, self._seed, opening) for players in ((one, other), (other, one))]
        stopped, numbers = threading.Event(), itertools.count()
        rounds, unfinished = list[tuple[float, float]](), list[int]()

        def worth(fixture: Fixture, number: int) -> float:
            """To the fixture's first player: its score if it is alone, or else its share of the point."""
            referee = _Referee(fixture, number, stopped, longest)
            try:
                game = referee.run()
            except _UnfinishedError:
                unfinished.append(number)
                return self._unfinished_worth(referee.live.state, setups.traits.running_score)
            finally:
                with self._lock:
                    self._invariants = shared(self._invariants, referee.invariants)
            return game.scores[0] if seats == 1 and game.scores else game.points

        def play_rounds(deadline: float) -> None:
            while (number := next(numbers)) < 2 or time.perf_counter() < deadline:
                if seats == 1:
                    rounds.append((worth(fixtures[0], number), worth(fixtures[1], number)))
                else:
                    points = fmean(worth(fixtures[0], seats * number + seat) for seat in range(seats))
                    rounds.append((points, 1 / seats))

        for player in (one, other):
            player.seat(self._state, 0, 0)  # whatever has to be compiled is not on the match's clock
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

    def _unfinished_worth(self, state: Game, running_score: bool) -> float:
        if state.players > 1:
            return 1 / state.players
        return float(state.score(0)) if running_score else min(self._found.scores)
