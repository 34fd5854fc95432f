"""Sums and products of an array's items. Floats are added in NumPy's order, which decides the last bits."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.making import scalar_named
from playout.compiler.runtime.arrays.reducing import along, change_lines, reduction
from playout.compiler.runtime.arrays.views import (
    axis_of,
    is_packed,
    is_turned,
    item,
    line,
    packed_copy,
    product,
    scalar_of,
    transposed,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    c_math,
    cast,
    expanded,
    hand_over,
    static,
)
from playout.native.primitives import wrapping

_LANES = 8  # NumPy adds the floats of a block in this many running sums
_BLOCK = 128  # it splits a longer line in two, and adds the sums of the halves
_BUFFER = 8192  # items that need a cast are added in pieces of this length
_FINEST = 256.0  # small multiples of 1/256 add up exactly, in any order
_UNKNOWN_ORDER = "a sum of floats whose order only NumPy knows"


def _total_type(scalar: Any) -> Any:
    return None if issubclass(scalar, np.character) else np.zeros(1, scalar).sum().dtype.type


@wrapping
def added(items: Any, scalar: Any) -> Any:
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
        a, b, c, d = (
            a + item(items, at),
            b + item(items, at + 1),
            c + item(items, at + 2),
            d + item(items, at + 3),
        )
    return (a + b) + (c + d)


def _added_in_pairs(items: Any, scalar: Any) -> Any:
    if len(items) < _LANES:
        return added(items, scalar)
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
        return along(array, axis, added, scalar, keeps)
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
            return along(array, axis, added, scalar, keeps)
    if not adds_exactly(array, scalar):
        hand_over(_UNKNOWN_ORDER)
    return along(array, axis, added, scalar, keeps)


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


@reduction(np.var)
def variance(a: Any, axis: Fixed = None, *, keepdims: Fixed = False) -> Any:
    gaps = a - mean(a, axis, keepdims=True)
    return mean(gaps * gaps, axis, keepdims=keepdims)


@reduction(np.std)
def deviation(a: Any, axis: Fixed = None, *, keepdims: Fixed = False) -> Any:
    return np.sqrt(variance(a, axis, keepdims=keepdims))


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


def _accumulate(items: Any) -> None:
    for at in range(1, len(items)):
        items[at] += items[at - 1]


@reduction(np.cumsum)
@expanded
def cumsum(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    scalar = scalar_named(dtype, static(_total_type, scalar_of(a)))
    return (
        change_lines(line(a), 0, _accumulate, scalar)
        if axis is None
        else change_lines(a, axis, _accumulate, scalar)
    )
