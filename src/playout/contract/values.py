"""Copying and comparing whatever a game keeps in its attributes."""

import copy
import enum
import hashlib
import itertools
import re
import sys
import types
import zlib
from collections import deque
from typing import Any, TypeVar

ATOMS = frozenset({int, float, bool, str, bytes, complex, range, type(None)})
T = TypeVar("T")
# A view is copied without the array that it looks into if that is more than so many times larger.
_LARGEST_OWNER = 1000
_slots: dict[type, tuple[str, ...]] = {}
_SHARED = (enum.Enum, type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def slot_names(cls: type) -> tuple[str, ...]:
    if cls not in _slots:
        _slots[cls] = _find_slots(cls)
    return _slots[cls]


def _find_slots(cls: type) -> tuple[str, ...]:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    slots = (name for name, member in members if isinstance(member, types.MemberDescriptorType))
    # SimpleNamespace and `functools.partial` expose these two as slots, but they are not attributes.
    return tuple(name for name in slots if name not in ("__dict__", "__vectorcalloffset__"))


def attributes(owner: object) -> dict[str, Any]:
    """An object's own attributes, slots included."""
    found: dict[str, Any] = getattr(owner, "__dict__", {})
    if slots := slot_names(type(owner)):
        return found | {name: getattr(owner, name) for name in slots if hasattr(owner, name)}
    return found


def has_attributes(cls: type) -> bool:
    """Whether its objects are a user's own, which hold nothing but their attributes."""
    is_library = cls.__module__.partition(".")[0] in (*sys.stdlib_module_names, "numpy")
    is_ours = (
        cls.__module__.startswith(("playout.compiler", "playout.cursors.compiled")) or cls.__name__ == "Rng"
    )
    return not (is_library or is_ours or issubclass(cls, type))


def name_code(named: Any) -> int:
    name = getattr(named, "__name__", None) or getattr(named, "_name_", "")
    return zlib.crc32(str(name).encode(errors="replace"))


def after_name(state: int, name: str) -> int:
    return state ^ zlib.crc32(name.encode(errors="replace"))


def copy_of(state: T, copies: dict[int, Any]) -> T:
    """A game with deep copies of its attributes. `copies` has what stands for some objects, by identity."""
    twin = copies[id(state)] = object.__new__(type(state))
    values = twin.__dict__ = state.__dict__.copy()
    for name, value in values.items():
        if type(value) not in ATOMS:
            values[name] = deep_copy(value, copies)
    for name in slot_names(type(state)):
        if hasattr(state, name):
            object.__setattr__(twin, name, deep_copy(getattr(state, name), copies))
    return twin


def owner_of_memory(array: Any) -> Any:
    """The array of which this one is a view, or itself; None if that one's numbers do not lie together."""
    while is_array(array.base):
        array = array.base
    return array if array.flags.forc else None


def _copy_array(array: Any, copies: dict[int, Any]) -> Any:
    """A view stays a view of the copy of its owner, so two that overlap still do."""
    owner = owner_of_memory(array)
    if (
        owner is None
        or owner is array
        or (owner.size > _LARGEST_OWNER * max(array.size, 1) and id(owner) not in copies)
    ):
        return array.copy("K")
    offset = array.ctypes.data - owner.ctypes.data
    memory = deep_copy(owner, copies).reshape(-1, order="A")
    return type(array)(array.shape, array.dtype, memory, offset if array.size else 0, array.strides)


def deep_copy(value: Any, copies: dict[int, Any]) -> Any:
    """`copy.deepcopy`, many times quicker on lists and dicts. `copies` is its memo."""
    kind = type(value)
    if kind is list:
        if id(value) in copies:
            return copies[id(value)]
        twin = copies[id(value)] = value[:]
        for item in value:
            if type(item) not in ATOMS:
                twin[:] = [item if type(item) in ATOMS else deep_copy(item, copies) for item in value]
                break
        return twin
    if kind in ATOMS or (kind is tuple and ATOMS.issuperset(map(type, value))):
        return value
    if kind in (dict, set) and id(value) not in copies and ATOMS.issuperset(map(type, value)):
        twin = copies[id(value)] = value.copy()
        if kind is dict:
            for key, item in value.items():
                if type(item) not in ATOMS:
                    twin[key] = deep_copy(item, copies)
        return twin
    if id(value) in copies:
        return copies[id(value)]
    if kind.__name__ == "ndarray" and is_array(value) and not value.dtype.hasobject:
        twin = copies[id(value)] = _copy_array(value, copies)
        return twin
    return value if isinstance(value, _SHARED) else _copy_object(value, copies)


def _copy_object(value: Any, copies: dict[int, Any]) -> Any:
    """`copy.deepcopy`, but array views stay views.

    It would copy each view on its own. So if it has met any, they are put in its memo and it starts again.
    """
    originals = copies.setdefault(id(copies), [])  # where `copy` keeps alive what it has copied
    start = len(originals)
    twin = copy.deepcopy(value, copies)
    met = originals[start:] if "numpy" in sys.modules else []
    views = [
        one
        for one in met
        if type(one).__name__ == "ndarray" and one.base is not None and not one.dtype.hasobject
    ]
    if not views:
        return twin
    for original in met:
        copies.pop(id(original), None)
    for view in views:
        deep_copy(view, copies)
    return copy.deepcopy(value, copies)


def same(left: Any, right: Any, _met: dict[tuple[int, int], Any] | None = None) -> bool:
    """Equality that looks into arrays, and into objects that define no `==` of their own."""
    if left is right:
        return True
    if type(left) in ATOMS and type(right) in ATOMS:
        return bool(left == right) or (left != left and right != right)
    if is_array(left) or is_array(right):
        numpy = sys.modules["numpy"]
        both_float = all(is_array(side) and side.dtype.kind == "f" for side in (left, right))
        return bool(numpy.array_equal(left, right, equal_nan=both_float))
    # Any difference ends the comparison, so no pair is compared twice. Holding it keeps its ids in use.
    inside = {} if _met is None else _met
    if (id(left), id(right)) in inside:
        return True
    inside[id(left), id(right)] = left, right
    for sequence in (list, tuple, deque):
        if isinstance(left, sequence) and isinstance(right, sequence):
            return len(left) == len(right) and all(map(same, left, right, [inside] * len(left)))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key], inside) for key in left)
    if type(left) is type(right) and _compares_by_attributes(left):
        return same(attributes(left), attributes(right), inside)
    return bool(left == right)


