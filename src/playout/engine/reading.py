"""Reading nodes from Python, safely beside the threads of a search."""

from playout.engine.nodes import EDGE_BYTES, LOCK_OFFSET, NODE_BYTES, Node
from playout.engine.select import exploration_weight
from playout.engine.state import Search
from playout.native.primitives import copy_bytes, lock, unlock
from playout.native.structs import address_of, floats_at


def copy_out(search: Search, node: Node, target: int) -> None:
    """Copy a node, its totals and its tried edges, as they stand at one moment."""
    header = NODE_BYTES + 8 * search.players
    lock(address_of(node) + LOCK_OFFSET)
    copy_bytes(target, address_of(node), header)
    copy_bytes(target + header, node.edges, node.tried * EDGE_BYTES)
    unlock(address_of(node) + LOCK_OFFSET)


def write_weight(search: Search, node: Node, target: int) -> None:
    floats_at(target)[0] = exploration_weight(search, node)
