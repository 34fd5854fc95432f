"""The functions of the system that machine code calls."""

import ctypes
import functools
import sys
from collections.abc import Iterable
from typing import Any

_OWN = "playout_"
# LLVM may call these where the processor has no instruction, though the program does not declare them.
_IMPLIED = (
    *("memcpy", "memmove", "memset", "memcmp"),
    *("floor", "ceil", "trunc", "sqrt", "fma", "floorf", "ceilf", "truncf", "sqrtf", "fmaf"),
)


@functools.cache
def _c_library() -> ctypes.CDLL:
    """The one that Python uses. Windows has several in a process, with their own heaps and last digits."""
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def _bind(name: str, function: Any) -> None:
    import llvmlite.binding as llvm

    llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


@functools.cache
def _bind_common() -> None:
    c = _c_library()
    if sys.platform == "win32":
        give_way = ctypes.CDLL("kernel32").SwitchToThread
        _bind("__chkstk", ctypes.CDLL("ntdll")["__chkstk"])  # grows the stack for a frame of over a page
    else:
        give_way = c.sched_yield
    _bind("playout_yield", give_way)
    # Only Linux takes advice about huge pages; elsewhere any harmless function will do.
    _bind("playout_madvise", c.madvise if sys.platform == "linux" else give_way)
    _bind("roundeven", c.rint)  # few C libraries have it, and the rounding mode is never changed
    for name in _IMPLIED:
        _bind(name, c[name])


def provide(imports: Iterable[str]) -> None:
    """Make sure that the code's imports resolve, since the process ends when one does not."""
    import llvmlite.binding as llvm

    _bind_common()
    for name in imports:
        if not name.startswith(_OWN) and (function := getattr(_c_library(), name, None)):
            _bind(name, function)
        elif not llvm.address_of_symbol(name):
            raise ImportError(f"compiled code needs {name}, which this process does not have")
