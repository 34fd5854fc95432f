"""What a match showed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from playout.arena import statistics
from playout.arena.referee import MatchGame, margin

_FORFEITS_SHOWN = 3
_SHARED_SETUP = (
    "All games share one setup, but for any secrets. "
    "To vary it, use --fresh, or pass a function from a seed to a position."
)


@dataclass(frozen=True, repr=False)
class MatchResult:
    """The result of a match, from player A's side. `print` shows a summary.

    Attributes:
        players: The names of A and B.
        games: Each game, with its moves and scores.
        sprt: `"H0"` if the sequential test chose the lower Elo difference, `"H1"` for the higher, or None.
        seats: The number of seats in the game.
        shared_setup: Whether all games had the same setup, although the game seems to have many.
    """

    players: tuple[str, str]
    games: list[MatchGame]
    sprt: str | None = None
    seats: int = 2
    shared_setup: bool = False

    @property
    def wins(self) -> int:
        """How many games A won alone."""
        return _tally(self.games)[0]

    @property
    def draws(self) -> int:
        """How many games A tied for the win."""
        return _tally(self.games)[1]

    @property
    def losses(self) -> int:
        """How many games A lost."""
        return _tally(self.games)[2]

    @property
    def by_seat(self) -> list[tuple[int, int, int]]:
        """A's wins, draws and losses in each seat."""
        return [_tally([game for game in self.games if game.a_seat == seat]) for seat in range(self.seats)]

    @property
    def score(self) -> float:
        """A's share of the points, where those who tie for a win share its point."""
        return sum(game.points for game in self.games) / len(self.games)

    @property
    def elo(self) -> float:
        """A's lead over B in Elo. It is infinite if one side took every point."""
        return statistics.elo(self.score, self.seats)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The 95% interval of `elo`. One end is infinite if one side took every point."""
        rounds = round_means(((game.number, game.points) for game in self.games), self.seats)
        low, high = statistics.score_interval(rounds)
        return statistics.elo(low, self.seats), statistics.elo(high, self.seats)

    @property
    def margin(self) -> float | None:
        """A's score less the mean of the other seats', in the game's unit. None if no game was played out."""
        return fmean(margins) if (margins := self._margins()) else None

    @property
    def margin_interval(self) -> tuple[float, float]:
        """The 95% interval of `margin`. It is infinite until two rounds have scores."""
        return statistics.mean_interval(self._margins())

    def _margins(self) -> list[float]:
        scored = ((game.number, margin(game.scores, game.a_seat)) for game in self.games if game.scores)
        return round_means(scored, self.seats)

    def __repr__(self) -> str:
        return f"MatchResult(wins={self.wins}, draws={self.draws}, losses={self.losses})"

    def __str__(self) -> str:
        def counts(tally: tuple[int, int, int]) -> str:
            return "{} won, {} drawn, {} lost".format(*tally)

        low, high = self.elo_interval
        lines = [f"A: {self.players[0]}", f"B: {self.players[1]}"]
        lines.append(f"A scores {self.score:.1%} in {len(self.games)} games: {counts(_tally(self.games))}")
        if self.seats > 2:
            lines.append(f"  among {self.seats} seats, an equal player would score {1 / self.seats:.1%}")
        lines += [f"  in seat {seat}: {counts(tally)}" for seat, tally in enumerate(self.by_seat)]
        lines.append(f"Elo {self.elo:+.0f}, 95% interval {low:+.0f} to {high:+.0f}")
        if self.margin is not None:
            low, high = self.margin_interval
            whose = "" if all(game.scores for game in self.games) else " that was played out"
            lines.append(f"Margin {self.margin:+.4g} a game{whose}, 95% interval {low:+.4g} to {high:+.4g}")
        if self.shared_setup:
            lines.append(_SHARED_SETUP)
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
    return points.count(1), sum(0 < share < 1 for share in points), points.count(0)


def round_means(numbered: Iterable[tuple[int, float]], seats: int) -> list[float]:
    """From a figure for each game, with the game's number, to one for each round.

    A round with fewer games is drawn towards the mean, so that the rounds' mean is that of the games.
    """
    rounds = defaultdict(list)
    for number, figure in numbered:
        rounds[number // seats].append(figure)
    if len({*map(len, rounds.values())}) < 2:
        return [fmean(figures) for figures in rounds.values()]
    mean = fmean(figure for figures in rounds.values() for figure in figures)
    size = fmean(map(len, rounds.values()))
    return [mean + (fmean(figures) - mean) * len(figures) / size for figures in rounds.values()]
