"""Adaptive branching: whether a costly search takes a new sample or goes deeper, by Thompson sampling.

As in AB-MCTS, a new sample competes with a node's children, and is judged by the scores of the samples so
far. A child is judged by its promise: the most that a new sample is expected to score anywhere below it. So
one good position among many bad ones is not averaged away. It is for one player and no chance.
"""

import math
from dataclasses import dataclass
from typing import final

from playout.engine.selection import uct
from playout.engine.selection.exploration import score_spread, worst_score
from playout.engine.selection.rule import Branching, Candidates, Rule
from playout.engine.tree.nodes import OPEN, Edge, TreeNode, edge_at
from playout.engine.tree.state import Found, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tuning import BRANCHING_EXPLORATION, FIRST_DEVIATION, MOST_SAMPLES, OWN_WEIGHT
from playout.native.rng import draw_fraction
from playout.native.structs import Array, address_of, floats_at, view

_LOGISTIC_SCALE = 0.55  # gives the noise a deviation of 1

# The indices of an edge's words. They come in pairs of a score and a count, as `rescale` expects: the
# position's own score, its promise, and an unused word with the number of times it was sampled again.
_OWN, _IS_VALUED, _PROMISE, _HAS_PROMISE, _REPEATS = 0, 1, 2, 3, 5
# The indices in `worker.marks`: the edge that has been drawn, and the variance of the scores one node up.
_DRAWN, _VARIANCE = 0, 1
_NEW_SAMPLE = -1


@final
@dataclass(frozen=True)
class AdaptiveBranching:
    """The default for a costly problem with `sample_move`."""


def _words(search: Search, edge: Edge) -> Array[float]:
    return floats_at(address_of(edge) + 8 * search.rule_words)


def _is_open(edge: Edge) -> bool:
    return edge.verdict == OPEN and not (edge.child and view(TreeNode, edge.child).proven)


def _noise(worker: Worker) -> float:
    """A logistic draw with mean 0 and deviation 1."""
    share = 0.999998 * draw_fraction(worker.cursor.rng) + 0.000001  # never 0 or 1
    return _LOGISTIC_SCALE * math.log(share / (1 - share))


def _next_sample(search: Search, node: TreeNode, own: float, own_weight: float) -> tuple[float, float]:
    """A new sample's expected score, and the number of samples behind that. A repeat counts as the worst."""
    total, count = own * own_weight, own_weight
    for index in range(node.tried):
        words = _words(search, edge_at(node, index))
        if words[_IS_VALUED]:
            total += words[_OWN] + words[_REPEATS] * worst_score(search, node)
            count += 1 + words[_REPEATS]
    return (total / count if count else 0.0), count


def _variance(search: Search, node: TreeNode, centre: float, guess: float) -> float:
    """The variance of the children's scores about `centre`, with `guess` counted as one more child's."""
    total, count = guess, 1.0
    for index in range(node.tried):
        words = _words(search, edge_at(node, index))
        total += words[_IS_VALUED] * (words[_OWN] - centre) * (words[_OWN] - centre)
        count += words[_IS_VALUED]
    return total / count


def wants_sample(worker: Worker, node: TreeNode) -> bool:
    """Draw among a new sample and the children. If a child wins, it is kept for `choose`."""
    search, own, own_weight = worker.search, 0.0, 0.0
    if worker.depth:
        step = step_at(worker, worker.depth - 1)
        words = _words(search, edge_at(step.node, step.edge))
        own, own_weight = words[_OWN], OWN_WEIGHT * words[_IS_VALUED]
    lock_node(search, node)
    worker.marks[_DRAWN] = _draw(worker, node, own, own_weight)
    unlock_node(search, node)
    return worker.marks[_DRAWN] == _NEW_SAMPLE


def _draw(worker: Worker, node: TreeNode, own: float, own_weight: float) -> int:
    search, carried = worker.search, floats_at(address_of(worker.marks))
    expected, count = _next_sample(search, node, own, own_weight)
    first = FIRST_DEVIATION * score_spread(search, node)
    guess = carried[_VARIANCE] if worker.depth else first * first
    variance = _variance(search, node, own if own_weight else expected, guess)
    unit = search.exploration * math.sqrt(variance)
    best, best_score = _NEW_SAMPLE, expected + unit * _noise(worker) / math.sqrt(count or 1.0)
    if not worker.depth:
        best_score += unit  # favour new samples at the root, the only way out of a bad start
    if node.tried >= MOST_SAMPLES:
        best, best_score = uct.fallback_edge(node), -math.inf
    for index in range(node.tried):
        edge = edge_at(node, index)
        words = _words(search, edge)
        if not (words[_IS_VALUED] or edge.pending):
            score = math.inf  # its sample was paid for, but the simulation was interrupted
        elif words[_IS_VALUED] and _is_open(edge):
            score = words[_PROMISE] + unit * _noise(worker) / math.sqrt(1e-9 + edge.visits + edge.pending)
        else:
            continue
        if score > best_score:
            best, best_score = index, score
    if best != _NEW_SAMPLE:
        carried[_VARIANCE] = variance
    return best


def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    return worker.marks[_DRAWN]


def declines_repeat(worker: Worker, node: TreeNode, index: int) -> bool:
    """Count a move that was sampled again, and say whether to draw anew instead of following it.

    A repeat is no reason to pay for more below it. But one that ends the game is followed, so that the
    simulation ends.
    """
    edge = edge_at(node, index)
    words = _words(worker.search, edge)
    words[_REPEATS] += 1
    if words[_IS_VALUED] and _is_open(edge):
        return True
    deviation = FIRST_DEVIATION * score_spread(worker.search, node)
    floats_at(address_of(worker.marks))[_VARIANCE] = deviation**2
    return False


def learn(worker: Worker, found: int) -> None:
    """Note the new position's score, and pass the promises up."""
    search, score, below = worker.search, worker.cursor.scores[0], 0
    for depth in range(worker.depth - 1, -1, -1):
        step = step_at(worker, depth)
        words = _words(search, edge_at(step.node, step.edge))
        is_new = not words[_IS_VALUED] or (not below and found == Found.NEW_POSITION)
        own = score if is_new else words[_OWN]
        if below:
            promise = _promise(search, view(TreeNode, below), own)
        else:
            # A line that ends at an old position has come round to itself, or to the game's end.
            promise = own if is_new else worst_score(search, step.node)
        lock_node(search, step.node)
        words = _words(search, edge_at(step.node, step.edge))
        words[_OWN], words[_IS_VALUED], words[_PROMISE], words[_HAS_PROMISE] = own, 1.0, promise, 1.0
        unlock_node(search, step.node)
        below = address_of(step.node)


def _promise(search: Search, node: TreeNode, own: float) -> float:
    lock_node(search, node)
    promise = _next_sample(search, node, own, OWN_WEIGHT)[0]
    for index in range(node.tried):
        edge = edge_at(node, index)
        words = _words(search, edge)
        if words[_IS_VALUED] and _is_open(edge) and words[_PROMISE] > promise:
            promise = words[_PROMISE]
    unlock_node(search, node)
    return promise


RULE = Rule(
    AdaptiveBranching,
    BRANCHING_EXPLORATION,
    choose,
    uct.weigh_priors,
    uct.explain,
    edge_words=6,
    worker_words=2,
    learn=learn,
    branching=Branching(wants_sample, declines_repeat),
)
