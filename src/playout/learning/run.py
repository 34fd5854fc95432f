"""One run of `learn`: choose the inputs, train, tune the search's settings, and measure the model."""

import collections
import concurrent.futures as futures
import contextlib
import dataclasses
import operator
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from playout.api.live_game import searches_by_seat
from playout.api.tree import Tree
from playout.arena.setups import Setups, Start
from playout.contract.errors import GameOverError
from playout.contract.game import Game
from playout.contract.inputs import Reading
from playout.contract.traits import traits_of
from playout.learning.challenges import best_tuning, first_tuning, is_hard_to_beat
from playout.learning.judging import Judge
from playout.learning.model import POLICY_ALONE, Model, Strength, Tuning, require_learnable
from playout.learning.policy_trainer import PolicyTrainer, reading_of_views
from playout.learning.starts import Starts, over_all_deals, without_finished_setups
from playout.learning.survey import Survey, survey
from playout.learning.trainer import Trainer

# The share of the time for each kind of match: the contest between two kinds of input, a check during
# training, a challenge by other search settings, and the last measurement. None exceeds `_LONGEST_MATCH`.
_CONTEST, _CHECK, _CHALLENGE, _LAST_MATCH = 0.015, 0.01, 0.025, 0.06
_LONGEST_MATCH = 15.0
_CHECKS_AT, _TUNING_AT = (0.1, 0.4), 0.7  # shares of the time
_LEAST_FOR_TUNING = 20.0  # seconds; with fewer, only the last match is played, as others would be too short
_RESUMED_AT = 0.4  # how far along the falling learning rates a resumed model starts
_REPORT_SECONDS = 0.25
_FEWEST_ROUNDS = 40  # of training, so that the rates fall smoothly in a short run too
_SAVE_SECONDS, _SAVE_SHARE = 3.0, 0.02  # it saves that often, unless saving would take more of the time
_RARE_REWARDS = 0.5  # a puzzle has them if more than this share of its random games end with one score
_SEEKING = 0.25  # the most of the time that a plain search gets to find one


class LearningProgress(NamedTuple):
    stage: str
    share: float  # of the time
    games: int
    strength: Strength | None  # in the latest match


