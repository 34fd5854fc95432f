"""`deque`, `heapq` and `bisect`."""

import bisect
import collections
import heapq
from typing import Any

from playout.compiler.runtime.lists import Growing, List
from playout.compiler.runtime.primitives import (
    buffer_after,
    changing,
    expanded,
    hand_over,
    implements,
    item_at,
    narrow,
    place,
    replaces,
)
from playout.compiler.runtime.sorting import has_total_order
from playout.compiler.runtime.timsort import reverse_between
from playout.native.primitives import wrapping


@implements(collections.deque)
class Deque(Growing):
    """A list whose buffer begins one item later after each `popleft`."""

    __hash__ = None  # type: ignore[assignment]
    maxlen: Any = None
    changes_: int  # how often an item has come, gone or moved, which is an error during a loop

    @expanded
    def is_kin_(self, other: Any) -> bool:
        return isinstance(other, collections.deque)

    @expanded
    def blank_(self) -> None:
        Growing.blank_(self)
        self.maxlen, self.changes_ = None, changing(0)

    @expanded
    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        if maxlen is not None:
            if maxlen < 0:
                raise ValueError
            self.maxlen = narrow(maxlen)
        Deque.clear(self)
        Deque.extend(self, iterable)

    @expanded
    @wrapping
    def change_(self) -> None:
        self.changes_ += 1

    @expanded
    def start_(self) -> Any:
        return 0, self.changes_

    @expanded
    def more_(self, cursor: Any) -> bool:
        if cursor[1] != self.changes_:
            hand_over()
        return bool(cursor[0] < self.size_)

    @expanded
    @wrapping
    def take_(self, cursor: Any) -> Any:
        return item_at(self, cursor[0]), (cursor[0] + 1, cursor[1])

    @expanded
    def __reversed__(self) -> Any:
        return _backwards(self, self.size_, self.changes_)

    @expanded
    def is_overfull_(self) -> bool:
        return (limit := self.maxlen) is not None and self.size_ > limit

    def append(self, item: Any, /) -> None:
        self.change_()
        self.push_(item)
        if self.is_overfull_():
            Deque.popleft(self)

    def appendleft(self, item: Any, /) -> None:
        self.change_()
        Growing.insert(self, 0, item)
        self.size_ -= self.is_overfull_()

    def insert(self, index: Any, item: Any, /) -> None:
        if self.size_ == self.maxlen:
            raise IndexError
        self.change_()
        Growing.insert(self, index, item)

    def extend(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, collections.deque) else items:
            Deque.append(self, item)

    def extendleft(self, items: Any, /) -> None:
        for item in list(items) if isinstance(items, collections.deque) else items:
            Deque.appendleft(self, item)

    @expanded
    def pop(self: Any) -> Any:
        self.change_()
        return List.pop(self)

    @expanded
    def close_gap_(self, at: int, count: int) -> None:
        self.change_()
        Growing.close_gap_(self, at, count)

    @expanded
    def clear(self) -> None:
        self.change_()
        self.size_ = 0

    @expanded
    def reverse(self) -> None:
        self.change_()
        Growing.reverse(self)

    @wrapping
    def popleft(self) -> Any:
        self.change_()
        item = self.items_[place(0, self.size_)]
        self.items_, self.size_, self.room_ = buffer_after(self.items_, 1), self.size_ - 1, self.room_ - 1
        return item

    def rotate(self, n: Any = 1, /) -> None:
        if (size := self.size_) > 1:
            self.change_()
            turn = narrow(n) % size
            reverse_between(self.items_, 0, size - 1)
            reverse_between(self.items_, 0, turn - 1)
            reverse_between(self.items_, turn, size - 1)

    @expanded
    def __getitem__(self, index: Any) -> Any:
        return item_at(self, place(index, self.size_))

    @expanded
    def __setitem__(self, index: Any, item: Any) -> None:
        self.items_[place(index, self.size_)] = item

    def __delitem__(self, index: Any) -> None:
        self.close_gap_(place(index, self.size_), 1)

    @expanded
    def copy(self: Any) -> Any:
        return type(self)(self) if self.maxlen is None else type(self)(self, self.maxlen)

    __copy__ = copy

    @expanded
    def __iadd__(self, other: Any) -> Any:
        if hasattr(other, "strides_"):
            return NotImplemented  # it is NumPy's addition, as for a list
        Deque.extend(self, other)
        return self

    @expanded
    def __add__(self, other: Any) -> Any:
        return Deque.__iadd__(Deque.copy(self), other) if self.is_kin_(other) else NotImplemented


