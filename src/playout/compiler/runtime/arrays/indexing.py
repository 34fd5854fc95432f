"""Reading and writing through an index: ints, slices, masks and arrays of ints."""

import types
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.making import (
    ITEMS,
    NUMBERS,
    SEQUENCES,
    as_array,
    classes_of,
    from_nested,
    is_kind,
)
from playout.compiler.runtime.arrays.views import (
    are_equal,
    blank,
    common_shape,
    fill,
    inlined,
    item,
    line,
    packed_copy,
    per_axis,
    product,
    scalar_of,
    shaped,
    stretched,
    transfer,
    view,
    writable,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    cast,
    expanded,
    hand_over,
    is_fixed,
    map_fields,
    place,
    split,
    static,
)
from playout.compiler.runtime.sequences import span
from playout.native.primitives import wrapping

# A letter for each sort of index. A whole key has a string of them, so that of `a[1, :]` is "is".
_INT, _SLICE, _NEW_AXIS, _ELLIPSIS, _ARRAY = "i", "s", "n", "e", "a"
_BOOLS = (bool, np.bool)


def _parts(keys: Any) -> Any:
    return keys.items if is_kind(keys) else keys


def _sort_of(key: Any) -> str:
    classes = classes_of(key)
    if any(issubclass(cls, NUMBERS) for cls in classes):
        return _INT
    if slice in classes:
        return _SLICE
    return {(types.NoneType,): _NEW_AXIS, (types.EllipsisType,): _ELLIPSIS}.get(tuple(classes), _ARRAY)


def _sorts_of(keys: Any) -> str:
    return "".join(map(_sort_of, _parts(keys)))


def _count_ellipses(sorts: str) -> int:
    return sorts.count(_ELLIPSIS)


def _axes_taken(keys: Any) -> int:
    """How many of the array's axes the keys use up. A mask uses as many as it has itself."""

    def taken(key: Any) -> int:
        if isinstance(key, np.ndarray):
            scalar, count = key.dtype.type, key.ndim
        else:
            # The kind of an array has those two as its tag.
            tag = getattr(key.general, "tag", None) if is_kind(key) else None
            scalar, count = tag or (None, 1)
        return count if scalar is np.bool else int(_sort_of(key) not in (_NEW_AXIS, _ELLIPSIS))

    return sum(map(taken, _parts(keys)))


def _axes_before(sorts: str, skipped: int) -> int:
    """How many of the result's axes come before those that the index arrays make.

    NumPy leaves those axes in place if the arrays and ints in the key are adjacent, and otherwise puts them
    first. `skipped` is the number of axes that an ellipsis stands for.
    """
    outside = _SLICE + _NEW_AXIS + _ELLIPSIS
    if any(sort in outside for sort in sorts.strip(outside)):
        return 0
    leading = sorts.removesuffix(sorts.lstrip(outside))
    return sum(skipped if sort == _ELLIPSIS else 1 for sort in leading)


@expanded
def _key_at(at: int, key: Any) -> Any:
    return key[at]


@expanded
def _keys_in(key: Any, count: int) -> Any:
    if is_fixed(key):
        return key
    if not isinstance(key, tuple):
        return (key,)
    if len(key) != count:
        hand_over("an index whose length is not known")
    return per_axis(_key_at, count, key)


@expanded
def checked_place(index: Any, size: int) -> int:
    if isinstance(index, _BOOLS):
        hand_over("a bool as the index of an array")
    return place(index, size)


@inlined
def _locate(keys: Any, shape: Any, strides: Any, axis: int) -> Any:
    offset = checked_place(keys[axis], shape[axis]) * strides[axis]
    return _locate(keys, shape, strides, axis - 1) + offset if axis else offset


@inlined
def _offset_of(array: Any, keys: Any) -> Any:
    return array.offset_ + _locate(keys, array.shape_, array.strides_, len(keys) - 1)


