"""Picks the part of a tree that is worth drawing: the most visited nodes, within a budget."""

import heapq
import itertools
import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from playout.contract.validation import Turn
from playout.engine.driver.store import EdgeData
from playout.export.places import Place
from playout.export.reader import Fork, TreeReader

# Beyond these a row of siblings cannot be read, so the rest are folded.
_WIDEST_TOP = 24
_WIDEST = 12
_LONGEST_LINE = 100
_FAINTEST_LINE = 1000  # the expected line is followed while it has over 1 in this many of the top's visits
_KEPT, _URGENT = math.inf, 1e18  # priorities above any count of visits

# A place, its edge, its chooser, whether it is on the expected line, and the fewest visits on its route.
_Waiting = tuple[Place, EdgeData, int, bool, int]


class Entry(NamedTuple):
    place: Place
    edge: EdgeData
    chooser: int
    fork: Fork
    on_line: bool  # part of the line that the search expects
    repeated: bool  # another route has reached the same node, and its moves are shown there


class _Frontier:
    """The nodes that may be shown next, most important first."""

    def __init__(self, budget: int) -> None:
        self._heap: list[tuple[float, int, _Waiting]] = []
        self._arrivals = itertools.count()
        self._best = list[float]()  # a heap of the `budget` highest priorities so far
        self._budget = budget

    def has_room_for(self, priority: float) -> bool:
        """Whether a node could still be reached within the budget. Most cannot, which saves work."""
        return len(self._best) < self._budget or priority > self._best[0]

    def push(self, priority: float, waiting: _Waiting) -> None:
        heapq.heappush(self._best, priority)
        if len(self._best) > self._budget:
            heapq.heappop(self._best)
        heapq.heappush(self._heap, (-priority, next(self._arrivals), waiting))

    def __iter__(self) -> Iterator[_Waiting]:
        while self._heap:
            yield heapq.heappop(self._heap)[-1]


def outline(
    reader: TreeReader,
    budget: int,
    *,
    top: Place | None = None,
    rows: float = math.inf,
    keep: Collection[Place] = (),
) -> list[Entry]:
    """The nodes from `top` down, parents before children. Those in `keep` are shown whatever the budget."""
    descent = list(reader.descend(top or reader.root))
    top, top_edge, above = descent[-1]
    on_line = all(fork is None or (fork.edges[0] is edge and _leads_on(fork)) for _, edge, fork in descent)
    frontier = _Frontier(budget)
    chooser = (above.player or 0) if above else reader.root_seat
    frontier.push(_KEPT, (top, top_edge, chooser, on_line, top_edge.visits))
    # The expected line may take only half of the budget, so that its rivals are seen too.
    line_rows, faintest = min(budget // 2, _LONGEST_LINE), max(top_edge.visits // _FAINTEST_LINE, 1)
    kept_moves = {(place.parent, place.code) for place in keep}
    entries, opened = list[Entry](), set[int]()
    for place, edge, chooser, on_line, weight in frontier:
        is_kept = place in keep
        if len(entries) >= budget and not is_kept:
            break
        fork = reader.fork(place, edge)
        repeated = edge.child in opened and bool(fork.edges) and not reader.traits.redrawn
        entries.append(Entry(place, edge, chooser, fork, on_line, repeated))
        row = place.depth - top.depth
        if row >= rows or (repeated and not is_kept):
            continue
        opened.add(edge.child)
        widest = _WIDEST if row else _WIDEST_TOP
        shows_all = row == 0 and 2 * min(len(fork.edges), widest) <= budget
        for rank, below in enumerate(fork.edges if is_kept else fork.edges[:widest]):
            expected = on_line and rank == 0 and below.visits > 0 and _leads_on(fork)
            # Below a shared node an edge may have more visits than the route that led to it.
            share = min(weight, below.visits)
            urgent = shows_all or (expected and row < line_rows and share > faintest)
            priority = _URGENT if urgent else share
            if is_kept and (place, below.move) in kept_moves:
                priority = _KEPT
            elif rank >= widest or not frontier.has_room_for(priority):
                continue
            child = reader.child(place, below.move, fork.turn)
            frontier.push(priority, (child, below, fork.player or 0, expected, share))
    return entries


def _leads_on(fork: Fork) -> bool:
    return fork.leads_on and fork.turn != Turn.SIMULTANEOUS
