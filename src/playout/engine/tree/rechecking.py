"""Holding a loaded tree against rules that may have been edited, so that it keeps no false proof."""

from playout.contract.cursor import OVER, Call, add_to_trail, begin_trail, call_game
from playout.contract.validation import Turn
from playout.engine.tree.move_sets import drop_listed
from playout.engine.tree.nodes import OPEN, PROVEN, Edge, TreeNode, edge_at, totals_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tree.traverse import begin_walk, enter, next_edge, next_node
from playout.engine.tree.values import count_edge, seat_total, set_seat_total
from playout.native.structs import address_of, view

# How far a final score may be off, since `advance` rescales it, and a sum may be taken in another order.
_RELATIVE_ERROR, _ABSOLUTE_ERROR = 1e-6, 1e-9


def fits_rules(worker: Worker) -> bool:
    """Whether the game has each node's turn, moves and final scores. The caller has checked the root."""
    begin_walk(worker, worker.search.root)
    while address := next_edge(worker):
        edge = view(Edge, address)
        if not edge.shared:
            if not (_describe_after(worker, edge) and _is_as_described(worker, view(TreeNode, edge.child))):
                return False
            enter(worker, view(TreeNode, edge.child))
    return True


def _describe_after(worker: Worker, edge: Edge) -> bool:
    """The trail already leads to the edge's node, which the walk has come to before."""
    cursor = worker.cursor
    cursor.wants_sample = False
    begin_trail(cursor, worker.depth - 1)
    add_to_trail(cursor, edge.move, 0)
    return call_game(cursor, Call.DESCRIBE)


def _is_as_described(worker: Worker, node: TreeNode) -> bool:
    cursor = worker.cursor
    if cursor.player != node.player or (cursor.turn == Turn.CUT_OFF) != (node.turn == Turn.CUT_OFF):
        return False
    if node.player == OVER:
        for seat in range(0 if node.turn == Turn.CUT_OFF else cursor.players):
            score = cursor.scores[seat]
            if not abs(score - totals_of(node)[seat]) <= _RELATIVE_ERROR * abs(score) + _ABSOLUTE_ERROR:
                return False
        return True
    if cursor.turn != node.turn:
        return False
    return node.turn == Turn.SAMPLED or (
        cursor.count == node.legal and drop_listed(cursor, node, worker.codes) == node.legal - node.listed
    )


def drop_unfounded_proofs(worker: Worker) -> bool:
    """Forget the proofs if one rests on pruned nodes, or on lines that no longer meet. False on a fault."""
    search, cursor, is_founded = worker.search, worker.cursor, _keeps_proven_nodes(worker.search.root)
    begin_walk(worker, search.root)
    while address := next_edge(worker):
        edge = view(Edge, address)
        child = view(TreeNode, edge.child)
        if not edge.shared:
            is_founded = is_founded and _keeps_proven_nodes(child)
            cursor.trail[worker.depth - 1], cursor.movers[worker.depth - 1] = edge.move, 0
            enter(worker, child)
        elif not _describe_after(worker, edge):
            return False
        elif cursor.player == OVER or cursor.key != child.key:
            edge.child, edge.shared, is_founded = 0, False, False
    begin_walk(worker, search.root)
    current = 0 if is_founded else address_of(search.root)
    while current:
        _forget_proofs(search, view(TreeNode, current))
        current = next_node(worker)
    return True


def _keeps_proven_nodes(node: TreeNode) -> bool:
    is_kept = True
    for index in range(node.tried):
        edge = edge_at(node, index)
        is_kept = is_kept and (edge.verdict != PROVEN or edge.child != 0)
    return is_kept


def _forget_proofs(search: Search, node: TreeNode) -> None:
    """Each exact value stays as its edge's mean, so the search soon proves it again if it still holds."""
    if node.player == OVER or node.turn == Turn.CHANCE:
        return
    node.proven, node.best, node.lower, node.upper = 0, 0, search.lowest, search.highest
    for index in range(node.tried):
        edge = edge_at(node, index)
        for seat in range(search.players if edge.verdict == PROVEN else 0):
            set_seat_total(search, node, edge, seat, edge.visits * seat_total(search, node, edge, seat))
        if edge.verdict != OPEN:
            edge.verdict, edge.plies = OPEN, 0
            count_edge(search, node, edge, 1)
