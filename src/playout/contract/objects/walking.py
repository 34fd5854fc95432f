"""The one traversal of a user's objects, and what it gives directly: paths, sizes and digests."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from playout.contract.objects import sets
from playout.contract.objects.anatomy import ATOMS, Anatomy, Sort, anatomy_of, global_generators, is_array

_OPEN = (Sort.READABLE, Sort.OPAQUE)
_STEPS_SHOWN = 12  # at each end of a long path


class Visit(NamedTuple):
    """An object, and the route by which a walk has first come to it."""

    value: Any
    anatomy: Anatomy
    parts: Sequence[Any]
    holder: "Visit | None"
    place: int  # among the holder's parts

    def lineage(self) -> Iterator["Visit"]:
        """This visit, then those of its holders."""
        visit: Visit | None = self
        while visit:
            yield visit
            visit = visit.holder

    def path(self, start: str = "self") -> str:
        steps = [
            visit.holder.anatomy.label(visit.holder.value, visit.place)
            for visit in self.lineage()
            if visit.holder
        ]
        return start + shortened(steps[::-1])


def shortened(steps: list[str]) -> str:
    if len(steps) > 2 * _STEPS_SHOWN:
        steps = [*steps[:_STEPS_SHOWN], " ... ", *steps[-_STEPS_SHOWN:]]
    return "".join(steps)


def walk(
    root: Any, skipped: Container[int] = (), enters: Callable[[Any], bool] | None = None
) -> Iterator[Visit]:
    """Each object that `root` leads to, once, and the nearest first. Numbers and texts are not visited.

    Nor is an object whose id is `skipped`, unless it is the root. One that `enters` refuses has no parts.
    """
    seen, waiting = {id(root)}, [(root, None, 0)]  # the list keeps each alive, so that its id stays its own
    holder: Any
    for value, holder, place in waiting:
        anatomy = anatomy_of(type(value))
        is_open = anatomy.sort in _OPEN and (enters is None or enters(value))
        visit: Any = Visit(value, anatomy, anatomy.parts(value) if is_open else (), holder, place)
        yield visit
        if not ATOMS.issuperset(map(type, visit.parts)):
            for place, part in enumerate(visit.parts):
                if type(part) not in ATOMS and id(part) not in seen and id(part) not in skipped:
                    seen.add(id(part))
                    waiting.append((part, visit, place))


def _is_readable(value: Any) -> bool:
    return anatomy_of(type(value)).sort is Sort.READABLE


def generators_in(root: Any, skipped: Container[int] = ()) -> list[Any]:
    return [
        visit.value
        for visit in walk(root, skipped)
        if visit.anatomy.sort is Sort.LUCK and not any(visit.value is one for one in global_generators())
    ]


def leading_to(targets: Iterable[Any], visits: Iterable[Visit]) -> set[int]:
    """The ids of the targets, and of the visited objects that lead to one."""
    holders, found, waiting = defaultdict[int, list[Any]](list), set[int](), [*targets]
    for visit in visits:
        for part in visit.parts if not ATOMS.issuperset(map(type, visit.parts)) else ():
            holders[id(part)].append(visit.value)
    for value in waiting:
        if id(value) not in found:
            found.add(id(value))
            waiting += holders[id(value)]
    return found


def size_apart(root: Any, other: Any, skipped: Container[int] = ()) -> int:
    """Roughly the bytes of an object that it does not share with another."""
    theirs: set[int] = set()
    for visit in walk(other, skipped, _is_readable):
        theirs.add(id(visit.value))
        theirs.update(map(id, visit.parts))
    size = 0
    for visit in walk(root, skipped, lambda value: id(value) not in theirs and _is_readable(value)):
        value = visit.value
        if id(value) not in theirs:
            atoms = {id(part): part for part in visit.parts if type(part) in ATOMS and id(part) not in theirs}
            size += own_bytes(visit) + sum(map(sys.getsizeof, atoms.values()))
    return size


def own_bytes(visit: Visit) -> int:
    value, anatomy = visit.value, visit.anatomy
    if anatomy.sort is Sort.SINGULAR:
        return 0
    # A dict's size varies with the instances made before it. Sizes decide when a tree is pruned, and a seed
    # has to give the same search every time.
    own = dict(anatomy.attributes(value).items()) if anatomy.has_dict else None
    viewed = value.nbytes if is_array(value) and value.base is not None else 0
    return sys.getsizeof(value) + (sys.getsizeof(own) if own else 0) + viewed


def digest(root: Any, shared: Mapping[int, Any]) -> bytes:
    """A hash of all that code could observe: classes, values, order, and which references share an object.

    A `shared` object counts by its identity, so the hash holds for this process alone.
    """
    visits = [*walk(root, shared)]
    numbers = {id(visit.value): number for number, visit in enumerate(visits)}
    hasher = hashlib.blake2b(digest_size=8)
    for value, anatomy, parts, _, _ in visits:
        held = [_token(part, numbers) for part in parts]
        if anatomy.base in (set, frozenset):
            # Python's order of texts changes from run to run, so nothing may depend on it.
            is_text = all(type(part) is str for part in parts)
            held = sorted(held) if is_text else [*held, sets.header_of(value)._replace(table=0, hash=0)]
        description = id(type(value)), _substance(value, anatomy), [*anatomy.attributes(value)], held
        hasher.update(repr(description).encode(errors="backslashreplace"))
    return hasher.digest()


def _token(part: Any, numbers: dict[int, int]) -> Any:
    if type(part) in ATOMS:
        return (hex(part),) if type(part) is int else part
    return [numbers.get(id(part), id(part))]


def _substance(value: Any, anatomy: Anatomy) -> Any:
    if anatomy.sort is Sort.VALUE:
        return value
    if anatomy.sort is Sort.SINGULAR:
        return id(value)
    if anatomy.sort in (Sort.LUCK, Sort.OPAQUE):
        return os.urandom(16)  # its state cannot be read, so it is like no other
    if is_array(value) and is_array(value.base):
        return anatomy.frame(value), value.strides, value.ctypes.data - value.base.ctypes.data
    return anatomy.frame(value)
