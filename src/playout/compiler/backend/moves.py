"""The native side of `entry.py`: moves as codes, and a game's `moves` written straight into the cursor."""

from typing import Any

from numba.core import cgutils, ir, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.extending import intrinsic

from playout._contract import MOST_MOVES
from playout._cursor import Cursor
from playout.compiler import entry
from playout.compiler.backend import inlining
from playout.compiler.backend.access import require
from playout.compiler.backend.editing import Definitions, Writer, assignments, is_expression, variables_read
from playout.compiler.backend.kinds import GameType, Unsupported
from playout.native.backend.records import WORD


@intrinsic
def _restore(_: Any, game: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(
            builder, arguments[0], builder.inttoptr(arguments[1], cgutils.voidptr_t), WORD(game.size), 1
        )
        return context.get_dummy_value()

    return types.none(game, types.int64), generate


@intrinsic
def _decode(_: Any, game: Any, code: Any) -> Any:
    parts, bits = game.codec.parts, game.codec.bits
    kind = types.UniTuple(types.int64, parts) if parts else types.int64

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not parts:
            return arguments[1]
        tops = [builder.shl(arguments[1], WORD(64 - bits * (parts - index))) for index in range(parts)]
        return context.make_tuple(builder, kind, [builder.ashr(top, WORD(64 - bits)) for top in tops])

    return kind(game, types.int64), generate


@intrinsic
def encode(_: Any, game: Any, move: Any) -> Any:
    parts, bits = game.codec.parts, game.codec.bits
    kinds = [*move] if isinstance(move, types.BaseTuple) else [move]
    whole = all(isinstance(getattr(kind, "type", kind), types.Integer | types.Boolean) for kind in kinds)
    if not whole or isinstance(move, types.BaseTuple) != bool(parts) or len(kinds) != max(parts, 1):
        form = f"a tuple of {parts} ints" if parts else "an int"
        raise Unsupported(
            "its moves are not all of one form", f"Make every move {form}, a pass included.", "moves"
        )

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not parts:
            return context.cast(builder, arguments[1], move, types.int64)
        code, spare = WORD(0), WORD(64 - bits)
        for kind, part in zip(kinds, cgutils.unpack_tuple(builder, arguments[1]), strict=True):
            number = context.cast(builder, part, kind, types.int64)
            top = builder.shl(number, spare)
            fits = builder.icmp_signed("==", builder.ashr(top, spare), number)
            require(context, builder, fits, OverflowError, f"a part of a move needs more than {bits} bits")
            code = builder.or_(builder.shl(code, WORD(bits % 64)), builder.lshr(top, spare))
        return code

    return types.int64(game, move), generate


@intrinsic
def _as_score(_: Any, value: Any) -> Any:
    if not isinstance(getattr(value, "type", value), types.Integer | types.Float | types.Boolean):
        raise Unsupported("it, evaluate() or prior() does not return a number", "Return one number.", "score")
    return types.float64(value), lambda context, builder, _, given: context.cast(
        builder, given[0], value, types.float64
    )


INTRINSICS: dict[Any, Any] = {
    entry.restore: _restore,
    entry.decode: _decode,
    entry.as_score: _as_score,
    entry.encode: encode,
}


def offer(game: Any, cursor: Cursor, move: Any) -> None:
    if cursor.count == MOST_MOVES:
        raise OverflowError("too many moves")
    cursor.moves[cursor.count] = encode(game, move)
    cursor.count += 1


def offer_all(game: Any, cursor: Cursor, moves: Any) -> None:
    if moves is not None:
        for move in moves:
            offer(game, cursor, move)


class _Offer(inlining.Consumer):
    def __init__(self, game: Any, cursor: Any, callee: Any) -> None:
        self._receivers = game, cursor
        self._callee = callee

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        writer.call(offer, *self._receivers, value)

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        if not self._callee.is_generator:
            writer.call(offer_all, *self._receivers, value)
        writer.constant(None, result)


def inline_moves(function: Any, game: GameType) -> None:
    """Replace the call of `entry.list_moves` by the body of the game's `moves`."""
    definitions = Definitions(function)
    for block, statement in assignments(function):
        call = statement.value
        if is_expression(call, "call") and definitions.names(call.func) is entry.list_moves:
            callee = inlining.read(game.cls.moves)
            _yield_instead_of_appending(callee)
            defaults = game.cls.moves.__defaults__ or ()
            consumer = _Offer(call.args[0], call.args[1], callee)
            inlining.splice(function, block, statement, callee, [call.args[0], *defaults], consumer=consumer)


def _yield_instead_of_appending(moves: Any) -> None:
    """A list that is only appended to and then returned need not exist. Nor need `[]` have a type."""
    definitions = Definitions(moves)
    returns = [block.terminator for block in moves.blocks.values() if isinstance(block.terminator, ir.Return)]
    casts = [definitions.value(statement.value) for statement in returns]
    sources = [definitions.source(cast.value) if is_expression(cast, "cast") else None for cast in casts]
    for source in {id(source): source for source in sources if source}.values():
        if not is_expression(source.value, "build_list") or source.value.items:
            continue
        appends = _only_appends(moves, source, definitions)
        if appends is None or (appends and any(other is not source for other in sources)):
            continue
        for statement in appends:
            statement.value = ir.Yield(statement.value.args[0], statement.loc, None)
        source.value = ir.Const(None, source.loc)


def _only_appends(moves: Any, source: Any, definitions: Definitions) -> list[Any] | None:
    """The calls that append to a list, if nothing else is done with it and it is made only once."""
    appends = []
    for block in moves.blocks.values():
        for statement in block.body:
            value: Any = getattr(statement, "value", None)
            method: Any = definitions.value(value.func) if is_expression(value, "call") else None
            if is_expression(method, "getattr") and definitions.source(method.value) is source:
                appends.append(statement)
            if any(definitions.source(variable) is source for variable in variables_read(statement)):
                is_copy = isinstance(value, ir.Var) and isinstance(statement, ir.Assign)
                is_copy = is_copy and definitions.source(statement.target) is source
                if not (
                    is_copy
                    or is_expression(value, "cast")
                    or (is_expression(value, "getattr") and value.attr == "append")
                ):
                    return None
    in_loops = {
        label for loop in compute_cfg_from_blocks(moves.blocks).loops().values() for label in loop.body
    }
    made_in_loop = any(statement is source for label in in_loops for statement in moves.blocks[label].body)
    return None if made_in_loop else appends
