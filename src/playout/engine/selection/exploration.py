"""What a selection rule needs to know of the scores' unit."""

import math

from playout.engine.selection.formula_table import TABLE_SIZE, terms_of
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Search


def worst_score(search: Search, node: TreeNode) -> float:
    """A simulation under way counts as the chooser's worst score, which sends other threads elsewhere."""
    worst = search.lows[node.player]
    return worst if worst < math.inf else 0.0


def exploration_weight(search: Search, node: TreeNode) -> float:
    """c * sqrt(ln N)."""
    return exploration_constant(search, node) * root_log(search, node.visits + node.own)


def exploration_constant(search: Search, node: TreeNode) -> float:
    return search.exploration * score_spread(search, node) if search.adaptive else search.exploration


def score_spread(search: Search, node: TreeNode) -> float:
    spread = search.highs[node.player] - search.lows[node.player]
    # While all scores are equal, any positive unit gives the same order.
    return spread if spread > 0 else 1.0


def root_log(search: Search, visits: int) -> float:
    return terms_of(search.terms, visits).root_log if visits < TABLE_SIZE else math.sqrt(math.log(visits))
