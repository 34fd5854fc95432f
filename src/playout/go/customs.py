"""What people do in Go beyond its rules: they resign, take dead stones off, and look at who owns what.

Any game may be passed to these functions, so that the rest of Playout need not tell Go from other games.
Go is imported only for a game of Go, since that builds tables which no other game needs.
"""

import sys
from typing import TYPE_CHECKING, Any

from playout.api.live_game import RESIGN
from playout.api.result import Result
from playout.contract.game import Game

if TYPE_CHECKING:
    from playout.go.territory import Territory


def _is_go(state: Game) -> bool:
    module = sys.modules.get("playout.games.go")
    return module is not None and isinstance(state, module.Go)


def refuse_other_games(state: Game, subject: str) -> None:
    """`subject` begins the message, as in "GTP is"."""
    if not _is_go(state):
        raise ValueError(f"{subject} for Go, not for {type(state).__name__}")


def customary_move(state: Any, result: Result, *, resigns: bool) -> Any:
    """The move to play after a search, or RESIGN. In other games it is simply the best move."""
    if not _is_go(state):
        return result.move
    from playout.games.go import choose_move

    move = choose_move(state, result, resign=resigns)
    return RESIGN if move is None else move


def take_off_dead(state: Any) -> str:
    """Ready a finished game for scoring as people score it, and say what the count is, if it is Go."""
    if not _is_go(state):
        return ""
    from playout.games.go import dead_stones
    from playout.go.sgf.writing import describe_margin

    state.set_up(empty=(dead := dead_stones(state)))
    state.passes = 2  # `set_up` has reopened the game
    removed = f"Dead stones: {' '.join(map(state.move_name, dead))}. " if dead else ""
    return f"{removed}The count is {describe_margin(state.margin())}."


def territory_of(state: Any) -> "Territory | None":
    if not _is_go(state):
        return None
    from playout.go.territory import Territory

    return Territory(state)
