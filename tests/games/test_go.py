"""The rules of Go, against a slow twin, OpenSpiel and positions worked out on paper."""

import collections
import pickle
import random

import numpy as np
import pyspiel
import pytest
from go_positions import SlowGo, diagram, play, stones

import playout
from playout.games import Go


@pytest.mark.parametrize(("size", "games"), [(5, 60), (6, 8), (7, 4)])
def test_random_games_agree_with_a_slow_twin(size, games):
    chance, refused = random.Random(size), 0
    for _ in range(games):
        state, twin = Go(size, komi=0.5), SlowGo(size)
        while not state.is_over():
            moves = list(state.moves())
            assert moves == twin.moves()
            refused += twin.repetitions
            move = chance.choice(moves)
            state.play(move)
            twin.play(move)
            assert stones(state) == twin.board
            assert state.margin() == twin.lead() - 0.5
    assert refused


@pytest.mark.parametrize(("size", "games"), [(5, 2000), (9, 60), (13, 6), (19, 2)])
def test_random_games_agree_with_open_spiel(size, games):
    """OpenSpiel allows a repetition other than ko and calls it a draw, and stops at a limit of moves."""
    chance, theirs = random.Random(size), pyspiel.load_game("go", {"board_size": size, "komi": 0.5})
    for _ in range(games):
        state, peer = Go(size, komi=0.5), theirs.new_initial_state()
        while not peer.is_terminal():
            moves, allowed = list(state.moves()), peer.legal_actions()
            if moves != allowed:
                assert set(moves) < set(allowed)
                assert all(peer.child(move).is_terminal() for move in set(allowed) - set(moves))
            move = chance.choice(moves)
            state.play(move)
            peer.apply_action(move)
        assert state.is_over() or len(peer.history()) == theirs.max_game_length()
        assert peer.returns() == [state.score(0), state.score(1)]


KO = """
    . X O . .
    X O . O .
    . X O . .
    . . . . .
    . . . . .
"""


def test_ko_and_suicide():
    state = play(diagram(KO), "C4")
    assert state.stone(6) is None
    for name, reason in (("B4", "repeats"), ("C4", "taken"), ("A5", "suicide")):
        before = state.copy()
        with pytest.raises(ValueError, match=reason):
            state.parse_move(name)
        with pytest.raises(ValueError, match=reason):
            state.play([state.move_name(move) for move in range(25)].index(name))
        assert state == before
    assert play(state.copy(), "E1 A1 B4").stone(7) is None
    state.set_up()
    assert state.is_legal(6)


def test_superko_forbids_sending_two_and_returning_one():
    state = diagram("""
        . X . O .
        X O O O .
        X . . . .
        . . . . .
        . . . . .
    """)
    play(state, "C5 A5")
    assert not state.is_legal(1)
    assert 1 not in [stats.move for stats in playout.search(state, simulations=50, seed=0).moves]


def test_scores_and_komi():
    state = diagram("""
        . X . O .
        . X . O .
        . X X O O
        . X O O .
        . X O . O
    """)
    state.komi = 0
    assert state.margin() == 11 - 12
    state.komi = -1
    assert (state.score(0), state.score(1), type(state.komi)) == (0, 0, float)
    state.komi = -1.5
    assert play(state, "pass pass").is_over()
    assert (state.score(0), state.score(1)) == (1, -1)
    state.set_up(player=1)
    assert (state.is_over(), state.player) == (False, 1)
    assert Go(9).margin() == -7.5


def test_names():
    state = Go()
    assert [state.move_name(move) for move in (0, 8, 18, 342, 361)] == ["A19", "J19", "T19", "A1", "pass"]
    assert all(state.parse_move(f" {state.move_name(move).lower()} ") == move for move in range(362))
    for text in ("I5", "A0", "A10", "K1", "", "C4C4", "A" + "9" * 5000, "A١"):
        with pytest.raises(ValueError, match="A1 to J9"):
            Go(9).parse_move(text)


def test_bad_arguments_change_nothing():
    for arguments in ({"size": 4}, {"size": 20}, {"handicap": 10}, {"size": 8, "handicap": 5},
                      {"komi": float("nan")}, {"playouts": "heavy"}):  # fmt: skip
        with pytest.raises(ValueError, match=[*arguments][-1]):
            Go(**arguments)
    for arguments in ({"size": 9.5}, {"size": "9"}, {"komi": "7.5"}, {"handicap": True}):
        with pytest.raises(TypeError, match=next(iter(arguments))):
            Go(**arguments)
    state = play(Go(5), "A5")
    before = pickle.loads(pickle.dumps(state))
    for change, cause in (
        ({"white": [1, 5]}, "A5 without a liberty"),
        ({"black": [3], "white": [3]}, "D5 is in more than one"),
        ({"black": [3, 25]}, "from 0 to 24"),
        ({"black": [-1]}, "from 0 to 24"),
        ({"player": 2}, "player"),
    ):
        with pytest.raises(ValueError, match=cause):
            state.set_up(**change)
    for move in (-1, 26):
        assert not state.is_legal(move)
        with pytest.raises(ValueError, match="from 0 to 25"):
            state.play(move)
    assert state == before


def test_uniform_playouts_are_uniform_and_spare_true_eyes():
    state = diagram("""
        . X . X O
        X X X O .
        X . X O O
        X X O O .
        . X O . .
    """, playouts="uniform")  # fmt: skip
    rng = playout.Rng(0)
    counts = collections.Counter(state.move_name(state.random_move(rng)) for _ in range(5000))
    assert counts == pytest.approx(dict.fromkeys(["C5", "E4", "E2", "D1", "E1"], 1000), rel=0.1)


def test_uniform_playouts_last_about_111_moves():
    rng, moves = playout.Rng(0), 0
    for _ in range(200):
        state = Go(9, playouts="uniform")
        while not state.is_over():
            state.play(state.random_move(rng))
            moves += 1
    assert moves / 200 == pytest.approx(111, abs=5)


def test_numpy_ints_are_moves():
    plain, numpy = Go(19), Go(19)
    for move in (1, 0, 19, 250):
        plain.play(move)
        numpy.play(np.uint8(move))
    assert numpy == plain
    with pytest.raises(TypeError, match="whole number"):
        plain.play(2.5)
    assert playout.search(numpy, simulations=20, seed=0) == playout.search(plain, simulations=20, seed=0)
