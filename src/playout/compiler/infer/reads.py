"""What the compiler has read of live objects. A later search reuses the code only if none has changed."""

import array
import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.caches import is_blank
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.comparing import same
from playout.contract.objects.contents import PLAIN_CONTAINERS, Contents
from playout.contract.versions import global_value

MISSING = object()
Read = tuple[str, tuple[Any, ...]]  # a method of `Reads`, and its arguments


class Reads:
    """Each method that reads also notes how to tell whether the answer has changed: see `still_hold`."""

    def __init__(self) -> None:
        self.log: list[Read] = []  # so that another process can repeat them
        self._steady: set[tuple[int, str]] = set()
        self._seen: dict[tuple[int, str, bool], tuple[object, int]] = {}  # each owner, and its place below
        # Side by side, so that all are checked without a loop in Python: `getter(name, MISSING) is value`.
        self._getters: list[Callable[[str, Any], Any]] = []
        self._names: list[str] = []
        self._values: list[Any] = []
        self._tests: dict[Any, Callable[[], bool]] = {}
        self._containers: dict[int, tuple[Any, list[Any]]] = {}  # the plain ones, each with its items
        self._contents: Contents | None = None  # of those
        self._filled: dict[int, set[str]] = {}  # the attributes that are caches, by their owners' ids

    def entry(self, owner: Any, name: str) -> Any:
        """Look a name up in a module's dict, or in an object's own. It may give MISSING."""
        mapping = owner if type(owner) is dict else vars(owner)
        value = global_value(mapping, name, MISSING)
        self._note(owner, mapping.get, name, value, is_entry=True)
        return value

    def attribute(self, owner: object, name: str) -> Any:
        """Get an attribute, or MISSING. It must stay the very same object."""
        value = ask(owner, name)
        getter = ask if value is MISSING else getattr
        self._note(owner, functools.partial(getter, owner), name, value, is_entry=False)
        return value

    def steady_attribute(self, owner: object, name: str) -> Any:
        """One that is taken to stay as it is while the process lasts, such as that of a library's class."""
        if (id(owner), name) not in self._steady and not is_the_compilers(owner):
            self._steady.add((id(owner), name))
            self.log.append(("steady_attribute", (owner, name)))
        return getattr(owner, name, MISSING)

    def _note(
        self, owner: object, getter: Callable[[str, Any], Any], name: str, value: Any, *, is_entry: bool
    ) -> None:
        if (id(owner), name, is_entry) not in self._seen and not is_the_compilers(owner):
            self._seen[id(owner), name, is_entry] = owner, len(self._values)
            self.log.append(("entry" if is_entry else "attribute", (owner, name)))
            self._getters.append(getter)
            self._names.append(name)
            self._values.append(value)

    def answer(self, question: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function, which must go on giving an equal answer."""
        given, key = question(*arguments), (question, *arguments)
        if key not in self._tests:
            self.log.append(("answer", key))
        self._tests[key] = lambda: question(*arguments) == given
        return given

    def items(self, container: Any) -> None:
        """Note the items of a list, set, dict or deque, which must stay the same."""
        if id(container) in self._tests or id(container) in self._containers:
            return
        if not isinstance(container, tuple | frozenset):
            self.log.append(("items", (container,)))
        if type(container) in PLAIN_CONTAINERS:
            self._containers[id(container)], self._contents = (container, _listed(container)), None
        elif not isinstance(container, tuple | frozenset):
            self._tests[id(container)] = functools.partial(_holds, container, _listed(container))

    def let_dict_grow(self, table: dict[Any, Any]) -> None:
        """It is a cache, so it may gain entries. A defaultdict may gain only its default."""
        self.log.append(("let_dict_grow", (table,)))
        self._test_instead(table, functools.partial(_has_only_grown, table, dict(table)))

    def let_attribute_be_filled(self, owner: object, name: str) -> None:
        """It is a cache, so it may be set if it is blank now."""
        if not is_blank(attributes(owner).get(name)):
            return
        self.log.append(("let_attribute_be_filled", (owner, name)))
        for is_entry in (False, True):
            if noted := self._seen.get((id(owner), name, is_entry)):
                _, place = noted  # from now on, that test always passes
                self._getters[place], self._values[place] = (lambda _, default: default), MISSING
        if hasattr(owner, "__dict__"):
            self._filled.setdefault(id(owner), set()).add(name)
            steady = {key: one for key, one in vars(owner).items() if key not in self._filled[id(owner)]}
            self._test_instead(
                vars(owner), functools.partial(_holds_but, vars(owner), steady, self._filled[id(owner)])
            )

    def _test_instead(self, container: Any, test: Callable[[], bool]) -> None:
        self._containers.pop(id(container), None)
        self._tests[id(container)], self._contents = test, None

    def array(self, array: Any) -> None:
        if id(array) not in self._tests:
            self.log.append(("array", (array,)))
            kept = array.dtype, array.shape, array.tobytes()
            self._tests[id(array)] = lambda: (array.dtype, array.shape, array.tobytes()) == kept

    def still_hold(self) -> bool:
        now = map(operator.call, self._getters, self._names, itertools.repeat(MISSING))
        try:
            is_unchanged = all(map(operator.is_, now, self._values))
        except ValueError:  # a cell has been emptied
            return False
        if not self._contents:
            self._contents = Contents()
            for container, items in self._containers.values():
                self._contents.add(container, items)
        return is_unchanged and self._contents.are_kept() and all(map(operator.call, self._tests.values()))


def is_the_compilers(owner: object) -> bool:
    """Its own classes and objects never change, and each search would pay for looking."""
    module = (owner if isinstance(owner, type) else type(owner)).__module__
    return isinstance(module, str) and module.startswith(("playout.compiler.", "playout.cursors.compiled."))


def ask(owner: object, name: str, default: Any = MISSING) -> Any:
    try:
        return getattr(owner, name)
    except (AttributeError, ValueError):  # an empty cell raises the latter
        return default


def _listed(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _holds(container: Any, items: list[Any]) -> bool:
    if isinstance(container, array.array):  # its items are new objects each time
        return container.tolist() == items
    now = _listed(container)
    return len(now) == len(items) and all(map(operator.is_, now, items))


def _has_only_grown(table: dict[Any, Any], former: dict[Any, Any]) -> bool:
    if not all(dict.get(table, key, MISSING) is value for key, value in former.items()):
        return False
    factory = getattr(table, "default_factory", None)
    return not factory or all(same(value, factory()) for key, value in table.items() if key not in former)


def _holds_but(own: dict[str, Any], steady: dict[str, Any], filled: set[str]) -> bool:
    return own.keys() - filled == steady.keys() and all(own[name] is steady[name] for name in steady)
