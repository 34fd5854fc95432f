"""Live objects as bytes."""

import contextlib
import enum
import operator
import struct
import sys
import types
from typing import Any, NoReturn

from playout.compiler.infer import closures
from playout.compiler.infer.classes import is_held_as_value, members_of
from playout.compiler.infer.forms import HOLE, Run, form_of
from playout.compiler.infer.kinds import (
    STR,
    UNBOUND,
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
    Union,
)
from playout.compiler.layout.shapes import INDIRECT, INLINE, Layout, bytes_in, is_nullable, parts_of, words_in
from playout.compiler.layout.unread import Unread, take_unread
from playout.compiler.layout.writers import Link, PackingPlan, Places, pack_word, plan_for
from playout.compiler.runtime.arrays.scalars import is_letter, is_letter_class, scalar_class
from playout.compiler.runtime.text import short_word
from playout.contract.objects.anatomy import is_array, is_generator, owner_of_memory
from playout.contract.randomness import shared_generator_for

FLOAT_FORMATS = {"double": "<d", "float": "<f"}
_MOST_OPAQUE = 1 << 20
_GETTERS = (operator.itemgetter, operator.attrgetter, operator.methodcaller)


class Misfit(Exception):
    """A value is not of the kind that the code was compiled for."""

    attribute: "Attribute | None" = None  # the nearest one that holds the value


