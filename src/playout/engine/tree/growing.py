"""Nodes whose edges are not known in advance. They have room for `listed` edges, and use `tried` of them."""

from playout.contract.cursor import Fault
from playout.engine.tree.arena import allocate
from playout.engine.tree.nodes import TreeNode, edge_at
from playout.engine.tree.state import Worker
from playout.native.primitives import clear_bytes, copy_bytes

MOST_EDGES = 0xFFFF


def find_edge(node: TreeNode, code: int, guess: int) -> int:
    """The index of the edge with this code, or -1. The search starts at `guess`."""
    for index in range(guess, node.tried):
        if edge_at(node, index).move == code:
            return index
    for index in range(min(guess, node.tried)):
        if edge_at(node, index).move == code:
            return index
    return -1


def edge_for(worker: Worker, node: TreeNode, code: int, guess: int) -> int:
    """The index of the edge with this code, which is added if need be; -1 after a fault."""
    index = find_edge(node, code, guess)
    return index if index >= 0 else add_edge(worker, node, code)


def add_edge(worker: Worker, node: TreeNode, code: int) -> int:
    """Append an edge, and return its index; -1 after a fault. The caller holds the node's lock."""
    if node.tried == node.listed:
        if node.listed == MOST_EDGES:
            worker.cursor.fault = Fault.WIDE
            return -1
        if not grow(worker, node, min(2 * node.listed, MOST_EDGES)):
            return -1
        node.legal = node.listed
    index = node.tried
    edge_at(node, index).move = code
    node.tried = index + 1
    return index


def grow(worker: Worker, node: TreeNode, room: int) -> bool:
    """Move a locked node's edges to where there is room for so many. False after a fault."""
    size = 8 * node.edge_words
    if not (edges := allocate(worker.arena, room * size)):
        worker.cursor.fault = Fault.MEMORY
        return False
    copy_bytes(edges, node.edges, node.listed * size)
    clear_bytes(edges + node.listed * size, (room - node.listed) * size)
    node.edges, node.listed = edges, room
    return True
