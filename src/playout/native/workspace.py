"""A record with its buffers, in memory that one search passes on to the next.

Mapping fresh pages, touching them and pointing a record at its buffers take as long as a hundred simulations.
"""

import collections
import contextvars
import ctypes
import functools
from collections.abc import Callable, Collection
from typing import Any, Generic

from playout.native.region import Region, S, whole_lines

_MOST_SPARE = 16  # each thread of a search takes one


class Floorplan(Generic[S]):
    """The sizes in bytes of the buffers that a record's fields point to.

    The `zeroed` ones start as zeros, like the record. The `scratch` ones may hold anything. Those of them
    that are `fleeting` hold nothing from one simulation to the next.
    """

    def __init__(
        self, cls: type[S], zeroed: dict[str, int], scratch: dict[str, int], fleeting: Collection[str] = ()
    ) -> None:
        self._cls, self._zeroed, self._scratch, self.fleeting = cls, zeroed, scratch, fleeting
        self._borrowed: dict[str, int] = {}  # the addresses of buffers that lie in `_common`
        self._common: Region | None = None
        self._head_bytes = sum(map(whole_lines, (ctypes.sizeof(cls), *zeroed.values())))
        self._bytes = self._head_bytes + sum(map(whole_lines, scratch.values()))
        self.spare: collections.deque[tuple[Region, S, bytes]] = collections.deque(maxlen=_MOST_SPARE)

    def take(self) -> tuple[Region, S, bytes]:
        """A region, the record at its start, and that record's bytes as they were when it was new."""
        try:
            region, record, blank = parts = self.spare.pop()
        except IndexError:
            region = Region(self._bytes)
            record = region.record(self._cls, **self._zeroed, **self._scratch)
            for name, address in self._borrowed.items():
                setattr(record, name, address)
            return region, record, bytes(record)
        ctypes.memset(region.address, 0, self._head_bytes)
        ctypes.memmove(region.address, blank, len(blank))
        return parts

    def with_common_buffers(self) -> "Floorplan[S]":
        """A plan whose records all point to one set of fleeting buffers."""
        own = {name: size for name, size in self._scratch.items() if name not in self.fleeting}
        plan = Floorplan(self._cls, self._zeroed, own)
        common = plan._common = Region(sum(whole_lines(self._scratch[name]) for name in self.fleeting))
        plan._borrowed = {name: common.allocate(self._scratch[name]) for name in self.fleeting}
        return plan


class Commons:
    """The workspaces that are made in its block share their fleeting buffers, so they have to take turns."""

    def __init__(self) -> None:
        self.plan_for = functools.cache(Floorplan[Any].with_common_buffers)

    def __enter__(self) -> None:
        self._token = _commons.set(self)

    def __exit__(self, *_: object) -> None:
        _commons.reset(self._token)


_commons = contextvars.ContextVar[Commons | None]("commons", default=None)


class Workspace(Generic[S]):
    """Owns a record and its buffers. They must not be used once it has been dropped."""

    _parts = None  # `__del__` runs even if `__init__` has failed for lack of memory

    def __init__(self, plan: Floorplan[S], clean_up: Callable[[int], object] | None = None) -> None:
        """`clean_up` is called with the record's address before the memory is passed on."""
        commons = _commons.get() if plan.fleeting else None
        plan = commons.plan_for(plan) if commons else plan
        self._plan, self._clean_up, self.is_one_of_many = plan, clean_up, commons is not None
        self._parts = region, self.record, _ = plan.take()
        self.address = region.address

    def __del__(self) -> None:
        if self._parts:
            if self._clean_up:
                self._clean_up(self.address)
            self._plan.spare.append(self._parts)
