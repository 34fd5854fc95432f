"""PUCT: the highest mean + c * prior * sqrt(N) / (1 + n). An edge's favour word holds its prior."""

import math

from playout.engine.selection.exploration import exploration_constant, score_spread, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, terms_of
from playout.engine.selection.guided import normalise_priors
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import Rule, Search
from playout.native.primitives import out_of_line
from playout.native.rng import RngState, draw_fraction
from playout.native.structs import address_of, view

# An untried move is taken to be as good as its position, less this share of the scores' range times the
# square root of the prior that has been tried: the better-looking moves came first.
_FIRST_PLAY_REDUCTION = 0.1


@out_of_line
def settle_priors(search: Search, node: TreeNode) -> None:
    """Turn the weights on a node's edges into what its selection rule uses."""
    if search.rule == Rule.UCT:
        normalise_priors(search, node)
        return
    total = 0.0
    for index in range(node.listed if search.has_priors else 0):
        total += words_of(edge_at(node, index))[search.prior_word]
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        words[search.prior_word] = words[search.prior_word] / total if total > 0 else 1 / node.listed


def best_puct_edge(search: Search, node: TreeNode, at_root: bool) -> int:
    noisy = at_root and search.noise > 0
    if noisy and not search.draws.ready:
        _add_noise(search, node)
    worst, table, drawn = worst_score(search, node), search.terms, search.draws.weights
    # While all scores are equal, a virtual loss has to be worse than any of them.
    worst -= search.highs[node.player] <= search.lows[node.player]
    visits = node.visits + node.own
    weight = exploration_constant(search, node) * math.sqrt(visits if visits else 1)
    best, best_score, untried, untried_prior, tried_prior = 0, -math.inf, -1, -1.0, 0.0
    for index in range(node.listed):
        edge = edge_at(node, index)
        prior, visits = (
            drawn[index] if noisy else words_of(edge)[search.prior_word],
            edge.visits + edge.pending,
        )
        if not visits:
            if prior > untried_prior:
                untried, untried_prior = index, prior
            continue
        tried_prior += prior
        total = edge.total + edge.pending * worst
        if visits + 1 < TABLE_SIZE:
            score = (
                total * terms_of(table, visits).inverse + weight * prior * terms_of(table, visits + 1).inverse
            )
        else:
            score = total / visits + weight * prior / (1 + visits)
        if score > best_score and edge.verdict == OPEN:
            best, best_score = index, score
    if untried < 0:
        return best
    # Noise is there to have other moves tried, so it is not held against them.
    reduction = 0.0 if noisy else _FIRST_PLAY_REDUCTION * score_spread(search, node) * math.sqrt(tried_prior)
    hope = position_mean(search, node) - reduction + weight * untried_prior
    return untried if hope > best_score else best


def position_mean(search: Search, node: TreeNode) -> float:
    """For the player who chooses. Before any result it is the best score, so that something is tried."""
    if node.weight:
        return totals_of(node)[node.player] / node.weight
    return search.highs[node.player] if search.highs[node.player] > -math.inf else 0.0


def _add_noise(search: Search, node: TreeNode) -> None:
    """Mix the root's priors with a draw from Dirichlet's distribution."""
    draws, total = search.draws, 0.0
    rng = view(RngState, address_of(draws))
    rng.state = draws.seed
    for index in range(node.listed):
        draws.weights[index] = _draw_gamma(rng, search.alpha)
        total += draws.weights[index]
    for index in range(node.listed):
        prior = words_of(edge_at(node, index))[search.prior_word]
        noise = draws.weights[index] / total if total > 0 else prior
        draws.weights[index] = prior + search.noise * (noise - prior)
    draws.ready = 1


def _draw_gamma(rng: RngState, shape: float) -> float:
    """Marsaglia and Tsang's method for `shape` + 1, scaled down to `shape`."""
    d = shape + 2 / 3
    while True:
        normal = math.sqrt(-2 * math.log(1 - draw_fraction(rng))) * math.cos(2 * math.pi * draw_fraction(rng))
        root = 1 + normal / math.sqrt(9 * d)
        cube = root * root * root
        if cube > 0 and math.log(1 - draw_fraction(rng)) < normal * normal / 2 + d - d * cube + d * math.log(
            cube
        ):
            return d * cube * math.exp(math.log(1 - draw_fraction(rng)) / shape)
