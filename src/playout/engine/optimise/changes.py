"""Local changes to a list of moves. They know nothing of the problem; some will suit it and others not."""

import enum

from playout.native.rng import RngState, draw_below, draw_fraction
from playout.native.structs import Array, Struct, struct


class Change(enum.IntEnum):
    REVERSE = 0
    SWAP = 1
    SHIFT = 2  # one move goes elsewhere
    SHIFT_RUN = 3  # a few do, perhaps reversed
    REDRAW = 4  # one move gives way to another legal one
    INSERT = 5
    DELETE = 6
    REDRAW_REST = 7


CHANGES = len(Change)
_LONGEST_RUN = 4


@struct
class Wishes(Struct):
    """The moves to be made, as far as they turn out to be legal."""

    codes: Array[int]
    length: int
    unchanged: int  # how many at the start are unchanged, and so known to be legal
    redraws: int  # the next one is to be any other legal move


def apply(wishes: Wishes, change: int, rng: RngState) -> None:
    codes, length = wishes.codes, wishes.length
    # Half of the spans are of any length, and half are mostly short.
    span = 1 + draw_below(rng, length) if draw_below(rng, 2) else int(length ** draw_fraction(rng))
    span = span if span < length else length - 1
    is_local = change >= Change.REDRAW and change != Change.DELETE
    first = draw_below(rng, length if is_local else length - span)
    last = first + span
    wishes.unchanged, wishes.redraws = first, is_local
    if change == Change.REVERSE:
        _reverse(codes, first, last)
    elif change == Change.SWAP:
        codes[first], codes[last] = codes[last], codes[first]
    elif change == Change.SHIFT or change == Change.SHIFT_RUN:
        run = 1 if change == Change.SHIFT else 2 + draw_below(rng, _LONGEST_RUN - 1)
        _shift(codes, first, last, run if run <= span else span, draw_below(rng, 4))
    elif change == Change.INSERT:
        for at in range(length, first, -1):
            codes[at] = codes[at - 1]
        wishes.length += 1
    elif change == Change.DELETE:
        for at in range(first, length - span):
            codes[at] = codes[at + span]
        wishes.length -= span
    elif change == Change.REDRAW_REST:
        wishes.length = first + 1


def _shift(codes: Array[int], first: int, last: int, run: int, style: int) -> None:
    """Take `run` moves from one end of the span to the other. `style` says which, and whether they turn."""
    _reverse(codes, first, last)
    if style & 1:
        _reverse(codes, first, last - run)
        _reverse(codes, last - run + 1, last if style & 2 else 0)
    else:
        _reverse(codes, first + run, last)
        _reverse(codes, first, first + run - 1 if style & 2 else 0)


def _reverse(codes: Array[int], first: int, last: int) -> None:
    while first < last:
        codes[first], codes[last] = codes[last], codes[first]
        first, last = first + 1, last - 1
