"""A node's value as a function of its edges, for searches with proofs or transpositions.

Plain UCT adds each playout to every edge above it. That fails once a child learns something by another
route, or is proven. So here an edge's total is its own visits times the child's current value, and a node's
value is the mean of its open edges, or its best proven one if that is better.
"""

from playout.contract.cursor import OVER
from playout.contract.validation import Turn
from playout.engine.tree.nodes import MOST_PLIES, Edge, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Search
from playout.native.structs import Array

UNPROVEN = -1


def seat_total(search: Search, node: TreeNode, edge: Edge, seat: int) -> float:
    if seat == node.player:
        return edge.total
    return 0.0 - edge.total if search.zero_sum else words_of(edge)[search.seat_words + seat]


def set_seat_total(search: Search, node: TreeNode, edge: Edge, seat: int, total: float) -> None:
    if seat == node.player:
        edge.total = total
    elif not search.zero_sum:
        words_of(edge)[search.seat_words + seat] = total


def weigh(search: Search, node: TreeNode, edge: Edge, sign: int) -> None:
    """Put an open edge into the node's mean, or with -1 take it out."""
    node.weight += sign * edge.visits
    totals = totals_of(node)
    for seat in range(search.players):
        totals[seat] += sign * seat_total(search, node, edge, seat)


def appraise(search: Search, node: TreeNode, values: Array[float]) -> int:
    """Write a node's value for every seat, if it has one. Returns the length of its proof, or UNPROVEN."""
    totals = totals_of(node)
    if node.player == OVER:
        for seat in range(search.players):
            values[seat] = totals[seat]
        return UNPROVEN if node.turn == Turn.CUT_OFF else 0
    if node.best:
        best = edge_at(node, node.best - 1)
        if node.proven or best.total * node.weight >= totals[node.player] or not node.weight:
            for seat in range(search.players):
                values[seat] = seat_total(search, node, best, seat)
            return best.plies + (best.plies < MOST_PLIES) if node.proven else UNPROVEN
    if node.weight:
        for seat in range(search.players):
            values[seat] = totals[seat] / node.weight
    return UNPROVEN
