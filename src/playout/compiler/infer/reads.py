"""What the compiler has read of live objects. A later search reuses the code only if none has changed."""

import array
import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

MISSING = object()


class Reads:
    def __init__(self) -> None:
        self._entries: dict[tuple[int, str], tuple[Mapping[str, Any], str, Any]] = {}
        self._attributes: dict[tuple[int, str], tuple[object, str, Any]] = {}
        self._tests: dict[Any, Callable[[], bool]] = {}

    def entry(self, owner: object, mapping: Mapping[str, Any], name: str) -> Any:
        """Look a name up in the namespace of `owner`, or give MISSING."""
        value = mapping.get(name, MISSING)
        if not _is_the_compilers(owner):
            self._entries[id(owner), name] = mapping, name, value
        return value

    def attribute(self, owner: object, name: str) -> Any:
        """Get an attribute, or MISSING. It must stay the very same object."""
        value = _ask(owner, name)
        self._attributes[id(owner), name] = owner, name, value
        return value

    def answer(self, question: Callable[[Any], Any], argument: Any) -> Any:
        """Call a function, which must go on giving an equal answer."""
        given = question(argument)
        self._tests[question, argument] = lambda: question(argument) == given
        return given

    def items(self, container: Any) -> None:
        """Note the items of a list, set, dict or deque, which must stay the same."""
        if id(container) not in self._tests and not isinstance(container, tuple | frozenset):
            self._tests[id(container)] = functools.partial(_holds, container, _listed(container))

    def array(self, array: Any) -> None:
        if id(array) not in self._tests:
            kept = array.dtype, array.shape, array.tobytes()
            self._tests[id(array)] = lambda: (array.dtype, array.shape, array.tobytes()) == kept

    def still_hold(self) -> bool:
        for mapping, name, value in self._entries.values():
            if mapping.get(name, MISSING) is not value:
                return False
        try:
            for owner, name, value in self._attributes.values():
                if getattr(owner, name, MISSING) is not value:
                    return False
        except ValueError:  # a cell is empty
            return False
        return all(map(operator.call, self._tests.values()))


def _is_the_compilers(owner: object) -> bool:
    """Its own classes and objects never change, and each search would pay for looking."""
    return (owner if isinstance(owner, type) else type(owner)).__module__.startswith("playout.compiler.")


def _ask(owner: object, name: str) -> Any:
    try:
        return getattr(owner, name)
    except (AttributeError, ValueError):  # an empty cell raises the latter
        return MISSING


def _listed(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _holds(container: Any, items: list[Any]) -> bool:
    if isinstance(container, array.array):  # its items are new objects each time
        return container.tolist() == items
    now = container if type(container) is list else _listed(container)
    return len(now) == len(items) and all(map(operator.is_, now, items))
