"""`product`, `permutations` and `combinations`. A short constant length gives fixed tuples."""

import itertools
from collections.abc import Iterator
from typing import Any

from playout.compiler.runtime.primitives import (
    Fixed,
    as_tuple,
    expanded,
    is_constant,
    is_fixed,
    item_at,
    map_fields,
    narrow,
    new_buffer,
    replaces,
)
from playout.compiler.runtime.timsort import reverse_between
from playout.native.primitives import wrapping

_LONGEST_FIXED = 8


@expanded
def _pool(items: Any, _: None = None) -> Any:
    """A snapshot of the items, which can be indexed."""
    return items if type(items) is range or type(items) is str else tuple(items)


@expanded
def _length(given: Any) -> int:
    if (count := narrow(given)) < 0:
        raise ValueError
    return count


@expanded
def _fixed_pick(pool: Any, places: Any, count: int) -> Any:
    return as_tuple(tuple, _fixed_pick(pool, places, count - 1), (pool[places[count - 1]],)) if count else ()


@expanded
def _pick(pool: Any, places: Any, count: int) -> Any:
    """The tuple of the pool's items at the first `count` places."""
    if is_constant(count) and count <= _LONGEST_FIXED:
        return _fixed_pick(pool, places, count)
    return tuple([pool[places[at]] for at in range(count)])


@expanded
@wrapping
def _places(count: int, step: int) -> Any:
    places = new_buffer(count)
    for at in range(count):
        places[at] = at * step
    return places


@replaces(itertools.combinations)
@expanded
def _combinations(iterable: Any, r: Any) -> Any:
    return _ascending(_pool(iterable), _length(r), 1)


@replaces(itertools.combinations_with_replacement)
@expanded
def _combinations_with_replacement(iterable: Any, r: Any) -> Any:
    return _ascending(_pool(iterable), _length(r), 0)


@wrapping
def _ascending(pool: Any, count: Fixed, gap: Fixed) -> Iterator[Any]:
    """Yield each choice of `count` items whose indices are at least `gap` apart, in ascending order."""
    highest = len(pool) - 1 - gap * (count - 1)  # for the first place
    if count and highest < 0:
        return
    places = _places(count, gap)
    while True:
        yield _pick(pool, places, count)
        at = count - 1
        while at >= 0 and places[at] == highest + gap * at:
            at -= 1
        if at < 0:
            return
        places[at] += 1
        for later in range(at + 1, count):
            places[later] = places[later - 1] + gap


@replaces(itertools.permutations)
@expanded
def _permutations(iterable: Any, r: Any = None) -> Any:
    pool = _pool(iterable)
    return _arranged(pool, len(pool) if r is None else _length(r))


@wrapping
def _arranged(pool: Any, count: Fixed) -> Iterator[Any]:
    if count > len(pool):
        return
    places = _places(len(pool), 1)
    while True:
        yield _pick(pool, places, count)
        # Put the unused places in descending order, so that the next permutation changes a used one.
        reverse_between(places, count, len(pool) - 1)
        if not _next_order(places, len(pool)):
            return


@wrapping
def _next_order(places: Any, size: int) -> bool:
    """Step to the next permutation in lexical order. False means that this was the last."""
    at, larger = size - 2, size - 1
    while at >= 0 and places[at] > places[at + 1]:
        at -= 1
    if at < 0:
        return False
    while places[larger] < places[at]:
        larger -= 1
    places[at], places[larger] = places[larger], places[at]
    reverse_between(places, at + 1, size - 1)
    return True


@replaces(itertools.product)
@expanded
def _product(*sources: Any, repeat: Any = 1) -> Any:
    if is_fixed(sources) and is_constant(repeat) and 0 < len(sources) * repeat <= _LONGEST_FIXED:
        pools = _repeated(map_fields(_pool, sources, None), repeat)
        return _pairs(pools[0], pools[1]) if len(pools) == 2 else _rows(pools)
    times = _length(repeat)
    return _rows([_pool(source) for source in sources if times] * times)


@expanded
def _repeated(pools: Any, times: int) -> Any:
    return as_tuple(tuple, pools, _repeated(pools, times - 1)) if times else ()


def _pairs(first: Any, second: Any) -> Iterator[Any]:
    for one in first:
        for other in second:
            yield one, other


@expanded
def _fixed_row(pools: Any, places: Any, at: int) -> Any:
    return (
        as_tuple(tuple, (pools[at][places[at]],), _fixed_row(pools, places, at + 1))
        if at < len(pools)
        else ()
    )


@wrapping
def _rows(pools: Any) -> Iterator[Any]:
    """Yield each tuple with one item from every pool. The last place changes fastest."""
    if not all(pools):
        return
    places = _places(len(pools), 0)
    while True:
        if is_fixed(pools):
            yield _fixed_row(pools, places, 0)
        else:
            yield tuple([pools[at][places[at]] for at in range(len(pools))])
        at = len(pools) - 1
        while at >= 0 and places[at] == len(item_at(pools, at)) - 1:
            places[at], at = 0, at - 1
        if at < 0:
            return
        places[at] += 1
