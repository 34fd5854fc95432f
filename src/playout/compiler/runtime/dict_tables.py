"""A dict's entries. They lie in the order of insertion, and an index finds them by their keys' codes."""

import types
from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    buffer_like,
    by_member,
    expanded,
    flag,
    is_fixed,
    is_flagged,
    item_at,
    static,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import lowest_bit, out_of_line, wrapping

DELETED = -1  # in place of an entry's code
SMALLEST = 8  # entries that a new dict has room for
_SLOTS_FOR_AN_ENTRY = 4  # so that few keys collide, since each collision costs a mispredicted branch
# Fractions of 2**64. Multiples of the golden ratio spread a row of ints most evenly. Times `_INTO_TUPLE`, and
# that times `_NEXT_ITEM`, it gives the two that do so for a grid: 1/p and 1/p**2, with p the plastic ratio.
_GOLDEN, _INTO_TUPLE, _NEXT_ITEM = -0x61C8864680B583EB, -0xDC523EE61F6B6ED, 0x62624A4ABD6DD93
_OWN_EQUALITY = "keys with their own equality"  # a flag: such a key may equal a tuple, and have its hash


def room_for(size: int) -> int:
    return max(SMALLEST, 1 << size.bit_length())


@expanded
@wrapping
def index_size(room: int) -> int:
    return _SLOTS_FOR_AN_ENTRY * room


def _has_own_equality(cls: type) -> bool:
    has_own_hash = issubclass(cls, tuple) and cls.__hash__ is not tuple.__hash__
    return has_own_hash or not isinstance(cls.__eq__, types.WrapperDescriptorType)


@expanded
@wrapping
def _spread_fixed(items: Any, at: int, factor: int) -> int:
    if at == len(items):
        return at
    return _spread(item_at(items, at), factor) + _spread_fixed(items, at + 1, factor * _NEXT_ITEM)


@by_member
@wrapping
def _spread(key: Any, factor: int) -> int:
    """A tuple's items are weighed and added, which is quicker than Python's hash of it."""
    if static(_has_own_equality, type(key)):
        flag(_OWN_EQUALITY)
    if not isinstance(key, tuple) or is_flagged(_OWN_EQUALITY):
        return hash_of(key) * factor
    factor *= _INTO_TUPLE
    if is_fixed(key):
        return _spread_fixed(key, 0, factor)
    total = len(key)
    for at in range(len(key)):
        total, factor = total + _spread(item_at(key, at), factor), factor * _NEXT_ITEM
    return total


@expanded
@wrapping
def code_of(key: Any) -> int:
    """Equal keys have one code, whose highest bits give its place in the index. It is never `DELETED`."""
    return _spread(key, _GOLDEN) & ~1


@expanded
@wrapping
def _first_slot(code: int, size: int) -> int:
    return code >> (64 - lowest_bit(size)) & (size - 1)


@wrapping
def find(table: Any, key: Any, code: int) -> int:
    """The entry's place, or -1."""
    hashes, index, size = table.hashes_, table.index_, index_size(table.room_)
    slot = _first_slot(code, size)
    while (at := index[slot] - 1) >= 0:
        if hashes[at] == code and same(table.keys_[at], key):
            return at  # type: ignore[no-any-return]
        slot = (slot + 1) & (size - 1)
    return -1


@wrapping
def _enter(index: Any, room: int, code: int, at: int) -> None:
    """Add the entry at `at` to the index."""
    slot = _first_slot(code, size := index_size(room))
    while index[slot]:
        slot = (slot + 1) & (size - 1)
    index[slot] = at + 1


@out_of_line
@wrapping
def make_index(index: Any, room: int, hashes: Any, used: int) -> None:
    for slot in range(index_size(room)):
        index[slot] = 0
    for at in range(used):
        if hashes[at] != DELETED:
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
    at = find(table, key, code := code_of(key))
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
    return find(table, key, code_of(key))


@wrapping
def next_entry(hashes: Any, at: int, used: int) -> int:
    """The first entry from `at` on that is not deleted, or `used`."""
    while at < used and hashes[at] == DELETED:
        at += 1
    return at
