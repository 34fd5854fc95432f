"""`learn`: from a game's rules to a model, within a budget of time."""

import concurrent.futures as futures
import contextlib
import dataclasses
import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from playout._display import is_terminal, progress_row
from playout.api.live_game import has_luck
from playout.api.options import MOST_THREADS
from playout.api.planning import seeds_from
from playout.api.tree import Tree
from playout.contract.arguments import require_count, require_number
from playout.contract.errors import GameOverError
from playout.contract.fingerprints.invariants import shared
from playout.contract.game import Game
from playout.contract.inputs import Reading
from playout.contract.objective import NO_HORIZON, Objective
from playout.contract.validation import traits_of
from playout.cursors.compiled.rules import CompiledRules
from playout.learning.judging import Judge
from playout.learning.model import Model, Strength, Tuning, require_learnable
from playout.learning.survey import survey
from playout.learning.trainer import Trainer
from playout.native.system import cores

# The share of the time for each kind of match: the contest between two kinds of input, a check during
# training, a challenge by other search settings, and the last measurement. None exceeds `_LONGEST_MATCH`.
_CONTEST, _CHECK, _CHALLENGE, _LAST_MATCH = 0.03, 0.01, 0.04, 0.06
_LONGEST_MATCH = 15.0
_CHALLENGES = 3
_CHECKS_AT = (0.15, 0.5)  # shares of the training time
_LEAST_FOR_TUNING = 20.0  # seconds; with fewer, only the last match is played, as others would be too short
_NARROW, _WIDE = 128, 256  # the network's width
_LEAST_FOR_WIDE = 600.0  # seconds, summed over the threads
_RESUMED_AT = 0.4  # how far along the falling learning rates a resumed model starts
_REPORT_SECONDS = 0.25
# What a playout counts for in a leaf's value: with uniform moves, and with the game's own `random_move`.
_UNIFORM_SHARE, _INFORMED_SHARE = 0.25, 0.6


class LearningProgress(NamedTuple):
    stage: str
    share: float  # of the time
    games: int
    strength: Strength | None  # in the latest match


def learn(
    state: Game,
    *,
    seconds: float = 120.0,
    threads: int | None = None,
    seed: int | None = None,
    resume: Model | None = None,
    progress: bool | Callable[[LearningProgress], object] | None = None,
) -> Model:
    """Learn to value the positions of a compiled game, by self-play from `state` on every core.

    `seconds` includes the matches that tune and measure the model, but not compiling. Ctrl-C ends learning
    early, with the best model yet. `resume` is a model to go on from. `progress` is shown on a terminal.
    """
    seconds = require_number("seconds", seconds)
    threads = (
        cores() if threads is None else min(require_count("threads", threads, most=MOST_THREADS), cores())
    )
    if seed is not None:
        require_count("seed", seed, least=-math.inf)
    if not isinstance(resume, Model | None):
        raise TypeError(f"resume must be a playout.Model, such as Model.load(path), not {resume!r}")
    if not (callable(progress) or progress in (True, False, None)):
        raise TypeError(f"progress must be True, False or a function, not {progress!r}")
    require_learnable(
        state, traits := resume._traits_of(state) if isinstance(resume, Model) else traits_of(state)
    )
    if resume:
        resume._require_fit(state, traits)
    if state.is_over():
        raise GameOverError("the game is already over, so there is nothing to learn")
    with futures.ThreadPoolExecutor(threads, "playout") as pool, _showing(progress) as report:
        run = _LearningRun(state, seconds, pool, seeds_from(seed, threads), resume, report)
        try:
            return run.complete()
        except KeyboardInterrupt:
            return run.best_so_far()


@contextlib.contextmanager
def _showing(
    progress: bool | Callable[[LearningProgress], object] | None,
) -> Iterator[Callable[[LearningProgress], object]]:
    if progress is True or (progress is None and is_terminal(sys.stderr)):
        with progress_row() as show:
            yield lambda now: show(now.share, _in_words(now))
    else:
        yield progress if callable(progress) else lambda _: None


def _in_words(now: LearningProgress) -> str:
    strength = f", {_in_brief(now.strength)}" if now.strength else ""
    return f"{now.stage}, {now.games:,} games{strength}"


def _in_brief(strength: Strength) -> str:
    """Short enough for 80 columns."""
    if strength.elo is not None:
        return f"{strength.score:.0%} of the points"
    own, other = (
        f"{one:,.0f}" if abs(one) >= 100 else f"{one:.3g}" for one in (strength.score, strength.baseline)
    )
    return f"score {own} vs {other}"


