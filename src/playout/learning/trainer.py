"""Trains one network by self-play. Each thread changes its own copy, and they are merged after each round."""

import concurrent.futures as futures
import math
import statistics
import time
from typing import Any

import numpy as np

from playout.api.live_game import has_luck
from playout.contract.errors import ModelError
from playout.contract.inputs import MOST_TOKENS, Reading
from playout.contract.validation import MOST_MOVES
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.rules import CompiledRules
from playout.engine.driver.kernel import native
from playout.engine.driver.weights import Guide, Reader, Scaling, Weights, Words, reserved_rows
from playout.engine.network import training
from playout.engine.network.layers import BIAS, FIRST_UNIT, UNITS, UNKNOWN_MOVE, Rates, Sample, head_size
from playout.engine.network.training import STRETCH, LearnerState
from playout.learning.model import Model, Tuning, declared_by
from playout.learning.survey import Survey
from playout.native.region import CACHE_LINE, Region
from playout.native.structs import address_of

MOST_ROWS = 16_384
_ROUND_SECONDS = 0.05  # between merges
_SLICE_SECONDS = 0.005  # between a thread's looks at the clock
_SAMPLES = 20_000  # that each thread keeps
_MOST_SAMPLE_MOVES = 400
_UNBOUNDED = 1e300
_FIRST_SPREAD = 0.05  # the standard deviation of the initial weights
_LARGEST_SCORE = 1e100  # and its inverse the least. Sums of their squares must fit in a float
# Chosen by matches, in games of several kinds.
_RATE, _LAST_RATE = 0.008, 0.05  # the first learning rate, and the share of it that is left at the end
_WIDE_RATE, _NARROW_RATE, _HEAD_RATE = 16.0, 0.1, 0.02  # times `_RATE`. The first is for a single token
_MOVE_WEIGHT = 0.2  # of the priors' loss, beside that of the values
_TRACE = 0.6  # the lambda of TD(lambda)
_RANDOM_MOVES = 2.0  # uniformly random moves in a game
_VARIED_SHARE = 0.1  # the share of moves that are drawn by their values
_FEWEST_REPLAYS, _MOST_REPLAYS = 2.0, 24.0  # steps of learning for each sample
_SECONDS_A_WEIGHT = 3e-10  # roughly what a step of learning takes for each weight that it changes
_AVERAGED_SHARE = 0.04  # of the rounds so far, over which the weights of a model are averaged


class _Learner:
    """One thread's game, samples and copy of the weights."""

    def __init__(self, rules: CompiledRules, guide: Guide, found: Survey, seed: int) -> None:
        self.rules, self.weights, players = rules, guide.weights, rules.traits.players
        self.machine = rules.walker(seed)
        assert isinstance(self.machine, Machine)
        self.machine.keep_start()
        self._reader = Reader(guide, self.machine.cursor)
        self._reader.inputs.in_describe = self.machine.cursor.skips_priors = True
        self.rates = Rates()
        own = self.state = LearnerState(lowest=math.inf, highest=-math.inf, room=_SAMPLES, opening=1)
        own.cursor, own.numbers, own.rates = self.machine.cursor, self._reader.numbers, self.rates
        own.most_moves = min(2 * found.widest, _MOST_SAMPLE_MOVES)
        sizes = {"options": MOST_MOVES * players, "shares": MOST_MOVES, "codes": MOST_MOVES}
        sizes |= dict.fromkeys(("expected", "gains"), 2 * STRETCH * players)
        self._regions = [Region(8 * sum(sizes.values()) + len(sizes) * CACHE_LINE)]
        for name, words in sizes.items():
            setattr(own, name, self._regions[0].allocate(8 * words))
        self._slice = 1

    def make_room(self, tokens: int) -> None:
        """Allocate the ring of samples, each with room for up to `tokens` tokens."""
        own = self.state
        own.most_rows = min(tokens, MOST_TOKENS + 1)
        sizes = {"rows": own.most_rows, "targets": self.rules.traits.players}
        sizes |= dict.fromkeys(("move_rows", "shares"), own.most_moves)
        self._samples = np.zeros(_SAMPLES, np.dtype(Sample))
        self._regions.append(Region(8 * sum(sizes.values()) * _SAMPLES))
        addresses = self._regions[-1].address + 8 * sum(sizes.values()) * np.arange(_SAMPLES)
        for name, words in sizes.items():
            self._samples[f"_{name}"], addresses = addresses, addresses + 8 * words
        own.samples = self._samples.ctypes.data

    def play(self, moves: int) -> None:
        native(training.run)(address_of(self.state), moves)
        if not self.machine.cursor.fault:
            return
        if self.rules.usage.alarm.value and not self.machine.error:  # type: ignore[attr-defined]
            lines = "".join(f"\n{line}" for line in self.rules.ways_out())
            raise ModelError(
                f"{self.rules.traits.name} runs only in the interpreter, too slowly to learn.{lines}"
            )
        self.rules.explain(self.machine)

    def play_until(self, deadline: float) -> None:
        while (started := time.perf_counter()) < deadline:
            self.play(self._slice)
            self._slice = max(int(self._slice * min(_SLICE_SECONDS / (time.perf_counter() - started), 2)), 1)


