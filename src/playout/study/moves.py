"""How often each move is chosen when there is a choice."""

import collections
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from playout.arena.statistics import DOUBT
from playout.study.estimates import Estimate, share_of_turns
from playout.study.playing import CHOSEN, LEGAL, kind_of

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


def label_kinds(kinds: Sequence[MoveUse], moves: Sequence[MoveUse]) -> dict[str, str]:
    """What to call each kind, so that one of several moves is not taken for a move of the same name."""
    several = {kind_of(use.name) for use in moves if kind_of(use.name) != use.name}
    return {use.name: f"any {use.name}" if use.name in several else use.name for use in kinds}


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
    parts, random_share = [(row[CHOSEN], row[LEGAL]) for row in rows if row[LEGAL]], at_random / legal
    share = share_of_turns(parts)
    verdict: Verdict | None = None
    if share.side_of(random_share * (_RARELY if chosen else 1), doubt) < 0:
        verdict = "rarely" if chosen else "never"
    elif share.side_of(max(_NEARLY_ALWAYS, random_share), doubt) > 0:
        verdict = "always" if chosen == legal else "nearly always"
    return MoveUse(name, int(legal), int(chosen), int(forced), share, random_share, verdict)
