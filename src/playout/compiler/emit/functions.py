"""Versions of functions: binding arguments, inferring and writing each version, and calling it."""

import contextlib
import inspect
import itertools
import operator
import types
from collections.abc import Callable
from typing import Any

from playout.compiler.emit import marks, memory, pausing, sharing
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.frames import FrameWriter, Registers
from playout.compiler.emit.operations import MORE_KEYWORDS, Rest, saved_name
from playout.compiler.emit.unit import Cause, Source, Version
from playout.compiler.emit.writer import Arrival
from playout.compiler.infer.kinds import BOOL, INT, NEVER, Constant, Group, HeapKind, Kind, exact, join
from playout.compiler.infer.world import is_one_of_a_kind
from playout.compiler.ir.code import STACK_FLOOR, Call, Fail, Function, Switch
from playout.compiler.layout.shapes import parts_of
from playout.compiler.read.bytecode import graph_of
from playout.compiler.read.graph import is_only_consulted
from playout.compiler.runtime import generators, syntax
from playout.compiler.runtime.primitives import Keywords

DEEP_RECURSION = "recursion that is deeper than the stack allows"
_MOST_VERSIONS = (
    12  # of a user's function, for each class of its first argument; further ones share a version
)
_DEEPEST_RUNTIME_RECURSION = 10  # it follows the nesting of kinds, which is finite unless new nodes are made
_DEEPEST_EXPANSION = 100
_DEEPEST_NESTING = 100  # of one of the runtime's functions in itself, after which unlike kinds are joined too
_FINISHED, _INTERRUPTED = "-1", "-2"


class Unsettled(Exception):
    """The final walk has met something that inference did not."""


def parameters_of(code: types.CodeType) -> tuple[str, ...]:
    stars = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars] + code.co_freevars


def bind(
    w: FrameWriter,
    code: types.CodeType,
    arguments: list[Value],
    keywords: dict[str, Value],
    defaults: list[Value],
    keyword_defaults: dict[str, Value],
) -> Registers:
    count, names, rest = code.co_argcount, code.co_varnames, None
    if arguments and type(arguments[-1]) is Rest:
        *arguments, last = arguments
        rest = Value(last.kind, *last.parts)  # no longer to be spread
        extra, arguments = w.group(tuple, arguments[count:]), arguments[:count]
        rest = w.call(syntax.spread_rest, extra, rest)
    bound = dict(zip(names[:count], arguments, strict=False))
    named = names[code.co_posonlyargcount : count + code.co_kwonlyargcount]
    stars = iter(names[count + code.co_kwonlyargcount :])
    others = {name: value for name, value in keywords.items() if name not in named}
    is_sound = not any(name in bound for name in keywords if name in named)
    bound |= {name: value for name, value in keywords.items() if name in named}
    fallbacks = dict(zip(names[:count][::-1], defaults[::-1], strict=False)) | keyword_defaults
    if more := others.get(MORE_KEYWORDS):
        open_names = [name for name in named if name not in bound]
        bound |= {name: _keyword_in(w, more, name, fallbacks.get(name)) for name in open_names}
        others = _other_keywords(w, code, others, named, open_names)
    if code.co_flags & inspect.CO_VARARGS:
        bound[next(stars)] = rest or w.group(tuple, arguments[count:])
    else:
        is_sound &= len(arguments) <= count
    if code.co_flags & inspect.CO_VARKEYWORDS:
        bound[next(stars)] = (
            others[MORE_KEYWORDS] if more else w.group(Keywords, [*others.values()], [*others])
        )
    else:
        is_sound &= not others
    bound = fallbacks | bound
    if not is_sound or any(name not in bound for name in names[: count + code.co_kwonlyargcount]):
        w.mistaken(f"a call of {code.co_name} with these arguments")
    return bound


def _keyword_in(w: FrameWriter, mapping: Value, name: str, default: Value | None) -> Value:
    return w.either(
        w.call(operator.contains, mapping, w.constant(name)),
        lambda: w.call(operator.getitem, mapping, w.constant(name)),
        lambda: default or w.fail(),
    )


def _other_keywords(
    w: FrameWriter, code: types.CodeType, others: dict[str, Value], named: Any, taken: list[str]
) -> dict[str, Value]:
    """What no parameter has taken. Where the function has `**options`, it is all in one new dict."""
    used, refused = (w.group(tuple, [*map(w.constant, names)]) for names in (taken, named))
    if not code.co_flags & inspect.CO_VARKEYWORDS:
        w.call(syntax.require_all_used, others[MORE_KEYWORDS], used)
        return {name: value for name, value in others.items() if name != MORE_KEYWORDS}
    options = w.call(dict)
    for name, value in others.items():
        if name == MORE_KEYWORDS:
            w.call(syntax.add_keywords, options, value, used, refused)
        else:
            w.call(syntax.add_keyword, options, w.constant(name), value)
    return {MORE_KEYWORDS: options}


