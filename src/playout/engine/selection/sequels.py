"""Sequel nodes. One lies below each move of a redrawn game, with an edge for each result of that move."""

from playout.engine.tree.growing import add_edge, edge_for, find_edge
from playout.engine.tree.nodes import MOST_SEQUELS, TreeNode
from playout.engine.tree.state import Worker
from playout.engine.tuning import FIRST_DRAWS, WATCHED_RESULTS
from playout.native.primitives import scramble

_SALT = 0x2545F4914F6CDD1D


def add_to_hash(state: int, code: int) -> int:
    return scramble((state + _SALT) ^ code)


def sequel_label(moves: int, mover: int, key: int) -> int:
    """What tells sequels apart. Its lowest bit says whether there is a `key`."""
    return add_to_hash(add_to_hash(moves, mover), key) << 1 | (key != 0)


def choose(worker: Worker, node: TreeNode, moves: int, mover: int, key: int) -> int:
    """The edge for a move's result, which is added if need be; -1 after a fault.

    A result is a hash of `moves`, the next `mover`, and the `key` of a position or an observation (or 0). A
    key that recurs gets a subtree of its own, so that later moves can depend on it. The others share one,
    since a continuous draw never comes again.
    """
    if key:
        label = sequel_label(moves, mover, key)
        index = find_edge(node, label, 0)
        if index >= 0 or node.tried < FIRST_DRAWS:
            return index if index >= 0 else add_edge(worker, node, label)
        # Add an edge to recognise the key by next time, as long as the edges grow only as sqrt(N).
        has_room = (node.tried - FIRST_DRAWS) ** 2 < WATCHED_RESULTS * WATCHED_RESULTS * node.visits
        if has_room and node.tried < MOST_SEQUELS and add_edge(worker, node, label) < 0:
            return -1
    index = find_edge(node, sequel_label(moves, mover, 0), 0)
    # A node that is full no longer tells new joint moves apart.
    label = sequel_label(moves if node.tried < MOST_SEQUELS else 0, mover, 0)
    return index if index >= 0 else edge_for(worker, node, label, 0)
