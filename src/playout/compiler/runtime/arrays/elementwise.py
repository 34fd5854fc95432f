"""Operators and ufuncs. Each applies the arithmetic of NumPy's scalars to every item.

Functions such as `exp` call NumPy's own machine code, since its last bit may differ from that of C's.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from playout.compiler.runtime.arrays.making import ITEMS, SEQUENCES, as_array, from_nested, promoted
from playout.compiler.runtime.arrays.scalars import item_size, scalar_class
from playout.compiler.runtime.arrays.views import (
    are_equal,
    blank,
    common_shape,
    is_turned,
    item,
    laid_like,
    line,
    product,
    scalar_of,
    stretched,
    transfer,
    writable,
)
from playout.compiler.runtime.primitives import (
    c_math,
    cast,
    expanded,
    hand_over,
    interpreted,
    is_constant,
    new_buffer,
    numpy_loop,
    replaces,
    split,
    static,
    word_of,
)

# The distance in items between the operands of a NumPy loop. Closer ones may get other code, and other bits.
_APART = 20
_TRANSCENDENTAL = (
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "cbrt", "hypot"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "sinh", "cosh", "tanh"),
    *("deg2rad", "rad2deg", "radians", "degrees"),
)
_OPERANDS = (np.ndarray, ITEMS, SEQUENCES)


@expanded
def larger(left: Any, right: Any) -> Any:
    return left if left > right or left != left else right


@expanded
def smaller(left: Any, right: Any) -> Any:
    return left if left < right or left != left else right


@expanded
def _sign(number: Any) -> Any:
    return number if number != number else cast(type(number), int(number > 0) - int(number < 0))


def _of_c(name: str) -> Callable[[Any], Any]:
    @expanded
    def compute(number: Any) -> Any:
        return c_math(name, float(number)) if isinstance(number, np.floating) else number

    return compute


def _of_numpy(ufunc: Any) -> Callable[..., Any]:
    def compute(*numbers: Any) -> Any:
        scalar = type(numbers[0])
        size, room = static(item_size, scalar), new_buffer(3 * _APART, scalar)
        room[0], room[_APART] = numbers[0], numbers[-1]
        first = word_of(room)
        second, result = first + size * _APART, first + size * 2 * _APART
        operands = (first, result) if len(numbers) == 1 else (first, second, result)
        numpy_loop(ufunc, scalar, operands, (1,), (size, size, size))
        return room[2 * _APART]

    return compute


# The operators by the names of their methods.
ARITHMETIC = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "mod": np.remainder,
    "floordiv": np.floor_divide,
    "pow": np.power,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
COMPARISONS = {
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
UNARY = {"neg": np.negative, "pos": np.positive, "invert": np.invert, "abs": np.absolute}
_OPERATORS = {
    ufunc: getattr(operator, f"__{name}__") for name, ufunc in (ARITHMETIC | COMPARISONS | UNARY).items()
}
# These are given their operands in the type of the result.
_FUNCTIONS = {
    np.maximum: larger,
    np.minimum: smaller,
    np.sign: _sign,
    np.square: lambda number: number * number,
    np.logical_and: operator.and_,
    np.logical_or: operator.or_,
    np.logical_xor: operator.xor,
    np.logical_not: operator.invert,
    np.fabs: abs,
    np.rint: _of_c("roundeven"),
    **{getattr(np, name): _of_c(name) for name in ("sqrt", "floor", "ceil", "trunc")},
    **{getattr(np, name): _of_numpy(getattr(np, name)) for name in _TRANSCENDENTAL},
}
_TESTS = {
    np.isnan: lambda number: number != number,
    np.isinf: lambda number: abs(float(number)) == np.inf,
    np.isfinite: lambda number: abs(float(number)) < np.inf,
}
_KERNELS: dict[Any, Any] = _OPERATORS | _FUNCTIONS | _TESTS


def _plan(ufunc: Any, *classes: Any) -> tuple[Any, Any, bool]:
    """The function for one item, the type of the result or None, and whether operands are cast to it."""
    try:
        with np.errstate(all="ignore"):
            scalar = scalar_class(ufunc(*[cls(1) for cls in classes]).dtype.type)
    except (TypeError, ValueError):
        scalar = None
    return _KERNELS[ufunc], scalar, ufunc in _FUNCTIONS


@expanded
def _operand(value: Any) -> Any:
    """The value as a number or an array. An int or a float stays one, to take the other operand's type."""
    if isinstance(value, SEQUENCES):
        return from_nested(value, None)
    if isinstance(value, str):
        return cast(np.str_, value)
    if isinstance(value, bytes):
        return cast(np.bytes_, value)
    if isinstance(value, (np.ndarray, np.generic)) or type(value) is int or type(value) is float:
        return value
    return cast(static(promoted, value), value)


