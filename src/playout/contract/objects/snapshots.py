"""Objects as they once were: to notice a change to them, and to take it back."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from playout.contract.objects.anatomy import ATOMS, Anatomy
from playout.contract.objects.contents import PLAIN_CONTAINERS, Contents
from playout.contract.objects.walking import Visit
from playout.contract.versions import global_value

ABSENT: Any = object()
_ARRAY_BYTES_PER_ITEM = 128  # so many are copied in the time of one item of a list


class Snapshot(NamedTuple):
    """One object, with the very parts that it had."""

    visit: Visit
    start: str  # the name of the walk's root
    model: Any  # a shallow copy
    frame: Any
    items: Sequence[Any]
    attributes: dict[str, Any]

    @classmethod
    def of(cls, visit: Visit, start: str = "self") -> "Snapshot":
        value, anatomy = visit.value, visit.anatomy
        items, model = anatomy.items(value), None
        if anatomy.blank and anatomy.base is not object:
            anatomy.fill(model := anatomy.blank(value), value, items)
        return cls(visit, start, model, anatomy.frame(value), items, anatomy.attributes(value).copy())

    def again(self) -> "Snapshot":
        return Snapshot.of(self.visit, self.start)

    def path(self) -> str:
        own, path = self.visit.anatomy.attributes(self.visit.value), self.visit.path(self.start)
        changed = (
            name for name in own | self.attributes if not _is_kept(own.get(name), self.attributes.get(name))
        )
        return path + next((f".{name}" for name in changed), "")

    def holds(self) -> bool:
        value, anatomy = self.visit.value, self.visit.anatomy
        if not _are_kept(value if type(value) is list else anatomy.items(value), self.items):
            return False
        own = anatomy.attributes(value)
        is_kept = own.keys() == self.attributes.keys() and _are_kept(own.values(), self.attributes.values())
        return is_kept and bool(anatomy.frame(value) == self.frame)

    def restore(self) -> None:
        anatomy: Anatomy = self.visit.anatomy
        anatomy.fill(self.visit.value, self.model, self.items)
        anatomy.set_attributes(self.visit.value, self.attributes)


class Binding(NamedTuple):
    """A global or an attribute of a class, with the value that it had."""

    owner: Any  # a class, or the globals
    name: str
    value: Any

    @classmethod
    def of(cls, owner: Any, name: str) -> "Binding":
        return cls(owner, name, _bound(owner, name))

    def again(self) -> "Binding":
        return Binding.of(self.owner, self.name)

    def path(self) -> str:
        return self.name if type(self.owner) is dict else f"{self.owner.__name__}.{self.name}"

    def holds(self) -> bool:
        return _is_kept(_bound(self.owner, self.name), self.value)

    def restore(self) -> None:
        if type(self.owner) is not dict:
            setattr(self.owner, self.name, self.value)
            if self.value is ABSENT:
                delattr(self.owner, self.name)
        elif self.value is ABSENT:
            self.owner.pop(self.name, None)
        else:
            self.owner[self.name] = self.value


Record = Snapshot | Binding


def _bound(owner: Any, name: str) -> Any:
    return global_value(owner if type(owner) is dict else vars(owner), name, ABSENT)


def can_change(visit: Visit) -> bool:
    """Whether a `Snapshot` would show a change to it."""
    return visit.anatomy.blank is not None and (not _is_array(visit) or visit.value.flags.writeable)


def weight(visit: Visit) -> int:
    """Roughly the work of copying one object or looking at it, counted in the items of a list."""
    return 1 + len(visit.parts) + (visit.value.nbytes // _ARRAY_BYTES_PER_ITEM if _is_array(visit) else 0)


def _is_array(visit: Visit) -> bool:
    return visit.anatomy.base.__name__ == "ndarray"


def changed(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if not record.holds()]


class Watch:
    """Finds the changed ones among the same records again and again, and quickly while there are none."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records, self._contents = [*records], Contents()
        self._others: list[Record] = []
        self._owners: list[Any] = []  # of the `_dicts`, which might be replaced whole
        for record in records:
            if isinstance(record, Snapshot) and type(value := record.visit.value) in PLAIN_CONTAINERS:
                self._contents.add(value, record.items)
            elif isinstance(record, Snapshot) and _has_only_a_dict(record.visit):
                self._owners.append(value)
                self._contents.add(vars(value), [*record.attributes, *record.attributes.values()])
            else:
                self._others.append(record)
        self._dicts = [*map(vars, self._owners)]

    def is_for(self, records: Sequence[Record]) -> bool:
        return len(records) == len(self._records) and all(map(operator.is_, records, self._records))

    def changed(self) -> list[Record]:
        is_kept = self._contents.are_kept() and all(map(operator.is_, map(vars, self._owners), self._dicts))
        return changed(self._others if is_kept else self._records)


def _has_only_a_dict(visit: Visit) -> bool:
    """And `vars` gives it without running any of the user's code."""
    anatomy, cls = visit.anatomy, type(visit.value)
    is_usual = cls.__getattribute__ is object.__getattribute__  # type: ignore[comparison-overlap]
    return (
        is_usual
        and anatomy.base is object
        and anatomy.has_dict
        and not anatomy.slots
        and type(vars(visit.value)) is dict
    )


def _is_kept(now: Any, before: Any) -> bool:
    return now is before or (type(now) in ATOMS and type(now) is type(before) and now == before)


def _are_kept(now: Any, before: Any) -> bool:
    return len(now) == len(before) and (
        all(map(operator.is_, now, before)) or all(map(_is_kept, now, before))
    )
