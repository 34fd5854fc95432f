"""What follows from the reads and writes that inference has seen."""

from collections.abc import Iterable

from playout.compiler.emit.unit import Effects
from playout.compiler.infer.kinds import HeapKind, nodes_in


def written(effects: Iterable[Effects]) -> set[int]:
    """The `id` of each node whose objects may be changed."""
    return {id(node.root) for one in effects for node in one.writes.values()}


def leaves_alone(effects: list[Effects], start: HeapKind) -> bool:
    """Whether the code changes nothing but what it has made, if an object of `start` is all that it is given.

    The other objects that it can have are those in the fields that it reads. A list of moves that is made
    here stays changeable, even if lists like it are kept in a history whose items are never looked at.
    """
    links: dict[int, list[HeapKind]] = {}
    for one in effects:
        for (_, name), node in one.reads.items():
            links.setdefault(id(node.root), []).extend(nodes_in(node.slot(name).kind))
    given, waiting = set[int](), [start]
    while waiting:
        if (key := id(waiting.pop().root)) not in given:
            given.add(key)
            waiting += links.get(key, ())
    return given.isdisjoint(written(effects)) and not any(one.reaches_outside for one in effects)
