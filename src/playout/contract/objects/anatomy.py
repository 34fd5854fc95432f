"""What each class of object consists of. Whatever walks a user's objects asks here.

An object is its `frame`, which holds no other objects, its `items`, and its attributes.
"""

import array
import collections
import enum
import functools
import gc
import operator
import random
import sys
import types
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from playout.contract.objects import sets
from playout.contract.objects.code import is_standard_module, is_users_module
from playout.native.rng import Rng

ATOMS = frozenset({int, float, bool, str, bytes, complex, range, type(None)})
WEAK: tuple[type, ...] = (weakref.ref, *weakref.ProxyTypes)
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # CPython's bits in `type.__flags__`
# By module and name, since asking must not import them.
_VALUES = {
    *("fractions.Fraction", "decimal.Decimal", "uuid.UUID", "re.Pattern", "numpy.number", "numpy.bool"),
    *("numpy.character", "numpy.datetime64", "numpy.dtype", "builtins.slice", "pathlib.PurePath"),
    *("pathlib._local.PurePath", "datetime.date", "datetime.time", "datetime.timedelta", "datetime.tzinfo"),
}
_SINGULAR = {
    *("builtins.type", "builtins.module", "builtins.code", "builtins.property", "builtins.ellipsis"),
    *("builtins.NotImplementedType", "builtins.method_descriptor", "builtins.wrapper_descriptor"),
    *("enum.Enum", "logging.Logger", "logging.LoggerAdapter", "logging.Handler", "random.SystemRandom"),
    *("numpy.ufunc", "numpy._ArrayFunctionDispatcher", "_struct.Struct"),
    *("numba.core.dispatcher.Dispatcher", "types.GenericAlias", "types.UnionType", "typing._Final"),
    *("typing.TypeVar", "typing.Union"),
    *("operator.itemgetter", "operator.attrgetter", "operator.methodcaller"),
}
_GENERATORS = {
    *("random.Random", "numpy.random._generator.Generator", "numpy.random.mtrand.RandomState"),
    *("numpy.random.bit_generator.BitGenerator", f"{Rng.__module__}.Rng"),
}


class Unremarked:
    """A note that Playout keeps on a position. It never changes, and all are equal, so it tells no secret."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unremarked)

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "..."


class Sort(enum.Enum):
    VALUE = enum.auto()  # it cannot change, and `==` says all about it
    SINGULAR = enum.auto()  # a class, a module or the like: there is only one
    READABLE = enum.auto()  # its frame, items and attributes are all that it has
    LUCK = enum.auto()  # a random generator
    OPAQUE = enum.auto()  # it is written in C, so only it can copy itself


class Anatomy(NamedTuple):
    """A readable object that can change has `blank` and `fill`. One that cannot has `build`."""

    sort: Sort = Sort.READABLE
    items: Callable[[Any], Sequence[Any]] = lambda _: ()  # the objects that it holds, other than attributes
    frame: Callable[[Any], Any] = lambda _: None  # the rest of it, such as a deque's `maxlen`
    blank: Callable[[Any], Any] | None = None  # a new object of the same class
    # It gives the target the model's frame, and these items.
    fill: Callable[[Any, Any, Sequence[Any]], object] = lambda target, model, items: None
    build: Callable[[Any, Sequence[Any]], Any] | None = None  # one like the model, with these items
    base: type = object  # the built-in class that holds the items
    has_dict: bool = False
    slots: tuple[Any, ...] = ()  # their descriptors
    is_closed: bool = False  # it copies itself, and its attributes are its own business

    def attributes(self, value: Any) -> dict[str, Any]:
        """It runs none of the user's code. Without slots, this is the object's own dict."""
        found: dict[str, Any] = object.__getattribute__(value, "__dict__") if self.has_dict else {}
        if self.slots:
            found = found.copy()
            for slot in self.slots:
                try:
                    found[slot.__name__] = slot.__get__(value)
                except AttributeError:
                    continue
        return found

    def set_attributes(self, target: Any, values: dict[str, Any]) -> None:
        """Replace all of them."""
        values = values.copy()
        for slot in self.slots:
            if slot.__name__ in values:
                slot.__set__(target, values.pop(slot.__name__))
            else:
                slot.__set__(target, None)  # deleting an empty slot would raise
                slot.__delete__(target)
        if self.has_dict:
            own = object.__getattribute__(target, "__dict__")
            own.update(values)
            for name in own.keys() - values.keys():
                del own[name]

    def parts(self, value: Any) -> Sequence[Any]:
        items = self.items(value)
        has_attributes = (self.has_dict or self.slots) and not self.is_closed
        return [*items, *self.attributes(value).values()] if has_attributes else items

    def label(self, value: Any, place: int) -> str:
        """How code gets from an object to one of its `parts`."""
        items = self.items(value)
        if place >= len(items):
            return f".{[*self.attributes(value)][place - len(items)]}"
        if issubclass(self.base, dict):
            is_value = len(value) <= place < 2 * len(value)  # the keys come first
            return f"[{items[place - len(value)]!r:.40}]" if is_value else ".keys()"
        if self.base is types.FunctionType and place < len(value.__code__.co_freevars):
            return f".<{value.__code__.co_freevars[place]}>"
        if self.base in (list, tuple, collections.deque):
            return f"[{place}]"
        return "" if self.base is types.CellType else ".<...>"


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(type(value), numpy.ndarray)  # a proxy may be dead


def can_be_changed(cls: type) -> bool:
    """Whether the class's own attributes can be assigned to."""
    return cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE


