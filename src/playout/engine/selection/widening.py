"""Progressive widening: when a node of sampled moves asks for one more."""

import math

from playout.engine.tree.nodes import OPEN, TreeNode, edge_at
from playout.engine.tree.state import Search, lock_node, unlock_node
from playout.engine.tuning import MOST_SAMPLES, WIDTH


def wants_sample(search: Search, node: TreeNode) -> bool:
    """Whether this visit draws a new move, so that N visits draw 2 sqrt(N) in all.

    If the newest move is proven already, only more samples can teach anything, and the rate is 2 N^(2/3).
    """
    lock_node(search, node)
    tried, visits = node.tried, node.visits
    settled = node.best != 0 and edge_at(node, tried - 1).verdict != OPEN
    unlock_node(search, node)
    if not tried or tried >= MOST_SAMPLES:
        return not tried
    if settled:
        return int(WIDTH * (visits + 1) ** (2 / 3)) > int(WIDTH * visits ** (2 / 3))
    return int(WIDTH * math.sqrt(visits + 1)) > int(WIDTH * math.sqrt(visits))
