"""Operators, truth, identity and indexing, for values of any kind."""

import enum
import functools
import operator
import sys
import types
from typing import Any

from playout.compiler.emit import foreign, integers, memory, numbers, records
from playout.compiler.emit.attributes import find, member_value
from playout.compiler.emit.builder import LIKELY, Value
from playout.compiler.emit.operations import has_known_items
from playout.compiler.emit.registry import INTRINSICS, intrinsic
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable
from playout.compiler.infer.kinds import (
    BOOL,
    INT,
    Buffer,
    Constant,
    HeapKind,
    Member,
    Opaque,
    Pointer,
    Union,
    is_fixed_tuple,
    union_of,
)
from playout.compiler.infer.reads import MISSING
from playout.compiler.runtime import primitives, syntax
from playout.compiler.runtime.arrays.scalars import is_letter_class
from playout.compiler.runtime.primitives import REPLACEMENTS

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")
_BITWISE = ("lshift", "rshift", "and", "or", "xor")
_MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}
_MOST_PAIRS = 4  # of two unions' members, beyond which an operator gets a function of its own
_LONGEST_TABLE = 1024


def _method(w: Writer, value: Value, name: str) -> Any:
    """A special method that compiles, or None."""
    found = find(w, value.kind.python, f"__{name}__")
    found = REPLACEMENTS.get(found, found) if type(found) is types.FunctionType else found
    return found if is_compilable(found) and (_is_users(found) or not _is_held_apart(value)) else None


def _is_held_apart(value: Value) -> bool:
    """Whether its class derives from one of the runtime's, but it is not laid out as that one is."""
    cls = value.kind.python
    return (
        cls is not int
        and issubclass(cls, str | bytes | tuple | int | float | complex)
        and type(value.kind.general) is Opaque
    )


def _is_users(method: Any) -> bool:
    return bool(method) and not str(method.__module__).startswith("playout.compiler.")


def _plain(w: Writer, value: Value, *names: str) -> Value:
    """A letter as a str, and a member of an IntEnum or a StrEnum as its value unless it has the operator."""
    cls = value.kind.python
    if is_letter_class(cls) and type(value.kind.general) is not Opaque:
        return member_value(w, value)
    if issubclass(cls, enum.Enum) and issubclass(cls, int | str | float):
        keeps_class = issubclass(cls, enum.Flag) and names[0] in ("and", "or", "xor", "invert", "contains")
        if not keeps_class and not any(_is_users(_method(w, value, name)) for name in names):
            return member_value(w, value)
    return value


def _beside_numpy(w: Writer, plain: Value, given: Value, other: Value) -> Value:
    """Only an int itself yields to the type of NumPy's operand."""
    is_member = plain is not given and plain.kind.python is int
    if is_member and other.kind.python.__module__ == "numpy" and numbers.widens_for_int_subclass():
        return numbers.cast(w, sys.modules["numpy"].int64, plain, True)
    return plain


def _is_left_to_library(w: Writer, value: Value, name: str) -> bool:
    found = find(w, value.kind.python, f"__{name}__")
    is_default = found is MISSING or found is None or found is getattr(object, f"__{name}__", None)
    return not (
        is_default
        or (is_compilable(found) and not _is_held_apart(value))
        or numbers.is_number(value.kind)
        or value.kind.python is types.NoneType
    )


def _binary(name: str, in_place: bool, w: Writer, left: Value, right: Value) -> Value:
    if type(left.kind) is Union or type(right.kind) is Union:
        function = getattr(operator, f"__{'i' * in_place}{name}__")
        is_large = len(left.kind.members) * len(right.kind.members) > _MOST_PAIRS
        if is_large and w.version.source.code is not syntax.operate.__code__:
            return w.call(syntax.operate, w.constant(function), left, right)
        return w.split(left, lambda one: w.split(right, lambda other: w.call(function, one, other)))
    mirrored = _MIRRORED.get(name) or f"r{name}"
    if not (numbers.is_number(left.kind) and numbers.is_number(right.kind)):
        given = left, right
        left, right = _plain(w, left, name), _plain(w, right, name, mirrored)
        left, right = _beside_numpy(w, left, given[0], right), _beside_numpy(w, right, given[1], left)
    if numbers.is_number(left.kind) and numbers.is_number(right.kind):
        return numbers.operate(w, name, left, right)
    attempts = [(left, name, right)]
    if name in _MIRRORED or left.kind.python is not right.kind.python:
        is_subclass = right.kind.python is not left.kind.python and issubclass(
            right.kind.python, left.kind.python
        )
        is_first = is_subclass and (
            name in _MIRRORED or _method(w, right, mirrored) is not _method(w, left, mirrored)
        )
        attempts.insert(0 if is_first else 1, (right, mirrored, left))
    result = _attempt(w, name, [(left, f"i{name}", right)] * in_place + attempts, left, right, in_place)
    if name == "add" and left.kind.python is str is right.kind.python and type(result.kind) is not Constant:
        result = Value(result.kind, *result.parts)
        result.affixes = _affixes(left)[0], _affixes(right)[1]
    return result


