"""Finds the numbers that `id` has given. They do not follow an object into a copy, or into machine code."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from playout.contract.errors import GameError
from playout.contract.objects.reach import Reach
from playout.contract.objects.snapshots import Record, Snapshot
from playout.contract.objects.walking import Visit, walk

_LOWEST_ADDRESS, _ALIGNMENT = 1 << 16, 8  # no system maps anything lower, and an object starts at a word
_SHARED = "the numbers in shared objects that might be ids"


class TiedError(GameError):
    """Something is tied to one very object, so that no copy can follow it."""


class _Suspect(NamedTuple):
    """A number that might be an id. Most positions hold none, and then need no closer look."""

    number: int
    holder: Visit
    place: int  # among the holder's parts
    start: str  # the name of the walk's root


def refuse_stale_ids(original: Any, twin: Any, reach: Reach, *, is_refreshed: bool = True) -> None:
    """Raise if the rules would look for the copy's objects under the ids of the original's.

    Unless the reach `is_refreshed`, what is shared is searched for changes too.
    """

    def left_behind() -> dict[int, Visit]:
        kept = {id(visit.value) for visit in walk(twin, reach.shared)}
        return {id(one.value): one for one in walk(original, reach.shared) if id(one.value) not in kept}

    _refuse(twin, reach, is_refreshed, left_behind, "a copy")


def refuse_pythons_ids(state: Any, reach: Reach, *, is_refreshed: bool = True) -> None:
    """In machine code even a shared object has another id."""

    def everything() -> dict[int, Visit]:
        shared = (record.visit for record in reach.records if type(record) is Snapshot)
        return {id(visit.value): visit for visit in itertools.chain(shared, walk(state))}

    _refuse(state, reach, is_refreshed, everything, "compiled code")


def _refuse(
    state: Any, reach: Reach, is_refreshed: bool, moving: Callable[[], Mapping[int, Visit]], where: str
) -> None:
    if not reach.calls_id:
        return
    own = [one for visit in walk(state, reach.shared) for one in _suspects(visit, "self")]
    changed = [] if is_refreshed else reach.changed()
    if not (suspects := own + _shared_suspects(reach) + _suspects_in(changed)):
        return
    moved = moving()
    for number, holder, place, start in suspects:
        if number in moved and not _is_own_name(number, holder, moved[number]):
            label = holder.anatomy.label(holder.value, place) if holder.anatomy.base is object else ""
            raise TiedError(
                f"`{holder.path(start)}{label}` holds the id() of a {type(moved[number].value).__name__}, "
                f"which has another id in {where}. Use the object itself, or give it a number."
            )


def _suspects(visit: Visit, start: str) -> list[_Suspect]:
    return [
        _Suspect(part, visit, place, start)
        for place, part in enumerate(visit.parts)
        if type(part) is int and part >= _LOWEST_ADDRESS and not part % _ALIGNMENT
    ]


def _suspects_in(records: Iterable[Record]) -> list[_Suspect]:
    """In the objects as they are now."""
    suspects = []
    for record in records:
        if type(record) is Snapshot:
            visit = record.visit
            suspects += _suspects(visit._replace(parts=visit.anatomy.parts(visit.value)), record.start)
    return suspects


def _shared_suspects(reach: Reach) -> list[_Suspect]:
    """Kept from copy to copy, since an engine's tables can be far larger than its positions."""
    suspects: list[_Suspect]
    revision, suspects = reach.notes.get(_SHARED, (None, []))
    if revision != (latest := reach.revision):
        suspects = _suspects_in(reach.records)
        reach.notes[_SHARED] = latest, suspects
    return suspects


def _is_own_name(number: int, holder: Visit, owner: Visit) -> bool:
    """An object may take its first id for a name, which its copies then keep."""
    own = owner.anatomy.attributes(owner.value).values()
    return type(holder.value) is type(owner.value) and any(type(one) is int and one == number for one in own)
