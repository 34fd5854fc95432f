"""Monte Carlo tree search for games written as ordinary Python classes."""

from playout.api.check import CheckReport, check
from playout.api.options import PUCT, RAVE, UCT, Gumbel
from playout.api.result import MoveStats, Result
from playout.api.tree import Tree, search
from playout.api.views import Node
from playout.arena.match import match
from playout.arena.result import MatchResult
from playout.contract.errors import CompileError, GameError, PlayoutError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game, compiled
from playout.contract.picture import Picture
from playout.contract.solutions import Solution
from playout.native.bits import nth_bit
from playout.native.rng import Rng
from playout.training.selfplay import selfplay

__all__ = [
    "CHANCE",
    "PUCT",
    "RAVE",
    "SIMULTANEOUS",
    "UCT",
    "CheckReport",
    "CompileError",
    "Game",
    "GameError",
    "Gumbel",
    "MatchResult",
    "MoveStats",
    "Node",
    "Picture",
    "PlayoutError",
    "Result",
    "Rng",
    "Solution",
    "Tree",
    "check",
    "compiled",
    "match",
    "nth_bit",
    "search",
    "selfplay",
]


def __getattr__(name: str) -> object:
    """`playout.adapters` needs NumPy, so it loads on first use."""
    if name != "adapters":
        raise AttributeError(f"module 'playout' has no attribute {name!r}")
    import importlib

    return importlib.import_module("playout.adapters")
