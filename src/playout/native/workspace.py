"""A record with its buffers, in memory that one search passes on to the next.

Mapping fresh pages, touching them and pointing a record at its buffers take as long as a hundred simulations.
"""

import collections
import ctypes
from collections.abc import Callable
from typing import Generic

from playout.native.region import Region, S, whole_lines

_MOST_SPARE = 16  # each thread of a search takes one


class Floorplan(Generic[S]):
    """The sizes in bytes of the buffers that a record's fields point to.

    The `zeroed` ones start as zeros, like the record. The `scratch` ones may hold anything.
    """

    def __init__(self, cls: type[S], zeroed: dict[str, int], scratch: dict[str, int]) -> None:
        self._cls, self._buffers = cls, zeroed | scratch
        self._head_bytes = sum(map(whole_lines, (ctypes.sizeof(cls), *zeroed.values())))
        self._bytes = self._head_bytes + sum(map(whole_lines, scratch.values()))
        self.spare: collections.deque[tuple[Region, S, bytes]] = collections.deque(maxlen=_MOST_SPARE)

    def take(self) -> tuple[Region, S, bytes]:
        """A region, the record at its start, and that record's bytes as they were when it was new."""
        try:
            region, record, blank = parts = self.spare.pop()
        except IndexError:
            region = Region(self._bytes)
            record = region.record(self._cls, **self._buffers)
            return region, record, bytes(record)
        ctypes.memset(region.address, 0, self._head_bytes)
        ctypes.memmove(region.address, blank, len(blank))
        return parts


class Workspace(Generic[S]):
    """Owns a record and its buffers. They must not be used once it has been dropped."""

    _parts = None  # if there is no memory for them

    def __init__(self, plan: Floorplan[S], clean_up: Callable[[int], object] | None = None) -> None:
        """`clean_up` is called with the record's address before the memory is passed on."""
        self._spare, self._clean_up = plan.spare, clean_up
        self._parts = region, self.record, _ = plan.take()
        self.address = region.address

    def __del__(self) -> None:
        if self._parts:
            if self._clean_up:
                self._clean_up(self._parts[0].address)
            self._spare.append(self._parts)
