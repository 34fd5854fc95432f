"""The code of `runtime/pausing.py`. A pause travels as a failure does, which no handler can catch."""

import contextlib
import inspect
import types
import zlib

from playout.compiler.emit import memory, records
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.frames import Frame, FrameWriter
from playout.compiler.emit.registry import INTRINSICS, intrinsic, known
from playout.compiler.emit.unit import Cause, Site, Version
from playout.compiler.infer.classes import OUR_PACKAGES
from playout.compiler.infer.kinds import (
    BOOL,
    INT,
    NEVER,
    Buffer,
    Constant,
    Group,
    Kind,
    Pointer,
    nodes_in,
    reachable_from,
)
from playout.compiler.ir.code import SITE
from playout.compiler.read.graph import live_after
from playout.compiler.runtime import pausing
from playout.compiler.runtime.primitives import context, number_of_constant

_PROVIDED = "provided"  # among the unit's flags. Its kind is the constant that was provided


@intrinsic(pausing.provide)
def _provide(w: FrameWriter, constant: Value) -> Value:
    w.unit.flags[_PROVIDED].admit(w.constant(known(w, constant)).kind)
    return w.constant(None)


@intrinsic(pausing.provided)
def _provided(w: FrameWriter) -> Value:
    kind = w.unit.flags[_PROVIDED].read(w.version)
    return w.fail() if kind is NEVER else Value(kind)


@intrinsic(pausing.leave)
def _leave(w: FrameWriter, **values: Value) -> Value:
    # An exception's box outlasts every call, so nothing that it leads to is put on the stack.
    box = memory.new_object(w, w.unit.raised, lasting=True)
    for name, value in values.items():
        memory.store_field(w, box, f"{name}_", value)
    records.store(w, w.call(context), "paused_with", Value(INT, w.words(box.part, "ptr")[0]))
    w.version.pauses.turn_on()
    w.jump(w.failing(w.unit.site_number(Site(Cause.PAUSE))))
    raise Unreachable


@intrinsic(pausing.kept)
def _kept(w: FrameWriter, name: Value) -> Value:
    box = Value(w.unit.raised, w.from_words([records.load_own(w, "paused_with")], "ptr"))
    return memory.load_field(w, box, f"{known(w, name)}_")


@intrinsic(pausing.until_paused)
def _until_paused(w: FrameWriter, function: Value) -> Value:
    w.pause_exits = arrivals = []
    try:
        with contextlib.suppress(Unreachable):
            w.call(function)
            arrivals.append((w.block, [Value(BOOL, "false")]))
    finally:
        w.pause_exits = None
    return w.meet(arrivals)[0]


def pass_pause_on(w: FrameWriter, callee: Version) -> None:
    """After a call has failed. The current block goes on where that was no pause."""
    if not callee.pauses.is_on_for(w.version):
        return
    site = w.unit.site_number(Site(Cause.PAUSE))
    w.block, failed = w.fork(w.compare("eq", "i64", w.load_context(SITE), site))
    if w.pause_exits is not None:
        w.store_context(SITE, "0")  # a `raise` sets no site, so it would pass for this pause
        w.pause_exits.append((w.block, [Value(BOOL, "true")]))
    else:
        w.version.pauses.turn_on()
        catcher, w.catcher = w.catcher, None
        with contextlib.suppress(Unreachable):
            is_wanted = w.compare("ne", "i64", records.load_own(w, "wants_digest"), 0)
            w.either(is_wanted, lambda: _note_frames(w, callee), lambda: w.constant(None))
            w.jump(w.failure_block())
        w.catcher = catcher
    w.block = failed


def _note_frames(w: FrameWriter, callee: Version) -> Value:
    frames = [*w.frames]
    for frame, inner in zip(frames, [*(one.source for one in frames[1:]), callee.source], strict=True):
        if frame.source.is_users:
            _note_frame(w, frame)
        elif inner.is_users:  # as in `sorted` with a key, whose progress lies in raw memory
            w.call(pausing.note_unreadable)
    return w.constant(None)


def _note_frame(w: FrameWriter, frame: Frame) -> None:
    assert frame.place
    (block, op), code = frame.place, frame.source.code
    # What the compiler holds in the middle of any other operation is not seen.
    is_call = op.name in ("call", "call_spread") and _is_function(frame, op.arguments[0])
    if not is_call or code.co_flags & inspect.CO_GENERATOR:
        w.call(pausing.note_unreadable)
    place = code.co_qualname, code.co_firstlineno, block.rank, block.ops.index(op)
    w.call(pausing.note_number, w.constant(zlib.crc32(repr(place).encode(errors="replace"))))
    for name in sorted(live_after(block, op) & frame.registers.keys()):
        _note(w, frame.registers[name])


def _note(w: FrameWriter, value: Value) -> None:
    if type(value.kind) is Constant and type(value.kind.value) not in (int, bool, float, str):
        w.call(pausing.note_number, w.call(number_of_constant, value))
    elif _is_readable(value.kind):
        w.call(pausing.note_variable, value)
    else:
        w.call(pausing.note_unreadable)


def _is_function(frame: Frame, register: str) -> bool:
    return all(
        kind.python in (types.FunctionType, types.MethodType)
        and not (type(kind) is Constant and kind.value in INTRINSICS)
        for kind in frame.registers[register].kind.members
    )


def _is_readable(kind: Kind) -> bool:
    """Whether a position's digest could take in all of such a value."""
    if any(type(one) is Pointer for one in kind.members):
        return False
    if any(type(one) is Group and not all(map(_has_no_raw_part, one.items)) for one in kind.members):
        return False
    classes = [node.python for node in reachable_from(kind).values() if node.python is not Buffer]
    return not any(cls is types.GeneratorType or cls.__module__.startswith(OUR_PACKAGES) for cls in classes)


def _has_no_raw_part(kind: Kind) -> bool:
    """The buffer of an array has a dtype, and is read through its view."""
    return type(kind) is not Pointer and all(node.python is not Buffer or node.tag for node in nodes_in(kind))
