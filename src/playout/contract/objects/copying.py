"""Copies that play on exactly as their originals would.

`copy.deepcopy` does not make those. It copies `KING`, shares a lambda over `self`, reorders a set, parts an
array from its views, trusts a `__reduce__` that forgets the game, and fails on a long chain of objects.
"""

import copy
import functools
import itertools
import operator
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from playout.contract.errors import UncopyableError
from playout.contract.objects import hooks, sets
from playout.contract.objects.addresses import refuse_stale_ids
from playout.contract.objects.anatomy import (
    ATOMS,
    PLAIN_INSTANCE,
    WEAK,
    Anatomy,
    Sort,
    anatomy_of,
    attributes,
    global_generators,
    owner_of_memory,
)
from playout.contract.objects.code import is_users_module
from playout.contract.objects.comparing import MISSING, Rigour, difference
from playout.contract.objects.reach import Reach, reach_of
from playout.contract.objects.walking import Visit, walk

T = TypeVar("T")
Way = Callable[[Any, Any, int], Any]  # a method of `Copier`, given an object and its depth
_DEEPEST = 24  # what lies deeper waits its turn, so that no chain of objects is too long
_LARGEST_OWNER = 1000  # times the size of its view. A larger one is copied only if the position holds it
_INDIRECT = (types.CellType, *WEAK)
_NOTHING: Mapping[int, Any] = {}
_are_atoms = ATOMS.issuperset
# These pass by a class's own `__getattribute__`, `__setattr__` and `__new__`.
_getattr, _setattr, _new = object.__getattribute__, object.__setattr__, object.__new__


class _StartAgain(Exception):
    """More is known now, so that some object may have been copied the wrong way."""


class CannotCopy(Exception):
    """Its arguments are the object, and perhaps what to call it."""


def copy_of(state: T, renew: Callable[[Any], Any] | None = None) -> T:
    """A position's copy. See `Copier` for `renew`."""
    if (twin := flat_copy(state)) is not None:
        return twin
    reach = reach_of(type(state))
    twin = Copier(reach, renew=renew).copy(state)
    if reach.calls_id and not _has_own_copy(type(state)):  # that may go on to mend the ids
        refuse_stale_ids(state, twin, reach)
    return twin


def _has_own_copy(cls: type) -> bool:
    return sum("copy" in vars(base) for base in cls.__mro__) > 1


def flat_copy(state: T) -> T | None:
    """The copy of a position that holds only numbers and texts. For any other, None."""
    values = state.__dict__
    if not _are_atoms(map(type, values.values())) or anatomy_of(type(state)) is not PLAIN_INSTANCE:
        return None
    _setattr(twin := _new(type(state)), "__dict__", values.copy())
    return twin


def copy_of_part(value: T, game: type) -> T:
    """A copy of a move, or of anything else that a game has made."""
    return value if type(value) in ATOMS else Copier(reach_of(game)).copy(value, is_owned=False)


def take_place_of(state: T, other: T) -> None:
    """Give `state` the attributes of a spare position. What leads back to that one will lead to `state`."""
    reach, own = reach_of(type(state)), attributes(other)
    visits = [*walk(other, reach.shared)]
    if any(hasattr(one.value, "_playout_copy") or any(part is other for part in one.parts) for one in visits):
        own = Copier(reach, {id(other): state}, lambda generator: generator).copy(own)
    anatomy_of(type(state)).set_attributes(state, own)


