"""What the threads of a search share, and what each has to itself."""

import ctypes
import enum

from playout.contract.cursor import Cursor
from playout.contract.traits import MOST_PLAYERS
from playout.engine.tree.nodes import LOCK_OFFSET, TreeNode
from playout.native.primitives import lock, unlock
from playout.native.structs import Array, Struct, address_of, floats_at, struct, view

DRAWS_SALT = 0x2545F4914F6CDD1D  # keeps the draws for the root apart from the search's own


@struct
class RootDraws(Struct):
    """The random numbers that a rule has drawn for the root's edges. Written under the root's lock."""

    rng: int  # comes first, so that the record can be viewed as an `RngState`
    seed: int  # where `rng` begins
    room: int  # the length of the three arrays
    drawn: int  # how many edges have a number; 0 until the first simulation
    budget: int  # the simulations that this search may run
    given: int  # how many of them have been given to an edge
    numbers: Array[float]  # by edge: PUCT's Dirichlet noise, or Gumbel's draw plus the prior's logit
    counts: Array[int]  # by edge: the simulations given to it
    values: Array[float]  # by edge: scratch space, and after a search the policy


@struct
class Search(Struct):
    """The settings that all threads share.

    Python sets them between searches. Threads write only `lows`, `highs` and `foresees`, under `lock`.
    """

    lock: int  # comes first, so that the record's address is the lock's
    root: TreeNode
    others_root: int  # address of the tree in which the other seats choose; see `other_seats.py`
    players: int
    threaded: int  # other simulations may be under way: on other threads, or in a batch
    shortest_burst: int  # in simulations; both are 1 in a search without bursts. See `bursts.py`
    longest_burst: int
    foresees: int  # see `foresight.py`
    exploration: float  # the rule's c, in the unit of the game's scores
    adaptive: int  # `exploration` is instead a multiple of the range of the scores
    revisits: int  # a share of the visits goes to the least visited move; see `exploration.py`
    lowest: float  # no valid score lies outside these
    highest: float
    lows: Array[float]  # for each seat, the extreme scores declared or seen so far
    highs: Array[float]
    target: float  # a solution with this score ends the search
    formulas: int  # address of the table in `formula_table.py`
    zero_sum: int  # two seats with opposite scores, so an edge needs only one total
    solves: int  # proofs are passed up; see `solver.py`
    table: int  # address of the transposition table's shards, or 0
    shard_mask: int  # one less than their count
    revalues: int  # an edge's value is that of its child; see `values.py`
    leans_to_best: int  # a node's value tends to that of its best move; see `values.py`
    plays_out_cycles: int  # a line that returns to an earlier node is valued by a playout alone
    settings: int  # address of the rule's own options
    draws: RootDraws
    is_redrawn: int  # these three repeat the `Variant`, for the code that serves all variants
    is_evaluated: int
    lists_all: int
    label_mask: int  # the bits of a move's code that are the same in every position
    # The size of an edge in words, and then the index of each extra word in it; 0 for one that it lacks.
    edge_words: int
    seat_words: int  # a total for each seat; not needed with one player or zero sum
    rule_words: int  # the selection rule's own
    rule_words_end: int  # the first after them
    prior_word: int  # the prior as the rule uses it. While a node waits for an evaluator, the move's index
    weight_word: int  # the prior as it was given, where the moves that share it may change
    minimax_words: int  # see `lookahead.py`
    spread_word: int  # the sum of the squares by which its results have missed its mean; see `spread.py`
    # No node needs two of these, so they share one word.
    probability_word: int  # of a chance outcome
    availability_word: int  # the visits of its node at which the move was legal
    regret_word: int  # of a seat's part of a joint move; see `regret.py`


@struct
class Arena(Struct):
    """Memory handed out front to back from a chain of chunks, and given back only as a whole."""

    top: int  # the free part of the newest chunk runs from `top` to `end`
    end: int
    chunks: int  # the newest; each starts with the address of the one before
    used: int  # bytes, including those that a plain game's positions take in Python
    limit: int  # a search pauses to prune when `used` passes this
    largest_chunk: int


