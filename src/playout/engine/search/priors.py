"""Priors at nodes whose legal moves change. They are normalised again over the moves that are legal now."""

from playout.engine.search.learned import give_priors
from playout.engine.search.variant import Variant
from playout.engine.tree.nodes import TreeNode, edge_at, words_of
from playout.engine.tree.state import Worker

# An evaluator's weights are raised to at least this, so that 0 can mark a move that it has not seen.
LEAST_WEIGHT = 1e-300


def refresh_priors(worker: Worker, node: TreeNode, variant: Variant) -> None:
    """Set the priors of the moves that are legal in this simulation of a redrawn game."""
    search, cursor = worker.search, worker.cursor
    if variant.has_learned_priors:
        give_priors(worker)
    unknown = _mean_weight(worker, node) if variant.is_evaluated else 1.0
    for place in range(cursor.count):
        words = words_of(edge_at(node, worker.codes[place]))
        if variant.is_evaluated:
            words[search.prior_word] = words[search.weight_word] or unknown
        else:
            words[search.prior_word] = cursor.priors[place] if variant.is_given_priors else 1.0
    variant.rule.weigh_priors(worker, node, variant.varying)


def _mean_weight(worker: Worker, node: TreeNode) -> float:
    total, count = 0.0, 0
    for index in range(node.tried):
        weight = words_of(edge_at(node, index))[worker.search.weight_word]
        total, count = total + weight, count + (weight > 0)
    return total / count if count else 1.0


def add_sample_prior(worker: Worker, node: TreeNode, index: int, variant: Variant) -> None:
    """Note the weight of the move just sampled, and normalise all the node's priors again."""
    search, has_own = worker.search, variant.is_given_priors and not variant.is_evaluated
    words_of(edge_at(node, index))[search.weight_word] = worker.cursor.priors[0] if has_own else 1.0
    for other in range(node.tried):
        words = words_of(edge_at(node, other))
        words[search.prior_word] = words[search.weight_word]
    variant.rule.weigh_priors(worker, node, variant.fixed)
