"""Sums, extremes and the like, of a whole array or along an axis."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.elementwise import larger, smaller
from playout.compiler.runtime.arrays.making import NUMBERS, as_array, ints_in, on_array, scalar_named
from playout.compiler.runtime.arrays.views import (
    axis_of,
    blank,
    is_packed,
    is_turned,
    item,
    laid_like,
    line,
    packed_copy,
    product,
    repeated,
    scalar_of,
    shaped,
    transfer,
    transposed,
    view,
    with_last,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    c_math,
    cast,
    expanded,
    hand_over,
    interpreted,
    replaces,
    static,
)
from playout.native.primitives import wrapping

_LANES = 8  # NumPy adds floats in so many running sums, in blocks
_BLOCK = 128
_BUFFER = 8192  # a longer line may be added in pieces
_FINEST = 256.0  # multiples of its inverse add up exactly, in any order, while they are small
UNKNOWN_ORDER = "a sum of floats whose order only NumPy knows"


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
    if not length:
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
    return along(shaped(moved, as_tuple(tuple, moved.shape_[:-2], (product(moved.shape_[-2:]),))), -1, kernel, scalar)


def _total_type(scalar: Any) -> Any:
    return np.zeros(1, scalar).sum().dtype.type


@wrapping
def _added(items: Any, scalar: Any) -> Any:
    total = cast(scalar, 0)
    for at in range(len(items)):
        total += cast(scalar, item(items, at))
    return total


@wrapping
def _in_pairs(items: Any, start: int, count: int) -> Any:
    if count > _BLOCK:
        half = count >> 1 & -_LANES
        return _in_pairs(items, start, half) + _in_pairs(items, start + half, count - half)
    total, whole = cast(scalar_of(items), 0), count & -_LANES
    if whole:
        total = _four_lanes(items, start, whole) + _four_lanes(items, start + 4, whole)
    for at in range(start + whole, start + count):
        total += item(items, at)
    return total


@wrapping
def _four_lanes(items: Any, start: int, count: int) -> Any:
    a = b = c = d = cast(scalar_of(items), 0)
    for block in range(count // _LANES):
        at = start + block * _LANES
        a, b, c, d = a + item(items, at), b + item(items, at + 1), c + item(items, at + 2), d + item(items, at + 3)
    return (a + b) + (c + d)


def _added_in_pairs(items: Any, scalar: Any) -> Any:
    if len(items) < _LANES:
        return _added(items, scalar)
    if scalar is scalar_of(items):
        return _in_pairs(items, 0, len(items))
    return _in_pairs(packed_copy(items, scalar), 0, len(items))


def adds_exactly(array: Any, scalar: Any) -> bool:
    """Whether no sum of its items is rounded."""
    total = 0.0
    for number in line(array):
        scaled = abs(float(number)) * _FINEST
        if scaled != c_math("floor", scaled):
            return False
        total += scaled
    return total < (2.0**24 if scalar is np.float32 else 2.0**53)


def _total(array: Any, axis: Fixed, scalar: Any, keeps: Fixed) -> Any:
    if not issubclass(scalar, np.floating):
        return along(array, axis, _added, scalar, keeps)
    count = len(array.shape_)
    is_short = scalar is scalar_of(array) or product(array.shape_) <= _BUFFER
    if axis is None or count == 1:
        if is_short and (count == 1 or is_packed(array)):
            return along(array, axis, _added_in_pairs, scalar, keeps)
        if is_short and is_packed(transposed(array)):
            return along(transposed(array), axis, _added_in_pairs, scalar, keeps)
    elif not isinstance(axis, tuple):
        at = axis_of(axis, count)
        if is_short and is_packed(array) and array.strides_[at] == 1:
            return along(array, axis, _added_in_pairs, scalar, keeps)
        if (is_short and is_packed(array)) or (array.shape_[at] < _LANES and array.strides_[at] > 0):
            return along(array, axis, _added, scalar, keeps)
    if not adds_exactly(array, scalar):
        hand_over(UNKNOWN_ORDER)
    return along(array, axis, _added, scalar, keeps)


def reduction(*originals: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """NumPy's function takes a plain number too."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        method = on_array(function)

        @expanded
        def call(a: Any, *rest: Any, **options: Any) -> Any:
            return method((a,) if isinstance(a, NUMBERS) else a, *rest, **options)

        call.__wrapped__ = function  # type: ignore[attr-defined]
        replaces(*originals)(call)
        return method

    return register


@reduction(np.sum)
@expanded
def total(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: Any = False) -> Any:
    return _total(a, axis, scalar_named(dtype, static(_total_type, scalar_of(a))), keepdims)


@reduction(np.mean)
def mean(a: Any, axis: Fixed = None, *, keepdims: Fixed = False) -> Any:
    scalar = np.float32 if scalar_of(a) is np.float32 else np.float64
    sums, size = _total(a, axis, scalar, keepdims), product(a.shape_)
    if not size:
        hand_over()
    return scalar(sums / np.float64(size // sums.size))


def _multiplied(items: Any, scalar: Any) -> Any:
    result = cast(scalar, 1)
    for number in items:
        result *= cast(scalar, number)
    return result


@reduction(np.prod)
def prod(a: Any, axis: Fixed = None, dtype: Fixed = None, *, keepdims: Fixed = False) -> Any:
    scalar = scalar_named(dtype, static(_total_type, scalar_of(a)))
    if issubclass(scalar, np.floating) and (is_turned(a) or isinstance(axis, tuple)):
        hand_over("a product of floats whose order only NumPy knows")
    return along(a, axis, _multiplied, scalar, keepdims)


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


_COUNT: Any = type(np.count_nonzero([1]))  # it depends on NumPy's version


@reduction(np.count_nonzero)
@expanded
def _count_nonzero(a: Any, axis: Any = None) -> Any:
    return _COUNT(count_set(line(a))) if axis is None else along(a, axis, count_set, np.int64)


@expanded
def _extreme(items: Any, pick: Any) -> Any:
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


def _accumulate(items: Any) -> None:
    for at in range(1, len(items)):
        items[at] += items[at - 1]


@reduction(np.cumsum)
@expanded
def cumsum(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    scalar = scalar_named(dtype, static(_total_type, scalar_of(a)))
    return change_lines(line(a), 0, _accumulate, scalar) if axis is None else change_lines(a, axis, _accumulate, scalar)


def _product_of(left: Any, right: Any) -> Any:
    """Of matrices or vectors."""
    if len(left.shape_) > 2 or len(right.shape_) > 2:
        hand_over("a product of arrays with more than two dimensions")
    if left.shape_[-1] != right.shape_[0]:
        raise ValueError
    rows, columns = packed_copy(left), packed_copy(transposed(right))
    terms = rows * columns if len(right.shape_) == 1 else rows[..., None, :] * columns
    scalar = scalar_of(terms)
    # BLAS may add in any order, and need not round a product.
    if issubclass(scalar, np.floating) and not (_is_coarse(left) and _is_coarse(right) and adds_exactly(terms, scalar)):
        return interpreted(np.matmul, left, right)
    return along(terms, -1, _added, scalar)


@expanded
def _is_coarse(array: Any) -> bool:
    return adds_exactly(array, np.float64)


@replaces(np.matmul)
@on_array
@expanded
def matmul(a: Any, b: Any, /) -> Any:
    return _product_of(a, as_array(b))


@replaces(np.dot)
@expanded
def dot(a: Any, b: Any) -> Any:
    return interpreted(np.dot, a, b) if isinstance(a, NUMBERS) or isinstance(b, NUMBERS) else matmul(a, b)
