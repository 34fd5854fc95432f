"""Gradient descent. Each thread adds up the slopes of its samples, and one step of Adam follows them all.

A slope is minus the gradient of the loss. That is the priors' cross-entropy, plus half the values' squared
error, or its counterpart for squashed values, whose slope is also the error. A policy has no priors to match.
It follows the policy gradient instead, with a bonus for its entropy.
"""

import math

from playout.engine.network.layers import add_up_logits, forward, score_to_come, softmax
from playout.engine.network.layout import LEAK, UNITS, Activations, Network, head_of, head_size
from playout.engine.network.samples import (
    WHOLE_SHARE,
    Ring,
    Sample,
    moves_of,
    rows_of,
    shares_of,
    targets_of,
    unpack,
)
from playout.native.primitives import clear_bytes
from playout.native.structs import Array, Struct, address_of, floats_at, ints_at, struct, view
from playout.native.vectors import adam_row, add_rows, add_to_rows, mix_rows, move_into_row, unround_row

_TOKEN, _UPPER = 1, 2  # the kinds of row
_LARGEST_ERROR = 2.0  # errors are clipped to this, in units of `scale`
_ROWS_TOGETHER = 8  # their marks share a cache line, so one thread takes them all
_LIFT = 3.0  # how firmly a policy is held above its floor, as an advantage


@struct
class Adam(Struct):
    """`vectors.ll` reads these fields by position."""

    rate: float
    keeping: float  # the share of a weight that decay leaves
    mean_share: float  # the weight of one slope in their running mean
    square_share: float  # and in that of their squares


@struct
class Descent(Struct):
    """What all threads share. It changes only while no thread is finding slopes."""

    network: Network
    table: int  # the address of the rows as floats, from which the network's are rounded
    moments: int  # for each row, two: the running means of its slopes and of their squares
    head_moments: Array[float]  # likewise, a pair for each number of the heads
    tokens: Adam  # for the tokens' rows
    upper: Adam  # for all other weights
    move_weight: float  # of the priors' loss, beside that of the values
    entropy_bonus: float  # above 0 for a policy, in units of `scale`
    floor: float  # a policy's moves are lifted towards this probability, divided by their number
    slopes: Array[int]  # the address of each thread's `Slopes`
    threads: int


@struct
class Slopes(Struct):
    """One thread's sums since the last step, and its scratch space."""

    table: int  # the address of a row of floats for each of the network's
    marks: Array[int]  # by row, its kind if it has a slope, or else 0
    heads: Array[float]
    ones: Array[int]
    sums: int  # the addresses of three rows: the wide layer before its clipping,
    wide: int  # that layer as floats,
    errors: int  # and its slopes


def forward_afresh(own: Slopes, activations: Activations, side: int, count: int, moves: int) -> None:
    """As `forward`, from the first `count` of `rows`, with no sums kept from another position."""
    network, rows = activations.network, address_of(activations.rows)
    clear_bytes(own.sums, 2 * network.width)
    add_rows(own.sums, activations.wide, network.table, rows, address_of(own.ones), count, network.width)
    forward(activations, side, moves)


def add_slopes(descent: Descent, own: Slopes, activations: Activations, ring: Ring, sample: Sample) -> None:
    """Backpropagate one sample, and add its slopes to the thread's own."""
    width, upper_count = descent.network.width, UNITS + sample.moves
    rows, upper_rows = address_of(activations.rows), address_of(activations.upper_rows)
    upper = address_of(activations.upper)
    unpack(activations.rows, rows_of(ring, sample), sample.count)
    unpack(ints_at(upper_rows + 8 * UNITS), moves_of(ring, sample), sample.moves)
    forward_afresh(own, activations, sample.side, sample.count, sample.moves)
    _back_from_values(own, activations, sample)
    if descent.entropy_bonus:
        _back_from_policy(descent, activations, sample)
    else:
        _back_from_priors(activations, ring, sample, descent.move_weight)
    unround_row(own.wide, activations.wide, width)
    mix_rows(own.errors, descent.table, upper_rows, upper_count, upper, own.wide, width)
    add_to_rows(own.table, upper_rows, upper_count, upper, 1, own.wide, width)
    activations.outputs[0] = 1.0
    add_to_rows(own.table, rows, sample.count, address_of(activations.outputs), 0, own.errors, width)
    for place in range(upper_count):
        own.marks[activations.upper_rows[place]] = _UPPER
    for place in range(sample.count):
        own.marks[activations.rows[place]] = _TOKEN


