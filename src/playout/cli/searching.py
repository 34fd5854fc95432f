"""The search flags that commands share, and a search that shows its progress."""

import threading
from typing import Any

from rich.console import RenderableType
from rich.live import Live

from playout._game import Game
from playout._options import UCT, Options, require_count, require_number
from playout._result import Result
from playout._tree import Tree
from playout.cli import screen
from playout.cli.failures import UsageError


class Searcher:
    def __init__(
        self, seconds: float | None, simulations: int | None, c: float | None, **options: Any
    ) -> None:
        try:
            self._seconds = None if seconds is None else require_number("seconds", seconds)
            self._simulations = None if simulations is None else require_count("simulations", simulations)
            self._options: dict[str, Any] = options | ({} if c is None else {"selection": UCT(c=c)})
            Options.parse(self._options)
        except ValueError as error:
            raise UsageError(f"--{error}") from None
        if seconds is None and simulations is None:
            self._seconds = 1.0

    def tree(self, state: Game) -> Tree:
        with screen.announcing_compilation():
            return Tree(state, **self._options)

    def search(self, tree: Tree) -> Result:
        return tree.search(seconds=self._seconds, simulations=self._simulations)

    def search_live(self, tree: Tree) -> Result:
        """Search with the table redrawn as it goes. Ctrl-C ends the search early, and keeps its result."""
        if not screen.shows_progress():
            return self.search(tree)
        output, searching = screen.console(), threading.Event()

        def table() -> RenderableType:
            result = tree._progress() if searching.is_set() else None
            return screen.analysis(result, output) if result else "Searching"

        with Live(console=output, get_renderable=table, transient=True, refresh_per_second=8):
            searching.set()
            try:
                return self.search(tree)
            except KeyboardInterrupt:
                if result := tree._progress():
                    return result
                raise
