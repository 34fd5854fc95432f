"""Python's handle on one thread's share of a search: its worker, its cursor and its memory."""

import weakref
from collections.abc import Callable
from typing import NoReturn

from playout.contract.cursor import Fault, Rules
from playout.contract.errors import GameError
from playout.contract.validation import LONGEST_GAME, MOST_MOVES, MOST_PLAYERS
from playout.engine.driver.kernel import native
from playout.engine.selection.rave import MARK_WORDS
from playout.engine.tree.arena import free_arena
from playout.engine.tree.state import STEP_BYTES, Arena, Search, Worker
from playout.native.region import Region
from playout.native.structs import address_of

_LINE = 128  # two cache lines, which processors fetch as a pair
_BUFFERS = {
    "arena": _LINE,
    "sums": 8 * MOST_PLAYERS,
    "values": 8 * MOST_PLAYERS,
    "path": STEP_BYTES * (LONGEST_GAME + 4),
    "marks": 8 * MARK_WORDS,
    "codes": 32 * (MOST_MOVES + 1),
}


def call(function: Callable[..., object], *arguments: int, hold_gil: bool = False) -> int:
    """Call a function of the kernel."""
    return native(function, hold_gil=hold_gil)(*arguments)


def _free(arena: Arena, _region: Region) -> None:
    call(free_arena, address_of(arena))


class Thread:
    """The nodes that it makes are freed with it."""

    def __init__(self, search: Search, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.walker = rules.walker(seed)
        self.walker.cursor.wants_key = bool(search.table) or (
            rules.traits.stochastic and not rules.traits.hidden
        )
        self.walker.cursor.wants_trail = bool(search.rave_words)
        region = Region(_LINE + sum(_BUFFERS.values()))
        self.address = region.address
        worker = self.worker = Worker.from_address(self.address)
        worker.search, worker.cursor = search, self.walker.cursor
        address = self.address + _LINE
        for name, size in _BUFFERS.items():
            setattr(worker, name, address)
            address += size
        self.arena = worker.arena
        native(free_arena, hold_gil=False)  # compiled now, not by the garbage collector
        weakref.finalize(self, _free, self.arena, region).atexit = False

    def run_part(self, part: Callable[..., object], *arguments: int) -> int:
        """Call a function of `loop.py`, and raise the fault that it may leave."""
        result = call(part, self.address, *arguments, hold_gil=self.rules.in_interpreter)
        if self.walker.cursor.fault or not result:
            self.fail()
        return result

    def fail(self) -> NoReturn:
        if self.walker.cursor.fault == Fault.MEMORY:
            raise MemoryError("the system has no more memory for the tree; set a lower memory= cap")
        if self.walker.cursor.fault == Fault.WIDE:
            raise GameError(
                f"{self.rules.traits.name} has offered more than {MOST_MOVES:,} different moves after one "
                "line of play, which is the limit. For continuous moves, write sample_move."
            )
        self.rules.explain(self.walker)
