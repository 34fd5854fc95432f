"""Self-play without Python between the moves: record a finished search, play its move, and start anew."""

from playout.contract.cursor import OVER, Call, Fault, add_to_trail, call_game
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.search.expand import new_root
from playout.engine.search.path import describe, start_from
from playout.engine.search.variant import Variant
from playout.engine.selection.chance import choose_listed
from playout.engine.tree.arena import reset_arena
from playout.engine.tree.growing import find_edge
from playout.engine.tree.nodes import OPEN, TreeNode, edge_at
from playout.engine.tree.state import Worker
from playout.engine.tree.transpositions import SHARD_BYTES, SHARDS
from playout.native.primitives import clear_bytes
from playout.native.rng import draw_bits, draw_fraction, share_at
from playout.native.structs import Array, Struct, ints_at, struct, view


@struct
class SelfPlayGame(Struct):
    """One game of self-play."""

    worker: Worker
    played: Array[int]  # the codes of its `length` moves so far
    length: int
    decisions: int  # those of them that a player chose


@struct
class TrainingRows(Struct):
    """The training rows, one for each decision. There must be room for one more from every game."""

    simulations: int  # for each decision
    sampled_moves: int  # a game's first this many decisions are drawn from the policy
    rows: int
    features: int  # address
    row_bytes: int
    policy: Array[float]  # zeroed, `width` to a row
    width: int
    sources: Array[int]  # for each row, a pair: the game's index and the seat that moved


def move_on(training: TrainingRows, games: int, count: int, variant: Variant) -> int:
    """Move in each game whose search is done. Returns 1 + the place of one that has a fault, or 0."""
    for place in range(count):
        game = view(SelfPlayGame, ints_at(games)[place])
        worker = game.worker
        root = worker.search.root
        if root.player == OVER or (worker.simulations < worker.goal and not root.proven):
            continue
        # Without a goal, the game has yet to begin.
        if worker.goal:
            index = _record(training, game, place, variant)
            if index < 0 or not _play(game, index, variant):
                return place + 1
        while worker.search.root.player != OVER and worker.search.root.turn == Turn.CHANCE:
            if not _play(game, choose_listed(worker.search, worker.search.root), variant):
                return place + 1
        draws = worker.search.draws
        draws.seed, draws.drawn, draws.given, draws.budget = (
            draw_bits(worker.cursor.rng),
            0,
            0,
            training.simulations,
        )
        worker.goal = worker.simulations + training.simulations
    return 0


def _record(training: TrainingRows, game: SelfPlayGame, place: int, variant: Variant) -> int:
    """Write a row, and return the index of the edge to play; or -1 after a fault."""
    worker, row = game.worker, training.rows
    search, cursor, root = worker.search, worker.cursor, worker.search.root
    shares = search.draws.values
    if variant.rule.root_plan is not None and not root.proven:
        chosen = variant.rule.root_plan.conclude(search)
    else:
        chosen = _share_by_visits(root, shares)
        if game.decisions < training.sampled_moves:
            chosen = share_at(draw_fraction(cursor.rng), shares, root.listed, 1)
    start_from(worker, 0, 0)
    cursor.evaluation.row = training.features + row * training.row_bytes
    if not describe(worker):
        return -1
    for move in range(cursor.count):
        index = find_edge(root, cursor.moves[move], 0)
        if index >= 0 and cursor.priors[move] < training.width:
            training.policy[row * training.width + int(cursor.priors[move])] = shares[index]
    training.sources[2 * row], training.sources[2 * row + 1] = place, root.player
    training.rows += 1
    game.decisions += 1
    return chosen


def _share_by_visits(root: TreeNode, shares: Array[float]) -> int:
    """Write the policy to `shares`, and return the edge to play.

    As in a `Result`, open moves share it by their visits, unless a proven move is better than their best.
    """
    most, untried, total = -1, -1, 0
    for index in range(root.listed):
        edge = edge_at(root, index)
        visits = edge.visits if edge.verdict == OPEN else 0
        untried = untried if edge.visits else index
        most = index if visits and (most < 0 or visits > shares[most]) else most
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


def _play(game: SelfPlayGame, index: int, variant: Variant) -> bool:
    """Play a root move. The next search gets a fresh tree, so that its policy is its own."""
    worker = game.worker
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
    clear_bytes(search.table, SHARDS * SHARD_BYTES if search.table else 0)
    root = new_root(worker, variant)
    search.root = view(TreeNode, root)
    return root != 0
