"""RAVE: a move is also judged by the simulations in which its player made it later on."""

from playout.engine.tree.nodes import edge_at, words_of
from playout.engine.tree.state import Worker, lock_node, step_at, unlock_node
from playout.native.primitives import out_of_line

_SLOT_BITS = 12
MARK_WORDS = 2 << _SLOT_BITS  # for each slot: a tag, and the ply at which the move was first played
_GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)
_MOVER_BITS = 16
# A move says more about a position the sooner it follows. Weights fall by this much, and average 1.
_RECENCY = 1.0


def _slot(label: int) -> int:
    """Neighbouring labels never collide. When others do, the earlier move wins and the other is missed."""
    return 2 * (label * _GOLDEN >> (64 - _SLOT_BITS) & ((1 << _SLOT_BITS) - 1))


def _tag(label: int, simulation: int, mover: int) -> int:
    """Tells the moves that share a slot apart, and makes earlier simulations' marks stale."""
    return label * _GOLDEN + ((simulation + 1) << _MOVER_BITS) + mover


@out_of_line
def share_result(worker: Worker) -> None:
    """Credit the cursor's scores to every edge beside the path whose move was played at or below it."""
    search, cursor, marks = worker.search, worker.cursor, worker.marks
    simulation, label_mask, rave_words = worker.simulations, search.label_mask, search.rave_words
    for ply in range(cursor.length - 1, -1, -1):
        label = cursor.trail[ply] & label_mask
        slot = _slot(label)
        marks[slot], marks[slot + 1] = _tag(label, simulation, cursor.movers[ply]), ply
        if ply < worker.depth:
            node = step_at(worker, ply).node
            player, score, slope = node.player, cursor.scores[node.player], _RECENCY / (cursor.length - ply)
            lock_node(search, node)
            # Half of the edges match, at random, so adding zero is far quicker than a branch.
            for index in range(node.listed):
                edge = edge_at(node, index)
                label = edge.move & label_mask
                slot = _slot(label)
                played = marks[slot] == _tag(label, simulation, player)
                weight = played * (1 + _RECENCY / 2 - (marks[slot + 1] - ply) * slope)
                words_of(edge)[rave_words] += weight * score
                words_of(edge)[rave_words + 1] += weight
            unlock_node(search, node)
