"""What a larger budget gains."""

from dataclasses import dataclass
from functools import partial
from statistics import fmean

from playout.arena.referee import Fixture
from playout.arena.result import round_means
from playout.arena.sides import Scores, margin, side_scores, win_share
from playout.arena.statistics import score_interval
from playout.study.estimates import Estimate, mean
from playout.study.playing import Table


@dataclass(frozen=True)
class Rung:
    """How a player with `simulations` does on one side, against players with `against`. 0 is random play."""

    simulations: int
    against: int
    games: int
    wins: Estimate  # its share of the points, where a tie shares one
    margin: Estimate
    score: Estimate


def rung_of(table: Table, fixture: Fixture, games: Scores) -> Rung:
    """Player A's results at one table of the ladder. `games` must be in order, and in whole rounds."""
    size = fixture.sides.round_size
    groups = [fixture.sides_at(number) for number in range(len(games) // size)]
    own = [(side_scores(scores, groups[at // size]), at % size) for at, scores in enumerate(games)]
    points, margins, scores = (
        round_means(enumerate(figures), size)
        for figures in zip(*((win_share(*one), margin(*one), one[0][one[1]]) for one in own), strict=True)
    )
    wins = Estimate(fmean(points), partial(score_interval, points))
    return Rung(table.a, table.b, len(games), wins, mean(margins), mean(scores))
