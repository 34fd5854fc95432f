"""Constant folding: pure calls whose arguments are known are made while compiling."""

import contextlib
import copy
import enum
import math
import operator
import sys
import types
import warnings
from typing import Any

from playout.compiler.emit import numpy_errors
from playout.compiler.emit.builder import Value
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable, is_library
from playout.compiler.infer.kinds import Constant, is_fixed_tuple
from playout.compiler.infer.reads import MISSING
from playout.compiler.runtime.arrays.scalars import scalar_class

_ATOMS = (int, float, bool, str, types.NoneType, range, slice, type)
# Built-ins and operators that compiled code could do too.
PURE = frozenset(
    {abs, bool, chr, divmod, float, int, len, max, min, ord, range, round, slice, str, issubclass, math.isqrt}
    | {getattr(operator, name) for name in operator.__all__ if name not in ("call", "is_", "is_not")}
) - {operator.attrgetter, operator.itemgetter, operator.methodcaller}
# Folding these could make a huge constant, or one that Numba would have wrapped.
_GROWING = (operator.pow, operator.ipow, operator.lshift, operator.ilshift, operator.mul, operator.imul)
_LARGEST_GROWTH = 4096  # their right operand

# What these modules and classes return depends on their arguments alone, but for the names that follow.
_PURE_LIBRARIES = frozenset(
    {"math", "cmath", "operator", "statistics", "fractions", "numpy", "re", "json", "struct", "zlib"}
    | {"base64", "binascii", "string", "textwrap", "unicodedata", "typing", "ast"}
    | {"int", "float", "complex", "str", "bytes", "tuple", "frozenset", "range", "slice"}
    | {"repr", "ascii", "format", "round", "pow", "divmod", "bin", "oct", "hex"}
)
_IMPURE_NAMES = (
    *("save", "load", "dump", "tofile", "fromfile", "fromregex", "genfromtxt", "memmap", "open", "purge"),
    *("set", "get", "info", "show", "errstate", "printoptions", "array2", "array_repr", "array_str"),
    *("empty", "reveal", "call", "test", "main", "clear", "ndarray"),
)
_IMMUTABLE = ("bytes", "complex", "Fraction", "Pattern", "Match", "Struct", "iinfo", "finfo")
_LARGEST_RESULT = 4096  # items


def fold(w: Writer, callee: Any, arguments: list[Value]) -> Value | None:
    """The result of one of `PURE`, or None if it must wait for run time."""
    if not all(type(value.kind) is Constant for value in arguments):
        return None
    values = [value.kind.value for value in arguments]
    if callee is operator.getitem and values and isinstance(values[0], type):
        return None  # its `__class_getitem__` may be the user's
    looks_inside = callee in (operator.getitem, operator.contains, len, bool) and values
    if looks_inside and type(values[0]) in (list, dict, tuple, frozenset, set):
        w.world.reads.items(values[0])
        is_plain = all(_is_plain(value) and type(value) is not slice for value in values[1:])
        is_plain &= callee is not operator.contains or _is_plain(tuple(values[0]))
        is_plain |= type(values[0]) is tuple and type(values[-1]) is slice
    else:
        is_plain = all(map(_is_plain, values))
        is_plain &= not (w.is_numba and callee in _GROWING)
    is_huge = callee in _GROWING and any(
        type(one) is int and abs(one) > _LARGEST_GROWTH for one in values[1:]
    )
    if is_huge or not is_plain:
        return None
    try:
        result = callee(*values)
    except Exception:
        return None
    is_new = callee is not operator.getitem or type(values[-1]) is slice
    if is_new and type(result) in (tuple, range, slice):
        # Such constants are told apart by identity, so each walk must get the same object.
        parts = result if type(result) is tuple else (result.start, result.stop, result.step)
        result = w.unit.folded.setdefault((type(result), *map(Constant, parts)), result)
    return w.constant(result)


def _is_plain(value: Any) -> bool:
    """Whether operators on it run no code of the user's, and give the same answer every time."""
    if type(value) in (tuple, frozenset):
        return all(map(_is_plain, value))
    if isinstance(value, enum.Enum):
        own = (
            name
            for base in type(value).__mro__
            for name, member in vars(base).items()
            if is_compilable(member)
        )
        return not any(name.startswith("__") and name not in ("__init__", "__new__") for name in own)
    return type(value) in _ATOMS


def fold_library_call(
    w: Writer, function: Any, name: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value | None:
    """The result of a call that would otherwise be made in the interpreter, or None if it has to be."""
    values, named = [_known(w, one) for one in arguments], {k: _known(w, v) for k, v in keywords.items()}
    if not (_is_pure(function, name) and all(map(_is_fixed_input, [*values, *named.values()]))):
        return None
    key = function, *keywords, *map(_key, [*values, *named.values()])
    if key not in w.unit.folded:
        w.unit.folded[key] = MISSING
        numpy_errors.depend_on_settings(w)
        # What raises or warns is left for run time, where that belongs.
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("error")
            w.unit.folded[key] = function(*values, **named)
    result = w.unit.folded[key]
    if _is_immutable(result):
        return w.constant(result)
    return w.call(copy.deepcopy, w.constant(result)) if _is_small_data(result) else None


def _is_pure(function: Any, name: str) -> bool:
    owner = getattr(function, "__self__", None)
    if not (owner is None or isinstance(owner, types.ModuleType) or _is_fixed_input(owner)):
        return False
    if function is getattr:
        return True
    if "random" in str(getattr(function, "__module__", "")):
        return False
    is_numpy = type(function).__module__ == "numpy"
    is_listed = is_numpy or name.partition(".")[0] in _PURE_LIBRARIES or type(owner).__name__ in _IMMUTABLE
    last = name.rpartition(".")[2]
    return is_listed and (last in ("getitem", "loads", "dumps") or not last.startswith(_IMPURE_NAMES))


def _known(w: Writer, value: Value) -> Any:
    if is_fixed_tuple(value.kind) and value.kind.python is tuple:
        return tuple(_known(w, item) for item in w.items(value))
    return value.kind.value if type(value.kind) is Constant else MISSING


def _key(value: Any) -> Any:
    return tuple(map(_key, value)) if type(value) is tuple else Constant(value)


def _is_fixed_input(value: Any) -> bool:
    """A library could call a class of the user's, or read one that changes."""
    if type(value) in (tuple, frozenset):
        return all(map(_is_fixed_input, value))
    if isinstance(value, type):
        return is_library(value)
    return _is_immutable(value) and not isinstance(value, enum.Enum)


def _is_immutable(value: Any) -> bool:
    cls, numpy = type(value), sys.modules.get("numpy")
    if cls in (tuple, frozenset):
        return all(map(_is_immutable, value))
    if numpy and isinstance(value, numpy.dtype | numpy.number | numpy.bool):
        return True
    return isinstance(value, type) or _is_plain(value) or (cls.__name__ in _IMMUTABLE and is_library(cls))


def _is_small_data(value: Any) -> bool:
    """Whether each run of the call can be given its own copy of the value."""
    if type(value) in (list, tuple, dict):
        items = [*value, *value.values()] if type(value) is dict else value
        return len(value) <= _LARGEST_RESULT and all(map(_is_small_data, items))
    if (numpy := sys.modules.get("numpy")) and type(value) is numpy.ndarray:
        is_packed = value.flags.c_contiguous and value.flags.writeable and value.ndim > 0
        return bool(is_packed and value.size <= _LARGEST_RESULT and scalar_class(value.dtype.type))
    return _is_plain(value)