def _compares_by_attributes(value: object) -> bool:
    equality = type(value).__eq__
    if getattr(equality, "by_attributes", False) or type(value) is types.MethodType:
        return True
    return equality is object.__eq__ and not isinstance(value, _SHARED) and bool(attributes(value))


def canonical(value: Any, _open: tuple[int, ...] = ()) -> str:
    """Text that equal values share, in any process: no addresses, and sets in a fixed order."""
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if type(value) in ATOMS:
        return hex(value) if type(value) is int else repr(value)
    if id(value) in _open or len(_open) > 50:
        return "..."
    inside = (*_open, id(value))
    if isinstance(value, list | tuple | deque):
        return f"[{','.join(canonical(item, inside) for item in value)}]"
    if isinstance(value, set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        return f"{{{','.join(sorted(canonical(item, inside) for item in items))}}}"
    if not isinstance(value, _SHARED) and (own := attributes(value)):
        return type(value).__name__ + canonical(own, inside)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def position_digest(state: Any) -> str:
    return hashlib.sha256(canonical({"player": state.player} | attributes(state)).encode()).hexdigest()


def own_bytes(value: object) -> int:
    """`sys.getsizeof`, except that an object's dict does not vary with the instances made before it.

    Sizes decide when a tree is pruned, and a seed has to give the same search every time.
    """
    return sys.getsizeof(dict(value.items()) if type(value) is dict else value)


def size_apart(state: Any, other: Any) -> int:
    """Roughly the bytes of a state that it does not share with another."""
    seen: set[int] = set()
    waiting, size = [(state, other)], 0
    while waiting and len(seen) < 100_000:
        value, twin = waiting.pop()
        if value is twin or id(value) in seen or isinstance(value, _SHARED):
            continue
        seen.add(id(value))
        size += own_bytes(value)
        if isinstance(value, dict):
            waiting += [
                (item, twin.get(key) if isinstance(twin, dict) else None) for key, item in value.items()
            ]
        elif isinstance(value, list | tuple | deque):
            theirs = itertools.chain(
                twin if isinstance(twin, list | tuple | deque) else (), itertools.repeat(None)
            )
            waiting += zip(value, theirs, strict=False)
        elif is_array(value):
            waiting.append((value.base, getattr(twin, "base", None)))
        elif type(value) not in ATOMS and (own := attributes(value)):
            waiting.append((own, attributes(twin)))
    return size


def first_difference(left: object, right: object) -> str | None:
    """The name of an attribute in which two states differ."""
    missing, pair = object(), {(id(left), id(right)): (left, right)}
    for name in attributes(left) | attributes(right):
        one, other = getattr(left, name, missing), getattr(right, name, missing)
        # An object that can be neither compared nor looked into, such as a lock, gives no evidence.
        opaque = type(one) is type(other) and type(one).__eq__ is object.__eq__ and not attributes(one)
        if not opaque and not same(one, other, pair):
            return name
    return None
