"""Python's handle on a native tree."""

import array
import ctypes
import math
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from playout.contract.cursor import OVER, Rules
from playout.contract.solutions import Solution
from playout.contract.validation import Turn
from playout.engine.driver.kernel import native
from playout.engine.driver.plan import Plan, Tuning, describe_search, known_range
from playout.engine.driver.root_noise import RootNoise
from playout.engine.driver.threads import Thread, call
from playout.engine.search import batch, loop
from playout.engine.tree import arena, reading, transpositions, traverse
from playout.engine.tree.nodes import CUT, MOST_PLIES, MOST_VISITS, NODE_BYTES, PROVEN, TreeNode
from playout.native.structs import address_of, write

_EDGE = struct.Struct("=dQqq")
_TURNS = [*Turn]
# Pruning copies what it keeps, so the tree may fill this much of the cap and keep the rest.
_FULL_SHARE = 0.72
_KEPT_SHARE = 0.22
_NODES_IN_A_SLICE = 20_000


class EdgeData(NamedTuple):
    move: int
    visits: int
    total: float
    child: int
    proven: float | None = None
    plies: int = 0  # the length of the proof
    cut: bool = False  # proven to be no better than another move


class NodeData(NamedTuple):
    """A node as it stood at one moment. `edges` are the visited ones."""

    player: int
    visits: int
    own: int
    values: Sequence[float]  # by seat; meaningless before the first visit
    edges: list[EdgeData]
    proven: bool
    best: int | None  # the move of the best proven edge
    legal: int
    middle: float  # of the mover's scores: a proof below it is a loss, to be put off
    turn: Turn
    address: int


