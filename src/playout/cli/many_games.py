"""What the commands that play many games share: new setups, where games are played, and a progress bar."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from playout.arena.setups import construct, takes_seed
from playout.cli import screen
from playout.cli.failures import UsageError, cleaning_up_when_terminated
from playout.cli.specs import named_class
from playout.cluster.scheduler import connected
from playout.contract.game import Game

Report = Callable[..., None]  # takes the games done, the games in all, and perhaps a remark


def fresh_setups(spec: str, overrides: dict[str, Any] | None = None) -> Callable[[int], Game] | None:
    """A function from a seed to a new game of the named class. None for a record or a library's game.

    The class gets the seed only if it takes one and the command line has not fixed it.
    """
    if not (named := named_class(spec)):
        return None
    cls, options = named[0], named[1] | (overrides or {})
    return functools.partial(construct, cls, options, takes_seed(cls) and "seed" not in options)


def require_folder(flag: str, file: Path | None) -> None:
    """Refuse a file whose folder is missing, before time is spent on the games."""
    if file and not file.parent.is_dir():
        raise UsageError(f"{flag}: there is no folder {file.parent}")


def require_file_place(flag: str, file: Path | None) -> None:
    require_folder(flag, file)
    if file and file.is_dir():
        raise UsageError(f"{flag}: {file} is a folder")


@contextlib.contextmanager
def playing(scheduler: str | None, workers: int | None, as_json: bool) -> Iterator[tuple[Any, Report]]:
    """Yields the scheduler's client, or None for local processes, and a function that shows progress."""
    if scheduler and workers:
        raise UsageError("--workers counts local processes, so it does not go with --scheduler")
    with (
        cleaning_up_when_terminated(),
        connected(scheduler) as client,
        screen.working("Starting") as show,
        screen.keeping_stdout_for_json(as_json),
    ):
        yield client, lambda done, total, remark="": show(done / total, f"{done:,}/{total:,} {remark}")
