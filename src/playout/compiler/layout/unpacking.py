"""Values in native memory as live objects."""

import array
import collections
import ctypes
import functools
import struct
import sys
import types
from collections.abc import Iterator
from typing import Any

from playout.compiler.infer.classes import CONTAINERS, HEAP_TYPE, is_held_as_value, is_transparent, members_of
from playout.compiler.infer.forms import Run
from playout.compiler.infer.kinds import (
    STR,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Int,
    Kind,
    Member,
    Opaque,
    Pointer,
    Union,
    reachable_from,
)
from playout.compiler.layout.packing import FLOAT_FORMATS, Opaques, Packer
from playout.compiler.layout.shapes import (
    INLINE,
    Layout,
    bytes_in,
    is_internal,
    is_nullable,
    parts_of,
    words_in,
)
from playout.compiler.runtime import dict_tables, set_tables
from playout.compiler.runtime.arrays.scalars import dtype_of, is_letter_class
from playout.compiler.runtime.primitives import Keywords
from playout.native.structs import ints_at, read

_VALUES = (
    *(tuple, range, slice, complex, bytes, Keywords),
    *(types.MethodType, types.MappingProxyType, functools.partial),
)


def can_unpack(kind: Kind) -> bool:
    """A running generator or a local function cannot leave native code."""
    inner = [slot.kind for node in reachable_from(kind).values() for slot in node.facts.slots.values()]
    return all(map(_has_python_form, (kind, *inner)))


def _has_python_form(kind: Any) -> bool:
    cls = kind.python
    if type(kind) is Union:
        return all(map(_has_python_form, kind.options))
    if type(kind) is Group:
        is_known = issubclass(cls, _VALUES) or cls.__module__ in ("numpy", "fractions")
        return is_known and all(map(_has_python_form, kind.items))
    if type(kind) is HeapKind:
        is_ours = cls.__module__.startswith("playout.compiler") or issubclass(cls, BaseException)
        return cls is Buffer or cls is tuple or (is_transparent(cls) and not is_ours)
    return type(kind) is not Pointer


