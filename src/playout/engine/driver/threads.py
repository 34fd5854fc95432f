"""Python's handle on one thread's share of a search: its worker, its cursor and its memory."""

import ctypes
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from playout.contract.cursor import Fault, Rules, Walker
from playout.contract.errors import GameError
from playout.contract.traits import MOST_PLAYERS
from playout.contract.validation import LONGEST_GAME, MOST_MOVES
from playout.engine.driver.kernel import native, specialised
from playout.engine.driver.optimiser import TREE, Optimiser
from playout.engine.search.other_seats import HISTORY_BYTES
from playout.engine.search.variant import Variant
from playout.engine.tree.arena import free_nodes
from playout.engine.tree.state import BURST_BYTES, MOST_BURSTS, STEP_BYTES, Arena, Search, Worker
from playout.native.structs import address_of
from playout.native.workspace import Floorplan, Workspace

if TYPE_CHECKING:
    from playout.engine.driver.weights import Guide


@functools.cache
def _floorplan(rule_words: int) -> Floorplan[Worker]:
    zeroed = {"arena": ctypes.sizeof(Arena), "marks": 8 * rule_words}
    scratch = {
        "values": 8 * MOST_PLAYERS,
        "spare": 16 * MOST_PLAYERS,
        "bursts": BURST_BYTES * (MOST_BURSTS + 1),
        "path": STEP_BYTES * (LONGEST_GAME + 4),
        "histories": HISTORY_BYTES * MOST_PLAYERS,
        "codes": 32 * (MOST_MOVES + 1),  # a hash set has two slots of two words for each move
    }
    return Floorplan(Worker, zeroed, scratch)


def call(function: Callable[..., object], *arguments: int, hold_gil: bool = False) -> int:
    """Call a function of the kernel."""
    return native(function, hold_gil=hold_gil)(*arguments)


def walker_for(search: Search, rules: Rules, variant: Variant, seed: int) -> Walker:
    """A new walker whose cursor reports what the search needs."""
    walker, traits = rules.walker(seed), rules.traits
    cursor = walker.cursor
    cursor.wants_key = bool(search.table) or (traits.stochastic and not (traits.hidden or traits.observed))
    cursor.wants_trail, cursor.wants_observations = variant.rule.reads_playouts, traits.observed
    return walker


class Thread:
    """One thread's worker and cursor. The nodes that it makes are freed with it."""

    def __init__(self, search: Search, rules: Rules, variant: Variant, seed: int) -> None:
        self.rules, self.variant, self.walker = rules, variant, walker_for(search, rules, variant, seed)
        self.optimiser: Optimiser | None = None
        self._workspace = Workspace(_floorplan(variant.rule.worker_words), native(free_nodes))
        worker = self.worker = self._workspace.record
        worker.search, worker.cursor = search, self.walker.cursor
        self.address, self.arena = self._workspace.address, worker.arena

    def follow(self, guide: "Guide") -> None:
        """Value this thread's leaves with a learned model."""
        from playout.engine.driver.weights import Reader

        self._reader = Reader(guide)
        self._reader.attach(self.walker.cursor)
        self.worker.model = address_of(self._reader.activations)

    @property
    def simulations(self) -> int:
        """The tree's simulations plus the optimiser's trials."""
        return self.worker.simulations + (self.optimiser.problem.trials if self.optimiser else 0)

    @property
    def best_score(self) -> float:
        own = self.walker.cursor.best_score
        return max(own, self.optimiser.best_score) if self.optimiser else own

    def simulate(self, count: int, moves: int, spare: int, should_halt: Callable[[], bool] | None) -> None:
        """Up to `count` simulations, or `moves` moves. To finish a burst, it may run `spare` more."""
        worker, optimiser = self.worker, self.optimiser
        if optimiser is None:
            self.run_part("run", count, moves, spare)
        elif optimiser.turns.method != TREE:
            count, best = min(count, optimiser.turns.left), self.rules.sightings(self.walker)
            optimiser.run(count, moves, worker.search.target, should_halt, best)
        else:
            before = worker.simulations, worker.moves
            count = min(count, optimiser.turns.left)
            try:
                self.run_part("run", count, moves, min(spare, optimiser.turns.left - count))
            finally:
                done, played = worker.simulations - before[0], worker.moves - before[1]
                optimiser.turns.account(done, played, self.walker.cursor.best_score)

    def run_part(self, name: str, *arguments: int) -> int:
        """Call a function of the kernel that involves the game, and raise the fault that it may leave."""
        result = specialised(self.variant, name, hold_gil=self.rules.in_interpreter)(self.address, *arguments)
        if self.walker.cursor.fault or not result:
            self.fail()
        return result

    def fail(self) -> NoReturn:
        if self.walker.cursor.fault == Fault.MEMORY:
            raise MemoryError(
                "the system has no more memory or address space for the tree; set a lower memory= cap"
            )
        if self.walker.cursor.fault == Fault.WIDE:
            raise GameError(
                f"{self.rules.traits.name} has offered more than {MOST_MOVES:,} different moves after one "
                "line of play, which is the limit. For continuous moves, write sample_move."
            )
        self.rules.explain(self.walker)
