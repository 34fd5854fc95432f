"""What the built-in boards give a neural network."""

import random
import re

import numpy as np
import pytest

import playout
from playout.games import ConnectFour, Gomoku, Hex, Othello, TicTacToe

BOARDS = [
    (TicTacToe, {}, (2, 3, 3), 9),
    (ConnectFour, {}, (2, 6, 7), 7),
    (Othello, {}, (3, 8, 8), 65),
    (Hex, {"size": 5, "swap": True}, (3, 5, 5), 26),
    (Gomoku, {}, (2, 15, 15), 225),
]


def printed(state, height, width):
    """The cells as `__str__` shows them."""
    lines = str(state).splitlines()
    lines = lines[1:] if isinstance(state, Othello | Hex) else lines
    return np.array([re.findall(r"\S+", line)[-width:] for line in lines[:height]])


@pytest.mark.parametrize(("game", "options", "shape", "indices"), BOARDS)
def test_features_show_the_board_from_the_movers_side(game, options, shape, indices):
    rng = random.Random(1)
    for _ in range(3):
        state = game(**options)
        while not state.is_over():
            planes, board, moves = state.features(), printed(state, *shape[1:]), list(state.moves())
            assert (planes.shape, planes.dtype, planes.flags.c_contiguous) == (shape, np.float32, True)
            board = board.T if game is Hex and state.player else board
            assert (planes[0] == (board == "XO"[state.player])).all()
            assert (planes[1] == (board == "OX"[state.player])).all()
            numbered = {state.move_index(move) for move in moves}
            assert len(numbered) == len(moves)
            assert numbered <= set(range(indices))
            if game is Othello:
                assert set(np.flatnonzero(planes[2])) == numbered - {64}
            elif game is not ConnectFour:
                assert set(np.flatnonzero(planes[0] + planes[1] == 0)) == numbered - {shape[1] ** 2}
            if game is Hex:
                assert (planes[2] == (25 in moves or not planes[:2].any())).all()
            state.play(rng.choice(moves))


@pytest.mark.parametrize(("game", "options"), [board[:2] for board in BOARDS])
def test_features_are_the_same_compiled(game, options):
    class Probe(game):
        score_range, zero_sum = None, False

        def evaluate(self, player):
            total = 0.0
            for index, value in enumerate(self.features().ravel()):
                total += (index + 1) * value
            for move in self.moves():
                total += move * self.move_index(move)
            return total

    state, rng = Probe(**options), random.Random(2)
    for _ in range(3):
        for row in playout.search(state, simulations=3, seed=1, selection=playout.UCT()).moves:
            if row.visits == 1:
                later = state.copy()
                later.play(row.move)
                assert row.mean == later.evaluate(0)
                break
        else:
            pytest.fail("no move was evaluated exactly once")
        state.play(rng.choice(list(state.moves())))
