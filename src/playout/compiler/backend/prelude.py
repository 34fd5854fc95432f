"""Python's built-in functions and list operations, written again so that they take any kind of list."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic, overload, overload_method

from playout.compiler.backend import stores
from playout.compiler.backend.kinds import GameType, TableType, ViewType
from playout.compiler.backend.lower import Lower
from playout.native.backend.pipeline import Pipeline
from playout.native.backend.records import WORD

Implementation = Callable[..., Any] | None
_SEQUENCES = (ViewType, types.List, types.UniTuple)


class PreludePipeline(Pipeline):
    lower_class = Lower
    options = {"error_model": "python", "boundscheck": True}
    overloaded: set[Any] = set()  # functions for which Numba picks an implementation by type

    @classmethod
    def translate(cls, value: Any) -> Any:
        return value if callable(value) and value in cls.overloaded else super().translate(value)


OVERLOAD_OPTIONS = {
    "strict": False,
    "jit_options": {"pipeline_class": PreludePipeline, **PreludePipeline.options},
}


def to_list(items: Any) -> Any:
    result = []
    for item in items:
        result.append(item)
    return result


def any_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def sum_of(items: Any, start: Any = 0) -> Any:
    total = start
    for item in items:
        total = total + item
    return total


def smaller(left: Any, right: Any) -> Any:
    return right if right < left else left


def larger(left: Any, right: Any) -> Any:
    return right if right > left else left


def first(items: Any) -> Any:
    return items[0]


def first_or(items: Any, default: Any) -> Any:
    if items:
        return items[0]
    return default


def min_of(items: Any) -> Any:
    listed = to_list(items)
    return extreme_by(listed, listed, False)


def max_of(items: Any) -> Any:
    listed = to_list(items)
    return extreme_by(listed, listed, True)


def min_or(items: Any, default: Any) -> Any:
    listed = to_list(items)
    return extreme_by(listed, listed, False) if listed else default


def max_or(items: Any, default: Any) -> Any:
    listed = to_list(items)
    return extreme_by(listed, listed, True) if listed else default


def sorted_of(items: Any, reverse: bool = False) -> Any:
    listed = to_list(items)
    return sorted_by(listed, listed, reverse)


def extreme_by(items: Any, keys: Any, largest: bool) -> Any:
    best = 0
    for index in range(1, len(keys)):
        if keys[index] > keys[best] if largest else keys[index] < keys[best]:
            best = index
    return items[best]


def sorted_by(items: Any, keys: Any, reverse: bool) -> Any:
    """A stable merge sort."""
    order = to_list(range(len(keys)))
    merged = to_list(order)
    width = 1
    while width < len(keys):
        for start in range(0, len(keys), 2 * width):
            middle, end = smaller(start + width, len(keys)), smaller(start + 2 * width, len(keys))
            left, right = start, middle
            for place in range(start, end):
                take_right = left == middle
                if left < middle and right < end:
                    one, other = keys[order[left]], keys[order[right]]
                    take_right = one < other if reverse else other < one
                merged[place] = order[right] if take_right else order[left]
                left, right = left + (not take_right), right + take_right
        order, merged, width = merged, order, 2 * width
    result = []
    for index in order:
        result.append(items[index])
    return result


def reversed_list(items: Any) -> Any:
    result = []
    for index in range(len(items)):
        result.append(items[len(items) - 1 - index])
    return result


def backwards(items: Any) -> Any:
    return reversed_list(to_list(items))


def transposed(rows: Any) -> Any:
    """zip(*rows)."""
    width = len(rows[0])
    for row in rows:
        width = smaller(width, len(row))
    columns = []
    for index in range(width):
        column = []
        for row in rows:
            column.append(row[index])
        columns.append(column)
    return columns


def deep_copy(value: Any) -> Any:
    """Compiled code gets the version below that suits the value's type."""
    raise NotImplementedError


PreludePipeline.overloaded.add(deep_copy)


@overload(deep_copy, **OVERLOAD_OPTIONS)
def _deep_copy(value: Any) -> Implementation:
    def copy_rows(value: Any) -> Any:
        rows = []
        for row in value:
            rows.append(deep_copy(row))
        return rows

    if isinstance(value, ViewType | types.List):
        return copy_rows
    if isinstance(value, GameType):
        return lambda value: copy_game(value)
    return (lambda value: value.copy()) if isinstance(value, types.Array) else lambda value: value


