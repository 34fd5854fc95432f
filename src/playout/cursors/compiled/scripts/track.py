"""A compiled script's position is the root's heap, as it was at the start of a step, and a log from there.

Running the steps through the log gives the heap at the waiting choice. Checkpoints only shorten that run.
"""

import ctypes
from typing import Any

from playout.compiler.runtime.caches import has_caches
from playout.compiler.runtime.primitives import (
    DICE_WORDS,
    MOST_DICE,
    context,
    expanded,
    hand_over,
    may_draw,
)
from playout.compiler.runtime.random_numbers import Dice
from playout.contract.validation import LONGEST_GAME
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.memory import heap_bytes, put_back, restore
from playout.native.primitives import copy_bytes, wrapping
from playout.native.structs import Array, Struct, address_of, ints_at, struct, view

# An event of the log is one of these words, and a value. All but the first happen at a choice.
FIRST_DRAWS = 0  # the address of the luck with which the root's step began
ANSWER = 1  # a move's code
DRAWS = 2  # the address of the luck that follows the next answer
SEED = 3  # all generators start again from this seed
REDRAW = 4  # plus a seat: `resample` is called, with an `rng` in this state
MOST_EVENTS = 4 * LONGEST_GAME
# Luck is the number of its entries, and for each a generator's number and `DICE_WORDS` words of its state.
SUPPLIED = -1  # the number of `self.rng`, whose state is the first of those words
LUCK_BYTES = 8 + 8 * (1 + DICE_WORDS) * (1 + MOST_DICE)
CHECKPOINT_BYTES = 1 << 20  # a larger heap is played to again
IDLE, RUNNING, PLAYING_OUT, PAUSED = range(4)


@struct
class Checkpoint(Struct):
    """The start of a step. Its luck follows it, and then a copy of the heap."""

    size: int  # 0 if there is none
    read: int  # the track's, then
    seed: int  # and the context's


_LUCK_OFFSET = ctypes.sizeof(Checkpoint)
_HEAP_OFFSET = _LUCK_OFFSET + LUCK_BYTES
CHECKPOINT_ROOM = _HEAP_OFFSET + CHECKPOINT_BYTES


@struct
class Track(Struct):
    state: int  # IDLE, RUNNING, PLAYING_OUT or PAUSED
    log: Array[int]  # two words for each event
    length: int  # in events
    read: int  # how many the heap has gone through
    is_behind: int  # the log has answers that have not been played
    is_spent: int  # a playout has left the log
    plays_out: int  # once the log has been read
    wishes: int  # once the log has been read, the cursor's wished moves are played while they are legal
    may_deal_first: int  # at the root, `resample` may come before the step as well as at its choice
    dealt: int  # so many events, of a new deal, come before the step
    aside_length: int  # of the log, when the heap was set aside
    has_run: int  # since then
    latest: Checkpoint
    root: Checkpoint  # in self-play, which makes the root's log longer
    root_length: int  # of the root's log
    given_length: int  # of the log that came from the interpreter
    # The log of the position at which each game of self-play begins.
    start_log: int
    start_length: int
    is_from_start: int  # the given log is that one


@expanded
def current_cursor() -> CompiledCursor:
    return view(CompiledCursor, context().cursor)


@expanded
def current() -> Track:
    return view(Track, current_cursor().track)


@expanded
@wrapping
def note(kind: int, value: int) -> None:
    track = current()
    if track.length == MOST_EVENTS:
        hand_over()
    track.log[2 * track.length], track.log[2 * track.length + 1] = kind, value
    track.length += 1


@wrapping
def set_luck(address: int) -> None:
    own = context()
    for number in range(ints_at(address)[0]):
        entry = address + 8 + 8 * (1 + DICE_WORDS) * number
        if ints_at(entry)[0] == SUPPLIED:
            own.luck.state = ints_at(entry)[1]
        elif may_draw():
            dice = own.dice + 8 * DICE_WORDS * ints_at(entry)[0]
            copy_bytes(dice, entry + 8, 8 * DICE_WORDS)
            view(Dice, dice).epoch = own.epoch


@expanded
@wrapping
def _save_luck(address: int) -> None:
    own, words = context(), ints_at(address)
    words[0], words[1], words[2] = 1, SUPPLIED, own.luck.state
    for number in range(MOST_DICE if may_draw() else 0):
        dice, entry = own.dice + 8 * DICE_WORDS * number, address + 8 + 8 * (1 + DICE_WORDS) * words[0]
        if view(Dice, dice).epoch == own.epoch:  # or else it has yet to start from the seed
            ints_at(entry)[0] = number
            copy_bytes(entry + 8, dice, 8 * DICE_WORDS)
            words[0] += 1


@wrapping
def save_checkpoint(game: Any) -> None:
    own, track = context(), current()
    saved, size = track.latest, heap_bytes(game)
    if size <= CHECKPOINT_BYTES and not (has_caches() or own.is_compacted):
        saved.size, saved.read, saved.seed = size, track.read, own.seed
        _save_luck(address_of(saved) + _LUCK_OFFSET)
        copy_bytes(address_of(saved) + _HEAP_OFFSET, own.heap, size)


@wrapping
def rewind(game: Any) -> None:
    """Go back to the latest start of a step that has been kept."""
    own, track = context(), current()
    saved = track.latest if track.latest.size else track.root
    if saved.size:
        put_back(game, address_of(saved) + _HEAP_OFFSET, saved.size)
        track.read, own.is_compacted = saved.read, False
        own.seed, own.epoch = saved.seed, own.epoch + 1
        set_luck(address_of(saved) + _LUCK_OFFSET)
    else:
        restore(game, current_cursor())
        track.read = 0
        if track.length and track.log[0] == FIRST_DRAWS:
            track.read = 1
            set_luck(track.log[1])


@expanded
def back_to_root() -> None:
    track = current()
    track.length, track.latest.size, track.is_behind, track.is_spent = track.root_length, 0, True, False
    track.state, track.plays_out, track.wishes, track.dealt = IDLE, False, False, 0


@expanded
def set_aside() -> None:
    """The heap is being kept for a while; see `views.py`."""
    current().aside_length, current().has_run = current().length, False


@expanded
def take_back() -> bool:
    """False if a step has run since `set_aside`, so that the heap alone no longer leads back."""
    current().length = current().aside_length
    return not current().has_run


@expanded
def make_root() -> bool:
    """Self-play goes on from this position."""
    track = current()
    if track.latest.size:
        track.root, track.latest = track.latest, track.root
    track.root_length, track.latest.size, context().root_has_moved = track.length, 0, True
    return True


@expanded
@wrapping
def back_to_start() -> None:
    track = current()
    copy_bytes(address_of(track.log), track.start_log, 16 * track.start_length)
    track.root_length = track.given_length = track.start_length
    track.root.size, track.is_from_start = 0, True