def _backwards(deque: Any, count: int, changes: int) -> Any:
    for at in range(count - 1, -1, -1):
        if changes != deque.changes_:
            hand_over()
        yield item_at(deque, at)


# Heaps. A game can read the list, so the items move exactly as `heapq` moves them.


@expanded
def _items_of(heap: Any) -> Any:
    if not isinstance(heap, list):
        raise TypeError
    return heap.items_  # type: ignore[attr-defined]


@wrapping
def _rise(items: Any, item: Any, at: int, top: int) -> None:
    try:
        while at > top and item < items[above := (at - 1) >> 1]:
            items[at], at = items[above], above
    finally:  # a comparison that raises loses no item
        items[at] = item


@wrapping
def _sink(items: Any, item: Any, top: int, size: int) -> None:
    """The gap at `top` goes down to a leaf, and the item rises from there."""
    at = top
    try:
        while (below := 2 * at + 1) < size:
            if below + 1 < size and not items[below] < items[below + 1]:
                below += 1
            items[at], at = items[below], below
    finally:
        items[at] = item
    _rise(items, item, at, top)


@replaces(heapq.heappush)
def _heappush(heap: Any, item: Any, /) -> None:
    heap.push_(item)
    _rise(_items_of(heap), item, len(heap) - 1, 0)


@replaces(heapq.heapreplace)
def _heapreplace(heap: Any, item: Any, /) -> Any:
    least = heap[0]
    _sink(_items_of(heap), item, 0, len(heap))
    return least


@replaces(heapq.heappop)
def _heappop(heap: Any, /) -> Any:
    last = List.pop(heap)
    return _heapreplace(heap, last) if heap else last


@replaces(heapq.heappushpop)
def _heappushpop(heap: Any, item: Any, /) -> Any:
    return _heapreplace(heap, item) if heap and heap[0] < item else item


@replaces(heapq.heapify)
def _heapify(heap: Any, /) -> None:
    items = _items_of(heap)
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(items, items[top], top, len(heap))


@expanded
def _first_sorted(count: Any, items: Any, key: Any, reverse: bool) -> Any:
    if count == 1:
        return [(max if reverse else min)(listed, key=key)] if (listed := list(items)) else []
    is_all = hasattr(type(items), "__len__") and count >= len(items)

    def rank(item: Any) -> Any:
        found = item if key is None else key(item)
        if not is_all and not has_total_order(found):
            hand_over("nsmallest or nlargest of items that your own code compares")
        return found

    ranked = sorted(items, key=rank, reverse=reverse) if count > 0 else []
    del ranked[count:]
    return ranked


@replaces(heapq.nsmallest)
@expanded
def _nsmallest(n: Any, iterable: Any, key: Any = None) -> Any:
    return _first_sorted(n, iterable, key, False)


@replaces(heapq.nlargest)
@expanded
def _nlargest(n: Any, iterable: Any, key: Any = None) -> Any:
    return _first_sorted(n, iterable, key, True)


# Sorted sequences


@expanded
def _bisect(items: Any, wanted: Any, start: Any, stop: Any, key: Any, after_equals: bool) -> int:
    low, high = narrow(start), len(items) if stop is None or stop == -1 else narrow(stop)
    if low < 0:
        raise ValueError
    while low < high:
        middle = (low + high) >> 1
        rank = items[middle] if key is None else key(items[middle])
        if (not wanted < rank) if after_equals else (rank < wanted):
            low = middle + 1
        else:
            high = middle
    return low


@replaces(bisect.bisect_left)
def _bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, False)


@replaces(bisect.bisect_right)
def _bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, True)


@replaces(bisect.insort_left)
def _insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)


@replaces(bisect.insort_right)
def _insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)
