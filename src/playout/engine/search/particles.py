"""Updating a belief: finding the possible positions (particles) that explain what was seen after a move.

The trail's `luck_seed` decides which particle the game starts from, and all later luck. So a seed is enough
to name a particle of the next belief.
"""

from playout.contract.cursor import OVER, Call, Fault, add_to_trail, call_game, mover_of
from playout.contract.validation import Turn
from playout.engine.search.path import describe, start_from
from playout.engine.tree.state import Worker
from playout.native.rng import draw_fraction
from playout.native.structs import Array, Struct, struct

_RANDOM_MASK = (1 << 40) - 1  # of a seed's random part, which times the count of parents must fit in a word


@struct
class Sieve(Struct):
    """One move and observation to explain, and the particles that have been found to explain them."""

    codes: Array[int]  # of the move, or of the parts of a joint move from the searcher's seat on
    movers: Array[int]  # who made each part; `sift` fills it in
    parts: int  # the length of `codes`
    observation: int  # its code, or 0 to accept any
    parents: int  # the old belief's particles. They are tried in turn, which is less noisy than drawing them
    attempts: int  # made so far
    wanted: int
    count: int  # particles found so far, of `wanted`
    seeds: Array[int]
    next_movers: Array[int]  # who moves in each new particle


def sift(worker: Worker, sieve: Sieve, attempts: int) -> None:
    """Go on for so many attempts, or until there are enough particles or a fault."""
    cursor, last = worker.cursor, sieve.attempts + attempts
    cursor.fault = Fault.NONE
    while sieve.attempts < last and sieve.count < sieve.wanted and not cursor.fault:
        start_from(worker, 0, 0)
        # The game starts from particle `luck_seed % parents`. The rest of the seed stays random.
        random_part, parent = (cursor.luck_seed >> 24) & _RANDOM_MASK, sieve.attempts % sieve.parents
        cursor.luck_seed = random_part * sieve.parents + parent
        sieve.attempts += 1
        if _explains(worker, sieve):
            sieve.seeds[sieve.count] = cursor.luck_seed
            sieve.next_movers[sieve.count] = OVER if cursor.player == OVER else mover_of(cursor)
            sieve.count += 1
            if cursor.functions[Call.KEEP]:
                call_game(cursor, Call.KEEP)


def _explains(worker: Worker, sieve: Sieve) -> bool:
    cursor = worker.cursor
    for part in range(sieve.parts):
        if not (describe(worker) and _allows(worker, sieve.codes[part])):
            return False
        sieve.movers[part] = mover_of(cursor)
        add_to_trail(cursor, sieve.codes[part], sieve.movers[part])
    # A finished game is asked for no observation during a search, so it need not have one there.
    cursor.observes_end = True
    described = describe(worker)
    cursor.observes_end = False
    return described and sieve.observation in (0, cursor.observations[cursor.seat])


def _allows(worker: Worker, code: int) -> bool:
    cursor = worker.cursor
    if cursor.player == OVER or cursor.turn == Turn.SAMPLED:
        return cursor.player != OVER
    for place in range(cursor.count):
        if cursor.moves[place] == code:
            # A declared outcome is evidence too: it is the more likely where its probability is higher.
            return cursor.turn != Turn.CHANCE or draw_fraction(cursor.rng) < cursor.probabilities[place]
    return False
