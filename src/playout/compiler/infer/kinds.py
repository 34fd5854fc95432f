"""Kinds: the compiler's types. Joining two gives the narrowest that holds the values of both."""

import dataclasses
import functools
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

_COMPARED_BY_VALUE = (int, bool, str)
# A union may hold hundreds of functions or classes, so those need hashes of their own too.
_HASHED_BY_VALUE = (*_COMPARED_BY_VALUE, types.FunctionType, type)
# The one field that stands for all the attributes of an object that no compiled code asks for.
UNREAD = "<unread>"


class Kind:
    """`python` is the class of the values, as `type` would give it."""

    __slots__ = ()
    python: Any

    @property
    def general(self) -> "Kind":
        """The kind without its constants: what a variable that changes, or a user's attribute, holds."""
        return self

    @property
    def members(self) -> "tuple[Kind, ...]":
        return (self,)

    @property
    def family(self) -> Any:
        """Kinds of one family join into one kind, so a union has at most one member of each family."""
        return self


@dataclass(frozen=True, slots=True)
class Simple(Kind):
    """A bool, a float, a str, or a NumPy scalar."""

    python: Any


@dataclass(frozen=True, slots=True)
class Int(Kind):
    """A signed int of `bits` bits.

    A `loose` one is right only modulo 2**bits, and carries a flag that says whether it has overflowed. The
    check is put off because a mask may yet discard the lost bits, as in `x * prime & MASK`.
    """

    bits: int = 64
    loose: bool = False
    python = int

    @property
    def family(self) -> Any:
        return int


@dataclass(frozen=True, slots=True)
class Member(Kind):
    """A member of an Enum. It is held as its value if all values are ints, and otherwise as its index."""

    python: Any


@dataclass(frozen=True, slots=True)
class Pointer(Kind):
    """A pointer to one of the engine's records, or to its raw numbers."""

    python: Any


@dataclass(frozen=True, slots=True)
class Opaque(Kind):
    """An object that stays in the interpreter. Native code only passes its number around."""

    python: Any


class Generaliser(Protocol):
    def kind_of_constant(self, value: Any) -> Kind: ...


class Constant(Kind):
    """One value that is known while compiling. It takes no space."""

    __slots__ = ("_general", "_source", "python", "value")

    def __init__(self, value: Any, source: Generaliser | None = None) -> None:
        self.value, self.python, self._source = value, type(value), source
        self._general: Kind | None = None

    @property
    def general(self) -> Kind:
        if self._general is None:
            self._general = self._source.kind_of_constant(self.value) if self._source else self
        return self._general

    def __eq__(self, other: object) -> bool:
        if type(other) is not Constant or self.python is not other.python:
            return False
        if self.python in _COMPARED_BY_VALUE:
            return bool(self.value == other.value)
        return self.value is other.value or (self.python is float and repr(self.value) == repr(other.value))

    def __hash__(self) -> int:
        return hash(self.value if self.python in _HASHED_BY_VALUE else self.python)

    def __repr__(self) -> str:
        return f"Constant({self.value!r:.60})"


class Unbound:
    """The class of the value of a variable that has none."""


@dataclass(frozen=True, slots=True)
class Group(Kind):
    """An immutable value held as its items: a short tuple, a range, a bound method, a view of an array."""

    python: Any
    items: tuple[Kind, ...]
    names: tuple[str, ...] = ()
    tag: Any = None  # what else tells it apart: a closure's code, an array's type and dimensions

    @property
    def general(self) -> Kind:
        # Loops are tight only while their steps, sources and shapes stay constant.
        kept = ("step", "source", "function", "shape_", "strides_", "offset_")
        items = [
            item if name in kept and not issubclass(self.python, tuple) else settled(item)
            for name, item in zip(self.names or [""] * len(self.items), self.items, strict=True)
        ]
        return self.having(items)

    @property
    def family(self) -> Any:
        return self.python, len(self.items), self.names, self.tag

    @property
    def depth(self) -> int:
        inner = (member for item in self.items for member in item.members)
        return 1 + max((member.depth for member in inner if type(member) is Group), default=0)

    def having(self, items: Iterable[Kind]) -> "Group":
        return Group(self.python, tuple(items), self.names, self.tag)


