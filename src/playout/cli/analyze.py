"""playout analyze"""

import contextlib
import json
import sys
from typing import TYPE_CHECKING, Any

from playout._result import Result
from playout.arena.seats import is_go
from playout.cli import screen
from playout.cli.positions import set_up
from playout.cli.searching import Searcher

if TYPE_CHECKING:
    from playout.cli.go import Outlook


def run(game: str, moves: str, as_json: bool, **settings: Any) -> None:
    searcher = Searcher(**settings)
    if as_json:
        # Whatever the game prints must not spoil the JSON.
        with contextlib.redirect_stdout(sys.stderr):
            state = set_up(game, moves)
            tree = searcher.tree(state)
            with screen.working("Searching"):
                fields = _as_json(searcher.search(tree))
            fields |= _go_outlook(state).fields() if is_go(state) else {}
        print(json.dumps(fields))
        return
    state = set_up(game, moves)
    tree = searcher.tree(state)
    output = screen.console()
    if is_go(state):
        output.print(_go_outlook(state).drawing(output.width), end="\n\n", soft_wrap=True)
    else:
        output.print(screen.board(state), end="\n\n", soft_wrap=True)
    output.print(screen.analysis(searcher.search_live(tree), output))


def _go_outlook(state: Any) -> "Outlook":
    from playout.cli.go import Outlook

    return Outlook(state)


def _as_json(result: Result) -> dict[str, Any]:
    named = zip(result._names, result.moves, strict=True)
    return {
        "move": result._names[0],
        "value": result.value,
        "values": result.values,
        "moves": [vars(stats) | {"move": name} for name, stats in named],
        "policy": result.policy,
        "line": result._line_names,
        "proven": result.proven,
        "simulations": result.simulations,
        "seconds": result.seconds,
    }