def is_frozen(cls: type) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))


def owner_of_memory(view: Any) -> Any:
    """The array of which this one is a view, or itself; None if that one's numbers do not lie together."""
    while is_array(view.base):
        view = view.base
    return view if view.flags.forc else None


def is_generator(value: object) -> bool:
    return anatomy_of(type(value)).sort is Sort.LUCK or isinstance(value, random.SystemRandom)


def global_generators() -> list[Any]:
    """Those behind the functions of `random` and `numpy.random`."""
    numpy = sys.modules.get("numpy.random")
    return [random._inst, *([numpy.mtrand._rand] if numpy else [])]


def attributes(owner: object) -> dict[str, Any]:
    """An object's own attributes, slots included."""
    return anatomy_of(type(owner)).attributes(owner)


def slot_names(cls: type) -> tuple[str, ...]:
    return tuple(slot.__name__ for slot in anatomy_of(cls).slots)


# The built-in classes


def _sequence(base: Any, frame: Callable[[Any], Any] = lambda _: None) -> Anatomy:
    def fill(target: Any, model: Any, items: Sequence[Any]) -> None:
        base.__init__(target, items, *[model.maxlen] if base is collections.deque else [])

    return Anatomy(
        items=lambda value: [*base.__iter__(value)], frame=frame, blank=_blank_of(base), fill=fill, base=base
    )


def _blank_of(base: Any) -> Callable[[Any], Any]:
    return lambda value: base.__new__(type(value))


def _mapping(base: Any) -> Anatomy:
    """Its items are its keys, then its values, then a `defaultdict`'s factory."""
    has_factory = base is collections.defaultdict

    def items(value: Any) -> list[Any]:
        return [*base.keys(value), *base.values(value), *([value.default_factory] if has_factory else ())]

    def fill(target: Any, _: Any, items: Sequence[Any]) -> None:
        base.clear(target)
        count = len(items) // 2
        for key, item in zip(items[:count], items[count:], strict=False):
            base.__setitem__(target, key, item)
        if has_factory:
            base.default_factory.__set__(target, items[-1])

    return Anatomy(items=items, blank=_blank_of(base), fill=fill, base=base)


def _exception(base: type) -> Anatomy:
    def fill(target: Any, _: Any, items: Sequence[Any]) -> None:
        target.args = tuple(items)

    return Anatomy(items=operator.attrgetter("args"), blank=_blank_of(base), fill=fill, base=base)


def _fill_set(target: Any, model: Any, items: Sequence[Any]) -> None:
    set.clear(target)
    set.update(target, items)
    sets.arrange_like(target, model, items)


def _build_frozenset(model: Any, items: Sequence[Any]) -> Any:
    twin = frozenset.__new__(type(model), items)
    sets.arrange_like(twin, model, items)
    return twin


def _fill_buffer(target: Any, model: Any, _: Sequence[Any]) -> None:
    target[:] = model


def _fill_array(target: Any, model: Any, items: Sequence[Any]) -> None:
    target[...] = model
    for place, item in enumerate(items):
        target.flat[place : place + 1] = _boxed(item)


