"""One real simulation, stopped before its backup so that the numbers behind each choice can be read."""

import array
import math
from typing import Any, NamedTuple

from playout.engine import loop, reading
from playout.engine.kernel import native
from playout.engine.state import STEP_BYTES, Step
from playout.engine.store import Store
from playout.native.structs import address_of, read


class Candidate(NamedTuple):
    """A visited move as selection saw it. Its score is `mean + exploration`."""

    move: int
    visits: int
    total: float
    mean: float
    exploration: float


class Choice(NamedTuple):
    """One step of the path. `move` is not among the candidates if it was untried."""

    player: int
    parent_visits: int
    candidates: list[Candidate]
    move: int
    before: tuple[float, int]  # the edge's total and visits
    after: tuple[float, int]


class Trace(NamedTuple):
    path: list[Choice]
    playout: list[Any]  # the game's own moves, from the path's end on
    scores: list[float]


def candidates(store: Store, address: int) -> list[Candidate]:
    """A node's visited moves, with the two terms of their UCT scores."""
    weight = array.array("d", [0.0])
    store.call(reading.write_weight, address_of(store.search), address, weight.buffer_info()[0])
    return [
        Candidate(e.move, e.visits, e.total, e.total / e.visits, weight[0] / math.sqrt(e.visits))
        for e in store.read(address).edges
    ]


def trace_simulation(store: Store) -> Trace:
    """Run one simulation. No other may be running."""
    thread = store.threads[0]
    worker, cursor = thread.worker, thread.walker.cursor
    known = store.extremes[:]
    thread.run_part(loop.descend)
    try:
        steps = [Step.from_address(worker.path + depth * STEP_BYTES) for depth in range(worker.depth)]
        nodes = [address_of(step.node) for step in steps]
        codes = read(cursor.trail, len(nodes))
        # The playout may have widened the range of scores, on which the default c depends.
        learned, store.extremes[:] = store.extremes[:], known
        seen = [(store.read(node), candidates(store, node)) for node in nodes]
        store.extremes[:] = learned
        playout = [] if worker.leaf else store.rules.last_playout(thread.walker, len(nodes))
        scores = read(cursor.scores, cursor.players)
    finally:
        native(loop.ascend, hold_gil=True)(address_of(worker), 0)
    path = []
    for address, code, (node, rivals) in zip(nodes, codes, seen, strict=True):
        before, after = (
            next(((edge.total, edge.visits) for edge in data.edges if edge.move == code), (0.0, 0))
            for data in (node, store.read(address))
        )
        path.append(Choice(node.player, node.visits + node.own, rivals, code, before, after))
    return Trace(path, playout, scores)
