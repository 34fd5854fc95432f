"""The compiled form of an adapter's game: the same methods and attributes, in a class that is marked.

Machine code leaves out what stands under `if not is_native()`. In the interpreter the two forms are alike.
"""

from typing import Any, TypeVar

from playout.adapters._libraries import require_flag
from playout.contract.game import Game, compiled

G = TypeVar("G", bound=type[Game])


def compilable(cls: G) -> G:
    """Give the class a compiled twin of the same name, which pickle finds as `cls.Compiled`."""
    home = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.Compiled"}
    cls.Compiled = compiled(type(cls.__name__, (cls,), home))  # type: ignore[attr-defined]
    return cls


def in_form(game: Any, is_compiled: bool) -> Game:
    """A game that has just been made, compiled if that is asked for."""
    require_flag("compiled", is_compiled)
    if is_compiled:
        game.__class__ = game.Compiled
    return game  # type: ignore[no-any-return]
