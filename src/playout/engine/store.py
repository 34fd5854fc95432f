"""Python's handle on a native tree: its memory, its workers and its root."""

import array
import ctypes
import functools
import math
import struct
import weakref
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from playout._contract import LONGEST_GAME, MOST_MOVES, MOST_PLAYERS
from playout._cursor import OVER, Fault, Rules
from playout.engine import loop, memory, reading
from playout.engine.kernel import native
from playout.engine.nodes import EDGE_BYTES, NODE_BYTES, Node
from playout.engine.state import LOG_TABLE_SIZE, STEP_BYTES, Arena, Search, Worker
from playout.native import scratch
from playout.native.structs import address_of

_EDGE = struct.Struct("=dQqq")
_VISITS = (1 << 48) - 1
_LINE = 128  # two cache lines, which processors fetch as a pair


class EdgeData(NamedTuple):
    move: int
    visits: int
    total: float
    child: int


class NodeData(NamedTuple):
    """A node as it stood at one moment. `edges` are the visited ones."""

    player: int
    visits: int
    own: int
    totals: Sequence[float]
    edges: list[EdgeData]


class Tuning(NamedTuple):
    exploration: float
    adaptive: bool


@functools.cache
def _root_logs() -> "array.array[float]":
    return array.array("d", [0.0, *(math.sqrt(math.log(n)) for n in range(1, LOG_TABLE_SIZE))])


class Memory:
    """An arena that is freed with this object."""

    def __init__(self) -> None:
        self._padded = ctypes.create_string_buffer(2 * _LINE + ctypes.sizeof(Arena))
        self.arena = Arena.from_buffer(self._padded, _LINE)
        free = native(memory.free_arena)
        weakref.finalize(self, lambda arena: _call(free, address_of(arena)), self.arena).atexit = False


def _call(function: Callable[..., int], *arguments: int) -> int:
    scratch.prepare_thread()
    return function(*arguments)


class Thread:
    """All that one thread needs to run simulations."""

    def __init__(self, search: Search, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.walker = rules.walker(seed)
        self.memory = Memory()
        sums, path = 8 * MOST_PLAYERS, STEP_BYTES * (LONGEST_GAME + 2)
        self._region = scratch.Region(2 * _LINE + sums + path + 32 * (MOST_MOVES + 1))
        worker = self.worker = Worker.from_address(self._region.address)
        worker.search, worker.cursor, worker.arena = search, self.walker.cursor, self.memory.arena
        worker.sums = self._region.address + 2 * _LINE  # type: ignore[assignment]
        worker.path = self._region.address + 2 * _LINE + sums
        worker.codes = worker.path + path  # type: ignore[assignment]

    def run_part(self, part: Callable[..., object], *arguments: int) -> int:
        """Call a function of `loop.py`, and raise the fault that it may leave."""
        result = _call(native(part, hold_gil=self.rules.in_interpreter), self._region.address, *arguments)
        if self.walker.cursor.fault or not result:
            self._fail()
        return result

    def _fail(self) -> NoReturn:
        if self.walker.cursor.fault == Fault.MEMORY:
            raise MemoryError("the system has no more memory for the tree")
        self.rules.explain(self.walker)


class Store:
    """The nodes below one root. `after` makes a new store, and dropping the old one frees the rest."""

    def __init__(self, rules: Rules, tuning: Tuning, seeds: Sequence[int]) -> None:
        self.rules = rules
        players, declared = rules.traits.players, rules.traits.score_range
        low, high = declared or (math.inf, -math.inf)
        self.extremes = array.array("d", [low] * players + [high] * players)
        search = self.search = Search(players=players, threaded=len(seeds) > 1)
        self.retune(tuning)
        search.lowest, search.highest = declared or (-1e300, 1e300)
        search.lows = self.extremes.buffer_info()[0]  # type: ignore[assignment]
        search.highs = self.extremes.buffer_info()[0] + 8 * players  # type: ignore[assignment]
        search.root_logs = _root_logs().buffer_info()[0]  # type: ignore[assignment]
        self.threads = [Thread(search, rules, seed) for seed in seeds]
        self.root = 0
        self.history: list[int] = []  # the moves that earlier stores were advanced by
        self.layout = object()  # addresses of nodes hold for as long as this stays the same

    def retune(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.search.exploration, self.search.adaptive = tuning

    def plant(self, root: int = 0) -> None:
        """Set the root: a node in this store's memory, or by default a new one."""
        self.root = root or self.threads[0].run_part(loop.new_root)
        self.search.root = Node.from_address(self.root)

    @property
    def is_over(self) -> bool:
        return self.search.root.player == OVER

    def call(self, function: Callable[..., object], *arguments: int) -> int:
        """Call a short function of the kernel that does not involve the game."""
        return _call(native(function, hold_gil=True), *arguments)

    def read(self, address: int) -> NodeData:
        players = self.search.players
        header = NODE_BYTES + 8 * players
        buffer = ctypes.create_string_buffer(header + Node.from_address(address).legal * EDGE_BYTES)
        self.call(reading.copy_out, address_of(self.search), address, address_of(buffer))
        node = Node.from_buffer(buffer)
        rows = _EDGE.iter_unpack(buffer[header : header + node.tried * EDGE_BYTES])  # type: ignore[arg-type]
        edges = [
            EdgeData(move, counts & _VISITS, total, child)
            for total, counts, child, move in rows
            if counts & _VISITS
        ]
        totals = struct.unpack_from(f"{players}d", buffer, NODE_BYTES)
        return NodeData(node.player, node.visits, node.own, totals, edges)

    def after(self, code: int, edge: EdgeData | None) -> "Store":
        """The store one move later, with a copy of that move's subtree."""
        seeds = [thread.walker.cursor.rng.state for thread in self.threads]
        later = Store(self.rules.after(code), self._tuning, seeds)
        later.extremes[:] = self.extremes
        later.history = [*self.history, code]
        first = later.threads[0]
        worker = address_of(first.worker)
        if edge and edge.child:
            root = _call(native(memory.copy_subtree), worker, edge.child, address_of(first.memory.arena))
            if not root:
                raise MemoryError("the system has no memory left for the subtree")
            later.plant(root)
        else:
            later.plant()
            later.search.root.own = edge.visits if edge else 0
        later.rules.keep_only(later._first_moves)
        return later

    def _first_moves(self) -> Sequence[int]:
        walk, worker = native(memory.first_moves), address_of(self.threads[0].worker)
        codes = array.array("q", bytes(8 * _call(walk, worker, 0, 0)))
        _call(walk, worker, codes.buffer_info()[0], len(codes))
        return codes
