"""Leaves that an evaluator values together, in place of playouts.

A simulation that reaches a new node is parked, with its virtual loss, until the batch has been valued.
The leaves may come from many trees.
"""

import ctypes

from playout.contract.cursor import Fault
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.search.backup import back_up, withdraw
from playout.engine.search.expand import attach_leaf, describe
from playout.engine.search.loop import start_from
from playout.engine.search.select import select
from playout.engine.search.simulate import accept_scores
from playout.engine.selection.gumbel import schedule, take_back
from playout.engine.selection.puct import settle_priors
from playout.engine.tree.nodes import QUEUED, UNVALUED, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import STEP_BYTES, Rule, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.values import appraise
from playout.native.primitives import copy_bytes
from playout.native.structs import Array, Struct, address_of, floats_at, ints_at, struct, view

# What `finish` can find wrong with an answer.
BAD_PRIOR, BAD_VALUE, TOO_FEW_PRIORS = 1, 2, 3
# A tree gives up filling its share after this many times as many paths that ran into a parked one.
COLLISIONS = 1


@struct
class Parked(Struct):
    """Followed by the steps of its path."""

    worker: Worker
    leaf: int  # 0 for a path that ran into another's leaf. It only keeps later ones away
    depth: int


@struct
class Batch(Struct):
    each: int  # the simulations that a tree may run for one batch
    rows: int
    busy: int  # some tree had work to do
    features: int  # address of the first row
    row_bytes: int
    start: int  # of the parked paths
    top: int
    end: int
    needed: int  # the priors that a row must have, for its highest move index


PARKED_BYTES = ctypes.sizeof(Parked)
LONGEST_PARKED = PARKED_BYTES + STEP_BYTES * (LONGEST_GAME + 4)


def gather(batch: Batch, workers: int, count: int) -> int:
    """Fill the batch from workers that are short of their `goal`. Returns the one that has a fault, or 0."""
    batch.rows, batch.busy, batch.top, batch.needed = 0, 0, batch.start, 0
    for place in range(count):
        worker = view(Worker, ints_at(workers)[place])
        worker.cursor.fault = Fault.NONE
        if not _gather_from(batch, worker):
            worker.cursor.fault = worker.cursor.fault or Fault.RULES
            withdraw(worker, 0)
            return address_of(worker)
    return 0


def _gather_from(batch: Batch, worker: Worker) -> bool:
    search, cursor, root = worker.search, worker.cursor, worker.search.root
    wanted = worker.goal - worker.simulations
    wanted = wanted if wanted < batch.each else batch.each
    first_row, collisions, halving = batch.rows, 0, search.rule == Rule.GUMBEL and root.turn == Turn.CHOICE
    while wanted > 0 and not root.proven and batch.top + LONGEST_PARKED <= batch.end:
        # A round's values decide which moves stay for the next.
        if halving and batch.rows > first_row and schedule(search, root)[1]:
            break
        batch.busy = 1
        start_from(worker, 0, address_of(root))
        cursor.features = batch.features + batch.rows * batch.row_bytes
        if not _reach_leaf(worker):
            return False
        if not worker.leaf or view(TreeNode, worker.leaf).proven:
            _back_up_known(worker)
        elif _claim(search, view(TreeNode, worker.leaf)):
            _park(batch, worker, worker.leaf)
            if cursor.played != cursor.length and not describe(worker):
                worker.depth = 0
                return False
        else:
            collisions += 1
            if halving and worker.depth:
                take_back(search, step_at(worker, 0).edge)
            _park(batch, worker, 0)
            if halving or not worker.depth or collisions > COLLISIONS * batch.each:
                break
            continue
        wanted = wanted - 1 if worker.cursor.length else 0
    return True


def _reach_leaf(worker: Worker) -> bool:
    """Select and expand, down to a node that waits for its value or has a known one."""
    while select(worker):
        if worker.leaf:
            return True
        step = step_at(worker, worker.depth - 1)
        if edge_at(step.node, step.edge).shared and worker.fresh:
            return True
        worker.fresh = False
        if not (describe(worker) and attach_leaf(worker)):
            return False
        worker.cursor.played = worker.cursor.length
        worker.arena.used += worker.search.position_bytes
        if worker.fresh:
            return True
    return False


