"""For a rule that looks ahead: a model values all the children of a new node, before others can see it."""

from playout.contract.cursor import OVER, Call, add_to_trail, branch_off, call_game, mover_of
from playout.engine.network.layers import write_values
from playout.engine.network.layout import Activations
from playout.engine.search.learned import blend
from playout.engine.search.path import accept_scores
from playout.engine.selection.lookahead import set_minimax, write_minimax
from playout.engine.tree.nodes import TreeNode, edge_at, totals_of
from playout.engine.tree.state import Found, Worker
from playout.native.primitives import out_of_line
from playout.native.structs import view


@out_of_line
def value_children(worker: Worker, node: TreeNode) -> int:
    """Give each edge of the position just described its first minimax value.

    Returns a `VALUED_NODE`, with the best of them as its value. But if the best move ends the game, it is
    a `NODE`, so that selection goes on and proves that move.
    """
    search, cursor, activations = worker.search, worker.cursor, view(Activations, worker.model)
    length, mover, endings = cursor.length, mover_of(cursor), worker.codes
    activations.inputs.plays_on = False
    for index in range(node.tried):
        edge = edge_at(node, index)
        branch_off(cursor, length)
        add_to_trail(cursor, edge.move, mover)
        if not call_game(cursor, Call.PLAY_OUT):
            return Found.FAULT
        endings[index] = cursor.player == OVER
        if cursor.player != OVER:
            write_values(activations, cursor.scores)
        if not accept_scores(worker):
            return Found.FAULT
        set_minimax(search, node, edge, cursor.scores)
    branch_off(cursor, length)
    cursor.off_trail += node.tried
    best = write_minimax(search, node, worker.values)
    if not length or (best >= 0 and endings[best]):
        return Found.NODE
    if activations.playout_share and not _add_playout(worker, activations):
        return Found.FAULT
    node.weight = 1
    for seat in range(search.players):
        totals_of(node)[seat] = cursor.scores[seat] if activations.playout_share else worker.values[seat]
    return Found.VALUED_NODE


def _add_playout(worker: Worker, activations: Activations) -> bool:
    cursor, length = worker.cursor, worker.cursor.length
    activations.inputs.plays_on = True
    if not (call_game(cursor, Call.PLAY_OUT) and accept_scores(worker)):
        return False
    blend(worker, activations)
    cursor.off_trail += cursor.length - length
    branch_off(cursor, length)
    return True
