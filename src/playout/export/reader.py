"""Reads a tree for display: the steps that have been tried from each place, and how they came about."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from playout.contract import validation
from playout.contract.cursor import OVER
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.objects.comparing import same
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.engine.driver.ranking import ranked
from playout.engine.driver.store import EdgeData, NodeData, Store
from playout.engine.driver.trace import Candidate, Choice, Trace, candidates
from playout.export.places import Place
from playout.export.positions import Positions


class Fork(NamedTuple):
    """The moves tried from a position, best first. `player` is None until the position has a node."""

    player: int | None
    visits: int
    edges: list[EdgeData]
    turn: Turn = Turn.CHOICE
    address: int = 0
    leads_on: bool = True  # the first edge is the one that the search expects


class RootDraw(NamedTuple):
    """A move's terms at the root under Gumbel's rule."""

    draw: float
    sigma: float | None  # its value, in the unit of a logit
    policy: float  # its share of the improved policy


class PathStep(NamedTuple):
    """A step of a traced simulation. Another seat's part of a joint move has no `place` of its own."""

    above: Place
    place: Place | None
    choice: Choice
    ply: int  # its place in the trace's path


class TreeReader(Positions):
    """One tree at one root. After `Tree.advance`, make a new one.

    `shown` replaces the versions of the root that are shown, for example by what one seat can know.
    """

    def __init__(self, store: Store, shown: list[Game] | None = None) -> None:
        super().__init__(store, shown)
        self.places = {self.root.id: self.root}
        self._odds: dict[Place, dict[str, float]] = {}
        self._rewound: dict[Place, Choice] = {}
        self._veiled: set[Place] = set()  # where the searcher cannot tell the moves apart
        self._chosen_apart: set[Place] = set()
        self._shows_new_node = False
        self._earlier_root: EdgeData | None = None
        self.recommended: int | None = None  # the code of the root's move that is ranked first
        self.solution: list[Any] = []  # its line, if that is a solution which the visits need not follow
        self.root_draws: dict[int, RootDraw] = {}

    def catch_up(self, store: Store) -> None:
        """Call after a search: pruning moves the tree to a new store. Paths keep their meaning."""
        self.store = store
        self.rules = self.store.rules
        if self._examples:
            self._examples.store = self.store

    def child(self, parent: Place, code: int, link: Turn) -> Place:
        place = parent.below.get(code)
        if place is None:
            place = parent.below[code] = Place(parent, code, link)
            self.places[place.id] = place
        return place

    def name(self, place: Place) -> str:
        return "unseen" if place.parent in self._veiled else super().name(place)

    def steps(self, trace: Trace) -> list[PathStep]:
        steps, above, joint = [], self.root, list[int]()
        for index, choice in enumerate(trace.path):
            if choice.turn == Turn.SIMULTANEOUS:
                joint.append(choice.move)
                if len(joint) > 1:
                    steps.append(PathStep(above.parent or above, None, choice, index))
                    continue
            elif joint and self._examples:
                first = -self.rules.objective.seat % len(joint)
                move = tuple(map(self.rules.move, joint[first:] + joint[:first]))
                self._examples.note_reply(above, choice.move, move)
                joint = []
            elif choice.turn == Turn.SEQUEL and all(one.move == choice.move for one in choice.candidates):
                continue  # only one thing has ever followed the move
            place = self.child(above, choice.move, choice.turn)
            steps.append(PathStep(above, place, choice, index))
            above = place
        return steps

    def follow(self, trace: Trace) -> list[Place]:
        """The root and each position on a simulation's path."""
        return [self.root, *(step.place for step in self.steps(trace) if step.place)]

    def rewind(self, trace: Trace | None, root: EdgeData | None, *, expanded: bool = False) -> None:
        """Show the tree as it was before the latest simulation's backup, or with None as it is.

        `root` is what `root_edge` gave before that simulation.
        """
        self._earlier_root = root if trace else None
        self._rewound = {step.above: step.choice for step in self.steps(trace) if step.place} if trace else {}
        self._shows_new_node = expanded

    def root_fork(self) -> Fork:
        return self.fork(self.root, EdgeData(0, 0, 0.0, self.store.root))

    def root_edge(self) -> EdgeData:
        """The root's numbers in the form of an edge, seen by `root_seat`."""
        if self.store.is_over:
            return EdgeData(0, 0, 0.0, self.store.root)
        if self._earlier_root:
            return self._earlier_root
        fork = self.root_fork()
        tried = sum(edge.visits for edge in fork.edges)
        # In textbook UCT this is the root's value.
        mean = sum(edge.total for edge in fork.edges) / tried if tried else 0.0
        node, proven = self.store.read(self.store.root), None
        if node.visits and self.revalues:
            mean = node.values[node.player]
            proven = mean if node.proven else None
        return EdgeData(0, fork.visits, mean * fork.visits, self.store.root, proven)

    @property
    def root_seat(self) -> int:
        """The player to move; at a joint turn the searcher, and where chance moves the first."""
        player = int(self.rules.root.player)
        return self.rules.objective.seat if player == SIMULTANEOUS else max(player, 0)

    def fork(self, place: Place, edge: EdgeData) -> Fork:
        """The moves tried from `place`, to which `edge` leads."""
        node = self._node(place, edge.child) if edge.child else None
        if node is None:
            return Fork(None, 0, [])
        visits, new = node.visits + node.own, []
        if (choice := self._rewound.get(place)) and any(one.move == choice.move for one in node.edges):
            *others, taken = _before_backup(node.edges, choice)
            node, visits = node._replace(edges=others), choice.parent_visits
            if taken.visits:
                node.edges.append(taken)
            elif self._shows_new_node:
                new.append(taken)
        # A sequel node does not count the draws that end the game.
        visits = edge.visits if node.turn == Turn.SEQUEL else visits
        edges = ranked(node, "visits")
        if place is self.root:
            edges.sort(key=lambda one: one.move != self.recommended)
        leads_on = True
        if self._is_on_solution(place):
            move = self.solution[place.depth]
            edges.sort(key=lambda one: not same(self.rules.move(one.move), move))
            leads_on = any(same(self.rules.move(one.move), move) for one in edges[:1])
        return Fork(node.player, visits, edges + new, node.turn, node.address, leads_on)

    def _is_on_solution(self, place: Place) -> bool:
        return 0 < place.depth < len(self.solution) and all(
            map(same, (self.rules.move(step.code) for step in place.path()[1:]), self.solution)
        )

    def _node(self, place: Place, address: int) -> NodeData | None:
        if place.link != Turn.SIMULTANEOUS:
            node = self.store.read(address)
            if node.stand_in is not None:
                self._veiled.add(place)
            if self._is_chosen_apart(node):
                self._chosen_apart.add(place)
            return node.as_seen()
        *_, sequel = self.chain(address)
        if sequel.turn != Turn.SEQUEL:
            return None
        own = self.replies(place)
        return sequel._replace(edges=[edge for edge in sequel.edges if edge.move in own])

    def _is_chosen_apart(self, node: NodeData) -> bool:
        """Whether another seat chooses here by what it knows itself, so that this tree has no formula."""
        if not self.store.variant.has_other_seats or node.turn != Turn.CHOICE:
            return False
        is_rival = node.player != self.rules.objective.seat
        return is_rival and any(one.exploration is None for one in candidates(self.store, node.address))

    def replies(self, place: Place) -> Container[int]:
        """Of a joint move's sequels, the codes of those in which the searcher made this place's choice."""
        return self._examples.replies(place) if self._examples else ()

    def chain(self, address: int) -> Iterator[NodeData]:
        """From within a joint move: the nodes of the seats that are left, and its sequel if it has one."""
        while address:
            yield (node := self.store.read_exactly(address))
            address = node.edges[0].child if node.turn == Turn.SIMULTANEOUS and node.edges else 0

    def descend(self, place: Place) -> Iterator[tuple[Place, EdgeData, Fork | None]]:
        """Each place from the root to this one that the tree holds, with its edge and its parent's fork."""
        above, edge = self.root, self.root_edge()
        yield above, edge, None
        for step in place.path()[1:]:
            fork = self.fork(above, edge)
            found = [other for other in fork.edges if other.move == step.code]
            if not found:
                return
            above, edge = step, found[0]
            yield above, edge, fork

    @property
    def revalues(self) -> bool:
        """Whether a move's mean is the value of the position below it, and not the mean of its playouts."""
        return bool(self.store.search.revalues or self.store.search.leans_to_best)

    def candidates(self, place: Place, fork: Fork) -> dict[int, Candidate]:
        """The moves tried from a position, with the engine's terms for them."""
        if not fork.edges:
            return {}
        choice = self._rewound.get(place)
        return {
            one.move: one for one in (choice.candidates if choice else candidates(self.store, fork.address))
        }

    def untried(self, place: Place, fork: Fork) -> list[Candidate]:
        """The untried moves that the rule has an opinion on already, the most promising first."""
        variant = self.store.variant
        if not (fork.address and (variant.fixed.have_priors or variant.rule.learn)) or place in self._rewound:
            return []
        found = candidates(self.store, fork.address, untried=True)
        return sorted(found, key=lambda one: (one.score or 0.0, one.prior or 0.0), reverse=True)

    def way(self, above: Place, turn: Turn) -> str:
        """How the steps from a place come about. `page/types.js` explains the words."""
        if above in self._chosen_apart:
            return "rival"
        if turn == Turn.SEQUEL:
            return "reply" if above.link == Turn.SIMULTANEOUS else "draw"
        if turn == Turn.CHANCE:
            # Where the position varies, so may the odds.
            return "draw" if self.traits.hidden or self.traits.stochastic else "chance"
        return {Turn.SAMPLED: "sample", Turn.SIMULTANEOUS: "joint"}.get(turn, "choice")

    def odds(self, above: Place, fork: Fork, edge: EdgeData) -> float | None:
        """A drawn step's declared probability, or else its share of the visits. None for a chosen move."""
        way = self.way(above, fork.turn)
        if way == "chance" and (state := self.state(above)) is not None:
            if above not in self._odds:
                outcomes, odds = validation.outcomes(state)
                self._odds[above] = dict(zip(map(canonical, outcomes), odds, strict=True))
            return self._odds[above].get(canonical(self.rules.move(edge.move)))
        total = fork.visits if fork.turn == Turn.SEQUEL else sum(other.visits for other in fork.edges)
        return None if way in ("choice", "sample") or not total else edge.visits / total

    def kind(self, place: Place, fork: Fork) -> str:
        """What comes next at a place."""
        if fork.player == OVER:
            return "horizon" if fork.turn == Turn.CUT_OFF else "end"
        if fork.edges or (fork.player is not None and not self._examples):
            way = self.way(place, fork.turn)
            return {"draw": "chance", "reply": "joint", "sample": "choice", "rival": "choice"}.get(way, way)
        varies = self.traits.hooks & {"chances", "moves_for"} or (
            self._examples and place.link != Turn.SEQUEL
        )
        state = self.state(place) if varies else None
        if state is None:
            return "choice"
        if state.is_over():
            return "end"
        if state.player == CHANCE:
            return "chance"
        horizon = self.rules.objective.horizon
        if place.depth >= horizon and horizon <= sum(
            step.link not in (Turn.CHANCE, Turn.SEQUEL) for step in place.path()[1:]
        ):
            return "horizon"
        return "joint" if state.player == SIMULTANEOUS else "choice"

    def score_range(self) -> tuple[float, float]:
        """The game's own bounds, or else the lowest and highest score seen so far."""
        players, extremes = self.traits.players, self.store.extremes
        low, high = min(extremes[:players]), max(extremes[players:])
        return (low, high) if low <= high else (0.0, 1.0)

    def count_nodes(self, most: int) -> int:
        """How many positions the tree holds, the root included. Counting stops at `most`."""
        count, addresses = 1, [self.store.root]
        while addresses and count < most:
            edges = self.store.read(addresses.pop()).edges
            count += len(edges)
            addresses += {edge.child for edge in edges if edge.child}
        return min(count, most)


def _before_backup(edges: list[EdgeData], choice: Choice) -> list[EdgeData]:
    """The edges as a simulation found them, with the one that it took last."""
    was_open = {one.move for one in choice.candidates if one.proven is None and not one.cut}
    total, visits = choice.before
    taken = next(one for one in edges if one.move == choice.move)._replace(total=total, visits=visits)
    if choice.move in was_open or not visits:
        taken = taken._replace(proven=None, cut=False)
    others = (one for one in edges if one.move != choice.move)
    return [*(one._replace(cut=False) if one.move in was_open else one for one in others), taken]


def mean_of(edge: EdgeData) -> float | None:
    if edge.proven is not None:
        return edge.proven
    return edge.total / edge.visits if edge.visits else None
