"""playout selfplay"""

import contextlib
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from playout.api.options import Gumbel
from playout.cli import screen
from playout.cli.failures import (
    UsageError,
    as_usage_errors,
    cleaning_up_when_terminated,
    refusals_as_usage_errors,
)
from playout.cli.guidance import load_evaluator, read_selection
from playout.cli.positions import set_up
from playout.cluster.scheduler import connected
from playout.inspection.wording import counted
from playout.training.selfplay import selfplay


def run(
    game: str,
    evaluator: str,
    out: Path,
    moves: str,
    scheduler: str | None,
    as_json: bool,
    rule: dict[str, Any],
    **options: Any,
) -> None:
    state, function = set_up(game, moves), load_evaluator(evaluator)
    if not callable(function):
        raise UsageError("--evaluator: selfplay is for a network of your own; `playout learn` trains a model")
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out: {out} is not a folder")
    if scheduler and options["workers"]:
        raise UsageError("--workers counts local processes, so it does not go with --scheduler")
    with as_usage_errors("--"):
        options["selection"] = read_selection(Gumbel(), **rule)
    started = time.perf_counter()
    with (
        cleaning_up_when_terminated(),
        connected(scheduler) as client,
        screen.announcing_compilation(),
        _progress(options["games"]) as show,
        refusals_as_usage_errors(),
    ):
        paths = selfplay(state, function, out, executor=client, progress=show, **options)
    seconds = time.perf_counter() - started
    if as_json:
        print(json.dumps({"games": options["games"], "shards": [*map(str, paths)], "seconds": seconds}))
    else:
        shards = counted(len(paths), "shard")
        print(f"{options['games']:,} games are in {shards} in {out} ({seconds:.1f} s)")


@contextlib.contextmanager
def _progress(games: int) -> Iterator[Callable[[int], None] | None]:
    if not screen.shows_progress():
        yield None
        return
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=screen.console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=games)
        yield lambda done: bar.update(task, completed=done)