def _passed(kind: Any) -> Kind:
    """The kind in which an argument is passed. Each constant that is kept costs a version of the callee.

    Tables and other constant objects are worth that, but numbers and text are not.
    """
    if type(kind) is Group and not issubclass(kind.python, range):
        kept = ("shape_", "strides_", "offset_", "source")
        names = kind.names or [""] * len(kind.items)
        return kind.having(
            item if name in kept else _passed(item) for name, item in zip(names, kind.items, strict=True)
        )
    if kind.python is types.MappingProxyType:
        return kind.general  # type: ignore[no-any-return]  # `__members__` is a new one in each walk
    is_object = type(kind) is Constant and (
        is_one_of_a_kind(kind.value) or type(kind.general) in (HeapKind, Group)
    )
    is_small = is_object and isinstance(kind.value, tuple | range | slice) and type(kind.general) is Group
    is_table = is_small and isinstance(kind.value, tuple) and (len(kind.value) > 2 or not kind.value)
    return kind if is_object and (is_table or not is_small) else kind.general  # type: ignore[no-any-return]


def invoke(w: FrameWriter, source: Source, registers: Registers, *, expand: bool, fixed: Any = ()) -> Value:
    """Call a function with bound arguments: expand it here, make its generator, or call a version of it.

    `fixed` are the parameters whose constants are kept.
    """
    if source.is_users and source.code.co_flags & inspect.CO_VARKEYWORDS:
        name = parameters_of(source.code)[-1 - len(source.code.co_freevars)]
        if not is_only_consulted(graph_of(source.code), name):
            registers[name] = w.call(dict, registers[name])
    if source.code.co_name == "<genexpr>":  # its outermost loop starts when it is made, not when it is run
        registers[".0"] = w.call(syntax.start_loop, registers[".0"])
    if expand and len(w.frames) < _DEEPEST_EXPANSION:
        with marks.keeping_mark(w, source.is_users):
            return w.meet(w.walk(source, registers))[0]
    names = parameters_of(source.code)
    kinds = [registers[name].kind if name in fixed else _passed(registers[name].kind) for name in names]
    kinds = kinds if source.is_users else [*map(exact, kinds)]
    values = [w.coerce(registers[name], kind) for name, kind in zip(names, kinds, strict=True)]
    if source.code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        w.unsupported("an async function")
    if not source.code.co_flags & inspect.CO_GENERATOR:
        return call_version(w, source, values)
    generator = memory.new_object(w, memory.site_node(w, types.GeneratorType, source))
    memory.store_field(w, generator, "state_", Value(INT, "0"))
    for name, value in zip(names, values, strict=True):
        memory.store_field(w, generator, saved_name(0, name), value)
    return generator


def _version_for(w: FrameWriter, source: Source, kinds: tuple[Kind, ...]) -> Version:
    """The version to call. Kinds are widened where recursion or many calls would make too many versions."""
    versions, guarded = w.unit.versions.setdefault(source, {}), w.is_guarded
    if version := versions.get((kinds, guarded)):
        return version
    if w.unit.is_final:
        raise Unsettled
    callers: list[Version] = []
    caller: Version | None = w.version
    while caller:
        callers += [caller] * (caller.source == source)
        caller = caller.caller
    if not source.is_users and len(callers) < _DEEPEST_NESTING:
        # Kinds that hash alike differ only in their heap nodes, so joining them makes no union.
        callers = [caller for caller in callers if hash(caller.arguments) == hash(kinds)]
    wider = kinds
    has_name = any(type(kind) is Constant and kind.python is str for kind in kinds)
    if len(callers) >= (1 if source.is_users and not has_name else _DEEPEST_RUNTIME_RECURSION):
        wider = tuple(map(join, callers[0].arguments, kinds))
    elif source.is_users and kinds and not has_name:
        alike = [one for (given, _), one in versions.items() if given[0].python is kinds[0].python]
        wider = tuple(map(join, alike[-1].arguments, kinds)) if len(alike) >= _MOST_VERSIONS else kinds
    version = versions.get((wider, guarded)) or Version(source, wider, guarded, w.version)
    versions[wider, guarded] = versions[kinds, guarded] = version
    return version


def call_version(w: FrameWriter, source: Source, values: list[Value]) -> Value:
    version = _version_for(w, source, tuple(value.kind for value in values))
    w.version.callees[version] = w.effects.callees[version] = None
    values = [*map(w.coerce, values, version.arguments)]
    prepare(type(w), w.unit, version)
    kind = version.result.read(w.version)
    if w.unit.is_final:
        _take_sites(w, version)
    can_fail = not version.function or version.function.can_fail
    parts = [w.register() for _ in range(can_fail + len(parts_of(kind)))]
    if version.function:
        with marks.keeping_mark(w, source.is_users):
            w.add(Call(tuple(parts), [part for value in values for part in value.parts], version.function))
    # Inference takes every call to reach the handler, whose kinds must be the same in the final walk.
    if can_fail or w.catcher or version.pauses.is_on:
        succeeded, w.block = w.fork(parts.pop(0) if can_fail else "true", is_likely=True)
        pausing.pass_pause_on(w, version)
        with contextlib.suppress(Unreachable):
            w.pass_failure_on()
        w.block = succeeded
    return w.fail() if kind is NEVER else Value(kind, *parts)


