"""Local changes to a list of moves. They know nothing of the problem; some will suit it and others not."""

import enum

from playout.native.rng import RngState, draw_below, draw_fraction
from playout.native.structs import Array, Struct, struct


class Change(enum.IntEnum):
    JOIN_BY_REVERSAL = 0  # these two bring a move next to one that suits it; see `affinity.py`
    JOIN_BY_SHIFT = 1
    REVERSE = 2
    SHIFT = 3  # one move goes elsewhere
    SHIFT_RUN = 4  # a few do, perhaps reversed
    SWAP = 5
    GATHER_LATER = 6  # a move that recurs, such as a job's number, goes elsewhere several times over
    GATHER_EARLIER = 7
    # The changes above only reorder the moves.
    DELETE = 8
    # Those below draw another legal move, which has to wait until the position is reached.
    REDRAW = 9
    INSERT = 10
    REDRAW_REST = 11


CHANGES = len(Change)
_LONGEST_RUN, _MOST_GATHERED = 4, 6


def is_aimed(change: int) -> bool:
    """Whether `affinity.py` places it, and not chance."""
    return change <= Change.JOIN_BY_SHIFT


def moves_runs(change: int) -> bool:
    """Whether it is a reversal or a shift, which its `Edit` describes in full."""
    return change <= Change.SHIFT_RUN


def only_reorders(change: int) -> bool:
    return change <= Change.GATHER_EARLIER


def draws_move(change: int) -> bool:
    return change >= Change.REDRAW


@struct
class Edit(Struct):
    """Where a change applies. A reversal or a shift has two neighbouring runs of moves change places."""

    first: int  # the moves before this ply stay as they are
    middle: int  # where the second run begins. That of a reversal is empty
    end: int
    turns_first: int  # the first run is reversed
    turns_second: int


def set_reversal(edit: Edit, first: int, end: int) -> None:
    edit.first, edit.middle, edit.end, edit.turns_first, edit.turns_second = first, end, end, True, False


def set_shift(edit: Edit, first: int, end: int, to: int, turns: bool) -> None:
    """The run from `first` to `end` goes to just before the move that is now at the ply `to`."""
    if to > end:
        edit.first, edit.middle, edit.end, edit.turns_first, edit.turns_second = first, end, to, turns, False
    else:
        edit.first, edit.middle, edit.end, edit.turns_first, edit.turns_second = to, first, end, False, turns


def draw_span(rng: RngState, length: int) -> int:
    """From 1 to `length`. Half of the spans are of any length, and half are mostly short."""
    return 1 + draw_below(rng, length) if draw_below(rng, 2) else int(length ** draw_fraction(rng))


def draw_edit(edit: Edit, change: int, length: int, rng: RngState) -> None:
    """Place a change at random in a line of at least two moves."""
    span = 0 if draws_move(change) else draw_span(rng, length - 1)
    first = draw_below(rng, length - span)
    end = first + span + 1
    if change == Change.SHIFT or change == Change.SHIFT_RUN:
        run = 1 if change == Change.SHIFT else 2 + draw_below(rng, _LONGEST_RUN - 1)
        run, turns = min(run, span), draw_below(rng, 2) != 0
        if draw_below(rng, 2):
            set_shift(edit, first, first + run, end, turns)
        else:
            set_shift(edit, end - run, end, first, turns)
    else:
        set_reversal(edit, first, end)


def apply(codes: Array[int], length: int, change: int, edit: Edit, rng: RngState) -> int:
    """Returns the line's new length."""
    first, end = edit.first, edit.end
    if moves_runs(change):
        # Reversing both runs together makes them change places. Each is then turned back if it is to be.
        _reverse(codes, first, end)
        between = first + end - edit.middle
        if not edit.turns_second:
            _reverse(codes, first, between)
        if not edit.turns_first:
            _reverse(codes, between, end)
    elif change == Change.SWAP:
        codes[first], codes[end - 1] = codes[end - 1], codes[first]
    elif change == Change.GATHER_LATER:
        _gather(codes, first, end - 1, 1 + draw_below(rng, _MOST_GATHERED))
    elif change == Change.GATHER_EARLIER:
        _gather(codes, end - 1, first, 1 + draw_below(rng, _MOST_GATHERED))
    elif change == Change.DELETE:
        gap = end - 1 - first
        for at in range(first, length - gap):
            codes[at] = codes[at + gap]
        return length - gap
    elif change == Change.INSERT:
        for at in range(length, first, -1):
            codes[at] = codes[at - 1]
        return length + 1
    return length


def _gather(codes: Array[int], source: int, target: int, most: int) -> None:
    """Take the move at `source`, and its next recurrences on the way to `target`, to that ply."""
    code, step, free = codes[source], 1 if source < target else -1, source
    for at in range(source, target + step, step):
        if most and codes[at] == code:
            most -= 1
        else:
            codes[free] = codes[at]
            free += step
    for at in range(free, target + step, step):
        codes[at] = code


def _reverse(codes: Array[int], first: int, end: int) -> None:
    last = end - 1
    while first < last:
        codes[first], codes[last] = codes[last], codes[first]
        first, last = first + 1, last - 1
