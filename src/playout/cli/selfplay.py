"""playout selfplay"""

import time
from pathlib import Path
from typing import Any

from playout.api.options import Gumbel
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.guidance import CONSTANTS, load_evaluator, read_selection
from playout.cli.many_games import playing
from playout.cli.positions import set_up
from playout.contract.wording import counted
from playout.learning.selfplay import selfplay


def run(
    game: str, evaluator: str, out: Path, moves: str, scheduler: str | None, as_json: bool, **options: Any
) -> None:
    with screen.keeping_stdout_for_json(as_json):
        state, function = set_up(game, moves), load_evaluator(evaluator)
    if not callable(function):
        raise UsageError("--evaluator: selfplay is for a network of your own; `playout learn` trains a model")
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out: {out} is not a folder")
    with as_usage_errors("--"):
        rule = {name: options.pop(name) for name in ("selection", *CONSTANTS) if name in options}
        options["selection"] = read_selection(Gumbel(), **rule)
    started = time.perf_counter()
    with playing(scheduler, options["workers"], as_json) as (client, report), refusals_as_usage_errors():
        options["progress"] = lambda done: report(done, options["games"])
        paths = selfplay(state, function, out, executor=client, **options)
    seconds = time.perf_counter() - started
    if as_json:
        screen.print_json({"games": options["games"], "shards": [*map(str, paths)], "seconds": seconds})
    else:
        shards = counted(len(paths), "shard")
        print(f"{options['games']:,} games are in {shards} in {out} ({seconds:.1f} s)")
