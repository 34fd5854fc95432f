"""How often each move is chosen when there is a choice."""

import collections
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from playout.arena.statistics import DOUBT
from playout.study.estimates import Estimate, share_of_turns

_RARELY = 0.2  # as a share of how often random play would choose the move
_NEARLY_ALWAYS = 0.9
Verdict = Literal["never", "rarely", "nearly always", "always"]


@dataclass(frozen=True)
class MoveUse:
    """`legal` counts the turns in which the move had a rival, and `forced` those in which it had none.

    `share` is `chosen` over `legal`, and `random_share` what random play would give. Both are None for a move
    that was always forced. There is a `verdict` only where the games bear one out.
    """

    name: str
    legal: int
    chosen: int
    forced: int
    share: Estimate | None
    random_share: float | None
    verdict: Verdict | None


def uses_of(games: Iterable[dict[str, list[float]]]) -> list[MoveUse]:
    """Each move's use over all games, the most chosen first. `games` has each game's `StudyGame.uses`."""
    by_name = collections.defaultdict(list)
    for uses in games:
        for name, figures in uses.items():
            by_name[name].append(figures)
    found = [_use(name, rows, DOUBT / len(by_name)) for name, rows in by_name.items()]
    return sorted(found, key=lambda use: (use.share is None, -(use.share or 0), -use.legal, use.name))


def _use(name: str, rows: list[list[float]], doubt: float) -> MoveUse:
    """`doubt` is the error rate split among all moves, or one of many would seem special by chance."""
    legal, chosen, at_random, forced = map(sum, zip(*rows, strict=True))
    if not legal:
        return MoveUse(name, 0, 0, int(forced), None, None, None)
    parts, random_share = [(row[1], row[0]) for row in rows if row[0]], at_random / legal
    low, high = share_of_turns(parts, doubt).interval
    verdict: Verdict | None = None
    if high < random_share * (_RARELY if chosen else 1):
        verdict = "rarely" if chosen else "never"
    elif low > max(_NEARLY_ALWAYS, random_share):
        verdict = "always" if chosen == legal else "nearly always"
    return MoveUse(name, int(legal), int(chosen), int(forced), share_of_turns(parts), random_share, verdict)
