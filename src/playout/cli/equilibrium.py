"""playout equilibrium"""

from pathlib import Path
from typing import Any

from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.many_games import fresh_setups, require_file_place
from playout.cli.positions import set_up
from playout.cli.specs import command_line, solving_games
from playout.contract.arguments import require_number
from playout.solving.equilibrium import equilibrium


def run(game: str, moves: str, out: Path | None, rows: int, as_json: bool, **options: Any) -> None:
    with as_usage_errors("--"):
        if options["target"] is not None:  # a target of 0 may never be reached, so it needs a limit
            require_number("target", options["target"], zero=bool(options["seconds"]))
        if options["seconds"] is not None:
            require_number("seconds", options["seconds"])
    require_file_place("--out", out)
    with screen.keeping_stdout_for_json(as_json), solving_games(), refusals_as_usage_errors():
        state = set_up(game, moves, seed=options["seed"])
        if state.is_over():
            raise UsageError("the game is already over, so there is nothing to solve")
        setups = None if moves.strip() else fresh_setups(game)
        strategy = equilibrium(setups or state, **options)
        if out:
            strategy.save(out)
        shown = strategy._first_rows(rows)[0] if as_json else []
    if as_json:
        names = "game", "values", "exploitability", "situations", "sampled"
        figures = {name: getattr(strategy, name) for name in names}
        screen.print_json(figures | {"rows": [row._asdict() for row in shown], "path": out and str(out)})
        return
    screen.say(strategy.table(rows))
    if out:
        screen.say(f"\nIt is in {out}. Try: {command_line('play', game, '--strategy', str(out))}")
