"""The annealer's temperature.

It follows a target for the share of losses that are accepted, so the scores' unit does not matter. Each
cooling is longer than the last, so no budget needs to be known.
"""

import math

from playout.native.structs import Struct, struct

_HOT, _COLD, _FROZEN = 0.06, 0.001, 0.0001  # shares of the losses that are accepted
_POLISH_SHARE = 0.15  # this first part of a cooling runs frozen, to polish the best line before heating
_FIRST_COOLING, _GROWTH = 500, 1.6  # in trials
_GAIN = 0.02  # how quickly the temperature is corrected
_MOST_COOLING = 0.5  # one correction lowers it by at most this share
_TRIAL_WEIGHT = 0.01  # in the running mean `usual_losses`
_HOPELESS = 12.0  # a loss of so many temperatures is never accepted


@struct
class Cooling(Struct):
    temperature: float  # 0 until the first loss
    length: int  # of this cooling, in trials
    done: int  # the trials made in it so far
    # The losses that have been judged since the last trial, and the sum of their odds.
    losses: int
    odds: float
    usual_losses: float  # for each trial


def odds_of(cooling: Cooling, loss: float) -> float:
    """The odds of keeping a line that is worse by `loss`."""
    if loss <= 0:
        return 1.0
    return math.exp(-loss / cooling.temperature) if loss < _HOPELESS * cooling.temperature else 0.0


def judge(cooling: Cooling, loss: float) -> float:
    """As `odds_of`, for a loss that counts towards the target."""
    odds = odds_of(cooling, loss)
    if loss > 0:
        cooling.losses, cooling.odds = cooling.losses + 1, cooling.odds + odds
    return odds


def count_trial(cooling: Cooling) -> bool:
    """Steer the temperature towards its target. Returns whether a new cooling begins."""
    if cooling.losses:
        done = (cooling.done / (cooling.length or 1) - _POLISH_SHARE) / (1 - _POLISH_SHARE)
        wanted = _FROZEN if done < 0 else _HOT * (_COLD / _HOT) ** done
        cooling.usual_losses += _TRIAL_WEIGHT * (cooling.losses - cooling.usual_losses)
        correction = _GAIN * (cooling.losses - cooling.odds / wanted) / (1 + cooling.usual_losses)
        cooling.temperature *= 1 + max(-_MOST_COOLING, correction)
    cooling.done, cooling.losses, cooling.odds = cooling.done + 1, 0, 0.0
    if cooling.done < cooling.length:
        return False
    cooling.done, cooling.length = 0, int(cooling.length * _GROWTH) or _FIRST_COOLING
    return True
