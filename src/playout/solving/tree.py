"""A game's whole tree: its deals, what its seats know, and the walks that list or sample its histories."""

import dataclasses
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from playout.adapters._openspiel_solving import as_solvable, openspiel_name, title_of
from playout.api.options import read_memory
from playout.arena.setups import Setups, Start
from playout.contract.cursor import OVER, Cursor, floorplan
from playout.contract.errors import GameError
from playout.contract.game import Game, is_compiled
from playout.contract.scripts.script import Script
from playout.contract.turns import draw_index
from playout.cursors.histories.draws import Unlistable
from playout.cursors.histories.keys import Senses
from playout.cursors.histories.knowledge import UnsteadyView, is_recalled, knowledge_for, senses_of
from playout.cursors.histories.plain import History, PlainHistories, final_scores
from playout.cursors.plain.calls import CALL_OBJECT
from playout.engine.driver.sequence_form import (
    SEQUENCE_BYTES,
    SET_BYTES,
    WITNESS_BYTES,
    Measure,
    SequenceForm,
)
from playout.engine.regret.walk import DEEPEST, Status
from playout.native import structs
from playout.native.rng import Rng
from playout.native.system import safe_memory
from playout.native.workspace import Workspace
from playout.solving import size
from playout.solving.deals import deals_of, some_deals
from playout.solving.recall import forgotten

T = TypeVar("T")
_FLOORPLAN = floorplan(Cursor, {}, {}, {})
_SLICE_SECONDS = 0.02
_FIRST_PLAIN_SLICE, _FIRST_COMPILED_SLICE = 256, 16_384  # histories
_MOST_SLICE_GROWTH = 4
_ESTIMATING_SETUPS = 16
_CLEARLY_SMALL = 1e6  # histories in a deal
_BYTES_FOR_A_SET = SET_BYTES + 2 * SEQUENCE_BYTES + WITNESS_BYTES
_ESTIMATE_SLACK = 4  # how far the estimate of the sets may overstate them
_VISITS_IN_SAMPLING = 100  # histories for each set; with fewer, a sampled strategy is little better than none
# Roughly the histories that a second is enough for.
_COMPILED_PACE, _PLAIN_PACE = 5e6, 5e4
_COMPARED_LINES = 8
_compared = weakref.WeakSet[Any]()  # the builds whose keys have been found to be the interpreter's


class Restart(Exception):
    """The keys so far cannot be relied on. The tree has changed its ways, and the work has to begin again."""


class _OrderCounts(Exception):
    """The two deals of a pair have led to different games."""