@inlined
def _select(keys: Any, sorts: str, shape: Any, strides: Any, skipped: int) -> Any:
    """Apply the keys to a shape and its strides.

    Returns the offset of the first item, the array of further offsets that index arrays pick (or None), and
    the shape and strides that are left.
    """
    if not sorts:
        return 0, None, shape, strides
    key, sort, step = keys[0], sorts[0], 0
    if sort == _ELLIPSIS:
        taken, own_shape, own_strides = skipped, shape[:skipped], strides[:skipped]
    elif sort == _NEW_AXIS:
        taken, own_shape, own_strides = 0, (1,), (0,)
    elif sort == _SLICE:
        start, count, every = span(key, shape[0])
        taken, own_shape, own_strides, step = 1, (count,), (every * strides[0],), start * strides[0]
    elif sort == _INT:
        taken, own_shape, own_strides, step = 1, (), (), checked_place(key, shape[0]) * strides[0]
    else:
        taken, own_shape, own_strides = len(key.shape_) if scalar_of(key) is np.bool else 1, (), ()
    offset, picked, rest_shape, rest_strides = _select(
        keys[1:], sorts[1:], shape[taken:], strides[taken:], skipped
    )
    if sort == _ARRAY:
        own = _picked_by(key, shape[:taken], strides[:taken])
        picked = own if picked is None else _added(own, picked)
    return (
        offset + step,
        picked,
        as_tuple(tuple, own_shape, rest_shape),
        as_tuple(tuple, own_strides, rest_strides),
    )


@expanded
def _selection(array: Any, keys: Any, sorts: str) -> Any:
    skipped = len(array.shape_) - static(_axes_taken, keys)
    if skipped < 0 or static(_count_ellipses, sorts) > 1:
        raise IndexError
    return _select(keys, sorts, array.shape_, array.strides_, skipped)


@wrapping
def _part(array: Any, keys: Fixed, sorts: Fixed) -> Any:
    offset, _, shape, strides = _selection(array, keys, sorts)
    if not shape:
        hand_over("an array with no dimensions")
    return view(array, array.offset_ + offset, shape, strides)


# A key with arrays in it becomes an array of offsets.


