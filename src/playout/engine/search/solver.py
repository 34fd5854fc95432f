"""Proofs, as in MCTS-Solver: exact values, and bounds on them, passed up from finished games.

Nothing here assumes zero sum unless the game declares it. Where a player has equally good moves, a proof
stands for the one that was found.
"""

from playout.contract.cursor import OVER
from playout.contract.validation import Turn
from playout.engine.tree.nodes import CUT, OPEN, PROVEN, Edge, TreeNode, edge_at
from playout.engine.tree.state import Search
from playout.engine.tree.values import count_edge
from playout.native.structs import view


def has_bounds(search: Search, parent: TreeNode, address: int) -> bool:
    """Whether the child at `address` has proven bounds that also limit the score of the parent's player."""
    if not address:
        return False
    child = view(TreeNode, address)
    related = search.zero_sum or child.player == parent.player
    return (
        bool(related)
        and child.player != OVER
        and child.turn != Turn.CHANCE
        and (child.lower > search.lowest or child.upper < search.highest)
    )


def update_proof(search: Search, node: TreeNode) -> None:
    """Update a node's bounds, cut the edges that cannot beat its lower bound, and prove it if possible.

    The caller holds the node's lock.
    """
    if node.proven:
        return
    lower = node.lower
    for index in range(node.tried):
        edge = edge_at(node, index)
        lower = max(lower, _bounds(search, node, edge)[0])
        if edge.verdict == PROVEN and (
            not node.best or _is_better(search, node, edge, edge_at(node, node.best - 1))
        ):
            node.best = index + 1
    # A move that has not been looked at may be as good as the game allows.
    upper = search.highest if node.tried < node.legal or node.turn == Turn.SAMPLED else search.lowest
    for index in range(node.tried):
        edge = edge_at(node, index)
        low, high = _bounds(search, node, edge)
        if edge.verdict == OPEN and low < high <= lower and edge.visits:
            count_edge(search, node, edge, -1)
            edge.verdict = CUT
        if edge.verdict != CUT and high > upper:
            upper = high
    node.lower, node.upper = lower, min(node.upper, upper)
    node.proven = node.best != 0 and edge_at(node, node.best - 1).total >= upper


def _bounds(search: Search, node: TreeNode, edge: Edge) -> tuple[float, float]:
    """The lowest and highest score that an edge can bring the player who chooses it."""
    if edge.verdict == PROVEN:
        return edge.total, edge.total
    child = view(TreeNode, edge.child)
    if has_bounds(search, node, edge.child):
        # In a zero-sum duel, what the opponent is sure of caps what the chooser can get.
        return (child.lower, child.upper) if child.player == node.player else (-child.upper, -child.lower)
    return search.lowest, search.highest


def _is_better(search: Search, node: TreeNode, edge: Edge, best: Edge) -> bool:
    if edge.total != best.total:
        return edge.total > best.total
    # Win quickly and lose slowly.
    losing = search.players > 1 and 2 * edge.total < search.lows[node.player] + search.highs[node.player]
    return edge.plies > best.plies if losing else edge.plies < best.plies
