"""The code for each operation of a function's graph."""

import contextlib
import operator
import types
from collections.abc import Callable
from typing import Any, NoReturn

from playout.compiler.emit import barriers, filters, memory, pickling
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.frames import NO_VALUE, OPERATIONS, FrameWriter
from playout.compiler.infer.kinds import (
    BOOL,
    INT,
    UNBOUND,
    Constant,
    Group,
    HeapKind,
    Union,
    is_fixed_tuple,
    union_of,
)
from playout.compiler.infer.reads import MISSING
from playout.compiler.passes.order import Pass
from playout.compiler.read.graph import Edge, Op
from playout.compiler.read.idioms import COUNTING
from playout.compiler.runtime import syntax
from playout.compiler.runtime.primitives import Keywords
from playout.contract.versions import global_value

CLOSURE_FIELDS = ("closure", "defaults", "keyword_defaults")
MORE_KEYWORDS = "**"  # the keyword of a mapping whose names are not known until the game runs
_DEEPEST_GROUP = 6  # of the user's tuples, one inside another
_DEEPEST_OWN_GROUP = 18  # of the runtime's tuples, and of closures
_LONGEST_SPREAD_TUPLE = 8  # a longer `(*one, *other)` is held as a tuple of any length
_LONGEST_KNOWN_TUPLE = 16  # a longer constant is not taken apart item by item


class Rest(Value):
    """A sequence that stands for a call's last arguments, however many it holds."""


def _operation(function: Callable[[FrameWriter, Op], Any]) -> Callable[[FrameWriter, Op], Any]:
    OPERATIONS[function.__name__.strip("_")] = function
    return function


def _arguments(w: FrameWriter, op: Op) -> list[Value]:
    return [w[name] for name in op.arguments]


def has_known_items(value: Value) -> bool:
    kind = value.kind
    if type(kind) is Constant:
        return isinstance(kind.value, tuple) and len(kind.value) <= _LONGEST_KNOWN_TUPLE
    return is_fixed_tuple(kind)


def _gives_known_items(value: Value) -> bool:
    """Whether a loop over it gives those items. A named tuple may have its own `__iter__`."""
    return has_known_items(value) and value.kind.python.__iter__ is tuple.__iter__


# Variables


@_operation
def _constant(w: FrameWriter, op: Op) -> Value:
    return w.constant(op.detail)


@_operation
def _move(w: FrameWriter, op: Op) -> Value:
    return w[op.arguments[0]]


OPERATIONS["capture"] = _move


@_operation
def _unbind(w: FrameWriter, op: Op) -> Value:
    return NO_VALUE


@_operation
def _load(w: FrameWriter, op: Op) -> Value:
    value = w[op.arguments[0]]
    if UNBOUND not in value.kind.members:
        return value
    if type(value.kind) is not Union:
        w.fail()
    w.require(w.is_among(value, lambda kind: kind != UNBOUND).part, UnboundLocalError)
    return w.coerce(value, union_of([kind for kind in value.kind.options if kind != UNBOUND]))


def _is_cell(value: Value) -> bool:
    return type(value.kind) is HeapKind and value.kind.python is types.CellType


@_operation
def _make_cell(w: FrameWriter, op: Op) -> Value:
    cell = memory.new_object(w, memory.site_node(w, types.CellType))
    if (first := w[op.detail]).kind != UNBOUND:
        memory.store_field(w, cell, "contents", first)
    return cell


@_operation
def _load_cell(w: FrameWriter, op: Op) -> Value:
    if not _is_cell(cell := w[op.arguments[0]]):
        return _load(w, op)  # type: ignore[no-any-return]
    return w.either(
        memory.has_field(w, cell, "contents"), lambda: memory.load_field(w, cell, "contents"), w.fail
    )


@_operation
def _store_cell(w: FrameWriter, op: Op) -> None:
    cell, value = _arguments(w, op)
    if _is_cell(cell):
        memory.store_field(w, cell, "contents", value)
    else:
        _store_global(w, op)


@_operation
def _global(w: FrameWriter, op: Op) -> Value:
    source = w.frame.source
    builtins = source.namespace.get("__builtins__", {})
    for namespace in (source.namespace, builtins if isinstance(builtins, dict) else vars(builtins)):
        if source.is_users:
            found = w.world.reads.entry(namespace, op.detail)
        else:
            found = global_value(namespace, op.detail, MISSING)
        if found is not MISSING:
            return w.constant(found)
    w.unsupported(f"the name {op.detail}, which is not defined")


@_operation
def _store_global(w: FrameWriter, op: Op) -> None:
    memory.forbid(w, f"assigns to {op.detail}, which is outside the game")


@_operation
def _import(w: FrameWriter, op: Op) -> Value:
    level, names = (value.kind.value for value in _arguments(w, op))
    try:
        return w.constant(__import__(op.detail, w.frame.source.namespace, None, names, level))
    except ImportError:
        w.unsupported(f"an import of {op.detail}, which fails")


# Expressions


