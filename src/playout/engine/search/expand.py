"""Phase 2. Give the leaf a node, and take one of its untried moves."""

from playout.contract.cursor import OVER, Fault
from playout.contract.validation import Turn
from playout.engine.search.move_sets import drop_listed, has_duplicate
from playout.engine.search.select import stop_at_cycle, take
from playout.engine.search.simulate import accept_scores
from playout.engine.selection.chance import list_outcomes
from playout.engine.selection.puct import settle_priors
from playout.engine.selection.widening import edge_for
from playout.engine.tree.arena import allocate
from playout.engine.tree.nodes import (
    CHILD_OFFSET,
    NODE_BYTES,
    PROVEN,
    UNVALUED,
    Edge,
    TreeNode,
    edge_at,
    totals_of,
    words_of,
)
from playout.engine.tree.state import Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.transpositions import find_node, insert_node
from playout.engine.tree.values import seat_total
from playout.native.primitives import call, clear_bytes, copy_bytes, out_of_line, publish
from playout.native.rng import draw_below
from playout.native.structs import address_of, view

# Most nodes are visited only a few times, so a wide one lists its moves in instalments.
_FIRST_INSTALMENT = 9
_GROWTH = 4
_FIRST_ROOM = 2  # for edges that are not known yet
_MOST_OWN = 0xFFFF


def expand(worker: Worker) -> bool:
    if not worker.leaf and not (describe(worker) and attach_leaf(worker)):
        return False
    if worker.fresh or view(TreeNode, worker.leaf).proven:
        return True
    search, node = worker.search, view(TreeNode, worker.leaf)
    if node.turn == Turn.SAMPLED:
        return take_sample(worker, node)
    if node.tried == node.listed < node.legal and not (describe(worker) and _list_more(worker, node)):
        return False
    lock_node(search, node)
    # Another thread may have taken the last one; then selection goes on from here.
    if node.tried < node.listed:
        take(worker, node, node.tried, search.threaded != 0)
        node.tried += 1
    unlock_node(search, node)
    return True


@out_of_line
def take_sample(worker: Worker, node: TreeNode) -> bool:
    """Have the game sample a move, and take it. A repeat goes down the edge that it has already."""
    cursor = worker.cursor
    cursor.wants_sample = 1
    described = describe(worker)
    cursor.wants_sample = 0
    if not described:
        return False
    lock_node(worker.search, node)
    index = edge_for(worker, node, cursor.moves[0], 0)
    if index >= 0:
        take(worker, node, index, worker.search.threaded != 0)
    unlock_node(worker.search, node)
    return index >= 0


def describe(worker: Worker) -> bool:
    """Ask the game about the position at the path's end, and check its answer."""
    cursor = worker.cursor
    if not call(cursor.describe, cursor.describe_argument):
        return False
    if cursor.player == OVER:
        return accept_scores(worker)
    if has_duplicate(cursor, worker.codes):
        cursor.fault = Fault.RULES
        return False
    return True


def new_node(worker: Worker) -> int:
    """A node for the position that the cursor describes, or 0 if memory ran out."""
    search, cursor = worker.search, worker.cursor
    legal = 0 if cursor.player == OVER else cursor.count if cursor.count else _FIRST_ROOM
    listed = (
        legal
        if legal < _FIRST_INSTALMENT or search.guided | cursor.turn | search.redraws
        else _FIRST_INSTALMENT
    )
    header = NODE_BYTES + 8 * cursor.players
    address = allocate(worker.arena, header + 8 * listed * search.edge_words)
    if not address:
        cursor.fault = Fault.MEMORY
        return 0
    clear_bytes(address, NODE_BYTES)
    node = view(TreeNode, address)
    node.key = cursor.key if search.table and legal else 0
    node.lower, node.upper = search.lowest, search.highest
    node.edges, node.edge_words = address + header, search.edge_words
    node.legal, node.player, node.proven, node.turn = legal, cursor.player, not legal, cursor.turn
    for seat in range(cursor.players):
        totals_of(node)[seat] = 0.0 if legal else cursor.scores[seat]
    if legal:
        _first_edges(worker, node, listed)
    return address


