"""Going through all the items of an array, row after row."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.indexing import checked_place, nth_offset
from playout.compiler.runtime.arrays.making import NUMBERS, as_array
from playout.compiler.runtime.arrays.views import (
    inlined,
    is_packed,
    line,
    packed_copy,
    product,
    scalar_of,
    writable,
)
from playout.compiler.runtime.primitives import (
    as_tuple,
    cast,
    expanded,
    group,
    hand_over,
    is_constant,
    is_fixed,
    replaces,
)


@inlined
def flat_offset(array: Any, at: int) -> Any:
    is_plain = is_packed(array)
    return array.offset_ + (
        at if is_constant(is_plain) and is_plain else nth_offset(at, array.shape_, array.strides_)
    )


class Flat:
    """What `array.flat` gives."""

    source: Any

    @expanded
    def __len__(self) -> Any:
        return product(self.source.shape_)

    @expanded
    def start_(self) -> int:
        return 0

    @expanded
    def more_(self, cursor: int) -> bool:
        return cursor < len(self)

    @inlined
    def take_(self, cursor: int) -> tuple[Any, int]:
        return self.source.data_[flat_offset(self.source, cursor)], cursor + 1

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, NUMBERS):
            return self.source.data_[flat_offset(self.source, checked_place(key, len(self)))]
        return packed_copy(line(self.source)[key])

    @expanded
    def __setitem__(self, key: Any, value: Any) -> None:
        at = flat_offset(writable(self.source), checked_place(key, len(self)))
        self.source.data_[at] = cast(scalar_of(self.source), value, True)

    def __eq__(self, other: object) -> Any:
        return line(self.source) == other

    def __ne__(self, other: object) -> Any:
        return line(self.source) != other


@expanded
def flat_of(array: Any) -> Any:
    return group(Flat, (scalar_of(array), len(array.shape_)), source=array)


@replaces(np.ndindex)
@expanded
def _ndindex(*shape: Any) -> Any:
    return _indices(shape[0] if len(shape) == 1 and is_fixed(shape[0]) else shape)


def _indices(shape: Any) -> Any:
    if not is_fixed(shape) or min(shape) < 0:
        hand_over("np.ndindex with these arguments")
    for at in range(product(shape)):
        yield unravelled(at, shape)


@replaces(np.ndenumerate)
@expanded
def _ndenumerate(arr: Any) -> Any:
    array = as_array(arr)
    return zip(_indices(array.shape_), flat_of(array), strict=False)


@expanded
def unravelled(at: Any, shape: Any) -> Any:
    return (
        (at,)
        if len(shape) == 1
        else as_tuple(tuple, unravelled(at // shape[-1], shape[:-1]), (at % shape[-1],))
    )
