"""What a game's optional methods need: their own branches of `entry.py`, hashes of keys, and `rng`."""

from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.extending import intrinsic, overload, overload_method

from playout.compiler import stand_ins
from playout.compiler.backend.editing import Definitions, is_expression
from playout.compiler.backend.kinds import Unsupported
from playout.compiler.backend.prelude import OVERLOAD_OPTIONS, Implementation, PreludePipeline
from playout.native.backend.records import WORD, StructType, call_runtime
from playout.native.primitives import scramble
from playout.native.rng import RngState, draw_below, draw_fraction

_SALT = 0x2545F4914F6CDD1D


def decide_branches(function: Any, facts: frozenset[str]) -> None:
    """Turn each branch on `has` into a jump, and drop the code that is then out of reach."""
    definitions = Definitions(function)
    decided = []
    for block in function.blocks.values():
        branch = block.terminator
        test = definitions.value(branch.cond) if isinstance(branch, ir.Branch) else None
        source = None
        while is_expression(test, "call") and definitions.names(test.func) is bool:  # type: ignore[union-attr]
            source = definitions.source(test.args[0])  # type: ignore[union-attr]
            test = source and source.value
        if source and is_expression(test, "call") and definitions.names(source.value.func) is stand_ins.has:
            present = definitions.value(source.value.args[1]).value in facts
            block.body[-1] = ir.Jump(branch.truebr if present else branch.falsebr, branch.loc)
            decided.append((source, present))
    for statement, present in decided:
        statement.value = ir.Const(present, statement.loc)
    for label in compute_cfg_from_blocks(function.blocks).dead_nodes() if decided else ():
        del function.blocks[label]


@intrinsic
def _hash_record(_: Any, game: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        words = builder.bitcast(arguments[0], WORD.as_pointer())
        state = cgutils.alloca_once_value(builder, WORD(0))
        with cgutils.for_range(builder, WORD(game.size // 8)) as loop:
            mixed = builder.xor(
                builder.add(builder.load(state), WORD(_SALT)), builder.load(builder.gep(words, [loop.index]))
            )
            builder.store(call_runtime(builder, "scramble", WORD, mixed), state)
        return builder.load(state)

    return types.int64(game), generate


@intrinsic
def _bits(_: Any, number: Any) -> Any:
    kind = types.float64 if isinstance(number, types.Float) else types.int64
    return types.int64(kind), lambda context, builder, _, arguments: builder.bitcast(arguments[0], WORD)


def _absorb(state: int, key: Any) -> int:
    """Compiled code gets the version below that suits the key's type."""
    raise NotImplementedError


@overload(_absorb, **OVERLOAD_OPTIONS)
def _absorb_by_type(state: Any, key: Any) -> Implementation:
    def absorb_items(state: int, key: Any) -> int:
        for item in key:
            state = _absorb(state, item)
        return _absorb(state, len(key))

    if isinstance(key, types.Number | types.Boolean):
        return lambda state, key: scramble((state + _SALT) ^ _bits(key))
    if isinstance(key, types.BaseTuple):
        return (
            (lambda state, key: _absorb(_absorb(state, key[0]), key[1:]))
            if len(key)
            else lambda state, key: state
        )
    if isinstance(key, types.IterableType) and key != types.unicode_type:
        return absorb_items
    raise Unsupported(
        "it returns something that cannot be hashed", "Return numbers, or tuples or lists of them.", "key"
    )


PreludePipeline.overloaded.add(_absorb)
STAND_INS: dict[Any, Any] = {
    stand_ins.hash_record: _hash_record,
    stand_ins.hash_key: PreludePipeline.function(lambda key: _absorb(0, key)),
}


def _integers(rng: RngState, limit: int) -> int:
    if limit <= 0:
        raise ValueError("rng.integers needs a limit above 0")
    return draw_below(rng, limit)


def _shuffle(rng: RngState, items: Any) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = draw_below(rng, last + 1)
        items[last], items[other] = items[other], items[last]


overload_method(StructType, "integers", **OVERLOAD_OPTIONS)(lambda rng, limit: _integers)
overload_method(StructType, "shuffle", **OVERLOAD_OPTIONS)(lambda rng, items: _shuffle)
overload_method(StructType, "random", **OVERLOAD_OPTIONS)(lambda rng: lambda rng: draw_fraction(rng))


@intrinsic
def _count_bits(_: Any, number: Any) -> Any:
    """An int's `bit_count` and `bit_length`, which are single instructions."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        value = arguments[0]
        if number.signed:
            value = builder.select(builder.icmp_signed("<", value, WORD(0)), builder.neg(value), value)
        length = builder.sub(WORD(64), builder.ctlz(value, llvm.IntType(1)(0)))
        return cgutils.pack_array(builder, [builder.ctpop(value), length])

    return types.UniTuple(types.int64, 2)(types.int64 if number.signed else types.uint64), generate


overload_method(types.Integer, "bit_count", **OVERLOAD_OPTIONS)(lambda n: lambda n: _count_bits(n)[0])
overload_method(types.Integer, "bit_length", **OVERLOAD_OPTIONS)(lambda n: lambda n: _count_bits(n)[1])
