"""Pickling for another process, so that a position arrives as a copy of it would be."""

import io
import sys
import types
import weakref
from typing import Any

import cloudpickle

from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.anatomy import (
    ATOMS,
    BLANK_INSTANCE,
    WEAK,
    anatomy_of,
    attributes,
    is_array,
    owner_of_memory,
)
from playout.contract.objects.copying import is_copied_by_parts
from playout.contract.objects.reach import Reach, reach_in, reach_of
from playout.contract.objects.snapshots import Binding
from playout.contract.objects.walking import Visit, walk

_outsiders: dict[int, Any] = {}  # what positions from other processes refer to only weakly


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """In a position, `KING` arrives as the other process's `KING`, and no chain of objects is too long."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self._recipes: dict[int, Any] = {}  # by id, in the form that `__reduce__` gives
        self._alive: list[Any] = []  # so that none of those ids is used again

    @classmethod
    def dumps(cls, value: Any) -> bytes:
        cls(stream := io.BytesIO()).dump(value)
        return stream.getvalue()

    def reach_for(self, value: Any) -> Reach | None:
        """The reach of its rules, if it is a position."""
        return (
            reach_in(value)
            if isinstance(value, Game) and is_copied_by_parts(value, reach_of(type(value)))
            else None
        )

    def reducer_override(self, value: Any) -> Any:
        if id(value) not in self._recipes and (reach := self.reach_for(value)):
            self._plan(value, reach)
        return self._recipes.get(id(value)) or super().reducer_override(value)

    def _plan(self, root: Any, reach: Reach) -> None:
        """Objects are made blank, and get their attributes from one flat list at the end."""
        visits, later = [*walk(root, enters=lambda one: one is root or id(one) not in reach.shared)], []
        self._alive.append(visits)
        named, held = _addresses(reach), {id(visit.value) for visit in visits}
        strong: set[int] = set()
        for value, anatomy, *_ in visits:
            if id(value) in self._recipes:
                continue
            if id(value) in named and value is not root:
                self._recipes[id(value)] = _find, named[id(value)]
            elif is_array(value) and (owner := owner_of_memory(value)) is not value and id(owner) in held:
                offset = value.ctypes.data - owner.ctypes.data
                self._recipes[id(value)] = _view, (owner, offset, value.shape, value.dtype, value.strides)
            elif anatomy.base in WEAK:
                strong = strong or {id(one.value) for one in walk(root, reach.shared, _is_strong)}
                items, state = anatomy.items(value), [(value, dict(attributes(value)))]
                kind = type(value) if anatomy.base is weakref.ref else None
                self._recipes[id(value)] = _filling(_weak, (kind, id(items[0]) in strong, *items), state)
            elif value is root or (anatomy.blank is BLANK_INSTANCE and is_copied_by_parts(value, reach)):
                recipe = object.__new__, (type(value),)
                if value is root or value.__class__.__hash__ in (None, object.__hash__):
                    later.append((value, dict(attributes(value))))
                    self._recipes[id(value)] = recipe
                else:  # it may be hashed before the end
                    self._recipes[id(value)] = _filling(*recipe, [(value, dict(attributes(value)))])
        self._recipes[id(root)] = _filling(object.__new__, (type(root),), later)


def _filling(make: Any, arguments: tuple[Any, ...], objects: list[tuple[Any, dict[str, Any]]]) -> Any:
    """A value for `__reduce__`: it calls `make`, and then gives each of the objects its attributes."""
    return make, arguments, objects, None, None, _fill


def _addresses(reach: Reach) -> dict[int, Any]:
    """Where another process finds each shared instance, if it imports the module that has it."""
    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    found: dict[int, Any] = {}
    for binding in (record for record in reach.records if isinstance(record, Binding)):
        is_global = type(binding.owner) is dict
        home = str(binding.owner.get("__name__") if is_global else binding.owner.__module__)
        owner: Any = sys.modules.get(home) if is_global else binding.owner
        is_importable = "<locals>" not in getattr(owner, "__qualname__", "") and home in sys.modules
        if (
            is_importable
            and home.partition(".")[0] not in by_value
            and (not is_global or vars(owner) is binding.owner)
        ):
            for visit in walk(
                binding.value, found, lambda one: not isinstance(one, set | frozenset | types.FunctionType)
            ):
                if (
                    id(visit.value) in reach.shared
                    and visit.anatomy.base is object
                    and (visit.anatomy.blank or type(visit.value) is object)
                ):
                    places = [step.place for step in visit.lineage() if step.holder][::-1]
                    found[id(visit.value)] = owner, binding.name, places, type(visit.value), _entry(visit)
    return found


def _entry(visit: Visit) -> Any:
    """For a simple object in a dict, its key and attributes. The other process may not have made it yet."""
    pool, own = visit.holder.value if visit.holder else None, attributes(visit.value)
    if type(pool) is not dict or visit.place < len(pool) or not ATOMS.issuperset(map(type, own.values())):
        return None
    key = [*pool][visit.place - len(pool)]
    return (key, dict(own)) if type(key) in ATOMS or isinstance(key, type) else None


def _find(owner: Any, name: str, places: list[int], kind: type, entry: Any) -> Any:
    """In the other process, the object at one of the `_addresses`."""
    value = vars(owner).get(name)
    for place in places[:-1] if entry else places:
        parts = anatomy_of(type(value)).parts(value)
        value = parts[place] if place < len(parts) else None
    if entry and type(value) is dict:
        made: Any = object.__new__(kind)
        _fill(None, [(made, entry[1])])
        value = value.setdefault(entry[0], made)
    if type(value) is not kind:
        raise GameError(
            f"The position holds a {kind.__name__} from {owner.__name__}.{name}, which a worker that imports "
            "your code does not have. Make it when the module is imported."
        )
    return value


def _is_strong(value: Any) -> bool:
    return not issubclass(type(value), WEAK)


def _weak(kind: Any, is_held: bool, target: Any, *callback: Any) -> Any:
    """A weak reference of this class, or else a proxy. What kept its target alive may have stayed behind."""
    if target is None:
        target, callback = set(), ()  # it dies at once
    elif not is_held:
        _outsiders[id(target)] = target
    return weakref.ref.__new__(kind, target, *callback) if kind else weakref.proxy(target)


def _fill(_: Any, objects: list[tuple[Any, dict[str, Any]]]) -> None:
    for target, values in objects:
        anatomy_of(type(target)).set_attributes(target, values)


def _view(owner: Any, offset: int, shape: Any, dtype: Any, strides: Any) -> Any:
    return type(owner)(shape, dtype, owner.reshape(-1, order="A"), offset if all(shape) else 0, strides)
