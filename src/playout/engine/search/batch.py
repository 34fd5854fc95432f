"""Leaves that an evaluator values together, in place of playouts.

A simulation that reaches a new node is parked, with its virtual loss, until the batch has been valued.
The leaves may come from many trees.
"""

import ctypes

from playout.contract.cursor import OVER, Fault
from playout.contract.traits import MOST_PLAYERS
from playout.contract.validation import LONGEST_GAME, Turn
from playout.engine.search.backup import credit_path, withdraw
from playout.engine.search.loop import is_settled, select_and_expand
from playout.engine.search.path import accept_scores, describe, start_from
from playout.engine.search.priors import LEAST_WEIGHT
from playout.engine.search.select import match_moves
from playout.engine.search.variant import Variant
from playout.engine.tree.nodes import QUEUED, UNVALUED, TreeNode, edge_at, totals_of, words_of
from playout.engine.tree.state import STEP_BYTES, Found, Search, Worker, lock_node, step_at, unlock_node
from playout.engine.tree.values import appraise_under_lock
from playout.engine.tuning import COLLISIONS_PER_SIMULATION
from playout.native.primitives import copy_bytes, out_of_line
from playout.native.structs import Array, Struct, address_of, floats_at, struct, view

# What `finish` can find wrong with an answer.
BAD_PRIOR, BAD_VALUE, TOO_FEW_PRIORS = 1, 2, 3
_HUGE = 1e300  # a number of this size counts as infinite


@struct
class Parked(Struct):
    """A simulation that waits. In memory it is followed by each seat's rewards so far, then its steps."""

    worker: Worker
    has_row: int  # in the features. If not, it collided, and only its virtual loss is of use
    leaf: int  # 0 for a position at the horizon, or one whose node another path is valuing
    depth: int  # the number of its steps
    player: int  # the seat to move at the leaf
    weight: float  # of the evaluator's value, after the discounts


@struct
class Batch(Struct):
    each: int  # the most simulations that one tree may run for a batch
    rows: int  # of features, one for each leaf gathered so far
    busy: int  # some tree had work to do
    features: int  # address of the first row
    row_bytes: int
    start: int  # the parked paths lie from `start` to `top`, and have room up to `end`
    top: int
    end: int
    needed: int  # the priors that a row must have, for its highest move index
    priors: int  # address of the evaluator's answer: `width` priors for each row
    width: int
    values: int  # and `seats` values for each row
    seats: int


PARKED_BYTES = ctypes.sizeof(Parked)
LONGEST_PARKED = PARKED_BYTES + 8 * MOST_PLAYERS + STEP_BYTES * (LONGEST_GAME + 4)


def begin_batch(batch: Batch) -> None:
    batch.rows, batch.busy, batch.top, batch.needed = 0, 0, batch.start, 0


def gather(batch: Batch, worker: Worker, variant: Variant) -> bool:
    """Fill the batch from one tree. False after a fault."""
    begin_batch(batch)
    worker.cursor.fault = Fault.NONE
    if not (is_sound := gather_from(batch, worker, variant)):
        withdraw(worker, 0)
    return is_sound


@out_of_line
def gather_from(batch: Batch, worker: Worker, variant: Variant) -> bool:
    """Add the leaves of a tree that is short of its `goal`. False after a fault."""
    search, cursor, plan = worker.search, worker.cursor, variant.rule.root_plan
    wanted = min(worker.goal - worker.simulations, batch.each)
    first_row, collisions, in_rounds = batch.rows, 0, search.root.turn == Turn.CHOICE
    while wanted > 0 and not is_settled(worker) and batch.top + LONGEST_PARKED <= batch.end:
        if plan is not None and in_rounds and batch.rows > first_row and plan.begins_round(search):
            break
        batch.busy = 1
        start_from(worker, 0, address_of(search.root))
        # A redrawn game is described at every step, and only the last needs features.
        cursor.evaluation.row = 0 if variant.is_redrawn else _next_row(batch)
        if not (found := select_and_expand(worker, variant)):
            return False
        if _has_known_value(worker, found):
            _back_up_known(worker, found, variant)
        elif _needs_row(worker, variant):
            if not _park_for_value(batch, worker, variant):
                return False
        else:
            collisions += 1
            _park(batch, worker)
            if plan is not None and in_rounds:
                if worker.depth and search.draws.drawn:
                    plan.take_back(search, step_at(worker, 0).edge)
                break
            if not worker.depth or collisions > COLLISIONS_PER_SIMULATION * batch.each:
                break
            continue
        wanted = wanted - 1 if cursor.length else 0  # nothing can be chosen until the root has its priors
    return True


