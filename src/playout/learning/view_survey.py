"""Finds out from random games how a policy should read a seat's view; `ViewForm` lists the ways.

A wrong guess here can only make a policy weaker. It reads nothing but views, so it cannot come to cheat.
"""

import collections
import enum
import functools
import itertools
import numbers
import operator
import statistics
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from playout.contract.fingerprints.invariants import SEQUENCES
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.inputs import DEEPEST, ITEMS, LONGEST_RECORD, SEATS, InputForm, ViewForm, joined
from playout.contract.objects.anatomy import attributes
from playout.contract.validation import Traits
from playout.contract.values import after_name, canonical, has_attributes
from playout.export.masking import view_of
from playout.learning.survey import Survey, choices_in
from playout.native.rng import Rng

Path = tuple[int, ...]  # the words that are hashed into one
_VIEWS, _VIEWED_POSITIONS, _VIEWED_PARTS = 10, 120, 200_000  # of one position, and limits on all of them
_MOST_KINDS = 400  # at one path, for each to be worth a token of its own
_FEW_KINDS = 4  # with no more, a list of fixed length is a board, and not a hand
_SHORT, _LARGEST_HAND = 8, 16  # lengths: for the indices of a list to count, and the parts of its items
_LEAST_KNOWN = 0.02  # the share of a path's values that `resample` has to leave alone, or they are noise
_CLEAR_LEAD, _FEWEST_CHANGES = 1.2, 16  # for telling whether indices are seats
_KEPT_FORMS = {
    InputForm.SKIPPED: ViewForm.SKIPPED,
    InputForm.HASHED: ViewForm.SKIPPED,
    InputForm.SPELLED: ViewForm.SPELLED,
    InputForm.BITS: ViewForm.BITS,
}


class ViewSurvey(NamedTuple):
    forms: dict[int, int]
    shares_tokens: bool
    shares_moves: bool


class _Whole(NamedTuple):
    """A container or an object, as it was."""

    sort: str  # "list", "tuple", "array", "dict", "set", or else an object's class
    parts: Any
    length: int = 0
    is_item: bool = False  # it holds no container, as a card or a piece does not


