"""Moves and positions as JSON, for the saved trees that have to hold them. Reading imports nothing."""

import collections
import dataclasses
import enum
import reprlib
import sys
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from playout.contract.objects.anatomy import BLANK_INSTANCE, anatomy_of, attributes, is_array

_PLAIN = (int, float, bool, str, type(None))
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": collections.Counter, "ordered": collections.OrderedDict}
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}  # of a defaultdict
_NUMPY_KINDS = "biufU"
# By type: its tag, its parts, and how it is made from them.
_IN_PARTS: dict[type, tuple[str, Callable[[Any], list[Any]], Callable[..., Any]]] = {
    bytes: ("bytes", lambda value: [value.hex()], bytes.fromhex),
    bytearray: ("bytearray", lambda value: [value.hex()], bytearray.fromhex),
    complex: ("complex", lambda value: [value.real, value.imag], complex),
    range: ("range", lambda value: [value.start, value.stop, value.step], range),
    Fraction: ("Fraction", lambda value: [value.numerator, value.denominator], Fraction),
    Decimal: ("Decimal", lambda value: [str(value)], Decimal),
}
_MAKERS = {tag: make for tag, _, make in _IN_PARTS.values()}


class NotDataError(ValueError):
    """A file cannot hold the value, or names a class that this process lacks."""


def to_json(value: Any, home: str = "", classes: Collection[type] = ()) -> Any:
    """Classes of the module `home` are filed without its name, which in a script is `__main__`.

    Ordinary objects are data too if they are of the `classes`, which reading must then be given.
    """
    try:
        return _Writer(home, classes).write(value)
    except RecursionError:
        raise NotDataError(f"a {type(value).__name__} is nested too deeply") from None


def from_json(saved: Any, home: str = "", classes: Collection[type] = ()) -> Any:
    return _Reader(home, classes).read(saved)


def is_data(value: Any) -> bool:
    try:
        to_json(value)
    except NotDataError:
        return False
    return True


