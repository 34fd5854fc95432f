"""Built-in games. They use only the public interface, so any of them can be copied and changed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playout.games.connect4 import ConnectFour as ConnectFour
    from playout.games.game2048 import Game2048 as Game2048
    from playout.games.go import Go as Go
    from playout.games.gomoku import Gomoku as Gomoku
    from playout.games.hex import Hex as Hex
    from playout.games.kuhn_poker import KuhnPoker as KuhnPoker
    from playout.games.othello import Othello as Othello
    from playout.games.pig import Pig as Pig
    from playout.games.random_tree import RandomTree as RandomTree
    from playout.games.tictactoe import TicTacToe as TicTacToe

# Some games build tables when they are imported, so each waits until it is asked for.
_MODULES = {
    "ConnectFour": "connect4",
    "Game2048": "game2048",
    "Go": "go",
    "Gomoku": "gomoku",
    "Hex": "hex",
    "KuhnPoker": "kuhn_poker",
    "Othello": "othello",
    "Pig": "pig",
    "RandomTree": "random_tree",
    "TicTacToe": "tictactoe",
}
__all__ = [*_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"there is no built-in game {name!r}; the games are {', '.join(_MODULES)}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