class _LearningRun:
    """One run of `learn`: choose the inputs, train, tune the search settings, and measure the model."""

    def __init__(
        self,
        state: Game,
        seconds: float,
        pool: futures.Executor,
        seeds: list[int],
        resume: Model | None,
        report: Callable[[LearningProgress], object],
    ) -> None:
        self._state, self._seconds, self._pool, self._report = state, seconds, pool, report
        traits, found = traits_of(state), survey(state)
        if resume:
            found = found._replace(invariants=shared(found.invariants, resume._invariants))
        rules = CompiledRules(state, traits, Objective(0, 1.0, NO_HORIZON), for_model=True)
        width = _WIDE if seconds * len(seeds) >= _LEAST_FOR_WIDE else _NARROW
        self._trainer = Trainer(rules, found, seeds, resume or (Reading(found.forms), width))
        self._is_long, self._rival = seconds >= _LEAST_FOR_TUNING, None
        if "features" in traits.hooks and not resume and (self._is_long or self._trainer.is_cut_short):
            with contextlib.suppress(NotImplementedError):  # an adapted game may turn out to have no features
                self._rival = Trainer(rules, found, seeds, (Reading({}, from_features=True), width))
        if self._rival and self._trainer.is_cut_short and not self._rival.is_cut_short:
            self._trainer, self._rival = self._rival, self._trainer
        self._judge = Judge(state, found, pool, len(seeds), seeds[0] % 2**31, self._report_progress)
        self._first_rate = _RESUMED_AT if resume else 0.0
        self._tuning = resume._tuning if resume else self._first_tuning()
        # Each search that the matches will use is compiled before the clock starts.
        Tree(state)
        for tuning in (self._tuning, _other_rule(self._tuning))[: 1 + self._is_long]:
            Tree(state, evaluator=self._trainer.model(tuning))
        self._checked = [resume] if resume else []
        self._strength: Strength | None = None
        self._stage = "learning"
        self._started = self._reported = time.perf_counter()

    def _first_tuning(self) -> Tuning:
        """The search settings to start with.

        Playouts see tactics that the network misses, but are worth their time only if quick or informed.
        """
        traits = traits_of(self._state)
        if "random_move" in traits.hooks and not traits.running_score:
            return Tuning(False, 0.2, _INFORMED_SHARE)
        model, rates = self._trainer.model(Tuning(False, 0.2, 0.0)), []
        for options in ({"evaluator": model}, {}):
            result = Tree(self._state, seed=0, solve=False, optimize=False, **options).search(seconds=0.03)  # type: ignore[arg-type]
            rates.append(result.simulations / result.seconds)
        are_quick = rates[0] < 1.6 * rates[1] and not traits.running_score
        tuning = Tuning(False, 0.2, _UNIFORM_SHARE if are_quick else 0.0)
        # Priors make a search deep, which pays against an opponent but not against luck.
        return tuning if has_luck(traits) or traits.players == 1 else _other_rule(tuning)

    def _match_seconds(self, share: float) -> float:
        return min(share * self._seconds, _LONGEST_MATCH)

    def _report_progress(self, stage: str | None = None) -> None:
        self._stage, self._reported = stage or self._stage, time.perf_counter()
        share = min((self._reported - self._started) / self._seconds, 1)
        self._report(LearningProgress(self._stage, share, self._trainer.games, self._strength))

    def complete(self) -> Model:
        if self._rival and self._is_long:
            self._hold_contest(self._rival)
        matches = self._match_seconds(_LAST_MATCH) + self._is_long * _CHALLENGES * self._match_seconds(
            _CHALLENGE
        )
        first, last = time.perf_counter(), self._started + self._seconds - matches
        for share in _CHECKS_AT if self._is_long else ():
            self._train(self._trainer, first + share * (last - first), first, last)
            self._measure(_CHECK)
        self._train(self._trainer, last, first, last)
        if self._is_long:
            self._tune()
        model = self._measure(_LAST_MATCH)
        self._report_progress("done")
        return model

    def _train(self, trainer: Trainer, until: float, first: float, last: float) -> None:
        """Train until the time `until`. The learning rates fall from the time `first` to the time `last`."""
        while True:
            now = time.perf_counter()
            done = min((now - first) / max(last - first, 1e-9), 1)
            trainer.train(self._pool, self._first_rate + (1 - self._first_rate) * done)
            if now > self._reported + _REPORT_SECONDS:
                self._report_progress("learning")
            if time.perf_counter() >= until:
                return

    def _hold_contest(self, rival: Trainer) -> None:
        """Train briefly on the attributes and on `features()`. The `rival` takes over only if it wins."""
        for trainer in (self._trainer, rival):
            now = time.perf_counter()
            self._train(trainer, now + self._match_seconds(_CONTEST), now, now + self._seconds)
        self._report_progress("trying features()")
        models = rival.model(self._tuning), self._trainer.model(self._tuning)
        if self._judge.prefers(*models, self._match_seconds(_CONTEST), rival.length):
            self._trainer = rival

    def _tune(self) -> None:
        trainer = self._trainer
        for challenge in (_other_rule, _other_playouts, _other_exploration):
            self._report_progress("tuning")
            tuning = challenge(self._tuning)
            models = trainer.model(tuning), trainer.model(self._tuning)
            if self._judge.prefers(*models, self._match_seconds(_CHALLENGE), trainer.length):
                self._tuning = tuning

    def _measure(self, share: float) -> Model:
        self._report_progress("measuring")
        model = self._trainer.model(self._tuning)
        self._strength = self._judge.strength(model, self._match_seconds(share), self._trainer.length)
        self._checked.append(dataclasses.replace(self._judge.fitted(model), strength=self._strength))
        return self._checked[-1]

    def best_so_far(self) -> Model:
        """The latest weights, unless matches have shown that training was doing harm."""
        measured = [(model.strength.interval, model) for model in self._checked if model.strength]
        if measured:
            (least, _), best = max(measured, key=lambda pair: pair[0][0])
            if least > measured[-1][0][1]:
                return best
        return self._judge.fitted(self._trainer.model(self._tuning))


def _other_rule(tuning: Tuning) -> Tuning:
    return tuning._replace(
        priors=not tuning.priors, exploration=tuning.exploration * (0.4 if tuning.priors else 2.5)
    )


def _other_playouts(tuning: Tuning) -> Tuning:
    return tuning._replace(playout_share=0.0 if tuning.playout_share else _UNIFORM_SHARE)


def _other_exploration(tuning: Tuning) -> Tuning:
    return tuning._replace(exploration=tuning.exploration / 2)