class Unpacker:
    """Arrays come out as views of the native memory."""

    def __init__(self, layout: Layout, opaques: Opaques, constants: dict[int, Any] | None = None) -> None:
        """`constants` are objects of Python's own, by the addresses of their copies."""
        self._layout, self._opaques, self._constants = layout, opaques, constants or {}
        self._made: dict[tuple[int, HeapKind], Any] = {}

    @property
    def addresses(self) -> dict[int, int]:
        """The address of each object that has been unpacked, by its `id`."""
        return {id(made): address for (address, node), made in self._made.items() if node.python is not tuple}

    def is_misread_by(self, packer: Packer) -> bool:
        """Whether the packer has a wrong hold on something that was unpacked here.

        A list that it links to as one of another node would be read in the wrong layout. Writes to its copy
        of an array's view would be lost.
        """
        nodes = {id(made): node for (_, node), made in self._made.items()}
        if any(nodes.get(id(value), node) != node for value, node in packer.borrowed):
            return True
        ours = [made for (_, node), made in self._made.items() if node.python is Buffer]
        packed = [value.items for _, value in packer.offsets.values() if type(value) is Run and value.dtype]
        return any(sys.modules["numpy"].may_share_memory(one, other) for one in ours for other in packed)

    def value_at(self, address: int, kind: Kind) -> Any:
        return self._read(address, kind, None)

    def _read(self, address: int, kind: Kind, holder: HeapKind | None) -> Any:
        places = self._layout.shape(kind, holder).places
        parts = [
            (address + at).to_bytes(8, "little")
            if form == INLINE
            else ctypes.string_at(address + at, bytes_in(form))
            for form, at in places
        ]
        return self._value(iter(parts), kind)

    def _value(self, parts: Iterator[bytes], kind: Any) -> Any:
        sort = type(kind)
        if sort is Constant:
            return kind.value
        if sort is Group:
            return self._group(kind, [self._value(parts, item) for item in kind.items])
        if sort is Union:
            return self._member([next(parts) for _ in parts_of(kind)], kind)
        raw, form = next(parts), parts_of(kind)[0]
        if form in FLOAT_FORMATS:
            return kind.python(struct.unpack(FLOAT_FORMATS[form], raw)[0])
        number = int.from_bytes(
            raw, "little", signed=not kind.python.__name__.startswith("uint") or sort is HeapKind
        )
        if sort is HeapKind:
            return self.object_at(number, kind)
        if sort is Member:
            return kind.python(number) if is_held_as_value(kind.python) else members_of(kind.python)[number]
        if sort is Opaque:
            return self._opaques.objects[number]
        if is_letter_class(kind.python):
            return kind.python(chr(number) if number else "")
        if kind == STR:
            if number & 1:
                return raw[1 : 1 + (raw[0] >> 1)].decode("latin-1")
            return "".join(map(chr, read(ints_at(number + 8), ints_at(number)[0])))
        return number if sort is Int else kind.python(number & 1 if form == "i1" else number)

    def _member(self, words: list[bytes], kind: Union) -> Any:
        if is_nullable(kind):
            return self._value(iter(words), kind.options[any(words[0])])
        member, rest = kind.options[words[0][0] | words[0][1] << 8], iter(words[1:])
        parts = [
            b"".join(next(rest) for _ in range(words_in(form)))[: bytes_in(form)] for form in parts_of(member)
        ]
        return self._value(iter(parts), member)

    def _group(self, kind: Group, items: list[Any]) -> Any:
        if issubclass(kind.python, tuple):
            return tuple.__new__(kind.python, items)
        if kind.python is Keywords:
            return dict(zip(kind.names, items, strict=True))
        if kind.python is bytes:
            return items[0].encode("latin-1")
        if kind.python is functools.partial:
            return functools.partial(items[0], *items[1], **items[2])
        if kind.tag is None:
            return kind.python(*items)
        (address, room, offset, shape, strides), numpy = items, sys.modules["numpy"]
        dtype, key = dtype_of(kind.tag[0]), (address, kind.items[0])
        if key not in self._made:
            memory = (ctypes.c_char * (room * dtype.itemsize)).from_address(address)
            self._made[key] = numpy.ndarray(room, dtype, memory)  # type: ignore[index]
        steps = [stride * dtype.itemsize for stride in strides]
        return numpy.ndarray(shape, dtype, self._made[key], offset * dtype.itemsize * all(shape), steps)  # type: ignore[index]

    def object_at(self, address: int, node: HeapKind) -> Any:
        cls = node.python
        if cls is Buffer:
            return address
        if address in self._constants:
            return self._constants[address]
        if (address, node) in self._made:
            return self._made[address, node]
        record = self._layout.record(node)

        def field(name: str) -> Any:
            return self._read(address + record.offsets[name], node.slot(name).kind, node)

        def items(name: str, places: Any) -> list[Any]:
            buffer: Any = node.slot(name).kind
            start, stride, kind = field(name), self._layout.stride(buffer), buffer.slot("item").kind
            return [self._read(start + place * stride, kind, buffer) for place in places]

        def occupied(count: int, *vacant: int) -> list[int]:
            return [
                at for at, code in enumerate(read(ints_at(field("hashes_")), count)) if code not in vacant
            ]

        if cls is tuple:
            return tuple(items("items_", range(field("size_"))))
        base: Any = next((base for base in CONTAINERS if issubclass(cls, base)), None)
        if base in (set, frozenset):
            found = items("items_", occupied(field("mask_") + 1, set_tables.EMPTY, set_tables.DUMMY))
            made = frozenset.__new__(cls, found) if base is frozenset else set.__new__(cls)
        elif base is array.array:
            made = base.__new__(cls, field("typecode_"), items("items_", range(field("size_"))))
        else:
            maker: Any = base or next(base for base in cls.__mro__ if not base.__flags__ & HEAP_TYPE)
            made = (collections.OrderedDict if issubclass(cls, collections.OrderedDict) else maker).__new__(
                cls
            )
        self._made[address, node] = made
        for name in record.offsets:
            is_there = name not in record.flags or ctypes.string_at(address + record.flags[name], 1) == b"\1"
            if (
                is_there
                and not is_internal(name, cls)
                and (name != "maxlen" or base is not collections.deque)
            ):
                object.__setattr__(made, name, field(name))
        if base is set:
            set.update(made, found)
        elif base is dict:
            places = occupied(field("used_"), dict_tables.DELETED)
            base = collections.OrderedDict if isinstance(made, collections.OrderedDict) else dict
            for pair in zip(items("keys_", places), items("values_", places), strict=True):
                base.__setitem__(made, *pair)
        elif base in (list, bytearray, collections.deque):
            bound = [field("maxlen")] if base is collections.deque else []
            base.__init__(made, items("items_", range(field("size_"))), *bound)
        return made
