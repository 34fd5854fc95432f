"""Finds the numbers that `id` has given. They do not follow an object into a copy, or into machine code."""

import itertools
from collections.abc import Mapping
from typing import Any

from playout.contract.errors import GameError
from playout.contract.objects.reach import Reach
from playout.contract.objects.snapshots import Snapshot
from playout.contract.objects.walking import Visit, walk


class TiedError(GameError):
    """Something is tied to one very object, so that no copy can follow it."""


def refuse_stale_ids(original: Any, twin: Any, reach: Reach) -> None:
    """Raise if the rules would look for the copy's objects under the ids of the original's."""
    if not reach.calls_id:
        return
    kept = {id(visit.value) for visit in walk(twin, reach.shared)}
    left = {id(visit.value): visit for visit in walk(original, reach.shared) if id(visit.value) not in kept}
    _refuse(twin, reach, left, "a copy")


def refuse_pythons_ids(state: Any, reach: Reach) -> None:
    """In machine code even a shared object has another id."""
    if not reach.calls_id:
        return
    shared = {id(record.visit.value): record.visit for record in reach.records if type(record) is Snapshot}
    _refuse(state, reach, shared | {id(visit.value): visit for visit in walk(state)}, "compiled code")


def _refuse(state: Any, reach: Reach, moved: Mapping[int, Visit], where: str) -> None:
    own = ((visit, "self") for visit in walk(state, reach.shared))
    shared = ((record.visit, record.start) for record in reach.records if type(record) is Snapshot)
    for visit, start in itertools.chain(own, shared):
        for place, part in enumerate(visit.anatomy.parts(visit.value)):
            if type(part) is int and part in moved and not _is_own_name(part, visit, moved[part]):
                label = visit.anatomy.label(visit.value, place) if visit.anatomy.base is object else ""
                raise TiedError(
                    f"`{visit.path(start)}{label}` holds the id() of a {type(moved[part].value).__name__}, "
                    f"which has another id in {where}. Use the object itself, or give it a number."
                )


def _is_own_name(number: int, holder: Visit, owner: Visit) -> bool:
    """An object may take its first id for a name, which its copies then keep."""
    own = owner.anatomy.attributes(owner.value).values()
    return type(holder.value) is type(owner.value) and any(type(one) is int and one == number for one in own)
