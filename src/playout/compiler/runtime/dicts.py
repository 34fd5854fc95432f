"""Dicts and their views."""

from collections.abc import Iterator
from typing import Any

from playout.compiler.runtime.caches import fills
from playout.compiler.runtime.dict_tables import (
    DELETED,
    SMALLEST,
    append,
    code_of,
    delete,
    find,
    index_size,
    locate,
    make_index,
    next_entry,
    store,
)
from playout.compiler.runtime.primitives import (
    MISSING,
    buffer_like,
    changing,
    expanded,
    group,
    hand_over,
    implements,
    move_items,
    new_buffer,
    static,
)
from playout.compiler.runtime.sequences import same
from playout.native.primitives import wrapping

_FIRST_SLOTS = index_size(SMALLEST)


class View:
    """A view of a dict's keys, values or items."""

    table_: Any

    def entry_(self, at: int) -> Any:
        raise NotImplementedError

    @expanded
    def __len__(self) -> int:
        return self.table_.size_  # type: ignore[no-any-return]

    @expanded
    def start_(self) -> tuple[int, int]:
        table = self.table_
        return next_entry(table.hashes_, 0, table.used_), table.changes_

    @expanded
    def more_(self, cursor: tuple[int, int]) -> bool:
        if cursor[1] != self.table_.changes_:
            hand_over()
        return cursor[0] < self.table_.used_  # type: ignore[no-any-return]

    @expanded
    @wrapping
    def take_(self, cursor: tuple[int, int]) -> tuple[Any, tuple[int, int]]:
        table = self.table_
        return self.entry_(cursor[0]), (next_entry(table.hashes_, cursor[0] + 1, table.used_), cursor[1])

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __reversed__(self) -> Iterator[Any]:
        return _backwards(self, self.table_.used_, self.table_.changes_)


def _backwards(view: Any, at: int, changes: int) -> Iterator[Any]:
    while changes == view.table_.changes_:
        if (at := at - 1) < 0:
            return
        if view.table_.hashes_[at] != DELETED:
            yield view.entry_(at)
    hand_over()


@expanded
def _is_set_like(value: Any) -> bool:
    return isinstance(value, (SetLike, set, frozenset))


