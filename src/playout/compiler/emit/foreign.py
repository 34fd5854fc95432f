"""Calls a library's function in the interpreter, after which native code goes on.

The other way out of native code hands over a whole simulation; see `cursors/compiled/interpreter.py`.
"""

import contextlib
import operator
import sys
import types
import warnings
from collections.abc import Iterator, MappingView
from typing import Any

from playout.compiler.emit import folding, memory, stand_ins
from playout.compiler.emit.builder import Value
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.unit import Cause, ForeignCall
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.forms import ARRAY_FIELDS, METHOD_FIELDS
from playout.compiler.infer.kinds import (
    NONE,
    Buffer,
    Constant,
    Group,
    HeapKind,
    Kind,
    Member,
    Opaque,
    Slot,
    reachable_from,
)
from playout.compiler.infer.world import Origin
from playout.compiler.ir.code import ANSWER, ARGUMENTS, RAISED, REQUEST
from playout.compiler.layout.unpacking import can_unpack
from playout.compiler.runtime import primitives
from playout.compiler.runtime.primitives import Keywords
from playout.contract.objects.anatomy import is_generator

# Objects of these modules never change, or may be shared by all copies of a position.
_SHAREABLE = ("builtins", "fractions", "decimal", "re", "datetime", "pathlib", "logging", "uuid", "_hashlib")
_MUTABLE = (bytearray, memoryview, Iterator, MappingView, types.FunctionType)
# Functions of these can be tried on made-up arguments, to learn what they return.
_HARMLESS = (
    *("math", "cmath", "statistics", "numpy", "_operator", "fractions", "re", "zlib", "json"),
    *("str", "int", "float"),
)
# How the names of their other functions begin, which touch files or settings.
_WRITING = ("save", "load", "dump", "tofile", "fromfile", "genfromtxt", "set", "memmap")
_ALWAYS_TEXT = (repr, str, ascii, format)
_ALWAYS_NONE = ("print", "debug", "info", "warning", "error", "warn", "sleep", "pprint", "remember")
_UNREPEATABLE = ("secrets.", "posix.", "nt.", "os.", "uuid.")  # a trail could not be played again
# They look at the caller's frame, or hand back something that has to run later.
_NOT_CALLABLE = (locals, vars, globals, eval, exec, dir, open, input, compile, type)


def name_of(function: Any) -> str:
    owner = getattr(function, "__objclass__", None)
    module = getattr(function, "__module__", None) or getattr(owner, "__module__", "")
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", type(function).__name__)
    return name if module in ("builtins", "", None) else f"{module.partition('.')[0].lstrip('_')}.{name}"


def _is_shareable(kind: Kind) -> bool:
    inner = [slot.kind for node in reachable_from(kind).values() for slot in node.facts.slots.values()]
    waiting = [kind, *inner]
    while waiting:
        one: Any = waiting.pop()
        waiting += getattr(one, "items", None) or getattr(one, "options", ())
        if type(one) is Opaque and (
            one.python.__module__.partition(".")[0] not in _SHAREABLE or issubclass(one.python, _MUTABLE)
        ):
            return False
        if type(one) is Constant and is_generator(one.value):
            return False
    return True


@intrinsic(primitives.interpreted)
def _interpreted(w: Writer, function: Value, *arguments: Value, **keywords: Value) -> Value:
    return call(w, known(w, function, "a function"), [*arguments], keywords)


@intrinsic(primitives.rarely_interpreted)
def _rarely_interpreted(w: Writer, when: Value, function: Value, *arguments: Value) -> Value:
    return call(w, known(w, function, "a function"), [*arguments], {}, known(w, when))


def attribute(w: Writer, owner: Value, name: str) -> Value:
    found = getattr(owner.kind.python, name, None)
    if callable(found):
        return w.group(types.MethodType, [w.constant(found), owner], METHOD_FIELDS)
    return call(w, getattr, [owner, w.constant(name)], {})


