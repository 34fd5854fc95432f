"""`playout.equilibrium`"""

import contextlib
import math
import time
import warnings
from collections.abc import Callable
from typing import NamedTuple

from playout.api.planning import seeds_from
from playout.arena.setups import Start
from playout.contract.arguments import require_count, require_number
from playout.contract.errors import UnsolvableError
from playout.engine.driver.sequence_form import Measure
from playout.engine.regret.walk import Status
from playout.solving import size
from playout.solving.progress import Progress, Report, reporting
from playout.solving.strategy import Strategy
from playout.solving.tree import GameTree

_USUAL_SECONDS = 60.0
_PATIENT_SECONDS = 10 * _USUAL_SECONDS  # that a walk may be expected to take, for the sake of a target
_LONGEST_LISTING = 100 * _USUAL_SECONDS
_PACE_SLACK = 10  # how far the estimate of a listing's time may overstate it
_SMALL_SECONDS, _SMALL_HISTORIES = 12.0, 5e6  # a study solves a game that is within both
_USUAL_TARGET, _STUDY_TARGET = 5e-5, 2e-4  # of the range of the scores
_FINEST_TARGET = 1e-13  # likewise; rounding allows no better
_SLICE_BYTES = 1 << 26  # that one call of machine code goes through, between two looks at the clock
_LISTING_SHARE = 0.75  # of the time; a game that has not been listed by then is sampled
_LEAST_LISTING = 0.5  # seconds, in which sampling would get nowhere
_MEASURING_SHARE = 0.3  # of the time, at most, for the exploitability of a sampled strategy
_MEASURING_STRIDE = 8  # a measure costs about an iteration, so one comes each time they have grown by 1/8


