"""`functools.cache` and `lru_cache`. A module's function has a cache in each thread; see `caches.py`."""

import functools
from typing import Any, NamedTuple

from playout.compiler.runtime.caches import compute, may_change, only_answer, require_no_twin, threads_own
from playout.compiler.runtime.dict_tables import code_of, find, locate, store
from playout.compiler.runtime.primitives import (
    Fixed,
    context,
    expanded,
    group,
    hand_over,
    implements,
    map_fields,
    names_of,
    replaces,
    split,
    static,
    values_of,
)
from playout.native.primitives import wrapping

_DEFAULT_SIZE = 128


class Shelf(NamedTuple):
    """One function's entries. Under a limit each has a number, from 1, and they form a ring with 0."""

    entries: Any  # by key: the number, and the result
    keys: Any  # by number, less 1
    older: Any  # for each number, the one that was used before it. That of 0 is the newest
    newer: Any


@expanded
def _new_shelf(_: Any = None) -> Shelf:
    return Shelf({}, [], [0], [0])


@expanded
def _clear(shelf: Shelf) -> None:
    shelf.entries.clear()
    shelf.keys.clear()
    del shelf.older[1:], shelf.newer[1:]
    shelf.older[0] = shelf.newer[0] = 0


@wrapping
def _make_newest(older: Any, newer: Any, number: int) -> None:
    newer[older[number]], older[newer[number]] = newer[number], older[number]
    older[number], newer[number] = older[0], 0
    newer[older[0]] = older[0] = number


@expanded
def _add(shelf: Shelf, key: Any, result: Any, limit: int) -> None:
    if (number := len(shelf.older)) <= limit:
        shelf.keys.append(key)
        shelf.older.append(number)
        shelf.newer.append(number)
    else:
        number = shelf.newer[0]
        if locate(shelf.entries, oldest := shelf.keys[number - 1]) < 0:
            hand_over()  # the key has changed since it was stored
        del shelf.entries[oldest]
        shelf.keys[number - 1] = key
    _make_newest(shelf.older, shelf.newer, number)
    store(shelf.entries, key, (number, result))


@expanded
def _class_of(value: Any, _: None) -> Any:
    return type(value)


@expanded
def _key(arguments: Any, keywords: Any, typed: Any) -> Any:
    """Keys are equal where Python's are, which keeps a lone int apart from an equal float or bool."""
    if not keywords and not typed:
        return arguments, len(arguments) == 1 and type(arguments[0]) is int
    given = (*arguments, *values_of(keywords))
    return given, names_of(keywords), map_fields(_class_of, given, None) if typed else ()


@expanded
def _look_up(cached: Any, key: Any, arguments: Any, keywords: Any) -> Any:
    shelf, limit = cached.shelf_(), cached.limit_()
    if limit is not None and limit <= 0:
        return cached.compute_(arguments, keywords)
    if (at := find(shelf.entries, key, code_of(key))) >= 0:
        number, result = shelf.entries.values_[at]
        if limit is not None:
            _make_newest(shelf.older, shelf.newer, number)
        return result
    result = cached.compute_(arguments, keywords)
    if limit is None:
        store(shelf.entries, key, (0, result))
    elif locate(shelf.entries, key) < 0:
        _add(shelf, key, result, limit)
    return result


class _Cached:
    @expanded
    def cache_clear(self: Any) -> None:
        _clear(self.shelf_())

    @expanded
    def cache_info(self) -> Any:
        hand_over("cache_info()")


def _parameter(function: Any, name: str) -> Any:
    return function.cache_parameters()[name]


@expanded
def _threads_own(container: Any, _: None) -> Any:
    return threads_own(container)


def _call_shared(function: Fixed, arguments: Any, keywords: Any) -> Any:
    key = _key(arguments, keywords, static(_parameter, function, "typed"))
    # Each of Python's simulations has new copies of the position's objects, which here keep their addresses.
    return _look_up(function, (key, context().simulations if may_change(key) else 0), arguments, keywords)


def _compute_shared(function: Fixed, arguments: Any, keywords: Any) -> Any:
    return compute(function, *arguments, **keywords)


@implements(functools._lru_cache_wrapper)
class SharedFunction(_Cached):
    """One that Python has made."""

    @expanded
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if not arguments and not keywords and self.limit_() != 0:
            return only_answer(self)
        return _call_shared(self, arguments, keywords)

    @expanded
    def shelf_(self) -> Any:
        return map_fields(_threads_own, static(_new_shelf, self), None)

    @expanded
    def limit_(self) -> Any:
        return static(_parameter, self, "maxsize")

    @expanded
    def compute_(self, arguments: Any, keywords: Any) -> Any:
        require_no_twin(result := _compute_shared(self, arguments, keywords), False)
        return result


class LocalFunction(_Cached):
    """One that compiled code has made."""

    function: Any
    entries_: Shelf
    maxsize_: Any
    typed_: Any

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return _look_up(self, _key(arguments, keywords, self.typed_), arguments, keywords)

    @expanded
    def shelf_(self) -> Any:
        return self.entries_

    @expanded
    def limit_(self) -> Any:
        return self.maxsize_

    @expanded
    def compute_(self, arguments: Any, keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


@expanded
def _wrap(function: Any, maxsize: Any, typed: Any) -> Any:
    return group(LocalFunction, function=function, entries_=_new_shelf(), maxsize_=maxsize, typed_=typed)


@replaces(functools.cache)
@expanded
def _cache(user_function: Any, /) -> Any:
    return _wrap(user_function, None, False)


@replaces(functools.lru_cache)
@expanded
def _lru_cache(maxsize: Any = _DEFAULT_SIZE, typed: Any = False) -> Any:
    return split(_decorator, maxsize, typed)


@expanded
def _decorator(maxsize: Any, typed: Any) -> Any:
    if callable(maxsize):
        return _wrap(maxsize, _DEFAULT_SIZE, typed)
    return lambda function: _wrap(function, maxsize, typed)
