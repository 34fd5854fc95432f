"""Monte Carlo tree search for games written as ordinary Python classes."""

from playout._check import CheckReport, check
from playout._errors import CompileError, GameError, PlayoutError
from playout._game import Game, compiled
from playout._options import UCT
from playout._picture import Picture
from playout._result import MoveStats, Result
from playout._tree import Tree, search
from playout._views import Node

__all__ = [
    "UCT",
    "CheckReport",
    "CompileError",
    "Game",
    "GameError",
    "MoveStats",
    "Node",
    "Picture",
    "PlayoutError",
    "Result",
    "Tree",
    "check",
    "compiled",
    "search",
]
