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
    """A letter is an item of an array of text: NumPy's str, of at most one character, held as its code."""
    return cls.__name__ == "str_" and cls.__module__ == "numpy"


def is_letter(value: Any) -> bool:
    return is_letter_class(type(value)) and len(value) < 2 and value != "\0"


def item_class(dtype: Any) -> Any:
    """The class of an array's items, or None if such arrays do not compile."""
    if not dtype.isnative:
        return None
    return dtype.type if dtype.kind == "U" and dtype.itemsize <= 4 else scalar_class(dtype.type)


def dtype_of(cls: type) -> Any:
    return sys.modules["numpy"].dtype("U1" if is_letter_class(cls) else cls)


def item_size(cls: type) -> int:
    return int(dtype_of(cls).itemsize)
