"""An array as a view of a buffer: its shape and strides, and copying between two of them.

Strides count items, not bytes. Whatever part of a shape is a constant stays one, so most tests here are
decided while compiling. Only `transfer` loops over several dimensions: all else works on a `line`.
"""

from typing import Any

import numpy as np

from playout.compiler.runtime.primitives import (
    F,
    Fixed,
    as_tuple,
    cast,
    expanded,
    group,
    hand_over,
    is_constant,
    map_fields,
    new_buffer,
    static,
)
from playout.native.primitives import wrapping


def inlined(function: F) -> F:
    """`@expanded` and `@wrapping` together, for arithmetic on shapes, which cannot overflow."""
    return expanded(wrapping(function))


@expanded
def scalar_of(array: Any) -> Any:
    return type(array.data_[0])


def _axes(count: int) -> tuple[int, ...]:
    return tuple(range(count))


@expanded
def per_axis(function: Any, count: int, extra: Any) -> Any:
    """The tuple of `function(axis, extra)`."""
    return map_fields(function, static(_axes, count), extra)


@expanded
def _given(_: int, value: Any) -> Any:
    return value


@expanded
def repeated(value: Any, count: int) -> Any:
    return per_axis(_given, count, value)


@inlined
def _skipping(at: int, given: Any) -> Any:
    items, axis = given
    return items[at] if at < axis else items[at + 1]


@expanded
def without(items: Any, axis: int) -> Any:
    return per_axis(_skipping, len(items) - 1, (items, axis))


@expanded
def _replacing(at: int, given: Any) -> Any:
    items, axis, item = given
    return item if at == axis else items[at]


@expanded
def replaced(items: Any, axis: int, item: Any) -> Any:
    return per_axis(_replacing, len(items), (items, axis, item))


@inlined
def product(shape: Any) -> Any:
    if len(shape) < 2:
        return shape[0] if shape else 1
    return shape[0] * product(shape[1:])


@expanded
def are_equal(left: Any, right: Any) -> bool:
    """Whether two shapes are equal."""
    return len(left) == len(right) and (not left or (left[0] == right[0] and are_equal(left[1:], right[1:])))


@inlined
def packed_strides(shape: Any) -> Any:
    if len(shape) == 1:
        return (1,)
    inner = packed_strides(shape[1:])
    return as_tuple(tuple, (shape[1] * inner[0],), inner)


@expanded
def _array(scalar: Any, data: Any, room: int, offset: int, shape: Any, strides: Any) -> Any:
    shape, strides = as_tuple(tuple, shape), as_tuple(tuple, strides)
    tag = scalar, len(shape)
    return group(np.ndarray, tag, data_=data, room_=room, offset_=offset, shape_=shape, strides_=strides)


@expanded
def view(array: Any, offset: int, shape: Any, strides: Any) -> Any:
    return _array(scalar_of(array), array.data_, array.room_, offset, shape, strides)


@expanded
def read_only(array: Any) -> Any:
    """A view that refuses writes, as do all views of it. Its `room_` is complemented to say so."""
    room = array.room_ if array.room_ < 0 else ~array.room_
    return _array(scalar_of(array), array.data_, room, array.offset_, array.shape_, array.strides_)


@expanded
def writable(array: Any) -> Any:
    if array.room_ < 0:
        raise ValueError
    return array


@expanded
def blank(scalar: Any, shape: Any) -> Any:
    """An array whose items are still to be set."""
    size = product(shape)
    return _array(scalar, new_buffer(size, scalar), size, 0, shape, packed_strides(shape))


@expanded
def shaped(packed: Any, shape: Any) -> Any:
    """A view of a packed array's items in another shape."""
    return view(packed, packed.offset_, shape, packed_strides(shape))


@inlined
def item(array: Any, at: int) -> Any:
    """An item of a line, with no check of the index."""
    return array.data_[array.offset_ + at * array.strides_[0]]


@inlined
def row(array: Any, at: int) -> Any:
    """`array[at]`, unchecked."""
    offset = array.offset_ + at * array.strides_[0]
    if len(array.shape_) == 1:
        return array.data_[offset]
    return view(array, offset, array.shape_[1:], array.strides_[1:])


@expanded
def _row_at(at: int, array: Any) -> Any:
    return row(array, at)


@expanded
def rows_of(array: Any, count: int) -> Any:
    """The first `count` rows, as a fixed tuple."""
    return per_axis(_row_at, count, array)


@inlined
def section(array: Any, axis: int, start: int, length: int) -> Any:
    offset = array.offset_ + start * array.strides_[axis]
    return view(array, offset, replaced(array.shape_, axis, length), array.strides_)


@expanded
def transposed(array: Any) -> Any:
    return view(array, array.offset_, array.shape_[::-1], array.strides_[::-1])


@inlined
def axis_of(axis: Any, count: int) -> Any:
    axis = axis if type(axis) is int else axis.__index__()
    if not -count <= axis < count:
        hand_over()
    return axis + count if axis < 0 else axis


@expanded
def with_last(array: Any, axis: int) -> Any:
    """The view in which that axis comes last."""
    shape, strides = array.shape_, array.strides_
    shape = as_tuple(tuple, without(shape, axis), (shape[axis],))
    return view(array, array.offset_, shape, as_tuple(tuple, without(strides, axis), (strides[axis],)))


