"""Lookahead: UCT on a blend of a move's mean and its minimax value, from a model that values every move.

A new node's edges get their first minimax values from `search/children.py`. That counts as one visit in the
formula, and stands in for the mean until there is one.
"""

import math
from dataclasses import dataclass
from typing import final

from playout.contract.arguments import require_number
from playout.contract.cursor import OVER
from playout.contract.validation import Turn
from playout.engine.selection import uct
from playout.engine.selection.exploration import exploration_constant, root_log, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, inverse_roots, inverses
from playout.engine.selection.rule import Candidates, Deferring, Rule, Terms
from playout.engine.tree.nodes import OPEN, Edge, TreeNode, edge_at, plain_visits, totals_of, words_of
from playout.engine.tree.state import Found, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tuning import LOOKAHEAD_EXPLORATION
from playout.native.primitives import in_line, out_of_line
from playout.native.structs import Array, Struct, struct, view


@final
@dataclass(frozen=True)
class Lookahead:
    """With a model: value all moves of a new position at once, and back up their minimax beside the mean.

    It selects the move with the highest `(1 - share) * mean + share * minimax + c * sqrt(ln N / (1 + n))`.

    Attributes:
        c: How much to explore, in the unit of the game's scores. The default is 0.1 times their range.
        share: The weight of the minimax value.
    """

    c: float | None = None
    share: float = 0.5

    def __post_init__(self) -> None:
        if self.c is not None:
            require_number("c", self.c, zero=True)
        if require_number("share", self.share, zero=True) > 1:
            raise ValueError(f"share must be from 0 to 1, not {self.share!r}")


@struct
class LookaheadSettings(Struct):
    share: float


@in_line
def minimax_of(search: Search, node: TreeNode, edge: Edge, seat: int) -> float:
    """An edge has a word for each seat, or in a zero-sum game one for the player who chooses it."""
    if not search.zero_sum:
        return words_of(edge)[search.minimax_words + seat]
    value = words_of(edge)[search.minimax_words]
    return value if seat == node.player else 0.0 - value


@in_line
def set_minimax(search: Search, node: TreeNode, edge: Edge, values: Array[float]) -> None:
    if search.zero_sum:
        words_of(edge)[search.minimax_words] = values[node.player]
    else:
        for seat in range(search.players):
            words_of(edge)[search.minimax_words + seat] = values[seat]


@in_line
def _own_word(search: Search, node: TreeNode) -> int:
    return search.minimax_words + (0 if search.zero_sum else node.player)


@in_line
def write_minimax(search: Search, node: TreeNode, values: Array[float]) -> int:
    """Write a node's value for every seat: that of its best move, whose index is returned, or else -1."""
    if node.player == OVER:
        for seat in range(search.players):
            values[seat] = totals_of(node)[seat]
        return -1
    if node.turn == Turn.CHANCE:
        _write_expectation(search, node, values)
        return -1
    word, best, best_value = _own_word(search, node), 0, -math.inf
    for index in range(node.tried):
        value = words_of(edge_at(node, index))[word]
        best, best_value = index if value > best_value else best, value if value > best_value else best_value
    for seat in range(search.players):
        values[seat] = minimax_of(search, node, edge_at(node, best), seat)
    return best


@out_of_line
def _write_expectation(search: Search, node: TreeNode, values: Array[float]) -> None:
    for seat in range(search.players):
        total = 0.0
        for index in range(node.tried):
            edge = edge_at(node, index)
            total += words_of(edge)[search.probability_word] * minimax_of(search, node, edge, seat)
        values[seat] = total


@in_line
def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    search = worker.search
    share, table, word = _share(search), search.formulas, _own_word(search, node)
    weight = exploration_constant(search, node) * root_log(search, _parent_visits(node))
    best, best_score = uct.fallback_edge(node), -math.inf
    for index in range(node.tried):
        edge = edge_at(node, index)
        minimax = words_of(edge)[word]
        # The usual edge is open, and no other thread is on it.
        if 0 <= (visits := plain_visits(edge)) < TABLE_SIZE - 1:
            lead = (edge.total - visits * minimax) * inverses(table)[visits]
            score = minimax + (1 - share) * lead + weight * inverse_roots(table)[visits + 1]
        elif edge.verdict != OPEN:
            score = -math.inf
        else:
            visits = edge.visits + edge.pending
            total = edge.total + edge.pending * worst_score(search, node)
            lead = total / visits - minimax if visits else 0.0
            score = minimax + (1 - share) * lead + weight / math.sqrt(visits + 1)
        best, best_score = index if score > best_score else best, score if score > best_score else best_score
    return best


def _share(search: Search) -> float:
    return view(LookaheadSettings, search.settings).share


def _parent_visits(node: TreeNode) -> int:
    return node.visits + node.own + 1


@out_of_line
def learn(worker: Worker, found: int) -> None:
    """Carry the leaf's minimax value up the part of the path that this simulation has chosen."""
    search, values = worker.search, worker.values
    if found != Found.CYCLE:
        _write_under_lock(search, view(TreeNode, worker.leaf), values)
    else:
        # The node's own minimax value would keep itself up for ever. No solution goes round in circles.
        for seat in range(search.players):
            values[seat] = search.lows[seat] if search.plays_out_cycles else worker.cursor.scores[seat]
    for depth in range(worker.depth - 1, worker.first_depth - 1, -1):
        _pass_up(worker, depth)


def _write_under_lock(search: Search, node: TreeNode, values: Array[float]) -> None:
    lock_node(search, node)
    write_minimax(search, node, values)
    unlock_node(search, node)


@in_line
def _pass_up(worker: Worker, depth: int) -> None:
    search, step = worker.search, step_at(worker, depth)
    lock_node(search, step.node)
    set_minimax(search, step.node, edge_at(step.node, step.edge), worker.values)
    write_minimax(search, step.node, worker.values)
    unlock_node(search, step.node)


def catch_up(worker: Worker, depth: int) -> None:
    """After a burst: give a step above it the minimax value of the node that it leads to."""
    step = step_at(worker, depth)
    _write_under_lock(worker.search, view(TreeNode, edge_at(step.node, step.edge).child), worker.values)
    _pass_up(worker, depth)


def explain(search: Search, node: TreeNode, index: int, terms: Terms) -> None:
    edge = edge_at(node, index)
    terms.prior, terms.parent_visits = 1.0, _parent_visits(node)
    terms.later_mean = words_of(edge)[_own_word(search, node)]
    terms.later_share = _share(search) if edge.visits else 1.0
    weight = exploration_constant(search, node) * root_log(search, _parent_visits(node))
    terms.exploration = weight / math.sqrt(edge.visits + 1)


RULE = Rule(
    Lookahead,
    LOOKAHEAD_EXPLORATION,
    choose,
    uct.weigh_priors,
    explain,
    LookaheadSettings,
    learn=learn,
    looks_ahead=True,
    allows_bursts=True,
    deferring=Deferring(None, catch_up),
    allows_foresight=True,
)
