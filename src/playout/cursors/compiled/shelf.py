"""The best distinct solutions that a compiled cursor has reached, in order. The interpreter runs this too."""

import ctypes
from typing import Any

from playout.compiler.runtime.digests import absorb, position_digest
from playout.compiler.runtime.primitives import expanded, is_native
from playout.contract.solutions import MOST_SOLUTIONS
from playout.cursors.compiled.cursor import SHELF_BYTES, CompiledCursor
from playout.cursors.compiled.listing import LARGEST_NUMBER
from playout.native.primitives import copy_bytes, out_of_line, wrapping
from playout.native.structs import Struct, address_of, struct, view


@struct
class Entry(Struct):
    """Enough to play a solution again; see `solutions.py`. The codes of its trail follow it in memory."""

    score: float  # seat 0's
    length: int  # of its trail
    digest: int  # equal for equal solutions
    start: int  # how many of its moves came before the playout
    rng: int  # the cursor's `playout_rng`
    luck: int  # and its `luck_seed`
    is_unchecked: int  # its moves are only presumed to be legal
    room: int  # how many codes fit after it


ENTRY_BYTES = ctypes.sizeof(Entry)


@expanded
def note_solution(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    """The trail has ended, with the cursor's scores."""
    if facts.solutions and -LARGEST_NUMBER < cursor.scores[0] < LARGEST_NUMBER and _is_worth_keeping(cursor):
        seed = 0
        if facts.rollout:  # its moves are not on the trail
            seed = (position_digest(game) if is_native() else 0) or cursor.playout_rng
        _keep(cursor, seed)


@expanded
@wrapping
def _is_worth_keeping(cursor: CompiledCursor) -> bool:
    if cursor.shelved < MOST_SOLUTIONS:
        return True
    last, score = view(Entry, cursor.shelf[MOST_SOLUTIONS - 1]), cursor.scores[0]
    return score > last.score or (score == last.score and cursor.length < last.length)


@out_of_line
@wrapping
def _keep(cursor: CompiledCursor, digest: int) -> None:
    score, length, shelf, trail = cursor.scores[0], cursor.length, cursor.shelf, cursor.trail
    if score > cursor.best_score and not cursor.is_unchecked:
        cursor.best_score = score
    for ply in range(length):
        digest = absorb(digest, trail[ply])
    place = _place_for(cursor, score, length)
    for before in range(place - 1, -1, -1):
        if (other := view(Entry, shelf[before])).score != score or other.length != length:
            break
        if other.digest == digest:
            other.is_unchecked &= cursor.is_unchecked
            return
    if not (address := _room_for(cursor, length, place)):
        return
    for later in range(cursor.shelved, place, -1):
        shelf[later] = shelf[later - 1]
    shelf[place], entry = address, view(Entry, address)
    cursor.shelved += 1
    entry.score, entry.length, entry.digest, entry.is_unchecked = score, length, digest, cursor.is_unchecked
    entry.start = length if cursor.playout_length < 0 else cursor.playout_length
    entry.rng, entry.luck = cursor.playout_rng, cursor.luck_seed
    copy_bytes(address + ENTRY_BYTES, address_of(trail), 8 * length)


@wrapping
def _place_for(cursor: CompiledCursor, score: float, length: int) -> int:
    """After all that are as good, so the first one found stays ahead."""
    low, high = 0, cursor.shelved
    while low < high:
        middle = (low + high) >> 1
        other = view(Entry, cursor.shelf[middle])
        is_after = other.score > score or (other.score == score and other.length <= length)
        low, high = middle + 1 if is_after else low, high if is_after else middle
    return low


@wrapping
def _room_for(cursor: CompiledCursor, length: int, place: int) -> int:
    """The address for an entry, or 0. On a full shelf, those after `place` give way, the worst first."""
    room = length + (length >> 2)  # to spare, for the line that takes its place
    size = ENTRY_BYTES + 8 * room
    while cursor.shelved == MOST_SOLUTIONS or cursor.shelf_used + size > SHELF_BYTES:
        if cursor.shelved == place:
            if place:
                return 0
            cursor.shelf_used = 0  # the shelf is empty, so all its memory is free
        else:
            cursor.shelved -= 1
            if view(Entry, cursor.shelf[cursor.shelved]).room >= length:
                return cursor.shelf[cursor.shelved]
    address = cursor.shelf_memory + cursor.shelf_used
    cursor.shelf_used += size
    view(Entry, address).room = room
    return address
