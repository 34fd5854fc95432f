"""Python's handle on a native tree."""

import array
import itertools
import math
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from playout.contract.cursor import OVER, Rules
from playout.contract.loops import without_loops
from playout.contract.solutions import (
    CARRIED_SOLUTIONS,
    MOST_SOLUTIONS,
    Sighting,
    Solution,
    best_of,
    merged,
    rank_of,
)
from playout.contract.validation import Turn
from playout.engine.driver.crews import Crews
from playout.engine.driver.kernel import native, specialised
from playout.engine.driver.optimiser import Optimiser
from playout.engine.driver.plan import Plan, describe_search, exploration_of, known_range
from playout.engine.driver.root_noise import RootNoise
from playout.engine.driver.threads import Thread, call
from playout.engine.search import new_nodes
from playout.engine.search.variant import variant_for
from playout.engine.selection.registry import RULES, Selection
from playout.engine.tree import arena, reading, transpositions, traverse
from playout.engine.tree.nodes import (
    CUT,
    MOST_OWN,
    MOST_PLIES,
    MOST_VISITS,
    NODE_BYTES,
    PROVEN,
    VEILED,
    Edge,
    TreeNode,
    edge_at,
    header_bytes,
)
from playout.native.structs import FIELDS, address_of, read, write

_EDGE = struct.Struct("=dQqq")  # the words of an `Edge`, which are quicker to unpack than its fields to read
_COUNTS, _CHILD, _MOVE = 1, 2, 3  # indices among them
_TURNS = [*Turn]
_PLIES_SHIFT, _VERDICT_SHIFT = (FIELDS[Edge][name].shift for name in ("plies", "verdict"))
_Shards = transpositions.Shard * transpositions.SHARDS
# Pruning copies what it keeps, so the full tree and the kept part have to fit under the memory cap together.
FULL_SHARE = 0.72
_KEPT_SHARE = 0.22
_NEARLY = 0.95  # with this much of the full share in use, dividing the rest among the threads is not worth it
_FEWEST_CHUNKS = 32  # into which a thread's part of the cap is cut, since its newest lies partly unused
_NODES_IN_A_SLICE = 20_000


class EdgeData(NamedTuple):
    """An edge as it stood at one moment. Its scores are those of the player who chooses it."""

    move: int
    visits: int
    total: float  # the sum over its visits, even if it is proven
    child: int  # an address, or 0
    proven: float | None = None
    plies: int = 0  # the length of the proof
    cut: bool = False  # proven to be no better than another move


class NodeData(NamedTuple):
    """A node as it stood at one moment. `edges` are the visited ones."""

    player: int
    visits: int
    own: int  # playouts made from here before the node existed
    values: Sequence[float]  # by seat; meaningless before the first visit
    edges: list[EdgeData]
    proven: bool
    best: int | None  # the move of the best proven edge
    legal: int
    middle: float  # the midpoint of the mover's scores. A proven value below it counts as a loss
    turn: Turn
    address: int
    stand_in: int | None = None  # if the searcher cannot tell its moves apart: the one by which all lead on

    def as_seen(self) -> "NodeData":
        """With all such moves as one."""
        if self.stand_in is None:
            return self
        visits, total = sum(edge.visits for edge in self.edges), sum(edge.total for edge in self.edges)
        return self._replace(edges=[EdgeData(self.stand_in, visits, total, self.edges[0].child)])


class Evidence(NamedTuple):
    codes: Sequence[int]  # of a move, or of the parts of a joint one from the searcher's seat on
    observation: int


class Belief(NamedTuple):
    """The evidence so far. It starts from the root of `origin`, with whatever `resample` may draw there."""

    origin: Rules
    steps: tuple[Evidence, ...] = ()