class LearningRun:
    def __init__(
        self,
        start: Start,
        seconds: float,
        pool: futures.Executor,
        seeds: list[int],
        resume: Model | None,
        out: str | os.PathLike[str] | None,
        report: Callable[[LearningProgress], object],
    ) -> None:
        self._seconds, self._pool, self._out, self._report = seconds, pool, out, report
        if callable(start) and not isinstance(start, Game | type):
            start = without_finished_setups(start)
        _require_learnable(start)
        start = over_all_deals(start)
        seed, work = seeds[0] % 2**31, seconds * len(seeds)
        starts = self._starts = _starts_of(start, seed, resume)
        self._state, self._traits, found = starts.sample[0], starts.traits, survey(starts.sample)
        Tree(self._state)  # compiling is not on the clock
        seeking_seconds = self._seek_rare_reward(found)
        self._trainer = trainer_for(starts, found, seeds, resume, work)
        self._is_long, self._rival = seconds >= _LEAST_FOR_TUNING, None
        has_choice = "features" in self._traits.hooks and not (resume or self._trainer.reading.viewpoint)
        if has_choice and (self._is_long or self._trainer.is_cut_short):
            with contextlib.suppress(NotImplementedError):  # an adapted game may turn out to have no features
                self._rival = Trainer(starts, found, seeds, Reading({}, from_features=True), work)
        if self._rival and self._trainer.is_cut_short and not self._rival.is_cut_short:
            self._trainer, self._rival = self._rival, self._trainer
        players = self._traits.players
        self._judge = Judge(start, players, found, pool, len(seeds), seed + 1, self._report_progress)
        self._done = _RESUMED_AT if resume else 0.0  # how far the learning rates have fallen
        self._tuning = resume._tuning if resume else first_tuning(self._state, self._traits, found.widest)
        self._is_doubted = is_hard_to_beat(self._state, self._traits, is_long=self._is_long)
        self._is_used = self._tuning.is_used and (resume is not None or not self._is_doubted)
        self._tuning = self._tuning._replace(is_used=True)
        self._checked = [resume] if resume else []  # the models that have been measured
        self._strength: Strength | None = None
        self._stage, self._started = "learning", time.perf_counter() - seeking_seconds
        self._reported, self._next_save = 0.0, _SAVE_SECONDS

    def _seek_rare_reward(self, found: Survey) -> float:
        """Search a puzzle that random play seldom gets anywhere in. Returns the seconds that this took."""
        usual_score, count = collections.Counter(found.scores).most_common(1)[0]
        started = time.perf_counter()
        if self._traits.has_solutions and count > _RARE_REWARDS * len(found.scores):
            self._report(LearningProgress("searching for a reward", 0.0, 0, None))
            found.scores.append(self._starts.seek_reward(usual_score, _SEEKING * self._seconds))
        return time.perf_counter() - started

    def _now(self) -> float:
        return time.perf_counter() - self._started - self._judge.compiling_seconds

    def _match_seconds(self, share: float) -> float:
        return min(share * self._seconds, _LONGEST_MATCH)

    def _report_progress(self, stage: str | None = None) -> None:
        self._stage, self._reported = stage or self._stage, self._now()
        share = min(self._reported / self._seconds, 1)
        self._report(LearningProgress(self._stage, share, self._trainer.games, self._strength))

    def complete(self) -> Model:
        """The model, which is also saved if the process is told to end."""
        try:
            model = self._saved(self._learn())
            self._report_progress("done")
        except KeyboardInterrupt:
            return self._saved(self._best_so_far())
        except SystemExit:
            self._saved(self._best_so_far())
            raise
        return model

    def _learn(self) -> Model:
        end = self._seconds - self._match_seconds(_LAST_MATCH)
        if self._rival and self._is_long:
            self._hold_contest(self._rival)
        for share in _CHECKS_AT if self._is_long else ():
            self._train(self._trainer, share * self._seconds, end)
            if self._can_tell(_CHALLENGE):
                self._measure(_CHECK)
        if self._is_long:
            self._train(self._trainer, _TUNING_AT * self._seconds, end)
            self._tuning = best_tuning(self._state, self._traits, self._tuning, self._wins)
        self._train(self._trainer, end, end)
        return self._measure(_LAST_MATCH)

    def _train(self, trainer: Trainer, until: float, end: float) -> None:
        """Train until the time `until`, at rates that would fall to their lowest at the time `end`."""
        first, done = self._now(), self._done
        while True:
            self._done = done + (1 - done) * min((self._now() - first) / max(end - first, 1e-9), 1)
            trainer.train(self._pool, self._done, self._seconds / _FEWEST_ROUNDS)
            if self._now() > self._reported + _REPORT_SECONDS:
                self._report_progress("learning")
            if self._out is not None and (began := self._now()) > self._next_save:
                self._saved(self._best_so_far())
                self._next_save = began + max(_SAVE_SECONDS, (self._now() - began) / _SAVE_SHARE)
            if self._now() >= until:
                return

    def _hold_contest(self, rival: Trainer) -> None:
        """Train briefly on the attributes and on `features()`. The `rival` takes over only if it wins."""
        for trainer in (self._trainer, rival):
            self._train(trainer, self._now() + self._match_seconds(_CONTEST), self._seconds)
        self._report_progress("trying features()")
        models = rival.model(self._tuning), self._trainer.model(self._tuning)
        if self._judge.prefers(*models, self._match_seconds(_CONTEST), rival.length):
            self._trainer = rival
        self._rival = None

    def _can_tell(self, share: float) -> bool:
        return self._judge.can_tell(self._match_seconds(share), self._trainer.length)

    def _wins(self, challenger: Tuning, holder: Tuning) -> bool:
        if not self._can_tell(_CHALLENGE):
            return False
        self._report_progress("tuning")
        models = self._trainer.model(challenger), self._trainer.model(holder)
        # A search does not bluff, which a match against a fixed policy cannot show, so it needs a clear lead.
        match = self._match_seconds(_CHALLENGE), self._trainer.length
        return self._judge.prefers(*models, *match, clearly=holder.rule == POLICY_ALONE)

    def _measure(self, share: float) -> Model:
        self._report_progress("measuring")
        match = self._trainer.model(self._tuning), self._match_seconds(share), self._trainer.length
        self._strength, self._is_used = self._judge.measure(*match, doubted=self._is_doubted)
        self._checked.append(dataclasses.replace(self._latest(), strength=self._strength))
        return self._checked[-1]

    def _latest(self) -> Model:
        model = self._trainer.model(self._tuning._replace(is_used=self._is_used))
        return dataclasses.replace(model, _origin=self._starts.origin)

    def _best_so_far(self) -> Model:
        """The latest weights, unless matches have shown that training was doing harm."""
        measured = [(*model.strength.interval, model) for model in self._checked if model.strength]
        if measured:
            best_low, _, best = max(measured, key=operator.itemgetter(0))
            _, latest_high, _ = measured[-1]
            if best_low > latest_high:
                return best
        return self._latest()

    def _saved(self, model: Model) -> Model:
        if self._out is not None:
            model.save(self._out)
        return model


def trainer_for(
    starts: Starts, found: Survey, seeds: list[int], resume: Model | None, work: float
) -> Trainer:
    if searches_by_seat(starts.traits):
        return PolicyTrainer(starts, found, seeds, resume or reading_of_views(starts, found), work)
    return Trainer(starts, found, seeds, resume or Reading(found.forms), work)


def _require_learnable(start: Start) -> None:
    if isinstance(start, Game):
        require_learnable(start, traits_of(start))
        if start.is_over():
            raise GameOverError("the game is already over, so there is nothing to learn")


def _starts_of(start: Start, seed: int, resume: Model | None) -> Starts:
    """Refuses a game that cannot be learned, or that the earlier model does not fit."""
    setups = Setups(start, seed)
    require_learnable(setups.first, setups.traits)
    if resume:
        resume._require_fit(setups.first, resume._traits_of(setups.first))
    starts = Starts(setups, resume)
    if resume:
        for state in starts.sample:
            resume._require_fit(state, resume._traits_of(state))
    return starts
