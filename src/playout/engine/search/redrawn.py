"""Selection and expansion for games in which moves alone do not fix a position.

With a `stochastic` game, `resample` or joint moves, each simulation plays down from the root, and the game
is asked at every step what is legal this time. Below each move, a sequel node sorts out what came of it.
A joint move is a chain of nodes, one for each seat; whatever a seat chooses, its first edge leads on.
"""

import math

from playout.contract.cursor import OVER, TURN_SHIFT, Fault
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.search.expand import describe, new_node, take_sample
from playout.engine.search.select import best_edge, take
from playout.engine.selection.chance import next_point
from playout.engine.selection.exploration import exploration_constant, root_log, worst_score
from playout.engine.selection.regret import draw_by_regret, note_rivals
from playout.engine.selection.widening import add_edge, edge_for, find_edge, wants_sample
from playout.engine.tree.nodes import MOST_SEQUELS, TreeNode, edge_at, words_of
from playout.engine.tree.state import Worker, lock_node, step_at, unlock_node
from playout.native.primitives import out_of_line, scramble
from playout.native.rng import draw_fraction
from playout.native.structs import view

_FIRST_DRAWS = 8  # at a sequel node, get a subtree at first sight; later ones when they come again
_LEAST_PRIOR = 0.01
_SALT = 0x2545F4914F6CDD1D


@out_of_line
def walk_down(worker: Worker) -> bool:
    """Extend the path to an untried move, or to the game's end; then the cursor's player is OVER."""
    cursor = worker.cursor
    if not describe(worker):
        return False
    while True:
        joint, together = 0, cursor.turn == Turn.SIMULTANEOUS
        for seat in range(cursor.players if together else 1):
            if (seat and not describe(worker)) or not _choose(worker):
                return False
            joint = add_choice(joint, cursor.trail[cursor.length - 1]) if together else 0
        chooser = cursor.player
        if together:
            note_rivals(worker)
        elif worker.fresh:
            break
        if not describe(worker):
            return False
        if cursor.player == OVER:
            break
        if not _take_sequel(worker, chooser, joint):
            return False
        if worker.fresh:
            break
    worker.leaf = 0
    return True


def add_choice(joint: int, code: int) -> int:
    return scramble((joint + _SALT) ^ code)


def sequel_label(joint: int, mover: int, key: int) -> int:
    """What tells sequels apart: the joint move, who moves next, and the position if it has a `key`.

    The lowest bit says whether it has.
    """
    return add_choice(add_choice(joint, mover), key) << 1 | (key != 0)


def _enter(worker: Worker) -> bool:
    """Make `worker.leaf` the node below the path's end, a new one for the cursor's position if need be."""
    if worker.depth >= LONGEST_GAME - 1:
        worker.cursor.fault = Fault.ENDLESS
        return False
    if worker.depth:
        step = step_at(worker, worker.depth - 1)
        lock_node(worker.search, step.node)
        edge = edge_at(step.node, 0 if step.node.turn == Turn.SIMULTANEOUS else step.edge)
        if not edge.child:
            edge.child = new_node(worker)
            if edge.child:
                view(TreeNode, edge.child).own = 1
        worker.leaf = edge.child
        unlock_node(worker.search, step.node)
    return worker.leaf != 0


def _choose(worker: Worker) -> bool:
    if not _enter(worker):
        return False
    search, cursor, node = worker.search, worker.cursor, view(TreeNode, worker.leaf)
    if node.turn != cursor.turn or node.player != cursor.player:
        return False  # `resample` has changed whose turn it is
    if node.turn == Turn.SAMPLED and wants_sample(search, node):
        return take_sample(worker, node)
    lock_node(search, node)
    if node.turn == Turn.SAMPLED:
        index = best_edge(search, node)
    elif node.turn == Turn.CHANCE:
        index = _draw_outcome(worker, node)
    elif not _match_moves(worker, node):
        index = -1
    else:
        index = (
            draw_by_regret(worker, node) if node.turn == Turn.SIMULTANEOUS else _best_available(worker, node)
        )
    if index >= 0:
        take(worker, node, index, search.threaded != 0)
    unlock_node(search, node)
    return index >= 0


