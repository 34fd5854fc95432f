"""Positions saved along the optimiser's line, so that a trial need not start from the root."""

import ctypes
from typing import Any

from playout.compiler.runtime.caches import has_caches
from playout.compiler.runtime.primitives import (
    context,
    expanded,
    is_native,
    may_draw,
)
from playout.contract.cursor import WAYPOINT_BYTES, Waypoints
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.memory import heap_bytes, put_back
from playout.native.primitives import copy_bytes, out_of_line, wrapping
from playout.native.structs import Struct, address_of, struct, view


@struct
class _Header(Struct):
    """A copy of the heap follows it."""

    heap: int  # where that lay. References into it hold only there
    size: int  # 0 if the position could not be saved
    decisions: int  # these three are the tally
    weight: float
    offset: float


_HEADER_BYTES = ctypes.sizeof(_Header)


@expanded
def may_save(facts: Any) -> bool:
    """Whether the heap and the tally are all there is to a position."""
    return bool(is_native() and facts.solutions and not (facts.script or has_caches() or may_draw()))


@expanded
@wrapping
def _header(waypoints: Waypoints, number: int) -> _Header:
    """Waypoint 1 is the first, since the root needs none."""
    return view(_Header, waypoints.memory + (number - 1) * WAYPOINT_BYTES)


@expanded
@wrapping
def next_due(cursor: CompiledCursor) -> int:
    """The length of the trail at which to `save`, or -1."""
    waypoints = cursor.waypoints
    due = (waypoints.count + 1) * waypoints.spacing
    return due if 0 < due <= waypoints.steady else -1


@out_of_line
@wrapping
def save(game: Any, cursor: CompiledCursor) -> None:
    own, waypoints = context(), cursor.waypoints
    waypoints.count += 1
    header, size = _header(waypoints, waypoints.count), heap_bytes(game)
    header.heap = own.heap
    header.size = size if size <= WAYPOINT_BYTES - _HEADER_BYTES and not own.is_compacted else 0
    header.decisions, header.weight, header.offset = cursor.decisions, cursor.weight, cursor.offsets[0]
    copy_bytes(address_of(header) + _HEADER_BYTES, own.heap, header.size)


@expanded
@wrapping
def resume(game: Any, cursor: CompiledCursor) -> bool:
    """Go to the last saved position on the trail, if there is one."""
    own, waypoints = context(), cursor.waypoints
    number = waypoints.count
    while number and (number * waypoints.spacing > waypoints.steady or not _header(waypoints, number).size):
        number -= 1
    if not number:
        return False
    header = _header(waypoints, number)
    if header.heap != own.heap:
        waypoints.count = 0
        return False
    put_back(game, address_of(header) + _HEADER_BYTES, header.size)
    cursor.played, cursor.has_moved, own.is_compacted = number * waypoints.spacing, True, False
    cursor.decisions, cursor.weight, cursor.offsets[0] = header.decisions, header.weight, header.offset
    return True
