"""Versions of functions: choosing one for a call, inferring and writing it, and calling it."""

import contextlib
import inspect
import itertools
import types
from collections.abc import Callable, Container
from typing import Any

from playout.compiler.emit import marks, memory, pausing, sharing
from playout.compiler.emit.binding import parameters_of
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.frames import FrameWriter, Registers
from playout.compiler.emit.operations import saved_name
from playout.compiler.emit.unit import Cause, Source, Unit, Version
from playout.compiler.emit.writer import Arrival
from playout.compiler.infer.kinds import BOOL, INT, NEVER, Constant, Group, HeapKind, Kind, exact, join
from playout.compiler.infer.world import is_one_of_a_kind
from playout.compiler.ir.code import STACK_FLOOR, Call, Fail, Function, Switch
from playout.compiler.layout.shapes import parts_of
from playout.compiler.read.bytecode import graph_of
from playout.compiler.read.graph import is_only_consulted
from playout.compiler.runtime import generators, syntax

DEEP_RECURSION = "recursion that is deeper than the stack allows"
_MOST_VERSIONS = 12  # of a user's function, for each class of its first argument. Further ones share one
_DEEPEST_RUNTIME_RECURSION = 10  # it follows the nesting of kinds, which is finite unless new nodes are made
_DEEPEST_EXPANSION = 100  # functions that are written into one another
_DEEPEST_NESTING = 100  # of one of the runtime's functions in itself, after which unlike kinds are joined too
_FINISHED, _INTERRUPTED = "-1", "-2"  # a generator's states. From 0 on, they say where it resumes


class Unsettled(Exception):
    """The final walk has met something that inference did not."""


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
    return kind if type(kind) is Constant and _is_worth_a_version(kind) else kind.general


def _is_worth_a_version(kind: Constant) -> bool:
    if is_one_of_a_kind(kind.value) or type(kind.general) is HeapKind:
        return True
    if isinstance(kind.value, tuple) and len(kind.value) in (1, 2):
        return False  # more likely a place or a step than a table
    return type(kind.general) is Group and not isinstance(kind.value, range | slice)


def invoke(
    w: FrameWriter, source: Source, registers: Registers, *, expand: bool, fixed: Container[str] = ()
) -> Value:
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
    callers: list[Version] = []  # the versions of this same function through which it has been reached
    caller: Version | None = w.version
    while caller:
        if caller.source == source:
            callers.append(caller)
        caller = caller.caller
    if not source.is_users and len(callers) < _DEEPEST_NESTING:
        # Kinds that hash alike differ only in their heap nodes, so joining them makes no union.
        callers = [caller for caller in callers if hash(caller.arguments) == hash(kinds)]
    wider = kinds
    # A constant text may be the name of an attribute, which joining would lose.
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
    if w.line:
        for site in sorted(callee.unplaced):
            w.unit.lines.setdefault(site, {})[w.line] = None
    else:
        w.version.unplaced |= callee.unplaced


def prepare(writer: Callable[..., FrameWriter], unit: Unit, version: Version) -> None:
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
