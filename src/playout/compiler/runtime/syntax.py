"""What statements and operators need beyond the methods of their operands.

The compiler calls these functions, some of them by names that `read/` puts in its steps.
"""

import collections.abc
from collections.abc import Callable, Iterator
from typing import Any

from playout.compiler.runtime import primitives
from playout.compiler.runtime.instance_dicts import Attributes
from playout.compiler.runtime.lists import list_of as list_of
from playout.compiler.runtime.primitives import (
    MISSING,
    Fixed,
    as_tuple,
    expanded,
    hand_over,
    is_constant,
    is_fixed,
    split,
    static,
)
from playout.compiler.runtime.sequences import same
from playout.compiler.runtime.tuples import any_length as any_length
from playout.native.primitives import wrapping

OWN_ITERATORS = "own iterators"  # a flag: the user has some, and they may go on after their end
_SHARED_INTS = range(-5, 257)  # Python has one object for each of these
_SELF_MATCHING = (bool, bytes, dict, float, frozenset, int, list, set, str, tuple)


def start_loop(source: Any) -> Any:
    """Begin a loop, which is the source together with a cursor.

    A class of the runtime can be looped over if it has three methods: `start_()` gives a cursor,
    `more_(cursor)` says whether there is an item, and `take_(cursor)` gives the item and the next cursor.
    """
    return iter(source)


@expanded
def iterator_of(source: Any) -> Any:
    if hasattr(type(source), "__iter__"):
        return source.__iter__()
    if not hasattr(type(source), "__getitem__"):
        hand_over()
    return _indexing(source)


def _indexing(source: Any) -> Iterator[Any]:
    index = 0
    while True:
        try:
            item = source[index]
        except IndexError:
            return
        yield item
        index += 1


def stepping(iterator: Any) -> Iterator[Any]:
    """A generator over an object that has its own `__next__`."""
    primitives.flag(OWN_ITERATORS)
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


@expanded
@wrapping
def count_up(counter: int, step: int) -> int:
    """For a counter that cannot overflow; see `read/idioms.py`."""
    return counter + step


@expanded
@wrapping
def count_down(counter: int, step: int) -> int:
    return counter - step


