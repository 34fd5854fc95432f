"""Phase 4. Carry the result up the path.

A search uses one of three backups. `_add_up` is the textbook's. `_revalue_path` serves transpositions and
proofs, for the reason that `tree/values.py` gives. `_add_up_redrawn` is for redrawn games.
"""

from playout.contract.validation import Turn
from playout.engine.search.foresight import foresee, is_foreseeing
from playout.engine.search.solver import has_bounds, update_proof
from playout.engine.search.variant import Variant
from playout.engine.selection.regret import learn_regret
from playout.engine.selection.spread import note_results
from playout.engine.tree.nodes import OPEN, PROVEN, Edge, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Found, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.values import (
    UNPROVEN,
    appraise,
    appraise_under_lock,
    count_edge,
    seat_total,
    set_seat_total,
)
from playout.native.primitives import out_of_line
from playout.native.structs import Array, address_of, floats_at


@out_of_line
def back_up(worker: Worker, top: int, found: int, variant: Variant) -> None:
    """Back up the cursor's scores until the path has `top` steps left, and count the simulation."""
    if variant.rule.learn is not None:
        variant.rule.learn(worker, found)
    credit_path(worker, top, found, worker.cursor.scores, 1, variant)
    worker.simulations += 1
    worker.moves += worker.cursor.length + worker.cursor.off_trail
    worker.cursor.off_trail = 0


def credit_path(
    worker: Worker, top: int, found: int, scores: Array[float], visits: int, variant: Variant
) -> None:
    """Shorten the path to `top` steps, crediting each with `visits` simulations that sum to `scores`."""
    if variant.is_redrawn:
        _add_up_redrawn(worker, top, scores)
    elif worker.search.revalues:
        _revalue_path(worker, top, found == Found.CYCLE, scores, visits, variant)
    else:
        _add_up(worker, top, scores, visits, variant)
    worker.depth = top


def _add_up(worker: Worker, top: int, scores: Array[float], visits: int, variant: Variant) -> None:
    """The textbook backup: add the scores to every edge of the path."""
    search, foresees = worker.search, is_foreseeing(worker.search, variant)
    for depth in range(worker.depth - 1, top - 1, -1):
        step = step_at(worker, depth)
        node = step.node
        lock_node(search, node)
        edge = edge_at(node, step.edge)
        _add(search, node, edge, scores, visits)
        if foresees:
            foresee(worker, node, variant)
        _remove_virtual_loss(edge, step.pending)
        unlock_node(search, node)


def _add(search: Search, node: TreeNode, edge: Edge, scores: Array[float], visits: int) -> None:
    # An edge is credited with the score of whoever chose it. Nothing assumes that turns alternate.
    edge.total += scores[node.player]
    edge.visits += visits
    node.visits += visits
    node.weight += visits
    totals = totals_of(node)
    for seat in range(search.players):
        totals[seat] += scores[seat]


def _remove_virtual_loss(edge: Edge, pending: int) -> None:
    """Call it after counting the visit, or a thread that reads without the lock could see an untried edge."""
    if pending:
        edge.pending -= 1


def _add_up_redrawn(worker: Worker, top: int, scores: Array[float]) -> None:
    """The backup of a redrawn game.

    An edge cannot take its child's value here, since some draws end the game before they reach the child. So
    where values lean to the best move, each node passes up the change in its visits times its value.
    """
    search, gains = worker.search, worker.values
    before, after = worker.spare, floats_at(address_of(worker.spare) + 8 * search.players)
    for seat in range(search.players):
        gains[seat] = scores[seat]
    for depth in range(worker.depth - 1, top - 1, -1):
        step = step_at(worker, depth)
        node = step.node
        lock_node(search, node)
        edge, visits = edge_at(node, step.edge), node.weight
        leans = search.leans_to_best and visits and (node.turn == Turn.CHOICE or node.turn == Turn.SAMPLED)
        if node.turn == Turn.SIMULTANEOUS:
            learn_regret(worker, depth, scores)
        if leans:
            appraise(search, node, before)
        note_results(search, edge, scores[node.player], 1)
        _add(search, node, edge, gains, 1)
        if search.seat_words:
            for seat in range(search.players):
                words_of(edge)[search.seat_words + seat] += gains[seat]
        if leans:
            appraise(search, node, after)
            for seat in range(search.players):
                gains[seat] = after[seat] + visits * (after[seat] - before[seat])
        _remove_virtual_loss(edge, step.pending)
        unlock_node(search, node)


def _revalue_path(
    worker: Worker, top: int, is_cycle: bool, scores: Array[float], visits: int, variant: Variant
) -> None:
    """The backup of a search that `revalues`: each edge takes the new value of the node below it."""
    search, plies = worker.search, UNPROVEN
    below = (
        0 if is_cycle else worker.leaf
    )  # the address of the node that the edge leads to, if its value counts
    for seat in range(search.players):
        worker.values[seat] = scores[seat]
    if below:
        plies = appraise_under_lock(search, below, worker.values)
    is_playout, foresees = not (below or is_cycle), is_foreseeing(search, variant)
    for depth in range(worker.depth - 1, top - 1, -1):
        step = step_at(worker, depth)
        node = step.node
        lock_node(search, node)
        edge = edge_at(node, step.edge)
        node.visits += visits
        if edge.verdict == PROVEN:
            edge.visits += visits
        else:
            note_results(search, edge, scores[node.player], visits)
            _revalue(search, node, edge, worker.values, is_playout, visits, plies)
            if edge.verdict == PROVEN or (_solves(search, node) and has_bounds(search, node, below)):
                update_proof(search, node)
        plies = appraise(search, node, worker.values)
        if foresees:
            foresee(worker, node, variant)
        _remove_virtual_loss(edge, step.pending)
        unlock_node(search, node)
        below, is_playout = address_of(node), False


def _revalue(
    search: Search,
    node: TreeNode,
    edge: Edge,
    values: Array[float],
    is_playout: bool,
    visits: int,
    plies: int,
) -> None:
    """A playout's scores are added to the edge's total. A position's values replace it."""
    if edge.verdict == OPEN:
        count_edge(search, node, edge, -1)
    edge.visits += visits
    if plies != UNPROVEN and _solves(search, node):
        edge.verdict, edge.plies = PROVEN, plies
    for seat in range(search.players):
        if is_playout:
            total = seat_total(search, node, edge, seat) + values[seat]
        else:
            total = values[seat] if edge.verdict == PROVEN else values[seat] * edge.visits
        set_seat_total(search, node, edge, seat, total)
    if edge.verdict == OPEN:
        count_edge(search, node, edge, 1)


def _solves(search: Search, node: TreeNode) -> bool:
    """Nothing is proven through chance: a proven outcome would get no more visits, and lose its weight."""
    return search.solves != 0 and node.turn != Turn.CHANCE


def withdraw(worker: Worker, top: int) -> None:
    """Shorten the path to `top` steps after a failure, taking back only the virtual loss."""
    search = worker.search
    if search.threaded:
        for depth in range(top, worker.depth):
            step = step_at(worker, depth)
            lock_node(search, step.node)
            _remove_virtual_loss(edge_at(step.node, step.edge), step.pending)
            unlock_node(search, step.node)
    worker.depth = top
