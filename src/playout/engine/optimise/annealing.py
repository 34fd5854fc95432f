"""Simulated annealing on a list of moves: change it a little, play it, and keep it unless it is much worse.

Each cooling starts from the best line so far. While the problem seems to be an ordering (see `wishes.py`),
lines are played without listing the moves. Those are *unchecked*, and are replayed before anyone sees them.
"""

from playout.contract.cursor import Cursor, begin_trail
from playout.engine.optimise import affinity, changes, cooling, repertoire, wishes
from playout.engine.optimise.affinity import Affinity
from playout.engine.optimise.changes import Change, Edit
from playout.engine.optimise.cooling import Cooling
from playout.engine.optimise.lines import (
    DISPROVED,
    NO_ORDERING,
    UNFINISHED,
    Line,
    Problem,
    listing_work,
    note_best,
    score_of,
)
from playout.engine.optimise.recurrences import Recurrences, count_distinct, stride
from playout.engine.optimise.repertoire import Repertoire
from playout.native.primitives import copy_bytes, out_of_line
from playout.native.rng import draw_fraction
from playout.native.structs import Array, Struct, address_of, struct

MOST_WAYPOINTS = 32
_LEAST_SPACING = 4
_GREEDY_OPENING = 1  # the one before it plays the user's `start`, or a random line
_ORDERING_OPENINGS = 6  # lines that have to agree before a problem is taken for an ordering
_CHECK_PERIOD = 500  # in trials. So few unchecked lines cannot crowd the legal ones off a cursor's shelf
_TRIAL_WORK, _DRAW_WORK = 20.0, 2.0  # in moves: of a trial besides its line, and of judging one change
_MOST_DRAWS = 200  # of aimed edits, for one trial
_FIRST_LOSS_TEMPERATURES = 10  # the first temperature is the first loss over this


@struct
class Annealer(Struct):
    current: Line  # until it has a score, the moves to begin from
    best: Line
    edit: Edit
    affinity: Affinity
    repertoire: Repertoire
    cooling: Cooling
    recurrences: Recurrences
    openings: int  # the lines that were surveyed before the first change
    unchecked_since: int  # the number of the trial that made `best` an unchecked line, or 0


def trial(problem: Problem, annealer: Annealer) -> None:
    current = annealer.current
    if _is_check_due(problem, annealer):
        _check_best(problem, annealer)
    elif current.score == UNFINISHED or current.length < 2:
        _lay_trail(problem, current)
        _open_with(problem, annealer, current.length)
    elif annealer.openings < (_ORDERING_OPENINGS if problem.ordering > 0 else _GREEDY_OPENING + 1):
        _open_with(problem, annealer, 0)
    else:
        _try_change(problem, annealer)
        if not problem.cursor.fault and _is_check_due(problem, annealer):
            _check_best(problem, annealer)


def _is_check_due(problem: Problem, annealer: Annealer) -> bool:
    if problem.ordering == DISPROVED:
        return True
    since = annealer.unchecked_since
    return since > 0 and (problem.trials >= since + _CHECK_PERIOD or annealer.best.score >= problem.target)


def _lay_trail(problem: Problem, line: Line) -> None:
    copy_bytes(address_of(problem.cursor.trail), address_of(line.codes), 8 * line.length)


def _open_with(problem: Problem, annealer: Annealer, wished: int) -> None:
    cursor = problem.cursor
    _survey(problem, annealer, wished, annealer.openings == _GREEDY_OPENING)
    if cursor.fault:
        return
    annealer.openings += 1
    # A move that recurs has no one place in the line, and so no partners.
    recurs = 2 * count_distinct(annealer.recurrences, cursor.trail, cursor.length) < cursor.length
    if recurs and annealer.openings == 1:
        annealer.repertoire.first_kind = 2 * Change.REVERSE


@out_of_line
def _survey(problem: Problem, annealer: Annealer, wished: int, is_greedy: bool) -> None:
    cursor = problem.cursor
    begin_trail(cursor)
    cursor.waypoints.steady, cursor.is_unchecked = 0, False
    wishes.survey(problem, wished, is_greedy)
    if cursor.fault:
        return
    problem.work += int(_TRIAL_WORK + listing_work(problem, cursor.length))
    if _is_better(cursor, annealer.current):
        _move_to(problem, annealer, cursor.trail, cursor.length, score_of(cursor), 0)
    _note_if_best(problem, annealer)


@out_of_line
def _check_best(problem: Problem, annealer: Annealer) -> None:
    """Survey the best line. If the problem is no ordering after all, go on from the line that this gives."""
    cursor = problem.cursor
    _lay_trail(problem, annealer.best)
    _survey(problem, annealer, annealer.best.length, False)
    if cursor.fault:
        return
    annealer.unchecked_since = 0
    if problem.ordering == DISPROVED or problem.ordering == NO_ORDERING:
        problem.ordering = NO_ORDERING
        _keep(annealer.best, cursor.trail, cursor.length, score_of(cursor))
        _move_to(problem, annealer, cursor.trail, cursor.length, score_of(cursor), 0)


