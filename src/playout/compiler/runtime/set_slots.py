"""A set's slots. One buffer has their items, and another has three things in a row:

- The hash of each slot.
- A bit for each slot that is taken, and one more that ends them. Loops go by these, since a branch for each
  slot would often be mispredicted.
- In a set of pairs of ints, such as a board's squares, a bit for each small pair that is a member. `in`
  then needs no hash.
"""

from collections.abc import Iterator
from typing import Any

from playout.compiler.runtime.primitives import expanded, holds_pairs, item_at, split
from playout.native.primitives import lowest_bit, wrapping

EMPTY, DUMMY = -(1 << 63), -1  # in place of a hash: a slot never used, and one whose item was removed
_SIDE = 32  # of the square of pairs that count as small
_MEMBER_WORDS = _SIDE * _SIDE // 64
_MARGIN = 8  # below 0, since games also ask about squares that are off the board


@expanded
@wrapping
def _first_member_word(mask: int) -> int:
    """It follows `mask + 1` hashes, and the words that hold `mask + 2` bits."""
    return mask + 2 + ((mask + 1) >> 6)


@expanded
@wrapping
def words_for(mask: int) -> int:
    """The length of the second buffer. `mask` is one less than the number of slots."""
    return _first_member_word(mask) + _MEMBER_WORDS


@expanded
def is_taken(code: int) -> bool:
    return (code != EMPTY) & (code != DUMMY)


@wrapping
def mark_empty(items: Any, hashes: Any, mask: int) -> None:
    for at in range(mask + 1):
        hashes[at] = EMPTY
    for at in range(mask + 1, _first_member_word(mask)):
        hashes[at] = 0
    _flip(hashes, mask + 1, mask + 1)  # the bit that ends the taken slots
    _clear_members(items, hashes, mask)


@expanded
@wrapping
def _clear_members(items: Any, hashes: Any, mask: int) -> None:
    if holds_pairs(items):
        for at in range(_MEMBER_WORDS):
            hashes[_first_member_word(mask) + at] = 0


@expanded
@wrapping
def _flip(hashes: Any, first_word: int, bit: int) -> None:
    hashes[first_word + (bit >> 6)] ^= 1 << (bit & 63)


@expanded
def member_bit(items: Any, item: Any) -> int:
    """The item's bit among the small members, or -1 if it has none."""
    return split(_bit_of, item) if holds_pairs(items) else -1


@expanded
@wrapping
def _bit_of(item: Any) -> int:
    if not holds_pairs(item):
        return -1
    row, column = item_at(item, 0) + _MARGIN, item_at(item, 1) + _MARGIN
    return row * _SIDE + column if 0 <= (row | column) < _SIDE else -1


@expanded
@wrapping
def has_member(table: Any, bit: int) -> bool:
    return (table.hashes_[_first_member_word(table.mask_) + (bit >> 6)] >> (bit & 63) & 1) != 0  # type: ignore[no-any-return]


@expanded
@wrapping
def _flip_member(items: Any, hashes: Any, mask: int, at: int) -> None:
    if holds_pairs(items) and (bit := member_bit(items, items[at])) >= 0:
        _flip(hashes, _first_member_word(mask), bit)


@wrapping
def note_members(table: Any) -> None:
    """Of a set that has come from Python."""
    _clear_members(table.items_, table.hashes_, table.mask_)
    for at in taken_slots(table):
        _flip_member(table.items_, table.hashes_, table.mask_, at)


@expanded
@wrapping
def occupy(items: Any, hashes: Any, mask: int, at: int, item: Any, code: int) -> None:
    items[at], hashes[at] = item, code
    _flip(hashes, mask + 1, at)
    _flip_member(items, hashes, mask, at)


@expanded
@wrapping
def vacate(table: Any, at: int) -> None:
    table.hashes_[at] = DUMMY
    table.size_ -= 1
    _flip(table.hashes_, table.mask_ + 1, at)
    _flip_member(table.items_, table.hashes_, table.mask_, at)


@expanded
@wrapping
def next_slot(table: Any, at: int) -> int:
    """The first taken slot from `at` on, or `mask_ + 1`, which `at` must not exceed."""
    bits = table.hashes_[table.mask_ + 1 + (at >> 6)] >> (at & 63)
    return at + lowest_bit(bits) if bits else _slot_after_word(table.hashes_, table.mask_, at >> 6)


@wrapping
def _slot_after_word(hashes: Any, mask: int, word: int) -> int:
    while not (bits := hashes[mask + 1 + (word := word + 1)]):
        pass
    return 64 * word + lowest_bit(bits)


@wrapping
def taken_slots(table: Any) -> Iterator[int]:
    """Quicker than `next_slot`, for a table that does not change meanwhile."""
    hashes, mask = table.hashes_, table.mask_
    for word in range((mask >> 6) + 1):
        # In a small table, the bit that ends the slots shares their word.
        bits = hashes[mask + 1 + word] & (-1 if mask >= 63 else (2 << mask) - 1)
        while bits:
            yield 64 * word + lowest_bit(bits)
            bits &= bits - 1


def packed_words(hashes: list[int]) -> list[int]:
    """The second buffer, before `note_members`."""
    words = [0] * (words_for(len(hashes) - 1) - len(hashes))
    for at, code in enumerate([*hashes, 0]):
        words[at >> 6] |= (code not in (EMPTY, DUMMY)) << (at & 63)
    return hashes + [word - (word >> 63 << 64) for word in words]  # as signed words
