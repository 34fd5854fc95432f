"""Trains one network by self-play, on any number of threads. `engine/network/training.py` has their loop."""

import concurrent.futures as futures
import math
import statistics
import time

import numpy as np

from playout.api.live_game import has_luck
from playout.contract.inputs import MOST_TOKENS, Reading
from playout.engine.driver.weights import address_of_array
from playout.engine.network.targets import PlaySettings
from playout.engine.network.training import TASK_SAMPLES, Tasks
from playout.learning.learner import KEPT_STARTS, Learner
from playout.learning.model import Model, Tuning, declared_by
from playout.learning.parameters import Parameters
from playout.learning.scaling import first_scaling, follow_scores
from playout.learning.starts import PreparedStart, Starts
from playout.learning.survey import Survey
from playout.native.structs import address_of
from playout.native.vectors import BLOCK

_ROUND_SECONDS = 0.1  # between Python's turns
_SETUP_SHARE = 0.2  # of a round, in which new setups are made
_MOST_SAMPLE_MOVES = 400
_SAMPLE_MEMORY = 256 << 20  # for all threads
_REHEARSALS, _REHEARSED_MOVES = 6, 200
_GAMES_FOR_LENGTH = 10  # the length of a game is measured anew after more than this many

# Matches in Othello and Connect Four chose the rates, the batch and the exploration; the growth is a guess.
# `work` is seconds, summed over the threads.
_USUAL_WORK, _USUAL_WIDTH, _WIDEST = 240, 256, 1024  # the width grows as the fourth root of the work
_USUAL_BATCH = 1024  # and the samples of a step as its power of 2/3
_KEPT_BATCHES = 256  # the samples that are kept, in steps
_RATE, _LAST_RATE = 0.002, 0.01  # the first learning rate, and the share of it that is left at the end
_TRACE = 0.8  # the lambda of TD(lambda)
_RANDOM_MOVES, _RANDOM_MOVES_WITH_LUCK = 2.0, 0.5  # uniformly random moves in a game
_MOST_RANDOM_SHARE = 0.25  # of its moves
_OPENING_SHARE, _LONGEST_OPENING = 0.25, 10  # a game without luck begins with at most so many more
_DRAWS = 3  # how often a stochastic move is played to value it
_VARIED_SHARE = 0.3  # the share of moves that are drawn by their values
_LED_SHARE = 0.3  # of the games, which begin by following a solution if there is one
_FEWEST_REPLAYS, _MOST_REPLAYS = 1.0, 16.0  # how often a sample is learned from
_LEARNING_SHARE = 0.5  # the time for learning, beside that for playing
_STEADY_REPLAYS = 2.0  # where the clock must decide nothing
_REPLAYS_FOR_ALL_PRIORS = 8.0  # with fewer, samples are cheap, and only some teach the priors


def _width_for(work: float) -> int:
    return min(max(round(_USUAL_WIDTH * (work / _USUAL_WORK) ** 0.25 / BLOCK), 1) * BLOCK, _WIDEST)


