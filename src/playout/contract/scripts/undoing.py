"""Takes back what a step has done, in place, so that a position's objects stay the same objects."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

from playout.contract.errors import UncopyableError
from playout.contract.objects.anatomy import ATOMS, PLAIN_INSTANCE, Sort, anatomy_of, attributes
from playout.contract.objects.copying import Copier, copy_of
from playout.contract.objects.reach import reach_of

_OBJECT_BYTES = 200


class Absent:
    """Stands for an attribute that an object did not have."""


class Former(NamedTuple):
    """What one object held."""

    holder: Any
    contents: Any  # a shallow copy of a container, or None
    attributes: dict[str, Any]


class Memory:
    """All that a position holds at one moment."""

    def __init__(self, state: Any, more: Iterable[Any] = (), *, is_for_undoing: bool = True) -> None:
        reach = reach_of(type(state))
        self.objects = [state, *more]
        self.generators: list[Any] = []
        self._formers: list[Former] = []
        shared, seen, has_opaques = reach.shared, {*map(id, self.objects)}, False
        for value in self.objects:
            parts: Any = ()
            if type(value) is list:
                self._formers.append(Former(value, parts := value[:], {}))
            elif (anatomy := anatomy_of(type(value))) is PLAIN_INSTANCE:
                self._formers.append(Former(value, None, own := anatomy.attributes(value).copy()))
                parts = own.values()
            elif anatomy.sort is Sort.READABLE:
                parts = anatomy.parts(value)
                if anatomy.blank:
                    self._formers.append(_former_of(value))
            elif anatomy.sort is Sort.LUCK:
                self.generators.append(value)
            else:
                has_opaques |= anatomy.sort is Sort.OPAQUE
            for part in () if ATOMS.issuperset(map(type, parts)) else parts:
                if type(part) not in ATOMS and id(part) not in seen and id(part) not in shared:
                    seen.add(id(part))
                    self.objects.append(part)
        self.is_complete = not (has_opaques or self.generators)  # `changes` would show any change
        if has_opaques and is_for_undoing:
            # An object written in C cannot be refilled, so its holder will get a copy in its place.
            kept = [*(former.holder for former in self._formers), *self.generators]
            try:
                self._formers = Copier(reach, {id(one): one for one in kept}).copy(self._formers)
            except UncopyableError:
                copy_of(state)  # this raises with the path from the position
                raise

    def changes(self, ignored: str | tuple[()] = ()) -> list[Former]:
        """What has changed since, as it was. Attributes whose names begin with `ignored` are left out."""
        found = []
        for holder, contents, former in self._formers:
            if type(holder) is list:
                if not _are_same(holder, contents):
                    found.append(Former(holder, contents, former))
                continue
            own = attributes(holder)
            changed = {}
            if not (_are_same(own.values(), former.values()) and _are_same(own, former)):
                changed = {
                    name: former.get(name, Absent)
                    for name in former | own
                    if own.get(name, Absent) is not former.get(name, Absent) and not name.startswith(ignored)
                }
            if contents is not None and _holds_the_same(holder, contents):
                contents = None
            if changed or contents is not None:
                found.append(Former(holder, contents, changed))
        return found


def _former_of(value: Any) -> Former:
    anatomy, contents = anatomy_of(type(value)), None
    if type(value) is dict:
        contents = value.copy()
    elif anatomy.blank and anatomy.base is not object:
        anatomy.fill(contents := anatomy.blank(value), value, anatomy.items(value))
    return Former(value, contents, anatomy.attributes(value).copy())


def _are_same(one: Any, other: Any) -> bool:
    return len(one) == len(other) and all(map(operator.is_, one, other))


def _holds_the_same(holder: Any, contents: Any) -> bool:
    anatomy = anatomy_of(type(holder))
    is_same = _are_same(anatomy.items(holder), anatomy.items(contents))
    return is_same and bool(anatomy.frame(holder) == anatomy.frame(contents))


def undo(changes: list[Former]) -> None:
    """Where an object occurs twice, the later entry wins."""
    for holder, _, former in changes:
        if former:
            values = attributes(holder) | former
            anatomy_of(type(holder)).set_attributes(
                holder, {name: value for name, value in values.items() if value is not Absent}
            )
    # Containers come last, since their keys may hash by their attributes.
    for holder, contents, _ in changes:
        if type(holder) is list:
            holder[:] = contents
        elif contents is not None:
            anatomy = anatomy_of(type(holder))
            anatomy.fill(holder, contents, anatomy.items(contents))


def overlap(changes: list[Former], others: list[Former]) -> Former | None:
    """An object in which both have changed the same thing, with that attribute alone if it is one."""
    by_holder = {id(former.holder): former for former in others}
    for holder, contents, former in changes:
        if other := by_holder.get(id(holder)):
            both = {name: value for name, value in former.items() if name in other.attributes}
            if both or (contents is not None and other.contents is not None):
                return Former(holder, contents, both)
    return None


def overwritten(edits: list[Former], later: list[Former]) -> Former | None:
    """An edited attribute that a later change has set back to what it was."""
    for holder, _, former in edits:
        changed = {name for one in later if one.holder is holder for name in one.attributes}
        for name in changed & former.keys() - {"player"}:  # a choice sets that
            if attributes(holder).get(name, Absent) is former[name]:
                return Former(holder, None, {name: former[name]})
    return None


def bytes_of(changes: list[Former]) -> int:
    return sum(_OBJECT_BYTES + former.contents.__sizeof__() for former in changes)
