"""`np.seterr`. Machine code gives NumPy's infinity or NaN, and never raises FloatingPointError."""

import sys

from playout.compiler.emit.writer import Writer


def raised_errors() -> tuple[str, ...]:
    """Those, such as "divide", at which NumPy is now set to raise or to call the user's function."""
    numpy = sys.modules.get("numpy")
    return (
        tuple(error for error, mode in numpy.geterr().items() if mode in ("raise", "call")) if numpy else ()
    )


def depend_on_settings(w: Writer) -> bool:
    """Have a later search compile anew if they change, and say whether NumPy may raise now."""
    return bool(w.world.reads.answer(raised_errors))


def refuse_if_caught(w: Writer) -> None:
    """Before NumPy's arithmetic: leave it to the interpreter if it may raise and a handler may catch."""
    if w.is_guarded and depend_on_settings(w):
        w.unsupported("NumPy's arithmetic inside `try`, while `np.seterr` has it raise")