class SetLike(View):
    def __eq__(self, other: Any) -> Any:
        if not _is_set_like(other):
            return NotImplemented
        return len(self) == len(other) and all(item in other for item in self)

    def __le__(self, other: Any) -> Any:
        return all(item in other for item in self) if _is_set_like(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return all(item in self for item in other) if _is_set_like(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self <= other if _is_set_like(other) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return len(self) > len(other) and self >= other if _is_set_like(other) else NotImplemented

    def isdisjoint(self, other: Any) -> bool:
        return not any(item in self for item in other)

    def as_set_(self) -> Any:
        return set(self.table_) if isinstance(self, Keys) and type(self.table_) is dict else set(self)

    def __sub__(self, other: Any) -> Any:
        (made := self.as_set_()).difference_update(other)
        return made

    def __or__(self, other: Any) -> Any:
        (made := self.as_set_()).update(other)
        return made

    def __rsub__(self, other: Any) -> Any:
        (made := set(other)).difference_update(self)
        return made

    def __ror__(self, other: Any) -> Any:
        (made := set(other)).update(self)
        return made

    def __and__(self, other: Any) -> Any:
        if type(other) is set and len(self) <= len(other):
            return other.intersection(self)
        if isinstance(other, SetLike) and len(other) > len(self):
            return {item for item in self if item in other}
        return {item for item in other if item in self}

    __rand__ = __and__

    def __xor__(self, other: Any) -> Any:
        (made := self.as_set_()).symmetric_difference_update(other)
        return made


class Keys(SetLike):
    @expanded
    def entry_(self, at: int) -> Any:
        return self.table_.keys_[at]

    @expanded
    def __contains__(self, key: Any) -> bool:
        return locate(self.table_, key) >= 0


class Values(View):
    @expanded
    def entry_(self, at: int) -> Any:
        return self.table_.values_[at]


class Items(SetLike):
    @expanded
    def entry_(self, at: int) -> Any:
        return self.table_.keys_[at], self.table_.values_[at]

    def __contains__(self, pair: Any) -> bool:
        if not isinstance(pair, tuple) or len(pair) != 2:
            return False
        return (at := locate(self.table_, pair[0])) >= 0 and same(self.table_.values_[at], pair[1])


def _keeps_iter(cls: type) -> bool:
    return issubclass(cls, dict) and cls.__iter__ is dict.__iter__


def _update(table: Any, source: Any) -> None:
    if static(_keeps_iter, type(source)):  # then Python asks none of a subclass's methods
        for key, value in Dict.items(source):
            store(table, key, value)
    else:
        put_each(store, table, source)


@expanded
def put_each(put: Any, table: Any, source: Any) -> None:
    if hasattr(source, "keys"):
        for key in source.keys():  # noqa: SIM118
            put(table, key, source[key])
    else:
        for key, value in source:
            put(table, key, value)


@implements(dict)
class Dict(Keys):
    """A dict is its own view of its keys, which gives it `len`, `in` and loops."""

    __hash__ = None  # type: ignore[assignment]
    size_: int
    used_: int  # entries, the deleted ones included
    room_: int
    changes_: int  # how often an entry has come or gone, so that a loop can notice
    keys_: Any
    values_: Any
    hashes_: Any  # for each entry, `code_of` its key, or `DELETED`
    index_: Any  # for each slot, 1 + the place of an entry, or 0

    @property
    @expanded
    def table_(self) -> Any:
        return self

    @expanded
    def blank_(self) -> None:
        self.size_, self.used_, self.room_ = changing(0), changing(0), changing(SMALLEST)
        self.changes_ = changing(0)
        self.keys_, self.values_ = new_buffer(SMALLEST), new_buffer(SMALLEST)
        self.hashes_, self.index_ = new_buffer(SMALLEST), new_buffer(_FIRST_SLOTS)
        for slot in range(_FIRST_SLOTS):
            self.index_[slot] = 0

    @expanded
    def update(self, source: Any = MISSING, /, **more: Any) -> None:
        if source is not MISSING:
            _update(self, source)
        if more:
            for key, value in more.items():
                store(self, key, value)

    __init__ = update

    def relink_(self) -> None:
        """Compute the hashes and the index anew, for keys that have come from Python or have been copied."""
        for at in range(self.used_):
            if self.hashes_[at] != DELETED:
                self.hashes_[at] = code_of(self.keys_[at])
        make_index(self.index_, self.room_, self.hashes_, self.used_)

    def detach_(self) -> None:
        """Give a clone buffers of its own."""
        room, used = self.room_, self.used_
        self.keys_, self.values_ = (
            _copy_buffer(self.keys_, room, used),
            _copy_buffer(self.values_, room, used),
        )
        self.hashes_ = _copy_buffer(self.hashes_, room, used)
        self.index_ = _copy_buffer(self.index_, index_size(room), index_size(room))

    def __getitem__(self, key: Any) -> Any:
        if (at := locate(self, key)) >= 0:
            return self.values_[at]
        if hasattr(type(self), "__missing__"):
            return self.__missing__(key)  # type: ignore[attr-defined]
        raise KeyError

    __setitem__ = store

    def __delitem__(self, key: Any) -> None:
        if (at := locate(self, key)) < 0:
            raise KeyError
        delete(self, at)

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self.values_[at] if (at := locate(self, key)) >= 0 else default

    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if (at := find(self, key, code := code_of(key))) >= 0:
            return self.values_[at]
        append(fills(self), key, code, default)
        return default

    def pop(self, key: Any, default: Any = MISSING, /) -> Any:
        if (at := locate(self, key)) >= 0:
            delete(self, at)
            return self.values_[at]
        if default is MISSING:
            raise KeyError
        return default

    def popitem(self) -> tuple[Any, Any]:
        for at in range(self.used_ - 1, -1, -1):
            if self.hashes_[at] != DELETED:
                delete(self, at)
                return self.keys_[at], self.values_[at]
        raise KeyError

    @wrapping
    def clear(self) -> None:
        self.size_, self.used_, self.changes_ = 0, 0, self.changes_ + 1
        make_index(self.index_, self.room_, self.hashes_, 0)

    @expanded
    def keys(self) -> Any:
        return group(Keys, table_=self)

    @expanded
    def values(self) -> Any:
        return group(Values, table_=self)

    @expanded
    def items(self) -> Any:
        return group(Items, table_=self)

    @expanded
    def copy(self) -> Any:
        made: Any = {}
        copy_entries(made, self)
        return made

    @classmethod
    @expanded
    def fromkeys(cls, keys: Any, value: Any = None, /) -> Any:
        made: Any = cls()
        for key in keys:
            made[key] = value
        return made

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        if self.size_ != other.size_:  # type: ignore[attr-defined]
            return False
        for key, value in Dict.items(self):
            if (at := locate(other, key)) < 0 or not same(value, other.values_[at]):  # type: ignore[attr-defined]
                return False
        return True

    @expanded
    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        (made := self.copy()).update(other)
        return made

    @expanded
    def __ior__(self, other: Any) -> Any:
        Dict.update(self, other)
        return self

    @expanded
    def _refuse(self, other: Any) -> Any:
        return NotImplemented

    # A view of keys has these set operators, but a dict does not.
    __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __sub__ = __rsub__ = __ror__ = __and__ = __rand__ = __xor__ = _refuse


def _copy_buffer(buffer: Any, room: int, used: int) -> Any:
    twin = buffer_like(buffer, room)
    move_items(twin, 0, buffer, 0, used)
    return twin


def copy_entries(target: Any, source: Any) -> None:
    """Copy the source's entries into a dict that has none of their keys."""
    for at in range(source.used_):
        if source.hashes_[at] != DELETED:
            append(target, source.keys_[at], source.hashes_[at], source.values_[at])