@expanded
def class_of(operand: Any) -> Any:
    return scalar_of(operand) if isinstance(operand, np.ndarray) else type(operand)


@expanded
def _shape_of(operand: Any) -> Any:
    return operand.shape if isinstance(operand, np.ndarray) else ()


@expanded
def _spread(operand: Any, shape: Any) -> Any:
    """An array broadcast to the shape, as a line. A number stays as it is."""
    if not isinstance(operand, np.ndarray):
        return operand
    return line(stretched(operand, shape))


@expanded
def _at(spread: Any, at: int) -> Any:
    return item(spread, at) if isinstance(spread, np.ndarray) else spread


@expanded
def _has_layout(operand: Any) -> bool:
    return isinstance(operand, np.ndarray) and operand.ndim > 1


@expanded
def _laid_out(made: Any, left: Any, right: Any) -> Any:
    """Give the result its operands' order in memory, as NumPy does, or C's order if they disagree."""
    if not _has_layout(left):
        return _laid_out(made, right, left) if _has_layout(right) else made
    if not is_turned(left) and not (_has_layout(right) and is_turned(right)):
        return made
    if not are_equal(left.shape_, made.shape_) or (
        _has_layout(right) and not are_equal(left.shape_, right.shape_)
    ):
        hand_over("broadcasting a transposed array")
    if not _has_layout(right) or (is_turned(left) and is_turned(right)):
        if _has_layout(right) and len(left.shape_) > 2 and not are_equal(left.strides_, right.strides_):
            hand_over("arrays that are transposed in different ways")
        return laid_like(made, left)
    return made


@expanded
def _compute(kernel: Any, scalar: Any, casts: bool, left: Any, right: Any) -> Any:
    if isinstance(left, (str, bytes)) and not casts:
        return cast(scalar, kernel(left, right))
    if casts:
        return kernel(cast(scalar, left, type(left) is int), cast(scalar, right, type(right) is int))
    return kernel(left, right)


def _binary(ufunc: Any, left: Any, right: Any) -> Any:
    kernel, scalar, casts = static(_plan, ufunc, class_of(left), class_of(right))
    if scalar is None:
        hand_over()
    if not isinstance(left, np.ndarray) and not isinstance(right, np.ndarray):
        if not casts and not isinstance(left, np.generic) and not isinstance(right, np.generic):
            return kernel(cast(static(promoted, left), left, True), right)
        return _compute(kernel, scalar, casts, left, right)
    made = blank(scalar, shape := common_shape(_shape_of(left), _shape_of(right)))
    one, other = _spread(left, shape), _spread(right, shape)
    for at in range(product(shape)):
        made.data_[at] = _compute(kernel, scalar, casts, _at(one, at), _at(other, at))
    return _laid_out(made, left, right)


@expanded
def _with_right(right: Any, left: Any, ufunc: Any, original: Any) -> Any:
    if not isinstance(left, _OPERANDS) or not isinstance(right, _OPERANDS):
        return interpreted(original, left, right)
    one, other = _operand(left), _operand(right)
    if ufunc is np.power and not (_is_whole(class_of(one)) and _is_whole(class_of(other))):
        is_square = is_constant(right) and type(right) is int and right == 2
        if is_square and issubclass(class_of(one), np.floating):
            return _binary(np.multiply, one, one)
        return interpreted(original, left, right)
    return _binary(ufunc, one, other)


