"""Go's positions against GNU Go's."""

import contextlib
import random

import pytest
from go_positions import names
from test_gtp_match import gnugo_command

from playout.games import Go
from playout.go.gtp.client import Engine, RefusalError

COLORS = ("black", "white")


@contextlib.contextmanager
def gnugo(size):
    with contextlib.closing(Engine(gnugo_command(), 60)) as engine:
        engine.ask(f"boardsize {size}")
        yield engine.ask


def stones_of(state, player):
    return names(state, [move for move in range(state.size**2) if state.stone(move) == player])


@pytest.mark.parametrize(("size", "games"), [(5, 40), (9, 6), (19, 1)])
def test_stones_and_legal_moves_in_random_games(size, games):
    """GNU Go forbids ko only, which is superko with a memory of one move."""
    chance = random.Random(size)
    with gnugo(size) as ask:
        for _ in range(games):
            ask("clear_board")
            state = Go(size)
            while not state.is_over():
                moves = list(state.moves())
                ours, theirs = names(state, moves[:-1]), set(ask(f"all_legal {COLORS[state.player]}").split())
                assert ours <= theirs
                for name in theirs - ours:
                    with pytest.raises(ValueError, match="repeats"):
                        state.parse_move(name)
                move = chance.choice(moves)
                ask(f"play {COLORS[state.player]} {state.move_name(move)}")
                state.play(move)
                for player, color in enumerate(COLORS):
                    assert stones_of(state, player) == set(ask(f"list_stones {color}").split())


def test_handicap_stones():
    """On 12x12 GNU Go takes the fourth line, where the protocol has the third."""
    with gnugo(9) as ask:
        for size in sorted(set(range(5, 20)) - {12}):
            for count in range(2, 11):
                ask(f"boardsize {size}")
                ask("clear_board")
                try:
                    expected = set(ask(f"fixed_handicap {count}").split())
                except RefusalError:
                    with pytest.raises(ValueError, match="handicap"):
                        Go(size, handicap=count)
                else:
                    state = Go(size, handicap=count)
                    assert (stones_of(state, 0), state.player) == (expected, 1)
