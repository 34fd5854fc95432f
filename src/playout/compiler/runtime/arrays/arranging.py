"""The same items in another arrangement: reshaped, transposed, flipped, rolled or repeated."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.filling import as_int, ints_in, zeros
from playout.compiler.runtime.arrays.making import NUMBERS, on_array
from playout.compiler.runtime.arrays.views import (
    are_equal,
    axis_of,
    blank_like,
    inlined,
    is_packed,
    item,
    line,
    packed_copy,
    per_axis,
    product,
    read_only,
    replaced,
    scalar_of,
    section,
    shaped,
    transfer,
    transposed,
    view,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    expanded,
    hand_over,
    is_constant,
    is_fixed,
    map_fields,
    narrow,
    replaces,
)
from playout.native.primitives import wrapping

_LONGEST_EMPTY_AXIS = 1 << 16  # only in an empty array can an axis be longer than the number of items


@replaces(np.ravel)
@on_array
def ravel(a: Any) -> Any:
    return shaped(a if is_packed(a) else packed_copy(a), (product(a.shape_),))


@expanded
def _known_length(length: int, _: None) -> int:
    return 1 if length < 0 else length


@expanded
def _length_or(length: int, rest: int) -> int:
    return rest if length < 0 else length


@expanded
def _count_unknown(shape: Any) -> int:
    return int(shape[0] < 0) + _count_unknown(shape[1:]) if shape else 0


@inlined
def _scaled(stride: int, factor: int) -> int:
    return stride * factor


@inlined
def _is_evenly_spaced(shape: Any, strides: Any) -> bool:
    """Whether one stride leads from each item to the next, row after row."""
    return len(shape) < 2 or (
        strides[0] == shape[1] * strides[1] and _is_evenly_spaced(shape[1:], strides[1:])
    )


@replaces(np.reshape)
@on_array
def reshape(a: Any, shape: Fixed, /) -> Any:
    wanted, size = ints_in(shape), product(a.shape_)
    if unknown := _count_unknown(wanted):
        known = product(map_fields(_known_length, wanted, None))
        if unknown > 1 or not known:
            raise ValueError
        wanted = map_fields(_length_or, wanted, size // known)
    if product(wanted) != size:
        raise ValueError
    if max(wanted) > max(size, _LONGEST_EMPTY_AXIS):
        hand_over()  # the product may have overflowed
    if is_packed(a):
        return shaped(a, wanted)
    if _is_evenly_spaced(a.shape_, a.strides_):
        return view(a, a.offset_, wanted, map_fields(_scaled, shaped(a, wanted).strides_, a.strides_[-1]))
    if are_equal(wanted, a.shape_):
        return a
    # NumPy may still find a view. It is sure to copy only when it flattens, and no axis has a length of 1.
    if max(wanted) != size or min(a.shape_) == 1:
        hand_over("reshaping an array whose items do not lie together")
    return shaped(packed_copy(a), wanted)


@expanded
def _picked(axis: int, items: Any) -> Any:
    return items[axis]


@expanded
def _checked_axis(axis: int, count: int) -> Any:
    return axis_of(axis, count)


@inlined
def _bits_of(axes: Any) -> Any:
    return 1 << axes[0] | _bits_of(axes[1:]) if axes else 0


@replaces(np.transpose)
@on_array
def transpose(a: Any, axes: Fixed = None) -> Any:
    if axes is None:
        return transposed(a)
    count = len(a.shape_)
    order = map_fields(_checked_axis, ints_in(axes), count)
    if len(order) != count or _bits_of(order) != (1 << count) - 1:
        raise ValueError
    return view(a, a.offset_, map_fields(_picked, order, a.shape_), map_fields(_picked, order, a.strides_))


@expanded
def _swapped(items: Any, one: int, other: int) -> Any:
    return replaced(replaced(items, one, items[other]), other, items[one])


@replaces(np.swapaxes)
@on_array
def swapaxes(a: Any, axis1: Fixed, axis2: Fixed) -> Any:
    one, other = axis_of(axis1, len(a.shape_)), axis_of(axis2, len(a.shape_))
    return view(a, a.offset_, _swapped(a.shape_, one, other), _swapped(a.strides_, one, other))


@inlined
def _inserting(at: int, given: Any) -> Any:
    items, axis, new = given
    return new if at == axis else items[at - (at > axis)]


@replaces(np.expand_dims)
@on_array
def expand_dims(a: Any, axis: Fixed) -> Any:
    count = len(a.shape_) + 1
    at = axis_of(axis, count)
    shape = per_axis(_inserting, count, (a.shape_, at, 1))
    return view(a, a.offset_, shape, per_axis(_inserting, count, (a.strides_, at, 0)))


@inlined
def _flipped(array: Any, axis: int) -> Any:
    stride = array.strides_[axis]
    offset = array.offset_ + (array.shape_[axis] - 1) * stride
    return view(array, offset, array.shape_, replaced(array.strides_, axis, -stride))


@expanded
def _flipped_from(array: Any, axis: int) -> Any:
    return array if axis == len(array.shape_) else _flipped_from(_flipped(array, axis), axis + 1)


@replaces(np.flip)
@on_array
def _flip(m: Any, axis: Fixed = None) -> Any:
    return _flipped_from(m, 0) if axis is None else _flipped(m, axis_of(axis, len(m.shape_)))


@replaces(np.flipud)
@expanded
def _flipud(m: Any) -> Any:
    return _flip(m, 0)


@replaces(np.fliplr)
@expanded
def _fliplr(m: Any) -> Any:
    return _flip(m, 1)


@replaces(np.rot90)
@on_array
def _rot90(m: Any, k: Fixed = 1, axes: Fixed = (0, 1)) -> Any:
    first, second = axis_of(axes[0], len(m.shape_)), axis_of(axes[1], len(m.shape_))
    if first == second or len(axes) != 2:
        raise ValueError
    turns = narrow(k) % 4
    if turns % 2:
        return swapaxes(_flipped(m, second if turns == 1 else first), first, second)
    return _flipped(_flipped(m, first), second) if turns else m


@replaces(np.diagonal)
@on_array
@expanded
def diagonal(a: Any, offset: Any = 0) -> Any:
    return read_only(_diagonal(a, offset))


@wrapping
def _diagonal(a: Any, offset: Fixed = 0) -> Any:
    if len(a.shape_) != 2:
        hand_over("the diagonal of an array that is no matrix")
    above = narrow(offset)
    top, left = max(-above, 0), max(above, 0)
    length = max(min(a.shape_[0] - top, a.shape_[1] - left), 0)
    down, across = a.strides_
    return view(a, a.offset_ + top * down + left * across, (length,), (down + across,))


@replaces(np.diag)
@on_array
def _diag(v: Any, k: Fixed = 0) -> Any:
    if len(v.shape_) != 1:
        return diagonal(v, k)
    size = len(v) + abs(narrow(k))
    transfer(_diagonal(made := zeros((size, size), scalar_of(v)), k), v)
    return made


@replaces(np.trace)
@expanded
def trace(a: Any, offset: Any = 0) -> Any:
    return diagonal(a, offset).sum()


@replaces(np.fill_diagonal)
@expanded
def _fill_diagonal(a: Any, val: Any) -> None:
    if not isinstance(a, np.ndarray) or not isinstance(val, NUMBERS):
        hand_over("np.fill_diagonal with these arguments")
    _diagonal(a)[:] = val


@replaces(np.roll)
@on_array
def _roll(a: Any, shift: Any, axis: Fixed = None) -> Any:
    if axis is None:
        return shaped(_rolled(line(a), narrow(shift), 0), a.shape_)
    if is_fixed(axis) and is_fixed(shift) and len(axis) == 2 == len(shift):
        return _rolled(_rolled(a, narrow(shift[0]), axis[0]), narrow(shift[1]), axis[1])
    return _rolled(a, narrow(shift), axis)


def _rolled(array: Any, shift: int, axis: Fixed) -> Any:
    at, made = axis_of(axis, len(array.shape_)), blank_like(array, scalar_of(array))
    length = array.shape_[at]
    moved = shift % max(length, 1)
    transfer(section(made, at, moved, length - moved), section(array, at, 0, length - moved))
    transfer(section(made, at, 0, moved), section(array, at, length - moved, moved))
    return made


@replaces(np.repeat)
@on_array
def repeat(a: Any, repeats: Fixed) -> Any:
    items, times = line(a), narrow(repeats)
    made = zeros(len(items) * times, scalar_of(a))
    for at in range(len(made)):
        made.data_[at] = item(items, at // times)
    return made


@inlined
def _window_count(axis: int, given: Any) -> Any:
    shape, window = given
    if not 0 < window[axis] <= shape[axis]:
        hand_over()
    return shape[axis] - window[axis] + 1


@replaces(np.lib.stride_tricks.sliding_window_view)
@on_array
@expanded
def _sliding_window_view(x: Any, window_shape: Any, axis: Any = None) -> Any:
    return read_only(_windows(x, window_shape, axis))


def _windows(x: Any, window_shape: Fixed, axis: Fixed) -> Any:
    window = (window_shape,) if type(window_shape) is int else window_shape
    if not is_fixed(window) or not (axis is None or (type(axis) is int and is_constant(axis))):
        hand_over("sliding_window_view with these arguments")
    if len(window) != (len(x.shape_) if axis is None else 1):
        hand_over()
    window = map_fields(as_int, window, None)
    if axis is None:
        counts, steps = per_axis(_window_count, len(window), (x.shape_, window)), x.strides_
    else:
        at = axis_of(axis, len(x.shape_))
        counts = replaced(x.shape_, at, _window_count(0, ((x.shape_[at],), window)))
        steps = (x.strides_[at],)
    return view(x, x.offset_, as_tuple(tuple, counts, window), as_tuple(tuple, x.strides_, steps))
