"""A table of the terms of the selection formulas, since a load is far quicker than a division or a root."""

import ctypes
import math

from playout.native.structs import Struct, struct, view

TABLE_SIZE = 1 << 17


@struct
class Formulas(Struct):
    """For one count of visits, n. An edge's n is its child's N, so both steps share a cache line."""

    inverse: float  # 1 / n
    inverse_root: float  # 1 / sqrt(n)
    root_log: float  # sqrt(ln n)


FORMULAS_BYTES = ctypes.sizeof(Formulas)


def formulas_of(table: int, visits: int) -> Formulas:
    return view(Formulas, table + visits * FORMULAS_BYTES)


def tabulate(table: int) -> None:
    """The row for no visits is left at zero."""
    for visits in range(1, TABLE_SIZE):
        row = formulas_of(table, visits)
        row.inverse, row.inverse_root = 1 / visits, 1 / math.sqrt(visits)
        row.root_log = math.sqrt(math.log(visits))
