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
from playout.engine.network.layout import Activations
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
_HUGE = 1e300  # a score of this size counts as infinite
_SHARPNESS = 4.0  # of the priors' targets, in units of the usual lead of the best move over the mean
_LEAD_RATE = 0.001  # the weight of one position in the running mean `lead`


@struct
class StartRecord(Struct):
    """A position from which games begin."""

    cursor: Cursor
    solution: Array[int]  # the codes of a good line from there, which a plain search has found
    solution_length: int


@struct
class PlaySettings(Struct):
    """How all threads explore, and what they learn from."""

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

    settings: PlaySettings
    activations: Activations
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


def play_move(player: Player) -> bool:
    """Make one move, or begin the next game. False after a fault."""
    cursor, ring = player.start.cursor, player.ring
    _begin_trail(cursor)
    if not call_game(cursor, Call.DESCRIBE):
        return False
    if cursor.player == OVER or player.plies == LONGEST_SELF_PLAY:
        return _end_game(player)
    sample, mover = _new_sample(player), mover_of(cursor)
    if cursor.turn == Turn.CHANCE:
        code = cursor.moves[share_at(draw_fraction(player.rng), cursor.probabilities, cursor.count, 1)]
    elif (place := _choose(player, sample, mover)) >= 0:
        code = player.codes[place]
    else:
        return False
    player.line[player.plies], player.movers[player.plies] = code, mover
    ring.made, ring.pending = ring.made + 1, ring.pending + 1
    # A stretch had better end at a choice, whose value has looked a move ahead.
    if (ring.pending >= STRETCH and mover >> TURN_SHIFT == Turn.CHOICE) or ring.pending == 2 * STRETCH:
        _give_targets(player, floats_at(address_of(player.expected) + 8 * (ring.pending - 1) * ring.players))
    _begin_trail(cursor)
    add_to_trail(cursor, code, mover)
    if not call_game(cursor, Call.MOVE_ROOT):
        return False
    player.plies += 1
    return True


def _begin_trail(cursor: Cursor) -> None:
    begin_trail(cursor)
    cursor.luck_seed = draw_bits(cursor.rng)


def begin_sample(activations: Activations, ring: Ring) -> Sample:
    """The ring's next one, with the rows of the position that the game has just reported."""
    sample, count = sample_at(ring, ring.made), list_rows(activations)
    sample.side, sample.moves = activations.inputs.mover, 0
    sample.count = min(count, ring.most_rows)
    pack(rows_of(ring, sample), activations.rows, sample.count)
    return sample


def _new_sample(player: Player) -> Sample:
    activations, ring, players = player.activations, player.ring, player.ring.players
    sample = begin_sample(activations, ring)
    if sample.side == players:  # chance moves
        write_values(activations, targets_of(sample))
    for seat in range(players):
        at = ring.pending * players + seat
        player.gains[at], player.expected[at] = activations.inputs.gains[seat], targets_of(sample)[seat]
        player.falls += ring.pending > 0 and player.gains[at] < player.gains[at - players]
    return sample


def _choose(player: Player, sample: Sample, mover: int) -> int:
    """Value every move, and give the place of the one to play; -1 after a fault."""
    cursor, ring, shares = player.start.cursor, player.ring, player.shares
    count, players, chooser, best, total = cursor.count, cursor.players, cursor.player, 0, 0.0
    copy_bytes(address_of(player.codes), address_of(cursor.moves), 8 * count)
    if 1 < count <= ring.most_moves and draw_fraction(player.rng) < player.settings.prior_share:
        sample.moves = count
        for place in range(count):
            player.activations.rows[place] = move_row(player.activations, player.codes[place], True)
        pack(moves_of(ring, sample), player.activations.rows, count)
    for place in range(count):
        if not _value_move(player, place, mover):
            return -1
        shares[place] = player.options[place * players + chooser]
        best, total = place if shares[place] > shares[best] else best, total + shares[place]
    if count > 1:
        player.lead += (_LEAD_RATE if player.lead else 1.0) * (shares[best] - total / count - player.lead)
    # The best of several noisy values is biased upwards, so the best move is valued again.
    if player.settings.draws and not _value_move(player, best, mover):
        return -1
    played = _explore(player, sample, count, best)
    for seat in range(players):
        targets_of(sample)[seat] = player.options[best * players + seat]
        player.expected[ring.pending * players + seat] = player.options[played * players + seat]
    return played


