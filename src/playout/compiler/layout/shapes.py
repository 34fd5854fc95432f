"""A value's parts, which are LLVM's scalars, and where those of an object lie."""

import functools
import graphlib
import types
from collections.abc import Collection
from typing import Any, NamedTuple

from playout.compiler.infer.classes import is_builtin_container, is_transparent
from playout.compiler.infer.kinds import (
    STR,
    UNREAD,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Int,
    Kind,
    Opaque,
    Pointer,
    Simple,
    Union,
    nodes_in,
    reachable_from,
)
from playout.compiler.runtime.primitives import IMPLEMENTATIONS

Nodes = dict[int, HeapKind]  # by `id`
INLINE = "inline"  # in place of a pointer: the object itself lies there
# In place of a flat position's pointer to a fixture: the pointer's offset on the heap. Such a position's key
# comes from its bytes, which must be the same in every run.
INDIRECT = "indirect"
_SIMPLE = {
    "bool": "i1",
    "float": "double",
    "float64": "double",
    "float32": "float",
    "str": "i64",
    "str_": "i32",
    "bytes_": "i8",
}
_BYTES = {"i1": 1, "float": 4, "double": 8, "ptr": 8}
_MOST_FLAT_NODES = 1000  # each lies inside another, so laying them out takes recursion


def parts_of(kind: Any) -> tuple[str, ...]:
    """LLVM's types for the scalars in which a value of the kind is held."""
    sort = type(kind)
    if sort is Constant:
        return ()
    if sort is HeapKind or sort is Pointer:
        return ("ptr",)
    if sort is Int:
        return (f"i{kind.bits}", "i1") if kind.loose else (f"i{kind.bits}",)
    if sort is Simple:
        name = kind.python.__name__
        return (_SIMPLE.get(name) or "i" + name.partition("int")[2],)
    if sort is Group:
        return tuple(part for item in kind.items for part in parts_of(item))
    if sort is Union:
        if "parts" not in (known := vars(kind)):  # a large union is asked once for each of its members
            known["parts"] = _parts_of_union(kind)
        return known["parts"]  # type: ignore[no-any-return]
    return ("i64",)


def _parts_of_union(kind: Union) -> tuple[str, ...]:
    if is_nullable(kind):
        return ("ptr",)
    widths = [sum(map(words_in, parts_of(member))) for member in kind.options]
    return ("i64",) * (1 + max(widths)) if widths else ()


def is_nullable(kind: Union) -> bool:
    """Whether it is None or one reference, and so needs no tag."""
    options = kind.options
    return len(options) == 2 and options[0].python is types.NoneType and type(options[1]) is HeapKind


def bytes_in(part: str) -> int:
    return _BYTES.get(part) or int(part[1:]) // 8


def words_in(part: str) -> int:
    return (bytes_in(part) + 7) // 8


def _rounded_up(size: int, unit: int) -> int:
    return size + -size % unit


class Shape(NamedTuple):
    """Where the parts of a value lie in memory."""

    size: int
    places: list[tuple[str, int]]  # each part, and its offset


class Fields(NamedTuple):
    """Where the fields of an object lie in memory."""

    size: int
    offsets: dict[str, int]
    flags: dict[str, int]  # for an attribute that may be missing: the byte that says it is there


class Items(NamedTuple):
    """What a buffer holds."""

    kind: Kind
    stride: int
    length: int | None  # in a flat position, where it is fixed


def is_internal(name: str, cls: type = object) -> bool:
    """Whether a field is the runtime's own. Those end with `_`, but so may a user's, such as `from_`."""
    return name.endswith("_") and not name.startswith("_") and not _has_only_attributes(cls)


@functools.lru_cache(maxsize=1024)
def _has_only_attributes(cls: type) -> bool:
    is_ours = cls is object or cls.__module__.startswith("playout.compiler.")
    return (
        is_transparent(cls) and not is_ours and not any(base in IMPLEMENTATIONS for base in cls.__mro__[:-1])
    )


