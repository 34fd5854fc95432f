"""Playing a changed line. Its moves are only wishes, since a change may have made some of them illegal."""

from playout.contract.cursor import Cursor, add_to_trail
from playout.engine.optimise.changes import Change, draws_move
from playout.engine.optimise.lines import DISPROVED, Line, Problem, goes_on, weigh_moves
from playout.native.primitives import scramble
from playout.native.rng import draw_fraction, share_at

_LOOK_AHEAD = 256  # how far down the wishes to look for a legal move
_SALT = 0x2545F4914F6CDD1D


def play(problem: Problem, former: Line, wished: int, change: int, postpones: bool) -> bool:
    """Play the trail's moves up to `wished`, and on to the game's end. Returns whether all were legal.

    If it `postpones`, an illegal wish waits while a later one goes first. If not, a random move replaces it.
    The line is given up once the wishes are those of the `former` one again, whose score is known.
    """
    cursor, redraws, is_as_wished = problem.cursor, draws_move(change), True
    cursor.skips_priors, cursor.wished = True, 0 if redraws else wished
    cursor.player = 0  # so a line that is given up at once has no score
    while (redraws or not _repeats(cursor, wished, former)) and goes_on(problem):
        at = cursor.length
        if redraws and cursor.count > 1:
            code, redraws = _random_move(problem, cursor.trail[at], avoids_it=at < wished), False
            wished = at if change == Change.REDRAW_REST else wished
        elif at < wished and _is_legal(cursor, cursor.trail[at]):
            code = cursor.trail[at]
        else:
            later = _first_legal(cursor, wished) if postpones else wished
            code = cursor.trail[later] if later < wished else _random_move(problem, 0, False)
            is_as_wished = False
        if cursor.fault:
            break
        if postpones:
            _bring_forward(cursor, code, wished)
        add_to_trail(cursor, code, 0)
        cursor.wished = 0 if redraws else wished
    cursor.wished = 0
    return is_as_wished and cursor.length == wished


def _repeats(cursor: Cursor, wished: int, former: Line) -> bool:
    ply = cursor.waypoints.steady
    while ply < wished and cursor.trail[ply] == former.codes[ply]:
        ply += 1
    return ply == wished == former.length and cursor.length <= wished


def survey(problem: Problem, wished: int, is_greedy: bool) -> None:
    """As `play`, from the root, with a look at all the moves of each position.

    It finds out whether the problem begins with an *ordering*: the root's moves are played one by one, and
    each stays legal until it is played. Any order of those is legal, with no need to list them.
    """
    cursor, listed, expected = problem.cursor, 0, 0
    cursor.skips_priors = True
    while goes_on(problem):
        at, digest = cursor.length, 0
        for place in range(cursor.count):
            digest += scramble(cursor.moves[place] ^ _SALT)
        if not problem.ordering:
            problem.ordering = cursor.count
        elif at < problem.ordering and (cursor.count != problem.ordering - at or (at and digest != expected)):
            problem.ordering = DISPROVED
        if at < wished and _is_legal(cursor, cursor.trail[at]):
            code = cursor.trail[at]
        else:
            code = _greedy_move(problem) if is_greedy else _random_move(problem, 0, False)
        if cursor.fault:
            return
        listed, expected = listed + cursor.count, digest - scramble(code ^ _SALT)
        add_to_trail(cursor, code, 0)
    if not cursor.fault:
        problem.ordering = problem.ordering if cursor.length >= problem.ordering else DISPROVED
        problem.breadth = listed / (cursor.length or 1)


def _is_legal(cursor: Cursor, code: int) -> bool:
    moves, place = cursor.moves, 0
    while place < cursor.count and moves[place] != code:
        place += 1
    return place < cursor.count


def _first_legal(cursor: Cursor, wished: int) -> int:
    """The ply of the next wish that is legal now, or `wished`."""
    for later in range(cursor.length + 1, _horizon(cursor, wished)):
        if _is_legal(cursor, cursor.trail[later]):
            return later
    return wished


def _bring_forward(cursor: Cursor, code: int, wished: int) -> None:
    """If the move is among the wishes, those before it wait by one ply."""
    trail = cursor.trail
    for later in range(cursor.length, _horizon(cursor, wished)):
        if trail[later] == code:
            for at in range(later, cursor.length, -1):
                trail[at] = trail[at - 1]
            return


def _horizon(cursor: Cursor, wished: int) -> int:
    return min(wished, cursor.length + _LOOK_AHEAD)


def _weigh_with_priors(problem: Problem) -> None:
    cursor = problem.cursor
    if problem.has_priors:
        cursor.skips_priors, cursor.wished = False, 0
        goes_on(problem)
        cursor.skips_priors = True
    weigh_moves(problem)


def _greedy_move(problem: Problem) -> int:
    """The one with the highest prior. Among equals it is the first, since people list the likeliest first."""
    _weigh_with_priors(problem)
    cursor, chosen = problem.cursor, 0
    for place in range(1, cursor.count):
        chosen = place if cursor.priors[place] > cursor.priors[chosen] else chosen
    return cursor.moves[chosen]


def _random_move(problem: Problem, code: int, avoids_it: bool) -> int:
    _weigh_with_priors(problem)
    cursor, total = problem.cursor, 0.0
    for place in range(cursor.count):
        if avoids_it and cursor.moves[place] == code:
            cursor.priors[place] = 0.0
        total += cursor.priors[place]
    return cursor.moves[share_at(total * draw_fraction(cursor.rng), cursor.priors, cursor.count, 1)]
