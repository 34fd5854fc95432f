"""RAVE: a move is also judged by the simulations in which its player made it later on.

With n visits and m later plays, the mean of those plays has the share m / (m + n + m * n / equivalence).
An edge's two words hold their total and m.
"""

import math
from dataclasses import dataclass
from typing import final

from playout.contract.arguments import require_number
from playout.contract.cursor import TURN_SHIFT
from playout.contract.validation import Turn
from playout.engine.selection import uct
from playout.engine.selection.exploration import exploration_constant, root_log, worst_score
from playout.engine.selection.formula_table import TABLE_SIZE, inverse_roots
from playout.engine.selection.rule import (
    Candidates,
    Deferring,
    Rule,
    Terms,
    break_tie,
    count_candidates,
    edge_index,
)
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at, words_of
from playout.engine.tree.state import Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tuning import EVEN_GAMES, GAMES_PER_FACTOR, RAVE_EXPLORATION, RECENCY
from playout.native.primitives import in_line, out_of_line
from playout.native.structs import Array, Struct, address_of, struct, view

# `worker.marks` is a hash table of the simulation's moves. A slot has a tag, and the move's first ply.
_SLOT_BITS = 12
_GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)  # the multiplier of Fibonacci hashing, as a signed word
_MOVER_BITS = 16
# After the table comes room for the notes of a burst.
_TABLE_WORDS, _NOTE_WORDS, _MOST_NOTES = 2 << _SLOT_BITS, 3, 4096


@final
@dataclass(frozen=True)
class RAVE:
    """UCT that also judges a move by the simulations in which its player made it later on.

    It suits games such as Go and Hex, where a move's worth hardly depends on when it is played.

    Attributes:
        c: How much to explore, in the unit of the game's scores. The default is 0.1 times their range.
        equivalence: The number of visits at which a move's own mean counts as much as its later plays.
    """

    c: float | None = None
    equivalence: float = 500

    def __post_init__(self) -> None:
        if self.c is not None:
            require_number("c", self.c, zero=True)
        require_number("equivalence", self.equivalence)


@struct
class RaveSettings(Struct):
    equivalence: float


@struct
class Note(Struct):
    """What a burst has yet to add to the two words of an edge above it."""

    label: int
    total: float
    weight: float


