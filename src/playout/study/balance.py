"""Whether a side is favoured, and whether that lasts when the players think longer."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from playout.arena.sides import Scores, Sides, is_draw, margin, side_scores, win_share
from playout.arena.statistics import DOUBT
from playout.study.estimates import FEWEST_GAMES, Estimate, mean, share

LARGER_BUDGET = 4  # times the study's, at which a finding about a side is tested again
RECHECK_DOUBT = 2 * DOUBT  # two-sided, and only one side counts
_FEWEST_RECHECKS = 30
_ROUNDING = 1e-9
_WANTED_CLARITY = 1.85  # a lead over its interval's reach, at which a recheck finds it 19 times in 20


class Evidence(NamedTuple):
    """By how much a side is ahead of an equal one. A figure is None where too few games bear on it."""

    wins: Estimate | None  # in the games that had a winner
    margin: Estimate | None
    points: Estimate  # in all games
    doubt: float  # the share of the risk of a false finding that each test gets


@dataclass(frozen=True)
class Seat:
    """A seat or a team. `edge` is 1 or -1 if it is shown to win more or less than its share.

    So is `score_edge` for its score. `depends_on_players` says that an edge showed at the study's budget, and
    at a larger one was smaller or did not show.
    """

    name: str
    wins: Estimate
    score: Estimate
    edge: int = 0
    score_edge: int = 0
    depends_on_players: bool = False
    _evidence: Evidence | None = field(default=None, repr=False, compare=False)

    @property
    def interval(self) -> tuple[float, float]:
        """That of `wins`."""
        return self.wins.interval


@dataclass(frozen=True)
class Recheck:
    """New games between equal players with a larger budget."""

    simulations: int
    games: int
    sides: list[Seat]


@dataclass(frozen=True)
class Equilibrium:
    """Of the strategy by which the equal players played. Both are None if it was too large to measure."""

    values: list[float] | None
    exploitability: float | None


def at_equilibrium(sides: list[Seat], solved: Equilibrium, stakes: bool) -> list[Seat]:
    """The values say who scores more, which is also who wins more unless wins differ in size."""
    if solved.values is None or solved.exploitability is None or len(sides) != 2:
        return sides
    lead = (solved.values[0] - solved.values[1]) / 2
    # The game's true value is within the sum of what the two best replies gain.
    is_shown = abs(lead) > 2 * solved.exploitability + _ROUNDING
    edge = (1 if lead > 0 else -1) if is_shown else 0
    return [
        dataclasses.replace(side, score_edge=own)
        if stakes
        else dataclasses.replace(side, edge=own, score_edge=own, _evidence=None)
        for side, own in zip(sides, (edge, -edge), strict=True)
    ]


def has_stakes(games: Scores, sides: Sides) -> bool:
    """Whether some wins are larger than others."""
    by_side = (side_scores(scores, sides.groups) for scores in games)
    won = (one for one in by_side if (not is_draw(one) if sides.change else one.count(max(one)) == 1))
    return len({max(scores) - min(scores) for scores in won}) > 1


def sides_of(games: Scores, sides: Sides, names: Sequence[str], stakes: bool) -> list[Seat]:
    """The results of each fixed team, or else of each seat. Where teams change, a win is not divided."""
    games = [side_scores(scores, sides.groups) for scores in games]
    won = [
        [float(score == max(one)) if sides.change else win_share(one, side) for side, score in enumerate(one)]
        for one in games
        if not is_draw(one)
    ]
    # Bonferroni's correction for testing every side in each way. With two sides, both tests are the same one.
    doubt = DOUBT / (len(names) if len(names) > 2 else 1) / (2 if stakes else 1)
    found, draws = [], [0.0] * (len(games) - len(won))
    for side, name in enumerate(names):
        own, leads = [wins[side] for wins in won], [wins[side] - fmean(wins) for wins in won]
        by_wins = by_margin = None
        if len(won) >= FEWEST_GAMES:
            by_wins = mean(leads) if sides.change else share(own).less(1 / len(names))
        if len(games) >= FEWEST_GAMES:
            by_margin = mean([margin(scores, side) for scores in games])
        evidence = Evidence(by_wins, by_margin, mean(leads + draws), doubt)
        edge, score_edge = (sign(one, doubt) for one in (by_wins, by_margin))
        score = mean([scores[side] for scores in games])
        score_edge = score_edge if stakes else edge
        found.append(Seat(name, share(own + draws), score, edge, score_edge, _evidence=evidence))
    return found


def sign(lead: Estimate | None, doubt: float) -> int:
    return 0 if lead is None else lead.side_of(0, doubt)


def edge_among(seat: Seat, findings: float) -> int:
    """Its `edge`, if that still shows when so many findings share the risk of a false one."""
    if not (evidence := seat._evidence) or findings <= 1:
        return seat.edge
    return seat.edge if sign(evidence.wins, evidence.doubt / findings) == seat.edge else 0


def recheck_size(sides: Sequence[Seat], games: int) -> int:
    """The games that should show every edge again, if it lasts. A clear one needs few."""
    needed = []
    for side in sides:
        assert side._evidence
        lead = side._evidence.wins if side.edge else side._evidence.margin if side.score_edge else None
        if lead:
            reach = (lead.interval[1] - lead.interval[0]) / 2
            needed.append(max(games * (_WANTED_CLARITY * reach / lead) ** 2, _FEWEST_RECHECKS))
    return min(math.ceil(max(needed, default=0)), games)


def rechecked(side: Seat, again: Seat) -> Seat:
    """The side with only the edges that showed again, in games of their own at a larger budget."""
    before, after = side._evidence, again._evidence
    assert before and after
    edge = side.edge if sign(after.wins, RECHECK_DOUBT) == side.edge else 0
    # An edge in the score stands with one in the wins that points the same way.
    score_lasts = side.score_edge in (edge, sign(after.margin, RECHECK_DOUBT))
    score_edge = side.score_edge if score_lasts else 0
    higher, lower = (before.points, after.points) if edge > 0 else (after.points, before.points)
    has_shrunk = edge != 0 and higher.exceeds(lower)
    depends = has_shrunk or (edge, score_edge) != (side.edge, side.score_edge)
    return dataclasses.replace(side, edge=edge, score_edge=score_edge, depends_on_players=depends)


def smaller_side_wins(games: Scores) -> Estimate | None:
    """Where teams change: the smaller one's share of the games between two of unequal size."""
    sizes = [
        (scores.count(max(scores)), scores.count(min(scores))) for scores in games if len({*scores}) == 2
    ]
    unequal = [float(winners < losers) for winners, losers in sizes if winners != losers]
    return share(unequal) if unequal else None
