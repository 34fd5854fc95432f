"""Objects and buffers: making them, and reading and writing their contents."""

from typing import Any

from playout.compiler.emit import barriers, records
from playout.compiler.emit.barriers import SHARED_STATE, contents_of
from playout.compiler.emit.builder import Value
from playout.compiler.emit.unit import Cause
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.kinds import BOOL, NEVER, Buffer, HeapKind, Kind, Simple, exact, settled
from playout.compiler.ir.code import Allocate, among_constants
from playout.compiler.layout.packing import Packer
from playout.compiler.layout.shapes import INDIRECT, INLINE, is_internal, may_lack, parts_of, whole_words
from playout.compiler.runtime.primitives import narrow

OUT_OF_MEMORY = "more memory than one simulation may take"
SHARED_STATE_ADVICE = (
    "All simulations and threads would share the change. Keep what changes in an attribute of the game, "
    "or fill the object before the search."
)
_LARGEST_ON_STACK = 512  # bytes
_MOST_ITEMS = 1 << 32


def site_node(w: Writer, cls: Any, tag: Any = None) -> HeapKind:
    """The node of what the current operation makes."""
    key = w.path, cls, tag
    if key not in w.version.nodes:
        w.version.nodes[key] = node = HeapKind(cls, tag)
        if cls is Buffer and tag:
            node.slot("item").admit(Simple(tag))
    return w.version.nodes[key]


def word(w: Writer, number: Value) -> str:
    """An index or a count. Where a game needs wide ints, the runtime's own arithmetic gives them too."""
    return w.general(w.call(narrow, number)).part


def allocate(w: Writer, size: int | str) -> str:
    """`size` is a multiple of 8."""
    w.unit.allocates = w.unit.is_final
    w.add(Allocate((top := w.register(),), [str(size)], w.failing(w.note(Cause.LIMIT, OUT_OF_MEMORY))))
    return top


def _room(w: Writer, node: HeapKind, size: int, lasting: bool) -> str:
    return (
        allocate(w, size) if lasting or size > _LARGEST_ON_STACK or w.may_escape(node) else w.on_stack(size)
    )


def new_object(w: Writer, node: HeapKind, *, lasting: bool = False) -> Value:
    if not node.facts.is_made:
        node.facts.is_made = True
        node.facts.new_absences.alert()
    if not w.unit.is_final:
        return Value(node, "undef")
    record = w.unit.layout.record(node)
    pointer = _room(w, node, record.size, lasting)
    for name, offset in record.flags.items():
        w.store("i1", "false", w.offset(pointer, offset), (node.python, name, "flag"))
    return Value(node, pointer)


def new_buffer(w: Writer, node: HeapKind, count: int | str, *, lasting: bool = False) -> Value:
    node.facts.is_made = True
    if not w.unit.is_final:
        return Value(node, "undef")
    stride = w.unit.layout.stride(node)
    if isinstance(count, int) and 0 <= count < _MOST_ITEMS:
        return Value(node, _room(w, node, whole_words(count * stride), lasting))
    return Value(node, allocate_items(w, str(count), stride))


def allocate_items(w: Writer, count: str, stride: int) -> str:
    w.require(w.compare("ult", "i64", count, _MOST_ITEMS), Cause.LIMIT, OUT_OF_MEMORY)
    size = w.compute("mul", "i64", count, stride)
    if stride % 8:  # round up to whole words
        size = w.compute("and", "i64", w.compute("add", "i64", size, 7), -8)
    return allocate(w, size)


def load_value(w: Writer, pointer: str, kind: Kind, holder: HeapKind | None, access: Any) -> Value:
    parts = []
    for form, offset in w.unit.layout.shape(kind, holder).places:
        at = w.offset(pointer, offset)
        if form == INDIRECT:
            link = w.compute("add", "i64", records.load_own(w, "heap"), w.load("i64", at, access))
            parts.append(w.load("ptr", w.from_words([link], "ptr"), INDIRECT))
        else:
            parts.append(at if form == INLINE else w.load(form, at, access))
    return Value(kind, *parts)


def store_value(w: Writer, pointer: str, value: Value, access: Any) -> None:
    for part, (form, offset) in zip(value.parts, w.unit.layout.shape(value.kind, None).places, strict=True):
        w.store(form, part, w.offset(pointer, offset), access)


def placeholder(kind: Kind) -> Value:
    """A value for inference, which looks only at its kind."""
    return Value(kind, *["undef"] * len(parts_of(kind)))


def _read(w: Writer, node: HeapKind, name: str) -> Kind:
    w.effects.reads[id(node), name] = node
    if (kind := node.slot(name).read(w.version)) is NEVER:
        w.fail()
    return kind


def _access(w: Writer, node: HeapKind, name: str) -> Any:
    """The alias class of a field or an item. LLVM takes accesses of different classes never to overlap.

    Only the buffers of a flat position get a class each. Other nodes share them, so that versions which
    differ only in their nodes come out as one text.
    """
    if node.python is Buffer:
        return node.root if w.unit.layout.is_inline(node) else (Buffer, parts_of(node.slot("item").kind))
    return node.python, name


def has_field(w: Writer, owner: Value, name: str) -> Value:
    node = owner.kind
    if node.slot(name).read(w.version) is NEVER:
        return w.constant(False)
    if not is_internal(name, node.python):
        node.facts.new_absences.read(w.version)
    if not may_lack(node, name):
        return w.constant(True)
    offset = w.unit.layout.record(node).flags[name] if w.unit.is_final else 0
    return Value(
        BOOL, w.load("i1", w.offset(contents_of(w, owner, name), offset), (node.python, name, "flag"))
    )


