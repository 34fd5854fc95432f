"""The built-in games' rules, against published counts."""

import collections
import random

import pytest

import playout
from playout.games import ConnectFour, TicTacToe


def successors(state):
    for move in () if state.is_over() else state.moves():
        later = state.copy()
        later.play(move)
        yield later


def sequence_counts(start, plies):
    """Equal positions are merged and counted, so that this reaches millions of sequences quickly."""
    level, counts = {repr(start): (start, 1)}, []
    for _ in range(plies):
        following = {}
        for state, ways in level.values():
            for later in successors(state):
                key = repr(vars(later))
                following[key] = later, ways + following.get(key, (None, 0))[1]
        level = following
        counts.append(sum(ways for _, ways in level.values()))
        yield level, counts[-1]


def test_tictactoe_counts():
    counts, outcomes, positions = [], collections.Counter(), 1
    for level, count in sequence_counts(TicTacToe(), 9):
        counts.append(count)
        positions += len(level)
        for state, ways in level.values():
            if state.is_over():
                outcomes[state.score(0), state.score(1)] += ways
    assert counts == [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]
    assert outcomes == {(1, -1): 131_184, (-1, 1): 77_904, (0, 0): 46_080}
    assert positions == 5478


def test_connect_four_counts():
    *earlier, (level, count) = sequence_counts(ConnectFour(), 8)
    ninth = sum(ways * len([*state.moves()]) for state, ways in level.values() if not state.is_over())
    counts = [count for _, count in earlier] + [count, ninth]
    assert counts == [7, 49, 343, 2401, 16807, 117649, 823536, 5673234, 39394572]


def test_connect_four_agrees_with_the_version_on_lists():
    from connect4_lists import ListConnectFour

    rng = random.Random(0)
    for _ in range(500):
        bits, lists = ConnectFour(), ListConnectFour()
        while not lists.is_over():
            assert not bits.is_over()
            assert list(bits.moves()) == lists.moves()
            move = rng.choice(lists.moves())
            bits.play(move)
            lists.play(move)
        assert bits.is_over()
        assert (bits.score(0), bits.score(1)) == (lists.score(0), lists.score(1))


@pytest.mark.parametrize(("game", "length"), [(TicTacToe, 7.63), (ConnectFour, 21.3)])
def test_random_games_have_the_published_length(game, length):
    report = playout.check(game(), games=200)
    assert report.moves / report.games == pytest.approx(length, rel=0.05)
