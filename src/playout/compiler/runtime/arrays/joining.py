"""Arrays that are put together from others, or have a part taken out."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.arranging import expand_dims
from playout.compiler.runtime.arrays.making import (
    NUMBERS,
    as_array,
    at_least_1d,
    classes_of,
    is_mixed,
    on_array,
    promoted,
    zero_of,
)
from playout.compiler.runtime.arrays.views import (
    are_equal,
    axis_of,
    blank,
    is_turned,
    line,
    replaced,
    scalar_of,
    section,
    transfer,
    view,
    without,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    changing,
    expanded,
    hand_over,
    interpreted,
    is_fixed,
    map_fields,
    replaces,
    split,
    static,
)

_TURNED = "joining transposed arrays"


@expanded
def _prepared(part: Any, given: Any) -> Any:
    prepare, axis = given
    takes_numbers = prepare is _as_matrix or prepare is _as_given_or_number
    return prepare(at_least_1d(part) if takes_numbers else as_array(part), axis)


@expanded
def _zero_of(array: Any) -> Any:
    return zero_of(scalar_of(array))


@expanded
def _lengths(parts: Any, axis: int) -> Any:
    return parts[0].shape_[axis] + _lengths(parts[1:], axis) if parts else 0


@expanded
def _dimensions_agree(parts: Any) -> bool:
    return len(parts) < 2 or (len(parts[0].shape_) == len(parts[1].shape_) and _dimensions_agree(parts[1:]))


def _bits_for(number: Any) -> int:
    """The types that the number may have, as a set of bits."""
    return sum({1 << np.dtype(cls).num for cls in classes_of(number)})


@expanded
def _bit_of(array: Any) -> Any:
    return static(_bits_for, _zero_of(array))


@expanded
def _scalar_of_list(arrays: Any) -> Any:
    """The type that holds every sort of array that the list may have. Those that it has must need it."""
    zero = split(_zero_of, arrays[0])
    if (scalar := static(promoted, zero)) is not None and static(is_mixed, zero):
        present = 0
        for array in arrays:
            present |= split(_bit_of, array)
        if present != static(_bits_for, zero) and not present & static(_bits_for, zero_of(scalar)):
            hand_over("an array whose dtype depends on the items of a list")
    return scalar


def _put_part(part: Any, made: Any, axis: Fixed, start: int) -> Any:
    if not are_equal(without(part.shape_, axis), without(made.shape_, axis)):
        raise ValueError
    if is_turned(part):
        hand_over(_TURNED)
    transfer(section(made, axis, start, part.shape_[axis]), part)
    return start + part.shape_[axis]


@expanded
def _joined(given: Any, prepare: Any, extra: Any, axis: Any) -> Any:
    """Join the parts, each after `prepare(array, extra)`. An axis of None means `hstack`'s choice."""
    if not len(given):
        raise ValueError
    if is_fixed(given):
        parts = map_fields(_prepared, given, (prepare, extra))
        if not _dimensions_agree(parts):
            raise ValueError
        scalar = static(promoted, split(_zero_of, parts[changing(0)]))
    else:
        parts = [split(_prepared, part, (prepare, extra)) for part in given]
        scalar = _scalar_of_list(parts)
    if scalar is None or not is_fixed(shape := parts[0].shape_):
        hand_over("joining arrays of these sorts")
    at = min(len(shape) - 1, 1) if axis is None else axis_of(axis, len(shape))
    length = _lengths(parts, at) if is_fixed(parts) else sum([part.shape_[at] for part in parts])
    made, start = blank(scalar, replaced(shape, at, length)), 0
    for part in parts:
        start = split(_put_part, part, made, at, start)
    return made


@expanded
def _as_given(array: Any, _: None) -> Any:
    return array


@expanded
def _as_line(array: Any, _: None) -> Any:
    return line(array)


@expanded
def _as_given_or_number(array: Any, _: None) -> Any:
    """As `_as_given`, but `_prepared` accepts a plain number for it."""
    return array


@expanded
def _as_matrix(array: Any, axis: int) -> Any:
    return expand_dims(array, axis) if len(array.shape_) == 1 else array


@replaces(np.concatenate)
def _concatenate(arrays: Any, /, axis: Fixed = 0) -> Any:
    return _joined(arrays, _as_line, None, 0) if axis is None else _joined(arrays, _as_given, None, axis)


@replaces(np.stack)
def _stack(arrays: Any, axis: Fixed = 0, out: Any = None) -> Any:
    made = _joined(arrays, expand_dims, axis, axis)
    if out is None:
        return made
    if not static(np.can_cast, scalar_of(made), scalar_of(out), "same_kind") or made.shape != out.shape:
        hand_over()
    out[...] = made
    return out


@replaces(np.vstack)
def _vstack(tup: Any) -> Any:
    return _joined(tup, _as_matrix, 0, 0)


@replaces(np.hstack)
def _hstack(tup: Any) -> Any:
    return _joined(tup, _as_given_or_number, None, None)


@replaces(np.column_stack)
def _column_stack(tup: Any) -> Any:
    return _joined(tup, _as_matrix, 1, 1)


@expanded
def _as_block(array: Any, _: None) -> Any:
    if len(array.shape_) > 2:
        return array
    return expand_dims(_as_matrix(array, 0), 2)


@replaces(np.dstack)
def _dstack(tup: Any) -> Any:
    return _joined(tup, _as_block, None, 2)


@replaces(np.append)
@expanded
def _append(arr: Any, values: Any, axis: Any = None) -> Any:
    return split(_appended, values, arr, axis)


@expanded
def _appended(values: Any, arr: Any, axis: Any) -> Any:
    return _concatenate((at_least_1d(arr), at_least_1d(values)) if axis is None else (arr, values), axis)


@replaces(np.delete)
@on_array
def _delete(arr: Any, obj: Any, axis: Fixed = None) -> Any:
    array, at = (line(arr), 0) if axis is None else (arr, axis_of(axis, len(arr.shape_)))
    kept = np.ones(array.shape_[at], np.bool)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    if is_turned(array):
        hand_over(_TURNED)
    made, length = blank(scalar_of(array), replaced(array.shape_, at, int(kept.sum()))), 0
    for index in range(len(kept)):
        if kept[index]:
            transfer(section(made, at, length, 1), section(array, at, index, 1))
            length += 1
    return made


@expanded
def _padded_length(length: int, width: int) -> int:
    return length + 2 * width


@expanded
def _corner(strides: Any) -> Any:
    """The offset of one step along every axis."""
    return strides[0] + _corner(strides[1:]) if strides else 0


@replaces(np.pad)
@on_array
def _pad(array: Any, pad_width: Fixed, mode: Fixed = "constant", *, constant_values: Any = 0) -> Any:
    is_plain = type(pad_width) is int and isinstance(constant_values, NUMBERS)
    if mode != "constant":
        hand_over("np.pad in this mode")
    if not is_plain or pad_width < 0 or is_turned(array):
        return interpreted(np.pad, array, pad_width, constant_values=constant_values)
    made: Any = np.full(
        map_fields(_padded_length, array.shape_, pad_width), constant_values, scalar_of(array)
    )
    transfer(view(made, pad_width * _corner(made.strides_), array.shape_, made.strides_), array)
    return made
