"""Where the engine meets a game: one thread's line of play, and the two calls that follow it."""

import enum
import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NoReturn

from playout.contract.features import Features
from playout.contract.game import Game
from playout.contract.objective import Objective
from playout.contract.solutions import Solution
from playout.contract.validation import LONGEST_GAME, MOST_MOVES, MOST_PLAYERS, Traits
from playout.native.rng import RngState
from playout.native.structs import Array, Struct, struct
from playout.native.workspace import Floorplan, Workspace

OVER = 255  # `player` of a finished game
BACK_TO_START = 2  # as `wants_root`: the first root is to be the root again
TURN_SHIFT = 8  # an entry of `movers` is a seat, with the `Turn` above it


class Fault(enum.IntEnum):
    NONE = 0
    RULES = 1  # the game raised, or broke its contract
    ENDLESS = 2
    MEMORY = 3
    WIDE = 4  # too many different moves have turned up at one node


@struct
class Cursor(Struct):
    """The engine appends moves to `trail`, then makes one of the two calls. Either returns 0 on failure.

    `describe` reports the position at the trail's end: `turn` and `player`, with `moves` or else `scores`.
    `play_out` plays on at random and reports `scores`; `player` is OVER if it had no move to make.
    It appends the playout's moves to the trail.
    To the engine a move is an opaque 64-bit code. A joint move is one entry for each seat, from `seat` on.
    """

    describe: int
    describe_argument: int
    play_out: int
    play_out_argument: int
    rng: RngState
    trail: Array[int]
    movers: Array[int]  # who made each move of the trail
    length: int
    played: int  # how much of the trail `state` has seen; the engine sets -1 when it starts a new trail
    turn: int
    player: int  # 0 where chance moves
    players: int
    moves: Array[int]
    count: int
    scores: Array[float]
    probabilities: Array[float]  # beside `moves`, where chance moves
    priors: Array[float]  # beside `moves`, unless `skips_priors`
    skips_priors: int
    indices: Array[float]  # beside `moves`, for an evaluator
    observations: Array[int]  # by seat, if `wants_observations`: codes that are never 0
    wants_observations: int
    observes_end: int  # a finished game reports `observations` too
    key: int  # of the position described, if `wants_key`; never 0
    wants_key: int
    wants_trail: int  # a plain game need append the playout's moves only for RAVE
    off_trail: int  # how many of those moves it has left out
    wants_root: int  # self-play: `describe` is only to make the trail's end the root
    wants_sample: int  # without it, a sampled position is described with no move
    features: int  # where `describe` writes the features of a choice, and how many; or 0
    feature_count: int
    valued_player: int  # with an evaluator: who is to move, even at the horizon
    has_gains: int  # the evaluator values only the rewards to come, and `scores` has those so far
    value_weight: float  # what the discounts leave of that value
    inputs: int  # with a learned model: the address of its `Inputs`
    position_bytes: int  # what a position of the tree takes on the game's side
    keep: int  # a third call, or 0. It keeps the position described as a particle of the next belief
    keep_argument: int
    seat: int  # whose search it is
    luck: RngState  # for `resample` and `self.rng`. Apart from `rng`, so that a trail can be played again
    luck_seed: int  # where `luck` starts with each trail
    fault: int
    playout_length: int  # the trail's length and the generator's state when the playout began
    playout_rng: int
    root: int  # compiled games: the packed root position and its size, and this thread's context
    state_bytes: int
    state: int
    choices: Array[int]  # compiled games: by seat, the `chosen` parts of a joint move
    chosen: int
    discount: float  # compiled games: an `Objective`, and the trail's `Tally`
    horizon: int
    steps: int
    moved: int
    weight: float
    offsets: Array[float]
    best_score: float  # of the best solution
    best_trail: Array[int]  # compiled games: its moves, and the generator's state if `rollout` ended it
    best_length: int
    best_rng: int
    best_luck: int
    keeps_luck: int  # compiled games: a trail is being played again, so `luck_seed` is not to be drawn anew
    trails: int  # how many trails have been started
    past: Array[int]  # compiled games with a belief; see `cursors/compiled/past.py`
    past_length: int
    particles: int
    particle_count: int


@functools.cache
def _floorplan(state_bytes: int) -> Floorplan[Cursor]:
    zeroed = {"rng": 8, "luck": 8, "state": state_bytes}
    zeroed |= dict.fromkeys(("scores", "choices", "offsets", "observations"), 8 * MOST_PLAYERS)
    scratch = dict.fromkeys(("moves", "probabilities", "priors", "indices"), 8 * (MOST_MOVES + 1))
    scratch |= dict.fromkeys(("trail", "movers", "best_trail"), 8 * (LONGEST_GAME + 2))
    return Floorplan(Cursor, zeroed, scratch)


