"""Sets and frozensets."""

from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    buffer_like,
    changing,
    expanded,
    hand_over,
    holds_pairs,
    implements,
    move_items,
    new_buffer,
    replaces,
    split,
)
from playout.compiler.runtime.set_slots import (
    mark_empty,
    next_slot,
    note_members,
    taken_slots,
    vacate,
    words_for,
)
from playout.compiler.runtime.set_tables import (
    SMALLEST,
    UNPLACED,
    add_all,
    add_item,
    as_key,
    copy_set,
    discard_item,
    for_each,
    holds,
    is_set,
    is_subset,
    item_hash,
    merge_sets,
    put_in_empty_slot,
    sift,
    subtract,
    toggle,
    unite,
)
from playout.native.primitives import wrapping

_FIRST_WORDS = words_for(SMALLEST - 1)


@implements(frozenset)
class FrozenSet:
    size_: int
    fill_: int  # slots that are not empty
    mask_: int  # one less than the number of slots
    finger_: int  # where `pop` looks first
    items_: Any
    hashes_: Any  # and more; see `set_slots.py`

    @expanded
    def blank_(self) -> None:
        self.size_ = self.fill_ = self.finger_ = changing(0)
        self.mask_, self.items_, self.hashes_ = (
            changing(SMALLEST - 1),
            new_buffer(SMALLEST),
            new_buffer(_FIRST_WORDS),
        )
        mark_empty(self.items_, self.hashes_, SMALLEST - 1)

    @expanded
    def __init__(self, items: Any = MISSING, /) -> None:
        if items is not MISSING:
            add_all(self, items)

    def relink_(self) -> None:
        """Finish a set that has come from Python. One without its slots has its items hashed and placed."""
        if self.fill_ == UNPLACED:
            waiting = [self.items_[at] for at in range(self.size_)]
            for item in waiting:
                put_in_empty_slot(self.items_, self.hashes_, self.mask_, item, item_hash(item))
            self.fill_ = self.size_
        if holds_pairs(self.items_):
            note_members(self)

    def detach_(self) -> None:
        """Leave a clone empty, with buffers of its own."""
        self.size_ = self.fill_ = self.finger_ = 0
        self.mask_ = SMALLEST - 1
        self.items_, self.hashes_ = (
            buffer_like(self.items_, SMALLEST),
            buffer_like(self.hashes_, _FIRST_WORDS),
        )
        mark_empty(self.items_, self.hashes_, SMALLEST - 1)

    @expanded
    def put_(self, item: Any) -> None:
        add_item(self, item, item_hash(item))

    @expanded
    def kin_(self) -> Any:
        """A new, empty set or frozenset, whichever this one is."""
        return set() if isinstance(self, set) else frozenset()

    @expanded
    def __len__(self) -> int:
        return self.size_

    @expanded
    def start_(self) -> tuple[int, int]:
        return 0, self.size_

    @expanded
    def more_(self, cursor: tuple[int, int]) -> bool:
        if cursor[1] != self.size_:
            hand_over()
        return cursor[0] <= self.mask_ and next_slot(self, cursor[0]) <= self.mask_

    @expanded
    @wrapping
    def take_(self, cursor: tuple[int, int]) -> tuple[Any, tuple[int, int]]:
        at = next_slot(self, cursor[0])
        return self.items_[at], (at + 1, cursor[1])

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    def __contains__(self, item: Any) -> bool:
        return holds(self, as_key(item))

    @wrapping
    def __hash__(self) -> int:
        """CPython's formula, since it decides the order in a set of frozensets."""
        code = 0
        for at in taken_slots(self):
            own = self.hashes_[at]
            code ^= (own ^ 89869747 ^ own << 16) * 3644798167
        code ^= (self.size_ + 1) * 1927868237
        code ^= (code >> 11 & ((1 << 53) - 1)) ^ (code >> 25 & ((1 << 39) - 1))
        code = code * 69069 + 907133923
        return 590923713 if code == -1 else code

    @expanded
    def copy(self) -> Any:
        return self if type(self) is frozenset else copy_set(self)  # type: ignore[comparison-overlap]

    @expanded
    def union(self, *others: Any) -> Any:
        for_each(unite, (made := copy_set(self), self), others)
        return made

    @expanded
    def intersection(self, other: Any, *more: Any) -> Any:
        made = self.kin_()
        if not is_set(other):
            for item in other:
                if FrozenSet.__contains__(self, item):
                    made.put_(item)
                    if made.size_ >= self.size_:
                        break
        elif other is self:
            merge_sets(made, self)
        elif other.size_ > self.size_:
            sift(made, self, other, True)
        else:
            sift(made, other, self, True)
        for further in more:
            made = made.intersection(further)
        return made

    @expanded
    def difference(self, other: Any, *more: Any) -> Any:
        made = self.kin_()
        if not (is_set(other) or type(other) is dict) or self.size_ >> 2 > other.size_:
            merge_sets(made, self)
            subtract(made, other)
        elif is_set(other):
            sift(made, self, other, False)
        else:
            for item in self:
                if item not in other:
                    made.put_(item)
        for_each(subtract, made, more)
        return made

    @expanded
    def symmetric_difference(self, other: Any) -> Any:
        add_all(made := self.kin_(), other)
        toggle(made, self)
        return made

    def issubset(self, other: Any) -> bool:
        return is_subset(self, other if is_set(other) else set(other))

    def issuperset(self, other: Any) -> bool:
        return (
            is_subset(other, self)
            if is_set(other)
            else all(FrozenSet.__contains__(self, item) for item in other)
        )

    def isdisjoint(self, other: Any) -> bool:
        return not any(FrozenSet.__contains__(self, item) for item in other)

    @expanded
    def __or__(self, other: Any) -> Any:
        return FrozenSet.union(self, other) if is_set(other) else NotImplemented

    @expanded
    def __and__(self, other: Any) -> Any:
        return FrozenSet.intersection(self, other) if is_set(other) else NotImplemented

    @expanded
    def __sub__(self, other: Any) -> Any:
        return FrozenSet.difference(self, other) if is_set(other) else NotImplemented

    @expanded
    def __xor__(self, other: Any) -> Any:
        return FrozenSet.symmetric_difference(self, other) if is_set(other) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return self.size_ == other.size_ and is_subset(self, other) if is_set(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return is_subset(self, other) if is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self.size_ < other.size_ and is_subset(self, other) if is_set(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return is_subset(other, self) if is_set(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self.size_ > other.size_ and is_subset(other, self) if is_set(other) else NotImplemented


@replaces(frozenset)
@expanded
def _make_frozenset(items: Any = (), /) -> Any:
    return split(_frozen, items)


@expanded
def _frozen(items: Any) -> Any:
    if type(items) is frozenset:
        return items
    add_all(made := object.__new__(frozenset), items)
    return made


@implements(set)
class Set(FrozenSet):
    __hash__ = None  # type: ignore[assignment]
    add = FrozenSet.put_

    def discard(self, item: Any) -> None:
        discard_item(self, key := as_key(item), item_hash(key))

    def remove(self, item: Any) -> None:
        if not discard_item(self, key := as_key(item), item_hash(key)):
            raise KeyError

    @wrapping
    def pop(self) -> Any:
        if not self.size_:
            raise KeyError
        if (at := next_slot(self, self.finger_ & self.mask_)) > self.mask_:
            at = next_slot(self, 0)
        vacate(self, at)
        self.finger_ = at + 1
        return self.items_[at]

    def clear(self) -> None:
        self.size_ = self.fill_ = 0
        self.mask_ = SMALLEST - 1
        mark_empty(self.items_, self.hashes_, SMALLEST - 1)

    @expanded
    def update(self, *others: Any) -> None:
        for_each(add_all, self, others)

    @expanded
    def difference_update(self, *others: Any) -> None:
        for_each(subtract, self, others)

    def intersection_update(self, *others: Any) -> None:
        kept = FrozenSet.intersection(self, *others)
        self.items_, self.hashes_ = buffer_like(self.items_, kept.mask_ + 1), kept.hashes_
        move_items(self.items_, 0, kept.items_, 0, kept.mask_ + 1)
        self.size_, self.fill_, self.mask_ = kept.size_, kept.fill_, kept.mask_

    symmetric_difference_update = toggle

    @expanded
    def apply_(self, change: Any, other: Any) -> Any:
        if not is_set(other):
            return NotImplemented
        change(self, other)
        return self

    def __ior__(self, other: Any) -> Any:
        return self.apply_(add_all, other)

    def __iand__(self, other: Any) -> Any:
        return self.apply_(Set.intersection_update, other)

    def __isub__(self, other: Any) -> Any:
        return self.apply_(subtract, other)

    def __ixor__(self, other: Any) -> Any:
        return self.apply_(toggle, other)
