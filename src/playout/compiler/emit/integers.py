"""Python's ints as machine words. What does not fit is found, and never wraps in silence."""

import functools
import operator
from collections.abc import Callable

from playout.compiler.emit.builder import Builder, Value
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import SHIFT, Writer
from playout.compiler.infer.kinds import BOOL, FLOAT, INT, Constant, Int
from playout.compiler.infer.world import WIDEST_INT, bits_for
from playout.compiler.ir.code import Call, Function

Bounds = tuple[int, int]
PREDICATES = {"lt": "slt", "le": "sle", "eq": "eq", "ne": "ne", "gt": "sgt", "ge": "sge"}
EXACT_IN_FLOAT = 1 << 53  # a float holds every int up to this size
_LARGE_FACTOR = 1 << 16  # a product with a larger constant is most likely a hash, and is about to be masked


def as_int(w: Writer, value: Value) -> Value:
    """From an int or a bool."""
    if value.kind == BOOL:
        return Value(INT, w.convert("zext", "i1", value.part, "i64"), bounds=(0, 1))
    value = w.general(w.constant(int(value.kind.value))) if type(value.kind) is Constant else value
    return value if type(value.kind) is Int else w.unsupported(f"an int of more than {WIDEST_INT} bits")


def bounds_of(value: Value) -> Bounds:
    return value.bounds or (-(1 << value.kind.bits - 1), (1 << value.kind.bits - 1) - 1)


def _fits(bounds: Bounds | None, bits: int) -> bool:
    return bounds is not None and bounds[0] >= -(1 << bits - 1) and bounds[1] < 1 << bits - 1


def resized(w: Writer, value: Value, bits: int) -> str:
    own = value.kind.bits
    if own == bits:
        return value.part
    return w.convert("sext" if own < bits else "trunc", f"i{own}", value.part, f"i{bits}")


def _result(w: Writer, part: str, bits: int, bounds: Bounds | None) -> Value:
    """An int in the narrowest kind that holds its bounds."""
    if bounds is None or not _fits(bounds, bits):
        return Value(Int(bits), part)
    needed = bits_for(*bounds)
    return Value(Int(needed), resized(w, Value(Int(bits), part), needed), bounds=bounds)


def narrow(w: Writer, value: Value) -> Value:
    """As an exact int of 64 bits."""
    value = w.exact(as_int(w, value))
    if value.kind.bits == 64:
        return value
    short = Value(INT, resized(w, value, 64))
    if not w.wraps:
        same = w.compare("eq", f"i{value.kind.bits}", resized(w, short, value.kind.bits), value.part)
        w.require(same, Cause.EXCEPTION, "an int of more than 64 bits here")
    return short


def is_at_least_zero(w: Writer, value: Value) -> str:
    return "true" if bounds_of(value)[0] >= 0 else w.compare("sge", f"i{value.kind.bits}", value.part, 0)


def _corners(function: Callable[[int, int], int], left: Bounds, right: Bounds) -> Bounds:
    """The bounds of a result, for an operator that is at its extremes where both operands are."""
    values = [function(one, other) for one in left for other in right]
    return min(values), max(values)


def _width(w: Writer, name: str, left: Value, right: Value, bounds: Bounds | None) -> int:
    """The bits in which to compute: the operands', or more if a trial has seen this operator overflow."""
    bits, settings = max(left.kind.bits, right.kind.bits), w.unit.settings
    if name in settings.wide_operators and not (w.wraps or w.is_numba):
        return max(bits, min(bits_for(*bounds), settings.wide_bits) if bounds else settings.wide_bits)
    return bits  # type: ignore[no-any-return]


def _overflows(*values: Value) -> list[str]:
    """The flag of each loose int, which is set if it has lost bits."""
    return [value.parts[1] for value in values if value.kind.loose]


def _any_of(w: Writer, flags: list[str]) -> str:
    return functools.reduce(lambda one, other: w.compute("or", "i1", one, other), flags)


