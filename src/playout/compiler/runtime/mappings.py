"""`defaultdict`, `Counter`, `OrderedDict` and `SimpleNamespace`."""

import collections
import operator
import types
from collections.abc import Iterator, Mapping
from typing import Any

from playout.compiler.runtime.caches import fills
from playout.compiler.runtime.dict_tables import DELETED, append, code_of, delete, find, locate
from playout.compiler.runtime.dicts import Dict, copy_entries, put_each
from playout.compiler.runtime.primitives import (
    MISSING,
    expanded,
    implements,
    names_of,
)
from playout.compiler.runtime.sequences import same


@expanded
def _filled(made: Any, source: Any) -> Any:
    Dict.update(made, source)
    return made


@implements(collections.defaultdict)
class DefaultDict:
    @expanded
    def __init__(self: Any, factory: Any = None, /, *source: Any, **more: Any) -> None:
        if factory is not None and not callable(factory):
            raise TypeError
        self.default_factory = factory
        Dict.update(self, *source, **more)

    def __missing__(self: Any, key: Any) -> Any:
        if (factory := self.default_factory) is None:
            raise KeyError
        fills(self)[key] = value = factory()
        return value

    @expanded
    def copy(self: Any) -> Any:
        return type(self)(self.default_factory, self)

    __copy__ = copy

    @expanded
    def __or__(self: Any, other: Any) -> Any:
        return _filled(DefaultDict.copy(self), other) if isinstance(other, dict) else NotImplemented

    @expanded
    def __ror__(self: Any, other: Any) -> Any:
        return (
            _filled(type(self)(self.default_factory, other), self)
            if isinstance(other, dict)
            else NotImplemented
        )


def _count_each(counts: Any, items: Any, step: int) -> None:
    for key in items:
        if type(counts) is not collections.Counter:
            counts[key] = counts.get(key, 0) + step
        else:
            _count(counts, key, step)


@expanded
def _count(counts: Any, key: Any, step: int) -> None:
    if (at := find(counts, key, code := code_of(key))) < 0:
        append(counts, key, code, step)
    else:
        counts.values_[at] += step


def _add_counts(counts: Any, other: Any) -> None:
    for key, count in other.items():
        counts[key] = count + counts.get(key, 0)


def _subtract_counts(counts: Any, other: Any) -> None:
    for key, count in other.items():
        counts[key] = counts.get(key, 0) - count


def _keep_positive(counts: Any) -> Any:
    for at in range(counts.used_):
        if counts.hashes_[at] != DELETED and not counts.values_[at] > 0:
            delete(counts, at)
    return counts


def _count_of(pair: Any) -> Any:
    return pair[1]


@expanded
def _plain_copy(counts: Any) -> Any:
    made: Any = collections.Counter()
    copy_entries(made, counts)
    return made


