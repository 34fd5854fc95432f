"""Products of vectors and matrices, and lengths."""

from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.making import NUMBERS, as_array, on_array, promoted, zero_of
from playout.compiler.runtime.arrays.reducing import along
from playout.compiler.runtime.arrays.scalars import item_size
from playout.compiler.runtime.arrays.sums import added, adds_exactly
from playout.compiler.runtime.arrays.views import (
    blank,
    is_packed,
    is_turned,
    packed_copy,
    scalar_of,
    shaped,
    transposed,
)
from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    expanded,
    hand_over,
    interpreted,
    is_constant,
    numpy_loop,
    rarely_interpreted,
    replaces,
    static,
    word_of,
)

_ODD_LAYOUT = "Only for views that skip items, and for matrices of one row or column."


@expanded
def _address(array: Any, size: int) -> int:
    return word_of(array.data_) + size * array.offset_  # type: ignore[no-any-return]


def _by_numpy(left: Any, right: Any, scalar: Any) -> Any:
    """Call NumPy's own loop, since only BLAS knows the order of its sums and which products it rounds."""
    size, is_row, is_column = static(item_size, scalar), left.ndim == 1, right.ndim == 1
    rows, columns = 1 if is_row else left.shape_[0], 1 if is_column else right.shape_[1]
    made = blank(scalar, (rows, columns))
    steps = as_tuple(
        tuple,
        (0, 0, 0),
        (0 if is_row else size * left.strides_[0], size * left.strides_[-1]),
        (size * right.strides_[0], 0 if is_column else size * right.strides_[1]),
        (0 if is_row else size * columns, 0 if is_column else size),
    )
    addresses = _address(left, size), _address(right, size), _address(made, size)
    numpy_loop(np.matmul, scalar, addresses, (1, rows, right.shape_[0], columns), steps)
    shape = as_tuple(tuple, left.shape_[:-1], right.shape_[1:])
    return shaped(made, shape) if shape else made.data_[0]


@expanded
def _suits_blas(array: Any, original: Any) -> bool:
    """Whether NumPy is sure to pass the array to BLAS without copying it."""
    is_dense = is_packed(array) or (original is np.matmul and is_packed(transposed(array)))
    return is_dense and min(array.shape_) > 1


def _product_of(left: Any, right: Any, original: Any) -> Any:
    """The product of matrices or vectors. `original` is NumPy's own function."""
    if len(left.shape_) > 2 or len(right.shape_) > 2:
        return interpreted(original, left, right)
    if left.shape_[-1] != right.shape_[0]:
        raise ValueError
    scalar = static(promoted, zero_of(scalar_of(left)), zero_of(scalar_of(right)))
    if scalar is None or scalar is np.str_:
        hand_over()
    is_real = issubclass(scalar, np.floating)
    if is_real and _suits_blas(left, original) and _suits_blas(right, original):
        if scalar_of(left) is scalar_of(right):
            return _by_numpy(left, right, scalar)
        if not is_turned(left) and not is_turned(right):
            return _by_numpy(packed_copy(left, scalar), packed_copy(right, scalar), scalar)
    rows, columns = packed_copy(left), packed_copy(transposed(right))
    terms = rows * columns if len(right.shape_) == 1 else rows[..., None, :] * columns
    if is_real and not (_is_coarse(left) and _is_coarse(right) and adds_exactly(terms, scalar)):
        return rarely_interpreted(_ODD_LAYOUT, original, left, right)
    return along(terms, -1, added, scalar)


@expanded
def _is_coarse(array: Any) -> bool:
    """Whether the items have so few binary places that their products are exact too."""
    return adds_exactly(array, np.float64)


@replaces(np.matmul)
@on_array
@expanded
def matmul(a: Any, b: Any, /) -> Any:
    return _product_of(a, as_array(b), np.matmul)


@replaces(np.dot)
@expanded
def dot(a: Any, b: Any) -> Any:
    if isinstance(a, NUMBERS) or isinstance(b, NUMBERS):
        return interpreted(np.dot, a, b)
    return _product_of(as_array(a), as_array(b), np.dot)


@replaces(np.kron)
@on_array
def _kron(a: Any, b: Any) -> Any:
    other = as_array(b)
    if a.ndim != 2 or other.ndim != 2:
        return interpreted(np.kron, a, other)
    if is_turned(a) or is_turned(other):
        hand_over("np.kron of transposed arrays")
    blocks = packed_copy(a)[:, None, :, None] * packed_copy(other)[None, :, None, :]
    return shaped(blocks, (a.shape_[0] * other.shape_[0], a.shape_[1] * other.shape_[1]))


@replaces(np.linalg.norm)
@on_array
def _norm(x: Any, ord: Fixed = None, axis: Fixed = None) -> Any:
    is_of_vectors = type(axis) is int or (axis is None and x.ndim == 1)
    if not is_constant(ord) or not (ord in (None, 1, 2) if is_of_vectors else ord is None and axis is None):
        return interpreted(np.linalg.norm, x, ord, axis)
    real = x if issubclass(scalar_of(x), np.floating) else x.astype(float)
    if ord == 1:
        return abs(real).sum(axis)
    if axis is not None:
        return np.sqrt((real * real).sum(axis))
    if is_turned(real):
        hand_over("the norm of a transposed array")
    items = packed_copy(real).ravel()
    return np.sqrt(_by_numpy(items, items, scalar_of(items)) if len(items) > 1 else (items * items).sum())
