"""Lists every history of a game once, into its sequence form."""

from playout.contract.cursor import OVER
from playout.engine.regret.form import HALF_WORD, RECENT_LEAVES, Form
from playout.engine.regret.walk import (
    BY_CHANCE,
    Frame,
    Status,
    Walk,
    describe_next,
    enter,
    follow,
    frame_at,
    note_scores,
)
from playout.native.primitives import scramble
from playout.native.structs import address_of, ints_at

_SALT, _ODDS_SCALE = 0x2545F4914F6CDD1D, 2.0**60


def list_histories(walk: Walk, count: int) -> int:
    """Go on for so many histories. Returns a `Status`."""
    last = walk.histories + count
    while walk.histories < last:
        frame = frame_at(walk, walk.depth)
        if frame.next == frame.end:
            if not walk.depth:
                return Status.DONE
            walk.depth -= 1
        elif frame.seat == BY_CHANCE and walk.shares[frame.options + frame.next] == 0:
            frame.next += 1
        elif not describe_next(walk, frame):
            return Status.FAILED
        elif status := _end_game(walk, frame) if walk.cursor.player == OVER else enter(walk, frame):
            return status
        else:
            walk.histories += 1
    return Status.GOING


def _end_game(walk: Walk, frame: Frame) -> int:
    end = follow(walk, frame)
    pair, payoff = end.first_sequence << HALF_WORD | end.second_sequence, end.odds * walk.cursor.scores[0]
    if payoff != 0 and not _add_leaf(walk.form, pair, payoff):
        return Status.FULL
    note_scores(walk)
    # Weighted by its odds, each end adds to the checksum for an even deal, and subtracts for an odd one.
    score_bits = ints_at(address_of(walk.cursor.scores))[0]
    mark = int(end.odds * _ODDS_SCALE) * scramble(scramble(pair + _SALT) + score_bits)
    walk.difference += -mark if walk.cursor.trail[0] & 1 else mark
    frame.next += 1
    return Status.GOING


def _add_leaf(form: Form, pair: int, payoff: float) -> bool:
    """Games that differ only in luck that nobody acts on share a leaf, if they come close enough together."""
    slot = scramble(pair + _SALT) & (RECENT_LEAVES - 1)
    leaf = form.recent[slot]
    if leaf < form.leaves and form.pairs[leaf] == pair:
        form.payoffs[leaf] += payoff
        return True
    if form.leaves == form.leaf_room:
        return False
    form.recent[slot], form.pairs[form.leaves], form.payoffs[form.leaves] = form.leaves, pair, payoff
    form.leaves += 1
    return True
