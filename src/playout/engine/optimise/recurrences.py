"""Measures of lines in which a move may be played many times, as a job's number is in a schedule."""

from playout.engine.optimise.lines import Line
from playout.engine.optimise.numbering import Numbering, number_of
from playout.native.primitives import clear_bytes, out_of_line
from playout.native.structs import Array, Struct, address_of, struct


@struct
class Recurrences(Struct):
    """Scratch space. Its entries are plies plus 1, or 0 for none."""

    numbering: Numbering
    firsts: Array[int]  # by number, where the move is first played. All are 0 between calls
    nexts: Array[int]  # by ply, where its move is played again


def count_distinct(scratch: Recurrences, codes: Array[int], length: int) -> int:
    _link(scratch, codes, 0, length)
    count = 0
    for ply in range(length):
        count += not scratch.nexts[ply]
    _clear(scratch)
    return count


@out_of_line
def stride(scratch: Recurrences, former: Line, codes: Array[int], start: int, length: int) -> float:
    """How far a line is from the former one: its moves that have changed plies, times the farthest shift."""
    _link(scratch, former.codes, start, former.length)
    shifted, farthest = 1, 1
    for ply in range(start, length):
        number = number_of(scratch.numbering, codes[ply])
        if first := scratch.firsts[number]:
            scratch.firsts[number], shift = scratch.nexts[first - 1], abs(first - 1 - ply)
            shifted, farthest = shifted + (shift > 0), max(farthest, shift)
    _clear(scratch)
    return float(shifted * farthest)


def _link(scratch: Recurrences, codes: Array[int], start: int, length: int) -> None:
    for ply in range(length - 1, start - 1, -1):
        number = number_of(scratch.numbering, codes[ply])
        scratch.nexts[ply], scratch.firsts[number] = scratch.firsts[number], ply + 1


def _clear(scratch: Recurrences) -> None:
    clear_bytes(address_of(scratch.firsts), 8 * (scratch.numbering.count + 1))