def _next_row(batch: Batch) -> int:
    return batch.features + batch.rows * batch.row_bytes


def _has_known_value(worker: Worker, found: int) -> bool:
    """The leaf is proven, the game is over, or the path has come round to a node on it."""
    if found == Found.VALUED_NODE:
        return view(TreeNode, worker.leaf).proven != 0
    return found == Found.CYCLE or (worker.cursor.player == OVER and worker.cursor.turn != Turn.CUT_OFF)


def _needs_row(worker: Worker, variant: Variant) -> bool:
    """Whether the leaf goes to the evaluator. If another path has claimed it, that depends on luck."""
    if not worker.leaf or _claim(worker.search, view(TreeNode, worker.leaf)):
        return True
    for depth in range(worker.depth):
        # Dropping a draw would favour the outcomes that need no evaluator, such as the game's end.
        if variant.is_redrawn or step_at(worker, depth).node.turn == Turn.CHANCE:
            worker.leaf = 0
            return True
    return False


def _back_up_known(worker: Worker, found: int, variant: Variant) -> None:
    search, scores = worker.search, worker.cursor.scores
    if worker.leaf:
        for seat in range(search.players):
            scores[seat] = (search.lowest + search.highest) / 2
        appraise_under_lock(search, worker.leaf, scores)
    credit_path(worker, 0, found, scores, 1, variant)
    worker.simulations += 1


def _claim(search: Search, node: TreeNode) -> bool:
    """Mark a leaf as queued for the evaluator. False if another path has done so."""
    lock_node(search, node)
    is_free = node.waiting == UNVALUED
    node.waiting = QUEUED if is_free else node.waiting
    unlock_node(search, node)
    return is_free


def _park(batch: Batch, worker: Worker) -> Parked:
    parked = view(Parked, batch.top)
    parked.worker, parked.has_row, parked.leaf, parked.depth = worker, False, worker.leaf, worker.depth
    copy_bytes(_path_of(parked), worker.path, STEP_BYTES * worker.depth)
    batch.top = _path_of(parked) + STEP_BYTES * worker.depth
    return parked


def _gains_of(parked: Parked) -> Array[float]:
    return floats_at(address_of(parked) + PARKED_BYTES)


def _path_of(parked: Parked) -> int:
    return address_of(parked) + PARKED_BYTES + 8 * parked.worker.search.players


def _park_for_value(batch: Batch, worker: Worker, variant: Variant) -> bool:
    """Park the path, and write its leaf's features to the next row. False after a fault."""
    cursor, parked = worker.cursor, _park(batch, worker)
    # From here on a fault leaves the path to `abandon`.
    parked.has_row, worker.depth, cursor.evaluation.row = True, 0, _next_row(batch)
    batch.rows += 1
    if (variant.is_redrawn or cursor.played != cursor.length) and not describe(worker):
        return False
    parked.player, parked.weight = cursor.evaluation.player, cursor.evaluation.weight
    for seat in range(cursor.players):
        _gains_of(parked)[seat] = cursor.scores[seat] if cursor.evaluation.has_gains else 0.0
    node = view(TreeNode, worker.leaf)
    if not worker.leaf or node.turn != Turn.CHOICE:
        return True
    if variant.is_redrawn and not _list_indices(worker, node):
        return False
    for index in range(node.tried):
        needed = int(words_of(edge_at(node, index))[worker.search.prior_word]) + 1
        batch.needed = max(batch.needed, needed)
    return True


