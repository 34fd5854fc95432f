"""Numbers the live objects that a build depends on, and digests what they hold.

Two processes that take the same steps and reach the same digest have matching objects under the same numbers.
"""

import _thread
import copyreg
import enum
import functools
import gc
import hashlib
import marshal
import sys
import types
from collections.abc import Iterable
from typing import Any

from playout.compiler.infer.classes import is_library, is_library_module
from playout.compiler.infer.forms import HOLE, Run, form_of
from playout.contract.objects.anatomy import is_generator
from playout.contract.objects.code import is_users_module

WRITTEN_OUT = frozenset({int, float, bool, str, bytes, complex, type(None)})  # they get no number
_MOST_OBJECTS = 200_000
_LARGEST_ARRAY = 64 << 20  # bytes
_MARSHAL_VERSION = 2  # later ones also tell which values are one object
# Python fills these in when it first needs them.
_LATE_NAMES = frozenset({"_abc_impl", "__slotnames__", "__annotations__", "__annotations_cache__"})
_CODE_PARTS = (
    *("co_code", "co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars", "co_flags"),
    *("co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_exceptiontable"),
    *("co_name", "co_qualname", "co_filename", "co_firstlineno", "co_linetable"),
)
_FUNCTION_PARTS = (
    *("__code__", "__defaults__", "__kwdefaults__", "__closure__"),
    *("__dict__", "__name__", "__qualname__"),
)


class Indescribable(Exception):
    """Another process could not tell whether it has the like of some object."""


def public_name(value: Any) -> tuple[str, str] | None:
    """The module and the dotted name under which a class or a function is found."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not (isinstance(module, str) and isinstance(name, str)):
        return None
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return (module, name) if found is value else None


def _is_fixed_module(name: Any) -> bool:
    """Whether its code changes only with its version."""
    is_ours = str(name).startswith("playout.") and not is_users_module(name)
    return is_ours or is_library_module(str(name))


def _version_of(module: str) -> str:
    """Python's own and Playout's are in the name of the stored file."""
    top = module.partition(".")[0]
    return "" if top in sys.stdlib_module_names else str(vars(sys.modules[top]).get("__version__"))


class Census:
    """An object's number is its place in `objects`."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._numbers: dict[int, int] = {}
        self._waiting: list[Any] = []
        self._closed: set[int] = set()  # the numbers of modules' dicts
        self._hasher = hashlib.sha256()

    def number_of(self, value: Any) -> int | None:
        return self._numbers.get(id(value))

    def digest(self) -> bytes:
        return self._hasher.digest()

    def add(self, value: Any) -> None:
        """Take in a value, and all that it holds. Of a module, only the name counts."""
        self._hasher.update(marshal.dumps(self._tokens([value]), _MARSHAL_VERSION))
        while self._waiting:
            self._hasher.update(
                marshal.dumps(self._tokens(self._parts(self._waiting.pop())), _MARSHAL_VERSION)
            )

    def open(self, container: Any) -> None:
        """Its items count, even if it is a module's dict."""
        if self.number_of(container) in self._closed:
            self.add([*container.items()])

    def _tokens(self, parts: Iterable[Any]) -> list[Any]:
        return [part if type(part) in WRITTEN_OUT else (self._number(part),) for part in parts]

    def _namespace(self, names: dict[str, Any]) -> int:
        self._closed.add(number := self._number(names, is_opened=False))
        return number

    def _number(self, value: Any, *, is_opened: bool = True) -> int:
        if (number := self._numbers.get(id(value))) is None:
            number = self._numbers[id(value)] = len(self.objects)
            if number > _MOST_OBJECTS:
                raise Indescribable("too many objects")
            self.objects.append(value)
            if is_opened:
                self._waiting.append(value)
        return number

    def _parts(self, value: Any) -> list[Any]:
        cls = type(value)
        if cls is types.CodeType:
            return [cls, *[getattr(value, name) for name in _CODE_PARTS]]
        if issubclass(cls, types.ModuleType):
            return [cls, value.__name__, self._namespace(vars(value))]
        if cls is types.FunctionType or issubclass(cls, type):
            return self._definition_parts(value)
        if is_generator(value) or cls in (_thread.LockType, _thread.RLock):
            return [cls]  # compiled code never looks inside
        if form := form_of(value, any_length=True):
            if type(own := getattr(value, "__dict__", None)) is dict:
                self._number(own, is_opened=False)  # the form has its contents
            return [cls, form.tag, *[part for item in form.fields.items() for part in _field_parts(*item)]]
        return [cls, *_opaque_parts(value)]

    def _definition_parts(self, value: Any) -> list[Any]:
        # A wrapper has the globals of one module and the names of another, and either may be the user's.
        home = value.__globals__.get("__name__") if type(value) is types.FunctionType else value.__module__
        if (name := public_name(value)) and _is_fixed_module(home) and _is_fixed_module(name[0]):
            return [*name, _version_of(name[0])]
        if type(value) is types.FunctionType:
            scopes = [self._namespace(getattr(value, name)) for name in ("__globals__", "__builtins__")]
            parts = [getattr(value, name) for name in _FUNCTION_PARTS]
            return [type(value), *scopes, value.__globals__.get("__name__"), *parts]
        own = [part for item in vars(value).items() if item[0] not in _LATE_NAMES for part in item]
        return [type(value), value.__name__, value.__qualname__, *value.__mro__, None, *own]


def _field_parts(name: Any, held: Any) -> list[Any]:
    if type(held) is not Run:
        return [name, held]
    if held.dtype:
        if held.items.nbytes > _LARGEST_ARRAY:
            raise Indescribable("too large an array")
        return [name, held.items.dtype.str, held.items.tobytes("A")]
    if WRITTEN_OUT.issuperset(map(type, items := [None if one is HOLE else one for one in held.items])):
        return [name, marshal.dumps(items, _MARSHAL_VERSION)]
    return [name, len(items), *items]


def _opaque_parts(value: Any) -> list[Any]:
    """Of an object that the compiler has no form for."""
    cls = type(value)
    if isinstance(value, enum.Enum):
        return [vars(value)]
    if issubclass(cls, property | classmethod | staticmethod):
        return gc.get_referents(value)
    if cls in (types.GetSetDescriptorType, types.ClassMethodDescriptorType):
        return [value.__objclass__, value.__name__]
    if cls is functools._lru_cache_wrapper and value.cache_info().currsize:
        raise Indescribable("the compiler looks at the results that a cache holds")
    if not is_library(cls):
        raise Indescribable(f"{cls.__name__} may hold more than it shows")
    try:
        reduced = copyreg.dispatch_table.get(cls, lambda one: one.__reduce_ex__(4))(value)
    except Exception as error:
        raise Indescribable(f"{cls.__name__} cannot be taken apart") from error
    if isinstance(reduced, str):
        return [getattr(value, "__module__", None), reduced, getattr(value, "__dict__", None)]
    return [*reduced[:3], *[list(items or ()) for items in reduced[3:5]]]
