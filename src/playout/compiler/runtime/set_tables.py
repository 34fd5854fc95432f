"""A set's table. Its probing and its growth are CPython's, since they decide the order of the items."""

from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    buffer_like,
    expanded,
    hand_over,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import out_of_line, wrapping

EMPTY, DUMMY = -(1 << 63), -1  # in place of a hash: a slot never used, and one whose item was removed
UNPLACED = -1  # the `fill_` of a set from Python whose items still have to be hashed and placed
MISSING = NotImplemented
SMALLEST = 8
_NEIGHBOURS = 9  # slots that are tried before each jump
_LARGE = 50_000  # a set with more items grows by a smaller factor


def table_size(least: int) -> int:
    return max(SMALLEST, 1 << least.bit_length())


@expanded
def is_taken(code: int) -> bool:
    return (code != EMPTY) & (code != DUMMY)


@expanded
@wrapping
def _jump(start: int, perturbation: int, mask: int) -> tuple[int, int]:
    perturbation = perturbation >> 5 & (1 << 59) - 1
    return start * 5 + 1 + perturbation & mask, perturbation


@wrapping
def probe(table: Any, item: Any, code: int) -> int:
    """The item's slot, or if it is absent, `~slot` for the slot that it would take."""
    hashes, mask, perturbation, reusable = table.hashes_, table.mask_, code, -1
    at = start = code & mask
    while (found := hashes[at]) != EMPTY:
        if found == code and same(table.items_[at], item):
            return at  # type: ignore[no-any-return]
        reusable = at if found == DUMMY else reusable
        at += 1
        if at > start + _NEIGHBOURS or start + _NEIGHBOURS > mask:
            start, perturbation = _jump(start, perturbation, mask)
            at = start
    return ~(at if reusable < 0 else reusable)


@wrapping
def take_empty_slot(hashes: Any, mask: int, code: int) -> int:
    at = start = code & mask
    perturbation = code
    while hashes[at] != EMPTY:
        at += 1
        if at > start + _NEIGHBOURS or start + _NEIGHBOURS > mask:
            start, perturbation = _jump(start, perturbation, mask)
            at = start
    hashes[at] = code
    return at


@wrapping
def mark_empty(hashes: Any, size: int) -> None:
    for at in range(size):
        hashes[at] = EMPTY


@out_of_line
@wrapping
def _resize(table: Any, least: int) -> None:
    size = table_size(least)
    if size == SMALLEST == table.mask_ + 1 and table.fill_ == table.size_:
        return
    items, hashes = buffer_like(table.items_, size), buffer_like(table.hashes_, size)
    mark_empty(hashes, size)
    for at in range(table.mask_ + 1):
        if is_taken(code := table.hashes_[at]):
            items[take_empty_slot(hashes, size - 1, code)] = table.items_[at]
    table.items_, table.hashes_, table.mask_, table.fill_ = items, hashes, size - 1, table.size_


@expanded
@wrapping
def _refit(table: Any) -> None:
    _resize(table, table.size_ * (2 if table.size_ > _LARGE else 4))


@wrapping
def add_item(table: Any, item: Any, code: int) -> None:
    if (at := ~probe(table, item, code)) < 0:
        return
    was_empty = table.hashes_[at] == EMPTY
    table.items_[at], table.hashes_[at] = item, code
    table.size_, table.fill_ = table.size_ + 1, table.fill_ + was_empty
    if was_empty and table.fill_ * 5 >= table.mask_ * 3:
        _refit(table)


@expanded
@wrapping
def discard_item(table: Any, item: Any, code: int) -> bool:
    if (at := probe(table, item, code)) >= 0:
        table.hashes_[at] = DUMMY
        table.size_ -= 1
    return at >= 0


@expanded
def item_hash(item: Any) -> int:
    if (code := hash_of(item)) == EMPTY:
        hand_over()
    return code


@expanded
def as_key(item: Any) -> Any:
    """Python looks a set up in another as if it were a frozenset."""
    return frozenset(item) if type(item) is set else item


@expanded
def is_set(value: Any) -> bool:
    return isinstance(value, (set, frozenset))


@expanded
@wrapping
def _reserve(table: Any, count: int) -> None:
    if (table.fill_ + count) * 5 >= table.mask_ * 3:
        _resize(table, (table.size_ + count) * 2)


@wrapping
def merge_sets(table: Any, other: Any) -> None:
    if other is table or not other.size_:
        return
    _reserve(table, other.size_)
    is_fresh = not table.fill_
    is_twin = is_fresh and table.mask_ == other.mask_ and other.fill_ == other.size_
    for at in range(other.mask_ + 1):
        if is_taken(code := other.hashes_[at]):
            if is_twin:
                table.items_[at], table.hashes_[at] = other.items_[at], code
            elif is_fresh:
                table.items_[take_empty_slot(table.hashes_, table.mask_, code)] = other.items_[at]
            else:
                add_item(table, other.items_[at], code)
    if is_fresh:
        table.size_ = table.fill_ = other.size_


def add_all(table: Any, items: Any) -> None:
    if is_set(items):
        merge_sets(table, items)
        return
    if type(items) is dict:
        _reserve(table, len(items))
    for item in items:
        add_item(table, item, item_hash(item))


@wrapping
def sift(made: Any, source: Any, sieve: Any, keeps: bool) -> None:
    """Add to `made` the source's items that are in the sieve, or without `keeps`, those that are not."""
    for at in range(source.mask_ + 1):
        if is_taken(code := source.hashes_[at]) and (probe(sieve, source.items_[at], code) >= 0) == keeps:
            add_item(made, source.items_[at], code)


@wrapping
def _all_in(table: Any, other: Any) -> bool:
    """Whether all of the table's items are in the other set."""
    for at in range(table.mask_ + 1):
        if is_taken(code := table.hashes_[at]) and probe(other, table.items_[at], code) < 0:
            return False
    return True


@expanded
def is_subset(table: Any, other: Any) -> bool:
    return table.size_ <= other.size_ and _all_in(table, other)


def subtract(table: Any, items: Any) -> None:
    if is_set(items) and items is table:
        table.clear()
        return
    for item in items:
        discard_item(table, item, item_hash(item))
    if table.fill_ - table.size_ > table.mask_ >> 2:
        _refit(table)


def toggle(table: Any, items: Any) -> None:
    """Remove each item that is in the set, and add each that is not."""
    if is_set(items) and items is table:
        table.clear()
        return
    for item in items if is_set(items) or type(items) is dict else set(items):
        if not discard_item(table, item, code := item_hash(item)):
            add_item(table, item, code)


@wrapping
def next_slot(hashes: Any, at: int, mask: int) -> int:
    while at <= mask and not is_taken(hashes[at]):
        at += 1
    return at


@expanded
def copy_set(table: Any) -> Any:
    merge_sets(made := table.kin_(), table)
    return made


@expanded
def unite(copy_and_original: Any, items: Any) -> None:
    """One step of `union`. It skips the original itself, which could grow the table and change the order."""
    made, original = copy_and_original
    if not (is_set(items) and items is original):
        add_all(made, items)


@expanded
def for_each(function: Any, table: Any, others: Any) -> None:
    if len(others) == 1:
        function(table, others[0])
    elif others:
        for other in others:
            function(table, other)
