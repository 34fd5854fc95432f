"""Which seats win and lose together. No game declares that, so it is read from the scores."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal, Self, get_args

Scores = Sequence[Sequence[float]]  # of each game, by seat
Groups = Sequence[Sequence[int]]  # the seats of each side
Kind = Literal["alone", "fixed", "dealt", "shifting", "together"]

_OFTEN = 1 / 3  # of the decided games. Rivals who merely tie for a win do so less often
_MOSTLY = 0.75  # of the deals, since a few may have special rules, or too few playouts to tell
FEWEST_DEALS = 2  # in which the moves changed the result, to tell partners by


@dataclass(frozen=True)
class Sides:
    """How a game's seats are allied, and so which of them one player takes.

    | `kind` | the seats | `groups` |
    |---|---|---|
    | alone | Each plays for itself. | One for each seat. |
    | fixed | The same teams in every game. | The teams. |
    | dealt | Each deal decides the teams. | As many as there are teams, for a deal that shows none. |
    | shifting | Teams form during play, too late to seat a player by them. | One for each seat. |
    | together | All share one score. | One. |
    """

    kind: Kind
    groups: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, kind: Kind, groups: Groups) -> Self:
        return cls(kind, tuple(map(tuple, groups)))

    @classmethod
    def apart(cls, seats: int, kind: Kind = "alone") -> Self:
        return cls.of(kind, [[seat] for seat in range(seats)])

    @classmethod
    def read(cls, fields: Any, seats: int) -> Self | None:
        """From a record's header. None if it is damaged."""
        if fields is None:
            return cls.apart(seats)
        try:
            sides = cls.of(**fields)
        except TypeError:
            return None
        listed = [seat for group in sides.groups for seat in group]
        is_whole = all(type(seat) is int for seat in listed) and sorted(listed) == [*range(seats)]
        is_sound = sides.kind in get_args(Kind) and (sides.kind == "together") == (len(sides.groups) == 1)
        return sides if is_whole and is_sound and all(sides.groups) else None

    def written(self) -> dict[str, Any] | None:
        """For a record's header, which says nothing where each seat plays for itself."""
        if self.kind == "alone":
            return None
        return {"kind": self.kind, "groups": [*map(list, self.groups)]}

    @property
    def round_size(self) -> int:
        """The games in which player A takes each side once."""
        return len(self.groups)

    @property
    def rivals(self) -> int:
        """How many compete for a game's point. In a cooperative game, two players compare their scores."""
        return max(len(self.groups), 2)

    @property
    def matches_per_pair(self) -> int:
        """In a tournament. With more than two sides it matters who is alone, so each player is in turn."""
        return 2 if self.rivals > 2 else 1

    @property
    def change(self) -> bool:
        """Whether the teams differ from game to game."""
        return self.kind in ("dealt", "shifting")


def side_scores(scores: Sequence[float], groups: Groups) -> list[float]:
    """A side's score is the one that its seats share, or failing that, their mean."""
    own = ([scores[seat] for seat in group] for group in groups)
    return [each[0] if is_draw(each) else fmean(each) for each in own]


def is_draw(scores: Sequence[float]) -> bool:
    return min(scores) == max(scores)


def win_share(scores: Sequence[float], side: int) -> float:
    """The sides with the highest score share one point."""
    return (scores[side] == max(scores)) / scores.count(max(scores))


def margin(scores: Sequence[float], side: int) -> float:
    """A side's score less the mean of the others', so that equal players expect 0 at any table."""
    return sum(scores[side] - score for score in scores) / max(len(scores) - 1, 1)


def equal_seats(games: Scores) -> list[list[int]]:
    """The seats, grouped with those whose score was the same in every game."""
    groups = collections.defaultdict(list)
    for seat, column in enumerate(zip(*games, strict=True)):
        groups[column].append(seat)
    return [*groups.values()]


def varies(games: Scores, seat: int) -> bool:
    return len({scores[seat] for scores in games}) > 1


def fixed_sides(games: Scores) -> Sides | None:
    """Teams that hold in all these games, if any do. Seats that only ever lost alike are no sign of one."""
    groups = equal_seats(games)
    for seat, *partners in groups:
        has_won = any(scores[seat] == max(scores) > min(scores) for scores in games)
        if partners and (has_won or varies(games, seat)):
            return Sides.of("fixed" if len(groups) > 1 else "together", groups)
    return None


def changing_sides(deals: Sequence[Scores], sample: Scores) -> Sides | None:
    """Teams that differ between games, if there are any.

    Each of the `deals` was played several times, with one luck. The `sample` has a new deal for each game.
    """
    seats, groups = len(deals[0][0]), [*map(equal_seats, deals)]
    wins_are_shared = _share_wins(sample)
    # Where the moves changed the result, partners show by keeping one score through the changes.
    telling = [
        any(len(group) > 1 and varies(games, group[0]) for group in sides)
        for games, sides in zip(deals, groups, strict=True)
        if len(sides) > 1 and any(varies(games, seat) for seat in range(seats))
    ]
    counts = collections.Counter(len(sides) for sides in groups if len(sides) > 1)
    if counts:
        count, times = counts.most_common(1)[0]  # the usual number of sides
        is_told = len(telling) >= FEWEST_DEALS and fmean(telling) >= _MOSTLY
        if count < seats and times >= _MOSTLY * counts.total() and (is_told or wins_are_shared):
            return Sides.of("dealt", [range(side, seats, count) for side in range(count)])
    return Sides.apart(seats, "shifting") if wins_are_shared else None


def _share_wins(games: Scores) -> bool:
    """Whether games have only winners and losers, and the usual split often has several winners."""
    if any(len({*scores}) > 2 for scores in games):
        return False
    by_split = collections.defaultdict(list)
    for scores in games:
        if not is_draw(scores):
            winners = scores.count(max(scores))
            by_split[min(winners, len(scores) - winners)].append(winners > 1)
    usual = max(by_split.values(), key=len, default=[False])
    return sum(usual) >= _OFTEN * len(usual)
