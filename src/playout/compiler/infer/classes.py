"""Whose code a function or class is, and what an attribute of a class means in compiled code."""

import abc
import collections
import enum
import functools
import types
import typing
from collections.abc import Iterable
from typing import Any

from playout.compiler.infer.reads import MISSING, Reads
from playout.compiler.runtime.primitives import IMPLEMENTATIONS
from playout.compiler.runtime.sequences import GROWING
from playout.contract.objects.anatomy import can_be_changed
from playout.contract.objects.code import is_standard_module

CONTAINERS = (*GROWING, dict, set, frozenset)
OUR_PACKAGES = ("playout.compiler.", "playout.cursors.compiled.", "playout.native.", "playout.engine.")
_TRANSPARENT = {
    *(object, abc.ABC, typing.Generic, typing.Protocol, types.SimpleNamespace, *CONTAINERS),
    *(collections.defaultdict, collections.Counter, collections.OrderedDict),
    *(collections.UserList, collections.UserDict, collections.ChainMap),
}
_LIBRARIES = ("numpy", "numba", "scipy")
# These draw exactly as the interpreter does, since they are its own code.
_COMPILED_DRAWS = frozenset(
    {"choice", "choices", "shuffle", "sample", "randint", "randrange", "uniform", "triangular"}
    | {"normalvariate", "lognormvariate", "expovariate", "gammavariate", "betavariate", "paretovariate"}
    | {"weibullvariate", "binomialvariate", "vonmisesvariate", "_randbelow_with_getrandbits"}
)
HEAP_TYPE = 1 << 9  # in `__flags__`: the class was made at run time, and may be changed


def is_library(value: Any) -> bool:
    """Whether a module, class or function is of the standard library, NumPy, Numba or SciPy.

    Such code runs in the interpreter, unless the runtime has a replacement for it.
    """
    name = value.__name__ if isinstance(value, types.ModuleType) else getattr(value, "__module__", None)
    return isinstance(name, str) and is_library_module(name)


def is_library_module(name: str) -> bool:
    return name.partition(".")[0] in _LIBRARIES or is_standard_module(name)


def is_transparent(cls: type) -> bool:
    """Whether an instance is no more than its attributes, and its items if it is a container."""
    return not issubclass(cls, type) and all(
        base in _TRANSPARENT
        or (base.__module__ == "builtins" and issubclass(base, BaseException))
        or base.__module__ == "collections.abc"
        or (
            base.__flags__ & HEAP_TYPE
            and not is_library(base)
            and not isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        )
        for base in cls.__mro__
    )


@functools.lru_cache(maxsize=1024)
def value_base(cls: type) -> Any:
    """For a user's class that derives from int, float, str or tuple: that type. Otherwise None.

    An instance that has no attributes of its own is held as a value of that type.
    """
    base = next((base for base in (int, float, str, tuple) if base in cls.__mro__[1:]), None)
    others = [one for one in cls.__mro__ if one is not base and one not in _TRANSPARENT]
    if not base or not all(one.__flags__ & HEAP_TYPE and not is_library(one) for one in others):
        return None
    # The compiler would not see these.
    hooks = ("__del__", "__iter__", "__len__") if base is tuple else ("__del__",)
    is_plain = not any(name in vars(one) for one in others for name in hooks)
    return base if is_plain and not is_compilable(type(cls).__call__) else None


def is_builtin_container(cls: type) -> bool:
    return cls is tuple or (cls in _TRANSPARENT and issubclass(cls, CONTAINERS))


def look_up(reads: Reads, bases: Iterable[type], name: str) -> tuple[Any, Any]:
    """An attribute, or MISSING, and the base that has it. The runtime's classes stand in for theirs."""
    for base in bases:
        if replacement := IMPLEMENTATIONS.get(base):
            for part in replacement.__mro__[:-1]:
                if name in vars(part):
                    return vars(part)[name], base
        found = reads.entry(base, name) if can_be_changed(base) else vars(base).get(name, MISSING)
        if found is not MISSING:
            return found, base
    return MISSING, None


def is_subclass(reads: Reads, cls: type, bases: Any) -> bool:
    """`issubclass`. Its answer can change where it is a metaclass's, as after `register` on an ABC."""
    if type(bases) is tuple or typing.get_origin(bases) in (typing.Union, types.UnionType):
        parts = bases if type(bases) is tuple else typing.get_args(bases)
        return any(is_subclass(reads, cls, base) for base in parts)
    is_settled = type(bases) is type or (is_library(cls) and is_library(bases))
    is_settled = is_settled or str(getattr(cls, "__module__", "")).startswith(OUR_PACKAGES)
    return issubclass(cls, bases) if is_settled else bool(reads.answer(issubclass, cls, bases))


def members_of(cls: Any) -> tuple[Any, ...]:
    """The members of an Enum, without aliases."""
    return tuple({id(member): member for member in cls.__members__.values()}.values())


def is_held_as_value(cls: type[enum.Enum]) -> bool:
    return all(type(member._value_) is int and abs(member._value_) < 1 << 62 for member in members_of(cls))


def is_compilable(function: Any) -> bool:
    """Whether it is a Python function of the user's or the runtime's, or one of a few from libraries."""
    if type(function) is not types.FunctionType:
        return False
    module, name = str(function.__globals__.get("__name__")), function.__code__.co_qualname
    if module == "random":
        return name.removeprefix("Random.") in _COMPILED_DRAWS
    if module == "collections":
        return name.startswith(("UserList.", "UserDict.", "ChainMap."))
    is_comparison = module == "functools" and "_from_" in name  # those of `total_ordering`
    return is_comparison or module in ("collections.abc", "_collections_abc") or not is_library_module(module)
