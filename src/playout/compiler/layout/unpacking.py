"""Values in native memory as live objects."""

import array
import collections
import contextlib
import ctypes
import functools
import struct
import sys
import types
from collections.abc import Generator, Iterator, MutableMapping, Sequence
from typing import Any

from playout.compiler.infer.classes import (
    CONTAINERS,
    HEAP_TYPE,
    is_builtin_container,
    is_held_as_value,
    is_transparent,
    members_of,
)
from playout.compiler.infer.closures import WRAPPER_FIELDS
from playout.compiler.infer.forms import Run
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
    Pointer,
    Union,
    is_derived,
    nodes_in,
    reachable_from,
)
from playout.compiler.layout.packing import FLOAT_FORMATS, Packer
from playout.compiler.layout.shapes import (
    INDIRECT,
    INLINE,
    bytes_in,
    is_internal,
    is_nullable,
    parts_of,
    words_in,
)
from playout.compiler.layout.unread import Attributes, take_unread
from playout.compiler.layout.writers import BULK
from playout.compiler.runtime import dict_tables, set_slots
from playout.compiler.runtime.arrays.scalars import dtype_of, is_letter_class, letter_with
from playout.compiler.runtime.primitives import Keywords
from playout.contract.errors import UncopyableError
from playout.contract.objects.anatomy import ATOMS, Sort, anatomy_of, attributes
from playout.contract.objects.copying import Copier
from playout.contract.objects.reach import reach_of
from playout.contract.randomness import shared_generator_for
from playout.native.structs import ints_at, read

_VIEWABLE = (Buffer, bytearray, array.array)
_VALUES = (
    *(tuple, range, slice, complex, bytes, Keywords),
    *(types.MethodType, types.MappingProxyType, functools.partial),
)
# A step of unpacking. It yields the address and the node of each object that it needs, and is sent that.
Step = Generator[tuple[int, HeapKind], Any, Any]


def can_unpack(kind: Kind, *, closures: bool = False) -> bool:
    """A running generator cannot leave native code. A local function can, but as another object each time."""
    inner = [slot.kind for node in reachable_from(kind).values() for slot in node.facts.slots.values()]
    return all(_has_python_form(one, closures) for one in (kind, *inner))


def _has_python_form(kind: Any, closures: bool) -> bool:
    cls = kind.python
    if type(kind) is Union:
        return all(_has_python_form(member, closures) for member in kind.options)
    if type(kind) is Group:
        is_known = issubclass(cls, _VALUES) or is_derived(kind) or cls.__module__ in ("numpy", "fractions")
        if cls is types.FunctionType:
            is_known = closures and kind.tag.is_users and kind.names != WRAPPER_FIELDS
        return is_known and all(_has_python_form(item, closures) for item in kind.items)
    if cls is types.CellType:
        return closures
    if type(kind) is HeapKind:
        is_ours = cls.__module__.startswith("playout.compiler") or issubclass(cls, BaseException)
        return cls is Buffer or cls is tuple or (is_transparent(cls) and not is_ours)
    # An iterator, a cache or a weak reference would still lead to the objects that were packed.
    holds_others = hasattr(cls, "__next__") or (
        type(kind) is Opaque and anatomy_of(cls).sort is Sort.READABLE
    )
    return type(kind) is not Pointer and not (closures and holds_others)


def _is_built_in(method: Any) -> bool:
    """Whether it is a built-in type's, or the runtime's in place of one."""
    return hasattr(method, "__objclass__") or str(method.__module__).startswith("playout.compiler.")


def _cell_for(value: Any) -> types.CellType:
    return types.CellType() if value is UNBOUND.value else types.CellType(value)


def _closure(kind: Any, captured: Any, defaults: Any, keywords: Any) -> Any:
    cells = [one if type(one) is types.CellType else _cell_for(one) for one in captured]
    function = types.FunctionType(kind.tag.code, kind.tag.namespace, None, defaults or None, tuple(cells))
    function.__kwdefaults__ = keywords or None
    return function


