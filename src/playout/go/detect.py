"""Telling Go from other games."""

import sys

from playout.contract.game import Game


def is_go(state: Game) -> bool:
    """Whether this is a game of Go. It avoids importing Go, which builds tables that no other game needs."""
    module = sys.modules.get("playout.games.go")
    return module is not None and isinstance(state, module.Go)
