"""Short matches at equal time, by which learning chooses a mix and tells how strong its model is."""

import concurrent.futures as futures
import itertools
import threading
import time
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from playout.api.live_game import has_luck
from playout.api.model.model import Model, Strength
from playout.arena import statistics
from playout.arena.players import Searching
from playout.arena.referee import Fixture, Referee
from playout.arena.setups import Setups
from playout.contract.game import Game
from playout.contract.validation import Turn

_WANTED_GAMES = 60
_QUICKEST_MOVE, _SLOWEST_MOVE = 0.001, 0.01
_DOUBT = 0.25  # two-sided. A change that is no better is let through once in eight times, and costs little


class _Referee(Referee):
    stopped: threading.Event

    def take_turn(self, turn: Turn) -> None:
        if self.stopped.is_set():
            raise futures.CancelledError
        super().take_turn(turn)

    def blame(self, seat: int, error: BaseException, reason: str | None = None) -> BaseException:
        """Both players are searches, so a failure is the game's."""
        return error


@dataclass
class Judge:
    state: Game
    pool: futures.Executor
    threads: int
    seed: int

    def prefers(self, challenger: Model, holder: Model, seconds: float, length: float) -> bool:
        """`length` is the number of moves in a game."""
        rounds, _ = self._play(challenger, holder, seconds, length)
        return statistics.mean_interval([own - other for own, other in rounds], _DOUBT)[0] > 0

    def strength(self, model: Model, seconds: float, length: float) -> Strength:
        rounds, each = self._play(model, None, seconds, length)
        (own, other), seats = zip(*rounds, strict=True), self.state.players
        if seats == 1:
            gain = statistics.mean_interval([one - baseline for one, baseline in rounds])
            return Strength(len(rounds), each, fmean(own), fmean(other), None, gain)
        low, high = (statistics.elo(share, seats) for share in statistics.score_interval(own))
        elo = statistics.elo(fmean(own), seats)
        return Strength(seats * len(rounds), each, fmean(own), 1 / seats, elo, (low, high))

    def _play(
        self, a: Model, b: Model | None, seconds: float, length: float
    ) -> tuple[list[tuple[float, float]], float]:
        """For about so long. Gives what each round was worth to A and to B, and the time of a move."""
        each = min(max(seconds * self.threads / (_WANTED_GAMES * length), _QUICKEST_MOVE), _SLOWEST_MOVE)
        one, other = (Searching({"seconds": each}, {"evaluator": model}, None) for model in (a, b))
        self.seed += 1
        setups, seats = Setups(self.state, self.seed), self.state.players
        opening = 0 if has_luck(setups.traits) or seats == 1 else 2
        fixtures = [Fixture(setups, players, self.seed, opening) for players in ((one, other), (other, one))]
        stopped, numbers, rounds = threading.Event(), itertools.count(), list[tuple[float, float]]()

        def game(fixture: Fixture, number: int) -> Any:
            referee = _Referee(fixture, number)
            referee.stopped = stopped
            return referee.run()

        def play_rounds(deadline: float) -> None:
            while (number := next(numbers)) < 2 or time.perf_counter() < deadline:
                if seats == 1:
                    rounds.append((game(fixtures[0], number).scores[0], game(fixtures[1], number).scores[0]))
                else:
                    points = fmean(game(fixtures[0], seats * number + seat).points for seat in range(seats))
                    rounds.append((points, 1 / seats))

        for player in (one, other):
            player.seat(self.state, 0, 0)  # whatever has to be compiled is not on the match's clock
        jobs = [self.pool.submit(play_rounds, time.perf_counter() + seconds) for _ in range(self.threads)]
        try:
            for job in futures.as_completed(jobs):
                job.result()
        finally:
            stopped.set()
            futures.wait(jobs)
        return rounds, each
