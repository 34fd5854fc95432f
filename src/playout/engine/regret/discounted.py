"""Discounted CFR (Brown and Sandholm, 2019) over a listed game, and best replies to a strategy."""

import math

from playout.engine.regret.form import HALF_WORD, LOW_HALF, Form, Side, side_of
from playout.native.primitives import clear_bytes
from playout.native.structs import Array, address_of, floats_at

_NEGATIVE_DISCOUNT = 0.5


def iterate(form: Form, done: int, count: int) -> None:
    """Run `count` more iterations. In each, the seats take turns to improve against the other's plan."""
    for iteration in range(done + 1, done + count + 1):
        power = iteration * math.sqrt(iteration)  # the paper's alpha is 3/2, its beta 0 and its gamma 2
        for seat in range(2):
            side = side_of(form, seat)
            clear_bytes(address_of(side.gains), 8 * side.starts[side.sets])
            add_gains(form, seat, address_of(side_of(form, 1 - seat).plan))
            _match_regrets(side, power / (power + 1))
            _add_to_average(side, float(iteration) * iteration)


def add_gains(form: Form, seat: int, other_plan: int) -> None:
    """Add what the leaves pay each of the seat's sequences, against the plan at that address."""
    gains, plan, pairs, payoffs = side_of(form, seat).gains, floats_at(other_plan), form.pairs, form.payoffs
    if seat:
        for leaf in range(form.leaves):
            gains[pairs[leaf] & LOW_HALF] -= payoffs[leaf] * plan[pairs[leaf] >> HALF_WORD]
    else:
        for leaf in range(form.leaves):
            gains[pairs[leaf] >> HALF_WORD] += payoffs[leaf] * plan[pairs[leaf] & LOW_HALF]


def _match_regrets(side: Side, positive_discount: float) -> None:
    """From the last sets to the first, so that each one's value is passed up before it is needed."""
    gains, regrets, policy = side.gains, side.regrets, side.policy
    for number in range(side.sets - 1, -1, -1):
        start, end, value = side.starts[number], side.starts[number + 1], 0.0
        for sequence in range(start, end):
            value += policy[sequence] * gains[sequence]
        gains[side.parents[number]] += value
        for sequence in range(start, end):
            regret = regrets[sequence] + gains[sequence] - value
            regrets[sequence] = regret * (positive_discount if regret > 0 else _NEGATIVE_DISCOUNT)
        share_out(regrets, start, end, policy)


def share_out(weights: Array[float], start: int, end: int, shares: Array[float]) -> None:
    """Probabilities in proportion to the positive weights, or equal ones if there are none."""
    total = 0.0
    for sequence in range(start, end):
        total += max(0.0, weights[sequence])
    scale, least = (1 / total, 0.0) if total > 1e-300 else (0.0, 1 / (end - start))
    for sequence in range(start, end):
        shares[sequence] = least + (weights[sequence] * scale if weights[sequence] > 0 else 0.0)


def _add_to_average(side: Side, weight: float) -> None:
    plan, policy, totals = side.plan, side.policy, side.totals
    for number in range(side.sets):
        reach = plan[side.parents[number]]
        for sequence in range(side.starts[number], side.starts[number + 1]):
            plan[sequence] = reach * policy[sequence]
            totals[sequence] += weight * plan[sequence]


def make_plan(side: Side, weights: int, policy: int, plan: int) -> None:
    """Write the policy and the plan of the strategy whose weights are given. All three are addresses."""
    shares, reaches = floats_at(policy), floats_at(plan)
    reaches[0] = 1.0
    for number in range(side.sets):
        start, end, reach = side.starts[number], side.starts[number + 1], reaches[side.parents[number]]
        share_out(floats_at(weights), start, end, shares)
        for sequence in range(start, end):
            reaches[sequence] = reach * shares[sequence]


def reply_best(side: Side) -> None:
    """Leave in `gains[0]` what the best reply wins."""
    gains = side.gains
    for number in range(side.sets - 1, -1, -1):
        best = gains[side.starts[number]]
        for sequence in range(side.starts[number] + 1, side.starts[number + 1]):
            best = max(best, gains[sequence])
        gains[side.parents[number]] += best
