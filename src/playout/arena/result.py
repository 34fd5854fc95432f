"""What a match showed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from playout.arena import statistics
from playout.arena.referee import Fixture, MatchGame
from playout.arena.sides import Sides, is_draw
from playout.contract.wording import counted, listed

_FORFEITS_SHOWN = 3


@dataclass(frozen=True, repr=False)
class MatchResult:
    """The result of a match, from player A's side. `print` shows a summary.

    Attributes:
        players: The names of A and B.
        games: Each game, with its moves and scores.
        sprt: `"H0"` if the sequential test chose the lower Elo difference, `"H1"` for the higher, or None.
        seats: The number of seats in the game.
        shared_setup: Whether all games had the same setup, although the game seems to have many.
        sides: Which seats play together. Its `kind` is `"alone"`, `"fixed"`, `"dealt"`, `"shifting"` or
            `"together"`, and its `groups` are the seats of fixed teams.
    """

    players: tuple[str, str]
    games: list[MatchGame]
    sprt: str | None
    seats: int
    shared_setup: bool
    sides: Sides

    @classmethod
    def _of(cls, fixture: Fixture, players: tuple[str, str], games: list[MatchGame]) -> Self:
        setups = fixture.setups
        return cls(players, games, None, setups.traits.players, setups.could_vary, fixture.sides)

    @property
    def wins(self) -> int:
        """How many games A's side won."""
        return self._tally(self.games)[0]

    @property
    def draws(self) -> int:
        """How many games A's side tied for the win."""
        return self._tally(self.games)[1]

    @property
    def losses(self) -> int:
        """How many games A lost."""
        return self._tally(self.games)[2]

    @property
    def by_seat(self) -> list[tuple[int, int, int]]:
        """A's wins, draws and losses in each seat."""
        return [
            self._tally([game for game in self.games if seat in game.a_seats]) for seat in range(self.seats)
        ]

    @property
    def score(self) -> float:
        """A's share of the points, where those who tie for a win share its point."""
        return sum(game.points for game in self.games) / len(self.games)

    @property
    def elo(self) -> float:
        """A's lead over B in Elo. It is infinite if one side took every point."""
        return statistics.elo(self.score, self.sides.rivals)

    @property
    def elo_interval(self) -> tuple[float, float]:
        """The 95% interval of `elo`. One end is infinite if one side took every point."""
        low, high = statistics.score_interval(self._round_scores())
        return statistics.elo(low, self.sides.rivals), statistics.elo(high, self.sides.rivals)

    @property
    def margin(self) -> float | None:
        """A's score less the mean of the other sides', in the game's unit. None if no game was played out."""
        return fmean(margins) if (margins := self._margins()) else None

    @property
    def margin_interval(self) -> tuple[float, float]:
        """The 95% interval of `margin`. It is infinite until two rounds have scores."""
        return statistics.mean_interval(self._margins())

    def _margins(self) -> list[float]:
        scored = ((game.number, game.margin) for game in self.games if game.margin is not None)
        return round_means(scored, self.sides.round_size)

    def _round_scores(self) -> list[float]:
        return round_means(((game.number, game.points) for game in self.games), self.sides.round_size)

    def _tally(self, games: list[MatchGame]) -> tuple[int, int, int]:
        """Where teams form during play, A has one seat and one share of its team's win."""
        shared = [game for game in games if 0 < game.points < 1]
        if self.sides.kind == "shifting":
            shared = [game for game in shared if not game.scores or is_draw(game.scores)]
        losses = sum(not game.points for game in games)
        return len(games) - len(shared) - losses, len(shared), losses

    def __repr__(self) -> str:
        return f"MatchResult(wins={self.wins}, draws={self.draws}, losses={self.losses})"

    def __str__(self) -> str:
        def counts(tally: tuple[int, int, int]) -> str:
            return "{} won, {} drawn, {} lost".format(*tally)

        low, high = self.elo_interval
        lines = [f"A: {self.players[0]}", f"B: {self.players[1]}"]
        lines.append(
            f"A scores {self.score:.1%} in {len(self.games)} games: {counts(self._tally(self.games))}"
        )
        if (rivals := self.sides.rivals) > 2:
            noun = "seats" if rivals == self.seats else "sides"
            lines.append(f"  among {rivals} {noun}, an equal player would score {1 / rivals:.1%}")
        lines += [f"  {place}: {counts(self._tally(games))}" for place, games in self._by_place().items()]
        lines.append(f"Elo {self.elo:+z.0f}, 95% interval {low:+z.0f} to {high:+z.0f}")
        if self.margin is not None:
            low, high = self.margin_interval
            whose = "" if all(game.scores for game in self.games) else " that was played out"
            lines.append(f"Margin {self.margin:+.4g} a game{whose}, 95% interval {low:+.4g} to {high:+.4g}")
        lines += [*describe_sides(self.sides, "A"), *setup_caution(self)]
        if self.sprt:
            lines.append(
                f"SPRT accepts {self.sprt}, the {'higher' if self.sprt == 'H1' else 'lower'} Elo difference"
            )
        resigned = [game.points for game in self.games if game.resigned]
        if resigned:
            lines.append(f"Resignations: {resigned.count(0)} by A, {resigned.count(1)} by B")
        return "\n".join([*lines, *mishaps([(f"Game {game.number + 1}", game) for game in self.games])])

    def _by_place(self) -> dict[str, list[MatchGame]]:
        """The games by A's seats, or where these differ from deal to deal, by their number."""
        if self.sides.kind == "together":
            return {}
        if self.sides.kind == "dealt":
            sizes = sorted({len(game.a_seats) for game in self.games})
            return {
                f"with {counted(size, 'seat')}": [game for game in self.games if len(game.a_seats) == size]
                for size in sizes
            }
        return {
            f"in {name_seats(side)}": [game for game in self.games if game.a_seat in side]
            for side in self.sides.groups
        }


