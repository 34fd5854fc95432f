"""What a tournament showed."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playout.arena.ratings import Meeting, fit_ratings
from playout.arena.referee import MatchGame
from playout.arena.result import MatchResult, describe_sides, mishaps, setup_caution
from playout.contract.wording import aligned, counted, listed


@dataclass(frozen=True)
class Rating:
    """One player's line in a tournament's table. `score` is its share of the points in its `games`.

    Elo 0 is the mean of the players with `sets_zero`, which is all but those that are far from the rest.
    """

    name: str
    elo: float
    interval: tuple[float, float]
    sets_zero: bool
    score: float
    games: int


@dataclass(frozen=True, repr=False)
class TournamentResult:
    """The result of a tournament. `print` shows the ratings and the cross-table.

    Attributes:
        players: The players' names, in the order in which they were given.
        matches: A `MatchResult` for each two names, seen from the first. With more than two sides, each pair
            has two: either player takes one side against the other in all the rest.
    """

    players: tuple[str, ...]
    matches: dict[tuple[str, str], MatchResult]

    @functools.cached_property
    def ratings(self) -> list[Rating]:
        """Each player's `name`, `elo` with its 95% `interval`, `score` and `games`, the strongest first."""
        place = self.players.index
        meetings = [
            Meeting(place(a), place(b), len(match.games), match._round_scores())
            for (a, b), match in self.matches.items()
        ]
        fitted = fit_ratings(len(self.players), meetings, self._any_match.sides.rivals)
        ratings = []
        for name, fit in zip(self.players, fitted, strict=True):
            points = [share for other in self.players for share in self._points(name, other)]
            ratings.append(Rating(name, *fit, sum(points) / len(points), len(points)))
        return sorted(ratings, key=lambda rating: -round(rating.elo, 3))

    @property
    def cross_table(self) -> dict[str, dict[str, float]]:
        """Each player's share of the points against each other, as `cross_table[player][opponent]`."""
        names = [rating.name for rating in self.ratings]
        points = {one: {other: self._points(one, other) for other in names if other != one} for one in names}
        return {
            one: {other: sum(own) / len(own) for other, own in row.items()} for one, row in points.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """The ratings, the cross-table and each match's figures, as data for JSON. Infinity becomes None."""

        def ends(interval: tuple[float, float]) -> list[float | None]:
            return [end if math.isfinite(end) else None for end in interval]

        return {
            "players": [*self.players],
            "ratings": [vars(rating) | {"interval": ends(rating.interval)} for rating in self.ratings],
            "cross_table": self.cross_table,
            "matches": [
                {name: getattr(match, name) for name in ("wins", "draws", "losses", "score", "margin")}
                | {"players": [*match.players], "margin_interval": ends(match.margin_interval)}
                for match in self.matches.values()
            ],
        }

    @property
    def _any_match(self) -> MatchResult:
        return next(iter(self.matches.values()))

    def _points(self, player: str, opponent: str) -> list[float]:
        """The player's points in the games where it had one side. With two sides that is all of them."""
        if match := self.matches.get((player, opponent)):
            return [game.points for game in match.games]
        if match := self.matches.get((opponent, player)):
            return [1 - game.points for game in match.games]
        return []

    def __repr__(self) -> str:
        return f"TournamentResult({', '.join(f'{one.name} {one.elo:+z.0f}' for one in self.ratings)})"

    def __str__(self) -> str:
        ranks, table = [str(rank) for rank in range(1, len(self.players) + 1)], self.cross_table
        ratings = [("", "player", "Elo", "95% interval", "score", "games")]
        crossed = [("", "against", *ranks)]
        for rank, one in zip(ranks, self.ratings, strict=True):
            interval = "{:+z.0f} to {:+z.0f}".format(*one.interval)
            ratings.append(
                (rank, one.name, f"{one.elo:+z.0f}", interval, f"{one.score:.1%}", f"{one.games:,}")
            )
            row = table[one.name]
            crossed.append(
                (rank, one.name, *(f"{row[other]:.1%}" if other in row else "-" for other in table))
            )
        parts = [aligned(ratings, numbers_from=2), aligned(crossed, numbers_from=2), [*self._notes()]]
        return "\n\n".join(map("\n".join, parts))

    def _notes(self) -> Iterator[str]:
        match = self._any_match
        size = counted(len(match.games), "game")
        if match.sides.rivals > 2:
            yield f"Each player had one side against each opponent in all the others, for {size}."
            yield f"An equal player would score {1 / match.sides.rivals:.1%}."
        else:
            yield f"Each pair played {size}."
        zero = [str(rank) for rank, one in enumerate(self.ratings, 1) if one.sets_zero]
        if len(zero) == len(self.ratings):
            yield "Elo 0 is the players' mean."
        else:
            whose = f"the mean of players {listed(zero)}" if len(zero) > 1 else f"player {zero[0]}"
            yield f"Elo 0 is {whose}, since the others' games were too one-sided to fix it."
        if any(math.isinf(end) for one in self.ratings for end in one.interval):
            yield "An interval is open where a player took every point from those at 0, or none."
        yield from describe_sides(match.sides, "A player")
        yield from setup_caution(match)
        yield from mishaps(
            [(self._title(one, game), game) for one in self.matches.values() for game in one.games]
        )

    @staticmethod
    def _title(match: MatchResult, game: MatchGame) -> str:
        return "Game {} of {} (A) against {} (B)".format(game.number + 1, *match.players)
