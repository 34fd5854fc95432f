"""Python's handle on one thread of training: its games, its samples and its slopes."""

import collections
import ctypes
import math
from typing import NoReturn, cast

import numpy as np

from playout.contract.errors import ModelError
from playout.contract.validation import MOST_MOVES
from playout.cursors.compiled.machine import Machine, OutOfHeap
from playout.engine.driver.kernel import native
from playout.engine.driver.weights import Guide, Reader, Weights, address_of_array
from playout.engine.network import targets, training
from playout.engine.network.descent import Slopes
from playout.engine.network.layout import MOST_INPUTS, MOST_ROWS
from playout.engine.network.samples import Ring, bytes_of_sample, sample_at
from playout.engine.network.targets import LONGEST_SELF_PLAY, STRETCH, Player, PlaySettings
from playout.learning.starts import PreparedStart
from playout.native.region import CACHE_LINE, Region
from playout.native.rng import Rng
from playout.native.structs import address_of, read, write

KEPT_STARTS, _FEWEST_KEPT_STARTS = 128, 4  # by all threads together, and by each
_FEWEST_SAMPLES = 4 * STRETCH  # in a ring; half of them may lack their targets


class _StartMachine:
    """A start, with the machine that plays from it."""

    def __init__(self, start: PreparedStart, seed: int, reader: Reader, threads: int) -> None:
        self.rules, machine = start.rules, start.rules.walker(seed)
        assert isinstance(machine, Machine)
        self.machine, self._solution = machine, np.array(start.solution, np.int64)
        if reader.inputs.in_self_play:
            machine.cursor.redeals = True
        else:
            machine.keep_start(threads)
        reader.attach(machine.cursor)
        self.record = targets.StartRecord(solution_length=len(start.solution))
        self.record.cursor, self.record.solution = machine.cursor, address_of_array(self._solution)

    def require_machine_code(self) -> None:
        if self.rules.usage.alarm.value and not self.machine.error:
            lines = "".join(f"\n{line}" for line in self.rules.ways_out())
            raise ModelError(
                f"{self.rules.traits.name} runs only in the interpreter, too slowly to learn.{lines}"
            )

    def raise_fault(self, player: Player, reader: Reader) -> NoReturn:
        self.require_machine_code()
        if reader.inputs.in_self_play:  # its trail has the whole game
            self.rules.explain(self.machine)
        if not (self.rules.traits.redrawn or isinstance(self.machine.error, OutOfHeap)):
            self.rules.explain(self._replayed(player, reader))
        try:
            self.rules.explain(self.machine)
        except Exception as error:
            error.add_note(
                f"Any moves that are listed come after the first {player.plies} of a game of self-play."
            )
            raise

    def _replayed(self, player: Player, reader: Reader) -> Machine:
        """The machine's root has moved on with the game, so another goes the whole way to the fault."""
        twin, failed = cast(Machine, self.rules.walker(0)), self.machine.cursor
        cursor = twin.cursor
        reader.attach(cursor)
        write(cursor.trail, read(player.line, player.plies) + read(failed.trail, failed.length))
        write(cursor.movers, read(player.movers, player.plies) + read(failed.movers, failed.length))
        cursor.length, cursor.played = player.plies + failed.length, -1
        twin.call("describe")
        return twin


class Learner:
    def __init__(
        self, weights: Weights, settings: PlaySettings, first: PreparedStart, seed: int, threads: int
    ) -> None:
        """It is one of so many `threads`."""
        self._threads, most_starts = threads, max(KEPT_STARTS // threads, _FEWEST_KEPT_STARTS)
        self._reader, self._rng = Reader(Guide(weights, gives_priors=True, looks_ahead=True)), Rng(seed)
        self._reader.inputs.in_self_play = weights.reading.viewpoint is not None
        players, width = first.rules.traits.players, weights.record.width
        # The sizes of the arrays, in words.
        sizes = {"options": MOST_MOVES * players, "shares": MOST_MOVES, "codes": MOST_MOVES}
        sizes |= dict.fromkeys(("expected", "gains"), 2 * STRETCH * players)
        sizes |= dict.fromkeys(("line", "movers"), LONGEST_SELF_PLAY)
        sizes |= {"starts": most_starts, "rng": 1, "ring": ctypes.sizeof(Ring) // 8}
        slopes = {"table": MOST_ROWS * width // 2, "marks": MOST_ROWS, "heads": weights.heads.size}
        slopes |= {"ones": MOST_INPUTS} | dict.fromkeys(("sums", "wide", "errors"), width)
        self._region = Region(8 * sum((*sizes.values(), *slopes.values())) + 64 * CACHE_LINE)
        player = self.player = self._region.record(Player, **{name: 8 * size for name, size in sizes.items()})
        self.slopes = self._region.record(Slopes, **{name: 8 * size for name, size in slopes.items()})
        write(self.slopes.ones, [1] * MOST_INPUTS)
        player.settings, player.activations = settings, self._reader.activations
        player.lowest, player.highest = math.inf, -math.inf
        player.rng.state, player.ring.players = self._rng.integers(1 << 62), players
        self.record = self._region.record(training.Learner)
        self.record.player, self.record.slopes = player, self.slopes
        self._machines = collections.deque[_StartMachine](maxlen=most_starts)
        self._playing: _StartMachine | None = None  # keeps a game's start alive after it has been replaced
        self.add_starts([first])
        player.start = self._machines[0].record

    def make_ring(self, rows: int, moves: int, samples: int, memory: int) -> None:
        """Allocate so many samples, or as many as fit in `memory`, with room for those rows and moves."""
        ring = self.player.ring
        ring.most_rows, ring.most_moves = rows, moves
        ring.sample_bytes = bytes_of_sample(ring)
        ring.room = max(min(samples, memory // ring.sample_bytes), _FEWEST_SAMPLES)
        self._samples = Region(ring.room * ring.sample_bytes)
        ring.samples = self._samples.address

    def add_starts(self, starts: list[PreparedStart]) -> None:
        """New starts take the place of the oldest."""
        self._playing = self._machine_in_use() if self._machines else None
        self._machines.extend(
            _StartMachine(start, self._rng.integers(1 << 62), self._reader, self._threads) for start in starts
        )
        write(self.player.starts, [address_of(one.record) for one in self._machines])
        self.player.start_count = len(self._machines)

    def _machine_in_use(self) -> _StartMachine:
        machines = filter(None, (*self._machines, self._playing))
        return next(one for one in machines if address_of(one.record) == address_of(self.player.start))

    def work(self, tasks: int) -> None:
        """Do so many tasks, or stop at a pause."""
        native(training.run)(address_of(self.record), tasks)
        if self.player.start.cursor.fault:
            self._machine_in_use().raise_fault(self.player, self._reader)
        if self._reader.inputs.in_self_play:
            self._machine_in_use().require_machine_code()

    def row_counts(self) -> list[int]:
        """How many rows each sample in the ring has."""
        ring = self.player.ring
        return [sample_at(ring, number).count for number in range(min(ring.made, ring.room))]
