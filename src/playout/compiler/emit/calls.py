"""What a call means, for each sort of callee."""

import dataclasses
import functools
import inspect
import operator
import types
from typing import Any

# Importing some of these is what registers their intrinsics.
from playout.compiler.emit import (  # noqa: F401
    attributes,
    builtin_methods,
    caches,
    folding,
    foreign,
    heap,
    hints,
    indexing,
    intrinsics,
    logs,
    memory,
    numpy_calls,
    numpy_errors,
    operators,
    records,
)
from playout.compiler.emit.binding import bind
from playout.compiler.emit.builder import Value
from playout.compiler.emit.construction import construct
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.emit.functions import invoke
from playout.compiler.emit.operations import MORE_KEYWORDS, Rest
from playout.compiler.emit.registry import INTRINSICS
from playout.compiler.emit.unit import Source
from playout.compiler.infer.classes import (
    OUR_PACKAGES,
    is_compilable,
    is_library_module,
    is_transparent,
)
from playout.compiler.infer.kinds import UNBOUND, Constant, Group, Union, is_fixed_tuple
from playout.compiler.infer.reads import MISSING, ask
from playout.compiler.runtime import arrays, contexts, dicts, load_replacements, syntax
from playout.compiler.runtime.primitives import IMPLEMENTATIONS, REPLACEMENTS, Fixed
from playout.contract.objects.code import is_users_module
from playout.native.primitives import SYMBOLS

_MOST_SPREAD_ARGUMENTS = 8  # in `f(*items)`, where each length gets a call of its own
# A function that uses these is compiled for each constant text, which may be the name of an attribute.
_NAMING = frozenset(
    {"getattr", "setattr", "hasattr", "delattr"}
    | {"__getattr__", "__getattribute__", "__setattr__", "__delattr__"}
)


class CallWriter(FrameWriter):
    """The complete writer."""

    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        if not isinstance(callee, Value):
            return _call_known(self, callee, [*arguments], keywords)
        kind = callee.kind
        if type(kind) is Constant:
            return _call_known(self, kind.value, [*arguments], keywords)
        if type(kind) is Union:
            return self.split(callee, lambda member: self.call(member, *arguments, **keywords))
        if kind.python is types.MethodType:
            return _call_method(self, callee, [*arguments], keywords)
        if type(kind) is Group and kind.python is types.FunctionType:
            return _call_closure(self, callee, [*arguments], keywords)
        if kind.python is hints.UnknownHint:
            return hints.call_alias(self, None, kind.tag, [*arguments], keywords)
        return self.call(self.call(getattr, callee, self.constant("__call__")), *arguments, **keywords)