class GameTree:
    """Raises UnsolvableError if the game is of the wrong kind, or too large to go through in `seconds`."""

    form: SequenceForm

    def __init__(
        self,
        start: Start,
        memory: int | str | None,
        seconds: float,
        senses: Senses | None = None,
        vet: Callable[[Game], None] = lambda _: None,
        *,
        may_sample: bool = True,
    ) -> None:
        """`senses` are those of a strategy whose keys are to be found. `vet` gets the start early on.

        Unless it `may_sample`, the game has to be listed in that time.
        """
        self.memory = safe_memory() if memory is None else read_memory(memory)
        setups = self.setups = Setups(as_solvable(start), 0)
        state, traits = setups.first, setups.traits
        self.name, self._may_compile = title_of(state), is_compiled(state) and not isinstance(state, Script)
        size.require_solvable_kind(state, traits)
        vet(state)
        histories = size.histories_in_a_deal(setups)
        if not may_sample and histories > self.pace * seconds:
            raise size.too_large(self.name, "its histories are too many to list")
        self.knowledge = knowledge_for(state, traits, senses or senses_of(state, traits))
        if histories > _CLEARLY_SMALL:
            self.deals = some_deals(setups, _ESTIMATING_SETUPS)
            self.persisting(lambda: self._require_few_sets(seconds))
        self._histories_in_a_deal, self._seconds, self._may_sample = histories, seconds, may_sample
        self._refuted = 0  # how often `_OrderCounts` has been raised
        self._find_deals()

    def _find_deals(self) -> None:
        self.deals = self.persisting(lambda: deals_of(self.setups, self.knowledge, self._refuted))
        self.histories = self._histories_in_a_deal * len(self.deals.states)  # an estimate
        if not self._may_sample and (not self.deals.are_all or self.histories > self.pace * self._seconds):
            raise size.too_large(self.name, size.unlisted(self.deals))
        if not self.deals.are_all:
            self.persisting(lambda: self._require_few_sets(self._seconds / _VISITS_IN_SAMPLING))

    def require_recall(self) -> None:
        if not self.knowledge.senses.resample or is_recalled(self.setups.first):
            return
        if found := self.persisting(lambda: forgotten(self.knowledge, self.deals.states)):
            advice = "Its resample({}, rng) redraws a part of {} that this player knows. Have it keep that"
            raise size.forgetful(self.name, advice.format(*found))

    @property
    def pace(self) -> float:
        """In histories a second."""
        return _COMPILED_PACE if self._may_compile else _PLAIN_PACE

    def _require_few_sets(self, seconds: float) -> None:
        by_memory, by_time = _ESTIMATE_SLACK * self.memory / _BYTES_FOR_A_SET, self.pace * seconds
        sets = size.information_sets(self.knowledge, self.deals, most := min(by_memory, by_time))
        if sets > by_memory:
            raise size.out_of_memory(self.name, self.memory)
        if sets > by_time:
            what = f"its seats meet more than {size.in_round_figures(most)} different situations"
            is_quick = is_compiled(self.setups.first) or openspiel_name(self.setups.first)
            advice = ", or more seconds" if is_quick else ", or add @playout.compiled"
            raise size.too_large(self.name, f"{what}, which would take too long", advice)

    def persisting(self, work: Callable[[], T]) -> T:
        """Do the work, and again whenever the game turns out to need a slower way."""
        while True:
            try:
                return work()
            except Restart:
                self._may_compile = False
            except _OrderCounts:
                self._refuted += 1
                self._find_deals()
            except UnsteadyView:
                senses = dataclasses.replace(self.knowledge.senses, by_all_draws=True)
                self.knowledge = knowledge_for(self.setups.first, self.setups.traits, senses)
            except Unlistable:
                if not self.knowledge.senses.by_all_draws:
                    raise size.unlistable_luck(self.name) from None
                raise GameError(
                    f"{self.name}.resample() gives different results under one seed in positions that the "
                    "player cannot tell apart. Have it sort what is unseen before it draws from that."
                ) from None

    def first_history(self, deal: int, seed: int = 0) -> History:
        return History.at_start(self.knowledge, self.deals.drawn(self.knowledge, deal, seed))

    # The walk

    def open(self, seed: int = 0) -> None:
        """Make a new, empty `form`. This compiles what is needed."""
        SequenceForm.load()
        self._machine: Any = None
        if self._may_compile:
            from playout.cursors.histories.machine import machine_for

            self._machine = machine_for(self.knowledge, self.deals.states, DEEPEST)
        if self._machine:
            cursor, call = self._machine.cursor, (self._machine.function, self._machine.cursor.context)
            self._machine.line.shuffles = not self.deals.are_all
            if self._machine.build not in _compared:
                self._compare_with_interpreter()
                _compared.add(self._machine.build)
        else:
            self._may_compile, self._workspace = False, Workspace(_FLOORPLAN)
            cursor = self._workspace.record
            self._describe = PlainHistories(cursor, self.first_history).describe
            call = CALL_OBJECT, id(self._describe)
        cursor.rng.state = seed
        self.form = SequenceForm(cursor, call, self.deals.odds, self.memory)

    def _compare_with_interpreter(self) -> None:
        """A strategy plays in the interpreter, which therefore has to find the keys of machine code."""
        machine, rng = self._machine, Rng(0)
        cursor = machine.cursor
        for _ in range(_COMPARED_LINES):
            cursor.trail[0], cursor.length = rng.integers(len(self.deals.states)), 1
            cursor.luck_seed = rng.integers(1 << 62)
            here = self.first_history(cursor.trail[0], cursor.luck_seed)
            while here.mover != OVER and cursor.length < DEEPEST:
                is_alike = machine.call("describe_history") and cursor.player != OVER
                if not is_alike or structs.read(cursor.moves, cursor.count) != here.codes:
                    raise Restart
                if not here.odds and cursor.key != here.key:
                    raise Restart
                place = draw_index(here.odds, rng.random()) if here.odds else rng.integers(len(here.codes))
                cursor.trail[cursor.length], cursor.movers[cursor.length] = here.codes[place], place
                cursor.length += 1
                here = here.after(place)

    def slices(self, advance: Callable[[int], Status]) -> Iterator[Status]:
        """Run a walk for a moment at a time. Each gives GOING, FULL, or at the end DONE."""
        count, status = _FIRST_COMPILED_SLICE if self._machine else _FIRST_PLAIN_SLICE, Status.GOING
        while status != Status.DONE:
            started = time.perf_counter()
            status = advance(count)
            self._require_sound(status)
            if status == Status.GOING:
                growth = _SLICE_SECONDS / (time.perf_counter() - started + 1e-9)
                count = max(int(count * min(growth, _MOST_SLICE_GROWTH)), 1)
            yield status

    def _require_sound(self, status: Status) -> None:
        walk = self.form.walk
        if status == Status.FAILED:
            self._explain_failure()
        if status == Status.DONE and self.deals.in_pairs and walk.difference:
            raise _OrderCounts
        if status == Status.TOO_DEEP:
            raise size.too_deep(self.name)
        if status == Status.FORGETS:
            raise size.forgetful(self.name, "Use a version of the game in which they remember")
        largest = max(abs(walk.lowest_score), abs(walk.highest_score), abs(walk.highest_sum))
        size.require_constant_sum(self.name, walk.lowest_sum, walk.highest_sum, largest)

    def _explain_failure(self) -> None:
        """The interpreter raises the game's own error, if it has one on this line."""
        cursor, error = self._machine.cursor, self._machine.error
        if error and not isinstance(error, Exception):
            raise error
        here = self.first_history(cursor.trail[0], cursor.luck_seed)
        for code in structs.read(cursor.trail, cursor.length)[1:]:
            if code not in here.codes:
                break
            here = here.following(code)
        if here.mover == OVER:
            final_scores(here)
        raise Restart

    def measure(self) -> Measure:
        """Of the form's average strategy. It must have all the leaves."""
        self.form.begin_measure()
        return self.form.end_measure()

    def measure_in_passing(self, goes_on: Callable[[], bool]) -> Measure | None:
        """The same by a walk that keeps no leaves. None if it is stopped, or the sets do not fit."""
        form = self.form
        form.rewind()
        form.begin_measure()
        for status in self.slices(form.list_histories):
            if status == Status.FULL:
                form.count_leaves()
                if not form.drop_leaves():
                    return None
            if status != Status.DONE and not goes_on():
                return None
        return form.end_measure()

    @property
    def score_sum(self) -> float:
        return (self.form.walk.lowest_sum + self.form.walk.highest_sum) / 2
