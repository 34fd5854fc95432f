"""Python's own way to sort, comparison for comparison.

It is for items that the user's code compares. Their order need not be total, and then the result depends on
which pairs are compared. The method is Timsort, with powersort's choice of the runs to merge.
"""

import sys
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import expanded
from playout.native.primitives import wrapping

Less = Callable[[Any, Any], bool]
_RUNS_DESCEND_THROUGH_TIES = sys.version_info >= (3, 13)
_RUNS_SHARE_THE_REMAINDER = sys.version_info >= (3, 15)
_LONGEST_INSERTION = 63
_GALLOP = 7  # wins in a row, after which a merge searches for the end of the streak


@wrapping
def reverse_between(buffer: Any, first: int, last: int) -> None:
    while first < last:
        buffer[first], buffer[last] = buffer[last], buffer[first]
        first, last = first + 1, last - 1


@wrapping
def timsort(items: Any, spare: Any, size: int, less: Less) -> None:
    """`spare` has room for as many items."""
    halvings = 0
    while size >> halvings > _LONGEST_INSERTION:
        halvings += 1
    starts, powers = [0], [0]  # of the runs that wait to be merged. The last start is that of the next run
    gallop, remainder = _GALLOP, 0
    while (start := starts[-1]) < size:
        # The least length of a run is the size after those halvings, with its fraction carried or rounded up.
        total = size + (remainder if _RUNS_SHARE_THE_REMAINDER else (1 << halvings) - 1)
        shortest, remainder = total >> halvings, total & ((1 << halvings) - 1)
        end = _end_of_run(items, start, size, less)
        while end < min(start + shortest, size):
            _insert(items, start, end, less)
            end += 1
        if start:
            power = _power(starts[-2], start, end, size)
            while powers[-1] > power:
                gallop = _merge(items, spare, starts[-3], starts[-2], start, less, gallop)
                del starts[-2], powers[-1]
            powers.append(power)
        starts.append(end)
    while len(starts) > 2:
        at = -3 if len(starts) > 3 and starts[-3] - starts[-4] < starts[-1] - starts[-2] else -2
        gallop = _merge(items, spare, starts[at - 1], starts[at], starts[at + 1], less, gallop)
        del starts[at]


@wrapping
def _end_of_rise(items: Any, end: int, size: int, less: Less) -> int:
    while end < size and not less(items[end], items[end - 1]):
        end += 1
    return end


@wrapping
def _end_of_run(items: Any, start: int, size: int, less: Less) -> int:
    """Find the items from `start` on that ascend, or that descend, in which case they are turned round."""
    end = _end_of_rise(items, start + 1, size, less)
    if end == size or (
        end > start + 1 and (not _RUNS_DESCEND_THROUGH_TIES or less(items[start], items[end - 1]))
    ):
        return end
    # Equal items are turned round twice, so that they keep their order.
    reverse_between(items, start, end - 1)
    ties, end = end, end + 1
    while end < size:
        if less(items[end], items[end - 1]):
            reverse_between(items, ties, end - 1)
            ties = end
        elif not _RUNS_DESCEND_THROUGH_TIES or less(items[end - 1], items[end]):
            break
        end += 1
    reverse_between(items, ties, end - 1)
    reverse_between(items, start, end - 1)
    return _end_of_rise(items, end, size, less) if _RUNS_DESCEND_THROUGH_TIES else end


@expanded
def _precedes(item: Any, key: Any, if_equal: bool, less: Less) -> bool:
    return not less(key, item) if if_equal else less(item, key)


@wrapping
def _bisect(items: Any, low: int, high: int, key: Any, after_equals: bool, less: Less) -> int:
    while low < high:
        if _precedes(items[middle := (low + high) >> 1], key, after_equals, less):
            low = middle + 1
        else:
            high = middle
    return low


