"""Arrays that are made from a shape, or by counting."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.making import (
    ITEMS,
    SEQUENCES,
    as_array,
    on_array,
    promoted,
    scalar_named,
    some_number,
    zero_of,
)
from playout.compiler.runtime.arrays.views import (
    blank,
    blank_like,
    fill,
    packed_copy,
    per_axis,
    product,
    scalar_of,
    stretched,
    transfer,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    cast,
    expanded,
    hand_over,
    interpreted,
    is_constant,
    is_fixed,
    map_fields,
    narrow,
    replaces,
    split,
    static,
)
from playout.native.primitives import wrapping

_MOST_ITEMS = 2.0**31  # they are counted as a float, which cannot overflow
_SIGNED = (int, np.signedinteger)


@expanded
def as_int(number: Any, _: None) -> int:
    return narrow(number)


@expanded
def _int_at(at: int, numbers: Any) -> int:
    return narrow(numbers[at])


@expanded
def _ints_in(given: Any) -> Any:
    if is_fixed(given):
        return map_fields(as_int, given, None)
    if not isinstance(given, (np.ndarray, SEQUENCES)):
        return (narrow(given),)
    if not is_constant(len(given)):
        hand_over("a shape whose number of dimensions is not known")
    return per_axis(_int_at, len(given), given)


@expanded
def ints_in(given: Any) -> Any:
    """One int or several, as a fixed tuple."""
    found = split(_ints_in, given)
    if not is_fixed(found) or not found:
        hand_over("a shape whose number of dimensions is not known")
    return found


@expanded
def _volume(shape: Any) -> float:
    if shape and shape[0] < 0:
        raise ValueError
    return float(shape[0]) * _volume(shape[1:]) if shape else 1.0


@expanded
def shape_from(given: Any) -> Any:
    if _volume(shape := ints_in(given)) > _MOST_ITEMS:
        hand_over()
    return shape


@expanded
def _filled(made: Any, value: Any) -> Any:
    if isinstance(value, ITEMS):
        fill(made, value)
    else:
        transfer(made, stretched(as_array(value), made.shape_))
    return made


@replaces(np.zeros, np.empty)
@expanded
def zeros(shape: Any, dtype: Any = None) -> Any:
    return _filled(blank(scalar := scalar_named(dtype), shape_from(shape)), zero_of(scalar))


@replaces(np.ones)
@expanded
def _ones(shape: Any, dtype: Any = None) -> Any:
    return _filled(blank(scalar_named(dtype), shape_from(shape)), 1)


@expanded
def _full(value: Any, shape: Any, dtype: Any) -> Any:
    return _filled(blank(scalar_named(dtype, static(promoted, some_number(value))), shape), value)


@replaces(np.full)
@expanded
def _full_of(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return split(_full, fill_value, shape_from(shape), dtype)


@replaces(np.full_like)
@on_array
def _full_like(a: Any, fill_value: Any, dtype: Fixed = None) -> Any:
    return _filled(blank_like(a, scalar_named(dtype, scalar_of(a))), fill_value)


@replaces(np.zeros_like, np.empty_like)
@on_array
@expanded
def _zeros_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, zero_of(scalar_named(dtype, scalar_of(a))), dtype)


@replaces(np.ones_like)
@expanded
def _ones_like(a: Any, dtype: Any = None) -> Any:
    return _full_like(a, 1, dtype)


@replaces(np.eye)
def _eye(N: Fixed, M: Fixed = None, k: Any = 0, dtype: Fixed = None) -> Any:
    made = zeros((N, N if M is None else M), dtype)
    for at in range(max(-k, 0), min(made.shape_[0], made.shape_[1] - k)):
        made[at, at + k] = 1
    return made


@replaces(np.identity)
@expanded
def _identity(n: Any, dtype: Any = None) -> Any:
    return _eye(n, None, 0, dtype)


@wrapping
def counted(start: int, count: Fixed, step: int) -> Any:
    made = blank(np.int64, (count,))
    for at in range(product(made.shape_)):
        made.data_[at] = cast(np.int64, start + at * step)
    return made


@replaces(np.arange)
@expanded
def _arange(first: Any, /, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    start, end = (0, first) if stop is None else (first, stop)
    if not isinstance(step, int) or not isinstance(start, _SIGNED) or not isinstance(end, _SIGNED):
        return interpreted(np.arange, start, end, step, dtype)
    if step == 0:
        hand_over()
    made = counted(narrow(start), len(range(start, end, step)), narrow(step))
    if dtype is None or (scalar := scalar_named(dtype)) is np.int64:
        return made
    if scalar is np.bool:
        hand_over("np.arange of bools")
    if len(made) and (cast(scalar, made[0]) != made[0] or cast(scalar, made[-1]) != made[-1]):
        hand_over()
    return packed_copy(made, scalar)