def _draw_outcome(worker: Worker, node: TreeNode) -> int:
    cursor, point, drawn = worker.cursor, next_point(node), 0
    for place in range(cursor.count):
        drawn = place if cursor.priors[place] > 0 and point >= 0 else drawn
        point -= cursor.priors[place]
    return edge_for(worker, node, cursor.moves[drawn], 0)


def _match_moves(worker: Worker, node: TreeNode) -> bool:
    """Write the index of each legal move's edge to `worker.codes`."""
    index = -1
    for place in range(worker.cursor.count):
        index = worker.codes[place] = edge_for(worker, node, worker.cursor.moves[place], index + 1)
        if index < 0:
            return False
    return True


def _best_available(worker: Worker, node: TreeNode) -> int:
    """UCT, in which a move's N counts only the visits at which it was legal."""
    search, cursor = worker.search, worker.cursor
    c, worst, priors = exploration_constant(search, node), worst_score(search, node), 0.0
    for place in range(cursor.count if search.prior_word else 0):
        priors += cursor.priors[place]
    best, best_score, best_untried = 0, -math.inf, 0.0
    for place in range(cursor.count):
        edge = edge_at(node, worker.codes[place])
        words, visits = words_of(edge), edge.visits + edge.pending
        words[search.odds_word] += 1
        share = cursor.priors[place] * cursor.count / priors if priors else 1.0
        favour = math.sqrt(_LEAST_PRIOR + (1 - _LEAST_PRIOR) * share) if priors else 1.0
        if not visits:
            rank = favour * (1 + 1e-6 * draw_fraction(cursor.rng))
            if rank > best_untried:
                best, best_score, best_untried = place, math.inf, rank
            continue
        weight = favour * c * root_log(search, int(words[search.odds_word]))
        score = (edge.total + edge.pending * worst + weight * math.sqrt(visits)) / visits
        if score > best_score:
            best, best_score = place, score
    return worker.codes[best]


def _take_sequel(worker: Worker, chooser: int, joint: int) -> bool:
    search, cursor = worker.search, worker.cursor
    turn, player, count = cursor.turn, cursor.player, cursor.count
    cursor.turn, cursor.player, cursor.count = Turn.SEQUEL, chooser, 1
    entered = _enter(worker)
    cursor.turn, cursor.player, cursor.count = turn, player, count
    if not entered:
        return False
    node = view(TreeNode, worker.leaf)
    lock_node(search, node)
    index = _sequel_edge(worker, node, joint, player | turn << TURN_SHIFT)
    if index >= 0:
        take(worker, node, index, search.threaded != 0)
        # The move above had a playout of its own, which stands for the first sequel's.
        worker.fresh = worker.fresh and (node.tried > 1 or joint != 0)
    unlock_node(search, node)
    return index >= 0


def _sequel_edge(worker: Worker, node: TreeNode, joint: int, mover: int) -> int:
    """A draw that recurs gets a subtree of its own, so that later moves can depend on it.

    The others share one, since a continuous draw never comes again.
    """
    if worker.cursor.wants_key and worker.cursor.key:
        label = sequel_label(joint, mover, worker.cursor.key)
        index = find_edge(node, label, 0)
        if index >= 0 or node.tried < _FIRST_DRAWS:
            return index if index >= 0 else add_edge(worker, node, label)
        watched = node.tried < MOST_SEQUELS and (node.tried - _FIRST_DRAWS) ** 2 < 4 * node.visits
        if watched and add_edge(worker, node, label) < 0:
            return -1
    index = find_edge(node, sequel_label(joint, mover, 0), 0)
    label = sequel_label(joint if node.tried < MOST_SEQUELS else 0, mover, 0)
    return index if index >= 0 else edge_for(worker, node, label, 0)
