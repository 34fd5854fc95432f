"""Learned playouts: nested rollout policy adaptation (Rosin, 2011).

A playout draws each move by a weight. Each level keeps the best line that the level below has given it, and
shifts its own weights towards that line's moves before the level below starts again from them. When the top
level is done, all begins anew with longer levels, so no budget needs to be known.
"""

import ctypes

from playout.contract.cursor import add_to_trail, begin_trail
from playout.engine.optimise.lines import (
    UNFINISHED,
    Problem,
    goes_on,
    listing_work,
    note_best,
    score_of,
    weigh_moves,
)
from playout.engine.optimise.numbering import number_of
from playout.native.primitives import copy_bytes, scramble
from playout.native.rng import draw_fraction, share_at
from playout.native.structs import Array, Struct, address_of, struct, view

LEVELS = 3
_FEWEST_WEIGHTS, MOST_WEIGHTS = 256, 1 << 16
_WEIGHTS_PER_CHOICE = 8  # of the first playout, so that few moves share a slot
MOST_CHOICES = 1 << 18  # legal moves along a line. What comes after them is played, but not learned
_FIRST_ITERATIONS, _MOST_ITERATIONS, _GROWTH = 5.0, 100.0, 1.35
_STEP = 1.0  # the learning rate
_WEIGHING_WORK = 3.0  # a move takes this many times as long as in a plain playout
_LARGEST_WEIGHT = 1e100
_SALT = 0x2545F4914F6CDD1D


@struct
class Choice(Struct):
    """One legal move along a line."""

    slot: int  # of its weight
    prior: float
    rivals: int  # the number of legal moves in its position, itself included
    played: float  # 1 or 0


@struct
class Level(Struct):
    """Level 0 holds the latest playout."""

    weights: Array[float]
    choices: int  # address of the `count` choices along its best line
    count: int
    score: float
    iterations: int


@struct
class PlayoutLearner(Struct):
    by_depth: int  # a move's weight depends on its ply if this is set, or else on the move before it
    levels: int  # address
    slots: int  # weights in use, a power of two; 0 until the first playout has shown the problem's size
    iterations: float  # of each level
    shifts: Array[float]  # room for one number for each choice
    best: float


CHOICE_BYTES, LEVEL_BYTES = ctypes.sizeof(Choice), ctypes.sizeof(Level)


def _level(learner: PlayoutLearner, number: int) -> Level:
    return view(Level, learner.levels + number * LEVEL_BYTES)


def _choice(level: Level, index: int) -> Choice:
    return view(Choice, level.choices + index * CHOICE_BYTES)


def _number_of(problem: Problem, code: int) -> int:
    return number_of(problem.numbering, code) or code


def trial(problem: Problem, learner: PlayoutLearner) -> None:
    _play(problem, learner)
    if problem.cursor.fault:
        return
    problem.work += int(_WEIGHING_WORK * listing_work(problem, problem.cursor.length))
    if _level(learner, 0).score > learner.best:
        learner.best = _level(learner, 0).score
        note_best(problem)
    if learner.slots:
        _pass_up(learner)
        return
    learner.slots, learner.iterations = _FEWEST_WEIGHTS, _FIRST_ITERATIONS
    while learner.slots < min(_WEIGHTS_PER_CHOICE * _level(learner, 0).count, MOST_WEIGHTS):
        learner.slots *= 2
    _restart(learner, LEVELS)


def _play(problem: Problem, learner: PlayoutLearner) -> None:
    cursor, line, weights = problem.cursor, _level(learner, 0), _level(learner, 1).weights
    line.count, cursor.skips_priors, mask = 0, False, learner.slots - 1
    cursor.waypoints.steady, cursor.is_unchecked = 0, False
    begin_trail(cursor)
    while goes_on(problem):
        count, drawn = cursor.count, 0
        if count > 1:
            context = _context(problem, learner)
            is_kept, total = line.count + count <= MOST_CHOICES, 0.0
            weigh_moves(problem)
            for place in range(count):
                slot = scramble(context + _number_of(problem, cursor.moves[place])) & mask
                if is_kept:
                    choice = _choice(line, line.count + place)
                    choice.slot, choice.prior = slot, cursor.priors[place]
                    choice.rivals, choice.played = count, 0.0
                cursor.priors[place] *= weights[slot] if learner.slots else 1.0
                total += cursor.priors[place]
            drawn = share_at(total * draw_fraction(cursor.rng), cursor.priors, count, 1)
            if is_kept:
                _choice(line, line.count + drawn).played = 1.0
                line.count += count
        add_to_trail(cursor, cursor.moves[drawn], 0)
    line.score = score_of(cursor)


def _context(problem: Problem, learner: PlayoutLearner) -> int:
    """A hash of what the next move's weight depends on, besides the move itself."""
    length = problem.cursor.length
    if learner.by_depth or not length:
        return scramble(_SALT + length)
    return scramble(_SALT + ~_number_of(problem, problem.cursor.trail[length - 1]))


def _pass_up(learner: PlayoutLearner) -> None:
    """Offer the latest playout to level 1. A level that has finished offers its best line to the next."""
    for number in range(1, LEVELS + 1):
        level, below = _level(learner, number), _level(learner, number - 1)
        if below.score >= level.score and below.score > UNFINISHED:
            level.score, level.count = below.score, below.count
            copy_bytes(level.choices, below.choices, below.count * CHOICE_BYTES)
        level.iterations += 1
        if level.iterations < learner.iterations:
            _adapt(level, learner.shifts)
            _restart(learner, number - 1)
            return
    learner.iterations = min(learner.iterations * _GROWTH, _MOST_ITERATIONS)
    _restart(learner, LEVELS)


def _restart(learner: PlayoutLearner, top: int) -> None:
    """Each level up to `top` starts from the weights of the one above it, and the highest from even ones."""
    for number in range(top, 0, -1):
        level = _level(learner, number)
        level.score, level.count, level.iterations = UNFINISHED, 0, 0
        if number < LEVELS:
            above = _level(learner, number + 1)
            copy_bytes(address_of(level.weights), address_of(above.weights), 8 * learner.slots)
        else:
            for slot in range(learner.slots):
                level.weights[slot] = 1.0


def _adapt(level: Level, shifts: Array[float]) -> None:
    """One step up the gradient of the logarithm of the best line's probability."""
    weights, first = level.weights, 0
    while first < level.count:
        last, total = first + _choice(level, first).rivals, 0.0
        for index in range(first, last):
            shifts[index] = weights[_choice(level, index).slot] * _choice(level, index).prior
            total += shifts[index]
        scale = 1 / total
        for index in range(first, last):
            shifts[index] = _STEP * (_choice(level, index).played - shifts[index] * scale)
        first = last
    for index in range(level.count):
        slot, x = _choice(level, index).slot, shifts[index]
        weight = weights[slot] * (1 + x * (1 + x * (1 / 2 + x * (1 / 6))))  # near enough to exp(x)
        weights[slot] = max(1 / _LARGEST_WEIGHT, min(_LARGEST_WEIGHT, weight))
