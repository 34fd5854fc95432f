"""Selection with RAVE or a game's `prior`, which also choose among the untried moves."""

import math

from playout.engine.selection.exploration import exploration_weight, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, terms_of
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search

_LEAST_PRIOR = 0.01  # of the average: no prior rules a move out for good
# With RAVE, a prior is also virtual experience: some even games, and wins or losses for each factor of e.
_EVEN_GAMES = 10.0
_GAMES_PER_FACTOR = 10.0


def best_guided_edge(search: Search, node: TreeNode) -> int:
    """UCT with RAVE's mean blended in while visits are few, and with exploration scaled by the prior.

    With n visits and m later plays, RAVE's mean has the weight m / (m + n + m * n / equivalence).
    """
    weight, worst = exploration_weight(search, node), worst_score(search, node)
    rave_words, prior_word, table = search.rave_words, search.prior_word, search.terms
    fading = 1 / search.equivalence if rave_words else 0.0
    best, best_score, best_favour = 0, -math.inf, 0.0
    for index in range(node.listed):
        edge = edge_at(node, index)
        words, total, visits = words_of(edge), edge.total, edge.visits
        if edge.pending | edge.verdict:
            if edge.verdict != OPEN:
                continue
            total += edge.pending * worst
            visits += edge.pending
        favour = words[prior_word] if prior_word else 1.0
        later_total = words[rave_words] if rave_words else 0.0
        later = words[rave_words + 1] if rave_words else 0.0
        boost = 1 + later * fading
        evidence = later + visits * boost
        if evidence == 0:
            if favour > best_favour:
                best, best_score, best_favour = index, math.inf, favour
            continue
        count = visits + (visits == 0)
        doubt = terms_of(table, count).inverse_root if count < TABLE_SIZE else 1 / math.sqrt(count)
        score = (later_total + total * boost) / evidence + favour * weight * doubt
        if score > best_score:
            best, best_score = index, score
    return best


def normalise_priors(search: Search, node: TreeNode) -> None:
    """Among equally good moves, visits go by the square of `favour`, and so by the prior."""
    if not (search.prior_word and node.listed):
        return
    total = 0.0
    for index in range(node.listed):
        total += words_of(edge_at(node, index))[search.prior_word]
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        relative = words[search.prior_word] / total * node.listed if total > 0 else 1.0
        words[search.prior_word] = math.sqrt(_LEAST_PRIOR + (1 - _LEAST_PRIOR) * relative)
    # Wins and losses need a unit, which a game without a `score_range` has yet to show at the root.
    if search.rave_words and search.lows[node.player] < search.highs[node.player]:
        _add_experience(search, node)


def _add_experience(search: Search, node: TreeNode) -> None:
    """Start RAVE's statistics from how each prior compares with a typical one, the geometric mean."""
    low, high = search.lows[node.player], search.highs[node.player]
    typical = 0.0
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        words[search.rave_words] = 2 * math.log(words[search.prior_word])
        typical += words[search.rave_words]
    typical /= node.listed
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        wins = _GAMES_PER_FACTOR * (words[search.rave_words] - typical)
        games = _EVEN_GAMES + abs(wins)
        words[search.rave_words] = (games * (high + low) + wins * (high - low)) / 2
        words[search.rave_words + 1] = games
