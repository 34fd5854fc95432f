"""Built-in games. They use only the public interface, so any of them can be copied and changed."""

from playout.games.connect4 import ConnectFour
from playout.games.random_tree import RandomTree
from playout.games.tictactoe import TicTacToe

__all__ = ["ConnectFour", "RandomTree", "TicTacToe"]
