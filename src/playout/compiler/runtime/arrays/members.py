"""The methods and attributes of arrays, scalars and dtypes."""

import operator
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays import (  # noqa: F401
    arranging,
    composed,
    elementwise,
    formulas,
    indexing,
    joining,
    products,
    reducing,
    searching,
    sums,
)
from playout.compiler.runtime.arrays.flat import flat_of
from playout.compiler.runtime.arrays.making import NUMBERS, SCALARS, on_array, scalar_named
from playout.compiler.runtime.arrays.scalars import dtype_of, item_size
from playout.compiler.runtime.arrays.views import (
    copy_like,
    fill,
    inlined,
    item,
    line,
    packed_copy,
    product,
    row,
    rows_of,
    scalar_of,
    shaped,
    transfer,
    transposed,
    writable,
)
from playout.compiler.runtime.byte_strings import of_text
from playout.compiler.runtime.primitives import (
    c_math,
    cast,
    expanded,
    hand_over,
    implements,
    interpreted,
    is_constant,
    is_derived,
    is_opaque,
    replaces,
    split,
    static,
    word_of,
)
from playout.compiler.runtime.text import character, draft, finished
from playout.compiler.runtime.tuples import any_length
from playout.native.primitives import wrapping
from playout.native.structs import ints_at

_LONGEST_FIXED = 4  # items of an array that becomes a fixed tuple


def _to_list(array: Any) -> Any:
    if len(array.shape_) == 1:
        return [number.item() for number in array]
    return [_to_list(inner) for inner in array]


@wrapping
def _to_bytes(array: Any) -> Any:
    items, size = line(array), static(item_size, scalar_of(array))
    codes = ints_at(address := draft(len(items) * size))
    for at in range(len(items)):
        word = word_of(item(items, at))
        for place in range(size):
            codes[1 + at * size + place] = word >> (8 * place) & 255
    return of_text(finished(address))


@implements(np.ndarray)
class Array:
    data_: Any  # the buffer, which views share
    room_: int  # the buffer's length in items; see `views.read_only` for a negative one
    offset_: int  # the index of the first item in the buffer
    shape_: Any
    strides_: Any

    __hash__ = None  # type: ignore[assignment]
    __contains__ = searching.has
    __matmul__, dot = products.matmul, products.dot
    sum, prod, mean, cumsum = sums.total, sums.prod, sums.mean, sums.cumsum
    var, std = sums.variance, sums.deviation
    any, all, min, max = reducing.any_of, reducing.all_of, reducing.smallest, reducing.largest
    argmin, argmax, argsort, nonzero = reducing.argmin, reducing.argmax, searching.argsort, searching.nonzero
    take, searchsorted, squeeze = searching.take, composed.searchsorted, composed.squeeze
    ravel, swapaxes, repeat = arranging.ravel, arranging.swapaxes, arranging.repeat
    diagonal, trace, round = arranging.diagonal, arranging.trace, formulas.rounded
    T, flat = property(transposed), property(flat_of)
    tolist, tobytes = _to_list, _to_bytes

    @property
    @expanded
    def shape(self) -> Any:
        return self.shape_

    @property
    @expanded
    def ndim(self) -> int:
        return len(self.shape_)

    @property
    @expanded
    def size(self) -> Any:
        return product(self.shape_)

    @property
    @expanded
    def dtype(self) -> Any:
        return static(dtype_of, scalar_of(self))

    @property
    @expanded
    def itemsize(self) -> Any:
        return static(item_size, scalar_of(self))

    @property
    @expanded
    def nbytes(self) -> Any:
        return self.size * self.itemsize

    @expanded
    def __len__(self) -> Any:
        return self.shape_[0]

    @expanded
    def __getitem__(self, key: Any) -> Any:
        return split(indexing.get, key, self)

    @expanded
    def __setitem__(self, key: Any, value: Any) -> None:
        split(indexing.put, key, self, value)

    @expanded
    def start_(self) -> int:
        return 0

    @expanded
    def more_(self, cursor: int) -> Any:
        return cursor < self.shape_[0]

    @inlined
    def take_(self, cursor: int) -> tuple[Any, int]:
        return row(self, cursor), cursor + 1

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def as_tuple_(self) -> Any:
        """A short array gives a fixed tuple, so that a point on a board stays off the heap."""
        length = self.shape_[0]
        return (
            rows_of(self, length)
            if is_constant(length) and length <= _LONGEST_FIXED
            else any_length(list(self))
        )

    @expanded
    def __bool__(self) -> bool:
        if product(self.shape_) != 1:
            hand_over()
        return bool(self.data_[self.offset_])

    @expanded
    def __rmatmul__(self, other: Any) -> Any:
        return products.matmul(other, self)

    @expanded
    def item(self, *index: Any) -> Any:
        if index:
            key = index[0] if len(index) == 1 else index
            return (self.flat[key] if isinstance(key, NUMBERS) else self[key]).item()
        if product(self.shape_) != 1:
            raise ValueError
        return self.data_[self.offset_].item()

    @expanded
    def copy(self) -> Any:
        return packed_copy(self)

    @expanded
    def __copy__(self) -> Any:
        return copy_like(self, self, scalar_of(self))

    @expanded
    def astype(self, dtype: Any, *, copy: Any = True) -> Any:
        scalar = scalar_named(dtype)
        return self if scalar is scalar_of(self) and not copy else copy_like(self, self, scalar)

    @expanded
    def fill(self, value: Any) -> None:
        fill(writable(self), value)

    @expanded
    def setflags(self, *_: Any, **__: Any) -> None:
        hand_over("setflags()")

    @expanded
    def flatten(self) -> Any:
        return shaped(packed_copy(self), (product(self.shape_),))

    @expanded
    def reshape(self, *shape: Any) -> Any:
        return arranging.reshape(self, shape[0] if len(shape) == 1 else shape)

    @expanded
    def transpose(self, *axes: Any) -> Any:
        return arranging.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    @expanded
    def clip(self, min: Any = None, max: Any = None) -> Any:
        return formulas.clip(self, min, max)

    @expanded
    def sort(self, axis: Any = -1, kind: Any = None) -> None:
        transfer(writable(self), searching.sort(self, axis.__index__(), kind))


