"""Chance nodes: outcomes are visited in proportion to their probabilities."""

from playout.contract.cursor import Cursor
from playout.engine.tree.growing import edge_for
from playout.engine.tree.nodes import VEILED, ChanceNode, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tree.values import tries_all_outcomes
from playout.engine.tuning import PATIENCE
from playout.native.rng import draw_fraction, share_at
from playout.native.structs import address_of, floats_at, view

_GOLDEN_STEP = 0.6180339887498949


def list_outcomes(search: Search, cursor: Cursor, node: TreeNode) -> None:
    """Fill a new node's edges. In a redrawn game they are added as they are drawn."""
    view(ChanceNode, address_of(node)).point = draw_fraction(cursor.rng)
    node.tried = 0 if search.is_redrawn else cursor.count
    for index in range(node.tried):
        edge = edge_at(node, index)
        edge.move, words_of(edge)[search.probability_word] = cursor.moves[index], cursor.probabilities[index]


def choose_listed(search: Search, node: TreeNode) -> int:
    """Choose among a node's own edges: an unvisited outcome if one is due, or else by probability."""
    if tries_all_outcomes(search, node):
        for index in range(node.tried):
            edge = edge_at(node, index)
            is_due = not edge.visits and edge.pending * PATIENCE <= node.visits
            if is_due and words_of(edge)[search.probability_word] > 0:
                return index
    probabilities = floats_at(node.edges + 8 * search.probability_word)  # one in each edge
    return share_at(_next_point(node), probabilities, node.tried, node.edge_words)


def choose_offered(worker: Worker, node: TreeNode) -> int:
    """Choose among the outcomes that a redrawn game offers in this simulation."""
    cursor = worker.cursor
    # All outcomes of a veiled node lead to the same next node, whose even steps would keep time with these.
    point = draw_fraction(cursor.rng) if node.notes & VEILED else _next_point(node)
    drawn = share_at(point, cursor.probabilities, cursor.count, 1)
    return edge_for(worker, node, cursor.moves[drawn], 0)


def _next_point(node: TreeNode) -> float:
    """The next point of a golden-ratio sequence in [0, 1).

    Each is uniform, but together they spread evenly, so the error of a mean falls as 1/n, not 1/sqrt(n).
    """
    chance = view(ChanceNode, address_of(node))
    point = chance.point + _GOLDEN_STEP
    chance.point = point - 1 if point >= 1 else point
    return chance.point
