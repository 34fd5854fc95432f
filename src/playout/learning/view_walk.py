"""Takes a position apart as `cursors/compiled/view_inputs.py` reads it, for the survey of views."""

import collections
import enum
import functools
import numbers
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from playout.contract.fingerprints.invariants import SEQUENCES
from playout.contract.game import Game
from playout.contract.inputs import DEEPEST, ITEMS, LONGEST_RECORD, SEATS, ViewForm, joined
from playout.contract.objects.anatomy import attributes
from playout.contract.values import after_name, canonical, has_attributes

Path = tuple[int, ...]  # the words that are hashed into one


class Whole(NamedTuple):
    """A container or an object, as it was."""

    sort: str  # "list", "tuple", "array", "dict", "set", or else an object's class
    parts: Any
    length: int = 0
    is_item: bool = False  # it holds no container, as a card or a piece does not


class Walk:
    """What each path holds in one position, by place. With a `viewer`, seats are counted from that one."""

    def __init__(self, state: Game, forms: Mapping[Path, int], viewer: int | None = None) -> None:
        self._forms, self._viewer, self._players = forms, viewer, state.players
        self.held: dict[Path, list[tuple[Any, Any]]] = collections.defaultdict(list)
        self.originals: dict[Any, Any] = {}  # of the items that are `Whole`
        self.plain: dict[Path, Path] = {}  # for each path, the one that it has without a viewer
        self._fields(state, (), (), (), (type(state),), DEEPEST)

    def _fields(self, owner: Any, place: Any, path: Path, plain: Path, *rest: Any) -> tuple[Any, ...]:
        words = ((_word_of(name), value) for name, value in sorted(attributes(owner).items()))
        return tuple(self._value(value, place, (*path, word), (*plain, word), *rest) for word, value in words)

    def _value(self, value: Any, place: Any, path: Path, plain: Path, owners: Any, depth: int) -> Any:
        if hasattr(value, "flat") and not getattr(value, "ndim", 0):
            value = value.item()
        original = value
        if not (value is None or isinstance(value, numbers.Number | str | enum.Enum)):
            is_read = depth and type(value) not in owners and not self._forms.get(plain, 0) & ViewForm.SKIPPED
            value = self._whole(value, place, path, plain, owners, depth - 1) if is_read else Whole("", ())
        self.held[path].append((place, value))
        self.plain[path] = plain
        if isinstance(value, Whole) and value.is_item:
            self.originals[value] = original
        return value

    def _whole(self, value: Any, place: Any, path: Path, plain: Path, owners: Any, depth: int) -> Whole:
        form = self._forms.get(plain, 0) if self._viewer is not None else 0

        def item(key: Any, part: Any, seat: Any, word: int = ITEMS) -> Any:
            own = word
            if form & ViewForm.BY_SEAT and type(seat) is int and 0 <= seat < self._players:
                own = SEATS + (seat - (self._viewer or 0)) % self._players
                if not (form & ViewForm.UNPLACED or isinstance(value, Mapping)):
                    self._value(part, (*place, key), (*path, word), (*plain, word), owners, depth)
            return self._value(part, (*place, key), (*path, own), (*plain, word), owners, depth)

        if hasattr(value, "flat"):
            stride, flat = max(value.size // self._players, 1), enumerate(value.ravel().tolist())
            return Whole("array", tuple(item(at, one, at // stride) for at, one in flat), len(value))
        if isinstance(value, SEQUENCES):
            is_record = isinstance(value, tuple) and len(value) <= LONGEST_RECORD
            parts = tuple(item(at, one, at, ITEMS + (1 + at) * is_record) for at, one in enumerate(value))
            sort = "tuple" if isinstance(value, tuple) else "list"
            return Whole(sort, parts, len(parts), is_record and all(map(is_item, parts)))
        if isinstance(value, Mapping):
            keys = (key if type(key) is int else canonical(key) for key in value)
            pairs = frozenset(
                (key, item(key, one, key)) for key, one in zip(keys, value.values(), strict=True)
            )
            return Whole("dict", pairs, len(pairs))
        if isinstance(value, Set):
            return Whole("set", frozenset(item(None, one, None) for one in value), len(value))
        if not has_attributes(type(value)):
            return Whole("", ())
        parts = self._fields(value, place, path, plain, (*owners, type(value)), depth)
        return Whole(type(value).__qualname__, parts, 0, all(map(is_item, parts)))


_word_of = functools.lru_cache(maxsize=4096)(functools.partial(after_name, 0))


def is_item(value: Any) -> bool:
    return value.is_item if isinstance(value, Whole) else not isinstance(value, float)


def path_hash(path: Iterable[int], start: int = 0) -> int:
    return functools.reduce(joined, path, start)


def is_index(word: int) -> bool:
    return ITEMS <= word <= ITEMS + LONGEST_RECORD