def _take_sites(w: FrameWriter, callee: Version) -> None:
    """Add a callee's sites to the caller's. Those in the runtime are reported at the user's current line."""
    w.version.sites |= callee.sites
    for site in sorted(callee.unplaced) if w.line else ():
        w.unit.lines.setdefault(site, {})[w.line] = None  # type: ignore[index]
    w.version.unplaced |= set() if w.line else callee.unplaced


def prepare(writer: Callable[..., FrameWriter], unit: Any, version: Version) -> None:
    """Bring a version's result up to date, and in the final walk write its function."""
    if version.is_active:
        if version.function:
            version.function.is_recursive = True
        return
    version.is_active = True
    try:
        if not unit.is_final:
            while version.is_stale:
                version.is_stale, version.callees = False, {}
                _write_body(writer(unit, version))
        elif not version.function:
            unit.written.append(version)
            _define(writer(unit, version))
    finally:
        version.is_active = False


def _write_body(w: FrameWriter) -> list[Arrival]:
    version, code = w.version, w.version.source.code
    counter = itertools.count()
    values = [Value(kind, *[f"%a{next(counter)}" for _ in parts_of(kind)]) for kind in version.arguments]
    if code.co_flags & inspect.CO_GENERATOR:
        returns = _write_generator(w, values[0])
    else:
        returns = [sharing.take_kept(w, values[0])] if version is w.unit.shared else []
        returns += w.walk(version.source, dict(zip(parameters_of(code), values, strict=True)))
    for _, [value] in returns:
        version.result.admit(w.join(version.result.kind, value.kind))
    coerced: list[Arrival] = []
    for w.block, [value] in returns:
        with contextlib.suppress(Unreachable):
            value = w.coerce(value, version.result.kind)
            if version is w.unit.shared:
                sharing.keep(w, values[0], value)
            coerced.append((w.block, [value]))
    return coerced


def _write_generator(w: FrameWriter, generator: Value) -> list[Arrival]:
    """A generator's version jumps to where it last yielded, and returns whether it has yielded again."""
    source, w.generator = w.version.source, generator
    state = memory.load_field(w, generator, "state_").part
    # Until it yields or returns, it is running or has raised. The user's generator is then at its end or in
    # error, while one of Python's iterators would go on. The interpreter knows which.
    memory.store_field(w, generator, "state_", Value(INT, _INTERRUPTED))
    dispatch, finished, w.block = w.block, w.new_block(), w.new_block()
    interrupted = w.block
    with contextlib.suppress(Unreachable):
        w.fail()
    w.block = finished
    memory.store_field(w, generator, "result_", w.constant(None))
    returns: list[Arrival] = [(w.block, [Value(BOOL, "false")])]
    w.block = w.new_block()
    w.resumptions.append(w.block)
    with contextlib.suppress(Unreachable):
        saved = {
            name: memory.load_field(w, generator, saved_name(0, name)) for name in parameters_of(source.code)
        }
        returns += w.walk(source, saved)
    for place, (w.block, [goes_on]) in enumerate(returns):
        if goes_on.part == "false" and _stays_finished(w, source):
            memory.store_field(w, generator, "state_", Value(INT, _FINISHED))
            returns[place] = w.block, [goes_on]
    cases = [int(_FINISHED), *range(len(w.resumptions))]
    dispatch.operations.append(Switch((), [state], [finished, *w.resumptions, interrupted], cases))
    return returns


def _stays_finished(w: FrameWriter, source: Source) -> bool:
    """Python's own iterators ask their sources again, which only the user's iterators and `zip` show."""
    is_steady = not w.unit.flags[syntax.OWN_ITERATORS].is_on_for(w.version)
    return source.is_users or (is_steady and source.code not in generators.ZIPPING)


def _define(w: FrameWriter) -> None:
    version, body = w.version, w.start
    given = [form for kind in version.arguments for form in parts_of(kind)]
    function = version.function = Function(
        version.source.code.co_name, given, [*parts_of(version.result.kind)], version.source.inlining
    )
    returns = _write_body(w)
    for w.block, [value] in returns:
        w.give(*value.parts)
    if function.is_recursive:
        w.block = w.start = w.new_block()
        depth = w.words(w.on_stack(8), "ptr")[0]
        w.require(w.compare("ugt", "i64", depth, w.load_context(STACK_FLOOR)), Cause.LIMIT, DEEP_RECURSION)
        w.jump(body)
    if w.failure:
        w.failure.operations.append(Fail((), [], []))
    function.can_fail, function.blocks = w.failure is not None, w.finish()
    w.unit.module.functions.append(function)
