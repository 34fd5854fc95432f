"""One simulation after another: select, expand, simulate, back up."""

from playout._cursor import OVER, Fault
from playout.engine.backup import back_up, withdraw
from playout.engine.expand import attach_leaf, describe, expand, new_node
from playout.engine.nodes import Node, edge_at
from playout.engine.select import select
from playout.engine.simulate import simulate
from playout.engine.state import Worker, step_at
from playout.native.structs import address_of, view

# Threads would spend their time passing the top of the tree between their caches. So a thread that has
# come through much-visited nodes runs a burst of simulations below them, and reports the sum once.
_BURST = 16
_BUSY_VISITS = 256


def run(worker: Worker, simulations: int, moves: int) -> None:
    """Simulate until either count is used up, or the cursor has a fault."""
    cursor = worker.cursor
    cursor.fault = Fault.NONE
    last = worker.simulations + simulations
    trunk, trunk_end, in_burst = 0, address_of(worker.search.root), 0
    while worker.simulations < last and moves > 0:
        _start_from(worker, trunk, trunk_end)
        if not _reach_scores(worker):
            cursor.fault = cursor.fault or Fault.RULES
            withdraw(worker, trunk)
            break
        if worker.search.threaded and not trunk:
            trunk = _begin_burst(worker)
            trunk_end = address_of(step_at(worker, trunk).node) if trunk < worker.depth else worker.leaf
        back_up(worker, trunk, cursor.scores, 1)
        worker.simulations += 1
        moves -= cursor.length
        if trunk:
            in_burst += 1
            for seat in range(cursor.players):
                worker.sums[seat] += cursor.scores[seat]
            if in_burst == _BURST:
                back_up(worker, 0, worker.sums, in_burst)
                trunk, trunk_end, in_burst = 0, address_of(worker.search.root), 0
    if trunk:
        back_up(worker, 0, worker.sums, in_burst)


def _reach_scores(worker: Worker) -> bool:
    """The first three phases."""
    while not (worker.fresh or _at_end_of_game(worker)):
        if not select(worker):
            return False
        if not (worker.fresh or _at_end_of_game(worker) or expand(worker)):
            return False
    if not simulate(worker):
        return False
    # A finished game gets its node at once, so the game is never asked about it again.
    return worker.leaf != 0 or worker.cursor.player != OVER or attach_leaf(worker)


def _at_end_of_game(worker: Worker) -> bool:
    return worker.leaf != 0 and view(Node, worker.leaf).player == OVER


def _start_from(worker: Worker, depth: int, node: int) -> None:
    worker.depth = worker.cursor.length = depth
    worker.leaf = node
    worker.fresh = False
    worker.cursor.played = -1


def _begin_burst(worker: Worker) -> int:
    """How many steps at the top of the path are so well visited that a burst hardly changes them."""
    for seat in range(worker.search.players):
        worker.sums[seat] = 0.0
    trunk = 0
    while trunk < worker.depth:
        step = step_at(worker, trunk)
        edge = edge_at(step.node, step.edge)
        if edge.visits < _BUSY_VISITS or not edge.child:
            break
        trunk += 1
    return trunk


def descend(worker: Worker) -> None:
    """The first three phases of a simulation that is being traced."""
    worker.cursor.fault = Fault.NONE
    _start_from(worker, 0, address_of(worker.search.root))
    if not _reach_scores(worker):
        worker.cursor.fault = worker.cursor.fault or Fault.RULES
        withdraw(worker, 0)


def ascend(worker: Worker) -> None:
    """Its fourth."""
    back_up(worker, 0, worker.cursor.scores, 1)
    worker.simulations += 1


def new_root(worker: Worker) -> int:
    """A node for the game's root position, or 0 if the cursor has a fault."""
    worker.cursor.fault = Fault.NONE
    _start_from(worker, 0, 0)
    return new_node(worker) if describe(worker) else 0
