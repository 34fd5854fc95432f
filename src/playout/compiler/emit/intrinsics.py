"""The code of the built-ins and primitives that ask about kinds, or that speak to the compiler."""

import collections.abc
import typing
from typing import Any

from playout.compiler.emit import attributes, memory
from playout.compiler.emit.builder import Value
from playout.compiler.emit.frames import FrameWriter
from playout.compiler.emit.functions import call_version
from playout.compiler.emit.operations import has_known_items
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_compilable, is_subclass, members_of
from playout.compiler.infer.forms import RANGE_FIELDS
from playout.compiler.infer.kinds import (
    NONE,
    Constant,
    Group,
    HeapKind,
    Kind,
    Opaque,
    is_derived,
)
from playout.compiler.layout.shapes import bytes_in, parts_of
from playout.compiler.runtime import primitives as p
from playout.compiler.runtime import syntax
from playout.compiler.runtime.primitives import Loop
from playout.contract.values import name_code


def classes_in(w: Writer, given: Value) -> Any:
    return (
        tuple(classes_in(w, item) for item in w.items(given))
        if type(given.kind) is Group
        else known(w, given, "a class")
    )


def _has_own_test(w: Writer, classes: Any) -> bool:
    if type(classes) is tuple:
        return any(_has_own_test(w, one) for one in classes)
    return type(classes) is not type and is_compilable(attributes.find(w, type(classes), "__instancecheck__"))


@intrinsic(isinstance)
def _isinstance(w: FrameWriter, value: Value, given: Value) -> Value:
    def test(one: Value) -> Value:
        classes = classes_in(w, one)
        try:
            issubclass(int, classes)
        except TypeError:
            w.unsupported("isinstance with this class")
        may_pretend = w.frame.source.is_users and any(
            type(attributes.find(w, kind.python, "__class__")) is property for kind in value.kind.members
        )
        if may_pretend or _has_own_test(w, classes):
            w.unsupported("isinstance with a class that has its own answer")
        return w.is_among(value, lambda kind: is_subclass(w.world.reads, kind.python, classes))

    return w.split(given, test)


@intrinsic(issubclass)
def _issubclass(w: Writer, cls: Value, given: Value) -> Value:
    def test(one: Value) -> Value:
        return w.constant(is_subclass(w.world.reads, known(w, one, "a class"), classes_in(w, given)))

    return w.split(cls, test)


@intrinsic(type)
def _type(w: Writer, *arguments: Value) -> Value | None:
    return w.split(arguments[0], lambda one: w.constant(one.kind.python)) if len(arguments) == 1 else None


@intrinsic(callable)
def _callable(w: Writer, value: Value) -> Value:
    return w.is_among(value, lambda kind: any("__call__" in vars(base) for base in kind.python.__mro__))


@intrinsic(syntax.is_sequence)
def _is_sequence(w: Writer, subject: Value) -> Value:
    def test(kind: Kind) -> bool:
        is_registered = is_subclass(w.world.reads, kind.python, collections.abc.Sequence)
        return is_registered and syntax.is_sequence(kind.python)

    return w.is_among(subject, test)


@intrinsic(slice)
def _slice(w: Writer, *bounds: Value) -> Value:
    none = w.constant(None)
    return w.group(slice, [none, *bounds, none] if len(bounds) == 1 else [*bounds, none][:3], RANGE_FIELDS)


@intrinsic(syntax.start_loop)
def _start_loop(w: Writer, given: Value) -> Value:
    def start(source: Value) -> Value:
        cls = source.kind.python
        if cls is Loop:
            return source
        iterate = attributes.find(w, cls, "__iter__")
        is_users = is_compilable(iterate) and not iterate.__module__.startswith("playout.compiler.")
        if is_users or not is_compilable(begin := attributes.find(w, cls, "start_")):
            return w.split(w.call(syntax.iterator_of, source), start_iterator)
        # Loops over different sorts of things have different cursors, so they are kept apart in a union.
        tag = (
            cls,
            len(w.items(source)) if has_known_items(source) else None,
            getattr(source.kind, "tag", None),
        )
        return w.group(Loop, [source, w.call(begin, source)], ("source", "cursor"), tag)

    def start_iterator(iterator: Value) -> Value:
        is_ours = attributes.find(w, iterator.kind.python, "start_")
        return start(iterator if is_compilable(is_ours) else w.call(syntax.stepping, iterator))

    return w.split(given, start)


