"""`len`, `in`, and getting, setting and deleting items, for values of any kind."""

import operator
import types

from playout.compiler.emit import hints, integers, memory, records
from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.emit.operations import has_known_items
from playout.compiler.emit.operators import narrow, truth
from playout.compiler.emit.registry import intrinsic
from playout.compiler.emit.special_methods import (
    call_special,
    is_left_to_library,
    is_users_method,
    plain_value,
    special_method,
)
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import (
    INT,
    Buffer,
    Constant,
    HeapKind,
    Pointer,
    Union,
    is_fixed_tuple,
)
from playout.compiler.runtime import primitives, syntax

_LONGEST_TABLE = 1024  # a longer constant sequence is read like any other, not through a table of its own


@intrinsic(len)
def _len(w: FrameWriter, given: Value) -> Value:
    def measure(value: Value) -> Value:
        if has_known_items(value) and (
            value.kind.python.__len__ is tuple.__len__ or not w.frame.source.is_users
        ):
            return w.constant(len(w.items(value)))
        return call_special(w, "len", plain_value(w, value, "len"))

    return w.split(given, measure)


@intrinsic(primitives.place)
def _place(w: Writer, index: Value, size: Value) -> Value:
    index, size = narrow(w, index), narrow(w, size)
    if type(index.kind) is Constant is type(size.kind):
        at, count = index.kind.value, size.kind.value
        return w.constant(at % count) if -count <= at < count else w.throw(IndexError)
    index, size = w.general(index), w.general(size)

    def from_end() -> Value:
        at = w.compute("add", "i64", index.part, size.part)
        if w.unit.settings.checks_bounds:
            w.require(w.compare("ult", "i64", at, size.part), IndexError)
        return Value(INT, at)

    if not w.unit.settings.checks_bounds and not w.is_guarded:
        return w.either(integers.is_at_least_zero(w, index), lambda: index, from_end, is_likely=True)
    inside = w.compare("ult", "i64", index.part, size.part)
    if integers.bounds_of(index)[0] >= 0:
        w.require(inside, IndexError)
        return index
    return w.either(inside, lambda: index, from_end, is_likely=True)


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
        if hints.takes_parameters(w, owner):
            return hints.subscript(w, owner, key)
        if cls is Buffer:
            return memory.load_item(w, owner, memory.word(w, key))
        if type(owner.kind) is Pointer:
            return records.load_element(w, owner, key)
        if _is_index(key) and (
            cls in (list, tuple)
            or (has_known_items(owner) and not is_users_method(special_method(w, owner, "getitem")))
        ):
            return _item_at(w, owner, _place(w, key, w.call(len, owner)))
        if has_known_items(owner) and (part := _constant_slice(w, key)):
            return w.group(tuple, w.items(owner)[part])
        return call_special(w, "getitem", plain_value(w, owner, "getitem"), key)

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
            call_special(w, "setitem", owner, key, value)
        return w.constant(None)

    return w.split(owners, put)


@intrinsic(operator.delitem)
def _delete_item(w: Writer, owners: Value, key: Value) -> Value:
    return w.split(owners, lambda owner: call_special(w, "delitem", owner, key))


@intrinsic(operator.contains)
def _contains(w: Writer, owners: Value, item: Value) -> Value:
    def look(owner: Value) -> Value:
        owner = plain_value(w, owner, "contains")
        if special_method(w, owner, "contains") or is_left_to_library(w, owner, "contains"):
            return truth(w, call_special(w, "contains", owner, item))
        return w.call(syntax.is_among, owner, item)

    return w.split(owners, look)
