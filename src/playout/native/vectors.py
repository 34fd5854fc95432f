"""Rows of 32-bit floats, for a network. Each function's body is in `compiler/emit/vectors.ll`.

All arguments but counts are addresses. `rows` has 64-bit indices into `table`, and `scales` and `results`
have 64-bit floats. A `width` is a multiple of 64.
"""

from playout.native.primitives import external


@external
def sum_rows(target: int, table: int, rows: int, count: int, width: int) -> None:
    """The sum of one row or more, with 0 in place of whatever is negative."""


@external
def dot_rows(results: int, table: int, rows: int, count: int, vector: int, width: int) -> None:
    """Each row's product with a vector."""


@external
def mix_rows(target: int, table: int, rows: int, count: int, scales: int, mask: int, width: int) -> None:
    """The sum of each row times its scale, with 0 wherever `mask` has 0."""


@external
def add_to_rows(table: int, rows: int, count: int, scales: int, stride: int, vector: int, width: int) -> None:
    """Add a vector times a scale to each row. With a `stride` of 0 they all have the first scale."""
