"""The engine's records and raw numbers, which `native/structs.py` declares."""

import inspect
from typing import Any, get_args, get_origin

from playout.compiler.emit.builder import Value
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import FLOAT, INT, Kind, Pointer
from playout.compiler.ir.code import CONTEXT, CONTEXT_ACCESS
from playout.compiler.layout.shapes import parts_of
from playout.compiler.runtime import primitives
from playout.compiler.runtime.primitives import context
from playout.compiler.runtime.thread_state import Context
from playout.native import structs
from playout.native.primitives import SYMBOLS
from playout.native.structs import FIELDS, Array, Field


class Ints:
    """The class of a pointer to raw ints."""


class Floats:
    """The class of a pointer to raw floats."""


def kind_of_annotation(annotation: Any) -> Kind:
    if get_origin(annotation) is Array:
        return Pointer(Ints if get_args(annotation)[0] is int else Floats)
    return INT if annotation is int else FLOAT if annotation is float else Pointer(annotation)


def _number(w: Writer, value: Value, kind: Kind) -> str:
    if type(kind) is Pointer:
        return value.part
    return w.settled(
        w.call(primitives.narrow, w.call(int, value)) if kind == INT else w.call(float, value)
    ).part


def _locate(w: Writer, record: Value, field: Field) -> tuple[str, str, int, Any]:
    """The smallest aligned unit of memory that holds the field: its type, address, shift and access."""
    # A field of whole bytes is stored alone, so that writing it never rewrites a lock beside it.
    alone = field.width in (8, 16, 32) and field.shift % field.width == 0
    form = f"i{field.width}" if alone else parts_of(kind_of_annotation(field.kind))[0]
    at = w.offset(record.part, field.offset + (field.shift // 8 if alone else 0))
    owner = CONTEXT_ACCESS if field.owner is Context else field.owner
    return form, at, 0 if alone else field.shift, (owner, field.offset // 8)


def load(w: Writer, record: Value, name: str) -> Value | None:
    if not (field := FIELDS.get(record.kind.python, {}).get(name)):
        return None
    form, at, shift, access = _locate(w, record, field)
    part = w.load(form, at, access)
    if field.width < 64:
        part = part if form == "i64" else w.convert("zext", form, part, "i64")
        part = w.compute("and", "i64", w.compute("lshr", "i64", part, shift), (1 << field.width) - 1)
    return Value(kind_of_annotation(field.kind), part)


def store(w: Writer, record: Value, name: str, value: Value) -> Value:
    field = FIELDS[record.kind.python][name]
    w.effects.reaches_outside = True
    part = _number(w, value, kind_of_annotation(field.kind))
    form, at, shift, access = _locate(w, record, field)
    if field.width < 64 and form == "i64":
        mask = ((1 << field.width) - 1) << shift
        others = w.compute("and", "i64", w.load(form, at, access), ~mask)
        own = w.compute("and", "i64", w.compute("shl", "i64", part, shift), mask)
        part = w.compute("or", "i64", others, own)
    elif field.width < 64:
        part = w.convert("trunc", "i64", part, form)
    w.store(form, part, at, access)
    return w.constant(None)


def _element(w: Writer, array: Value, index: Value) -> tuple[Kind, str]:
    at = w.offset(array.part, _number(w, index, INT), 8)
    return INT if array.kind.python is Ints else FLOAT, at


def load_element(w: Writer, array: Value, index: Value) -> Value:
    kind, at = _element(w, array, index)
    return Value(kind, w.load(parts_of(kind)[0], at, "raw"))


def store_element(w: Writer, array: Value, index: Value, value: Value) -> Value:
    kind, at = _element(w, array, index)
    w.effects.reaches_outside = True
    w.store(parts_of(kind)[0], _number(w, value, kind), at, "raw")
    return w.constant(None)


def _pointer(w: Writer, cls: type, address: Value) -> Value:
    return Value(Pointer(cls), w.from_words([_number(w, address, INT)], "ptr"))


intrinsic(structs.view)(lambda w, cls, address: _pointer(w, known(w, cls), address))
intrinsic(structs.ints_at)(lambda w, address: _pointer(w, Ints, address))
intrinsic(structs.floats_at)(lambda w, address: _pointer(w, Floats, address))
intrinsic(structs.address_of)(lambda w, record: Value(INT, w.words(record.part, "ptr")[0]))
intrinsic(primitives.context)(lambda w: Value(Pointer(Context), CONTEXT))


def call_external(w: Writer, function: Any, arguments: list[Value]) -> Value:
    """Call a function whose body is in `primitives.ll` or `vectors.ll`."""
    symbol, given = f"@{SYMBOLS[function]}", [("i64", _number(w, argument, INT)) for argument in arguments]
    if inspect.get_annotations(function)["return"] is int:
        return Value(INT, w.call_outside(symbol, "i64", *given))
    w.effects.reaches_outside = True
    w.call_outside(symbol, "void", *given)
    return w.constant(None)


def load_own(w: Writer, name: str) -> str:
    """A word of the thread's `Context`."""
    value = load(w, w.call(context), name)
    assert value
    return value.part
