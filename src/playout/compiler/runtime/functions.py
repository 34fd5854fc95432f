"""`functools` and `operator`."""

import functools
import operator
import types
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    as_tuple,
    expanded,
    group,
    hand_over,
    implements,
    is_constant,
    is_fixed,
    names_of,
    replaces,
    split,
    static,
    with_keyword,
)
from playout.compiler.runtime.sequences import same
from playout.contract.objects.code import is_users_module


@replaces(functools.reduce)
def _reduce(function: Callable[[Any, Any], Any], items: Any, total: Any = MISSING, /) -> Any:
    for item in items:
        total = item if total is MISSING else function(total, item)
    if total is MISSING:
        raise TypeError
    return total


@replaces(functools.partial)
@expanded
def _partial(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return group(functools.partial, func=function, args=arguments, keywords=keywords)


@implements(functools.partial)
class Partial:
    @expanded
    def __call__(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return split(_call_partial, self.keywords, self.func, self.args, arguments, keywords)


@implements(types.MethodType)
class BoundMethod:
    @expanded
    def __eq__(self: Any, other: Any) -> Any:
        if not issubclass(type(other), types.MethodType):
            return NotImplemented
        if not (split(_is_users, self.function) and split(_is_users, other.function)):
            hand_over("comparing a library's methods")  # one of the runtime's may stand for several
        return self.function is other.function and self.__self__ is other.__self__

    @expanded
    def __hash__(self) -> int:
        hand_over("hashing a bound method")


@expanded
def _is_users(function: Any) -> Any:
    return is_constant(function) and static(_is_users_function, function)


def _is_users_function(function: Any) -> bool:
    return type(function) is types.FunctionType and is_users_module(function.__module__)


@expanded
def _call_partial(defaults: Any, function: Any, first: Any, arguments: Any, keywords: Any) -> Any:
    return function(*first, *arguments, **_with_defaults(keywords, defaults, names_of(defaults)))


@expanded
def _with_defaults(keywords: Any, defaults: Any, names: Any) -> Any:
    if not names:
        return keywords
    if names[0] not in names_of(keywords):
        keywords = with_keyword(keywords, names[0], getattr(defaults, names[0]))
    return _with_defaults(keywords, defaults, names[1:])


class Compared:
    """What a key from `cmp_to_key` gives."""

    compare_: Any
    obj: Any

    def __lt__(self, other: Any) -> Any:
        return self.compare_(self.obj, other.obj) < 0

    def __le__(self, other: Any) -> Any:
        return self.compare_(self.obj, other.obj) <= 0

    def __gt__(self, other: Any) -> Any:
        return self.compare_(self.obj, other.obj) > 0

    def __ge__(self, other: Any) -> Any:
        return self.compare_(self.obj, other.obj) >= 0

    def __eq__(self, other: Any) -> Any:
        return self.compare_(self.obj, other.obj) == 0


@replaces(functools.cmp_to_key)
@expanded
def _cmp_to_key(mycmp: Any) -> Any:
    return lambda obj: group(Compared, compare_=mycmp, obj=obj)


# A getter with constant arguments is made while compiling, so they stay known wherever it is passed.


@expanded
def _are_constant(items: Any) -> bool:
    return is_fixed(items) and (not items or (is_constant(items[0]) and _are_constant(items[1:])))


def _arguments_of(getter: Any) -> Any:
    """The arguments that a getter was made with, or None if there were keywords among them."""
    maker, arguments = getter.__reduce__()
    return arguments if maker is type(getter) else None


@replaces(operator.itemgetter)
@expanded
def _itemgetter(first: Any, /, *more: Any) -> Any:
    if is_constant(first) and _are_constant(more):
        return static(operator.itemgetter, first, *more)
    return lambda source: (source[first], *_each(operator.getitem, source, more)) if more else source[first]


@expanded
def _each(get: Callable[[Any, Any], Any], source: Any, keys: Any) -> Any:
    if not is_fixed(keys):
        return tuple(get(source, key) for key in keys)
    return as_tuple(tuple, (get(source, keys[0]),), _each(get, source, keys[1:])) if keys else ()


@implements(operator.itemgetter)
class ItemGetter:
    @expanded
    def __call__(self, source: Any, /) -> Any:
        keys = static(_arguments_of, self)
        return source[keys[0]] if len(keys) == 1 else _each(operator.getitem, source, keys)


@replaces(operator.attrgetter)
@expanded
def _attrgetter(first: Any, /, *more: Any) -> Any:
    if not (is_constant(first) and isinstance(first, str) and _are_constant(more)):
        hand_over("an attribute's name that is not known until the game runs")
    return static(operator.attrgetter, first, *more)


def _first_name(path: str) -> tuple[str, str, str]:
    return path.partition(".")


@expanded
def _follow(source: Any, path: str) -> Any:
    name, dot, rest = static(_first_name, path)
    return _follow(getattr(source, name), rest) if dot else getattr(source, name)


@implements(operator.attrgetter)
class AttributeGetter:
    @expanded
    def __call__(self, source: Any, /) -> Any:
        paths = static(_arguments_of, self)
        return _follow(source, paths[0]) if len(paths) == 1 else _each(_follow, source, paths)


def _caller_of(name: str) -> Any:
    def call(source: Any, arguments: Any, keywords: Any) -> Any:
        return getattr(source, name)(*arguments, **keywords)

    return call


@replaces(operator.methodcaller)
@expanded
def _methodcaller(name: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if not is_constant(name):
        hand_over("a method's name that is not known until the game runs")
    call = static(_caller_of, name)
    return lambda source: call(source, arguments, keywords)


@implements(operator.methodcaller)
class MethodCaller:
    @expanded
    def __call__(self, source: Any, /) -> Any:
        if (given := static(_arguments_of, self)) is None:
            hand_over("a module's methodcaller with keywords")
        return getattr(source, given[0])(*given[1:])


@replaces(operator.call)
@expanded
def _call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return function(*arguments, **keywords)


@replaces(operator.concat)
@expanded
def _concat(left: Any, right: Any, /) -> Any:
    if not hasattr(type(left), "__getitem__") or hasattr(left, "strides_"):
        raise TypeError
    return left + right


@replaces(operator.countOf)
def _count_of(items: Any, wanted: Any, /) -> int:
    return sum(same(item, wanted) for item in items)


@replaces(operator.indexOf)
def _index_of(items: Any, wanted: Any, /) -> int:
    for at, item in enumerate(items):
        if same(item, wanted):
            return at
    raise ValueError
