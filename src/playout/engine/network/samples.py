"""The positions that one thread has to learn from, in a ring. Their numbers are packed four to a word."""

import ctypes

from playout.native.primitives import in_line
from playout.native.structs import Array, Struct, address_of, floats_at, ints_at, struct, view

WHOLE_SHARE = 0xFFFF  # stands for a prior of 1


@struct
class Sample(Struct):
    """In memory it is followed by its targets, its rows, its moves' rows and their shares."""

    side: int
    count: int  # of its rows
    moves: int  # 0 if it teaches no priors
    choices: int  # for a policy: the legal moves. `moves` counts their rows, of which each may have several
    played: int  # the place of the move that it drew
    advantage: float  # and how much better than expected that went for the mover, in units of `scale`


@struct
class Ring(Struct):
    samples: int  # address
    sample_bytes: int
    room: int
    made: int  # samples so far
    pending: int  # the latest ones, which have no targets yet
    players: int
    most_rows: int  # that a sample can hold
    most_moves: int


_HEADER_BYTES = ctypes.sizeof(Sample)


def packed_bytes(count: int) -> int:
    return (count + 3) // 4 * 8


def bytes_of_sample(ring: Ring) -> int:
    return _HEADER_BYTES + 8 * ring.players + packed_bytes(ring.most_rows) + 2 * packed_bytes(ring.most_moves)


def sample_at(ring: Ring, number: int) -> Sample:
    return view(Sample, ring.samples + number % ring.room * ring.sample_bytes)


def targets_of(sample: Sample) -> Array[float]:
    """By seat, the score that is still to come."""
    return floats_at(address_of(sample) + _HEADER_BYTES)


def rows_of(ring: Ring, sample: Sample) -> int:
    return address_of(sample) + _HEADER_BYTES + 8 * ring.players


def moves_of(ring: Ring, sample: Sample) -> int:
    return rows_of(ring, sample) + packed_bytes(sample.count)


def shares_of(ring: Ring, sample: Sample) -> int:
    """What the moves' priors should be."""
    return moves_of(ring, sample) + packed_bytes(sample.moves)


@in_line
def pack(target: int, numbers: Array[int], count: int) -> None:
    """It reads on to a multiple of four numbers, all of which must fit in 16 bits."""
    for at in range(0, count, 4):
        low, high = numbers[at] | numbers[at + 1] << 16, numbers[at + 2] | numbers[at + 3] << 16
        ints_at(target)[at >> 2] = low | high << 32


@in_line
def unpack(numbers: Array[int], source: int, count: int) -> None:
    for at in range(0, count, 4):
        word = ints_at(source)[at >> 2]
        for part in range(4):
            numbers[at + part] = (word >> (16 * part)) & 0xFFFF
