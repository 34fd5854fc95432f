"""The search flags that commands share, and a search that shows its progress."""

import threading
from typing import Any

from rich.console import RenderableType
from rich.live import Live

from playout._game import Game, is_compiled
from playout._options import RAVE, UCT, Options, require_count, require_number
from playout._result import Result
from playout._tree import Tree
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors


def search_options(selection: str | None = None, **given: Any) -> dict[str, Any]:
    """Options as the command line has them, where the selection rule is a name with `c` and `equivalence`."""
    options = {name: value for name, value in given.items() if value is not None}
    constants = {name: options.pop(name) for name in ("c", "equivalence") if name in options}
    name = str(selection or ("rave" if "equivalence" in constants else "uct")).lower()
    if name not in ("uct", "rave") or (name == "uct" and "equivalence" in constants):
        raise ValueError(f"selection must be uct (with c) or rave (with c and equivalence), not {name!r}")
    return options | (
        {"selection": (RAVE if name == "rave" else UCT)(**constants)} if selection or constants else {}
    )


class Searcher:
    def __init__(self, seconds: float | None, simulations: int | None, **options: Any) -> None:
        with as_usage_errors("--"):
            self._seconds = None if seconds is None else require_number("seconds", seconds)
            self._simulations = None if simulations is None else require_count("simulations", simulations)
            self._options = search_options(**options)
            Options.parse(self._options)
        if seconds is None and simulations is None:
            self._seconds = 1.0

    def tree(self, state: Game) -> Tree:
        if self._options.get("transpositions") and not (is_compiled(state) or hasattr(type(state), "key")):
            raise UsageError("--transpositions needs a compiled game, or one with key()")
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
