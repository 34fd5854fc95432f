"""Tables of the terms of the selection formulas, since a load is far quicker than a division or a root.

Each term has a table of its own, by the count of visits, so that a rule reads as few cache lines as it can.
"""

import math

from playout.native.primitives import prefetch
from playout.native.structs import Array, address_of, floats_at

TABLE_SIZE = 1 << 17
TABLE_WORDS = 3 * TABLE_SIZE


def inverses(table: int) -> Array[float]:
    """1 / n."""
    return floats_at(table)


def inverse_roots(table: int) -> Array[float]:
    """1 / sqrt(n)."""
    return floats_at(table + 8 * TABLE_SIZE)


def root_logs(table: int) -> Array[float]:
    """sqrt(ln n)."""
    return floats_at(table + 16 * TABLE_SIZE)


def prefetch_formulas(table: int, visits: int) -> None:
    """Fetch UCT's terms for a node with that many visits, and for the edge above it."""
    prefetch(address_of(inverse_roots(table)) + 8 * visits)
    prefetch(address_of(root_logs(table)) + 8 * visits)


def tabulate(table: int) -> None:
    """The terms for no visits are left at zero."""
    for visits in range(1, TABLE_SIZE):
        inverses(table)[visits] = 1 / visits
        inverse_roots(table)[visits] = 1 / math.sqrt(visits)
        root_logs(table)[visits] = math.sqrt(math.log(visits))
