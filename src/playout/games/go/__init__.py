"""Go: the game, and what it takes to end one."""

from playout.games.go.game import Go

__all__ = ["Go"]
