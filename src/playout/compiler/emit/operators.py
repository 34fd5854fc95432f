"""Operators, truth, identity and conversions to numbers, for values of any kind."""

import functools
import operator
import sys
import types
from typing import Any

from playout.compiler.emit import foreign, hints, integers, numbers
from playout.compiler.emit.builder import Narrowing, Value
from playout.compiler.emit.registry import INTRINSICS, intrinsic
from playout.compiler.emit.special_methods import (
    call_special,
    is_left_to_library,
    is_users_method,
    plain_value,
    special_method,
)
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import (
    BOOL,
    INT,
    Constant,
    HeapKind,
    Member,
    Opaque,
    Pointer,
    Union,
    is_derived,
    union_of,
)
from playout.compiler.runtime import primitives, syntax

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")
_BITWISE = ("lshift", "rshift", "and", "or", "xor")
_MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}
_MOST_PAIRS = 4  # of two unions' members, beyond which an operator gets a function of its own


def _beside_numpy(w: Writer, plain: Value, given: Value, other: Value) -> Value:
    """A member of an IntEnum counts as an int64 beside a NumPy operand, where a true int would adapt."""
    is_member = plain is not given and plain.kind.python is int
    if is_member and other.kind.python.__module__ == "numpy" and numbers.widens_for_int_subclass():
        return numbers.cast(w, sys.modules["numpy"].int64, plain, checked=True)
    return plain


def _plain_operands(w: Writer, name: str, mirrored: str, left: Value, right: Value) -> tuple[Value, Value]:
    """A user's method, and `%` on text, must get a derived value as it is."""
    one, other = plain_value(w, left, name), plain_value(w, right, name, mirrored)
    if is_derived(left.kind) and is_users_method(special_method(w, right, mirrored)):
        one = left
    is_shown = name == "mod" and one.kind.python is str
    if is_derived(right.kind) and (is_shown or is_users_method(special_method(w, left, name))):
        other = right
    return one, other


def _operator_for(name: str, in_place: bool) -> Any:
    return getattr(operator, f"__i{name}__" if in_place else f"__{name}__")


def _binary(name: str, in_place: bool, w: Writer, left: Value, right: Value) -> Value:
    if type(left.kind) is Union or type(right.kind) is Union:
        function = _operator_for(name, in_place)
        is_large = len(left.kind.members) * len(right.kind.members) > _MOST_PAIRS
        if is_large and w.version.source.code is not syntax.operate.__code__:
            return w.call(syntax.operate, w.constant(function), left, right)
        return w.split(left, lambda one: w.split(right, lambda other: w.call(function, one, other)))
    if name == "or" and (hint := hints.either(w, left, right)):
        return hint
    mirrored = _MIRRORED.get(name) or f"r{name}"
    if not (numbers.is_number(left.kind) and numbers.is_number(right.kind)):
        given = left, right
        left, right = _plain_operands(w, name, mirrored, left, right)
        left, right = _beside_numpy(w, left, given[0], right), _beside_numpy(w, right, given[1], left)
    if numbers.is_number(left.kind) and numbers.is_number(right.kind):
        return numbers.operate(w, name, left, right)
    attempts = [(left, name, right)]
    if name in _MIRRORED or left.kind.python is not right.kind.python:
        # As in Python, a subclass on the right is asked first.
        cls = right.kind.python
        is_subclass = cls is not left.kind.python and issubclass(cls, left.kind.python)
        is_first = is_subclass and (
            name in _MIRRORED or special_method(w, right, mirrored) is not special_method(w, left, mirrored)
        )
        attempts.insert(0 if is_first else 1, (right, mirrored, left))
    if in_place:
        attempts.insert(0, (left, f"i{name}", right))
    result = _attempt(w, name, attempts, left, right, in_place)
    if name == "add" and left.kind.python is str is right.kind.python and type(result.kind) is not Constant:
        result = Value(result.kind, *result.parts)
        result.affixes = _affixes(left)[0], _affixes(right)[1]
    return result


def _affixes(text: Value) -> tuple[str, str]:
    return (text.kind.value,) * 2 if type(text.kind) is Constant else text.affixes


def _attempt(
    w: Writer, name: str, attempts: list[tuple[Value, str, Value]], left: Value, right: Value, in_place: bool
) -> Value:
    """Try each (owner, method's name, other operand) in turn, until one does not give NotImplemented."""
    if not attempts:
        if name in ("eq", "ne"):
            return (_is if name == "eq" else _is_not)(w, left, right)
        w.mistaken(f"{name} of {left.kind.python.__name__} and {right.kind.python.__name__}")
    (owner, special, other), *later = attempts
    method = special_method(w, owner, special)
    negates = (
        special == "ne"
        and not is_users_method(method)
        and (is_users_method(special_method(w, owner, "eq")) or not method)
    )
    method = special_method(w, owner, "eq") if negates else method
    if not method and is_left_to_library(w, owner, special):
        return foreign.call(w, _operator_for(name, in_place), [left, right], {})

    def finish(result: Value) -> Value:
        if result.kind.python is types.NotImplementedType:
            return _attempt(w, name, later, left, right, in_place)
        return _not(w, result) if negates else result

    result = w.call(method, owner, other) if method else w.constant(NotImplemented)
    may_decline = any(kind.python is types.NotImplementedType for kind in result.kind.members)
    return w.split(result, finish) if may_decline else finish(result)


