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
from playout.engine.tree.state import Found, Worker
from playout.native.primitives import in_line, out_of_line
from playout.native.structs import address_of, view


def run(worker: Worker, simulations: int, moves: int, variant: Variant) -> None:
    """Simulate until either count is used up, the search is settled, the tree is full, or a fault occurs."""
    last_simulation, last_move = worker.simulations + simulations, worker.moves + moves
    worker.cursor.fault = Fault.NONE
    while worker.simulations < last_simulation and worker.moves < last_move and not is_settled(worker):
        start_from(worker, 0, address_of(worker.search.root))
        if not (found := select_expand_simulate(worker, 0, variant)):
            return
        back_up(worker, 0, found, variant)
        if is_full(worker):
            return


@out_of_line
def select_expand_simulate(worker: Worker, top: int, variant: Variant) -> int:
    """Returns what was `Found`, with its scores in the cursor. A fault takes the path back to `top` steps.

    `top` is the depth at which the simulation began: 0, except in a burst (`bursts.py`).
    """
    found = select_and_expand(worker, variant)
    if found and simulate(worker, found, variant):
        return found
    withdraw(worker, top)
    return Found.FAULT


@in_line
def select_and_expand(worker: Worker, variant: Variant) -> int:
    """Go down the tree, and return the first thing `Found` that is not a node to choose at."""
    reach = redrawn.reach_node if variant.is_redrawn else reach_node
    found: int = Found.NODE
    while found and (found := reach(worker, found, variant)) == Found.NODE:
        node = view(TreeNode, worker.leaf)
        if variant.has_other_seats and other_seats.chooses_at(worker, node):
            found = other_seats.follow(worker, node, variant)
        elif has_untried_move(worker, node, variant):
            found = expand(worker, node, variant)
        else:
            found = select(worker, node, variant)
    return found


def is_settled(worker: Worker) -> bool:
    """Whether there is nothing left to find: the root is proven, or a solution has reached the target."""
    return worker.search.root.proven != 0 or worker.cursor.best_score >= worker.search.target


def is_full(worker: Worker) -> bool:
    return worker.arena.used > worker.arena.limit
