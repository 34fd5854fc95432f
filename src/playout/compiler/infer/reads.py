"""What the compiler has read of live objects. A later search reuses the code only if none has changed."""

import array
import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from typing import Any

from playout.contract.versions import global_value

MISSING = object()


class Reads:
    def __init__(self) -> None:
        self._seen: dict[tuple[int, str, bool], object] = {}  # it keeps each owner, and so its id
        # Side by side, so that all are checked without a loop in Python: `getter(name, MISSING) is value`.
        self._getters: list[Callable[[str, Any], Any]] = []
        self._names: list[str] = []
        self._values: list[Any] = []
        self._tests: dict[Any, Callable[[], bool]] = {}

    def entry(self, owner: object, mapping: Mapping[str, Any], name: str) -> Any:
        """Look a name up in the namespace of `owner`, or give MISSING."""
        value = global_value(mapping, name, MISSING)
        self._note(owner, mapping.get, name, value, is_entry=True)
        return value

    def attribute(self, owner: object, name: str) -> Any:
        """Get an attribute, or MISSING. It must stay the very same object."""
        value = _ask(owner, name)
        getter = _ask if value is MISSING else getattr
        self._note(owner, functools.partial(getter, owner), name, value, is_entry=False)
        return value

    def _note(self, owner: object, getter: Any, name: str, value: Any, *, is_entry: bool) -> None:
        if (id(owner), name, is_entry) not in self._seen and not is_the_compilers(owner):
            self._seen[id(owner), name, is_entry] = owner
            self._getters.append(getter)
            self._names.append(name)
            self._values.append(value)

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
        now = map(operator.call, self._getters, self._names, itertools.repeat(MISSING))
        try:
            is_unchanged = all(map(operator.is_, now, self._values))
        except ValueError:  # a cell has been emptied
            return False
        return is_unchanged and all(map(operator.call, self._tests.values()))


def is_the_compilers(owner: object) -> bool:
    """Its own classes and objects never change, and each search would pay for looking."""
    module = (owner if isinstance(owner, type) else type(owner)).__module__
    return isinstance(module, str) and module.startswith(("playout.compiler.", "playout.cursors.compiled."))


def _ask(owner: object, name: str, default: Any = MISSING) -> Any:
    try:
        return getattr(owner, name)
    except (AttributeError, ValueError):  # an empty cell raises the latter
        return default


def _listed(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _holds(container: Any, items: list[Any]) -> bool:
    if isinstance(container, array.array):  # its items are new objects each time
        return container.tolist() == items
    now = container if type(container) is list else _listed(container)
    return len(now) == len(items) and all(map(operator.is_, now, items))
