"""A set's table. Its probing and its growth are CPython's, since they decide the order of the items."""

from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    buffer_like,
    expanded,
    hand_over,
)
from playout.compiler.runtime.sequences import same
from playout.compiler.runtime.set_slots import (
    DUMMY,
    EMPTY,
    has_member,
    mark_empty,
    member_bit,
    occupy,
    taken_slots,
    vacate,
    words_for,
)
from playout.native.primitives import out_of_line, wrapping

UNPLACED = -1  # the `fill_` of a set from Python whose items still have to be hashed and placed
SMALLEST = 8  # slots
_NEIGHBOURS = 9  # slots that are tried before each jump
_LARGE = 50_000  # a set with more items grows by a smaller factor


def table_size(least: int) -> int:
    return max(SMALLEST, 1 << least.bit_length())


@expanded
@wrapping
def _jump(start: int, perturbation: int, mask: int) -> tuple[int, int]:
    """Where the next run of probes starts. `perturbation` brings in the hash's higher bits."""
    perturbation = perturbation >> 5 & ((1 << 59) - 1)  # an unsigned shift
    return (start * 5 + 1 + perturbation) & mask, perturbation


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
def put_in_empty_slot(items: Any, hashes: Any, mask: int, item: Any, code: int) -> None:
    at = start = code & mask
    perturbation = code
    while hashes[at] != EMPTY:
        at += 1
        if at > start + _NEIGHBOURS or start + _NEIGHBOURS > mask:
            start, perturbation = _jump(start, perturbation, mask)
            at = start
    occupy(items, hashes, mask, at, item, code)


@expanded
def holds(table: Any, item: Any) -> bool:
    if (bit := member_bit(table.items_, item)) >= 0:
        return has_member(table, bit)
    return probe(table, item, item_hash(item)) >= 0


@expanded
@wrapping
def _holds_item_of(table: Any, source: Any, at: int) -> bool:
    if (bit := member_bit(table.items_, item := source.items_[at])) >= 0:
        return has_member(table, bit)
    return probe(table, item, source.hashes_[at]) >= 0


@out_of_line
@wrapping
def _resize(table: Any, least: int) -> None:
    size = table_size(least)
    if size == SMALLEST == table.mask_ + 1 and table.fill_ == table.size_:
        return
    items, hashes = buffer_like(table.items_, size), buffer_like(table.hashes_, words_for(size - 1))
    mark_empty(items, hashes, size - 1)
    for at in taken_slots(table):
        put_in_empty_slot(items, hashes, size - 1, table.items_[at], table.hashes_[at])
    table.items_, table.hashes_, table.mask_, table.fill_ = items, hashes, size - 1, table.size_


@expanded
@wrapping
def _refit(table: Any) -> None:
    _resize(table, table.size_ * (2 if table.size_ > _LARGE else 4))


@expanded
@wrapping
def _is_crowded(table: Any, fill: int) -> Any:
    """A table grows once three fifths of its slots are not empty."""
    return fill * 5 >= table.mask_ * 3


@wrapping
def add_item(table: Any, item: Any, code: int) -> None:
    if (at := ~probe(table, item, code)) < 0:
        return
    was_empty = table.hashes_[at] == EMPTY
    occupy(table.items_, table.hashes_, table.mask_, at, item, code)
    table.size_, table.fill_ = table.size_ + 1, table.fill_ + was_empty
    if was_empty and _is_crowded(table, table.fill_):
        _refit(table)


@expanded
@wrapping
def discard_item(table: Any, item: Any, code: int) -> bool:
    if (at := probe(table, item, code)) >= 0:
        vacate(table, at)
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
    if _is_crowded(table, table.fill_ + count):
        _resize(table, (table.size_ + count) * 2)


@wrapping
def merge_sets(table: Any, other: Any) -> None:
    if other is table or not other.size_:
        return
    _reserve(table, other.size_)
    is_fresh = not table.fill_
    is_twin = is_fresh and table.mask_ == other.mask_ and other.fill_ == other.size_
    for at in taken_slots(other):
        item, code = other.items_[at], other.hashes_[at]
        if is_twin:
            occupy(table.items_, table.hashes_, table.mask_, at, item, code)
        elif is_fresh:
            put_in_empty_slot(table.items_, table.hashes_, table.mask_, item, code)
        else:
            add_item(table, item, code)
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
    for at in taken_slots(source):
        if _holds_item_of(sieve, source, at) == keeps:
            add_item(made, source.items_[at], source.hashes_[at])


@wrapping
def _all_in(table: Any, other: Any) -> bool:
    """Whether all of the table's items are in the other set."""
    for at in taken_slots(table):  # noqa: SIM110
        if not _holds_item_of(other, table, at):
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
