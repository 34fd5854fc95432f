"""Where the scores of a traced simulation came from, so that the page can show them add up."""

import itertools
import math
from collections.abc import Sequence

from playout.contract.game import CHANCE, Game
from playout.engine.driver.trace import Trace
from playout.engine.driver.weights import Guide
from playout.export.position_data import Json

_MOST_TERMS = 12


def blend(guide: Guide, trace: Trace) -> Json:
    """The model's own scores, and the game's if the two were blended."""
    share, modelled, played = guide.playout_share, trace.modelled, None
    if modelled and share:
        pairs = zip(trace.scores, modelled, strict=True)
        played = [_difference(score, (1 - share) * own) / share for score, own in pairs]
    return {"name": guide.name, "playoutShare": share, "modelled": modelled, "played": played}


class Rewards:
    """One seat's running score along a line from the root, at each point where the discount grows."""

    def __init__(self, seat: int, discount: float) -> None:
        self._seat, self._discount, self._scores = seat, discount, [0.0]

    def arrive(self, state: Game) -> None:
        if self._discount < 1 and (state.is_over() or state.player != CHANCE):
            self._scores.append(float(state.score(self._seat)))

    def terms(self, scores: Sequence[float]) -> Json | None:
        """The first rewards that are not 0, each with its power of the discount, and what the rest add."""
        if self._discount == 1:
            return None
        steps = enumerate(_difference(later, earlier) for earlier, later in itertools.pairwise(self._scores))
        rewards = [(reward, power) for power, reward in steps if reward]
        first = rewards[:_MOST_TERMS]
        listed = sum(reward * self._discount**power for reward, power in first)
        return {
            "seat": self._seat,
            "discount": self._discount,
            "terms": first,
            "hasMore": len(rewards) > len(first),
            "rest": _difference(scores[self._seat], listed),
        }


def _difference(one: float, other: float) -> float:
    """Exactly 0 where only rounding sets the two apart."""
    return 0.0 if math.isclose(one, other, rel_tol=1e-12) else one - other