def _first_edges(worker: Worker, node: TreeNode, listed: int) -> None:
    search = worker.search
    if node.turn | search.redraws:
        clear_bytes(node.edges, 8 * listed * node.edge_words)
        node.listed, edge_at(node, 0).move = listed, worker.cursor.moves[0]
        if node.turn == Turn.CHANCE:
            list_outcomes(search, worker.cursor, node)
    else:
        _draw_edges(worker, node, node.legal, listed)
        node.tried = node.legal if search.guided else 0
        if search.evaluates:
            node.waiting = UNVALUED
        elif search.guided:
            settle_priors(search, node)


def attach_leaf(worker: Worker) -> bool:
    """Hang a node on the path's last edge: the position's own if it has one, or else a new one."""
    search, cursor, step = worker.search, worker.cursor, step_at(worker, worker.depth - 1)
    known = find_node(search, cursor.key) if search.table and cursor.player != OVER else 0
    made = 0 if known else new_node(worker)
    lock_node(search, step.node)
    edge = edge_at(step.node, step.edge)
    # Another thread may have been quicker.
    if not edge.child and (known or made):
        if made:
            _inherit(search, step.node, edge, view(TreeNode, made))
            known = (
                insert_node(search, worker.arena, view(TreeNode, made)) if view(TreeNode, made).key else made
            )
        edge.shared = known != 0 and known != made
        publish(address_of(edge) + CHILD_OFFSET, known)
    worker.leaf, shared = edge.child, edge.shared
    unlock_node(search, step.node)
    if not worker.leaf:
        cursor.fault = Fault.MEMORY
    elif shared:
        stop_at_cycle(worker)
    return not cursor.fault


def _inherit(search: Search, parent: TreeNode, edge: Edge, node: TreeNode) -> None:
    """The edge's visits so far, usually one, become the new node's own."""
    node.own = 1 if edge.visits < 1 else edge.visits if edge.visits < _MOST_OWN else _MOST_OWN
    if search.revalues and not node.proven and edge.visits and edge.verdict != PROVEN:
        node.weight = edge.visits
        for seat in range(search.players):
            totals_of(node)[seat] = seat_total(search, parent, edge, seat)


@out_of_line
def _list_more(worker: Worker, node: TreeNode) -> bool:
    cursor = worker.cursor
    lock_node(worker.search, node)
    if node.tried == node.listed < node.legal:
        wanted = node.listed * _GROWTH
        listed = node.legal if node.legal < wanted + wanted // 2 else wanted
        unlisted = drop_listed(cursor, node, worker.codes)
        edges = allocate(worker.arena, 8 * listed * node.edge_words)
        if not edges:
            cursor.fault = Fault.MEMORY
        elif cursor.player != node.player or node.listed + unlisted != node.legal:
            cursor.fault = Fault.RULES  # the same moves have led to another position
        else:
            copy_bytes(edges, node.edges, 8 * node.listed * node.edge_words)
            node.edges = edges
            _draw_edges(worker, node, unlisted, listed)
    unlock_node(worker.search, node)
    return not cursor.fault


def _draw_edges(worker: Worker, node: TreeNode, candidates: int, listed: int) -> None:
    """Fill the node's edges up to `listed` with moves drawn at random from the cursor's first ones."""
    cursor, prior_word = worker.cursor, worker.search.prior_word
    moves = cursor.moves
    first, node.listed = node.listed, listed
    clear_bytes(address_of(edge_at(node, first)), 8 * node.edge_words * (listed - first))
    for index in range(first, listed):
        drawn = draw_below(cursor.rng, candidates)
        candidates -= 1
        edge = edge_at(node, index)
        edge.move, moves[drawn] = moves[drawn], moves[candidates]
        if prior_word:
            words_of(edge)[prior_word], cursor.priors[drawn] = (
                cursor.priors[drawn],
                cursor.priors[candidates],
            )
