"""Monte Carlo CFR with external sampling, which keeps the information sets and not the tree.

A traversal tries all the moves of one seat, the learner, and draws those of chance and of the other seat.
Later traversals weigh more, in proportion to their number.
"""

from playout.contract.cursor import OVER
from playout.engine.regret.discounted import share_out
from playout.engine.regret.form import side_of
from playout.engine.regret.walk import (
    BY_CHANCE,
    Frame,
    Status,
    Walk,
    describe_next,
    enter,
    frame_at,
    note_scores,
)
from playout.native.rng import draw_bits, draw_fraction, share_at
from playout.native.structs import address_of, floats_at


def sample_histories(walk: Walk, count: int) -> int:
    """Go on for so many histories. Returns a `Status`."""
    last, cursor = walk.histories + count, walk.cursor
    while walk.histories < last:
        frame, learner = frame_at(walk, walk.depth), walk.rounds & 1
        if frame.next == frame.end:
            _leave(walk, frame, learner)
            continue
        if not describe_next(walk, frame):
            return Status.FAILED
        if cursor.player == OVER:
            note_scores(walk)
            walk.values[frame.options + frame.next] = cursor.scores[learner]
            frame.next += 1
        elif status := enter(walk, frame):
            return status
        else:
            _choose_moves(walk, frame_at(walk, walk.depth), learner)
        walk.histories += 1
    return Status.GOING


def _choose_moves(walk: Walk, frame: Frame, learner: int) -> None:
    if frame.seat != BY_CHANCE:
        side, start = side_of(walk.form, frame.seat), walk.sequences[frame.options]
        for option in range(frame.options, frame.options + frame.count):
            start = min(start, walk.sequences[option])
        share_out(side.regrets, start, start + frame.count, side.policy)
        for option in range(frame.options, frame.options + frame.count):
            walk.shares[option] = side.policy[walk.sequences[option]]
            if frame.seat != learner:
                side.totals[walk.sequences[option]] += walk.rounds * walk.shares[option]
    if frame.seat != learner:
        _draw_move(walk, frame)


def _draw_move(walk: Walk, frame: Frame) -> None:
    shares = floats_at(address_of(walk.shares) + 8 * frame.options)
    frame.next = share_at(draw_fraction(walk.cursor.rng), shares, frame.count, 1)
    frame.end = frame.next + 1


def _leave(walk: Walk, frame: Frame, learner: int) -> None:
    """Pass the frame's value up, or after the first frame begin the next traversal."""
    if not walk.depth:
        walk.rounds += 1
        walk.cursor.luck_seed = draw_bits(walk.cursor.rng)
        _draw_move(walk, frame)
        return
    value = walk.values[frame.options + frame.end - 1]
    if frame.seat == learner:
        regrets, value = side_of(walk.form, learner).regrets, 0.0
        for option in range(frame.options, frame.options + frame.count):
            value += walk.shares[option] * walk.values[option]
        for option in range(frame.options, frame.options + frame.count):
            regrets[walk.sequences[option]] += walk.rounds * (walk.values[option] - value)
    walk.depth -= 1
    parent = frame_at(walk, walk.depth)
    walk.values[parent.options + parent.next - 1] = value
