"""Calls into NumPy's own machine code, through its C interface, where no other code gives the same bits."""

import ctypes
import sys
from typing import Any

from playout.compiler.emit import memory
from playout.compiler.emit.builder import Value
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import FLOAT, INT
from playout.compiler.ir.code import Signature, as_word
from playout.compiler.runtime import primitives


class _Ufunc(ctypes.Structure):
    """The start of `PyUFuncObject`, after the part that all objects have."""

    _fields_ = (
        *[(name, ctypes.c_int) for name in ("nin", "nout", "nargs", "identity")],
        *[(name, ctypes.POINTER(ctypes.c_void_p)) for name in ("functions", "data")],
        ("ntypes", ctypes.c_int),
    )


def _loop_of(ufunc: Any, letter: str) -> tuple[int | None, int | None]:
    """The addresses of a ufunc's inner loop for one dtype, and of that loop's data."""
    found, types = _Ufunc.from_address(id(ufunc) + object.__basicsize__), f"{letter * ufunc.nin}->{letter}"
    if (found.nin, found.nargs, found.ntypes) != (ufunc.nin, ufunc.nargs, ufunc.ntypes):
        return None, None
    if types not in ufunc.types:
        return None, None
    place = ufunc.types.index(types)
    return found.functions[place], found.data[place] if found.data else None


def _imported(w: Writer, name: str, address: int, result: str = "void", *parameters: str) -> str:
    """Declare a symbol for an address, since the cached text must not depend on where NumPy is loaded."""
    import llvmlite.binding as llvm

    llvm.add_symbol(symbol := f"playout_numpy_{name}", address)
    w.unit.module.imports[f"@{symbol}"] = Signature(result, parameters), ""
    return f"@{symbol}"


def _in_a_row(w: Writer, words: list[str]) -> str:
    """The address of a C array that holds the words."""
    row = w.on_stack(8 * len(words))
    w.effects.reaches_outside = True
    for place, word in enumerate(words):
        w.store("i64", word, w.offset(row, 8 * place), "raw")
    return row


@intrinsic(primitives.numpy_loop)
def _numpy_loop(w: Writer, given: Value, scalar: Value, *tuples: Value) -> Value:
    ufunc, letter = known(w, given), sys.modules["numpy"].dtype(known(w, scalar)).char
    (function, data), name = _loop_of(ufunc, letter), f"{ufunc.__name__}_{letter}"
    if not function:
        w.unsupported(f"np.{ufunc.__name__}")
    rows = [_in_a_row(w, [memory.word(w, item) for item in w.items(one)]) for one in tuples]
    rows.append(_imported(w, f"{name}_data", data) if data else "null")
    loop = _imported(w, name, function, "void", *["ptr"] * len(rows))
    w.call_outside(loop, "void", *[("ptr", row) for row in rows])
    return w.constant(None)


@intrinsic(primitives.numpy_draw)
def _numpy_draw(w: Writer, given: Value, generator: Value, *parameters: Value) -> Value:
    name, library = known(w, given), ctypes.CDLL(sys.modules["numpy.random._generator"].__file__)
    if not (function := getattr(library, f"random_{name}", None)):
        w.unsupported(f"Generator.{name}")
    # A `bitgen_t`. Its `next_uint32` is null, since these distributions never call it.
    word, fraction = as_word("@playout_pcg_word"), as_word("@playout_pcg_fraction")
    bits = _in_a_row(w, [memory.word(w, generator), word, "0", fraction, word])
    kind, form = (INT, "i64") if name == "poisson" else (FLOAT, "double")
    address = ctypes.cast(function, ctypes.c_void_p).value or 0
    draw = _imported(w, name, address, form, "ptr", *["double"] * len(parameters))
    arguments = [("double", w.general(one).part) for one in parameters]
    return Value(kind, w.call_outside(draw, form, ("ptr", bits), *arguments))
