"""Self-play by a policy, which learns as an actor with a critic.

Each seat draws its moves from the policy for its own view. A decision's target is the value at that seat's
next one, with a fading share of the later ones. The move's advantage is how far that lies above its own
value. A game is one trail, since a new trail would redraw the secrets.
"""

from playout.contract.cursor import OVER, Call, add_to_trail, begin_trail, call_game, mover_of
from playout.contract.validation import Turn
from playout.engine.network.descent import Descent, Slopes, add_slopes, forward_afresh
from playout.engine.network.layers import add_up_logits, list_move_rows, softmax, values_of_outputs
from playout.engine.network.layout import UNITS
from playout.engine.network.samples import Sample, moves_of, pack, sample_at, targets_of
from playout.engine.network.targets import (
    LONGEST_SELF_PLAY,
    STRETCH,
    Player,
    StartRecord,
    begin_sample,
    count_game,
)
from playout.native.primitives import copy_bytes
from playout.native.rng import draw_below, draw_bits, draw_fraction, share_at
from playout.native.structs import Array, address_of, floats_at, ints_at, view


def decide(player: Player, descent: Descent, slopes: Slopes) -> bool:
    """Play on until a seat has made a choice, or the game has ended. False after a fault."""
    cursor, is_choice = player.start.cursor, False
    if not player.plies:
        begin_trail(cursor)
        cursor.luck_seed = draw_bits(cursor.rng)
    while not is_choice:
        if not call_game(cursor, Call.DESCRIBE):
            return False
        if cursor.player == OVER or player.plies == LONGEST_SELF_PLAY:
            return _end_game(player, descent, slopes)
        place, is_choice = 0, cursor.turn != Turn.CHANCE and cursor.count > 1
        if is_choice:
            place = _choose(player, slopes)
        elif cursor.turn == Turn.CHANCE:
            place = share_at(draw_fraction(player.rng), cursor.probabilities, cursor.count, 1)
        add_to_trail(cursor, cursor.moves[place], mover_of(cursor))
        player.plies += 1
    if player.ring.pending == STRETCH:
        _learn(player, descent, slopes, False)
    return True


def _by_seat(table: Array[float], row: int, players: int) -> Array[float]:
    return floats_at(address_of(table) + 8 * row * players)


def _choose(player: Player, slopes: Slopes) -> int:
    """Make a sample of the view that the game has just reported, and give the place of the move drawn."""
    cursor, activations = player.start.cursor, player.activations
    ring, players = player.ring, player.ring.players
    sample, count = begin_sample(activations, ring), cursor.count
    moves = ints_at(address_of(activations.upper_rows) + 8 * UNITS)
    rows = list_move_rows(activations, cursor, moves, True)
    sample.moves, sample.choices = (rows, count) if rows <= ring.most_moves else (0, 0)
    pack(moves_of(ring, sample), moves, sample.moves)
    forward_afresh(slopes, activations, sample.side, sample.count, rows)
    values_of_outputs(activations, _by_seat(player.expected, ring.pending, players))
    for seat in range(players):
        at = ring.pending * players + seat
        player.gains[at] = activations.inputs.gains[seat]
        player.falls += ring.pending > 0 and player.gains[at] < player.gains[at - players]
    odds = floats_at(address_of(activations.upper) + 8 * UNITS)
    add_up_logits(odds, count, rows)
    softmax(odds, count, 1.0)
    sample.played = share_at(draw_fraction(player.rng), odds, count, 1)
    ring.made, ring.pending = ring.made + 1, ring.pending + 1
    return sample.played


def _end_game(player: Player, descent: Descent, slopes: Slopes) -> bool:
    if not count_game(player):
        return False
    _learn(player, descent, slopes, player.start.cursor.player == OVER)
    player.start = view(StartRecord, player.starts[draw_below(player.rng, player.start_count)])
    player.plies = 0
    return True


def _pending(player: Player, at: int) -> Sample:
    return sample_at(player.ring, player.ring.made - player.ring.pending + at)


def _learn(player: Player, descent: Descent, slopes: Slopes, is_over: bool) -> None:
    """Add up the slopes of the pending samples, from the last one back.

    `options` has, for each seat, the scores that all seats came to after its next decision. In a game that
    goes on, those begin as the values at its latest.
    """
    ring, players = player.ring, player.ring.players
    for at in range(ring.pending):
        last = player.start.cursor.scores if is_over else _by_seat(player.expected, at, players)
        later = _by_seat(player.options, _pending(player, at).side, players)
        copy_bytes(address_of(later), address_of(last), 8 * players)
    for at in range(ring.pending - 1, -1, -1):
        sample, values = _pending(player, at), _by_seat(player.expected, at, players)
        later = _by_seat(player.options, sample.side, players)
        sample.advantage = (later[sample.side] - values[sample.side]) / descent.network.scale
        for seat in range(players):
            target = targets_of(sample)[seat] = later[seat] - player.gains[at * players + seat]
            player.total, player.squares = player.total + target, player.squares + target * target
            later[seat] = values[seat] + player.settings.trace * (later[seat] - values[seat])
        add_slopes(descent, slopes, player.activations, ring, sample)
    player.targets, ring.pending = player.targets + players * ring.pending, 0
