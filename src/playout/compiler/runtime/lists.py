"""Lists."""

from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    buffer_like,
    expanded,
    hand_over,
    implements,
    is_fixed,
    item_at,
    move_items,
    narrow,
    new,
    new_buffer,
    place,
)
from playout.compiler.runtime.sequences import Sequence, clamp, copy_items, find, span
from playout.compiler.runtime.sorting import are_ordered, sort_items
from playout.compiler.runtime.timsort import reverse_between
from playout.compiler.runtime.tuples import copy_fixed
from playout.native.primitives import out_of_line, wrapping

_FIRST_ROOM = 8


@expanded
def blank(size: int, room: int) -> Any:
    """A list whose items are still to be set."""
    buffer, made = new_buffer(room), new(list)
    made.size_, made.room_, made.items_ = size, room, buffer
    return made


@expanded
def list_of(items: Any) -> Any:
    if not is_fixed(items):
        return list(items)
    made = blank(len(items), len(items) or _FIRST_ROOM)
    copy_fixed(made.items_, items, 0)
    return made


@out_of_line
@wrapping
def _larger(buffer: Any, size: int, room: int) -> Any:
    larger = buffer_like(buffer, room)
    move_items(larger, 0, buffer, 0, size)
    return larger


@expanded
@wrapping
def make_room(items: Any, size: int) -> None:
    if size > items.room_:
        items.room_ = room = 2 * size + 6
        items.items_ = _larger(items.items_, items.size_, room)


@expanded
@wrapping
def push_if(items: Any, item: Any, is_wanted: bool) -> None:
    """`append` with no branch; see `emit/filters.py`."""
    size = items.size_
    make_room(items, size + 1)
    items.items_[size] = item
    items.size_ = size + is_wanted


@expanded
def _is_plain_sequence(items: Any) -> bool:
    return type(items) is list or type(items) is tuple


class Growing(Sequence):
    """What a list shares with a deque, a bytearray and an array."""

    room_: int

    @expanded
    def blank_(self) -> None:
        """Make it empty. The compiler calls this on each new container, before `__init__`."""
        self.size_, self.room_, self.items_ = 0, _FIRST_ROOM, new_buffer(_FIRST_ROOM)

    @expanded
    @wrapping
    def push_(self, item: Any) -> None:
        size = self.size_
        make_room(self, size + 1)
        self.items_[size] = item
        self.size_ = size + 1

    @wrapping
    def insert(self, index: Any, item: Any) -> None:
        size = self.size_
        at = clamp(narrow(index), size, 0, 0)
        make_room(self, size + 1)
        move_items(self.items_, at + 1, self.items_, at, size - at)
        self.items_[at] = item
        self.size_ = size + 1

    @wrapping
    def close_gap_(self, at: int, count: int) -> None:
        self.size_ -= count
        move_items(self.items_, at, self.items_, at + count, self.size_ - at)

    def remove(self, item: Any) -> None:
        at = find(self, item, 0, self.size_)
        if at < 0:
            raise ValueError
        self.close_gap_(at, 1)

    @expanded
    def clear(self) -> None:
        self.size_ = 0

    @expanded
    def reverse(self) -> None:
        reverse_between(self.items_, 0, self.size_ - 1)


@implements(list)
class List(Growing):
    __hash__ = None  # type: ignore[assignment]
    append = Growing.push_

    @expanded
    def is_kin_(self, other: Any) -> bool:
        return isinstance(other, list)

    @expanded
    def __init__(self, items: Any = MISSING, /) -> None:
        if items is not MISSING:
            self.size_ = 0
            List.extend(self, items)

    @expanded
    def extend(self, items: Any) -> None:
        if _is_plain_sequence(items):
            _append_sequence(self, items)
        else:
            _append_each(self, items)

    @expanded
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return item_at(self, place(key, self.size_))
        start, count, step = span(key, self.size_)
        made = blank(count, count)
        copy_items(made.items_, 0, self, start, count, step)
        return made

    @expanded
    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            _set_slice(self, key, list(value))
        else:
            self.items_[place(key, self.size_)] = value

    def __delitem__(self, key: Any) -> None:
        if not isinstance(key, slice):
            self.close_gap_(place(key, self.size_), 1)
            return
        start, count, step = span(key, self.size_)
        if step == 1:
            self.close_gap_(start, count)
            return
        for taken in range(count):
            # Going forwards, each deletion has moved the later items down by one.
            self.close_gap_(start + taken * step - (taken if step > 0 else 0), 1)

    @expanded
    @wrapping
    def pop(self, index: Any = MISSING, /) -> Any:
        at = place(-1 if index is MISSING else index, self.size_)
        item = self.items_[at]
        if index is MISSING:
            self.size_ = at
        else:
            self.close_gap_(at, 1)
        return item

    @expanded
    def copy(self) -> Any:
        made = blank(self.size_, self.size_)
        copy_items(made.items_, 0, self, 0, self.size_, 1)
        return made

    @expanded
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return NotImplemented
        made = blank(size := self.size_ + len(other), size)
        copy_items(made.items_, 0, self, 0, self.size_, 1)
        copy_items(made.items_, self.size_, other, 0, len(other), 1)
        return made

    @expanded
    def __iadd__(self, other: Any) -> Any:
        if hasattr(other, "strides_"):
            return NotImplemented  # `list += array` is NumPy's addition, and does not extend the list
        List.extend(self, other)
        return self

    @expanded
    def __mul__(self, times: Any) -> Any:
        if not hasattr(type(times), "__index__") or hasattr(times, "strides_"):
            return NotImplemented
        times = max(narrow(times), 0)
        made = blank(size := self.size_ * times, size)
        for turn in range(times if size else 0):
            copy_items(made.items_, turn * self.size_, self, 0, self.size_, 1)
        return made

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> Any:
        if hasattr(times, "strides_"):
            return NotImplemented  # as for `+=`
        self[:] = self * times
        return self

    @expanded
    def sort(self, *, key: Callable[[Any], Any] | None = None, reverse: Any = False) -> None:
        buffer, size, room = self.items_, self.size_, self.room_
        if key is None and are_ordered(buffer, size):
            sort_items(buffer, size, None, reverse)
            return
        # To the user's code that it calls, the list looks empty. An item that is added then is an error.
        self.size_ = self.room_ = 0
        try:
            sort_items(buffer, size, key, reverse)
        except BaseException:
            hand_over()
            raise
        if self.room_:
            hand_over()
        self.size_, self.room_ = size, room


@wrapping
def _append_sequence(target: Any, items: Any) -> None:
    size, count = target.size_, len(items)
    make_room(target, size + count)
    copy_items(target.items_, size, items, 0, count, 1)
    target.size_ = size + count


def _append_each(target: Any, items: Any) -> None:
    for item in items:
        target.push_(item)


@wrapping
def _set_slice(target: Any, key: Any, values: Any) -> None:
    size, given = target.size_, len(values)
    start, count, step = span(key, size)
    if given != count:
        if step != 1:
            raise ValueError
        make_room(target, size + given - count)
        move_items(target.items_, start + given, target.items_, start + count, size - start - count)
        target.size_ = size + given - count
    for at in range(given):
        target.items_[start + at * step] = item_at(values, at)