def _loose(w: Writer, part: str, bits: int, flags: list[str]) -> Value:
    return Value(Int(bits, loose=True), part, _any_of(w, flags))


def _at_width(w: Writer, bits: int, *values: Value) -> list[Value]:
    """Check the overflow of loose ints that are to be extended, since their upper bits are not known."""
    return [value if value.kind.bits == bits else w.exact(value) for value in values]


def arithmetic(w: Writer, name: str, left: Value, right: Value) -> Value:
    """`name` is add, sub or mul."""
    is_loose = left.kind.loose or right.kind.loose
    bounds = None if is_loose else _corners(getattr(operator, name), bounds_of(left), bounds_of(right))
    bits = _width(w, name, left, right, bounds)
    left, right = _at_width(w, bits, left, right)
    form, one, other = f"i{bits}", resized(w, left, bits), resized(w, right, bits)
    if _fits(bounds, bits):
        return _result(w, w.compute(name, form, one, other, cannot_overflow=True), bits, bounds)
    if w.wraps or w.is_numba:
        return Value(Int(bits), w.compute(name, form, one, other))
    if name == "mul" and bits > 64:
        part = w.compute("mul", form, one, other)
        lengths = w.compute("add", "i64", length(w, left), length(w, right))
        overflowed = w.compare("uge", "i64", lengths, bits)
    else:
        part, overflowed = w.checked(name, form, one, other)
    has_large_factor = any(
        low == high and abs(low) > _LARGE_FACTOR for low, high in map(bounds_of, (left, right))
    )
    if (flags := _overflows(left, right)) or (name == "mul" and (bits > 64 or has_large_factor)):
        w.unit.loose_operators.add(name)
        return _loose(w, part, bits, [*flags, overflowed])
    w.require(w.negate(overflowed), Cause.OVERFLOW, name)
    return Value(Int(bits), part)


def length(w: Writer, value: Value) -> str:
    """The bits of an int's magnitude."""
    form = f"i{value.kind.bits}"
    zeros = w.intrinsic(f"ctlz.{form}", form, (form, magnitude(w, value)), ("i1", "false"))
    return w.compute(
        "sub",
        "i64",
        value.kind.bits,
        resized(w, Value(Int(value.kind.bits), zeros), 64),
        cannot_overflow=True,
    )


def magnitude(w: Writer, value: Value) -> str:
    form = f"i{value.kind.bits}"
    is_natural = bounds_of(value)[0] >= 0
    return value.part if is_natural else w.intrinsic(f"abs.{form}", form, (form, value.part), ("i1", "false"))


def bitwise(w: Writer, name: str, left: Value, right: Value) -> Value:
    """`name` is and, or or xor."""
    if name == "and":  # a mask that cannot be negative bounds the result, and makes a loose int exact
        for value, mask in ((left, right), (right, left)):
            low, high = bounds_of(mask)
            if not mask.kind.loose and low >= 0 and (not value.kind.loose or high >> value.kind.bits == 0):
                bits = min(value.kind.bits, mask.kind.bits) if value.kind.loose else mask.kind.bits
                part = w.compute("and", f"i{bits}", resized(w, value, bits), resized(w, mask, bits))
                if bits < mask.kind.bits:
                    bits, part = mask.kind.bits, w.convert("zext", f"i{bits}", part, f"i{mask.kind.bits}")
                return _result(w, part, bits, (0, high))
    bits = max(left.kind.bits, right.kind.bits)
    left, right = _at_width(w, bits, left, right)
    part = w.compute(name, f"i{bits}", resized(w, left, bits), resized(w, right, bits))
    if not (flags := _overflows(left, right)):
        lows, highs = zip(bounds_of(left), bounds_of(right), strict=True)
        # The result has no more bits than the longer operand.
        top = 1 << max(max(highs).bit_length(), (~min(*lows, -1)).bit_length())
        return _result(w, part, bits, (0 if min(lows) >= 0 else -top, top - 1))
    result = _loose(w, part, bits, flags)
    if name != "and":
        return result
    # A mask that is exact and not negative clears all the bits that were lost.
    inexact = result.parts[1]
    for mask in (left, right):
        cannot_mend = w.negate(is_at_least_zero(w, mask))
        inexact = w.compute("and", "i1", inexact, _any_of(w, [cannot_mend, *_overflows(mask)]))
    return Value(result.kind, part, inexact)


