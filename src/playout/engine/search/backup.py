"""Phase 4. Carry the result up the path."""

from playout.contract.validation import Turn
from playout.engine.search.solver import has_bounds, settle
from playout.engine.selection.regret import learn_regret
from playout.engine.tree.nodes import OPEN, PROVEN, Edge, TreeNode, edge_at, totals_of
from playout.engine.tree.state import Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.values import UNPROVEN, appraise, seat_total, set_seat_total, weigh
from playout.native.structs import Array, address_of, view


def back_up(worker: Worker, top: int, scores: Array[float], visits: int) -> None:
    """Shorten the path to `top` steps, crediting each with `visits` simulations that sum to `scores`."""
    search = worker.search
    below, plies = worker.leaf, UNPROVEN
    if not search.revalues | search.threaded | search.redraws:
        # Textbook UCT on one thread needs none of what follows.
        for depth in range(top, worker.depth):
            step = step_at(worker, depth)
            node, edge = step.node, edge_at(step.node, step.edge)
            _add(search, node, edge, scores, visits)
            node.visits += visits
        worker.depth = top
        return
    if search.revalues and below:
        lock_node(search, view(TreeNode, below))
        plies = appraise(search, view(TreeNode, below), worker.values)
        unlock_node(search, view(TreeNode, below))
    for depth in range(worker.depth - 1, top - 1, -1):
        step = step_at(worker, depth)
        node = step.node
        lock_node(search, node)
        edge = edge_at(node, step.edge)
        node.visits += visits
        if search.revalues:
            _revalue(search, node, edge, below, worker.values if below else scores, visits, plies)
            plies = appraise(search, node, worker.values)
        else:
            if node.turn == Turn.SIMULTANEOUS:
                learn_regret(worker, depth, scores)
            _add(search, node, edge, scores, visits)
        # Last, so that a thread reading without the lock never takes the edge for an untried one.
        if step.pending:
            edge.pending -= 1
        unlock_node(search, node)
        below = address_of(node)
    worker.depth, worker.leaf = top, below


def _add(search: Search, node: TreeNode, edge: Edge, scores: Array[float], visits: int) -> None:
    # An edge is credited with the score of whoever chose it. Nothing assumes that turns alternate.
    edge.total += scores[node.player]
    edge.visits += visits
    node.weight += visits
    totals = totals_of(node)
    for seat in range(search.players):
        totals[seat] += scores[seat]


def _revalue(
    search: Search, node: TreeNode, edge: Edge, child: int, values: Array[float], visits: int, plies: int
) -> None:
    """`values` are the child's. An edge without one gets a playout's scores added instead."""
    if edge.verdict == PROVEN:
        edge.visits += visits
        return
    if edge.verdict == OPEN:
        weigh(search, node, edge, -1)
    edge.visits += visits
    # Chance goes on drawing every outcome, so that each keeps its weight. It proves nothing.
    solves = search.solves and node.turn != Turn.CHANCE
    if solves and plies != UNPROVEN:
        edge.verdict, edge.plies = PROVEN, plies
    for seat in range(search.players):
        if not child:
            total = seat_total(search, node, edge, seat) + values[seat]
        else:
            total = values[seat] if edge.verdict == PROVEN else values[seat] * edge.visits
        if seat == node.player or not search.zero_sum:
            set_seat_total(search, node, edge, seat, total)
    if edge.verdict == OPEN:
        weigh(search, node, edge, 1)
    if edge.verdict == PROVEN or (solves and child and has_bounds(search, node, view(TreeNode, child))):
        settle(search, node)


def withdraw(worker: Worker, top: int) -> None:
    """Shorten the path to `top` steps after a failure, taking back only the virtual loss."""
    search = worker.search
    for depth in range(top, worker.depth if search.threaded else top):
        step = step_at(worker, depth)
        lock_node(search, step.node)
        edge_at(step.node, step.edge).pending -= step.pending
        unlock_node(search, step.node)
    worker.depth = top
