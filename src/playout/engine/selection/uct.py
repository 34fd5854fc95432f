"""UCT: the highest mean + c * sqrt(ln N / n), where the mean is seen by the player who chooses."""

import math
from dataclasses import dataclass
from typing import final

from playout.contract.arguments import require_number
from playout.engine.selection.exploration import exploration_constant, legal_visits, root_log, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, inverse_roots
from playout.engine.selection.rule import Candidates, Rule, Terms, break_tie, count_candidates, edge_index
from playout.engine.tree.nodes import OPEN, Edge, TreeNode, edge_at, plain_visits, words_of
from playout.engine.tree.state import Search, Worker
from playout.engine.tuning import BLUR, LEAST_PRIOR, UCT_EXPLORATION
from playout.native.primitives import in_line
from playout.native.rng import draw_fraction


@final
@dataclass(frozen=True)
class UCT:
    """Select the move with the highest `mean + c * sqrt(ln N / n)`. This is the default rule.

    `n` is the move's visits, and `N` is its parent's.

    Attributes:
        c: How much to explore, in the unit of the game's scores. The default is 0.7 times their range.
    """

    c: float | None = None

    def __post_init__(self) -> None:
        if self.c is not None:
            require_number("c", self.c, zero=True)


@in_line
def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    """The index of the open edge with the highest score. An untried one comes before all others."""
    search, count = worker.search, count_candidates(worker, node, candidates)
    if count == 1 and not candidates.vary:
        return 0
    c, table = exploration_constant(search, node), search.formulas
    node_weight = c * root_log(search, node.visits + node.own)
    best, best_score, best_untried = fallback_edge(node), -math.inf, 0.0
    for place in range(count):
        index = edge_index(worker, place, candidates)
        edge = edge_at(node, index)
        weight = blurred(
            worker, exploration_weight(search, node, edge, c, node_weight, candidates), candidates
        )
        # The usual edge is open, and has been visited; no other thread is on it.
        if 0 < (visits := plain_visits(edge)) < TABLE_SIZE:
            inverse_root = inverse_roots(table)[visits]
            score = (edge.total * inverse_root + weight) * inverse_root  # total / n + weight / sqrt(n)
        elif edge.verdict != OPEN:
            score = -math.inf  # a `continue` here would have LLVM nest two loops, which is slower
        elif visits := edge.visits + edge.pending:  # it has a virtual loss, or is beyond the table
            total = edge.total + edge.pending * worst_score(search, node)
            score = (total + weight * math.sqrt(visits)) * (1 / visits)
        else:
            if (rank := break_tie(worker, prior_factor(search, edge, candidates), candidates)) > best_untried:
                best, best_score, best_untried = index, math.inf, rank
            score = -math.inf
        # No `if`: which edge leads is too random for the processor to predict.
        best, best_score = index if score > best_score else best, score if score > best_score else best_score
    return best


@in_line
def fallback_edge(node: TreeNode) -> int:
    """The edge to take if none is open, as when all the samples so far are proven: the best proven one."""
    return node.best - 1 if node.best else 0


@in_line
def prior_factor(search: Search, edge: Edge, candidates: Candidates) -> float:
    return words_of(edge)[search.prior_word] if candidates.have_priors else 1.0


@in_line
def exploration_weight(
    search: Search, node: TreeNode, edge: Edge, c: float, node_weight: float, candidates: Candidates
) -> float:
    """The prior's factor times c * sqrt(ln N), which is `node_weight` unless the legal moves vary.

    Where they do, N counts only the visits at which this move was legal.
    """
    weight = node_weight
    if candidates.vary:
        weight = c * root_log(search, int(legal_visits(node, words_of(edge)[search.availability_word])))
    return prior_factor(search, edge, candidates) * weight


@in_line
def blurred(worker: Worker, weight: float, candidates: Candidates) -> float:
    """Two seats that choose by a fixed formula fall into step, and one then foresees the other's secret."""
    if not (candidates.vary and worker.is_guessing):
        return weight
    return weight * (1 + BLUR * (draw_fraction(worker.cursor.rng) - 0.5))


def weigh_priors(worker: Worker, node: TreeNode, candidates: Candidates) -> None:
    """Turn each prior into a factor on the exploration term.

    Among equally good moves, visits go by the square of that factor, so it is the prior's square root.
    """
    count, word, total = count_candidates(worker, node, candidates), worker.search.prior_word, 0.0
    for place in range(count):
        total += words_of(edge_at(node, edge_index(worker, place, candidates)))[word]
    for place in range(count):
        words = words_of(edge_at(node, edge_index(worker, place, candidates)))
        relative = words[word] / total * count if total > 0 else 1.0
        words[word] = math.sqrt(LEAST_PRIOR + (1 - LEAST_PRIOR) * relative)


def explain(search: Search, node: TreeNode, index: int, terms: Terms) -> None:
    edge = edge_at(node, index)
    terms.prior = words_of(edge)[search.prior_word] if search.prior_word else 1.0
    weight = exploration_constant(search, node) * root_log(search, int(terms.parent_visits))
    terms.exploration = terms.prior * weight / math.sqrt(edge.visits or 1)


RULE = Rule(UCT, UCT_EXPLORATION, choose, weigh_priors, explain, allows_bursts=True, allows_foresight=True)
