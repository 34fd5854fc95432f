"""What a match showed."""

from collections import defaultdict
from dataclasses import dataclass

from playout.arena import statistics
from playout.arena.referee import MatchGame

_FORFEITS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class MatchResult:
    """Everything is seen from player A. `sprt` is "H0" or "H1" if the sequential test has decided."""

    players: tuple[str, str]
    games: list[MatchGame]
    sprt: str | None = None

    @property
    def wins(self) -> int:
        return _tally(self.games)[0]

    @property
    def draws(self) -> int:
        return _tally(self.games)[1]

    @property
    def losses(self) -> int:
        return _tally(self.games)[2]

    @property
    def by_seat(self) -> list[tuple[int, int, int]]:
        """A's wins, draws and losses in seat 0, and in seat 1."""
        return [_tally([game for game in self.games if game.a_seat == seat]) for seat in (0, 1)]

    @property
    def score(self) -> float:
        """A's share of the points, a draw being half."""
        return sum(game.points for game in self.games) / len(self.games)

    @property
    def elo(self) -> float:
        return statistics.elo(self.score)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """At 95%. An end is infinite where one side has taken every point."""
        low, high = statistics.score_interval(pair_scores(self.games))
        return statistics.elo(low), statistics.elo(high)

    def __repr__(self) -> str:
        return f"MatchResult(wins={self.wins}, draws={self.draws}, losses={self.losses})"

    def __str__(self) -> str:
        def counts(tally: tuple[int, int, int]) -> str:
            return "{} won, {} drawn, {} lost".format(*tally)

        low, high = self.elo_interval
        lines = [f"A: {self.players[0]}", f"B: {self.players[1]}"]
        lines.append(f"A scores {self.score:.1%} in {len(self.games)} games: {counts(_tally(self.games))}")
        lines += [f"  in seat {seat}: {counts(tally)}" for seat, tally in enumerate(self.by_seat)]
        lines.append(f"Elo {self.elo:+.0f}, 95% interval {low:+.0f} to {high:+.0f}")
        if self.sprt:
            lines.append(
                f"SPRT accepts {self.sprt}, the {'higher' if self.sprt == 'H1' else 'lower'} Elo difference"
            )
        resigned = [game.points for game in self.games if game.resigned]
        if resigned:
            lines.append(f"Resignations: {resigned.count(0)} by A, {resigned.count(1)} by B")
        forfeits = [
            f"Game {game.number + 1} is forfeit: {game.forfeit}" for game in self.games if game.forfeit
        ]
        if len(forfeits) > _FORFEITS_SHOWN:
            forfeits[_FORFEITS_SHOWN:] = [f"{len(forfeits) - _FORFEITS_SHOWN} more games are forfeit"]
        return "\n".join(lines + forfeits)


def _tally(games: list[MatchGame]) -> tuple[int, int, int]:
    points = [game.points for game in games]
    return points.count(1), points.count(0.5), points.count(0)


def pair_scores(games: list[MatchGame]) -> list[float]:
    pairs = defaultdict(list)
    for game in games:
        pairs[game.number // 2].append(game.points)
    return [sum(points) / len(points) for points in pairs.values()]
