"""LLVM code that reads packed values: the attributes of a game, the items of its lists, and constants."""

import hashlib
import itertools
import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_cast
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.cpython.listobj import ListInstance
from numba.extending import lower_getattr_generic, typeof_impl

from playout.compiler.backend.kinds import (
    Constant,
    ConstantTable,
    GameType,
    TableType,
    ViewIteratorType,
    ViewType,
    value_type,
)
from playout.compiler.shapes import INT, Block, Group, Number, Ragged, Row, Shape, pack
from playout.native.backend.records import WORD


def offset(builder: Any, pointer: Any, distance: Any) -> Any:
    return builder.gep(pointer, [WORD(distance) if isinstance(distance, int) else distance], inbounds=True)


def load(context: Any, builder: Any, shape: Shape, pointer: Any, *, writable: bool) -> Any:
    """The value at `pointer`. Lists and arrays are not copied."""
    kind = value_type(shape, writable=writable)
    match shape:
        case Number():
            typed = builder.bitcast(pointer, context.get_data_type(kind).as_pointer())
            return context.unpack_value(builder, kind, typed)
        case Group(items):
            places = [offset(builder, pointer, 8 * index) for index in range(len(items))]
            parts = [
                load(context, builder, *pair, writable=False) for pair in zip(items, places, strict=True)
            ]
            return context.make_tuple(builder, kind, parts)
        case Row(_, length):
            return make_view(builder, pointer, WORD(length))
        case Ragged(_, lengths):
            return make_view(builder, pointer, WORD(len(lengths)))
        case Block(item, dimensions):
            array = context.make_array(kind)(context, builder)
            strides = [*itertools.accumulate(reversed(dimensions[1:]), operator.mul, initial=item.size)]
            context.populate_array(
                array,
                data=builder.bitcast(pointer, array.data.type),
                shape=[*map(WORD, dimensions)],
                strides=[*map(WORD, reversed(strides))],
                itemsize=WORD(item.size),
                meminfo=None,
            )
            return array._getvalue()


def make_view(builder: Any, pointer: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [pointer, length])


def locate(builder: Any, kind: ViewType, view: Any, index: Any) -> tuple[Any, Any]:
    """Where an item starts, and how many of `kind.item` it has."""
    count = WORD(1)
    if kind.lengths is not None:
        starts = [*itertools.accumulate(kind.lengths, initial=0)]
        table = constant_bytes(builder, pack(Row(INT, len(starts)), starts))
        entry = builder.gep(builder.bitcast(table, WORD.as_pointer()), [index])
        index = builder.load(entry)
        count = builder.sub(builder.load(builder.gep(entry, [WORD(1)])), index)
    return offset(builder, builder.extract_value(view, 0), builder.mul(index, WORD(kind.item.size))), count


def view_item(context: Any, builder: Any, kind: ViewType, view: Any, index: Any) -> Any:
    pointer, count = locate(builder, kind, view, index)
    if kind.lengths is not None:
        return make_view(builder, pointer, count)
    return load(context, builder, kind.item, pointer, writable=kind.writable)


def require(context: Any, builder: Any, condition: Any, error: type[Exception], message: str) -> None:
    with builder.if_then(builder.not_(condition), likely=False):
        context.call_conv.return_user_exc(builder, error, (message,))


def checked_index(context: Any, builder: Any, index: Any, length: Any) -> Any:
    """Python's meaning of an index: a negative one counts from the end, and one outside raises."""
    result = cgutils.alloca_once_value(builder, index)
    checks = context.enable_boundscheck
    unusual = (
        builder.icmp_unsigned(">=", index, length) if checks else builder.icmp_signed("<", index, WORD(0))
    )
    with builder.if_then(unusual, likely=False):
        wrapped = builder.add(index, length)
        if checks:
            require(
                context,
                builder,
                builder.icmp_unsigned("<", wrapped, length),
                IndexError,
                "index out of range",
            )
        builder.store(wrapped, result)
    return builder.load(result)


def constant_bytes(builder: Any, packed: bytes) -> Any:
    name = f"playout.constant.{hashlib.sha256(packed).hexdigest()}"
    variable = builder.module.globals.get(name)
    if variable is None:
        content = cgutils.make_bytearray(packed + b"\0")
        variable = cgutils.global_constant(builder, name, content, linkage="linkonce_odr")
        variable.align = 16
    return builder.bitcast(variable, ir.IntType(8).as_pointer())


@lower_getattr_generic(GameType)
def _attribute(context: Any, builder: Any, kind: GameType, game: Any, name: str) -> Any:
    slot = kind.slots[name]
    return load(context, builder, slot.shape, offset(builder, game, slot.offset), writable=True)


@typeof_impl.register(Constant)
def _constant_type(constant: Constant, _: Any) -> Any:
    return value_type(constant.shape, writable=False)


@typeof_impl.register(ConstantTable)
def _table_type(table: ConstantTable, _: Any) -> Any:
    return TableType(_constant_type(table.keys, _), _constant_type(table.values, _))


def load_constant(context: Any, builder: Any, constant: Constant | ConstantTable) -> Any:
    if isinstance(constant, ConstantTable):
        halves = [load_constant(context, builder, half) for half in (constant.keys, constant.values)]
        return cgutils.make_anonymous_struct(builder, halves)
    return load(context, builder, constant.shape, constant_bytes(builder, constant.packed), writable=False)


@infer_global(operator.getitem)
class _ItemType(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        view, index = arguments
        if isinstance(view, ViewType) and isinstance(index, types.Integer | types.Boolean):
            return view.dtype(view, types.int64)
        return None


@infer_global(operator.setitem)
class _ItemAssignmentType(AbstractTemplate):
    """Any value passes here. `lower.py` knows the user's line, so it does the checking."""

    def generic(self, arguments: Any, _: Any) -> Any:
        view, index, value = arguments
        if isinstance(view, ViewType) and isinstance(index, types.Integer | types.Boolean):
            return types.none(view, types.int64, value)
        return None


@infer_global(len)
class _LengthType(AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], ViewType | TableType) else None


@lower_builtin(operator.getitem, ViewType, types.Integer)
def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, index = arguments
    index = checked_index(context, builder, index, builder.extract_value(view, 1))
    return view_item(context, builder, signature.args[0], view, index)


def _keys(builder: Any, signature: Any, arguments: Any) -> Any:
    return (
        builder.extract_value(arguments[0], 0) if isinstance(signature.args[0], TableType) else arguments[0]
    )


@lower_builtin(len, ViewType)
@lower_builtin(len, TableType)
def _length(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(_keys(builder, signature, arguments), 1)


@lower_builtin("getiter", ViewType)
@lower_builtin("getiter", TableType)
def _iterator(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = cgutils.alloca_once_value(builder, WORD(0))
    return cgutils.make_anonymous_struct(builder, [_keys(builder, signature, arguments), index])


@lower_builtin("iternext", ViewIteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    view, counter = (builder.extract_value(arguments[0], member) for member in (0, 1))
    index = builder.load(counter)
    remains = builder.icmp_signed("<", index, builder.extract_value(view, 1))
    result.set_valid(remains)
    with builder.if_then(remains):
        result.yield_(view_item(context, builder, signature.args[0].view, view, index))
        builder.store(builder.add(index, WORD(1)), counter)


@lower_cast(ViewType, ViewType)
def _read_only(_: Any, __: Any, ___: Any, ____: Any, view: Any) -> Any:
    return view


@lower_cast(types.List, ViewType)
def _view_of_list(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    items = ListInstance(context, builder, kind, value)
    return make_view(builder, builder.bitcast(items.data, cgutils.voidptr_t), items.size)