def choose(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    search = worker.search
    c, worst = exploration_constant(search, node), worst_score(search, node)
    node_weight, fading = c * root_log(search, node.visits + node.own), _fading(search)
    word, table = search.rule_words, search.formulas
    best, best_score, best_untried = uct.fallback_edge(node), -math.inf, 0.0
    for place in range(count_candidates(worker, node, candidates)):
        index = edge_index(worker, place, candidates)
        edge = edge_at(node, index)
        total, visits = edge.total, edge.visits
        if edge.pending | edge.verdict:
            if edge.verdict != OPEN:
                continue
            total += edge.pending * worst
            visits += edge.pending
        later_total, later = words_of(edge)[word], words_of(edge)[word + 1]
        # The blend is one mean, in which each of the move's own visits counts as `boost` later plays.
        boost = 1 + later * fading
        evidence = later + visits * boost
        if evidence == 0:
            rank = break_tie(worker, uct.prior_factor(search, edge, candidates), candidates)
            if rank > best_untried:
                best, best_score, best_untried = index, math.inf, rank
            continue
        count = visits or 1
        inverse_root = inverse_roots(table)[count] if count < TABLE_SIZE else 1 / math.sqrt(count)
        weight = uct.blurred(
            worker, uct.exploration_weight(search, node, edge, c, node_weight, candidates), candidates
        )
        score = (later_total + total * boost) / evidence + weight * inverse_root
        if score > best_score:
            best, best_score = index, score
    return best


def _fading(search: Search) -> float:
    return 1 / view(RaveSettings, search.settings).equivalence


def weigh_priors(worker: Worker, node: TreeNode, candidates: Candidates) -> None:
    search = worker.search
    uct.weigh_priors(worker, node, candidates)
    # Wins and losses need a unit, which a game without a `score_range` has yet to show at the root.
    has_unit = search.lows[node.player] < search.highs[node.player]
    if has_unit and not candidates.vary and node.turn == Turn.CHOICE:
        _add_experience(search, node)


def _add_experience(search: Search, node: TreeNode) -> None:
    """Start a new node's statistics from how each prior compares with a typical one, the geometric mean."""
    low, high, word = search.lows[node.player], search.highs[node.player], search.rule_words
    typical = 0.0
    for index in range(node.tried):
        words = words_of(edge_at(node, index))
        words[word] = 2 * math.log(words[search.prior_word])  # that word has the prior's square root
        typical += words[word]
    typical /= node.tried
    for index in range(node.tried):
        words = words_of(edge_at(node, index))
        wins = GAMES_PER_FACTOR * (words[word] - typical)
        games = EVEN_GAMES + abs(wins)
        words[word], words[word + 1] = (games * (high + low) + wins * (high - low)) / 2, games


def _slot(label: int) -> int:
    """A move's place in `worker.marks`. If two collide, the earlier move wins and the other is missed."""
    return 2 * (((label * _GOLDEN) >> (64 - _SLOT_BITS)) & ((1 << _SLOT_BITS) - 1))


def _tag(label: int, simulation: int, mover: int) -> int:
    """Tells the moves that share a slot apart, and makes earlier simulations' marks stale."""
    return label * _GOLDEN + ((simulation + 1) << _MOVER_BITS) + mover


@out_of_line
def learn(worker: Worker, found: int) -> None:
    """At each node of the path, credit the scores to every move that its player made there or later."""
    cursor, marks = worker.cursor, worker.marks
    for ply in range(cursor.length - 1, -1, -1):
        label, mover = cursor.trail[ply] & worker.search.label_mask, cursor.movers[ply]
        turn = mover >> TURN_SHIFT
        if turn != Turn.SEQUEL:
            # A tag is looked up by the bare seat. So chance and joint moves match nothing, but samples do.
            mover -= (turn << TURN_SHIFT) if turn == Turn.SAMPLED else 0
            marks[_slot(label)], marks[_slot(label) + 1] = _tag(label, worker.simulations, mover), ply
        if ply < worker.depth:
            node = step_at(worker, ply).node
            if node.turn == Turn.CHOICE or node.turn == Turn.SAMPLED:
                _credit_later_moves(worker, node, ply)


def _credit_later_moves(worker: Worker, node: TreeNode, ply: int) -> None:
    search, marks, simulation, player = worker.search, worker.marks, worker.simulations, node.player
    score, slope = worker.cursor.scores[player], RECENCY / (worker.cursor.length - ply)
    if ply < worker.first_depth and (notes := step_at(worker, ply).deferred):
        for index in range(node.tried):
            note = _note_at(notes, index)
            weight = _weight(marks, note.label, _tag(note.label, simulation, player), ply, slope)
            note.total += weight * score
            note.weight += weight
        return
    label_mask, word = search.label_mask, search.rule_words
    lock_node(search, node)
    for index in range(node.tried):
        edge = edge_at(node, index)
        label = edge.move & label_mask
        weight = _weight(marks, label, _tag(label, simulation, player), ply, slope)
        words_of(edge)[word] += weight * score
        words_of(edge)[word + 1] += weight
    unlock_node(search, node)


@in_line
def _weight(marks: Array[int], label: int, tag: int, ply: int, slope: float) -> float:
    """What a move counts for at `ply`: 0 unless its player made it there or later."""
    slot = _slot(label)
    # Half of the edges match, at random, so adding zero is far quicker than a branch.
    return (marks[slot] == tag) * (1 + RECENCY / 2 - (marks[slot + 1] - ply) * slope)


def _note_at(notes: int, index: int) -> Note:
    return view(Note, notes + 8 * _NOTE_WORDS * index)


def begin_notes(worker: Worker, depth: int) -> None:
    """Give a step above a burst a note for each edge, after those of the steps before, if there is room."""
    step, first = step_at(worker, depth), 0
    for above in range(depth):
        first += step_at(worker, above).node.tried
    if first + step.node.tried > _MOST_NOTES:
        step.deferred = 0
        return
    step.deferred = address_of(_note_at(address_of(worker.marks) + 8 * _TABLE_WORDS, first))
    for index in range(step.node.tried):
        note = _note_at(step.deferred, index)
        note.label = edge_at(step.node, index).move & worker.search.label_mask
        note.total = note.weight = 0.0


def report_notes(worker: Worker, depth: int) -> None:
    search, step = worker.search, step_at(worker, depth)
    if not step.deferred:
        return
    lock_node(search, step.node)
    for index in range(step.node.tried):
        note, words = _note_at(step.deferred, index), words_of(edge_at(step.node, index))
        words[search.rule_words] += note.total
        words[search.rule_words + 1] += note.weight
    unlock_node(search, step.node)


def explain(search: Search, node: TreeNode, index: int, terms: Terms) -> None:
    uct.explain(search, node, index, terms)
    edge = edge_at(node, index)
    if later := words_of(edge)[search.rule_words + 1]:
        terms.later_visits = later
        terms.later_mean = words_of(edge)[search.rule_words] / later
        terms.later_share = later / (later + edge.visits * (1 + later * _fading(search)))


RULE = Rule(
    RAVE,
    RAVE_EXPLORATION,
    choose,
    weigh_priors,
    explain,
    RaveSettings,
    edge_words=2,
    worker_words=_TABLE_WORDS + _NOTE_WORDS * _MOST_NOTES,
    learn=learn,
    allows_bursts=True,
    deferring=Deferring(begin_notes, report_notes),
)
