"""The kinds of live objects: those of the position, and the constants that the code reads."""

import dataclasses
import enum
import functools
import logging
import operator
import sys
import types
from typing import Any

from playout.compiler.infer.classes import CONTAINERS, is_builtin_container
from playout.compiler.infer.forms import HOLE, Form, Run, form_of, scalar_class
from playout.compiler.infer.kinds import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    STR,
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
)
from playout.compiler.infer.reads import Reads, is_the_compilers
from playout.compiler.runtime.arrays.scalars import is_letter
from playout.contract.randomness import is_generator, shared_generator_for
from playout.contract.values import slot_names

WIDEST_INT = 1024
_MOST_TUPLE_LENGTHS = 3  # among a list's items; more are held as tuples of any length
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
    def __init__(self, *, foresees_draws: bool = False) -> None:
        self.reads = Reads()
        self.foresees_draws = foresees_draws  # the position's own generators are part of it
        self.widest = 64
        self.constant_objects: dict[int, Any] = {}  # instances of users' classes
        self.new_tables = Slot()  # holds no kind, but alerts its readers to each new dict or set
        self._tables: list[HeapKind] = []
        self._classes: dict[type, HeapKind] = {}
        # Each entry holds its object too, so that no other can take its `id`.
        self._known: dict[tuple[int, Origin, Any], tuple[Any, Kind]] = {}
        self._waiting: list[tuple[HeapKind, Form, Origin]] = []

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

    def kind_of_constant(self, value: Any) -> Kind:
        return self.kind_of(value, Origin.CONSTANT)

    def kind_of_constants(self, values: Any) -> Kind:
        return self._finish(self._items(values, Origin.CONSTANT))

    def kind_of(self, value: Any, origin: Origin) -> Kind:
        return self._finish(self._kind(value, origin))

    def _finish(self, kind: Kind) -> Kind:
        # Objects wait their turn, so that a long chain of them needs no recursion.
        while self._waiting:
            self._fill(*self._waiting.pop())
        return kind

    def _kind(self, value: Any, origin: Origin, any_length: bool = False) -> Kind:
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
        if is_one_of_a_kind(value):
            return Constant(value)
        if is_generator(value) and not (self.foresees_draws and origin is Origin.POSITION):
            return Constant(value if origin is Origin.CONSTANT else shared_generator_for(value))
        known = self._known.get((id(value), origin, any_length))
        return known[1] if known else self._compound(value, origin, any_length)

    def _compound(self, value: Any, origin: Origin, any_length: bool) -> Kind:
        cls, form = type(value), form_of(value, any_length=any_length)
        if form is None:
            return Opaque(cls)
        if origin is Origin.CONSTANT:
            self._note_contents(value, form)
        if form.is_value:
            names = () if isinstance(value, tuple) else tuple(form.fields)
            items = [self._field(name, item, origin) for name, item in form.fields.items()]
            group = Group(cls, tuple(items), names, form.tag)
            self._known[id(value), origin, any_length] = value, group
            return group
        node = HeapKind(cls) if is_builtin_container(cls) else self.class_node(cls)
        self._known[id(value), origin, any_length] = value, node
        if "hashes_" in form.fields:
            self._tables.append(node)
            self.new_tables.alert()
        if is_builtin_container(cls):
            self._fill(node, form, origin)
        else:
            self._waiting.append((node, form, origin))
        return node

    def _note_contents(self, value: Any, form: Form) -> None:
        if form.tag:
            self.reads.array(value)
        elif isinstance(value, CONTAINERS):
            self.reads.items(value)
        if not form.is_value and not is_builtin_container(type(value)):
            self.constant_objects[id(value)] = value
            self.reads.items(() if is_the_compilers(value) else getattr(value, "__dict__", ()))
            for name in slot_names(type(value)):
                self.reads.attribute(value, name)

    def _fill(self, node: HeapKind, form: Form, origin: Origin) -> None:
        _mark(node, origin)
        common = node.facts.common
        node.facts.common = frozenset(form.fields) if common is None else common.intersection(form.fields)
        if node.facts.common != common or origin is Origin.RESULT:
            node.facts.new_absences.alert()
        for name, item in form.fields.items():
            kind = INT if "hashes_" in form.fields and name in _LENGTHS else self._field(name, item, origin)
            node.slot(name).admit(kind)

    def _field(self, name: str, item: Any, origin: Origin) -> Kind:
        if type(item) is Run:
            return self._buffer(item, origin)
        if origin is not Origin.RESULT and name in _LENGTHS:
            return self.constant(item)
        if origin is not Origin.RESULT and name in ("shape_", "strides_"):
            return Group(tuple, tuple(map(self.constant, item)))
        return self._kind(item, origin)

    def _buffer(self, run: Run, origin: Origin) -> Kind:
        if run.dtype and (id(run.items), origin, Buffer) in self._known:
            return self._known[id(run.items), origin, Buffer][1]
        node = HeapKind(Buffer, run.dtype)
        _mark(node, origin)
        node.slot("count").admit(self.constant(run.items.size if run.dtype else len(run.items)))
        if run.dtype:
            self._known[id(run.items), origin, Buffer] = run.items, node
        node.slot("item").admit(Simple(run.dtype) if run.dtype else self._items(run.items, origin))
        return node

    def _items(self, items: Any, origin: Origin) -> Kind:
        if items and {*map(type, items)} == {int}:
            items = min(items), max(items)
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
