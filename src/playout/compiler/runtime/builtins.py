"""The built-in functions that reduce many items to one, and keyword arguments as a mapping."""

import sys
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    Keywords,
    expanded,
    hand_over,
    implements,
    is_constant,
    is_fixed,
    names_of,
    replaces,
    values_of,
)
from playout.compiler.runtime.sorting import sort_items

_COMPENSATES = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)


@replaces(any)
def _any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def _all(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@replaces(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, (str, bytes, bytearray)):
        hand_over()
    total, lost, is_plain = start, 0.0, True
    for item in items:
        # From 3.12 on, Python keeps what each addition of floats has rounded away.
        if _COMPENSATES and is_plain and type(total) is float:
            if type(item) is float or (_COMPENSATES_INTS and isinstance(item, int)):
                rounded = total + item
                lost += total - rounded + item if abs(total) >= abs(float(item)) else item - rounded + total
                total = rounded
                continue
            if not isinstance(item, int):
                total, lost, is_plain = _corrected(total, lost), 0.0, False
        total = total + item
    return _corrected(total, lost) if _COMPENSATES and type(total) is float else total


@expanded
def _corrected(total: Any, lost: float) -> Any:
    """Add back what rounding has lost, unless that is infinite or NaN."""
    return total + lost if lost and lost - lost == 0 else total


@expanded
def _beats(one: Any, other: Any, largest: bool) -> Any:
    return one > other if largest else one < other


@expanded
def _extreme_of_few(best: Any, rest: Any, largest: bool) -> Any:
    """Unrolled over a fixed tuple, as in `max(a, b)`."""
    if not rest:
        return best
    return _extreme_of_few(rest[0] if _beats(rest[0], best, largest) else best, rest[1:], largest)


@expanded
def _extreme(items: Any, key: Callable[[Any], Any] | None, default: Any, largest: bool) -> Any:
    is_first = True
    for item in items:
        rank = item if key is None else key(item)
        if is_first or _beats(rank, best_rank, largest):  # type: ignore[has-type]  # noqa: F821
            best, best_rank, is_first = item, rank, False  # noqa: F841
    if not is_first:
        return best
    if default is MISSING:
        raise ValueError
    return default


def _least(items: Any, key: Any, default: Any) -> Any:
    return _extreme(items, key, default, False)


def _greatest(items: Any, key: Any, default: Any) -> Any:
    return _extreme(items, key, default, True)


@expanded
def _choose(given: Any, key: Any, default: Any, largest: bool) -> Any:
    search = _greatest if largest else _least
    if len(given) == 1:
        return search(given[0], key, default)
    if not given or default is not MISSING:
        hand_over()
    return (
        _extreme_of_few(given[0], given[1:], largest)
        if is_fixed(given) and key is None
        else search(given, key, default)
    )


@replaces(min)
@expanded
def _min(*given: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _choose(given, key, default, False)


@replaces(max)
@expanded
def _max(*given: Any, key: Any = None, default: Any = MISSING) -> Any:
    return _choose(given, key, default, True)


@replaces(sorted)
@expanded
def _sorted(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    listed: Any = list(items)
    sort_items(listed.items_, listed.size_, key, reverse)
    return listed


@implements(Keywords)
class KeywordArguments:
    """What `**options` holds. It can be read like a dict, and passed on."""

    @expanded
    def names_(self) -> Any:
        return names_of(self)

    @expanded
    def __len__(self) -> int:
        return len(names_of(self))

    @expanded
    def __iter__(self) -> Any:
        return iter(names_of(self))

    @expanded
    def __contains__(self, name: Any) -> bool:
        return name in names_of(self)

    @expanded
    def __getitem__(self, name: Any) -> Any:
        if name not in self:
            raise KeyError
        return getattr(self, name) if is_constant(name) else values_of(self)[names_of(self).index(name)]

    @expanded
    def get(self, name: Any, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    @expanded
    def copy(self) -> Any:
        return dict(self.items())

    @expanded
    def keys(self) -> Any:
        return names_of(self)

    @expanded
    def values(self) -> Any:
        return values_of(self)

    @expanded
    def items(self) -> Any:
        return list(zip(names_of(self), values_of(self), strict=False))
