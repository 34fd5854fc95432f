"""Which moves go well one after the other, learned from nothing but the scores of whole lines.

Each move has a point in space, and playing two in a row is taken to cost the distance between their points. A
reversal or a shift parts up to three such pairs and joins as many, so its loss is one equation for a few
points. The trials needed grow with the number of moves, where a table of all pairs would take its square.
Hundreds of changes can then be judged in the time of one trial. Where a problem has no such structure, the
changes that are chosen here seldom gain, and so are seldom asked for.
"""

import math

from playout.engine.optimise.changes import Change, Edit, draw_span, set_reversal, set_shift
from playout.engine.optimise.numbering import MOST_NUMBERS, Numbering, number_of
from playout.native.primitives import in_line, out_of_line
from playout.native.rng import RngState, draw_below, draw_fraction
from playout.native.structs import Array, Struct, address_of, floats_at, ints_at, struct

DIMENSIONS = 6
PARTNERS = 8
_START, _END = MOST_NUMBERS + 1, MOST_NUMBERS + 2  # numbers for the two ends of a line
POINTS = _END + 1
MOST_LESSONS, LESSON_WORDS = 1 << 14, 14
_COUNT, _LOSS = 12, 13  # indices into a lesson
_MOVES_PER_REHEARSAL = 6  # the longer a trial takes, the more its lesson is worth
_RATE = 1.4  # the share of an error that one step corrects. Overshooting settles sooner
_FIRST_SPREAD = 0.1  # of the points, as a share of the first loss
_MOST_SHRINKING = 0.45  # of their distance, by which each of two points may approach. They must never meet
_REVIEW_PERIOD = 2
_LONG_RUNS = 4  # one shift in this many may move a run of any length


@struct
class Affinity(Struct):
    numbering: Numbering
    points: Array[float]  # by number, `DIMENSIONS` each
    lessons: int  # the address of the latest ones. Each is an edit's `pairs`, how many it parts, and its loss
    lesson_count: int  # so far
    partners: Array[int]  # by number, those of the `PARTNERS` nearest moves, when it was last asked
    gaps: Array[float]  # scratch space for their distances
    order: Array[int]  # the numbers of the current line, between `_START` and `_END`
    places: Array[int]  # by number, an index into `order`, which may be out of date
    length: int  # of that line
    known: int  # how many of its moves `order` has
    pairs: Array[int]  # the numbers of the pairs that an edit parts, each followed by a pair that it joins


def follow(affinity: Affinity, codes: Array[int], length: int) -> None:
    """Bring `order` up to date with the current line."""
    order, places = affinity.order, affinity.places
    for ply in range(affinity.known, length):
        number = order[ply + 1] = number_of(affinity.numbering, codes[ply])
        places[number] = ply + 1
    order[0], order[length + 1], places[_END] = _START, _END, length + 1
    affinity.known = affinity.length = length


@in_line
def _distance(affinity: Affinity, one: int, other: int) -> float:
    return math.sqrt(_squared_distance(affinity.points, one, other))


@in_line
def _squared_distance(points: Array[float], one: int, other: int) -> float:
    total = 0.0
    for axis in range(DIMENSIONS):
        gap = points[one * DIMENSIONS + axis] - points[other * DIMENSIONS + axis]
        total += gap * gap
    return total


@in_line
def _list_pairs(affinity: Affinity, edit: Edit, pairs: Array[int]) -> int:
    """Fill in `pairs`, and return how many the edit parts."""
    order = affinity.order
    before, after = order[edit.first], order[edit.end + 1]  # the moves around the edit
    head, tail = order[edit.first + 1], order[edit.middle]  # the ends of its first run
    new_head, new_tail = tail if edit.turns_first else head, head if edit.turns_first else tail
    pairs[0], pairs[1], pairs[2], pairs[3] = before, head, new_tail, after
    if edit.middle == edit.end:
        pairs[4], pairs[5], pairs[6], pairs[7] = tail, after, before, new_head
        return 2
    one, other = order[edit.middle + 1], order[edit.end]  # the ends of its second run
    pairs[4], pairs[5], pairs[6], pairs[7] = tail, one, before, other if edit.turns_second else one
    pairs[8], pairs[9], pairs[10], pairs[11] = other, after, one if edit.turns_second else other, new_head
    return 3


@in_line
def _sum_up(affinity: Affinity, pairs: Array[int], count: int) -> float:
    loss = 0.0
    for at in range(0, 4 * count, 4):
        joined = _distance(affinity, pairs[at + 2], pairs[at + 3])
        loss += joined - _distance(affinity, pairs[at], pairs[at + 1])
    return loss