class Copier:
    """Makes a *twin* of each object. How, it decides once for each class: that is the class's `Way`."""

    def __init__(
        self, reach: Reach, kept: Mapping[int, Any] = _NOTHING, renew: Callable[[Any], Any] | None = None
    ) -> None:
        """`kept` has, by id, what stands for objects that are not to be copied.

        `renew` gives what stands for a generator. By default it is copied, with the draws ahead of it.
        """
        self.reach, self.kept, self._renew = reach, kept, renew
        self._shared = reach.shared
        self._ways: dict[type, Way] = reach.ways

    def copy(self, root: T, *, is_owned: bool = True, stand_ins: Sequence[tuple[Any, Any]] = ()) -> T:
        """If it `is_owned`, the root is copied even where the rules can name it.

        `stand_ins` are pairs of an object to leave out, and one whose copy takes its place.
        """
        while True:
            self.copies: dict[int, Any] = {}  # by the id of the original
            self._root, self._has_looked_for_growth = root, False
            self._postponed: list[Callable[[], object]] = []
            self._unhashed: list[tuple[Anatomy, Any, Any, Sequence[Any]]] = []  # dicts and sets to fill
            self._held: set[int] | None = None  # see `_holds`
            self._alive: list[Any] = []  # so that no id among the copies is used again
            try:
                for left_out, other in stand_ins:
                    self.copies[id(left_out)] = self.twin(other, 0)
                is_new = is_owned and id(root) not in self.copies
                twin: T = self._way(type(root))(self, root, 0) if is_new else self.twin(root, 0)
                if self._postponed or self._unhashed:
                    self._finish()
                return twin
            except _StartAgain:
                continue
            except CannotCopy as failure:
                self._find_way_round(failure)

    def twin(self, value: Any, depth: int) -> Any:
        kind, key = type(value), id(value)
        if kind is tuple and _are_atoms(map(type, value)):
            return value
        if key in self.copies:
            return self.copies[key]
        if key in self.kept:
            return self.kept[key]
        if key in self._shared and self.may_share(value):
            return value
        if kind is not list:
            return (self._ways.get(kind) or self._way(kind))(self, value, depth + 1)
        twin = self.copies[key] = value[:]
        if not _are_atoms(map(type, value)):
            if depth < _DEEPEST:
                twin[:] = [item if type(item) in ATOMS else self.twin(item, depth + 1) for item in value]
            else:
                self._postponed.append(functools.partial(self._fill, value, twin, 0))
        return twin

    def may_share(self, value: Any) -> bool:
        """Asked of each object that the rules can name."""
        return True

    def _way(self, kind: type) -> Way:
        if kind not in self._ways:
            has_grown = self.reach.meet(kind)
            self._ways[kind] = self.way_for(kind)
            if has_grown:
                raise _StartAgain
        return self._ways[kind]

    def way_for(self, kind: type) -> Way:
        anatomy = anatomy_of(kind)
        exact: dict[type, Way] = {dict: Copier._dict, set: Copier._set, types.FunctionType: Copier._function}
        if kind in exact:
            return exact[kind]
        if hasattr(kind, "_playout_copy"):
            return Copier._note
        if anatomy.sort is not Sort.READABLE:
            if issubclass(kind, type | types.ModuleType):
                return Copier._code
            by_sort = {Sort.LUCK: Copier._generator, Sort.OPAQUE: Copier._by_itself}
            return by_sort.get(anatomy.sort, Copier.itself)
        if anatomy.base.__name__ == "ndarray":
            return Copier.array
        if anatomy.base in _INDIRECT:
            return Copier._indirect
        if hasattr(kind, "__deepcopy__") and anatomy.blank:
            return Copier._first_with_hook
        return _by_parts(anatomy)

    def _finish(self) -> None:
        while self._postponed:
            self._postponed.pop()()
        # Keys are hashed last, when they are whole.
        unhashed, self._unhashed = self._unhashed, []
        for anatomy, twin, model, items in unhashed:
            anatomy.fill(twin, model, items)

    # Readable objects

    def itself(self, value: Any, depth: int) -> Any:
        return value

    def _note(self, value: Any, depth: int) -> Any:
        """One of Playout's own, which no walk enters, and which holds some of the position's objects."""
        return value._playout_copy(lambda part: part if type(part) in ATOMS else self.twin(part, depth))

    def _code(self, value: Any, depth: int) -> Any:
        """A class, module or function. What it names is shared from now on."""
        if self.reach.meet(value):
            raise _StartAgain
        return value

    def _function(self, value: Any, depth: int) -> Any:
        return self._rigid(self._code(value, depth), depth)

    def _dict(self, value: dict[Any, Any], depth: int) -> Any:
        if depth >= _DEEPEST or not (_are_atoms(map(type, value)) or _are_flat_tuples(value)):
            return self.mutable(value, depth)
        twin = self.copies[id(value)] = value.copy()
        for key, item in value.items():
            if type(item) not in ATOMS:
                twin[key] = self.twin(item, depth)
        return twin

    def _set(self, value: set[Any], depth: int) -> Any:
        if not (_are_atoms(map(type, value)) or _are_flat_tuples(value)):
            return self.mutable(value, depth)
        twin = self.copies[id(value)] = sets.exact_copy(value)
        return twin

    def _instance(self, value: Any, depth: int) -> Any:
        """The commonest case of `mutable`: an object that is its `__dict__` and no more."""
        own = _getattr(value, "__dict__")
        if depth >= _DEEPEST or id(own) in self._shared:
            return self.mutable(value, depth)
        if not self._has_looked_for_growth and depth:
            self._look_for_growth()
        twin = self.copies[id(value)] = _new(type(value))
        _setattr(twin, "__dict__", values := own.copy())
        for name, item in own.items():
            if type(item) not in ATOMS:
                values[name] = self.twin(item, depth)
        return twin

    def mutable(self, value: Any, depth: int) -> Any:
        anatomy = anatomy_of(type(value))
        assert anatomy.blank
        if not self._has_looked_for_growth and (anatomy.has_dict or anatomy.slots):
            self._look_for_growth()
        twin = self.copies[id(value)] = anatomy.blank(value)
        if anatomy.has_dict and ((own := _getattr(value, "__dict__")) is value or id(own) in self._shared):
            _setattr(twin, "__dict__", twin if own is value else own)
        elif anatomy.has_dict or anatomy.slots:
            anatomy.set_attributes(twin, anatomy.attributes(value))  # it may be hashed before it is filled
        if anatomy.base is list:
            anatomy.fill(twin, value, anatomy.items(value))  # an iterator may need its length
        if depth < _DEEPEST:
            self._fill(value, twin, depth)
        else:
            self._postponed.append(functools.partial(self._fill, value, twin, 0))
        return twin

    def _fill(self, value: Any, twin: Any, depth: int) -> None:
        anatomy = anatomy_of(type(value))
        items = self._twins(anatomy.items(value), depth)
        if issubclass(anatomy.base, dict | set):
            self._unhashed.append((anatomy, twin, value, items))
        else:
            anatomy.fill(twin, value, items)
        self._copy_attributes(anatomy, value, twin, depth)

    def _copy_attributes(self, anatomy: Anatomy, value: Any, twin: Any, depth: int) -> None:
        own = anatomy.attributes(value)
        if own and own is not value and id(own) not in self._shared:
            anatomy.set_attributes(twin, dict(zip(own, self._twins(own.values(), depth), strict=True)))

    def _twins(self, parts: Any, depth: int) -> list[Any]:
        return [part if type(part) in ATOMS else self.twin(part, depth) for part in parts]

    def _rigid(self, value: Any, depth: int) -> Any:
        """One that cannot be filled later. It stays itself if its parts do."""
        anatomy = anatomy_of(type(value))
        assert anatomy.build
        if depth > 2 * _DEEPEST:
            # A history such as `(move, earlier)` is built from its far end.
            for visit in reversed([*walk(value, self.copies, _is_rigid)][1:]):
                self.twin(visit.value, _DEEPEST)
        originals = anatomy.items(value)
        items = self._twins(originals, depth)
        if id(value) in self.copies:  # one of its parts leads back to it
            return self.copies[id(value)]
        if all(map(operator.is_, items, originals)) and not anatomy.attributes(value):
            self.copies[id(value)] = value
            return value
        twin = self.copies[id(value)] = anatomy.build(value, items)
        self._copy_attributes(anatomy, value, twin, depth)
        return twin

    def _indirect(self, value: Any, depth: int) -> Any:
        """A weak reference or a closure's cell may lead out of the position, to a window or a client."""
        anatomy = anatomy_of(type(value))
        target = next(iter(anatomy.items(value)), None)
        is_tool = anatomy_of(type(target)).sort is Sort.OPAQUE or type(target) in self.reach.tools_in_closures
        if (is_tool or anatomy.build) and not isinstance(target, Iterator) and not self._holds(target):
            return value
        return self._rigid(value, depth) if anatomy.build else self.mutable(value, depth)

    def _holds(self, value: Any) -> bool:
        """Whether the position holds it, by more than a weak reference or a closure."""
        if id(value) not in self.copies and self._held is None:
            visits = walk(self._root, self._shared, lambda one: not issubclass(type(one), _INDIRECT))
            self._held = {id(visit.value) for visit in visits}
        return id(value) in self.copies or id(value) in (self._held or ())

    def _look_for_growth(self) -> None:
        self._has_looked_for_growth = True
        if self.reach.has_grown():
            raise _StartAgain

    def array(self, value: Any, depth: int) -> Any:
        """A view stays a view of the copy of its owner, so two that overlap still do."""
        if value.dtype.hasobject:
            return self.mutable(value, depth) if value.dtype.kind == "O" else self._by_itself(value, depth)
        owner = value if value.base is None else owner_of_memory(value)
        buffer = getattr(owner, "base", None)
        buffer = buffer.obj if type(buffer) is memoryview else buffer
        if buffer is not None and anatomy_of(type(buffer)).blank:  # as after `frombuffer`
            owner = sys.modules["numpy"].frombuffer(buffer, "u1")
            twin = _view_like(value, owner, self.twin(buffer, 0))
        elif owner is None or owner is value or self._is_left_behind(owner, value):
            twin = value.copy("K")
        else:
            twin = _view_like(value, owner, self.twin(owner, depth).reshape(-1, order="A"))
        if not value.flags.writeable:
            self._postponed.append(functools.partial(twin.setflags, write=False))  # once its views are made
        self.copies[id(value)] = twin
        return twin

    def _is_left_behind(self, owner: Any, view: Any) -> bool:
        is_huge = owner.size > _LARGEST_OWNER * max(view.size, 1)
        return is_huge and id(owner) not in self._shared and not self._holds(owner)

    # Objects that copy themselves

    def _generator(self, value: Any, depth: int) -> Any:
        if not self._renew and any(value is one for one in global_generators()):
            return value
        twin = self.copies[id(value)] = self._renew(value) if self._renew else copy.deepcopy(value)
        return twin

    def _by_itself(self, value: Any, depth: int) -> Any:
        # SWIG's proxies, such as Box2D's, reduce without complaint to something that crashes the process.
        if hasattr(type(value), "thisown") and not hasattr(value, "__deepcopy__"):
            raise CannotCopy(value)
        try:
            if hook := getattr(type(value), "__deepcopy__", None):
                memo = hooks.Memo(self.copies, (self.kept, self._shared), self._alive, self._renew)
                twin = self.copies[id(value)] = hook(value, memo)
                return twin
            recipe = hooks.recipe_for(value)
        except (TypeError, ValueError, RecursionError, NotImplementedError, copy.Error) as error:
            raise CannotCopy(value) from error
        return value if isinstance(recipe, str) else self._rebuild(value, depth, *recipe)

    def _rebuild(self, value: Any, depth: int, make: Any, arguments: Any, *rest: Any) -> Any:
        """Follow a recipe from `__reduce__`, with our own copies of its ingredients."""

        def whole(parts: Any) -> Any:
            self._alive.append(parts)
            twins = self.twin(parts, depth) if type(parts) not in ATOMS else parts
            if not isinstance(value, Iterator):
                self._finish()
            return twins

        twin = self.copies[id(value)] = make(*whole(arguments))
        hooks.finish_recipe(twin, whole, *rest)
        return twin

    def _first_with_hook(self, value: Any, depth: int) -> Any:
        """Decide whether a class's own `__deepcopy__` does anything that copying its attributes would not.

        It does if it shares the object, or gives each copy a handle of its own on something outside.
        """
        kind, (is_shared, handles) = type(value), hooks.try_deepcopy(value)
        is_needed = is_shared or handles or hasattr(kind, "__del__")
        self._ways[kind] = _OwnHook(handles) if is_needed else _by_parts(anatomy_of(kind))
        return self._ways[kind](self, value, depth)

    def _find_way_round(self, failure: CannotCopy) -> None:
        """Have the nearest closure share it, or the nearest holder with a hook copy itself. Or raise."""
        culprit = failure.args[0]
        visit = next((one for one in walk(self._root, self._shared) if one.value is culprit), None)
        inner: Visit | None = None
        for holder in visit.lineage() if visit else ():
            kind = type(holder.value)
            if kind is types.CellType and inner and type(inner.value) not in self.reach.tools_in_closures:
                self.reach.tools_in_closures.add(type(inner.value))
                return
            if inner and hooks.has_hooks(holder) and kind not in self.reach.tried_hooks:
                self.reach.tried_hooks.add(kind)
                self._ways[kind] = _OwnHook(set(), may_drop=True)
                return
            inner = holder
        what = failure.args[1] if len(failure.args) > 1 else type(culprit).__name__
        raise UncopyableError(visit.path() if visit else "self", what) from failure.__cause__


