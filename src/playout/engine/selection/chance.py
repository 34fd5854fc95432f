"""Chance nodes: outcomes are visited in proportion to their probabilities."""

from playout.contract.cursor import Cursor
from playout.engine.tree.nodes import TreeNode, edge_at, words_of
from playout.engine.tree.state import Search
from playout.native.rng import draw_fraction

_GOLDEN_STEP = 0.6180339887498949


def list_outcomes(search: Search, cursor: Cursor, node: TreeNode) -> None:
    """Fill a new node's edges. In a redrawn game they are added as they are drawn."""
    node.lower = draw_fraction(cursor.rng)
    node.tried = 0 if search.redraws else cursor.count
    for index in range(node.tried):
        edge = edge_at(node, index)
        edge.move, words_of(edge)[search.odds_word] = cursor.moves[index], cursor.priors[index]


def next_point(node: TreeNode) -> float:
    """A point in [0, 1), kept in `lower`, which bounds nothing here. The caller holds the node.

    Each is uniformly random, but together they spread evenly, so a value's error falls as 1/n, not 1/sqrt(n).
    """
    point = node.lower + _GOLDEN_STEP
    node.lower = point - 1 if point >= 1 else point
    return node.lower


def next_outcome(search: Search, node: TreeNode) -> int:
    point, drawn = next_point(node), 0
    for index in range(node.tried):
        probability = words_of(edge_at(node, index))[search.odds_word]
        drawn = index if probability > 0 else drawn
        point -= probability
        if point < 0:
            break
    return drawn
