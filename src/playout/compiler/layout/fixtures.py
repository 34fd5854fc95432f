"""Fixtures: the parts of a position that play never changes, such as a table of distances.

They are packed apart from the rest, so that no simulation copies them and no key has to go through them.
"""

from collections.abc import Callable, Iterator
from typing import Any

from playout.compiler.infer.forms import HOLE, form_of
from playout.compiler.infer.kinds import Buffer, Constant, HeapKind, Kind, nodes_in, reachable_from
from playout.compiler.layout.packing import Misfit, Packer, key_of
from playout.compiler.layout.shapes import Layout, Nodes, could_be_flat
from playout.compiler.layout.writers import Link

_LARGEST_INLINE = 1024  # bytes. Copying a smaller fixture costs less than following a pointer to it


def layouts_for(root: HeapKind, *, flat: bool, has_fixtures: bool) -> Iterator[Layout]:
    """The flat layouts that the kinds allow, the best first, or else the one layout that is not flat."""
    nodes = reachable_from(root)
    changing = _leading_to(nodes, [root.root, *filter(_is_changed, nodes.values())], _children)
    outermost = {
        id(child): child
        for node in changing.values()
        for child in _children(node)
        if has_fixtures and id(child) not in changing and not _is_contents(child)
    }
    choices = [[*outermost.values()]]
    if flat:
        choices.insert(0, [node for node in outermost.values() if not _is_small(node)])
    for chosen in choices:
        apart = reachable_from(*chosen)
        if not flat or could_be_flat(root, apart):
            holders = _leading_to(nodes, [*apart.values()], _steady_children)
            yield Layout(root if flat else None, apart, holders)


def free_lengths(root: HeapKind, layout: Layout) -> bool:
    """Let the lists among the fixtures have any length, so that another setup fits. Whether that is news."""
    fixtures = [node for node in reachable_from(root).values() if layout.is_fixture(node)]
    lengths = [node.facts.slots.get(name) for node in fixtures for name in ("size_", "room_")]
    fixed = [slot for slot in lengths if slot and type(slot.kind) is Constant]
    for slot in fixed:
        slot.admit(slot.kind.general)
    return bool(fixed)


def _children(node: HeapKind) -> list[HeapKind]:
    return [child for slot in node.facts.slots.values() for child in nodes_in(slot.kind)]


def _is_contents(node: HeapKind) -> bool:
    """Whether it is the buffer of a list or the like, which goes wherever its owner does."""
    return node.python is Buffer and not node.tag


def _is_changed(node: HeapKind) -> bool:
    """Whether play may make such objects or change them. What they hold does not count."""
    facts = node.facts
    if _is_contents(node):
        return False
    # Hashes are filled in after packing, as are the places of a set's items. Play also changes the counts.
    filled_in = {"hashes_", "index_", *(("fill_", "items_") if "fill_" in facts.slots else ())}
    slots = [slot for name, slot in facts.slots.items() if name not in filled_in]
    buffers = [child for slot in slots for child in nodes_in(slot.kind) if _is_contents(child)]
    slots += [buffer.slot("item") for buffer in buffers]
    return facts.is_made or not facts.never_deletes or any(slot.is_assigned for slot in slots)


def _steady_fields(node: HeapKind) -> dict[str, Kind]:
    """The fields that hold the same objects all through a game."""
    if _is_changed(node) and any(map(_is_contents, _children(node))):
        return {}
    return {name: slot.kind for name, slot in node.facts.slots.items() if not slot.is_assigned}


def _steady_children(node: HeapKind) -> list[HeapKind]:
    return [child for kind in _steady_fields(node).values() for child in nodes_in(kind)]


def _leading_to(nodes: Nodes, ends: list[HeapKind], children: Callable[[HeapKind], list[HeapKind]]) -> Nodes:
    """The `ends`, and the nodes from which one of them can be reached."""
    parents: dict[int, list[HeapKind]] = {}
    for node in nodes.values():
        for child in children(node):
            parents.setdefault(id(child), []).append(node)
    found: Nodes = {}
    while ends:
        if id(node := ends.pop()) not in found:
            found[id(node)] = node
            ends += parents.get(id(node), ())
    return found


def _is_small(node: HeapKind) -> bool:
    return could_be_flat(node, {}) and Layout(node).record(node).size <= _LARGEST_INLINE


def pack_fixtures(packer: Packer, root: Link) -> None:
    """Pack those that the position holds by steady fields alone. Each keeps its offset all through a game."""
    layout, waiting, seen = packer.layout, [root], {key_of(root): root}
    while waiting:
        value, node = link = waiting.pop()
        assert node
        if layout.is_fixture(node):
            if not packer.constant_address(link):
                packer.add(link)
            continue
        for held, kind in _steady_values(layout, value, node):
            for part in packer.parts(held, kind):
                if type(part) is Link and part.node and layout.holds_fixtures(part.node):
                    if (key := key_of(part)) not in seen:
                        waiting.append(part)
                    seen[key] = part
    packer.unread.number_as_fixtures(packer.data)


def _steady_values(layout: Layout, value: Any, node: HeapKind) -> Iterator[tuple[Any, Kind]]:
    """What the object holds in those of its steady fields that may lead to a fixture."""
    if not (form := form_of(value, any_length=True)):
        raise Misfit
    for name, kind in _steady_fields(node).items():
        if name not in form.fields or not any(map(layout.holds_fixtures, nodes_in(kind))):
            continue
        if type(kind) is HeapKind and _is_contents(kind):
            item_kind = kind.slot("item").kind
            yield from ((item, item_kind) for item in form.fields[name].items if item is not HOLE)
        else:
            yield form.fields[name], kind
