"""Moves as JSON, for the saved trees that have to hold them."""

import reprlib
from typing import Any

_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "frozenset": frozenset}


def to_json(move: Any) -> Any:
    kind = type(move)
    if kind in (int, float, bool, str, type(None)):
        return move
    if kind in _CONTAINERS.values():
        return [kind.__name__, [*map(to_json, move)]]
    if kind is dict:
        return ["dict", [*map(to_json, move.items())]]
    if kind.__module__ == "numpy" and move.dtype.kind in "biuf":
        return ["array" if kind.__name__ == "ndarray" else "scalar", move.tolist(), move.dtype.name]
    raise ValueError(
        f"this tree cannot be saved: it would have to hold the move {reprlib.repr(move)}, and a file "
        "holds only numbers, text, arrays, and lists, tuples or dicts of them"
    )


def from_json(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if value[0] in ("array", "scalar"):
        import numpy

        array = numpy.array(value[1], dtype=value[2])
        return array if value[0] == "array" else array[()]
    return (_CONTAINERS | {"dict": dict})[value[0]](map(from_json, value[1]))
