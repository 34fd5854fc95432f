"""A library's arguments that cannot leave native code as they are: generators, and views of containers."""

import collections
import functools
import operator
import types
from collections.abc import Callable, Generator
from typing import Any

from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.runtime import dicts

_VIEWS: dict[Any, str] = {dicts.Keys: "keys", dicts.Values: "values", dicts.Items: "items"}
Rebuild = Callable[[Any], Any]


def substitute(w: Writer, function: Any, arguments: list[Value]) -> tuple[Any, list[Value]]:
    """Arguments that can leave, and a function that makes Python's own objects of them for the call."""
    rebuilds: dict[int, Rebuild] = {}
    arguments = [*arguments]
    for place, one in enumerate(arguments):
        cls = one.kind.python
        if cls is types.GeneratorType:
            arguments[place] = w.call(list, one)
            rebuilds[place] = _generator if one.kind.tag.is_users else iter
        elif cls in _VIEWS:
            arguments[place], rebuilds[place] = w.items(one)[0], functools.partial(_view, _VIEWS[cls])
        elif getattr(cls, "__module__", "").endswith("arrays.flat"):
            arguments[place], rebuilds[place] = w.items(one)[0], operator.attrgetter("flat")
    return functools.partial(_call, function, rebuilds) if rebuilds else function, arguments


def _generator(items: list[Any]) -> Generator[Any]:
    yield from items


def _view(name: str, table: dict[Any, Any]) -> Any:
    base = collections.OrderedDict if isinstance(table, collections.OrderedDict) else dict
    return getattr(base, name)(table)


def _call(function: Any, rebuilds: dict[int, Rebuild], /, *given: Any, **keywords: Any) -> Any:
    arguments = [rebuilds[place](one) if place in rebuilds else one for place, one in enumerate(given)]
    result = function(*arguments, **keywords)
    for place, rebuild in rebuilds.items():
        if rebuild in (iter, _generator) and any(True for _ in arguments[place]):
            raise LookupError("native code has taken items that the library did not")  # so it hands over
    return result