@wrapping
def _insert(items: Any, start: int, end: int, less: Less) -> None:
    """Move the item at `end` into the run before it."""
    item = items[end]
    for at in range(end, to := _bisect(items, start, end, item, True, less), -1):
        items[at] = items[at - 1]
    items[to] = item


@wrapping
def _power(start: int, middle: int, end: int, size: int) -> int:
    """The first binary digit in which the midpoints of two runs differ, as fractions of the whole."""
    one, other, power = start + middle, middle + end, 1
    while one >= size or other < size:
        one, other = (one - size, other - size) if one >= size else (one, other)
        one, other, power = 2 * one, 2 * other, power + 1
    return power


@wrapping
def _gallop(items: Any, low: int, high: int, key: Any, after_equals: bool, from_low: bool, less: Less) -> int:
    """As `_bisect`, but it first steps ever further from one end."""
    first = low if from_low else high - 1
    goes_up = _precedes(items[first], key, after_equals, less)
    way, room = (1, high - first) if goes_up else (-1, first - low + 1)
    passed, step = 0, 1
    while step < room and _precedes(items[first + way * step], key, after_equals, less) == goes_up:
        passed, step = step, 2 * step + 1
    near, far = first + way * passed, first + way * min(step, room)
    return _bisect(items, min(near, far) + 1, max(near, far), key, after_equals, less)


class _Run:
    """What is left of one side of a merge."""

    def __init__(self, low: int, high: int, held_back: int) -> None:
        self.low, self.high = low, high
        self.held_back = held_back  # 1 if its last item is known to go last, and otherwise 0

    @expanded
    def is_spent(self) -> bool:
        return self.high - self.low <= self.held_back

    @expanded
    def next_at(self, from_low: bool) -> int:
        return self.low if from_low else self.high - 1


@wrapping
def _merge(items: Any, spare: Any, start: int, middle: int, end: int, less: Less, gallop: int) -> int:
    """Merge two runs, from the end of the shorter one. `gallop` adapts, so its new value is returned."""
    if (start := _gallop(items, start, middle, items[middle], True, True, less)) == middle:
        return gallop
    if (end := _gallop(items, middle, end, items[middle - 1], False, False, less)) == middle:
        return gallop
    for at in range(start, end):
        spare[at] = items[at]
    from_low = middle - start <= end - middle
    left, right = _Run(start, middle, int(from_low)), _Run(middle, end, int(not from_low))
    shorter, longer = (left, right) if from_low else (right, left)

    def take(run: _Run, count: int) -> bool:
        """Move some of its items to their places, and say whether the merge must go on."""
        for _ in range(count):
            if from_low:
                items[left.low + right.low - middle], run.low = spare[run.low], run.low + 1
            else:
                items[left.high + right.high - middle - 1], run.high = spare[run.high - 1], run.high - 1
        return not (left.is_spent() or right.is_spent())

    def streak_of(run: _Run, other: _Run) -> int:
        at = _gallop(spare, run.low, run.high, spare[other.next_at(from_low)], run is left, from_low, less)
        return at - run.low if from_low else run.high - at

    goes_on, winner, wins = take(longer, 1), left, 0
    while goes_on:
        is_less = less(spare[right.next_at(from_low)], spare[left.next_at(from_low)])
        run = right if is_less == from_low else left
        goes_on, winner, wins = take(run, 1), run, wins + 1 if run is winner else 1
        if goes_on and wins >= gallop:
            # Take whole streaks while they are long. Each round makes it easier to begin this again.
            gallop, wins = gallop + 1, _GALLOP
            while goes_on and wins >= _GALLOP:
                gallop -= gallop > 1
                goes_on = take(left, wins := streak_of(left, right)) and take(right, 1)
                if goes_on:
                    goes_on = take(right, others := streak_of(right, left)) and take(left, 1)
                    wins = max(wins, others)
            gallop, wins = gallop + goes_on, 0
    take(longer, longer.high - longer.low)
    take(shorter, shorter.high - shorter.low)
    return gallop
