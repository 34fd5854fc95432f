"""What reading and writing memory must do besides, in a program with caches. See `runtime/caches.py`."""

from playout.compiler.emit import records
from playout.compiler.emit.builder import Value
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import INT, STR, Group, HeapKind, Kind, Union
from playout.compiler.ir.code import CONSTANTS, CONSTANTS_SIZE, TOP, as_word
from playout.compiler.runtime.primitives import context

SHARED_STATE = "changes an object that belongs to a module or a class"
CACHED_STATE = "changes an object that a module or a class keeps in a cache"


def is_in_constants(w: Writer, pointer: str) -> str:
    distance = w.compute("sub", "i64", w.words(pointer, "ptr")[0], as_word(CONSTANTS))
    return w.compare("ult", "i64", distance, w.load_context(CONSTANTS_SIZE))


def is_filled(w: Writer, node: HeapKind, name: str | None = None) -> bool:
    """Whether the final code fills that field as a cache, or without a name any field."""
    names = w.unit.caches.plan.filled.get(id(node.root), ()) if w.unit.is_final else ()
    return name in names if name else bool(names)


def contents_of(w: Writer, owner: Value, name: str | None = None) -> str:
    """The address at which this thread has the object's field. A cache's is in its copy of the constants."""
    if not (owner.kind.facts.is_constant and is_filled(w, owner.kind, name)):
        return owner.part
    shift = w.select(is_in_constants(w, owner.part), "i64", records.load_own(w, "cache_shift"), 0)
    return w.from_words([w.compute("add", "i64", w.words(owner.part, "ptr")[0], shift)], "ptr")


def is_shared(w: Writer, pointer: str) -> str:
    """Whether the object was there before this simulation, and is no part of the position."""
    return _lies_before(w, pointer, "cache_earlier")


def note_write(w: Writer, owner: Value, name: str) -> None:
    """Keep all that an object which outlasts the move may now point to."""
    node, plan = owner.kind.root, w.unit.caches.plan
    if id(node) not in plan.held:
        return
    if id(node) in plan.protected and not is_filled(w, node, name):
        w.require(w.negate(is_shared(w, owner.part)), Cause.SHARED_WRITE, CACHED_STATE)

    def keep() -> Value:
        _store(w, "is_cache_changed", "1")
        if _may_point(node.slot(name).kind):
            # Outside a simulation there is no copy of the constants, and no heap that lasts.
            w.require(w.compare("ne", "i64", records.load_own(w, "cache_shift"), 0), Cause.EXCEPTION)
            _store(w, "base", w.load_context(TOP))
        return w.constant(None)

    w.either(_lies_before(w, owner.part, "base"), keep, lambda: w.constant(None))


def refuse_other_writes(w: Writer, owners: Value, name: str | None) -> None:
    """Before an assignment that does not fill a cache: it must not change one that other lines fill."""

    def is_cache(kind: Kind) -> bool:
        return type(kind) is HeapKind and is_filled(w, kind, name)

    def refuse(owner: Value) -> Value:
        if is_cache(owner.kind):
            w.require(w.negate(is_shared(w, owner.part)), Cause.SHARED_WRITE, SHARED_STATE)
        return w.constant(None)

    if any(map(is_cache, owners.kind.members)):
        w.split(owners, refuse)


def _lies_before(w: Writer, pointer: str, end: str) -> str:
    """Whether it is a constant, or lies between the position's image and that field of the context."""
    start = records.load_own(w, "cache_start")
    distance = w.compute("sub", "i64", w.words(pointer, "ptr")[0], start)
    is_kept = w.compare("ult", "i64", distance, w.compute("sub", "i64", records.load_own(w, end), start))
    return w.compute("or", "i1", is_kept, is_in_constants(w, pointer))


def _may_point(kind: Kind) -> bool:
    inner = kind.items if type(kind) is Group else kind.options if type(kind) is Union else ()
    return type(kind) is HeapKind or kind == STR or any(map(_may_point, inner))


def _store(w: Writer, field: str, word: str) -> None:
    records.store(w, w.call(context), field, Value(INT, word))