intrinsic(typing.cast)(lambda w, _, value: value)
intrinsic(object.__init__)(lambda w, *_: w.constant(None))
intrinsic(p.is_native)(lambda w: w.constant(True))
intrinsic(p.is_constant)(lambda w, value: w.constant(type(value.kind) is Constant))
intrinsic(p.is_fixed)(lambda w, value: w.constant(has_known_items(value)))
intrinsic(p.wraps_ints)(lambda w: w.constant(w.unit.settings.is_engine))
intrinsic(p.names_of)(lambda w, keywords: w.constant(w.unit.static_result(tuple, keywords.kind.names)))
intrinsic(p.values_of)(lambda w, keywords: w.group(tuple, w.items(keywords)))
intrinsic(Loop.at_)(lambda w, loop, at: w.group(Loop, [w.items(loop)[0], at], loop.kind.names, loop.kind.tag))
intrinsic(p.is_flagged)(lambda w, name: w.constant(w.unit.flags[known(w, name)].is_on_for(w.version)))
intrinsic(p.is_derived)(lambda w, value: w.constant(is_derived(value.kind)))
intrinsic(p.is_opaque)(lambda w, value: w.constant(type(value.kind.general) is Opaque))
intrinsic(p.is_caller_checked)(lambda w: w.constant(len(w.frames) < 2 or not w.frames[-2].source.wraps))
intrinsic(p.changing)(lambda w, value: w.settled(value))
intrinsic(p.resume)(lambda w, generator: call_version(w, generator.kind.tag, [generator]))


@intrinsic(p.split)
def _split(w: Writer, function: Value, value: Value, /, *rest: Value, **keywords: Value) -> Value:
    return w.split(value, lambda one: w.call(function, one, *rest, **keywords))


@intrinsic(p.with_keyword)
def _with_keyword(w: Writer, keywords: Value, name: Value, value: Value) -> Value:
    return w.group(p.Keywords, [*w.items(keywords), value], [*keywords.kind.names, known(w, name)])


@intrinsic(p.is_object)
def _is_object(w: Writer, value: Value) -> Value:
    kinds = [kind.general for kind in value.kind.members]
    return w.constant(
        all(kind == NONE or (type(kind) is HeapKind and kind.python is not tuple) for kind in kinds)
    )


@intrinsic(p.static)
def _static(w: Writer, function: Value, *given: Value) -> Value:
    arguments = [one.kind.value if type(one.kind) is Constant else one.kind for one in given]
    return w.constant(w.unit.static_result(known(w, function), *arguments))


def _number_of(w: Writer, named: Any, identity: Any) -> Value:
    """Each name has a count of its own, so that the numbers hardly depend on the order of compiling."""
    namesakes = w.unit.static_result(_new_list, code := name_code(named))
    if identity not in namesakes:
        namesakes.append(identity)
    return w.constant(code + (namesakes.index(identity) << 32))


def _new_list(_: int) -> list[Any]:
    return []


@intrinsic(p.number_of_class)
def _number_of_class(w: Writer, value: Value) -> Value:
    kind = value.kind.general
    return _number_of(w, kind.python, (kind.python, kind.tag if type(kind) is Group else None))


@intrinsic(p.number_of_constant)
def _number_of_constant(w: Writer, value: Value) -> Value:
    return _number_of(w, value.kind.value, value.kind)


@intrinsic(p.hand_over)
def _hand_over(w: Writer, reason: Value | None = None) -> Value:
    if reason:
        w.unsupported(known(w, reason))
    w.fail()


@intrinsic(p.over_limit)
def _over_limit(w: Writer, reason: Value) -> Value:
    w.fail(Cause.LIMIT, known(w, reason))


@intrinsic(p.overflow)
def _overflow(w: Writer, reason: Value) -> Value:
    w.fail(Cause.OVERFLOW, known(w, reason))


@intrinsic(p.flag)
def _flag(w: Writer, name: Value) -> Value:
    w.unit.flags[known(w, name)].turn_on()
    return w.constant(None)


@intrinsic(p.store_raw)
def _store_raw(w: Writer, address: Value, index: Value, number: Value) -> Value:
    [form], start = parts_of(number.kind), w.from_words([address.part], "ptr")
    at = w.offset(start, memory.word(w, index), bytes_in(form))
    w.effects.reaches_outside = True
    w.store(form, number.part, at, "raw")
    return w.constant(None)


@intrinsic(p.note_draw)
def _note_draw(w: Writer, given: Value) -> Value:
    generator, generators = known(w, given, "a generator"), w.unit.generators
    w.unit.draws.turn_on()
    w.effects.reaches_outside = True
    w.note(Cause.DRAW)
    if generator is not None and not any(other is generator for other in generators):
        if len(generators) == p.MOST_DICE:
            w.unsupported(f"more than {p.MOST_DICE} generators of random numbers")
        generators.append(generator)
    return w.constant(next((place for place, other in enumerate(generators) if other is generator), 0))


@intrinsic(p.may_draw)
def _may_draw(w: Writer) -> Value:
    return w.constant(w.unit.draws.is_on_for(w.version))


@intrinsic(p.per_member)
def _per_member(w: Writer, function: Value, member: Value) -> Value:
    if type(member.kind) is Constant:
        return w.constant(known(w, function)(member.kind.value))
    return attributes.by_member(w, member, [*map(known(w, function), members_of(member.kind.python))])
