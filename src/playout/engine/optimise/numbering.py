"""Moves are numbered as they are met, since a plain and a compiled game give one move different codes."""

from playout.native.primitives import scramble
from playout.native.structs import Array, Struct, struct

MOST_NUMBERS = 1 << 13
_SLOTS = 2 * MOST_NUMBERS
TABLE_BYTES = 16 * _SLOTS


@struct
class Numbering(Struct):
    table: Array[int]  # an open hash table of pairs: a move's code, and its number
    count: int


def number_of(numbering: Numbering, code: int) -> int:
    """From 1 to `MOST_NUMBERS`, or 0 once those are used up."""
    table, at = numbering.table, scramble(code) & (_SLOTS - 1)
    while table[2 * at + 1] and table[2 * at] != code:
        at = (at + 1) & (_SLOTS - 1)
    if not table[2 * at + 1] and numbering.count < MOST_NUMBERS:
        numbering.count += 1
        table[2 * at], table[2 * at + 1] = code, numbering.count
    return table[2 * at + 1]