class Store:
    """The nodes below one root. Advancing or pruning makes a new store, and drops the old one."""

    def __init__(self, rules: Rules, plan: Plan, seeds: Sequence[int]) -> None:
        self.rules, self.plan = rules, plan
        traits, rules.is_threaded = rules.traits, len(seeds) > 1
        low, high = known_range(rules) or (math.inf, -math.inf)
        self.extremes = array.array("d", [low] * traits.players + [high] * traits.players)
        self._unlearned = self.extremes[:]
        self._shards = ctypes.create_string_buffer(
            transpositions.SHARDS * transpositions.SHARD_BYTES * plan.transpositions
        )
        search = self.search = describe_search(rules, plan, len(seeds))
        search.lows = self.extremes.buffer_info()[0]  # type: ignore[assignment]
        search.highs = self.extremes.buffer_info()[0] + 8 * traits.players  # type: ignore[assignment]
        search.table = address_of(self._shards) if plan.transpositions else 0
        self.retune(plan.tuning)
        if plan.evaluator is not None:
            native(batch.gather, hold_gil=rules.in_interpreter)  # compiled now, not on a search's clock
        self.threads = [Thread(self.search, rules, seed) for seed in seeds]
        for thread in self.threads:
            chunk = min(arena.LARGEST_CHUNK, plan.memory // 32 // len(seeds))
            thread.arena.largest_chunk = max(chunk, arena.SMALLEST_CHUNK)
        self.root = 0
        self.best: Solution | None = None  # up to the latest `collect_best`
        self.history: list[int] = []  # the moves that earlier stores were advanced by
        self.layout = object()  # addresses of nodes hold for as long as this stays the same
        self._least_visits = 4  # what the latest pruning kept

    def retune(self, tuning: Tuning) -> None:
        """Change the constants. The rule, and whether there is RAVE, cannot change."""
        self.plan = self.plan._replace(tuning=tuning)
        for name, value in tuning._asdict().items():
            setattr(self.search, name, value)

    def plant(self, root: int = 0) -> None:
        """Set the root: a node in this store's memory, or by default a new one."""
        self.root = root or self.threads[0].run_part(loop.new_root)
        self.search.root = TreeNode.from_address(self.root)
        self.use_draws(RootNoise(self.search.root.listed if self.search.rule else 0, self.seeds[0]))
        self._share_room()

    def use_draws(self, draws: RootNoise) -> None:
        self.draws, self.search.draws = draws, draws.record

    def _share_room(self) -> None:
        room = int(self.plan.memory * _FULL_SHARE) - self.used_bytes
        for thread in self.threads:
            thread.arena.limit = thread.arena.used + max(room // len(self.threads), 0)

    @property
    def used_bytes(self) -> int:
        return sum(thread.arena.used for thread in self.threads)

    @property
    def is_over(self) -> bool:
        return self.search.root.player == OVER

    @property
    def seeds(self) -> list[int]:
        return [thread.walker.cursor.rng.state for thread in self.threads]

    def call(self, function: Callable[..., object], *arguments: int) -> int:
        """Call a short function of the kernel that does not involve the game."""
        return call(function, *arguments, hold_gil=True)

    def read(self, address: int) -> NodeData:
        """A node as users see it: where only one thing has ever followed a move, that is passed over."""
        node = self.read_exactly(address)
        if node.turn == Turn.SEQUEL and len(node.edges) == 1:
            return self.read(node.edges[0].child) if node.edges[0].child else node._replace(edges=[])
        return node

    def read_exactly(self, address: int) -> NodeData:
        players = self.search.players
        header, room = NODE_BYTES + 8 * players, TreeNode.from_address(address).legal
        buffer = ctypes.create_string_buffer(header + room * _EDGE.size)
        self.call(reading.copy_out, address_of(self.search), address, address_of(buffer), room)
        node = TreeNode.from_buffer(buffer)
        if node.tried > room:  # it has just grown
            return self.read_exactly(address)
        rows = [*_EDGE.iter_unpack(buffer.raw[header : header + node.tried * _EDGE.size])]
        edges = [_edge_data(*row) for row in rows if row[1] & MOST_VISITS]
        if node.turn == Turn.SIMULTANEOUS:
            edges = [edge._replace(child=rows[0][2]) for edge in edges]
        values = struct.unpack_from(f"{players}d", buffer, NODE_BYTES)
        best = rows[node.best - 1][3] if node.best else None
        seat, proven = node.player % players, bool(node.proven) and node.turn != Turn.CUT_OFF
        middle = (self.extremes[seat] + self.extremes[players + seat]) / 2 if players > 1 else -math.inf
        counts = node.player, node.visits, node.own
        return NodeData(*counts, values, edges, proven, best, node.legal, middle, _TURNS[node.turn], address)

    def collect_best(self) -> None:
        """Call it while no thread is searching."""
        for thread in self.threads if self.rules.traits.has_solutions else ():
            self.best = (
                self.rules.best(thread.walker, self.best.score if self.best else -math.inf) or self.best
            )

    def after(self, rules: Rules, code: int, edge: EdgeData | None) -> "Store":
        """The store one move later, with a copy of the subtree on `edge`."""
        later = self._successor(rules)
        later.history.append(code)
        if rules.traits.running_score:
            # The scores still to come have moved on with the running total.
            later.extremes[:] = later._unlearned
        if edge and edge.child and TreeNode.from_address(edge.child).turn != Turn.CUT_OFF:
            later._copy(edge.child, least_visits=0, limit=1 << 62)
        else:
            later.plant()
            later.search.root.own = min(edge.visits, 0xFFFF) if edge else 0
        later.rules.keep_only(later._first_moves)
        return later

    def rescale(self, shifts: Sequence[float], factor: float) -> None:
        """Turn each value v of a seat into `shifts[seat] + factor * v`."""
        thread = self.threads[0]
        write(thread.worker.sums, shifts)
        write(thread.worker.values, [factor] * len(shifts))
        call(traverse.rescale, thread.address)

    def make_room(self) -> "Store":
        """Called when a thread has used its share. At the cap, a store without the least visited nodes."""
        if self.used_bytes < 0.95 * _FULL_SHARE * self.plan.memory:
            self._share_room()
            return self
        later = self._most_visited_part(int(self.plan.memory * _KEPT_SHARE))
        self.collect_best()
        later.best = self.best
        later.use_draws(self.draws)
        later.rules.keep_only(later._first_moves)
        return later

    def _most_visited_part(self, limit: int) -> "Store":
        """A copy that fills between a third of `limit` and all of it, as far as equal visits allow.

        The threshold doubles until the copy fits. Where many nodes have about the same visits, that
        step drops them all, so it is then narrowed by bisection.
        """
        too_low, enough, least_visits = 1, 0, self._least_visits
        while True:
            later = self._successor(self.rules.after(None))
            if not later._copy(self.root, least_visits, limit):
                too_low = least_visits
            elif later.used_bytes < limit / 3 and least_visits > too_low + 1:
                enough = least_visits
            else:
                later._least_visits = least_visits
                return later
            del later  # two copies at once would pass the cap
            least_visits = (too_low + enough + 1) // 2 if enough else 2 * least_visits

    def _successor(self, rules: Rules) -> "Store":
        later = Store(rules, self.plan, self.seeds)
        later.extremes[:] = self.extremes
        later.history, later._least_visits = [*self.history], self._least_visits
        return later

    def _copy(self, root: int, least_visits: int, limit: int) -> bool:
        """Fill this store from another's nodes, in slices that Ctrl-C can come between. False if too big."""
        thread = self.threads[0]
        copy = call(traverse.begin_copy, thread.address, root)
        thread.arena.limit = thread.arena.used + limit
        status = traverse.UNFINISHED if copy else 0
        while status == traverse.UNFINISHED:
            status = call(traverse.continue_copy, thread.address, least_visits, _NODES_IN_A_SLICE)
        if not status:
            raise MemoryError("the system has no memory left for the part of the tree that is kept")
        if status == traverse.COPIED:
            self.plant(copy)
        return status == traverse.COPIED

    def _first_moves(self) -> Sequence[int]:
        worker = self.threads[0].address
        codes = array.array("q", bytes(8 * call(traverse.first_moves, worker, 0, 0)))
        call(traverse.first_moves, worker, codes.buffer_info()[0], len(codes))
        return codes


def _edge_data(total: float, counts: int, child: int, move: int) -> EdgeData:
    """`counts` is the word that `Edge` divides into bit fields."""
    visits, verdict = counts & MOST_VISITS, counts >> 61 & 3
    if verdict == PROVEN:
        return EdgeData(move, visits, total * visits, child, total, counts >> 51 & MOST_PLIES)
    return EdgeData(move, visits, total, child, cut=verdict == CUT)
