"""The functions of `dataclasses`."""

import copy
import dataclasses
from typing import Any

from playout.compiler.runtime.primitives import (
    by_member,
    expanded,
    hand_over,
    names_of,
    replaces,
    split,
    static,
    with_keyword,
)


def _field_names(cls: Any, only_init: bool) -> tuple[str, ...] | None:
    if not dataclasses.is_dataclass(cls):
        return None
    return tuple(field.name for field in dataclasses.fields(cls) if field.init or not only_init)


@expanded
def _names(value: Any, only_init: bool = False) -> Any:
    """The names of the value's fields. It hands over unless the value is a dataclass."""
    if (names := static(_field_names, type(value), only_init)) is None:
        hand_over()
    return names


@replaces(dataclasses.replace)
@expanded
def _replace(obj: Any, /, **changes: Any) -> Any:
    return split(_replaced, obj, changes)


@expanded
def _replaced(value: Any, changes: Any) -> Any:
    return type(value)(**_completed(changes, value, _names(value, True)))


@expanded
def _completed(changes: Any, value: Any, names: Any) -> Any:
    """The changes, with the present value of each field that they leave out."""
    if not names:
        return changes
    if type(changes) is dict:
        changes.setdefault(names[0], getattr(value, names[0]))
    elif names[0] not in names_of(changes):
        changes = with_keyword(changes, names[0], getattr(value, names[0]))
    return _completed(changes, value, names[1:])


@expanded
def _converted_fields(convert: Any, value: Any, names: Any) -> Any:
    """The result is a list, because a fixed tuple's kind would nest for ever in a recursive class."""
    if not names:
        return []
    items = _converted_fields(convert, value, names[:-1])
    items.append(convert(getattr(value, names[-1])))
    return items


@expanded
def _converted(convert: Any, value: Any) -> Any:
    """What `astuple` and `asdict` make of a value that is not a dataclass."""
    if type(value) is list or type(value) is tuple:
        return type(value)([convert(item) for item in value])
    if type(value) is dict:
        return {convert(key): convert(item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(type(value), "_fields"):
        return type(value)(*[convert(item) for item in value])
    if isinstance(value, (list, tuple, dict)):
        hand_over("astuple or asdict of this container")
    return copy.deepcopy(value)


@by_member
def _as_tuples(value: Any) -> Any:
    if (names := static(_field_names, type(value), False)) is None:
        return _converted(_as_tuples, value)
    return tuple(_converted_fields(_as_tuples, value, names))


@by_member
def _as_dicts(value: Any) -> Any:
    if (names := static(_field_names, type(value), False)) is None:
        return _converted(_as_dicts, value)
    return dict(zip(names, _converted_fields(_as_dicts, value, names), strict=False))


@replaces(dataclasses.astuple)
@by_member
def _astuple(obj: Any, /) -> Any:
    _names(obj)
    return _as_tuples(obj)


@replaces(dataclasses.asdict)
@by_member
def _asdict(obj: Any, /) -> Any:
    _names(obj)
    return _as_dicts(obj)