def _affixes(text: Value) -> tuple[str, str]:
    return (text.kind.value,) * 2 if type(text.kind) is Constant else text.affixes


def _attempt(w: Writer, name: str, attempts: list[Any], left: Value, right: Value, in_place: bool) -> Value:
    if not attempts:
        if name in ("eq", "ne"):
            return (_is if name == "eq" else _is_not)(w, left, right)
        w.mistaken(f"{name} of {left.kind.python.__name__} and {right.kind.python.__name__}")
    (owner, special, other), *later = attempts
    method = _method(w, owner, special)
    negates = special == "ne" and not _is_users(method) and (_is_users(_method(w, owner, "eq")) or not method)
    method = _method(w, owner, "eq") if negates else method
    if not method and _is_left_to_library(w, owner, special):
        return foreign.call(w, getattr(operator, f"__{'i' * in_place}{name}__"), [left, right], {})

    def finish(result: Value) -> Value:
        if result.kind.python is types.NotImplementedType:
            return _attempt(w, name, later, left, right, in_place)
        return _not(w, result) if negates else result

    result = w.call(method, owner, other) if method else w.constant(NotImplemented)
    may_decline = any(kind.python is types.NotImplementedType for kind in result.kind.members)
    return w.split(result, finish) if may_decline else finish(result)


def _unary(name: str, w: Writer, operand: Value) -> Value:
    def apply(value: Value) -> Value:
        value = _plain(w, value, name)
        return numbers.unary(w, name, value) if numbers.is_number(value.kind) else _special(w, name, value)

    return w.split(operand, apply)


def _special(w: Writer, name: str, owner: Value, *arguments: Value) -> Value:
    if method := _method(w, owner, name):
        return w.call(method, owner, *arguments)
    if _is_left_to_library(w, owner, name):
        function = (
            getattr(operator, name, None) or {"len": len, "bool": bool, "int": int, "float": float}[name]
        )
        return foreign.call(w, function, [owner, *arguments], {})
    w.mistaken(f"__{name}__ of {owner.kind.python.__name__}")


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
        answer.test = (
            value,
            union_of([kind for kind in value.kind.options if kind.python is not types.NoneType]),
            value.kind,
        )
        return answer
    if numbers.is_number((value := _plain(w, value, "bool")).kind):
        return numbers.truth(w, value)
    for name in ("bool", "len"):
        if _method(w, value, name) or (
            _is_left_to_library(w, value, name) and not isinstance(getattr(value.kind, "value", None), type)
        ):
            return truth(w, w.call(len, value) if name == "len" else _special(w, name, value))
    return w.constant(True)


@intrinsic(operator.not_)
def _not(w: Writer, value: Value) -> Value:
    value = truth(w, value)
    if type(value.kind) is Constant:
        return w.constant(not value.kind.value)
    answer = Value(BOOL, w.negate(value.part))
    answer.test = value.test and (value.test[0], value.test[2], value.test[1])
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
            BOOL, w.emit(f"icmp eq {form} {left.part}, {right.part}") if left.kind == right.kind else "false"
        )
    if left.kind.python in (bool, int, str):
        return w.call(operator.eq, left, right)
    return w.call(syntax.is_same_value, left, right)


@intrinsic(operator.is_not)
def _is_not(w: Writer, left: Value, right: Value) -> Value:
    return _not(w, _is(w, left, right))


# Conversions


@intrinsic(operator.index)
def _index(w: Writer, given: Value) -> Value:
    def convert(value: Value) -> Value:
        value = _plain(w, value, "index")
        if numbers.is_number(value.kind) and value.kind.python.__name__[0] != "f":
            return value if value.kind.python is int else numbers.to_int(w, value)
        return _special(w, "index", value)

    return w.split(given, convert)


@intrinsic(primitives.narrow)
def narrow(w: Writer, given: Value) -> Value:
    if given.kind == INT or (type(given.kind) is Constant and given.kind.general == INT):
        return given
    return w.split(given, lambda one: integers.narrow(w, _index(w, one)))


@intrinsic(int)
def _int(w: Writer, *arguments: Value, **keywords: Value) -> Value | None:
    def convert(value: Value) -> Value:
        value = _plain(w, value, "int")
        if numbers.is_number(value.kind):
            return value if value.kind.python is int else numbers.to_int(w, value)
        return _special(
            w, "int" if _method(w, value, "int") or not _method(w, value, "index") else "index", value
        )

    return w.split(arguments[0], convert) if len(arguments) == 1 and not keywords else None


@intrinsic(float)
def _float(w: Writer, given: Value | None = None) -> Value:
    def convert(value: Value) -> Value:
        value = _plain(w, value, "float")
        if value.kind.python is str:
            return foreign.call(w, float, [value], {})
        return numbers.to_float(w, value) if numbers.is_number(value.kind) else _special(w, "float", value)

    return w.split(given, convert) if given else w.constant(0.0)


# Containers


