"""A dict's entries. They lie in the order of insertion; beyond a few, an index finds them by their hashes."""

from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    buffer_like,
    expanded,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import out_of_line, wrapping

DELETED = -1  # in place of an entry's hash
UNINDEXED = 8  # the smallest room. Such a dict has no index, and is searched from the start
_SPREAD = 0x9E3779B97F4A7C15 - (1 << 64)  # the golden ratio, for Fibonacci hashing
MISSING = NotImplemented


def room_for(size: int) -> int:
    return max(UNINDEXED, 1 << size.bit_length())


def index_size(room: int) -> int:
    return 0 if room == UNINDEXED else 2 * room


@expanded
@wrapping
def _first_slot(code: int, mask: int) -> int:
    return code * _SPREAD >> 32 & mask


@wrapping
def find(table: Any, key: Any, code: int) -> int:
    """The entry's place, or -1."""
    hashes = table.hashes_
    if table.room_ == UNINDEXED:
        for at in range(table.used_):
            if hashes[at] == code and same(table.keys_[at], key):
                return at
        return -1
    index, mask = table.index_, 2 * table.room_ - 1
    slot = _first_slot(code, mask)
    while (at := index[slot] - 1) >= 0:
        if hashes[at] == code and same(table.keys_[at], key):
            return at  # type: ignore[no-any-return]
        slot = slot + 1 & mask
    return -1


@wrapping
def _enter(index: Any, room: int, code: int, at: int) -> None:
    """Add the entry at `at` to the index."""
    if room != UNINDEXED:
        slot = _first_slot(code, 2 * room - 1)
        while index[slot]:
            slot = slot + 1 & 2 * room - 1
        index[slot] = at + 1


@out_of_line
@wrapping
def make_index(index: Any, room: int, hashes: Any, used: int) -> None:
    for slot in range(index_size(room)):
        index[slot] = 0
    for at in range(used):
        _enter(index, room, hashes[at], at)


@out_of_line
@wrapping
def _rebuild(table: Any) -> None:
    """Drop the deleted entries, and make room."""
    size, room = 0, room_for(table.size_ + (table.size_ >> 1))
    keys, values, hashes = (
        buffer_like(table.keys_, room),
        buffer_like(table.values_, room),
        buffer_like(table.hashes_, room),
    )
    for at in range(table.used_):
        if table.hashes_[at] != DELETED:
            keys[size], values[size], hashes[size] = table.keys_[at], table.values_[at], table.hashes_[at]
            size += 1
    table.keys_, table.values_, table.hashes_, table.used_, table.room_ = keys, values, hashes, size, room
    table.index_ = buffer_like(table.index_, index_size(room))
    make_index(table.index_, room, hashes, size)


@wrapping
def append(table: Any, key: Any, code: int, value: Any) -> None:
    """Add an entry whose key is not in the dict yet."""
    if table.used_ == table.room_:
        _rebuild(table)
    at = table.used_
    table.keys_[at], table.values_[at], table.hashes_[at] = key, value, code
    table.used_, table.size_, table.changes_ = at + 1, table.size_ + 1, table.changes_ + 1
    _enter(table.index_, table.room_, code, at)


def store(table: Any, key: Any, value: Any) -> None:
    at = find(table, key, code := hash_of(key))
    if at < 0:
        append(table, key, code, value)
    else:
        table.values_[at] = value


@expanded
@wrapping
def delete(table: Any, at: int) -> None:
    table.hashes_[at] = DELETED
    table.size_, table.changes_ = table.size_ - 1, table.changes_ + 1


@expanded
def locate(table: Any, key: Any) -> int:
    return find(table, key, hash_of(key))


@wrapping
def next_entry(hashes: Any, at: int, used: int) -> int:
    """The first entry from `at` on that is not deleted, or `used`."""
    while at < used and hashes[at] == DELETED:
        at += 1
    return at