class _Walk:
    """What each path holds in one position, by place. With a `viewer`, seats are counted from that one."""

    def __init__(self, state: Game, forms: Mapping[Path, int], viewer: int | None = None) -> None:
        self._forms, self._viewer, self._players = forms, viewer, state.players
        self.held: dict[Path, list[tuple[Any, Any]]] = collections.defaultdict(list)
        self.plain: dict[Path, Path] = {}  # for each path, the one that it has without a viewer
        self._fields(state, (), (), (), (type(state),), DEEPEST)

    def _fields(self, owner: Any, place: Any, path: Path, plain: Path, *rest: Any) -> tuple[Any, ...]:
        words = ((_word_of(name), value) for name, value in sorted(attributes(owner).items()))
        return tuple(self._value(value, place, (*path, word), (*plain, word), *rest) for word, value in words)

    def _value(self, value: Any, place: Any, path: Path, plain: Path, owners: Any, depth: int) -> Any:
        if hasattr(value, "flat") and not getattr(value, "ndim", 0):
            value = value.item()
        if not (value is None or isinstance(value, numbers.Number | str | enum.Enum)):
            is_read = depth and type(value) not in owners and not self._forms.get(plain, 0) & ViewForm.SKIPPED
            value = self._whole(value, place, path, plain, owners, depth - 1) if is_read else _Whole("", ())
        self.held[path].append((place, value))
        self.plain[path] = plain
        return value

    def _whole(self, value: Any, place: Any, path: Path, plain: Path, owners: Any, depth: int) -> _Whole:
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
            return _Whole("array", tuple(item(at, one, at // stride) for at, one in flat), len(value))
        if isinstance(value, SEQUENCES):
            is_record = isinstance(value, tuple) and len(value) <= LONGEST_RECORD
            parts = tuple(item(at, one, at, ITEMS + (1 + at) * is_record) for at, one in enumerate(value))
            sort = "tuple" if isinstance(value, tuple) else "list"
            return _Whole(sort, parts, len(parts), is_record and all(map(_is_item, parts)))
        if isinstance(value, Mapping):
            keys = (key if type(key) is int else canonical(key) for key in value)
            pairs = frozenset(
                (key, item(key, one, key)) for key, one in zip(keys, value.values(), strict=True)
            )
            return _Whole("dict", pairs, len(pairs))
        if isinstance(value, Set):
            return _Whole("set", frozenset(item(None, one, None) for one in value), len(value))
        if not has_attributes(type(value)):
            return _Whole("", ())
        parts = self._fields(value, place, path, plain, (*owners, type(value)), depth)
        return _Whole(type(value).__qualname__, parts, 0, all(map(_is_item, parts)))


_word_of = functools.lru_cache(maxsize=4096)(functools.partial(after_name, 0))


def _is_item(value: Any) -> bool:
    return value.is_item if isinstance(value, _Whole) else not isinstance(value, float)


def _hashed(path: Iterable[int], start: int = 0) -> int:
    return functools.reduce(joined, path, start)


def _is_index(word: int) -> bool:
    return ITEMS <= word <= ITEMS + LONGEST_RECORD


def survey_views(found: Survey, traits: Traits) -> ViewSurvey:
    if traits.rebuilds:
        return ViewSurvey({}, False, False)
    games, rng = found.positions, Rng(0)
    offers = [(state, *choice) for game in games for state in game for choice in choices_in(state, traits)]
    choices = [(state, seat) for state, seat, _ in offers]
    rng.shuffle(choices)
    skipped = _Inherited(found.forms)
    walks = [[(_Walk(state, skipped), int(state.player)) for state in game] for game in games]
    parts = statistics.fmean(sum(map(len, walk.held.values())) for game in walks for walk, _ in game)
    viewed = choices[: min(int(_VIEWED_PARTS / _VIEWS / (parts + 1)) + 1, _VIEWED_POSITIONS) * traits.hidden]
    views = [(seat, [view_of(state, traits, seat, rng) for _ in range(_VIEWS)]) for state, seat in viewed]
    guesses = [(seat, _Walk(alike[0], skipped), _Walk(alike[1], skipped)) for seat, alike in views]
    plain = _Shapes(walks, guesses, skipped, traits.players).forms
    is_shared = any(form & ViewForm.BY_SEAT for form in plain.values())
    seen = [(seat, [_Walk(one, plain, seat) for one in alike]) for seat, alike in views]
    paths = {
        path: own
        for walk in (*(_Walk(state, plain, seat) for state, seat in choices[:_VIEWED_POSITIONS]),)
        for path, own in walk.plain.items()
    } | {path: own for _, alike in seen for path, own in alike[0].plain.items()}
    shapes = {path: plain.get(own, 0) for path, own in paths.items()}
    noises = [_Noise([alike for one, alike in seen if one == seat], shapes) for seat in range(traits.players)]
    if is_shared and not _are_lopsided(noises):
        forms = _Noise([alike for _, alike in seen], shapes).forms()
        hashed = {_hashed(path): form for path, form in forms.items() if form}
        return ViewSurvey(hashed, True, _have_same_moves(offers, traits.players))
    hashed = {
        _hashed(path, SEATS + seat): form & ~ViewForm.SEAT
        for seat, noise in enumerate(noises)
        for path, form in noise.forms().items()
    }
    return ViewSurvey({path: form for path, form in hashed.items() if form}, False, False)


def _have_same_moves(choices: Sequence[tuple[Game, int, list[Any]]], players: int) -> bool:
    """A move that names a seat is offered to only some seats, and means something else to each."""
    offers: dict[str, list[int]] = collections.defaultdict(list)
    for _, seat, moves in choices:
        for move in moves[:_MOST_KINDS]:
            offers[canonical(move)].append(seat)
    common = [seats for seats in offers.values() if len(seats) >= 4 * players]
    uneven = [seats for seats in common if len({*seats}) < players]
    return sum(map(len, uneven)) <= 0.4 * sum(map(len, common))


class _Inherited(dict[Path, int]):
    """The forms that hold for any model: of tables, links, hashes, bitboards and long texts."""

    def __init__(self, forms: Mapping[int, int]) -> None:
        self._forms = forms

    def get(self, path: Path, default: Any = 0) -> Any:
        if path not in self:
            form = self._forms.get(_hashed(ITEMS if _is_index(word) else word for word in path), 0)
            self[path] = _KEPT_FORMS.get(InputForm(form), default)
        return self[path]


class _Shapes:
    """The forms that follow from how the values at each path change in play."""

    def __init__(
        self,
        games: list[list[tuple[_Walk, int]]],
        guesses: list[tuple[int, _Walk, _Walk]],
        inherited: _Inherited,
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
        sorts = {value.sort for value in values if isinstance(value, _Whole) and not value.is_item}
        wholes = [value for value in values if isinstance(value, _Whole)]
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
        return len(self._values.get(path, ())) <= _MOST_KINDS and all(
            map(_is_item, self._values.get(path, ()))
        )

    def _form_of_items(self, path: Path) -> int:
        values, above = self._values[path] - {None}, self._values.get(path[:-1], ())
        lengths = {one.length for one in above if isinstance(one, _Whole)}
        is_loose = len(lengths) > 1 or self.forms.get(path[:-1], 0) & ViewForm.BAG  # so a 0 needs a token too
        if all(type(value) is int and SIMULTANEOUS <= value < self._players for value in values):
            return (ViewForm.SEAT if len(values) > 1 else 0) | (ViewForm.WHOLE if is_loose else 0)
        wholes = [value for value in values if isinstance(value, _Whole)]
        is_nested = any(isinstance(part, _Whole) for value in wholes for part in value.parts)
        if not self._has_kinds(path) or is_nested:
            return 0
        if not wholes:
            return ViewForm.WHOLE + ViewForm.UNDIVIDED if is_loose else 0
        return ViewForm.WHOLE + ViewForm.UNDIVIDED * (max(lengths, default=0) > _LARGEST_HAND)

    def _changes(self, path: Path, steps: Any) -> list[tuple[int, _Whole, _Whole]]:
        return [
            (seat, one, other)
            for seat, before, after in steps
            for (_, one), (_, other) in zip(before.held.get(path, ()), after.held.get(path, ()), strict=False)
            if isinstance(one, _Whole) and isinstance(other, _Whole) and one != other
        ]

    def _seats_in(self, path: Path, wholes: list[_Whole]) -> int:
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
            if len(changes) >= _FEWEST_CHANGES:
                counted = _concentration((at - seat) % players for seat, at in changes)
                leads.append(counted / _concentration(at for _, at in changes))
        if max(leads, default=1) > _CLEAR_LEAD:
            return ViewForm.BY_SEAT + ViewForm.UNPLACED
        is_doubtful = min(leads, default=1) > 1 / _CLEAR_LEAD and not any(map(_is_index, path))
        return ViewForm.BY_SEAT * is_doubtful

    def _form_of_sequences(self, path: Path, wholes: list[_Whole]) -> int:
        lengths, items = {value.length for value in wholes}, {part for one in wholes for part in one.parts}
        if (seats := self._seats_in(path, wholes)) or wholes[0].sort == "array":
            return seats
        are_items = len(items) <= _MOST_KINDS and all(map(_is_item, items))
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


class _Noise:
    """Finds the paths that hold only what `resample` has drawn, by comparing the views of each position."""

    def __init__(self, positions: list[list[_Walk]], shapes: dict[Path, int]) -> None:
        self._positions, self._shapes = positions, shapes
        self.known: dict[Path, float] = {}  # of the values at each path that has only items
        self._sizes: dict[Path, int] = {}
        for path in shapes:
            held = [[view.held.get(path, []) for view in views] for views in positions]
            if all(_is_item(value) or isinstance(value, float) for views in held for _, value in views[0]):
                self._sizes[path] = sum(len(views[0]) for views in held)
                self.known[path] = _share_in_all(held)

    def _is_in_bag(self, path: Path) -> bool:
        return bool(self._shapes.get(path[:-1], 0) & ViewForm.BAG) or any(
            value.sort == "set"
            for views in self._positions
            for _, value in views[0].held.get(path[:-1], ())
            if isinstance(value, _Whole)
        )

    def forms(self) -> dict[Path, int]:
        forms, varying = dict(self._shapes), [path for path, share in self.known.items() if share < 1]
        outermost = [path for path in varying if path[:-1] not in varying]
        pool = self._pool(outermost)
        stock = max(
            pool, key=self._sizes.__getitem__, default=None
        )  # it is what the others leave of the pool
        for path in varying:
            known, is_in_bag = self.known[path], self._is_in_bag(path)
            if is_in_bag and path != stock:
                held = [[view.held.get(path, []) for view in views] for views in self._positions]
                known = _share_in_all([[[value for _, value in one] for one in views] for views in held])
            has_known_parts = any(
                share >= _LEAST_KNOWN for own, share in self.known.items() if own[:-1] == path
            )
            if known < _LEAST_KNOWN:
                forms[path] = ViewForm.SKIPPED * (is_in_bag or not has_known_parts)
            if path in pool:
                forms[path] |= ViewForm.POOLED
                if is_in_bag:  # each item has to count once
                    forms[path[:-1]] = ViewForm.BAG + ViewForm.UNPLACED
        return forms

    def _pool(self, paths: list[Path]) -> list[Path]:
        """Those among which `resample` only moves things about, so that what they hold together is known."""
        surpluses = {path: collections.Counter[Any]() for path in paths}  # of one view over another
        for number, (one, other, *_) in enumerate(self._positions):
            for path, surplus in surpluses.items():
                surplus.update((number, value) for _, value in one.held.get(path, ()))
                surplus.subtract((number, value) for _, value in other.held.get(path, ()))
        pool, total = [*paths], collections.Counter[Any]()
        for surplus in surpluses.values():
            total.update(surplus)

        def gain_without(path: Path) -> int:
            return sum(abs(total[key]) - abs(total[key] - count) for key, count in surpluses[path].items())

        while any(total.values()):
            pool.remove(worst := max(pool, key=gain_without))
            total.subtract(surpluses[worst])
        return pool


def _share_in_all(positions: list[list[list[Any]]]) -> float:
    """The share of what a position's first view holds that all its views do."""
    common = sum(
        functools.reduce(operator.and_, map(collections.Counter, views)).total()
        if views.count(views[0]) < len(views)
        else len(views[0])
        for views in positions
    )
    return common / total if (total := sum(len(views[0]) for views in positions)) else 1.0


def _are_lopsided(noises: list[_Noise]) -> bool:
    """Whether a path is noise to one seat and known to another, as `self.north_hand` is."""
    met = [noise for noise in noises if noise.known]
    return any(
        one.known[path] < _LEAST_KNOWN
        and other.known.get(path) == 1
        and other._sizes[path] >= _FEWEST_CHANGES
        for one, other in itertools.permutations(met, 2)
        for path in one.known
    )
