"""Finding and calling the special method, such as `__add__` or `__len__`, behind an operator."""

import enum
import operator
import types
from typing import Any

from playout.compiler.emit import foreign, numbers
from playout.compiler.emit.attributes import find, member_value, wraps_value
from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable
from playout.compiler.infer.kinds import Opaque
from playout.compiler.infer.reads import MISSING
from playout.compiler.runtime.arrays.scalars import is_letter_class
from playout.compiler.runtime.primitives import REPLACEMENTS


def special_method(w: Writer, value: Value, name: str) -> Any:
    """A special method that compiles, or None."""
    found = find(w, value.kind.python, f"__{name}__")
    found = REPLACEMENTS.get(found, found) if type(found) is types.FunctionType else found
    return (
        found if is_compilable(found) and (is_users_method(found) or not _is_opaque_subclass(value)) else None
    )


def _is_opaque_subclass(value: Value) -> bool:
    """Whether it is of a subclass of str or the like that stays in the interpreter.

    The runtime's methods for the base class would misread it.
    """
    cls = value.kind.python
    return (
        cls is not int
        and issubclass(cls, str | bytes | tuple | int | float | complex)
        and type(value.kind.general) is Opaque
    )


def is_users_method(method: Any) -> bool:
    return bool(method) and not str(method.__module__).startswith("playout.compiler.")


def plain_value(w: Writer, value: Value, *names: str) -> Value:
    """The number or text that the value wraps, unless its class has one of these operators of its own."""
    cls = value.kind.python
    if is_letter_class(cls) and type(value.kind.general) is not Opaque:
        return member_value(w, value)
    if issubclass(cls, int | str | float) and wraps_value(value):
        keeps_class = issubclass(cls, enum.Flag) and names[0] in ("and", "or", "xor", "invert", "contains")
        if not keeps_class and not any(is_users_method(special_method(w, value, name)) for name in names):
            return member_value(w, value)
    return value


def is_left_to_library(w: Writer, value: Value, name: str) -> bool:
    """Whether the class has the special method, but only the interpreter can run it."""
    found = find(w, value.kind.python, f"__{name}__")
    is_default = found is MISSING or found is None or found is getattr(object, f"__{name}__", None)
    return not (
        is_default
        or (is_compilable(found) and not _is_opaque_subclass(value))
        or numbers.is_number(value.kind)
        or value.kind.python is types.NoneType
    )


def call_special(w: Writer, name: str, owner: Value, *arguments: Value) -> Value:
    if method := special_method(w, owner, name):
        return w.call(method, owner, *arguments)
    if is_left_to_library(w, owner, name):
        function = (
            getattr(operator, name, None) or {"len": len, "bool": bool, "int": int, "float": float}[name]
        )
        return foreign.call(w, function, [owner, *arguments], {})
    w.mistaken(f"__{name}__ of {owner.kind.python.__name__}")
