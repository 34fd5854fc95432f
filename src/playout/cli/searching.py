"""The search flags that commands share, and a search that shows its progress."""

import threading
from typing import Any

from rich.console import RenderableType
from rich.live import Live

from playout.api.options import PUCT, UCT, Gumbel, Options
from playout.api.result import Result
from playout.api.tree import Tree, session_of
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.guidance import CONSTANTS, load_evaluator, read_selection
from playout.contract.arguments import require_count, require_number
from playout.contract.game import Game, is_compiled


def search_options(state: Game | None, selection: str | None = None, **given: Any) -> dict[str, Any]:
    """Options as the command line has them: the selection rule by name and constants, the evaluator by file.

    What is not given stays as the game's own rule has it.
    """
    options = {name: value for name, value in given.items() if value is not None}
    constants = {name: options.pop(name) for name in CONSTANTS if name in options}
    own = state.selection if hasattr(type(state), "selection") else None  # type: ignore[union-attr]
    if "evaluator" in options:
        evaluator = options["evaluator"] = load_evaluator(options["evaluator"])
        own = PUCT() if callable(evaluator) else evaluator._selection()
    if selection or constants:
        options["selection"] = read_selection(own or UCT(), selection, **constants)
    return options


class Searcher:
    def __init__(self, seconds: float | None, simulations: int | None, **options: Any) -> None:
        with as_usage_errors("--"):
            self.seconds = None if seconds is None else require_number("seconds", seconds)
            self.simulations = None if simulations is None else require_count("simulations", simulations)
            chosen = Options.parse(search_options(None, **options))
        if isinstance(chosen.selection, Gumbel) and simulations is None:
            raise UsageError("--selection gumbel needs --simulations")
        self._options = options

    def tree(self, state: Game, **overrides: Any) -> Tree:
        if self._options.get("transpositions") and not (is_compiled(state) or hasattr(type(state), "key")):
            raise UsageError("--transpositions needs a compiled game, or one with key()")
        with screen.announcing_compilation(), refusals_as_usage_errors():
            return Tree(state, **search_options(state, **self._options | overrides))

    @property
    def budget(self) -> dict[str, Any]:
        seconds = self.seconds or (None if self.simulations else 1.0)
        return {"seconds": seconds, "simulations": self.simulations}

    def search(self, tree: Tree) -> Result:
        return tree.search(**self.budget)

    def search_live(self, tree: Tree) -> Result:
        """Search with the table redrawn as it goes. Ctrl-C ends the search early, and keeps its result."""
        if not screen.shows_progress():
            return self.search(tree)
        output, searching, state = screen.console(), threading.Event(), tree.state

        def table() -> RenderableType:
            result = session_of(tree).so_far() if searching.is_set() else None
            return screen.analysis(result, state, output) if result else "Searching"

        with Live(console=output, get_renderable=table, transient=True, refresh_per_second=8):
            searching.set()
            try:
                return self.search(tree)
            except KeyboardInterrupt:
                session_of(tree).settle()
                if result := session_of(tree).so_far():
                    return result
                raise
