"""Digests of the user's functions and constants that a game reaches, each under its name.

They come from the loaded objects, since a notebook has no source and a file may be edited after its import.
"""

import collections
import functools
import hashlib
import inspect
import operator
import re
import sys
from collections.abc import Callable, Iterable
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from playout.contract.objects.anatomy import ATOMS, Unremarked, is_array
from playout.contract.objects.code import (
    CONSTRUCTORS,
    GLOBAL_LOADS,
    entries_of,
    instructions_of,
    is_users_module,
    mentioned_in,
    operands_of,
    with_nested,
    written_through,
)
from playout.contract.objects.contents import PLAIN_CONTAINERS, Contents
from playout.contract.objects.walking import walk
from playout.contract.values import canonical, members_of
from playout.contract.versions import global_value

_MOST_OBJECTS = 200_000
_MOST_WATCHED = 2000  # items of tables, which are compared before every search
_FEWEST_KEYS = 8
_LARGE_ARRAY = 4096
_DISPLAY_METHODS = ("__str__", "__repr__", "_repr_svg_", "picture", "detailed_picture")
_CONTAINERS = (list, tuple, set, frozenset, collections.deque)
_DATA: tuple[Any, ...] = (*ATOMS, *_CONTAINERS, dict)
_WIDE_NUMBER = re.compile(r"0x([0-9a-f]{7,})")


