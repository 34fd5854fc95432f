"""Arithmetic on Python's numbers and NumPy's scalars, and conversions between them."""

import functools
import sys
from typing import Any

from playout.compiler.emit import integers, numpy_errors
from playout.compiler.emit.builder import Value
from playout.compiler.emit.integers import PREDICATES
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import BOOL, FLOAT, INT, Constant, Int, Opaque, Simple
from playout.compiler.ir.code import Signature
from playout.compiler.layout.shapes import parts_of
from playout.compiler.runtime import byte_strings, numeric, primitives, text
from playout.compiler.runtime.arrays.scalars import is_letter_class, scalar_class

_FLOAT_INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
_FLOAT_FUNCTIONS = {"floordiv": numeric.float_floordiv, "mod": numeric.float_mod, "pow": numeric.float_power}
_FLOAT_PREDICATES = {"lt": "olt", "le": "ole", "eq": "oeq", "ne": "une", "gt": "ogt", "ge": "oge"}
_BITWISE = ("and", "or", "xor")
_UFUNCS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "power",
    "lshift": "left_shift",
    "rshift": "right_shift",
    "lt": "less",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "le": "less_equal",
    "eq": "equal",
    "ne": "not_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_INFINITY = "0x7FF0000000000000"  # as LLVM spells it
_LLVM_MATH = frozenset({"sqrt", "fabs", "floor", "ceil", "trunc", "roundeven", "copysign", "fma"})


@functools.cache
def is_numpy(cls: type) -> bool:
    return scalar_class(cls) is not None


@functools.cache
def widens_for_int_subclass() -> bool:
    """Whether NumPy takes a member of an IntEnum for an int64, which may depend on its version."""
    numpy = sys.modules["numpy"]
    return bool((numpy.int8(1) + type("Subclass", (int,), {})(1)).dtype == numpy.int64)


def is_number(kind: Any) -> bool:
    return type(kind) is not Opaque and (kind.python in (int, bool, float) or is_numpy(kind.python))


def _letter(cls: Any) -> str:
    """The first letter of a number's class: b for bool, i for int, u for unsigned or f for float."""
    return cls.__name__[0]  # type: ignore[no-any-return]


def operate(w: Writer, name: str, left: Value, right: Value) -> Value:
    if w.is_numba:
        left, right = _as_numba_would(w, left, right), _as_numba_would(w, right, left)
    classes = left.kind.python, right.kind.python
    if is_numpy(classes[0]) or is_numpy(classes[1]):
        return _operate_as_numpy(w, name, left, right)
    if name == "pow":
        return w.call(numeric.float_power if float in classes else numeric.int_power, left, right)
    if name == "matmul" or (float in classes and name in (*_BITWISE, "lshift", "rshift")):
        w.mistaken(f"{name} of floats")
    if name in _BITWISE and classes == (bool, bool):
        return Value(BOOL, w.compute(name, "i1", w.general(left).part, w.general(right).part))
    if float not in classes and name != "truediv":
        return integers.operate(w, name, left, right)
    if name in PREDICATES and int in classes and not w.wraps and not w.is_numba:
        low, high = integers.bounds_of(w.exact(integers.as_int(w, left if classes[0] is int else right)))
        if max(-low, high) > integers.EXACT_IN_FLOAT:
            ordered = w.call(numeric.comparable, left, right)
            return _operate_on_floats(w, name, *map(w.general, w.items(ordered)))
    exactly = name in PREDICATES or float not in classes
    left, right = (to_float(w, value, exactly=exactly) for value in (left, right))
    if name in ("truediv", "floordiv", "mod") and not w.wraps:
        w.require(w.compare("une", "double", right.part, "0.0"), ZeroDivisionError)
    return _operate_on_floats(w, name, left, right)


def _as_numba_would(w: Writer, value: Value, other: Value) -> Value:
    """Numba widens small ints to 64 bits, and a float32 too unless the other operand is one."""
    cls = value.kind.python
    if not is_numpy(cls) or (cls.__name__ in ("uint64", "float32") and other.kind.python is cls):
        return value
    if _letter(cls) == _letter(other.kind.python) == "u":
        return cast(w, sys.modules["numpy"].uint64, value)
    if cls.__name__ == "uint64":
        w.unsupported("Numba's arithmetic on a uint64 and a signed number")
    return to_python(w, value)


def _operate_on_floats(w: Writer, name: str, left: Value, right: Value) -> Value:
    form = parts_of(left.kind)[0]
    if name in PREDICATES:
        return Value(BOOL, w.compare(_FLOAT_PREDICATES[name], form, left.part, right.part))
    if name in _FLOAT_INSTRUCTIONS:
        return Value(left.kind, w.compute(_FLOAT_INSTRUCTIONS[name], form, left.part, right.part))
    if form == "float" and name == "pow":
        power = _call_c(w, "powf", form, left.part, right.part)
        size = w.intrinsic("fabs.f32", "float", (form, power))
        w.require(w.compare("olt", "float", size, _INFINITY), Cause.EXCEPTION)  # NumPy may warn
        return Value(left.kind, power)
    if form == "float":
        w.unsupported(f"{name} of float32")
    result = w.call(_FLOAT_FUNCTIONS[name], Value(FLOAT, left.part), Value(FLOAT, right.part))
    return Value(left.kind, w.general(result).part)


