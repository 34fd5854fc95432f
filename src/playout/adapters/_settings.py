"""Settings that an environment's constructor keeps outside it, in a module or on its class.

PettingZoo's Go keeps its board size in a global. Another process or a later environment may have other
values there, so they are noted when the environment is wrapped, and restored around each call of it.
"""

import contextlib
import functools
import sys
import threading
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.code import names_in
from playout.contract.objects.comparing import Rigour, are_equal, difference

_DATA: tuple[Any, ...] = (*ATOMS, list, tuple, dict, set, frozenset, np.ndarray, np.generic)
_ABSENT = object()
_in_use = threading.RLock()
_latest: dict[tuple[Any, str], "Setting"] = {}


class Setting(NamedTuple):
    owner: Any  # a module or a class
    name: str
    value: Any


def settings_of(layers: Iterable[Any]) -> tuple[Setting, ...]:
    """The present values of the settings that these layers' constructors assign."""
    places = (place for layer in layers for place in _places(type(layer)))  # type: ignore[arg-type]
    found = (Setting(owner, name, vars(owner).get(name, _ABSENT)) for owner, name in places)
    return tuple(interned(setting) for setting in found if isinstance(setting.value, _DATA))


def interned(setting: Setting) -> Setting:
    """The former setting if it is equal, so that the machine code which has read it still serves."""
    former = _latest.setdefault(setting[:2], setting)
    if difference(former.value, setting.value, rigour=Rigour.IDENTITY, alike=_are_identical):
        _latest[setting[:2]] = setting
    return _latest[setting[:2]]


def _are_identical(one: Any, other: Any) -> bool:
    return (
        type(one) is type(other)
        and getattr(one, "dtype", 0) == getattr(other, "dtype", 0)
        and are_equal(one, other)
    )


@contextlib.contextmanager
def in_force(settings: tuple[Setting, ...]) -> Iterator[None]:
    with _in_use:
        former = [vars(owner).get(name, _ABSENT) for owner, name, _ in settings]
        try:
            for owner, name, value in settings:
                setattr(owner, name, value)
            yield
        finally:
            for (owner, name, _), value in zip(settings, former, strict=True):
                if value is not _ABSENT:
                    setattr(owner, name, value)


@functools.lru_cache(maxsize=256)
def _places(kind: type) -> list[tuple[Any, str]]:
    """Where the class keeps settings, as (owner, name).

    What `step` also assigns is state and not a setting. `require_faithful_copies` refuses such an
    environment.
    """
    changing = set(_assigned(kind, "step"))
    return [place for place in dict.fromkeys(_assigned(kind, "__init__")) if place not in changing]


def _assigned(kind: type, method: str) -> Iterator[tuple[Any, str]]:
    """The globals and class attributes that a method assigns, itself or through those that it names."""
    waiting, seen = [vars(base).get(method) for base in kind.__mro__], set[object]()
    while waiting:
        function = waiting.pop()
        function = getattr(function, "__func__", function)
        if not isinstance(function, types.FunctionType) or function in seen:
            continue
        seen.add(function)
        names, module = function.__globals__, sys.modules.get(function.__module__)
        used = names_in(function.__code__)
        for holder, name in used.stores:
            # Pickle sends the main module's functions with their globals.
            if (
                holder is None
                and getattr(module, "__dict__", None) is names
                and function.__module__ != "__main__"
            ):
                yield module, name
            elif holder and isinstance(names.get(holder), type | types.ModuleType):
                yield names[holder], name
        for name in (*used.globals, *used.attributes):
            waiting += [names.get(name), *(vars(base).get(name) for base in kind.__mro__)]