class Trainer:
    def __init__(
        self, starts: Starts, found: Survey, seeds: list[int], start: Model | Reading, work: float
    ) -> None:
        """`start` is a model to go on from, or a new one's way to read. There is a thread for each seed."""
        self._starts, self._found, self.traits = starts, found, starts.traits
        self._rng = np.random.default_rng(seeds[0] % 2**63)
        self._scaling = first_scaling(self.traits, found.scores)
        self._least_scale, self._earlier_games, self._work = self._scaling.scale / 2, 0, 0.0
        if isinstance(start, Model):
            self._scaling, self._earlier_games, self._work = start._scaling, start.games, start._work
        self._parameters = Parameters(
            self.traits, start, _width_for(self._work + work), self._scaling, self._rng
        )
        self._weights, self._descent = self._parameters.weights, self._parameters.descent
        self.reading = self._weights.reading
        self.length = found.decisions  # the moves in a recent game
        self._counted_games = self._counted_plies = 0  # when that was last measured
        self._settings = PlaySettings(random_share=1.0, opening=1)
        counts, self._replays = self._rehearse()
        self.is_cut_short = max(counts) > MOST_TOKENS  # positions are too large to be read whole
        self._parameters.scale_to_tokens(statistics.fmean(counts))
        batch = _USUAL_BATCH * (work / _USUAL_WORK) ** (2 / 3)
        self._tasks = Tasks(sampling=math.ceil(batch / TASK_SAMPLES), descending=2 * len(seeds))
        self._learners = [self._learner(self._tasks, seed, len(seeds)) for seed in seeds]
        self._slopes = np.array([address_of(learner.slopes) for learner in self._learners], np.int64)
        self._descent.slopes, self._descent.threads = address_of_array(self._slopes), len(seeds)
        self._make_rings(max(counts), batch)

    def _make_rings(self, rows: int, batch: float) -> None:
        """`rows` is the most that a position has been seen to have."""
        room = min(2 * rows + 32, MOST_TOKENS + 1), min(2 * self._found.widest, _MOST_SAMPLE_MOVES)
        threads = len(self._learners)
        for learner in self._learners:
            learner.make_ring(*room, int(_KEPT_BATCHES * batch / threads), _SAMPLE_MEMORY // threads)

    def _learner(self, tasks: Tasks, seed: int, threads: int) -> Learner:
        learner = Learner(self._weights, self._settings, self._starts.first, seed, threads)
        learner.record.tasks, learner.record.descent = tasks, self._descent
        return learner

    def _rehearse(self) -> tuple[list[int], float]:
        """Play a few random games, and give the rows of each position, and how often to learn from one.

        Learning gets a fixed share of the time, so the positions of a slow game are used more often.
        """
        tasks = Tasks(sampling=1 << 62)
        learner, moves = self._learner(tasks, 0, 1), min(int(2 * self._found.decisions), _REHEARSED_MOVES)
        learner.make_ring(MOST_TOKENS + 1, 0, _REHEARSALS * _REHEARSED_MOVES, 1 << 62)

        def seconds_for_task(played: int) -> float:
            tasks.moves, started = played, time.perf_counter()
            learner.work(1)
            return time.perf_counter() - started

        with_play = min(seconds_for_task(moves) for _ in range(_REHEARSALS))
        without = min(seconds_for_task(0) for _ in range(_REHEARSALS))
        each_move, each_sample = (with_play - without) / moves, without / TASK_SAMPLES
        replays = _LEARNING_SHARE * each_move / each_sample
        return learner.row_counts(), min(max(replays, _FEWEST_REPLAYS), _MOST_REPLAYS)

    @property
    def games(self) -> int:
        return self._earlier_games + sum(learner.player.games for learner in self._learners)

    def train(self, pool: futures.Executor, done: float, seconds: float = _ROUND_SECONDS) -> None:
        """Train on every thread for one round, of at most `seconds`. `done` is the share that is over."""
        self._prepare(done)
        started, seconds = time.perf_counter(), min(seconds, _ROUND_SECONDS)
        jobs, fresh = [], []
        try:
            for learner in self._learners:
                jobs.append(pool.submit(learner.work, 1 << 62))
            fresh = self._starts.fresh(_SETUP_SHARE * seconds, KEPT_STARTS)
            futures.wait(jobs, started + seconds - time.perf_counter(), futures.FIRST_COMPLETED)
        finally:
            self._tasks.is_paused = True
            futures.wait(jobs)
        for job in jobs:
            job.result()
        self._work += (time.perf_counter() - started) * len(jobs)
        self._conclude(fresh)

    def train_by_steps(self, steps: int, done: float) -> None:
        """As `train`, but the learners take turns on one thread, so that the seeds fix the result."""
        self._replays = _STEADY_REPLAYS
        self._prepare(done)
        for number in range(steps * (self._tasks.sampling + self._tasks.descending)):
            self._learners[(number + self._tasks.steps) % len(self._learners)].work(1)
        self._conclude(self._starts.fresh(math.inf, len(self._learners)))

    def _prepare(self, done: float) -> None:
        is_lucky, settings = has_luck(self.traits), self._settings
        self._parameters.set_rate(_RATE * (1 - (1 - _LAST_RATE) * done))
        self._tasks.moves, self._tasks.is_paused = TASK_SAMPLES / self._replays, False
        settings.trace, settings.draws, settings.led_share = (
            _TRACE,
            _DRAWS * self.traits.stochastic,
            _LED_SHARE,
        )
        settings.prior_share = self._replays / _REPLAYS_FOR_ALL_PRIORS
        # Luck already varies the games, so they need fewer exploring moves.
        random_moves = _RANDOM_MOVES_WITH_LUCK if is_lucky else _RANDOM_MOVES
        settings.random_share = min(random_moves / self.length, _MOST_RANDOM_SHARE)
        settings.varied_share = 0.0 if is_lucky else _VARIED_SHARE
        settings.opening = 1 if is_lucky else 1 + int(min(_OPENING_SHARE * self.length, _LONGEST_OPENING))

    def _conclude(self, fresh: list[PreparedStart]) -> None:
        first, count = int(self._rng.integers(len(self._learners))), len(self._learners)
        for number in range(min(len(fresh), count)):
            self._learners[(first + number) % count].add_starts(fresh[number::count])
        players = [learner.player for learner in self._learners]
        games, plies = sum(one.games for one in players), sum(one.finished_plies for one in players)
        if games > self._counted_games + _GAMES_FOR_LENGTH:
            self.length = max((plies - self._counted_plies) / (games - self._counted_games), 1)
            self._counted_games, self._counted_plies = games, plies
        heads = self._weights.heads
        self._scaling = follow_scores(self.traits, self._scaling, self._least_scale, players, heads)
        self._weights.rescale(self._scaling)

    def model(self, tuning: Tuning) -> Model:
        """With no origin, so that it takes any position."""
        described = self.traits.name, self.games, None, declared_by(self.traits), None, self.reading
        return Model(*described, tuning, self._scaling, *self._parameters.copies(), self._work)
