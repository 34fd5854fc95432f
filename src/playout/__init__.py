"""Monte Carlo tree search for games written as ordinary Python classes."""

import importlib as _importlib
import typing as _typing

from playout.contract.dealing import deal
from playout.contract.errors import CompileError, GameError, PlayoutError, UnsolvableError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game, compiled
from playout.contract.picture import Picture
from playout.contract.scripts.script import Script
from playout.contract.solutions import Solution
from playout.native.bits import nth_bit
from playout.native.rng import Rng

if _typing.TYPE_CHECKING:
    from playout.api.answers import Answer
    from playout.api.check.report import CheckReport, check
    from playout.api.many.search_many import search_many
    from playout.api.node import Node
    from playout.api.options import PUCT, RAVE, UCT, Gumbel, Lookahead
    from playout.api.result import MoveStats, Result
    from playout.api.search import search, search_async
    from playout.api.tree import Tree
    from playout.arena.match import match
    from playout.arena.result import MatchResult
    from playout.arena.standings import TournamentResult
    from playout.arena.tournament import tournament
    from playout.learning.learn import learn
    from playout.learning.model import Model
    from playout.learning.selfplay import selfplay
    from playout.solving.equilibrium import equilibrium
    from playout.solving.exploitability import exploitability
    from playout.solving.strategy import Strategy
    from playout.study.result import Study, Variants
    from playout.study.running import study, study_variants

__all__ = [
    "CHANCE",
    "PUCT",
    "RAVE",
    "SIMULTANEOUS",
    "UCT",
    "Answer",
    "CheckReport",
    "CompileError",
    "Game",
    "GameError",
    "Gumbel",
    "Lookahead",
    "MatchResult",
    "Model",
    "MoveStats",
    "Node",
    "Picture",
    "PlayoutError",
    "Result",
    "Rng",
    "Script",
    "Solution",
    "Strategy",
    "Study",
    "TournamentResult",
    "Tree",
    "UnsolvableError",
    "Variants",
    "check",
    "compiled",
    "deal",
    "equilibrium",
    "exploitability",
    "learn",
    "match",
    "nth_bit",
    "search",
    "search_async",
    "search_many",
    "selfplay",
    "study",
    "study_variants",
    "tournament",
]

# What a game's rules do not need loads on first use, so that `playout --help` is quick.
_LAZY_NAMES = {
    "api.answers": ("Answer",),
    "api.check.report": ("CheckReport", "check"),
    "api.options": ("PUCT", "RAVE", "UCT", "Gumbel", "Lookahead"),
    "api.result": ("MoveStats", "Result"),
    "api.search": ("search", "search_async"),
    "api.many.search_many": ("search_many",),
    "api.tree": ("Tree",),
    "api.node": ("Node",),
    "arena.match": ("match",),
    "arena.result": ("MatchResult",),
    "arena.standings": ("TournamentResult",),
    "arena.tournament": ("tournament",),
    "learning.learn": ("learn",),
    "learning.model": ("Model",),
    "learning.selfplay": ("selfplay",),
    "solving.equilibrium": ("equilibrium",),
    "solving.exploitability": ("exploitability",),
    "solving.strategy": ("Strategy",),
    "study.result": ("Study", "Variants"),
    "study.running": ("study", "study_variants"),
}

if not _typing.TYPE_CHECKING:  # a type checker would take any misspelt name for one of these
    # The first import of the package `playout.study` binds its name here, which would hide the function
    # `study`. So import it now, and remove that binding.
    _importlib.import_module("playout.study")
    del globals()["study"]

    def __getattr__(name: str) -> object:
        if name in ("adapters", "games"):
            return _importlib.import_module(f"playout.{name}")
        for module, names in _LAZY_NAMES.items():
            if name in names:
                return globals().setdefault(
                    name, getattr(_importlib.import_module(f"playout.{module}"), name)
                )
        raise AttributeError(f"module 'playout' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
