"""Many small trees, which one thread grows without returning to Python.

Each tree is a copy of the thread's `Worker` and `Search`, so the rest of the engine sees an ordinary search.
They all use the thread's scratch space, which holds nothing from one simulation to the next.
"""

import ctypes

from playout.contract.cursor import OVER, Cursor, Fault
from playout.engine.search import bursts
from playout.engine.search.backup import withdraw
from playout.engine.search.batch import Batch, begin_batch, gather_from
from playout.engine.search.expand import new_root
from playout.engine.search.loop import is_full
from playout.engine.search.new_nodes import new_sequel_node
from playout.engine.search.variant import Variant
from playout.engine.tree.arena import allocate, free_nodes
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import DRAWS_SALT, Arena, RootDraws, Search, Worker
from playout.engine.tree.transpositions import SHARD_BYTES
from playout.native.primitives import clear_bytes, copy_bytes, out_of_line
from playout.native.rng import RngState
from playout.native.structs import Array, Struct, address_of, floats_at, ints_at, struct, view

# A tree's records lie together, from its `Worker` on. Last come each seat's lowest and highest score.
SEARCH_AT = ctypes.sizeof(Worker)
_ARENA_AT = SEARCH_AT + ctypes.sizeof(Search)
DRAWS_AT = _ARENA_AT + ctypes.sizeof(Arena)
_TABLE_AT = DRAWS_AT + ctypes.sizeof(RootDraws)
RNG_AT = _TABLE_AT + SHARD_BYTES
EXTREMES_AT = RNG_AT + 8

DROPPED = -1  # the `goal` of a tree that has been given up, to be searched on its own


@struct
class Forest(Struct):
    """One thread's trees. They take turns on its cursor, unless each has one of its own."""

    template: Worker  # of a search that has no root
    trees: int  # address of the first, followed by the others
    tree_bytes: int
    count: int
    current: int  # the place of the tree that is being worked on
    simulations: int  # for each search
    seeds: Array[int]  # by tree
    cursors: Array[int]  # by tree
    # What puts a shared cursor at a tree's root: `field_count` words, which are 0 if it is not shared.
    fields: Array[int]  # their addresses
    field_count: int
    roots: Array[int]  # their values, tree by tree


def tree_at(forest: Forest, place: int) -> Worker:
    return view(Worker, forest.trees + place * forest.tree_bytes)


def _turn_to(forest: Forest, worker: Worker, place: int) -> None:
    forest.current, worker.cursor.fault = place, Fault.NONE
    if forest.field_count:
        worker.cursor.rng = view(RngState, address_of(worker) + RNG_AT)
        for field in range(forest.field_count):
            ints_at(forest.fields[field])[0] = forest.roots[place * forest.field_count + field]


@out_of_line
def new_tree(forest: Forest, place: int, variant: Variant) -> bool:
    """Make a tree that has only its root, in place of any that was there. False after a fault."""
    template, worker = forest.template, tree_at(forest, place)
    at, players = address_of(worker), template.search.players
    if address_of(worker.arena):
        free_nodes(worker)
    copy_bytes(at, address_of(template), SEARCH_AT)
    copy_bytes(at + SEARCH_AT, address_of(template.search), _ARENA_AT - SEARCH_AT)
    copy_bytes(at + _ARENA_AT, address_of(template.arena), DRAWS_AT - _ARENA_AT)
    copy_bytes(at + EXTREMES_AT, address_of(template.search.lows), 16 * players)
    search = worker.search = view(Search, at + SEARCH_AT)
    worker.arena, worker.cursor = view(Arena, at + _ARENA_AT), view(Cursor, forest.cursors[place])
    search.lows, search.highs = floats_at(at + EXTREMES_AT), floats_at(at + EXTREMES_AT + 8 * players)
    search.draws, search.shard_mask = view(RootDraws, at + DRAWS_AT), 0
    search.table = at + _TABLE_AT if search.table else 0
    clear_bytes(address_of(worker.marks), 8 * variant.rule.worker_words)
    _turn_to(forest, worker, place)
    worker.cursor.rng.state = forest.seeds[place]
    if variant.is_evaluated:
        worker.cursor.evaluation.row = 0  # it points to the previous tree's leaf
    return add_root(worker, variant)


