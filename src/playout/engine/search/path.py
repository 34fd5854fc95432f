"""A simulation's path through the tree, and the cursor that follows it through the game."""

from playout.contract.cursor import OVER, TURN_SHIFT, Call, Fault, begin_trail, blame_rules, call_game
from playout.contract.validation import LONGEST_GAME, ZERO_SUM_TOLERANCE, Turn
from playout.engine.search.foresight import note_wider_scores
from playout.engine.tree.move_sets import has_duplicate
from playout.engine.tree.nodes import CHILD_OFFSET, TreeNode, edge_at
from playout.engine.tree.state import Found, Worker, step_at
from playout.native.primitives import acquire, in_line, lock, out_of_line, prefetch, unlock
from playout.native.region import CACHE_LINE
from playout.native.rng import draw_bits
from playout.native.structs import address_of

_PREFETCHED_LINES = 5


def start_from(worker: Worker, depth: int, node: int) -> None:
    """Begin a simulation at the node with address `node`, keeping the path's first `depth` steps."""
    worker.first_depth, worker.depth, worker.leaf = depth, depth, node
    worker.cursor.wants_sample = False
    begin_trail(worker.cursor, depth)
    if worker.search.is_redrawn:
        worker.cursor.luck_seed = draw_bits(worker.cursor.rng)


@in_line
def take(worker: Worker, node: TreeNode, index: int, has_virtual_loss: bool) -> int:
    """Add an edge to the path, and return what is `Found` there. A virtual loss needs the node locked."""
    edge, depth, cursor = edge_at(node, index), worker.depth, worker.cursor
    if depth >= LONGEST_GAME:
        cursor.fault = Fault.ENDLESS
        return Found.FAULT
    child = acquire(address_of(edge) + CHILD_OFFSET)
    # A node's edges usually follow it, so their cache misses can overlap with its own.
    if child:
        for line in range(1, 1 + _PREFETCHED_LINES):
            prefetch(child + CACHE_LINE * line)
    worker.leaf = child
    found = Found.NODE if child else Found.OLD_POSITION if edge.visits or edge.pending else Found.NEW_POSITION
    if has_virtual_loss:
        edge.pending += 1
    step = step_at(worker, depth)
    step.node, step.edge, step.pending, step.is_aside = node, index, has_virtual_loss, False
    cursor.trail[depth] = edge.move
    cursor.movers[depth] = node.player | node.turn << TURN_SHIFT
    worker.depth = cursor.length = depth + 1
    return Found.CYCLE if edge.shared and closes_cycle(worker) else found


@out_of_line
def closes_cycle(worker: Worker) -> bool:
    """Whether the path has come back to one of its nodes. Every cycle has a shared edge."""
    depth = 0
    while depth < worker.depth and address_of(step_at(worker, depth).node) != worker.leaf:
        depth += 1
    return depth < worker.depth


def describe(worker: Worker) -> bool:
    """Ask the game about the position at the path's end, and check its answer."""
    cursor = worker.cursor
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player != OVER:
        return not has_duplicate(cursor, worker.codes) or blame_rules(cursor)
    # At the horizon, an evaluator has yet to add its part.
    return (cursor.turn == Turn.CUT_OFF and worker.search.is_evaluated != 0) or accept_scores(worker)


def accept_scores(worker: Worker) -> bool:
    """Check the cursor's scores, and learn the range of the game's scores from them."""
    search, scores = worker.search, worker.cursor.scores
    if search.zero_sum and abs(scores[0] + scores[1]) > ZERO_SUM_TOLERANCE * abs(scores[0]):
        return blame_rules(worker.cursor)
    for seat in range(search.players):
        score = scores[seat]
        if search.lows[seat] <= score <= search.highs[seat]:
            continue
        if not search.lowest <= score <= search.highest:  # NaN fails too
            return blame_rules(worker.cursor)
        lock(address_of(search))
        if score < search.lows[seat]:
            search.lows[seat] = score
        if score > search.highs[seat]:
            search.highs[seat] = score
        note_wider_scores(search)
        unlock(address_of(search))
    return True