@intrinsic
def copy_game(_: Any, game: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        twin = stores.allocate(context, builder, WORD(game.size))
        cgutils.raw_memcpy(builder, twin, arguments[0], WORD(game.size), 1)
        return twin

    return game(game), generate


@intrinsic
def _refill(_: Any, view: Any, items: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        stores.overwrite(context, builder, view, arguments[0], items, arguments[1], keep=False)
        return context.get_dummy_value()

    return (types.none(view, items), generate) if view.writable else None


def _with_view(*operands: Any) -> bool:
    """Numba handles two lists or two tuples by itself."""
    mixed = len({isinstance(operand, types.List) for operand in operands}) > 1
    has_view = any(isinstance(operand, ViewType) for operand in operands)
    return (mixed or has_view) and all(isinstance(operand, _SEQUENCES) for operand in operands)


@overload(operator.getitem, **OVERLOAD_OPTIONS)
def _get(items: Any, index: Any) -> Implementation:
    def get_slice(items: Any, index: Any) -> Any:
        start, stop, step = index.indices(len(items))
        result = []
        for place in range(start, stop, step):
            result.append(items[place])
        return result

    def look_up(items: Any, index: Any) -> Any:
        return items.all_values[_place_of(items.all_keys, index)]

    if isinstance(items, TableType):
        return look_up
    return get_slice if isinstance(items, ViewType) and isinstance(index, types.SliceType) else None


@overload(operator.setitem, **OVERLOAD_OPTIONS)
def _set_slice(items: Any, index: Any, values: Any) -> Implementation:
    def set_slice(items: Any, index: Any, values: Any) -> None:
        start, stop, step = index.indices(len(items))
        places, given = range(start, stop, step), deep_copy(to_list(values))
        if len(places) != len(given):
            raise ValueError("a compiled game's lists keep their length")
        for count, place in enumerate(places):
            items[place] = given[count]

    return set_slice if isinstance(items, ViewType) and isinstance(index, types.SliceType) else None


def _equal(left: Any, right: Any) -> bool:
    if len(left) != len(right):
        return False
    for index in range(len(left)):  # noqa: SIM110
        if left[index] != right[index]:
            return False
    return True


def _joined(left: Any, right: Any) -> Any:
    result = to_list(left)
    for item in right:
        result.append(item)
    return result


def _count(items: Any, wanted: Any) -> int:
    count = 0
    for item in items:
        count += item == wanted
    return count


def _contains(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def _place_of(items: Any, wanted: Any) -> int:
    for index in range(len(items)):
        if items[index] == wanted:
            return index
    raise ValueError("not in the list")


def _get_or(table: Any, key: Any, default: Any = None) -> Any:
    if key in table:
        return table[key]
    return default


def _chooser(implementation: Callable[..., Any], applies: Callable[..., bool] = lambda *_: True) -> Any:
    """What Numba's `overload` takes: a function from argument types to an implementation."""

    @functools.wraps(implementation)
    def choose(*operands: Any, **_: Any) -> Implementation:
        return implementation if applies(*operands) else None

    return choose


def _offer(operation: Any, applies: Callable[..., bool], implementation: Callable[..., Any]) -> None:
    overload(operation, **OVERLOAD_OPTIONS)(_chooser(implementation, applies))


def _is_view(items: Any, *_: Any) -> bool:
    return isinstance(items, ViewType | TableType)


_offer(operator.eq, _with_view, _equal)
_offer(operator.ne, _with_view, lambda left, right: not _equal(left, right))
_offer(operator.add, _with_view, _joined)
_offer(
    operator.mul, lambda items, _: isinstance(items, ViewType), lambda items, times: to_list(items) * times
)
_offer(operator.contains, _is_view, _contains)
_offer(bool, _is_view, lambda items: len(items) > 0)
for _owner, _name, _method in (
    (ViewType, "count", _count),
    (ViewType, "index", _place_of),
    (ViewType, "copy", to_list),
    (ViewType, "reverse", lambda items: _refill(items, reversed_list(items))),
    (ViewType, "sort", lambda items, reverse=False: _refill(items, sorted_by(items, items, reverse))),
    (TableType, "get", _get_or),
    (TableType, "keys", lambda table: table.all_keys),
    (TableType, "values", lambda table: table.all_values),
    (TableType, "items", lambda table: to_list(zip(table.all_keys, table.all_values))),  # noqa: B905
):
    overload_method(_owner, _name, **OVERLOAD_OPTIONS)(_chooser(_method))
