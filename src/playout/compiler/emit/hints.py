"""Type hints that are evaluated at run time, such as `list[int]` or `Card | None`. They leave no code."""

import contextlib
import operator
import types
from typing import Any

from playout.compiler.emit import attributes
from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable, is_transparent
from playout.compiler.infer.kinds import Constant, Group
from playout.compiler.infer.reads import MISSING
from playout.contract.objects.anatomy import is_frozen

_HINT_MODULES = ("typing", "typing_extensions")


class UnknownHint:
    """A hint with a part that is made at run time, as the list in `Callable[[int], int]` is.

    It can be dropped, made part of another hint, or called. Its group's tag is the class that a call makes.
    """


def _is_hint(value: Any) -> bool:
    return isinstance(value, types.GenericAlias | types.UnionType) or type(value).__module__ in _HINT_MODULES


def is_alias(value: Any) -> bool:
    """Whether it is a class with parameters, such as `list[int]`, whose call makes an instance."""
    is_callable = _is_hint(value) and getattr(value, "_inst", True)  # `typing.List[int]()` raises
    return is_callable and isinstance(getattr(value, "__origin__", None), type)


def takes_parameters(w: Writer, owner: Value) -> bool:
    """Whether `owner[...]` is a hint, or goes to a class's own `__class_getitem__`."""
    if type(owner.kind) is not Constant:
        return owner.kind.python is UnknownHint
    if not isinstance(value := owner.kind.value, type):
        return _is_hint(value)
    if attributes.find(w, type(value), "__getitem__") is not MISSING:
        return False
    return value is type or attributes.find(w, value, "__class_getitem__") is not MISSING


def subscript(w: Writer, owner: Value, parameters: Value) -> Value:
    known: Any = getattr(owner.kind, "value", None)
    if isinstance(known, type):
        maker = getattr(attributes.find(w, known, "__class_getitem__"), "__func__", None)
        if is_compilable(maker):
            return w.call(maker, owner, parameters)
        origin: Any = known
    else:
        origin = known.__origin__ if is_alias(known) else None
    return _evaluate(w, operator.getitem, owner, parameters) or w.group(UnknownHint, [], tag=origin)


def either(w: Writer, left: Value, right: Value) -> Value | None:
    """`left | right`, if that is a hint."""

    def is_part(value: Value) -> bool:
        if type(value.kind) is not Constant:
            return value.kind.python is UnknownHint
        is_class = isinstance(value.kind.value, type)
        return _is_hint(value.kind.value) or (is_class and value.kind.python.__or__ is type.__or__)

    if not (is_part(left) or is_part(right)):
        return None
    is_unknown = UnknownHint in (left.kind.python, right.kind.python)
    return w.group(UnknownHint, []) if is_unknown else _evaluate(w, operator.or_, left, right)


def _evaluate(w: Writer, function: Any, *operands: Value) -> Value | None:
    """Each walk gets the same object, since constants are told apart by identity."""

    def known(kind: Any) -> Any:
        if type(kind) is Group and kind.python is tuple:
            return tuple(map(known, kind.items))
        return kind.value

    key = function, *[operand.kind for operand in operands]
    if key not in w.unit.folded:
        w.unit.folded[key] = MISSING
        with contextlib.suppress(AttributeError, TypeError):  # a part is no constant, or the hint is wrong
            w.unit.folded[key] = function(*map(known, key[1:]))
    return None if w.unit.folded[key] is MISSING else w.constant(w.unit.folded[key])


def call_alias(
    w: Writer, alias: Value | None, cls: Any, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    """Python notes the alias in the instance, if that takes attributes."""
    if cls is None or (alias is None and cls.__dictoffset__):
        w.unsupported("a call of this type hint")
    made = w.call(cls, *arguments, **keywords)
    if alias and cls.__dictoffset__ and is_transparent(cls) and not is_frozen(cls):
        w.call(setattr, made, w.constant("__orig_class__"), alias)
    return made
