"""NumPy's functions that are written with its others. The interpreter takes their unusual arguments."""

import operator
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.filling import ints_in
from playout.compiler.runtime.arrays.making import ITEMS, NUMBERS, SEQUENCES, as_array, at_least_1d, on_array
from playout.compiler.runtime.arrays.views import (
    axis_of,
    blank,
    inlined,
    is_packed,
    is_turned,
    item,
    packed_copy,
    per_axis,
    product,
    scalar_of,
    view,
    without,
)
from playout.compiler.runtime.contexts import Suppressing
from playout.compiler.runtime.primitives import (
    Fixed,
    cast,
    expanded,
    group,
    hand_over,
    implements,
    interpreted,
    is_constant,
    is_fixed,
    replaces,
    split,
    static,
    values_of,
    word_of,
)

_INTS = (int, np.integer)
_REDUCTIONS = {np.logical_and: np.all, np.logical_or: np.any, np.maximum: np.max, np.minimum: np.min}
_REDUCE = np.ufunc.reduce  # in compiled code, that expression would give our own method
_BITWISE = (np.bitwise_and, np.bitwise_or, np.bitwise_xor)


# Questions


@replaces(np.isscalar)
@expanded
def _isscalar(element: Any) -> Any:
    if isinstance(element, (ITEMS, complex)):
        return isinstance(element, (np.generic, int, float, complex)) or type(element) in (str, bytes)
    is_known = element is None or isinstance(element, (np.ndarray, SEQUENCES, dict, set))
    return False if is_known else interpreted(np.isscalar, element)


@replaces(np.ndim)
@expanded
def _ndim(a: Any) -> Any:
    return 0 if isinstance(a, ITEMS) else as_array(a).ndim


def _on_one_buffer(function: Any) -> None:
    @replaces(function)
    @expanded
    def ask(a: Any, b: Any, /) -> Any:
        if hasattr(a, "strides_") and hasattr(b, "strides_") and word_of(a.data_) != word_of(b.data_):
            return False
        return interpreted(function, a, b)


for _function in (np.shares_memory, np.may_share_memory):
    _on_one_buffer(_function)


@expanded
def _as_floats(value: Any) -> Any:
    if type(value) is int or type(value) is float:
        return float(value)
    return (value if isinstance(value, NUMBERS) else as_array(value)) * 1.0


@replaces(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08) -> Any:
    one, other = a if isinstance(a, NUMBERS) else as_array(a), split(_as_floats, b)
    return ((abs(one - other) <= atol + rtol * abs(other)) & np.isfinite(other)) | (one == other)


@replaces(np.allclose)
@expanded
def _allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08) -> bool:
    return bool(_isclose(a, b, rtol, atol).all())


@replaces(np.searchsorted)
@on_array
def searchsorted(a: Any, v: Any, side: Fixed = "left") -> Any:
    if len(a.shape_) != 1 or not isinstance(v, NUMBERS) or v != v or side not in ("left", "right"):
        return interpreted(np.searchsorted, a, v, side)
    # A Python number counts as an array of its own type here.
    low, high, wanted = 0, len(a), as_array((v,))[0]
    while low < high:
        middle = (low + high) >> 1
        if item(a, middle) < wanted if side == "left" else item(a, middle) <= wanted:
            low = middle + 1
        else:
            high = middle
    return np.intp(low)


@expanded
def _flat_index(index: Any, shape: Any) -> Any:
    if not shape:
        return 0
    if not isinstance(index[-1], _INTS):
        hand_over("np.ravel_multi_index of other things than ints")
    if not 0 <= index[-1] < shape[-1]:
        raise ValueError
    return _flat_index(index[:-1], shape[:-1]) * int(shape[-1]) + int(index[-1])


@replaces(np.ravel_multi_index)
def _ravel_multi_index(multi_index: Any, dims: Fixed) -> Any:
    if is_fixed(dims) and len(multi_index) == len(dims) and isinstance(multi_index[0], _INTS):
        return np.intp(_flat_index(multi_index, dims))
    return interpreted(np.ravel_multi_index, multi_index, dims)


# Shapes


@expanded
def _with_dimensions(array: Any, count: int) -> Any:
    return array if len(array.shape_) >= count else _with_dimensions(array[None], count)


@replaces(np.atleast_2d)
@expanded
def _atleast_2d(a: Any, /) -> Any:
    return _with_dimensions(at_least_1d(a), 2)


@replaces(np.ascontiguousarray)
@on_array
def _ascontiguousarray(a: Any, dtype: Fixed = None) -> Any:
    array: Any = np.asarray(a, dtype)
    return array if is_packed(array) else packed_copy(array)


@expanded
def _squeezed(array: Any, axis: int) -> Any:
    return view(array, array.offset_, without(array.shape_, axis), without(array.strides_, axis))


@expanded
def _squeezed_from(array: Any, axis: int) -> Any:
    if axis == len(array.shape_):
        return array
    if not is_constant(array.shape_[axis]) or array.shape_ == (1,):
        return interpreted(np.squeeze, array)
    is_single = array.shape_[axis] == 1
    return _squeezed_from(_squeezed(array, axis), axis) if is_single else _squeezed_from(array, axis + 1)


@replaces(np.squeeze)
@on_array
def squeeze(a: Any, axis: Fixed = None) -> Any:
    if axis is None:
        return _squeezed_from(a, 0)
    if type(axis) is not int or len(a.shape_) == 1 or a.shape_[axis] != 1:
        return interpreted(np.squeeze, a, axis)
    return _squeezed(a, axis_of(axis, len(a.shape_)))