@_operation
def _attribute(w: FrameWriter, op: Op) -> Value:
    return w.call(getattr, w[op.arguments[0]], w.constant(op.detail))


@_operation
def _apply(w: FrameWriter, op: Op) -> Value:
    if op.detail in (operator.setitem, setattr) and w.frame.source.is_users:
        owner, key, _ = _arguments(w, op)
        barriers.refuse_other_writes(w, owner, key.kind.value if op.detail is setattr else None)
    if op.detail in COUNTING and not w.unit.makes(Pass.TRUST_COUNTERS):
        return w.call(COUNTING[op.detail], *_arguments(w, op))
    return w.call(getattr(syntax, op.detail) if type(op.detail) is str else op.detail, *_arguments(w, op))


@_operation
def _call(w: FrameWriter, op: Op) -> Value:
    values = _arguments(w, op)
    count = len(values) - len(op.detail)
    if copied := pickling.round_trip(w, op, values):
        return copied
    return w.call(*values[:count], **dict(zip(op.detail, values[count:], strict=True)))


@_operation
def _tuple(w: FrameWriter, op: Op) -> Value:
    made = w.group(tuple, _arguments(w, op))
    if made.kind.depth > _DEEPEST_GROUP and not w.frame.source.is_users:
        # The runtime takes its own pairs apart again, so they stay as they are and their items give way.
        made = w.group(tuple, [w.split(item, lambda one: _shallower(w, one)) for item in w.items(made)])
        return made if made.kind.depth <= _DEEPEST_OWN_GROUP else w.call(syntax.any_length, made)
    return _shallower(w, made, _DEEPEST_GROUP + 1)


def _shallower(w: FrameWriter, value: Value, depth: int = _DEEPEST_GROUP) -> Value:
    """A tuple that holds its own predecessor would otherwise get a deeper kind in each round."""
    is_deep = type(value.kind) is Group and value.kind.python is tuple and value.kind.depth >= depth
    return w.call(syntax.any_length, value) if is_deep else value


@_operation
def _spread(w: FrameWriter, op: Op) -> Value:
    parts = [*zip(op.detail, _arguments(w, op), strict=True)]
    if all(_gives_known_items(value) or not starred for starred, value in parts):
        items = [item for starred, value in parts for item in (w.items(value) if starred else [value])]
        if len(items) <= _LONGEST_SPREAD_TUPLE:
            return w.group(tuple, items)
    listed = w.call(list)
    for starred, value in parts:
        w.call(syntax.display_extend if starred else syntax.display_append, listed, value)
    return w.call(tuple, listed)


def _keywords_in(w: FrameWriter, value: Value) -> dict[str, Value]:
    kind = value.kind
    if type(kind) is Constant and type(kind.value) is dict:
        w.world.reads.items(kind.value)
        return {name: w.constant(item) for name, item in kind.value.items()}
    if kind.python is not Keywords:
        return {MORE_KEYWORDS: w.call(syntax.as_keywords, value)}
    return dict(zip(kind.names, w.items(value), strict=True))


@_operation
def _keywords(w: FrameWriter, op: Op) -> Value:
    found: dict[str, Value] = {}
    for name, value in zip(op.detail, _arguments(w, op), strict=True):
        more = _keywords_in(w, value) if name is None else {name: value}
        if MORE_KEYWORDS in found.keys() & more:
            w.unsupported("** on two dicts in one call")
        if found.keys() & more:
            w.fail()
        found |= more
    return w.group(Keywords, [*found.values()], [*found])


@_operation
def _call_spread(w: FrameWriter, op: Op) -> Value:
    callee, spread, *given = _arguments(w, op)
    keywords = _keywords_in(w, given[0]) if given else {}

    def call(items: Value) -> Value:
        if type(items.kind) is Group and "strides_" in items.kind.names:
            items = w.call(tuple, items)  # a short array has a known number of items
        if _gives_known_items(items):
            return w.call(callee, *w.items(items), **keywords)
        items = w.general(w.call(syntax.as_sequence, items))
        return w.call(callee, Rest(items.kind, *items.parts), **keywords)

    return w.split(spread, call)


@_operation
def _unpack(w: FrameWriter, op: Op) -> None:
    count, star = len(op.targets), op.detail

    def unpack(value: Value) -> Value:
        if star is None and _gives_known_items(value):
            return w.group(tuple, w.items(value)) if len(w.items(value)) == count else w.throw(ValueError)
        items = w.call(syntax.first_items, value, w.constant(count + 1 if star is None else -1))
        w.call(syntax.require_length, items, w.constant(count), w.constant(star is not None))
        after = 0 if star is None else count - star - 1
        places: list[Any] = [*range(count - after), *range(-after, 0)]
        if star is not None:
            places[star] = slice(star, -after or None)
        picked = [w.call(operator.getitem, items, w.constant(place)) for place in places]
        return w.group(tuple, [w.call(list, one) if at == star else one for at, one in enumerate(picked)])

    w.frame.registers.update(zip(op.targets, w.items(w.split(w[op.arguments[0]], unpack)), strict=True))


