"""Functions and built-in methods that belong to a position, since they hold some of its objects."""

import functools
import types
from typing import Any

from playout.compiler.infer.classes import is_compilable
from playout.compiler.runtime.primitives import IMPLEMENTATIONS, Keywords

# A closure from Python has a cell for each variable, while one that compiled code makes may have the value.
# So their fields have other names, which keeps the two apart in a union.
HELD_FIELDS = ("cells", "defaults", "keyword_defaults")
WRAPPER_FIELDS = ("wrapper_cells", *HELD_FIELDS[1:])  # its name and attributes are not held


def holds_values(value: Any) -> bool:
    """Whether it is a function with more than its code."""
    if type(value) is not types.FunctionType:
        return False
    is_local = "<" in value.__code__.co_qualname
    return is_local and bool(value.__closure__ or value.__defaults__ or value.__kwdefaults__)


def wraps_values(value: Any) -> bool:
    """Whether it is a cache around a closure or a bound method."""
    inner = value.__wrapped__ if type(value) is functools._lru_cache_wrapper else None
    return holds_values(inner) or type(inner) is types.MethodType


def can_compile(function: types.FunctionType) -> bool:
    return is_compilable(function) and all(map(is_filled, function.__closure__ or ()))


def is_filled(cell: types.CellType) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True


def field_names(function: types.FunctionType) -> tuple[str, ...]:
    is_plain = not vars(function) and function.__name__ == function.__code__.co_name
    return HELD_FIELDS if is_plain else WRAPPER_FIELDS


def held_by(function: types.FunctionType) -> tuple[Any, Any, Any]:
    """A value for each of its fields."""
    vars(keywords := Keywords()).update(function.__kwdefaults__ or {})
    return function.__closure__ or (), function.__defaults__ or (), keywords if vars(keywords) else ()


def as_method(value: Any) -> Any:
    """A built-in method of an object, such as `items.append`, as an ordinary bound method. Else the value."""
    if type(value) not in (types.BuiltinMethodType, types.MethodWrapperType):
        return value
    owner = value.__self__
    unbound: Any = getattr(type(owner), value.__name__, None)
    is_method = isinstance(unbound, types.MethodDescriptorType | types.WrapperDescriptorType)
    return (
        types.MethodType(unbound, owner)
        if is_method and not isinstance(owner, type | types.ModuleType)
        else value
    )


def stands_for(function: Any, method: Any) -> bool:
    """Whether it is the runtime's function in place of a built-in type's method."""
    replacement = IMPLEMENTATIONS.get(getattr(method, "__objclass__", None))  # type: ignore[arg-type]
    return replacement is not None and getattr(replacement, method.__name__, None) is function