@out_of_line
def add_root(worker: Worker, variant: Variant) -> bool:
    """Give a tree whose memory is empty its root. False after a fault."""
    search, draws = worker.search, worker.search.draws
    clear_bytes(search.table, SHARD_BYTES if search.table else 0)
    if not (root := new_root(worker, variant)):
        return False
    search.root = view(TreeNode, root)
    if variant.has_other_seats:
        search.others_root = new_sequel_node(worker, 0)
    room = search.root.listed if variant.rule.needs_priors or variant.is_evaluated else 0
    if not (memory := allocate(worker.arena, 3 * 8 * room)):
        worker.cursor.fault = Fault.MEMORY
    draws.numbers, draws.values = floats_at(memory), floats_at(memory + 8 * room)
    draws.counts, draws.room = ints_at(memory + 16 * room), room
    return not worker.cursor.fault


def begin_search(worker: Worker, simulations: int, seed: int) -> None:
    draws = worker.search.draws
    draws.seed, draws.drawn, draws.given, draws.budget = seed, 0, 0, simulations
    worker.goal = worker.simulations + simulations


def _take_up(forest: Forest, place: int, variant: Variant) -> bool:
    """Turn to a tree, and make its root if that is still to be done. False if there is nothing to search."""
    worker = tree_at(forest, place)
    if worker.goal:
        _turn_to(forest, worker, place)
    elif new_tree(forest, place, variant) and worker.search.root.player != OVER:
        begin_search(worker, forest.simulations, worker.cursor.rng.state ^ DRAWS_SALT)
    else:
        return False
    return True


def _is_finished(worker: Worker) -> bool:
    return worker.goal == DROPPED or (
        worker.goal != 0 and (worker.simulations >= worker.goal or worker.search.root.proven != 0)
    )


def _drop(worker: Worker) -> None:
    free_nodes(worker)
    worker.goal = DROPPED


def grow(forest: Forest, moves: int, variant: Variant) -> bool:
    """Search one tree after another, for about so many moves. Returns whether any work is left.

    A tree is dropped if its game has a fault, or if it would have to be pruned.
    """
    while forest.current < forest.count and moves > 0:
        worker = tree_at(forest, forest.current)
        before = worker.moves + worker.simulations
        if is_sound := worker.goal != 0 or _take_up(forest, forest.current, variant):
            bursts.run_as_planned(worker, worker.goal - worker.simulations, moves, 0, variant)
        if not is_sound or worker.cursor.fault or is_full(worker):
            _drop(worker)
        moves -= worker.moves + worker.simulations - before + 1
        forest.current += _is_finished(worker)
    return forest.current < forest.count


def gather(forest: Forest, batch: Batch, variant: Variant) -> bool:
    """Fill the batch from all the trees. False if the `current` one has a fault and a cursor of its own.

    Any other is dropped, as in `grow`.
    """
    begin_batch(batch)
    for place in range(forest.count):
        worker, rows, top = tree_at(forest, place), batch.rows, batch.top
        if _is_finished(worker):
            continue
        is_sound = _take_up(forest, place, variant) and gather_from(batch, worker, variant)
        if worker.cursor.fault and not forest.field_count:
            withdraw(worker, 0)
            return False
        if not is_sound or is_full(worker):
            batch.rows, batch.top = rows, top
            _drop(worker)
    return True


def list_dropped(forest: Forest, address: int) -> int:
    """Write the count of the dropped trees to `address`, then their places. Returns the bytes in use."""
    dropped = ints_at(address)
    size, dropped[0] = 0, 0
    for place in range(forest.count):
        worker = tree_at(forest, place)
        if worker.goal == DROPPED:
            dropped[0] += 1
            dropped[dropped[0]] = place
        size += forest.tree_bytes + worker.arena.used + worker.arena.end - worker.arena.top
    return size


def free_trees(forest: Forest) -> None:
    """Free the nodes of all the trees."""
    for place in range(forest.count):
        if address_of(tree_at(forest, place).arena):
            free_nodes(tree_at(forest, place))
