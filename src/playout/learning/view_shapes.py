"""Tells hands, piles, boards and lists of seats apart, by how they change in random games."""

import collections
import itertools
import operator
from collections.abc import Iterable, Mapping
from typing import Any

from playout.contract.game import SIMULTANEOUS
from playout.contract.inputs import ITEMS, InputForm, ViewForm
from playout.learning.view_walk import Path, Walk, Whole, is_index, is_item, path_hash

MOST_KINDS = 400  # at one path, for each to be worth a token of its own
_FEW_KINDS = 4  # with no more, a list of fixed length is a board, and not a hand
_SHORT, _LARGEST_HAND = 8, 16  # lengths: for the indices of a list to count, and the parts of its items
_CLEAR_LEAD, FEWEST_CHANGES = 1.2, 16  # for telling whether indices are seats
_KEPT_FORMS = {
    InputForm.SKIPPED: ViewForm.SKIPPED,
    InputForm.HASHED: ViewForm.SKIPPED,
    InputForm.SPELLED: ViewForm.SPELLED,
    InputForm.BITS: ViewForm.BITS,
}


class Inherited(dict[Path, int]):
    """The forms that hold for any model: of tables, links, hashes, bitboards and long texts."""

    def __init__(self, forms: Mapping[int, int]) -> None:
        self._forms = forms

    def get(self, path: Path, default: Any = 0) -> Any:
        if path not in self:
            form = self._forms.get(path_hash(ITEMS if is_index(word) else word for word in path), 0)
            self[path] = _KEPT_FORMS.get(InputForm(form), default)
        return self[path]


class Shapes:
    """The forms that follow from how the values at each path change in play."""

    def __init__(
        self,
        games: list[list[tuple[Walk, int]]],
        guesses: list[tuple[int, Walk, Walk]],
        inherited: Inherited,
        players: int,
    ) -> None:
        """The `games` have each position's mover, and the `guesses` are two views of one seat's."""
        self._players, self._walks = players, [walk for game in games for walk, _ in game]
        steps = [pair for game in games for pair in itertools.pairwise(game)]
        self._by_mover = [(mover, before, after) for (before, mover), (after, _) in steps]
        by_next_mover = [(mover, before, after) for (before, _), (after, mover) in steps]
        self._evidence = self._by_mover, by_next_mover, guesses
        self._values: dict[Path, set[Any]] = collections.defaultdict(set)
        for walk in self._walks:
            for path, held in walk.held.items():
                self._values[path].update(value for _, value in held)
        self.forms: dict[Path, int] = {}
        for path in sorted(self._values, key=len):
            form = inherited.get(path)
            self.forms[path] = form if form & ViewForm.SKIPPED else form | self._form(path)

    def _form(self, path: Path) -> int:
        values = self._values[path]
        sorts = {value.sort for value in values if isinstance(value, Whole) and not value.is_item}
        wholes = [value for value in values if isinstance(value, Whole)]
        if wholes and {value.sort for value in wholes} <= {"list", "tuple", "array"}:
            if sorts or len({value.length for value in wholes}) > 1:
                return self._form_of_sequences(path, wholes)
            return self._seats_in(path, wholes) or self._form_of_items(path)
        if sorts == {"dict"}:
            keys = {key for value in wholes for key, _ in value.parts}
            are_seats = self._players > 1 and keys <= {*range(self._players)}
            return ViewForm.BY_SEAT * are_seats
        return 0 if sorts else self._form_of_items(path)

    def _has_kinds(self, path: Path) -> bool:
        return len(self._values.get(path, ())) <= MOST_KINDS and all(map(is_item, self._values.get(path, ())))

    def _form_of_items(self, path: Path) -> int:
        values, above = self._values[path] - {None}, self._values.get(path[:-1], ())
        lengths = {one.length for one in above if isinstance(one, Whole)}
        is_loose = len(lengths) > 1 or self.forms.get(path[:-1], 0) & ViewForm.BAG  # so a 0 needs a token too
        if all(type(value) is int and SIMULTANEOUS <= value < self._players for value in values):
            return (ViewForm.SEAT if len(values) > 1 else 0) | (ViewForm.WHOLE if is_loose else 0)
        wholes = [value for value in values if isinstance(value, Whole)]
        is_nested = any(isinstance(part, Whole) for value in wholes for part in value.parts)
        if not self._has_kinds(path) or is_nested:
            return 0
        if not wholes:
            return ViewForm.WHOLE + ViewForm.UNDIVIDED if is_loose else 0
        return ViewForm.WHOLE + ViewForm.UNDIVIDED * (max(lengths, default=0) > _LARGEST_HAND)

    def _changes(self, path: Path, steps: list[tuple[int, Walk, Walk]]) -> list[tuple[int, Whole, Whole]]:
        return [
            (seat, one, other)
            for seat, before, after in steps
            for (_, one), (_, other) in zip(before.held.get(path, ()), after.held.get(path, ()), strict=False)
            if isinstance(one, Whole) and isinstance(other, Whole) and one != other
        ]

    def _seats_in(self, path: Path, wholes: list[Whole]) -> int:
        """Indices are seats if the mover's helps to foretell them. In doubt they are read both ways."""
        players, is_fixed = self._players, len({value.length for value in wholes}) == 1
        if players == 1 or max(value.length for value in wholes) != players:
            return 0
        leads = []
        for steps in self._evidence if is_fixed else self._evidence[:1]:
            changes = [
                (seat, at * players // max(len(one.parts), len(other.parts), players))
                for seat, one, other in self._changes(path, steps)
                for at, part in enumerate(other.parts if seat >= 0 else ())
                if one.parts[at : at + 1] != (part,)
            ]
            if not is_fixed:
                return (ViewForm.BY_SEAT + ViewForm.UNPLACED) * all(itertools.starmap(operator.eq, changes))
            if len(changes) >= FEWEST_CHANGES:
                counted = _concentration((at - seat) % players for seat, at in changes)
                leads.append(counted / _concentration(at for _, at in changes))
        if max(leads, default=1) > _CLEAR_LEAD:
            return ViewForm.BY_SEAT + ViewForm.UNPLACED
        is_doubtful = min(leads, default=1) > 1 / _CLEAR_LEAD and not any(map(is_index, path))
        return ViewForm.BY_SEAT * is_doubtful

    def _form_of_sequences(self, path: Path, wholes: list[Whole]) -> int:
        lengths, items = {value.length for value in wholes}, {part for one in wholes for part in one.parts}
        if (seats := self._seats_in(path, wholes)) or wholes[0].sort == "array":
            return seats
        are_items = len(items) <= MOST_KINDS and all(map(is_item, items))
        if len(lengths) == 1:
            return ViewForm.BAG * (are_items and len(items) > _FEW_KINDS and max(lengths) <= _LARGEST_HAND)
        steps = [(one.parts, other.parts) for _, one, other in self._changes(path, self._by_mover)]
        is_ordered = all(one[: len(other)] == other[: len(one)] for one, other in steps)
        is_pile = is_ordered and any(len(other) == len(one) + 1 for one, other in steps)
        if not are_items:
            return ViewForm.LATEST + (ViewForm.UNPLACED + ViewForm.BAG) * (max(lengths) > _LARGEST_HAND)
        if is_ordered and max(lengths) <= _SHORT:
            return ViewForm.BAG
        return ViewForm.BAG + ViewForm.UNPLACED + ViewForm.LATEST * is_pile


def _concentration(values: Iterable[int]) -> float:
    """The odds that two of them are equal."""
    counts = collections.Counter(values)
    return sum(count * (count - 1) for count in counts.values()) / counts.total() ** 2 + 1e-9