@expanded
def _is_whole(cls: Any) -> bool:
    return issubclass(cls, (int, np.integer))


@expanded
def _with_left(left: Any, right: Any, ufunc: Any, original: Any) -> Any:
    return split(_with_right, right, left, ufunc, original)


def _unary(value: Any, ufunc: Any) -> Any:
    if not isinstance(value, _OPERANDS):
        return interpreted(ufunc, value)
    operand = _operand(value)
    kernel, scalar, casts = static(_plan, ufunc, class_of(operand))
    if scalar is None:
        return interpreted(ufunc, value)
    if not isinstance(operand, np.ndarray):
        return cast(scalar, kernel(cast(scalar if casts else static(promoted, operand), operand, True)))
    made, items = blank(scalar, operand.shape), line(operand)
    for at in range(len(items)):
        made.data_[at] = cast(scalar, kernel(cast(scalar, item(items, at)) if casts else item(items, at)))
    return laid_like(made, operand)


def function_for(ufunc: Any, original: Any, *, mirrored: bool = False) -> Callable[..., Any]:
    """The replacement for a ufunc or operator. The interpreter calls `original` for unusual operands."""

    @expanded
    def of_one(value: Any, /) -> Any:
        return split(_unary, value, ufunc)

    @expanded
    def of_two(left: Any, right: Any, /) -> Any:
        return split(_with_left, left, right, ufunc, original)

    @expanded
    def of_mirrored(right: Any, left: Any, /) -> Any:
        return split(_with_left, left, right, ufunc, original)

    return of_one if ufunc.nin == 1 else of_mirrored if mirrored else of_two


def _may_store(result: Any, target: Any) -> bool:
    return bool(np.can_cast(result, target, "same_kind"))


def _store(result: Any, target: Any) -> None:
    if not static(_may_store, scalar_of(result), scalar_of(target)) or not are_equal(
        result.shape_, target.shape_
    ):
        hand_over()
    transfer(target, result)


def in_place(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    @expanded
    def update(target: Any, other: Any, /) -> Any:
        if not isinstance(other, _OPERANDS):
            hand_over("changing an array by something other than numbers")
        split(_store, function(writable(target), other), target)
        return target

    return update


for _ufunc in _KERNELS:
    replaces(_ufunc)(function_for(_ufunc, _ufunc))


def _common_scalar(*classes: Any) -> Any:
    return np.result_type(*[cls(1) for cls in classes]).type


def choose(condition: Any, given_yes: Any, given_no: Any) -> Any:
    """`np.where` with three arguments."""
    if not isinstance(given_yes, _OPERANDS) or not isinstance(given_no, _OPERANDS):
        hand_over("an array of other things than numbers")
    return split(_choose_yes, given_yes, given_no, as_array(condition))


@expanded
def _choose_yes(yes: Any, no: Any, condition: Any) -> Any:
    return split(_choose_no, no, _operand(yes), condition)


@expanded
def _choose_no(given_no: Any, yes: Any, condition: Any) -> Any:
    no = _operand(given_no)
    scalar = static(_common_scalar, class_of(yes), class_of(no))
    made = blank(scalar, shape := common_shape(condition.shape_, common_shape(_shape_of(yes), _shape_of(no))))
    tests, one, other = _spread(condition, shape), _spread(yes, shape), _spread(no, shape)
    for at in range(product(shape)):
        number = _at(one, at) if item(tests, at) else _at(other, at)
        if isinstance(number, int) and issubclass(scalar, np.integer) and cast(scalar, number) != number:
            hand_over()
        made.data_[at] = cast(scalar, number)
    if not _has_layout(yes) or not _has_layout(no):
        return _laid_out(made, condition, yes if _has_layout(yes) else no)
    leads = are_equal(condition.shape_, shape)
    if is_turned(condition) or (not leads and (is_turned(yes) or is_turned(no))):
        hand_over("np.where on transposed arrays")
    return made
