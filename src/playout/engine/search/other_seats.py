"""Where seats know different things, the others choose by what they have perceived themselves.

The searcher's nodes stand for what the searcher knows, so a choice made there would use that knowledge and
ignore the chooser's own. Each choice is made in a second tree instead, and then followed in the searcher's.
In that tree a seat's decisions hang below one another, with a sequel node between them for the moves and
observations of the meantime. Its steps lie on the same path, so they are backed up like any other.
While all that has happened is public, and their hands are too many to tell apart, it is not needed.
"""

import ctypes

from playout.contract.cursor import TURN_SHIFT, mover_of
from playout.contract.validation import Turn
from playout.engine.search import secrets
from playout.engine.search.expand import expand, has_untried_move
from playout.engine.search.new_nodes import child_of
from playout.engine.search.path import take
from playout.engine.search.select import choose_edge
from playout.engine.search.variant import Variant
from playout.engine.selection import sequels
from playout.engine.selection.sequels import add_to_hash
from playout.engine.tree.growing import edge_for
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Found, Worker, lock_node, step_at, unlock_node
from playout.engine.tuning import MOST_SAMPLES
from playout.native.primitives import out_of_line
from playout.native.structs import Struct, struct, view


@struct
class History(Struct):
    """What one seat has perceived in the simulation under way."""

    depth: int  # of its latest decision on the path, or -1
    moves: int  # a hash of the moves since then
    observations: int  # a hash of its observations since then
    needs_view: int  # one of those moves was veiled


HISTORY_BYTES = ctypes.sizeof(History)


def _history(worker: Worker, seat: int) -> History:
    return view(History, worker.histories + seat * HISTORY_BYTES)


def begin(worker: Worker, variant: Variant) -> None:
    cursor = worker.cursor
    worker.is_apart = cursor.wants_observations or variant.declares_secrets or secrets.has_few_hands(worker)
    for seat in range(cursor.players):
        history = _history(worker, seat)
        history.depth, history.moves, history.needs_view = -1, 0, False
        history.observations = cursor.observations[seat] ^ cursor.seen[seat]


def perceive(worker: Worker, move: int, mover: int, is_veiled: bool, variant: Variant) -> None:
    """Add a move to each seat's history. `mover` is -1 for chance and for a joint move."""
    cursor = worker.cursor
    worker.is_apart |= is_veiled
    for seat in range(cursor.players):
        history = _history(worker, seat)
        if variant.declares_secrets:
            history.moves = add_to_hash(history.moves, cursor.seen[seat])
        elif is_veiled and seat != mover:
            history.needs_view = True
        else:
            history.moves = add_to_hash(history.moves, move)
        if cursor.wants_observations:
            history.observations = add_to_hash(history.observations, cursor.observations[seat])


def chooses_at(worker: Worker, node: TreeNode) -> bool:
    """Whether another seat has a choice at this node, and is to make it in the second tree."""
    is_choice = (node.turn == Turn.CHOICE and worker.cursor.count > 1) or node.turn == Turn.SIMULTANEOUS
    is_choice |= node.turn == Turn.SAMPLED and node.tried < MOST_SAMPLES
    return worker.is_apart != 0 and node.player != worker.cursor.seat and is_choice


@out_of_line
def follow(worker: Worker, node: TreeNode, variant: Variant) -> int:
    """Let the seat choose in the second tree, and take that move at `node`. Returns what is `Found`."""
    search, history = worker.search, _history(worker, node.player)
    own = _own_node(worker, history, variant)
    if not own:
        return Found.FAULT
    chooser = view(TreeNode, own)
    if has_untried_move(worker, chooser, variant):
        if not expand(worker, chooser, variant):
            return Found.FAULT
        _mark_aside(worker)
    else:
        lock_node(search, chooser)
        chooser.waiting = 0  # an evaluator is asked at the searcher's nodes alone
        if not _step_aside(worker, chooser, choose_edge(worker, chooser, variant)):
            return Found.FAULT
    history.depth, history.moves, history.observations, history.needs_view = worker.depth - 1, 0, 0, False
    lock_node(search, node)
    index = edge_for(worker, node, worker.cursor.trail[history.depth], 0)
    found = take(worker, node, index, search.threaded != 0) if index >= 0 else Found.FAULT
    unlock_node(search, node)
    step_at(worker, history.depth + 1).odds = 1.0
    return found


def _own_node(worker: Worker, history: History, variant: Variant) -> int:
    """The node of the second tree at which a seat with this history chooses; 0 after a fault."""
    cursor, address = worker.cursor, worker.search.others_root
    if history.depth >= 0:
        step = step_at(worker, history.depth)
        address = child_of(worker, step.node, step.edge, True, variant)
    if not address:
        return 0
    if history.needs_view or (variant.derives_observations and secrets.has_few_hands(worker)):
        if not (seen := secrets.view_for(worker, cursor.player)):
            return 0
        history.observations = add_to_hash(history.observations, seen)
    sequel, mover = view(TreeNode, address), mover_of(cursor)
    lock_node(worker.search, sequel)
    index = sequels.choose(worker, sequel, history.moves, mover, history.observations)
    return child_of(worker, sequel, index, False, variant) if _step_aside(worker, sequel, index) else 0


def _step_aside(worker: Worker, node: TreeNode, index: int) -> bool:
    """Take an edge of a locked node in the second tree, and unlock it. The game plays no move for it."""
    moved = index >= 0 and take(worker, node, index, worker.search.threaded != 0) != Found.FAULT
    unlock_node(worker.search, node)
    if moved:
        _mark_aside(worker)
    return moved


def _mark_aside(worker: Worker) -> None:
    step_at(worker, worker.depth - 1).is_aside = True
    worker.cursor.movers[worker.depth - 1] = Turn.SEQUEL << TURN_SHIFT
