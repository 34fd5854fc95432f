"""Phase 3. Find out how the game ends from the leaf."""

from playout.contract.cursor import OVER, Call, call_game
from playout.engine.search.expand import attach_leaf
from playout.engine.search.learned import value_leaf
from playout.engine.search.path import accept_scores
from playout.engine.search.variant import Variant
from playout.engine.tree.nodes import TreeNode, edge_at
from playout.engine.tree.state import Found, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.values import appraise, appraise_under_lock
from playout.engine.tuning import CYCLE_PLAYOUTS
from playout.native.primitives import out_of_line
from playout.native.structs import view


def simulate(worker: Worker, found: int, variant: Variant) -> bool:
    """Leave every seat's score in the cursor: a proven position's own, or a playout's. False on a fault."""
    cursor = worker.cursor
    if found == Found.VALUED_NODE:
        appraise_under_lock(worker.search, worker.leaf, cursor.scores)
        return True
    if variant.is_redrawn and cursor.player == OVER:
        return True
    if not call_game(cursor, Call.PLAY_OUT):
        return False
    worker.arena.used += cursor.position_bytes
    if variant.has_model and cursor.player != OVER:
        value_leaf(worker)
    if not accept_scores(worker):
        return False
    if variant.is_redrawn:
        return True
    if found == Found.CYCLE:
        _value_cycle(worker)
    # A finished game gets its node at once, so the game is never asked about it again.
    return cursor.player != OVER or attach_leaf(worker, variant) != Found.FAULT


@out_of_line
def _value_cycle(worker: Worker) -> None:
    """Value a line that has returned to one of its own nodes by that node, as value iteration does.

    On its own, that would let a loop that costs nothing keep an error for ever, so a fading share of a
    playout is mixed in. A puzzle takes the playout alone, since no solution goes round in circles.
    """
    search, node, scores = worker.search, view(TreeNode, worker.leaf), worker.cursor.scores
    if search.plays_out_cycles:
        worker.leaf = 0
        return
    step = step_at(worker, worker.depth - 1)
    share = CYCLE_PLAYOUTS / (CYCLE_PLAYOUTS + edge_at(step.node, step.edge).visits)
    for seat in range(search.players):
        worker.values[seat] = scores[seat]
    lock_node(search, node)
    appraise(search, node, worker.values)
    unlock_node(search, node)
    for seat in range(search.players):
        scores[seat] = worker.values[seat] + share * (scores[seat] - worker.values[seat])
