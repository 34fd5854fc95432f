"""Digests of the user's functions and constants that a game reaches, each under its name.

They come from the loaded objects, since a notebook has no source and a file may be edited after its import.
"""

import collections
import functools
import hashlib
import inspect
import re
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any

from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.code import (
    GLOBAL_LOADS,
    instructions_of,
    mentioned_in,
    operands_of,
    written_through,
)
from playout.contract.values import canonical, members_of
from playout.contract.versions import global_value

_MOST_OBJECTS = 200_000
_DISPLAY_METHODS = ("__str__", "__repr__", "_repr_svg_", "picture", "detailed_picture")
_CONTAINERS = (list, tuple, set, frozenset, collections.deque)
_DATA: tuple[Any, ...] = (*ATOMS, *_CONTAINERS, dict)
_WIDE_NUMBER = re.compile(r"0x([0-9a-f]{7,})")


class Definitions:
    def __init__(self, state: object) -> None:
        self._package = type(state).__module__.partition(".")[0]
        self._code: dict[str, set[str]] = collections.defaultdict(set)
        self._data: dict[str, Any] = {}
        self._written: set[str] = set()  # the names of caches and counters
        self._waiting: list[Any] = [state]
        seen: dict[int, Any] = {}
        while self._waiting and len(seen) < _MOST_OBJECTS:
            if type(value := self._waiting.pop()) not in ATOMS and id(value) not in seen:
                seen[id(value)] = value
                self._look_into(value)

    def code(self) -> dict[str, str]:
        """A digest of each function and class. Comments, docstrings, layout and local names do not count."""
        return {name: digest(sorted(versions)) for name, versions in self._code.items()}

    def constants(self) -> dict[str, str]:
        """A digest of each constant's present value. Caches, counters and random tables are left out."""
        texts = {
            name: canonical(value)
            for name, value in self._data.items()
            if name.rpartition(".")[2] not in self._written
        }
        return {name: digest(text) for name, text in texts.items() if not _looks_random(text)}

    def _is_users(self, module_name: str | None) -> bool:
        package = (module_name or "").partition(".")[0]
        if package == "playout" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package == self._package or not re.search("(site|dist)-packages", file)

    def _look_into(self, value: Any) -> None:
        if isinstance(value, FunctionType) and self._is_users(value.__globals__.get("__name__")):
            self._read_function(value)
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
        self._waiting += cls.__bases__
        members = {name: member for name, member in vars(cls).items() if name not in _DISPLAY_METHODS}
        # Python and Playout keep notes of their own on a class, some only once it has been pickled.
        for name, member in members.items():
            if callable(member) or not name.startswith(("__", "_playout", "_abc")):
                self._note(f"{cls.__qualname__}.{name}", member)
        methods = sorted(name for name, member in members.items() if isinstance(member, FunctionType))
        bases = [base.__name__ for base in cls.__bases__]
        self._code[cls.__qualname__].add(digest([bases, methods]))

    def _read_function(self, function: FunctionType) -> None:
        code, name = function.__code__, function.__qualname__
        if name.rpartition(".")[2] in _DISPLAY_METHODS:
            return
        self._code[name].add(digest(instructions_of(code)))
        self._written |= written_through(code)
        words = sorted(mentioned_in(code))
        for word in sorted(operands_of(code, *GLOBAL_LOADS, "IMPORT_NAME")):
            self._note_global(word, global_value(function.__globals__, word, sys.modules.get(word)), words)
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

    def _note(self, name: str, value: Any) -> None:
        self._waiting.append(value)
        is_plain = isinstance(value, _DATA) or hasattr(type(value), "tolist")
        is_own_object = self._is_users(type(value).__module__) and not inspect.isclass(value)
        if (is_plain or is_own_object) and not name.startswith("__"):
            self._data.setdefault(name, []).append(value)


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:16]


def _looks_random(text: str) -> bool:
    """Whether a value looks like a table of Zobrist keys, which are often drawn anew at each import.

    Such keys are wide numbers with about half their bits set.
    """
    wide = [int(digits, 16) for digits in _WIDE_NUMBER.findall(text)]
    bits = sum(number.bit_length() - 1 for number in wide)
    ones = sum(number.bit_count() - 1 for number in wide)
    return len(wide) > text.count("0x") / 5 and abs(ones - bits / 2) < 2.5 * bits**0.5
