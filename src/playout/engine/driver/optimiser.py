"""One thread's optimiser, which divides its simulations among the tree, annealing and learned playouts."""

import ctypes
import math
from collections.abc import Iterable, Sequence
from typing import Any

from playout.contract.cursor import Rules
from playout.contract.solutions import Sighting, best_of
from playout.contract.validation import LONGEST_GAME
from playout.engine.driver.kernel import native
from playout.engine.optimise import changes, learning, trials
from playout.engine.optimise.annealing import Annealer, Line
from playout.engine.optimise.learning import Learner, Level
from playout.engine.optimise.lines import UNFINISHED, Problem
from playout.engine.tree.state import Search
from playout.native.region import Region
from playout.native.structs import address_of, write

TREE, ANNEALER = 0, 1
# The shares of the moves played: the tree's, then the annealer's, then the two learners'.
_SHARES = (2.0, 1.0, 1.0, 1.0)
_LEADERS_SHARE = 24.0  # replaces the share of the method that has the best solution
_FIRST_TURN = 64  # simulations for the tree, which may prove a tiny problem before the rest is set up
# A turn lasts for the simulations so far over this divisor, within these limits.
_SHORTEST_TURN, _LONGEST_TURN, _TURN_DIVISOR = 16, 4096, 64
_LINE_BYTES = 8 * (LONGEST_GAME + 2)
_LEVEL_BYTES = 8 * learning.MOST_WEIGHTS + learning.CHOICE_BYTES * learning.MOST_CHOICES
_REGION_BYTES = 3 * _LINE_BYTES + 2 * (learning.LEVELS + 1) * _LEVEL_BYTES + 8 * learning.MOST_CHOICES + 4096
_REGION_BYTES += 2 * 16 * learning.NUMBER_SLOTS
_SALT = 0x5851F42D4C957F2D


class Turns:
    """Whose turn it is. No method wins everywhere, so the one with the best solution gets most of the work.

    A tie goes to the tree, which alone can prove a solution best. Turns are counted in simulations and
    charged in moves, never in time, so a seed fixes them.
    """

    def __init__(self) -> None:
        self.method, self.left = TREE, _FIRST_TURN
        self._bests, self._charges = [-math.inf] * len(_SHARES), [0.0] * len(_SHARES)
        self._simulations = self._moves = 0

    def account(self, simulations: int, moves: int, best: float) -> None:
        self._bests[self.method] = max(self._bests[self.method], best)
        self._simulations, self._moves = self._simulations + simulations, self._moves + moves
        self.left -= simulations
        if self.left <= 0:
            leads = self._bests.index(max(self._bests)) == self.method
            self._charges[self.method] += self._moves / (_LEADERS_SHARE if leads else _SHARES[self.method])
            self.method, self._moves = self._charges.index(min(self._charges)), 0
            self.left = min(max(self._simulations // _TURN_DIVISOR, _SHORTEST_TURN), _LONGEST_TURN)


class Optimiser:
    """The annealer and the two learners of one thread. Annealing begins from the moves in `start`."""

    def __init__(self, rules: Rules, search: Search, seed: int, start: Sequence[Any]) -> None:
        self.rules, self.turns, self._seed, self._start = rules.for_whole_lines(), Turns(), seed, start
        self.problem = Problem(lowest=search.lowest, highest=search.highest)
        self._methods: list[Any] = []
        self._handed = UNFINISHED  # the score of the latest solution that the annealer was given
        self._run = native(trials.run, hold_gil=rules.in_interpreter)

    def run(
        self,
        count: int,
        moves: int,
        target: float,
        should_halt: Any,
        trees_best: Iterable[Sighting],
    ) -> None:
        """Trials of the method whose turn it is. `trees_best` has the tree's solutions, best first."""
        if not self._methods:
            self._set_up()
        if self.turns.method == ANNEALER:
            self._hand_to_annealer(trees_best)
        method, problem = self._methods[self.turns.method - 1], self.problem
        before, problem.target = (problem.trials, problem.moves), target
        self._walker.halt_when(should_halt)
        try:
            self._run(address_of(problem), address_of(method), isinstance(method, Annealer), count, moves)
        finally:
            self._walker.halt_when(None)
            best = method.best.score if isinstance(method, Annealer) else method.best
            best = UNFINISHED if method is self._methods[0] and best == self._handed else best
            self.turns.account(problem.trials - before[0], problem.moves - before[1], best)
        if problem.cursor.fault:
            self.rules.explain(self._walker)

    def _hand_to_annealer(self, trees_best: Iterable[Sighting]) -> None:
        """Give the annealer the tree's solution if it is better, as it may be with good playouts.

        Only what annealing adds to it counts as the annealer's own. The learners' solutions are not handed
        on: any small gain on one would take their lead away.
        """
        line = self._methods[0].best
        if found := best_of(trees_best, (line.score, math.inf)):
            write(line.codes, [*map(self.rules.encode, found.moves)])
            line.length, line.score, self._handed = len(found.moves), found.score, found.score
            self.problem.longest = max(self.problem.longest, line.length)

    @property
    def best_score(self) -> float:
        return self.problem.cursor.best_score if self._methods else -math.inf

    def sightings(self) -> Iterable[Sighting]:
        return self.rules.sightings(self._walker) if self._methods else ()

    def _set_up(self) -> None:
        rules, problem = self.rules, self.problem
        self._walker, self._region = rules.walker(self._seed ^ _SALT), Region(_REGION_BYTES)
        self._top = self._region.address
        problem.cursor = self._walker.cursor
        problem.has_priors, problem.replays_quickly = "prior" in rules.traits.hooks, not rules.in_interpreter
        shifts = self._allocate(8 * learning.MOST_CHOICES)
        self._methods = [self._annealer(), *(self._learner(by_depth, shifts) for by_depth in (True, False))]

    def _allocate(self, size: int) -> Any:
        self._top += size
        return self._top - size

    def _record(self, cls: Any) -> Any:
        return cls.from_address(self._allocate(ctypes.sizeof(cls)))

    def _annealer(self) -> Annealer:
        annealer: Annealer = self._record(Annealer)
        annealer.current, annealer.best = self._record(Line), self._record(Line)
        annealer.wishes, annealer.successes = (
            self._record(changes.Wishes),
            self._allocate(8 * changes.CHANGES),
        )
        for line in (annealer.current, annealer.best):
            line.codes, line.score = self._allocate(_LINE_BYTES), UNFINISHED
        annealer.wishes.codes = self._allocate(_LINE_BYTES)
        write(annealer.current.codes, [*map(self.rules.encode, self._start)])
        annealer.current.length = len(self._start)
        return annealer

    def _learner(self, by_depth: bool, shifts: Any) -> Learner:
        learner: Learner = self._record(Learner)
        learner.by_depth, learner.shifts, learner.best, learner.levels = (
            by_depth,
            shifts,
            UNFINISHED,
            self._top,
        )
        for level in [self._record(Level) for _ in range(learning.LEVELS + 1)]:
            level.weights = self._allocate(8 * learning.MOST_WEIGHTS)
            level.choices = self._allocate(learning.CHOICE_BYTES * learning.MOST_CHOICES)
        learner.numbers = self._allocate(16 * learning.NUMBER_SLOTS)
        return learner
