"""What code reads and changes, as inference has seen it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from playout.compiler.infer.kinds import HeapKind, nodes_in

if TYPE_CHECKING:
    from playout.compiler.emit.unit import Version


class Effects:
    """Those of one stretch of code, without its callees'. They only grow, so they may be overstated."""

    def __init__(self) -> None:
        # Nodes are keyed by `id`, since their own equality changes as they are merged.
        self.reads: dict[tuple[int, str], HeapKind] = {}  # by the node and its field
        self.writes: dict[int, HeapKind] = {}
        self.callees: dict[Version, None] = {}
        self.reaches_outside = False  # it writes to raw memory, as a random draw does, or calls a library

    def called(self, *, without: "Version | None" = None) -> "list[Version]":
        """All versions that the code can reach, the nearest first. `without` is not entered."""
        found = [version for version in self.callees if version is not without]
        seen = {*found, without}
        for version in found:
            found += [callee for callee in version.effects.callees if callee not in seen]
            seen.update(version.effects.callees)
        return found

    def with_callees(self, *, without: "Version | None" = None) -> "list[Effects]":
        return [self, *(version.effects for version in self.called(without=without))]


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