def _list_indices(worker: Worker, node: TreeNode) -> bool:
    """Put each legal move's `move_index` in its edge's `prior_word`, where `_value_leaf` looks for it."""
    lock_node(worker.search, node)
    is_matched = match_moves(worker, node)
    if is_matched:
        for place in range(worker.cursor.count):
            edge = edge_at(node, worker.codes[place])
            words_of(edge)[worker.search.prior_word] = worker.cursor.priors[place]
    unlock_node(worker.search, node)
    return is_matched


def _resume(parked: Parked) -> int:
    """Put a path back into its worker. Returns the address of the next one."""
    worker, size = parked.worker, STEP_BYTES * parked.depth
    copy_bytes(worker.path, _path_of(parked), size)
    worker.depth, worker.leaf = parked.depth, parked.leaf
    return _path_of(parked) + size


def finish(batch: Batch, variant: Variant) -> int:
    """Back up the evaluator's answer. Returns what is wrong with it, or 0."""
    priors, width, values, seats = batch.priors, batch.width, batch.values, batch.seats
    if width < batch.needed:
        return TOO_FEW_PRIORS
    if not _all_within(floats_at(priors), batch.rows * width, 0.0):
        return BAD_PRIOR
    if not _all_within(floats_at(values), batch.rows * seats, -_HUGE):
        return BAD_VALUE
    address = batch.start
    while address < batch.top:
        parked = view(Parked, address)
        address, worker = _resume(parked), parked.worker
        if not parked.has_row:
            withdraw(worker, 0)
            continue
        _read_values(parked, floats_at(values), seats)
        if parked.leaf:
            _value_leaf(worker, floats_at(priors), variant)
        priors, values = priors + 8 * width, values + 8 * seats
        if parked.depth:
            credit_path(worker, 0, Found.NEW_POSITION, worker.cursor.scores, 1, variant)
            worker.simulations += 1
    batch.top = batch.start
    return 0


def _all_within(numbers: Array[float], count: int, lowest: float) -> bool:
    within = True
    for index in range(count):
        within &= (numbers[index] >= lowest) & (numbers[index] < _HUGE)
    return within


def _read_values(parked: Parked, values: Array[float], seats: int) -> None:
    """Turn the evaluator's values into a score for each seat, clipped to the game's range.

    A single value is from the view of the player to move, and is mirrored for the opponent.
    """
    worker = parked.worker
    search, low, high = worker.search, worker.search.lowest, worker.search.highest
    if search.zero_sum:
        high = min(high, -low)
        low = -high
    mirror = 0.0 if worker.cursor.evaluation.has_gains else low + high
    for seat in range(search.players):
        if seats == search.players:
            value = (values[seat] - values[1 - seat]) / 2 if search.zero_sum else values[seat]
        else:
            value = values[0] if seat == parked.player else mirror - values[0]
        if worker.cursor.evaluation.has_gains:
            value = _gains_of(parked)[seat] + parked.weight * value
        worker.cursor.scores[seat] = max(min(value, high), low)
    accept_scores(worker)


def _value_leaf(worker: Worker, priors: Array[float], variant: Variant) -> None:
    """Give the leaf its priors and its first value, which opens it to selection."""
    search, node = worker.search, view(TreeNode, worker.leaf)
    lock_node(search, node)
    for index in range(node.tried):
        words = words_of(edge_at(node, index))
        weight = words[search.prior_word] = priors[int(words[search.prior_word])]
        if variant.is_redrawn:
            words[search.weight_word] = max(LEAST_WEIGHT, weight)
    if node.tried and not variant.is_redrawn:
        variant.rule.weigh_priors(worker, node, variant.fixed)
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
        if parked.has_row and parked.leaf:
            lock_node(search, view(TreeNode, parked.leaf))
            view(TreeNode, parked.leaf).waiting = UNVALUED
            unlock_node(search, view(TreeNode, parked.leaf))
    batch.top = batch.start
