"""playout analyze"""

import contextlib
import json
import sys
from typing import Any

from playout._result import Result
from playout.cli import screen
from playout.cli.positions import set_up
from playout.cli.searching import Searcher


def run(game: str, moves: str, as_json: bool, **settings: Any) -> None:
    searcher = Searcher(**settings)
    if as_json:
        # Whatever the game prints must not spoil the JSON.
        with contextlib.redirect_stdout(sys.stderr):
            result = _search_quietly(searcher, game, moves)
        print(json.dumps(_as_json(result)))
        return
    state = set_up(game, moves)
    tree = searcher.tree(state)
    output = screen.console()
    output.print(screen.board(state), end="\n\n", soft_wrap=True)
    output.print(screen.analysis(searcher.search_live(tree), output))


def _search_quietly(searcher: Searcher, game: str, moves: str) -> Result:
    tree = searcher.tree(set_up(game, moves))
    with screen.working("Searching"):
        return searcher.search(tree)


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
