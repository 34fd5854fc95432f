"""A compiled game's belief about hidden information, as particles.

Compiled code has one packed root, and its heap cannot be moved. So a particle is stored as seeds: with them,
the moves played so far lead from that root to its position. Each simulation plays those moves again.
A game whose deals are rebuilt has no luck but its outcomes, so there the moves' codes stand in for the seeds.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from playout.contract import turns, validation
from playout.contract.cursor import TURN_SHIFT, Rules
from playout.contract.rebuilding import belief_of, line_of
from playout.contract.validation import Turn
from playout.cursors.compiled.cursor import CompiledCursor

_MOST_SEEDS, _FEWEST_PARTICLES = 1 << 22, 1000


class Past(NamedTuple):
    moves: Any  # an array of (code, mover) rows; a joint move has one for each seat
    seeds: Any  # an array with a row for each particle, and a column for each row of `moves`

    def attach(self, cursor: CompiledCursor) -> None:
        cursor.past, cursor.particles = self.moves.ctypes.data, self.seeds.ctypes.data
        cursor.particle_count, cursor.past_length = self.seeds.shape


def rebuilt(rules: Rules) -> Past | None:
    """The lines that may have led to the root of a game with `seen_as`, from its first position."""
    import numpy as np

    belief = belief_of(rules.root, rules.traits, rules.objective.seat)
    lines = np.array([[*_coded_line(rules, state)] for state in belief.states], np.int64)
    return Past(lines[0].copy(), lines[belief.spread(), :, 0].copy()) if lines.size else None


def _coded_line(rules: Rules, end: Any) -> Iterator[tuple[int, int]]:
    for state, move in line_of(end, rules.traits):
        turn = validation.turn_of(state, rules.traits)
        for seat, part in enumerate(move) if turn == Turn.SIMULTANEOUS else [(max(state.player, 0), move)]:
            legal = turns.options(state, turn, seat)
            yield rules.codes_of(legal)[turns.place_among(legal, part) or 0], seat | turn << TURN_SHIFT


def extended(past: Past | None, codes: Sequence[int], movers: Sequence[int], seeds: Sequence[int]) -> Past:
    """The belief after more moves. A new seed, modulo the number of old particles, picks its parent."""
    import numpy as np

    length = len(codes) + (len(past.moves) if past else 0)
    own = np.array(seeds[: max(_MOST_SEEDS // length, _FEWEST_PARTICLES)], np.int64)
    moves = np.array([*zip(codes, movers, strict=True)], np.int64)
    columns = np.repeat(own[:, None], len(codes), 1)
    if past is None:
        return Past(moves, columns)
    return Past(np.vstack([past.moves, moves]), np.hstack([past.seeds[own % len(past.seeds)], columns]))