def load_field(w: Writer, owner: Value, name: str) -> Value:
    node = owner.kind
    kind = _read(w, node, name)
    value = placeholder(kind)
    if w.unit.is_final:
        at = w.offset(contents_of(w, owner, name), w.unit.layout.record(node).offsets.get(name, 0))
        value = load_value(w, at, kind, node, _access(w, node, name))
    if name == "size_" and is_internal(name, node.python):
        value.bounds = 0, _MOST_ITEMS
    return value


def _admit(w: Writer, owner: Value, name: str, value: Value, kind: Kind) -> Value:
    node = owner.kind
    node.slot(name).admit(kind)
    node.slot(name).is_assigned = True
    value = w.coerce(value, node.slot(name).read(w.version))  # first, since it may allocate
    _note_write(w, owner, name)
    return value


def store_field(w: Writer, owner: Value, name: str, value: Value) -> None:
    node = owner.kind
    value = w.call(narrow, value) if name in ("size_", "room_") and is_internal(name, node.python) else value
    value = _admit(
        w, owner, name, value, exact(value.kind) if is_internal(name, node.python) else settled(value.kind)
    )
    if w.unit.is_final:
        record, start = w.unit.layout.record(node), contents_of(w, owner, name)
        store_value(w, w.offset(start, record.offsets.get(name, 0)), value, _access(w, node, name))
        if name in record.flags:
            w.store("i1", "true", w.offset(start, record.flags[name]), (node.python, name, "flag"))


def delete_field(w: Writer, owner: Value, name: str) -> None:
    node = owner.kind
    if node.facts.never_deletes:
        node.facts.never_deletes = False
        node.facts.new_absences.alert()
    _note_write(w, owner, name)
    if w.unit.is_final:
        at = w.offset(contents_of(w, owner, name), w.unit.layout.record(node).flags[name])
        w.store("i1", "false", at, (node.python, name, "flag"))


def forbid(w: Writer, what: str) -> None:
    """Note something that the game must not do. The walk goes on, so that all such lines are reported."""
    w.note(Cause.FORBIDDEN, what, SHARED_STATE_ADVICE)
    w.require("false", Cause.SHARED_WRITE, what)


def _note_write(w: Writer, owner: Value, name: str) -> None:
    """Record a write to an object, and refuse it if the object is a constant other than a cache."""
    facts = owner.kind.facts
    w.effects.writes[id(owner.kind)] = owner.kind
    if not w.unit.is_final:
        return
    if facts.is_constant and not barriers.is_filled(w, owner.kind, name):
        if not (facts.is_made or facts.in_position):
            w.note(Cause.FORBIDDEN, SHARED_STATE, SHARED_STATE_ADVICE)
        w.require(w.negate(barriers.is_in_constants(w, owner.part)), Cause.SHARED_WRITE, SHARED_STATE)
    barriers.note_write(w, owner, name)


def item_address(w: Writer, buffer: Value, index: str) -> str:
    if not w.unit.is_final:
        return "undef"
    stride = w.unit.layout.stride(buffer.kind)
    return w.offset(contents_of(w, buffer), index, stride)


def load_item(w: Writer, buffer: Value, index: str) -> Value:
    node = buffer.kind
    kind = _read(w, node, "item")
    if not w.unit.is_final:
        return placeholder(kind)
    return load_value(w, item_address(w, buffer, index), kind, node, _access(w, node, "item"))


def store_item(w: Writer, buffer: Value, index: str, value: Value) -> None:
    value = _admit(w, buffer, "item", value, settled(value.kind))
    if w.unit.is_final:
        store_value(w, item_address(w, buffer, index), value, _access(w, buffer.kind, "item"))


def move_items(w: Writer, target: Value, to: str, source: Value, start: str, count: str) -> None:
    target.kind.merge(source.kind)
    target.kind.slot("item").is_assigned = True
    _note_write(w, target, "item")
    if w.unit.is_final:
        size = w.compute("mul", "i64", count, w.unit.layout.stride(target.kind))
        ends = ("ptr", item_address(w, target, to)), ("ptr", item_address(w, source, start))
        w.intrinsic("memmove.p0.p0.i64", "void", *ends, ("i64", size), ("i1", "false"))


def constant_at(w: Writer, known: Any, index: str) -> Value:
    """`known[index]` for a sequence of constants. LLVM can see into the table unless it holds pointers."""
    if not known:
        w.fail()
    if all(w.world.constant(item) == w.world.constant(known[0]) for item in known):
        return w.constant(known[0])
    kind = w.world.kind_of_constants(known)
    value = _load_constant(w, known, kind, index) if w.unit.is_final else placeholder(kind)
    # Bounds decide how wide a result is, so inference has to see them too.
    if {*map(type, known)} == {int}:
        value.bounds = min(known), max(known)
    return value


def _load_constant(w: Writer, known: Any, kind: Kind, index: str) -> Value:
    if (key := (id(known), kind)) not in w.unit.tables:
        w.unit.tables[key] = _table_of(w, known, kind), known
    stride = w.unit.layout.shape(kind, None).size
    at = w.offset(w.unit.tables[key][0], index, stride)
    return load_value(w, at, kind, None, "table")


def _table_of(w: Writer, known: Any, kind: Kind) -> str:
    packer = Packer(w.unit.layout, w.unit.opaques)
    packer.add_values(known, kind)
    if packer.pointers:
        return among_constants(w.unit.constants.add_values(known, kind))
    tables = w.unit.module.tables
    return tables.setdefault(bytes(packer.data), f"@table{len(tables)}")
