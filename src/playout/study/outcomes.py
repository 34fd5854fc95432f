"""Who wins: by seat, and by skill."""

from collections.abc import Sequence
from dataclasses import dataclass

from playout.arena import statistics
from playout.arena.referee import margin, win_share
from playout.arena.result import round_means
from playout.study.estimates import FEWEST_GAMES, Estimate, mean, share
from playout.study.playing import Table

Scores = Sequence[Sequence[float]]  # of each game, by seat


@dataclass(frozen=True)
class Seat:
    """`edge` is 1 or -1 if the seat is shown to win more or less than its share. So is `score_edge`."""

    name: str
    wins: Estimate
    score: Estimate
    edge: int
    score_edge: int

    @property
    def interval(self) -> tuple[float, float]:
        """That of `wins`."""
        return self.wins.interval


@dataclass(frozen=True)
class Rung:
    """How a player with `simulations` does among players with `against`. 0 is random play."""

    simulations: int
    against: int
    games: int
    wins: Estimate  # its share of the points, where a tie shares one
    margin: Estimate
    score: Estimate


def is_draw(scores: Sequence[float]) -> bool:
    return min(scores) == max(scores)


def is_cooperative(games: Scores) -> bool:
    """Whether there is one seat, or all seats always share one score that varies."""
    return len(games[0]) == 1 or (all(map(is_draw, games)) and len({scores[0] for scores in games}) > 1)


def has_stakes(games: Scores) -> bool:
    """Whether some wins are larger than others."""
    gaps = {max(scores) - min(scores) for scores in games if scores.count(max(scores)) == 1}
    return len(gaps) > 1


def seats_of(games: Scores, names: Sequence[str], goal: float | None) -> list[Seat]:
    """Each seat's results. In a cooperative game, a win is reaching `goal`."""
    if goal is not None:
        reached, score = share([scores[0] >= goal for scores in games]), mean([scores[0] for scores in games])
        return [Seat(name, reached, score, 0, 0) for name in names]
    # Bonferroni's correction for testing every seat. With two seats, both tests are the same one.
    doubt = statistics.DOUBT / (len(names) if len(names) > 2 else 1)
    seats = []
    for seat, name in enumerate(names):
        won = [win_share(scores, seat) for scores in games if not is_draw(scores)]
        edge = side_of(share(won, doubt).interval, 1 / len(names)) if len(won) >= FEWEST_GAMES else 0
        margins = statistics.mean_interval([margin(scores, seat) for scores in games], doubt)
        score_edge = side_of(margins, 0) if len(games) >= FEWEST_GAMES else 0
        wins = share(won + [0] * (len(games) - len(won)))
        seats.append(Seat(name, wins, mean([scores[seat] for scores in games]), edge, score_edge))
    return seats


def side_of(interval: tuple[float, float], level: float) -> int:
    """1 if the interval lies above `level`, -1 if below, and 0 if it includes it."""
    return (interval[0] > level) - (interval[1] < level)


def rung_of(table: Table, games: Scores) -> Rung:
    """Player A's results at one table of the ladder. `games` must be in order, and in whole rounds."""
    seats = len(games[0])
    own = [(scores, number % seats) for number, scores in enumerate(games)]
    points, margins, scores = (
        round_means(enumerate(figures), seats)
        for figures in zip(*((win_share(*one), margin(*one), one[0][one[1]]) for one in own), strict=True)
    )
    wins = Estimate(mean(points), statistics.score_interval(points))
    return Rung(table.a, table.b, len(games), wins, mean(margins), mean(scores))
