"""Sets. The table, its probing and its growth are CPython's, since they decide the order of the items."""

from typing import Any

from playout.compiler.runtime.hashing import hash_of
from playout.compiler.runtime.primitives import (
    buffer_like,
    changing,
    expanded,
    hand_over,
    implements,
    move_items,
    new_buffer,
    replaces,
    split,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import out_of_line, wrapping

EMPTY, DUMMY = -(1 << 63), -1  # in place of a hash: a slot that has never been used, and one that has
UNPLACED = -1  # as `fill_`: the items lie in the first slots, and have no hashes yet
_MISSING = NotImplemented
_SMALLEST = 8
_NEIGHBOURS = 9  # slots that are tried before each jump
_LARGE = 50_000


def table_size(least: int) -> int:
    return max(_SMALLEST, 1 << least.bit_length())


@expanded
def _is_taken(code: int) -> bool:
    return (code != EMPTY) & (code != DUMMY)


@expanded
@wrapping
def _jump(start: int, perturbation: int, mask: int) -> tuple[int, int]:
    perturbation = perturbation >> 5 & (1 << 59) - 1
    return start * 5 + 1 + perturbation & mask, perturbation


@wrapping
def _probe(table: Any, item: Any, code: int) -> int:
    """The item's slot; or if it is not there, the complement of the one that it would take."""
    hashes, mask, perturbation, reusable = table.hashes_, table.mask_, code, -1
    at = start = code & mask
    while (found := hashes[at]) != EMPTY:
        if found == code and same(table.items_[at], item):
            return at
        reusable = at if found == DUMMY else reusable
        at += 1
        if at > start + _NEIGHBOURS or start + _NEIGHBOURS > mask:
            start, perturbation = _jump(start, perturbation, mask)
            at = start
    return ~(at if reusable < 0 else reusable)


@wrapping
def _take_empty_slot(hashes: Any, mask: int, code: int) -> int:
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
def _empty(hashes: Any, size: int) -> None:
    for at in range(size):
        hashes[at] = EMPTY


@out_of_line
@wrapping
def _resize(table: Any, least: int) -> None:
    size = table_size(least)
    if size == _SMALLEST == table.mask_ + 1 and table.fill_ == table.size_:
        return
    items, hashes = buffer_like(table.items_, size), buffer_like(table.hashes_, size)
    _empty(hashes, size)
    for at in range(table.mask_ + 1):
        if _is_taken(code := table.hashes_[at]):
            items[_take_empty_slot(hashes, size - 1, code)] = table.items_[at]
    table.items_, table.hashes_, table.mask_, table.fill_ = items, hashes, size - 1, table.size_


@expanded
@wrapping
def _refit(table: Any) -> None:
    _resize(table, table.size_ * (2 if table.size_ > _LARGE else 4))


@wrapping
def _add(table: Any, item: Any, code: int) -> None:
    if (at := ~_probe(table, item, code)) < 0:
        return
    was_empty = table.hashes_[at] == EMPTY
    table.items_[at], table.hashes_[at] = item, code
    table.size_, table.fill_ = table.size_ + 1, table.fill_ + was_empty
    if was_empty and table.fill_ * 5 >= table.mask_ * 3:
        _refit(table)


@expanded
@wrapping
def _discard(table: Any, item: Any, code: int) -> bool:
    if (at := _probe(table, item, code)) >= 0:
        table.hashes_[at] = DUMMY
        table.size_ -= 1
    return at >= 0


@expanded
def _hash(item: Any) -> int:
    if (code := hash_of(item)) == EMPTY:
        hand_over()
    return code


@expanded
def _key(item: Any) -> Any:
    return frozenset(item) if type(item) is set else item


@expanded
def _is_set(value: Any) -> bool:
    return isinstance(value, (set, frozenset))


@expanded
@wrapping
def _expect(table: Any, count: int) -> None:
    if (table.fill_ + count) * 5 >= table.mask_ * 3:
        _resize(table, (table.size_ + count) * 2)


@wrapping
def _merge(table: Any, other: Any) -> None:
    if other is table or not other.size_:
        return
    _expect(table, other.size_)
    is_fresh = not table.fill_
    is_twin = is_fresh and table.mask_ == other.mask_ and other.fill_ == other.size_
    for at in range(other.mask_ + 1):
        if _is_taken(code := other.hashes_[at]):
            if is_twin:
                table.items_[at], table.hashes_[at] = other.items_[at], code
            elif is_fresh:
                table.items_[_take_empty_slot(table.hashes_, table.mask_, code)] = other.items_[at]
            else:
                _add(table, other.items_[at], code)
    if is_fresh:
        table.size_ = table.fill_ = other.size_


def _update(table: Any, items: Any) -> None:
    if _is_set(items):
        _merge(table, items)
        return
    if type(items) is dict:
        _expect(table, len(items))
    for item in items:
        _add(table, item, _hash(item))


@wrapping
def _sift(made: Any, source: Any, sieve: Any, keeps: bool) -> None:
    """Add the items of one set that are in another, or that are not."""
    for at in range(source.mask_ + 1):
        if _is_taken(code := source.hashes_[at]) and (_probe(sieve, source.items_[at], code) >= 0) == keeps:
            _add(made, source.items_[at], code)


@wrapping
def _count_in(table: Any, other: Any, wanted: bool) -> bool:
    """Whether every item's being in the other set is as `wanted`."""
    for at in range(table.mask_ + 1):
        if _is_taken(code := table.hashes_[at]) and (_probe(other, table.items_[at], code) >= 0) != wanted:
            return False
    return True


@expanded
def _is_subset(table: Any, other: Any) -> bool:
    return table.size_ <= other.size_ and _count_in(table, other, True)


def _subtract(table: Any, items: Any) -> None:
    if _is_set(items) and items is table:
        table.clear()
        return
    for item in items:
        _discard(table, item, _hash(item))
    if table.fill_ - table.size_ > table.mask_ >> 2:
        _refit(table)


def _toggle(table: Any, items: Any) -> None:
    if _is_set(items) and items is table:
        table.clear()
        return
    for item in items if _is_set(items) or type(items) is dict else set(items):
        if not _discard(table, item, code := _hash(item)):
            _add(table, item, code)


@wrapping
def _next_slot(hashes: Any, at: int, mask: int) -> int:
    while at <= mask and not _is_taken(hashes[at]):
        at += 1
    return at


@expanded
def _copy(table: Any) -> Any:
    _merge(made := table.kin_(), table)
    return made


@expanded
def _unite(copy_and_original: Any, items: Any) -> None:
    """Adding a set's own items to its copy could make the table grow, and so change their order."""
    made, original = copy_and_original
    if not (_is_set(items) and items is original):
        _update(made, items)


@expanded
def _each(function: Any, table: Any, others: Any) -> None:
    if len(others) == 1:
        function(table, others[0])
    elif others:
        for other in others:
            function(table, other)


@implements(frozenset)
class FrozenSet:
    size_: int
    fill_: int  # slots that are not empty
    mask_: int
    finger_: int  # where `pop` looks first
    items_: Any
    hashes_: Any

    @expanded
    def blank_(self) -> None:
        self.size_ = self.fill_ = self.finger_ = changing(0)
        self.mask_, self.items_, self.hashes_ = changing(_SMALLEST - 1), new_buffer(_SMALLEST), new_buffer(_SMALLEST)
        _empty(self.hashes_, _SMALLEST)

    @expanded
    def __init__(self, items: Any = _MISSING, /) -> None:
        if items is not _MISSING:
            _update(self, items)

    def relink_(self) -> None:
        if self.fill_ == UNPLACED:
            waiting = [self.items_[at] for at in range(self.size_)]
            for item in waiting:
                self.items_[_take_empty_slot(self.hashes_, self.mask_, _hash(item))] = item
            self.fill_ = self.size_

    def detach_(self) -> None:
        """Leave a clone empty, with buffers of its own."""
        self.size_ = self.fill_ = self.finger_ = 0
        self.mask_ = _SMALLEST - 1
        self.items_, self.hashes_ = buffer_like(self.items_, _SMALLEST), buffer_like(self.hashes_, _SMALLEST)
        _empty(self.hashes_, _SMALLEST)

    @expanded
    def put_(self, item: Any) -> None:
        _add(self, item, _hash(item))

    @expanded
    def kin_(self) -> Any:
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
        return _next_slot(self.hashes_, cursor[0], self.mask_) <= self.mask_

    @expanded
    @wrapping
    def take_(self, cursor: tuple[int, int]) -> tuple[Any, tuple[int, int]]:
        at = _next_slot(self.hashes_, cursor[0], self.mask_)
        return self.items_[at], (at + 1, cursor[1])

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    def __contains__(self, item: Any) -> bool:
        return _probe(self, key := _key(item), _hash(key)) >= 0

    @wrapping
    def __hash__(self) -> int:
        code = 0
        for at in range(self.mask_ + 1):
            if _is_taken(own := self.hashes_[at]):
                code ^= (own ^ 89869747 ^ own << 16) * 3644798167
        code ^= (self.size_ + 1) * 1927868237
        code ^= (code >> 11 & (1 << 53) - 1) ^ (code >> 25 & (1 << 39) - 1)
        code = code * 69069 + 907133923
        return 590923713 if code == -1 else code

    @expanded
    def copy(self) -> Any:
        return self if type(self) is frozenset else _copy(self)

    @expanded
    def union(self, *others: Any) -> Any:
        _each(_unite, (made := _copy(self), self), others)
        return made

    @expanded
    def intersection(self, other: Any, *more: Any) -> Any:
        made = self.kin_()
        if not _is_set(other):
            for item in other:
                if item in self:
                    made.put_(item)
        elif other is self:
            _merge(made, self)
        elif other.size_ > self.size_:
            _sift(made, self, other, True)
        else:
            _sift(made, other, self, True)
        for further in more:
            made = made.intersection(further)
        return made

    @expanded
    def difference(self, other: Any, *more: Any) -> Any:
        made = self.kin_()
        if not (_is_set(other) or type(other) is dict) or self.size_ >> 2 > len(other):
            _merge(made, self)
            _subtract(made, other)
        elif _is_set(other):
            _sift(made, self, other, False)
        else:
            for item in self:
                if item not in other:
                    made.put_(item)
        _each(_subtract, made, more)
        return made

    @expanded
    def symmetric_difference(self, other: Any) -> Any:
        _update(made := self.kin_(), other)
        _toggle(made, self)
        return made

    def issubset(self, other: Any) -> bool:
        return _is_subset(self, other if _is_set(other) else set(other))

    def issuperset(self, other: Any) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in other)

    @expanded
    def __or__(self, other: Any) -> Any:
        return FrozenSet.union(self, other) if _is_set(other) else NotImplemented

    @expanded
    def __and__(self, other: Any) -> Any:
        return FrozenSet.intersection(self, other) if _is_set(other) else NotImplemented

    @expanded
    def __sub__(self, other: Any) -> Any:
        return FrozenSet.difference(self, other) if _is_set(other) else NotImplemented

    @expanded
    def __xor__(self, other: Any) -> Any:
        return FrozenSet.symmetric_difference(self, other) if _is_set(other) else NotImplemented

    def __eq__(self, other: Any) -> Any:
        return self.size_ == other.size_ and _is_subset(self, other) if _is_set(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return _is_subset(self, other) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self.size_ < other.size_ and _is_subset(self, other) if _is_set(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return _is_subset(other, self) if _is_set(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self.size_ > other.size_ and _is_subset(other, self) if _is_set(other) else NotImplemented


@replaces(frozenset)
@expanded
def _make_frozenset(items: Any = (), /) -> Any:
    return split(_frozen, items)


@expanded
def _frozen(items: Any) -> Any:
    if type(items) is frozenset:
        return items
    _update(made := object.__new__(frozenset), items)
    return made


@implements(set)
class Set(FrozenSet):
    __hash__ = None  # type: ignore[assignment]
    add = FrozenSet.put_

    def discard(self, item: Any) -> None:
        _discard(self, key := _key(item), _hash(key))

    def remove(self, item: Any) -> None:
        if not _discard(self, key := _key(item), _hash(key)):
            raise KeyError

    @wrapping
    def pop(self) -> Any:
        if not self.size_:
            raise KeyError
        at = self.finger_ & self.mask_
        while not _is_taken(self.hashes_[at]):
            at = at + 1 & self.mask_
        self.hashes_[at], self.size_, self.finger_ = DUMMY, self.size_ - 1, at + 1
        return self.items_[at]

    def clear(self) -> None:
        self.size_ = self.fill_ = 0
        self.mask_ = _SMALLEST - 1
        _empty(self.hashes_, _SMALLEST)

    @expanded
    def update(self, *others: Any) -> None:
        _each(_update, self, others)

    @expanded
    def difference_update(self, *others: Any) -> None:
        _each(_subtract, self, others)

    def intersection_update(self, *others: Any) -> None:
        kept = FrozenSet.intersection(self, *others)
        self.items_, self.hashes_ = buffer_like(self.items_, kept.mask_ + 1), kept.hashes_
        move_items(self.items_, 0, kept.items_, 0, kept.mask_ + 1)
        self.size_, self.fill_, self.mask_ = kept.size_, kept.fill_, kept.mask_

    symmetric_difference_update = _toggle

    @expanded
    def apply_(self, change: Any, other: Any) -> Any:
        if not _is_set(other):
            return NotImplemented
        change(self, other)
        return self

    def __ior__(self, other: Any) -> Any:
        return self.apply_(_update, other)

    def __iand__(self, other: Any) -> Any:
        return self.apply_(Set.intersection_update, other)

    def __isub__(self, other: Any) -> Any:
        return self.apply_(_subtract, other)

    def __ixor__(self, other: Any) -> Any:
        return self.apply_(_toggle, other)