def _boxed(item: Any) -> Any:
    """An array of one object. NumPy would take a list for several."""
    box = sys.modules["numpy"].empty(1, object)
    box[0] = item
    return box


def _fill_cell(target: Any, _: Any, items: Sequence[Any]) -> None:
    target.cell_contents = items[0] if items else None
    if not items:
        del target.cell_contents


def _cell_items(cell: Any) -> Sequence[Any]:
    try:
        return (cell.cell_contents,)
    except ValueError:
        return ()


def _build_function(model: Any, items: Sequence[Any]) -> Any:
    *cells, defaults, keywords = items
    twin = types.FunctionType(model.__code__, model.__globals__, model.__name__, defaults, tuple(cells))
    twin.__kwdefaults__, twin.__qualname__ = keywords, model.__qualname__
    return twin


def _rigid(base: type, items: Callable[[Any], Any], build: Callable[[Any, Any], Any], **more: Any) -> Anatomy:
    """Of a class whose objects cannot be filled once they are made."""
    return Anatomy(items=items, build=build, base=base, **more)


def _iterator_items(iterator: Any) -> Sequence[Any]:
    """What it runs over, and how far it has come. A running generator does not say."""
    try:
        _, arguments, *state = iterator.__reduce__()
    except TypeError:
        return ()
    return [*arguments, *state]


def _proxy_items(proxy: Any) -> Sequence[Any]:
    """What it stands for, which only a bound method gives away. None if that has died."""
    try:
        return (getattr(proxy, "mro" if isinstance(proxy, type) else "__repr__").__self__,)
    except ReferenceError:
        return (None,)


BLANK_INSTANCE = _blank_of(object)
_BY_METHOD_NAME = _rigid(
    types.BuiltinMethodType,
    lambda method: (method.__self__,),
    lambda model, items: getattr(items[0], model.__name__),
    frame=operator.attrgetter("__qualname__"),
)
_BASES: dict[type, Anatomy] = {
    object: Anatomy(blank=BLANK_INSTANCE),
    types.SimpleNamespace: Anatomy(blank=_blank_of(types.SimpleNamespace)),
    list: _sequence(list),
    collections.deque: _sequence(collections.deque, operator.attrgetter("maxlen")),
    **{base: _mapping(base) for base in (dict, collections.OrderedDict, collections.defaultdict)},
    set: _sequence(set)._replace(fill=_fill_set),
    bytearray: Anatomy(frame=bytes, blank=_blank_of(bytearray), fill=_fill_buffer, base=bytearray),
    array.array: Anatomy(
        frame=lambda value: (value.typecode, value.tobytes()),
        blank=lambda value: array.array.__new__(type(value), value.typecode),
        fill=_fill_buffer,
        base=array.array,
    ),
    types.CellType: Anatomy(
        items=_cell_items, blank=lambda _: types.CellType(), fill=_fill_cell, base=types.CellType
    ),
    tuple: _rigid(
        tuple, lambda value: [*tuple.__iter__(value)], lambda model, items: tuple.__new__(type(model), items)
    ),
    frozenset: _rigid(frozenset, lambda value: [*frozenset.__iter__(value)], _build_frozenset),
    types.FunctionType: _rigid(
        types.FunctionType,
        lambda function: (*(function.__closure__ or ()), function.__defaults__, function.__kwdefaults__),
        _build_function,
        frame=operator.attrgetter("__code__"),
    ),
    types.MethodType: _rigid(
        types.MethodType,
        lambda method: (method.__self__,),
        lambda model, items: types.MethodType(model.__func__, items[0]),
        frame=operator.attrgetter("__func__"),
    ),
    types.BuiltinMethodType: _BY_METHOD_NAME,
    types.MethodWrapperType: _BY_METHOD_NAME,
    functools.partial: _rigid(
        functools.partial,
        lambda call: (call.func, *call.args, *call.keywords.values()),
        lambda model, items: functools.partial.__new__(
            type(model),
            *items[: 1 + len(model.args)],
            **dict(zip(model.keywords, items[1 + len(model.args) :], strict=True)),
        ),
        frame=lambda call: tuple(call.keywords),
    ),
    types.MappingProxyType: _rigid(
        types.MappingProxyType, gc.get_referents, lambda _, items: types.MappingProxyType(items[0])
    ),
    **{
        type(view({})): _rigid(type(view({})), gc.get_referents, lambda _, items, view=view: view(items[0]))  # type: ignore[misc]
        for view in (dict.keys, dict.values, dict.items)
    },
    weakref.ref: _rigid(
        weakref.ref,
        lambda reference: (weakref.ref.__call__(reference), reference.__callback__),
        lambda model, items: model if items[0] is None else weakref.ref.__new__(type(model), *items),
    ),
    **{
        base: _rigid(
            base, _proxy_items, lambda model, items: model if items[0] is None else weakref.proxy(items[0])
        )
        for base in weakref.ProxyTypes
    },
}
PLAIN_INSTANCE = _BASES[object]._replace(has_dict=True)  # it is its `__dict__` and no more
# A copy starts with an empty cache.
_CACHED_FUNCTION = _rigid(
    functools._lru_cache_wrapper,
    lambda cached: (cached.__wrapped__,),
    lambda model, items: functools.lru_cache(**model.cache_parameters())(items[0]),
)
_ARRAY = Anatomy(
    items=lambda value: value.ravel().tolist() if value.dtype.kind == "O" else (),
    frame=lambda value: (value.dtype, value.shape, value.dtype.kind == "O" or value.tobytes()),
    blank=lambda value: value.copy("K"),
    fill=_fill_array,
)


