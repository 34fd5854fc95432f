"""Teaches Numba the records of `structs.py`: a value is a pointer, and a field is a load or a store."""

from typing import Any, get_args, get_origin

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from playout.native import structs
from playout.native.structs import FIELDS, Array, Field, Struct

WORD = ir.IntType(64)


class StructType(types.Type):
    def __init__(self, cls: type[Struct]) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__name__}")


register_model(StructType)(models.OpaqueModel)


def numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Array:
        return types.CPointer(numba_type(get_args(annotation)[0]))
    if annotation in FIELDS:
        return StructType(annotation)
    return {int: types.int64, float: types.float64, None: types.none}[annotation]


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, record: StructType, name: str) -> Any:
        field = FIELDS[record.cls].get(name)
        return field and numba_type(field.kind)


def _locate(context: Any, builder: Any, record: Any, field: Field) -> tuple[Any, int]:
    """The smallest aligned unit of memory that holds the field, and the field's shift within it."""
    # A field of whole bytes is stored alone, so that writing it never rewrites a lock beside it.
    alone = field.width in (8, 16, 32) and field.shift % field.width == 0
    unit = ir.IntType(field.width) if alone else context.get_value_type(numba_type(field.kind))
    start = builder.gep(record, [WORD(field.offset + (field.shift // 8 if alone else 0))], inbounds=True)
    return builder.bitcast(start, unit.as_pointer()), 0 if alone else field.shift


@lower_getattr_generic(StructType)
def _load(context: Any, builder: Any, record_type: StructType, record: Any, name: str) -> Any:
    field = FIELDS[record_type.cls][name]
    pointer, shift = _locate(context, builder, record, field)
    value = builder.load(pointer)
    if field.width == 64:
        return value
    return builder.and_(builder.lshr(builder.zext(value, WORD), WORD(shift)), WORD((1 << field.width) - 1))


@lower_setattr_generic(StructType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field = FIELDS[signature.args[0].cls][name]
    pointer, shift = _locate(context, builder, arguments[0], field)
    value = context.cast(builder, arguments[1], signature.args[1], numba_type(field.kind))
    if field.width < 64:
        if pointer.type.pointee == WORD:
            mask = WORD(((1 << field.width) - 1) << shift)
            others = builder.and_(builder.load(pointer), builder.not_(mask))
            value = builder.or_(others, builder.and_(builder.shl(value, WORD(shift)), mask))
        value = builder.trunc(value, pointer.type.pointee)
    builder.store(value, pointer)


def _from_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[-1], context.get_value_type(signature.return_type))


@intrinsic
def _view(_: Any, cls: Any, address: Any) -> Any:
    return cls.instance_type(cls, types.int64), _from_address


@intrinsic
def _floats_at(_: Any, address: Any) -> Any:
    return types.CPointer(types.float64)(types.int64), _from_address


@intrinsic
def _ints_at(_: Any, address: Any) -> Any:
    return types.CPointer(types.int64)(types.int64), _from_address


@intrinsic
def _address_of(_: Any, record: Any) -> Any:
    return types.int64(record), lambda context, builder, _, arguments: builder.ptrtoint(arguments[0], WORD)


INTRINSICS: dict[Any, Any] = {
    structs.view: _view,
    structs.floats_at: _floats_at,
    structs.ints_at: _ints_at,
    structs.address_of: _address_of,
}


def call_runtime(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call a function of `primitives.ll`."""
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, f"playout_{name}"), arguments)
