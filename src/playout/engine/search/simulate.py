"""Phase 3. Find out how the game ends from the leaf."""

from playout.contract.cursor import Fault
from playout.contract.validation import ZERO_SUM_TOLERANCE
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Worker
from playout.engine.tree.values import appraise
from playout.native.primitives import call, lock, unlock
from playout.native.structs import address_of, view


def simulate(worker: Worker) -> bool:
    """Leave every seat's score in the cursor: a proven position's own, or those of a playout."""
    cursor = worker.cursor
    if worker.leaf:
        appraise(worker.search, view(TreeNode, worker.leaf), cursor.scores)
        return True
    worker.arena.used += worker.search.position_bytes
    return call(cursor.play_out, cursor.play_out_argument) != 0 and accept_scores(worker)


def accept_scores(worker: Worker) -> bool:
    """Check the cursor's scores, and learn the range of the game's scores from them."""
    search, cursor = worker.search, worker.cursor
    if search.zero_sum and abs(cursor.scores[0] + cursor.scores[1]) > ZERO_SUM_TOLERANCE * abs(
        cursor.scores[0]
    ):
        cursor.fault = Fault.RULES
        return False
    for seat in range(cursor.players):
        score = cursor.scores[seat]
        if search.lows[seat] <= score <= search.highs[seat]:
            continue
        if not search.lowest <= score <= search.highest:  # NaN fails too
            cursor.fault = Fault.RULES
            return False
        lock(address_of(search))
        if score < search.lows[seat]:
            search.lows[seat] = score
        if score > search.highs[seat]:
            search.highs[seat] = score
        unlock(address_of(search))
    return True
