"""Each thread's scratch memory, from which compiled code takes its temporary lists and arrays."""

import ctypes
import mmap
import pickle
import sys
import threading
from typing import Any

from playout.native.structs import Struct, address_of, struct

SCRATCH_BYTES = 256 << 20


@struct
class Scratch(Struct):
    """`primitives.ll` reads these fields by position."""

    top: int
    base: int
    end: int
    finalizers: int
    replaced: int
    error: int
    stack: int


class _Exception(ctypes.Structure):
    """How Numba describes an exception that compiled code raised."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("size", ctypes.c_int32),
        ("hash", ctypes.c_void_p),
        ("unwrap", ctypes.c_void_p),
        ("dynamic", ctypes.c_int32),
    )


class Region:
    """Zeroed memory that costs nothing until it is touched."""

    def __init__(self, size: int) -> None:
        private = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
        self._pages = mmap.mmap(-1, size, **private)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._pages))


def _api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


KEY: int = _api("PyThread_tss_alloc", ctypes.c_void_p)()
_api("PyThread_tss_create", ctypes.c_int, ctypes.c_void_p)(KEY)
_attach = _api("PyThread_tss_set", ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
_local = threading.local()


def prepare_thread() -> None:
    """Call this on a thread before it runs native code."""
    if not hasattr(_local, "scratch"):
        region = _local.region = Region(SCRATCH_BYTES)
        scratch = Scratch(top=region.address, base=region.address, end=region.address + SCRATCH_BYTES)
        _attach(KEY, address_of(scratch))
        _local.scratch = scratch


def take_exception() -> BaseException | None:
    """The exception that last ended native code on this thread, if there was one."""
    address, _local.scratch.error = _local.scratch.error, 0
    if not address:
        return None
    described = _Exception.from_address(address)
    if described.dynamic:
        return RuntimeError("an exception inside NumPy or Numba")
    # The pickle is a constant of the machine code that has just run.
    kind, arguments, _ = pickle.loads(ctypes.string_at(described.data, described.size))
    return kind(*(arguments or ())) if isinstance(kind, type) else RuntimeError("an exception")