def _call_method(w: FrameWriter, method: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """Call a bound method.

    Joining the methods of several classes gives a union of functions and a union of owners. The pairs in
    which the function belongs to another owner's class never occur, so they are not compiled.
    """
    functions, owners = w.items(method)
    if type(owners.kind) is not Union or type(functions.kind) is not Union:
        return w.split(owners, lambda owner: w.call(functions, owner, *arguments, **keywords))
    # The places in `functions` of each owner's own methods, and of those that are no owner's.
    options = functions.kind.options
    places = {id(kind.value): place for place, kind in enumerate(options) if type(kind) is Constant}
    own = {kind.python: _places_of_methods(kind.python, places) for kind in owners.kind.options}
    others = {*range(len(options))}.difference(*own.values())

    def call(owner: Value) -> Value:
        possible = sorted(own[owner.kind.python] | others)
        blocks = w.switch_among(functions.part, possible)

        def call_one(case: int) -> Value:
            function = w.member(functions, possible[case]) if case < len(possible) else w.fail()
            return w.call(function, owner, *arguments, **keywords)

        return w.paths(blocks, call_one)

    return w.split(owners, call)


def _places_of_methods(cls: type, places: dict[int, int]) -> set[int]:
    bases = [part for base in cls.__mro__ for part in (base, *IMPLEMENTATIONS.get(base, object).__mro__)]
    return {places[id(one)] for base in {*bases} for one in vars(base).values() if id(one) in places}


def source_of(function: Any, is_engine: bool) -> Source:
    module, options = str(function.__globals__.get("__name__")), vars(function)
    is_users = not (module.startswith(OUR_PACKAGES) or is_library_module(module))
    wraps = is_engine or options.get("is_wrapping", False)
    return Source(function.__code__, function.__globals__, is_users, wraps, options.get("inlining", ""))


def _call_known(w: FrameWriter, callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """It tries in turn: folding, an intrinsic, a replacement, the callee's own code, the interpreter."""
    if type(callee) is types.FunctionType:
        callee = getattr(callee, "unnoted", callee)  # see `contract/history.py`
    try:
        write, replacement = INTRINSICS.get(callee), REPLACEMENTS.get(callee)
    except TypeError:  # it cannot be hashed
        write = replacement = None
    if replacement and _is_users_patch(callee):
        replacement = None
    if MORE_KEYWORDS in keywords and not _takes_any_names(callee, bool(write or replacement)):
        known_keywords = {name: value for name, value in keywords.items() if name != MORE_KEYWORDS}
        return w.either(
            w.call(bool, keywords[MORE_KEYWORDS]),
            lambda: w.unsupported(f"** on a dict in a call of {foreign.name_of(callee)}()"),
            lambda: _call_known(w, callee, arguments, known_keywords),
        )
    if arguments and type(arguments[-1]) is Rest and not _takes_any_number(replacement or callee):
        return _spread(w, callee, arguments, keywords)
    if (
        (write or replacement)
        and callee in folding.PURE
        and not keywords
        and (folded := folding.fold(w, callee, arguments))
    ):
        return folded
    if write and not _can_bind(write, 1 + len(arguments), tuple(keywords)) and not replacement:
        w.mistaken(f"a call of {foreign.name_of(callee)} with these arguments")
    if write and (value := write(w, *arguments, **keywords)):
        return value
    if replacement and _is_of_numpy(replacement):
        numpy_errors.refuse_if_caught(w)
        if (place := _place_of_mixed_array(arguments)) is not None:
            return _call_for_each_array(w, callee, arguments, keywords, place)
    if replacement:
        # The interpreter takes over a library's function for the arguments that ours does not know.
        if not _accepts(replacement, arguments, keywords):
            return foreign.call(w, callee, arguments, keywords)
        callee = replacement
    if type(callee) is types.FunctionType:
        if callee in SYMBOLS:
            return records.call_external(w, callee, arguments)
        callee = REPLACEMENTS.get(callee.__code__, callee)
        if is_compilable(callee):
            return _call_function(w, callee, arguments, keywords)
        if is_compilable(generator := contexts.generator_of(callee)):
            started = _call_function(w, generator, arguments, keywords, is_managed=True)
            return w.call(contexts.managing, started)
        if callee.__code__ is _DISPATCHER and arguments:
            return _dispatch(w, callee, arguments, keywords)
    elif isinstance(callee, type):
        return construct(w, callee, arguments, keywords)
    elif other := _call_wrapped(w, callee, arguments, keywords):
        return other
    if load_replacements():
        return _call_known(w, callee, arguments, keywords)
    return foreign.call(w, callee, arguments, keywords)


_DISPATCHER = functools.singledispatch(len).__code__  # type: ignore[attr-defined]


def _dispatch(w: FrameWriter, generic: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A call of a `singledispatch` function."""

    def call_for(first: Value) -> Value:
        if first.kind.python.__module__.startswith(OUR_PACKAGES):  # it stands in for one of Python's classes
            w.unsupported(f"{generic.__name__}() of this kind of value")
        chosen = w.world.reads.answer(generic.dispatch, first.kind.python)
        return w.call(chosen, first, *arguments[1:], **keywords)

    return w.split(arguments[0], call_for)


def _is_users_patch(callee: Any) -> bool:
    """If a library was patched before the runtime loaded, the replacement is registered for the patch."""
    return type(callee) is types.FunctionType and is_users_module(callee.__globals__.get("__name__"))


def _is_of_numpy(replacement: Any) -> bool:
    return bool(replacement.__module__.startswith(arrays.__name__))


def _is_mixed_array(kind: Any) -> bool:
    return type(kind) is Union and sum("strides_" in getattr(one, "names", ()) for one in kind.options) > 1


def _place_of_mixed_array(arguments: list[Value]) -> int | None:
    """Of the first argument that may be one of several sorts of array, or is a tuple that holds such."""
    for place, value in enumerate(arguments):
        if any(map(_is_mixed_array, value.kind.items if is_fixed_tuple(value.kind) else [value.kind])):
            return place
    return None


def _call_for_each_array(
    w: FrameWriter, callee: Any, arguments: list[Value], keywords: dict[str, Value], place: int
) -> Value:
    """NumPy's functions are compiled for one dtype and number of dimensions at a time."""

    def call(value: Value) -> Value:
        return w.call(callee, *arguments[:place], value, *arguments[place + 1 :], **keywords)

    if type((given := arguments[place]).kind) is Union:
        return w.split(given, call)
    items = w.items(given)
    at = next(at for at, item in enumerate(items) if _is_mixed_array(item.kind))
    return w.split(
        items[at], lambda one: call(w.group(given.kind.python, [*items[:at], one, *items[at + 1 :]]))
    )


def _call_wrapped(
    w: FrameWriter, callee: Any, arguments: list[Value], keywords: dict[str, Value]
) -> Value | None:
    """A callable object that stands for a function."""
    if type(callee) is types.MethodType and is_compilable(callee.__func__):
        return w.call(callee.__func__, w.constant(callee.__self__), *arguments, **keywords)
    if type(callee) is functools.partial:
        given = {name: w.constant(value) for name, value in callee.keywords.items()}
        return w.call(callee.func, *map(w.constant, callee.args), *arguments, **given | keywords)
    if type(callee).__name__ == "CPUDispatcher":  # a function under `numba.njit`
        result = _call_function(w, callee.py_func, arguments, keywords, is_numba=True)
        return w.call(syntax.from_numba, result)
    if isinstance(callee, builtin_methods.DESCRIPTORS):
        return builtin_methods.call_unbound(w, callee, arguments, keywords)
    if hints.is_alias(callee):
        return hints.call_alias(w, w.constant(callee), callee.__origin__, arguments, keywords)
    if hasattr(callee, "__supertype__") and len(arguments) == 1:
        return arguments[0]  # a NewType
    owner, name = getattr(callee, "__self__", None), getattr(callee, "__name__", "")
    if owner is not None and not isinstance(owner, types.ModuleType):
        load_replacements()
        if isinstance(owner, type) and is_compilable(
            getattr(attributes.find(w, owner, name), "__func__", None)
        ):
            return w.call(w.call(getattr, w.constant(owner), w.constant(name)), *arguments, **keywords)
        method = attributes.find(w, type(owner), name)
        if is_compilable(method) or isinstance(method, builtin_methods.DESCRIPTORS):
            return w.call(method, w.constant(owner), *arguments, **keywords)
    if is_compilable(method := attributes.find(w, type(callee), "__call__")):
        return w.call(method, w.constant(callee), *arguments, **keywords)
    return None if callable(callee) else w.mistaken(f"a call of {type(callee).__name__}")


def _takes_any_number(function: Any) -> bool:
    function = function.__func__ if type(function) is types.MethodType else function
    is_python = (
        type(function) is types.FunctionType and is_compilable(function) and function not in INTRINSICS
    )
    return is_python and bool(function.__code__.co_flags & inspect.CO_VARARGS)


def _takes_any_names(callee: Any, is_replaced: bool) -> bool:
    """Whether it can be given keywords whose names are not known while compiling."""
    if any(callee is other for other in (dataclasses.replace, dicts.Dict.update)):
        return True
    if type(callee) is types.FunctionType:
        return not is_replaced and source_of(callee, is_engine=False).is_users
    if isinstance(callee, type):
        is_record = issubclass(callee, tuple) and hasattr(callee, "_fields")
        return not is_replaced and (is_record or is_transparent(callee))
    if type(callee) in (types.MethodType, functools.partial):
        return _takes_any_names(getattr(callee, "__func__", None) or callee.func, is_replaced)
    return is_transparent(type(callee))


def _spread(w: FrameWriter, callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A call for each length that the sequence may have."""
    *first, rest = arguments
    items = Value(rest.kind, *rest.parts)

    def call(count: int) -> Value:
        picked = [w.call(operator.getitem, items, w.constant(index)) for index in range(count)]
        return w.call(callee, *first, *picked, **keywords)

    size = w.call(len, items)
    if type(size.kind) is Constant:
        return call(size.kind.value)
    blocks = w.switch(size.part, _MOST_SPREAD_ARGUMENTS + 2)
    return w.paths(
        blocks,
        lambda count: call(count) if count <= _MOST_SPREAD_ARGUMENTS else w.mistaken("so many arguments"),
    )


def _fills_parameters(code: types.CodeType, arguments: list[Value]) -> bool:
    """Whether a sequence that is spread may go to more than the function's `*rest`."""
    return bool(arguments) and type(arguments[-1]) is Rest and len(arguments) <= code.co_argcount


def _peel(w: FrameWriter, callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A call without the sequence that is spread if it is empty, and otherwise with its first item apart."""
    *first, rest = arguments
    items = Value(rest.kind, *rest.parts)

    def with_item() -> Value:
        item, later = (w.call(operator.getitem, items, w.constant(part)) for part in (0, slice(1, None)))
        return w.call(callee, *first, item, Rest(later.kind, *later.parts), **keywords)

    return w.either(w.call(bool, items), with_item, lambda: w.call(callee, *first, **keywords))


def _accepts(function: Any, arguments: list[Value], keywords: dict[str, Value]) -> bool:
    if MORE_KEYWORDS in keywords or (arguments and type(arguments[-1]) is Rest):
        return True
    return _can_bind(function, len(arguments), tuple(keywords))


@functools.cache
def _can_bind(function: Any, count: int, names: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*range(count), **dict.fromkeys(names))
    except TypeError:
        return False
    return True


@functools.cache
def _fixed_parameters(function: Any) -> frozenset[str]:
    return frozenset(name for name, kind in inspect.get_annotations(function).items() if kind is Fixed)


def _switches_of(function: Any) -> list[str]:
    """The parameters whose default is a bool. A function is compiled apart for each constant setting.

    Libraries use them to choose what a function returns, and the other result would widen its callers' kinds.
    """
    code = function.__code__
    defaults = zip(
        code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False
    )
    return [
        name for name, value in (*defaults, *(function.__kwdefaults__ or {}).items()) if type(value) is bool
    ]


def _call_function(
    w: FrameWriter,
    function: Any,
    arguments: list[Value],
    keywords: dict[str, Value],
    *,
    is_numba: bool = False,
    is_managed: bool = False,
) -> Value:
    source = source_of(function, w.unit.settings.is_engine)._replace(is_numba=is_numba, is_managed=is_managed)
    options, reads = vars(function), w.world.reads
    if _fills_parameters(source.code, arguments):
        return _peel(w, function, arguments, keywords)
    if options.get("is_by_member") and type(arguments[0].kind) is Union:
        return w.call(syntax.by_member, w.constant(function), *arguments, **keywords)
    if source.is_users:
        for part in ("__code__", "__defaults__", "__kwdefaults__"):
            reads.attribute(function, part)
        reads.items(function.__kwdefaults__ or ())
    defaults = [*map(w.constant, function.__defaults__ or ())]
    named = {name: w.constant(value) for name, value in (function.__kwdefaults__ or {}).items()}
    registers = bind(w, source.code, arguments, keywords, defaults, named)
    for name, cell in zip(source.code.co_freevars, function.__closure__ or (), strict=True):
        value = reads.attribute(cell, "cell_contents") if source.is_users else ask(cell, "cell_contents")
        registers[name] = Value(UNBOUND) if value is MISSING else w.constant(value)
    fixed = {*source.code.co_freevars, *(() if source.is_users else _fixed_parameters(function))}
    if source.is_users and _NAMING & {source.code.co_name, *source.code.co_names}:
        fixed |= {name for name, value in registers.items() if value.kind.python is str}
    if source.is_users:
        fixed |= {name for name in _switches_of(function) if registers[name].kind.python is bool}
    return invoke(w, source, registers, expand=options.get("is_expanded", False), fixed=fixed)


def _call_closure(
    w: FrameWriter, closure: Value, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    source, (captured, defaults, named) = closure.kind.tag, w.items(closure)
    if MORE_KEYWORDS in keywords and not source.is_users:
        w.unsupported("** on a dict in this call")
    if arguments and type(arguments[-1]) is Rest and not source.code.co_flags & inspect.CO_VARARGS:
        return _spread(w, closure, arguments, keywords)
    if _fills_parameters(source.code, arguments):
        return _peel(w, closure, arguments, keywords)
    keyword_defaults = dict(zip(getattr(named.kind, "names", ()), w.items(named), strict=True))
    registers = bind(w, source.code, arguments, keywords, w.items(defaults), keyword_defaults)
    registers |= dict(zip(source.code.co_freevars, w.items(captured), strict=True))
    return invoke(
        w, source, registers, expand=source.code.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>")
    )
