"""Selection with RAVE or a game's `prior`, which also choose among the untried moves."""

import math

from playout.engine.nodes import OPEN, Node, edge_at, words_of
from playout.engine.scales import exploration_weight, worst_score
from playout.engine.state import Search

_LEAST_PRIOR = 0.01  # of the average: no prior rules a move out for good


def best_guided_edge(search: Search, node: Node) -> int:
    """UCT with RAVE's mean blended in while visits are few, and with exploration scaled by the prior."""
    weight, worst = exploration_weight(search, node), worst_score(search, node)
    best, best_score, best_favour = 0, -math.inf, 0.0
    for index in range(node.listed):
        edge = edge_at(node, index)
        if edge.verdict != OPEN:
            continue
        words = words_of(edge)
        favour = words[search.favour_word] if search.favour_word else 1.0
        later = words[search.rave_words + 1] if search.rave_words else 0.0
        visits = edge.visits + edge.pending
        if not visits and not later:
            if favour > best_favour:
                best, best_score, best_favour = index, math.inf, favour
            continue
        mean = (edge.total + edge.pending * worst) / visits if visits else 0.0
        if later:
            trust = later / (later + visits + later * visits / search.equivalence)
            mean += trust * (words[search.rave_words] / later - mean)
        score = mean + favour * weight / math.sqrt(visits if visits else 1)
        if score > best_score:
            best, best_score = index, score
    return best


def normalise_priors(search: Search, node: Node) -> None:
    """Among equally good moves, visits go by the square of `favour`, and so by the prior."""
    if not search.favour_word:
        return
    total = 0.0
    for index in range(node.listed):
        total += words_of(edge_at(node, index))[search.favour_word]
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        relative = words[search.favour_word] / total * node.listed if total > 0 else 1.0
        words[search.favour_word] = math.sqrt(_LEAST_PRIOR + (1 - _LEAST_PRIOR) * relative)
