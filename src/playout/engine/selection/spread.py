"""Revisits for a move that may only have been unlucky, judged by the spread of its own results.

Where there is luck, a move's value is that of random play until its subtree has grown, while the leader's has
long been refined. That gap does not shrink with the visits as noise does, so UCT's bonus never closes it. So
a move keeps up with the leader as long as its results spread more widely than it lags.

A prize that has not been seen yet leaves no trace in the spread. Unless `score_range` tells UCT of it, every
move therefore keeps a small share.

This serves one player with chance or secrets, and games of chance that have neither secrets nor a
`score_range`. It does not serve sampled moves, costly games or models.
"""

from playout.engine.selection.exploration import score_spread
from playout.engine.selection.rule import Candidates, count_candidates, edge_index
from playout.engine.tree.nodes import OPEN, Edge, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import FIRST_DOUBT, LEAST_DOUBT, RIVALS_SHARE
from playout.native.primitives import in_line, out_of_line, scramble


@in_line
def note_results(search: Search, edge: Edge, total: float, visits: int) -> None:
    """Call it before the edge is credited with so many visits, whose scores add up to `total`."""
    if search.spread_word and edge.visits:
        miss = total - visits * edge.total / edge.visits
        words_of(edge)[search.spread_word] += miss * miss


@in_line
def may_doubt(worker: Worker, node: TreeNode) -> bool:
    """Whether to look for an unlucky move, as the root does at every other visit.

    Deeper nodes look less often, or hardly a simulation would follow the best line to its end.
    """
    if not worker.search.spread_word or node.visits < FIRST_DOUBT:
        return False
    # One bit is a coin, and the next ten pass with the probability 1 / (1 + depth).
    draw = scramble(node.visits)
    return (draw & 1) != 0 and ((draw >> 1) & 1023) * (1 + worker.depth) < 1024


@out_of_line
def unlucky_edge(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    """Of the open moves that are short of their share, the one whose mean is least certain; or -1."""
    search, count = worker.search, count_candidates(worker, node, candidates)
    leader, unit = _leader(worker, node, candidates), score_spread(search, node)
    if not leader.visits:
        return -1
    least_doubt = LEAST_DOUBT / count if search.revisits else 0.0
    chosen, largest_error = -1, 0.0
    for place in range(count):
        index = edge_index(worker, place, candidates)
        edge, share = edge_at(node, index), RIVALS_SHARE * leader.visits
        if candidates.vary:  # a move that is seldom legal has had fewer chances
            share *= words_of(edge)[search.availability_word] / words_of(leader)[search.availability_word]
        visits = edge.visits + edge.pending
        if edge.verdict != OPEN or not edge.child or not edge.visits or visits >= share:
            continue
        # One result is added that misses by the whole range, since equal results may have been luck.
        variance = (words_of(edge)[search.spread_word] + unit * unit) / edge.visits
        doubt = _doubt(variance, leader.total / leader.visits - edge.total / edge.visits)
        is_short = visits < share * max(least_doubt, doubt)
        if is_short and variance / visits > largest_error:
            chosen, largest_error = index, variance / visits
    return chosen


@in_line
def _leader(worker: Worker, node: TreeNode, candidates: Candidates) -> Edge:
    """The most visited open move."""
    leader = edge_at(node, edge_index(worker, 0, candidates))
    for place in range(count_candidates(worker, node, candidates)):
        edge = edge_at(node, edge_index(worker, place, candidates))
        if edge.verdict == OPEN and (edge.visits > leader.visits or leader.verdict != OPEN):
            leader = edge
    return leader


@in_line
def _doubt(variance: float, lag: float) -> float:
    """From 0 to 1. It is a quarter for a move that lags by one standard deviation."""
    ratio = variance / (variance + lag * lag) if lag > 0 and variance > 0 else 1.0
    return ratio * ratio
