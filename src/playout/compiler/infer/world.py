"""The kinds of live objects: those of the position, and the constants that the code reads."""

import dataclasses
import enum
import functools
import itertools
import logging
import operator
import sys
import types
from collections.abc import Callable, Container
from typing import Any

from playout.compiler.infer import closures
from playout.compiler.infer.classes import CONTAINERS, is_builtin_container
from playout.compiler.infer.forms import HOLE, ObjectForm, Run, form_of
from playout.compiler.infer.kinds import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    STR,
    UNREAD,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Int,
    Kind,
    Member,
    Opaque,
    Simple,
    Slot,
    join,
    nodes_in,
    reachable_from,
)
from playout.compiler.infer.reads import Reads, is_the_compilers
from playout.compiler.runtime.arrays.scalars import is_letter, scalar_class
from playout.contract.objects.anatomy import attributes, is_generator, slot_names
from playout.contract.randomness import shared_generator_for

WIDEST_INT = 1024
_MOST_TUPLE_LENGTHS = 3  # among a list's items; more are held as tuples of any length
_DEEPEST_TUPLE = 6  # one that lies deeper in other tuples is held as a tuple of any length
_PLAIN: dict[type, Kind] = {bool: BOOL, float: FLOAT, str: STR}
_ONE_OF_A_KIND = (
    *(types.NoneType, types.NotImplementedType, types.EllipsisType, type, types.ModuleType),
    *(types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType, types.UnionType),
    *(types.WrapperDescriptorType, functools._lru_cache_wrapper),
    *(operator.itemgetter, operator.attrgetter, operator.methodcaller, logging.Logger),
    type(dataclasses._HAS_DEFAULT_FACTORY),  # type: ignore[attr-defined]
)
# Lengths that never change become constants of the code.
_LENGTHS = frozenset({"size_", "room_", "offset_"})


class Origin(enum.Enum):
    """Where a live object has been found."""

    POSITION = enum.auto()
    CONSTANT = enum.auto()
    RESULT = enum.auto()  # of a call in the interpreter


def is_one_of_a_kind(value: Any) -> bool:
    """Whether a value's kind is the value itself."""
    numpy = sys.modules.get("numpy")
    return (
        isinstance(value, _ONE_OF_A_KIND)
        or bool(numpy and isinstance(value, numpy.dtype | numpy.ufunc | type(numpy.sum)))
        or type(value).__module__.startswith("numba.")
    )


def bits_for(low: int, high: int) -> int:
    """The width of an int that holds the range."""
    needed = max((~low).bit_length() if low < 0 else 0, max(high, 0).bit_length()) + 1
    return max(64, 1 << (needed - 1).bit_length())


