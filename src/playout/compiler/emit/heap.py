"""The code of the runtime's primitives for objects, buffers and their bits."""

import functools
import operator

from playout.compiler.emit import barriers, memory, records
from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.emit.intrinsics import classes_in
from playout.compiler.emit.names import by_name
from playout.compiler.emit.operations import has_known_items
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import (
    BOOL,
    INT,
    NEVER,
    NONE,
    STR,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Kind,
    Union,
    nodes_in,
)
from playout.compiler.ir.code import CONSTANTS, Release, as_word
from playout.compiler.layout.shapes import is_internal, is_nullable, parts_of
from playout.compiler.runtime import primitives as p
from playout.compiler.runtime.visits import Visits


def _count(w: Writer, count: Value) -> int | str:
    return count.kind.value if type(count.kind) is Constant else memory.word(w, count)


@intrinsic(p.new)
def _new(w: Writer, cls: Value) -> Value:
    return memory.new_object(w, memory.site_node(w, known(w, cls)))


@intrinsic(p.new_buffer)
def _new_buffer(w: Writer, count: Value, dtype: Value | None = None) -> Value:
    return memory.new_buffer(
        w, memory.site_node(w, Buffer, dtype and known(w, dtype, "a dtype")), _count(w, count)
    )


@intrinsic(p.buffer_like)
def _buffer_like(w: Writer, buffer: Value, count: Value) -> Value:
    return memory.new_buffer(w, buffer.kind, _count(w, count), lasting=True)


@intrinsic(p.buffer_after)
def _buffer_after(w: Writer, buffer: Value, count: Value) -> Value:
    return Value(buffer.kind, memory.item_address(w, buffer, memory.word(w, count)))


@intrinsic(p.move_items)
def _move_items(w: Writer, target: Value, to: Value, source: Value, start: Value, count: Value) -> Value:
    memory.move_items(w, target, memory.word(w, to), source, memory.word(w, start), memory.word(w, count))
    return w.constant(None)


@intrinsic(p.new_words)
def _new_words(w: Writer, count: Value) -> Value:
    return Value(INT, w.words(memory.allocate_items(w, memory.word(w, count), 8), "ptr")[0])


@intrinsic(p.release_heap)
def _release_heap(w: Writer, top: Value, if_used: Value) -> Value:
    w.add(Release((), [top.part], is_optional=known(w, if_used)))
    return w.constant(None)


@intrinsic(p.group)
def _group(w: Writer, cls: Value, tag: Value | None = None, /, **items: Value) -> Value:
    return w.group(known(w, cls), [*items.values()], [*items], tag and classes_in(w, tag))


@intrinsic(p.as_tuple)
def _as_tuple(w: Writer, cls: Value, *parts: Value) -> Value:
    for at, part in enumerate(parts):
        if len(part.kind.members) > 1:
            before, after = parts[:at], parts[at + 1 :]
            return w.split(part, lambda one: _as_tuple(w, cls, *before, one, *after))  # noqa: B023
    return w.group(known(w, cls), [item for part in parts for item in w.items(part)])


@intrinsic(p.is_flat)
def _is_flat(w: Writer, value: Value) -> Value:
    may_be_flat = not w.unit.not_flat.is_on_for(w.version) and type(value.kind) is HeapKind
    return w.constant(may_be_flat and value.kind.facts.in_position)


@intrinsic(p.size_of)
def _size_of(w: Writer, value: Value) -> Value:
    return Value(INT, str(w.unit.layout.record(value.kind).size if w.unit.is_final else 0))


@intrinsic(p.clone)
def _clone(w: Writer, value: Value, deep: Value | None = None) -> Value:
    node = (value := w.general(value)).kind
    twin = (
        Value(node, memory.allocate(w, _size_of(w, value).part))
        if deep
        else memory.new_object(w, node, lasting=True)
    )
    ends = ("ptr", twin.part), ("ptr", barriers.contents_of(w, value))
    w.intrinsic("memcpy.p0.p0.i64", "void", *ends, ("i64", _size_of(w, value).part), ("i1", "false"))
    return twin


