"""playout analyze"""

import contextlib
import json
import sys
from typing import TYPE_CHECKING, Any

from playout.api.live_game import searches_by_seat, versions_of
from playout.api.result import Result
from playout.api.tree import session_of
from playout.cli import screen
from playout.cli.positions import set_up
from playout.cli.searching import Searcher
from playout.contract.game import Game
from playout.contract.validation import traits_of
from playout.export.masking import common_text
from playout.go.detect import is_go

if TYPE_CHECKING:
    from playout.cli.go import Territory


def run(game: str, moves: str, as_json: bool, **settings: Any) -> None:
    searcher = Searcher(**settings)
    if as_json:
        # Whatever the game prints must not spoil the JSON.
        with contextlib.redirect_stdout(sys.stderr):
            state = set_up(game, moves, seed=settings["seed"])
            tree = searcher.tree(state)
            with screen.working("Searching"):
                fields = _as_json(searcher.search(tree), state)
            fields |= _territory(state).fields() if is_go(state) else {}
        print(json.dumps(fields))
        return
    state = set_up(game, moves, seed=settings["seed"])
    tree = searcher.tree(state)
    output, traits, seat = screen.console(), traits_of(state), session_of(tree).store.rules.objective.seat
    if is_go(state):
        output.print(_territory(state).drawing(output.width), end="\n\n", soft_wrap=True)
    else:
        output.print(screen.board(common_text(versions_of(state, traits, seat))), end="\n\n", soft_wrap=True)
    if searches_by_seat(traits):
        output.print(screen.plain(f"Searching for seat {seat}.", "dim"), end="\n\n")
    output.print(screen.analysis(searcher.search_live(tree), state, output))


def _territory(state: Any) -> "Territory":
    from playout.cli.go import Territory

    return Territory(state)


def _as_json(result: Result, state: Game) -> dict[str, Any]:
    named = zip(result._names, result.moves, strict=True)
    best = result.best and {"moves": screen.line_names(state, result.best.moves), "score": result.best.score}
    return {
        "move": None if result.value is None else result._names[0],
        "value": result.value,
        "values": result.values,
        "moves": [vars(stats) | {"move": name} for name, stats in named],
        "policy": result.policy,
        "line": result._line_names,
        "proven": result.proven,
        "best": best,
        "simulations": result.simulations,
        "interpreted": result.interpreted,
        "seconds": result.seconds,
    }