class Definitions:
    """The user's functions, classes and values that an object leads to."""

    def __init__(
        self, root: object, entries: Iterable[str] | None = None, *, libraries: bool = False
    ) -> None:
        """With `entries`, only those members of a class count that these methods name, directly or not.

        With `libraries`, built-in games and installed packages count as the user's.
        """
        self._root, self._libraries = type(root), libraries
        home = root.__module__ if isinstance(root, FunctionType | MethodType) else type(root).__module__
        self._package = str(home).partition(".")[0]
        self._defined: list[FunctionType | type] = []
        self.mentioned = set(entries_of(type(root), entries or ()))
        self.written: set[str] = set()  # the names of caches and counters
        self._is_selective = entries is not None
        self._unnamed: dict[str, list[type]] = collections.defaultdict(list)  # the classes with each member
        self.held: dict[str, list[Any]] = {}  # the values that the code names, other than code
        self._data: dict[str, Any] = {}
        self._bindings: dict[tuple[int, str], tuple[Callable[[], Any], Any]] = {}
        self._waiting: list[Any] = [root]
        seen: dict[int, Any] = {}
        while self._waiting and len(seen) < _MOST_OBJECTS:
            if type(value := self._waiting.pop()) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                self._look_into(value)
        self.functions = [one for one in self._defined if isinstance(one, FunctionType)]
        self.classes = [one for one in self._defined if isinstance(one, type)]

    def code(self, describe: Callable[[CodeType], Any] = instructions_of) -> dict[str, str]:
        """A digest of each function and class. Comments, docstrings, layout and local names do not count."""
        found: dict[str, set[str]] = collections.defaultdict(set)
        for one in self._defined:
            if isinstance(one, FunctionType):
                found[one.__qualname__].add(_code_digest(one.__code__, describe))
            elif not self._is_selective:
                methods = {name for name, member in vars(one).items() if isinstance(member, FunctionType)}
                bases = [base.__name__ for base in one.__bases__]
                found[one.__qualname__].add(digest([bases, sorted(methods - {*_DISPLAY_METHODS})]))
        return {name: digest(sorted(versions)) for name, versions in found.items()}

    def constants(self) -> dict[str, str]:
        """A digest of each constant's present value. Caches, counters and random tables are left out."""
        return {name: digest(text) for name, text in self.constant_texts().items()}

    def constant_texts(self) -> dict[str, str]:
        texts = {
            name: canonical([*map(brief, values)] if self._is_selective else values)
            for name, values in self._data.items()
            if self.is_constant(name)
        }
        return {name: text for name, text in texts.items() if not looks_random(text)}

    def is_constant(self, name: str) -> bool:
        return name.rpartition(".")[2] not in self.written

    def has_hash_keys(self) -> bool:
        return any(is_table_of_keys(canonical([*map(brief, values)])) for values in self._data.values())

    def watch(self) -> Callable[[], bool]:
        """A quick test of whether all names still stand for the same things. It skips large tables' items."""
        kept = [pair for (_, name), pair in self._bindings.items() if name not in self.written]
        lookups, values = [lookup for lookup, _ in kept], [value for _, value in kept]
        functions, codes = self.functions, [function.__code__ for function in self.functions]
        contents, arrays, room = Contents(), list[Any](), _MOST_WATCHED
        tables = (
            [*walk(value, enters=lambda part: not callable(part))]
            for name, named in self._data.items()
            if self.is_constant(name)
            for value in named
        )
        for size, visits in sorted(
            ((_size(visits), visits) for visits in tables), key=operator.itemgetter(0)
        ):
            for value, anatomy, parts, _, _ in visits if (room := room - size) >= 0 else ():
                if type(value) in PLAIN_CONTAINERS:
                    contents.add(value, parts)
                elif is_array(value):
                    arrays.append(value)
                elif anatomy.has_dict and not callable(value):
                    contents.add(own := vars(value), [*own, *own.values()])
        numbers = [array.tobytes() for array in arrays]
        return lambda: (
            all(map(operator.is_, map(operator.call, lookups), values))
            and all(map(operator.is_, map(_code_of, functions), codes))
            and contents.are_kept()
            and [array.tobytes() for array in arrays] == numbers
        )

    def _is_users(self, module_name: object) -> bool:
        if self._libraries:
            return is_users_module(module_name)
        if not isinstance(module_name, str | None):
            return False  # a class in C whose objects have modules shows the descriptor here
        package = (module_name or "").partition(".")[0]
        if package == "playout" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package == self._package or not re.search("(site|dist)-packages", file)

    def _look_into(self, value: Any) -> None:
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            self._read_function(value)
        elif isinstance(value, FunctionType):
            # It may wrap one of the user's. Its globals would lead to all that the process has imported.
            self._waiting += vars(value).values()
        elif isinstance(value, Unremarked):
            return
        elif isinstance(value, type):
            self._read_class(value)
        elif isinstance(value, dict):
            self._waiting += [*value, *value.values()]
        elif isinstance(value, _CONTAINERS):
            self._waiting += value
        elif isinstance(value, property):
            self._waiting += [value.fget, value.fset]
        elif isinstance(value, MethodType):
            self._waiting += [value.__func__, value.__self__]
        elif isinstance(value, staticmethod | classmethod):
            self._waiting.append(value.__func__)
        elif isinstance(value, functools.partial):
            self._waiting += [value.func, value.args, value.keywords]
        elif not isinstance(value, ModuleType):
            # A library's object may hold the user's, as an adapter or a decorator does.
            self._waiting += members_of(value).values()
        self._waiting.append(type(value))

    def _read_class(self, cls: type) -> None:
        if not self._is_users(cls.__module__):
            return
        self._defined.append(cls)
        self._waiting += cls.__bases__
        for name in [name for name in vars(cls) if name not in _DISPLAY_METHODS]:
            # Python calls a special method without its name.
            is_implied = name.startswith("__") and name not in (*CONSTRUCTORS, "__annotate_func__")
            if is_implied or name in self.mentioned or not self._is_selective:
                self._note_member(cls, name)
            else:
                self._unnamed[name].append(cls)

    def _note_member(self, cls: type, name: str) -> None:
        # Python and Playout keep notes of their own on a class, some only once it has been pickled.
        if callable(member := vars(cls)[name]) or not name.startswith(("__", "_playout", "_abc")):
            self._note(f"{cls.__qualname__}.{name}", member)
            self._bind(cls, name)
            if cls in self._root.__mro__:
                self._bind(self._root, name)  # a subclass may come to override it

    def _bind(self, owner: Any, name: str) -> None:
        space = owner if isinstance(owner, dict) else vars(owner)
        self._bindings[id(owner), name] = functools.partial(space.get, name), space.get(name)

    def _mention(self, words: Iterable[str]) -> None:
        for word in words:
            self.mentioned.add(word)
            for cls in self._unnamed.pop(word, ()):
                self._note_member(cls, word)

    def _read_function(self, function: FunctionType) -> None:
        code, name = function.__code__, function.__qualname__
        if name.rpartition(".")[2] in _DISPLAY_METHODS:
            return
        self._defined.append(function)
        written, words, loaded = _names_in(code)
        self.written |= written
        is_constructor = code.co_name in CONSTRUCTORS  # which names its base's, and not the game's
        self._mention(word for word in words if not (is_constructor and word in CONSTRUCTORS))
        if "getattr" in words:
            texts = tuple(
                text for one in with_nested(code) for text in one.co_consts if type(text) is str and text
            )
            self._mention([word for word in self._unnamed if word.startswith(texts)])
        for word in loaded:
            self._note_global(word, global_value(function.__globals__, word, sys.modules.get(word)), words)
            self._bind(function.__globals__, word)
        defaults = zip(
            code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False
        )
        for word, value in [*defaults, *(function.__kwdefaults__ or {}).items()]:
            self._note(f"{name}.{word}", value)
        for word, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                self._note(f"{name}.{word}", cell.cell_contents)
            except ValueError:
                continue  # the variable has no value yet

    def _note_global(self, name: str, value: Any, words: list[str]) -> None:
        """Note a global. Of a module, only the members named in `words`, the function's names, are noted."""
        if not isinstance(value, ModuleType):
            self._note(name, value)
        elif self._is_users(value.__name__):
            for word in words:
                if word in vars(value):
                    others = [other for other in words if other != word]
                    self._note_global(f"{name}.{word}", global_value(vars(value), word), others)
                    self._bind(value, word)

    def _note(self, name: str, value: Any) -> None:
        self._waiting.append(value)
        if self._is_selective and any(value is other for other in self.held.get(name, ())):
            return  # how many functions name it does not count
        if self._is_selective and isinstance(value, type) and value not in self._root.__mro__:
            # Code that names a class may call it.
            self._waiting += [vars(base).get(word) for base in value.__mro__ for word in CONSTRUCTORS]
        is_plain = isinstance(value, _DATA) or hasattr(type(value), "tolist")
        is_own_object = self._is_users(type(value).__module__) and not inspect.isclass(value)
        if not (inspect.isroutine(value) or isinstance(value, type | property) or name.startswith("__")):
            self.held.setdefault(name, []).append(value)
        if (is_plain or is_own_object) and not name.startswith("__"):
            self._data.setdefault(name, []).append(value)