class Walker:
    """Owns a cursor and its buffers. Each thread of a search has one."""

    def __init__(self, rules: "Rules", seed: int, state_bytes: int = 0) -> None:
        self._workspace = Workspace(_floorplan(state_bytes))
        cursor = self.cursor = self._workspace.record
        cursor.players, cursor.best_score = rules.traits.players, -math.inf
        cursor.seat, cursor.discount, cursor.horizon = rules.objective
        cursor.feature_count = math.prod(rules.features.shape) if rules.features else 0
        cursor.rng.state, cursor.state_bytes = seed, state_bytes
        cursor.has_gains = rules.traits.running_score and rules.objective.tally(rules.traits) is not None
        cursor.position_bytes = rules.position_bytes()

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        """Give playouts that may be slow a test for giving up with `Halted`."""


class Halted(BaseException):
    """Ends a playout in the interpreter early, because the search has been told to stop."""


class Rules(ABC):
    """A game as a tree sees it: a root position, and the meaning of the move codes below it."""

    in_interpreter: bool
    is_threaded = False  # several walkers may be at work
    label_mask = -1  # the bits of a code that name its move in any position
    traits: Traits
    objective: Objective
    features: Features | None = None  # for an evaluator
    root: Game
    particle_count = 0  # of its belief, of which `root` is one; 0 without a belief

    @abstractmethod
    def walker(self, seed: int) -> Walker: ...

    @abstractmethod
    def move(self, code: int) -> Any:
        """The game's own form of a move."""

    @abstractmethod
    def root_moves(self) -> list[tuple[int, Any]]:
        """The root's legal moves or outcomes, with their codes.

        Of a joint move these are the searching seat's choices. Sampled moves are not listed.
        """

    @abstractmethod
    def encode(self, move: Any) -> int:
        """The code of a sampled move at the root, or of any move in a redrawn game."""

    def codes_of(self, moves: Iterable[Any]) -> list[int]:
        """The codes of all the moves of one position."""
        return [*map(self.encode, moves)]

    def interpreted(self) -> tuple[int, float]:
        """How many simulations of a compiled game have needed the interpreter so far, and for how long."""
        return 0, 0.0

    def ways_out(self) -> list[str]:
        """The lines of a compiled game that are known to need the interpreter."""
        return []

    def warn_if_slowed(self, share: float, seconds: float, total_seconds: float) -> None:  # noqa: B027
        """Called after a search in which `share` of the simulations needed the interpreter."""

    @abstractmethod
    def states(self, line: Sequence[int]) -> list[Game]:
        """The root, and the position after each move of a line in the tree. They must not be changed.

        Not for redrawn games, whose lines `example_states` follows.
        """

    @abstractmethod
    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        """The moves of the walker's latest playout, which began `depth` moves below the root."""

    @abstractmethod
    def after(self, code: int | None) -> "Rules":
        """The rules for a copy of the tree, one root move later or none. Codes keep their meaning."""

    @abstractmethod
    def at(self, state: Game, objective: Objective) -> "Rules":
        """The rules for a later position. In a redrawn game, codes keep their meaning."""

    def best(self, walker: Walker, than: float) -> Solution | None:
        """The walker's best solution, if it scores more `than` that."""
        return None

    def for_whole_lines(self) -> "Rules":
        """The same game for the optimiser: a move has one code everywhere, and no position is kept."""
        return self

    def observation_code(self, observation: Any) -> int:
        """An observation's code, as the cursor reports it. Only redrawn games have these."""
        raise NotImplementedError

    def with_particles(
        self, walker: Walker, codes: Sequence[int], movers: Sequence[int], seeds: dict[int, int]
    ) -> "Rules":
        """The rules one move later, with some of the particles that a walker has found.

        `seeds` has each one's `luck_seed`, under its place in the order of finding.
        """
        raise NotImplementedError

    def own_moves(self) -> dict[int, list[Any]]:
        """The moves that a saved tree has to hold, since the game cannot name them from their codes."""
        return {}

    def adopt_moves(self, moves: dict[int, list[Any]]) -> None:  # noqa: B027
        """Take back what `own_moves` gave."""

    def position_bytes(self) -> int:
        """The memory that each position of the tree takes on the game's side."""
        return 0

    def keep_only(self, codes: Callable[[], Collection[int]]) -> None:  # noqa: B027
        """Forget what no longer belongs to the tree. `codes()` has one move of each node that is left."""

    def drop_calls(self) -> None:  # noqa: B027
        """Cancel a costly game's calls that are under way, where that is possible."""

    def verify(self) -> None:  # noqa: B027
        """Raise if searching has been seen to disturb the root position."""

    @abstractmethod
    def explain(self, walker: Walker) -> NoReturn:
        """Raise the error behind the cursor's fault."""
