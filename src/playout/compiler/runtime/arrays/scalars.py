"""Which of NumPy's types compile. It can be asked without importing NumPy."""

import sys
from typing import Any

_NAMES = frozenset(
    {"bool", "float32", "float64"} | {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
)


def scalar_class(cls: type) -> Any:
    """One class for each of NumPy's types that compile, or None."""
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(cls, numpy.generic) and cls.__module__ == "numpy":
        name = numpy.dtype(cls).name
        return numpy.dtype(name).type if name in _NAMES else None
    return None
