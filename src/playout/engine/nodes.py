"""How the tree lies in memory.

A move's statistics are on its edge. A position gets a node of its own only on its second visit, when one
of its moves is first needed, so most simulations add nothing but a count to an edge.
With several threads, a node and its edges are written only under the node's lock.
"""

import ctypes
from typing import Annotated

from playout.native.structs import Array, Bits, Struct, address_of, floats_at, struct, view


@struct
class Edge(Struct):
    total: float  # sum of the scores of the player who chooses this move, in the game's unit
    visits: Annotated[int, Bits(48)]
    pending: Annotated[int, Bits(16)]  # virtual loss: simulations under way through this edge
    child: int  # address of the node, or 0. Set once, with `publish`
    move: int


@struct
class Node(Struct):
    """Followed by one total per seat over `visits`; or, when the game is over, by the scores."""

    visits: Annotated[int, Bits(48)]  # the sum of its edges' visits
    own: Annotated[int, Bits(16)]  # playouts made from here before the node existed; N is visits + own
    edges: int  # address of the first edge
    tried: Annotated[int, Bits(16)]  # edges handed out so far, from the first on
    listed: Annotated[int, Bits(16)]  # edges in memory: a random sample of the legal moves
    legal: Annotated[int, Bits(16)]
    player: Annotated[int, Bits(8)]  # who chooses here, or OVER
    lock: Annotated[int, Bits(8)]


EDGE_BYTES = ctypes.sizeof(Edge)
NODE_BYTES = ctypes.sizeof(Node)
CHILD_OFFSET = 16
LOCK_OFFSET = NODE_BYTES - 1


def edge_at(node: Node, index: int) -> Edge:
    return view(Edge, node.edges + index * EDGE_BYTES)


def totals_of(node: Node) -> Array[float]:
    return floats_at(address_of(node) + NODE_BYTES)
