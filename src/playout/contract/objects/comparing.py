"""Where two objects differ."""

import enum
import sys
from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, NamedTuple

from playout.contract.objects.anatomy import ATOMS, Anatomy, Sort, anatomy_of, is_array, is_frozen
from playout.contract.objects.reach import reach_of
from playout.contract.objects.walking import shortened

MISSING = object()


class Rigour(enum.Enum):
    EQUALITY = enum.auto()  # an object's own `==` has the last word
    CONTENTS = enum.auto()  # objects are looked into, whatever their `==` says
    IDENTITY = enum.auto()  # classes, the order of dicts, and which references share an object count too


class Pair(NamedTuple):
    left: Any
    right: Any
    holder: "Pair | None" = None
    step: int | str = ""  # their place among the holder's items, or else their label

    def path(self, start: str = "self") -> str:
        steps, pair = [], self
        while holder := pair.holder:
            anatomy = anatomy_of(type(holder.left))
            steps.append(pair.step if isinstance(pair.step, str) else anatomy.label(holder.left, pair.step))
            pair = holder
        return start + shortened(steps[::-1])


def are_equal(left: Any, right: Any) -> bool:
    """For numbers, texts and arrays of them. NaN equals itself."""
    if is_array(left) or is_array(right):
        both_float = all(is_array(side) and side.dtype.kind == "f" for side in (left, right))
        return bool(sys.modules["numpy"].array_equal(left, right, equal_nan=both_float))
    answer = left == right
    if not isinstance(answer, bool) and hasattr(answer, "all"):  # a NumPy scalar beside a list
        return not answer.shape and bool(answer)
    return bool(answer) or (left != left and right != right)


def same(left: Any, right: Any) -> bool:
    """Equality that looks into arrays, and into objects that define no `==` of their own."""
    if left is right:
        return True
    if type(left) in ATOMS and type(right) in ATOMS:
        return are_equal(left, right)
    return Comparison().differing(left, right) is None


def distance(left: Any, right: Any, shared: Container[int] | None = None) -> int | None:
    """None if they differ. Otherwise the number of objects in which they are only alike, and not the same."""
    comparison = Comparison(shared=shared)
    return None if comparison.differing((left,), (right,)) else len(comparison._met)


def difference(left: Any, right: Any, **options: Any) -> str | None:
    """The path, from `self`, of the nearest part in which two objects differ. See `Comparison`."""
    pair = Comparison(**options).differing(left, right)
    return pair.path() if pair else None


def first_difference(state: object, other: object, **options: Any) -> str | None:
    """Where two positions of one game differ, whatever the game's own `==` says."""
    return difference(state, other, shared=reach_of(type(state)).shared, **options)


