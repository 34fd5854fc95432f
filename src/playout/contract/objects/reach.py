"""The objects that a game's searched methods can name: globals, class attributes, and all that those hold.

They are shared. A copy of `KING` would not be `KING`, so every position keeps the very same one.
"""

import contextlib
import enum
import functools
import importlib.util
import operator
import os
import random
import sys
import threading
import types
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable
from typing import Any

from playout.contract.objects.anatomy import ATOMS, Sort, anatomy_of, attributes, is_python_class
from playout.contract.objects.code import (
    CONSTRUCTORS,
    entries_of,
    installed_package,
    is_users_module,
    mentioned_in,
    names_in,
)
from playout.contract.objects.registries import Registries
from playout.contract.objects.snapshots import ABSENT, Binding, Record, Snapshot, Watch, can_change, weight
from playout.contract.objects.walking import Visit, walk
from playout.contract.versions import global_value

SEARCHED = (
    *("moves", "play", "is_over", "score", "player", "key", "prior", "evaluate", "rollout", "random_move"),
    *("chances", "resample", "moves_for", "sample_move", "features", "move_index", "observation_for"),
    "seen_as",
)
_NOT_IN_PLAY = {*CONSTRUCTORS, "__init_subclass__", "__set_name__", "__del__", "__annotate_func__"}
_NOT_IN_PLAY |= {"__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"}
_BY_COMPUTED_NAME = {"getattr", "__getattribute__", "attrgetter", "methodcaller"}
# Their objects only hold others. The rest of the standard library's, such as a queue, are tools.
_HOLDING_MODULES = {
    "builtins",
    "collections",
    "functools",
    "itertools",
    "types",
    "array",
    "numpy",
    "argparse",
}
_WRAPPERS = (property, staticmethod, classmethod, types.MethodType, functools._lru_cache_wrapper)
_NAMING = {*CONSTRUCTORS, "__hash__", "__repr__", "__str__"}
_WEAK_TABLES = (weakref.WeakKeyDictionary, weakref.WeakValueDictionary, weakref.WeakSet)
_MOST_WATCHED = 200_000  # by `weight`; each search compares them all
_KEPT_CLASSES = 256


def reach_of(cls: type, entries: tuple[str, ...] = SEARCHED) -> "Reach":
    """What the methods called `entries` can name. It is found anew once a name stands for something else."""
    kept = _kept_reach(cls, entries)
    if not kept or not kept[0].is_current():
        kept[:] = [Reach(cls, entries)]
    return kept[0]


@functools.lru_cache(maxsize=_KEPT_CLASSES)
def _kept_reach(cls: type, entries: tuple[str, ...]) -> list["Reach"]:
    """A box for the latest one, so that it can be replaced."""
    return []


def reach_in(state: object, entries: tuple[str, ...] = SEARCHED, skipped: Container[int] = ()) -> "Reach":
    """The reach of a game, once it has met all that this position holds."""
    reach = reach_of(type(state), entries)
    reach.has_grown()
    for visit in walk(state, reach.shared, (lambda value: id(value) not in skipped) if skipped else None):
        reach.meet(type(visit.value))
        if issubclass(type(visit.value), type | types.FunctionType | types.ModuleType):
            reach.meet(visit.value)
    reach.has_met_position = True
    return reach


