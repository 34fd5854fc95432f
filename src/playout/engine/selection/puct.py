"""PUCT: the highest mean + c * prior * sqrt(N) / (1 + n)."""

import math
from dataclasses import dataclass
from typing import final

from playout.contract.arguments import require_number
from playout.engine.selection.exploration import exploration_constant, legal_visits, score_spread, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, inverses
from playout.engine.selection.rule import Candidates, Rule, Terms, break_tie, count_candidates, edge_index
from playout.engine.selection.uct import fallback_edge
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import FIRST_PLAY_REDUCTION, PUCT_EXPLORATION
from playout.native.rng import RngState, draw_fraction
from playout.native.structs import Struct, address_of, struct, view


@final
@dataclass(frozen=True)
class PUCT:
    """Select the move with the highest `mean + c * prior * sqrt(N) / (1 + n)`, as AlphaZero does.

    Attributes:
        c: How much to explore, in the unit of the game's scores. The default is 0.8 times their range.
        noise: The share of the root's priors that is replaced by a Dirichlet draw.
        alpha: The concentration of that draw.
    """

    c: float | None = None
    noise: float = 0.0
    alpha: float = 0.3

    def __post_init__(self) -> None:
        if self.c is not None:
            require_number("c", self.c, zero=True)
        require_number("alpha", self.alpha)
        if require_number("noise", self.noise, zero=True) > 1:
            raise ValueError(f"noise must be from 0 to 1, not {self.noise!r}")


@struct
class PuctSettings(Struct):
    noise: float
    alpha: float


def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    search = worker.search
    noise = _noise_at(search, node)
    if noise > 0 and not search.draws.drawn:
        _draw_noise(search, node)
    return best_edge(worker, node, candidates, noise)


def best_edge(worker: Worker, node: TreeNode, candidates: Candidates, noise: float) -> int:
    """The edge with the highest PUCT score. `noise` is the share of each prior that noise replaces."""
    search = worker.search
    worst, table = worst_score(search, node), search.formulas
    # While all scores are equal, a virtual loss has to be worse than any of them.
    if search.highs[node.player] <= search.lows[node.player]:
        worst -= 1
    c = exploration_constant(search, node)
    weight = c * math.sqrt((node.visits + node.own) or 1)
    best, best_score = fallback_edge(node), -math.inf
    # All untried moves count at one value, so only the one with the highest prior has to compete.
    untried, untried_rank, untried_bonus, tried_prior = -1, -1.0, 0.0, 0.0
    for place in range(count_candidates(worker, node, candidates)):
        index = edge_index(worker, place, candidates)
        edge = edge_at(node, index)
        prior, visits = _prior(search, node, index, noise), edge.visits + edge.pending
        if candidates.vary:
            weight = c * math.sqrt(legal_visits(node, words_of(edge)[search.availability_word]))
        if not visits:
            if (rank := break_tie(worker, prior, candidates)) > untried_rank:
                untried, untried_rank, untried_bonus = index, rank, weight * prior
            continue
        tried_prior += prior
        total = edge.total
        if edge.pending:
            # Simulations under way count at the move's mean. As losses, they would send a whole batch of a
            # small search to worse moves, and those would end with the most visits.
            total += edge.pending * (total / edge.visits if edge.visits else worst)
        if visits + 1 < TABLE_SIZE:
            mean = total * inverses(table)[visits]
            score = mean + weight * prior * inverses(table)[visits + 1]
        else:
            score = total / visits + weight * prior / (1 + visits)
        if score > best_score and edge.verdict == OPEN:
            best, best_score = index, score
    if untried < 0:
        return best
    # Noise is meant to get more moves tried, so with it an untried move's value is not reduced.
    reduction = (
        0.0 if noise > 0 else FIRST_PLAY_REDUCTION * score_spread(search, node) * math.sqrt(tried_prior)
    )
    return untried if position_mean(search, node) - reduction + untried_bonus > best_score else best


def _noise_at(search: Search, node: TreeNode) -> float:
    return view(PuctSettings, search.settings).noise if address_of(node) == address_of(search.root) else 0.0


def _prior(search: Search, node: TreeNode, index: int, noise: float) -> float:
    prior = words_of(edge_at(node, index))[search.prior_word]
    if noise > 0 and index < search.draws.drawn:
        return prior + noise * (search.draws.numbers[index] - prior)
    return prior


def position_mean(search: Search, node: TreeNode) -> float:
    """The node's mean for the player who chooses. Before any result it is the best score known."""
    if node.weight:
        return totals_of(node)[node.player] / node.weight
    return search.highs[node.player] if search.highs[node.player] > -math.inf else 0.0


def weigh_priors(worker: Worker, node: TreeNode, candidates: Candidates) -> None:
    """Scale the priors so that they add up to 1."""
    count, word, total = count_candidates(worker, node, candidates), worker.search.prior_word, 0.0
    for place in range(count):
        total += words_of(edge_at(node, edge_index(worker, place, candidates)))[word]
    for place in range(count):
        words = words_of(edge_at(node, edge_index(worker, place, candidates)))
        words[word] = words[word] / total if total > 0 else 1 / count


def _draw_noise(search: Search, node: TreeNode) -> None:
    """Draw the root's noise from a Dirichlet distribution."""
    draws, total = search.draws, 0.0
    rng, count = view(RngState, address_of(draws)), min(node.tried, draws.room)
    rng.state = draws.seed
    for index in range(count):
        draws.numbers[index] = _draw_gamma(rng, view(PuctSettings, search.settings).alpha)
        total += draws.numbers[index]
    for index in range(count):
        prior = words_of(edge_at(node, index))[search.prior_word]
        draws.numbers[index] = draws.numbers[index] / total if total > 0 else prior
    draws.drawn = count


def _draw_gamma(rng: RngState, shape: float) -> float:
    """Marsaglia and Tsang's method for `shape` + 1, scaled down to `shape`."""
    d = shape + 2 / 3
    while True:
        normal = math.sqrt(-2 * math.log(1 - draw_fraction(rng))) * math.cos(2 * math.pi * draw_fraction(rng))
        root = 1 + normal / math.sqrt(9 * d)
        cube = root * root * root
        if cube <= 0:
            continue
        if math.log(1 - draw_fraction(rng)) < normal * normal / 2 + d - d * cube + d * math.log(cube):
            return d * cube * math.exp(math.log(1 - draw_fraction(rng)) / shape)


def explain(search: Search, node: TreeNode, index: int, terms: Terms) -> None:
    explain_with_noise(search, node, index, terms, _noise_at(search, node))


def explain_with_noise(search: Search, node: TreeNode, index: int, terms: Terms, noise: float) -> None:
    terms.prior = _prior(search, node, index, noise)
    weight = exploration_constant(search, node) * math.sqrt(terms.parent_visits)
    terms.exploration = weight * terms.prior / (1 + edge_at(node, index).visits)


RULE = Rule(PUCT, PUCT_EXPLORATION, choose, weigh_priors, explain, PuctSettings, needs_priors=True)
