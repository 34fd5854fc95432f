"""The order of a node's moves, from the best to the worst."""

import math

from playout.contract.validation import Turn
from playout.engine.driver.store import EdgeData, NodeData


def mean_of(edge: EdgeData) -> float:
    """An edge's mean score, or its exact one if it is proven, for the player who chooses it."""
    return edge.total / edge.visits if edge.proven is None else edge.proven


def ranked(node: NodeData, final: str) -> list[EdgeData]:
    """A node's visited edges, best first.

    Visits say nothing about a proven move, which is no longer searched. The best proven moves come first if
    they beat the mean of the best open move, or equal it with a good score. All others come last.
    """
    by_visits = final == "visits" or node.turn not in (Turn.CHOICE, Turn.SAMPLED)
    unproven = [edge for edge in node.edges if edge.proven is None]
    unproven.sort(key=lambda e: (not e.cut, e.visits if by_visits else 0, mean_of(e), e.visits), reverse=True)
    proven = [edge for edge in node.edges if edge.proven is not None]
    if not proven:
        return unproven
    proven.sort(
        key=lambda e: (-mean_of(e), e.move != node.best, -e.plies if mean_of(e) < node.middle else e.plies)
    )
    rival = mean_of(unproven[0]) if unproven and not (node.proven or unproven[0].cut) else -math.inf
    sure = mean_of(proven[0])
    # An open move that only promises the same gain may be a cycle that never collects it.
    leads = rival < sure or (sure > node.middle and math.isclose(rival, sure, rel_tol=1e-9))
    ahead = sum(mean_of(edge) == sure for edge in proven) if leads else 0
    return [*proven[:ahead], *unproven, *proven[ahead:]]
