"""Finding the next node in a game whose moves alone do not fix a position.

With a `stochastic` game, `resample` or joint moves, each simulation plays down from the root, and the game
is asked at every step what is legal this time. Below each move, a sequel node has an edge for each result.
A joint move is a chain of nodes, one for each seat; whatever a seat chooses, its first edge leads on.
"""

from playout.contract.cursor import OVER, blame_rules
from playout.contract.validation import Turn
from playout.engine.search import other_seats
from playout.engine.search.new_nodes import child_of
from playout.engine.search.path import describe
from playout.engine.search.variant import Variant
from playout.engine.selection.regret import note_rivals
from playout.engine.selection.sequels import add_to_hash
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Found, Worker, step_at
from playout.native.primitives import in_line
from playout.native.structs import view


@in_line
def reach_node(worker: Worker, found: int, variant: Variant) -> int:
    """As `expand.reach_node`."""
    if _goes_on(worker, found == Found.NEW_POSITION, variant):
        return Found.NODE
    return Found.FAULT if worker.cursor.fault else Found.VALUED_NODE if worker.leaf else Found.NEW_POSITION


@in_line
def _goes_on(worker: Worker, is_fresh: bool, variant: Variant) -> bool:
    """Make `worker.leaf` the node at the path's end. False if the descent ends here."""
    cursor = worker.cursor
    if not worker.depth:
        worker.joint = 0
        if not describe(worker):
            return False
        if variant.has_other_seats:
            other_seats.begin(worker)
        return _fits(worker, variant)
    step, worker.leaf = step_at(worker, worker.depth - 1), 0
    above = step.node
    if above.turn == Turn.SEQUEL:
        # A new result ends the descent with a playout. The first one goes on, since the move's own first
        # visit has had that playout already.
        is_new, worker.joint = is_fresh and (above.tried > 1 or worker.joint != 0), 0
        return (variant.is_evaluated or not is_new) and _enter(worker, above, step.edge, variant)
    if above.turn != Turn.SIMULTANEOUS:
        if is_fresh and not variant.is_evaluated:
            return False
        return _enter_sequel(worker, above, step.edge, cursor.trail[worker.depth - 1], variant)
    worker.joint = add_to_hash(worker.joint, cursor.trail[worker.depth - 1])
    if (above.player + 1) % cursor.players != cursor.seat:
        return describe(worker) and _enter(worker, above, 0, variant)  # another seat has yet to choose
    note_rivals(worker)
    return _enter_sequel(worker, above, 0, worker.joint, variant)


def _enter(worker: Worker, above: TreeNode, index: int, variant: Variant) -> bool:
    worker.leaf = child_of(worker, above, index, False, variant)
    return worker.leaf != 0 and _fits(worker, variant)


def _fits(worker: Worker, variant: Variant) -> bool:
    """Check that the leaf has the game's turn and player. False if not, or if it waits for an evaluator."""
    node = view(TreeNode, worker.leaf)
    if node.turn != worker.cursor.turn or node.player != worker.cursor.player:
        return blame_rules(worker.cursor)  # `resample` has changed whose turn it is
    return not (variant.is_evaluated and node.waiting)


def _enter_sequel(worker: Worker, above: TreeNode, index: int, move: int, variant: Variant) -> bool:
    if not describe(worker) or worker.cursor.player == OVER:
        return False
    if variant.has_other_seats:
        other_seats.perceive(worker, move)
    worker.leaf = child_of(worker, above, index, True, variant)
    return worker.leaf != 0
