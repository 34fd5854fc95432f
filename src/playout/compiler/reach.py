"""Finds all that a game's methods can reach, and hashes it, so that any edit gives new machine code.

It reads bytecode and live values rather than files, so it works for a notebook or the REPL too. It errs on
the side of too much: any attribute name that a function uses is looked up in everything the function sees.
"""

import dis
import functools
import hashlib
import inspect
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from playout.compiler.witnesses import MISSING, Witnesses
from playout.contract.game import Game
from playout.contract.values import ATOMS, is_array

_DEEPEST = 32
_REMEMBERED = 64


@dataclass(frozen=True)
class _Code:
    digest: bytes
    globals: tuple[str, ...]
    attributes: tuple[str, ...]
    assigned: frozenset[str]


def is_library(value: Any) -> bool:
    """Whether a module, class or function is for Numba to understand, rather than the user's to compile."""
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    top = name.partition(".")[0] if isinstance(name, str) else ""
    if top in ("numpy", "numba"):
        return True
    # A user's file may be called `game.py`, but also `this.py` or `code.py`.
    file = getattr(sys.modules.get(top), "__file__", None)
    return top in sys.stdlib_module_names and (file is None or file.startswith(sys.base_prefix))


def unwrap(value: Any) -> Any:
    """The plain function behind `numba.njit` or `functools.cache`."""
    if isinstance(value, functools._lru_cache_wrapper):
        return value.__wrapped__
    return value.py_func if type(value).__name__ == "CPUDispatcher" else value


class Reach:
    def __init__(self, cls: type[Game], members: Iterable[str]) -> None:
        self._bases = [vars(base) for base in cls.__mro__ if base not in (Game, object)]
        self._hash = hashlib.sha256()
        self.witnesses = Witnesses()
        self.witnesses.result(lambda: cls.__mro__)
        self._seen: dict[Any, int] = {}
        self._alive: list[Any] = []
        self.assigned: set[str] = set()
        self._add_members(members)
        self.digest = self._hash.digest()

    def _note(self, *facts: Any) -> None:
        self._hash.update(repr(facts).encode())

    def _is_new(self, value: Any, context: Any = None) -> bool:
        key = id(value), context
        if key in self._seen:
            self._note("again", self._seen[key])
            return False
        self._seen[key] = len(self._seen)
        self._alive.append(value)
        return True

    def _add_members(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._seen:
                self._seen[name] = len(self._seen)
                for rank, base in enumerate(self._bases):
                    if self.witnesses.entry(base, name) is not MISSING:
                        self._note("member", name, rank)
                        self._add(base[name], ())

    def _add(self, value: Any, names: tuple[str, ...], depth: int = 0) -> None:
        """Hash a value, and those of its attributes that are among `names`."""
        if type(value) in ATOMS:
            self._note(hex(value) if type(value) is int else value)
        elif isinstance(value := unwrap(value), FunctionType) and not is_library(value):
            self._add_function(value)
        elif isinstance(value, property):
            self._add((value.fget, value.fset), ())
        elif isinstance(value, staticmethod | classmethod):
            self._note(type(value))
            self._add(value.__func__, ())
        elif is_array(value) or (type(value).__module__ == "numpy" and hasattr(value, "tobytes")):
            self._note(type(value), str(value.dtype), value.shape)
            self._hash.update(value.tobytes())
            self.witnesses.array(value)
        elif depth < _DEEPEST and self._is_new(value, names):
            self._add_object(value, names, depth + 1)

    def _add_object(self, value: Any, names: tuple[str, ...], depth: int) -> None:
        self._note(type(value).__qualname__)
        if isinstance(value, list | tuple | set | frozenset | dict):
            items = [*value.items()] if isinstance(value, dict) else value
            if not isinstance(value, tuple | frozenset):
                self.witnesses.items(value)
            self._note(len(items), getattr(value, "_fields", None))
            if {int, float, bool}.issuperset(map(type, items)):
                self._note(list(items))
            else:
                for item in items:
                    self._add(item, names, depth)
            return
        if isinstance(value, int | float):
            self._note(value + 0)
        if is_library(value) and hasattr(value, "__name__"):
            self._note(value.__name__, getattr(value, "__module__", None))
            return
        for name in names:
            if type(value) is ModuleType:
                member = self.witnesses.entry(vars(value), name)
            else:
                member = self.witnesses.result(
                    functools.partial(inspect.getattr_static, value, name, MISSING)
                )
            if member is not MISSING:
                self._note(name)
                is_computed = hasattr(member, "__get__") and not isinstance(value, type | ModuleType)
                if is_computed:
                    member = self.witnesses.result(functools.partial(getattr, value, name, None))
                self._add(member, names, depth)

    def _add_function(self, function: FunctionType) -> None:
        if not self._is_new(function):
            return
        parts = ("__code__", "__defaults__", "__kwdefaults__")
        source, *defaults = (
            self.witnesses.result(functools.partial(getattr, function, part)) for part in parts
        )
        code = _read(source)
        self._hash.update(code.digest)
        self.assigned |= code.assigned
        for name in code.globals:
            value = self.witnesses.entry(function.__globals__, name)
            self._note(value is not MISSING)
            self._add(None if value is MISSING else value, code.attributes)
        for cell in function.__closure__ or ():
            value = self.witnesses.result(functools.partial(_contents, cell))
            self._add("empty cell" if value is MISSING else value, code.attributes)
        for value in defaults:
            self._add(value, code.attributes)
        self._add_members(code.attributes)


_latest: dict[type, Reach] = {}


def reach_of(cls: type[Game], members: Iterable[str]) -> Reach:
    """The one from an earlier search, if nothing that it saw has changed."""
    reach = _latest.get(cls)
    if reach is None or not reach.witnesses.agree():
        if len(_latest) >= _REMEMBERED:
            _latest.clear()
        reach = _latest[cls] = Reach(cls, members)
    return reach


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


@functools.lru_cache(maxsize=4096)
def _read(code: CodeType) -> _Code:
    inner = [_read(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    constants = [
        sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
        for constant in code.co_consts
        if not isinstance(constant, CodeType)
    ]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    facts = code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars
    digest = hashlib.sha256(repr((facts, counts, constants, [part.digest for part in inner])).encode())
    loaded = {name for part in inner for name in part.globals}
    attributes = {name for part in inner for name in part.attributes}
    assigned = {name for part in inner for name in part.assigned}
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            loaded.add(instruction.argval)
        elif instruction.opcode in dis.hasname:
            attributes.add(instruction.argval)
            if instruction.opname == "STORE_ATTR":
                assigned.add(instruction.argval)
    return _Code(digest.digest(), tuple(sorted(loaded)), tuple(sorted(attributes)), frozenset(assigned))
