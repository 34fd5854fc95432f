"""playout learn"""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors
from playout.cli.many_games import require_file_place
from playout.cli.positions import set_up
from playout.cli.specs import is_compiling
from playout.contract.arguments import require_number
from playout.learning.learn import learn
from playout.learning.model import Model

_join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join


def run(game: str, moves: str, out: Path | None, resume: Path | None, as_json: bool, **options: Any) -> None:
    with as_usage_errors("--"):
        require_number("seconds", options["seconds"])
    with screen.keeping_stdout_for_json(as_json):
        state = set_up(game, moves, seed=options["seed"])
        earlier = Model.load(resume) if resume else None
        path = out or resume or Path(f"{type(state).__name__}.model")
        _require_writable(path, may_replace=bool(out or resume))
        model = learn(state, resume=earlier, **options)
    model.save(path)
    if as_json:
        strength = model.strength and model.strength._asdict()
        screen.print_json({"game": model.game, "games": model.games, "strength": strength, "path": str(path)})
        return
    words = ["playout", "play", game, *["--compile"] * is_compiling(), "--evaluator", str(path)]
    lines = [
        f"Learned {model.game} from {model.games:,} games. It searches by {model._tuning}.",
        str(model.strength or "Learning was stopped early, so the latest weights have not been measured."),
        f"It is in {path}. Try: {_join(words)}",
    ]
    screen.say("\n".join(lines))


def _require_writable(path: Path, *, may_replace: bool) -> None:
    """Refuse a path that the model could not be saved to, before time is spent on learning."""
    require_file_place("--out", path)
    if path.exists() and not may_replace:
        raise UsageError(
            f"{path} exists. Go on from it with --resume {path}, or replace it with --out {path}"
        )
    folder = path.resolve().parent
    if (path.is_file() or not path.exists()) and not os.access(folder, os.W_OK):
        raise UsageError(f"no file can be written in {folder}. Name another place with --out")
