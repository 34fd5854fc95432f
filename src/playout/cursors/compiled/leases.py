"""Memory for heaps. It is passed on to later searches, since touching fresh pages is slow."""

import collections
import contextlib
from typing import ClassVar

from playout.native.region import SMALL_REGION, Region

LARGEST_KEPT_HEAP = 16 << 20
_KEPT_HEAPS = 4
_GRAIN = 1 << 20  # large sizes are rounded up to this, so that a spare one often fits


class Lease:
    _spare: ClassVar[collections.deque[tuple[int, Region]]] = collections.deque(maxlen=_KEPT_HEAPS)

    def __init__(self, size: int) -> None:
        self._size = size if size < SMALL_REGION else size + -size % _GRAIN
        self._region = (size >= SMALL_REGION and self._take_spare()) or Region(self._size)
        self.address = self._region.address

    def _take_spare(self) -> Region | None:
        with contextlib.suppress(IndexError):  # another thread has taken the last
            for _ in range(len(self._spare)):
                size, region = self._spare.popleft()
                if size == self._size:
                    return region
                self._spare.append((size, region))
        return None

    def __del__(self) -> None:
        if SMALL_REGION <= self._size < 2 * LARGEST_KEPT_HEAP and hasattr(self, "_region"):
            self._spare.append((self._size, self._region))