def equilibrium(
    state: Start,
    *,
    target: float | None = None,
    seconds: float | None = None,
    memory: int | str | None = None,
    seed: int | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Strategy:
    """Solve a small game for two seats, in which one's gain is the other's loss.

    It stops at the target or when the time is up, whichever comes first. Ctrl-C stops it too, with the best
    strategy so far.

    Args:
        state: The starting position, or a function from a seed to a position. A position that has been dealt
            already stands for all its deals. An OpenSpiel game or state will also do.
        target: The exploitability to reach, in the unit of the scores. Without `seconds` either, it is
            1/20,000 of the range of the scores, or what a minute allows.
        seconds: The time for listing and solving the game. Compiling does not count.
        memory: Bytes, or text such as `"4GB"`. A tree that does not fit is sampled, which is far slower.
        seed: For sampling.
        progress: Whether to show it, or a function to call with it. By default it is shown on a terminal.
    """
    goal = _Goal(
        None if target is None else require_number("target", target, zero=seconds is not None),
        None if seconds is None else require_number("seconds", seconds),
    )
    if seed is not None:
        require_count("seed", seed, least=-math.inf)
    with reporting(progress) as report:
        tree = GameTree(state, memory, max(goal.seconds or 0, _PATIENT_SECONDS if target else _USUAL_SECONDS))
        return _solve(tree, goal, seeds_from(seed, 1)[0], report)


def equilibrium_if_small(state: Start) -> Strategy | None:
    """For a study: of a game that takes a few seconds to solve. It is the same strategy each time."""
    with contextlib.suppress(UnsolvableError):
        tree = GameTree(state, None, 2 * _SMALL_SECONDS, may_sample=False)
        most = min(_SMALL_SECONDS * tree.pace, _SMALL_HISTORIES)

        def watch(now: Progress) -> None:
            """The size so far is only an estimate."""
            if now.stage == "sampling" or now.histories > most:
                raise UnsolvableError

        if tree.histories <= 2 * most:
            return _solve(tree, _Goal(None, None, _STUDY_TARGET), 0, watch)
    return None


class _Goal(NamedTuple):
    target: float | None
    seconds: float | None
    usual_target: float = _USUAL_TARGET


def _solve(tree: GameTree, goal: _Goal, seed: int, report: Report) -> Strategy:
    tree.require_recall()
    return tree.persisting(lambda: _Run(tree, goal, seed, report).complete())


class _Run:
    def __init__(self, tree: GameTree, goal: _Goal, seed: int, report: Report) -> None:
        self._tree, self._goal, self._seed, self._report = tree, goal, seed, report
        if goal.seconds is None and not tree.deals.are_all:
            raise size.unmeasurable(tree.name, tree.deals)
        tree.open(seed)
        self._started = time.perf_counter()
        self._seconds = goal.seconds or (_USUAL_SECONDS if goal.target is None else math.inf)
        self._best: Measure | None = None

    @property
    def _elapsed(self) -> float:
        return time.perf_counter() - self._started

    def complete(self) -> Strategy:
        if is_listed := self._tree.deals.are_all and self._list():
            self._best = self._tree.measure()
            with contextlib.suppress(KeyboardInterrupt):
                self._iterate()
        else:
            self._sample()
        return Strategy._from_tree(self._tree, self._best, is_sampled=not is_listed)

    def _show(self, stage: str, share: float | None) -> None:
        form, best = self._tree.form, self._best
        self._report(
            Progress(stage, share, form.walk.histories, form.iterations, best and best.exploitability)
        )

    def _list(self) -> bool:
        """False if the tree is too large for the memory or the time."""
        tree = self._tree
        limit = max(_LISTING_SHARE * self._seconds, _LEAST_LISTING) if self._goal.seconds else math.inf
        seconds = min(max(self._seconds, _LEAST_LISTING), _LONGEST_LISTING)
        if tree.histories > _PACE_SLACK * tree.pace * seconds:
            return False
        for status in tree.slices(tree.form.list_histories):
            if status == Status.FULL or (status == Status.GOING and self._elapsed > limit):
                return False
            self._show("listing", None)
        return True

    def _target(self) -> float:
        walk, (target, seconds, share) = self._tree.form.walk, self._goal
        spread = walk.highest_score - walk.lowest_score
        usual = 0.0 if seconds else share * spread
        return max(usual if target is None else target, _FINEST_TARGET * max(spread, abs(walk.highest_score)))

    def _iterate(self) -> None:
        assert self._best
        form, target, first = self._tree.form, self._target(), self._best.exploitability
        if self._goal.seconds is None:  # the usual time is for solving alone
            self._started = time.perf_counter()
        is_late = False
        while self._best.exploitability > target and not is_late:
            # The measures follow the iterations and not the clock, so that a target gives one strategy.
            due = form.iterations + form.iterations // _MEASURING_STRIDE + 1
            while form.iterations < due and not is_late:
                form.iterate(min(due - form.iterations, _SLICE_BYTES // form.bytes_used + 1))
                is_late = self._elapsed >= self._seconds
            if (latest := self._tree.measure()).exploitability <= self._best.exploitability:
                self._best = latest
            nearness = math.log(first / max(self._best.exploitability, target)) / math.log(first / target)
            self._show("solving", min(max(nearness, self._elapsed / self._seconds), 1.0))

    def _sample(self) -> None:
        tree = self._tree
        if self._goal.seconds is None:
            if not self._can_measure(math.inf):
                raise size.unmeasurable(tree.name, tree.deals)
            self._started = time.perf_counter()
        tree.open(self._seed)
        with contextlib.suppress(KeyboardInterrupt):
            self._sample_and_measure()
        if tree.form.walk.is_closed:
            warnings.warn(
                f"the situations of {tree.name} do not all fit in {tree.memory / 1e6:,.0f} MB, so in the "
                "rarer ones the strategy plays at random. Give it more memory.",
                stacklevel=8,
            )

    def _can_measure(self, seconds: float) -> bool:
        tree, most = self._tree, min(_MEASURING_SHARE * seconds, _PATIENT_SECONDS)
        return tree.deals.are_all and tree.histories / tree.pace < most

    def _sample_and_measure(self) -> None:
        """A measure walks the whole tree. So each comes after twice as much sampling as the last."""
        tree, form, target = self._tree, self._tree.form, self._goal.target
        measures, sampled = self._can_measure(self._seconds), 0
        end = self._seconds
        while self._elapsed < end and (not self._best or self._best.exploitability > (target or 0)):
            form.resume_sampling()
            for _ in tree.slices(form.sample_histories):
                self._show("sampling", self._elapsed / self._seconds or None)
                if self._elapsed >= end or (
                    measures and form.walk.histories > 2 * (tree.histories + sampled)
                ):
                    break
            sampled += form.walk.histories
            started, latest = time.perf_counter(), None
            if measures and not form.walk.is_closed:
                latest = tree.measure_in_passing(
                    lambda: self._elapsed < self._seconds * (1 + _MEASURING_SHARE)
                )
            measures = latest is not None
            end = self._seconds - (time.perf_counter() - started)  # leaves time for the last measure
            if latest and (not self._best or latest.exploitability <= self._best.exploitability):
                self._best = latest
            if not latest and math.isinf(self._seconds):
                raise size.out_of_memory(tree.name, tree.memory)
