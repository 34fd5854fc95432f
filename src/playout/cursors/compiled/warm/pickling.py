"""What a search needs of a compiled unit, as bytes. Live objects go by their numbers in a census."""

import io
import marshal
import pickle
import sys
import types
from collections.abc import Callable
from typing import Any

from playout.compiler.emit.unit import Source, Unit
from playout.compiler.infer import kinds
from playout.compiler.infer.caches import Caches
from playout.compiler.infer.classes import OUR_PACKAGES
from playout.compiler.infer.forms import Run
from playout.compiler.infer.world import World
from playout.compiler.layout.packing import Opaques, Packer, key_of
from playout.compiler.layout.shapes import Layout
from playout.compiler.layout.unread import Unread
from playout.cursors.compiled.warm.census import WRITTEN_OUT, Indescribable
from playout.cursors.compiled.warm.routes import Route

# Unless the census has reached one of these, the compiler has made it, so a copy will do.
_COPIED = frozenset({tuple, list, dict, set, frozenset, bytearray, range, slice})
_OF_UNIT = (
    *("world", "settings", "position", "layout", "constants", "opaques", "caches", "generators", "allocates"),
    *("sites", "lines", "foreign_calls", "loose_operators", "draws"),
)
# These are told by identity. They have negative numbers, as does the route's `reads`, which comes last.
_SINGULAR = (kinds.NEVER, kinds.UNBOUND.value)


def dumps(value: Any, route: Route) -> bytes:
    """It may add steps to the route."""
    _Pickler(file := io.BytesIO(), route).dump(value)
    return file.getvalue()


def loads(data: bytes, route: Route) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.objects = [*route.census.objects, *_SINGULAR, route.reads]
    return unpickler.load()


class _Unpickler(pickle.Unpickler):
    objects: list[Any]

    def persistent_load(self, number: int) -> Any:
        return self.objects[number]


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, route: Route) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._route = route

    def persistent_id(self, value: Any) -> int | None:
        cls = type(value)
        if cls in WRITTEN_OUT:
            return None
        if cls is type(self._route.reads):
            return -1
        for place, one in enumerate(_SINGULAR):
            if value is one:
                return place - len(_SINGULAR) - 1
        if (number := self._route.census.number_of(value)) is not None:
            return number
        is_namespace = cls is dict and self._route.name_of(value)
        if (cls in _COPIED and not is_namespace) or _is_ours(value) or _is_numpys_value(value):
            return None
        return self._route.number_for(value)

    def reducer_override(self, value: Any) -> Any:
        reduce = _REDUCERS.get(type(value))
        return reduce(value) if reduce else NotImplemented


def _is_ours(value: Any) -> bool:
    owner: Any = value if isinstance(value, type | types.FunctionType) else type(value)
    return str(owner.__module__).startswith(OUR_PACKAGES)


def _is_numpys_value(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return bool(numpy and isinstance(value, numpy.dtype | numpy.generic))


def _blank(cls: Any) -> Any:
    return object.__new__(cls)


def _with_only(value: Any, *names: str, **others: Any) -> Any:
    """What is left out served only inference, and is an error to use."""
    return _blank, (type(value),), {name: getattr(value, name) for name in names} | others


class _Keyed:
    """A dict whose keys hold the `id` of an object. They are made anew from the pairs when it is loaded."""

    def __init__(self, pairs: list[tuple[Any, Any]], key: Callable[[Any], Any] = id) -> None:
        self.pairs, self.key = pairs, key

    def __reduce__(self) -> Any:
        return _keyed, (self.pairs, self.key)


def _keyed(pairs: list[tuple[Any, Any]], key: Callable[[Any], Any]) -> dict[Any, Any]:
    return {key(one): value for one, value in pairs}


def _by_id(objects: Any) -> _Keyed:
    return _Keyed([(one, one) for one in objects])


def _itself(value: Any) -> Any:
    return value


def _node(node: kinds.HeapKind) -> Any:
    if node.root is not node:
        return _itself, (node.root,)
    return kinds.HeapKind, (node.python, node.tag), (None, {"_facts": node.facts})


def _facts(facts: kinds.NodeFacts) -> Any:
    names = "slots", "is_made", "in_position", "is_constant", "never_deletes", "common", "is_read_whole"
    return kinds.NodeFacts, (), (None, {name: getattr(facts, name) for name in names})


def _slot(slot: kinds.Slot) -> Any:
    return type(slot), (), (None, {"kind": slot.kind, "is_assigned": slot.is_assigned})


def _source(source: Source) -> Any:
    """The runtime's code is never compared with a live function's."""
    if source.is_users:
        return NotImplemented
    return _runtime_source, (marshal.dumps(source.code), *source[1:])


def _runtime_source(code: bytes, *rest: Any) -> Source:
    return Source(marshal.loads(code), *rest)


def _world(world: World) -> Any:
    containers = _Keyed([(pair[0], pair) for pair in world.constant_containers.values()])
    objects = _by_id(world.constant_objects.values())
    return _with_only(
        world, "reads", "widest", "_tables", constant_objects=objects, constant_containers=containers
    )


def _layout(layout: Layout) -> Any:
    nodes = {name: _by_id(getattr(layout, name).values()) for name in ("_fixtures", "_holders", "_inline")}
    records = _Keyed([(pair[0], pair) for pair in layout._records.values()])
    derived: dict[str, Any] = {"_shapes": {}, "plans": {}, "_items": {}}
    return _with_only(layout, "is_flat", "has_fixtures", _records=records, **nodes, **derived)


def _packer(packer: Packer) -> Any:
    placed = [(pair[1], pair) for pair in packer.offsets.values() if type(pair[1].value) is not Run]
    names = "layout", "opaques", "data", "pointers", "tables", "unread"
    return _with_only(packer, *names, offsets=_Keyed(placed, key_of))


def _numbered(objects: list[Any]) -> Opaques:
    opaques = Opaques()
    if [*map(opaques.number, objects)] != [*range(len(objects))]:
        raise Indescribable("objects that differed are now equal")
    return opaques


_REDUCERS: dict[type, Callable[[Any], Any]] = {
    Unit: lambda unit: _with_only(unit, *_OF_UNIT),
    World: _world,
    Layout: _layout,
    Packer: _packer,
    Source: _source,
    Caches: lambda caches: _with_only(caches, "in_use"),
    Unread: lambda unread: _with_only(unread, "by_number"),
    Opaques: lambda opaques: (_numbered, (opaques.objects,)),
    kinds.HeapKind: _node,
    kinds.NodeFacts: _facts,
    kinds.Slot: _slot,
    kinds.Flag: _slot,
    kinds.Constant: lambda kind: (kinds.Constant, (kind.value,)),
    kinds.Union: lambda kind: (kinds.Union, (kind.options,)),
    kinds.Group: lambda kind: (kinds.Group, (kind.python, kind.items, kind.names, kind.tag)),
}
