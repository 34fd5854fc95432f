"""RAVE: a move is also judged by the simulations in which its player made it later on."""

from playout.engine.nodes import edge_at, words_of
from playout.engine.state import Worker, hold, let_go, step_at

_SLOT_BITS = 12
MARK_WORDS = 3 << _SLOT_BITS  # for each slot: the simulation, the move, and who played it first
_GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)


def _slot(label: int) -> int:
    """Neighbouring labels never collide. When others do, the earlier move wins and the other is missed."""
    return 3 * (label * _GOLDEN >> (64 - _SLOT_BITS) & ((1 << _SLOT_BITS) - 1))


def share_result(worker: Worker) -> None:
    """Credit the cursor's scores to every edge beside the path whose move was played at or below it."""
    search, cursor, marks = worker.search, worker.cursor, worker.marks
    stamp = worker.simulations + 1
    for ply in range(cursor.length - 1, -1, -1):
        label = cursor.trail[ply] & search.label_mask
        slot = _slot(label)
        marks[slot], marks[slot + 1], marks[slot + 2] = stamp, label, cursor.movers[ply]
        if ply < worker.depth:
            node = step_at(worker, ply).node
            hold(search, node)
            for index in range(node.listed):
                edge = edge_at(node, index)
                label = edge.move & search.label_mask
                slot = _slot(label)
                if marks[slot] == stamp and marks[slot + 1] == label and marks[slot + 2] == node.player:
                    words_of(edge)[search.rave_words] += cursor.scores[node.player]
                    words_of(edge)[search.rave_words + 1] += 1
            let_go(search, node)