@struct
class Step(Struct):
    """One edge of a simulation's path."""

    node: TreeNode
    edge: int  # an index, since a node's edges move when more are listed
    pending: int  # the virtual loss that this step put on the edge: 1 or 0
    is_aside: int  # it is in the other seats' tree; see `other_seats.py`
    odds: float  # the probability with which a part of a joint move was drawn
    rivals: int  # a small hash of the joint move's other parts; see `regret.py`
    deferred: int  # in a burst, the address of what the rule has yet to report to the node; see `rave.py`


@struct
class Burst(Struct):
    """Simulations that start below the root; see `bursts.py`. Their scores' sums follow it in memory."""

    depth: int  # the steps of the path that they share
    node: TreeNode  # where those steps lead
    start: int  # the worker's count of simulations before the first of them
    end: int  # and after the last


class Found(enum.IntEnum):
    """What a phase has found at the path's end. Only `FAULT` is false."""

    FAULT = 0  # the cursor says which
    NODE = 1  # `Worker.leaf`, from which selection goes on
    VALUED_NODE = 2  # likewise, but it is proven, or awaits an evaluator
    NEW_POSITION = 3  # the last edge had never been taken
    OLD_POSITION = 4  # it had, but its position has no node
    CYCLE = 5  # the last edge has led back to `Worker.leaf`, which is on the path


@struct
class Worker(Struct):
    """One thread's simulation under way, and its scratch space. No other thread writes to it."""

    search: Search
    cursor: Cursor
    arena: Arena
    path: int  # address of the steps from the root
    depth: int  # the number of steps
    leaf: int  # address of the node at the path's end; 0 while that position has none
    joint: int  # a hash of what the searcher has seen of the latest move, where its node does not say; or 0
    own_part: int  # the searcher's part of the latest joint move
    is_apart: int  # the other seats choose in a tree of their own; see `other_seats.py`
    is_guessing: int  # seats have secret moves to outguess; see `uct.blurred`
    view: int  # the searcher's, if the sequel node at the path's end is to branch on it; or 0
    needs_view: int  # a veiled move has been made since the searcher last chose; see `secrets.py`
    first_depth: int  # where the simulation began, which in a burst is below the root
    bursts: int  # address of the bursts under way, the outermost first
    values: Array[float]  # by seat, what a backup passes on to the next node up
    spare: Array[float]  # scratch space: two numbers for each seat
    marks: Array[int]  # for the selection rule's own use
    codes: Array[int]  # room for a hash set of moves, or for the edge of each legal move
    histories: int  # address of a `History` for each seat; see `other_seats.py`
    model: int  # with a learned model, the address of this thread's `Activations`
    simulations: int  # finished so far
    moves: int  # played in them
    goal: int  # with an evaluator or many trees, what `simulations` is to reach


STEP_BYTES = ctypes.sizeof(Step)
MOST_BURSTS = 16  # inside each other
_SUMS_OFFSET = ctypes.sizeof(Burst)
BURST_BYTES = _SUMS_OFFSET + 8 * MOST_PLAYERS


def step_at(worker: Worker, depth: int) -> Step:
    return view(Step, worker.path + depth * STEP_BYTES)


def burst_at(worker: Worker, level: int) -> Burst:
    return view(Burst, worker.bursts + level * BURST_BYTES)


def sums_of(burst: Burst) -> Array[float]:
    return floats_at(address_of(burst) + _SUMS_OFFSET)


def lock_node(search: Search, node: TreeNode) -> None:
    if search.threaded:
        lock(address_of(node) + LOCK_OFFSET)


def unlock_node(search: Search, node: TreeNode) -> None:
    if search.threaded:
        unlock(address_of(node) + LOCK_OFFSET)
