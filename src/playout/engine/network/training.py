"""Self-play that looks one move ahead, and learns by temporal differences.

A position's target is its best move's value, plus a fading share of how much better than expected the game
went on from the move that was played. So an exploring move does not spoil the targets before it.
"""

import ctypes

from playout.contract.cursor import (
    OVER,
    TURN_SHIFT,
    Call,
    Cursor,
    Fault,
    add_to_trail,
    begin_trail,
    blame_rules,
    call_game,
    mover_of,
)
from playout.contract.validation import Turn
from playout.engine.network.layers import Pass, Rates, Sample, learn, look_up, move_row, softmax, write_values
from playout.native.primitives import copy_bytes
from playout.native.rng import draw_below, draw_bits, draw_fraction, share_at
from playout.native.structs import Array, Struct, address_of, floats_at, struct, view

STRETCH = 256  # moves of a long game that are learned from at once
_LONGEST_GAME = 50_000  # moves, after which a game is given up
_SHARPNESS = 4.0  # of the priors' targets, in units of the usual lead of the best move over the mean
_LEAD_RATE = 0.001  # the weight of one position in the running mean `lead`


@struct
class LearnerState(Struct):
    """One thread's self-play. Its samples form a ring, and the latest `pending` have no targets yet."""

    cursor: Cursor
    numbers: Pass
    rates: Rates
    samples: int  # address
    room: int  # the ring's size
    made: int  # samples so far
    pending: int
    most_rows: int  # that a sample can hold
    most_moves: int
    options: Array[float]  # each move's values by seat
    shares: Array[float]
    codes: Array[int]
    expected: Array[float]  # by pending sample and seat: the value of the move played
    gains: Array[float]  # likewise: the score so far
    trace: float  # the lambda of TD(lambda)
    random_share: float  # the share of moves that are drawn uniformly
    varied_share: float  # the share that are drawn by their values
    opening: int  # a game starts with fewer uniform moves than this
    draws: int  # how often a stochastic move is played to value it; 0 in other games
    replays: float  # steps of learning for each sample
    lead: float  # how far the best move's value usually lies above the mean
    plies: int  # of the game under way
    random_plies: int  # how many of them are uniform
    games: int  # finished so far. From here on, the fields are statistics for Python
    finished_plies: int
    falls: int  # how often a running score has gone down
    total: float  # of the targets, and of their squares
    squares: float
    targets: int
    lowest: float  # of the final scores
    highest: float


SAMPLE_BYTES = ctypes.sizeof(Sample)


def run(learner: LearnerState, moves: int) -> None:
    """Play and learn for so many moves, or until there is a fault."""
    cursor = learner.cursor
    cursor.fault = Fault.NONE
    for _ in range(moves):
        if not _move(learner):
            blame_rules(cursor)
            return


def _begin_trail(cursor: Cursor) -> None:
    begin_trail(cursor)
    cursor.luck_seed = draw_bits(cursor.rng)


def _move(learner: LearnerState) -> bool:
    cursor = learner.cursor
    _begin_trail(cursor)
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player == OVER or learner.plies == _LONGEST_GAME:
        return _end_game(learner)
    sample, mover = _new_sample(learner), mover_of(cursor)
    if cursor.turn == Turn.CHANCE:
        code = cursor.moves[share_at(draw_fraction(cursor.rng), cursor.probabilities, cursor.count, 1)]
    elif (place := _choose(learner, sample, mover)) >= 0:
        code = learner.codes[place]
    else:
        return False
    learner.made, learner.pending, learner.plies = (
        learner.made + 1,
        learner.pending + 1,
        learner.plies + 1,
    )
    if learner.pending >= STRETCH and not mover >> TURN_SHIFT or learner.pending == 2 * STRETCH:  # noqa: RUF021
        _learn_stretch(learner, floats_at(address_of(learner.expected) + _last_offset(learner)))
    _begin_trail(cursor)
    add_to_trail(cursor, code, mover)
    return call_game(cursor, Call.MOVE_ROOT)


def _last_offset(learner: LearnerState) -> int:
    return 8 * (learner.pending - 1) * learner.cursor.players


def _sample(learner: LearnerState, number: int) -> Sample:
    return view(Sample, learner.samples + number % learner.room * SAMPLE_BYTES)


def _new_sample(learner: LearnerState) -> Sample:
    numbers, sample, players = learner.numbers, _sample(learner, learner.made), learner.cursor.players
    look_up(numbers, True)
    sample.side, sample.moves = numbers.inputs.mover, 0
    sample.count = numbers.count if numbers.count < learner.most_rows else learner.most_rows
    copy_bytes(address_of(sample.rows), address_of(numbers.rows), 8 * sample.count)
    if sample.side == players:
        write_values(numbers, sample.targets)
    for seat in range(players):
        at = learner.pending * players + seat
        learner.gains[at], learner.expected[at] = numbers.inputs.gains[seat], sample.targets[seat]
        learner.falls += learner.pending > 0 and learner.gains[at] < learner.gains[at - players]
    return sample