class Store:
    """The nodes below one root. Advancing or pruning makes a new store, and drops the old one."""

    def __init__(self, rules: Rules, plan: Plan, seeds: Sequence[int]) -> None:
        self.rules, self.plan = rules, plan
        traits, rules.is_threaded = rules.traits, len(seeds) > 1
        low, high = known_range(rules) or (math.inf, -math.inf)
        # Each seat's lowest score so far, and then each one's highest. Machine code widens them in place.
        self.extremes = array.array("d", [low] * traits.players + [high] * traits.players)
        self._declared_extremes = self.extremes[:]
        rule, learned_priors = RULES[type(plan.selection)], plan.guide.gives_priors if plan.guide else None
        variant = self.variant = variant_for(traits, rule, plan.evaluator is not None, learned_priors)
        search = self.search = describe_search(rules, plan, variant, len(seeds))
        search.lows = self.extremes.buffer_info()[0]  # type: ignore[assignment]
        search.highs = self.extremes.buffer_info()[0] + 8 * traits.players  # type: ignore[assignment]
        if plan.transpositions:
            self._shards = _Shards()
            search.table, search.shard_mask = address_of(self._shards), transpositions.SHARDS - 1
        self._apply_selection()
        self.threads = [Thread(self.search, rules, variant, seed) for seed in seeds]
        for thread in self.threads:
            if plan.guide:
                thread.follow(plan.guide)
            chunk = min(arena.LARGEST_CHUNK, plan.memory // _FEWEST_CHUNKS // len(seeds))
            thread.arena.largest_chunk = max(chunk, arena.SMALLEST_CHUNK)
        self.crews, self.root = Crews(search, self.threads), 0
        self.best: Solution | None = None  # up to the latest `collect_best`
        self.inherited: list[Sighting] = []  # the best solutions of earlier stores, best first
        self.start: Sequence[Any] = ()  # moves for the optimiser to begin from, until there is a `best`
        self.belief: Belief | None = None
        self.history: list[int] = []  # the moves that earlier stores were advanced by
        self.tested_work = 0  # how much of its search `keys.py` has accounted for
        self.layout = object()  # addresses of nodes hold for as long as this stays the same
        self._least_visits = 4  # the latest pruning kept the nodes with at least this many

    def retune(self, selection: Selection) -> None:
        """Change the constants of the selection rule. The rule itself cannot change."""
        self.plan = self.plan._replace(selection=selection, exploration=exploration_of(selection))
        self.search.foresees = False  # what has been foreseen was by the old constants
        self._apply_selection()

    def _apply_selection(self) -> None:
        search, plan = self.search, self.plan
        search.exploration, search.adaptive = plan.exploration, plan.is_adaptive
        if kind := self.variant.rule.settings:
            self._settings = kind(*(getattr(plan.selection, name) for name in FIELDS[kind]))
            search.settings = address_of(self._settings)

    def plant(self, root: int = 0) -> None:
        """Set the root: a node in this store's memory, or by default a new one."""
        search, thread = self.search, self.threads[0]
        self.root = root or thread.run_part("new_root")
        search.root = TreeNode.from_address(self.root)
        if self.variant.has_other_seats and not search.others_root:
            search.others_root = self.call(new_nodes.new_sequel_node, thread.address, 0) or thread.fail()
        self.use_draws(RootNoise(search.root.listed if self.variant.rule.needs_priors else 0, self.seeds[0]))
        self._share_room()

    def begin_search(self, simulations: int | None, target: float) -> None:
        """Prepare for a search. Compiling happens here, so that it is not on the search's clock."""
        variant, draws = self.variant, self.draws.record
        specialised(variant, "new_root")
        self.search.target = target
        if variant.rule.root_plan:
            if simulations is None:
                name = variant.rule.options.__name__
                raise ValueError(f"{name} splits its budget into rounds, so it needs simulations=")
            draws.drawn, draws.given, draws.budget = 0, 0, min(simulations, MOST_VISITS + 1)
        if self.plan.optimises:
            start = self.best.moves if self.best else self.start
            for thread, seed in zip(self.threads, self.seeds, strict=True):
                thread.optimiser = thread.optimiser or Optimiser(self.rules, self.search, seed, start)

    def planned_choice(self) -> tuple[int, dict[int, float]] | None:
        """The code of the move to play, and the policy, if the rule has planned this root's visits."""
        root, draws = self.search.root, self.draws.record
        if not (self.variant.rule.root_plan and draws.drawn) or root.proven or root.tried > draws.room:
            return None
        best = specialised(self.variant, "conclude", hold_gil=True)(address_of(self.search))
        codes = [edge_at(root, index).move for index in range(root.tried)]
        return codes[best], dict(zip(codes, read(draws.values, len(codes)), strict=True))

    def use_draws(self, draws: RootNoise) -> None:
        self.draws, self.search.draws = draws, draws.record

    def _share_room(self) -> None:
        """Divide the memory that is left equally among the threads."""
        room = int(self.plan.memory * FULL_SHARE) - self.used_bytes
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
        return native(function, hold_gil=True)(*arguments)

    def read(self, address: int) -> NodeData:
        """A node as users see it, which skips a sequel node that has only one result."""
        node = self.read_exactly(address)
        if node.turn == Turn.SEQUEL and len(node.edges) == 1:
            return self.read(node.edges[0].child) if node.edges[0].child else node._replace(edges=[])
        return node

    def read_exactly(self, address: int) -> NodeData:
        players = self.search.players
        header, room = header_bytes(players), TreeNode.from_address(address).legal
        buffer = bytearray(header + room * _EDGE.size)
        node = TreeNode.from_buffer(buffer)
        self.call(reading.copy_out, address_of(self.search), address, address_of(node), room)
        if node.tried > room:  # it has just grown
            return self.read_exactly(address)
        rows = [*_EDGE.iter_unpack(buffer[header : header + node.tried * _EDGE.size])]
        edges = [_edge_data(*row) for row in rows if row[_COUNTS] & MOST_VISITS]
        is_own = node.turn != Turn.CHANCE and node.player == self.rules.objective.seat
        is_veiled = self.search.is_redrawn and node.notes & VEILED and not is_own
        if node.turn == Turn.SIMULTANEOUS or is_veiled:
            edges = [edge._replace(child=rows[0][_CHILD]) for edge in edges]
        values = struct.unpack_from(f"{players}d", buffer, NODE_BYTES)
        best = rows[node.best - 1][_MOVE] if node.best else None
        proven = bool(node.proven) and node.turn != Turn.CUT_OFF
        middle = self._middle_score(node.player % players) if players > 1 else -math.inf
        counts = node.player, node.visits, node.own
        stand_in = rows[0][_MOVE] if is_veiled and edges and node.turn != Turn.SIMULTANEOUS else None
        return NodeData(
            *counts, values, edges, proven, best, node.legal, middle, _TURNS[node.turn], address, stand_in
        )

    def _middle_score(self, seat: int) -> float:
        players = self.search.players
        low, high = self.extremes[seat], self.extremes[players + seat]
        # While a seat has only ever had one score, the other players' show whether it is a good one.
        return (low + high) / 2 if low != high else sum(self.extremes[:players]) / players

    def collect_best(self) -> None:
        """Update `best` from the threads' solutions. Call it while no thread is searching."""
        for sightings in self._sightings_by_method():
            if found := best_of(sightings, rank_of(self.best)):
                self.best = without_loops(self.rules, found)

    def sightings(self) -> Iterator[Sighting]:
        """The best solutions of all methods, best first, and some twice. No thread may be searching."""
        return merged(self.inherited, *self._sightings_by_method())

    def runners_up(self) -> list[Solution]:
        """The few best solutions, for a later store to inherit. `best` may be among them."""
        sightings = itertools.islice(self.sightings(), CARRIED_SOLUTIONS)
        return [solution for sighting in sightings if (solution := sighting.read())]

    def _sightings_by_method(self) -> Iterator[Iterable[Sighting]]:
        if not self.rules.traits.has_solutions:
            return
        for thread in self.threads:
            yield self.rules.sightings(thread.walker)
            if thread.optimiser:
                yield thread.optimiser.sightings()

    def after(self, rules: Rules, code: int, edge: EdgeData | None) -> "Store":
        """The store one move later, with a copy of the subtree on `edge`."""
        later = self._successor(rules)
        later.history.append(code)
        if rules.traits.running_score:
            # The scores still to come have moved on with the running total.
            later.extremes[:] = later._declared_extremes
        if edge and edge.child and TreeNode.from_address(edge.child).turn != Turn.CUT_OFF:
            later._copy(edge.child, least_visits=0, limit=1 << 62)
        else:
            later.plant()
            later.search.root.own = min(edge.visits, MOST_OWN) if edge else 0
        later.rules.keep_only(later._first_moves)
        return later

    def anew(self, rules: Rules) -> "Store":
        """A store with the same history, and nothing but its root."""
        fresh = Store(rules, self.plan, self.seeds)
        fresh.history, fresh.start = [*self.history], self.start
        fresh.plant()
        return fresh

    def rescale(self, shifts: Sequence[float], factor: float) -> None:
        """Turn each value v of a seat into `shifts[seat] + factor * v`."""
        thread = self.threads[0]
        write(thread.worker.spare, shifts)
        write(thread.worker.values, [factor] * len(shifts))
        call(traverse.rescale, thread.address)

    def make_room(self) -> "Store":
        """Call it when a thread has used its share of memory. Returns the store to go on with.

        That is this one with new shares, or at the cap a copy without the least visited nodes.
        """
        if self.used_bytes < _NEARLY * FULL_SHARE * self.plan.memory:
            self._share_room()
            return self
        later = self._most_visited_part(int(self.plan.memory * _KEPT_SHARE))
        self.collect_best()
        later.best, later.belief, later.search.target = self.best, self.belief, self.search.target
        for thread, successor in zip(self.threads, later.threads, strict=True):
            successor.optimiser = thread.optimiser
        own = (self.rules.sightings(thread.walker) for thread in self.threads)
        later.inherited = [*itertools.islice(merged(self.inherited, *own), MOST_SOLUTIONS)]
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
            if not later._copy(self.root, least_visits, limit, self.search.others_root):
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

    def _copy(self, root: int, least_visits: int, limit: int, others_root: int = 0) -> bool:
        """Fill this store from another's nodes. False if they are too many."""
        self.threads[0].arena.limit = self.threads[0].arena.used + limit
        copies = [self._copy_tree(one, least_visits) for one in (root, others_root) if one]
        if all(copies):
            self.search.others_root = copies[1] if others_root else 0
            self.plant(copies[0])
        return all(copies)

    def _copy_tree(self, root: int, least_visits: int) -> int:
        """Copy in slices, so that Ctrl-C works. Returns the copy's address, or 0 if it is too big."""
        worker = self.threads[0].address
        copy = call(traverse.begin_copy, worker, root)
        status = traverse.UNFINISHED if copy else 0
        while status == traverse.UNFINISHED:
            status = call(traverse.continue_copy, worker, least_visits, _NODES_IN_A_SLICE)
        if not status:
            raise MemoryError("the system has no memory left for the part of the tree that is kept")
        return copy if status == traverse.COPIED else 0

    def _first_moves(self) -> Sequence[int]:
        worker = self.threads[0].address
        codes = array.array("q", bytes(8 * call(traverse.first_moves, worker, 0, 0)))
        call(traverse.first_moves, worker, codes.buffer_info()[0], len(codes))
        return codes


def _edge_data(total: float, counts: int, child: int, move: int) -> EdgeData:
    """`counts` is the word that `Edge` divides into bit fields."""
    visits, verdict = counts & MOST_VISITS, counts >> _VERDICT_SHIFT & 3
    if verdict == PROVEN:
        return EdgeData(move, visits, total * visits, child, total, counts >> _PLIES_SHIFT & MOST_PLIES)
    return EdgeData(move, visits, total, child, None, 0, verdict == CUT)
