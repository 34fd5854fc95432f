"""The code that fills a cache, whether the user's own or that of `functools`. See `runtime/caches.py`."""

import contextlib
import enum
import operator
import types
from typing import Any

from playout.compiler.emit import barriers, foreign, memory
from playout.compiler.emit.builder import Unreachable, Value
from playout.compiler.emit.frames import OPERATIONS, FrameWriter
from playout.compiler.emit.registry import intrinsic, known
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.caches import CONTENTS, Fill, identities_in, may_change
from playout.compiler.infer.classes import is_transparent
from playout.compiler.infer.kinds import BOOL, Constant, HeapKind
from playout.compiler.read.graph import Op
from playout.compiler.runtime import caches
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import same
from playout.contract.objects.registries import entries_of_cache

FIRST_FILL = "the first filling of the cache"


def _note_fill(w: Writer, owner: Value, name: str, *, is_function: bool = False) -> Value:
    """The owner as an object on the heap, whose attribute or `CONTENTS` may now be written to."""
    owner = w.general(owner)
    if w.unit.caches.note(Fill(owner.kind, name, is_function)) and w.unit.is_final:
        w.version.reconsider()
    return owner


def _when_settled(w: Writer, answer: bool) -> Value:
    """A fact that only the final walk knows. Inference follows both ways."""
    return Value(BOOL, "true" if answer else "false")


# The user's own caches


def _fill_item(w: FrameWriter, op: Op) -> Value:
    owners, key, value = (w[name] for name in op.arguments)

    def fill(owner: Value) -> Value:
        if w.frame.source.is_users and issubclass(owner.kind.python, dict) and _is_on_heap(owner):
            owner = _note_fill(w, owner, CONTENTS)
            if owner.kind.facts.is_constant:
                w.call(caches.require_new_entry, owner, key, value)
        return w.call(operator.setitem, owner, key, value)

    return w.split(owners, fill)


def _fill_attribute(w: FrameWriter, op: Op) -> Value:
    owners, given, value = (w[name] for name in op.arguments)
    name = known(w, given)

    def fill(owner: Value) -> Value:
        holder = owner.kind.value if type(owner.kind) is Constant else None
        if isinstance(holder, type | types.ModuleType | types.FunctionType):
            if caches.is_blank(getattr(holder, name, None)):
                w.unsupported(f"{FIRST_FILL} {holder.__name__}.{name}")
        elif w.frame.source.is_users and is_transparent(owner.kind.python) and _is_on_heap(owner):
            owner = _note_fill(w, owner, name)
            if owner.kind.facts.is_constant:
                has_it, none = memory.has_field(w, owner, name), w.constant(None)
                former = w.either(has_it, lambda: memory.load_field(w, owner, name), lambda: none)
                w.call(caches.require_blank, owner, former)
        return w.call(setattr, owner, given, value)

    return w.split(owners, fill)


def _fill_global(w: FrameWriter, op: Op) -> Any:
    """The interpreter fills it, and the next build finds a constant there."""
    if caches.is_blank(w.frame.source.namespace.get(op.detail)):
        w.unsupported(f"{FIRST_FILL} {op.detail}")
    return OPERATIONS["store_global"](w, op)


OPERATIONS.update(fill_item=_fill_item, fill_attribute=_fill_attribute, fill_global=_fill_global)


def _is_on_heap(owner: Value) -> bool:
    return type(owner.kind.general) is HeapKind


@intrinsic(caches.fills)
def _fills(w: Writer, owner: Value, name: Value | None = None) -> Value:
    return _note_fill(w, owner, known(w, name) if name else CONTENTS)


@intrinsic(caches.refuse_if_shared)
def _refuse_if_shared(w: Writer, owner: Value) -> Value:
    w.require(w.negate(barriers.is_shared(w, owner.part)), Cause.SHARED_WRITE, barriers.SHARED_STATE)
    return w.constant(None)


@intrinsic(caches.require_no_twin)
def _require_no_twin(w: Writer, value: Value, sees_pythons: Value) -> Value:
    if w.unit.is_final:
        for node in identities_in(value.kind.general):
            if _is_in_position(w, node) or (node.facts.is_constant and not known(w, sees_pythons)):
                what = f"a cache that gives a new {node.python.__name__}, which has no __eq__"
                w.require("false", Cause.UNSUPPORTED, what)
    return w.constant(None)


@intrinsic(caches.require_outside_position)
def _require_outside_position(w: Writer, value: Value, reason: Value) -> Value:
    if w.unit.is_final and _is_in_position(w, value.kind):
        w.require("false", Cause.UNSUPPORTED, known(w, reason))
    return w.constant(None)


def _is_in_position(w: Writer, node: HeapKind) -> bool:
    return type(w.unit.position) is HeapKind and w.unit.reaches(w.unit.position, node)


intrinsic(caches.has_caches)(lambda w: w.constant(w.unit.caches.in_use.is_on_for(w.version)))
intrinsic(caches.is_keyed_by_position)(
    lambda w: _when_settled(w, w.unit.is_final and w.unit.caches.is_keyed_by_position())
)
intrinsic(caches.may_change)(lambda w, value: _when_settled(w, w.unit.is_final and may_change(value.kind)))


# Those of `functools`


@intrinsic(caches.threads_own)
def _threads_own(w: Writer, container: Value) -> Value:
    return _note_fill(w, container, CONTENTS, is_function=True)


def _identity_of_answer(function: Any) -> int | None:
    with contextlib.suppress(Exception):
        return id(function())
    return None


@intrinsic(caches.only_answer)
def _only_answer(w: Writer, given: Value) -> Value:
    function = known(w, given)
    if w.unit.static_result(_identity_of_answer, function) is None:
        w.fail()
    w.world.reads.answer(_identity_of_answer, function)
    return w.constant(w.unit.static_result(function))


@intrinsic(caches.compute)
def _compute(w: Writer, given: Value, /, *arguments: Value, **keywords: Value) -> Value:
    function = known(w, given)
    needs_python = w.unit.flags[f"the cache of {id(function)}"]
    if needs_python.is_on_for(w.version):
        # The interpreter would be given a copy, which is another key.
        if w.unit.is_final and any(may_change(one.kind) for one in (*arguments, *keywords.values())):
            w.require("false", Cause.UNSUPPORTED, f"{foreign.name_of(function)}() with these arguments")
        return foreign.call(w, function, [*arguments], keywords)
    try:
        result = w.call(function.__wrapped__, *arguments, **keywords)
    except Unreachable:
        if _has_site(w, Cause.UNSUPPORTED, Cause.DRAW):
            needs_python.turn_on()
        raise
    if _has_site(w, Cause.DRAW) or (w.unit.is_final and w.unit.static_result(_has_altered_result, function)):
        needs_python.turn_on()
    return result


def _has_altered_result(function: Any) -> bool:
    """Whether Python's cache holds something that was changed after it was returned, as a registry is."""
    for key, result in entries_of_cache(function):
        arguments = key if type(key) is tuple else (key,)
        arguments = arguments[: len(arguments) // 2] if function.cache_parameters()["typed"] else arguments
        if not _is_value(result) and _is_value(arguments):
            with contextlib.suppress(Exception):
                if not same(result, function.__wrapped__(*arguments)):
                    return True
    return False


def _is_value(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_value, value))
    return type(value) in ATOMS or isinstance(value, enum.Enum)


def _has_site(w: Writer, *causes: Cause) -> bool:
    """Whether the final code of this function, or of one that it calls, has such a site."""
    return any(site.cause in causes and number in w.version.sites for site, number in w.unit.sites.items())
