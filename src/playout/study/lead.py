"""How early games are decided, by the scores that the players' own searches expected along the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from playout.arena.sides import is_draw
from playout.study.estimates import Estimate, mean, share
from playout.study.playing import StudyGame

# A lead is clear from this share of the mean final gap between the winner and the last seat.
# In a win-or-lose duel, that is a chance of 60% against 40%.
_CLEAR_LEAD = 0.2
_STAGES = 10
LEAST_BUDGET = 100  # with fewer simulations, the noise in an estimate would pass for a clear lead
LeadHistory = list[tuple[float, frozenset[int]]]  # the share of the game that has gone by, and who then leads


@dataclass(frozen=True)
class Stage:
    """When `time` of a game has gone by: how often its winner is clearly ahead, and clearly behind."""

    time: float
    ahead: Estimate
    behind: Estimate


@dataclass(frozen=True)
class Lead:
    """How the lead moved in the `games` that had a winner.

    `decided` is the share of a game before its winner led for good.
    """

    games: int
    decided: Estimate
    changes: Estimate
    comebacks: Estimate  # the share of games whose winner was once clearly behind
    stages: list[Stage]


def lead_of(games: Sequence[StudyGame], *, winners_view: bool) -> Lead | None:
    """With secrets two seats may each think that they lead, so only the winner's view is followed."""
    won = [game for game in games if not is_draw(game.scores)]
    if not any(game.forecasts for game in won):
        return None
    gap = _CLEAR_LEAD * fmean(max(game.scores) - min(game.scores) for game in won)
    histories = [(_lead_history(game, gap, winners_view), _within(game.scores, 0)) for game in won]
    stages = []
    for time in (stage / _STAGES for stage in range(_STAGES)):
        now = [
            ([seats for at, seats in history if at <= time][-1], winners) for history, winners in histories
        ]
        ahead = share([seats <= winners for seats, winners in now])
        stages.append(Stage(time, ahead, share([not seats & winners for seats, winners in now])))
    return Lead(
        len(won),
        mean([_decided(*one) for one in histories], 0, 1),
        mean([_changes(*one) for one in histories], 0),
        share([any(not seats & winners for _, seats in history) for history, winners in histories]),
        stages,
    )


def _within(scores: Sequence[float], gap: float) -> frozenset[int]:
    return frozenset(seat for seat, score in enumerate(scores) if score >= max(scores) - gap)


def _lead_history(game: StudyGame, gap: float, winners_view: bool) -> LeadHistory:
    """Who leads after each search: the seats within `gap` of the best expected score. At first all do."""
    winner = game.scores.index(max(game.scores))
    return [(0, frozenset(range(len(game.scores))))] + [
        (turn / game.length, _within(expected, gap))
        for turn, seat, *expected in game.forecasts
        if seat == winner or not winners_view
    ]


def _decided(history: LeadHistory, winners: frozenset[int]) -> float:
    decided = 1.0
    for time, seats in reversed(history):
        if not seats <= winners:
            break
        decided = time
    return decided


def _changes(history: LeadHistory, winners: frozenset[int]) -> int:
    """How often all who held the lead were clearly overtaken. The final result counts as a last step."""
    holders, changes = history[0][1], 0
    for seats in (*(seats for _, seats in history), winners):
        changes += not holders & seats
        holders = (holders & seats) or seats
    return changes