def name_seats(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {listed([*map(str, seats)])}"


def describe_sides(sides: Sides, player: str) -> Iterator[str]:
    if sides.kind == "fixed":
        yield f"{player} plays a whole side: {', or '.join(map(name_seats, sides.groups))}."
    elif sides.kind == "dealt":
        yield f"{player} plays a whole side, whose seats differ from deal to deal."
    elif sides.kind == "shifting":
        yield f"{player} plays one seat, and shares its side's win with the other seats of that side."
    elif sides.kind == "together":
        yield "All seats share one score. Each player plays every game in all seats. The higher score wins."


def setup_caution(match: MatchResult) -> Iterator[str]:
    if match.shared_setup:
        yield (
            "All games share one setup, but for any secrets. "
            "To vary it, use --fresh, or pass a function from a seed to a position."
        )


def mishaps(games: Sequence[tuple[str, MatchGame]]) -> Iterator[str]:
    """A line for the games that were stopped, and for each of the first forfeits, by its title."""
    if unfinished := sum(game.unfinished for _, game in games):
        yield f"Stopped as too long, and counted as drawn: {counted(unfinished, 'game')}"
    forfeits = [f"{title} is forfeit: {game.forfeit}" for title, game in games if game.forfeit]
    yield from forfeits[:_FORFEITS_SHOWN]
    if len(forfeits) > _FORFEITS_SHOWN:
        yield f"{len(forfeits) - _FORFEITS_SHOWN} more games are forfeit"


def round_means(numbered: Iterable[tuple[int, float]], round_size: int) -> list[float]:
    """From a figure for each game, with the game's number, to one for each round.

    A round with fewer games is drawn towards the mean, so that the rounds' mean is that of the games.
    """
    rounds = defaultdict(list)
    for number, figure in numbered:
        rounds[number // round_size].append(figure)
    if len({*map(len, rounds.values())}) < 2:
        return [fmean(figures) for figures in rounds.values()]
    mean = fmean(figure for figures in rounds.values() for figure in figures)
    size = fmean(map(len, rounds.values()))
    return [mean + (fmean(figures) - mean) * len(figures) / size for figures in rounds.values()]