def _unary(name: str, w: Writer, operand: Value) -> Value:
    def apply(value: Value) -> Value:
        value = plain_value(w, value, name)
        return (
            numbers.unary(w, name, value) if numbers.is_number(value.kind) else call_special(w, name, value)
        )

    return w.split(operand, apply)


for _name in (*_ARITHMETIC, *_BITWISE, *_MIRRORED):
    INTRINSICS[getattr(operator, f"__{_name}__")] = functools.partial(_binary, _name, False)
for _name in (*_ARITHMETIC, *_BITWISE):
    INTRINSICS[getattr(operator, f"__i{_name}__")] = functools.partial(_binary, _name, True)
for _name in ("neg", "pos", "invert", "abs"):
    INTRINSICS[getattr(operator, _name)] = functools.partial(_unary, _name)
INTRINSICS[abs] = INTRINSICS[operator.abs]


# Truth and identity


@intrinsic(bool, operator.truth)
def truth(w: Writer, value: Value | None = None) -> Value:
    if value is None or value.kind.python is types.NoneType:
        return w.constant(False)
    if type(value.kind) is Union:
        answer = w.split(value, lambda member: truth(w, member))
        answer = Value(answer.kind, *answer.parts)
        not_none = union_of([kind for kind in value.kind.options if kind.python is not types.NoneType])
        answer.narrowing = Narrowing(value, if_true=not_none, if_false=value.kind)
        return answer
    if numbers.is_number((value := plain_value(w, value, "bool")).kind):
        return numbers.truth(w, value)
    for name in ("bool", "len"):
        if special_method(w, value, name) or (
            is_left_to_library(w, value, name) and not isinstance(getattr(value.kind, "value", None), type)
        ):
            return truth(w, w.call(len, value) if name == "len" else call_special(w, name, value))
    return w.constant(True)


@intrinsic(operator.not_)
def _not(w: Writer, value: Value) -> Value:
    value = truth(w, value)
    if type(value.kind) is Constant:
        return w.constant(not value.kind.value)
    answer = Value(BOOL, w.negate(value.part))
    if told := value.narrowing:
        answer.narrowing = Narrowing(told.subject, if_true=told.if_false, if_false=told.if_true)
    return answer


@intrinsic(operator.is_)
def _is(w: Writer, left: Value, right: Value) -> Value:
    for one, other in ((left, right), (right, left)):
        if type(one.kind) is Constant and one.kind.general == one.kind:
            return w.is_among(other, lambda kind: bool(kind == one.kind))  # noqa: B023
    if type(left.kind) is Union or type(right.kind) is Union:
        return w.split(left, lambda one: w.split(right, lambda other: _is(w, one, other)))
    if left.kind.python is not right.kind.python or (type(left.kind) is Constant is type(right.kind)):
        return w.constant(left.kind == right.kind)
    left, right = w.general(left), w.general(right)
    if type(left.kind) in (HeapKind, Pointer, Member, Opaque) and left.kind.python is not tuple:
        # Parts of a flat position may begin at one address, but then they are of different nodes.
        form = "ptr" if type(left.kind) in (HeapKind, Pointer) else "i64"
        return Value(
            BOOL, w.compare("eq", form, left.part, right.part) if left.kind == right.kind else "false"
        )
    if left.kind.python in (bool, str):
        return w.call(operator.eq, left, right)
    return w.call(syntax.is_same_value, left, right)


@intrinsic(operator.is_not)
def _is_not(w: Writer, left: Value, right: Value) -> Value:
    return _not(w, _is(w, left, right))


# Conversions


@intrinsic(operator.index)
def _index(w: Writer, given: Value) -> Value:
    def convert(value: Value) -> Value:
        value = plain_value(w, value, "index")
        if numbers.is_number(value.kind) and value.kind.python.__name__[0] != "f":
            return value if value.kind.python is int else numbers.to_int(w, value)
        return call_special(w, "index", value)

    return w.split(given, convert)


@intrinsic(primitives.narrow)
def narrow(w: Writer, given: Value) -> Value:
    if given.kind == INT or (type(given.kind) is Constant and given.kind.general == INT):
        return given
    return w.split(given, lambda one: integers.narrow(w, _index(w, one)))


@intrinsic(int)
def _int(w: Writer, *arguments: Value, **keywords: Value) -> Value | None:
    def convert(value: Value) -> Value:
        value = plain_value(w, value, "int")
        if numbers.is_number(value.kind):
            return value if value.kind.python is int else numbers.to_int(w, value)
        has_only_index = not special_method(w, value, "int") and special_method(w, value, "index")
        return call_special(w, "index" if has_only_index else "int", value)

    return w.split(arguments[0], convert) if len(arguments) == 1 and not keywords else None


@intrinsic(float)
def _float(w: Writer, given: Value | None = None) -> Value:
    def convert(value: Value) -> Value:
        value = plain_value(w, value, "float")
        if value.kind.python is str:
            return foreign.call(w, float, [value], {})
        return (
            numbers.to_float(w, value) if numbers.is_number(value.kind) else call_special(w, "float", value)
        )

    return w.split(given, convert) if given else w.constant(0.0)
