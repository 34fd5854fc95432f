"""Making the node and the edges for the position that the cursor describes."""

from playout.contract.cursor import OVER, Fault
from playout.contract.validation import Turn
from playout.engine.search.learned import give_priors
from playout.engine.search.variant import Variant
from playout.engine.selection.chance import list_outcomes
from playout.engine.tree.arena import allocate
from playout.engine.tree.growing import grow
from playout.engine.tree.move_sets import drop_listed
from playout.engine.tree.nodes import (
    CHILD_OFFSET,
    UNVALUED,
    TreeNode,
    edge_at,
    header_bytes,
    totals_of,
    words_of,
)
from playout.engine.tree.state import Worker, lock_node, unlock_node
from playout.engine.tuning import FIRST_INSTALMENT, INSTALMENT_GROWTH
from playout.native.primitives import clear_bytes, out_of_line, publish
from playout.native.rng import draw_below
from playout.native.structs import address_of, view

_FIRST_ROOM = 2  # edges, in a node whose moves are not known in advance


def new_node(worker: Worker, variant: Variant) -> int:
    """Make a node for the cursor's position. Returns its address, or 0 if memory ran out."""
    search, cursor = worker.search, worker.cursor
    legal = 0 if cursor.player == OVER else (cursor.count or _FIRST_ROOM)
    at_once = variant.lists_all or variant.is_redrawn or cursor.turn != Turn.CHOICE
    listed = legal if at_once else min(legal, FIRST_INSTALMENT)
    address = _empty_node(worker, cursor.turn, cursor.player, listed)
    if not address:
        return 0
    node = view(TreeNode, address)
    if cursor.player == OVER:
        node.proven = True
        for seat in range(cursor.players):
            totals_of(node)[seat] = cursor.scores[seat]
    else:
        node.key, node.legal = cursor.key if search.table else 0, legal
        _first_edges(worker, node, variant)
    return address


def new_sequel_node(worker: Worker, player: int) -> int:
    """Make a node for the results of a move; see `sequels.py`. Its edges hold the scores of `player`."""
    return _empty_node(worker, Turn.SEQUEL, player, 1)


def _empty_node(worker: Worker, turn: int, player: int, listed: int) -> int:
    search = worker.search
    header = header_bytes(search.players)
    address = allocate(worker.arena, header + 8 * listed * search.edge_words)
    if not address:
        worker.cursor.fault = Fault.MEMORY
        return 0
    clear_bytes(address, header + 8 * listed * search.edge_words)
    node = view(TreeNode, address)
    node.lower, node.upper = search.lowest, search.highest
    node.edges, node.edge_words = address + header, search.edge_words
    node.turn, node.player, node.listed, node.legal = turn, player, listed, listed
    return address


def _first_edges(worker: Worker, node: TreeNode, variant: Variant) -> None:
    if node.turn == Turn.CHOICE and not variant.is_redrawn:
        if variant.has_learned_priors:
            give_priors(worker)
        _draw_edges(worker, node, 0, node.legal, variant)
        node.tried = node.legal if variant.lists_all else 0
        if variant.fixed.have_priors and not variant.is_evaluated:
            variant.rule.weigh_priors(worker, node, variant.fixed)
    else:
        # A plain game knows the position by the code on its first edge, even while that is not in use.
        edge_at(node, 0).move = worker.cursor.moves[0]
        if node.turn == Turn.CHANCE:
            list_outcomes(worker.search, worker.cursor, node)
    if variant.is_evaluated and node.turn != Turn.CHANCE:
        node.waiting = UNVALUED


@out_of_line
def list_more(worker: Worker, node: TreeNode, variant: Variant) -> bool:
    """Give a wide node its next instalment of edges. False after a fault."""
    cursor = worker.cursor
    lock_node(worker.search, node)
    if node.tried == node.listed < node.legal:
        first, wanted = node.listed, node.listed * INSTALMENT_GROWTH
        listed = node.legal if node.legal < wanted + wanted // 2 else wanted  # leave no small remainder
        unlisted = drop_listed(cursor, node, worker.codes)
        if cursor.player != node.player or first + unlisted != node.legal:
            cursor.fault = Fault.RULES  # the same moves have led to another position
        elif grow(worker, node, listed):
            _draw_edges(worker, node, first, unlisted, variant)
    unlock_node(worker.search, node)
    return not cursor.fault


def _draw_edges(worker: Worker, node: TreeNode, first: int, left: int, variant: Variant) -> None:
    """Fill the edges from `first` on, drawing without replacement from the cursor's first `left` moves."""
    cursor, word = worker.cursor, worker.search.prior_word
    moves, priors = cursor.moves, cursor.priors
    for index in range(first, node.listed):
        drawn = draw_below(cursor.rng, left)
        left -= 1
        edge = edge_at(node, index)
        edge.move, moves[drawn] = moves[drawn], moves[left]
        if variant.is_given_priors:
            words_of(edge)[word], priors[drawn] = priors[drawn], priors[left]


def child_of(worker: Worker, node: TreeNode, index: int, is_sequel: bool, variant: Variant) -> int:
    """In a redrawn game: the node on an edge, which is made if need be; 0 if memory ran out."""
    lock_node(worker.search, node)
    edge = edge_at(node, index)
    if not edge.child:
        child = new_sequel_node(worker, node.player) if is_sequel else new_node(worker, variant)
        if child:
            view(TreeNode, child).own = 1
        publish(address_of(edge) + CHILD_OFFSET, child)
    child = edge.child
    unlock_node(worker.search, node)
    return child
