"""`Session`: what lies behind a `Tree`. It owns the store, the run under way, and the lock."""

import contextlib
import dataclasses
import logging
import math
import reprlib
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from playout.api import answers
from playout.api.advancing import NOT_GIVEN, advance
from playout.api.callers import CallersPosition
from playout.api.options import Options, read_target
from playout.api.planning import objective_for, plan_for, require_solutions, seeds_from, threads_for
from playout.api.result import Result
from playout.api.starting import start_from
from playout.api.summary import summarise, with_move_drawn
from playout.contract.cursor import Rules
from playout.contract.errors import BudgetError, GameOverError, TreeStateError
from playout.contract.game import CHANCE, Game, is_compiled
from playout.contract.objects.pairing import carried
from playout.contract.randomness import following
from playout.contract.tables import TableChanged
from playout.contract.traits import require_game
from playout.contract.turns import is_legal
from playout.contract.validation import Turn
from playout.contract.wording import counted
from playout.engine.driver.budget import Budget, Run, StopSignal
from playout.engine.driver.keys import verify_merges
from playout.engine.driver.policy import plays_by_policy
from playout.engine.driver.store import Store
from playout.engine.driver.trace import Trace, trace_simulation
from playout.engine.selection.registry import Selection
from playout.native.rng import Rng

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from playout.cursors.costly.rules import CostlyRules
    from playout.engine.driver.paying import PaidRun

T = TypeVar("T")
_log = logging.getLogger("playout")
_NOTHING_TO_SEARCH = "the game is already over, so there is nothing to search"