class Reach:
    """A method counts as searched if searched code names it, and an object of its class can be met.

    So the reach grows as copies `meet` a position's classes and closures. An installed package is looked into
    only once a position holds something of it. Until then it is a tool, such as a server's client.
    """

    def __init__(self, cls: type, entries: tuple[str, ...]) -> None:
        self.shared: dict[int, Any] = {id(one): one for one in (sys.stdin, sys.stdout, sys.stderr)}
        self.classes: list[type] = []  # the user's, in the order of meeting
        self.has_met_position = False
        self.lock = threading.RLock()

        self.records: list[Record] = []  # of what is shared and may change
        self._watch_of_records = Watch([])
        self._retaken = 0  # how many records have been replaced
        self._room = _MOST_WATCHED  # for more records
        self.has_blind_spots = False  # something shared may change with no record to show it
        self.searches = 0  # that are under way
        self.has_been_guarded = False  # a `sharing.Guard` has judged a search's changes

        self.generators: list[Any] = []
        self.uses_global_luck = False  # it names `random` or `numpy.random`
        self.makes_luck = False  # it can make a generator, or ask the system for random bytes

        self.calls_id = False  # it names `id`, other than to name, hash or show an object
        self.weak_tables: list[tuple[str, Any]] = []  # with their names. What they hold is not shared

        # What others have found out about this game's classes. The first three are a `Copier`'s.
        self.ways: dict[type, Any] = {}
        self.tools_in_closures: set[type] = set()  # these cannot be copied, so a closure shares them
        self.tried_hooks: set[type] = set()  # these hold something that only their own hooks might copy
        self.notes: dict[Any, Any] = {}

        self._root = cls
        self._met: set[Any] = set()  # the classes, functions and bindings that have been taken in
        self._held: set[Any] = set()  # the classes and functions that positions hold
        self._packages: set[str | None] = {None}  # those that are looked into. None is the user's own files
        self._deferred: defaultdict[str | None, list[Callable[[], None]]] = defaultdict(list)  # by package
        self._names: set[str] = set()  # the attributes that searched code uses
        self._unnamed: defaultdict[str, list[type]] = defaultdict(list)  # for any other, the classes with it
        self._setup_names: set[str] = set()  # those that constructors use
        self._has_computed_names = False  # searched code calls `getattr` or the like
        self._work: deque[Callable[[], None]] = deque()
        # Each name's lookup and its value. They lie side by side, so that `is_current` needs no loop.
        self._lookups: list[Callable[[], Any]] = []
        self._values: list[Any] = []
        self._registries = Registries(self.shared, self._take)
        self._name(entries_of(cls, entries))
        self.meet(cls)

    def has_name(self, name: str) -> bool:
        """Whether searched code uses an attribute of that name."""
        return name in self._names

    def is_current(self) -> bool:
        return all(map(operator.is_, map(operator.call, self._lookups), self._values))

    def meet(self, thing: Any) -> bool:
        """Take in a class, function or module that a position holds. True if more is shared now."""
        identity = _identity(thing) if type(thing) is types.FunctionType else thing
        if identity in self._held:
            return False

        def take() -> None:
            self._held.add(identity)
            for part in getattr(thing, "__mro__", [thing]):
                self._packages.add(package := installed_package(getattr(part, "__module__", None)))
                self._work += self._deferred.pop(package, ())
            if isinstance(thing, type):
                self._take_class(thing)
            elif isinstance(thing, types.ModuleType):
                self._take_module(thing, sorted(self._names))
            else:
                self._take_function(thing)

        return self._extend(take)

    def has_grown(self) -> bool:
        """Take in what registries and caches have gained, such as a new card. True if more is shared now."""
        return self._registries.have_grown() and self._extend(self._registries.take_growth)

    def registry_entries(self) -> int:
        return self._registries.entries()

    @property
    def revision(self) -> int:
        """It rises whenever a record is added or replaced."""
        return len(self.records) + self._retaken

    def changed(self) -> list[Record]:
        if not self._watch_of_records.is_for(self.records):
            self._watch_of_records = Watch(self.records)
        return self._watch_of_records.changed()

    def refresh(self) -> None:
        """Take what is shared as it is now."""

        def retake() -> None:
            stale = {*map(id, self.changed())}
            for at, record in enumerate(self.records if stale else ()):
                if id(record) not in stale:
                    continue
                self.records[at] = later = record.again()
                self._retaken += 1
                parts = (
                    [later.value]
                    if isinstance(later, Binding)
                    else [*later.items, *later.attributes.values()]
                )
                self._take(parts, later.path())

        self._extend(retake)

    def _extend(self, step: Callable[[], None]) -> bool:
        """Do the step, and all that it leads to. True if more is shared now."""
        with self.lock:
            count = len(self.shared)
            self._work.append(step)
            while self._work:
                self._work.popleft()()
                if self._has_computed_names and not self._work:
                    self._name(sorted(self._unnamed.keys() - self._setup_names))
            return len(self.shared) > count

    # Code

    def _follows(self, module: Any, later: Callable[[], None]) -> bool:
        """Whether to look into what this module has made. If not yet, `later` is done when the time comes."""
        if is_users_module(module) and (package := installed_package(module)) not in self._packages:
            self._deferred[package].append(later)
            return False
        return is_users_module(module)

    def _name(self, names: Iterable[str]) -> None:
        for name in names:
            self._names.add(name)
            for owner in self._unnamed.pop(name, ()):
                self._bind(owner, name)

    def _take_class(self, cls: type, *, is_made: bool = False) -> None:
        """`is_made`: searched code names the class, and so may call it."""
        for base in (*cls.__mro__, *type(cls).__mro__):
            if not self._follows(base.__module__, lambda: self._take_class(cls, is_made=is_made)):
                continue
            if is_made and base not in self._root.__mro__:
                for name in sorted(vars(base).keys() & CONSTRUCTORS):
                    self._bind(base, name)
            if base not in self._met:
                self.classes.append(base)
                for name, member in [*vars(base).items()]:
                    self._take_member(base, name, member)
            self._met.add(base)

    def _take_member(self, owner: type, name: str, member: Any) -> None:
        if not (name.startswith("__") and name.endswith("__")):
            self._unnamed[name].append(owner)
            if name in self._names:
                self._name([name])
        elif name not in _NOT_IN_PLAY and isinstance(member, (types.FunctionType, *_WRAPPERS)):
            self._bind(owner, name)  # Python calls it without its name
        elif name in CONSTRUCTORS:
            self._note_setup(owner, member)

    def _note_setup(self, owner: type, constructor: Any) -> None:
        """Note the methods that set an object up. A computed name is taken to mean any but those."""
        waiting = [constructor]
        for function in waiting:
            if code := getattr(getattr(function, "__func__", function), "__code__", None):
                new = mentioned_in(code) - self._setup_names
                self._setup_names |= new
                waiting += [vars(base)[name] for base in owner.__mro__ for name in new & vars(base).keys()]

    def _take_function(self, function: types.FunctionType) -> None:
        code, space = function.__code__, function.__globals__
        if _identity(function) in self._met or not self._follows(
            space.get("__name__"), lambda: self._take_function(function)
        ):
            return
        self._met.add(_identity(function))
        names = names_in(code, with_logs=hasattr(self._root, "_playout_rules"))  # a script may keep none
        self._has_computed_names |= not _BY_COMPUTED_NAME.isdisjoint((*names.globals, *names.attributes))
        self.calls_id |= "id" in names.globals and code.co_name not in _NAMING
        modules = [_imported(space, *module) for module in names.imports]
        modules += [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()]
        for name in filter(str.isidentifier, names.globals):  # pytest adds others
            modules.append(self._bind(space, name))
        for owner, name in names.stores:
            if owner and isinstance(holder := global_value(space, owner), type | types.ModuleType):
                self._bind(vars(holder) if isinstance(holder, types.ModuleType) else holder, name)
        for module in modules:
            if isinstance(module, types.ModuleType):
                self._take_module(module, names.attributes)
        self._name(names.attributes)

    def _take_module(self, module: types.ModuleType, names: Iterable[str]) -> None:
        waiting = [module]
        for module in waiting:
            is_users = is_users_module(module.__name__)
            self._note_luck(module)
            for name in names:
                value = global_value(vars(module), name) if is_users else vars(module).get(name)
                if name == "random" and module.__name__ == "numpy":
                    value = importlib.import_module("numpy.random")  # NumPy loads it on first use
                if is_users and name in vars(module):
                    self._bind(vars(module), name)
                elif not is_users:
                    self._note_luck(value)
                if isinstance(value, types.ModuleType) and value not in waiting:
                    waiting.append(value)

    def _bind(self, owner: Any, name: str) -> Any:
        """Take the value of a global or of a class's attribute."""
        binding = Binding.of(owner, name)
        if (id(owner), name) not in self._met:
            self._met.add((id(owner), name))
            self.records.append(binding)
            if binding.value is None or type(binding.value) not in ATOMS:
                self._lookups.append(
                    functools.partial((owner if type(owner) is dict else vars(owner)).get, name, ABSENT)
                )
                self._values.append(binding.value)
                self._take([binding.value], binding.path())
        return binding.value

    # Data

    def _take(self, values: Iterable[Any], name: str) -> None:
        self._work += [functools.partial(self._share, one, name) for one in values if type(one) not in ATOMS]

    def _share(self, root: Any, name: str, *, again: bool = False) -> None:
        if (id(root) in self.shared and not again) or root is ABSENT:
            return

        def is_open(value: Any) -> bool:
            if value is not root and self._root in type(value).__mro__:
                return False  # a position that a window or the like looks at
            home = type(value).__module__
            return home in _HOLDING_MODULES or self._follows(
                home, lambda: self._share(value, name, again=True)
            )

        for visit in walk(root, self.shared, is_open):
            value = self.shared[id(visit.value)] = visit.value
            if type(value) not in (list, tuple, dict, set, frozenset):
                self._look_into(value, name)
            if issubclass(type(value), _WEAK_TABLES):
                self.weak_tables.append((visit.path(name), value))
            if can_change(visit) and is_open(value):
                self._watch(visit, name)
            # No record shows how far an iterator has come. A file is taken to be a log.
            self.has_blind_spots |= (
                visit.anatomy.sort is Sort.OPAQUE
                and hasattr(type(value), "__next__")
                and not hasattr(type(value), "fileno")
            )

    def _look_into(self, value: Any, name: str) -> None:
        kind = type(value)  # `isinstance` would wake a lazy proxy
        self._note_luck(value)
        if kind is types.FunctionType:
            self._take_function(value)
            if _has_own_state(value):
                self._take([vars(value)], f"vars({value.__name__})")
        elif issubclass(kind, _WRAPPERS):
            parts = ("fget", "fset", "__func__", "__wrapped__")
            self._take([getattr(value, part, None) for part in parts], name)
            if kind is functools._lru_cache_wrapper:
                self._registries.add_cache(value, name)
        elif issubclass(kind, enum.EnumType):
            members = value.__members__.values()
            self._take([part for member in members for part in attributes(member).values()], name)
            for member in filter(_has_own_state, members):
                self._take([vars(member)], f"vars({value.__name__}.{member._name_})")
        self._take_class(value if issubclass(kind, type) else kind, is_made=issubclass(kind, type))

    def _watch(self, visit: Visit, name: str) -> None:
        self._registries.consider(visit)
        if weight(visit) <= self._room:
            self._room -= weight(visit)
            self.records.append(Snapshot.of(visit, name))
        else:
            self.has_blind_spots = True

    def _note_luck(self, value: Any) -> None:
        kind = type(value)
        if issubclass(kind, types.ModuleType):
            home = value.__name__
        elif callable(value) and (issubclass(kind, type) or not is_python_class(kind)):
            home = getattr(value, "__module__", None) or type(getattr(value, "__self__", value)).__module__
        else:
            home = kind.__module__
        if anatomy_of(kind).sort is Sort.LUCK:
            self.generators.append(value)
        is_lucky = f"{home}.".startswith(("random.", "numpy.random."))
        self.uses_global_luck |= is_lucky
        is_maker = issubclass(kind, type | random.SystemRandom) or (
            is_lucky and getattr(value, "__name__", "") in ("default_rng", "seed")
        )
        self.makes_luck |= (is_lucky and is_maker) or value is os.urandom or home in ("secrets", "uuid")


def _has_own_state(owner: Any) -> bool:
    """Whether a function or a member of an enum has been given attributes."""
    return any(not name.startswith("_") for name in vars(owner))


def _identity(function: types.FunctionType) -> tuple[types.CodeType, int]:
    """The same for all closures from one `def`."""
    return function.__code__, id(function.__globals__)


def _imported(space: dict[str, Any], name: str, dots: int) -> Any:
    """The module that an `import` in a function gives, if it has been loaded."""
    with contextlib.suppress(ImportError, TypeError, ValueError):
        return sys.modules.get(importlib.util.resolve_name("." * dots + name, space.get("__package__")))
    return None
