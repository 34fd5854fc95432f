"""Memory straight from the system."""

import ctypes
import mmap
import sys
from typing import TypeVar

from playout.native.structs import Struct

S = TypeVar("S", bound=Struct)
CACHE_LINE = 64
SMALL_REGION = 128 << 10  # a smaller one is not worth a call of the system


class Region:
    """Zeroed memory. A large one costs nothing until it is touched."""

    def __init__(self, size: int) -> None:
        self._pages = bytearray(size + CACHE_LINE) if size < SMALL_REGION else _mapped(size)
        self.address = self.top = whole_lines(ctypes.addressof(ctypes.c_char.from_buffer(self._pages)))
        self._end = self.address + size

    def allocate(self, size: int) -> int:
        """The address of the next `size` bytes. They start a cache line."""
        address, self.top = self.top, self.top + whole_lines(size)
        assert address + size <= self._end
        return address

    def record(self, cls: type[S], **buffers: int) -> S:
        """A new record. Each field that is named points to a new buffer of so many bytes."""
        record = cls.from_address(self.allocate(ctypes.sizeof(cls)))
        for name, size in buffers.items():
            setattr(record, name, self.allocate(size))
        return record


def _mapped(size: int) -> mmap.mmap:
    private = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
    try:
        return mmap.mmap(-1, size, **private)
    except OSError as error:
        raise MemoryError(
            f"the system refuses another {size / 2**20:,.1f} MiB of address space ({error.strerror}). "
            "Use fewer threads or parallel games or a smaller `memory`, or raise the limit (`ulimit -v`)"
        ) from None


def whole_lines(size: int) -> int:
    return size + -size % CACHE_LINE
