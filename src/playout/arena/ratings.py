"""One Elo scale for several players, from the games between each two."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playout.arena.statistics import student_quantile

_ELO = 400 / math.log(10)  # for each unit of log-odds
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 500, 1.0, 1e-7  # of the fit, the last two in log-odds
_FEW_POINTS, _SMALL_SHARE = 3, 0.1  # a meeting is one-sided if the loser took no more than both
Array = NDArray[np.float64]


class Meeting(NamedTuple):
    """The games in which player `a` took one side, and `b` the others."""

    a: int
    b: int
    games: int
    rounds: Sequence[float]  # the share of the points that `a` took in each


class Fit(NamedTuple):
    elo: float
    interval: tuple[float, float]
    sets_zero: bool  # it is one of the players whose mean is 0


def fit_ratings(players: int, meetings: Sequence[Meeting], sides: int) -> list[Fit]:
    """Each player's Elo, with its 95% interval. Every two players must have met.

    The ratings are Bradley and Terry's, with Firth's correction, which keeps them finite for a player that
    took every point. The intervals come from how the rounds vary, and not from the model, so they allow for
    draws and shared openings, and for players that beat each other in a circle.
    """
    design = np.zeros((len(meetings), players))  # takes the ratings to A's lead in each meeting
    for row, meeting in zip(design, meetings, strict=True):
        row[meeting.a], row[meeting.b] = 1, -1
    games = np.array([meeting.games for meeting in meetings], float)
    shares = np.array([np.mean(meeting.rounds) for meeting in meetings])
    ratings, expected, response = _newton(design, games, shares, sides)
    rounds = np.array([len(meeting.rounds) for meeting in meetings])
    spreads = np.array([np.var(one.rounds, ddof=1) if len(one.rounds) > 1 else 0 for one in meetings])
    # Few rounds, or few points for the weaker player, may agree by chance. So the spread leans towards the
    # widest that the mean allows.
    trust = np.minimum(rounds - 1, games * expected * (1 - expected))
    variances = games**2 / rounds * (trust * spreads + expected * (1 - expected)) / (trust + 1)
    above = _dominance(players, meetings, shares, np.zeros(len(meetings)))
    # A player that was hardly ever beaten, or hardly ever scored, would blur the zero for all the others.
    close = _dominance(players, meetings, shares, np.minimum(_FEW_POINTS / games, _SMALL_SHARE))
    # The zero is set by the largest group of close players, and among equals by the most central one.
    core = max(close & close.T, key=lambda group: (group.sum(), -abs(ratings[group].mean())))
    errors = np.sqrt((response - response[core].mean(axis=0)) ** 2 @ variances)
    rounds_per_player = max(2 * int(rounds.sum()) // players, 1)
    reach = student_quantile(rounds_per_player) * errors
    ratings -= ratings[core].mean()
    lows = np.where(above[:, core].any(axis=1), ratings - reach, -np.inf)
    highs = np.where(above[core].any(axis=0), ratings + reach, np.inf)
    figures = (_ELO * np.c_[ratings, lows, highs]).tolist()
    return [Fit(elo, (low, high), bool(own)) for (elo, low, high), own in zip(figures, core, strict=True)]


def _newton(design: Array, games: Array, shares: Array, sides: int) -> tuple[Array, Array, Array]:
    """The ratings in log-odds, the share that they expect in each meeting, and their `_response`."""
    ratings = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        expected = 1 / (1 + (sides - 1) * np.exp(-design @ ratings))
        weights = games * expected * (1 - expected)
        # The correction adds one drawn game for each rating, where the meetings bear on the ratings most.
        added = weights * np.einsum("mp,pm->m", design, _response(design, weights))
        response = _response(design, weights * (1 + added / games))
        step = response @ (games * (shares - expected) + added * (1 / sides - expected))
        ratings += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        if np.abs(step).max() < _SETTLED:
            break
    return ratings, expected, response


def _response(design: Array, weights: Array) -> Array:
    """How far one more point in each meeting moves each rating, with their mean held at 0."""
    return np.linalg.solve(design.T * weights @ design + 1, design.T).astype(float)


def _dominance(players: int, meetings: Sequence[Meeting], shares: Array, least: Array) -> NDArray[np.bool_]:
    """Whether each player took more than the `least` share from each other, or from one that did, and so on.

    Only then do the games limit how far it is behind.
    """
    took = np.eye(players, dtype=bool)
    for meeting, share, limit in zip(meetings, shares, least, strict=True):
        took[meeting.a, meeting.b] |= share > limit
        took[meeting.b, meeting.a] |= 1 - share > limit
    for between in range(players):
        took |= took[:, [between]] & took[[between]]
    return took