def shift_left(w: Writer, left: Value, right: Value) -> Value:
    right = narrow(w, right)
    least, most = bounds_of(right)
    is_known = not left.kind.loose and least >= 0 and most <= WIDEST_INT
    bounds = _corners(operator.lshift, bounds_of(left), (least, most)) if is_known else None
    bits = _width(w, SHIFT, left, right, bounds)
    if least == most >= bits and bounds and _fits(bounds, WIDEST_INT) and not (w.wraps or w.is_numba):
        bits = bits_for(*bounds)
    [left], form = _at_width(w, bits, left), f"i{bits}"
    one, count = resized(w, left, bits), resized(w, right, bits)

    def shifted() -> str:
        return w.compute("shl", form, one, w.compute("and", form, count, bits - 1))

    def checked() -> Value:
        if not (least >= 0 and most < bits) and not w.wraps:
            w.require(w.compare("ult", "i64", right.part, bits), Cause.OVERFLOW, SHIFT)
        part = shifted()
        if w.wraps or w.is_numba or _fits(bounds, bits):
            return _result(w, part, bits, bounds)
        lost = w.compare("ne", form, w.compute("ashr", form, part, count), one)
        return _loose(w, part, bits, [*_overflows(left), lost])

    low, high = bounds_of(left)
    is_positive_constant = 0 < low == high
    if not is_positive_constant or w.wraps or w.is_numba or _fits(bounds, bits):
        return checked()
    # `1 << n` and its like need only one test.
    is_safe = w.compare("ult", "i64", right.part, bits - low.bit_length())
    return w.either(is_safe, lambda: Value(Int(bits), shifted()), checked, is_likely=True)


def shift_right(w: Writer, left: Value, right: Value) -> Value:
    left, right = w.exact(left), narrow(w, right)
    bits, (least, most), count = left.kind.bits, bounds_of(right), right.part
    if w.wraps:
        count = w.compute("and", "i64", count, bits - 1)
    elif least < 0 or most >= bits:
        usual = w.compare("ult", "i64", count, bits)

        def far() -> Value:
            w.require(is_at_least_zero(w, right), ValueError)
            return Value(INT, str(bits - 1))

        count = w.either(usual, lambda: right, far, is_likely=True).part
    part = w.compute("ashr", f"i{bits}", left.part, resized(w, Value(INT, count), bits))
    counts = min(max(least, 0), bits), min(max(most, 0), bits)
    return _result(w, part, bits, _corners(operator.rshift, bounds_of(left), counts))


