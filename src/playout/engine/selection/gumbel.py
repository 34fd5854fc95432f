"""Gumbel's rule for the root (Danihelka and others, 2022). Below the root, PUCT selects.

Some moves are drawn by their priors, without replacement. The budget is split into rounds, and after each the
worse half is dropped. A move's rank is its draw plus its value, which counts for more as visits grow.
"""

import math
from dataclasses import dataclass
from typing import final

from playout.contract.arguments import require_count
from playout.engine.selection import puct
from playout.engine.selection.exploration import worst_score
from playout.engine.selection.puct import position_mean
from playout.engine.selection.rule import Candidates, RootPlan, Rule, Terms, count_candidates
from playout.engine.tree.nodes import CUT, PROVEN, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import PUCT_EXPLORATION, VALUE_SCALE, VISIT_OFFSET
from playout.native.rng import RngState, draw_fraction
from playout.native.structs import Array, Struct, address_of, struct, view

TINY = 1e-30  # keeps a logarithm finite
_COUNT_WEIGHT = 1e9  # makes a move's count of simulations outweigh all else in its rank


@final
@dataclass(frozen=True)
class Gumbel:
    """Draw some root moves by their priors, and drop the worse half of them after each round.

    It suits small budgets, and needs a budget in `simulations`. Below the root, PUCT selects.

    Attributes:
        considered: How many moves are drawn.
    """

    considered: int = 16

    def __post_init__(self) -> None:
        require_count("considered", self.considered)


@struct
class GumbelSettings(Struct):
    considered: float


def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    # Another player's moves at the root may depend on their cards, and rounds need a fixed set.
    is_whole = count_candidates(worker, node, candidates) == node.tried <= worker.search.draws.room
    if worker.depth or not is_whole:
        return puct.best_edge(worker, node, candidates, 0.0)
    return _next_in_round(worker.search, node)


def _next_in_round(search: Search, node: TreeNode) -> int:
    """The best move among those that have had the round's number of simulations."""
    draws = search.draws
    if not draws.drawn:
        _draw_moves(search, node)
    _weigh_values(search, node, draws.values)
    level, best, best_rank = _schedule(search, node)[0], 0, -math.inf
    for index in range(node.tried):
        rank = draws.numbers[index] + draws.values[index] - _COUNT_WEIGHT * abs(draws.counts[index] - level)
        if rank > best_rank:
            best, best_rank = index, rank
    draws.counts[best] += 1
    draws.given += 1
    return best


def take_back(search: Search, index: int) -> None:
    """Return to the budget a simulation that was given to this edge, and then abandoned."""
    search.draws.counts[index] -= 1
    search.draws.given -= 1


def begins_round(search: Search) -> bool:
    return _schedule(search, search.root)[1]


def _schedule(search: Search, node: TreeNode) -> tuple[int, bool]:
    """For the next simulation: how many its move must have had, and whether a round begins."""
    budget, place, level = search.draws.budget, search.draws.given, 0
    considered = view(GumbelSettings, search.settings).considered
    alive = min(int(min(considered, float(node.tried))), budget)  # the moves that are still in the running
    if alive < 2:
        return place, False
    rounds = 1
    while 1 << rounds < alive:
        rounds += 1
    while True:
        each = max(budget // (rounds * alive), 1)  # the simulations of one move in this round
        if place < each * alive or alive == 2:
            return level + place // alive, place == 0
        place, level, alive = place - each * alive, level + each, max(alive // 2, 2)


def _draw_moves(search: Search, node: TreeNode) -> None:
    draws = search.draws
    rng = view(RngState, address_of(draws))
    rng.state = draws.seed + node.visits
    for index in range(node.tried):
        gumbel = -math.log(TINY - math.log(1 - draw_fraction(rng)))
        draws.numbers[index], draws.counts[index] = gumbel + _logit(search, node, index), 0
    draws.drawn = node.tried


def _logit(search: Search, node: TreeNode, index: int) -> float:
    return math.log(words_of(edge_at(node, index))[search.prior_word] + TINY)


def _weigh_values(search: Search, node: TreeNode, values: Array[float]) -> None:
    """Write each move's value in the unit of a logit.

    An untried move gets a blend of the position's mean and the tried moves' values, weighted by their priors.
    """
    most, tried_prior, expected = 0, 0.0, 0.0
    for index in range(node.tried):
        edge = edge_at(node, index)
        if edge.visits:
            values[index] = edge.total if edge.verdict == PROVEN else edge.total / edge.visits
            values[index] = worst_score(search, node) if edge.verdict == CUT else values[index]
            prior = words_of(edge)[search.prior_word] + TINY
            most = max(most, edge.visits)
            tried_prior, expected = tried_prior + prior, expected + prior * values[index]
    tried_total = node.visits * expected / tried_prior if most else 0.0
    mixed = (position_mean(search, node) + tried_total) / (1 + node.visits)
    low, high = math.inf, -math.inf
    for index in range(node.tried):
        values[index] = values[index] if edge_at(node, index).visits else mixed
        low, high = min(low, values[index]), max(high, values[index])
    # Values that differ only by rounding are equal.
    do_differ = high - low > 1e-9 * (abs(high) + abs(low))
    scale = (VISIT_OFFSET + most) * VALUE_SCALE / (high - low) if do_differ else 0.0
    for index in range(node.tried):
        values[index] = (values[index] - low) * scale


def improve_policy(search: Search) -> int:
    """Leave each edge's share of the improved policy in `draws.values`. Returns the move to play."""
    draws, node = search.draws, search.root
    values, best, best_rank, top = draws.values, 0, -math.inf, -math.inf
    _weigh_values(search, node, values)
    for index in range(node.tried):
        rank = draws.numbers[index] + values[index] + _COUNT_WEIGHT * draws.counts[index]
        if rank > best_rank and edge_at(node, index).visits:
            best, best_rank = index, rank
        values[index] += _logit(search, node, index)
        top = max(top, values[index])
    total = 0.0
    for index in range(node.tried):
        values[index] = math.exp(values[index] - top)
        total += values[index]
    for index in range(node.tried):
        values[index] /= total
    return best


def explain(search: Search, node: TreeNode, index: int, terms: Terms) -> None:
    puct.explain_with_noise(search, node, index, terms, 0.0)


_ROUNDS = RootPlan(begins_round, take_back, improve_policy)
RULE = Rule(
    Gumbel,
    PUCT_EXPLORATION,
    choose,
    puct.weigh_priors,
    explain,
    GumbelSettings,
    needs_priors=True,
    root_plan=_ROUNDS,
)
