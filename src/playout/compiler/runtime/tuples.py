"""Tuples. A short one is held as its items; one whose length is not known lies on the heap like a list."""

import collections
from typing import Any, cast

from playout.compiler.runtime.hashing import hash_of_items
from playout.compiler.runtime.primitives import (
    as_tuple,
    changing,
    expanded,
    hand_over,
    implements,
    is_fixed,
    item_at,
    narrow,
    new,
    new_buffer,
    place,
    replaces,
    static,
)
from playout.compiler.runtime.sequences import Sequence, copy_items, span

# A longer sum of fixed tuples goes on the heap. Otherwise a growing tuple would have a kind for each length.
_LONGEST_SUM = 4
# All named tuples share the code of this one's methods.
_Named: Any = cast(Any, collections).namedtuple("_Named", "")


@expanded
def copy_fixed(buffer: Any, items: Any, at: int) -> None:
    if at < len(items):
        buffer[at] = item_at(items, at)
        copy_fixed(buffer, items, at + 1)


@expanded
def filled(made: Any, buffer: Any, items: Any) -> Any:
    copy_fixed(buffer, items, 0)
    made.size_, made.items_ = changing(len(items)), buffer
    return made


@expanded
def blank(size: int) -> Any:
    buffer, made = new_buffer(size), new(tuple)
    made.size_, made.items_ = changing(size), buffer
    return made


@expanded
def any_length(items: Any) -> Any:
    """A tuple of the items that lies on the heap, so that its length is not part of its kind."""
    made = blank(len(items))
    if is_fixed(items):
        copy_fixed(made.items_, items, 0)
    else:
        copy_items(made.items_, 0, items, 0, len(items), 1)
    return made


@replaces(tuple)
@expanded
def make_tuple(items: Any = ()) -> Any:
    if type(items) is tuple:
        return items
    if is_fixed(items):
        return as_tuple(tuple, items)
    if hasattr(type(items), "as_tuple_"):
        return items.as_tuple_()
    return any_length(items if type(items) is list else list(items))


@expanded
def joined(left: Any, right: Any) -> Any:
    made = blank(len(left) + len(right))
    copy_items(made.items_, 0, left, 0, len(left), 1)
    copy_items(made.items_, len(left), right, 0, len(right), 1)
    return made


@implements(tuple)
class Tuple(Sequence):
    @expanded
    def is_kin_(self, other: Any) -> bool:
        return isinstance(other, tuple)

    @expanded
    def __hash__(self) -> int:
        return hash_of_items(self)

    @expanded
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return item_at(self, place(key, len(self)))
        start, count, step = span(key, len(self))
        made = blank(count)
        copy_items(made.items_, 0, self, start, count, step)
        return made

    @expanded
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, tuple):
            return NotImplemented
        if is_fixed(self) and is_fixed(other) and len(self) + len(other) <= _LONGEST_SUM:
            return as_tuple(tuple, self, other)
        return joined(self, other)

    @expanded
    def __iadd__(self, other: Any) -> Any:
        # A named tuple may have an `__add__` of its own.
        return joined(self, other) if type(self) is tuple and type(other) is tuple else NotImplemented  # type: ignore[comparison-overlap]

    @expanded
    def __mul__(self, times: Any) -> Any:
        return tuple(list(self) * narrow(times)) if hasattr(type(times), "__index__") else NotImplemented

    __rmul__ = __mul__


@replaces(_Named._replace.__code__)
@expanded
def _replace(self: Any, /, **changes: Any) -> Any:
    if not static(_are_fields, type(self), changes.names_()):  # type: ignore[attr-defined]
        hand_over()
    return as_tuple(type(self), _replaced(self, type(self)._fields, changes))


def _are_fields(cls: Any, names: tuple[str, ...]) -> bool:
    return {*names} <= {*cls._fields}


@expanded
def _replaced(items: Any, names: Any, changes: Any) -> Any:
    if not names:
        return ()
    return as_tuple(tuple, (getattr(changes, names[0], items[0]),), _replaced(items[1:], names[1:], changes))


@replaces(_Named._make.__func__.__code__)
@expanded
def _make(cls: Any, items: Any) -> Any:
    return cls(*items)


@replaces(_Named._asdict.__code__)
@expanded
def _asdict(self: Any) -> Any:
    return dict(zip(self._fields, self, strict=False))
