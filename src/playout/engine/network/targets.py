"""Self-play that looks one move ahead, and gives its positions targets by temporal differences.

A position's target is its best move's value, plus a fading share of how much better than expected the game
went on from the move that was played. So an exploring move does not spoil the targets before it.
"""

from playout.contract.cursor import (
    OVER,
    TURN_SHIFT,
    Call,
    Cursor,
    add_to_trail,
    begin_trail,
    branch_off,
    call_game,
    mover_of,
)
from playout.contract.validation import Turn
from playout.engine.network.layers import softmax, write_values
from playout.engine.network.layout import Pass
from playout.engine.network.samples import (
    WHOLE_SHARE,
    Ring,
    Sample,
    moves_of,
    pack,
    rows_of,
    sample_at,
    shares_of,
    targets_of,
)
from playout.engine.network.sums import list_rows, move_row
from playout.native.primitives import copy_bytes
from playout.native.rng import RngState, draw_below, draw_bits, draw_fraction, share_at
from playout.native.structs import Array, Struct, address_of, floats_at, struct, view

STRETCH = 256  # moves of a long game that get their targets at once
LONGEST_SELF_PLAY = 50_000  # moves, after which a game is given up
_SHARPNESS = 4.0  # of the priors' targets, in units of the usual lead of the best move over the mean
_LEAD_RATE = 0.001  # the weight of one position in the running mean `lead`


@struct
class StartRecord(Struct):
    """A position from which games begin."""

    cursor: Cursor
    solution: Array[int]  # the codes of a good line from there, which a plain search has found
    solution_length: int


@struct
class Habits(Struct):
    """How all threads play."""

    trace: float  # the lambda of TD(lambda)
    random_share: float  # the share of moves that are drawn uniformly
    varied_share: float  # the share that are drawn by their values
    opening: int  # a game starts with fewer uniform moves than this
    led_share: float  # of the games. They start with a part of the start's solution instead
    draws: int  # how often a stochastic move is played to value it; 0 in other games
    prior_share: float  # of the samples, which teach the priors too


@struct
class Player(Struct):
    """One thread's self-play."""

    habits: Habits
    numbers: Pass
    ring: Ring
    rng: RngState
    starts: Array[int]  # addresses
    start_count: int
    start: StartRecord  # of the game under way
    options: Array[float]  # each move's values by seat
    shares: Array[float]
    codes: Array[int]
    expected: Array[float]  # by pending sample and seat: the value of the move played
    gains: Array[float]  # likewise: the score so far
    lead: float  # how far the best move's value usually lies above the mean
    line: Array[int]  # the codes of the game under way, so that a fault can be traced from its start
    movers: Array[int]
    plies: int  # their number
    random_plies: int  # how many of them are uniform
    led_plies: int  # or follow the solution
    games: int  # finished so far. From here on, the fields are statistics for Python
    finished_plies: int
    falls: int  # how often a running score has gone down
    total: float  # of the targets, and of their squares
    squares: float
    targets: int
    lowest: float  # of the final scores
    highest: float


def play_move(own: Player) -> bool:
    """Make one move, or begin the next game. False after a fault."""
    cursor, ring = own.start.cursor, own.ring
    _begin_trail(cursor)
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player == OVER or own.plies == LONGEST_SELF_PLAY:
        return _end_game(own)
    sample, mover = _new_sample(own), mover_of(cursor)
    if cursor.turn == Turn.CHANCE:
        code = cursor.moves[share_at(draw_fraction(own.rng), cursor.probabilities, cursor.count, 1)]
    elif (place := _choose(own, sample, mover)) >= 0:
        code = own.codes[place]
    else:
        return False
    own.line[own.plies], own.movers[own.plies] = code, mover
    ring.made, ring.pending = ring.made + 1, ring.pending + 1
    if (ring.pending >= STRETCH and not mover >> TURN_SHIFT) or ring.pending == 2 * STRETCH:
        _give_targets(own, floats_at(address_of(own.expected) + 8 * (ring.pending - 1) * ring.players))
    _begin_trail(cursor)
    add_to_trail(cursor, code, mover)
    if not call_game(cursor, Call.MOVE_ROOT):
        return False
    own.plies += 1
    return True


def _begin_trail(cursor: Cursor) -> None:
    begin_trail(cursor)
    cursor.luck_seed = draw_bits(cursor.rng)


def begin_sample(numbers: Pass, ring: Ring) -> Sample:
    """The ring's next one, with the rows of the position that the game has just reported."""
    sample, count = sample_at(ring, ring.made), list_rows(numbers)
    sample.side, sample.moves = numbers.inputs.mover, 0
    sample.count = count if count < ring.most_rows else ring.most_rows
    pack(rows_of(ring, sample), numbers.rows, sample.count)
    return sample


def _new_sample(own: Player) -> Sample:
    numbers, ring, players = own.numbers, own.ring, own.ring.players
    sample = begin_sample(numbers, ring)
    if sample.side == players:
        write_values(numbers, targets_of(sample))
    for seat in range(players):
        at = ring.pending * players + seat
        own.gains[at], own.expected[at] = numbers.inputs.gains[seat], targets_of(sample)[seat]
        own.falls += ring.pending > 0 and own.gains[at] < own.gains[at - players]
    return sample