class World:
    """Gives each live object its kind, and keeps the `reads` on which those kinds depend."""

    def __init__(
        self, *, foresees_draws: bool = False, is_whole: bool = False, named: Container[int] = ()
    ) -> None:
        self.reads = Reads()
        self._named = named  # the ids of the objects that the rules can name, which no position owns
        self.source_of: Callable[[Any], Any] = id  # gives the tag of a closure's kind
        self.is_whole = is_whole  # a position is packed in one piece, with every attribute
        self.foresees_draws = foresees_draws  # the position's own generators are part of it
        self.widest = 64  # the bits of the widest int that has been met
        self.constant_objects: dict[int, Any] = {}  # instances of users' classes
        self.constant_containers: dict[int, tuple[Any, HeapKind]] = {}  # lists and the like, with their nodes
        self.new_tables = Slot()  # holds no kind, but alerts its readers to each new dict or set
        self._tables: list[HeapKind] = []
        self._classes: dict[type, HeapKind] = {}
        # Each entry holds its object too, so that no other can take its `id`.
        self._known: dict[tuple[int, Origin, Any], tuple[Any, Kind]] = {}
        # The values that a node's slot has yet to admit: soon, or if code ever asks for that attribute.
        self._waiting: list[tuple[HeapKind, str, Any, Origin]] = []
        self._unread: dict[tuple[HeapKind, str], dict[Origin, list[Any]]] = {}

    def constant(self, value: Any) -> Constant:
        return Constant(value, self)

    def class_node(self, cls: type) -> HeapKind:
        if cls not in self._classes:
            self._classes[cls] = HeapKind(cls)
            self.reads.attribute(cls, "__mro__")
        return self._classes[cls]

    def distinct_tables(self) -> list[HeapKind]:
        """The nodes of the dicts and sets that come from Python."""
        self._tables = [*{id(node.root): node.root for node in self._tables}.values()]
        return self._tables

    def prepare_for_packing(self, position: Kind | None, *, is_flat: bool) -> None:
        """Once inference has settled, provide for every position that the code can make."""
        nodes = [*reachable_from(position or NEVER).values()]
        known = {*map(id, self.distinct_tables())}
        if tables := [node for node in nodes if "hashes_" in node.facts.slots and id(node) not in known]:
            for node, name in itertools.product(tables, ("hashes_", "index_")):
                for buffer in nodes_in(node.facts.slots.get(name, Slot()).kind):
                    buffer.slot("item").admit(INT)  # even if the code never puts anything into the table
            self._tables += tables
            self.new_tables.alert()
        # In a flat position, an object's place tells which it is. The game itself may gain attributes
        # outside its rules, such as a picture that it keeps.
        for node in () if is_flat else self._classes.values():
            if (node.facts.unread or node == position) and not node.facts.is_read_whole:
                node.slot(UNREAD).admit(INT)

    def kind_of_constant(self, value: Any) -> Kind:
        return self.kind_of(value, Origin.CONSTANT)

    def kind_of_constants(self, values: Any) -> Kind:
        return self._finish(self._items(values, Origin.CONSTANT))

    def kind_of(self, value: Any, origin: Origin) -> Kind:
        return self._finish(self._kind(value, origin))

    def _finish(self, kind: Kind) -> Kind:
        # The contents of objects wait their turn, so that a long chain of them needs no recursion.
        while self._waiting:
            node, name, values, origin = self._waiting.pop()
            held = self._items(values, origin)
            node.slot(name).admit(held)
        return kind

    def _read(self, node: HeapKind, name: str) -> None:
        self._waiting += [
            (node, name, values, origin) for origin, values in self._unread.pop((node, name)).items()
        ]
        self._finish(NEVER)

    def _kind(self, value: Any, origin: Origin, any_length: bool = False, depth: int = 0) -> Kind:
        cls = type(value)
        if cls is int:
            bits = bits_for(value, value)
            self.widest = max(self.widest, min(bits, WIDEST_INT))
            return Int(bits) if bits <= WIDEST_INT else Opaque(int)
        if cls in _PLAIN:
            return _PLAIN[cls]
        if isinstance(value, enum.Enum):
            return Member(cls)
        if scalar := scalar_class(cls):
            return Simple(scalar)
        if is_letter(value):
            return Simple(cls)
        if origin is Origin.POSITION and callable(value) and id(value) not in self._named:
            if closures.holds_values(value):
                return self._closure(value, depth)
            if closures.wraps_values(value):
                return Opaque(cls)
            value = closures.as_method(value)
        if is_one_of_a_kind(value):
            return Constant(value)
        if is_generator(value) and not (self.foresees_draws and origin is Origin.POSITION):
            return Constant(value if origin is Origin.CONSTANT else shared_generator_for(value))
        any_length |= cls is tuple and depth >= _DEEPEST_TUPLE
        known = self._known.get((id(value), origin, any_length))
        return known[1] if known else self._compound(value, origin, any_length, depth)

    def _closure(self, function: Any, depth: int) -> Kind:
        if not closures.can_compile(function) or depth > _DEEPEST_TUPLE:
            return Opaque(types.FunctionType)
        cells, defaults, keywords = closures.held_by(function)
        items: list[Kind] = [
            Group(tuple, tuple(self._kind(item, Origin.POSITION, depth=depth + 1) for item in held))
            for held in (cells, defaults)
        ]
        items.append(self._kind(keywords, Origin.POSITION, depth=depth + 1))
        return Group(
            types.FunctionType, tuple(items), closures.field_names(function), self.source_of(function)
        )

    def _compound(self, value: Any, origin: Origin, any_length: bool, depth: int) -> Kind:
        cls, form = type(value), form_of(value, any_length=any_length)
        if form is None:
            return Opaque(cls)
        if origin is Origin.CONSTANT:
            self._note_contents(value, form)
        if form.is_value:
            names = () if isinstance(value, tuple) else tuple(form.fields)
            items = [self._field(name, item, origin, depth + 1) for name, item in form.fields.items()]
            if cls is types.MethodType and type(value.__func__) is types.FunctionType:
                items[0] = Constant(value.__func__)  # copies of a bound method share it
            group = Group(cls, tuple(items), names, form.tag)
            if cls is tuple and group.depth > _DEEPEST_TUPLE:
                return self._kind(value, origin, any_length=True)
            self._known[id(value), origin, any_length] = value, group
            return group
        node = HeapKind(cls) if is_builtin_container(cls) or cls is types.CellType else self.class_node(cls)
        self._known[id(value), origin, any_length] = value, node
        if "hashes_" in form.fields:
            self._tables.append(node)
            self.new_tables.alert()
        self._fill(node, form, {} if is_builtin_container(cls) else attributes(value), origin)
        if origin is Origin.CONSTANT and is_builtin_container(cls) and cls not in (tuple, frozenset):
            self.constant_containers[id(value)] = value, node
        # A module's list that the position holds too is one object, and so has one layout.
        other = Origin.CONSTANT if origin is Origin.POSITION else Origin.POSITION
        if cls not in (tuple, frozenset) and (twin := self._known.get((id(value), other, any_length))):
            return join(node, twin[1])
        return node

    def _note_contents(self, value: Any, form: ObjectForm) -> None:
        if form.tag:
            self.reads.array(value)
        elif isinstance(value, CONTAINERS):
            self.reads.items(value)
        if not form.is_value and not is_builtin_container(type(value)):
            self.constant_objects[id(value)] = value
            self.reads.items(() if is_the_compilers(value) else getattr(value, "__dict__", ()))
            for name in slot_names(type(value)):
                self.reads.attribute(value, name)

    def _fill(self, node: HeapKind, form: ObjectForm, own: dict[str, Any], origin: Origin) -> None:
        """`own` are the fields that are the object's attributes."""
        _mark(node, origin)
        facts, common = node.facts, node.facts.common
        facts.common = frozenset(form.fields) if common is None else common.intersection(form.fields)
        if facts.common != common or origin is Origin.RESULT:
            facts.new_absences.alert()
        if self.is_whole or origin is Origin.RESULT:
            node.read_whole()
        for name, item in form.fields.items():
            if name not in own:
                is_count = "hashes_" in form.fields and name in _LENGTHS
                node.slot(name).admit(INT if is_count else self._field(name, item, origin))
            elif name in facts.slots or facts.is_read_whole:
                self._waiting.append((node, name, [item], origin))
            else:
                self._unread.setdefault((node, name), {}).setdefault(origin, []).append(item)
                facts.unread.setdefault(name, functools.partial(self._read, node, name))

    def _field(self, name: str, item: Any, origin: Origin, depth: int = 0) -> Kind:
        if type(item) is Run:
            return self._buffer(item, origin)
        if origin is not Origin.RESULT and name in _LENGTHS:
            return self.constant(item)
        if origin is not Origin.RESULT and name in ("shape_", "strides_"):
            return Group(tuple, tuple(map(self.constant, item)))
        return self._kind(item, origin, depth=depth)

    def _buffer(self, run: Run, origin: Origin) -> Kind:
        if run.dtype and (id(run.items), origin, Buffer) in self._known:
            return self._known[id(run.items), origin, Buffer][1]
        node = HeapKind(Buffer, run.dtype)
        _mark(node, origin)
        node.slot("count").admit(self.constant(run.items.size if run.dtype else len(run.items)))
        if run.dtype:
            self._known[id(run.items), origin, Buffer] = run.items, node
            node.slot("item").admit(Simple(run.dtype))
        else:
            self._waiting.append((node, "item", run.items, origin))
        return node

    def _items(self, items: Any, origin: Origin) -> Kind:
        classes = {*map(type, items)}
        if classes == {int}:
            items = min(items), max(items)
        elif classes <= _PLAIN.keys():
            items = dict(zip(map(type, items), items, strict=True)).values()
        any_length = len({len(item) for item in items if type(item) is tuple}) > _MOST_TUPLE_LENGTHS
        kind: Kind = NEVER
        for item in items:
            if item is not HOLE:
                kind = join(kind, self._kind(item, origin, any_length and type(item) is tuple))
        return kind


def _mark(node: HeapKind, origin: Origin) -> None:
    facts = node.facts
    facts.in_position |= origin is Origin.POSITION
    facts.is_constant |= origin is Origin.CONSTANT
    facts.is_made |= origin is Origin.RESULT
