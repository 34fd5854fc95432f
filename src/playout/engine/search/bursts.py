"""The loop for several threads, and for a large tree on one.

One more simulation hardly changes the much-visited nodes at the top of a tree, the trunk. Choosing there
again and again takes half of a search's time, and threads would pass those nodes between their caches. So a
thread that has come through the trunk runs a burst of simulations below it, and reports their sum once.
"""

from playout.contract.cursor import Fault
from playout.engine.search.backup import back_up
from playout.engine.search.loop import ascend, is_full, is_settled, reach_scores
from playout.engine.search.path import start_from
from playout.engine.search.variant import Variant
from playout.engine.selection.exploration import deserves_burst
from playout.engine.tree.nodes import edge_at
from playout.engine.tree.state import Worker, step_at
from playout.native.structs import address_of

_BURST = 32  # the most simulations in one
_BUSY_VISITS = 128  # an edge with this many is part of the trunk
LARGE_TREE = 1 << 15  # once the root has this many visits, a single thread bursts too


def run(worker: Worker, simulations: int, moves: int, spare: int, variant: Variant) -> None:
    """As `loop.run`. The last burst may take `spare` more simulations, so that no pause cuts it short."""
    last_simulation, last_move = worker.simulations + simulations, worker.moves + moves
    worker.cursor.fault = Fault.NONE
    while worker.simulations < last_simulation and worker.moves < last_move and not is_settled(worker):
        start_from(worker, 0, address_of(worker.search.root))
        if not reach_scores(worker, 0, variant):
            return
        if trunk := _trunk_length(worker):
            _burst(worker, trunk, last_simulation + spare, variant)
        else:
            ascend(worker, 0, variant)
        if is_full(worker) or worker.cursor.fault:
            return


def _trunk_length(worker: Worker) -> int:
    """How many steps at the top of the path are so well visited that a burst hardly changes them."""
    if not worker.search.threaded and worker.search.root.visits < LARGE_TREE:
        return 0
    trunk = 0
    while trunk < worker.depth - 1:
        step = step_at(worker, trunk)
        # A burst below chance would give one outcome the weight of many draws.
        if step.node.turn:
            break
        visits = edge_at(step.node, step.edge).visits
        if visits < _BUSY_VISITS and not deserves_burst(worker.search, step.node, visits, _BURST):
            break
        trunk += 1
    return trunk


def _burst(worker: Worker, trunk: int, last_simulation: int, variant: Variant) -> None:
    """Simulate below the trunk, then back the sum up through it. The caller began the first simulation."""
    cursor, end, count = worker.cursor, step_at(worker, trunk).node, 0
    for seat in range(cursor.players):
        worker.sums[seat] = 0.0
    while True:
        ascend(worker, trunk, variant)
        count += 1
        for seat in range(cursor.players):
            worker.sums[seat] += cursor.scores[seat]
        if count == _BURST or worker.simulations == last_simulation or end.proven or is_full(worker):
            break
        start_from(worker, trunk, address_of(end))
        if not reach_scores(worker, trunk, variant):
            break
    worker.leaf, worker.repeated = address_of(end), 0
    back_up(worker, 0, worker.sums, count, variant)