@intrinsic(p.word_of)
def _word_of(w: Writer, value: Value) -> Value:
    value = w.general(value)
    if type(value.kind) is Union and not is_nullable(value.kind):
        return w.split(value, lambda one: _word_of(w, one) if one.parts else w.fail())
    return Value(INT, w.words(value.part, parts_of(value.kind)[0])[0])


@intrinsic(p.from_word)
def _from_word(w: Writer, example: Value, word: Value) -> Value:
    kind = example.kind.general
    return Value(kind, w.from_words([w.general(word).part], parts_of(kind)[0]))


@intrinsic(p.position_at)
def _position_at(w: Writer, address: Value) -> Value:
    return _from_word(w, Value(w.unit.position or NEVER), address)


@intrinsic(p.is_in_constants)
def _is_in_constants(w: Writer, value: Value) -> Value:
    if type(value.kind) is Constant:
        return w.constant(True)
    if w.unit.is_final:
        facts = value.kind.facts
        if not facts.is_constant:
            return Value(BOOL, "false")
        if not (facts.is_made or facts.in_position):
            return w.constant(True)
    return Value(BOOL, barriers.is_in_constants(w, value.part))


@intrinsic(p.is_fixture)
def _is_fixture(w: Writer, value: Value) -> Value:
    if type(value.kind) is not HeapKind:
        return w.constant(False)
    if not w.unit.layout.is_fixture(value.kind):
        return Value(BOOL, "false")  # not a constant, since inference has to follow both branches
    start, size = (records.load_own(w, name) for name in ("fixtures", "fixtures_size"))
    distance = w.compute("sub", "i64", w.words(value.part, "ptr")[0], start)
    return Value(BOOL, w.compare("ult", "i64", distance, size))


@intrinsic(p.constants_address)
def _constants_address(w: Writer) -> Value:
    return Value(INT, as_word(CONSTANTS))


def _attribute_names(w: Writer, value: Value, *, reads_all: bool = True) -> list[str]:
    """Unless the caller `reads_all`, the attributes that no other code reads are one field, `UNREAD`."""
    if reads_all:
        value.kind.read_whole()
    value.kind.facts.new_slots.read(w.version)
    names = [name for name, slot in [*value.kind.facts.slots.items()] if slot.read(w.version) is not NEVER]
    return sorted(name for name in names if not is_internal(name, value.kind.python))


@intrinsic(p.fold_fields)
def _fold_fields(
    w: Writer, function: Value, state: Value, value: Value, extra: Value, named: Value | None = None
) -> Value:
    value = w.general(value)
    if type(value.kind) is Group:
        return functools.reduce(
            lambda so_far, item: w.call(function, item, so_far, extra), w.items(value), state
        )
    # A position's key only has to tell objects apart. It is the one fold that keeps `Visits`.
    for name in _attribute_names(w, value, reads_all=extra.kind.python is not Visits):

        def fold(state: Value = state, name: str = name) -> Value:
            return w.call(
                function,
                memory.load_field(w, value, name),
                w.call(p.after_name, state, w.constant(name)) if named is None or known(w, named) else state,
                extra,
            )

        state = w.either(memory.has_field(w, value, name), fold, functools.partial(w.general, state))
    return state


@intrinsic(p.after_name)
def _after_name(w: Writer, state: Value, name: Value) -> Value:
    return w.call(operator.xor, state, w.constant(p.after_name(0, known(w, name))))


@intrinsic(p.map_fields)
def _map_fields(w: Writer, function: Value, value: Value, extra: Value) -> Value:
    if has_known_items(value) or type((value := w.general(value)).kind) is Group:
        items, path = [], w.path
        for place, item in enumerate(w.items(value)):
            w.path = (*path, place)
            items.append(w.call(function, item, extra))
        w.path = path
        return w.group(
            value.kind.python, items, getattr(value.kind, "names", ()), getattr(value.kind, "tag", None)
        )
    for name in _attribute_names(w, value, reads_all=False):

        def replace(name: str = name) -> Value:
            if nodes_in((item := memory.load_field(w, value, name)).kind):
                memory.store_field(w, value, name, w.call(function, item, extra))
            return value

        w.either(memory.has_field(w, value, name), replace, lambda: value)
    return value


