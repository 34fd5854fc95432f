"""Phase 3. Find out how the game ends from the leaf."""

from playout._cursor import Fault
from playout.engine.nodes import Node, totals_of
from playout.engine.state import Worker
from playout.native.primitives import call, lock, unlock
from playout.native.structs import address_of, view


def simulate(worker: Worker) -> bool:
    """Leave every seat's score in the cursor: a finished game's own, or those of a random playout."""
    cursor = worker.cursor
    if worker.leaf:
        scores = totals_of(view(Node, worker.leaf))
        for seat in range(cursor.players):
            cursor.scores[seat] = scores[seat]
        return True
    return call(cursor.play_out, cursor.play_out_argument) != 0 and accept_scores(worker)


def accept_scores(worker: Worker) -> bool:
    """Check the cursor's scores, and learn the range of the game's scores from them."""
    search, cursor = worker.search, worker.cursor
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