Attribute = tuple[Any, str]  # an object, and a name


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
    """Gathers objects in `data`. Pointers among them are offsets, until it is `located`."""

    def __init__(
        self,
        layout: Layout,
        opaques: Opaques,
        elsewhere: dict[int, int] | None = None,
        fixtures: "tuple[Packer, int] | None" = None,
        constants: "tuple[Packer, int] | None" = None,
    ) -> None:
        """`elsewhere` has the addresses of objects that lie in memory already, by their identities.

        So do the position's `fixtures` and the program's `constants`. Each comes with its data's address.
        """
        self.layout, self.opaques = layout, opaques
        self._elsewhere, self._fixtures, self._constants = elsewhere or {}, fixtures, constants
        self.data = bytearray()
        self.pointers: list[int] = []  # the offsets of words that hold offsets
        self.tables: list[tuple[HeapKind, int]] = []  # dicts and sets, whose hashes are still to be found
        self.borrowed: list[Link] = []  # links to objects that lie elsewhere
        self.offsets: dict[Any, tuple[int, Link]] = {}  # of the objects that are packed, by `key_of`
        self.unread = Unread()
        self._arrays: dict[int, list[Any]] = {}  # by the owner of their memory
        self._rearranged: dict[int, Any] = {}  # the copies that stand in for some of those
        self._waiting: list[tuple[Link, PackingPlan, int, Attribute | None]] = []
        self._attribute: Attribute | None = None

    def add(self, link: Link) -> int:
        """The offset of the object, which is packed with all that it reaches."""
        offset = self._place(link)
        self._drain()
        return offset

    def add_values(self, values: Any, kind: Kind) -> int:
        """Pack values of one kind side by side, and give the offset of the first."""
        stride, places = self.layout.shape(kind, None)
        start = self._reserve(stride * len(values))
        for index, value in enumerate(values):
            self.write_parts(start + index * stride, value, kind, places)
        self._drain()
        return start

    def constant_address(self, link: Link) -> int | None:
        """Of an object that a module or a class holds, and that the code may have put into the position."""
        if self._constants and (placed := self._constants[0].offsets.get(id(link.value))):
            offset, (_, node) = placed
            return self._constants[1] + offset if node == link.node else None
        return None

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
        """Fill in the objects that have been given their places, and those that they lead to."""
        try:
            while self._waiting:
                (value, node), plan, offset, self._attribute = self._waiting.pop()
                if plan.size:
                    self._fill_record(value, node, plan, offset)  # type: ignore[arg-type]
                elif node:
                    self._fill_buffer(value, node, plan, offset)
                else:  # a long str: its length, and a word for each character
                    struct.pack_into(f"{len(value) + 1}q", self.data, offset, len(value), *map(ord, value))
        except Misfit as misfit:
            misfit.attribute = self._attribute
            raise

    def _place(self, link: Link, inline_at: int | None = None) -> int:
        if placed := self.offsets.get(key := key_of(link)):
            return _offset_for(link, placed) if inline_at is None else _refuse()
        plan = plan_for(self.layout, link.node)
        offset = self._reserve(plan.size or _size(link, plan)) if inline_at is None else inline_at
        if inline_at is None or type(key) is int or link.node.tag:  # type: ignore[union-attr]
            self.offsets[key] = offset, link
        self._waiting.append((link, plan, offset, self._attribute))
        return offset

    def point(self, at: int, link: Link) -> None:
        """Write a pointer at that offset. Its object is packed too, unless it lies elsewhere."""
        if address := self.constant_address(link) or self._elsewhere.get(id(link.value)):
            self.borrowed.append(link)
        elif self._fixtures and link.node and self.layout.is_fixture(link.node):
            fixtures, base = self._fixtures
            if placed := fixtures.offsets.get(key_of(link)):
                address = base + _offset_for(link, placed)
            elif self.layout.is_flat:
                raise Misfit
        if address is None:
            self.pointers.append(at)
            address = self._place(link)
        pack_word(self.data, at, address)

    def _fill_record(self, value: Any, node: HeapKind, plan: PackingPlan, offset: int) -> None:
        fields, places = (form_of(value, any_length=True) or _refuse()).fields, plan.fields
        if UNREAD in places:
            fields[UNREAD] = self.unread.add(take_unread(fields, node), node, offset + places[UNREAD][0])
        elif plan.drops_unread:
            take_unread(fields, node)
        # A list that never grows has a constant room in compiled code, however many items it has left.
        if plan.room and plan.room > fields["size_"]:
            spare = [HOLE] * (plan.room - fields["size_"])
            fields |= {"room_": plan.room, "items_": Run([*fields["items_"].items, *spare])}
        if not plan.required <= fields.keys() <= places.keys():
            if plan.has_attributes:
                lacking, surplus = plan.required - fields.keys(), fields.keys() - places.keys()
                self._attribute = value, min(lacking | surplus)
            raise Misfit
        for name, item in fields.items():
            if plan.has_attributes:
                self._attribute = value, name
            start, write, flag = places[name]
            write(self, offset + start, item)
            if flag:
                self.data[offset + flag] = 1
        if "hashes_" in fields:
            self.tables.append((node, offset))

    def _fill_buffer(self, run: Run, node: HeapKind, plan: PackingPlan, offset: int) -> None:
        if run.dtype != node.tag or (plan.count is not None and plan.count != _count(run)):
            raise Misfit
        if run.dtype:
            self.data[offset : offset + run.items.nbytes] = run.items.tobytes("A")
        elif plan.bulk and {*map(type, run.items)} == {plan.item_class}:
            try:
                struct.pack_into(f"{len(run.items)}{plan.bulk}", self.data, offset, *run.items)
            except struct.error:
                raise Misfit from None
        else:
            write, stride = plan.write_item, plan.stride
            for index, item in enumerate(run.items):
                if item is not HOLE:
                    write(self, offset + index * stride, item)

    def write_parts(self, start: int, value: Any, kind: Kind, places: Places) -> None:
        for part, (form, offset) in zip(self.parts(value, kind), places, strict=True):
            at = start + offset
            if form == INLINE:
                self._place(part, at)
            elif form == INDIRECT:
                pack_word(self.data, at, link_at := self._reserve(8))
                self.point(link_at, part)
            elif type(part) is Link:
                self.point(at, part)
            else:
                self.data[at : at + bytes_in(form)] = _as_bytes(part, form)

    def parts(self, value: Any, kind: Any) -> list[Any]:
        """Numbers and links, one for each of `parts_of(kind)`."""
        sort = type(kind)
        if sort is Union:
            return self._union_parts(value, kind)
        value = closures.as_method(value) if kind.python is types.MethodType else value
        if not _is_of_family(value, kind):
            raise Misfit
        if sort is Group and kind.python is types.FunctionType:
            return self._closure_parts(value, kind)
        if sort is Int:
            if (value if value >= 0 else ~value).bit_length() >= kind.bits:
                raise Misfit
            return [value]
        if sort is HeapKind:
            return [Link(value, kind)]
        if sort is Group and is_array(value):
            return self._array_parts(value, kind)
        if sort is Group:
            form = form_of(value)
            fields = value if isinstance(value, tuple) else form.fields.values() if form else ()
            return [part for pair in zip(fields, kind.items, strict=True) for part in self.parts(*pair)]
        if sort is Member:
            return [value._value_ if is_held_as_value(kind.python) else members_of(kind.python).index(value)]
        if kind == STR:
            return [short_word(value) or Link(value, None)]
        if sort is Simple and isinstance(value, str | bytes):
            return [ord(value or "\0")]
        if sort is Simple:
            return [value.item() if hasattr(value, "item") else value]
        return [self.opaques.number(value)] if sort is Opaque else []

    def _closure_parts(self, function: Any, kind: Any) -> list[Any]:
        cells, *defaults = closures.held_by(function)
        captured = [
            cell if held.python is types.CellType else _contents_of(cell)
            for cell, held in zip(cells, getattr(kind.items[0], "items", ()), strict=True)
        ]
        fields = zip((tuple(captured), *defaults), kind.items, strict=True)
        return [part for pair in fields for part in self.parts(*pair)]

    def _array_parts(self, array: Any, kind: Group) -> list[Any]:
        """NumPy may have arranged an array's numbers in another way than compiled code does.

        A copy then stands in for it, unless another array shares its memory.
        """

        def parts(one: Any) -> list[Any]:
            fields = _with_idle_steps((form_of(one) or _refuse()).fields, kind).values()
            return [part for pair in zip(fields, kind.items, strict=True) for part in self.parts(*pair)]

        owner = id(owner_of_memory(array) if array.base is not None else array)
        sharers = self._arrays.setdefault(owner, [])
        sharers.append(array)
        if owner not in self._rearranged:
            with contextlib.suppress(Misfit):
                return parts(array)
            self._rearranged[owner] = array.copy()
        return parts(self._rearranged[owner]) if all(one is array for one in sharers) else _refuse()

    def _union_parts(self, value: Any, kind: Union) -> list[Any]:
        forms = (value,) if (method := closures.as_method(value)) is value else (value, method)
        tags = [
            tag for tag, member in enumerate(kind.options) if any(_is_of_family(one, member) for one in forms)
        ]
        # A closure may fit several members. One that stays in the interpreter is the last resort.
        for tag in sorted(tags, key=lambda tag: type(kind.options[tag]) is Opaque):
            with contextlib.suppress(Misfit):
                return self._member_parts(value, kind, tag)
        raise Misfit

    def _member_parts(self, value: Any, kind: Union, tag: int) -> list[Any]:
        parts = self.parts(value, kind.options[tag])
        if is_nullable(kind):
            return parts or [0]
        words: list[Any] = [tag]
        for part, form in zip(parts, parts_of(kind.options[tag]), strict=True):
            padded = b"" if type(part) is Link else _as_bytes(part, form).ljust(8, b"\0")
            words += struct.unpack(f"{words_in(form)}q", padded) if padded else [part]
        return words + [0] * (len(parts_of(kind)) - len(words))


