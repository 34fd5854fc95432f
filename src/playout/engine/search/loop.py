"""One simulation after another: select, expand, simulate, back up."""

from playout.contract.cursor import OVER, Fault
from playout.engine.search.backup import back_up, withdraw
from playout.engine.search.expand import attach_leaf, describe, expand, new_node
from playout.engine.search.redrawn import walk_down
from playout.engine.search.select import select
from playout.engine.search.simulate import simulate
from playout.engine.selection.rave import share_result
from playout.engine.tree.nodes import TreeNode, edge_at
from playout.engine.tree.state import Worker, step_at
from playout.engine.tree.transpositions import insert_node
from playout.native.rng import draw_bits
from playout.native.structs import address_of, view

# Threads would spend their time passing the top of the tree between their caches. So a thread that has
# come through much-visited nodes runs a burst of simulations below them, and reports the sum once.
_BURST = 32
_BUSY_VISITS = 128


def run(worker: Worker, simulations: int, moves: int) -> None:
    """Simulate until either count is used up, the root is proven, memory is full, or there is a fault."""
    search, cursor = worker.search, worker.cursor
    cursor.fault = Fault.NONE
    last = worker.simulations + simulations
    trunk, trunk_end, in_burst = 0, search.root, 0
    while worker.simulations < last and moves > 0 and not trunk_end.proven:
        start_from(worker, trunk, address_of(trunk_end))
        if not _reach_scores(worker):
            _give_up(worker, trunk)
            break
        if search.threaded and not trunk and not search.rave_words | search.redraws | search.rule:
            trunk = _begin_burst(worker)
            trunk_end = step_at(worker, trunk).node if trunk else trunk_end
        ascend(worker, trunk)
        moves -= cursor.length
        if trunk:
            in_burst += 1
            for seat in range(cursor.players):
                worker.sums[seat] += cursor.scores[seat]
            if in_burst == _BURST or trunk_end.proven:
                back_up(worker, 0, worker.sums, in_burst)
                trunk, trunk_end, in_burst = 0, search.root, 0
        if worker.arena.used > worker.arena.limit:
            break
    if trunk:
        worker.leaf = address_of(trunk_end)
        back_up(worker, 0, worker.sums, in_burst)


def _reach_scores(worker: Worker) -> bool:
    """The first three phases. Expansion may meet a known position, from which selection goes on."""
    if worker.search.redraws:
        return walk_down(worker) and (worker.cursor.player == OVER or simulate(worker))
    while not _has_arrived(worker):
        if not (select(worker) and (_has_arrived(worker) or expand(worker))):
            return False
    if not simulate(worker):
        return False
    # A finished game gets its node at once, so the game is never asked about it again.
    return worker.leaf != 0 or worker.cursor.player != OVER or attach_leaf(worker)


def ascend(worker: Worker, top: int) -> None:
    """The fourth phase."""
    if worker.search.rave_words:
        share_result(worker)
    back_up(worker, top, worker.cursor.scores, 1)
    worker.simulations += 1


def _has_arrived(worker: Worker) -> bool:
    return worker.fresh != 0 or (worker.leaf != 0 and view(TreeNode, worker.leaf).proven != 0)


def _give_up(worker: Worker, top: int) -> None:
    worker.cursor.fault = worker.cursor.fault or Fault.RULES
    withdraw(worker, top)


def start_from(worker: Worker, depth: int, node: int) -> None:
    worker.depth = worker.cursor.length = depth
    worker.leaf = node
    worker.fresh = False
    worker.in_burst = depth > 0
    worker.cursor.played, worker.cursor.wants_sample = -1, 0
    worker.cursor.trails += 1
    if worker.search.redraws:
        worker.cursor.luck_seed = draw_bits(worker.cursor.rng)


def _begin_burst(worker: Worker) -> int:
    """How many steps at the top of the path are so well visited that a burst hardly changes them."""
    for seat in range(worker.search.players):
        worker.sums[seat] = 0.0
    trunk = 0
    while trunk < worker.depth - 1:
        step = step_at(worker, trunk)
        # A burst below chance would give one outcome the weight of many draws.
        if step.node.turn or edge_at(step.node, step.edge).visits < _BUSY_VISITS:
            break
        trunk += 1
    return trunk


def descend(worker: Worker) -> None:
    """The first three phases alone, for a simulation that is being traced."""
    worker.cursor.fault = Fault.NONE
    start_from(worker, 0, address_of(worker.search.root))
    if not _reach_scores(worker):
        _give_up(worker, 0)


def new_root(worker: Worker) -> int:
    """A node for the game's root position, or 0 if the cursor has a fault."""
    worker.cursor.fault = Fault.NONE
    start_from(worker, 0, 0)
    root = new_node(worker) if describe(worker) else 0
    return (
        insert_node(worker.search, worker.arena, view(TreeNode, root))
        if root and view(TreeNode, root).key
        else root
    )
