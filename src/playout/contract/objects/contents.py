"""Whether many containers still hold the very objects that they did, found without a loop in Python."""

import operator
from collections.abc import Sequence
from itertools import chain
from typing import Any

PLAIN_CONTAINERS = (list, dict, set)


class Contents:
    """A game's tables may have thousands of containers, and every search has to look at them all."""

    def __init__(self) -> None:
        self._containers: list[Any] = []
        self._dicts: list[dict[Any, Any]] = []
        self._lengths: list[int] = []
        self._items: list[Any] = []
        self._values: list[Any] = []

    def add(self, container: Any, items: Sequence[Any]) -> None:
        """It is one of the `PLAIN_CONTAINERS`. A dict's `items` are its keys and then its values."""
        length = len(items) // 2 if type(container) is dict else len(items)
        self._containers.append(container)
        self._lengths.append(length)
        self._items += items[:length]
        if type(container) is dict:
            self._dicts.append(container)
            self._values += items[length:]

    def are_kept(self) -> bool:
        return (
            [*map(len, self._containers)] == self._lengths
            and all(map(operator.is_, chain.from_iterable(self._containers), self._items))
            and all(map(operator.is_, chain.from_iterable(map(dict.values, self._dicts)), self._values))
        )
