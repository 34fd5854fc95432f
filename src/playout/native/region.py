"""Memory straight from the system."""

import ctypes
import mmap
import sys


class Region:
    """Zeroed memory that costs nothing until it is touched."""

    def __init__(self, size: int) -> None:
        private = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
        try:
            self._pages = mmap.mmap(-1, size, **private)
        except OSError as error:
            raise MemoryError(
                f"the system refuses another {size / 2**20:,.1f} MiB of address space ({error.strerror}). "
                "Use fewer threads or parallel games or a smaller `memory`, or raise the limit (`ulimit -v`)"
            ) from None
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._pages))
