"""Where the engine meets a game: one thread's line of play, and the calls that follow it."""

import array
import contextlib
import ctypes
import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

from playout.contract.features import Features
from playout.contract.game import Game
from playout.contract.lines import keys_of, positions_along
from playout.contract.objective import Objective
from playout.contract.solutions import Sighting, Solution, moves_of_root
from playout.contract.traits import MOST_PLAYERS, Traits
from playout.contract.validation import LONGEST_GAME, MOST_MOVES
from playout.native.primitives import call, wrapping
from playout.native.rng import RngState
from playout.native.structs import Array, S, Struct, struct
from playout.native.workspace import Floorplan, Workspace

OVER = 255  # `player` of a finished game
ALL_SEEING = -1  # a `viewer` for whom nothing is redrawn
FROM_SAVED = -2  # a value of `played`; see `branch_off`
TURN_SHIFT = 8  # an entry of `movers` is a seat, with the `Turn` above it
WAYPOINT_BYTES = 256 << 10


class Call(enum.IntEnum):
    """What the engine may ask of a game. Each call begins by playing the trail to its end."""

    DESCRIBE = 0  # report `turn` and `player`, with `moves` or else `scores`
    PLAY_OUT = 1  # play on, and report `scores`. `player` is OVER if there was no move to make
    MOVE_ROOT = 2  # self-play: this position becomes the root
    RESET_ROOT = 3  # self-play: the first root is the root again
    KEEP = 4  # the position just described is a particle of the next belief. A game may lack this call
    VIEW = 5  # a game with `resample` reports the `view` of `viewer`, and stays as it is


class Fault(enum.IntEnum):
    NONE = 0
    RULES = 1  # the game raised, or broke its contract
    ENDLESS = 2
    MEMORY = 3
    WIDE = 4  # too many different moves have turned up at one node


@struct
class Evaluation(Struct):
    """What `DESCRIBE` adds for an evaluator."""

    row: int  # the address at which the engine wants the position's features, or 0
    player: int  # who is to move, even at the horizon
    has_gains: int  # the evaluator values only the rewards to come, and `scores` has those so far
    weight: float  # what the discounts leave of its value


@struct
class Waypoints(Struct):
    """Room for a game to save every `spacing`th position of a line that many trails begin with."""

    memory: int  # the address of `WAYPOINT_BYTES` for each
    spacing: int
    count: int  # saved so far. The engine lowers it when the line changes
    steady: int  # how many of this trail's first moves are the line's


@struct
class Cursor(Struct):
    """The engine lays a trail of moves from the root, and then makes a `Call`. A move is an opaque code."""

    functions: Array[int]  # by `Call`, the address of a C function, which returns 0 on failure
    arguments: Array[int]  # and what to pass it
    players: int
    seat: int  # whose search it is
    rng: RngState  # for the engine's draws, and a playout's
    fault: int  # a `Fault`: why the engine has stopped

    # The line of play. A joint move has an entry for each seat, from `seat` on.
    trail: Array[int]
    movers: Array[int]  # who made each move; see `TURN_SHIFT`
    length: int
    played: int  # how much of the trail the game has played, or below 0 if it has to start again
    trails: int  # how many have been begun
    luck_seed: int  # decides all that a redrawn game draws along this one

    # The optimiser's short cuts, which a game may ignore.
    wished: int  # the trail goes on to this length, with moves that `DESCRIBE` may play while they are legal
    waypoints: Waypoints
    is_unchecked: int  # the trail's moves are only presumed to be legal

    # What the engine wants to be told.
    wants_key: int
    wants_observations: int
    observes_end: int  # a finished game reports `observations` too
    wants_sample: int  # without it, a sampled position is described with no move
    skips_priors: int  # the game's `prior` is not to be called
    wants_trail: int  # a playout's moves must be appended to the trail, as RAVE needs
    wants_checks: int  # every move of `random_move` is to be verified, and not just a few
    inputs: int  # with a learned model, the address of its `Inputs`
    evaluation: Evaluation
    viewer: int  # the seat whose view `VIEW` takes, or `ALL_SEEING`
    peeks: int  # the view is to be taken one move further on, after `peeked`
    peeked: int  # the code of that move

    # What the game has reported.
    turn: int  # a `Turn`
    player: int  # the seat to move, 0 where chance moves, or OVER
    moves: Array[int]
    count: int  # of `moves`
    probabilities: Array[float]  # beside `moves`, where chance moves
    priors: Array[float]  # beside `moves`, where a player does. For an evaluator, each one's `move_index`
    scores: Array[float]  # by seat
    observations: Array[int]  # by seat, codes that are never 0
    seen: Array[int]  # by seat, codes of `seen_as` for the latest move, or at the root for all before it
    is_seen_whole: int  # `seat` has seen that move as it is
    view: int  # equal for positions that the viewer cannot tell apart, and never 0
    key: int  # equal for equal positions, and never 0
    off_trail: int  # the playout's moves that were not appended to the trail
    position_bytes: int  # what a position of the tree takes on the game's side
    best_score: float  # of the best solution so far that is known to be legal


def call_game(cursor: Cursor, what: int) -> bool:
    """Make a `Call`. False, with a fault in the cursor, if it fails."""
    return call(cursor.functions[what], cursor.arguments[what]) != 0 or blame_rules(cursor)


