"""What a compiled game keeps between two calls. Its record begins with the engine's `Cursor`."""

import ctypes
import functools

from playout.compiler.runtime.primitives import DICE_WORDS, MOST_DICE
from playout.compiler.runtime.thread_state import Context
from playout.contract.cursor import Cursor, floorplan
from playout.contract.solutions import MOST_SOLUTIONS
from playout.contract.traits import MOST_PLAYERS
from playout.contract.validation import MOST_MOVES
from playout.native.rng import RngState
from playout.native.structs import Array, struct
from playout.native.workspace import Floorplan

SHELF_BYTES = 16 << 20


@struct
class CompiledCursor(Cursor):
    root: int  # the address of the packed root position
    root_bytes: int
    luck: RngState  # for `resample` and `self.rng`. Apart from `rng`, so that a trail can be played again
    keeps_luck: int  # a trail is being played again, so `luck_seed` is not to be drawn anew
    redeals: int  # a trail begins with `resample` for every seat in turn
    choices: Array[int]  # by seat, the parts of a joint move
    chosen: int  # how many seats have chosen theirs
    trusted: int  # how many moves of `random_move` may pass before the next is verified
    feature_count: int  # the length of an evaluator's row

    # The `Objective`, and the trail's `Tally`. A line is worth `offsets[seat] + weight * score(seat)`.
    discount: float
    horizon: int
    decisions: int  # the moves so far that chance did not make
    has_moved: int  # the position is no longer the root
    weight: float  # what the discounts so far leave of a score
    offsets: Array[float]  # by seat, what the rewards so far add to that

    # Enough to play the latest playout again; see `replays.py`.
    playout_length: int  # the trail's length when the playout began, or -1
    playout_rng: int  # the state of `rng` then

    # The best solutions; see `shelf.py`.
    shelf: Array[int]  # the addresses of `shelved` entries, the best first
    shelved: int
    shelf_memory: int  # where they lie
    shelf_used: int  # bytes

    # The position last described; see `parents.py`.
    saved: int  # the address of a copy of the heap
    saved_room: int  # bytes
    saved_bytes: int  # 0 if it has not been saved
    saved_length: int  # of the trail there
    saved_moves: int  # the address on that heap of a list of its moves, or 0
    saved_codes: Array[int]  # theirs, `saved_count` of them
    saved_count: int

    # A position that waits in `saved` while a view is taken; see `views.py`.
    aside_bytes: int  # 0 if it could not be kept
    aside_top: int  # the heap's `top` then
    aside_luck: int  # the state of `luck`
    aside_chosen: int  # and `chosen`

    # A belief; see `past.py`.
    past: Array[int]  # a code and a mover for each of `past_length` moves
    past_length: int
    particles: int  # the address of `past_length` seeds for each of `particle_count` particles
    particle_count: int

    track: int  # the address of a script's `Track`
    context: int  # the address of the thread's `Context`
    dice: int  # and of its generators' states


@functools.cache
def floorplan_of(draws: bool, has_solutions: bool) -> Floorplan[CompiledCursor]:
    """Only a game that draws random numbers pays for clearing its generators."""
    zeroed = {"luck": 8, "choices": 8 * MOST_PLAYERS, "offsets": 8 * MOST_PLAYERS}
    zeroed |= {"context": ctypes.sizeof(Context), "dice": 8 * DICE_WORDS * MOST_DICE * draws}
    shelf = {"shelf": 8 * MOST_SOLUTIONS, "shelf_memory": SHELF_BYTES} if has_solutions else {}
    return floorplan(CompiledCursor, zeroed, {"saved_codes": 8 * MOST_MOVES}, shelf)
