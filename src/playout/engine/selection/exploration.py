"""How much to explore, in the unit of the game's scores, and when to revisit a move that is starved of it."""

import math

from playout.engine.selection.formula_table import TABLE_SIZE, root_logs
from playout.engine.selection.rule import Candidates, count_candidates, edge_index
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import BUSY_BURSTS, FIRST_REVISIT, LEAST_VISITS, REVISIT_PERIOD, VISITS_PER_BURST
from playout.native.primitives import in_line, out_of_line, scramble


def worst_score(search: Search, node: TreeNode) -> float:
    """A simulation under way counts as the chooser's worst score, which sends other threads elsewhere."""
    worst = search.lows[node.player]
    return worst if worst < math.inf else 0.0


def exploration_constant(search: Search, node: TreeNode) -> float:
    return search.exploration * score_spread(search, node) if search.adaptive else search.exploration


def score_spread(search: Search, node: TreeNode) -> float:
    spread = search.highs[node.player] - search.lows[node.player]
    # While all scores are equal, any positive unit gives the same order.
    return spread if spread > 0 else 1.0


def root_log(search: Search, visits: int) -> float:
    """sqrt(ln visits)."""
    if visits < TABLE_SIZE:
        return root_logs(search.formulas)[visits]
    return math.sqrt(math.log(visits))


@in_line
def legal_visits(node: TreeNode, availability: float) -> float:
    """N for a move that is not always legal.

    Its `availability` includes the visit under way, which stands for the node's own playout. A new
    root has none.
    """
    return max(availability - (node.own == 0), 1.0)


@in_line
def is_busy(search: Search, visits: int) -> bool:
    """Whether a move with `visits` gets bursts; see `search/bursts.py`."""
    return visits >= BUSY_BURSTS * search.shortest_burst


@in_line
def burst_length(search: Search, visits: int) -> int:
    """The simulations in a burst below a move with `visits`."""
    return max(min(visits // VISITS_PER_BURST, search.longest_burst), search.shortest_burst)


@in_line
def may_revisit(search: Search, node: TreeNode) -> bool:
    """Whether to look for a starved move, as at one visit in `REVISIT_PERIOD`.

    The count is hashed first, since a burst raises it by many at once. Where bursts are long, a node chooses
    seldom, and so looks at more of its choices.
    """
    visits = node.visits
    if not search.revisits or visits < FIRST_REVISIT:
        return False
    return (scramble(visits) % REVISIT_PERIOD) * search.shortest_burst < burst_length(search, visits)


@out_of_line
def starved_edge(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    """The least visited open move if it is short of its minimum, or -1.

    A range that is learned from the scores seen may be far too narrow, and then the move that would widen it
    is hardly ever tried again. A minimum that grows as a power of N finds it, at a vanishing cost.
    """
    count = count_candidates(worker, node, candidates)
    starved, fewest = -1, _minimum_visits(node, count)
    for place in range(count):
        index = edge_index(worker, place, candidates)
        edge = edge_at(node, index)
        if edge.verdict == OPEN and edge.visits + edge.pending < fewest:
            starved, fewest = index, float(edge.visits + edge.pending)
    return starved


@out_of_line
def deserves_burst(search: Search, node: TreeNode, visits: int) -> bool:
    """Whether a move with `visits` is being revisited, at a node that can spare it a short burst.

    Where the busy moves get a burst for each choice, a revisit needs one too to keep its share.
    """
    is_large = node.visits >= REVISIT_PERIOD * search.shortest_burst
    return is_large and may_revisit(search, node) and visits < _minimum_visits(node, node.tried)


@in_line
def _minimum_visits(node: TreeNode, moves: int) -> float:
    return LEAST_VISITS * math.pow(node.visits, 2 / 3) / moves
