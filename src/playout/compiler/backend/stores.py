"""LLVM code that writes values into a game's record, and the check that they fit there."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.cpython.listobj import ListInstance

from playout.compiler.backend.access import load, locate, make_view, offset, require, view_item
from playout.compiler.backend.kinds import Unsupported, ViewType, value_type
from playout.compiler.shapes import Block, Group, Number, Ragged, Row, Shape
from playout.native.backend.records import WORD, call_runtime

_SAME_LENGTH = "a compiled game's lists keep their length"


def require_fit(target: Any, value: Any, name: str) -> None:
    """Refuse a store that would change the value, where Python would have kept it as it is."""
    value = types.unliteral(getattr(value, "type", value))
    if isinstance(target, types.Array):
        if not isinstance(value, types.Array) or value.ndim != target.ndim:
            raise Unsupported(f"{name} is an array, and is given something else", f"Write {name}[:] = ...")
        require_fit(target.dtype, value.dtype, name)
    elif isinstance(target, ViewType | types.List | types.BaseTuple):
        if not isinstance(value, ViewType | types.List | types.BaseTuple):
            raise Unsupported(
                f"{name} holds a list or tuple, and is given something else", "Keep to one kind."
            )
        wanted, given = _item_types(target), _item_types(value)
        pairs = (
            zip(wanted, given, strict=True)
            if len(wanted) == len(given)
            else ((w, g) for w in wanted for g in given)
        )
        for pair in pairs:
            require_fit(*pair, name)
    elif isinstance(target, types.Number | types.Boolean):
        _require_number(target, value, name)


def _item_types(kind: Any) -> list[Any]:
    return [*kind] if isinstance(kind, types.BaseTuple) else [kind.dtype]


def _require_number(target: Any, value: Any, name: str) -> None:
    if not isinstance(value, types.Integer | types.Float | types.Boolean):
        given = "None" if value == types.none else "something else"
        raise Unsupported(
            f"{name} holds a number, and is given {given}", "Use a number such as -1 for that case."
        )
    if isinstance(value, types.Float) and not isinstance(target, types.Float):
        raise Unsupported(
            f"{name} starts as an int, and is given a float", "Start it as 0.0, or divide with //."
        )
    if isinstance(value, types.Integer) and isinstance(target, types.Boolean):
        raise Unsupported(f"{name} starts as a bool, and is given an int", "Start it as 0, or store a bool.")


def store(context: Any, builder: Any, shape: Shape, pointer: Any, kind: Any, value: Any) -> None:
    """Write a value, which must not lie in the memory being written."""
    if isinstance(kind, types.Optional):
        kind, value = kind.type, context.cast(builder, value, kind, kind.type)
    target = value_type(shape, writable=True)
    match shape:
        case Number():
            typed = builder.bitcast(pointer, context.get_data_type(target).as_pointer())
            context.pack_value(builder, target, context.cast(builder, value, kind, target), typed)
        case Group(items):
            _require_length(context, builder, kind, value, WORD(len(items)))
            for index, item in enumerate(items):
                part = _item(context, builder, kind, value, index)
                store(context, builder, item, offset(builder, pointer, 8 * index), *part)
        case Row() | Ragged():
            store_items(
                context, builder, target, load(context, builder, shape, pointer, writable=True), kind, value
            )
        case Block(item, dimensions):
            source = context.make_array(kind)(context, builder, value)
            sizes = cgutils.unpack_tuple(builder, source.shape)
            for size, wanted in zip(sizes, dimensions, strict=True):
                same = builder.icmp_signed("==", size, WORD(wanted))
                require(context, builder, same, ValueError, "a compiled game's arrays keep their shape")
            with cgutils.loop_nest(builder, sizes, WORD) as indices:
                flat = WORD(0)
                for index, size in zip(indices, dimensions, strict=True):
                    flat = builder.add(builder.mul(flat, WORD(size)), index)
                place = cgutils.get_item_pointer(context, builder, kind, source, indices)
                number = context.unpack_value(builder, kind.dtype, place)
                store(
                    context,
                    builder,
                    item,
                    offset(builder, pointer, builder.mul(flat, WORD(item.size))),
                    kind.dtype,
                    number,
                )


def store_items(context: Any, builder: Any, target: ViewType, view: Any, kind: Any, value: Any) -> None:
    length = builder.extract_value(view, 1)
    _require_length(context, builder, kind, value, length)

    def store_item(index: Any) -> None:
        pointer, count = locate(builder, target, view, WORD(index) if isinstance(index, int) else index)
        item = _item(context, builder, kind, value, index)
        if target.lengths is None:
            store(context, builder, target.item, pointer, *item)
        else:
            store_items(context, builder, target.dtype, make_view(builder, pointer, count), *item)

    if isinstance(kind, types.BaseTuple):
        for index in range(len(kind)):
            store_item(index)
    else:
        with cgutils.for_range(builder, length) as loop:
            store_item(loop.index)


def _require_length(context: Any, builder: Any, kind: Any, value: Any, wanted: Any) -> None:
    if isinstance(kind, types.BaseTuple):
        length = WORD(len(kind))
    elif isinstance(kind, ViewType):
        length = builder.extract_value(value, 1)
    else:
        length = ListInstance(context, builder, kind, value).size
    require(context, builder, builder.icmp_signed("==", length, wanted), ValueError, _SAME_LENGTH)


def _item(context: Any, builder: Any, kind: Any, value: Any, index: Any) -> tuple[Any, Any]:
    if isinstance(kind, types.BaseTuple):
        index = min(index, len(kind) - 1)  # past the end only where the length check has already raised
        return kind[index], builder.extract_value(value, index)
    index = WORD(index) if isinstance(index, int) else index
    if isinstance(kind, ViewType):
        return kind.dtype, view_item(context, builder, kind, value, index)
    return kind.dtype, ListInstance(context, builder, kind, value).getitem(index)


def allocate(context: Any, builder: Any, size: Any) -> Any:
    memory = call_runtime(builder, "allocate", cgutils.voidptr_t, size)
    require(context, builder, cgutils.is_not_null(builder, memory), MemoryError, "no scratch memory is left")
    return memory


def overwrite(
    context: Any, builder: Any, target: ViewType, view: Any, kind: Any, value: Any, *, keep: bool
) -> None:
    """Replace all of a list's items, by way of a buffer since the new ones may be made of the old.

    With `keep`, variables that name the old list go on seeing it, as they would in Python.
    """
    pointer, length = (builder.extract_value(view, member) for member in (0, 1))
    count = length if target.lengths is None else WORD(sum(target.lengths))
    size = builder.mul(count, WORD(target.item.size))
    buffer = allocate(context, builder, size)
    store_items(context, builder, target, make_view(builder, buffer, length), kind, value)
    _commit(context, builder, pointer, buffer, size, target.depth if keep else None)


def overwrite_array(context: Any, builder: Any, shape: Block, pointer: Any, kind: Any, value: Any) -> None:
    buffer = allocate(context, builder, WORD(shape.size))
    store(context, builder, shape, buffer, kind, value)
    _commit(context, builder, pointer, buffer, WORD(shape.size), 0)


def _commit(context: Any, builder: Any, pointer: Any, buffer: Any, size: Any, depth: int | None) -> None:
    if depth is not None:
        kept = call_runtime(builder, "keep_former", ir.IntType(1), pointer, size, WORD(depth))
        require(context, builder, kept, MemoryError, "no scratch memory is left")
    cgutils.raw_memcpy(builder, pointer, buffer, size, 1)