def to_float(w: Writer, value: Value, *, exactly: bool = False) -> Value:
    value = to_python(w, value)
    return w.general(value) if value.kind.python is float else integers.to_float(w, value, exactly=exactly)


def to_python(w: Writer, value: Value) -> Value:
    """A NumPy scalar as a Python number, as `item()` gives it."""
    cls = value.kind.python
    if not is_numpy(cls):
        return value
    if type(value.kind) is Constant:
        return w.constant(value.kind.value.item())
    letter, [form] = _letter(cls), parts_of(value.kind)
    if letter == "b":
        return Value(BOOL, value.part)
    if letter == "f":
        return Value(
            FLOAT, value.part if form == "double" else w.convert("fpext", "float", value.part, "double")
        )
    bits = 128 if (letter, form) == ("u", "i64") else 64
    how = "zext" if letter == "u" else "sext"
    part = value.part if form == f"i{bits}" else w.convert(how, form, value.part, f"i{bits}")
    return Value(Int(bits), part, bounds=_range_of(cls))


def _range_of(cls: Any) -> tuple[int, int]:
    limits = sys.modules["numpy"].iinfo(cls)
    return int(limits.min), int(limits.max)


def cast(w: Writer, cls: Any, value: Value, checked: bool = False) -> Value:
    """As a NumPy scalar of that class. An int that does not fit wraps around, unless it is `checked`."""
    if value.kind.python is cls:
        return w.general(value)
    kind, letter, source = Simple(cls), _letter(cls), value.kind.python
    [form] = parts_of(kind)
    if letter == "b":
        return Value(kind, w.general(truth(w, value)).part)
    if letter == "f":
        if source.__name__ == "uint64":
            return Value(kind, w.convert("uitofp", "i64", w.general(value).part, form))
        part = to_float(w, value).part
        return Value(kind, part if form == "double" else w.convert("fptrunc", "double", part, "float"))
    value = to_python(w, value)
    is_float = value.kind.python is float
    number = integers.from_float(w, w.general(value).part) if is_float else w.exact(integers.as_int(w, value))
    (low, high), (least, most) = _range_of(cls), integers.bounds_of(number)
    for name, limit, is_needed in (("ge", low, least < low), ("le", high, most > high)):
        if is_needed and (checked or is_float):
            inside = integers.operate(w, name, number, w.constant(limit)).part
            w.require(inside, OverflowError if source is int else Cause.EXCEPTION)
    own = f"i{number.kind.bits}"
    return Value(kind, number.part if own == form else w.convert("trunc", own, number.part, form))


@functools.cache
def resolve(name: str, *classes: Any) -> tuple[Any, ...] | None:
    """The types in which NumPy computes, and that of the result. Python's numbers yield to NumPy's."""
    numpy = sys.modules["numpy"]
    given = [cls if cls in (int, float) else numpy.dtype(cls) for cls in classes]
    try:
        resolved = getattr(numpy, _UFUNCS.get(name, name)).resolve_dtypes((*given, None))
    except TypeError:
        return None
    found = tuple(scalar_class(dtype.type) for dtype in resolved)
    return found if all(found) else None


def _operate_as_numpy(w: Writer, name: str, left: Value, right: Value) -> Value:
    classes = left.kind.python, right.kind.python
    boolean = Simple(sys.modules["numpy"].bool)
    if name in PREDICATES and "f" not in map(_letter, classes):
        return Value(boolean, integers.operate(w, name, to_python(w, left), to_python(w, right)).part)
    if name not in (*PREDICATES, *_BITWISE):
        numpy_errors.refuse_if_caught(w)
    resolved = resolve(name, *classes) if name in _UFUNCS else None
    if resolved is None:
        w.mistaken(f"{name} of {classes[0].__name__} and {classes[1].__name__}")
    left, right = (
        cast(w, cls, one, not is_numpy(one.kind.python))
        for cls, one in zip(resolved, (left, right), strict=False)
    )
    cls = resolved[0]
    if _letter(cls) == "f":
        if name in ("floordiv", "mod"):
            w.require(w.compare("une", parts_of(right.kind)[0], right.part, "0.0"), Cause.EXCEPTION)
        return Value(Simple(resolved[2]), _operate_on_floats(w, name, left, right).part)
    [form] = parts_of(left.kind)
    if name in ("add", "sub", "mul", *_BITWISE):
        instruction = {"add": "or", "mul": "and"}.get(name, name) if form == "i1" else name
        return Value(left.kind, w.compute(instruction, form, left.part, right.part))
    if name in ("lshift", "rshift"):
        last = int(form[1:]) - 1
        inside = w.compare("ule", form, right.part, last)
        instruction = "shl" if name == "lshift" else "ashr" if _letter(cls) == "i" else "lshr"
        part = w.compute(instruction, form, left.part, w.select(inside, form, right.part, last))
        return Value(left.kind, part if instruction == "ashr" else w.select(inside, form, part, 0))
    if name == "pow":
        return w.call(numeric.scalar_power, left, to_python(w, right))

    def divided() -> Value:
        return cast(w, cls, integers.operate(w, name, to_python(w, left), to_python(w, right)))

    return w.either(w.compare("ne", form, right.part, 0), divided, lambda: Value(left.kind, "0"))


