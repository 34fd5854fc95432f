"""Reducing a whole array, or each line along an axis, to one number."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.elementwise import larger, smaller
from playout.compiler.runtime.arrays.filling import ints_in
from playout.compiler.runtime.arrays.making import NUMBERS, on_array
from playout.compiler.runtime.arrays.views import (
    axis_of,
    blank,
    item,
    laid_like,
    line,
    packed_copy,
    product,
    repeated,
    scalar_of,
    shaped,
    transfer,
    view,
    with_last,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    cast,
    expanded,
    hand_over,
    replaces,
)
from playout.native.primitives import wrapping


@wrapping
def along(array: Any, axis: Fixed, kernel: Any, scalar: Any, keeps: Fixed = False) -> Any:
    """`kernel(line, scalar)` for each line along the axis."""
    count = len(array.shape_)
    if isinstance(axis, tuple):
        return _along_several(array, ints_in(axis), kernel, scalar, keeps)
    if axis is None or (count == 1 and axis_of(axis, 1) == 0):
        result = kernel(line(array), scalar)
        return np.full(repeated(1, count), result) if keeps else result
    at = axis_of(axis, count)
    moved = with_last(array, at)
    items, length, made = line(moved), array.shape_[at], blank(scalar, moved.shape_[:-1])
    if not length and not product(made.shape_):
        hand_over()
    for outer in range(product(made.shape_)):
        made.data_[outer] = kernel(view(items, items.offset_ + outer * length, (length,), (1,)), scalar)
    made = laid_like(made, view(array, 0, made.shape_, moved.strides_[:-1]))
    return np.expand_dims(made, at) if keeps else made


@expanded
def _along_several(array: Any, axes: Any, kernel: Any, scalar: Any, keeps: Any) -> Any:
    if len(axes) == 1:
        return along(array, axes[0], kernel, scalar, keeps)
    count = len(array.shape_)
    if len(axes) > 2 or keeps or count < 2 or kernel is _first_largest or kernel is _first_smallest:
        hand_over("reducing along these axes")
    first, second = axis_of(axes[0], count), axis_of(axes[1], count)
    if first == second:
        hand_over()
    moved = packed_copy(with_last(with_last(array, max(first, second)), min(first, second)))
    return along(
        shaped(moved, as_tuple(tuple, moved.shape_[:-2], (product(moved.shape_[-2:]),))), -1, kernel, scalar
    )


def reduction(*originals: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Replace NumPy's functions, which also take a plain number, and return the array's method."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        method = on_array(function)

        @expanded
        def call(a: Any, *rest: Any, **options: Any) -> Any:
            return method((a,) if isinstance(a, NUMBERS) else a, *rest, **options)

        call.__wrapped__ = function  # type: ignore[attr-defined]
        replaces(*originals)(call)
        return method

    return register


def _has_any(items: Any, _: Any) -> Any:
    for number in items:
        if number:
            return np.True_
    return np.False_


def _has_all(items: Any, _: Any) -> Any:
    for number in items:
        if not number:
            return np.False_
    return np.True_


@reduction(np.any)
@expanded
def any_of(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return along(a, axis, _has_any, np.bool, keepdims)


@reduction(np.all)
@expanded
def all_of(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return along(a, axis, _has_all, np.bool, keepdims)


@wrapping
def count_set(items: Any, _: Any = None) -> Any:
    count = 0
    for number in items:
        count += bool(number)
    return cast(np.int64, count)


_COUNT: Any = type(np.count_nonzero([1]))  # `int` or `np.intp`, depending on NumPy's version


@reduction(np.count_nonzero)
@expanded
def _count_nonzero(a: Any, axis: Any = None) -> Any:
    return _COUNT(count_set(line(a))) if axis is None else along(a, axis, count_set, np.int64)


@expanded
def _extreme(items: Any, pick: Any) -> Any:
    if issubclass(scalar_of(items), np.character):
        hand_over()
    if not len(items):
        raise ValueError
    best = item(items, 0)
    for number in items:
        best = pick(best, number)
    return best


def _largest(items: Any, _: Any) -> Any:
    return _extreme(items, larger)


def _smallest(items: Any, _: Any) -> Any:
    return _extreme(items, smaller)


@reduction(np.max, np.amax)
@expanded
def largest(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return along(a, axis, _largest, scalar_of(a), keepdims)


@reduction(np.min, np.amin)
@expanded
def smallest(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return along(a, axis, _smallest, scalar_of(a), keepdims)


@expanded
def _first_extreme(items: Any, wants_largest: bool) -> Any:
    if not len(items):
        raise ValueError
    best, found = item(items, 0), 0
    for at in range(len(items)):
        number = item(items, at)
        if number != number:
            return cast(np.int64, at)
        if number > best if wants_largest else number < best:
            best, found = number, at
    return cast(np.int64, found)


def _first_largest(items: Any, _: Any) -> Any:
    return _first_extreme(items, True)


def _first_smallest(items: Any, _: Any) -> Any:
    return _first_extreme(items, False)


@reduction(np.argmax)
@expanded
def argmax(a: Any, axis: Any = None) -> Any:
    return along(a, axis, _first_largest, np.int64)


@reduction(np.argmin)
@expanded
def argmin(a: Any, axis: Any = None) -> Any:
    return along(a, axis, _first_smallest, np.int64)


@wrapping
def change_lines(array: Any, axis: Fixed, change: Any, scalar: Any) -> Any:
    """A copy in that type, each of whose lines along the axis has been given to `change`."""
    at = axis_of(axis, len(array.shape_))
    moved, length = packed_copy(with_last(array, at), scalar), array.shape_[at]
    for outer in range(product(moved.shape_[:-1])):
        change(view(moved, outer * length, (length,), (1,)))
    if len(array.shape_) == 1:
        return moved
    transfer(with_last(made := blank(scalar, array.shape_), at), moved)
    return laid_like(made, array)