def _try_change(problem: Problem, annealer: Annealer) -> None:
    cursor, current, edit = problem.cursor, annealer.current, annealer.edit
    kind = repertoire.draw_kind(annealer.repertoire, cursor.rng)
    change, postpones = kind >> 1, (kind & 1) != 0
    draws, bar = _draw_edit(problem, annealer, change)
    _lay_trail(problem, current)
    wished = changes.apply(cursor.trail, current.length, change, edit, cursor.rng)
    # So many first moves are presumed to be legal, and are played without listing the others.
    stays_in_ordering = changes.only_reorders(change) and edit.end <= problem.ordering
    presumed = problem.ordering if stays_in_ordering else edit.first
    begin_trail(cursor, presumed)
    cursor.waypoints.steady, cursor.is_unchecked = edit.first, problem.ordering > 0
    is_as_wished = wishes.play(problem, current, wished, change, postpones)
    if cursor.fault:
        return
    work = _TRIAL_WORK + _DRAW_WORK * draws + presumed - edit.first
    work += listing_work(problem, cursor.length - presumed)
    problem.work += int(work)
    repertoire.credit(annealer.repertoire, kind, _gain(problem, annealer), work)
    if score_of(cursor) > UNFINISHED:
        if is_as_wished and _teaches_affinity(annealer, change):
            affinity.learn(annealer.affinity, edit, current.score - score_of(cursor), cursor.rng)
        if bar < _odds_of_trail(problem, annealer, is_judged=draws > 0):
            _move_to(problem, annealer, cursor.trail, cursor.length, score_of(cursor), edit.first)
        _note_if_best(problem, annealer)
    if cooling.count_trial(annealer.cooling):
        _move_to(problem, annealer, annealer.best.codes, annealer.best.length, annealer.best.score, 0)


def _teaches_affinity(annealer: Annealer, change: int) -> bool:
    """Where the repertoire has left the aimed changes out, nothing would use what is learned."""
    return changes.moves_runs(change) and not annealer.repertoire.first_kind


def _gain(problem: Problem, annealer: Annealer) -> float:
    """It counts by its stride. Small steps gain most often, but mostly what other small ones have lost."""
    cursor, current = problem.cursor, annealer.current
    if not _is_better(cursor, current):
        return 0.0
    return stride(annealer.recurrences, current, cursor.trail, annealer.edit.first, cursor.length)


def _odds_of_trail(problem: Problem, annealer: Annealer, is_judged: bool) -> float:
    """The odds that it becomes the current line. If `is_judged`, the cooling has counted it already."""
    heat, loss = annealer.cooling, annealer.current.score - score_of(problem.cursor)
    if not loss and problem.cursor.length > annealer.current.length:
        return 0.5 ** (problem.cursor.length - annealer.current.length)  # a drift towards shorter lines
    heat.temperature = heat.temperature or abs(loss) / _FIRST_LOSS_TEMPERATURES
    return cooling.odds_of(heat, loss) if is_judged else cooling.judge(heat, loss)


def _draw_edit(problem: Problem, annealer: Annealer, change: int) -> tuple[int, float]:
    """Place the change. Returns how many edits were judged, and the bar that its odds have to clear."""
    rng, current = problem.cursor.rng, annealer.current
    if _teaches_affinity(annealer, change):
        affinity.follow(annealer.affinity, current.codes, current.length)
    if changes.is_aimed(change):
        return _draw_promising(problem, annealer, change)
    changes.draw_edit(annealer.edit, change, current.length, rng)
    return 0, draw_fraction(rng)


def _draw_promising(problem: Problem, annealer: Annealer, change: int) -> tuple[int, float]:
    """Draw edits until one clears its bar at its expected loss."""
    rng, edit, known = problem.cursor.rng, annealer.edit, annealer.affinity
    affinity.review(known, rng)
    draws = 0
    while draws < _MOST_DRAWS:
        draws += 1
        if affinity.draw_join(known, edit, change, rng):
            odds = cooling.judge(annealer.cooling, affinity.expected_loss(known, edit))
            if odds and (bar := draw_fraction(rng)) < odds:
                return draws, bar
    if not affinity.draw_join(known, edit, change, rng):
        changes.draw_edit(edit, Change.REVERSE, known.length, rng)
    return draws, draw_fraction(rng)


def _move_to(
    problem: Problem, annealer: Annealer, codes: Array[int], length: int, score: float, kept: int
) -> None:
    """Make a line the current one. Its first `kept` moves are those of the line before."""
    waypoints = problem.cursor.waypoints
    _keep(annealer.current, codes, length, score)
    annealer.affinity.known = min(annealer.affinity.known, kept)
    if length > MOST_WAYPOINTS * waypoints.spacing:
        waypoints.spacing, kept = _LEAST_SPACING + length // MOST_WAYPOINTS, 0
    if waypoints.count * waypoints.spacing > kept:
        waypoints.count = kept // waypoints.spacing


def _is_better(cursor: Cursor, line: Line) -> bool:
    score = score_of(cursor)
    return score > line.score or (score == line.score > UNFINISHED and cursor.length < line.length)


def _note_if_best(problem: Problem, annealer: Annealer) -> None:
    cursor = problem.cursor
    if _is_better(cursor, annealer.best):
        _keep(annealer.best, cursor.trail, cursor.length, score_of(cursor))
        note_best(problem)
        if cursor.is_unchecked and not annealer.unchecked_since:
            annealer.unchecked_since = problem.trials


def _keep(line: Line, codes: Array[int], length: int, score: float) -> None:
    copy_bytes(address_of(line.codes), address_of(codes), 8 * length)
    line.length, line.score = length, score
