"""What lists, tuples and deques have in common."""

import array
import collections
import operator
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    hand_over,
    is_constant,
    is_fixed,
    is_object,
    item_at,
    narrow,
    static,
)
from playout.native.primitives import wrapping

GROWING = (list, collections.deque, bytearray, array.array)  # all have a list's fields
_LONGEST_UNROLLED = 8  # items, for `in`. A longer constant is searched by hash


@expanded
def same(left: Any, right: Any) -> bool:
    """Equality as containers see it, where an object equals itself."""
    if is_object(left) and is_object(right) and left is right:
        return True
    if left == right:
        return True
    if isinstance(left, float) and isinstance(right, float) and left != left and right != right:
        hand_over()  # two NaNs match only if they are one object, and floats have no identity here
    return False


@expanded
@wrapping
def clamp(bound: Any, size: int, default: int, lowest: int) -> int:
    """One end of a slice. `lowest` is -1 going backwards, and otherwise 0."""
    if bound is None:
        return default
    at = narrow(bound)
    if at < 0:
        return lowest if at + size < 0 else at + size
    return size + lowest if at >= size else at


@expanded
@wrapping
def span(part: Any, size: int) -> tuple[int, int, int]:
    """A slice's first index, length and step."""
    step = 1 if part.step is None else narrow(part.step)
    if step > 0:
        start, stop = clamp(part.start, size, 0, 0), clamp(part.stop, size, size, 0)
        return start, ((stop - start - 1) // step + 1 if start < stop else 0), step
    if step == 0:
        raise ValueError
    start, stop = clamp(part.start, size, size - 1, -1), clamp(part.stop, size, -1, -1)
    return start, ((start - stop - 1) // -step + 1 if stop < start else 0), step


@wrapping
def copy_items(buffer: Any, to: int, items: Any, start: int, count: int, step: int) -> None:
    for at in range(count):
        buffer[to + at] = item_at(items, start + at * step)


@expanded
def _fixed_equal(left: Any, right: Any, at: int) -> bool:
    return at == len(left) or (
        same(item_at(left, at), item_at(right, at)) and _fixed_equal(left, right, at + 1)
    )


def fixed_equal(left: Any, right: Any) -> bool:
    return len(left) == len(right) and _fixed_equal(left, right, 0)


@expanded
def length(items: Any) -> int:
    """As `len`, but it does not ask a subclass, and neither do the methods of Python's own classes."""
    may_have_own_len = isinstance(items, GROWING) and type(items) is not list
    return items.size_ if may_have_own_len else len(items)


@wrapping
def equal(left: Any, right: Any) -> bool:
    if length(left) != length(right):
        return False
    for at in range(length(left)):  # noqa: SIM110
        if not same(item_at(left, at), item_at(right, at)):
            return False
    return True


@expanded
def _fixed_order(test: Callable[[Any, Any], Any], left: Any, right: Any, at: int) -> Any:
    if at == length(left) or at == length(right):
        return test(length(left), length(right))
    if same(item_at(left, at), item_at(right, at)):
        return _fixed_order(test, left, right, at + 1)
    return test(item_at(left, at), item_at(right, at))


def order(test: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    if is_fixed(left) and is_fixed(right):
        return _fixed_order(test, left, right, 0)
    at = 0
    while at < length(left) and at < length(right):
        if not same(item_at(left, at), item_at(right, at)):
            return test(item_at(left, at), item_at(right, at))
        at += 1
    return test(length(left), length(right))


@expanded
def _fixed_has(items: Any, wanted: Any, at: int) -> bool:
    return at < len(items) and (same(item_at(items, at), wanted) or _fixed_has(items, wanted, at + 1))


@wrapping
def find(items: Any, wanted: Any, start: int, stop: int) -> int:
    """The index, or -1. A comparison may shorten the sequence."""
    for at in range(start, stop):
        if at < length(items) and same(item_at(items, at), wanted):
            return at
    return -1


def _are_all_of(items: Any, cls: Any) -> bool:
    """Whether a lookup by hash finds just what a search would."""
    return type(items) in (list, tuple) and cls in (int, str) and all(type(item) is cls for item in items)


def _as_keys(items: Any) -> dict[Any, None]:
    return dict.fromkeys(items)


class Sequence:
    size_: int
    items_: Any

    def is_kin_(self, other: Any) -> bool:
        """Whether the two can be compared and added."""
        raise NotImplementedError

    @expanded
    def __len__(self) -> int:
        return self.size_

    @expanded
    def start_(self) -> int:
        return 0

    @expanded
    def more_(self, cursor: int) -> bool:
        return cursor < length(self)

    @expanded
    @wrapping
    def take_(self, cursor: int) -> tuple[Any, int]:
        return item_at(self, cursor), cursor + 1

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __eq__(self, other: Any) -> Any:
        if not self.is_kin_(other):
            return NotImplemented
        return fixed_equal(self, other) if is_fixed(self) and is_fixed(other) else equal(self, other)

    @expanded
    def __lt__(self, other: Any) -> Any:
        return order(operator.lt, self, other) if self.is_kin_(other) else NotImplemented

    @expanded
    def __le__(self, other: Any) -> Any:
        return order(operator.le, self, other) if self.is_kin_(other) else NotImplemented

    @expanded
    def __gt__(self, other: Any) -> Any:
        return order(operator.gt, self, other) if self.is_kin_(other) else NotImplemented

    @expanded
    def __ge__(self, other: Any) -> Any:
        return order(operator.ge, self, other) if self.is_kin_(other) else NotImplemented

    @expanded
    def __contains__(self, wanted: Any) -> bool:
        if is_fixed(self) and length(self) <= _LONGEST_UNROLLED:
            return _fixed_has(self, wanted, 0)
        if is_constant(self) and length(self) > _LONGEST_UNROLLED and static(_are_all_of, self, type(wanted)):
            return wanted in static(_as_keys, self)
        return find(self, wanted, 0, length(self)) >= 0

    def index(self, wanted: Any, start: Any = None, stop: Any = None) -> int:
        at = find(self, wanted, clamp(start, length(self), 0, 0), clamp(stop, length(self), length(self), 0))
        if at < 0:
            raise ValueError
        return at

    @wrapping
    def count(self, wanted: Any) -> int:
        count = 0
        for at in range(length(self)):
            count += at < length(self) and same(item_at(self, at), wanted)
        return count
