"""What a larger budget gains."""

from collections.abc import Sequence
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


def _own_score(by_side: Sequence[float], side: int) -> float:
    return by_side[side]


def rung_of(table: Table, fixture: Fixture, games: Scores) -> Rung:
    """Player A's results at one table of the ladder. `games` must be in order, and in whole rounds."""
    size = fixture.sides.round_size
    groups = [fixture.sides_at(number) for number in range(len(games) // size)]
    # Each game's scores by side, and the side that A has in it.
    own = [(side_scores(scores, groups[at // size]), at % size) for at, scores in enumerate(games)]
    points, margins, scores = (
        round_means(enumerate(figure(by_side, side) for by_side, side in own), size)
        for figure in (win_share, margin, _own_score)
    )
    wins = Estimate(fmean(points), partial(score_interval, points))
    return Rung(table.a, table.b, len(games), wins, mean(margins), mean(scores))
