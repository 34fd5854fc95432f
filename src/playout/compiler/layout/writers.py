"""Short cuts for packing the usual values, since every search begins by packing its position.

A writer is made once for each field. What it does not expect, it leaves to `Packer.write_parts`.
"""

import functools
import struct
import types
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from playout.compiler.infer.classes import is_builtin_container, is_held_as_value, members_of
from playout.compiler.infer.forms import Run
from playout.compiler.infer.kinds import (
    BOOL,
    FLOAT,
    INT,
    STR,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Kind,
    Member,
    Union,
    is_fixed_tuple,
)
from playout.compiler.layout.shapes import Layout, is_nullable, parts_of, words_in
from playout.compiler.runtime.text import short_word

BULK: dict[Kind, str] = {INT: "q", FLOAT: "d", BOOL: "?"}  # the formats of `struct`
pack_word = struct.Struct("q").pack_into
_short_word = functools.lru_cache(maxsize=4096)(short_word)
Places = list[tuple[str, int]]


class Link(NamedTuple):
    """A pointer that is still to be packed: to an object of that node, or without a node to a long str."""

    value: Any
    node: HeapKind | None


class Target(Protocol):
    data: bytearray

    def point(self, at: int, link: Link) -> None: ...

    def write_parts(self, start: int, value: Any, kind: Kind, places: Places) -> None: ...


FieldWriter = Callable[[Target, int, Any], None]


class PackingPlan:
    """All that packing needs to know of a node. That of no node is for a long str."""

    def __init__(self, layout: Layout, node: HeapKind | None) -> None:
        self.node, self.size = node, 0  # it keeps the node, and so its `id`. Only a record has a size
        if node and node.python is Buffer:
            kind, self.stride, self.count = layout.items_of(node)
            self.item_class, self.bulk = kind.python, BULK.get(kind)
            self.write_item = writer_for(kind, layout.shape(kind, node).places)
        elif node:
            self.size, offsets, flags = layout.record(node)
            kinds = {name: node.slot(name).kind for name in offsets}
            # By name: the offset, the writer, and the flag's offset or 0.
            self.fields = {
                name: (offsets[name], writer_for(kind, layout.shape(kind, node).places), flags.get(name, 0))
                for name, kind in kinds.items()
            }
            self.required = offsets.keys() - flags.keys()
            self.has_attributes = not is_builtin_container(node.python)
            self.drops_unread = self.has_attributes and layout.is_flat and not node.facts.is_read_whole
            room = node.slot("room_").kind if {"room_", "items_"} <= offsets.keys() else None
            self.room = room.value if type(room) is Constant else 0


def plan_for(layout: Layout, node: HeapKind | None) -> PackingPlan:
    if (plan := layout.plans.get(id(node))) is None:
        plan = layout.plans[id(node)] = PackingPlan(layout, node)
    return plan


def writer_for(kind: Any, places: Places) -> FieldWriter:
    """It writes a value's parts at these places, which count from the start that it is given."""

    def write_slowly(target: Target, start: int, value: Any) -> None:
        target.write_parts(start, value, kind, places)

    sort, (form, at) = type(kind), places[0] if places else ("", 0)
    if sort is Constant:
        return lambda target, start, value: (
            None if value is kind.value else write_slowly(target, start, value)
        )
    if kind in BULK:
        return _number_writer(kind, at, write_slowly)
    if kind == STR:
        return _text_writer(at, write_slowly)
    if sort is Member:
        return _member_writer(kind.python, at, write_slowly)
    if sort is HeapKind and form == "ptr":
        return _link_writer(kind, at, write_slowly)
    if is_fixed_tuple(kind):
        return _tuple_writer(kind, places, write_slowly)
    return _union_writer(kind, places, write_slowly) if sort is Union else write_slowly


def _number_writer(kind: Kind, at: int, otherwise: FieldWriter) -> FieldWriter:
    cls, pack = kind.python, struct.Struct(BULK[kind]).pack_into

    def write(target: Target, start: int, value: Any) -> None:
        if type(value) is cls and (cls is not int or value.bit_length() < 64):
            pack(target.data, start + at, value)
        else:
            otherwise(target, start, value)

    return write


def _text_writer(at: int, otherwise: FieldWriter) -> FieldWriter:
    def write(target: Target, start: int, value: Any) -> None:
        if type(value) is not str:
            otherwise(target, start, value)
        elif len(value) < 8 and (word := _short_word(value)):
            target.data[start + at : start + at + 8] = (word % (1 << 64)).to_bytes(8, "little")
        else:
            target.point(start + at, Link(value, None))

    return write


def _member_writer(cls: Any, at: int, otherwise: FieldWriter) -> FieldWriter:
    by_value = is_held_as_value(cls)
    words = {
        id(member): member._value_ if by_value else place for place, member in enumerate(members_of(cls))
    }

    def write(target: Target, start: int, value: Any) -> None:
        if id(value) in words:
            pack_word(target.data, start + at, words[id(value)])
        else:
            otherwise(target, start, value)

    return write


def _link_writer(node: HeapKind, at: int, otherwise: FieldWriter) -> FieldWriter:
    cls, root = Run if node.python is Buffer else node.python, node.root

    def write(target: Target, start: int, value: Any) -> None:
        if type(value) is cls:
            target.point(start + at, Link(value, root))
        else:
            otherwise(target, start, value)

    return write


def _tuple_writer(kind: Group, places: Places, otherwise: FieldWriter) -> FieldWriter:
    rest = iter(places)
    writers = [writer_for(item, [next(rest) for _ in parts_of(item)]) for item in kind.items]

    def write(target: Target, start: int, value: Any) -> None:
        if type(value) is kind.python and len(value) == len(writers):
            for write_item, item in zip(writers, value, strict=True):
                write_item(target, start, item)
        else:
            otherwise(target, start, value)

    return write


def _union_writer(kind: Union, places: Places, otherwise: FieldWriter) -> FieldWriter:
    """Only for the members that their class alone tells from the others."""
    counts = Counter(member.python for member in kind.options)
    tags = {member.python: tag for tag, member in enumerate(kind.options) if counts[member.python] == 1}
    has_tag = not is_nullable(kind)

    @functools.cache
    def member_writer(tag: int) -> FieldWriter:
        own, word = [], int(has_tag)
        for form in parts_of(kind.options[tag]):
            own.append((form, places[word][1]))
            word += words_in(form)
        return writer_for(kind.options[tag], own)

    def write(target: Target, start: int, value: Any) -> None:
        if (tag := tags.get(type(value))) is None or type(value) is types.BuiltinMethodType:
            otherwise(target, start, value)
            return
        if has_tag:
            pack_word(target.data, start + places[0][1], tag)
        member_writer(tag)(target, start, value)

    return write
