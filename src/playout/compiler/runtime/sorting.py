"""Sorting. Items whose order is sure to be total take a quicker way than `timsort.py`."""

from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import by_member, expanded, hand_over, is_fixed, new_buffer, static
from playout.compiler.runtime.timsort import Less, reverse_between, timsort
from playout.native.primitives import out_of_line, wrapping

_SORTED_BY_INSERTION = 16  # the length of the runs that are then merged; a power of two


def _is_ordered_as(cls: Any, *bases: Any) -> bool:
    return any(cls.__lt__ is base.__lt__ and cls.__eq__ is base.__eq__ for base in bases)


def _is_ordered_atom(cls: Any) -> bool:
    is_number = cls.__module__ in ("numpy", "fractions") and cls.__name__ != "ndarray"
    return is_number or cls is type(None) or _is_ordered_as(cls, int, float, str, bytes)


@by_member
def has_total_order(value: Any) -> bool:
    """Whether comparing it runs no code of the user's, and any way to sort gives the same result."""
    if static(_is_ordered_atom, type(value)):
        if value != value:
            hand_over()  # NaN
        return True
    if not static(_is_ordered_as, type(value), tuple, list):
        return False
    if is_fixed(value):
        return _have_total_order(value, 0)
    for item in value:  # noqa: SIM110
        if not has_total_order(item):
            return False
    return True


@expanded
def _have_total_order(items: Any, at: int) -> bool:
    return at == len(items) or (has_total_order(items[at]) and _have_total_order(items, at + 1))


def _is_less(left: Any, right: Any) -> bool:
    return bool(left < right)


def _has_lesser_key(left: Any, right: Any) -> bool:
    return bool(left[0] < right[0])


@expanded
def are_ordered(buffer: Any, size: int) -> bool:
    for at in range(size):  # noqa: SIM110
        if not has_total_order(buffer[at]):
            return False
    return True


@expanded
def sort_items(buffer: Any, size: int, key: Callable[[Any], Any] | None, reverse: Any) -> None:
    if key is None:
        _sort(buffer, size, _is_less, reverse, are_ordered(buffer, size))
    else:
        _sort_by(buffer, size, key, reverse)


def _sort_by(buffer: Any, size: int, key: Callable[[Any], Any], reverse: Any) -> None:
    pairs = new_buffer(size)
    for at in range(size):
        pairs[at] = key(item := buffer[at]), item
    _sort(pairs, size, _has_lesser_key, reverse, _have_ordered_keys(pairs, size))
    for at in range(size):
        buffer[at] = pairs[at][1]


@expanded
def _have_ordered_keys(pairs: Any, size: int) -> bool:
    for at in range(size):  # noqa: SIM110
        if not has_total_order(pairs[at][0]):
            return False
    return True


@expanded
def _sort(buffer: Any, size: int, is_less: Less, reverse: Any, is_total: bool) -> None:
    """Equal items keep their order, in reverse too."""
    if reverse:
        reverse_between(buffer, 0, size - 1)
    if is_total:
        _merge_sort(buffer, size, is_less)
    else:
        timsort(buffer, new_buffer(size), size, is_less)
    if reverse:
        reverse_between(buffer, 0, size - 1)


@out_of_line
@wrapping
def _merge_sort(buffer: Any, size: int, is_less: Less) -> None:
    """Sort short runs by insertion, and then merge neighbouring runs until one is left."""
    for at in range(1, size):
        item = buffer[at]
        while at & (_SORTED_BY_INSERTION - 1) and is_less(item, buffer[at - 1]):
            buffer[at] = buffer[at - 1]
            at -= 1
        buffer[at] = item
    if size <= _SORTED_BY_INSERTION:
        return
    spare, width = new_buffer(size), _SORTED_BY_INSERTION
    while width < size:
        middle = width
        while middle < size:
            to, right, end, left = middle - width, middle, min(middle + width, size), 0
            if is_less(buffer[middle], buffer[middle - 1]):
                for at in range(width):
                    spare[at] = buffer[to + at]
                while left < width:
                    if right < end and is_less(buffer[right], spare[left]):
                        buffer[to], right = buffer[right], right + 1
                    else:
                        buffer[to], left = spare[left], left + 1
                    to += 1
            middle += 2 * width
        width *= 2