@intrinsic(len)
def _len(w: Writer, given: Value) -> Value:
    def measure(value: Value) -> Value:
        if has_known_items(value):
            return w.constant(len(w.items(value)))
        return _special(w, "len", _plain(w, value, "len"))

    return w.split(given, measure)


@intrinsic(primitives.place)
def _place(w: Writer, index: Value, size: Value) -> Value:
    index, size = narrow(w, index), narrow(w, size)
    if type(index.kind) is Constant is type(size.kind):
        at, count = index.kind.value, size.kind.value
        return w.constant(at % count) if -count <= at < count else w.throw(IndexError)
    index, size = w.general(index), w.general(size)

    def from_end() -> Value:
        at = w.emit(f"add i64 {index.part}, {size.part}")
        if w.unit.settings.checks_bounds:
            w.require(w.emit(f"icmp ult i64 {at}, {size.part}"), IndexError)
        return Value(INT, at)

    if not w.unit.settings.checks_bounds and not w.is_guarded:
        return w.either(integers.is_at_least_zero(w, index), lambda: index, from_end, LIKELY)
    inside = w.emit(f"icmp ult i64 {index.part}, {size.part}")
    if integers.bounds_of(index)[0] >= 0:
        w.require(inside, IndexError)
        return index
    return w.either(inside, lambda: index, from_end, LIKELY)


@intrinsic(primitives.item_at)
def _item_at(w: Writer, sequence: Value, index: Value) -> Value:
    kind, index = sequence.kind, narrow(w, index)
    if type(kind) is Union:
        return w.split(sequence, lambda member: _item_at(w, member, index))
    if type(kind) is Constant and isinstance(kind.value, list | tuple):
        w.world.reads.items(kind.value)
        if type(index.kind) is Constant:
            return (
                w.constant(kind.value[index.kind.value]) if index.kind.value < len(kind.value) else w.fail()
            )
        if len(kind.value) <= _LONGEST_TABLE:
            return memory.constant_at(w, kind.value, index.part)
    if not is_fixed_tuple(kind):
        sequence = w.general(sequence) if type(kind.general) is HeapKind else w.fail()
        return memory.load_item(w, memory.load_field(w, sequence, "items_"), w.general(index).part)
    items = w.items(sequence)
    if not items or type(index.kind) is Constant:
        return items[index.kind.value] if items and index.kind.value < len(items) else w.fail()  # type: ignore[no-any-return]
    return w.paths(w.switch(index.part, len(items)), items.__getitem__)


def _is_index(value: Value) -> bool:
    return value.kind.python is int


def _constant_slice(w: Writer, value: Value) -> slice | None:
    kinds = [item.kind for item in w.items(value)] if value.kind.python is slice else [None]
    is_known = all(type(kind) is Constant and kind.python in (int, types.NoneType) for kind in kinds)
    return slice(*[kind.value for kind in kinds]) if is_known and kinds[2] != Constant(0) else None  # type: ignore[union-attr]


@intrinsic(operator.getitem)
def _get_item(w: Writer, owners: Value, key: Value) -> Value:
    def get(owner: Value) -> Value:
        cls = owner.kind.python
        if cls is Buffer:
            return memory.load_item(w, owner, memory.word(w, key))
        if type(owner.kind) is Pointer:
            return records.load_element(w, owner, key)
        if _is_index(key) and (
            cls in (list, tuple) or (has_known_items(owner) and not _is_users(_method(w, owner, "getitem")))
        ):
            return _item_at(w, owner, _place(w, key, w.call(len, owner)))
        if has_known_items(owner) and (part := _constant_slice(w, key)):
            return w.group(tuple, w.items(owner)[part])
        return _special(w, "getitem", _plain(w, owner, "getitem"), key)

    return w.split(owners, get)


@intrinsic(operator.setitem)
def _set_item(w: Writer, owners: Value, key: Value, value: Value) -> Value:
    def put(owner: Value) -> Value:
        if owner.kind.python is list and _is_index(key):
            at = w.general(_place(w, key, w.call(len, owner)))
            memory.store_item(w, memory.load_field(w, w.general(owner), "items_"), at.part, value)
        elif owner.kind.python is Buffer:
            memory.store_item(w, owner, memory.word(w, key), value)
        elif type(owner.kind) is Pointer:
            records.store_element(w, owner, key, value)
        else:
            _special(w, "setitem", owner, key, value)
        return w.constant(None)

    return w.split(owners, put)


@intrinsic(operator.delitem)
def _delete_item(w: Writer, owners: Value, key: Value) -> Value:
    return w.split(owners, lambda owner: _special(w, "delitem", owner, key))


@intrinsic(operator.contains)
def _contains(w: Writer, owners: Value, item: Value) -> Value:
    def look(owner: Value) -> Value:
        owner = _plain(w, owner, "contains")
        if _method(w, owner, "contains") or _is_left_to_library(w, owner, "contains"):
            return truth(w, _special(w, "contains", owner, item))
        return w.call(syntax.is_among, owner, item)

    return w.split(owners, look)