def _back_up_known(worker: Worker) -> None:
    """The leaf is proven, or the path has come round to a node on it."""
    search, scores, step = worker.search, worker.cursor.scores, step_at(worker, worker.depth - 1)
    for seat in range(search.players):
        scores[seat] = (search.lowest + search.highest) / 2
    appraise(search, view(TreeNode, worker.leaf or edge_at(step.node, step.edge).child), scores)
    back_up(worker, 0, scores, 1)
    worker.simulations += 1


def _claim(search: Search, node: TreeNode) -> bool:
    lock_node(search, node)
    is_free = node.waiting == UNVALUED
    node.waiting = QUEUED if is_free else node.waiting
    unlock_node(search, node)
    return is_free


def _park(batch: Batch, worker: Worker, leaf: int) -> None:
    parked = view(Parked, batch.top)
    parked.worker, parked.leaf, parked.depth = worker, leaf, worker.depth
    copy_bytes(batch.top + PARKED_BYTES, worker.path, STEP_BYTES * worker.depth)
    batch.top += PARKED_BYTES + STEP_BYTES * worker.depth
    if leaf:
        batch.rows += 1
        # Until it is valued, a node's edges hold their move indices in place of priors.
        node = view(TreeNode, leaf)
        for index in range(node.listed):
            needed = int(words_of(edge_at(node, index))[worker.search.prior_word]) + 1
            batch.needed = needed if needed > batch.needed else batch.needed


def _resume(parked: Parked) -> int:
    """Put a path back into its worker. Returns the address of the next one."""
    worker, size = parked.worker, STEP_BYTES * parked.depth
    copy_bytes(worker.path, address_of(parked) + PARKED_BYTES, size)
    worker.depth, worker.leaf = parked.depth, parked.leaf
    return address_of(parked) + PARKED_BYTES + size


def finish(batch: Batch, priors: int, width: int, values: int, seats: int) -> int:
    """Back up an answer: for each row `width` priors and `seats` values. Returns what is wrong, or 0."""
    if width < batch.needed:
        return TOO_FEW_PRIORS
    if not _all_within(floats_at(priors), batch.rows * width, 0.0):
        return BAD_PRIOR
    if not _all_within(floats_at(values), batch.rows * seats, -1e300):
        return BAD_VALUE
    address = batch.start
    while address < batch.top:
        parked = view(Parked, address)
        address, worker = _resume(parked), parked.worker
        if not parked.leaf:
            withdraw(worker, 0)
            continue
        _read_values(worker, floats_at(values), seats)
        _value_leaf(worker, floats_at(priors))
        priors, values = priors + 8 * width, values + 8 * seats
        if parked.depth:
            back_up(worker, 0, worker.cursor.scores, 1)
            worker.simulations += 1
    batch.top = batch.start
    return 0


def _all_within(numbers: Array[float], count: int, lowest: float) -> bool:
    within = True
    for index in range(count):
        within &= (numbers[index] >= lowest) & (numbers[index] < 1e300)
    return within


def _read_values(worker: Worker, values: Array[float], seats: int) -> None:
    search, scores, mover = worker.search, worker.cursor.scores, view(TreeNode, worker.leaf).player
    low, high = search.lowest, search.highest
    if search.zero_sum:
        high = -low if -low < high else high
        low = -high
    for seat in range(search.players):
        if seats == search.players:
            value = (values[seat] - values[1 - seat]) / 2 if search.zero_sum else values[seat]
        else:
            value = values[0] if seat == mover else low + high - values[0]
        scores[seat] = low if value < low else high if value > high else value
    accept_scores(worker)


def _value_leaf(worker: Worker, priors: Array[float]) -> None:
    search, node = worker.search, view(TreeNode, worker.leaf)
    lock_node(search, node)
    for index in range(node.listed):
        words = words_of(edge_at(node, index))
        words[search.prior_word] = priors[int(words[search.prior_word])]
    settle_priors(search, node)
    node.weight += 1
    for seat in range(search.players):
        totals_of(node)[seat] += worker.cursor.scores[seat]
    node.waiting = 0
    unlock_node(search, node)


def abandon(batch: Batch) -> None:
    """Take back the simulations that are still parked. Their nodes will be asked for again."""
    address = batch.start
    while address < batch.top:
        parked = view(Parked, address)
        address, search = _resume(parked), parked.worker.search
        withdraw(parked.worker, 0)
        if parked.leaf:
            lock_node(search, view(TreeNode, parked.leaf))
            view(TreeNode, parked.leaf).waiting = UNVALUED
            unlock_node(search, view(TreeNode, parked.leaf))
    batch.top = batch.start
