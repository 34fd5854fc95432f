"""The search flags that commands share, and a search that shows its progress."""

import dataclasses
import threading
from typing import Any

from rich.console import RenderableType
from rich.live import Live

from playout._game import Game, is_compiled
from playout._options import RAVE, UCT, Options, require_count, require_number
from playout._result import Result
from playout._tree import Tree
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors


def search_options(state: Game | None, selection: str | None = None, **given: Any) -> dict[str, Any]:
    """Options as the command line has them, where the selection rule is a name with `c` and `equivalence`.

    What is not given stays as the game's own rule has it.
    """
    options = {name: value for name, value in given.items() if value is not None}
    constants = {name: options.pop(name) for name in ("c", "equivalence") if name in options}
    own = state.selection if hasattr(type(state), "selection") else None  # type: ignore[union-attr]
    name = str(
        selection or ("rave" if "equivalence" in constants or isinstance(own, RAVE) else "uct")
    ).lower()
    if name not in ("uct", "rave") or (name == "uct" and "equivalence" in constants):
        raise ValueError(f"selection must be uct (with c) or rave (with c and equivalence), not {name!r}")
    if selection or constants:
        rule = RAVE if name == "rave" else UCT
        options["selection"] = dataclasses.replace(own if isinstance(own, rule) else rule(), **constants)
    return options


class Searcher:
    def __init__(self, seconds: float | None, simulations: int | None, **options: Any) -> None:
        with as_usage_errors("--"):
            self.seconds = None if seconds is None else require_number("seconds", seconds)
            self.simulations = None if simulations is None else require_count("simulations", simulations)
            Options.parse(search_options(None, **options))
        self._options = options

    def tree(self, state: Game, **overrides: Any) -> Tree:
        if self._options.get("transpositions") and not (is_compiled(state) or hasattr(type(state), "key")):
            raise UsageError("--transpositions needs a compiled game, or one with key()")
        with screen.announcing_compilation(), refusals_as_usage_errors():
            return Tree(state, **search_options(state, **self._options | overrides))

    def search(self, tree: Tree) -> Result:
        seconds = self.seconds or (None if self.simulations else 1.0)
        return tree.search(seconds=seconds, simulations=self.simulations)

    def search_live(self, tree: Tree) -> Result:
        """Search with the table redrawn as it goes. Ctrl-C ends the search early, and keeps its result."""
        if not screen.shows_progress():
            return self.search(tree)
        output, searching, state = screen.console(), threading.Event(), tree.state

        def table() -> RenderableType:
            result = tree._progress() if searching.is_set() else None
            return screen.analysis(result, state, output) if result else "Searching"

        with Live(console=output, get_renderable=table, transient=True, refresh_per_second=8):
            searching.set()
            try:
                return self.search(tree)
            except KeyboardInterrupt:
                with tree._exclusively():
                    tree._store.collect_best()
                if result := tree._progress():
                    return result
                raise
