"""Whose code a function is, and which names it uses.

Outside the compiler, bytecode is read here and in `fingerprints`, which follows what the instructions do.
"""

import collections
import dis
import functools
import itertools
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

# They are written in C, or keep their state in ways of their own.
_LIBRARIES = frozenset(
    {"numpy", "numba", "scipy", "pandas", "torch", "jax", "tensorflow", "sklearn", "pydantic"}
)
CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")
_STORES = ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR", "DELETE_SUBSCR", "STORE_GLOBAL")
_CHANGING_METHODS = (
    "add",
    "append",
    "appendleft",
    "clear",
    "extend",
    "insert",
    "pop",
    "setdefault",
    "update",
)
_ADDERS = ("append", "add", "appendleft", "extend")


class Names(NamedTuple):
    """Of one function, with the functions inside it. Each lists its names in the order of their use."""

    globals: tuple[str, ...]
    attributes: tuple[str, ...]  # and texts that may be given to `getattr`
    imports: tuple[tuple[str, int], ...]  # a module, and the dots before its name
    stores: tuple[tuple[str | None, str], ...]  # `global name = ...` with no owner, and `Owner.name = ...`


@functools.lru_cache(maxsize=8192)
def names_in(code: types.CodeType, *, with_logs: bool = False) -> Names:
    """The names that code reads or assigns. One that it only appends to is a log's, and is not read."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    found: tuple[list[Any], ...] = ([], [], [], [])
    loaded, attributes, imports, stores = found
    # Where a constructor enters its object in a registry, as in `Unit.by_id[number] = self`.
    entering = {
        _start(step) for step in steps if step.opname == "STORE_SUBSCR" and code.co_name == "__init__"
    } - {None}
    for at, (step, following) in enumerate(itertools.pairwise(steps)):
        if following.opname in _ATTRIBUTE_LOADS:
            is_read = with_logs or following.argval not in _ADDERS
        else:
            is_read = _start(step) not in entering
        if step.opname in GLOBAL_LOADS and is_read:
            loaded.append(step.argval)
            if following.opname == "STORE_ATTR":
                stores.append((step.argval, following.argval))
        elif step.opname in _ATTRIBUTE_LOADS and is_read:
            attributes.append(step.argval)
        elif step.opname == "STORE_ATTR":
            attributes.append(step.argval)  # it may run a property's setter
        elif step.opname == "STORE_GLOBAL":
            stores.append((None, step.argval))
        elif step.opname == "IMPORT_NAME":
            imports.append((step.argval, steps[at - 2].argval))  # the dots are loaded two steps before
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            for names, inner in zip(found, names_in(constant, with_logs=with_logs), strict=True):
                names += inner
        elif isinstance(constant, str) and constant.isidentifier() and "getattr" in code.co_names:
            attributes.append(constant)
    return Names(*(tuple(dict.fromkeys(names)) for names in found))


def _start(step: dis.Instruction) -> Any:
    place = step.positions
    return (place.lineno, place.col_offset) if place and place.col_offset is not None else None


def entries_of(cls: type, names: Iterable[str]) -> tuple[str, ...]:
    """These methods, and with an inherited `play` those of the user's that it calls."""
    names = tuple(names)
    return names + getattr(cls, "_playout_rules", ()) if "play" in names else names


def mentioned_in(code: types.CodeType) -> set[str]:
    """Every global, attribute and module that the code names, whatever it does with them."""
    return {name for one in with_nested(code) for name in one.co_names}


def operands_of(code: types.CodeType, *operations: str) -> set[str]:
    """The names that the code applies these instructions to."""
    steps = (step for one in with_nested(code) for step in dis.get_instructions(one))
    return {step.argval for step in steps if step.opname in operations}


def with_nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from with_nested(constant)


def steps_of(code: types.CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG")]


def instructions_of(code: types.CodeType) -> list[Any]:
    """The instructions, without what depends on their place in the file. Saved files hold their digest."""
    steps = steps_of(code)

    def operand(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel:
            return sum(other.offset < step.argval for other in steps)
        if isinstance(step.argval, types.CodeType):
            return instructions_of(step.argval)
        return step.arg if step.opcode in dis.haslocal or step.opcode in dis.hasfree else step.argval

    return [(step.opname, operand(step)) for step in steps]


def written_through(code: types.CodeType) -> set[str]:
    """The names that the code writes through, such as `a` and `b` in `a.b[c] = x` or `a.b.append(x)`.

    The instructions that load them start at the same line and column as the one that writes.
    """
    starting: dict[tuple[Any, ...], list[dis.Instruction]] = collections.defaultdict(list)
    for inner, step in ((one, step) for one in with_nested(code) for step in dis.get_instructions(one)):
        if step.positions and step.positions.col_offset is not None:
            starting[id(inner), step.positions.lineno, step.positions.col_offset].append(step)
    return {
        step.argval
        for steps in starting.values()
        if any(step.opname in _STORES or _calls_changing_method(step) for step in steps)
        for step in steps
        if isinstance(step.argval, str)
    }


def _calls_changing_method(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in _CHANGING_METHODS


@functools.lru_cache(maxsize=1024)
def is_library_module(name: str) -> bool:
    return name.partition(".")[0] in _LIBRARIES or is_standard_module(name)


@functools.lru_cache(maxsize=1024)
def is_standard_module(name: str) -> bool:
    top = name.partition(".")[0]
    # A user's file may be called `game.py`, but also `this.py` or `code.py`.
    file = getattr(sys.modules.get(top), "__file__", None)
    return top in sys.stdlib_module_names and (not file or file.startswith(_standard_folders()))


@functools.cache
def _standard_folders() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED") or sys.base_prefix


def is_users_module(name: object) -> bool:
    """The built-in games count as a user's, and so does code from `exec`, which may have no module."""
    if not isinstance(name, str):
        return True
    is_ours = name.partition(".")[0] == "playout" and not name.startswith("playout.games")
    return not (is_ours or is_library_module(name))


def installed_package(module: object) -> str | None:
    """The package that the module is of, unless it is among the user's own files."""
    top = str(module).partition(".")[0]
    return top if "-packages" in str(vars(sys.modules.get(top, sys)).get("__file__")) else None