def operate(function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """An operator on two large unions gets a function of its own, so its many cases are written once."""
    return function(left, right)


def by_member(function: Callable[..., Any], value: Any, /, *rest: Any, **keywords: Any) -> Any:
    """How a function that is marked `@primitives.by_member` is called."""
    return split(function, value, *rest, **keywords)


def is_among(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if same(item, wanted):
            return True
    return False


@expanded
def is_same_value(left: Any, right: Any) -> bool:
    """`is` on values that have no identity here. Only Python knows whether equal ones are one object."""
    if isinstance(left, (tuple, float, range, int, str)) and left != right and left == left:
        return False
    if type(left) is int and _SHARED_INTS.start <= left < _SHARED_INTS.stop:
        return True
    hand_over("`is` on two equal values")


@expanded
def from_numba(result: Any) -> Any:
    """A Numba function returns Python's numbers, where its source would give NumPy's."""
    if is_fixed(result):
        return primitives.map_fields(_from_numba, result, None)
    return result.item() if hasattr(type(result), "item") and not hasattr(result, "strides_") else result


@expanded
def _from_numba(result: Any, _: None) -> Any:
    return split(from_numba, result)


@expanded
def leave_with(leave: Callable[..., Any], error: Any) -> Any:
    """Call `__exit__`. Its traceback is not None, but has nothing to read."""
    return leave(type(error), error, primitives.group(Traceback))


def attribute_from(hook: Callable[[Any, str], Any], owner: Any, name: Fixed) -> Any:
    """What `__getattr__` or `__getattribute__` gives, or `MISSING` if there is no such attribute."""
    try:
        found = hook(owner, name)
    except AttributeError:
        return MISSING
    if found is MISSING:
        hand_over()
    return found


def as_hook(getter: Callable[[Any], Any]) -> Callable[[Any, str], Any]:
    return lambda owner, _: getter(owner)


class Traceback:
    @expanded
    def __getattr__(self, name: str) -> Any:
        hand_over("reading a traceback")


# Displays, unpacking and calls. `read/stack.py` puts the names of the `display_` functions together.


@expanded
def display_append(made: Any, item: Any) -> None:
    made.append(item)


@expanded
def display_extend(made: Any, items: Any) -> None:
    made.extend(items)


@expanded
def display_add(made: Any, item: Any) -> None:
    made.add(item)


@expanded
def display_update(made: Any, items: Any) -> None:
    made.update(items)


@expanded
def as_sequence(items: Any) -> Any:
    if type(items) is list or type(items) is tuple:
        return any_length(items) if is_fixed(items) else items
    return list(items)


@expanded
def first_items(items: Any, most: int) -> Any:
    """The items to unpack. As Python does, it reads an iterator no further than `most` items."""
    if most >= 0 and (type(items) is str or hasattr(items, "strides_")):
        return items  # characters, and an array's rows, can be picked from it
    return as_sequence(items) if type(items) is list or type(items) is tuple else _taken(items, most)


def _taken(items: Any, most: int) -> Any:
    taken = []
    for item in items:
        taken.append(item)
        if len(taken) == most:
            break
    return taken


@expanded
def require_length(items: Any, count: int, starred: bool) -> None:
    """For unpacking into `count` targets, of which one may be starred."""
    if (len(items) < count - 1) if starred else (len(items) != count):
        raise ValueError


@expanded
def spread_rest(first: Any, items: Any) -> Any:
    return any_length(first) + tuple(items) if first else tuple(items)


@expanded
def snapshot(mapping: Any) -> Any:
    """Copy a `**mapping` argument, since the arguments after it could change it."""
    return mapping if isinstance(mapping, primitives.Keywords) or is_constant(mapping) else as_dict(mapping)


@expanded
def as_dict(mapping: Any) -> Any:
    if isinstance(mapping, Attributes):
        return mapping.copy()
    if not hasattr(mapping, "keys"):
        hand_over()
    return dict(mapping)


@expanded
def as_keywords(mapping: Any) -> Any:
    return mapping if type(mapping) is dict or isinstance(mapping, Attributes) else as_dict(mapping)


@expanded
def _count_among(mapping: Any, names: Any) -> int:
    return (names[0] in mapping) + _count_among(mapping, names[1:]) if names else 0


@expanded
def require_all_used(mapping: Any, names: Any) -> None:
    """Hand over unless each key of a `**mapping` argument has gone to a parameter."""
    if len(mapping) != _count_among(mapping, names):
        hand_over()


@expanded
def add_keyword(options: Any, name: Any, value: Any) -> None:
    if not isinstance(name, str) or name in options:
        hand_over()
    options[name] = value


def add_keywords(options: Any, mapping: Any, used: Any, parameters: Any) -> None:
    """Put into `**options` the entries of a `**mapping` argument that are for no named parameter."""
    for name, value in mapping.items():
        if name not in parameters:
            add_keyword(options, name, value)
        elif name not in used:
            hand_over()


# Patterns


def is_sequence(cls: type) -> bool:
    """Whether a sequence pattern can match the class. The compiler asks for each class of the subject."""
    return issubclass(cls, collections.abc.Sequence) and not issubclass(cls, str | bytes | bytearray)


@expanded
def is_mapping(subject: Any) -> bool:
    return isinstance(subject, collections.abc.Mapping)


@expanded
def match_keys(subject: Any, keys: Any) -> Any:
    if not keys:
        return ()
    if keys[0] not in subject:
        return None
    value = subject.get(keys[0]) if not isinstance(subject, dict) else subject[keys[0]]
    rest = match_keys(subject, keys[1:])
    return None if rest is None else as_tuple(tuple, (value,), rest)


@expanded
def match_class(subject: Any, cls: Any, names: Any, count: Fixed) -> Any:
    if not isinstance(subject, cls):
        return None
    if count == 1 and not hasattr(cls, "__match_args__") and issubclass(cls, _SELF_MATCHING):
        rest = _attributes(subject, names)
        return None if rest is None else as_tuple(tuple, (subject,), rest)
    wanted = static(_matched_names, cls, names, count)
    if wanted is None:
        hand_over()
    return _attributes(subject, wanted)


def _matched_names(cls: type, names: tuple[str, ...], count: int) -> tuple[str, ...] | None:
    wanted = (*getattr(cls, "__match_args__", ())[:count], *names)
    return wanted if len({*wanted}) == count + len(names) else None


@expanded
def _attributes(subject: Any, names: Any) -> Any:
    if not names:
        return ()
    value = getattr(subject, names[0], MISSING)
    if value is MISSING:
        return None
    rest = _attributes(subject, names[1:])
    return None if rest is None else as_tuple(tuple, (value,), rest)
