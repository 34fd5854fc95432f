"""Records in raw memory, declared once and readable from both Python and native code."""

import ctypes
import inspect
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_args, get_origin

T = TypeVar("T", int, float)
_ANY_LENGTH = 1 << 40  # of a ctypes array that stands for a pointer, since it is quicker to index and slice


class Array(Generic[T]):
    """Annotates a pointer to 64-bit numbers. Python assigns an address to it; nothing checks an index."""

    def __getitem__(self, index: int) -> T:
        raise NotImplementedError

    def __setitem__(self, index: int, value: T) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Bits:
    """Annotates an unsigned field that shares a 64-bit word with its neighbours."""

    width: int


@dataclass(frozen=True)
class Field:
    """Where a field lies. `kind` is `int`, `float`, an `Array` of either, or a `Struct` pointed to."""

    owner: type  # the record that declares it
    kind: Any
    offset: int
    shift: int = 0
    width: int = 64


class Struct(ctypes.Structure):
    """Base of the records. Every field takes one 64-bit word, or some `Bits` of one."""


S = TypeVar("S", bound=Struct)
FIELDS: dict[type[Struct], dict[str, Field]] = {}
_NUMBERS: dict[type, Any] = {int: ctypes.c_int64, float: ctypes.c_double}


def struct(cls: type[S]) -> type[S]:
    """Lay out a `Struct` from its annotations. A subclass adds its fields to those of its base."""
    members: list[Any] = []
    base = cls.__mro__[1]
    fields = FIELDS[cls] = {**FIELDS.get(base, {})}
    bit = 8 * ctypes.sizeof(base) if fields else 0
    for name, kind in inspect.get_annotations(cls).items():
        width = kind.__metadata__[0].width if hasattr(kind, "__metadata__") else 64
        if bit % 64 + width > 64:
            raise TypeError(f"{cls.__name__}.{name} straddles two words")
        fields[name] = Field(cls, kind if width == 64 else int, bit // 64 * 8, bit % 64, width)
        bit += width
        if width < 64:
            members.append((name, ctypes.c_uint64, width))
        elif kind in _NUMBERS:
            members.append((name, _NUMBERS[kind]))
        else:
            members.append((f"_{name}", ctypes.c_int64))
            setattr(cls, name, _pointer(f"_{name}", kind))
    cls._fields_ = members
    return cls


def _pointer(member: str, kind: Any) -> property:
    target = _NUMBERS[get_args(kind)[0]] * _ANY_LENGTH if get_origin(kind) is Array else kind

    def read(self: Struct) -> Any:
        return target.from_address(getattr(self, member))

    def write(self: Struct, value: Any) -> None:
        setattr(self, member, value if isinstance(value, int) else ctypes.addressof(value))

    return property(read, write)


def view(cls: type[S], address: int) -> S:
    """The record that lies at `address`."""
    return cls.from_address(address)


def address_of(record: Any) -> int:
    """Where a `Struct` or an `Array` lies."""
    return ctypes.addressof(record)


def field_address(record: Struct, name: str) -> int:
    return address_of(record) + FIELDS[type(record)][name].offset


def floats_at(address: int) -> Array[float]:
    return (ctypes.c_double * _ANY_LENGTH).from_address(address)  # type: ignore[return-value]


def ints_at(address: int) -> Array[int]:
    return (ctypes.c_int64 * _ANY_LENGTH).from_address(address)  # type: ignore[return-value]


def read(array: Array[T], count: int) -> list[T]:
    """The first `count` numbers, for Python."""
    return array[:count]  # type: ignore[index,return-value]


def write(array: Array[T], values: Any) -> None:
    """Overwrite the first numbers from a Python sequence."""
    array[: len(values)] = values  # type: ignore[index]
