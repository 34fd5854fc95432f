"""Which of NumPy's types compile. This module does not import NumPy, so that any part can use it."""

import sys
from typing import Any

_NAMES = frozenset(
    {"bool", "float32", "float64"} | {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
)


def scalar_class(cls: type) -> Any:
    """The standard class for one of NumPy's types, which may have aliases. None if it does not compile."""
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(cls, numpy.generic) and cls.__module__ == "numpy":
        name = numpy.dtype(cls).name
        return numpy.dtype(name).type if name in _NAMES else None
    return None


def is_letter_class(cls: type) -> bool:
    """A letter is NumPy's str or bytes, of at most one character, held as its code. Arrays hold them."""
    return cls.__name__ in ("str_", "bytes_") and cls.__module__ == "numpy"


def is_letter(value: Any) -> bool:
    return is_letter_class(type(value)) and len(value) < 2 and (not value or ord(value) != 0)


def letter_with(cls: Any, code: int) -> Any:
    if issubclass(cls, bytes):
        return cls(bytes([code & 255]).strip(b"\0"))
    return cls(chr(code).strip("\0"))


def item_class(dtype: Any) -> Any:
    """The class of an array's items, or None if such arrays do not compile."""
    if not dtype.isnative:
        return None
    holds_letters = dtype.itemsize <= {"U": 4, "S": 1}.get(dtype.kind, -1)
    return dtype.type if holds_letters else scalar_class(dtype.type)


def dtype_of(cls: type) -> Any:
    return sys.modules["numpy"].dtype((cls, 1) if is_letter_class(cls) else cls)


def item_size(cls: type) -> int:
    return int(dtype_of(cls).itemsize)
