"""Go: the game, and what it takes to end one."""

from playout.games.go.dead import dead_stones
from playout.games.go.ending import choose_move
from playout.games.go.game import Go
from playout.games.go.survey import ownership

__all__ = ["Go", "choose_move", "dead_stones", "ownership"]