class Comparison:
    """Generators, and objects that can be neither read nor compared, give no evidence of a difference."""

    def __init__(
        self,
        rigour: Rigour = Rigour.EQUALITY,
        alike: Callable[[Any, Any], bool] = are_equal,
        ignores: Callable[[str, Any, Any], bool] | None = None,
        shared: Container[int] | None = None,
    ) -> None:
        """`alike` compares numbers, texts and arrays. `ignores` is asked of each attribute's name and values.

        An object whose id is `shared` differs from all others. Without that knowledge, so does any object
        that holds nothing.
        """
        self._rigour, self._alike, self._ignores, self._shared = rigour, alike, ignores, shared
        self._waiting: deque[Pair] = deque()
        self._sets: list[Pair] = []
        self._met: dict[tuple[int, int], Pair] = {}  # a pair is kept, so that its ids stay in use
        # For each side, by id: the other side's object that was first met in the same place.
        self.partners: tuple[dict[int, Any], dict[int, Any]] = {}, {}

    def differing(self, left: Any, right: Any) -> Pair | None:
        self._waiting.append(Pair(left, right))
        while self._waiting or self._sets:
            # Sets come last, when it is known which object stands for which.
            is_set = not self._waiting
            pair = self._sets.pop() if is_set else self._waiting.popleft()
            if not (self._match_members(pair) if is_set else self._may_agree(pair)):
                return pair
        return None

    def _may_agree(self, pair: Pair) -> bool:
        """False if the two differ in themselves. Their parts are left waiting."""
        left, right, holder, _ = pair
        if left is right or (id(left), id(right)) in self._met:
            return True
        ours, theirs = anatomy_of(type(left)), anatomy_of(type(right))
        if Sort.LUCK in (ours.sort, theirs.sort):
            return True
        if _is_leaf(left, ours) or _is_leaf(right, theirs):
            return self._alike(left, right)
        self._met[id(left), id(right)] = pair
        # Positions go by their attributes: the two that were given, and any that have `Game.__eq__`.
        is_game = getattr(type(left).__eq__, "by_attributes", not holder and self._shared is not None)
        has_a_say = ours.sort is Sort.OPAQUE or (self._rigour is Rigour.EQUALITY and not is_game)
        held = ours.is_closed and getattr(type(left), "_playout_holds", None)  # in an adapter's sandbox
        if held and self._rigour is Rigour.IDENTITY and type(left) is type(right):
            self._waiting.append(Pair(getattr(left, held), getattr(right, held), pair, f".{held}"))
            return True
        if has_a_say and (verdict := _own_verdict(left, right, ours)) is not None:
            # Between two positions, `==` fails on any part that goes by identity, as in a `WeakSet`.
            is_owned = self._shared is not None and not any(id(one) in self._shared for one in (left, right))
            if verdict or not is_owned or ours.sort is not Sort.READABLE:
                return verdict
        if not self._are_of_one_shape(left, right, ours, theirs) or self._is_miscast(pair, ours):
            return False
        if not ours.is_closed:
            if not self._pair_items(pair, ours, theirs):
                return False
            self._pair_attributes(pair, ours, theirs, is_game)
        return True

    def _are_of_one_shape(self, left: Any, right: Any, ours: Anatomy, theirs: Anatomy) -> bool:
        if Sort.SINGULAR in (ours.sort, theirs.sort):
            return type(left) is type(right) is object or bool(left == right)
        if self._rigour is Rigour.EQUALITY and _family(ours) in (list, tuple, deque, dict, set):
            return _family(ours) is _family(theirs)
        return type(left) is type(right) and ours.frame(left) == theirs.frame(right)

    def _is_miscast(self, pair: Pair, anatomy: Anatomy) -> bool:
        """Whether one of the two is known to stand for another object."""
        left, right, holder, _ = pair
        if anatomy.base is object and _is_by_identity(left) and anatomy.sort is not Sort.OPAQUE:
            if self._shared is None and self._rigour is Rigour.EQUALITY and not anatomy.attributes(left):
                return True
            if holder and self._shared and (id(left) in self._shared or id(right) in self._shared):
                return True
        if not anatomy.blank:
            return False
        firsts = self.partners[0].setdefault(id(left), right), self.partners[1].setdefault(id(right), left)
        return (
            self._rigour is Rigour.IDENTITY
            and not is_frozen(type(left))
            and (firsts[0] is not right or firsts[1] is not left)
        )

    def _pair_items(self, pair: Pair, ours: Anatomy, theirs: Anatomy) -> bool:
        left, right = pair[:2]
        items, others = ours.items(left), theirs.items(right)
        if _family(ours) is dict:
            items, others = items[: 2 * len(left)], others[: 2 * len(right)]
            keys = items[: len(left)]
            if (
                self._rigour is not Rigour.IDENTITY
                and len(left) == len(right)
                and dict.keys(left) == dict.keys(right)
            ):
                others = [*keys, *(dict.__getitem__(right, key) for key in keys)]
        if len(items) != len(others):
            return False
        if _family(ours) is set:
            self._sets.append(pair)
        elif self._rigour is Rigour.IDENTITY or not (
            ATOMS.issuperset(map(type, [*items, *others])) and items == others
        ):
            self._wait(pair, items, others, range(len(items)))
        return True

    def _pair_attributes(self, pair: Pair, ours: Anatomy, theirs: Anatomy, is_game: bool) -> None:
        left, right = pair[:2]
        own, other = ours.attributes(left), theirs.attributes(right)
        for name in own | other:
            # A game's `player`, for one, may have been set or may still be the class's.
            one = own.get(name, getattr(type(left), name, MISSING) if is_game else MISSING)
            two = other.get(name, getattr(type(right), name, MISSING) if is_game else MISSING)
            if one is not two and not (self._ignores and self._ignores(name, one, two)):
                self._waiting.append(Pair(one, two, pair, f".{name}"))

    def _wait(self, holder: Pair, items: Iterable[Any], others: Iterable[Any], places: Sequence[Any]) -> None:
        pairs = zip(items, others, places, strict=True)
        self._waiting += [Pair(one, two, holder, place) for one, two, place in pairs if one is not two]

    def _match_members(self, pair: Pair) -> bool:
        """Pair the members of two sets: equal ones, known partners, and then those that look alike."""
        left, right = pair[:2]
        unmatched, rest = {member: member for member in right}, []
        for member in left:
            partner = unmatched.pop(self.partners[0].get(id(member), member), MISSING)
            if partner is MISSING:
                rest.append(member)
            else:
                self._wait(pair, [member], [partner], [".<...>"])
        others = [*unmatched]
        for member in rest:
            twins = (at for at, other in enumerate(others) if not self._looks_different(member, other))
            if (at := next(twins, None)) is None:
                return False
            del others[at]
        return True

    def _looks_different(self, left: Any, right: Any) -> bool:
        trial = Comparison(self._rigour, self._alike, self._ignores, self._shared)
        trial._met, trial.partners = self._met.copy(), (self.partners[0].copy(), self.partners[1].copy())
        return trial.differing(left, right) is not None


def _is_by_identity(value: Any) -> bool:
    return bool(value.__class__.__eq__ is object.__eq__)


def _is_leaf(value: Any, anatomy: Anatomy) -> bool:
    return anatomy.sort is Sort.VALUE or (is_array(value) and value.dtype.kind != "O")


def _family(anatomy: Anatomy) -> type:
    return dict if issubclass(anatomy.base, dict) else set if anatomy.base is frozenset else anatomy.base


def _own_verdict(left: Any, right: Any, anatomy: Anatomy) -> bool | None:
    """What the class's own `==` says, if it has one that gives an answer."""
    cls: Any = type(left)
    if hasattr(cls, "equals") and anatomy.sort is Sort.OPAQUE:  # a data frame's `==` goes cell by cell
        return bool(left.equals(right))
    is_inherited = cls.__eq__ is anatomy.base.__eq__ or cls.__eq__ is dict.__eq__
    if _is_by_identity(left) or (is_inherited and anatomy.sort is Sort.READABLE):
        return None
    try:
        return bool(left == right)
    except (ValueError, RuntimeError):  # it compares arrays, or goes round a cycle
        return None