def _choose(own: Player, sample: Sample, mover: int) -> int:
    """Value every move, and give the place of the one to play; -1 after a fault."""
    cursor, ring, shares = own.start.cursor, own.ring, own.shares
    count, players, player, best, mean = cursor.count, cursor.players, cursor.player, 0, 0.0
    copy_bytes(address_of(own.codes), address_of(cursor.moves), 8 * count)
    if 1 < count <= ring.most_moves and draw_fraction(own.rng) < own.habits.prior_share:
        sample.moves = count
        for place in range(count):
            own.numbers.rows[place] = move_row(own.numbers, own.codes[place], True)
        pack(moves_of(ring, sample), own.numbers.rows, count)
    for place in range(count):
        if not _value_move(own, place, mover):
            return -1
        shares[place] = own.options[place * players + player]
        best, mean = place if shares[place] > shares[best] else best, mean + shares[place]
    if count > 1:
        own.lead += (_LEAD_RATE if own.lead else 1.0) * (shares[best] - mean / count - own.lead)
    # The best of several noisy values is biased upwards, so the best move is valued again.
    if own.habits.draws and not _value_move(own, best, mover):
        return -1
    played = _explore(own, sample, count, best)
    for seat in range(players):
        targets_of(sample)[seat] = own.options[best * players + seat]
        own.expected[ring.pending * players + seat] = own.options[played * players + seat]
    return played


def _value_move(own: Player, place: int, mover: int) -> bool:
    cursor, draws = own.start.cursor, own.habits.draws or 1
    values = floats_at(address_of(own.options) + 8 * place * cursor.players)
    for draw in range(draws):
        _begin_trail(cursor)
        branch_off(cursor, 0)
        add_to_trail(cursor, own.codes[place], mover)
        if not call_game(cursor, Call.PLAY_OUT):
            return False
        if cursor.player != OVER:
            write_values(own.numbers, cursor.scores)
        for seat in range(cursor.players):
            score = cursor.scores[seat]
            if not -1e300 < score < 1e300:
                return False
            values[seat] = values[seat] + (score - values[seat]) / (draw + 1) if draw else score
    return True


def _explore(own: Player, sample: Sample, count: int, best: int) -> int:
    """Give the sample its priors' targets, and choose the move to play. `shares` has the moves' values."""
    point, rows = draw_fraction(own.rng) - own.habits.random_share, own.numbers.rows
    is_varied = 0 <= point < own.habits.varied_share
    if sample.moves or is_varied:
        softmax(own.shares, count, _SHARPNESS / own.lead if own.lead > 1e-100 else 0.0)
    for place in range(sample.moves):
        rows[place] = int(WHOLE_SHARE * own.shares[place] + 0.5)
    pack(shares_of(own.ring, sample), rows, sample.moves)
    for place in range(count if own.plies < own.led_plies else 0):
        if own.codes[place] == own.start.solution[own.plies]:
            return place
    if point < 0 or own.plies < own.random_plies:
        return draw_below(own.rng, count)
    return share_at(draw_fraction(own.rng), own.shares, count, 1) if is_varied else best


def count_game(own: Player) -> bool:
    """Add a game that has ended, or been given up, to the statistics. False if a score is no number."""
    cursor, ring = own.start.cursor, own.ring
    for seat in range(cursor.players if cursor.player == OVER else 0):
        score = cursor.scores[seat]
        if not -1e300 < score < 1e300:
            return False
        own.falls += ring.pending > 0 and score < own.gains[(ring.pending - 1) * cursor.players + seat]
        own.lowest = score if score < own.lowest else own.lowest
        own.highest = score if score > own.highest else own.highest
    own.games, own.finished_plies = own.games + 1, own.finished_plies + own.plies
    return True


def _end_game(own: Player) -> bool:
    cursor, ring = own.start.cursor, own.ring
    if not count_game(own):
        return False
    if cursor.player == OVER:
        _give_targets(own, cursor.scores)
    ring.made, ring.pending, own.plies = ring.made - ring.pending, 0, 0
    if not call_game(cursor, Call.RESET_ROOT):
        return False
    own.start = view(StartRecord, own.starts[draw_below(own.rng, own.start_count)])
    is_led = own.start.solution_length > 0 and draw_fraction(own.rng) < own.habits.led_share
    own.led_plies = 1 + draw_below(own.rng, own.start.solution_length) if is_led else 0
    own.random_plies = 0 if is_led else draw_below(own.rng, own.habits.opening)
    return True


def _give_targets(own: Player, outcome: Array[float]) -> None:
    """Give the pending samples their targets, from the last one back."""
    ring, network, players = own.ring, own.numbers.network, own.ring.players
    for seat in range(players):
        later = outcome[seat]
        for at in range(ring.pending - 1, -1, -1):
            sample = sample_at(ring, ring.made - ring.pending + at)
            trace = 1.0 if sample.side == players else own.habits.trace
            later = targets_of(sample)[seat] + trace * (later - own.expected[at * players + seat])
            later = later if later > network.lowest else network.lowest
            later = later if later < network.highest else network.highest
            target = targets_of(sample)[seat] = later - own.gains[at * players + seat]
            own.total, own.squares = own.total + target, own.squares + target * target
    own.targets, ring.pending = own.targets + players * ring.pending, 0
