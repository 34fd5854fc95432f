"""What the threads of a search share, and what each has to itself."""

import ctypes
import enum

from playout.contract.cursor import Cursor
from playout.engine.tree.nodes import LOCK_OFFSET, TreeNode
from playout.native.primitives import lock, unlock
from playout.native.structs import Array, Struct, address_of, struct, view


class Rule(enum.IntEnum):
    UCT = 0
    PUCT = 1
    GUMBEL = 2


@struct
class RootDraws(Struct):
    """What PUCT's noise or Gumbel's rule has drawn for the root's edges. Written under the root's lock."""

    rng: int
    seed: int
    ready: int
    budget: int  # Gumbel: the simulations of this call, and how many have been given out
    given: int
    weights: Array[float]  # PUCT: noisy priors. Gumbel: a draw plus the logit
    counts: Array[int]  # Gumbel: the simulations given to each
    values: Array[float]


@struct
class Search(Struct):
    """Python sets these between searches. Threads write only `lows` and `highs`, under `lock`."""

    lock: int
    root: TreeNode
    players: int
    threaded: int  # other simulations may be under way: on other threads, or in a batch
    rule: int
    exploration: float  # c of the UCT formula, in the game's unit or, if `adaptive`, in score ranges
    adaptive: int
    lowest: float  # no valid score lies outside these
    highest: float
    lows: Array[float]  # for each seat, the extreme scores declared or seen so far
    highs: Array[float]
    terms: int  # address of the table in `terms.py`
    zero_sum: int
    solves: int
    table: int  # address of the transposition table's shards, or 0
    revalues: int  # a node's value follows from its edges; see `values.py`
    guided: int  # RAVE or a prior chooses among the untried moves too
    equivalence: float  # RAVE: the visits at which a move's own mean counts as much as the other
    noise: float  # PUCT: the share of noise in the root's priors, and its concentration
    alpha: float
    considered: int  # Gumbel: the moves in the first round
    draws: RootDraws
    evaluates: int  # see `batch.py`
    has_priors: int
    label_mask: int  # the bits of a move's code that are the same in every position
    edge_words: int  # the size of an edge, and where its extra words start; 0 for those it lacks
    seat_words: int  # a total for each seat, unless the chooser's tells them all
    rave_words: int  # a total and a count
    prior_word: int  # the factor by which the prior scales exploration
    odds_word: int  # an outcome's probability; in a redrawn game, a move's availability or its regret
    redraws: int  # see `redraw.py`
    position_bytes: int  # what a plain game's position takes outside the arena


@struct
class Arena(Struct):
    """Memory handed out front to back from a chain of chunks, and given back only as a whole."""

    top: int
    end: int
    chunks: int  # the newest; each starts with the address of the one before
    used: int
    limit: int  # a search pauses to prune when `used` passes this
    largest_chunk: int


@struct
class Step(Struct):
    node: TreeNode
    edge: int  # an index, since a node's edges move when more are listed
    pending: int  # the virtual loss that this step put on the edge: 1 or 0
    odds: float  # the probability with which a part of a joint move was drawn
    rivals: int  # and what the other seats chose; see `regret.py`


@struct
class Worker(Struct):
    search: Search
    cursor: Cursor
    arena: Arena
    path: int  # address of the steps from the root
    depth: int
    leaf: int  # address of the node at the path's end; 0 while that position has none
    fresh: int  # the last edge had never been taken, so its position is to be played out
    in_burst: int
    sums: Array[float]  # scores of a burst, by seat
    values: Array[float]  # by seat, of the node that a backup has just left
    marks: Array[int]  # RAVE's record of who played what
    codes: Array[int]  # room for a hash set of moves
    simulations: int  # finished so far
    goal: int  # with an evaluator, what `simulations` is to reach


STEP_BYTES = ctypes.sizeof(Step)


def step_at(worker: Worker, depth: int) -> Step:
    return view(Step, worker.path + depth * STEP_BYTES)


def lock_node(search: Search, node: TreeNode) -> None:
    if search.threaded:
        lock(address_of(node) + LOCK_OFFSET)


def unlock_node(search: Search, node: TreeNode) -> None:
    if search.threaded:
        unlock(address_of(node) + LOCK_OFFSET)
