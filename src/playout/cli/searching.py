"""The search flags that commands share, and a search that shows its progress."""

import collections
from typing import Any

from playout.api.options import Gumbel, Options
from playout.api.planning import usual_selection
from playout.api.result import Result
from playout.api.tree import Tree, session_of
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.guidance import CONSTANTS, load_evaluator, read_selection
from playout.contract.arguments import require_count, require_number
from playout.contract.game import Game, is_compiled

_USUAL_SECONDS = 1.0


def search_options(state: Game, selection: str | None = None, **given: Any) -> dict[str, Any]:
    """Options as the command line has them: the selection rule by name and constants, the evaluator by file.

    What is not given stays as the game's own rule has it.
    """
    options = {name: value for name, value in given.items() if value is not None}
    constants = {name: options.pop(name) for name in CONSTANTS if name in options}
    if "evaluator" in options:
        options["evaluator"] = load_evaluator(options["evaluator"])
    if selection or constants:
        usual = usual_selection(state, Options(evaluator=options.get("evaluator")))
        options["selection"] = read_selection(usual, selection, **constants)
    return options


class SearchFlags:
    """A command's budget and options. They are checked at once, before any game is loaded."""

    def __init__(self, seconds: float | None, simulations: int | None, **options: Any) -> None:
        with as_usage_errors("--"):
            self.seconds = None if seconds is None else require_number("seconds", seconds)
            self.simulations = None if simulations is None else require_count("simulations", simulations)
            chosen = Options.parse(search_options(Game(), **options))
        if isinstance(chosen.selection, Gumbel) and simulations is None:
            raise UsageError("--selection gumbel needs --simulations")
        self._options = options

    def tree(self, state: Game, **overrides: Any) -> Tree:
        if self._options.get("transpositions") and not (is_compiled(state) or hasattr(type(state), "key")):
            raise UsageError("--transpositions needs a compiled game, or one with key()")
        with refusals_as_usage_errors():
            return Tree(state, **search_options(state, **self._options | overrides))

    @property
    def budget(self) -> dict[str, Any]:
        seconds = self.seconds or (None if self.simulations else _USUAL_SECONDS)
        return {"seconds": seconds, "simulations": self.simulations}

    def analyze(self, tree: Tree) -> None:
        """Search with the table redrawn as it goes. On a terminal Ctrl-C ends that, and keeps the result."""
        state, latest = tree.state, collections.deque[Result](maxlen=1)
        progress = latest.append if screen.shows_progress() else None
        with screen.working("Searching", below=lambda: screen.analysis(latest[0], state) if latest else ""):
            try:
                result = tree.search(**self.budget, progress=progress)
            except KeyboardInterrupt:
                if not latest:
                    raise
                session_of(tree).settle()
                result = session_of(tree).so_far() or latest[0]
        screen.console().print(screen.analysis(result, state))
