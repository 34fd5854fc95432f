"""A position's setup: the parts that play cannot change, such as a map, a pay table or a board's size.

An *outline* says which parts of a value those are. It is None for none, `WHOLE`, `ARRAY`, `SHAPE`, `LENGTH`,
a list of the one outline that all items have, or a dict of the attributes' outlines.
"""

import collections
import enum
import functools
import inspect
from collections.abc import Iterable
from typing import Any

from playout.contract.fingerprints.writes import Write, Writes
from playout.contract.objects.anatomy import ATOMS, Sort, anatomy_of, attributes, is_array, owner_of_memory
from playout.contract.objects.walking import walk
from playout.contract.values import has_attributes

Outline = Any
WHOLE, ARRAY, SHAPE, LENGTH = "whole", "array", "shape", "length"
_SEQUENCES = (list, tuple, collections.deque, bytearray)
_DEEPEST = 8


def outlines_of(state: object, writes: Writes) -> dict[str, Outline]:
    """Of each attribute that has a part which these writes cannot reach."""
    return {} if writes.has_computed_names else _Outliner(state, writes).outline(state, ()) or {}


class _Outliner:
    def __init__(self, state: object, writes: Writes) -> None:
        settings = inspect.signature(type(state).__init__).parameters
        self._assigned = {
            name for name in writes.assigned if not (name in settings and writes.only_hands_on(name))
        }
        self._written: dict[int, Write] = {}  # by `id`, since two attributes may share an object
        by_name = collections.defaultdict(list)
        for (name, depth), kind in writes.changed.items():
            by_name[name].append((depth, kind))
        for visit in walk(state):
            for name, value in visit.anatomy.attributes(visit.value).items():
                for depth, kind in by_name.get(name, ()):
                    self._mark(value, depth, kind)

    def _mark(self, value: Any, depth: int, kind: Write) -> None:
        if is_array(value):
            if depth < max(value.ndim, 1):  # below that are its numbers, which cannot change
                self._written[id(owner_of_memory(value))] = Write.ITEMS
        elif not depth:
            self._written[id(value)] = max(kind, self._written.get(id(value), kind))
        elif isinstance(value, (*_SEQUENCES, dict)):
            for item in _items(value):
                if type(item) not in ATOMS:
                    self._mark(item, depth - 1, kind)

    def outline(self, value: Any, around: tuple[type, ...]) -> Outline:
        kind = type(value)
        if anatomy_of(kind).sort is Sort.VALUE or isinstance(value, enum.Enum):
            return WHOLE
        if len(around) > _DEEPEST or isinstance(value, collections.defaultdict):  # which grows by being read
            return None
        if is_array(value):
            return SHAPE if id(owner_of_memory(value)) in self._written or value.dtype.hasobject else ARRAY
        if isinstance(value, (*_SEQUENCES, dict, set, frozenset)):
            return self._of_container(value, (*around, kind))
        if kind in around or not has_attributes(kind) or anatomy_of(kind).sort is not Sort.READABLE:
            return None
        kept = (item for item in attributes(value).items() if item[0] not in self._assigned)
        return {name: found for name, part in kept if (found := self.outline(part, (*around, kind)))} or None

    def _of_container(self, value: Any, around: tuple[type, ...]) -> Outline:
        if not isinstance(value, tuple | frozenset) and (write := self._written.get(id(value))):
            return LENGTH if write is Write.ITEMS and isinstance(value, _SEQUENCES) else None
        if ATOMS.issuperset(map(type, _items(value))):
            each = WHOLE
        else:
            each = functools.reduce(common, (self.outline(item, around) for item in _items(value)))
        if each == WHOLE and not (isinstance(value, dict) and self.outline([*value], around) != WHOLE):
            return WHOLE
        return [each] if each and not isinstance(value, set | frozenset) else LENGTH


def _items(container: Any) -> Iterable[Any]:
    return container.values() if isinstance(container, dict) else container


def common(one: Outline, other: Outline) -> Outline:
    """What both outlines cover."""
    if one == other:
        return one
    if isinstance(one, dict) and isinstance(other, dict):
        return {name: both for name in one if (both := common(one[name], other.get(name)))} or None
    if isinstance(one, list) and isinstance(other, list):
        return [both] if (both := common(one[0], other[0])) else LENGTH
    return SHAPE if [one, other] in ([ARRAY, SHAPE], [SHAPE, ARRAY]) else None


def coarser(value: Any, outline: Outline) -> Outline:
    """The next less exacting outline, for setups that differ in this one. In the end it is None."""
    if outline == ARRAY:
        return SHAPE
    is_sized = isinstance(outline, list) or (outline == WHOLE and isinstance(value, _SEQUENCES))
    return LENGTH if is_sized else None


def part_of(value: Any, outline: Outline) -> Any:
    """What the outline covers, as data that `==` compares. It raises if the value has another form."""
    if outline == WHOLE:
        return value
    if outline == LENGTH:
        return len(value)
    if isinstance(outline, list):
        return [part_of(item, outline[0]) for item in _items(value)]
    if isinstance(outline, dict):
        return [part_of(attributes(value)[name], outline[name]) for name in sorted(outline)]
    return value.shape if outline == SHAPE else (value.shape, value.tobytes())


def is_outline(outline: Any, depth: int = 0) -> bool:
    if isinstance(outline, str):
        return outline in (WHOLE, ARRAY, SHAPE, LENGTH)
    is_nested = isinstance(outline, dict) or (isinstance(outline, list) and len(outline) == 1)
    return is_nested and depth <= _DEEPEST + 1 and all(is_outline(one, depth + 1) for one in _items(outline))
