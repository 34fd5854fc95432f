"""A game in sequence form: each seat's information sets, and what each pair of their sequences pays.

A sequence is one move of one information set, and stands for all the seat's moves on the way there.
Sequence 0 is the empty one. A set comes after the set of its parent sequence.
"""

import ctypes

from playout.native.structs import Array, Struct, struct, view

RECENT_LEAVES = 1 << 14
HALF_WORD = 32
LOW_HALF = (1 << HALF_WORD) - 1


@struct
class Side(Struct):
    """One seat's part. Python owns the arrays, and enlarges them between two calls."""

    sets: int
    set_room: int
    keys: Array[int]  # by set, as are the next three
    parents: Array[int]  # the sequence that leads to it
    starts: Array[int]  # its first sequence. One more entry ends the last set
    witnesses: Array[int]  # a history at which the seat is in it; see `Form`
    slots: Array[int]  # a hash table of `2 * set_room` numbers of sets, each plus 1

    sequence_room: int
    labels: Array[int]  # by sequence, as is all that follows: its move's code
    regrets: Array[float]
    totals: Array[float]  # weights, whose proportions within a set are the average strategy
    policy: Array[float]  # the present strategy: the move's probability in its set
    plan: Array[float]  # the probability that the seat makes all the moves of the sequence
    gains: Array[float]  # the seat's own, weighted by chance and by the other seat's plan


SIDE_BYTES = ctypes.sizeof(Side)


@struct
class Form(Struct):
    sides: int  # the address of two

    leaves: int
    leaf_room: int
    pairs: Array[int]  # by leaf: seat 0's last sequence, above seat 1's
    payoffs: Array[float]  # by leaf: seat 0's score, times the probability of chance's moves
    recent: Array[int]  # `RECENT_LEAVES` leaves by the hash of their pair, so that equal pairs can merge

    # Some histories, as a tree: each is the history before it, or -1, and the code of one more move.
    witnesses: int
    witness_room: int
    earlier: Array[int]
    codes: Array[int]


def side_of(form: Form, seat: int) -> Side:
    return view(Side, form.sides + seat * SIDE_BYTES)


def slot_for(side: Side, key: int) -> int:
    """The slot that has the key's set, or else the free one in which it belongs."""
    mask = 2 * side.set_room - 1
    slot = (key >> 8) & mask
    while side.slots[slot] and side.keys[side.slots[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot


def index_sets(side: Side) -> None:
    """Fill a new, empty hash table."""
    for number in range(side.sets):
        side.slots[slot_for(side, side.keys[number])] = number + 1
