"""How the tree lies in memory.

A move's statistics are on its edge. A position gets a node of its own only on its second visit, when one
of its moves is first needed, so most simulations add nothing but a count to an edge.
With several threads, a node and its edges are written only under the node's lock.
"""

import ctypes
from typing import Annotated

from playout.native.structs import FIELDS, Array, Bits, Struct, address_of, floats_at, ints_at, struct, view

# An edge's verdict.
OPEN = 0
PROVEN = 1  # its value is exact
CUT = 2  # it is bound to be no better than another move

# A node's `waiting`, which is 0 once it needs no evaluator.
UNVALUED = 1
QUEUED = 2  # it is in a batch

VEILED = 1  # in a redrawn game's `notes`: all of the node's moves lead on by its first edge

MOST_VISITS = (1 << 40) - 1
MOST_PLIES = (1 << 10) - 1
MOST_OWN = (1 << 16) - 1
MOST_SEQUELS = 4096  # the most results of one move that get an edge each; see `sequels.py`


@struct
class Edge(Struct):
    """A move and its statistics. In memory, the extra words that `Search` lists come after it."""

    total: float  # of the chooser's scores, in the game's unit; once PROVEN, the exact score itself
    visits: Annotated[int, Bits(40)]
    pending: Annotated[int, Bits(11)]  # virtual loss: simulations under way through this edge
    plies: Annotated[int, Bits(10)]  # once PROVEN, the proof's length in moves from the child on
    verdict: Annotated[int, Bits(2)]  # OPEN, PROVEN or CUT
    shared: Annotated[int, Bits(1)]  # the child belongs to another edge. Edges without this flag form a tree
    child: int  # address of the node, or 0. Set once, with `publish`
    move: int  # the move's code, which only the game can decode


@struct
class TreeNode(Struct):
    """A position. In memory it is followed by a total for each seat; see `totals_of`."""

    key: int  # identifies the position among transpositions; 0 if it is not to be shared
    next: int  # the next node in the same bucket of the table
    lower: float  # proven bounds on the score of the player who chooses here
    upper: float
    weight: Annotated[int, Bits(40)]  # how many scores its totals hold, so a seat's mean is total / weight
    proven: Annotated[int, Bits(2)]  # its value is exact, or it lies at the horizon. A descent ends here
    waiting: Annotated[int, Bits(2)]  # for an evaluator: UNVALUED or QUEUED
    turn: Annotated[int, Bits(4)]  # a `Turn`
    best: Annotated[int, Bits(16)]  # 1 + the index of the best PROVEN edge; 0 if there is none
    visits: Annotated[int, Bits(40)]  # the sum of its edges' visits
    edge_words: Annotated[int, Bits(8)]  # the size of each edge, in 64-bit words
    own: Annotated[int, Bits(16)]  # playouts made from here before the node existed; N is visits + own
    # In a redrawn game, the bits that `secrets.py` lists. In any other, 1 + the index of the edge that
    # `foresight.py` has chosen to take next, or 0.
    notes: Annotated[int, Bits(16)]
    edges: Annotated[int, Bits(48)]  # address of the first edge
    tried: Annotated[int, Bits(16)]  # edges handed out so far, from the first on
    listed: Annotated[int, Bits(16)]  # edges in memory: a random sample of the legal moves
    legal: Annotated[int, Bits(16)]  # the number of legal moves; `listed` where that is not known in advance
    # The seat that chooses here, or OVER. Where no seat chooses, the one whose scores the edges hold.
    player: Annotated[int, Bits(8)]
    lock: Annotated[int, Bits(8)]


@struct
class ChanceNode(Struct):
    """Another view of a `TreeNode`. A chance node has no bounds, so its latest draw takes their place."""

    key: int
    next: int
    point: float


EDGE_WORDS = ctypes.sizeof(Edge) // 8
NODE_BYTES = ctypes.sizeof(TreeNode)
CHILD_OFFSET = FIELDS[Edge]["child"].offset
LOCK_OFFSET = NODE_BYTES - 1


def _bits_of(name: str) -> int:
    field = FIELDS[Edge][name]
    return ((1 << field.width) - 1) << field.shift


_VISITS_PENDING_VERDICT = _bits_of("visits") | _bits_of("pending") | _bits_of("verdict")


def header_bytes(players: int) -> int:
    """The size of a node with its totals, but without its edges."""
    return NODE_BYTES + 8 * players


def edge_at(node: TreeNode, index: int) -> Edge:
    return view(Edge, node.edges + index * node.edge_words * 8)


def plain_visits(edge: Edge) -> int:
    """The visits of an OPEN edge with nothing pending. Any other edge gives more than MOST_VISITS.

    This lets selection test three fields with one load and one comparison.
    """
    return ints_at(address_of(edge))[1] & _VISITS_PENDING_VERDICT


def words_of(edge: Edge) -> Array[float]:
    """The edge as an array of floats, to be indexed by the `*_word` fields of `Search`."""
    return floats_at(address_of(edge))


def totals_of(node: TreeNode) -> Array[float]:
    """By seat, the sum of `node.weight` scores; or the final scores if the game is over."""
    return floats_at(address_of(node) + NODE_BYTES)