def _contents_of(cell: types.CellType) -> Any:
    return cell.cell_contents if closures.is_filled(cell) else UNBOUND.value


def _refuse() -> NoReturn:
    raise Misfit


def key_of(link: Link) -> Any:
    """What links to one and the same packed object share."""
    value, node = link
    if node is None:
        return value
    if type(value) is Run:
        return id(value.items), node.tag or node
    # Equal tuples may be one object in Python, and of two kinds here.
    return (id(value), node) if type(value) in (tuple, frozenset) else id(value)


def _offset_for(link: Link, placed: tuple[int, Link]) -> int:
    """The offset of an object that is met again. Another node would read it in another layout."""
    offset, first = placed
    return offset if link.node == first.node or type(link.value) is Run else _refuse()


def _size(link: Link, plan: PackingPlan) -> int:
    return max(plan.stride * _count(link.value), 8) if link.node else 8 + 8 * len(link.value)


def _with_idle_steps(array: dict[str, Any], kind: Any) -> dict[str, Any]:
    """An array's fields, with the kind's own constants for a stride or an offset that is never used."""
    own, is_empty = dict(zip(kind.names, kind.items, strict=True)), 0 in array["shape_"]
    steps = zip(array["shape_"], array["strides_"], own["strides_"].items, strict=True)
    strides = [
        getattr(known, "value", step) if is_empty or size == 1 else step for size, step, known in steps
    ]
    offset = getattr(own["offset_"], "value", 0) if is_empty else array["offset_"]
    return array | {"strides_": tuple(strides), "offset_": offset}


def _count(run: Run) -> int:
    return run.items.size if run.dtype else len(run.items)


def _as_bytes(number: Any, form: str) -> bytes:
    if form in FLOAT_FORMATS:
        return struct.pack(FLOAT_FORMATS[form], number)
    size = bytes_in(form)
    return (int(number) % (1 << 8 * size)).to_bytes(size, "little")


def _is_of_family(value: Any, kind: Any) -> bool:
    sort, cls = type(kind), type(value)
    if sort is Constant:
        return kind == Constant(value) or _is_alike(value, kind.value)
    if cls is Run:
        return kind.python is Buffer
    if sort is Group and cls is kind.python:
        if cls is types.FunctionType:
            is_plain = (
                kind.names == closures.WRAPPER_FIELDS or closures.field_names(value) == closures.HELD_FIELDS
            )
            return is_plain and value.__code__ is kind.tag.code and value.__globals__ is kind.tag.namespace
        if isinstance(value, tuple):
            return len(value) == len(kind.items)
        return (form := form_of(value)) is not None and (form.tag, *form.fields) == (kind.tag, *kind.names)
    if is_letter_class(cls) and cls is kind.python:
        return is_letter(value) == (sort is Simple)
    if sort is Opaque and not isinstance(value, enum.Enum) and cls is kind.python:
        return cls is not int or value.bit_length() >= 64
    return cls is kind.python or (sort is Simple and scalar_class(cls) is kind.python)


def _is_alike(value: Any, constant: Any) -> bool:
    """Each new position may have its own generator, or its own copy of a lambda, a getter or a dtype."""
    if type(value) is type(constant) and isinstance(value, _GETTERS):
        return bool(value.__reduce__() == constant.__reduce__())
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.dtype):
        return type(value) is type(constant) and bool(value == constant)
    if closures.stands_for(constant, value):
        return True
    if is_generator(value):
        return shared_generator_for(value) is constant
    if type(value) is types.FunctionType is type(constant) and value.__code__ is constant.__code__:
        has_own_values = value.__closure__ or value.__defaults__ or value.__kwdefaults__
        return not has_own_values and value.__globals__ is constant.__globals__
    return False