class Unpacker:
    """Arrays come out as views of the native memory."""

    def __init__(self, packer: Packer, constants: dict[int, Any], heap: int) -> None:
        """`constants` are objects of Python's own, by the addresses of the copies that `packer` has made."""
        self._layout, self._opaques, self._constants = packer.layout, packer.opaques, constants
        self._heap = heap
        self.count = 0  # of the values that have been read one by one
        self._made: dict[tuple[int, HeapKind], Any] = {}
        # Items are hashed last, when all the attributes that a hash may need are there.
        self._tables: list[tuple[Any, list[Any]]] = []
        self._unread: MutableMapping[int, Attributes] = packer.unread.by_number
        self._originals: dict[tuple[int, HeapKind | None], Any] = {}  # of a flat position's objects
        self._holders: list[tuple[Any, Attributes]] = []  # objects with unread attributes

    @property
    def addresses(self) -> dict[int, int]:
        """The address of each object that has been unpacked, by its `id`."""
        return {id(made): address for (address, node), made in self._made.items() if node.python is not tuple}

    def is_misread_by(self, packer: Packer) -> bool:
        """Whether the packer has a wrong hold on something that was unpacked here.

        A list that it links to as one of another node would be read in the wrong layout. Writes to its copy
        of a view, of an array or of bytes, would be lost.
        """
        nodes = {id(made): node for (_, node), made in self._made.items()}
        if any(nodes.get(id(value), node) != node for value, node in packer.borrowed):
            return True
        ours = [made for (_, node), made in self._made.items() if issubclass(node.python, _VIEWABLE)]
        packed = [
            value.items for _, (value, _) in packer.offsets.values() if type(value) is Run and value.dtype
        ]
        return any(sys.modules["numpy"].may_share_memory(one, other) for one in ours for other in packed)

    def value_at(self, address: int, kind: Kind) -> Any:
        return self._run(self._read(address, kind, None))

    def position_at(self, address: int, node: HeapKind, sources: Sequence[tuple[Packer, int]]) -> Any:
        """A position that has come from these packers, whose data lay at these addresses.

        Its unread attributes are copied, and then refer to its own objects.
        """
        self._unread = collections.ChainMap(*[packer.unread.by_number for packer, _ in sources], self._unread)
        for packer, base in sources if self._layout.is_flat else ():
            self._originals |= {(base + at, link.node): link.value for at, link in packer.offsets.values()}
        position = self._run(self._object(address, node))
        if not all(ATOMS.issuperset(map(type, unread.values())) for _, unread in self._holders):
            copier = Copier(reach_of(type(position)), dict(self._counterparts(sources)), shared_generator_for)
            copies = [unread for _, unread in self._holders]
            with contextlib.suppress(UncopyableError):  # then the game has a `copy` of its own, which follows
                copies = copier.copy(copies)
            for (holder, _), unread in zip(self._holders, copies, strict=True):
                for name, value in unread.items():
                    object.__setattr__(holder, name, value)
        return position

    def _counterparts(self, sources: Sequence[tuple[Packer, int]]) -> Iterator[tuple[int, Any]]:
        """The `id` of each object that was packed, with what it has become."""
        for packer, base in sources:
            for offset, (value, node) in packer.offsets.values():
                if node and node.python is not Buffer and type(value) is not tuple:
                    yield id(value), self._run(self._object(base + offset, node))
                elif node and node.tag:
                    owner, numpy = value.items, sys.modules["numpy"]
                    memory = (ctypes.c_char * owner.nbytes).from_address(base + offset)
                    whole = self._made.setdefault(
                        (base + offset, node), numpy.ndarray(owner.size, owner.dtype, memory)
                    )
                    yield id(owner), numpy.ndarray(owner.shape, owner.dtype, whole, 0, owner.strides)

    def _run(self, first: Step) -> Any:
        """Each object's step waits on a stack of our own, so that a long chain of them needs no recursion."""
        steps, answer = [first], None
        while steps:
            try:
                steps.append(self._object(*steps[-1].send(answer)))
                answer = None
            except StopIteration as finished:
                steps.pop()
                answer = finished.value
        for table, items in self._tables:
            if isinstance(table, set):
                set.update(table, items)
            else:
                base: Any = collections.OrderedDict if isinstance(table, collections.OrderedDict) else dict
                for pair in items:
                    base.__setitem__(table, *pair)
        self._tables.clear()
        return answer

    def _read(self, address: int, kind: Kind, holder: HeapKind | None) -> Step:
        places = self._layout.shape(kind, holder).places
        return self._value(iter([self._part(address + at, form) for form, at in places]), kind)

    def _part(self, address: int, form: str) -> bytes:
        if form == INDIRECT:
            return ctypes.string_at(self._heap + ints_at(address)[0], 8)
        return address.to_bytes(8, "little") if form == INLINE else ctypes.string_at(address, bytes_in(form))

    def _value(self, parts: Iterator[bytes], kind: Any) -> Step:
        sort = type(kind)
        self.count += 1
        if sort is Constant:
            return kind.value
        if sort is Group:
            items = []
            for item in kind.items:
                items.append((yield from self._value(parts, item)))
            return self._group(kind, items)
        if sort is Union:
            return (yield from self._member([next(parts) for _ in parts_of(kind)], kind))
        if sort is HeapKind:
            address = int.from_bytes(next(parts), "little")
            return address if kind.python is Buffer else (yield address, kind)
        return self._scalar(next(parts), kind)

    def _scalar(self, raw: bytes, kind: Any) -> Any:
        sort, form = type(kind), parts_of(kind)[0]
        if form in FLOAT_FORMATS:
            return kind.python(struct.unpack(FLOAT_FORMATS[form], raw)[0])
        number = int.from_bytes(raw, "little", signed=not kind.python.__name__.startswith("uint"))
        if sort is Member:
            return kind.python(number) if is_held_as_value(kind.python) else members_of(kind.python)[number]
        if sort is Opaque:
            return self._opaques.objects[number]
        if is_letter_class(kind.python):
            return letter_with(kind.python, number)
        if kind == STR:
            if number & 1:  # a short one, in the word itself: see `runtime/text.py`
                return raw[1 : 1 + (raw[0] >> 1)].decode("latin-1")
            return "".join(map(chr, read(ints_at(number + 8), ints_at(number)[0])))
        return number if sort is Int else kind.python(number & 1 if form == "i1" else number)

    def _member(self, words: list[bytes], kind: Union) -> Step:
        if is_nullable(kind):
            return self._value(iter(words), kind.options[any(words[0])])
        member, rest = kind.options[int.from_bytes(words[0][:2], "little")], iter(words[1:])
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
        if kind.python is types.FunctionType:
            return _closure(kind, *items)
        if kind.python is types.MethodType and _is_built_in(items[0]):
            return getattr(items[1], items[0].__name__)
        if is_derived(kind) and not is_letter_class(kind.python):
            return type(items[0]).__new__(kind.python, items[0])
        if kind.tag is None:
            return kind.python(*items)
        return self._array(kind, items)

    def _array(self, kind: Group, items: list[Any]) -> Any:
        (address, room, offset, shape, strides), numpy = items, sys.modules["numpy"]
        dtype, key = dtype_of(kind.tag[0]), (address, kind.items[0])
        is_writable, room = room >= 0, max(room, ~room)  # see `forms.py`
        if key not in self._made:
            memory = (ctypes.c_char * (room * dtype.itemsize)).from_address(address)
            self._made[key] = numpy.ndarray(room, dtype, memory)  # type: ignore[index]
        steps = [stride * dtype.itemsize for stride in strides]
        made = numpy.ndarray(shape, dtype, self._made[key], offset * dtype.itemsize * all(shape), steps)  # type: ignore[index]
        made.flags.writeable = is_writable
        return made

    def _field(self, address: int, node: HeapKind, name: str) -> Step:
        return self._read(address + self._layout.record(node).offsets[name], node.slot(name).kind, node)

    def _items(self, address: int, node: HeapKind, name: str, places: Sequence[int]) -> Step:
        """Those at some places of the buffer that is the object's field `name`."""
        buffer: Any = node.slot(name).kind
        start = yield from self._field(address, node, name)
        kind, stride, _ = self._layout.items_of(buffer)
        if type(places) is range and (code := BULK.get(kind)):
            return [*struct.unpack(f"{len(places)}{code}", ctypes.string_at(start, len(places) * stride))]
        items = []
        for place in places:
            items.append((yield from self._read(start + place * stride, kind, buffer)))
        return items

    def _contents(self, address: int, node: HeapKind) -> Step:
        """The items of a container. Those of a dict are pairs."""
        field = functools.partial(self._field, address, node)
        items = functools.partial(self._items, address, node)
        if "hashes_" not in node.facts.slots:
            return (yield from items("items_", range((yield from field("size_")))))
        is_dict = issubclass(node.python, dict)
        count = (yield from field("used_")) if is_dict else (yield from field("mask_")) + 1
        vacant = (dict_tables.DELETED,) if is_dict else (set_slots.EMPTY, set_slots.DUMMY)
        hashes = read(ints_at((yield from field("hashes_"))), count)
        places = [at for at, code in enumerate(hashes) if code not in vacant]
        if not is_dict:
            return (yield from items("items_", places))
        return [*zip((yield from items("keys_", places)), (yield from items("values_", places)), strict=True)]

    def _object(self, address: int, node: HeapKind) -> Step:
        if address in self._constants:
            return self._constants[address]
        if (address, node) in self._made:
            return self._made[address, node]
        cls = node.python
        base: Any = next((base for base in (tuple, *CONTAINERS) if issubclass(cls, base)), None)
        if base in (tuple, frozenset, array.array):
            code = [(yield from self._field(address, node, "typecode_"))] if base is array.array else []
            made = base.__new__(cls, *code, (yield from self._contents(address, node)))
            if (address, node) in self._made:  # one of its items has led back to it
                return self._made[address, node]
        else:
            maker: Any = base or next(base for base in cls.__mro__ if not base.__flags__ & HEAP_TYPE)
            maker = collections.OrderedDict if issubclass(cls, collections.OrderedDict) else maker
            made = maker.__new__(cls)
        self._made[address, node] = made
        yield from self._set_attributes(made, address, node)
        if base in (set, dict):
            self._tables.append((made, (yield from self._contents(address, node))))
        elif base in (list, bytearray, collections.deque):
            bound = [(yield from self._field(address, node, "maxlen"))] if base is collections.deque else []
            base.__init__(made, (yield from self._contents(address, node)), *bound)
        return made

    def _set_attributes(self, made: Any, address: int, node: HeapKind) -> Step:
        record, cls = self._layout.record(node), node.python
        names = [name for name in record.offsets if not is_internal(name, cls)]
        if (address, node) in self._originals and not is_builtin_container(cls):
            self._set_unread(made, take_unread({**attributes(self._originals[address, node])}, node))
        # Links go last, since a frozenset among them may hash this very object.
        for name in sorted(names, key=lambda name: bool(nodes_in(node.slot(name).kind))):
            if name in record.flags and ctypes.string_at(address + record.flags[name], 1) != b"\1":
                continue
            value = yield from self._field(address, node, name)
            if name == UNREAD:
                self._set_unread(made, self._unread[value])
            elif name != "maxlen" or not isinstance(made, collections.deque):
                object.__setattr__(made, "cell_contents" if cls is types.CellType else name, value)

    def _set_unread(self, made: Any, unread: Attributes) -> None:
        self._holders.append((made, unread))
        for name, value in unread.items():
            object.__setattr__(made, name, value)
