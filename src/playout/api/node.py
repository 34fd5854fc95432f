"""`Node`: how a user looks at one position of a tree."""

from typing import Any

from playout.api.answers import require_positions
from playout.api.session import Session
from playout.contract.cursor import OVER
from playout.contract.errors import TreeStateError
from playout.contract.validation import Turn
from playout.contract.wording import show_value
from playout.engine.driver.ranking import mean_of, ranked
from playout.engine.driver.store import EdgeData, NodeData, Store


class Node:
    """A live view of one position in a tree. Get one from `Tree.root`, and others from `children`.

    It stays valid after `advance` or pruning if the tree has kept that position. Otherwise using it raises.
    """

    __slots__ = ("_code", "_holder", "_layout", "_parent", "_ply", "_session")

    def __init__(self, session: Session, parent: "Node | None", code: int, ply: int) -> None:
        self._session, self._parent, self._code = session, parent, code
        self._ply = ply  # moves from the tree's first root, before any `advance`
        # The address of the node that holds this one's edge, as long as the tree's layout is `_layout`.
        self._holder = 0
        self._layout: object = None

    @property
    def move(self) -> Any:
        """The move that leads here. None at the root, and for a random result of a stochastic move."""
        store, edge = self._locate()
        is_move = edge and store.read(self._holder).turn != Turn.SEQUEL
        return store.rules.move(edge.move) if edge and is_move else None

    @property
    def state(self) -> Any:
        """A copy of the position."""
        store, edge = self._locate()
        if not edge:
            return store.rules.real(store.rules.root).copy()
        require_positions(store.rules)
        line = [self._code] if store.rules.in_interpreter else self._line(store)
        return store.rules.real(store.rules.states(line)[-1]).copy()

    @property
    def visits(self) -> int:
        """How many simulations have come through this node by its `move`."""
        store, edge = self._locate()
        if edge:
            return edge.visits
        root = store.read(store.root)
        return root.visits + root.own

    @property
    def mean(self) -> float | None:
        """The mean score of the player who chose the move; at the root, of the player to move."""
        store, edge = self._locate()
        if edge:
            return mean_of(edge)
        root = store.read(store.root)
        return root.values[root.player] if root.visits and root.player != OVER else None

    @property
    def proven(self) -> float | None:
        """The exact value, for the same player as `mean`, or None."""
        store, edge = self._locate()
        if edge:
            return edge.proven
        return self.mean if store.read(store.root).proven else None

    @property
    def children(self) -> list["Node"]:
        """The moves that have been tried from here, best first."""
        store, edge = self._locate()
        address = edge.child if edge else store.root
        if not address:
            return []
        node, children = store.read(address), []
        for below in ranked(node, "visits"):
            child = Node(self._session, self, below.move, self._ply + 1)
            child._holder, child._layout = node.address, store.layout
            children.append(child)
        return children

    def __repr__(self) -> str:
        try:
            return f"Node(move={self.move!r}, visits={self.visits}, mean={show_value(self.mean)})"
        except TreeStateError:
            return "Node(freed)"

    def _locate(self) -> tuple[Store, EdgeData | None]:
        """The store, which keeps the node's memory alive, and this node's edge unless it is the root."""
        store = self._session.store
        if self._layout is not store.layout:
            self._holder = self._find_holder(store)
            self._layout = store.layout
        return store, _edge(store.read(self._holder), self._code) if self._holder else None

    def _line(self, store: Store) -> list[int]:
        """The codes from the tree's present root to here. It raises if the game has gone another way."""
        codes = []
        top = self
        while top._parent is not None:
            codes.append(top._code)
            top = top._parent
        codes.reverse()
        played = store.history[top._ply :]
        if codes[: len(played)] != played:
            raise _freed()
        return codes[len(played) :]

    def _find_holder(self, store: Store) -> int:
        holder, address = 0, store.root
        for code in self._line(store):
            if not address:
                raise _freed()
            node = store.read(address)
            holder, address = node.address, _edge(node, code).child
        return holder


def _edge(node: NodeData, code: int) -> EdgeData:
    for edge in node.edges:
        if edge.move == code:
            return edge
    raise _freed()


def _freed() -> TreeStateError:
    return TreeStateError("this node has been freed; start again from tree.root")
