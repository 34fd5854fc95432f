"""playout gtp"""

from typing import Any

from playout.cli.failures import UsageError
from playout.cli.searching import SearchFlags
from playout.cli.specs import load_game, names_record
from playout.games import Go
from playout.go.gtp.channel import take_standard_streams
from playout.go.gtp.commands import Commands, Settings
from playout.go.gtp.serving import serve


def run(game: str, reported_version: str | None, resign: bool, capture_dead: bool, **settings: Any) -> None:
    flags, channel = SearchFlags(**settings), take_standard_streams()
    if names_record(game):
        raise UsageError("an engine starts from a board such as go:size=9, and gets a record by loadsgf")
    if not isinstance(start := load_game(game), Go):
        raise UsageError(f"GTP is for Go, not for {type(start).__name__}")

    def new_board(size: int) -> Any:
        return load_game(game, {"size": size, "handicap": 0})

    chosen = Settings(
        new_board,
        flags.tree,
        flags.seconds,
        flags.simulations,
        reported_version,
        resign,
        capture_dead,
    )
    serve(Commands(start, chosen, channel), channel)
