"""What the commands that play many games share: new setups, where games are played, and a progress bar."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from playout.arena.setups import takes_seed
from playout.cli import screen
from playout.cli.failures import UsageError, cleaning_up_when_terminated
from playout.cli.specs import named_class
from playout.cluster.scheduler import connected
from playout.contract.game import Game


def fresh_setups(spec: str, overrides: dict[str, Any] | None = None) -> Callable[[int], Game] | None:
    """A function from a seed to a new game of the named class. None for a record or a library's game.

    The class gets the seed only if it takes one and the command line has not fixed it.
    """
    if not (named := named_class(spec)):
        return None
    cls, options = named[0], named[1] | (overrides or {})
    return functools.partial(_construct, cls, options, takes_seed(cls) and "seed" not in options)


def _construct(cls: Callable[..., Game], options: dict[str, Any], is_seeded: bool, seed: int) -> Game:
    return cls(**options, seed=seed) if is_seeded else cls(**options)


def require_folder(flag: str, file: Path | None) -> None:
    """Refuse a file whose folder is missing, before time is spent on the games."""
    if file and not file.parent.is_dir():
        raise UsageError(f"{flag}: there is no folder {file.parent}")


@contextlib.contextmanager
def keeping_stdout_for_json(as_json: bool) -> Iterator[None]:
    """Whatever the game prints goes to standard error, also in the workers, which inherit the descriptor."""
    with contextlib.ExitStack() as stack:
        if as_json:
            output = os.dup(1)
            stack.callback(os.close, output)
            stack.callback(os.dup2, output, 1)
            os.dup2(2, 1)
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield


@contextlib.contextmanager
def playing_on(scheduler: str | None, workers: int | None) -> Iterator[Any]:
    """Yields the scheduler's client, or None for local processes."""
    if scheduler and workers:
        raise UsageError("--workers counts local processes, so it does not go with --scheduler")
    with cleaning_up_when_terminated(), connected(scheduler) as client, screen.announcing_compilation():
        yield client


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[..., None] | None]:
    """Yields a function of the games done, the games in all and a remark; or None if the output is piped."""
    if not screen.shows_progress():
        yield None
        return
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=screen.console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, remark="": bar.update(task, completed=done, total=total, description=remark)