# Any class


def _find_anatomy(cls: type) -> Anatomy:
    names = {f"{base.__module__}.{base.__name__}" for base in cls.__mro__}
    if cls in ATOMS or names & _VALUES or issubclass(cls, Unremarked):
        return Anatomy(Sort.VALUE)
    members = (member for base in cls.__mro__ if is_python_class(base) for member in vars(base).values())
    slots = tuple(member for member in members if isinstance(member, types.MemberDescriptorType))
    own: dict[str, Any] = {"has_dict": bool(cls.__dictoffset__), "slots": slots}
    if cls is object or names & _SINGULAR or cls.__name__ == "cython_function_or_method":
        return Anatomy(Sort.SINGULAR) if issubclass(cls, type) else Anatomy(Sort.SINGULAR, **own)
    if cls is functools._lru_cache_wrapper:
        return _CACHED_FUNCTION
    if names & _GENERATORS:
        return Anatomy(Sort.LUCK, **own)
    if "numpy.ndarray" in names and cls.__name__ == "ndarray":
        return _ARRAY._replace(base=cls)
    native = next(base for base in cls.__mro__ if not is_python_class(base))
    if issubclass(cls, BaseException) and native is not cls:  # its `__init__` may not take its `args`
        return _exception(native)._replace(**own)
    if _is_copied_by_a_library(cls):
        return Anatomy(Sort.OPAQUE, base=native, is_closed=True, **own)
    if native in _BASES and not hasattr(cls, "thisown"):  # SWIG's proxies have that
        found = _BASES[native]._replace(**own)
        return PLAIN_INSTANCE if found == PLAIN_INSTANCE else found  # callers test for it with `is`
    is_iterator = issubclass(cls, Iterator) and is_standard_module(native.__module__)
    return Anatomy(Sort.OPAQUE, _iterator_items if is_iterator else lambda _: (), base=native, **own)


anatomy_of: Callable[[type], Anatomy] = functools.lru_cache(maxsize=4096)(_find_anatomy)


def is_python_class(cls: type) -> bool:
    """Whether the class adds nothing to its bases' objects but attributes."""
    if cls.__module__ == "typing":
        return True
    slots = sum(isinstance(member, types.MemberDescriptorType) for member in vars(cls).values())
    words = slots + 2  # with one for a dict, and one for weak references
    room = (cls.__base__ or object).__basicsize__ + words * tuple.__itemsize__
    is_built_in = isinstance(vars(cls).get("__new__"), types.BuiltinMethodType)
    return can_be_changed(cls) and not is_built_in and cls.__basicsize__ <= room


def _is_copied_by_a_library(cls: type) -> bool:
    """As a data frame is. Its attributes are the library's own business, caches among them."""
    home = next((base.__module__ for base in cls.__mro__ if "__deepcopy__" in vars(base)), "builtins")
    return not (is_users_module(home) or is_standard_module(home))