def _order_after_move(count: int, source: int, destination: int) -> tuple[int, ...]:
    order = [axis for axis in range(count) if axis != source]
    return (*order[:destination], source, *order[destination:])


@replaces(np.moveaxis)
@on_array
def _moveaxis(a: Any, source: Fixed, destination: Fixed) -> Any:
    if not (type(source) is int is type(destination) and is_constant(source) and is_constant(destination)):
        return interpreted(np.moveaxis, a, source, destination)
    count = len(a.shape_)
    return np.transpose(
        a, static(_order_after_move, count, axis_of(source, count), axis_of(destination, count))
    )


# New arrays


@expanded
def _tiled_length(axis: int, given: Any) -> Any:
    shape, times = given
    own = axis + len(times) - len(shape)
    return shape[axis] * times[own] if own >= 0 else shape[axis]


@inlined
def _tiled_offset(at: int, shape: Any, array: Any, axis: int) -> Any:
    offset = at % shape[axis] % array.shape_[axis] * array.strides_[axis]
    return offset + _tiled_offset(at // shape[axis], shape, array, axis - 1) if axis else offset


@replaces(np.tile)
@on_array
def _tile(a: Any, reps: Fixed) -> Any:
    if not (isinstance(reps, _INTS) or is_fixed(reps)) or is_turned(a):
        return interpreted(np.tile, a, reps)
    times = ints_in(reps)
    if min(times) < 0:
        raise ValueError
    array = _with_dimensions(a, len(times))
    shape = per_axis(_tiled_length, len(array.shape_), (array.shape_, times))
    made = blank(scalar_of(array), shape)
    for at in range(product(shape)):
        made.data_[at] = array.data_[array.offset_ + _tiled_offset(at, shape, array, len(shape) - 1)]
    return made


@replaces(np.insert)
@on_array
def _insert(arr: Any, obj: Any, values: Any, axis: Fixed = None) -> Any:
    is_plain = isinstance(obj, _INTS) and not isinstance(obj, bool) and isinstance(values, NUMBERS)
    if not is_plain or axis is not None:
        return interpreted(np.insert, arr, obj, values, axis)
    items = arr.ravel()
    if not -len(items) <= obj <= len(items):
        raise IndexError
    return np.concatenate((items[:obj], np.array((values,), scalar_of(arr)), items[obj:]))


def _triangle(function: Any, is_upper: bool) -> None:
    @replaces(function)
    @on_array
    def cut(m: Any, k: Any = 0) -> Any:
        if len(m.shape_) != 2 or is_turned(m) or not issubclass(scalar_of(m), NUMBERS):
            return interpreted(function, m, k)
        made = packed_copy(m)
        for row in range(m.shape_[0]):
            for column in range(m.shape_[1]):
                if column - row < k if is_upper else column - row > k:
                    made[row, column] = 0
        return made


_triangle(np.triu, True)
_triangle(np.tril, False)


@replaces(np.convolve)
@on_array
def _convolve(a: Any, v: Any, mode: Fixed = "full") -> Any:
    """Only ints are done here. The last bits of a sum of floats depend on NumPy's order of adding."""
    other = as_array(v)
    scalar = type(cast(scalar_of(a), 0) * cast(scalar_of(other), 0))
    is_plain = len(a.shape_) == 1 == len(other.shape_) and issubclass(scalar, np.integer)
    if not is_plain or mode not in ("full", "same", "valid"):
        return interpreted(np.convolve, a, v, mode)
    short, long = min(len(a), len(other)), max(len(a), len(other))
    if not short:
        raise ValueError
    made: Any = np.zeros(long + short - 1, scalar)
    for at in range(len(a)):
        for step in range(len(other)):
            made[at + step] += item(a, at) * item(other, step)
    if mode == "full":
        return made
    start, length = ((short - 1) // 2, long) if mode == "same" else (short - 1, long - short + 1)
    return made[start : start + length].copy()


@replaces(np.unpackbits)
@on_array
def _unpackbits(a: Any, /) -> Any:
    if scalar_of(a) is not np.uint8:
        raise TypeError
    made = blank(np.uint8, (8 * a.size,))
    for at, byte in enumerate(a.flat):
        for bit in range(8):
            made[8 * at + bit] = int(byte) >> (7 - bit) & 1
    return made


@replaces(np.copyto)
@expanded
def _copyto(dst: Any, src: Any) -> None:
    if isinstance(dst, np.ndarray) and isinstance(src, np.ndarray) and scalar_of(dst) is scalar_of(src):
        dst[...] = src
    else:
        interpreted(np.copyto, dst, src)


# Others


@implements(np.ufunc)
class Ufunc:
    @expanded
    def reduce(self: Any, array: Any, axis: Any = 0, **options: Any) -> Any:
        if not options and static(operator.contains, _REDUCTIONS, self):
            return static(operator.getitem, _REDUCTIONS, self)(array, axis=axis)
        if not options and self is np.add:
            return np.sum(array, axis=axis)
        if not options and static(operator.contains, _BITWISE, self) and axis == 0:
            return _reduce_bits(self, as_array(array))
        return interpreted(_REDUCE, self, array, axis, **options)


def _reduce_bits(ufunc: Any, array: Any) -> Any:
    if len(array.shape_) > 1 or not len(array):
        return interpreted(_REDUCE, ufunc, array)
    total = array[0]
    for at in range(1, len(array)):
        total = ufunc(total, array[at])
    return total


@replaces(np.errstate)
@expanded
def _errstate(**settings: Any) -> Any:
    """Compiled arithmetic never warns, so there is nothing to silence."""
    for setting in values_of(settings):
        if setting != "ignore":
            hand_over("an np.errstate that does more than ignore")
    return group(Suppressing, classes_=(), result_=None)
