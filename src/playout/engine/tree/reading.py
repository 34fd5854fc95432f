"""Reading nodes from Python, safely beside the threads of a search."""

from playout.engine.tree.nodes import EDGE_WORDS, LOCK_OFFSET, NODE_BYTES, TreeNode, edge_at, header_bytes
from playout.engine.tree.state import Search
from playout.engine.tree.values import appraise
from playout.native.primitives import copy_bytes, lock, unlock
from playout.native.structs import address_of, floats_at


def copy_out(search: Search, node: TreeNode, target: int, room: int) -> None:
    """Copy a node, its value for each seat, and up to `room` tried edges, as they stand at one moment."""
    edges = target + header_bytes(search.players)
    lock(address_of(node) + LOCK_OFFSET)
    copy_bytes(target, address_of(node), NODE_BYTES)
    appraise(search, node, floats_at(target + NODE_BYTES))
    for index in range(min(node.tried, room)):
        copy_bytes(edges + 8 * EDGE_WORDS * index, address_of(edge_at(node, index)), 8 * EDGE_WORDS)
    unlock(address_of(node) + LOCK_OFFSET)