for _name, _ufunc in (elementwise.ARITHMETIC | elementwise.COMPARISONS | elementwise.UNARY).items():
    _original = getattr(operator, f"__{_name}__")
    setattr(Array, f"__{_name}__", _method := elementwise.function_for(_ufunc, _original))
    if _name in elementwise.ARITHMETIC:
        setattr(Array, f"__r{_name}__", elementwise.function_for(_ufunc, _original, mirrored=True))
        setattr(Array, f"__i{_name}__", elementwise.in_place(_method))


@replaces(np.shape)
@on_array
@expanded
def _shape(a: Any) -> Any:
    return a.shape_


@replaces(np.size)
@on_array
@expanded
def _size(a: Any) -> Any:
    return product(a.shape_)


@implements(*SCALARS)
class Scalar:
    shape, ndim, size = (), 0, 1

    @property
    @expanded
    def dtype(self) -> Any:
        return static(np.dtype, type(self))

    @expanded
    def item(self: Any) -> Any:
        if isinstance(self, np.bool):
            return bool(self)
        return float(self) if isinstance(self, np.floating) else int(self)

    tolist = item

    @expanded
    def astype(self, dtype: Any) -> Any:
        return cast(scalar_named(dtype), self)

    @expanded
    def copy(self) -> Any:
        return self

    min = max = copy

    @expanded
    def any(self) -> Any:
        return cast(np.bool, self)

    all = any

    @expanded
    def sum(self: Any) -> Any:
        return np.sum(self)


@implements(*[cls for cls in SCALARS if issubclass(cls, np.integer)])
class Integer(Scalar):
    @expanded
    def __index__(self: Any) -> int:
        return int(self)

    @expanded
    def __round__(self: Any, digits: Any = None) -> Any:
        return int(self) if digits is None else interpreted(round, self, digits)

    @expanded
    def bit_count(self: Any) -> int:
        return int(self).bit_count()


@implements(np.float32, np.float64)
class Floating(Scalar):
    @expanded
    def __round__(self: Any, digits: Any = None) -> Any:
        return int(c_math("roundeven", self)) if digits is None else formulas.rounded(self, digits)

    @expanded
    def is_integer(self: Any) -> bool:
        return float(self).is_integer()


@implements(np.str_, np.bytes_)
class Letter:
    """An item of an array of text or of bytes. For everything but `item`, it acts as a str or as bytes."""

    @expanded
    def item(self) -> Any:
        if is_opaque(self):
            return interpreted(np.generic.item, self)
        if is_derived(self):
            return self._value_
        text = character(code) if (code := word_of(self)) else ""
        return of_text(text) if isinstance(self, bytes) else text

    _value_ = property(item)


@implements(type(np.s_))
class IndexExpression:
    maketuple: bool

    @expanded
    def __getitem__(self, key: Any) -> Any:
        return (key,) if self.maketuple and not isinstance(key, tuple) else key


@implements(*[type(np.dtype(cls)) for cls in SCALARS])
class DataType:
    @expanded
    def __eq__(self, other: object) -> Any:
        return (
            static(operator.eq, self, other) if is_constant(other) else interpreted(operator.eq, self, other)
        )


def _known_while_compiling(function: Any) -> None:
    @replaces(function)
    @expanded
    def call(dtype: Any, /) -> Any:
        if issubclass(scalar := scalar_named(dtype), np.character):
            hand_over("a dtype of text")
        return static(function, scalar)


for _function in (np.dtype, np.iinfo, np.finfo):
    _known_while_compiling(_function)
