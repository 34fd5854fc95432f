"""Copies of another library's objects that keep all their state, and none of their random numbers.

`copy.deepcopy` does neither. It builds an `EzPickle` anew from its constructor's arguments, and it gives a
generator's copy the very numbers that the original will draw.
"""

import array
import copy
import enum
import functools
import random
import types
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from playout.adapters._screens import copy_part, is_screen_part, shows_pixels
from playout.adapters._spaces import SPACE_LUCK, is_space
from playout.contract.randomness import is_generator, own_generators
from playout.contract.values import ATOMS, attributes, canonical, deep_copy, same, slot_names
from playout.native.rng import Rng

_COPY_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_IMMUTABLE = (enum.Enum, np.generic, np.dtype, type, types.ModuleType, random.SystemRandom)
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # CPython's bits in `type.__flags__`
_TYPE_FLAGS = _HEAP_TYPE | _IMMUTABLE_TYPE
# Classes whose own copy hooks have been seen to lose state.
_lossy: set[type] = set()


class UncopyableError(Exception):
    def __init__(self, value: object, what: str = "") -> None:
        super().__init__(what or type(value).__name__)
        self.path: list[str] = []


class _Memo(dict[int, Any]):
    """A `deepcopy` memo that reads earlier copies and keeps new ones apart, so that they can be dropped.

    It subclasses `dict` because C++ classes, such as MuJoCo's, insist on a real one.
    """

    def __init__(self, earlier: dict[int, Any]) -> None:
        self._earlier = earlier

    def __missing__(self, key: int) -> Any:
        return self._earlier[key]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key in self._earlier

    def get(self, key: int, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class Copier:
    """Makes one deep copy. `copies` is its memo, by id, and `renew` gives the replacement for a generator."""

    def __init__(self, copies: dict[int, Any], renew: Callable[[Any], Any]) -> None:
        self.copies, self._renew = copies, renew
        self._kept_alive: list[Any] = []  # so that no id in the memo is used again

    def __call__(self, value: Any) -> Any:
        if type(value) in ATOMS:
            return value
        if id(value) not in self.copies:
            kind: type = type(value)
            self.copies[id(value)] = _method_for(kind)(self, value)
        return self.copies[id(value)]

    def _share(self, value: Any) -> Any:
        return value

    def _screen_part(self, value: Any) -> Any:
        return copy_part(value, self)

    def _space(self, value: Any) -> Any:
        """Left to itself, a space seeds a generator from the system when it is first sampled."""
        twin = self._by_attributes(value)
        if getattr(twin, "_np_random", None) is None:
            twin._np_random = SPACE_LUCK
        return twin

    def _refuse(self, value: Any) -> None:
        raise UncopyableError(value)

    def _generator(self, value: Any) -> Any:
        return self._renew(value)

    def _array(self, value: Any) -> Any:
        if value.dtype.hasobject:
            return self._by_deepcopy(value)
        if value.base is None:
            return value.copy(order="K")
        if shows_pixels(value):
            raise UncopyableError(value, "view of a Surface's pixels")
        return deep_copy(value, self.copies)

    def _list(self, value: list[Any]) -> list[Any]:
        twin = self.copies[id(value)] = value[:]
        if not ATOMS.issuperset(map(type, value)):
            twin[:] = map(self, value)
        return twin

    def _tuple(self, value: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(self, value))

    def _dict(self, value: dict[Any, Any]) -> dict[Any, Any]:
        twin: dict[Any, Any] = {}
        self.copies[id(value)] = twin
        for key, item in value.items():
            twin[self(key)] = self(item)
        return twin

    def _method(self, value: Any) -> Any:
        if isinstance(value, types.MethodType) and not is_generator(value.__self__):
            return types.MethodType(value.__func__, self(value.__self__))
        owner = self(value.__self__)
        return value if owner is value.__self__ else getattr(owner, value.__name__)

    def _function(self, value: Any) -> Any:
        """A closure may hold state, or the very environment that is being copied."""
        if not value.__closure__:
            return value
        cells = tuple(self.copies.setdefault(id(cell), types.CellType()) for cell in value.__closure__)
        twin = types.FunctionType(value.__code__, value.__globals__, None, value.__defaults__, cells)
        twin.__kwdefaults__, self.copies[id(value)] = value.__kwdefaults__, twin
        for cell, own in zip(value.__closure__, cells, strict=True):
            if cell != types.CellType():  # an empty cell equals only another empty one
                own.cell_contents = self(cell.cell_contents)
        return twin

    def _by_attributes(self, value: Any) -> Any:
        twin = self.copies[id(value)] = object.__new__(type(value))
        copies = {}
        for name, item in attributes(value).items():
            try:
                copies[name] = item if type(item) in ATOMS else self(item)
            except UncopyableError as error:
                error.path.insert(0, name)
                raise
        set_attributes(twin, copies)
        return twin

    def _by_deepcopy(self, value: Any) -> Any:
        twin, copies = self._deepcopy(value)
        self.copies.update(copies)
        return twin

    def _deepcopy(self, value: Any) -> tuple[Any, dict[int, Any]]:
        """The copy, and what it adds to the memo. Parts that `deepcopy` gets wrong are copied beforehand."""
        for is_last in (False, True):
            memo = _Memo(self.copies)
            try:
                twin = copy.deepcopy(value, memo)
            except Exception as error:
                raise UncopyableError(value) from error
            met = memo.pop(id(memo), [])  # where `deepcopy` lists the originals that it has copied
            self._kept_alive.append(met)
            miscopied = [part for part in met if part is not value and _defeats_deepcopy(part)]
            if is_last or not miscopied:
                break
            for part in miscopied:
                self(part)
        return twin, memo

    def _by_own_hooks(self, value: Any) -> Any:
        """Copy by the class's own hooks, which it may need for a handle, unless they lose state."""
        if type(value) not in _lossy:
            try:
                twin, copies = self._deepcopy(value)
            except UncopyableError:
                return self._by_attributes(value)
            if difference(value, twin) is None:
                self.copies.update(copies)
                # A `__deepcopy__` may have ignored the memo.
                for holder, key in own_generators(twin, value) if hasattr(twin, "__dict__") else ():
                    holder[key] = self._renew(holder[key])
                return twin
            _lossy.add(type(value))
        return self._by_attributes(value)


def _defeats_deepcopy(value: object) -> bool:
    kind = type(value)
    return (
        is_generator(value) or is_space(kind) or is_screen_part(kind) or "_ezpickle_args" in attributes(value)
    )


@functools.cache
def _method_for(kind: type) -> Callable[[Copier, Any], Any]:
    exact: dict[type, Callable[[Copier, Any], Any]] = {
        list: Copier._list,
        tuple: Copier._tuple,
        dict: Copier._dict,
        np.ndarray: Copier._array,
        types.FunctionType: Copier._function,
        types.MethodType: Copier._method,
        types.BuiltinMethodType: Copier._method,
    }
    if kind in exact:
        return exact[kind]
    if issubclass(kind, (*_IMMUTABLE, type(SPACE_LUCK))):
        return Copier._share
    if is_screen_part(kind):
        return Copier._screen_part
    if is_space(kind) and not _has_copy_hooks(kind):
        return Copier._space
    if issubclass(kind, random.Random | np.random.Generator | np.random.RandomState | Rng):
        return Copier._generator
    # SWIG's proxies, such as Box2D's, copy without complaint into something that crashes the process.
    if hasattr(kind, "thisown") and not hasattr(kind, "__deepcopy__"):
        return Copier._refuse
    if not _is_pure_python(kind) or _is_pandas(kind):
        return Copier._by_deepcopy
    return Copier._by_own_hooks if _has_copy_hooks(kind) else Copier._by_attributes


def _is_pandas(kind: type) -> bool:
    """pandas objects deep-copy correctly, and their attributes are caches that cannot be compared."""
    return kind.__module__.partition(".")[0] == "pandas"


def is_opaque(value: Any) -> bool:
    """Whether it may hold state that `difference` cannot see, as a simulator in C++ does."""
    kind: type = type(value)
    is_known = (
        kind in ATOMS or isinstance(value, set | frozenset | deque | dict | list | tuple) or _is_pandas(kind)
    )
    return not is_known and is_data(value) and _method_for(kind) is Copier._by_deepcopy


def _is_pure_python(kind: type) -> bool:
    """Whether an instance is no more than its attributes."""
    room = object.__basicsize__ + tuple.__itemsize__ * (len(slot_names(kind)) + 2)  # a dict, weak references
    return kind.__basicsize__ <= room and not any(
        base.__flags__ & _TYPE_FLAGS != _HEAP_TYPE
        or isinstance(vars(base).get("__new__"), types.BuiltinMethodType)
        for base in kind.__mro__[:-1]
        if base.__module__ != "typing"
    )


def _has_copy_hooks(kind: type) -> bool:
    """Whether the class customises copying or pickling.

    Gymnasium's and PettingZoo's own hooks do not count: they build a fresh environment, without its state.
    """
    return any(
        hook in vars(base) and not base.__module__.startswith(("gymnasium.", "pettingzoo."))
        for base in kind.__mro__[:-1]
        for hook in _COPY_HOOKS
    )


def is_copied_by_attributes(kind: type) -> bool:
    return kind in _lossy or _method_for(kind) is Copier._by_attributes


def set_attributes(owner: Any, values: dict[str, Any]) -> None:
    slots = slot_names(type(owner))
    for name in slots:
        if name in values:
            object.__setattr__(owner, name, values.pop(name))
    if values:
        vars(owner).update(values)


def is_data(value: Any) -> bool:
    """Whether a value is part of a position. Code, generators and rendering objects are not."""
    return not (callable(value) or is_generator(value) or value is SPACE_LUCK or is_screen_part(type(value)))


def contents(value: Any) -> Any:
    """The data in a closure, a built-in iterator or a buffer, none of which has attributes. Else None."""
    if isinstance(value, types.FunctionType):
        return [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, array.array | bytearray):
        return bytes(value)
    if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
        try:
            return value.__reduce__()[1:]
        except TypeError:  # a generator, which cannot be copied either
            return None
    return None


def difference(
    left: Any, right: Any, alike: Callable[[Any, Any], bool] = same, _seen: dict[int, Any] | None = None
) -> str | None:
    """The dotted path of an attribute in which two objects differ, or None if none is found.

    The path is empty if the objects themselves differ. Parts that cannot be looked into count as equal.
    """
    if left is right:
        return None
    if type(left) in ATOMS or isinstance(left, np.ndarray | np.generic):
        return None if alike(left, right) else ""
    inside = contents(left) if type(left) is type(right) else None
    if inside is None and not is_data(left):
        return None
    if type(left) is not type(right):
        return ""
    if _is_pandas(type(left)):
        return None if not hasattr(left, "equals") or left.equals(right) else ""
    if isinstance(left, set | frozenset):
        return None if left == right or canonical(left) == canonical(right) else ""
    seen = {} if _seen is None else _seen
    if id(left) in seen:
        return None
    seen[id(left)] = left  # kept alive, so that its id is not used again
    if inside is not None:
        return difference(inside, contents(right), alike, seen)
    if isinstance(left, list | tuple | deque | dict):
        if len(left) != len(right):
            return ""
        pairs = zip(left, right, strict=True)
        if isinstance(left, dict):
            has_same_keys = left.keys() == right.keys()
            pairs = zip(left.values(), map(right.get, left) if has_same_keys else right.values(), strict=True)
        return "" if any(difference(one, other, alike, seen) is not None for one, other in pairs) else None
    theirs = attributes(right)
    for name, value in attributes(left).items():
        path = None if name == "_np_random_seed" else difference(value, theirs.get(name), alike, seen)
        if path is not None:
            return f"{name}.{path}".rstrip(".")
    return None
