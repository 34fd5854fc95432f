"""Arrays that are made from other arrays and from nested lists, and the types of their items."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.scalars import item_class, scalar_class
from playout.compiler.runtime.arrays.views import (
    are_equal,
    blank,
    converted,
    copy_like,
    inlined,
    item,
    line,
    scalar_of,
)
from playout.compiler.runtime.primitives import (
    as_tuple,
    cast,
    changing,
    expanded,
    hand_over,
    interpreted,
    is_constant,
    is_fixed,
    replaces,
    split,
    static,
)

NUMBERS = (int, float, np.number, np.bool)
ITEMS = (*NUMBERS, str, bytes)
SEQUENCES = (list, tuple, range)
_MOST_DIMENSIONS = 8


def is_kind(argument: Any) -> bool:
    """Whether `static` has given a kind in place of a value that is no constant."""
    return type(argument).__module__ == "playout.compiler.infer.kinds"


def classes_of(value: Any) -> list[Any]:
    """The classes that an argument of `static` may have, whether it is a constant or a kind."""
    return [member.python for member in value.members] if is_kind(value) else [type(value)]


def _scalar_named(dtype: Any) -> Any:
    try:
        found = None if is_kind(dtype) else np.dtype(dtype)
    except TypeError:
        return None
    return None if found is None else item_class(found)


@expanded
def scalar_named(dtype: Any, default: Any = np.float64) -> Any:
    scalar = default if dtype is None else static(_scalar_named, dtype)
    if scalar is None:
        hand_over("an array of this dtype")
    return scalar


def _scalar_for(cls: Any) -> Any:
    if cls in (str, np.str_):
        return np.str_
    if issubclass(cls, np.generic):
        return scalar_class(cls)
    plain = next((base for base in (bool, int, float) if issubclass(cls, base)), None)
    return plain and np.dtype(plain).type


def promoted(*numbers: Any) -> Any:
    """The type of an array that holds them all, or None."""
    scalars = [_scalar_for(cls) for number in numbers for cls in classes_of(number)]
    if np.str_ in scalars:
        return np.str_ if len({*scalars}) == 1 else None
    return np.result_type(*scalars).type if all(scalars) else None


@expanded
def zero_of(scalar: Any) -> Any:
    return cast(scalar, "" if scalar is np.str_ else b"" if scalar is np.bytes_ else 0)


def is_mixed(value: Any) -> bool:
    return len(classes_of(value)) > 1


@expanded
def _nested_shape(value: Any, depth: int) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape_  # type: ignore[attr-defined]
    if isinstance(value, ITEMS):
        return ()
    if not isinstance(value, SEQUENCES) or depth == _MOST_DIMENSIONS:
        hand_over("an array of other things than numbers or letters")
    if is_constant(len(value)) and not value:
        return (0,)
    inner = split(_nested_shape, value[0], depth + 1) if value else _shape_in_empty(value, depth)
    return as_tuple(tuple, (len(value),), inner)


@expanded
def _shape_in_empty(value: Any, depth: int) -> Any:
    if depth or not _holds_numbers(value):
        hand_over("an array made from an empty list")
    return ()


@expanded
def _holds_numbers(value: Any) -> bool:
    return static(promoted, _kind_of_items(value)) is not None


@expanded
def _kind_of_items(value: Any) -> Any:
    """A stand-in with the kind of the items. Its value is never read, so the sequence may be empty."""
    if isinstance(value, range):
        return changing(0)
    return value[changing(0)] if is_fixed(value) else value.items_[0]


@expanded
def some_number(value: Any) -> Any:
    """A stand-in whose kind covers all the numbers in a nested sequence."""
    if isinstance(value, np.ndarray):
        return zero_of(scalar_of(value))
    if not isinstance(value, SEQUENCES):
        return changing(value)
    if is_constant(len(value)) and not value:
        return changing(0.0)
    return _kind_of_items(value) if _holds_numbers(value) else split(some_number, _kind_of_items(value))


@inlined
def _pour(value: Any, made: Any, to: int, axis: int) -> bool:
    """Copy nested sequences into the array, and say whether any number had the array's own type."""
    if axis == len(made.shape_):
        return _put(value, made, to)
    if isinstance(value, np.ndarray):
        if not are_equal(value.shape, made.shape_[axis:]):
            hand_over()
        items = line(value)
        for at in range(len(items)):
            made.data_[to + at] = converted(scalar_of(made), item(items, at))
        return scalar_of(value) is scalar_of(made)
    if not isinstance(value, SEQUENCES) or len(value) != made.shape_[axis]:
        hand_over()
    is_needed = False
    for inner in value:
        is_needed |= split(_pour, inner, made, to, axis + 1)
        to += made.strides_[axis]
    return is_needed


