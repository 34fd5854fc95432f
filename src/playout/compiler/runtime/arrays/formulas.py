"""Functions that are short formulas over whole arrays."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.elementwise import class_of
from playout.compiler.runtime.arrays.making import NUMBERS, as_array, on_array, promoted
from playout.compiler.runtime.arrays.views import are_equal, axis_of, item, line, scalar_of, section
from playout.compiler.runtime.primitives import (
    Fixed,
    cast,
    expanded,
    hand_over,
    interpreted,
    is_constant,
    replaces,
    static,
)

_MOST_DECIMALS = 15


@replaces(np.clip)
@expanded
def clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    value = cast(static(promoted, a), a, True) if isinstance(a, NUMBERS) else as_array(a)
    _refuse_beyond(a_min, class_of(value))
    _refuse_beyond(a_max, class_of(value))
    if a_min is None:
        return +value if a_max is None else np.minimum(value, a_max)
    return np.maximum(value, a_min) if a_max is None else np.minimum(np.maximum(value, a_min), a_max)


@expanded
def _refuse_beyond(limit: Any, scalar: Any) -> None:
    """Hand over for a limit that the type cannot hold: `np.clip` accepts it, but `np.minimum` raises."""
    if type(limit) is int and issubclass(scalar, np.integer) and cast(scalar, limit) != limit:
        hand_over()


@replaces(np.round, np.around)
@expanded
def rounded(a: Any, decimals: Fixed = 0) -> Any:
    scalar = class_of(a)
    if is_constant(decimals) and type(decimals) is int:
        if decimals == 0 and issubclass(scalar, (float, np.floating)):
            return np.rint(a)
        if 0 < decimals <= _MOST_DECIMALS and issubclass(scalar, float):
            scaled = a * float(10**decimals)
            if np.isinf(scaled).any() if isinstance(a, np.ndarray) else np.isinf(scaled):
                hand_over()
            return np.rint(scaled) / float(10**decimals)
    return interpreted(np.round, a, decimals)


@replaces(np.outer)
@on_array
def _outer(a: Any, b: Any) -> Any:
    return line(a)[:, None] * line(as_array(b))


@replaces(np.diff)
@on_array
def _diff(a: Any, *, axis: Fixed = -1) -> Any:
    at = axis_of(axis, len(a.shape_))
    length = max(a.shape_[at] - 1, 0)
    later, earlier = section(a, at, 1, length), section(a, at, 0, length)
    return later != earlier if scalar_of(a) is np.bool else later - earlier


@replaces(np.array_equal)
@on_array
def _array_equal(a1: Any, a2: Any) -> bool:
    other = as_array(a2)
    if not are_equal(a1.shape_, other.shape_):
        return False
    left, right = line(a1), line(other)
    for at in range(len(left)):  # noqa: SIM110
        if item(left, at) != item(right, at):
            return False
    return True
