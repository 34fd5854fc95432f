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
class Practice(Struct):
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


def run(practice: Practice, moves: int) -> None:
    """Play and learn for so many moves, or until there is a fault."""
    cursor = practice.cursor
    cursor.fault = Fault.NONE
    for _ in range(moves):
        if not _move(practice):
            blame_rules(cursor)
            return


def _begin_trail(cursor: Cursor) -> None:
    begin_trail(cursor)
    cursor.luck_seed = draw_bits(cursor.rng)


def _move(practice: Practice) -> bool:
    cursor = practice.cursor
    _begin_trail(cursor)
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player == OVER or practice.plies == _LONGEST_GAME:
        return _end_game(practice)
    sample, mover = _new_sample(practice), mover_of(cursor)
    if cursor.turn == Turn.CHANCE:
        code = cursor.moves[share_at(draw_fraction(cursor.rng), cursor.probabilities, cursor.count, 1)]
    elif (place := _choose(practice, sample, mover)) >= 0:
        code = practice.codes[place]
    else:
        return False
    practice.made, practice.pending, practice.plies = (
        practice.made + 1,
        practice.pending + 1,
        practice.plies + 1,
    )
    if practice.pending >= STRETCH and not mover >> TURN_SHIFT or practice.pending == 2 * STRETCH:  # noqa: RUF021
        _learn_stretch(practice, floats_at(address_of(practice.expected) + _last_offset(practice)))
    _begin_trail(cursor)
    add_to_trail(cursor, code, mover)
    return call_game(cursor, Call.MOVE_ROOT)


def _last_offset(practice: Practice) -> int:
    return 8 * (practice.pending - 1) * practice.cursor.players


def _sample(practice: Practice, number: int) -> Sample:
    return view(Sample, practice.samples + number % practice.room * SAMPLE_BYTES)


def _new_sample(practice: Practice) -> Sample:
    numbers, sample, players = practice.numbers, _sample(practice, practice.made), practice.cursor.players
    look_up(numbers, True)
    sample.side, sample.moves = numbers.inputs.mover, 0
    sample.count = numbers.count if numbers.count < practice.most_rows else practice.most_rows
    copy_bytes(address_of(sample.rows), address_of(numbers.rows), 8 * sample.count)
    if sample.side == players:
        write_values(numbers, sample.targets)
    for seat in range(players):
        at = practice.pending * players + seat
        practice.gains[at], practice.expected[at] = numbers.inputs.gains[seat], sample.targets[seat]
        practice.falls += practice.pending > 0 and practice.gains[at] < practice.gains[at - players]
    return sample


def _choose(practice: Practice, sample: Sample, mover: int) -> int:
    """Value every move, and give the place of the one to play; -1 after a fault."""
    cursor, shares, count = practice.cursor, practice.shares, practice.cursor.count
    players, player, best, mean = cursor.players, cursor.player, 0, 0.0
    copy_bytes(address_of(practice.codes), address_of(cursor.moves), 8 * count)
    sample.moves = count if 1 < count <= practice.most_moves else 0
    for place in range(sample.moves):
        sample.move_rows[place] = move_row(practice.numbers, practice.codes[place], True)
    for place in range(count):
        if not _value_move(practice, place, mover):
            return -1
        shares[place] = practice.options[place * players + player]
        best, mean = place if shares[place] > shares[best] else best, mean + shares[place] / count
    if count > 1:
        practice.lead += (_LEAD_RATE if practice.lead else 1.0) * (shares[best] - mean - practice.lead)
    softmax(shares, count, _SHARPNESS / practice.lead if practice.lead > 1e-100 else 0.0)
    copy_bytes(address_of(sample.shares), address_of(shares), 8 * sample.moves)
    # The best of several noisy values is biased upwards, so the best move is valued again.
    if practice.draws and not _value_move(practice, best, mover):
        return -1
    played = _explore(practice, count, best)
    for seat in range(players):
        sample.targets[seat] = practice.options[best * players + seat]
        practice.expected[practice.pending * players + seat] = practice.options[played * players + seat]
    return played


def _value_move(practice: Practice, place: int, mover: int) -> bool:
    cursor, draws = practice.cursor, practice.draws or 1
    values = floats_at(address_of(practice.options) + 8 * place * cursor.players)
    for draw in range(draws):
        _begin_trail(cursor)
        add_to_trail(cursor, practice.codes[place], mover)
        if not call_game(cursor, Call.PLAY_OUT):
            return False
        if cursor.player != OVER:
            write_values(practice.numbers, cursor.scores)
        for seat in range(cursor.players):
            if not -1e300 < cursor.scores[seat] < 1e300:
                return False
            values[seat] = (values[seat] if draw else 0.0) + cursor.scores[seat] / draws
    return True


def _explore(practice: Practice, count: int, best: int) -> int:
    rng = practice.cursor.rng
    point = draw_fraction(rng) - practice.random_share
    if point < 0 or practice.plies < practice.random_plies:
        return draw_below(rng, count)
    return share_at(draw_fraction(rng), practice.shares, count, 1) if point < practice.varied_share else best


def _end_game(practice: Practice) -> bool:
    cursor = practice.cursor
    for seat in range(cursor.players if cursor.player == OVER else 0):
        score = cursor.scores[seat]
        if not -1e300 < score < 1e300:
            return False
        last = (practice.pending - 1) * cursor.players + seat
        practice.falls += practice.pending > 0 and score < practice.gains[last]
        practice.lowest = score if score < practice.lowest else practice.lowest
        practice.highest = score if score > practice.highest else practice.highest
    if cursor.player == OVER:
        _learn_stretch(practice, cursor.scores)
    practice.games, practice.finished_plies = practice.games + 1, practice.finished_plies + practice.plies
    practice.made -= practice.pending
    practice.pending, practice.plies, practice.random_plies = 0, 0, draw_below(cursor.rng, practice.opening)
    return call_game(cursor, Call.RESET_ROOT)


def _learn_stretch(practice: Practice, outcome: Array[float]) -> None:
    """Give the pending samples their targets, from the last one back, and learn from random ones."""
    players, first = practice.cursor.players, practice.made - practice.pending
    for seat in range(players):
        later = outcome[seat]
        for at in range(practice.pending - 1, -1, -1):
            sample = _sample(practice, first + at)
            trace = 1.0 if sample.side == players else practice.trace
            later = sample.targets[seat] + trace * (later - practice.expected[at * players + seat])
            later = later if later > practice.numbers.network.lowest else practice.numbers.network.lowest
            later = later if later < practice.numbers.network.highest else practice.numbers.network.highest
            target = sample.targets[seat] = later - practice.gains[at * players + seat]
            practice.total, practice.squares = practice.total + target, practice.squares + target * target
    practice.targets += players * practice.pending
    kept = practice.made if practice.made < practice.room else practice.room
    for _ in range(int(practice.pending * practice.replays + draw_fraction(practice.cursor.rng))):
        learn(practice.numbers, _sample(practice, draw_below(practice.cursor.rng, kept)), practice.rates)
    practice.pending = 0