@inlined
def _are_packed(shape: Any, strides: Any, step: int) -> bool:
    if not shape:
        return True
    return (strides[-1] == step or shape[-1] == 1) and _are_packed(shape[:-1], strides[:-1], step * shape[-1])


def is_packed(array: Any) -> bool:
    """Whether the items lie side by side, row after row."""
    return _are_packed(array.shape_, array.strides_, 1)


@inlined
def _transfer(target: Any, to: int, source: Any, start: int, axis: int) -> None:
    if axis == len(target.shape_):
        target.data_[to] = converted(scalar_of(target), source.data_[start])
        return
    for at in range(target.shape_[axis]):
        _transfer(
            target, to + at * target.strides_[axis], source, start + at * source.strides_[axis], axis + 1
        )


@expanded
def converted(scalar: Any, number: Any) -> Any:
    """A function of its own, so that `cast` keeps the checks that its `@inlined` caller drops."""
    return cast(scalar, number)


@wrapping
def transfer(target: Any, source: Any) -> None:
    """Copy the items between two arrays of one shape that do not overlap."""
    _transfer(target, target.offset_, source, source.offset_, 0)


@inlined
def _fill(target: Any, to: int, number: Any, axis: int) -> None:
    if axis == len(target.shape_):
        target.data_[to] = number
        return
    for at in range(target.shape_[axis]):
        _fill(target, to + at * target.strides_[axis], number, axis + 1)


def fill(target: Any, number: Any) -> None:
    _fill(target, target.offset_, cast(scalar_of(target), number, True), 0)


def packed_copy(array: Any, scalar: Any = None) -> Any:
    made = blank(scalar_of(array) if scalar is None else scalar, array.shape_)
    transfer(made, array)
    return made


@expanded
def line(array: Any) -> Any:
    """The items in one dimension. It may be a view or a copy, so it must not be written to."""
    return array if len(array.shape_) == 1 else _line(array)


def _line(array: Any) -> Any:
    # A result that may be either a view or a copy would keep the position from being flat.
    is_view = is_packed(array)
    return shaped(array if is_constant(is_view) and is_view else packed_copy(array), (product(array.shape_),))


# Broadcasting


@expanded
def common_shape(left: Any, right: Any) -> Any:
    if not left or not right:
        return left if left else right
    one, other = left[-1], right[-1]
    if one != other and one != 1 and other != 1:
        raise ValueError
    size = other if (is_constant(other) and other != 1) or one == 1 else one
    return as_tuple(tuple, common_shape(left[:-1], right[:-1]), (size,))


@expanded
def _stretched_stride(axis: int, given: Any) -> Any:
    array, shape = given
    own = axis + len(array.shape_) - len(shape)
    if own >= 0 and array.shape_[own] == shape[axis]:
        return array.strides_[own]
    if own >= 0 and array.shape_[own] != 1:
        raise ValueError
    return 0


def stretched(array: Any, shape: Fixed) -> Any:
    """A view of the array, broadcast to the shape."""
    if len(array.shape_) > len(shape):
        if array.shape_[0] != 1 or len(array.shape_) == 1:
            raise ValueError
        return stretched(row(array, 0), shape)
    return view(array, array.offset_, shape, per_axis(_stretched_stride, len(shape), (array, shape)))


# NumPy gives a result its operand's order in memory, which decides how it sums and whether `ravel` copies.


@inlined
def _ascend(shape: Any, strides: Any, outer: Any) -> bool:
    if not shape:
        return False
    step = abs(strides[0])
    if outer is not None and step > outer and shape[0] > 1:
        return True
    return _ascend(shape[1:], strides[1:], step if step and shape[0] > 1 else outer)


def is_turned(array: Any) -> bool:
    """Whether some axis takes longer steps than an earlier one."""
    if len(array.shape_) < 2:
        return False
    last = array.strides_[-1]
    if len(array.shape_) == 2 and is_constant(last) and abs(last) <= 1:
        return False
    return _ascend(array.shape_, array.strides_, None)


@inlined
def _inner_length(other: int, given: Any) -> Any:
    model, axis = given
    theirs, own = abs(model.strides_[other]), abs(model.strides_[axis])
    return model.shape_[other] if theirs < own or (theirs == own and other > axis) else 1


@expanded
def _stride_like(axis: int, model: Any) -> Any:
    return product(per_axis(_inner_length, len(model.shape_), (model, axis)))


@expanded
def blank_like(model: Any, scalar: Any) -> Any:
    made = blank(scalar, model.shape_)
    if is_turned(model):
        return view(made, 0, model.shape_, per_axis(_stride_like, len(model.shape_), model))
    return made


def copy_like(array: Any, model: Any, scalar: Any) -> Any:
    made = blank_like(model, scalar)
    transfer(made, array)
    return made


@expanded
def laid_like(made: Any, model: Any) -> Any:
    """`made`, copied into the model's order in memory if that is not C's."""
    return copy_like(made, model, scalar_of(made)) if len(model.shape_) > 1 and is_turned(model) else made
