"""Phase 4. Add the result to every node and edge of the path."""

from playout.engine.nodes import edge_at, totals_of
from playout.engine.state import Worker, hold, let_go, step_at
from playout.native.structs import Array


def back_up(worker: Worker, top: int, scores: Array[float], visits: int) -> None:
    """Shorten the path to `top` steps, crediting each with `visits` simulations that sum to `scores`."""
    search = worker.search
    players, threaded = search.players, search.threaded
    for depth in range(worker.depth - 1, top - 1, -1):
        step = step_at(worker, depth)
        node = step.node
        hold(search, node)
        edge = edge_at(node, step.edge)
        # An edge is credited with the score of whoever chose it. Nothing assumes that turns alternate.
        edge.total += scores[node.player]
        edge.visits += visits
        if threaded:
            edge.pending -= 1
        node.visits += visits
        totals = totals_of(node)
        for seat in range(players):
            totals[seat] += scores[seat]
        let_go(search, node)
    worker.depth = top


def withdraw(worker: Worker, top: int) -> None:
    """Shorten the path to `top` steps after a failure, taking back only the virtual loss."""
    for seat in range(worker.search.players):
        worker.cursor.scores[seat] = 0.0
    back_up(worker, top, worker.cursor.scores, 0)