def unary(w: Writer, name: str, value: Value) -> Value:
    """`name` is neg, pos, invert or abs."""
    cls, value = value.kind.python, w.general(value)
    if _letter(cls) == "f":
        form = parts_of(value.kind)[0]
        if name == "abs":
            return Value(
                value.kind,
                w.intrinsic(f"fabs.f{64 if form == 'double' else 32}", form, (form, value.part)),
            )
        if name == "invert":
            w.fail()
        return value if name == "pos" else Value(value.kind, w.compute("fneg", form, value.part))
    if is_numpy(cls):
        form, signed = parts_of(value.kind)[0], _letter(cls) == "i"
        if form == "i1" and name in ("neg", "pos"):
            w.fail()
        if name == "abs" and signed:
            return Value(value.kind, w.intrinsic(f"abs.{form}", form, (form, value.part), ("i1", "false")))
        if name == "neg":
            return Value(value.kind, w.compute("sub", form, 0, value.part))
        return Value(value.kind, w.compute("xor", form, value.part, -1)) if name == "invert" else value
    value = integers.as_int(w, value)
    if name == "abs":
        value = w.exact(value)
        negated = integers.operate(w, "sub", w.constant(0), value)
        bits = negated.kind.bits
        part = w.select(
            integers.is_at_least_zero(w, value), f"i{bits}", integers.resized(w, value, bits), negated.part
        )
        return Value(Int(bits), part, bounds=(0, (1 << bits - 1) - 1))
    if name == "pos":
        return value
    if name == "neg":
        return integers.operate(w, "sub", w.constant(0), value)
    return integers.operate(w, "xor", value, w.constant(-1))


def truth(w: Writer, value: Value) -> Value:
    value = to_python(w, value)
    if type(value.kind) is Constant:
        return w.constant(bool(value.kind.value))
    if value.kind == BOOL:
        return value
    return operate(w, "ne", value, w.constant(0.0 if value.kind == FLOAT else 0))


def to_int(w: Writer, value: Value) -> Value:
    value = to_python(w, value)
    if value.kind.python is float:
        return integers.from_float(w, w.general(value).part)
    return integers.as_int(w, value)


@intrinsic(primitives.cast)
def _cast(w: Writer, dtype: Value, value: Value, checked: Value | None = None) -> Value:
    def convert(one: Value) -> Value:
        if is_letter_class(letter := known(w, dtype, "a dtype")):
            if one.kind.general == Simple(letter):
                return w.general(one)
            code = w.general(
                w.call(byte_strings.letter_code if issubclass(letter, bytes) else text.letter_code, one)
            )
            return Value(Simple(letter), w.convert("trunc", "i64", code.part, parts_of(Simple(letter))[0]))
        if not is_number(one.kind):
            if not issubclass(one.kind.python, int | float):
                w.mistaken(f"{one.kind.python.__name__} as a number in an array")
            one = w.call(int if issubclass(one.kind.python, int) else float, one)
        return cast(w, known(w, dtype, "a dtype"), one, bool(checked and known(w, checked)))

    return w.split(value, convert)


@intrinsic(primitives.c_math)
def _c_math(w: Writer, given: Value, *values: Value) -> Value:
    name = known(w, given)
    parts = [w.general(w.call(float, value)).part for value in values]
    if name in _LLVM_MATH:
        return Value(FLOAT, w.intrinsic(f"{name}.f64", "double", *[("double", part) for part in parts]))
    return Value(FLOAT, _call_c(w, name, "double", *parts))


def _call_c(w: Writer, name: str, form: str, *parts: str) -> str:
    # As `nobuiltin`, LLVM does not swap it for another function, whose last bit may differ.
    attributes = "nobuiltin nounwind willreturn memory(none)"
    w.unit.module.imports[f"@{name}"] = Signature(form, (form,) * len(parts)), attributes
    return w.call_outside(f"@{name}", form, *[(form, part) for part in parts])


@intrinsic(primitives.count_bits)
def _count_bits(w: Writer, value: Value, leading: Value) -> Value:
    number = w.exact(to_int(w, value))
    bits = number.kind.bits
    if known(w, leading):
        return Value(INT, integers.length(w, number), bounds=(0, bits))
    count = w.intrinsic(f"ctpop.i{bits}", f"i{bits}", (f"i{bits}", integers.magnitude(w, number)))
    return Value(INT, integers.resized(w, Value(Int(bits), count), 64), bounds=(0, bits))
