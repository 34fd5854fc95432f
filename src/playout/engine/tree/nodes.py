"""How the tree lies in memory.

A move's statistics are on its edge. A position gets a node of its own only on its second visit, when one
of its moves is first needed, so most simulations add nothing but a count to an edge.
With several threads, a node and its edges are written only under the node's lock.
"""

import ctypes
from typing import Annotated

from playout.native.structs import Array, Bits, Struct, address_of, floats_at, ints_at, struct, view

# An edge's verdict.
OPEN = 0
PROVEN = 1  # its value is exact
CUT = 2  # it is bound to be no better than another move

UNVALUED, QUEUED = 1, 2

MOST_VISITS = (1 << 40) - 1
MOST_PLIES = (1 << 10) - 1
MOST_SEQUELS = 4096  # of one move that are told apart; see `sequels.py`


@struct
class Edge(Struct):
    """Followed by the extra words that the search's features need; `Search` says which."""

    total: float  # of the chooser's scores, in the game's unit; once PROVEN, the exact score itself
    visits: Annotated[int, Bits(40)]
    pending: Annotated[int, Bits(11)]  # virtual loss: simulations under way through this edge
    plies: Annotated[int, Bits(10)]  # once PROVEN, the length of the proof from the child on
    verdict: Annotated[int, Bits(2)]
    shared: Annotated[int, Bits(1)]  # the child hangs on another edge too. The other edges form a tree
    child: int  # address of the node, or 0. Set once, with `publish`
    move: int


@struct
class TreeNode(Struct):
    """Followed by one total per seat over `weight`; or, when the game is over, by the scores."""

    key: int  # identifies the position among transpositions; 0 if it is not to be shared
    next: int  # the next node in the same bucket of the table
    lower: float  # proven bounds on the score of the player who chooses here
    upper: float
    weight: Annotated[int, Bits(40)]
    proven: Annotated[int, Bits(2)]  # or cut off by the horizon: either way a simulation ends here
    waiting: Annotated[int, Bits(2)]  # for an evaluator: UNVALUED or QUEUED
    turn: Annotated[int, Bits(4)]
    best: Annotated[int, Bits(16)]  # 1 + the index of the best PROVEN edge; 0 if there is none
    visits: Annotated[int, Bits(40)]  # the sum of its edges' visits
    edge_words: Annotated[int, Bits(8)]
    own: Annotated[int, Bits(16)]  # playouts made from here before the node existed; N is visits + own
    edges: int  # address of the first edge
    tried: Annotated[int, Bits(16)]  # edges handed out so far, from the first on
    listed: Annotated[int, Bits(16)]  # edges in memory: a random sample of the legal moves
    legal: Annotated[int, Bits(16)]
    # Who chooses here, or OVER. Where nobody does, whose totals the edges hold.
    player: Annotated[int, Bits(8)]
    lock: Annotated[int, Bits(8)]


@struct
class ChanceNode(Struct):
    """A chance node has no bounds, and keeps its latest draw in their place."""

    key: int
    next: int
    point: float


EDGE_WORDS = ctypes.sizeof(Edge) // 8
NODE_BYTES = ctypes.sizeof(TreeNode)
CHILD_OFFSET = 16
LOCK_OFFSET = NODE_BYTES - 1
_VISITS_PENDING_VERDICT = (1 << 51) - 1 | 3 << 61


def edge_at(node: TreeNode, index: int) -> Edge:
    return view(Edge, node.edges + index * node.edge_words * 8)


def plain_visits(edge: Edge) -> int:
    """The visits of an open edge with nothing pending, and for any other more than MOST_VISITS. One mask."""
    return ints_at(address_of(edge))[1] & _VISITS_PENDING_VERDICT


def words_of(edge: Edge) -> Array[float]:
    return floats_at(address_of(edge))


def totals_of(node: TreeNode) -> Array[float]:
    return floats_at(address_of(node) + NODE_BYTES)
