"""Playing a whole line from the root, one move at a time."""

import math

from playout.contract.cursor import OVER, Call, Cursor, blame_rules, call_game
from playout.contract.validation import LONGEST_GAME
from playout.engine.optimise.numbering import Numbering
from playout.engine.tuning import LEAST_PRIOR
from playout.native.structs import Array, Struct, struct

UNFINISHED = -math.inf  # the score of a line that was given up
NO_ORDERING, DISPROVED = -1, -2  # the latter until the annealer has dropped its unchecked lines
_MOST_LENGTHENING, _SPARE_MOVES = 4, 256  # a line is given up at this many times the `longest`, plus so many
_LISTED_PER_MOVE = 8.0  # listing so many moves takes about as long as playing one


@struct
class Line(Struct):
    codes: Array[int]
    length: int
    score: float


@struct
class Problem(Struct):
    cursor: Cursor
    lowest: float  # no valid score lies outside these
    highest: float
    target: float
    has_priors: int
    numbering: Numbering
    breadth: float  # the usual number of legal moves
    ordering: int  # how many first moves may come in any order, or 0 until that is known; see `wishes.py`
    longest: int  # the length of the longest line that has been a method's best
    trials: int  # made so far
    work: int  # what they took, with a move that is played but not listed as the unit


def goes_on(problem: Problem) -> bool:
    """Have the cursor list the moves at the line's end. False if there are none to make, or at a fault."""
    cursor = problem.cursor
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player == OVER and not problem.lowest <= cursor.scores[0] <= problem.highest:
        return blame_rules(cursor)
    # A line that is learned or changed can go round in circles where a random one would not.
    limit = _MOST_LENGTHENING * problem.longest + _SPARE_MOVES if problem.longest else LONGEST_GAME
    return not cursor.fault and cursor.player != OVER and cursor.length < min(limit, LONGEST_GAME)


def listing_work(problem: Problem, plies: int) -> float:
    """The `work` of so many moves, if the legal ones are listed before each."""
    return plies * (1 + problem.breadth / _LISTED_PER_MOVE)


def score_of(cursor: Cursor) -> float:
    return cursor.scores[0] if cursor.player == OVER else UNFINISHED


def note_best(problem: Problem) -> None:
    """Call it when the cursor's line is a method's best. Later lines may be a few times as long."""
    problem.longest = max(problem.longest, problem.cursor.length)


def weigh_moves(problem: Problem) -> None:
    """Leave a weight above 0 for each legal move in `cursor.priors`. Their mean is 1."""
    cursor, total = problem.cursor, 0.0
    if problem.has_priors:
        for place in range(cursor.count):
            total += cursor.priors[place]
    for place in range(cursor.count):
        relative = cursor.priors[place] * cursor.count / total if total > 0 else 1.0
        cursor.priors[place] = LEAST_PRIOR + (1 - LEAST_PRIOR) * relative