def blame_rules(cursor: Cursor) -> bool:
    """Record a fault of the game's, unless there is one already. Returns False, for the caller to pass on."""
    cursor.fault = cursor.fault or Fault.RULES
    return False


def begin_trail(cursor: Cursor, length: int = 0) -> None:
    """Start from the root again, keeping so many moves of the last trail."""
    cursor.length, cursor.played = length, -1
    cursor.trails += 1


def branch_off(cursor: Cursor, length: int) -> None:
    """Go back to the position last described, `length` moves down the trail.

    A game that has saved it starts from there, and any other from the root.
    """
    cursor.length, cursor.played = length, FROM_SAVED


def add_to_trail(cursor: Cursor, code: int, mover: int) -> None:
    cursor.trail[cursor.length], cursor.movers[cursor.length] = code, mover
    cursor.length += 1


@wrapping
def mover_of(cursor: Cursor) -> int:
    """The entry of `movers` for a move in the position just described."""
    return cursor.player | cursor.turn << TURN_SHIFT


def floorplan(
    cls: type[S], zeroed: dict[str, int], fleeting: dict[str, int], lasting: dict[str, int]
) -> Floorplan[S]:
    """A cursor's buffers, together with those that its subclass adds. Each has its size in bytes."""
    zeroed = zeroed | {
        "rng": 8,
        "evaluation": ctypes.sizeof(Evaluation),
        "waypoints": ctypes.sizeof(Waypoints),
    }
    zeroed |= dict.fromkeys(("functions", "arguments"), 8 * len(Call))
    zeroed |= dict.fromkeys(("scores", "observations", "seen"), 8 * MOST_PLAYERS)
    fleeting = fleeting | dict.fromkeys(("moves", "probabilities", "priors"), 8 * (MOST_MOVES + 1))
    fleeting |= dict.fromkeys(("trail", "movers"), 8 * (LONGEST_GAME + 2))
    return Floorplan(cls, zeroed, lasting | fleeting, fleeting)


_FLOORPLAN = floorplan(Cursor, {}, {}, {})


class Walker:
    """Owns a cursor and its buffers. Each thread of a search has one."""

    cursor: Cursor

    def __init__(self, rules: "Rules", seed: int, plan: Floorplan[Any] = _FLOORPLAN) -> None:
        self._workspace = Workspace(plan)
        cursor = self.cursor = self._workspace.record
        cursor.players, cursor.seat, cursor.rng.state = rules.traits.players, rules.objective.seat, seed
        cursor.position_bytes, cursor.best_score = rules.position_bytes(), -math.inf
        if rules.features and rules.traits.running_score:
            cursor.evaluation.has_gains = rules.objective.tally(rules.traits) is not None

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        """Give playouts that may be slow a test for giving up with `Halted`."""

    def raise_interruption(self) -> None:
        """Raise a Ctrl-C that machine code has caught and turned into a fault."""


class SharedRoots(NamedTuple):
    """What lets one cursor take turns at many roots: the words to write, and for each root their values."""

    fields: "array.array[int]"  # addresses
    values: "array.array[int]"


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
    trusts_nodes = False  # a root whose edges are all visited gives the legal moves, without asking the game
    awaits_root = False  # the tree's root is a blank, since describing it would take a paid call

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
        """The moves of the walker's latest playout, which began `depth` moves below the root.

        Unless the game is redrawn, they are made of the root's objects.
        """

    @abstractmethod
    def after(self, code: int | None) -> "Rules":
        """The rules for a copy of the tree, one root move later or none. Codes keep their meaning."""

    @abstractmethod
    def at(self, state: Game, objective: Objective) -> "Rules":
        """The rules for a later position. In a redrawn game, codes keep their meaning."""

    def sightings(self, walker: Walker) -> Iterable[Sighting]:
        """The walker's best distinct solutions, best first. Go through them before it plays on."""
        return ()

    def keys_along(self, solution: Solution) -> Sequence[Hashable]:
        """For the position before each of its moves, something that is equal for equal positions."""
        return keys_of(lambda: positions_along(self.root, self.traits, moves_of_root(solution)), self.traits)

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

    def real(self, state: Game) -> Game:
        """One of the tree's positions as the user's own class has it. It must not be changed."""
        return state

    def knows_moves(self, state: Game) -> bool:
        """Whether a position's moves may be listed outside a search."""
        return True

    def drop_calls(self) -> None:  # noqa: B027
        """Cancel a costly game's calls that are under way, where that is possible."""

    def searched(self) -> contextlib.AbstractContextManager[object]:
        """The context of a run. It raises if play has changed something that all positions share."""
        return contextlib.nullcontext()

    def without_spoilt_tables(self) -> "Rules":
        """The rules to start again with, once `verify` has raised `TableChanged`."""
        raise NotImplementedError

    def moves_along(self, line: Sequence[int]) -> list[Any]:
        """The moves of a line in the tree."""
        return [*map(self.move, line)]

    def line_of_root(self, line: Sequence[int]) -> list[Any]:
        """The same moves, made of the root's objects, if the moves fix a position."""
        return self.moves_along(line)

    def verify(self) -> None:  # noqa: B027
        """Raise if searching has been seen to disturb the root position."""

    @abstractmethod
    def explain(self, walker: Walker) -> NoReturn:
        """Raise the error behind the cursor's fault."""
