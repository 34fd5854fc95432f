"""The loop for several threads, and for a large tree on one.

One more simulation hardly changes a much-visited move. Choosing at the top of the tree again and again takes
half of a search's time, and threads would pass those nodes between their caches. So a thread that has taken
such a move runs a burst of simulations below it, and reports their sum once. With several threads, the
more visits a move has, the longer its burst is, and the shorter ones below it nest inside.
"""

from playout.contract.cursor import Fault
from playout.contract.validation import Turn
from playout.engine.search import loop
from playout.engine.search.backup import back_up, credit_path
from playout.engine.search.loop import is_full, is_settled, select_expand_simulate
from playout.engine.search.path import start_from
from playout.engine.search.variant import Variant
from playout.engine.selection.exploration import burst_length, deserves_burst, is_busy
from playout.engine.tree.nodes import edge_at
from playout.engine.tree.state import MOST_BURSTS, Burst, Found, Worker, burst_at, step_at, sums_of
from playout.engine.tuning import LARGE_TREE
from playout.native.primitives import out_of_line
from playout.native.structs import Array, address_of


@out_of_line
def run_as_planned(worker: Worker, simulations: int, moves: int, spare: int, variant: Variant) -> None:
    """This loop, or the simpler one if the search has no bursts."""
    if variant.may_burst and worker.search.longest_burst > 1:
        run(worker, simulations, moves, spare, variant)
    else:
        loop.run(worker, simulations, moves, variant)


def run(worker: Worker, simulations: int, moves: int, spare: int, variant: Variant) -> None:
    """As `loop.run`. The last burst may take `spare` more simulations, so that no pause cuts it short."""
    search, last_simulation, last_move = worker.search, worker.simulations + simulations, worker.moves + moves
    worker.cursor.fault = Fault.NONE
    # Level 0 stands for this whole call, which starts its simulations at the root.
    level, whole = 0, burst_at(worker, 0)
    whole.depth, whole.node, whole.end = 0, search.root, last_simulation + spare
    while level or (
        worker.simulations < last_simulation and worker.moves < last_move and not is_settled(worker)
    ):
        burst = burst_at(worker, level)
        start_from(worker, burst.depth, address_of(burst.node))
        if found := select_expand_simulate(worker, burst.depth, variant):
            if search.threaded or (level == 0 and search.root.visits >= LARGE_TREE):
                level = _begin_bursts(worker, level, variant)
            back_up(worker, burst_at(worker, level).depth, found, variant)
            _add_to_sums(worker, level, worker.cursor.scores)
        must_pause = not found or is_full(worker) or (search.threaded != 0 and worker.moves >= last_move)
        while level and (must_pause or _is_over(worker, burst_at(worker, level))):
            _end_burst(worker, level, variant)
            level -= 1
        if must_pause:
            return


def _begin_bursts(worker: Worker, level: int, variant: Variant) -> int:
    """Give the much-visited moves that this simulation has chosen their bursts. Returns the new level."""
    outer = level
    for depth in range(burst_at(worker, level).depth, worker.depth - 1):
        step = step_at(worker, depth)
        # A burst below chance would give one outcome the weight of many draws.
        if step.node.turn != Turn.CHOICE or level == MOST_BURSTS:
            break
        visits = edge_at(step.node, step.edge).visits
        if not is_busy(worker.search, visits) and not deserves_burst(worker.search, step.node, visits):
            break
        length, outer_end = burst_length(worker.search, visits), burst_at(worker, level).end
        end = min(worker.simulations + length, outer_end)
        # Moves whose bursts begin and end together share one.
        if level == outer or end < outer_end:
            level += 1
        burst = burst_at(worker, level)
        burst.depth, burst.node = depth + 1, step_at(worker, depth + 1).node
        burst.start, burst.end = worker.simulations, end
        for seat in range(worker.cursor.players):
            sums_of(burst)[seat] = 0.0
        if variant.rule.deferring is not None and variant.rule.deferring.begin is not None:
            variant.rule.deferring.begin(worker, depth)
    return level


def _is_over(worker: Worker, burst: Burst) -> bool:
    return worker.simulations >= burst.end or burst.node.proven != 0


def _end_burst(worker: Worker, level: int, variant: Variant) -> None:
    """Back the burst's sum up to where the one around it starts its simulations."""
    burst, top = burst_at(worker, level), burst_at(worker, level - 1).depth
    if variant.rule.deferring is not None:
        for depth in range(burst.depth - 1, top - 1, -1):
            variant.rule.deferring.end(worker, depth)
    worker.leaf = address_of(burst.node)
    credit_path(worker, top, Found.NODE, sums_of(burst), worker.simulations - burst.start, variant)
    _add_to_sums(worker, level - 1, sums_of(burst))


def _add_to_sums(worker: Worker, level: int, scores: Array[float]) -> None:
    if level:
        for seat in range(worker.cursor.players):
            sums_of(burst_at(worker, level))[seat] += scores[seat]
