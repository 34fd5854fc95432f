"""Generators, and the built-ins that make or take an iterator. Every iterator here is a generator."""

import types
from collections.abc import Callable, Iterator
from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    as_tuple,
    expanded,
    hand_over,
    implements,
    is_fixed,
    item_at,
    map_fields,
    replaces,
    resume,
    split,
    static,
)
from playout.compiler.runtime.sequences import length, same
from playout.compiler.runtime.syntax import iterator_of, start_loop


@implements(types.GeneratorType)
class Generator:
    item_: Any

    @expanded
    def start_(self) -> None:
        return None

    @expanded
    def more_(self, cursor: None) -> bool:
        return resume(self)

    @expanded
    def take_(self, cursor: None) -> tuple[Any, None]:
        return self.item_, None

    @expanded
    def __iter__(self) -> Any:
        return self

    @expanded
    def __next__(self) -> Any:
        if not resume(self):
            raise StopIteration
        return self.item_


def _going_through(loop: Any) -> Iterator[Any]:
    yield from loop


@replaces(iter)
@expanded
def _iter(source: Any, /, *sentinel: Any) -> Any:
    return _calling(source, *sentinel) if sentinel else split(_iterator, source)


def _calling(function: Callable[[], Any], sentinel: Any) -> Iterator[Any]:
    while True:
        try:
            item = function()
        except StopIteration:
            return
        if same(sentinel, item):
            return
        yield item


@expanded
def _iterator(source: Any) -> Any:
    if isinstance(source, types.GeneratorType):
        return source
    return _going_through(start_loop(source)) if hasattr(type(source), "start_") else iterator_of(source)


@replaces(next)
@expanded
def _next(iterator: Any, default: Any = MISSING, /) -> Any:
    if default is MISSING:
        return iterator.__next__()
    if isinstance(iterator, types.GeneratorType):
        return iterator.item_ if split(resume, iterator) else default  # type: ignore[attr-defined]
    try:
        return iterator.__next__()
    except StopIteration:
        return default


@replaces(enumerate)
@expanded
def _enumerate(iterable: Any, start: Any = 0) -> Any:
    return _numbered(start_loop(iterable), start.__index__())


def _numbered(loop: Any, number: int) -> Iterator[Any]:
    for item in loop:
        yield number, item
        number += 1


@replaces(reversed)
@expanded
def _reversed(items: Any, /) -> Any:
    if isinstance(items, list) and static(_keeps_reversed, type(items)):
        return _list_backwards(items, length(items))
    if hasattr(type(items), "__reversed__"):
        return items.__reversed__()
    if not hasattr(type(items), "__getitem__"):
        hand_over()
    return backwards(items, len(items))


def _keeps_reversed(cls: Any) -> bool:
    return cls.__reversed__ is list.__reversed__


def _list_backwards(items: Any, count: int) -> Iterator[Any]:
    while 0 < count <= length(items):
        count -= 1
        yield item_at(items, count)


def backwards(items: Any, count: int) -> Iterator[Any]:
    while 0 < count <= len(items):
        count -= 1
        yield items[count]


@expanded
def _started(source: Any, _: None) -> Any:
    return start_loop(source)


@expanded
def _step(loop: Any) -> Any:
    """The next item and what is left of the loop, or None."""
    source = loop.source
    if not source.more_(loop.cursor):
        return None
    item, cursor = source.take_(loop.cursor)
    return item, loop.at_(cursor)


@expanded
def _step_all(loops: Any) -> Any:
    """The next item of each loop, and the loops after that step. If one has ended, its index instead."""
    if not loops:
        return (), ()
    first = split(_step, loops[0])
    if first is None:
        return 0
    rest = _step_all(loops[1:])
    if isinstance(rest, int):
        return rest + 1
    return as_tuple(tuple, first[:1], rest[0]), as_tuple(tuple, first[1:], rest[1])


@replaces(zip)
@expanded
def _zip(*sources: Any, strict: Any = False) -> Any:
    if is_fixed(sources):
        return _zip_fixed(map_fields(_started, sources, None), strict)
    return _zip_any([start_loop(source) for source in sources], strict)


def _zip_fixed(loops: Any, strict: Any) -> Iterator[Any]:
    while loops:
        stepped = _step_all(loops)
        if isinstance(stepped, int):
            if strict and (stepped or _has_more(loops[1:])):
                raise ValueError
            return
        items, loops = stepped
        yield items


@expanded
def _has_more(loops: Any) -> bool:
    return bool(loops) and (split(_step, loops[0]) is not None or _has_more(loops[1:]))


def _zip_any(loops: Any, strict: Any) -> Iterator[Any]:
    while loops:
        items = []
        for at in range(len(loops)):
            stepped = split(_step, item_at(loops, at))
            if stepped is None:
                if strict and (at or any(split(_step, loop) is not None for loop in loops[1:])):
                    raise ValueError
                return
            items.append(stepped[0])
            loops[at] = stepped[1]
        yield tuple(items)


# Unlike other generators, these ask their sources again when they are resumed after their end.
ZIPPING = (_zip_fixed.__code__, _zip_any.__code__)


@replaces(map)
@expanded
def _map(function: Callable[..., Any], first: Any, /, *more: Any) -> Any:
    return (
        _starred(function, zip(first, *more, strict=False)) if more else _mapped(function, start_loop(first))
    )


def _mapped(function: Callable[[Any], Any], loop: Any) -> Iterator[Any]:
    for item in loop:
        yield function(item)


def _starred(function: Callable[..., Any], rows: Any) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


@replaces(filter)
@expanded
def _filter(test: Callable[[Any], Any] | None, items: Any, /) -> Any:
    return _filtered(test, start_loop(items))


def _filtered(test: Callable[[Any], Any] | None, loop: Any) -> Iterator[Any]:
    for item in loop:
        if item if test is None else test(item):
            yield item
