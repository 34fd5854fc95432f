"""Shared lists, dicts and caches that gain objects as a game goes on. What they gain is shared too."""

import contextlib
import gc
import itertools
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from typing import Any

from playout.contract.objects.anatomy import ATOMS, anatomy_of
from playout.contract.objects.walking import Visit, walk


class Registries:
    def __init__(self, shared: Container[int], take: Callable[[list[Any], str], None]) -> None:
        """`take` is given the objects that are to be shared, and what to call them."""
        self._shared, self._take = shared, take
        self._containers: list[Any] = []
        self._sizes: list[int] = []
        self._caches: dict[Any, int] = {}  # a cached function's misses so far

    def consider(self, visit: Visit) -> None:
        if issubclass(type(visit.value), dict | list) and _may_register(visit):
            self._containers.append(visit.value)
            self._sizes.append(len(visit.value))

    def add_cache(self, cached: Any, name: str) -> None:
        self._caches[cached] = cached.cache_info().misses
        self._take_plain(entries_of_cache(cached), name)

    def entries(self) -> int:
        return sum(map(len, self._containers))

    def have_grown(self) -> bool:
        return [*map(len, self._containers)] != self._sizes or any(
            cached.cache_info().misses != seen for cached, seen in self._caches.items()
        )

    def take_growth(self) -> None:
        for at, (registry, size) in enumerate(zip(self._containers, self._sizes, strict=True)):
            self._sizes[at] = len(registry)
            if (count := self._sizes[at] - size) > 0:
                self._take_plain(_latest_entries(registry, count), "a registry's item")
        for cached, seen in self._caches.items():
            self._caches[cached] = misses = cached.cache_info().misses
            if misses != seen:
                entries = entries_of_cache(cached, None if misses < seen else misses - seen)
                self._take_plain(entries, f"{cached.__name__}(...)")

    def _take_plain(self, entries: Iterable[tuple[Any, Any]], name: str) -> None:
        """Take the values whose keys hold none of a position's objects. Others may be that position's too."""

        def is_plain(visit: Visit) -> bool:
            return visit.anatomy.blank is None or (visit.holder is None and isinstance(visit.value, list))

        values = [
            value
            for key, value in entries
            if type(value) not in ATOMS and all(map(is_plain, walk(key, self._shared)))
        ]
        self._take(values, name)


def _may_register(visit: Visit) -> bool:
    """Whether it is empty, or holds objects that have an identity. A table of numbers is no registry."""
    values = visit.value.values() if isinstance(visit.value, dict) else visit.parts
    return (
        not values
        or isinstance(visit.value, defaultdict)
        or any(anatomy_of(kind).base is object and anatomy_of(kind).blank for kind in {*map(type, values)})
    )


def _latest_entries(registry: Any, count: int | None) -> list[tuple[Any, Any]]:
    while True:
        with contextlib.suppress(RuntimeError):  # another thread has just added one
            entries = (
                reversed(registry.items()) if isinstance(registry, dict) else enumerate(reversed(registry))
            )
            return [*itertools.islice(entries, count)]


def entries_of_cache(cached: Any, latest: int | None = None) -> list[tuple[Any, Any]]:
    """The keys and results of an `lru_cache`, which shows them only to the garbage collector."""
    held = gc.get_referents(cached)
    table = next((one for one in reversed(held) if type(one) is dict and one is not vars(cached)), {})
    entries = _latest_entries(table, latest)
    if cached.cache_info().maxsize is None:
        return entries
    # With a bound, each key is listed just before its result.
    results: dict[int, Any] = {}
    for key, result in itertools.pairwise(held):
        if type(result) not in ATOMS and not isinstance(result, type):
            results[id(key)] = result
    return [(key, results.get(id(key))) for key, _ in entries]
