"""Self-play without Python between the moves: search, record, play the move, and start anew."""

import ctypes

from playout.contract.cursor import OVER, Call, Fault, add_to_trail, call_game
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.search.backup import withdraw
from playout.engine.search.batch import Batch, begin_batch, gather_from
from playout.engine.search.many import Forest, add_root, begin_search, new_tree, tree_at
from playout.engine.search.path import describe, start_from
from playout.engine.search.variant import Variant
from playout.engine.selection.chance import choose_listed
from playout.engine.tree.arena import reset_arena
from playout.engine.tree.growing import find_edge
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at
from playout.engine.tree.state import Worker
from playout.native.primitives import clear_bytes
from playout.native.rng import draw_bits, draw_fraction, share_at
from playout.native.structs import Array, Struct, floats_at, ints_at, struct, view

# A game's `stage`.
IDLE, NEW, PLAYING = range(3)
# How its turn ends.
_FAULT, _DONE, _NEEDS_PYTHON = range(3)
_MOST_TRIES = 1000  # for a leaf that needs the evaluator, so that a turn is never long


@struct
class SelfPlayGame(Struct):
    """The game of one of a forest's trees."""

    stage: int
    is_watched: int  # Python is to see its next search, once that is finished
    played: Array[int]  # the codes of its `length` moves so far
    length: int
    most_moves: int
    # A row for each move that a player chose: the seat, `width` shares of the policy, and the features.
    rows: int  # address
    row_bytes: int
    width: int
    decisions: int
    most_decisions: int


@struct
class ParallelGames(Struct):
    """The games that one thread plays side by side."""

    forest: Forest
    games: int  # address of the first
    sampled_moves: int  # a game's first this many decisions are drawn from the policy
    waiting: Array[int]  # the places of the games that are over, are watched, or need more room
    waiting_count: int


GAME_BYTES = ctypes.sizeof(SelfPlayGame)


def play_on(parallel: ParallelGames, batch: Batch, variant: Variant) -> bool:
    """Play each game until it adds to the batch or is `waiting`. False if the `current` one has a fault.

    If games were waiting, it goes on with those. Otherwise it begins a new batch.
    """
    resumed, parallel.waiting_count = parallel.waiting_count, 0
    if not resumed:
        begin_batch(batch)
    for turn in range(resumed or parallel.forest.count):
        place = parallel.forest.current = parallel.waiting[turn] if resumed else turn
        end = _take_turn(parallel, place, batch, variant)
        if end == _FAULT:
            return False
        if end == _NEEDS_PYTHON:
            parallel.waiting[parallel.waiting_count] = place
            parallel.waiting_count += 1
    return True


def _take_turn(parallel: ParallelGames, place: int, batch: Batch, variant: Variant) -> int:
    game, worker = view(SelfPlayGame, parallel.games + place * GAME_BYTES), tree_at(parallel.forest, place)
    if game.stage == IDLE:
        return _DONE
    if game.stage == NEW and not new_tree(parallel.forest, place, variant):
        return _FAULT
    game.stage, batch.busy, rows = PLAYING, 1, batch.rows
    for _ in range(_MOST_TRIES):
        root = worker.search.root
        if worker.simulations < worker.goal and not root.proven:
            if not gather_from(batch, worker, variant):
                withdraw(worker, 0)
                return _FAULT
            if batch.rows > rows:
                break
        elif root.player == OVER or game.length == game.most_moves:
            return _NEEDS_PYTHON
        elif root.turn == Turn.CHANCE:
            if not _play(game, worker, choose_listed(worker.search, root), variant):
                return _FAULT
        elif not worker.goal:
            begin_search(worker, parallel.forest.simulations, draw_bits(worker.cursor.rng))
        elif game.is_watched or game.decisions == game.most_decisions or game.width < batch.width:
            return _NEEDS_PYTHON
        else:
            index = _record(game, worker, parallel.sampled_moves, variant)
            if index < 0 or not _play(game, worker, index, variant):
                return _FAULT
    return _DONE


def _record(game: SelfPlayGame, worker: Worker, sampled_moves: int, variant: Variant) -> int:
    """Write a row, and return the index of the edge to play; or -1 after a fault."""
    search, cursor, root = worker.search, worker.cursor, worker.search.root
    shares, row = search.draws.values, game.rows + game.decisions * game.row_bytes
    if variant.rule.root_plan is not None and not root.proven:
        chosen = variant.rule.root_plan.conclude(search)
    else:
        chosen = _share_by_visits(root, shares)
        if game.decisions < sampled_moves:
            chosen = share_at(draw_fraction(cursor.rng), shares, root.listed, 1)
    start_from(worker, 0, 0)
    cursor.evaluation.row = row + 8 + 8 * game.width
    if not describe(worker):
        return -1
    ints_at(row)[0] = root.player
    clear_bytes(row + 8, 8 * game.width)
    for move in range(cursor.count):
        index = find_edge(root, cursor.moves[move], 0)
        if index >= 0 and cursor.priors[move] < game.width:
            floats_at(row + 8)[int(cursor.priors[move])] = shares[index]
    game.decisions += 1
    return chosen


def _share_by_visits(root: TreeNode, shares: Array[float]) -> int:
    """Write the policy to `shares`, and return the edge to play.

    As in a `Result`, open moves share it by their visits, unless a proven move is better than their best.
    """
    most, untried, total = -1, -1, 0  # the indices of the most visited open edge, and of an unvisited one
    for index in range(root.listed):
        edge = edge_at(root, index)
        visits = edge.visits if edge.verdict == OPEN else 0
        if not edge.visits:
            untried = index
        if visits and (most < 0 or visits > shares[most]):
            most = index
        shares[index] = visits
        total += visits
    if most >= 0 and not root.proven:
        edge = edge_at(root, most)
        if not root.best or edge_at(root, root.best - 1).total <= edge.total / edge.visits:
            for index in range(root.listed):
                shares[index] /= total
            return most
    chosen = root.best - 1 if root.best else untried
    for index in range(root.listed):
        shares[index] = index == chosen
    return chosen


def _play(game: SelfPlayGame, worker: Worker, index: int, variant: Variant) -> bool:
    """Play a root move. The next search gets a fresh tree, so that its policy is its own."""
    search, cursor = worker.search, worker.cursor
    start_from(worker, 0, 0)
    add_to_trail(cursor, edge_at(search.root, index).move, 0)
    cursor.evaluation.row = 0
    if game.length == LONGEST_GAME:
        cursor.fault = Fault.ENDLESS
        return False
    if not call_game(cursor, Call.MOVE_ROOT):
        return False
    game.played[game.length] = cursor.trail[0]
    game.length += 1
    reset_arena(worker.arena)
    worker.goal = 0
    return add_root(worker, variant)
