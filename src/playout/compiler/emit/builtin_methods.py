"""Methods of built-in types that are called as plain functions, such as `int.bit_count` or `str.__add__`."""

import operator
import types
from typing import Any

from playout.compiler.emit import attributes, foreign
from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable
from playout.compiler.infer.kinds import Opaque
from playout.compiler.runtime.hashing import hash_by_identity

DESCRIPTORS = (types.MethodDescriptorType, types.WrapperDescriptorType)
_ON_ATTRIBUTES: dict[tuple[str, int], Any] = {
    ("__getattribute__", 1): attributes.get_plainly,
    ("__setattr__", 2): attributes.set_plainly,
    ("__delattr__", 1): attributes.delete_plainly,
}
_ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
# What the special methods of numbers stand for. The compiler writes these itself, so the runtime has none.
_UNARY: dict[str, Any] = {"__bool__": bool, "__int__": int, "__float__": float, "__repr__": repr} | {
    f"__{name}__": getattr(operator, name) for name in ("neg", "pos", "abs", "invert")
}
_BINARY = {"__divmod__": divmod} | {
    f"__{name}__": getattr(operator, f"__{name}__")
    for name in (*_ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge")
}
_REFLECTED = {f"__r{name}__": _BINARY[f"__{name}__"] for name in (*_ARITHMETIC, "divmod")}


def call_unbound(w: Writer, method: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """The method is that of its own class, even if the receiver's class overrides it."""
    base, name, rest = method.__objclass__, method.__name__, arguments[1:]

    def call(receiver: Value) -> Value:
        cls = receiver.kind.python
        if not issubclass(cls, base):
            w.throw(TypeError)
        if type(receiver.kind.general) is not Opaque:
            plain = _as_base(w, receiver) if base in (int, float, str) else receiver
            if is_compilable(own := attributes.find(w, base, name)):
                return w.call(own, plain, *rest, **keywords)
            if not keywords and (value := _call_special(w, base, name, plain, rest)):
                return value
        return foreign.call(w, method, [receiver, *rest], keywords)

    return w.split(arguments[0], call) if arguments else w.throw(TypeError)


def _as_base(w: Writer, value: Value) -> Value:
    """The int, float or str that the value's class derives from."""
    cls = value.kind.python
    if attributes.wraps_value(value):
        return attributes.member_value(w, value)
    return value if cls in (int, float, str) else w.call(int if issubclass(cls, int) else float, value)


def _call_special(w: Writer, base: type, name: str, receiver: Value, rest: list[Value]) -> Value | None:
    if (name, len(rest)) in _ON_ATTRIBUTES and base not in (type, super, types.ModuleType):
        return _ON_ATTRIBUTES[name, len(rest)](w, receiver, *rest)  # type: ignore[no-any-return]
    if base is object and name == "__hash__" and not rest:
        return w.call(hash_by_identity, receiver)
    if base is object and name == "__eq__" and len(rest) == 1:
        is_same = w.call(operator.is_, receiver, *rest)
        return w.either(is_same, lambda: w.constant(True), lambda: w.constant(NotImplemented))
    if base not in (int, float, bool):
        return None
    if name in _UNARY and not rest:
        return w.call(_UNARY[name], receiver)
    if (name not in _BINARY and name not in _REFLECTED) or len(rest) != 1:
        return None

    def operate(other: Value) -> Value:
        if not issubclass(other.kind.python, (int, float) if base is float else int):
            return w.constant(NotImplemented)
        if type(other.kind.general) is Opaque:
            w.unsupported(f"{base.__name__}.{name} with this operand")
        other = other if base is bool is other.kind.python else _as_base(w, other)
        if name in _REFLECTED:
            return w.call(_REFLECTED[name], other, receiver)
        return w.call(_BINARY[name], receiver, other)

    return w.split(rest[0], operate)
