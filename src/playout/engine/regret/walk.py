"""A depth-first walk through a game's histories, which can stop after any of them and go on later.

The game is asked about one history at a time, whose parent it has been asked about before. The cursor's
`trail` has the codes of the moves, and `movers` their places among the legal ones. The first is the deal.
A joint move is seat 0's choice and then seat 1's. `key` names the mover's information set.
"""

import ctypes
import enum

from playout.contract.cursor import Cursor
from playout.contract.validation import Turn
from playout.engine.regret.form import Form, Side, side_of, slot_for
from playout.native.primitives import call
from playout.native.structs import Array, Struct, struct, view

DEEPEST = 2000
BY_CHANCE = -1  # in place of a seat


class Status(enum.IntEnum):
    GOING = 0
    DONE = 1
    FAILED = 2  # the game has raised, or broken its contract
    FULL = 3  # an array of the form has no room for the next history
    TOO_DEEP = 4
    FORGETS = 5  # two histories of one information set differ in what the mover has done, or may do


@struct
class Frame(Struct):
    """A history on the way to the present one."""

    seat: int  # who moves, or BY_CHANCE
    options: int  # where its moves begin in the walk's arrays
    count: int
    next: int  # the place of the move to make next
    end: int  # and of the first that is not to be made
    first_sequence: int  # seat 0's latest
    second_sequence: int
    odds: float  # the probability of chance's moves so far
    witness: int  # its number in the form, or -1 if it has none yet


FRAME_BYTES = ctypes.sizeof(Frame)


@struct
class Walk(Struct):
    function: int  # describes the history on the cursor's trail, and returns 0 on failure
    argument: int
    cursor: Cursor
    form: Form
    frames: int  # the address of `DEEPEST` of them. The first one's moves are the deals
    depth: int  # of the last frame
    histories: int  # that have been described

    # The moves of all the frames, end to end.
    option_room: int
    codes: Array[int]
    sequences: Array[int]
    shares: Array[float]  # probabilities
    values: Array[float]  # in sampling, what each has led to for the learner

    # Of the finished games so far.
    lowest_sum: float
    highest_sum: float
    lowest_score: float  # seat 0's
    highest_score: float
    difference: int  # the checksum of the even deals' games, minus that of the odd deals'

    is_closed: int  # there is no room for more information sets, so in any other the moves are random
    rounds: int  # in sampling: the traversals that have begun. The seats take turns to learn from them


def frame_at(walk: Walk, depth: int) -> Frame:
    return view(Frame, walk.frames + depth * FRAME_BYTES)


def describe_next(walk: Walk, frame: Frame) -> bool:
    cursor = walk.cursor
    cursor.trail[walk.depth], cursor.movers[walk.depth] = walk.codes[frame.options + frame.next], frame.next
    cursor.length = walk.depth + 1
    return call(walk.function, walk.argument) != 0


def note_scores(walk: Walk) -> None:
    score = walk.cursor.scores[0]
    total = score + walk.cursor.scores[1]
    walk.lowest_sum, walk.highest_sum = min(walk.lowest_sum, total), max(walk.highest_sum, total)
    walk.lowest_score, walk.highest_score = min(walk.lowest_score, score), max(walk.highest_score, score)


def follow(walk: Walk, frame: Frame) -> Frame:
    """The frame for what follows the next move, with the sequences and the odds filled in."""
    child, option = frame_at(walk, walk.depth + 1), frame.options + frame.next
    child.first_sequence = walk.sequences[option] if frame.seat == 0 else frame.first_sequence
    child.second_sequence = walk.sequences[option] if frame.seat == 1 else frame.second_sequence
    child.odds = frame.odds * walk.shares[option] if frame.seat == BY_CHANCE else frame.odds
    return child


def enter(walk: Walk, frame: Frame) -> int:
    """Make the unfinished history that the cursor describes the last frame. Returns a `Status`."""
    cursor, child = walk.cursor, follow(walk, frame)
    child.options, child.count, child.witness = frame.options + frame.count, cursor.count, -1
    child.next, child.end = 0, cursor.count
    if walk.depth + 2 >= DEEPEST or child.options + child.count > walk.option_room:
        return Status.TOO_DEEP
    for place in range(child.count):
        walk.codes[child.options + place] = cursor.moves[place]
    if cursor.turn == Turn.CHANCE:
        child.seat = BY_CHANCE
        for place in range(child.count):
            walk.shares[child.options + place] = cursor.probabilities[place]
    else:
        child.seat = cursor.player
        if status := _find_sequences(walk, child):
            return status
    frame.next += 1
    walk.depth += 1
    return Status.GOING


def _find_sequences(walk: Walk, frame: Frame) -> int:
    side = side_of(walk.form, frame.seat)
    parent = frame.second_sequence if frame.seat else frame.first_sequence
    slot = slot_for(side, walk.cursor.key)
    if not side.slots[slot] and walk.is_closed:
        frame.seat = BY_CHANCE
        for option in range(frame.options, frame.options + frame.count):
            walk.shares[option] = 1 / frame.count
        return Status.GOING
    if not side.slots[slot]:
        if not _add_set(walk, side, parent):
            return Status.FULL
        side.slots[slot] = side.sets
    number = side.slots[slot] - 1
    start, end = side.starts[number], side.starts[number + 1]
    if side.parents[number] != parent or end - start != frame.count:
        return Status.FORGETS
    for place in range(frame.count):
        code, sequence = walk.codes[frame.options + place], start + place
        if side.labels[sequence] != code:  # the order of the moves may depend on a secret
            sequence = start
            while sequence < end and side.labels[sequence] != code:
                sequence += 1
            if sequence == end:
                return Status.FORGETS
        walk.sequences[frame.options + place] = sequence
    return Status.GOING


def _add_set(walk: Walk, side: Side, parent: int) -> bool:
    cursor, number = walk.cursor, side.sets
    start = side.starts[number]
    if number == side.set_room or start + cursor.count > side.sequence_room:
        return False
    if walk.form.witnesses + cursor.length > walk.form.witness_room:
        return False
    side.keys[number], side.parents[number], side.witnesses[number] = cursor.key, parent, _witness(walk)
    for place in range(cursor.count):
        side.labels[start + place] = cursor.moves[place]
    side.starts[number + 1], side.sets = start + cursor.count, number + 1
    return True


def _witness(walk: Walk) -> int:
    """Keep the history that is being entered, with as much of the way there as has not been kept."""
    form, depth = walk.form, walk.depth
    while depth and frame_at(walk, depth).witness < 0:
        depth -= 1
    for ply in range(depth, walk.depth + 1):
        form.earlier[form.witnesses] = frame_at(walk, ply).witness
        form.codes[form.witnesses] = walk.cursor.trail[ply]
        frame_at(walk, ply + 1).witness = form.witnesses
        form.witnesses += 1
    return form.witnesses - 1
