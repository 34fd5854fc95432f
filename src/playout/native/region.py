"""Memory straight from the system."""

import ctypes
import mmap
import sys


class Region:
    """Zeroed memory that costs nothing until it is touched."""

    def __init__(self, size: int) -> None:
        private = {} if sys.platform == "win32" else {"flags": mmap.MAP_PRIVATE}
        self._pages = mmap.mmap(-1, size, **private)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self._pages))