def _back_from_values(own: Slopes, activations: Activations, sample: Sample) -> None:
    """Add up the head's slopes, and put the narrow units' in place of their outputs."""
    network, upper, errors = activations.network, activations.upper, activations.outputs
    head = head_of(network.heads, network.players, sample.side)
    slopes = head_of(own.heads, network.players, sample.side)
    seats = 1 if network.zero_sum else network.players
    for seat in range(seats):
        errors[seat] = _error(network, targets_of(sample)[seat], errors[seat])
        slopes[UNITS + seat * (UNITS + 1) + UNITS] += errors[seat]
    for unit in range(UNITS):
        slope = 0.0
        for seat in range(seats):
            at = UNITS + seat * (UNITS + 1) + unit
            slope += errors[seat] * head[at]
            slopes[at] += errors[seat] * upper[unit]
        upper[unit] = slope * (LEAK + (1 - LEAK) * (upper[unit] > 0))
        slopes[unit] += upper[unit]


def _error(network: Network, target: float, output: float) -> float:
    error = (target - score_to_come(network, output)) / network.scale
    # An output beyond a bound is clipped to it, so it is no worse than one on it.
    if (target >= network.highest and error < 0) or (target <= network.lowest and error > 0):
        return 0.0
    return min(max(-_LARGEST_ERROR, error), _LARGEST_ERROR)


def _back_from_priors(activations: Activations, ring: Ring, sample: Sample, weight: float) -> None:
    logits, shares = floats_at(address_of(activations.upper) + 8 * UNITS), activations.factors
    softmax(logits, sample.moves, 1.0)
    unpack(shares, shares_of(ring, sample), sample.moves)
    for place in range(sample.moves):
        logits[place] = weight * (shares[place] * (1 / WHOLE_SHARE) - logits[place])


def _back_from_policy(descent: Descent, activations: Activations, sample: Sample) -> None:
    odds = floats_at(address_of(activations.upper) + 8 * UNITS)
    logs = floats_at(address_of(activations.factors))
    add_up_logits(odds, sample.choices, sample.moves)
    softmax(odds, sample.choices, 1.0)
    entropy, lacking, floor = 0.0, 0.0, descent.floor / (sample.choices or 1)
    for place in range(sample.choices):
        logs[place] = math.log(odds[place])
        entropy -= odds[place] * logs[place]
        lacking += max(0.0, floor - odds[place])
    for place in range(sample.choices):
        gain = sample.advantage * ((place == sample.played) - odds[place])
        bonus = -descent.entropy_bonus * odds[place] * (logs[place] + entropy)
        lift = max(0.0, floor - odds[place]) - lacking * odds[place]
        odds[place] = descent.move_weight * (gain + bonus + _LIFT * lift)
    for at in range(sample.choices, sample.moves):
        odds[at] = odds[at - sample.choices]


def descend(descent: Descent, part: int, parts: int) -> None:
    """Take the step for one of so many parts of the weights. A row without a slope stays as it is."""
    size = descent.network.vocabulary.size
    for first in range(part * _ROWS_TOGETHER, size, parts * _ROWS_TOGETHER):
        for row in range(first, min(first + _ROWS_TOGETHER, size)):
            _descend_row(descent, row)
    if part == 0:
        _descend_heads(descent)


def _descend_row(descent: Descent, row: int) -> None:
    width, kind = descent.network.width, 0
    total = 0  # the address of the first thread's row that has a slope, to which the others' are added
    offset = 4 * row * width  # in bytes. A float takes 4, and a rounded weight 2
    for thread in range(descent.threads):
        own = view(Slopes, descent.slopes[thread])
        if own.marks[row]:
            kind, own.marks[row] = own.marks[row], 0
            if total:
                move_into_row(total, own.table + offset, width)
            total = total or own.table + offset
    if total:
        rounded, moments = descent.network.table + offset // 2, descent.moments + 2 * offset
        settings = address_of(descent.tokens if kind == _TOKEN else descent.upper)
        adam_row(descent.table + offset, rounded, moments, total, settings, width)


def _descend_heads(descent: Descent) -> None:
    network, moments, adam = descent.network, descent.head_moments, descent.upper
    for at in range((network.players + 1) * head_size(network.players)):
        slope = 0.0
        for thread in range(descent.threads):
            slopes = view(Slopes, descent.slopes[thread]).heads
            slope, slopes[at] = slope + slopes[at], 0.0
        if slope * slope > 1e-30:
            moments[2 * at] += adam.mean_share * (slope - moments[2 * at])
            moments[2 * at + 1] += adam.square_share * (slope * slope - moments[2 * at + 1])
            network.heads[at] += adam.rate * moments[2 * at] / math.sqrt(moments[2 * at + 1])
