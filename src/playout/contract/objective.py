"""Whose search it is and how far it looks: `player`, `discount` and `horizon`."""

from typing import NamedTuple

from playout.contract import validation
from playout.contract.game import CHANCE, Game
from playout.contract.traits import Traits

NO_HORIZON = 1 << 62


class Objective(NamedTuple):
    seat: int = 0
    discount: float = 1.0
    horizon: int = NO_HORIZON  # in decisions

    def tally(self, traits: Traits) -> "Tally | None":
        """The tally at the root, or None without a discount or a horizon."""
        if self.discount == 1 and self.horizon == NO_HORIZON:
            return None
        return Tally(self, traits, steps=0, moved=False, weight=1.0, offsets=(0.0,) * traits.players)


class Tally(NamedTuple):
    """What a line from the root is worth: `offsets[seat] + weight * score(seat)`.

    Each decision after the root weighs all that follows by the discount. Chance is no step of its own.
    `cursors/compiled/tally.py` does the same in machine code.
    """

    objective: Objective
    traits: Traits
    steps: int  # the decisions since the root, which count towards the horizon
    moved: bool  # it has left the root, if only by chance
    weight: float  # what the discounts so far leave of a reward
    offsets: tuple[float, ...]  # by seat, what makes up for weighing the earlier rewards by `weight` too

    def arrive(self, state: Game) -> "Tally":
        """The tally on reaching an unfinished position, with the discount applied to all that follows."""
        discount = self.objective.discount
        if discount == 1 or not self.moved or state.player == CHANCE:
            return self
        share, scores = self.weight * (1 - discount), validation.final_scores(state, self.traits)
        offsets = tuple(offset + share * score for offset, score in zip(self.offsets, scores, strict=True))
        return self._replace(weight=self.weight * discount, offsets=offsets)

    def leave(self, state: Game) -> "Tally":
        """The tally after a move from this position. Call it before the move is played."""
        return self.arrive(state)._replace(steps=self.steps + (state.player != CHANCE), moved=True)

    def cuts_off(self, state: Game) -> bool:
        return self.steps >= self.objective.horizon and state.player != CHANCE

    def weigh(self, scores: list[float]) -> list[float]:
        return [offset + self.weight * score for offset, score in zip(self.offsets, scores, strict=True)]


def scores_at_end(state: Game, traits: Traits, tally: Tally | None) -> list[float]:
    scores = validation.final_scores(state, traits)
    return tally.weigh(scores) if tally else scores


def estimates(state: Game, traits: Traits, tally: Tally | None) -> list[float]:
    """For an unfinished position: by `evaluate`, or else the running score."""
    scores = validation.final_scores(state, traits, "evaluate" if "evaluate" in traits.hooks else "score")
    return tally.arrive(state).weigh(scores) if tally else scores


def gains(state: Game, traits: Traits, tally: Tally) -> tuple[list[float], float]:
    """What each seat has gained up to an unfinished position, and the weight of all that follows it."""
    return tally.weigh(validation.final_scores(state, traits)), tally.arrive(state).weight
