"""playout view"""

from pathlib import Path
from typing import Any

from playout.api.tree import Tree, session_of
from playout.cli.failures import UsageError
from playout.cli.guidance import load_evaluator
from playout.cli.many_games import fresh_setups
from playout.cli.positions import set_up
from playout.cli.searching import SearchFlags
from playout.cli.specs import names_record, open_record
from playout.cli.strategies import load_strategy
from playout.contract.errors import FileError
from playout.contract.game import Game
from playout.viewer.game_tab import GameTab
from playout.viewer.options import Recorded, ViewerOptions
from playout.viewer.server import serve

# Advice in the errors of `Tree.load`, and its wording for the command line.
_ADVICE = {
    "pass it as evaluator=": "name it with --evaluator",
    "Pass the one that was at its root (tree.state)": "Set its root up with the game's options and --moves",
}


def run(
    game: str, moves: str, tree: Path | None, port: int | None, no_browser: bool, **settings: Any
) -> None:
    if tree is not None:
        _load(tree, game, moves, **settings).view(port=port, browser=not no_browser)
        return
    given = _viewer_options(game, moves, **settings)
    serve(lambda: GameTab(given), type(given.state).__name__, port, browser=not no_browser)


def _load(
    path: Path, game: str, moves: str, evaluator: str | None, seed: int | None, **settings: Any
) -> Tree:
    if given := [name for name, value in settings.items() if value is not None]:
        raise UsageError(f"--{given[0]} does not go with --tree: a saved tree has its own settings")
    state = set_up(game, moves, seed=seed)
    try:
        return Tree.load(path, state, evaluator=None if evaluator is None else load_evaluator(evaluator))
    except FileError as error:
        for program, command in _ADVICE.items():
            if program in str(error):
                raise UsageError(str(error).replace(program, command)) from None
        raise


def _whole_record(spec: str) -> tuple[Recorded, int]:
    """A Go record, and after how many moves to show it. A fault in a later move ends it there."""
    record, blank, count = open_record(spec)
    try:
        *earlier, end = record.positions(blank)
    except FileError:
        *earlier, end = record.positions(blank, count)
    played = [*zip(earlier, record.moves(), strict=False)]
    return Recorded(played, end, record.result, record.caution), len(played) if count is None else count


def _viewer_options(
    game: str,
    moves: str,
    seconds: float | None,
    evaluator: str | None,
    strategy: Path | None,
    **settings: Any,
) -> ViewerOptions:
    seconds = ViewerOptions.seconds if seconds is None else seconds
    flags = SearchFlags(seconds=seconds, simulations=None, evaluator=evaluator, **settings)
    played: list[tuple[Game, Any]] = []
    record = None
    if names_record(game) and not moves:
        record, count = _whole_record(game)
        positions = [*(position for position, _ in record.played), record.end]
        played, state = [*record.played[:count]], positions[count]
    else:
        state = set_up(game, moves, seed=settings["seed"], played=played)
    # A game that cannot be searched at all is reported here, before a page opens.
    tree = flags.tree(played[-1][0] if played and state.is_over() else state)
    return ViewerOptions(
        state,
        seconds=seconds,
        evaluator=session_of(tree).options.evaluator,
        strategy=load_strategy(strategy, played[0][0] if played else state) if strategy else None,
        is_start=not played,
        deals_first_game=not played and "=" not in game,  # options may name a deal, which must then be kept
        played=played,
        record=record,
        # A model or a strategy may be for this setup alone.
        setups=None if played or evaluator or strategy else fresh_setups(game),
        **settings,
    )
