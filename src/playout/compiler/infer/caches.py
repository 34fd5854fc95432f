"""Which shared objects the code fills as caches, and what those can hold. See `runtime/caches.py`."""

import collections
import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from playout.compiler.infer.classes import is_builtin_container, is_transparent
from playout.compiler.infer.kinds import (
    Buffer,
    Flag,
    HeapKind,
    Kind,
    Reader,
    nodes_in,
    reachable_from,
)
from playout.compiler.infer.world import World
from playout.contract.objects.anatomy import is_frozen

CONTENTS = ""  # in place of an attribute's name: the items of a container


class Fill(NamedTuple):
    node: HeapKind
    name: str
    is_function: bool  # the cache is that of `functools`, whose results the game may change as it likes


class CachePlan(NamedTuple):
    """Once inference has settled, by the `id` of each node."""

    filled: dict[int, set[str]]  # the fields that may be written to, in objects that outlast a simulation
    held: set[int]  # their objects may outlast a simulation
    protected: set[int]  # of those, the ones that the user's own caches hold, which must not change later


class Caches:
    def __init__(self, world: World) -> None:
        self.in_use = Flag()
        self._world = world
        self._fills: dict[tuple[int, str], Fill] = {}
        self._shared: dict[tuple[int, str], Fill] = {}  # those of nodes that have constants
        self._classes: dict[type, Flag] = collections.defaultdict(Flag)  # on for the class of each
        self._plan: CachePlan | None = None

    def note(self, fill: Fill) -> bool:
        """Whether it is news."""
        key, known = (id(fill.node), fill.name), len(self._fills) + len(self._shared)
        self._fills.setdefault(key, fill)
        if fill.node.facts.is_constant and key not in self._shared:
            self._shared[key] = fill
            self.in_use.turn_on()
            if not fill.is_function:
                self._classes[fill.node.python].turn_on()
                self._classes[fill.node.python].alert()
        return len(self._fills) + len(self._shared) > known

    def is_filled(self, value: Any, reader: Reader) -> bool:
        """Whether a constant is a cache, so that its contents are not known while compiling."""
        cls: Any = type(value)
        if not _can_be_filled(cls) or not self._classes[cls].is_on_for(reader):
            return False
        return not is_builtin_container(cls) or bool(self._names_of(value))

    def _names_of(self, constant: Any) -> set[str]:
        node = self._world.kind_of_constant(constant)
        return {fill.name for fill in self._shared.values() if fill.node == node and not fill.is_function}

    def forget_plan(self) -> None:
        self._plan = None

    @property
    def plan(self) -> CachePlan:
        self._plan = self._plan or self._make_plan()
        return self._plan

    def _make_plan(self) -> CachePlan:
        shared = self._shared.values()
        held = reachable_from(*[kind for fill in shared for kind in _kinds_in(fill)])
        protected = reachable_from(
            *[kind for fill in shared if not fill.is_function for kind in _kinds_in(fill)]
        )
        inner = [fill for fill in self._fills.values() if id(fill.node.root) in held]
        filled: dict[int, set[str]] = {}
        for fill in [*shared, *inner]:
            filled.setdefault(id(fill.node.root), set()).update(_names_in(fill))
            for kind in _kinds_in(fill) if fill.name == CONTENTS else ():
                if type(kind) is HeapKind and kind.python is Buffer:
                    filled[id(kind.root)] = {"item"}
        return CachePlan(filled, {*held, *filled}, {*protected})

    def is_keyed_by_position(self) -> bool:
        """Whether a dict of the user's has keys that are other objects in each of Python's simulations."""
        tables = [
            fill.node for fill in self._shared.values() if fill.name == CONTENTS and not fill.is_function
        ]
        return any(may_change(node.slot("keys_").kind) for node in tables)

    def let_python_fill(self, constants: Iterable[Any]) -> None:
        """The interpreter fills the same objects, which is no reason to compile again."""
        for value in constants:
            for name in self._names_of(value) if self._classes[type(value)].is_on else ():
                node: Any = self._world.kind_of_constant(value)
                if name != CONTENTS:
                    self._world.reads.let_attribute_be_filled(value, name)
                elif not identities_in(node.slot("values_").kind):  # new positions may hold the new ones
                    self._world.reads.let_dict_grow(value)


@functools.lru_cache(maxsize=4096)
def _can_be_filled(cls: type) -> bool:
    return issubclass(cls, dict) or (is_transparent(cls) and not is_builtin_container(cls))


def _names_in(fill: Fill) -> list[str]:
    if fill.name != CONTENTS:
        return [fill.name]
    return [name for name in fill.node.facts.slots if name.endswith("_")]  # the runtime's own fields


def _kinds_in(fill: Fill) -> Iterator[Kind]:
    return (fill.node.slot(name).kind for name in _names_in(fill))


def may_change(kind: Kind) -> bool:
    """Whether such a value may hold an object of the position that play changes."""
    nodes = reachable_from(kind).values()
    # The code assigns to these only as it makes them. A buffer is judged by its owner.
    return any(
        node.facts.in_position
        and not _is_immutable(node.python)
        and any(slot.is_assigned for part in _with_buffers(node) for slot in part.facts.slots.values())
        for node in nodes
    )


def _is_immutable(cls: Any) -> bool:
    return cls in (tuple, frozenset, Buffer) or (is_frozen(cls) and cls.__eq__ is not object.__eq__)


def _with_buffers(node: HeapKind) -> list[HeapKind]:
    inner = [one for slot in node.facts.slots.values() for one in nodes_in(slot.kind)]
    return [node, *[one for one in inner if one.python is Buffer]]


def identities_in(kind: Kind) -> list[HeapKind]:
    """The nodes of objects that the code makes, and that equal only themselves."""
    return [
        node
        for node in reachable_from(kind).values()
        if node.facts.is_made
        and is_transparent(node.python)
        and node.python.__eq__ is object.__eq__
        and not node.python.__module__.startswith("playout.compiler.")
    ]