@in_line
def expected_loss(affinity: Affinity, edit: Edit) -> float:
    return _sum_up(affinity, affinity.pairs, _list_pairs(affinity, edit, affinity.pairs))


@out_of_line
def learn(affinity: Affinity, edit: Edit, loss: float, rng: RngState) -> None:
    """An edit of the current line has lost that much."""
    if not affinity.lesson_count:
        if not loss:
            return
        for at in range(POINTS * DIMENSIONS):
            affinity.points[at] = _FIRST_SPREAD * abs(loss) * draw_fraction(rng)
    lesson = _lesson(affinity, affinity.lesson_count % MOST_LESSONS)
    affinity.lesson_count += 1
    lesson[_COUNT], floats_at(address_of(lesson))[_LOSS] = _list_pairs(affinity, edit, lesson), loss
    _fit(affinity, lesson)


def _lesson(affinity: Affinity, index: int) -> Array[int]:
    return ints_at(affinity.lessons + 8 * LESSON_WORDS * index)


@out_of_line
def _fit(affinity: Affinity, pairs: Array[int]) -> None:
    """Move the points of one lesson towards where they would have foretold its loss."""
    points, count, loss = affinity.points, pairs[_COUNT], floats_at(address_of(pairs))[_LOSS]
    step = _RATE * (loss - _sum_up(affinity, pairs, count)) / (4 * count)
    for pair in range(2 * count):
        one, other = pairs[2 * pair], pairs[2 * pair + 1]
        if distance := _distance(affinity, one, other):
            is_joined = pair & 1
            stretch = max(-_MOST_SHRINKING, (step if is_joined else -step) / distance)
            for axis in range(DIMENSIONS):
                shift = stretch * (points[one * DIMENSIONS + axis] - points[other * DIMENSIONS + axis])
                points[one * DIMENSIONS + axis] += shift
                points[other * DIMENSIONS + axis] -= shift


@out_of_line
def review(affinity: Affinity, rng: RngState) -> None:
    """Go over some earlier lessons, and now and then find the partners of one move anew."""
    kept = min(affinity.lesson_count, MOST_LESSONS)
    for _ in range(1 + affinity.length // _MOVES_PER_REHEARSAL if kept else 0):
        _fit(affinity, _lesson(affinity, draw_below(rng, kept)))
    if draw_below(rng, _REVIEW_PERIOD):
        return
    order, partners, gaps = affinity.order, affinity.partners, affinity.gaps
    own = order[draw_below(rng, affinity.length + 2)]
    first = own * PARTNERS
    for rank in range(PARTNERS):
        gaps[rank] = math.inf
    for place in range(affinity.length + 2):
        other, rank = order[place], PARTNERS - 1
        gap = _squared_distance(affinity.points, own, other)
        if gap < gaps[rank] and other != own and affinity.places[other] == place:
            while rank and gaps[rank - 1] > gap:
                gaps[rank], partners[first + rank] = gaps[rank - 1], partners[first + rank - 1]
                rank -= 1
            gaps[rank], partners[first + rank] = gap, other


@in_line
def draw_join(affinity: Affinity, edit: Edit, change: int, rng: RngState) -> bool:
    """An edit that puts some move next to one of its partners. False if this draw gives none."""
    # One draw decides two coins, the partner, and whether the run is a long one.
    length, bits = affinity.length, draw_below(rng, 4 * PARTNERS * _LONG_RUNS)
    own = draw_below(rng, length + 2)
    partner = affinity.partners[affinity.order[own] * PARTNERS + (bits >> 2) % PARTNERS]
    other = affinity.places[partner]
    if other > length + 1 or affinity.order[other] != partner:
        other = draw_below(rng, length + 2)
    # `own` and `other` are 1 above their plies.
    is_ahead, is_head = bits & 1, (bits & 2) != 0
    if change == Change.JOIN_BY_REVERSAL:
        first, end = min(own, other) - is_ahead, max(own, other) - is_ahead
        set_reversal(edit, first, end)
        return first >= 0 and first + 1 < end <= length
    run = draw_span(rng, length) if bits < 4 * PARTNERS else 1 + draw_below(rng, 3)
    first, to = own - 1 if is_head else own - run, other - is_ahead
    set_shift(edit, first, first + run, to, is_head == (is_ahead != 0))
    return edit.first >= 0 and edit.first < edit.middle < edit.end <= length
