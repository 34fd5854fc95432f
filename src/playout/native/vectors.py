"""Rows of numbers, for a network. Each function's body is in `compiler/ir/vectors.ll`.

A *rounded* row has 16-bit ints that stand for multiples of 1 / `ONE`, so that sums are exact in any order.
Other rows have 32-bit floats. All arguments but counts are addresses: `rows` has 64-bit indices into `table`,
`factors` 64-bit ints, and `scales` and `results` 64-bit floats. A `width` is a multiple of `BLOCK`.
"""

from playout.native.primitives import external

ONE, BLOCK = 1024, 128  # `vectors.ll` has them too
LARGEST_WEIGHT = 31.0  # that can be rounded


@external
def add_rows(sums: int, positive: int, table: int, rows: int, factors: int, count: int, width: int) -> None:
    """Add each rounded row times its factor to `sums`. `positive` gets them, with 0 for what is negative."""


@external
def dot_rows(results: int, table: int, rows: int, count: int, vector: int, width: int) -> None:
    """Each rounded row's product with a rounded vector. It goes on to a multiple of four rows."""


@external
def unround_row(target: int, source: int, width: int) -> None:
    """The floats that a rounded row stands for."""


@external
def mix_rows(target: int, table: int, rows: int, count: int, scales: int, mask: int, width: int) -> None:
    """The sum of each row times its scale, with 0 wherever `mask` has 0."""


@external
def add_to_rows(table: int, rows: int, count: int, scales: int, stride: int, vector: int, width: int) -> None:
    """Add a vector times a scale to each row. With a `stride` of 0 they all have the first scale."""


@external
def move_into_row(target: int, source: int, width: int) -> None:
    """Add `source` to `target`, and clear it."""


@external
def adam_row(weights: int, rounded: int, moments: int, slopes: int, settings: int, width: int) -> None:
    """A step of Adam along `slopes`, which is cleared. `settings` is an `Adam`, and `moments` two rows."""
