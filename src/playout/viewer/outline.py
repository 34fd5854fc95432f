"""Picks the part of a tree that is worth drawing: the most visited nodes, within a budget."""

import heapq
import math
from collections.abc import Collection
from typing import NamedTuple

from playout.engine.store import EdgeData
from playout.viewer.explorer import Explorer, Fork, Place

# Beyond these a row of siblings cannot be read, so the rest are folded.
_WIDEST_TOP = 24
_WIDEST = 12
_LONGEST_LINE = 100
_FAINTEST_LINE = 1000  # the expected line is followed while it has one visit in this many


class Entry(NamedTuple):
    place: Place
    edge: EdgeData
    chooser: int
    fork: Fork
    on_line: bool  # part of the line that the search expects
    repeated: bool  # another route has reached the same node, and its moves are shown there


def outline(
    explorer: Explorer,
    budget: int,
    *,
    top: Place | None = None,
    rows: float = math.inf,
    keep: Collection[Place] = (),
) -> list[Entry]:
    """The nodes from `top` down, parents before children. Those in `keep` are shown whatever the budget."""
    on_line = True
    for place, edge, above in explorer.descend(top or explorer.root):  # noqa: B007
        on_line &= above is None or above.edges[0] is edge
    chooser = above.player if above else explorer.rules.root.player
    first_row, entries, opened = place.depth, list[Entry](), set[int]()
    # The expected line may take only half of the budget, so that its rivals are seen too.
    line_rows, faintest = min(budget // 2, _LONGEST_LINE), max(edge.visits // _FAINTEST_LINE, 1)
    waiting = [(-math.inf, 0, edge.visits, place, edge, int(chooser or 0), on_line)]
    arrivals = 0
    while waiting:
        _, _, weight, place, edge, chooser, on_line = heapq.heappop(waiting)
        if len(entries) >= budget and place not in keep:
            break
        fork = explorer.fork(place, edge.child)
        repeated = edge.child in opened and bool(fork.edges)
        entries.append(Entry(place, edge, chooser, fork, on_line, repeated))
        row = place.depth - first_row
        if row >= rows or (repeated and place not in keep):
            continue
        opened.add(edge.child)
        widest = _WIDEST if row else _WIDEST_TOP
        shows_all = row == 0 and 2 * min(len(fork.edges), widest) <= budget
        for rank, below in enumerate(fork.edges):
            known = place.below.get(below.move)
            kept = known is not None and known in keep
            if rank < widest or kept:
                expected = on_line and rank == 0 and below.visits > 0
                # Below a shared node an edge may have more visits than the route that led to it.
                share = min(weight, below.visits)
                urgent = shows_all or (expected and row < line_rows and share > faintest)
                priority = -math.inf if kept else -1e18 if urgent else -share
                arrivals += 1
                child = known or explorer.child(place, below.move)
                heapq.heappush(waiting, (priority, arrivals, share, child, below, fork.player or 0, expected))
    return entries
