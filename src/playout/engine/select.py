"""Phase 1. Follow the most promising moves down from the root."""

import math

from playout._contract import LONGEST_GAME
from playout._cursor import OVER, Fault
from playout.engine.nodes import CHILD_OFFSET, Node, edge_at
from playout.engine.state import LOG_TABLE_SIZE, Search, Worker, hold, let_go, step_at
from playout.native.primitives import acquire, prefetch
from playout.native.structs import address_of, view


def select(worker: Worker) -> bool:
    """Extend the path until the game is over, a move is untried, or the position has no node yet."""
    search = worker.search
    while worker.leaf:
        node = view(Node, worker.leaf)
        if node.player == OVER or node.tried < node.legal:
            break
        if worker.depth >= LONGEST_GAME:
            worker.cursor.fault = Fault.ENDLESS
            return False
        hold(search, node)
        take(worker, node, best_edge(search, node))
        let_go(search, node)
    return True


def best_edge(search: Search, node: Node) -> int:
    """UCT: the highest mean + c * sqrt(ln N / n), where the mean is seen by the player who chooses here."""
    weight = exploration_weight(search, node)
    # A simulation under way counts as the chooser's worst score, which sends other threads elsewhere.
    worst = search.lows[node.player]
    best, best_score = 0, -math.inf
    for index in range(node.listed):
        edge = edge_at(node, index)
        total, visits = edge.total, edge.visits
        if edge.pending:
            total += edge.pending * (worst if worst < math.inf else 0.0)
            visits += edge.pending
        if not visits:  # its first simulation was interrupted
            return index
        score = (total + weight * math.sqrt(visits)) / visits
        if score > best_score:
            best, best_score = index, score
    return best


def exploration_weight(search: Search, node: Node) -> float:
    """c * sqrt(ln N)."""
    c = search.exploration
    if search.adaptive:
        spread = search.highs[node.player] - search.lows[node.player]
        # While all scores are equal, any positive c gives the same order.
        c *= spread if spread > 0 else 1.0
    visits = node.visits + node.own
    return c * (search.root_logs[visits] if visits < LOG_TABLE_SIZE else math.sqrt(math.log(visits)))


def take(worker: Worker, node: Node, index: int) -> None:
    """Add an edge to the path. The caller holds the node."""
    edge = edge_at(node, index)
    child = acquire(address_of(edge) + CHILD_OFFSET)
    # A node's edges usually follow it, so their cache misses can overlap with its own.
    prefetch(child + 64)
    prefetch(child + 128)
    prefetch(child + 192)
    prefetch(child + 256)
    worker.leaf = child
    worker.fresh = not (child or edge.visits or edge.pending)
    if worker.search.threaded:
        edge.pending += 1
    depth = worker.depth
    step = step_at(worker, depth)
    step.node = node
    step.edge = index
    worker.cursor.trail[depth] = edge.move
    worker.depth = worker.cursor.length = depth + 1
