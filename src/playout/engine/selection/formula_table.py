"""A table of the terms of the selection formulas, since a load is far quicker than a division or a root."""

import ctypes
import math

from playout.native.structs import Struct, struct, view

TABLE_SIZE = 1 << 17


@struct
class Terms(Struct):
    """For one count of visits, n. An edge's n is its child's N, so both steps share a cache line."""

    inverse: float  # 1 / n
    inverse_root: float  # 1 / sqrt(n)
    root_log: float  # sqrt(ln n)


TERMS_BYTES = ctypes.sizeof(Terms)


def terms_of(table: int, visits: int) -> Terms:
    return view(Terms, table + visits * TERMS_BYTES)


def tabulate(table: int) -> None:
    """The row for no visits is left at zero."""
    for visits in range(1, TABLE_SIZE):
        terms = terms_of(table, visits)
        terms.inverse, terms.inverse_root = 1 / visits, 1 / math.sqrt(visits)
        terms.root_log = math.sqrt(math.log(visits))
