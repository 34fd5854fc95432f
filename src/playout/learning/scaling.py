"""How a network's outputs stand for scores, and how that follows the scores as training changes them."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

from playout.contract.errors import ModelError
from playout.contract.traits import Traits
from playout.engine.driver.weights import Scaling
from playout.engine.network.layout import UNITS
from playout.engine.network.targets import Player

_UNBOUNDED = 1e300
_LARGEST_SCORE = 1e100  # and its inverse the least. Sums of their squares must fit in a float
_FEWEST_TARGETS = 2000  # for an estimate of their mean and spread
_PACE = 0.1  # the weight of one such estimate


def first_scaling(traits: Traits, scores: Sequence[float]) -> Scaling:
    if (largest := max(map(abs, scores))) and not 1 / _LARGEST_SCORE < largest < _LARGEST_SCORE:
        raise ModelError(
            f"{traits.name} has scores such as {largest:.3g}, too extreme to learn. "
            "Have score() give them in another unit, or their logarithm."
        )
    mean = 0.0 if traits.zero_sum else statistics.fmean(scores)
    scale = statistics.pstdev(scores, mean) or abs(mean) or 1.0
    lowest, highest = _bounds(traits, min(scores), max(scores))
    is_squashed = 0 < highest - lowest < _LARGEST_SCORE and not traits.running_score
    return Scaling(mean, scale, lowest, highest, is_squashed=is_squashed)


def _bounds(traits: Traits, lowest: float, highest: float) -> tuple[float, float]:
    """Values stay within the scores seen, unless those are bound to grow with skill."""
    if traits.score_range or traits.running_score or traits.players == 1:
        return traits.score_range or (-_UNBOUNDED, _UNBOUNDED)
    return (min(lowest, -highest), max(highest, -lowest)) if traits.zero_sum else (lowest, highest)


def follow_scores(
    traits: Traits, old: Scaling, least_scale: float, players: Sequence[Player], heads: Any
) -> Scaling:
    """Keep the outputs near 1 as the scores grow. `heads` is changed so that the values stay as they are."""
    lowest, highest = _bounds(
        traits,
        min(old.lowest, *(player.lowest for player in players)),
        max(old.highest, *(player.highest for player in players)),
    )
    mean, scale, count = old.mean, old.scale, sum(player.targets for player in players)
    has_games = any(player.games for player in players)
    if count >= _FEWEST_TARGETS and has_games:
        if not traits.zero_sum:
            mean += _PACE * (sum(player.total for player in players) / count - mean)
        variance = sum(player.squares - 2 * mean * player.total for player in players) / count + mean * mean
        # The scale has a floor: good play may always score the same, while mistakes still cost as much.
        scale = max(scale + _PACE * (math.sqrt(max(variance, 0)) - scale), least_scale)
        for player in players:
            player.total = player.squares = player.targets = 0
        outputs = heads[:, UNITS:].reshape(len(heads), -1, UNITS + 1) * (old.scale / scale)
        outputs[:, :, -1] += (old.mean - mean) / scale
        heads[:, UNITS:] = outputs.reshape(len(heads), -1)
    only_gains = traits.running_score and has_games and not any(player.falls for player in players)
    return Scaling(mean, scale, lowest, highest, 0.0 if only_gains else -_UNBOUNDED, old.is_squashed)
