"""Simulated annealing on a list of moves: change it a little, play it, and keep it unless it is much worse.

The temperature follows a target for the share of losses that are accepted, so the scores' unit does not
matter. Each cooling starts from the best line and is longer than the last, so no budget needs to be known.
"""

import math

from playout.contract.cursor import Cursor, add_to_trail, begin_trail
from playout.engine.optimise import changes
from playout.engine.optimise.changes import CHANGES, Wishes
from playout.engine.optimise.lines import (
    UNFINISHED,
    Problem,
    goes_on,
    note_best,
    score_of,
    weigh_moves,
)
from playout.native.primitives import copy_bytes
from playout.native.rng import draw_below, draw_fraction, share_at
from playout.native.structs import Array, Struct, address_of, struct

_HOT, _COLD, _FROZEN = 0.06, 0.002, 0.0001  # shares of the losses that are accepted
_POLISH_SHARE = 0.15  # this first part of a cooling runs frozen, to polish the best line before heating
_FIRST_COOLING, _GROWTH = 500, 1.6  # in trials
_GAIN = 0.01  # how quickly the temperature is corrected
_TRIAL_WEIGHT = 0.002  # of one trial in the running mean `successes`
_LEAST_SHARE = 0.1  # this share of the trials picks its change uniformly
_LOOK_AHEAD = 32  # how far down the wishes to look for a legal move


@struct
class Line(Struct):
    codes: Array[int]
    length: int
    score: float


@struct
class Annealer(Struct):
    current: Line  # until the first trial, the moves to begin from
    best: Line
    wishes: Wishes
    successes: Array[float]  # for each change, how often it has lately been a gain
    temperature: float
    cooling: int  # the length of this cooling, in trials
    cooled: int  # the trials made in it so far


def trial(problem: Problem, annealer: Annealer) -> None:
    cursor, current, wishes = problem.cursor, annealer.current, annealer.wishes
    copy_bytes(address_of(wishes.codes), address_of(current.codes), 8 * current.length)
    wishes.length, wishes.unchanged, wishes.redraws, change = current.length, 0, False, -1
    if current.score > UNFINISHED:
        change = _draw_change(annealer, cursor)
        changes.apply(wishes, change, cursor.rng)
    _play(problem, wishes)
    if cursor.fault:
        return
    score = score_of(cursor)
    if change >= 0:
        annealer.successes[change] += _TRIAL_WEIGHT * ((score > current.score) - annealer.successes[change])
    if score > UNFINISHED and (score >= current.score or _accepts(annealer, current.score - score, cursor)):
        _keep(current, cursor.trail, cursor.length, score)
    if score > annealer.best.score:
        _keep(annealer.best, cursor.trail, cursor.length, score)
        note_best(problem)
    annealer.cooled += 1
    if annealer.cooled >= annealer.cooling:
        annealer.cooled, annealer.cooling = 0, int(annealer.cooling * _GROWTH) or _FIRST_COOLING
        _keep(current, annealer.best.codes, annealer.best.length, annealer.best.score)


def _keep(line: Line, codes: Array[int], length: int, score: float) -> None:
    copy_bytes(address_of(line.codes), address_of(codes), 8 * length)
    line.length, line.score = length, score


def _draw_change(annealer: Annealer, cursor: Cursor) -> int:
    total = 0.0
    for change in range(CHANGES):
        total += annealer.successes[change]
    if total <= 0 or draw_fraction(cursor.rng) < _LEAST_SHARE:
        return draw_below(cursor.rng, CHANGES)
    return share_at(total * draw_fraction(cursor.rng), annealer.successes, CHANGES, 1)


def _accepts(annealer: Annealer, loss: float, cursor: Cursor) -> bool:
    """Whether to keep a line that is worse by `loss`. It also steers the temperature to its target."""
    temperature = annealer.temperature or loss / 10
    odds = math.exp(-loss / temperature)
    done = (annealer.cooled / (annealer.cooling or 1) - _POLISH_SHARE) / (1 - _POLISH_SHARE)
    wanted = _FROZEN if done < 0 else _HOT * (_COLD / _HOT) ** done
    correction = _GAIN * (1 - odds / wanted)
    annealer.temperature = temperature * (1 + (correction if correction > -0.5 else -0.5))
    return draw_fraction(cursor.rng) < odds


def _play(problem: Problem, wishes: Wishes) -> None:
    """Play the wished moves to the end of the game.

    A trial treats illegal wishes in one of two ways, drawn at random. Either a later legal wish goes first,
    or a random move takes the illegal one's place.
    """
    cursor, codes = problem.cursor, wishes.codes
    begin_trail(problem.cursor)
    for at in range(wishes.unchanged if problem.replays_quickly else 0):
        add_to_trail(cursor, codes[at], 0)
    at, look_ahead = cursor.length, _LOOK_AHEAD if draw_below(cursor.rng, 2) else 1
    cursor.skips_priors = True
    while goes_on(problem):
        is_redrawn = wishes.redraws != 0 and cursor.length == wishes.unchanged
        end = at + look_ahead if at + look_ahead < wishes.length else wishes.length
        found = at
        while found < end and not (is_redrawn or _is_legal(cursor, codes[found])):
            found += 1
        if found < end and not is_redrawn:
            add_to_trail(cursor, codes[found], 0)
            for later in range(found, at, -1):
                codes[later] = codes[later - 1]
        elif not _add_random_move(problem, codes[at], is_redrawn):
            return
        at = at + 1 if at < wishes.length else at


def _is_legal(cursor: Cursor, code: int) -> bool:
    moves, place = cursor.moves, 0
    while place < cursor.count and moves[place] != code:
        place += 1
    return place < cursor.count


def _add_random_move(problem: Problem, code: int, avoids_it: bool) -> bool:
    cursor, total = problem.cursor, 0.0
    if problem.has_priors:
        cursor.skips_priors = False
        if not goes_on(problem):
            return False
        cursor.skips_priors = True
    weigh_moves(problem)
    for place in range(cursor.count):
        if avoids_it and cursor.moves[place] == code:
            cursor.priors[place] = 0.0
        total += cursor.priors[place]
    add_to_trail(
        cursor, cursor.moves[share_at(total * draw_fraction(cursor.rng), cursor.priors, cursor.count, 1)], 0
    )
    return True