@intrinsic(p.copy_attributes)
def _copy_attributes(w: Writer, target: Value, source: Value) -> Value:
    if type(target.kind) is not HeapKind or type(source.kind) is not HeapKind:
        w.unsupported("this use of __dict__")
    for name in _attribute_names(w, source, reads_all=source.kind != target.kind):

        def copy(name: str = name) -> Value:
            memory.store_field(w, target, name, memory.load_field(w, source, name))
            return target

        w.either(memory.has_field(w, source, name), copy, lambda: target)
    return w.constant(None)


@intrinsic(p.own_attribute)
def _own_attribute(w: Writer, owner: Value, given: Value) -> Value:
    def get(name: str) -> Value:
        if type(name) is not str or is_internal(name, owner.kind.python):
            w.unsupported("this use of __dict__")
        has_it = memory.has_field(w, owner, name)
        return w.either(has_it, lambda: memory.load_field(w, owner, name), lambda: w.constant(NotImplemented))

    return by_name(w, owner, given, get, members=False, absent=lambda: w.constant(NotImplemented))


@intrinsic(p.delete_own_attribute)
def _delete_own_attribute(w: Writer, owner: Value, given: Value) -> Value:
    def delete(name: str) -> Value:
        memory.delete_field(w, owner, name)
        return w.constant(None)

    return by_name(w, owner, given, delete, members=False)


@intrinsic(p.set_own_attribute)
def _set_own_attribute(w: Writer, owner: Value, given: Value, value: Value) -> Value:
    def put(name: str) -> Value:
        if type(name) is not str or is_internal(name, owner.kind.python):
            w.unsupported("this use of __dict__")
        memory.store_field(w, owner, name, value)
        return w.constant(None)

    return by_name(w, owner, given, put, members=False)


@intrinsic(p.same_attributes)
def _same_attributes(w: Writer, same: Value, left: Value, right: Value) -> Value:
    left, right, verdict = w.general(left), w.general(right), w.constant(True)
    for name in sorted({*_attribute_names(w, left), *_attribute_names(w, right)}):
        one, other = (w.call(p.own_attribute, owner, w.constant(name)) for owner in (left, right))
        verdict = w.call(operator.and_, verdict, w.call(same, one, other))
    return verdict


def _held_kind(w: Writer, value: Value) -> Kind:
    kind = value.kind.general
    return kind.slot("item").read(w.version) if kind.python is Buffer else kind  # type: ignore[no-any-return]


@intrinsic(p.holds_references)
def _holds_references(w: Writer, value: Value) -> Value:
    return w.constant(bool(nodes_in(_held_kind(w, value))))


@intrinsic(p.holds_pairs)
def _holds_pairs(w: Writer, value: Value) -> Value:
    def is_pair(kind: Kind) -> bool:
        if type(kind) is not Group or kind.items != (INT, INT):
            return False
        ask = w.world.reads.attribute
        return all(ask(kind.python, name) is getattr(tuple, name) for name in ("__eq__", "__hash__"))

    others = [kind for kind in _held_kind(w, value).members if kind not in (NONE, INT, STR)]
    return w.constant(bool(others) and all(map(is_pair, others)))


@intrinsic(p.table_at)
def _table_at(w: FrameWriter, function: Value, number: Value, address: Value) -> Value:
    w.world.new_tables.read(w.version)
    nodes = w.world.distinct_tables()
    blocks = w.switch(number.part, len(nodes) + 1)

    def visit(place: int) -> Value:
        if place < len(nodes):
            w.call(function, Value(nodes[place], w.from_words([address.part], "ptr")))
        return w.constant(None)

    return w.paths(blocks, visit)