def _choose(learner: LearnerState, sample: Sample, mover: int) -> int:
    """Value every move, and give the place of the one to play; -1 after a fault."""
    cursor, shares, count = learner.cursor, learner.shares, learner.cursor.count
    players, player, best, mean = cursor.players, cursor.player, 0, 0.0
    copy_bytes(address_of(learner.codes), address_of(cursor.moves), 8 * count)
    sample.moves = count if 1 < count <= learner.most_moves else 0
    for place in range(sample.moves):
        sample.move_rows[place] = move_row(learner.numbers, learner.codes[place], True)
    for place in range(count):
        if not _value_move(learner, place, mover):
            return -1
        shares[place] = learner.options[place * players + player]
        best, mean = place if shares[place] > shares[best] else best, mean + shares[place] / count
    if count > 1:
        learner.lead += (_LEAD_RATE if learner.lead else 1.0) * (shares[best] - mean - learner.lead)
    softmax(shares, count, _SHARPNESS / learner.lead if learner.lead > 1e-100 else 0.0)
    copy_bytes(address_of(sample.shares), address_of(shares), 8 * sample.moves)
    # The best of several noisy values is biased upwards, so the best move is valued again.
    if learner.draws and not _value_move(learner, best, mover):
        return -1
    played = _explore(learner, count, best)
    for seat in range(players):
        sample.targets[seat] = learner.options[best * players + seat]
        learner.expected[learner.pending * players + seat] = learner.options[played * players + seat]
    return played


def _value_move(learner: LearnerState, place: int, mover: int) -> bool:
    cursor, draws = learner.cursor, learner.draws or 1
    values = floats_at(address_of(learner.options) + 8 * place * cursor.players)
    for draw in range(draws):
        _begin_trail(cursor)
        add_to_trail(cursor, learner.codes[place], mover)
        if not call_game(cursor, Call.PLAY_OUT):
            return False
        if cursor.player != OVER:
            write_values(learner.numbers, cursor.scores)
        for seat in range(cursor.players):
            if not -1e300 < cursor.scores[seat] < 1e300:
                return False
            values[seat] = (values[seat] if draw else 0.0) + cursor.scores[seat] / draws
    return True


def _explore(learner: LearnerState, count: int, best: int) -> int:
    rng = learner.cursor.rng
    point = draw_fraction(rng) - learner.random_share
    if point < 0 or learner.plies < learner.random_plies:
        return draw_below(rng, count)
    return share_at(draw_fraction(rng), learner.shares, count, 1) if point < learner.varied_share else best


def _end_game(learner: LearnerState) -> bool:
    cursor = learner.cursor
    for seat in range(cursor.players if cursor.player == OVER else 0):
        score = cursor.scores[seat]
        if not -1e300 < score < 1e300:
            return False
        last = (learner.pending - 1) * cursor.players + seat
        learner.falls += learner.pending > 0 and score < learner.gains[last]
        learner.lowest = score if score < learner.lowest else learner.lowest
        learner.highest = score if score > learner.highest else learner.highest
    if cursor.player == OVER:
        _learn_stretch(learner, cursor.scores)
    learner.games, learner.finished_plies = learner.games + 1, learner.finished_plies + learner.plies
    learner.made -= learner.pending
    learner.pending, learner.plies, learner.random_plies = 0, 0, draw_below(cursor.rng, learner.opening)
    return call_game(cursor, Call.RESET_ROOT)


def _learn_stretch(learner: LearnerState, outcome: Array[float]) -> None:
    """Give the pending samples their targets, from the last one back, and learn from random ones."""
    players, first = learner.cursor.players, learner.made - learner.pending
    for seat in range(players):
        later = outcome[seat]
        for at in range(learner.pending - 1, -1, -1):
            sample = _sample(learner, first + at)
            trace = 1.0 if sample.side == players else learner.trace
            later = sample.targets[seat] + trace * (later - learner.expected[at * players + seat])
            later = later if later > learner.numbers.network.lowest else learner.numbers.network.lowest
            later = later if later < learner.numbers.network.highest else learner.numbers.network.highest
            target = sample.targets[seat] = later - learner.gains[at * players + seat]
            learner.total, learner.squares = learner.total + target, learner.squares + target * target
    learner.targets += players * learner.pending
    kept = learner.made if learner.made < learner.room else learner.room
    for _ in range(int(learner.pending * learner.replays + draw_fraction(learner.cursor.rng))):
        learn(learner.numbers, _sample(learner, draw_below(learner.cursor.rng, kept)), learner.rates)
    learner.pending = 0