_code_of = operator.attrgetter("__code__")


@functools.lru_cache(maxsize=4096)
def _names_in(code: CodeType) -> tuple[set[str], list[str], list[str]]:
    """Those that it writes through, all that it mentions, and the globals and modules among them."""
    loaded = operands_of(code, *GLOBAL_LOADS, "IMPORT_NAME")
    counters = operands_of(code, "STORE_DEREF") & {*code.co_freevars}
    return written_through(code) | counters, sorted(mentioned_in(code)), sorted(loaded)


@functools.lru_cache(maxsize=4096)
def _code_digest(code: CodeType, describe: Callable[[CodeType], Any]) -> str:
    return digest(describe(code))


def _size(visits: list[Any]) -> int:
    return sum(
        len(visit.parts) + (visit.value.nbytes // 64 if is_array(visit.value) else 0) for visit in visits
    )


def brief(value: Any) -> Any:
    """A large array as a hash, since writing out its numbers is slow."""
    is_large = is_array(value) and value.size > _LARGE_ARRAY and not value.dtype.hasobject
    if not is_large or looks_random(canonical(value.flat[:_LARGE_ARRAY])):
        return value
    return hashlib.sha256(value.tobytes()).hexdigest()


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:16]


def is_table_of_keys(text: str) -> bool:
    return text.count("0x") >= _FEWEST_KEYS and looks_random(text)


def looks_random(text: str) -> bool:
    """Whether a value looks like a table of Zobrist keys, which are often drawn anew at each import.

    Such keys are wide numbers with about half their bits set.
    """
    wide = [int(digits, 16) for digits in _WIDE_NUMBER.findall(text)]
    bits = sum(number.bit_length() - 1 for number in wide)  # the top bit is set in any number
    ones = sum(number.bit_count() - 1 for number in wide)
    is_often_wide = len(wide) > text.count("0x") / 5
    return is_often_wide and abs(ones - bits / 2) < 2.5 * bits**0.5  # five standard deviations
