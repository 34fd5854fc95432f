"""One thread's optimiser, which divides its simulations among the tree, annealing and learned playouts."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from playout.contract.cursor import WAYPOINT_BYTES, Rules
from playout.contract.solutions import Sighting, best_of
from playout.contract.validation import LONGEST_GAME
from playout.engine.driver.kernel import native
from playout.engine.optimise import affinity, learning, numbering, trials
from playout.engine.optimise.affinity import Affinity
from playout.engine.optimise.annealing import MOST_WAYPOINTS, Annealer
from playout.engine.optimise.changes import Edit
from playout.engine.optimise.cooling import Cooling
from playout.engine.optimise.learning import Level, PlayoutLearner
from playout.engine.optimise.lines import DISPROVED, UNFINISHED, Line, Problem, listing_work
from playout.engine.optimise.numbering import Numbering
from playout.engine.optimise.recurrences import Recurrences
from playout.engine.optimise.repertoire import KINDS, Repertoire
from playout.engine.tree.state import Search
from playout.native.region import Region
from playout.native.structs import address_of, write

TREE, ANNEALER = 0, 1
# The shares of the work: the tree's, then the annealer's, then the two learners'.
_SHARES = (2.0, 1.0, 1.0, 1.0)
_LEADERS_SHARE = 24.0  # replaces the share of the method that has the best solution
_CLOSENESS_POWER = 4  # how steeply that share falls for a method that lies behind
_FIRST_TURN = 64  # simulations for the tree, which may prove a tiny problem before the rest is set up
# A turn lasts for the work so far over this divisor, within these limits on its simulations.
_SHORTEST_TURN, _LONGEST_TURN, _TURN_DIVISOR = 16, 4096, 64
_LINE_BYTES = 8 * (LONGEST_GAME + 4)
_LEVEL_BYTES = 8 * learning.MOST_WEIGHTS + learning.CHOICE_BYTES * learning.MOST_CHOICES
_POINT_BYTES = {"points": 8 * affinity.DIMENSIONS, "partners": 8 * affinity.PARTNERS, "places": 8}
_LESSONS_BYTES = 8 * affinity.LESSON_WORDS * affinity.MOST_LESSONS
_REGION_BYTES = (
    4 * _LINE_BYTES
    + 2 * (learning.LEVELS + 1) * _LEVEL_BYTES
    + 8 * learning.MOST_CHOICES
    + numbering.TABLE_BYTES
    + affinity.POINTS * (8 + sum(_POINT_BYTES.values()))
    + _LESSONS_BYTES
    + MOST_WAYPOINTS * WAYPOINT_BYTES
    + (1 << 14)  # the records, and their small buffers
)
_SALT = 0x5851F42D4C957F2D


class Turns:
    """Whose turn it is. No method wins everywhere, so the one with the best solution gets most of the work.

    A tie goes to the tree, which alone can prove a solution best. Turns are counted in simulations and
    charged in moves played and listed, never in time, so a seed fixes them.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self.method, self.left = problem, TREE, _FIRST_TURN
        self._bests, self._charges = [-math.inf] * len(_SHARES), [0.0] * len(_SHARES)
        self._costs = [math.inf] * len(_SHARES)  # the work of one simulation in each one's latest turn
        self._simulations = self._work = 0  # of this turn
        self._all_work = 0.0

    def account(self, simulations: int, work: int, best: float) -> None:
        """The tree's `work` is the moves that it has played."""
        self._bests[self.method] = best
        self._simulations, self._work = self._simulations + simulations, self._work + work
        self.left -= simulations
        if self.left <= 0:
            self._pass_on()

    def _pass_on(self) -> None:
        method = self.method
        work = listing_work(self._problem, self._work) if method == TREE else self._work
        self._charges[method] += work / self._share_of(method)
        self._costs[method], self._all_work = max(work / self._simulations, 1), self._all_work + work
        self.method, self._simulations, self._work = self._charges.index(min(self._charges)), 0, 0
        wanted = int(self._all_work / _TURN_DIVISOR / self._costs[self.method])
        self.left = min(max(wanted, _SHORTEST_TURN), _LONGEST_TURN)

    def _share_of(self, method: int) -> float:
        """One that is close behind the leader, though it has had less work, may well be the better one."""
        own, best = self._bests[method], max(self._bests)
        if self._bests.index(best) == method:
            return _LEADERS_SHARE
        if own in (best, UNFINISHED):
            return _SHARES[method]
        worst = min(one for one in self._bests if one > UNFINISHED)
        return max(_SHARES[method], _LEADERS_SHARE * ((own - worst) / (best - worst)) ** _CLOSENESS_POWER)