class Layout:
    """Sizes and offsets, which are valid once inference has settled.

    A position is flat if it is a tree of objects that never change their sizes or links. Each then lies
    inside its owner, so that every address is a constant offset from the game's.
    """

    def __init__(
        self, flat_root: Kind | None, fixtures: Nodes | None = None, holders: Nodes | None = None
    ) -> None:
        """By their `id`, the nodes of the objects that lie apart, and of those that lead to one."""
        self.is_flat, self.has_fixtures = flat_root is not None, bool(fixtures)
        self._fixtures, self._holders = fixtures or {}, holders or {}
        inside = reachable_from(flat_root) if flat_root else {}
        self._inline = {key: node for key, node in inside.items() if key not in self._fixtures}
        self._shapes: dict[tuple[int, int], tuple[Shape, Kind, HeapKind | None]] = {}
        self._records: dict[int, tuple[HeapKind, Fields]] = {}
        self.plans: dict[int, Any] = {}  # see `writers.py`
        self._items: dict[int, Items] = {}

    def is_inline(self, node: HeapKind) -> bool:
        return id(node.root) in self._inline

    def is_fixture(self, node: HeapKind) -> bool:
        return id(node.root) in self._fixtures

    def holds_fixtures(self, node: HeapKind) -> bool:
        return id(node.root) in self._holders

    def shape(self, kind: Kind, holder: HeapKind | None) -> Shape:
        key = id(kind), id(holder)
        if key not in self._shapes:
            self._shapes[key] = self._measure(kind, holder), kind, holder
        return self._shapes[key][0]

    def _measure(self, kind: Kind, holder: HeapKind | None) -> Shape:
        inline = nodes_in(kind)[::-1] if holder and self.is_inline(holder) else []
        places, offset, alignment = [], 0, 1
        for part in parts_of(kind):
            size, align = bytes_in(part), min(bytes_in(part), 8)
            if part == "ptr" and inline:
                node = inline.pop()
                part, size = (INLINE, self.record(node).size) if self.is_inline(node) else (INDIRECT, size)
            offset = _rounded_up(offset, align)
            places.append((part, offset))
            offset, alignment = offset + size, max(alignment, align)
        return Shape(_rounded_up(offset, alignment), places)

    def stride(self, buffer: HeapKind) -> int:
        return self.shape(buffer.slot("item").kind, buffer).size

    def record(self, node: HeapKind) -> Fields:
        if id(node.root) not in self._records:
            self._records[id(node.root)] = node.root, self._lay_out(node)
        return self._records[id(node.root)][1]

    def items_of(self, buffer: HeapKind) -> Items:
        if id(root := buffer.root) not in self._items:
            count: Any = root.slot("count").kind
            length = count.value if self.is_inline(root) else None
            self._items[id(root)] = Items(root.slot("item").kind, self.stride(root), length)
        return self._items[id(root)]

    def _lay_out(self, node: HeapKind) -> Fields:
        if node.python is Buffer:
            count: Any = node.slot("count").kind
            return Fields(whole_words(count.value * self.stride(node)), {}, {})
        offsets, flags, size = {}, {}, 0
        for name, kind in node.fields():
            offsets[name] = size
            size += _rounded_up(self.shape(kind, node).size, 8)
        for name in offsets:
            if may_lack(node, name):
                flags[name], size = size, size + 1
        return Fields(whole_words(size), offsets, flags)


def whole_words(size: int) -> int:
    return max(_rounded_up(size, 8), 8)  # two objects never share an address


def may_lack(node: HeapKind, name: str) -> bool:
    """Whether some object of the node may be without the attribute, which then needs a flag."""
    facts = node.facts
    if (
        is_internal(name, node.python)
        or node.tag
        or is_builtin_container(node.python)
        or node.python is types.GeneratorType
    ):
        return False
    if name == UNREAD:
        return facts.is_made
    return facts.is_made or not facts.never_deletes or name not in (facts.common or ())


def could_be_flat(root: Kind, fixtures: Collection[int]) -> bool:
    """Whether the kinds allow it, if the `fixtures` lie apart. The other objects must also form a tree."""
    nodes = {key: node for key, node in reachable_from(root).items() if key not in fixtures}
    order = graphlib.TopologicalSorter[int]()
    for key, node in nodes.items():
        facts = node.facts
        if facts.is_made or facts.is_constant or "hashes_" in facts.slots:
            return False
        if node.python is Buffer and type(node.slot("count").kind) is not Constant:
            return False
        for slot in facts.slots.values():
            if not _is_plain(slot.kind, not slot.is_assigned):
                return False
            order.add(key, *map(id, nodes_in(slot.kind)))
    try:
        order.prepare()
    except graphlib.CycleError:
        return False
    return len(nodes) <= _MOST_FLAT_NODES


def _is_plain(kind: Kind, may_link: bool) -> bool:
    """Whether a flat position can hold the kind. Only a field that is never assigned `may_link`.

    A str counts as a link: a new one may lie on the heap, which a flat position frees after each move.
    """
    if type(kind) is Group:
        return all(_is_plain(item, may_link) for item in kind.items)
    if type(kind) is Union:
        return all(_is_plain(member, False) for member in kind.options)
    return may_link or not (type(kind) in (HeapKind, Opaque) or kind == STR)
