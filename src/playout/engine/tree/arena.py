"""Allocating the tree's memory."""

from playout.engine.tree.state import Arena, Worker
from playout.native.primitives import release, reserve
from playout.native.structs import ints_at

SMALLEST_CHUNK = 16 << 10
LARGEST_CHUNK = 16 << 20
_CHUNK_HEADER = 16
_SMALL_TREE = 512 << 10  # a larger one gets large chunks at once, for the sake of their huge pages


def allocate(arena: Arena, size: int) -> int:
    """The address of `size` bytes, or 0 if the system has no more."""
    if arena.top + size > arena.end and not _add_chunk(arena, size):
        return 0
    address = arena.top
    arena.top = address + size
    arena.used += size
    return address


def _add_chunk(arena: Arena, needed: int) -> bool:
    size = arena.used + SMALLEST_CHUNK if arena.used < _SMALL_TREE else LARGEST_CHUNK
    size = max(min(size, arena.largest_chunk), needed + _CHUNK_HEADER)
    chunk = reserve(size)
    if not chunk:
        return False
    ints_at(chunk)[0] = arena.chunks
    arena.chunks = chunk
    arena.top = chunk + _CHUNK_HEADER
    arena.end = chunk + size
    return True


def reset_arena(arena: Arena) -> None:
    """Free everything, but keep the newest chunk for reuse, since it is the largest."""
    newest, end = arena.chunks, arena.end
    arena.chunks = ints_at(newest)[0]
    _free_chunks(arena)
    ints_at(newest)[0] = 0
    arena.chunks, arena.top, arena.end = newest, newest + _CHUNK_HEADER, end


def free_nodes(worker: Worker) -> None:
    """Free all that one thread has added to the tree."""
    _free_chunks(worker.arena)


def _free_chunks(arena: Arena) -> None:
    while arena.chunks:
        chunk = arena.chunks
        arena.chunks = ints_at(chunk)[0]
        release(chunk)
    arena.top = arena.end = arena.used = 0