class Optimiser:
    """The annealer and the two learners of one thread. Annealing begins from the moves in `start`."""

    def __init__(self, rules: Rules, search: Search, seed: int, start: Sequence[Any]) -> None:
        self.rules, self._seed, self._start = rules.for_whole_lines(), seed, start
        self.problem = Problem(lowest=search.lowest, highest=search.highest)
        self.turns = Turns(self.problem)
        self._methods: list[Any] = []  # the annealer and the two learners, from their first turn on
        self._handed = UNFINISHED  # the score of the latest solution that the annealer was given
        self._run = native(trials.run, hold_gil=rules.in_interpreter)

    def run(
        self,
        count: int,
        work: int,
        target: float,
        should_halt: Callable[[], bool] | None,
        trees_best: Iterable[Sighting],
    ) -> None:
        """Trials of the method whose turn it is. `trees_best` has the tree's solutions, best first."""
        if not self._methods:
            self._set_up()
        if self.turns.method == ANNEALER:
            self._hand_to_annealer(trees_best)
        method, problem = self._methods[self.turns.method - 1], self.problem
        before, problem.target = (problem.trials, problem.work), target
        self._walker.halt_when(should_halt)
        try:
            self._run(address_of(problem), address_of(method), isinstance(method, Annealer), count, work)
            if problem.cursor.fault:
                self.rules.explain(self._walker)
        except Exception:
            if not problem.cursor.is_unchecked:
                raise
            # The move may have been illegal. If the rules are at fault, a checked trial will show it.
            problem.ordering = DISPROVED
        finally:
            self._walker.halt_when(None)
            best = method.best.score if isinstance(method, Annealer) else method.best
            best = UNFINISHED if method is self._methods[0] and best == self._handed else best
            self.turns.account(problem.trials - before[0], problem.work - before[1], best)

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
        problem.cursor, problem.has_priors = self._walker.cursor, "prior" in rules.traits.hooks
        problem.cursor.waypoints.memory = self._region.allocate(MOST_WAYPOINTS * WAYPOINT_BYTES)
        problem.numbering = self._region.record(Numbering, table=numbering.TABLE_BYTES)
        shifts = self._region.allocate(8 * learning.MOST_CHOICES)
        self._methods = [self._annealer(), *(self._learner(by_depth, shifts) for by_depth in (True, False))]

    def _annealer(self) -> Annealer:
        record = self._region.record
        annealer = record(Annealer)
        annealer.recurrences = record(Recurrences, firsts=8 * affinity.POINTS, nexts=_LINE_BYTES)
        annealer.edit, annealer.cooling = record(Edit), record(Cooling)
        annealer.current, annealer.best = record(Line, codes=_LINE_BYTES), record(Line, codes=_LINE_BYTES)
        annealer.current.score = annealer.best.score = UNFINISHED
        annealer.repertoire = record(
            Repertoire, **dict.fromkeys(("gains", "expected", "costs", "odds"), 8 * KINDS)
        )
        tables = {name: size * affinity.POINTS for name, size in _POINT_BYTES.items()}
        tables |= {"order": _LINE_BYTES, "gaps": 8 * affinity.PARTNERS, "pairs": 8 * affinity.LESSON_WORDS}
        annealer.affinity = record(Affinity, lessons=_LESSONS_BYTES, **tables)
        annealer.affinity.numbering = annealer.recurrences.numbering = self.problem.numbering
        write(annealer.current.codes, [*map(self.rules.encode, self._start)])
        annealer.current.length = len(self._start)
        return annealer

    def _learner(self, by_depth: bool, shifts: Any) -> PlayoutLearner:
        region = self._region
        learner = region.record(PlayoutLearner, levels=(learning.LEVELS + 1) * learning.LEVEL_BYTES)
        learner.by_depth, learner.shifts, learner.best = by_depth, shifts, UNFINISHED
        level: Any
        for level in (Level * (learning.LEVELS + 1)).from_address(learner.levels):
            level.weights = region.allocate(8 * learning.MOST_WEIGHTS)
            level.choices = region.allocate(learning.CHOICE_BYTES * learning.MOST_CHOICES)
        return learner
