"""What `Game` supplies."""

import pickle

import numpy as np
import pytest
from toys import Nim, after

import playout
from playout.games import ConnectFour


class Piece:
    def __init__(self, game):
        self.game, self.square = game, [0, 0]


class Cluttered(Nim):
    __slots__ = ("slot",)

    def __init__(self):
        super().__init__()
        self.hands = [[1], [2]]
        self.current = self.hands[0]
        self.table = {"cards": [1, {2}], "pair": ([3], 4)}
        self.grid = np.zeros((2, 2))
        self.piece = Piece(self)
        self.slot = [5]


@pytest.mark.parametrize(
    "change",
    [
        lambda game: game.hands[1].append(0),
        lambda game: game.table["cards"][1].add(0),
        lambda game: game.table["pair"][0].clear(),
        lambda game: game.grid.fill(1),
        lambda game: game.piece.square.pop(),
        lambda game: game.slot.pop(),
    ],
)
def test_a_copy_is_equal_and_independent(change):
    original = Cluttered()
    twin = original.copy()
    assert twin == original
    assert twin.current is twin.hands[0]
    assert twin.piece.game is twin
    change(twin)
    assert twin != original
    assert original == Cluttered()


def test_a_compiled_game_is_an_ordinary_object():
    state = after(ConnectFour(), 3, 3)
    assert pickle.loads(pickle.dumps(state)) == state != ConnectFour()
    assert repr(Nim(4)) == "Nim(stones=4)"
    assert state.parse_move(" 7") == 6
    with pytest.raises(ValueError, match="legal moves are: 1 2 3 4 5 6 7"):
        state.parse_move("0")


def test_a_position_may_hold_a_numpy_type(tmp_path):
    state = Nim()
    state.dtype = np.float32
    tree = playout.Tree(state, seed=0)
    tree.search(simulations=10)
    tree.save(tmp_path / "tree")
    assert playout.Tree.load(tmp_path / "tree", state).root.visits == 10
