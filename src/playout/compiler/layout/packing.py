"""Live objects as bytes."""

import enum
import struct
import types
from typing import Any, NamedTuple

from playout.compiler.infer.classes import is_held_as_value, members_of
from playout.compiler.infer.forms import HOLE, Run, form_of, scalar_class
from playout.compiler.infer.kinds import (
    BOOL,
    FLOAT,
    INT,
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
    Union,
)
from playout.compiler.layout.shapes import INLINE, Layout, bytes_in, is_nullable, parts_of, words_in
from playout.compiler.runtime.arrays.scalars import is_letter, is_letter_class
from playout.compiler.runtime.text import short_word
from playout.contract.randomness import is_generator, shared_generator_for

FLOAT_FORMATS = {"double": "<d", "float": "<f"}
_BULK: dict[Kind, str] = {INT: "q", FLOAT: "d", BOOL: "?"}
_MOST_OPAQUE = 1 << 20
_pack_word = struct.Struct("q").pack_into


class Misfit(Exception):
    """A value is not of the kind that the code was compiled for."""


class Link(NamedTuple):
    """A pointer that is still to be packed: to an object of that node, or without a node to a long str."""

    value: Any
    node: HeapKind | None


class Opaques:
    """Keeps alive the objects that native code knows only by number. Equal ones share it."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._numbers: dict[Any, int] = {}

    def number(self, value: Any) -> int:
        by_value = type(value).__hash__ not in (None, object.__hash__)  # type: ignore[comparison-overlap]
        key = (type(value), value, repr(value)) if by_value and type(value) is not int else id(value)
        if key not in self._numbers:
            if len(self.objects) >= _MOST_OPAQUE:
                raise Misfit
            self._numbers[key] = len(self.objects)
            self.objects.append(value)
        return self._numbers[key]


class Packer:
    def __init__(self, layout: Layout, opaques: Opaques, elsewhere: dict[int, int] | None = None) -> None:
        """`elsewhere` has the addresses of objects that lie in memory already, by their identities."""
        self.layout, self.opaques, self._elsewhere = layout, opaques, elsewhere or {}
        self.data = bytearray()
        self.pointers: list[int] = []  # the offsets of words that hold offsets
        self.tables: list[tuple[HeapKind, int]] = []  # dicts and sets, whose hashes are still to be found
        self.borrowed: list[Link] = []  # links to objects that lie elsewhere
        self.offsets: dict[Any, tuple[int, Any]] = {}
        self._waiting: list[tuple[Link, int]] = []

    def add(self, link: Link) -> int:
        """The offset of the object, which is packed with all that it reaches."""
        offset = self._place(link)
        self._drain()
        return offset

    def add_values(self, values: Any, kind: Kind) -> int:
        """Pack values of one kind side by side, and give the offset of the first."""
        stride = self.layout.shape(kind, None).size
        start = self._reserve(stride * len(values))
        for index, value in enumerate(values):
            self._write(start + index * stride, value, kind, None)
        self._drain()
        return start

    def located(self, base: int) -> bytes:
        """The bytes as they must be at the address `base`, with offsets turned into pointers."""
        if not self.pointers:
            return bytes(self.data)
        data = self.data[:]
        with memoryview(data).cast("q") as words:
            for offset in self.pointers:
                words[offset >> 3] += base
        return bytes(data)

    def _reserve(self, size: int) -> int:
        start = len(self.data)
        self.data += bytes(size + -size % 8)
        return start

    def _drain(self) -> None:
        while self._waiting:
            self._fill(*self._waiting.pop())

    def _place(self, link: Link, inline_at: int | None = None) -> int:
        value, node = link
        is_run = type(value) is Run
        key = value if node is None else (id(value.items), Buffer) if is_run else id(value)
        # Equal tuples may be one object in Python, and of two kinds here.
        if type(value) is tuple or (is_run and not value.dtype):
            key = (key, node, inline_at)
        if key in self.offsets:
            if inline_at is not None:
                raise Misfit
            return self.offsets[key][0]
        offset = self._reserve(self._size(link)) if inline_at is None else inline_at
        self.offsets[key] = offset, value
        self._waiting.append((link, offset))
        return offset

    def _size(self, link: Link) -> int:
        value, node = link
        if node is None:
            return 8 + 8 * len(value)
        if node.python is Buffer:
            return max(self.layout.items_of(node).stride * _count(value), 8)
        return self.layout.record(node).size

    def _fill(self, link: Link, offset: int) -> None:
        value, node = link
        if node is None:
            struct.pack_into(f"{len(value) + 1}q", self.data, offset, len(value), *map(ord, value))
        elif node.python is Buffer:
            self._fill_buffer(value, node, offset)
        else:
            form = form_of(value, any_length=True)
            fields, (places, required) = form.fields if form else {}, self.layout.fields_of(node)
            if not required <= fields.keys() <= places.keys():
                raise Misfit
            for name, item in fields.items():
                start, kind, flag = places[name]
                self._write(offset + start, item, kind, node)
                if flag:
                    self.data[offset + flag] = 1
            if "hashes_" in fields:
                self.tables.append((node, offset))

    def _fill_buffer(self, run: Run, node: HeapKind, offset: int) -> None:
        kind, stride, count = self.layout.items_of(node)
        if run.dtype != node.tag or (count is not None and count != _count(run)):
            raise Misfit
        if run.dtype:
            self.data[offset : offset + run.items.nbytes] = run.items.tobytes("A")
        elif (code := _BULK.get(kind)) and {*map(type, run.items)} == {kind.python}:
            try:
                struct.pack_into(f"{len(run.items)}{code}", self.data, offset, *run.items)
            except struct.error:
                raise Misfit from None
        else:
            for index, item in enumerate(run.items):
                if item is not HOLE:
                    self._write(offset + index * stride, item, kind, node)

    def _write(self, start: int, value: Any, kind: Kind, holder: HeapKind | None) -> None:
        # The usual kinds go first, since every search begins by packing its position.
        cls: Any = type(value)
        if type(kind) is Int and kind.bits == 64 and not kind.loose:
            if cls is not int or not -(1 << 63) <= value < 1 << 63:
                raise Misfit
            _pack_word(self.data, start, value)
            return
        if cls is bool is kind.python and type(kind) is Simple:
            self.data[start] = value
            return
        if cls is int is kind.python and type(kind) is Constant and value == kind.value:
            return
        parts = self.parts(value, kind)
        for part, (form, offset) in zip(parts, self.layout.shape(kind, holder).places, strict=True):
            at = start + offset
            if form == INLINE:
                self._place(part, at)
                continue
            if type(part) is Link and id(part.value) in self._elsewhere:
                self.borrowed.append(part)
                part = self._elsewhere[id(part.value)]
            elif type(part) is Link:
                self.pointers.append(at)
                part = self._place(part)
            self.data[at : at + bytes_in(form)] = _as_bytes(part, form)

    def parts(self, value: Any, kind: Any) -> list[Any]:
        """Numbers and links, one for each of `parts_of(kind)`."""
        sort = type(kind)
        if sort is Union:
            return self._union_parts(value, kind)
        if not _is_of_family(value, kind):
            raise Misfit
        if sort is Int:
            if (value if value >= 0 else ~value).bit_length() >= kind.bits:
                raise Misfit
            return [value]
        if sort is HeapKind:
            return [Link(value, kind)]
        if sort is Group:
            form = form_of(value)
            fields = value if isinstance(value, tuple) else form.fields.values() if form else ()
            return [part for pair in zip(fields, kind.items, strict=True) for part in self.parts(*pair)]
        if sort is Member:
            return [value._value_ if is_held_as_value(kind.python) else members_of(kind.python).index(value)]
        if kind == STR:
            return [short_word(value) or Link(value, None)]
        if sort is Simple and isinstance(value, str):
            return [ord(value or "\0")]
        if sort is Simple:
            return [value.item() if hasattr(value, "item") else value]
        return [self.opaques.number(value)] if sort is Opaque else []

    def _union_parts(self, value: Any, kind: Union) -> list[Any]:
        tag = next((tag for tag, member in enumerate(kind.options) if _is_of_family(value, member)), None)
        if tag is None:
            raise Misfit
        parts = self.parts(value, kind.options[tag])
        if is_nullable(kind):
            return parts or [0]
        words: list[Any] = [tag]
        for part, form in zip(parts, parts_of(kind.options[tag]), strict=True):
            padded = b"" if type(part) is Link else _as_bytes(part, form).ljust(8, b"\0")
            words += struct.unpack(f"{words_in(form)}q", padded) if padded else [part]
        return words + [0] * (len(parts_of(kind)) - len(words))


def _count(run: Run) -> int:
    return run.items.size if run.dtype else len(run.items)


def _as_bytes(number: Any, form: str) -> bytes:
    if form in FLOAT_FORMATS:
        return struct.pack(FLOAT_FORMATS[form], number)
    size = bytes_in(form)
    return (int(number) & (1 << 8 * size) - 1).to_bytes(size, "little")


def _is_of_family(value: Any, kind: Any) -> bool:
    sort, cls = type(kind), type(value)
    if sort is Constant:
        return kind == Constant(value) or _is_alike(value, kind.value)
    if cls is Run:
        return kind.python is Buffer
    if sort is Group and cls is kind.python:
        if isinstance(value, tuple):
            return len(value) == len(kind.items)
        return (form := form_of(value)) is not None and (form.tag, *form.fields) == (kind.tag, *kind.names)
    if is_letter_class(cls) and cls is kind.python:
        return is_letter(value) == (sort is Simple)
    if sort is Opaque and not isinstance(value, enum.Enum) and cls is kind.python:
        return cls is not int or value.bit_length() >= 64
    return cls is kind.python or (sort is Simple and scalar_class(cls) is kind.python)


def _is_alike(value: Any, constant: Any) -> bool:
    """Each new position may have its own generator, or its own copy of a lambda."""
    if is_generator(value):
        return shared_generator_for(value) is constant
    if type(value) is types.FunctionType is type(constant) and value.__code__ is constant.__code__:
        has_own_values = value.__closure__ or value.__defaults__ or value.__kwdefaults__
        return not has_own_values and value.__globals__ is constant.__globals__
    return False
