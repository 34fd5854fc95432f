"""One simulation after another: select, expand, simulate, back up."""

from playout.contract.cursor import Fault
from playout.engine.search import other_seats, redrawn
from playout.engine.search.backup import back_up, withdraw
from playout.engine.search.expand import expand, has_untried_move, reach_node
from playout.engine.search.path import start_from
from playout.engine.search.select import select
from playout.engine.search.simulate import simulate
from playout.engine.search.variant import Variant
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Worker
from playout.native.primitives import in_line, out_of_line
from playout.native.structs import address_of, view


def run(worker: Worker, simulations: int, moves: int, variant: Variant) -> None:
    """Simulate until either count is used up, the search is settled, the tree is full, or a fault occurs."""
    last_simulation, last_move = worker.simulations + simulations, worker.moves + moves
    worker.cursor.fault = Fault.NONE
    while worker.simulations < last_simulation and worker.moves < last_move and not is_settled(worker):
        start_from(worker, 0, address_of(worker.search.root))
        if not reach_scores(worker, 0, variant):
            return
        ascend(worker, 0, variant)
        if is_full(worker):
            return


@out_of_line
def reach_scores(worker: Worker, top: int, variant: Variant) -> bool:
    """Select, expand and simulate. After a fault, the path is taken back to `top` steps."""
    if descend(worker, variant) and simulate(worker, variant):
        return True
    withdraw(worker, top)
    return False


@in_line
def descend(worker: Worker, variant: Variant) -> bool:
    """Select and expand down to a new position, or one whose value is known or awaited. False on a fault."""
    while redrawn.reach_node(worker, variant) if variant.is_redrawn else reach_node(worker, variant):
        node = view(TreeNode, worker.leaf)
        if has_untried_move(worker, node, variant):
            moved = expand(worker, node, variant)
        elif variant.has_other_seats and other_seats.chooses_at(worker, node):
            moved = other_seats.follow(worker, node, variant)
        else:
            moved = select(worker, node, variant)
        if not moved:
            break
    return not worker.cursor.fault


@out_of_line
def ascend(worker: Worker, top: int, variant: Variant) -> None:
    """Back up the cursor's scores until the path has `top` steps left, and count the simulation."""
    if variant.rule.learn is not None:
        variant.rule.learn(worker)
    back_up(worker, top, worker.cursor.scores, 1, variant)
    worker.simulations += 1
    worker.moves += worker.cursor.length + worker.cursor.off_trail
    worker.cursor.off_trail = 0


def is_settled(worker: Worker) -> bool:
    """Whether there is nothing left to find: the root is proven, or a solution has reached the target."""
    return worker.search.root.proven != 0 or worker.cursor.best_score >= worker.search.target


def is_full(worker: Worker) -> bool:
    return worker.arena.used > worker.arena.limit