@dataclass(frozen=True)
class Union(Kind):
    """Held as a tag and the words of a member; None and one reference share a pointer."""

    options: tuple[Kind, ...]
    python = None

    @property
    def members(self) -> tuple[Kind, ...]:
        return self.options

    @functools.cached_property
    def places(self) -> dict[Any, int]:
        """The tag of each family."""
        return {member.family: tag for tag, member in enumerate(self.options)}


DERIVED_FIELDS = ("_value_",)  # the name under which a member of an Enum has its value too
NEVER = Union(())
INT, BOOL, FLOAT, STR = Int(), Simple(bool), Simple(float), Simple(str)
NONE, UNBOUND = Constant(None), Constant(Unbound())


class Reader(Protocol):
    """A version of a function, whose code depends on the slots that it has read."""

    def reconsider(self) -> None: ...


class Slot:
    """The joined kind of all values ever kept in one place. When it grows, its readers are walked again."""

    __slots__ = ("is_assigned", "kind", "readers")

    def __init__(self) -> None:
        self.kind: Kind = NEVER
        self.readers: dict[Reader, None] = {}
        self.is_assigned = False  # by compiled code

    def read(self, reader: Reader) -> Kind:
        self.readers[reader] = None
        return self.kind

    def admit(self, kind: Kind) -> None:
        while (joined := join(former := self.kind, kind)) != self.kind:
            # Joining may have merged nodes, and so have changed this very slot.
            if former is self.kind:
                self.kind, kind = joined, NEVER
            else:
                kind = joined
            self.alert()

    def alert(self) -> None:
        for reader in self.readers:
            reader.reconsider()


class Flag(Slot):
    """A fact about the program that starts false and may become true. Its readers are then walked again."""

    __slots__ = ()

    @property
    def is_on(self) -> bool:
        return self.kind is not NEVER

    def is_on_for(self, reader: Reader) -> bool:
        return self.read(reader) is not NEVER

    def turn_on(self) -> None:
        self.admit(NONE)


@dataclass(slots=True)
class NodeFacts:
    """What is known of a heap node. Nodes that have been merged share one."""

    slots: dict[str, Slot] = dataclasses.field(default_factory=dict)
    # These two hold no kind. They alert their readers when an attribute may be missing, or a new one appears.
    new_absences: Slot = dataclasses.field(default_factory=Slot)
    new_slots: Slot = dataclasses.field(default_factory=Slot)
    is_made: bool = False  # compiled code makes instances
    in_position: bool = False
    is_constant: bool = False  # some instances belong to a module or a class
    never_deletes: bool = True  # no attribute is ever deleted
    common: frozenset[str] | None = None  # the attributes that all instances from Python have
    # An attribute gets its slot and its kind only once code asks for it. This has the function to call then.
    unread: dict[str, Callable[[], None]] = dataclasses.field(default_factory=dict)
    is_read_whole: bool = False  # some code goes through all the attributes, whatever their names


class Buffer:
    """The class of a run of items, in which lists, dicts and arrays keep theirs. `tag` is a dtype."""


class HeapKind(Kind):
    """References to objects on the heap that may flow into the same places: a node of a union-find.

    A user's class has one node. A list or the like has one for each place that makes it, and two of those are
    merged when their values meet.
    """

    __slots__ = ("_facts", "_parent", "python", "tag")

    def __init__(self, python: Any, tag: Any = None) -> None:
        self.python, self.tag = python, tag
        self._parent: HeapKind | None = None
        self._facts = NodeFacts()

    @property
    def root(self) -> "HeapKind":
        node = self
        while node._parent:
            node = node._parent
        if node is not self:
            self._parent = node
        return node

    @property
    def facts(self) -> NodeFacts:
        return self.root._facts

    @property
    def family(self) -> Any:
        return self.python, self.tag

    def slot(self, name: str) -> Slot:
        facts = self.facts
        if name not in facts.slots:
            facts.slots[name] = Slot()
            facts.new_slots.alert()
            if infer := facts.unread.pop(name, None):
                infer()
        return facts.slots[name]

    def read_whole(self) -> None:
        """Give every attribute a slot, now and in the objects that are met later."""
        facts = self.facts
        facts.is_read_whole = True
        if facts.slots.pop(UNREAD, None):
            facts.new_slots.alert()
        for name in [*facts.unread]:
            self.slot(name)

    def fields(self) -> list[tuple[str, Kind]]:
        return sorted((name, slot.kind) for name, slot in self.facts.slots.items() if slot.kind != NEVER)

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is HeapKind and self.root is other.root)

    def __hash__(self) -> int:
        return hash(self.python)  # it must outlast merging

    def __repr__(self) -> str:
        return f"<{self.python.__name__} {id(self.root) % 100003}>"

    def merge(self, other: "HeapKind") -> None:
        kept, gone = self.root, other.root
        if kept is gone:
            return
        gone._parent, ours, theirs = kept, kept._facts, gone._facts
        ours.is_made |= theirs.is_made
        ours.in_position |= theirs.in_position
        ours.is_constant |= theirs.is_constant
        ours.new_absences.readers |= theirs.new_absences.readers
        ours.new_slots.readers |= theirs.new_slots.readers
        # Joining the slots merges further nodes. They wait here, so that a long chain needs no recursion.
        is_outermost = not _merging
        _merging.append((kept, theirs))
        if is_outermost:
            try:
                for node, facts in _merging:
                    node._take_slots(facts)
            finally:
                _merging.clear()

    def _take_slots(self, theirs: NodeFacts) -> None:
        for name, slot in [*theirs.slots.items()]:
            self.slot(name).admit(slot.kind)
            merged = self.slot(name)
            merged.is_assigned |= slot.is_assigned
            merged.readers |= slot.readers
            if merged.kind != slot.kind:
                slot.alert()


