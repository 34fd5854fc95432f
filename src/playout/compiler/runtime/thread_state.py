"""The record that a game's machine code shares with the cursor that runs it."""

from playout.native.rng import RngState
from playout.native.structs import Struct, struct


@struct
class Context(Struct):
    """One thread's state. `ir/code.py` knows the first fields by position."""

    top: int  # the heap's next free byte
    end: int  # of the heap
    site: int  # why the code has failed: an index into the program's sites
    raised: int  # the address of the exception on its way to a handler, or 0
    stack_floor: int  # the lowest address that the stack may reach
    constants_size: int  # in bytes, so that a write to a constant can be caught
    callback: int  # the address of the function through which the code calls the interpreter
    request: int  # for the callback: a library's call, from 0. Below 0, work on the heap or a failed call
    arguments: int  # the address of the request's arguments
    answer: int  # the address for its result
    cursor: int  # the address of the thread's `Cursor`
    # The cursor as the engine's call found it, so that the interpreter can begin the call again.
    first_length: int
    first_rng: int
    first_played: int
    is_handed_over: int  # the interpreter has taken over the current line of play
    alarm: int  # the address of a flag. While it is set, the interpreter runs every simulation
    known: int  # the address of the table of move codes that the interpreter can turn back into moves
    crowded: int  # past this address, the heap is compacted
    root_has_moved: int  # compiled code has changed the root, so Python's copy of it is out of date
    heap: int  # where the position lies
    base: int  # the first byte after it, and after what caches keep
    is_compacted: int  # the objects no longer lie where they do in the root
    fixtures: int  # where the parts of the position that never change lie, for all threads
    fixtures_size: int  # in bytes
    seed: int  # of `random` and NumPy's generators
    epoch: int  # goes up with each new seed, which tells each generator to start again
    dice: int  # the address of the generators' states
    luck: RngState  # what a game's `self.rng` draws from
    root_room: int  # a heap of up to this many bytes can become the root without being compacted
    start: int  # the address of a copy of the position at which each game of self-play begins
    start_bytes: int
    asking: int  # what the playout is `Asking` the game
    kept: int  # the address of a result of `is_over`'s that `moves` can use, or 0
    # For a program with caches; see `caches.py`.
    cache_shift: int  # from the address of a constant to that of this thread's copy
    cache_start: int  # the first byte after the position's image. From here to `base`, the heap is kept
    cache_earlier: int  # the end of what earlier simulations have kept
    is_cache_changed: int  # by this simulation
    is_cache_stale: int  # the next simulation must begin with empty caches
    simulations: int  # that this thread has begun
    # The latest pause; see `pausing.py`.
    paused_with: int  # the address of its values
    wants_digest: int  # each call that is left is to add its live variables to `pause_digest`
    pause_digest: int
    is_digest_partial: int  # equal digests may then stand for different calls
