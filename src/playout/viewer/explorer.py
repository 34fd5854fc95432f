"""Reads a tree for display. A node is known by its path, so two routes to one position stay apart."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from playout._cursor import OVER
from playout._game import Game
from playout._summary import ranked
from playout._tree import Tree
from playout.engine.store import EdgeData
from playout.engine.trace import Choice, Trace, candidates

# Ids are never used twice, so a click on a tree that has just been replaced cannot hit another node.
_ids = itertools.count(1)


class Place:
    """The end of one path from the root."""

    __slots__ = ("below", "code", "depth", "id", "name", "parent", "state")

    def __init__(self, parent: "Place | None", code: int) -> None:
        self.id = next(_ids)
        self.parent, self.code = parent, code
        self.depth: int = parent.depth + 1 if parent else 0
        self.below: dict[int, Place] = {}
        self.name: str | None = None
        self.state: Game | None = None

    def path(self) -> "list[Place]":
        """From the root down to here."""
        places = [self]
        while places[-1].parent:
            places.append(places[-1].parent)
        return places[::-1]


class Fork(NamedTuple):
    """The moves tried from a position, best first. `player` is None until the position has a node."""

    player: int | None
    visits: int
    edges: list[EdgeData]


class Explorer:
    """One tree at one root. After `Tree.advance`, make a new one."""

    def __init__(self, tree: Tree) -> None:
        self.store = tree._store
        self.rules = self.store.rules
        self.root = Place(None, 0)
        self.root.state, self.root.name = self.rules.root, ""
        self.places = {self.root.id: self.root}
        self._names_vary = type(self.rules.root).move_name is not Game.move_name
        self._rewound: dict[Place, Choice] = {}
        self._shows_new_node = False

    def catch_up(self, tree: Tree) -> None:
        """Call after a search: pruning moves the tree to a new store. Paths keep their meaning."""
        self.store = tree._store
        self.rules = self.store.rules

    def child(self, parent: Place, code: int) -> Place:
        place = parent.below.get(code)
        if place is None:
            place = parent.below[code] = Place(parent, code)
            self.places[place.id] = place
        return place

    def follow(self, trace: Trace) -> list[Place]:
        """The root and each position on a simulation's path."""
        places = [self.root]
        for choice in trace.path:
            places.append(self.child(places[-1], choice.move))
        return places

    def rewind(self, trace: Trace | None, *, expanded: bool = False) -> None:
        """Show the tree as it was before the latest simulation's backup, or with None as it is."""
        self._rewound = dict(zip(self.follow(trace), trace.path, strict=False)) if trace else {}
        self._shows_new_node = expanded

    def root_edge(self) -> EdgeData:
        """The root's numbers in the form of an edge, seen by the player to move."""
        fork = self.fork(self.root, self.store.root)
        tried = sum(edge.visits for edge in fork.edges)
        # In textbook UCT this is the root's value, and it follows `rewind`.
        mean = sum(edge.total for edge in fork.edges) / tried if tried else 0.0
        node, proven = self.store.read(self.store.root), None
        if node.player != OVER and node.visits and self.store.search.revalues:
            mean = node.values[node.player]
            proven = mean if node.proven else None
        return EdgeData(0, fork.visits, mean * fork.visits, self.store.root, proven)

    def fork(self, place: Place, address: int) -> Fork:
        if not address:
            return Fork(None, 0, [])
        node = self.store.read(address)
        choice = self._rewound.get(place)
        if choice is None:
            return Fork(node.player, node.visits + node.own, ranked(node, "visits"))
        total, visits = choice.before
        taken = next(edge for edge in node.edges if edge.move == choice.move)
        taken = taken._replace(total=total, visits=visits)
        others = [edge for edge in node.edges if edge.move != choice.move]
        edges = ranked(node._replace(edges=[*others, taken] if visits else others), "visits")
        new = [taken] if self._shows_new_node and not visits else []
        return Fork(node.player, choice.parent_visits, edges + new)

    def descend(self, place: Place) -> Iterator[tuple[Place, EdgeData, Fork | None]]:
        """Each place from the root to this one that the tree holds, with its edge and its parent's fork."""
        above, edge = self.root, self.root_edge()
        yield above, edge, None
        for step in place.path()[1:]:
            fork = self.fork(above, edge.child)
            found = [other for other in fork.edges if other.move == step.code]
            if not found:
                return
            above, edge = step, found[0]
            yield above, edge, fork

    def exploration(self, place: Place, address: int) -> dict[int, float]:
        """The engine's exploration term for each move tried from a position, if it selects by plain UCT."""
        if self.store.search.guided:
            return {}
        choice = self._rewound.get(place)
        rivals = choice.candidates if choice else candidates(self.store, address) if address else []
        return {rival.move: rival.exploration for rival in rivals}

    def state(self, place: Place) -> Game:
        """The position, which must not be changed."""
        if place.state is None:
            path = place.path()
            if self.rules.in_interpreter:
                place.state = self.rules.states([step.code for step in path[1:]])[-1]
                return place.state
            state = self.rules.root
            for step in path:
                if step.state is None:
                    later = Game.copy(state)
                    later.play(self.rules.move(step.code))
                    step.state = later
                state = step.state
            return state
        return place.state

    def name(self, place: Place) -> str:
        if place.name is None:
            before = self.state(place.parent) if self._names_vary and place.parent else self.rules.root
            place.name = str(before.move_name(self.rules.move(place.code)))
        return place.name

    def score_range(self) -> tuple[float, float]:
        """The game's own bounds, or else the lowest and highest score seen so far."""
        players, extremes = self.rules.traits.players, self.store.extremes
        low, high = min(extremes[:players]), max(extremes[players:])
        return (low, high) if low <= high else (0.0, 1.0)

    def count_nodes(self, most: int) -> int:
        """How many positions the tree holds, the root included. Counting stops at `most`."""
        count, addresses = 1, [self.store.root]
        while addresses and count < most:
            edges = self.store.read(addresses.pop()).edges
            count += len(edges)
            addresses += [edge.child for edge in edges if edge.child]
        return min(count, most)


def is_end(fork: Fork) -> bool:
    return fork.player == OVER


def mean_of(edge: EdgeData) -> float | None:
    if edge.proven is not None:
        return edge.proven
    return edge.total / edge.visits if edge.visits else None
