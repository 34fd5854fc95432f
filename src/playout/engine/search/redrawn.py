"""Finding the next node in a game whose moves alone do not fix a position.

With a `stochastic` game, `resample` or joint moves, each simulation plays down from the root, and the game
is asked at every step what is legal this time. Below each move, a sequel node has an edge for each result.
A joint move is a chain of nodes, one for each seat; whatever a seat chooses, its first edge leads on.
"""

from playout.contract.cursor import OVER, blame_rules
from playout.contract.validation import Turn
from playout.engine.search import other_seats, secrets
from playout.engine.search.new_nodes import child_of
from playout.engine.search.path import describe
from playout.engine.search.variant import Variant
from playout.engine.selection.regret import note_rivals
from playout.engine.selection.sequels import add_to_hash
from playout.engine.tree.nodes import VEILED, TreeNode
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
        return _enter_root(worker, variant)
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
    if above.player == cursor.seat:
        worker.own_part = cursor.trail[worker.depth - 1]
    worker.joint = add_to_hash(worker.joint, cursor.trail[worker.depth - 1])
    if (above.player + 1) % cursor.players != cursor.seat:
        return describe(worker) and _enter(worker, above, 0, variant)  # another seat has yet to choose
    note_rivals(worker)
    return _enter_sequel(worker, above, 0, worker.joint, variant)


@in_line
def _enter_root(worker: Worker, variant: Variant) -> bool:
    worker.joint = worker.needs_view = 0
    worker.is_guessing = variant.has_other_seats and (variant.declares_secrets or secrets.has_secrets(worker))
    counts_hands = variant.has_other_seats and variant.derives_observations
    if counts_hands and not worker.search.root.visits and not secrets.count_hands(worker):
        return False
    if not describe(worker):
        return False
    if variant.has_other_seats:
        other_seats.begin(worker, variant)
    return _fits(worker, variant)


def _enter(worker: Worker, above: TreeNode, index: int, variant: Variant) -> bool:
    worker.leaf = child_of(worker, above, index, False, variant)
    return worker.leaf != 0 and _fits(worker, variant)


def _fits(worker: Worker, variant: Variant) -> bool:
    """Check that the leaf has the game's turn and player. False if not, or if it waits for an evaluator."""
    node = view(TreeNode, worker.leaf)
    if node.turn != worker.cursor.turn or node.player != worker.cursor.player:
        return blame_rules(worker.cursor)  # `resample` has changed whose turn it is
    if variant.is_evaluated and node.waiting:
        return False
    return not variant.derives_secrets or node.turn == Turn.SIMULTANEOUS or secrets.test_if_due(worker, node)


def _enter_sequel(worker: Worker, above: TreeNode, index: int, move: int, variant: Variant) -> bool:
    """Play the move, and go to the sequel node below it. False if the game is over, or after a fault."""
    cursor = worker.cursor
    if not describe(worker) or cursor.player == OVER:
        return False
    is_joint = above.turn == Turn.SIMULTANEOUS
    mover = -1 if is_joint or above.turn == Turn.CHANCE else above.player
    is_veiled = variant.derives_secrets and (is_joint or (above.notes & VEILED) != 0)
    if variant.has_other_seats:
        other_seats.perceive(worker, move, mover, is_veiled, variant)
    if variant.declares_secrets and mover != cursor.seat and not cursor.is_seen_whole:
        secrets.note(worker, above, VEILED)
    if mover != cursor.seat and (is_veiled or above.notes & VEILED):
        # The searcher has not seen which move it was, so all lead on by the first edge.
        index, worker.joint = 0, add_to_hash(0, worker.own_part) if is_joint else 0
        worker.needs_view |= is_veiled
    if variant.declares_secrets and (above.notes & VEILED or not cursor.is_seen_whole):
        worker.joint = add_to_hash(worker.joint, cursor.seen[cursor.seat])
    worker.leaf = child_of(worker, above, index, True, variant)
    return worker.leaf != 0 and _take_view(worker, variant)


def _take_view(worker: Worker, variant: Variant) -> bool:
    """Before the searcher chooses, it may need its view to tell the sequels apart. False after a fault."""
    cursor, worker.view = worker.cursor, 0
    if cursor.player != cursor.seat or cursor.turn == Turn.CHANCE:
        return True
    if worker.needs_view:
        worker.view, worker.needs_view = secrets.view_for(worker, cursor.seat), False
    elif variant.derives_observations:
        worker.view = secrets.own_view(worker, view(TreeNode, worker.leaf))
    worker.is_apart |= worker.view != 0
    return not cursor.fault