_merging: list[tuple[HeapKind, NodeFacts]] = []  # only one program is compiled at a time


def settled(kind: Kind) -> Kind:
    """The kind in which a value is stored."""
    return exact(kind.general)


def exact(kind: Kind) -> Kind:
    """The kind of a loose int once its overflow has been checked. Any other kind is unchanged."""
    return Int(kind.bits) if type(kind) is Int and kind.loose else kind


def is_derived(kind: Kind) -> bool:
    """Whether it is a number or a text whose class derives from int, float or str, and is no Enum."""
    return type(general := kind.general) is Group and general.names == DERIVED_FIELDS


def is_fixed_tuple(kind: Kind) -> bool:
    return type(kind) is Group and issubclass(kind.python, tuple)


def join(left: Kind, right: Kind) -> Kind:
    if left is right or right is NEVER or left == right:
        return left
    if left is NEVER:
        return right
    joined: dict[Any, Kind] = {}
    for member in (*left.members, *right.members):
        member = member.general if type(member) is Constant else member
        other = joined.get(member.family)
        joined[member.family] = member if other is None else _join_relatives(other, member)
    if any_length := joined.get((tuple, None)):
        for family, member in [*joined.items()]:
            if type(member) is Group and member.python is tuple:
                _absorb(any_length, joined.pop(family))
    return union_of([*joined.values()])


def union_of(members: list[Kind]) -> Kind:
    if len(members) < 2:
        return members[0] if members else NEVER
    return Union(tuple(sorted(map(exact, members), key=_rank)))


def _rank(kind: Kind) -> tuple[bool, str, int]:
    return kind.python is not types.NoneType, kind.python.__name__, len(getattr(kind, "items", ()))


def _join_relatives(left: Any, right: Any) -> Kind:
    if type(left) is Int:
        return max(left, right, key=lambda kind: (kind.bits, kind.loose))
    if type(left) is Group:
        return left.having(map(join, left.items, right.items))
    if type(left) is HeapKind:
        left.merge(right)
    return left  # type: ignore[no-any-return]


def _absorb(any_length: Any, fixed: Any) -> None:
    """A short tuple that meets tuples of any length is stored like them, so their node admits its items."""
    any_length.slot("size_").admit(INT)
    buffer = any_length.slot("items_").kind
    any_length.facts.is_made = buffer.facts.is_made = True
    for item in fixed.items:
        buffer.slot("item").admit(settled(item))


def nodes_in(kind: Kind) -> list[HeapKind]:
    """The heap nodes that a value of the kind points to directly."""
    if type(kind) is HeapKind:
        return [kind.root]
    inner = kind.items if type(kind) is Group else kind.options if type(kind) is Union else ()
    return [node for item in inner for node in nodes_in(item)]


def reachable_from(*kinds: Kind) -> dict[int, HeapKind]:
    """The heap nodes that values of these kinds can reach, by the `id` of each node."""
    found: dict[int, HeapKind] = {}
    waiting = [node for kind in kinds for node in nodes_in(kind)]
    while waiting:
        if id(node := waiting.pop()) not in found:
            found[id(node)] = node
            waiting += [inner for slot in node.facts.slots.values() for inner in nodes_in(slot.kind)]
    return found
