"""Notes what a hash was made from, so that checking it later is many times quicker than making it again."""

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

MISSING = object()


class Witnesses:
    def __init__(self) -> None:
        self._entries: list[tuple[Mapping[str, Any], str, Any]] = []
        self._asks: list[Callable[[], Any]] = []
        self._answers: list[Any] = []
        self._tests: list[Callable[[], bool]] = []

    def entry(self, mapping: Mapping[str, Any], name: str) -> Any:
        """Look a name up, or give MISSING."""
        self._entries.append((mapping, name, value := mapping.get(name, MISSING)))
        return value

    def result(self, ask: Callable[[], Any]) -> Any:
        """What `ask` gives, which is to stay the very same object."""
        value = ask()
        self._asks.append(ask)
        self._answers.append(value)
        return value

    def items(self, container: Any) -> None:
        """Of a list, set or dict."""
        for view in (container, *([container.values()] if isinstance(container, dict) else [])):
            self._tests.append(functools.partial(_holds, view, [*view]))

    def array(self, array: Any) -> None:
        kept = array.dtype, array.shape, array.tobytes()
        self._tests.append(lambda: (array.dtype, array.shape, array.tobytes()) == kept)

    def agree(self) -> bool:
        """Whether nothing has changed."""
        for mapping, name, value in self._entries:
            if mapping.get(name, MISSING) is not value:
                return False
        if not all(map(operator.is_, map(operator.call, self._asks), self._answers)):
            return False
        return all(map(operator.call, self._tests))


def _holds(container: Any, items: list[Any]) -> bool:
    return len(container) == len(items) and all(map(operator.is_, container, items))