class Trainer:
    def __init__(
        self, rules: CompiledRules, found: Survey, seeds: list[int], start: Model | tuple[Reading, int]
    ) -> None:
        """`start` is a model to go on from, or a new network's way to read positions and its width."""
        self._rules, self._found, traits = rules, found, rules.traits
        self.reading, width = (start._reading, start._table.shape[1]) if isinstance(start, Model) else start
        table, heads = _first_weights(traits.players, width, np.random.default_rng(seeds[0] % 2**63))
        tokens = np.zeros(reserved_rows(traits.players))
        self._scaling, self._earlier_games = self._first_scaling(), 0
        if isinstance(start, Model):
            table = np.concatenate([start._table, table[len(start._table) :]])
            tokens, heads, self._scaling = start._tokens, np.array(start._heads), start._scaling
            self._earlier_games = start.games
        self._words = Words(tokens, traits.players, len(table))
        self._merged, self._averaged = [table, heads], [table.copy(), heads.copy()]
        self._learners = [
            _Learner(rules, Guide(self._new_weights(), self.reading), found, seed) for seed in seeds
        ]
        self._rounds, self.length, self._counted = 0, found.decisions, (0, 0)
        self._replays, most_tokens = _FEWEST_REPLAYS, self._count_tokens()
        self.is_cut_short = most_tokens > MOST_TOKENS  # positions are too large to be read whole
        for learner in self._learners:
            learner.make_room(2 * most_tokens + 32)

    def _new_weights(self) -> Weights:
        return Weights(
            self._words, self._merged[0], self._merged[1], self._rules.traits.zero_sum, self._scaling
        )

    def _first_scaling(self) -> Scaling:
        traits, scores = self._rules.traits, self._found.scores
        if (largest := max(map(abs, scores))) and not 1 / _LARGEST_SCORE < largest < _LARGEST_SCORE:
            raise ModelError(
                f"{traits.name} has scores such as {largest:.3g}, too extreme to learn. "
                "Have score() give them in another unit, or their logarithm."
            )
        mean = 0.0 if traits.zero_sum else statistics.fmean(scores)
        scale = statistics.pstdev(scores, mean) or abs(mean) or 1.0
        return Scaling(mean, scale, *self._bounds(min(scores), max(scores)))

    def _bounds(self, lowest: float, highest: float) -> tuple[float, float]:
        """Values stay within the scores seen, unless those are bound to grow with skill."""
        traits = self._rules.traits
        if traits.score_range or traits.running_score or traits.players == 1:
            return traits.score_range or (-_UNBOUNDED, _UNBOUNDED)
        return (min(lowest, -highest), max(highest, -lowest)) if traits.zero_sum else (lowest, highest)

    def _count_tokens(self) -> int:
        """The most tokens that a position has in a few random games. It also notes their mean."""
        learner = _Learner(self._rules, Guide(self._learners[0].weights, self.reading), self._found, 0)
        learner.make_room(MOST_TOKENS + 1)
        learner.state.random_share = 1.0
        learner.play(min(int(4 * self._found.decisions), 500))
        counts = learner._samples["count"]
        self._usual_tokens = float(counts[counts > 0].mean())
        return int(counts.max())

    @property
    def games(self) -> int:
        return self._earlier_games + sum(learner.state.games for learner in self._learners)

    def _moves(self) -> int:
        return sum(learner.state.made for learner in self._learners)

    def train(self, pool: futures.Executor, done: float) -> None:
        """Train for one round on every thread. `done` is the share of the training that is over."""
        self._set_rates(done)
        deadline, moves = time.perf_counter() + _ROUND_SECONDS, self._moves()
        jobs = [pool.submit(learner.play_until, deadline) for learner in self._learners]
        try:
            for job in jobs:
                job.result()
        finally:
            futures.wait(jobs)
        # Learning gets about as much time as playing, so the positions of a slow game are used more often.
        step = _SECONDS_A_WEIGHT * (self._usual_tokens + 2 * UNITS) * self._merged[0].shape[1]
        playing = _ROUND_SECONDS * len(jobs) / max(self._moves() - moves, 1) / step - self._replays
        self._replays += 0.1 * (min(max(playing, _FEWEST_REPLAYS), _MOST_REPLAYS) - self._replays)
        self._merge()

    def train_by_moves(self, moves: int, done: float) -> None:
        """As `train`, but the seeds fix the result."""
        self._set_rates(done)
        for learner in self._learners:
            learner.play(moves)
        self._merge()

    def _set_rates(self, done: float) -> None:
        traits, rate = self._rules.traits, _RATE * (1 - (1 - _LAST_RATE) * done)
        is_lucky = has_luck(traits)
        for learner in self._learners:
            own, rates = learner.state, learner.rates
            rates.narrow, rates.head, rates.moves = _NARROW_RATE * rate, _HEAD_RATE * rate, _MOVE_WEIGHT
            rates.wide = _WIDE_RATE * rate / math.sqrt(self._usual_tokens)
            own.trace, own.draws = _TRACE, 3 * traits.stochastic
            own.replays = self._replays
            # Luck already varies the games, so they need fewer exploring moves.
            own.random_share = min(_RANDOM_MOVES / self.length / (4 if is_lucky else 1), 0.25)
            own.varied_share = _VARIED_SHARE * (not is_lucky)
            own.opening = 1 if is_lucky else 1 + int(min(self.length / 4, 10))

    def _merge(self) -> None:
        """Give every thread the mean of all their weights. A larger step overshoots with many threads."""
        size, copies = self._words.record.size, [learner.weights for learner in self._learners]
        self._rounds += 1
        share = min(1 / (_AVERAGED_SHARE * self._rounds), 1)
        for merged, averaged, own in (
            (self._merged[0][:size], self._averaged[0][:size], [copy.table[:size] for copy in copies]),
            (self._merged[1], self._averaged[1], [copy.heads for copy in copies]),
        ):
            merged[:] = sum(own) / len(own)
            averaged += share * (merged - averaged)
        if not np.abs(self._merged[1]).max() < 1e5:
            raise ModelError(f"learning {self._rules.traits.name} has diverged; are its scores very uneven?")
        self._follow_scores()
        for copy in copies:
            copy.table[:size], copy.heads[:] = self._merged[0][:size], self._merged[1]
            copy.rescale(self._scaling)

    def _follow_scores(self) -> None:
        """Keep the outputs near 1 as the scores grow, with no change to the values that they stand for."""
        states, old = [learner.state for learner in self._learners], self._scaling
        games, plies = (sum(getattr(own, name) for own in states) for name in ("games", "finished_plies"))
        if games > self._counted[0] + 10:
            self.length = max((plies - self._counted[1]) / (games - self._counted[0]), 1)
            self._counted = games, plies
        bounds = self._bounds(
            min(old.lowest, *(own.lowest for own in states)),
            max(old.highest, *(own.highest for own in states)),
        )
        mean, scale, count = old.mean, old.scale, sum(own.targets for own in states)
        if count >= 2000 and games:
            mean += (
                0.1 * (sum(own.total for own in states) / count - mean) * (not self._rules.traits.zero_sum)
            )
            spread = sum(own.squares - 2 * mean * own.total for own in states) / count + mean * mean
            # The scale has a floor: good play may always score the same, while mistakes still cost as much.
            scale = max(scale + 0.1 * (math.sqrt(max(spread, 0)) - scale), self._first_scaling().scale / 2)
            for own in states:
                own.total = own.squares = own.targets = 0
        for heads in (self._merged[1], self._averaged[1]):
            outputs = heads[:, UNITS:].reshape(len(heads), -1, UNITS + 1) * (old.scale / scale)
            outputs[:, :, -1] += (old.mean - mean) / scale
            heads[:, UNITS:] = outputs.reshape(len(heads), -1)
        only_gains = self._rules.traits.running_score and games and not any(own.falls for own in states)
        self._scaling = Scaling(mean, scale, *bounds, 0.0 if only_gains else -_UNBOUNDED)

    def model(self, tuning: Tuning) -> Model:
        traits, size = self._rules.traits, self._words.record.size
        arrays = self._words.tokens[:size].copy(), self._averaged[0][:size].copy(), self._averaged[1].copy()
        described = declared_by(traits), self._found.invariants, self.reading
        return Model(traits.name, self.games, None, *described, tuning, self._scaling, *arrays)


def _first_weights(players: int, width: int, rng: np.random.Generator) -> tuple[Any, Any]:
    table = _FIRST_SPREAD * rng.standard_normal((MOST_ROWS, width), np.float32)
    units = slice(FIRST_UNIT, reserved_rows(players))
    table[UNKNOWN_MOVE], table[BIAS] = 0, 0.05
    table[units] = table[units] / _FIRST_SPREAD * math.sqrt(2 / width)  # He initialisation
    heads = 0.5 * rng.standard_normal((players + 1, head_size(players)))
    heads[:, :UNITS] = heads[:, 2 * UNITS :: UNITS + 1] = 0
    return table, heads
