"""The native side of `entry.py`: moves as codes, and a game's `moves` written straight into the cursor."""

from typing import Any

from numba.core import cgutils, ir, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.extending import intrinsic

from playout.compiler import stand_ins
from playout.compiler.backend import inlining
from playout.compiler.backend.access import require
from playout.compiler.backend.editing import Definitions, Writer, assignments, is_expression, variables_read
from playout.compiler.backend.kinds import GameType, Unsupported
from playout.compiler.layout import MoveCodec
from playout.contract.cursor import Cursor
from playout.contract.promises import MOST_MOVES
from playout.native.backend.records import WORD


@intrinsic
def _restore(_: Any, game: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(
            builder, arguments[0], builder.inttoptr(arguments[1], cgutils.voidptr_t), WORD(game.size), 1
        )
        return context.get_dummy_value()

    return types.none(game, types.int64), generate


def _move_type(codec: MoveCodec) -> Any:
    return (
        types.UniTuple(types.int64, codec.parts)
        if codec.parts
        else types.float64
        if codec.real
        else types.int64
    )


def _unpack(context: Any, builder: Any, codec: MoveCodec, code: Any) -> Any:
    parts, bits, kind = codec.parts, codec.bits, _move_type(codec)
    if not parts:
        return builder.bitcast(code, context.get_value_type(kind))
    tops = [builder.shl(code, WORD(64 - bits * (parts - index))) for index in range(parts)]
    return context.make_tuple(builder, kind, [builder.ashr(top, WORD(64 - bits)) for top in tops])


@intrinsic
def _decode(_: Any, game: Any, code: Any) -> Any:
    return _move_type(game.codec)(game, types.int64), lambda context, builder, _, arguments: _unpack(
        context, builder, game.codec, arguments[1]
    )


@intrinsic
def _decode_joint(_: Any, game: Any, codes: Any) -> Any:
    kind = types.UniTuple(_move_type(game.codec), game.codec.seats)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        words = [builder.load(builder.gep(arguments[1], [WORD(seat)])) for seat in range(game.codec.seats)]
        return context.make_tuple(
            builder, kind, [_unpack(context, builder, game.codec, word) for word in words]
        )

    return kind(game, codes), generate


@intrinsic
def encode(_: Any, game: Any, move: Any) -> Any:
    parts, bits = game.codec.parts, game.codec.bits
    kinds = [*move] if isinstance(move, types.BaseTuple) else [move]
    allowed = (types.Integer, types.Boolean, *[types.Float] * game.codec.real)
    numeric = all(isinstance(getattr(kind, "type", kind), allowed) for kind in kinds)
    if not numeric or isinstance(move, types.BaseTuple) != bool(parts) or len(kinds) != max(parts, 1):
        form = f"a tuple of {parts} ints" if parts else "a float" if game.codec.real else "an int"
        source = "sample_move" if hasattr(game.cls, "sample_move") else "moves"
        fix = f"Make every move {form}, a pass and the outcomes of chance included."
        raise Unsupported("its moves are not all of one form", fix, source)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not parts:
            return builder.bitcast(context.cast(builder, arguments[1], move, _move_type(game.codec)), WORD)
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
    stand_ins.restore: _restore,
    stand_ins.decode: _decode,
    stand_ins.decode_joint: _decode_joint,
    stand_ins.as_score: _as_score,
    stand_ins.encode: encode,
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


def offer_outcome(game: Any, cursor: Cursor, pair: Any) -> None:
    offer(game, cursor, pair[0])
    cursor.priors[cursor.count - 1] = pair[1]


def offer_outcomes(game: Any, cursor: Cursor, pairs: Any) -> None:
    if pairs is not None:
        for pair in pairs:
            offer_outcome(game, cursor, pair)


# The method that each stands for, and what takes one of its items or all of them.
_LISTINGS: dict[Any, tuple[str, Any, Any]] = {
    stand_ins.list_moves: ("moves", offer, offer_all),
    stand_ins.list_choices: ("moves_for", offer, offer_all),
    stand_ins.list_outcomes: ("chances", offer_outcome, offer_outcomes),
}


class _Offer(inlining.Consumer):
    def __init__(self, game: Any, cursor: Any, callee: Any, one: Any, several: Any) -> None:
        self._one, self._several = one, several
        self._receivers = game, cursor
        self._callee = callee

    def on_yield(self, writer: Writer, result: Any, value: Any) -> Any:
        writer.call(self._one, *self._receivers, value)

    def on_return(self, writer: Writer, result: Any, value: Any) -> None:
        if not self._callee.is_generator:
            writer.call(self._several, *self._receivers, value)
        writer.constant(None, result)


def inline_moves(function: Any, game: GameType) -> None:
    """Replace a call of `list_moves` or its like by the body of the game's method."""
    definitions = Definitions(function)
    for block, statement in assignments(function):
        call = statement.value
        called = definitions.names(call.func) if is_expression(call, "call") else None
        if any(called is listing for listing in _LISTINGS):
            name, *receivers = _LISTINGS[called]
            method = getattr(game.cls, name)
            callee = inlining.read(method)
            _yield_instead_of_appending(callee)
            arguments = [call.args[0], *call.args[2:]]
            missing = method.__code__.co_argcount - len(arguments)
            arguments += (method.__defaults__ or ())[-missing:] if missing else ()
            consumer = _Offer(call.args[0], call.args[1], callee, *receivers)
            inlining.splice(function, block, statement, callee, arguments, consumer=consumer)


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