@inlined
def nth_offset(at: int, shape: Any, strides: Any) -> Any:
    """The offset of the item that has index `at` when they are counted row after row."""
    if len(shape) == 1:
        return at * strides[0]
    return at % shape[-1] * strides[-1] + nth_offset(at // shape[-1], shape[:-1], strides[:-1])


@wrapping
def _picked_by(key: Any, shape: Fixed, strides: Fixed) -> Any:
    items = line(key)
    if scalar_of(key) is np.bool:
        if not are_equal(key.shape_, shape):
            hand_over()
        made, count = blank(np.int64, items.shape_), 0
        for at in range(len(items)):
            made.data_[count] = cast(np.int64, nth_offset(at, shape, strides))
            count += bool(item(items, at))
        return shaped(made, (count,))
    if not issubclass(scalar_of(key), np.integer):
        raise IndexError
    made = blank(np.int64, key.shape_)
    for at in range(len(items)):
        index = int(item(items, at))
        if not -shape[0] <= index < shape[0]:
            hand_over()
        made.data_[at] = cast(np.int64, (index + shape[0] if index < 0 else index) * strides[0])
    return made


@wrapping
def _added(left: Any, right: Any) -> Any:
    for axis in range(1, min(len(left.shape_), len(right.shape_)) + 1):
        if left.shape_[-axis] != right.shape_[-axis] and left.shape_[-axis] != 1 != right.shape_[-axis]:
            hand_over()
    made = blank(np.int64, shape := common_shape(left.shape_, right.shape_))
    left, right = line(stretched(left, shape)), line(stretched(right, shape))
    for at in range(len(left)):
        made.data_[at] = item(left, at) + item(right, at)
    return made


@expanded
def _as_index(key: Any, _: None) -> Any:
    if not isinstance(key, SEQUENCES):
        return as_array(key) if isinstance(key, np.ndarray) else key
    return from_nested(key, np.int64) if _holds_ints(key) else from_nested(key, None)


@expanded
def _holds_ints(key: Any) -> bool:
    """Judged by the list's kind, since an empty list is a valid index but would become floats."""
    return type(key) is list and static(_is_int, key.items_[0])  # type: ignore[attr-defined]


def _is_int(value: Any) -> bool:
    return all(cls is int or issubclass(cls, np.signedinteger) for cls in classes_of(value))


@wrapping
def _offsets(array: Any, given: Fixed, sorts: Fixed) -> Any:
    """The offsets of the chosen items, with the axes of the index arrays first.

    Also returns the number of those axes, and how many others belong before them.
    """
    keys = map_fields(_as_index, given, None)
    start, picked, shape, strides = _selection(array, keys, sorts)
    made, size = blank(np.int64, as_tuple(tuple, picked.shape_, shape)), product(shape)
    for outer in range(product(picked.shape_)):
        first = picked.data_[outer] + array.offset_ + start
        for at in range(size):
            made.data_[outer * size + at] = first + nth_offset(at, shape, strides) if shape else first
    before = static(_axes_before, sorts, len(array.shape_) - static(_axes_taken, keys))
    return made, len(picked.shape_), before


@expanded
def _reordered(items: Any, count: int, before: int) -> Any:
    return as_tuple(tuple, items[count : count + before], items[:count], items[count + before :])


@expanded
def _with_axes_in_place(array: Any, count: int, before: int) -> Any:
    return view(array, 0, _reordered(array.shape_, count, before), _reordered(array.strides_, count, before))


@wrapping
def _gather(array: Any, keys: Fixed, sorts: Fixed) -> Any:
    offsets, count, before = _offsets(array, keys, sorts)
    made = blank(scalar_of(array), offsets.shape_)
    for at in range(product(made.shape_)):
        made.data_[at] = array.data_[int(offsets.data_[at])]
    return _with_axes_in_place(made, count, before)


def _scatter(value: Any, array: Any, keys: Fixed, sorts: Fixed) -> None:
    offsets, count, before = _offsets(array, keys, sorts)
    if isinstance(value, ITEMS):
        number = cast(scalar_of(array), value, True)
        for at in range(product(offsets.shape_)):
            array.data_[int(offsets.data_[at])] = number
        return
    source = as_array(value, scalar_of(array))
    if len(source.shape_) > len(offsets.shape_):
        hand_over()
    values = blank(scalar_of(array), offsets.shape_)
    transfer(target := _with_axes_in_place(values, count, before), stretched(source, target.shape_))
    for at in range(product(offsets.shape_)):
        array.data_[int(offsets.data_[at])] = values.data_[at]


# Assignment


@wrapping
def _cross(target: Any, source: Any) -> bool:
    """Whether two lines on one buffer share an item, but have it at different indices."""
    for at in range(len(target)):
        distance = target.offset_ + at * target.strides_[0] - source.offset_
        for other in range(len(source)):
            if other != at and other * source.strides_[0] == distance:
                return True
    return False


def assign(value: Any, target: Any) -> None:
    if isinstance(value, ITEMS):
        fill(target, value)
        return
    scalar = scalar_of(target)
    if not isinstance(value, np.ndarray):
        source = from_nested(value, scalar)
        if len(source.shape_) > len(target.shape_):
            hand_over()
    else:
        source = packed_copy(value, scalar)
        _refuse_crossing(target, value)
    transfer(target, stretched(source, target.shape_))


@expanded
def _refuse_crossing(target: Any, source: Any) -> None:
    """Hand over where NumPy assigns between overlapping arrays without copying the source first.

    It does so for two lines that run the same way with different strides.
    """
    if len(target.shape_) == 1 == len(source.shape_) and scalar_of(target) is scalar_of(source):
        one, other = target.strides_[0], source.strides_[0]
        if (
            one != other
            and (one > 0) == (other > 0)
            and target.data_ is source.data_
            and _cross(target, source)
        ):
            hand_over()


@expanded
def get(key: Any, array: Any) -> Any:
    keys = _keys_in(key, len(array.shape_))
    sorts = static(_sorts_of, keys)
    if sorts == _INT * len(array.shape_):
        return array.data_[_offset_of(array, keys)]
    return _gather(array, keys, sorts) if _ARRAY in sorts else _part(array, keys, sorts)


@expanded
def put(key: Any, array: Any, value: Any) -> None:
    writable(array)
    keys = _keys_in(key, len(array.shape_))
    sorts = static(_sorts_of, keys)
    if sorts == _INT * len(array.shape_):
        at = _offset_of(array, keys)
        array.data_[at] = cast(scalar_of(array), value, True)
    elif _ARRAY in sorts:
        split(_scatter, value, array, keys, sorts)
    else:
        split(assign, value, _part(array, keys, sorts))