def _value_move(player: Player, place: int, mover: int) -> bool:
    cursor, draws = player.start.cursor, player.settings.draws or 1
    values = floats_at(address_of(player.options) + 8 * place * cursor.players)
    for draw in range(draws):
        _begin_trail(cursor)
        branch_off(cursor, 0)
        add_to_trail(cursor, player.codes[place], mover)
        if not call_game(cursor, Call.PLAY_OUT):
            return False
        if cursor.player != OVER:
            write_values(player.activations, cursor.scores)
        for seat in range(cursor.players):
            score = cursor.scores[seat]
            if not -_HUGE < score < _HUGE:
                return False
            values[seat] = values[seat] + (score - values[seat]) / (draw + 1) if draw else score
    return True


def _explore(player: Player, sample: Sample, count: int, best: int) -> int:
    """Give the sample its priors' targets, and choose the move to play. `shares` has the moves' values."""
    point, rows = draw_fraction(player.rng) - player.settings.random_share, player.activations.rows
    is_varied = 0 <= point < player.settings.varied_share
    if sample.moves or is_varied:
        softmax(player.shares, count, _SHARPNESS / player.lead if player.lead > 1e-100 else 0.0)
    for place in range(sample.moves):
        rows[place] = int(WHOLE_SHARE * player.shares[place] + 0.5)
    pack(shares_of(player.ring, sample), rows, sample.moves)
    if player.plies < player.led_plies:
        for place in range(count):
            if player.codes[place] == player.start.solution[player.plies]:
                return place
    if point < 0 or player.plies < player.random_plies:
        return draw_below(player.rng, count)
    return share_at(draw_fraction(player.rng), player.shares, count, 1) if is_varied else best


def count_game(player: Player) -> bool:
    """Add a game that has ended, or been given up, to the statistics. False if a score is no number."""
    cursor, ring = player.start.cursor, player.ring
    for seat in range(cursor.players if cursor.player == OVER else 0):
        score = cursor.scores[seat]
        if not -_HUGE < score < _HUGE:
            return False
        player.falls += ring.pending > 0 and score < player.gains[(ring.pending - 1) * cursor.players + seat]
        player.lowest, player.highest = min(player.lowest, score), max(player.highest, score)
    player.games, player.finished_plies = player.games + 1, player.finished_plies + player.plies
    return True


def _end_game(player: Player) -> bool:
    cursor, ring = player.start.cursor, player.ring
    if not count_game(player):
        return False
    if cursor.player == OVER:
        _give_targets(player, cursor.scores)
    ring.made, ring.pending, player.plies = ring.made - ring.pending, 0, 0
    if not call_game(cursor, Call.RESET_ROOT):
        return False
    player.start = view(StartRecord, player.starts[draw_below(player.rng, player.start_count)])
    is_led = player.start.solution_length > 0 and draw_fraction(player.rng) < player.settings.led_share
    player.led_plies = 1 + draw_below(player.rng, player.start.solution_length) if is_led else 0
    player.random_plies = 0 if is_led else draw_below(player.rng, player.settings.opening)
    return True


def _give_targets(player: Player, outcome: Array[float]) -> None:
    """Give the pending samples their targets, from the last one back."""
    ring, network, players = player.ring, player.activations.network, player.ring.players
    for seat in range(players):
        later = outcome[seat]
        for at in range(ring.pending - 1, -1, -1):
            sample = sample_at(ring, ring.made - ring.pending + at)
            trace = 1.0 if sample.side == players else player.settings.trace
            later = targets_of(sample)[seat] + trace * (later - player.expected[at * players + seat])
            later = min(network.highest, max(network.lowest, later))
            target = targets_of(sample)[seat] = later - player.gains[at * players + seat]
            player.total, player.squares = player.total + target, player.squares + target * target
    player.targets, ring.pending = player.targets + players * ring.pending, 0