def divide(w: Writer, name: str, left: Value, right: Value) -> Value:
    """`name` is floordiv or mod."""
    low, high = bounds_of(right)
    if low == high > 0 and low.bit_count() == 1:
        if name == "mod":
            return bitwise(w, "and", left, as_int(w, w.constant(low - 1)))
        return shift_right(w, left, as_int(w, w.constant(low.bit_length() - 1)))
    left, right = w.exact(left), w.exact(right)
    bits = max(left.kind.bits, right.kind.bits)
    form, one, other = f"i{bits}", resized(w, left, bits), resized(w, right, bits)
    if not w.wraps and low <= 0 <= high:
        w.require(w.compare("ne", form, other, 0), ZeroDivisionError)
    if not w.wraps and low <= -1 <= high:  # dividing by -1 negates, which may overflow
        w.require(w.compare("ne", form, one, -(1 << bits - 1)), Cause.OVERFLOW, "sub")

    def unsigned() -> Value:
        short = [resized(w, Value(Int(bits), part), 64) for part in (one, other)]
        part = w.compute("urem" if name == "mod" else "udiv", "i64", short[0], short[1])
        return Value(Int(bits), part if bits == 64 else w.convert("zext", "i64", part, form))

    def signed() -> Value:
        """The processor rounds towards zero, and Python rounds down."""
        quotient = w.compute("sdiv", "i64", one, other) if bits == 64 else _divide_wide(w, one, other, bits)
        rest = w.compute("sub", form, one, w.compute("mul", form, quotient, other))
        signs_differ = w.compare("slt", form, w.compute("xor", form, rest, other), 0)
        adjusts = w.compute("and", "i1", signs_differ, w.compare("ne", form, rest, 0))
        start, step = (rest, other) if name == "mod" else (quotient, "-1")
        return Value(Int(bits), w.compute("add", form, start, w.select(adjusts, form, step, 0)))

    both = w.compute("or", form, one, other)
    are_natural = w.compare("ult", form, both, 1 << (63 if bits == 64 else 64))
    part = w.either(are_natural, unsigned, signed, is_likely=True).part
    if low <= 0:
        return Value(Int(bits), part)
    bounds = (0, high - 1) if name == "mod" else _corners(operator.floordiv, bounds_of(left), (low, high))
    return _result(w, part, bits, bounds)


def _divide_wide(w: Writer, one: str, other: str, bits: int) -> str:
    """Divide in at least 192 bits, for which LLVM writes the code itself.

    At 128 bits it would call a library function that the process may lack.
    """
    wide, form = f"i{max(bits, 192)}", f"i{bits}"
    if (divider := w.unit.dividers.get(wide)) is None:
        own = Builder()
        own.give(own.compute("sdiv", wide, "%a0", "%a1"))
        divider = Function(
            "divide", [wide] * 2, [wide], "noinline optnone", can_fail=False, blocks=own.finish()
        )
        w.unit.module.functions.append(w.unit.dividers.setdefault(wide, divider))
    given = [part if wide == form else w.convert("sext", form, part, wide) for part in (one, other)]
    w.add(Call((quotient := w.register(),), given, divider))
    return quotient if wide == form else w.convert("trunc", wide, quotient, form)


def compare(w: Writer, name: str, left: Value, right: Value) -> Value:
    left, right = w.exact(left), w.exact(right)
    bits = max(left.kind.bits, right.kind.bits)
    return Value(
        BOOL, w.compare(PREDICATES[name], f"i{bits}", resized(w, left, bits), resized(w, right, bits))
    )


def to_float(w: Writer, value: Value, *, exactly: bool = False) -> Value:
    value = narrow(w, value)
    low, high = bounds_of(value)
    if exactly and not w.wraps and max(-low, high) > EXACT_IN_FLOAT:
        moved = w.compute("add", "i64", value.part, EXACT_IN_FLOAT)
        small = w.compare("ule", "i64", moved, 2 * EXACT_IN_FLOAT)
        w.require(small, Cause.EXCEPTION, "comparing or dividing an int that a float cannot hold")
    return Value(FLOAT, w.convert("sitofp", "i64", value.part, "double"))


def from_float(w: Writer, part: str) -> Value:
    if not w.wraps:
        size = w.intrinsic("fabs.f64", "double", ("double", part))
        w.require(
            w.compare("olt", "double", size, f"{1 << 63}.0"), Cause.EXCEPTION, "int() of so large a float"
        )
    return Value(INT, w.convert("fptosi", "double", part, "i64"))


def operate(w: Writer, name: str, left: Value, right: Value) -> Value:
    left, right = as_int(w, left), as_int(w, right)
    if name in PREDICATES:
        return compare(w, name, left, right)
    if name in ("add", "sub", "mul"):
        return arithmetic(w, name, left, right)
    if name in ("and", "or", "xor"):
        return bitwise(w, name, left, right)
    if name in ("floordiv", "mod"):
        return divide(w, name, left, right)
    return shift_left(w, left, right) if name == SHIFT else shift_right(w, left, right)
