"""Finding, counting and sorting the items of an array."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.elementwise import choose
from playout.compiler.runtime.arrays.filling import ints_in, zeros
from playout.compiler.runtime.arrays.flat import unravelled
from playout.compiler.runtime.arrays.making import NUMBERS, as_array, at_least_1d, on_array
from playout.compiler.runtime.arrays.reducing import change_lines, count_set
from playout.compiler.runtime.arrays.views import (
    axis_of,
    blank,
    inlined,
    item,
    line,
    product,
    rows_of,
    scalar_of,
    shaped,
    transposed,
    view,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    cast,
    expanded,
    hand_over,
    interpreted,
    map_fields,
    narrow,
    replaces,
)
from playout.native.primitives import wrapping

_STABLE = ("stable", "mergesort")


@inlined
def _put_indices(data: Any, to: int, array: Any, start: int, index: Any) -> int:
    """Write each index, and move on only past those of true items, so that no branch depends on them."""
    if (axis := len(index)) == len(array.shape_):
        _put_index(data, to, index)
        return to + axis * bool(array.data_[start])
    for at in range(array.shape_[axis]):
        to = _put_indices(data, to, array, start + at * array.strides_[axis], as_tuple(tuple, index, (at,)))
    return to


@inlined
def _put_index(data: Any, to: int, index: Any) -> None:
    if index:
        data[to] = cast(np.int64, index[0])
        _put_index(data, to + 1, index[1:])


@replaces(np.argwhere)
@on_array
@wrapping
def _argwhere(a: Any) -> Any:
    count, width = int(count_set(line(a))), len(a.shape_)
    made = blank(np.int64, (count + 1, width))  # the last row takes the indices after the last true item
    _put_indices(made.data_, 0, a, a.offset_, ())
    return view(made, 0, (count, width), made.strides_)


@replaces(np.nonzero)
@on_array
def nonzero(a: Any) -> Any:
    return rows_of(transposed(_argwhere(a)), len(a.shape_))


@replaces(np.flatnonzero)
@on_array
def _flatnonzero(a: Any) -> Any:
    return nonzero(line(a))[0]


@replaces(np.where)
@expanded
def _where(condition: Any, /, *choices: Any) -> Any:
    return choose(condition, *choices) if choices else nonzero(condition)


@expanded
def _as_int64(number: int, _: None) -> Any:
    return cast(np.int64, number)


@replaces(np.unravel_index)
def _unravel_index(indices: Any, shape: Fixed) -> Any:
    if not isinstance(indices, (int, np.integer)):
        return interpreted(np.unravel_index, indices, shape)
    at, lengths = narrow(indices), ints_in(shape)
    if not 0 <= at < product(lengths) or min(lengths) < 0:
        raise ValueError
    return map_fields(_as_int64, unravelled(at, lengths), None)


@replaces(np.take)
@on_array
def take(a: Any, indices: Any) -> Any:
    if isinstance(indices, (int, np.integer)):
        return line(a)[indices]
    places = as_array(indices)
    return line(a)[places.astype(np.int64) if scalar_of(places) is np.bool else places]


def _listed(items: Any) -> Any:
    """The items as a list to sort. NaN hands over, since NumPy sorts it last and a list does not."""
    listed = list(items)
    for number in listed:
        if number != number:
            hand_over()
    return listed


def _sort_line(items: Any) -> None:
    listed = _listed(items)
    listed.sort()
    for at in range(len(listed)):
        items[at] = listed[at]


@replaces(np.sort)
@on_array
def sort(a: Any, axis: Fixed = -1, kind: Any = None) -> Any:
    scalar = scalar_of(a)
    return (
        change_lines(line(a), 0, _sort_line, scalar)
        if axis is None
        else change_lines(a, axis, _sort_line, scalar)
    )


@replaces(np.argsort)
@on_array
def argsort(a: Any, axis: Fixed = -1, kind: Fixed = None, *, stable: Fixed = None) -> Any:
    if len(a.shape_) > 1 or (axis is not None and axis_of(axis, 1)):
        return interpreted(np.argsort, a, axis, kind, stable=stable)
    listed = _listed(a)
    order = sorted(range(len(listed)), key=lambda at: listed[at])
    if not stable and kind not in _STABLE:
        for at in range(1, len(order)):
            if listed[order[at]] == listed[order[at - 1]]:
                # The order of equal items depends on the processor.
                return interpreted(np.argsort, a, axis, kind)
    return np.array(order, np.int64)


@replaces(np.unique)
@on_array
@wrapping
def _unique(ar: Any, *, return_counts: Fixed = False) -> Any:
    items, size = sort(ar, None), 0
    counts = zeros(items.shape_, np.int64)
    for number in items:
        if not size or number != items[size - 1]:
            items[size] = number
            size += 1
        counts[size - 1] += 1
    return (shaped(items, (size,)), shaped(counts, (size,))) if return_counts else shaped(items, (size,))


@replaces(np.bincount)
@on_array
def _bincount(x: Any, /, *, minlength: Any = 0) -> Any:
    if len(x.shape_) > 1 or issubclass(scalar_of(x), (np.floating, np.uint64)) or minlength < 0:
        hand_over()
    if len(x) and x.min() < 0:
        raise ValueError
    counts = zeros(max(int(x.max()) + 1 if len(x) else 0, narrow(minlength)), np.int64)
    for number in x:
        counts[int(number)] += 1
    return counts


@replaces(np.isin)
@on_array
def _isin(element: Any, test_elements: Any) -> Any:
    wanted = line(at_least_1d(test_elements))
    made, items = blank(np.bool, element.shape_), line(element)
    for at in range(len(items)):
        made.data_[at] = cast(np.bool, has(wanted, item(items, at)))
    return made


def has(array: Any, wanted: Any) -> bool:
    fitting = str if scalar_of(array) is np.str_ else bytes if scalar_of(array) is np.bytes_ else NUMBERS
    if not isinstance(wanted, fitting) or not len(array):
        return bool((array == wanted).any())
    for number in line(array):  # noqa: SIM110
        if number == wanted:
            return True
    return False
