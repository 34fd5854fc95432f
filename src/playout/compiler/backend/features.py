"""Writes what `features` returns into a row of the evaluator's batch."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic, overload

from playout.compiler import stand_ins
from playout.compiler.backend.kinds import Unsupported
from playout.compiler.backend.prelude import OVERLOAD_OPTIONS, Implementation, PreludePipeline
from playout.native.backend.records import WORD


@intrinsic
def _store(_: Any, game: Any, row: Any, place: Any, number: Any) -> Any:
    kind = types.boolean if game.codec.features == "bool" else getattr(types, game.codec.features)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[1], context.get_data_type(kind).as_pointer())
        value = context.cast(builder, arguments[3], number, kind)
        context.pack_value(builder, kind, value, builder.gep(start, [arguments[2]]))
        return builder.add(arguments[2], WORD(1))

    return types.int64(game, types.int64, types.int64, number), generate


def _write(game: Any, row: int, place: int, room: int, numbers: Any) -> int:
    """Returns the place after the last number. None is written beyond `room`."""
    raise NotImplementedError


@overload(_write, **OVERLOAD_OPTIONS)
def _write_by_type(game: Any, row: Any, place: Any, room: Any, numbers: Any) -> Implementation:
    def write_array(game: Any, row: int, place: int, room: int, numbers: Any) -> int:
        if place + numbers.size > room:
            return room + 1
        for number in numbers.flat:
            place = _store(game, row, place, number)
        return place

    def write_items(game: Any, row: int, place: int, room: int, numbers: Any) -> int:
        for item in numbers:
            place = _write(game, row, place, room, item)
        return place

    def write_parts(game: Any, row: int, place: int, room: int, numbers: Any) -> int:
        return _write(game, row, _write(game, row, place, room, numbers[0]), room, numbers[1:])

    if isinstance(numbers, types.Number | types.Boolean):
        return lambda game, row, place, room, numbers: (
            _store(game, row, place, numbers) if place < room else room + 1
        )
    if isinstance(numbers, types.Array):
        return write_array
    if isinstance(numbers, types.BaseTuple):
        return write_parts if len(numbers) else lambda game, row, place, room, numbers: place
    if isinstance(numbers, types.IterableType) and numbers != types.unicode_type:
        return write_items
    raise Unsupported("it does not return numbers", "Return an array, or lists of numbers.", "features")


PreludePipeline.overloaded.add(_write)
STAND_INS: dict[Any, Any] = {
    stand_ins.write_features: PreludePipeline.function(
        lambda game, row, room, numbers: _write(game, row, 0, room, numbers)
    )
}
