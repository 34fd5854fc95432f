"""`itertools`, apart from what is in `combinatorics.py`.

Most are two functions. The first takes the arguments at once, as Python does, and the second is the
generator.
"""

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    as_tuple,
    expanded,
    hand_over,
    is_fixed,
    map_fields,
    narrow,
    replaces,
)
from playout.compiler.runtime.sequences import same
from playout.compiler.runtime.syntax import start_loop


class _Ended:
    """A default for `next` that cannot be mistaken for an item."""


@replaces(itertools.chain)
@expanded
def _chain(*sources: Any) -> Any:
    if is_fixed(sources) and len(sources) == 2:
        return _both(sources[0], sources[1])
    return _flattened(start_loop(sources))


def _both(first: Any, second: Any) -> Iterator[Any]:
    yield from first
    yield from second


@replaces(itertools.chain.from_iterable)
@expanded
def _from_iterable(sources: Any, /) -> Any:
    return _flattened(start_loop(sources))


def _flattened(loop: Any) -> Iterator[Any]:
    for source in loop:
        yield from source


@replaces(itertools.count)
@expanded
def _count(start: Any = 0, step: Any = 1) -> Any:
    if isinstance(start, bool) or not hasattr(type(start), "__floordiv__"):
        hand_over("counting from this")
    return _counting(start, step)


def _counting(start: Any, step: Any) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


@replaces(itertools.repeat)
@expanded
def _repeat(object: Any, times: Any = MISSING) -> Any:
    return _forever(object) if times is MISSING else (object for _ in range(times))


def _forever(item: Any) -> Iterator[Any]:
    while True:
        yield item


@replaces(itertools.cycle)
@expanded
def _cycle(items: Any, /) -> Any:
    return _cycling(start_loop(items))


def _cycling(loop: Any) -> Iterator[Any]:
    seen = []
    for item in loop:
        seen.append(item)
        yield item
    while seen:
        yield from seen


@replaces(itertools.islice)
@expanded
def _islice(items: Any, first: Any, second: Any = MISSING, step: Any = None, /) -> Any:
    start, stop = (None, first) if second is MISSING else (first, second)
    start, step = 0 if start is None else narrow(start), 1 if step is None else narrow(step)
    if start < 0 or step < 1 or (stop is not None and stop < 0):
        raise ValueError
    return _sliced(start_loop(items), start, -1 if stop is None else max(narrow(stop), start), step)


def _sliced(loop: Any, wanted: int, stop: int, step: int) -> Iterator[Any]:
    """It takes no more items than Python's does, since the rest may be used later."""
    if stop == 0:
        return
    at = 0
    for item in loop:
        if at == wanted:
            yield item
            wanted += step
        at += 1  # noqa: SIM113
        if at == stop:
            return


@replaces(itertools.accumulate)
@expanded
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    return _running(start_loop(iterable), operator.add if func is None else func, initial)


def _running(loop: Any, function: Callable[[Any, Any], Any], initial: Any) -> Iterator[Any]:
    total = MISSING if initial is None else initial
    if total is not MISSING:
        yield total
    for item in loop:
        total = item if total is MISSING else function(total, item)
        yield total


@replaces(itertools.pairwise)
@expanded
def _pairwise(items: Any, /) -> Any:
    return _pairs(start_loop(items))


def _pairs(loop: Any) -> Iterator[Any]:
    former = MISSING
    for item in loop:
        if former is not MISSING:
            yield former, item
        former = item


@replaces(itertools.takewhile)
@expanded
def _takewhile(test: Any, items: Any, /) -> Any:
    return _taking(test, start_loop(items))


def _taking(test: Callable[[Any], Any], loop: Any) -> Iterator[Any]:
    for item in loop:
        if not test(item):
            return
        yield item


@replaces(itertools.dropwhile)
@expanded
def _dropwhile(test: Any, items: Any, /) -> Any:
    return _dropping(test, start_loop(items))


def _dropping(test: Callable[[Any], Any], loop: Any) -> Iterator[Any]:
    has_begun = False
    for item in loop:
        if has_begun := has_begun or not test(item):
            yield item


@replaces(itertools.filterfalse)
@expanded
def _filterfalse(test: Any, items: Any, /) -> Any:
    return (item for item in items if not (item if test is None else test(item)))


@replaces(itertools.starmap)
@expanded
def _starmap(function: Any, rows: Any, /) -> Any:
    return (function(*row) for row in rows)


@replaces(itertools.compress)
@expanded
def _compress(data: Any, selectors: Any) -> Any:
    return (item for item, is_chosen in zip(data, selectors, strict=False) if is_chosen)


@replaces(itertools.zip_longest)
@expanded
def _zip_longest(*sources: Any, fillvalue: Any = None) -> Any:
    if is_fixed(sources):
        return _padded(map_fields(_iterator, sources, None), fillvalue)
    return _padded([iter(source) for source in sources], fillvalue)


@expanded
def _iterator(source: Any, _: None) -> Any:
    return iter(source)


@expanded
def _next_row(iterators: Any, filler: Any) -> tuple[Any, bool]:
    """The next item of each iterator or else the filler, and whether any of them had an item."""
    if not iterators:
        return (), False
    item = next(iterators[0], _Ended)
    rest, has_any = _next_row(iterators[1:], filler)
    return as_tuple(tuple, (filler if item is _Ended else item,), rest), has_any or item is not _Ended


def _padded(iterators: Any, filler: Any) -> Iterator[Any]:
    while True:
        if is_fixed(iterators):
            row, has_any = _next_row(iterators, filler)
        else:
            items = [next(iterator, _Ended) for iterator in iterators]
            row = tuple(filler if item is _Ended else item for item in items)
            has_any = any(item is not _Ended for item in items)
        if not has_any:
            return
        yield row


@replaces(itertools.groupby)
@expanded
def _groupby(iterable: Any, key: Any = None) -> Any:
    # The groups share two lists: `ahead` holds the key and item that have been read but not given out, and
    # `turn` holds the number of the current group.
    return _groups(iter(iterable), key, [], [0])


def _read_ahead(iterator: Any, key: Any, ahead: Any) -> bool:
    if not ahead:
        item = next(iterator, _Ended)
        if item is _Ended:
            return False
        ahead.append((item if key is None else key(item), item))
    return True


def _groups(iterator: Any, key: Any, ahead: Any, turn: list[int]) -> Iterator[Any]:
    while _read_ahead(iterator, key, ahead):
        shared = ahead[0][0]
        yield shared, _group(iterator, key, ahead, shared, turn, turn[0])
        turn[0] += 1
        while _read_ahead(iterator, key, ahead) and same(shared, ahead[0][0]):
            ahead.pop()


def _group(iterator: Any, key: Any, ahead: Any, shared: Any, turn: list[int], own: int) -> Iterator[Any]:
    while turn[0] == own and _read_ahead(iterator, key, ahead) and same(shared, ahead[0][0]):
        yield ahead.pop()[1]
