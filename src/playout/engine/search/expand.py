"""Phase 2. Give a position that is reached again a node, and take the untried moves of a node."""

from playout.contract.cursor import OVER, Fault
from playout.contract.validation import Turn
from playout.engine.search.children import value_children
from playout.engine.search.new_nodes import list_more, new_node
from playout.engine.search.path import closes_cycle, describe, start_from, take
from playout.engine.search.priors import add_sample_prior
from playout.engine.search.variant import Variant
from playout.engine.selection.widening import wants_sample
from playout.engine.tree.growing import edge_for
from playout.engine.tree.nodes import CHILD_OFFSET, MOST_OWN, PROVEN, Edge, TreeNode, edge_at, totals_of
from playout.engine.tree.state import Found, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.transpositions import find_node, insert_node
from playout.engine.tree.values import seat_total
from playout.native.primitives import in_line, out_of_line, publish
from playout.native.structs import address_of, view


@in_line
def reach_node(worker: Worker, found: int, variant: Variant) -> int:
    """Give the position that was `found` a node, if it is to have one. Returns what is `Found` then."""
    # Most positions are visited once, and a playout needs no node. Priors and children do.
    is_eager = variant.is_evaluated or variant.rule.looks_ahead
    if found == Found.OLD_POSITION or (is_eager and found == Found.NEW_POSITION):
        found = _add_leaf(worker, found, variant)
    if found != Found.NODE:
        return found
    node = view(TreeNode, worker.leaf)
    return Found.VALUED_NODE if node.proven or (variant.is_evaluated and node.waiting) else Found.NODE


def _add_leaf(worker: Worker, found: int, variant: Variant) -> int:
    if not describe(worker):
        return Found.FAULT
    if variant.is_evaluated:
        worker.cursor.played = worker.cursor.length
        worker.arena.used += worker.cursor.position_bytes
        if worker.cursor.turn == Turn.CUT_OFF:
            return found
    return attach_leaf(worker, variant)


def attach_leaf(worker: Worker, variant: Variant) -> int:
    """Hang a node on the path's last edge: one from the transposition table, or else a new one."""
    search, cursor, step = worker.search, worker.cursor, step_at(worker, worker.depth - 1)
    known = find_node(search, cursor.key) if search.table and cursor.player != OVER else 0
    made = 0 if known else new_node(worker, variant)
    if not (found := _look_ahead(worker, made, variant)):
        return Found.FAULT
    lock_node(search, step.node)
    edge = edge_at(step.node, step.edge)
    # Another thread may have been quicker.
    if not edge.child and (known or made):
        if made:
            node = view(TreeNode, made)
            _inherit(search, step.node, edge, node)
            if variant.rule.looks_ahead and found == Found.NODE and not (node.proven or edge.visits):
                node.own = 0  # this simulation goes on, and is counted below
            known = insert_node(search, worker.arena, node) if node.key else made
        edge.shared = known != 0 and known != made
        publish(address_of(edge) + CHILD_OFFSET, known)
    worker.leaf, shared = edge.child, edge.shared
    unlock_node(search, step.node)
    if not worker.leaf:
        cursor.fault = Fault.MEMORY
    if cursor.fault:
        return Found.FAULT
    if shared and closes_cycle(worker):
        return Found.CYCLE
    return found if worker.leaf == made else Found.NODE


def _look_ahead(worker: Worker, made: int, variant: Variant) -> int:
    """Under Lookahead, value the children of a node that has just been `made`. Returns what is `Found`."""
    if variant.rule.looks_ahead and made and not view(TreeNode, made).proven:
        return value_children(worker, view(TreeNode, made))
    return int(Found.NODE)


def _inherit(search: Search, parent: TreeNode, edge: Edge, node: TreeNode) -> None:
    """The edge's visits so far, usually one, become the new node's own."""
    node.own = min(max(edge.visits, 1), MOST_OWN)
    if search.revalues and not node.proven and edge.visits and edge.verdict != PROVEN:
        node.weight = edge.visits
        for seat in range(search.players):
            totals_of(node)[seat] = seat_total(search, parent, edge, seat)


@in_line
def has_untried_move(worker: Worker, node: TreeNode, variant: Variant) -> bool:
    """Whether to expand here. A rule that also chooses among untried moves needs no such phase."""
    if variant.rule.branching is not None:
        return variant.rule.branching.wants_sample(worker, node)
    if node.turn != Turn.CHOICE:
        return node.turn == Turn.SAMPLED and wants_sample(worker.search, node)
    return not (variant.lists_all or variant.is_redrawn) and node.tried < node.legal


def expand(worker: Worker, node: TreeNode, variant: Variant) -> int:
    """Take the next untried move, a random one since the edges are shuffled. Returns what is `Found`."""
    if node.turn == Turn.SAMPLED or variant.lists_all or variant.is_redrawn:
        return _take_sample(worker, node, variant)
    needs_instalment = node.tried == node.listed < node.legal
    if needs_instalment and not (describe(worker) and list_more(worker, node, variant)):
        return Found.FAULT
    lock_node(worker.search, node)
    # Another thread may have taken the last one; then selection goes on from here.
    found: int = Found.NODE
    if node.tried < node.listed and (found := take(worker, node, node.tried, worker.search.threaded != 0)):
        node.tried += 1
    unlock_node(worker.search, node)
    return found


@out_of_line
def _take_sample(worker: Worker, node: TreeNode, variant: Variant) -> int:
    """Have the game sample a move, and take it. A repeat goes down the edge that it has already."""
    cursor = worker.cursor
    cursor.wants_sample = 1
    described = describe(worker)
    cursor.wants_sample = 0
    if not described:
        return Found.FAULT
    lock_node(worker.search, node)
    known = node.tried
    index = edge_for(worker, node, cursor.moves[0], 0)
    branching = variant.rule.branching
    if branching is not None and 0 <= index < known and branching.declines_repeat(worker, node, index):
        unlock_node(worker.search, node)
        return Found.NODE
    if variant.fixed.have_priors and index >= 0:
        add_sample_prior(worker, node, index, variant)
    found = take(worker, node, index, worker.search.threaded != 0) if index >= 0 else Found.FAULT
    unlock_node(worker.search, node)
    return found


def new_root(worker: Worker, variant: Variant) -> int:
    """A node for the game's root position, or 0 if the cursor has a fault."""
    worker.cursor.fault = Fault.NONE
    start_from(worker, 0, 0)
    root = new_node(worker, variant) if describe(worker) else 0
    if not _look_ahead(worker, root, variant):
        return 0
    if root and view(TreeNode, root).key:
        return insert_node(worker.search, worker.arena, view(TreeNode, root))
    return root