class _Writer:
    """A value that occurs twice is written once, so that its two places still share it."""

    def __init__(self, home: str, classes: Collection[type]) -> None:
        self._home, self._classes = home, classes
        # By `id`: a value's number, and the value itself so that no other can take its `id`.
        self._written: dict[int, tuple[int, Any]] = {}
        self._open: set[int] = set()

    def write(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if id(value) in self._written:
            return ["again", self._written[id(value)][0]]
        if type(value) in self._classes and anatomy_of(type(value)).blank is BLANK_INSTANCE:
            self._written[id(value)] = len(self._written), value  # first, since its parts may lead back to it
            parts = {name: self.write(part) for name, part in attributes(value).items()}
            return ["object", [*map(list, parts.items())], type(value).__qualname__]
        if id(value) in self._open:
            raise NotDataError(f"{reprlib.repr(value)} contains itself")
        self._open.add(id(value))
        saved = self._compound(value)
        self._open.remove(id(value))
        self._written[id(value)] = len(self._written), value
        return saved

    def _compound(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in _SEQUENCES.values():
            return [kind.__name__, [*map(self.write, value)]]
        if tag := next((tag for tag, mapping in _MAPPINGS.items() if kind is mapping), None):
            return [tag, [*map(self.write, value.items())]]
        if kind is collections.defaultdict and value.default_factory in _FACTORIES.values():
            return ["defaultdict", [*map(self.write, value.items())], value.default_factory.__name__]
        if kind is collections.deque:
            return ["deque", [*map(self.write, value)], value.maxlen]
        if kind in _IN_PARTS:
            return [_IN_PARTS[kind][0], *_IN_PARTS[kind][1](value)]
        if kind.__module__ == "numpy" and hasattr(value, "dtype") and value.dtype.kind in _NUMPY_KINDS:
            return ["array" if is_array(value) else "scalar", value.tolist(), value.dtype.str, value.shape]
        name = ["" if kind.__module__ == self._home else kind.__module__, kind.__qualname__]
        if isinstance(value, enum.Enum) and value.name in type(value).__members__:
            return ["enum", value.name, *name]
        if _is_named_tuple(kind):
            return ["namedtuple", [*map(self.write, value)], *name]
        if dataclasses.is_dataclass(kind) and kind.__new__ is object.__new__:
            return ["dataclass", [*map(self.write, attributes(value).items())], *name]
        raise NotDataError(
            f"{reprlib.repr(value)} is a {kind.__name__}, and a file holds only numbers, text, arrays, "
            "enums, and containers or dataclasses of them"
        )


class _Reader:
    def __init__(self, home: str, classes: Collection[type]) -> None:
        self._home, self._classes = home, classes
        self._values: list[Any] = []

    def read(self, saved: Any) -> Any:
        if not isinstance(saved, list):
            return saved
        if saved[0] == "again":
            return self._values[saved[1]]
        if saved[0] == "object":
            kind = {one.__qualname__: one for one in self._classes}[saved[2]]
            blank: Any = object.__new__(kind)
            self._values.append(blank)
            anatomy_of(kind).set_attributes(blank, {name: self.read(part) for name, part in saved[1]})
            return blank
        value = self._compound(*saved)
        self._values.append(value)
        return value

    def _compound(self, tag: str, content: Any, *more: Any) -> Any:
        if tag in _MAKERS:
            return _MAKERS[tag](content, *more)
        if tag in ("array", "scalar"):
            return _array(tag, content, *more)
        if tag == "enum":
            return self._class(enum.Enum, lambda _: True, *more).__members__[content]
        items = [*map(self.read, content)]
        if tag in _MAPPINGS:
            return _MAPPINGS[tag](dict(items))
        if tag == "defaultdict":
            return collections.defaultdict(_FACTORIES[more[0]], items)
        if tag == "deque":
            return collections.deque(items, more[0])
        if tag == "namedtuple":
            kind = self._class(tuple, _is_named_tuple, *more)
            _require_fields(kind, len(kind._fields) == len(items))
            return tuple.__new__(kind, items)
        if tag == "dataclass":
            value = object.__new__(kind := self._class(object, dataclasses.is_dataclass, *more))
            for name, item in items:
                object.__setattr__(value, name, item)
            _require_fields(kind, all(hasattr(value, f.name) for f in dataclasses.fields(kind) if f.init))
            return value
        return _SEQUENCES[tag](items)

    def _class(self, base: type, fits: Callable[[Any], bool], module: str, name: str) -> Any:
        """Find a class without importing anything. Of those defined in a function, the latest is taken."""
        module = module or self._home
        found: Any = sys.modules.get(module)
        for part in name.split("."):
            found = getattr(found, "__dict__", {}).get(part)
        found = next((one for one in self._classes if one.__qualname__ == name), found)
        if found is None:
            named = [
                one for one in _subclasses(base) if one.__qualname__ == name and one.__module__ == module
            ]
            found = named[-1] if named else None
        if not (isinstance(found, type) and issubclass(found, base) and fits(found)):
            raise NotDataError(f"it holds a {module}.{name}, and no such class has been imported")
        return found


def _array(tag: str, content: Any, dtype: str, shape: list[int] | None = None) -> Any:
    import numpy

    if numpy.dtype(dtype).kind not in _NUMPY_KINDS:
        raise TypeError(dtype)
    array = numpy.array(content, dtype=dtype)
    if tag == "scalar":
        return array[()]
    return array if shape is None else array.reshape(shape)


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def _require_fields(kind: type, agree: bool) -> None:
    if not agree:
        raise NotDataError(f"the fields of {kind.__name__} have changed")


def _subclasses(base: type) -> Iterator[type]:
    below: list[type] = type.__subclasses__(base)
    for kind in below:
        yield kind
        yield from _subclasses(kind)