def call(
    w: Writer, function: Any, arguments: list[Value], keywords: dict[str, Value], when: str = ""
) -> Value:
    """`when` tells the user in which cases the call is made, if that is not always."""
    name = name_of(function)
    if folded := folding.fold_library_call(w, function, name, arguments, keywords):
        return folded
    w.effects.reaches_outside = True
    generators = [
        one for one in (getattr(function, "__self__", None), *map(_value, arguments)) if is_generator(one)
    ]
    for generator in generators:
        w.call(primitives.note_draw, w.constant(generator))
    called, arguments = stand_ins.substitute(w, function, arguments)
    given = w.group(tuple, [w.group(tuple, arguments), w.group(Keywords, [*keywords.values()], [*keywords])])
    is_ours = name.startswith("playout.Book.")
    _expose(w, given.kind, may_write=not is_ours)
    if (
        generators
        or name.startswith(_UNREPEATABLE)
        or function in _NOT_CALLABLE
        or not (can_unpack(given.kind) and _is_shareable(given.kind))
    ):
        w.unsupported(f"{name}() with these arguments" if function not in _NOT_CALLABLE else f"{name}()")
    key = name, _outline(given.kind)
    result = _result_slot(w, function, given.kind, key).read(w.version)
    if (arguments or keywords) and any(
        type(one) is Constant and is_generator(one.value) for one in result.members
    ):
        w.unsupported(f"{name}() with a seed")  # the search's own generator would stand in for the result
    site = 0 if is_ours else w.note(Cause.CALL, f"{name}()", when)
    if not w.unit.is_final:
        return _finish(w, result, "undef")
    w.unit.foreign_calls.append(ForeignCall(called, given.kind, result, key, site))
    room, answer = (w.on_stack(w.unit.layout.shape(kind, None).size + 8) for kind in (given.kind, result))
    memory.store_value(w, room, given, "raw")
    w.unit.allocates = True
    w.store_context(REQUEST, str(len(w.unit.foreign_calls) - 1))
    w.store_context(ARGUMENTS, w.words(room, "ptr")[0])
    w.store_context(ANSWER, w.words(answer, "ptr")[0])
    succeeded = w.call_interpreter()
    good, w.block = w.fork(w.compare("ne", "i64", succeeded, 0), is_likely=True)
    w.store_context(RAISED, "0")
    w.jump(w.failure_block())
    w.block = good
    return _finish(w, result, answer)


def _expose(w: Writer, kind: Kind, *, may_write: bool) -> None:
    """The interpreter may read any attribute that the arguments reach, and change an array in place."""
    while unread := [node for node in reachable_from(kind).values() if not node.facts.is_read_whole]:
        for node in unread:
            node.read_whole()
    for node in reachable_from(kind).values():
        for slot in (node.facts.new_slots, *node.facts.slots.values()):
            slot.read(w.version)
        if may_write and node.python is Buffer and node.tag:
            node.slot("item").is_assigned = True


def _finish(w: Writer, result: Kind, answer: str) -> Value:
    if not result.members:
        w.fail()
    return (
        memory.load_value(w, answer, result, None, "raw") if w.unit.is_final else memory.placeholder(result)
    )


def _value(value: Value) -> Any:
    return value.kind.value if type(value.kind) is Constant else None


def _outline(kind: Any) -> Any:
    """A key for the arguments' kinds that holds no heap node, so that the next build finds it again."""
    if type(kind) is Constant:
        return kind.value if type(kind.value) is str else kind.python
    if type(kind) is Group:
        return kind.tag, kind.names, *map(_outline, kind.items)
    return tuple(member.python for member in kind.members)


def _result_slot(w: Writer, function: Any, arguments: Kind, key: Any) -> Slot:
    """The kind of all that the function has been seen to return.

    A result of another kind hands the simulation over. In a trial, it becomes an example for the next build.
    """
    if key not in w.unit.foreign_results:
        slot = w.unit.foreign_results[key] = Slot()
        if key[0].rpartition(".")[2] in _ALWAYS_NONE:
            slot.admit(NONE)
        for example in [*w.unit.examples.get(key, ()), *_try_out(function, arguments, key[0])]:
            slot.admit(w.world.kind_of(example, Origin.RESULT))
    return w.unit.foreign_results[key]


def _try_out(function: Any, arguments: Kind, name: str) -> list[Any]:
    if function in _ALWAYS_TEXT or function is str.format:
        return [""]
    if function is int:
        return [0]
    is_numpy = type(function).__module__ == "numpy" or function in (operator.mod, round, pow)
    if (name.partition(".")[0] in _HARMLESS or is_numpy) and not name.rpartition(".")[2].startswith(_WRITING):
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            positional, keywords = _example(arguments)
            return [function(*positional, **keywords)]
    return []


def _example(kind: Any) -> Any:
    """A made-up value of the kind."""
    kind = kind.members[-1]
    if type(kind) is Constant:
        return kind.value.copy() if hasattr(kind.value, "copy") and not callable(kind.value) else kind.value
    if type(kind) is Group and kind.tag:  # an array
        sizes = getattr(kind.items[ARRAY_FIELDS.index("shape_")], "items", [None] * kind.tag[1])
        return sys.modules["numpy"].ones([getattr(size, "value", 2) for size in sizes], kind.tag[0])
    if type(kind) is Group:
        items = [*map(_example, kind.items)]
        return dict(zip(kind.names, items, strict=True)) if kind.python is Keywords else tuple(items)
    if type(kind) is HeapKind:
        return kind.python([_example(kind.slot("items_").kind.slot("item").kind)] * 2)  # type: ignore[attr-defined]
    return next(iter(kind.python)) if type(kind) is Member else kind.python(1)
