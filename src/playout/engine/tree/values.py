"""A node's value as a function of its edges.

Textbook UCT adds each playout to every edge above it. That fails once a child learns something by another
route, or is proven. So a search that `revalues` sets an edge's total to its own visits times the child's
current value. A node's value is the mean of its open edges, or its best proven one if that is better.

That mean includes every exploring move, which no player would make. Between two opponents the errors
largely cancel, but in planning they add up with each step. There the value `leans_to_best`.
"""

from playout.contract.cursor import OVER
from playout.contract.validation import Turn
from playout.engine.tree.nodes import MOST_PLIES, OPEN, Edge, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Search, lock_node, unlock_node
from playout.engine.tuning import HALF_BELIEVED
from playout.native.primitives import out_of_line
from playout.native.structs import Array, view

UNPROVEN = -1  # in place of the length of a proof


def seat_total(search: Search, node: TreeNode, edge: Edge, seat: int) -> float:
    """An edge's total from the view of `seat`. `edge.total` is from the view of whoever chooses it."""
    if seat == node.player:
        return edge.total
    # Unlike a minus sign, a subtraction never gives -0.0.
    return 0.0 - edge.total if search.zero_sum else words_of(edge)[search.seat_words + seat]


def set_seat_total(search: Search, node: TreeNode, edge: Edge, seat: int, total: float) -> None:
    if seat == node.player:
        edge.total = total
    elif not search.zero_sum:
        words_of(edge)[search.seat_words + seat] = total


def count_edge(search: Search, node: TreeNode, edge: Edge, sign: int) -> None:
    """Add an open edge to the node's totals if `sign` is 1, or take it out if `sign` is -1."""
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
    if node.weight:
        for seat in range(search.players):
            values[seat] = totals[seat] / node.weight
        if search.leans_to_best and node.tried > 1:
            _refine(search, node, values)
    if node.best:
        best = edge_at(node, node.best - 1)
        if node.proven or not node.weight or best.total >= values[node.player]:
            for seat in range(search.players):
                values[seat] = seat_total(search, node, best, seat)
            return min(best.plies + 1, MOST_PLIES) if node.proven else UNPROVEN
    return UNPROVEN


def appraise_under_lock(search: Search, address: int, values: Array[float]) -> int:
    """`appraise` for the node at `address`.

    Without the lock, an ARM core could see that the node is proven before it sees the proof's value.
    """
    node = view(TreeNode, address)
    lock_node(search, node)
    plies = appraise(search, node, values)
    unlock_node(search, node)
    return plies


@out_of_line
def _refine(search: Search, node: TreeNode, values: Array[float]) -> None:
    if node.turn == Turn.CHOICE or node.turn == Turn.SAMPLED:
        _lean_to_best(search, node, values)
    elif node.turn == Turn.CHANCE and tries_all_outcomes(search, node):
        _weigh_outcomes(search, node, values)


def _lean_to_best(search: Search, node: TreeNode, values: Array[float]) -> None:
    """Move `values` from the node's mean towards its best open move, the further the more visits that has."""
    mean, best, best_gain, best_belief = values[node.player], -1, 0.0, 0.0
    availability = search.availability_word if node.turn == Turn.CHOICE else 0
    for index in range(node.tried):
        edge = edge_at(node, index)
        # A move that is not always legal says nothing about the draws in which it is not.
        if availability and words_of(edge)[availability] != words_of(edge_at(node, 0))[availability]:
            return
        visits = float(edge.visits)
        if edge.verdict == OPEN and edge.total > mean * visits:
            belief = visits * visits / (visits * visits + HALF_BELIEVED * HALF_BELIEVED)
            gain = belief * (edge.total / visits - mean)
            if gain > best_gain:
                best, best_gain, best_belief = index, gain, belief
    if best < 0:
        return
    edge = edge_at(node, best)
    for seat in range(search.players):
        values[seat] += best_belief * (seat_total(search, node, edge, seat) / edge.visits - values[seat])


def tries_all_outcomes(search: Search, node: TreeNode) -> bool:
    """Whether a chance node visits each outcome, however rare: once it has as many visits as outcomes."""
    return search.leans_to_best != 0 and not search.is_redrawn and node.visits >= node.tried


def _weigh_outcomes(search: Search, node: TreeNode, values: Array[float]) -> None:
    """Average the outcomes by their probabilities, since the rare ones have had extra visits."""
    for seat in range(1 if search.zero_sum else search.players):
        known, total = 0.0, 0.0
        for index in range(node.tried):
            edge = edge_at(node, index)
            if edge.visits:
                probability = words_of(edge)[search.probability_word]
                known += probability
                total += probability * seat_total(search, node, edge, seat) / edge.visits
        values[seat] = total / known if known > 0 else values[seat]
    if search.zero_sum:
        values[1] = 0.0 - values[0]