@_operation
def _function(w: FrameWriter, op: Op) -> Value:
    source = w.frame.source._replace(code=op.detail, inlining="", is_managed=False)
    return w.group(types.FunctionType, [w.constant(())] * len(CLOSURE_FIELDS), CLOSURE_FIELDS, source)


@_operation
def _function_part(w: FrameWriter, op: Op) -> Value:
    function, part = _arguments(w, op)
    items = [
        part if name == op.detail else item
        for name, item in zip(CLOSURE_FIELDS, w.items(function), strict=True)
    ]
    made = w.group(types.FunctionType, items, CLOSURE_FIELDS, function.kind.tag)
    return made if made.kind.depth <= _DEEPEST_OWN_GROUP else w.unsupported("functions wrapped without end")


# The ends of blocks


@_operation
def _jump(w: FrameWriter, op: Op) -> NoReturn:
    w.go(op.edges[0])


def _choose(w: FrameWriter, test: Value, yes: Callable[[], Any], no: Callable[[], Any]) -> NoReturn:
    w.either(test, yes, no)
    raise Unreachable


@_operation
def _branch(w: FrameWriter, op: Op) -> NoReturn:
    test = w.call(bool, w[op.arguments[0]])
    if op.detail and w.unit.makes(Pass.APPEND_WITHOUT_BRANCH) and filters.append_if(w, test, op.detail):
        w.go(op.edges[1 - op.detail.side])

    def follow(edge: Edge, *, is_true: bool) -> NoReturn:
        if not test.narrowing:
            w.go(edge)
        subject, if_true, if_false = test.narrowing
        narrowed = w.coerce(subject, if_true if is_true else if_false)
        w.go(edge, {name: narrowed for name, value in w.frame.registers.items() if value is subject})

    _choose(w, test, lambda: follow(op.edges[0], is_true=True), lambda: follow(op.edges[1], is_true=False))


@_operation
def _next(w: FrameWriter, op: Op) -> NoReturn:
    def step(loop: Value) -> NoReturn:
        source, cursor = w.items(loop)

        def ask(name: str) -> Value:
            return w.call(w.call(getattr, source, w.constant(name)), cursor)

        def take() -> NoReturn:
            item, later = w.items(ask("take_"))
            advanced = w.group(loop.kind.python, [source, later], loop.kind.names, loop.kind.tag)
            w.go(op.edges[0], {op.targets[0]: advanced, op.targets[1]: item})

        def finish() -> NoReturn:
            wants_result = is_generator and op.targets[2] in op.edges[1].renames.values()
            result = memory.load_field(w, source, "result_") if wants_result else w.constant(None)
            w.go(op.edges[1], {op.targets[2]: result})

        if is_generator := source.kind.python is types.GeneratorType:
            w.count_round()
        _choose(w, ask("more_"), take, finish)

    w.split(w[op.arguments[0]], step)
    raise Unreachable


@_operation
def _return(w: FrameWriter, op: Op) -> NoReturn:
    value = w[op.arguments[0]]
    if w.resumptions and len(w.frames) == 1:
        memory.store_field(w, w.generator, "result_", value)
        value = Value(BOOL, "false")
    w.frame.returns.append((w.block, [value]))
    raise Unreachable


def saved_name(state: int, register: str) -> str:
    """The field in which a generator keeps a register."""
    return f"{state}:{register}_"


@_operation
def _yield(w: FrameWriter, op: Op) -> NoReturn:
    if op.detail and not w.frame.source.is_managed:
        # Python would clean up at the moment when an unfinished generator is dropped.
        w.unsupported("`yield` inside `with` or before `finally`")
    generator, [edge] = w.generator, op.edges
    state = edge.block.rank
    live = sorted({edge.renames.get(name, name) for name in edge.block.live})
    with contextlib.suppress(Unreachable):
        for name in live:
            memory.store_field(w, generator, saved_name(state, name), w[name])
        memory.store_field(w, generator, "item_", w[op.arguments[0]])
        memory.store_field(w, generator, "state_", Value(INT, str(len(w.resumptions))))
        w.frame.returns.append((w.block, [Value(BOOL, "true")]))
    w.block = w.new_block()
    w.resumptions.append(w.block)
    w.go(edge, {name: memory.load_field(w, generator, saved_name(state, name)) for name in live})


@_operation
def _raise(w: FrameWriter, op: Op) -> NoReturn:
    def throw(value: Value) -> NoReturn:
        cls = value.kind.value if type(value.kind) is Constant else None
        if isinstance(cls, type) and issubclass(cls, BaseException):
            w.throw(w.call(value) if w.frame.source.is_users else cls)
        if not issubclass(value.kind.python, BaseException):
            w.fail()
        w.throw(w.general(value))

    if not w.is_guarded:
        w.fail()
    w.split(w[op.arguments[0]], throw)
    raise Unreachable


@_operation
def _unsupported(w: FrameWriter, op: Op) -> NoReturn:
    w.unsupported(op.detail)