@implements(collections.Counter)
class Counter:
    @expanded
    def __init__(self: Any, source: Any = None, /, **more: Any) -> None:
        self.update(source, **more)

    @expanded
    def __missing__(self, key: Any) -> int:
        return 0

    def __delitem__(self, key: Any) -> None:
        if (at := locate(self, key)) >= 0:
            delete(self, at)

    @expanded
    def update(self: Any, source: Any = None, /, **more: Any) -> None:
        if not isinstance(source, Mapping):
            if source is not None:
                _count_each(self, source, 1)
        elif self:
            _add_counts(self, source)
        else:
            Dict.update(self, source)
        if more:
            _add_counts(self, more)

    @expanded
    def subtract(self, source: Any = None, /, **more: Any) -> None:
        if isinstance(source, Mapping):
            _subtract_counts(self, source)
        elif source is not None:
            _count_each(self, source, -1)
        if more:
            _subtract_counts(self, more)

    def total(self: Any) -> Any:
        return sum(self.values())

    @expanded
    def most_common(self: Any, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=_count_of, reverse=True)
        if n is not None:
            del ranked[max(n, 0) :]
        return ranked

    @expanded
    def elements(self: Any) -> Iterator[Any]:
        return (key for key, count in self.items() for _ in range(count))

    @expanded
    def copy(self: Any) -> Any:
        return _plain_copy(self) if type(self) is collections.Counter else type(self)(self)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return NotImplemented
        return all(self[key] == other[key] for key in self) and all(self[key] == other[key] for key in other)

    def __le__(self: Any, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in self) and all(self[key] <= other[key] for key in other)

    def __lt__(self: Any, other: Any) -> Any:
        return self <= other and self != other if isinstance(other, collections.Counter) else NotImplemented

    def __ge__(self: Any, other: Any) -> Any:
        return Counter.__le__(other, self) if isinstance(other, collections.Counter) else NotImplemented

    def __gt__(self: Any, other: Any) -> Any:
        return Counter.__lt__(other, self) if isinstance(other, collections.Counter) else NotImplemented

    def __iadd__(self: Any, other: Any) -> Any:
        _add_counts(self, other)
        return _keep_positive(self)

    def __isub__(self: Any, other: Any) -> Any:
        _subtract_counts(self, other)
        return _keep_positive(self)

    def __ior__(self: Any, other: Any) -> Any:
        for key, count in other.items():
            if count > self[key]:
                self[key] = count
        return _keep_positive(self)

    def __iand__(self: Any, other: Any) -> Any:
        for key, count in self.items():
            if other[key] < count:
                self[key] = other[key]
        return _keep_positive(self)

    @expanded
    def __add__(self, other: Any) -> Any:
        is_kin = isinstance(other, collections.Counter)
        return Counter.__iadd__(_plain_copy(self), other) if is_kin else NotImplemented

    @expanded
    def __sub__(self, other: Any) -> Any:
        is_kin = isinstance(other, collections.Counter)
        return Counter.__isub__(_plain_copy(self), other) if is_kin else NotImplemented

    @expanded
    def __or__(self, other: Any) -> Any:
        is_kin = isinstance(other, collections.Counter)
        return Counter.__ior__(_plain_copy(self), other) if is_kin else NotImplemented

    @expanded
    def __and__(self: Any, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return NotImplemented
        made = _plain_copy(self)
        for key, count in self.items():
            made[key] = min(other[key], count)
        return _keep_positive(made)

    @expanded
    def __ror__(self, other: Any) -> Any:
        return _filled(dict(other), self) if isinstance(other, dict) else NotImplemented

    @expanded
    def __pos__(self) -> Any:
        return _keep_positive(_plain_copy(self))

    @expanded
    def __neg__(self) -> Any:
        return Counter.__isub__(collections.Counter(), self)


@implements(collections.OrderedDict)
class OrderedDict(Dict):
    """Unlike a dict's, its methods go through a subclass's `__setitem__`."""

    @expanded
    def update(self, source: Any = MISSING, /, **more: Any) -> None:
        if source is not MISSING:
            put_each(operator.setitem, self, source)
        if more:
            put_each(operator.setitem, self, more)

    __init__ = update

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key in self:
            return self[key]
        fills(self)[key] = default
        return default

    @expanded
    def __ior__(self, other: Any) -> Any:
        OrderedDict.update(self, other)
        return self

    def move_to_end(self: Any, key: Any, last: Any = True) -> None:
        if (at := locate(self, key)) < 0:
            raise KeyError
        key, code, value = self.keys_[at], self.hashes_[at], self.values_[at]
        if last:
            if at != self.used_ - 1:
                delete(self, at)
                append(self, key, code, value)
            return
        delete(self, at)
        others = Dict.copy(self)
        Dict.clear(self)
        append(self, key, code, value)
        copy_entries(self, others)

    def popitem(self: Any, last: Any = True) -> Any:
        if last or not self.size_:
            return Dict.popitem(self)
        delete(self, at := self.start_()[0])
        return self.keys_[at], self.values_[at]

    @expanded
    def copy(self: Any) -> Any:
        return type(self)(self)

    def __eq__(self: Any, other: Any) -> Any:
        is_equal = Dict.__eq__(self, other)
        if not isinstance(other, collections.OrderedDict):
            return is_equal
        return is_equal and all(same(one, two) for one, two in zip(self, other, strict=False))

    @expanded
    def __ror__(self: Any, other: Any) -> Any:
        return _filled(type(self)(other), self) if isinstance(other, dict) else NotImplemented


@implements(types.SimpleNamespace)
class Namespace:
    @expanded
    def __init__(self, /, **values: Any) -> None:
        _set_each(self, values, names_of(values))

    @expanded
    def __eq__(self, other: Any) -> Any:
        return vars(self) == vars(other) if isinstance(other, types.SimpleNamespace) else NotImplemented


@expanded
def _set_each(target: Any, values: Any, names: Any) -> None:
    if names:
        object.__setattr__(target, names[0], getattr(values, names[0]))
        _set_each(target, values, names[1:])
