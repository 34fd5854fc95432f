"""`copy` and `Game.copy`."""

import copy
import functools
import types
from typing import Any

from playout.compiler.runtime.dict_tables import DELETED
from playout.compiler.runtime.primitives import (
    Keywords,
    buffer_like,
    by_member,
    changing,
    clone,
    expanded,
    from_word,
    hand_over,
    holds_references,
    is_fixed,
    is_flat,
    is_object,
    map_fields,
    move_items,
    replaces,
    split,
    static,
    word_of,
)
from playout.compiler.runtime.sequences import GROWING
from playout.compiler.runtime.visits import Visits
from playout.contract.game import Game
from playout.contract.values import name_code
from playout.native.structs import ints_at

_HOOKS = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__copy__", "__deepcopy__")


def _has_hook(cls: type, ignored: str) -> bool:
    """Whether the class customises copying or pickling with any method but the `ignored` one."""
    own = (vars(base).get(name) for base in cls.__mro__ for name in _HOOKS if name != ignored)
    modules = (
        str(member.__globals__.get("__name__")) for member in own if isinstance(member, types.FunctionType)
    )
    return any(module not in ("dataclasses", "collections") for module in modules)


@expanded
def _detach_items(twin: Any, room: int) -> None:
    """Give a clone a buffer of its own, in place of the one that it shares with the original."""
    items = twin.items_
    twin.items_ = buffer_like(items, room)
    move_items(twin.items_, 0, items, 0, twin.size_)


@replaces(copy.copy)
@by_member
def _copy(value: Any) -> Any:
    if hasattr(type(value), "__copy__") and (is_object(value) or hasattr(value, "strides_")):
        return value.__copy__()
    if not is_object(value) or value is None or isinstance(value, frozenset):
        return value
    if type(value) is list or type(value) is dict or type(value) is set:
        return value.copy()
    if static(_has_hook, type(value), "__deepcopy__") or isinstance(value, (set, types.GeneratorType)):
        hand_over("copying this object")
    twin = clone(value)
    if isinstance(value, dict):
        twin.detach_()
    elif isinstance(value, GROWING):
        _detach_items(twin, twin.room_)
    return twin


@replaces(copy.deepcopy)
@expanded
def _deepcopy(x: Any, memo: Any = None) -> Any:
    if is_flat(x) and not static(_has_hook, type(x), "__copy__"):
        return clone(x, True)
    if memo is not None and not isinstance(memo, Memo):
        hand_over("deepcopy with a memo of your own")
    return _deep(changing(x), Memo() if memo is None else memo)


@replaces(Game.copy)
@expanded
def _copy_game(self: Any) -> Any:
    if is_flat(self):
        return clone(self, True)
    memo = Memo()
    ints_at(memo.entry(word_of(self)))[0] = word_of(twin := clone(self))
    return map_fields(_deep, twin, memo)


class Memo(Visits):
    """The copies made so far. A class's `__deepcopy__` is given it, and may set `memo[id(self)]`."""

    def __init__(self) -> None:
        Visits.__init__(self)
        # The address, the `id` and the class of the object whose `__deepcopy__` is running.
        self.current_, self.current_id_, self.current_class_ = changing(0), changing(0), changing(0)

    def __setitem__(self, identity: int, twin: Any) -> None:
        if not is_object(twin):
            hand_over("this use of deepcopy's memo")
        if identity != self.current_id_ or split(_class_code, twin) != self.current_class_:
            hand_over()
        ints_at(self.entry(self.current_))[0] = word_of(twin)


@expanded
def _class_code(value: Any) -> int:
    return static(name_code, type(value))  # type: ignore[no-any-return]


@by_member
def _deep(value: Any, memo: Memo) -> Any:
    if not holds_references(value) or isinstance(value, types.FunctionType):
        return value
    if hasattr(value, "strides_"):
        # Two arrays on one buffer may be the same array, or a view. Only Python can tell which.
        if ints_at(entry := memo.entry(word_of(value.data_)))[0]:
            hand_over()
        ints_at(entry)[0] = 1
        return value.__copy__()
    if is_fixed(value) or isinstance(value, (types.MethodType, functools.partial, Keywords)):
        return map_fields(_deep, value, memo)
    if isinstance(value, tuple):
        return _deep_tuple(value, memo) if holds_references(value.items_) else value  # type: ignore[attr-defined]
    if not is_object(value) or isinstance(value, types.GeneratorType):
        hand_over("copying this object")
    if known := ints_at(entry := memo.entry(word_of(value)))[0]:
        return from_word(value, known)
    if static(_has_hook, type(value), "__copy__"):
        return _deep_by_hook(value, memo)
    ints_at(entry)[0] = word_of(twin := clone(value))
    if isinstance(value, dict):
        _deepen_dict(twin, memo)
    elif isinstance(value, (set, frozenset)):
        twin.detach_()
        for item in value:
            twin.put_(_deep(item, memo))
    elif isinstance(value, GROWING):
        _detach_items(twin, twin.room_)
        _deepen(twin.items_, twin.size_, memo)
    return map_fields(_deep, twin, memo)


@expanded
def _deep_by_hook(value: Any, memo: Memo) -> Any:
    if not hasattr(type(value), "__deepcopy__"):
        hand_over("copying an object that has its own way to be pickled")
    outer = memo.current_, memo.current_id_, memo.current_class_
    memo.current_, memo.current_id_, memo.current_class_ = word_of(value), id(value), _class_code(value)
    twin = value.__deepcopy__(memo)
    memo.current_, memo.current_id_, memo.current_class_ = outer
    if type(twin) is not type(value):
        hand_over("a __deepcopy__ that returns another class")
    ints_at(memo.entry(word_of(value)))[0] = word_of(twin)
    return twin


@expanded
def _deepen(buffer: Any, count: int, memo: Memo) -> None:
    if holds_references(buffer):
        for at in range(count):
            buffer[at] = _deep(buffer[at], memo)


def _deep_tuple(value: Any, memo: Memo) -> Any:
    _detach_items(twin := clone(value), twin.size_)
    _deepen(twin.items_, twin.size_, memo)
    return twin


def _deepen_dict(twin: Any, memo: Memo) -> None:
    twin.detach_()
    for at in range(twin.used_):
        if twin.hashes_[at] != DELETED:
            twin.values_[at], twin.keys_[at] = _deep(twin.values_[at], memo), _deep(twin.keys_[at], memo)
    if holds_references(twin.keys_):
        twin.relink_()
