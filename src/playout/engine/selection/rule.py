"""What a selection rule is made of, and how it sees the moves that it may choose among."""

from collections.abc import Callable
from dataclasses import dataclass

from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.state import Search, Worker
from playout.native.primitives import in_line
from playout.native.rng import draw_fraction
from playout.native.structs import Struct, struct


@dataclass(frozen=True)
class Candidates:
    """Which moves a rule may choose among. It is a compile-time constant, so testing it is free."""

    vary: bool  # only the cursor's moves are legal this time; `worker.codes` has the index of each one's edge
    have_priors: bool  # the edges have a `prior_word`


@in_line
def count_candidates(worker: Worker, node: TreeNode, candidates: Candidates) -> int:
    return worker.cursor.count if candidates.vary else node.tried


@in_line
def edge_index(worker: Worker, place: int, candidates: Candidates) -> int:
    return worker.codes[place] if candidates.vary else place


@in_line
def break_tie(worker: Worker, rank: float, candidates: Candidates) -> float:
    """Among untried moves of equal rank, any may come first. A fixed list of edges is shuffled already."""
    return rank * (1 + 1e-6 * draw_fraction(worker.cursor.rng)) if candidates.vary else rank


@struct
class Terms(Struct):
    """For the viewer: a move's score is `mean + later_share * (later_mean - mean) + exploration`."""

    move: int
    exploration: float
    prior: float  # as it enters the exploration term
    parent_visits: float  # the N of that term
    constant: float  # its c
    later_visits: float  # RAVE's
    later_mean: float  # RAVE's, or Lookahead's minimax value
    later_share: float


@dataclass(frozen=True)
class RootPlan:
    """For a rule that splits the whole budget among the root's moves."""

    begins_round: Callable[[Search], bool]  # the next choice needs the results of all before it
    take_back: Callable[[Search, int], None]  # the simulation given to this edge was not made
    conclude: Callable[[Search], int]  # leaves the policy in `draws.values`, and gives the edge to play


@dataclass(frozen=True)
class Branching:
    """For a rule that decides by itself when a node of sampled moves asks for one more."""

    wants_sample: Callable[[Worker, TreeNode], bool]  # is called with the node unlocked
    declines_repeat: Callable[[Worker, TreeNode, int], bool]  # this edge was sampled again: decide anew?


@dataclass(frozen=True)
class Deferring:
    """For a rule whose `learn` saves up what a burst teaches the nodes above it. Each is given a depth."""

    begin: Callable[[Worker, int], None] | None
    end: Callable[[Worker, int], None]  # is called from the burst upwards


@dataclass(frozen=True, eq=False)
class Rule:
    """A selection rule, whose functions are compiled into the search.

    `choose` is called with the node locked, except in a burst. `learn` takes the locks that it needs.
    """

    options: type  # the frozen dataclass that users pass as `selection=`
    exploration: float  # the default c, as a share of the range of the scores
    choose: Callable[[Worker, TreeNode, Candidates], int]  # gives the index of an edge
    weigh_priors: Callable[[Worker, TreeNode, Candidates], None]  # rewrites the weights in `prior_word`
    explain: Callable[[Search, TreeNode, int, Terms], None]  # fills in the rest of an edge's terms
    settings: type[Struct] | None = None  # these fields of the options lie at `search.settings`
    edge_words: int = 0  # its own, from `search.rule_words` on: pairs of a total of scores and a count
    worker_words: int = 0  # of its own, in `worker.marks`
    needs_priors: bool = False  # if the game has none, it gets uniform ones
    learn: Callable[[Worker, int], None] | None = None  # is shown each simulation, and what it has `Found`
    looks_ahead: bool = False  # a model values all moves of a new node; see `children.py`
    root_plan: RootPlan | None = None
    branching: Branching | None = None
    allows_bursts: bool = False  # `choose` only reads, so it can run without the lock; see `bursts.py`
    deferring: Deferring | None = None
    allows_foresight: bool = False  # `choose` reads nothing but the node and `c`; see `foresight.py`

    @property
    def reads_playouts(self) -> bool:
        return self.learn is not None and not self.looks_ahead
