"""Phase 1. Follow the most promising moves down from the root."""

import math

from playout.contract.cursor import TURN_SHIFT, Fault
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.selection.chance import next_outcome
from playout.engine.selection.exploration import exploration_weight, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, terms_of
from playout.engine.selection.guided import best_guided_edge
from playout.engine.selection.gumbel import take_gumbel_edge
from playout.engine.selection.puct import best_puct_edge
from playout.engine.selection.widening import wants_sample
from playout.engine.tree.nodes import CHILD_OFFSET, OPEN, TreeNode, edge_at, plain_visits
from playout.engine.tree.state import Rule, Search, Worker, lock_node, step_at, unlock_node
from playout.native.primitives import acquire, in_line, order_reads, out_of_line, prefetch
from playout.native.structs import address_of, view


def select(worker: Worker) -> bool:
    """Extend the path until the result is known, a move is untried, or the position has no node yet."""
    search = worker.search
    # In a burst, the virtual loss further up already keeps other threads away. So a step only reads, and
    # needs no lock: a node's edges stay where they are once all have been tried.
    guided, claims = search.guided, search.threaded != 0 and not worker.in_burst
    while worker.leaf:
        node = view(TreeNode, worker.leaf)
        if node.proven | node.waiting:
            break
        if worker.depth >= LONGEST_GAME:
            worker.cursor.fault = Fault.ENDLESS
            return False
        if guided | node.turn:
            if not _take_by_other_rule(worker, node):
                break
        elif node.tried < node.legal:
            break
        else:
            if claims:
                lock_node(search, node)
            order_reads()
            take(worker, node, best_edge(search, node), claims)
            if claims:
                unlock_node(search, node)
    return True


@out_of_line
def _take_by_other_rule(worker: Worker, node: TreeNode) -> bool:
    """False if the node is to be expanded instead."""
    search = worker.search
    if node.turn == Turn.SAMPLED and wants_sample(search, node):
        return False
    lock_node(search, node)
    if node.turn == Turn.CHANCE:
        index = next_outcome(search, node)
    elif node.turn == Turn.SAMPLED:
        index = best_edge(search, node)
    elif search.rule == Rule.UCT:
        index = best_guided_edge(search, node)
    elif search.rule == Rule.GUMBEL and not worker.depth:
        index = take_gumbel_edge(search, node)
    else:
        index = best_puct_edge(search, node, not worker.depth)
    take(worker, node, index, search.threaded != 0)
    unlock_node(search, node)
    return True


@in_line
def best_edge(search: Search, node: TreeNode) -> int:
    """UCT: the highest mean + c * sqrt(ln N / n), where the mean is seen by the player who chooses here."""
    if node.tried == 1:
        return 0
    weight, table = exploration_weight(search, node), search.terms
    # Among sampled moves, none may be open.
    best, best_score = node.best - (node.best != 0), -math.inf
    for index in range(node.tried):
        edge = edge_at(node, index)
        total, visits = edge.total, edge.visits
        if 0 < (count := plain_visits(edge)) < TABLE_SIZE:
            terms = terms_of(table, count)
            score = total * terms.inverse + weight * terms.inverse_root
        elif edge.verdict != OPEN:
            continue
        elif visits + edge.pending:
            total += edge.pending * worst_score(search, node)
            visits += edge.pending
            score = (total + weight * math.sqrt(visits)) * (1 / visits)
        else:  # its first simulation was interrupted
            return index
        best, best_score = index if score > best_score else best, score if score > best_score else best_score
    return best


@in_line
def take(worker: Worker, node: TreeNode, index: int, claims: bool) -> None:
    """Add an edge to the path. A caller that `claims` it with a virtual loss holds the node."""
    edge = edge_at(node, index)
    child = acquire(address_of(edge) + CHILD_OFFSET)
    # A node's edges usually follow it, so their cache misses can overlap with its own.
    if child:
        for line in range(1, 6):
            prefetch(child + 64 * line)
    worker.leaf = child
    worker.fresh = not (child or edge.visits or edge.pending)
    if claims:
        edge.pending += 1
    depth = worker.depth
    step = step_at(worker, depth)
    step.node = node
    step.edge = index
    step.pending = claims
    worker.cursor.trail[depth] = edge.move
    worker.cursor.movers[depth] = node.player | node.turn << TURN_SHIFT
    worker.depth = worker.cursor.length = depth + 1
    if edge.shared:
        stop_at_cycle(worker)


@out_of_line
def stop_at_cycle(worker: Worker) -> None:
    """A position that is on the path already is played out like a new one. Every cycle has a shared edge."""
    for depth in range(worker.depth):
        if address_of(step_at(worker, depth).node) == worker.leaf:
            worker.leaf, worker.fresh = 0, True
            return
