"""The flat form of a value: its shape is read from an example, and it is packed into bytes."""

import enum
import struct
import sys
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any

from playout.contract.values import is_array

LONGEST_TUPLE = 8  # a longer one is laid out as a list
DEEPEST_NESTING = 8
_FORMATS = {"bool": "?", "float32": "f", "float64": "d"} | {
    f"{sign}int{bits}": code.upper() if sign else code
    for bits, code in ((8, "b"), (16, "h"), (32, "i"), (64, "q"))
    for sign in ("", "u")
}


class ShapeError(Exception):
    """A value has no flat form. The text completes a sentence that starts with the value's name."""


@dataclass(frozen=True)
class Number:
    dtype: str

    @cached_property
    def size(self) -> int:
        return struct.calcsize(_FORMATS[self.dtype])

    def __repr__(self) -> str:
        return self.dtype


@dataclass(frozen=True)
class Group:
    """A short tuple of numbers, each in a word of its own. Compiled code copies it like a number."""

    items: tuple[Number, ...]

    @property
    def size(self) -> int:
        return 8 * len(self.items)


@dataclass(frozen=True)
class Row:
    """A list whose items have one shape."""

    item: "Shape"
    length: int

    @cached_property
    def size(self) -> int:
        return self.item.size * self.length


@dataclass(frozen=True)
class Ragged:
    """A list of lists that differ only in length."""

    item: "Shape"
    lengths: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return self.item.size * sum(self.lengths)


@dataclass(frozen=True)
class Block:
    """A NumPy array."""

    item: Number
    dimensions: tuple[int, ...]

    @cached_property
    def size(self) -> int:
        return reduce(int.__mul__, self.dimensions, self.item.size)


Shape = Number | Group | Row | Ragged | Block
BOOL, INT, FLOAT = Number("bool"), Number("int64"), Number("float64")
_PLAIN: dict[type, Number] = {bool: BOOL, int: INT, float: FLOAT}


def shape_of(value: Any, depth: int = 0) -> Shape:
    if number := _number_shape(value):
        return number
    if is_array(value) and not depth:
        if value.dtype.name not in _FORMATS or not value.ndim:
            raise ShapeError(f"is a {value.ndim}-dimensional array of {value.dtype}")
        return Block(Number(value.dtype.name), value.shape)
    if not isinstance(value, list | tuple):
        described = "None" if value is None else f"a value of type {type(value).__name__}"
        raise ShapeError(f"{'holds' if depth else 'is'} {described}")
    if depth >= DEEPEST_NESTING:
        raise ShapeError(f"is nested more than {DEEPEST_NESTING} deep")
    if isinstance(value, tuple) and 0 < len(value) <= LONGEST_TUPLE:
        numbers = [_number_shape(item) for item in value]
        if all(numbers):
            return Group(tuple(filter(None, numbers)))
    kinds = set(map(type, value))
    if kinds <= _PLAIN.keys():
        return Row(reduce(_merge, map(_PLAIN.__getitem__, kinds)) if kinds else INT, len(value))
    return _list_shape([shape_of(item, depth + 1) for item in value])


def _number_shape(value: Any) -> Number | None:
    if type(value) in _PLAIN:
        return _PLAIN[type(value)]
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic) and value.dtype.name in _FORMATS:
        return Number(value.dtype.name)
    return INT if isinstance(value, enum.Enum) and isinstance(value, int) else None


def _list_shape(items: list[Shape]) -> Shape:
    if all(isinstance(item, Row | Group) for item in items):
        lengths = tuple(len(item.items) if isinstance(item, Group) else item.length for item in items)  # type: ignore[union-attr]
        if len(set(lengths)) > 1:
            rows = [_as_row(item) for item, length in zip(items, lengths, strict=True) if length]
            return Ragged(reduce(_merge, [row.item for row in rows]), lengths)
    return Row(reduce(_merge, items), len(items))


def _as_row(shape: Any) -> Any:
    return Row(reduce(_merge, shape.items), len(shape.items)) if isinstance(shape, Group) else shape


def _merge(left: Shape, right: Shape) -> Any:
    """A shape that holds the values of both."""
    match left, right:
        case _ if left == right:
            return left
        case Number(one), Number(other):
            return FLOAT if "float" in one + other else INT
        case Group(one), Group(other) if len(one) == len(other):
            return Group(tuple(map(_merge, one, other)))
        case (Row() | Group(), Row() | Group()) if _as_row(left).length == _as_row(right).length:
            return Row(_merge(_as_row(left).item, _as_row(right).item), _as_row(left).length)
    raise ShapeError("mixes items of different shapes")


def pack(shape: Shape, value: Any) -> bytes:
    try:
        match shape:
            case Number(dtype):
                return struct.pack(_FORMATS[dtype], value)
            case Row(Number(dtype), length):
                return struct.pack(f"{length}{_FORMATS[dtype]}", *value)
    except struct.error:
        raise ShapeError("holds an int that needs more than 64 bits, with its sign") from None
    match shape:
        case Group(items):
            return b"".join(pack(item, part).ljust(8, b"\0") for item, part in zip(items, value, strict=True))
        case Row(item, _):
            return b"".join(pack(item, part) for part in value)
        case Ragged(item, _):
            return b"".join(pack(Row(item, len(row)), row) for row in value)
    assert isinstance(shape, Block)
    return bytes(value.astype(shape.item.dtype, copy=False).tobytes())


def unpack(shape: Shape, packed: bytes) -> Any:
    """Numbers, tuples and nested lists; an array comes back as nested lists too."""
    match shape:
        case Number(dtype):
            return struct.unpack_from(_FORMATS[dtype], packed)[0]
        case Group(items):
            return tuple(unpack(item, packed[8 * index :]) for index, item in enumerate(items))
        case Block(item, dimensions):
            return unpack(reduce(Row, reversed(dimensions), item), packed)  # type: ignore[arg-type]
        case Row(item, length):
            parts = [item] * length
        case Ragged(item, lengths):
            parts = [Row(item, length) for length in lengths]
    starts = accumulate((part.size for part in parts), initial=0)
    return [
        unpack(part, packed[start : start + part.size]) for part, start in zip(parts, starts, strict=False)
    ]
