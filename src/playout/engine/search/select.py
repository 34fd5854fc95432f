"""Phase 1. At a node, ask its rule for an edge, and take it."""

from playout.contract.cursor import mover_of
from playout.contract.validation import Turn
from playout.engine.search.foresight import foreseen_edge
from playout.engine.search.path import take
from playout.engine.search.priors import refresh_priors
from playout.engine.search.variant import Variant
from playout.engine.selection import chance, regret, sequels
from playout.engine.selection.exploration import is_busy, may_revisit, starved_edge
from playout.engine.selection.rule import Candidates
from playout.engine.selection.sequels import add_to_hash
from playout.engine.selection.spread import may_doubt, unlucky_edge
from playout.engine.tree.growing import edge_for
from playout.engine.tree.nodes import TreeNode, edge_at, words_of
from playout.engine.tree.state import Found, Worker, lock_node, unlock_node
from playout.native.primitives import in_line, order_reads, out_of_line


@in_line
def select(worker: Worker, node: TreeNode, variant: Variant) -> int:
    """Choose an edge of `node`, and add it to the path. Returns what is `Found` there."""
    has_virtual_loss = worker.search.threaded != 0 and not _is_sheltered(worker, node)
    if has_virtual_loss:
        lock_node(worker.search, node)
    order_reads()  # without the lock, the edges must not be read before the count that says all are tried
    if node.turn != Turn.CHOICE or variant.is_redrawn:
        index = choose_edge(worker, node, variant)
    else:
        index = _ask_rule(worker, node, variant, variant.fixed)
    found = take(worker, node, index, has_virtual_loss) if index >= 0 else Found.FAULT
    if has_virtual_loss:
        unlock_node(worker.search, node)
    return found


@in_line
def _is_sheltered(worker: Worker, node: TreeNode) -> bool:
    """Low in a burst, the virtual loss further up already keeps other threads away.

    So a choice there only reads, and needs no lock: a node's edges stay where they are once all are tried.
    """
    return worker.first_depth > 0 and node.turn == Turn.CHOICE and not is_busy(worker.search, node.visits)


@out_of_line
def choose_edge(worker: Worker, node: TreeNode, variant: Variant) -> int:
    """Choose at a node of chance, of sampled moves, or of a redrawn game. Returns -1 after a fault."""
    cursor = worker.cursor
    if node.turn == Turn.SAMPLED:
        return _ask_rule(worker, node, variant, variant.fixed)
    if not variant.is_redrawn:
        return chance.choose_listed(worker.search, node)
    if node.turn == Turn.CHANCE:
        return chance.choose_offered(worker, node)
    if node.turn == Turn.SEQUEL:
        return sequels.choose(worker, node, worker.joint, mover_of(cursor), _result_key(worker))
    if not match_moves(worker, node):
        return -1
    if node.turn == Turn.SIMULTANEOUS:
        return regret.choose(worker, node)
    for place in range(cursor.count):
        words_of(edge_at(node, worker.codes[place]))[worker.search.availability_word] += 1
    if variant.varying.have_priors:
        refresh_priors(worker, node, variant)
    return _ask_rule(worker, node, variant, variant.varying)


@in_line
def _result_key(worker: Worker) -> int:
    """What the searcher can tell the latest move's results apart by, or 0."""
    cursor = worker.cursor
    if cursor.wants_observations:
        key = cursor.observations[cursor.seat]
    else:
        key = cursor.key if cursor.wants_key else 0
    return add_to_hash(key, worker.view) if worker.view else key


@in_line
def _ask_rule(worker: Worker, node: TreeNode, variant: Variant, candidates: Candidates) -> int:
    """The rule's choice, unless a neglected move is due, or the last backup has asked the rule already."""
    if may_revisit(worker.search, node) and (index := starved_edge(worker, node, candidates)) >= 0:
        return index
    if may_doubt(worker, node) and (index := unlucky_edge(worker, node, candidates)) >= 0:
        return index
    if (index := foreseen_edge(worker.search, node, variant)) >= 0:
        return index
    return variant.rule.choose(worker, node, candidates)


def match_moves(worker: Worker, node: TreeNode) -> bool:
    """Write the index of each legal move's edge to `worker.codes`, adding the edges that are missing."""
    index = -1
    for place in range(worker.cursor.count):
        index = worker.codes[place] = edge_for(worker, node, worker.cursor.moves[place], index + 1)
        if index < 0:
            return False
    return True