class Session:
    """Any thread may read the `store`, but one at a time may change it. Pruning and advancing replace it."""

    def __init__(self, store: Store, options: Options) -> None:
        self._in_use = threading.Lock()
        self._cancel: StopSignal | None = None  # of the search that holds the lock
        self._is_costly = store.rules.traits.costly
        self.options = options
        self._holds = 0  # how often the lock has been taken
        self._first_seat: int | None = None  # whoever made the first decision
        self.caller = CallersPosition(None)
        self._use(store)

    @classmethod
    def start(cls, state: Game, options: Options) -> Self:
        """A session whose tree has only its root."""
        require_game(state)
        with following(state, Rng(seeds_from(options.seed, 1)[0])):
            rules, plan = plan_for(state, options)
            store = Store(rules, plan, seeds_from(options.seed, threads_for(rules, options.threads)))
            store.plant()
            if options.start is not None and not rules.traits.costly:
                start_from(store, carried([*options.start], state, rules.root))
        session = cls(store, options)
        session.follow(state, is_about_to_move=False)
        return session

    def follow(self, state: Game, *, is_about_to_move: bool = True) -> None:
        """From now on, moves come and go as those of this position, which equals the root."""
        if not self._is_costly:
            self.caller.state = state
            if is_about_to_move:
                self.caller.pair_ahead(self.store)

    def _use(self, store: Store) -> None:
        rules = store.rules
        # While hidden cards are still being dealt, no seat is to move.
        if self._first_seat is None and not (rules.traits.hidden and rules.root.player == CHANCE):
            self._first_seat = rules.objective.seat
        # Among players with secrets a search is for the mover, who must not choose by another's cards.
        if self.options.player is None and not (rules.traits.hidden and rules.traits.players > 1):
            self.options = self.options._replace(player=self._first_seat)
        self.store = store
        self._run: Run | None = None

    @contextlib.contextmanager
    def held(self, cancel: StopSignal | None = None) -> Iterator[Store]:
        """Hold the lock. The store is at rest, and its `best` is up to date."""
        # A cancelled search is about to release the tree, so it is waited for.
        if self._in_use.locked() and not (self._cancel and self._cancel.is_set()):
            raise TreeStateError("the tree is being searched; it can be read now, but not changed")
        with self._in_use:
            self._cancel = cancel
            if self._run:
                self._run.wait()
            self._holds += 1
            with following(self.store.rules.root, Rng(self.store.seeds[0] + self._holds)):
                self.store.collect_best()
                yield self.store

    def settle(self) -> None:
        """Bring the store up to date after an interrupted search, unless another is under way."""
        if not self._in_use.locked():
            with self.held():
                pass

    @contextlib.contextmanager
    def _running(
        self,
        budget: Budget,
        report: Callable[[], None] | None = None,
        loop: "AbstractEventLoop | None" = None,
    ) -> Iterator[Run]:
        """Every run begins and ends here, whether a search or a traced simulation. The lock is held."""
        try:
            if self._is_costly:
                yield self._paid_run(budget, report, loop)
            else:
                self._run = Run(self.store.plan, budget, report)
                with self.store.rules.searched():
                    yield self._run
        finally:
            self.store.rules.verify()

    def _retrying(self, step: Callable[[], T]) -> T:
        """Take a step, and if play changes what was taken for a table, take it again on a new tree."""
        while True:
            try:
                return step()
            except TableChanged:
                if self._run:
                    self._run.wait()
                self._use(self.store.anew(self.store.rules.without_spoilt_tables()))

    def search(
        self,
        budget: Budget,
        target: float | None = None,
        progress: Callable[[Result], object] | None = None,
        loop: "AbstractEventLoop | None" = None,
    ) -> Result:
        """Grow the tree. `loop` is for a costly game's `async def` members."""

        def report() -> None:
            if len(self.store.threads) == 1 or self._is_costly:
                self.store.collect_best()
            if progress and (result := self.so_far()):
                progress(self._for_caller(result))

        def run_once() -> Result:
            self.store.begin_search(budget.simulations, read_target(target))
            interpreted_before = self.store.rules.interpreted()
            with self._running(budget, report if progress else None, loop) as run:
                if self._is_costly:  # its root may have been planted only now
                    self.store.begin_search(budget.simulations, read_target(target))
                run.go_on(self.store.threads, self.store.crews)
                while run.needs_room:
                    run.release()
                    self._make_room()
                    run.go_on(self.store.threads, self.store.crews)
            return self._concluded(run, *interpreted_before)

        traits = self.store.rules.traits
        if target is not None:
            require_solutions(traits, "target")
        if budget.calls is not None and not self._is_costly:
            raise ValueError(f"calls counts the calls of a costly game: set costly = True on {traits.name}")
        with self.held(budget.cancel):
            self._require_unfinished()
            is_met = self.store.best and self.store.best.score >= read_target(target)
            if is_met or plays_by_policy(self.store):
                # Nothing is left to find, but a result needs one visit.
                budget = budget._replace(simulations=1)
            result = self._for_caller(self._retrying(run_once))
            verify_merges(self.store)
            if progress:
                progress(result)
            return result

    def trace(self) -> Trace:
        """Run one simulation, and say what happened in each of its phases."""
        with self.held() as store:
            self._require_unfinished()
            if store.search.root.proven:
                raise GameOverError("the root is proven, so there is nothing left to simulate")
            return self._retrying(self._traced)

    def _traced(self) -> Trace:
        with (
            self._running(Budget()) as run,
            cast("PaidRun", run).paying() if self._is_costly else contextlib.nullcontext(),
        ):
            return trace_simulation(self.store)

    def _require_unfinished(self) -> None:
        if self.store.is_over:
            raise GameOverError(_NOTHING_TO_SEARCH)

    def _paid_run(
        self, budget: Budget, report: Callable[[], None] | None, loop: "AbstractEventLoop | None"
    ) -> Run:
        """Make a costly game's run, and describe its root if that has not been done.

        That waits until now, when the calls can be counted, awaited and cancelled.
        """
        from playout.engine.driver.paying import PaidRun

        store, rules = self.store, cast("CostlyRules", self.store.rules)
        spending = rules.spending(budget=budget.calls, at_once=int(self.options.threads), loop=loop)
        run = self._run = PaidRun(store.plan, budget, rules.ledger.meter, spending, report)

        def describe_root() -> None:
            if rules.root.is_over():
                raise GameOverError(_NOTHING_TO_SEARCH)
            if self.options.start is not None and not store.history:
                start_from(store, self.options.start)
            own = store.search.root.own
            store.plant()
            store.search.root.own = own

        if rules.awaits_root:
            run.prepare(describe_root)
        if rules.awaits_root:  # the budget ran out first
            raise _out_of_budget(run)
        return run

    def _make_room(self) -> None:
        before, used = self.store.layout, self.store.used_bytes
        self.store = self.store.make_room()
        if self.store.layout is not before:
            name, kept = self.store.rules.traits.name, self.store.used_bytes
            _log.info("pruned the tree of %s from %.1f MB to %.1f MB", name, used / 1e6, kept / 1e6)

    def _concluded(self, run: Run, interpreted_before: int, seconds_before: float) -> Result:
        store, rules = self.store, self.store.rules
        store.collect_best()
        is_blank = not store.search.root.visits
        if is_blank and (rules.traits.sampled or not self._is_costly):
            raise _out_of_budget(run)
        result = summarise(store, self.options.final, run.simulations, run.seconds, calls=run.calls)
        if is_blank:  # the calls have paid for the root's moves, but for no value
            value, values = None if result.value is None else math.nan, (math.nan,) * len(result.values)
            result = dataclasses.replace(result, value=value, values=values)
        if rules.in_interpreter and is_compiled(rules.root):
            return dataclasses.replace(result, interpreted=result.simulations)
        interpreted, seconds = rules.interpreted()
        if needed := min(interpreted - interpreted_before, result.simulations):
            rules.warn_if_slowed(needed / result.simulations, seconds - seconds_before, result.seconds)
            result = dataclasses.replace(result, interpreted=needed)
        return result

    def so_far(self) -> Result | None:
        """The result so far of the search under way, or of one that was interrupted. Any thread may ask."""
        run, store = self._run, self.store
        if run is None or not store.read(store.root).edges:
            return None
        final = self.options.final
        result = summarise(store, final, run.simulations, run.seconds, calls=run.calls, finished=False)
        return self._drawn(result)

    def _for_caller(self, result: Result) -> Result:
        return self._drawn(self.caller.theirs(result, self.store.rules.root))

    def _drawn(self, result: Result) -> Result:
        """The result, with its move drawn from the policy at a joint move or where a model plays alone.

        The store's seeds move on as it searches, so each search and each turn has a draw of its own.
        """
        store = self.store
        if store.search.root.turn != Turn.SIMULTANEOUS and not plays_by_policy(store):
            return result
        return with_move_drawn(result, store.rules.objective.seat, store.seeds[0])

    def summary(self) -> Result | None:
        """What the tree recommends as it stands, if it has been searched. Any thread may ask."""
        store, is_at_rest = self.store, not self._in_use.locked()
        if not store.read(store.root).edges:
            return None
        return summarise(store, self.options.final, 0, 0.0, finished=is_at_rest)

    def top(self, count: int) -> list[answers.Answer]:
        self.settle()
        if self._is_costly:
            return answers.best(answers.in_ledger(self.store.rules), count)
        store, holds = self.store, self._holds
        sightings = None if self._in_use.locked() else [*store.sightings()]
        if self._in_use.locked() or holds != self._holds:  # a search may have been writing them
            sightings = None
        root, found = store.rules.root, answers.in_tree(store, count, sightings)
        return [dataclasses.replace(one, moves=self.caller.their_line(one.moves, root)) for one in found]

    def advance(self, move: Any, state: Game | None, observation: Any) -> None:
        with self.held() as store:
            rules, is_foreseen = store.rules, True
            if store.is_over:
                raise GameOverError(f"the game is already over, so {reprlib.repr(move)} cannot be played")
            if state is not None and type(state) is not type(rules.real(rules.root)):
                wanted = f"the {rules.traits.name} that the move has led to"
                raise TypeError(f"state must be {wanted}, not {reprlib.repr(state)}")
            if self._is_costly and observation is NOT_GIVEN:
                is_foreseen, state = cast("CostlyRules", rules).pay_for_step(move, state), None
                store.best = store.best if is_foreseen else None
            own = self.caller.ours(move, rules.root)
            if self.options.player is None and _needs_belief(rules, own, state, observation):
                self._keep_to_first_seat()
            options = self.options
            self._use(
                self._retrying(
                    lambda: advance(self.store, options, own, state, observation, keep=is_foreseen)
                )
            )
            self.caller.move_on(None if self._is_costly else state)
            self.caller.pair_ahead(self.store)

    def _keep_to_first_seat(self) -> None:
        """A belief is one seat's, so from now on the tree searches for that one alone."""
        self.options, rules = self.options._replace(player=self._first_seat), self.store.rules
        if (objective := objective_for(rules.root, rules.traits, self.options)) != rules.objective:
            self._use(self.store.anew(rules.at(rules.root, objective)))

    def retune(self, selection: Selection) -> None:
        """Change the constants of the selection rule between two searches."""
        with self.held() as store:
            self.options = self.options._replace(selection=selection)
            store.retune(selection)


def _needs_belief(rules: Rules, move: Any, state: Game | None, observation: Any) -> bool:
    """A move that is not legal shows that the root is only a guess."""
    if observation is not NOT_GIVEN:
        return True
    return rules.traits.observed and state is None and not is_legal(rules.root, rules.traits, move)


def _out_of_budget(run: Run) -> BudgetError:
    return BudgetError(
        f"the search ended after {counted(run.calls, 'call')}, before it had a move to recommend. "
        "A Tree keeps their answers, and can search on"
    )