def _by_parts(anatomy: Anatomy) -> Way:
    if anatomy is PLAIN_INSTANCE:
        return Copier._instance
    return Copier.mutable if anatomy.blank else Copier._rigid


@dataclass(frozen=True)
class _OwnHook:
    """Copies by a class's own hook, as long as that loses nothing. One that rebuilds an object may."""

    handles: set[str]  # the attributes in which each copy differs
    may_drop: bool = False  # it may leave attributes out, or set them to None

    def __call__(self, copier: Copier, value: Any, depth: int) -> Any:
        twin = copier._by_itself(value, depth)
        copier._finish()
        if difference(value, twin, rigour=Rigour.CONTENTS, ignores=self._is_excused) is None:
            return twin
        copier.reach.ways[type(value)] = _by_parts(anatomy_of(type(value)))
        raise _StartAgain

    def _is_excused(self, name: str, _: Any, copied: Any) -> bool:
        return name in self.handles or (self.may_drop and (copied is None or copied is MISSING))


def is_copied_by_parts(value: Any, reach: Reach) -> bool:
    """Whether it is a user's object whose own hooks, if it has any, have not been found to be needed."""
    kind, anatomy = type(value), anatomy_of(type(value))
    is_hooked = isinstance(reach.ways.get(kind), _OwnHook)
    return anatomy.sort is Sort.READABLE and is_users_module(kind.__module__) and not is_hooked


def _are_flat_tuples(keys: Any) -> bool:
    """Whether they are all tuples of numbers and texts, as the cells of a board are."""
    return {*map(type, keys)} == {tuple} and _are_atoms(map(type, itertools.chain.from_iterable(keys)))


def _is_rigid(value: Any) -> bool:
    return anatomy_of(type(value)).build is not None


def _view_like(view: Any, owner: Any, memory: Any) -> Any:
    offset = view.ctypes.data - owner.ctypes.data
    return type(view)(view.shape, view.dtype, memory, offset if view.size else 0, view.strides)