@expanded
def _put(number: Any, made: Any, to: int) -> bool:
    made.data_[to] = cast(scalar_of(made), number, True)
    return static(promoted, number) is scalar_of(made)


def from_nested(value: Any, scalar: Any) -> Any:
    shape = _nested_shape(value, 0)
    if not is_fixed(shape):
        hand_over("an array made from lists of several depths")
    if not shape:
        hand_over("an array with no dimensions")
    if scalar is not None:
        _pour(value, made := blank(scalar, shape), 0, 0)
        return made
    number = some_number(value)
    made = blank(scalar_named(static(promoted, number), None), shape)
    if not _pour(value, made, 0, 0) and static(is_mixed, number):
        hand_over("an array whose dtype depends on the items of a list")
    if scalar_of(made) is not np.float64 and not shape[0]:
        hand_over("an array made from an empty list")
    return made


@expanded
def _as_array(value: Any, scalar: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return from_nested(value, scalar)
    return value if scalar is None or scalar is scalar_of(value) else copy_like(value, value, scalar)


@expanded
def as_array(value: Any, scalar: Any = None) -> Any:
    """As `np.asarray`. It hands over unless the dtype and dimensions are known while compiling."""
    array = split(_as_array, value, scalar)
    if static(is_mixed, array):
        hand_over("a value that may be one of several sorts of array")
    return array


@replaces(np.atleast_1d)
@expanded
def at_least_1d(a: Any, /) -> Any:
    """An array, in which a plain number becomes the only item."""
    return as_array((a,) if isinstance(a, NUMBERS) else a)


@expanded
def _call_on(value: Any, function: Any, rest: Any, options: Any) -> Any:
    return function(_as_array(value, None), *rest, **options)


def on_array(function: Callable[..., Any]) -> Callable[..., Any]:
    """The first argument is turned into an array, and the function is compiled for each kind of them."""

    @expanded
    @functools.wraps(function)
    def call(a: Any, *rest: Any, **options: Any) -> Any:
        return split(_call_on, a, function, rest, options)

    return call


@expanded
def _make_array(value: Any, dtype: Any, copies: Any) -> Any:
    scalar = None if dtype is None else scalar_named(dtype)
    if isinstance(value, np.ndarray) and copies:
        return copy_like(value, value, scalar_of(value) if scalar is None else scalar)
    return _as_array(value, scalar)


@replaces(np.array)
@expanded
def _array(object: Any, dtype: Any = None, *, copy: Any = True) -> Any:
    if copy is not None and not copy:
        hand_over("np.array(copy=False)")
    return split(_make_array, object, dtype, copy)


@replaces(np.asarray, np.asanyarray)
@expanded
def _asarray(a: Any, dtype: Any = None) -> Any:
    return split(_make_array, a, dtype, False)


@replaces(np.copy)
@expanded
def _copy(a: Any) -> Any:
    return split(_make_array, a, None, True)


@replaces(np.fromiter)
@expanded
def _fromiter(iter: Any, dtype: Any, count: Any = -1) -> Any:
    items = list(iter if count < 0 else itertools.islice(iter, count))
    if len(items) < count:
        raise ValueError
    return from_nested(items, scalar_named(dtype))


def _constructor(scalar: Any) -> Callable[..., Any]:
    @expanded
    def convert(value: Any) -> Any:
        if isinstance(value, (np.ndarray, SEQUENCES)):
            return _as_array(value, scalar)
        if not isinstance(value, NUMBERS):
            return interpreted(scalar, value)
        return cast(scalar, value, not isinstance(value, np.generic))

    @expanded
    def construct(value: Any = 0, /) -> Any:
        return split(convert, value)

    return construct


SCALARS = [cls for cls in dict.fromkeys(np.sctypeDict.values()) if scalar_class(cls)]
for _scalar in SCALARS:
    replaces(_scalar)(_constructor(scalar_class(_scalar)))
