"""playout learn"""

from pathlib import Path
from typing import Any

from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, cleaning_up_when_terminated
from playout.cli.many_games import fresh_setups, require_file_place
from playout.cli.positions import set_up
from playout.cli.specs import command_line
from playout.contract.arguments import require_number
from playout.learning.learn import learn
from playout.learning.model import Model

_UNUSED = "It has not been shown to help, so a search leaves it out. A longer run may change that."


def run(game: str, moves: str, out: Path | None, resume: Path | None, as_json: bool, **options: Any) -> None:
    with as_usage_errors("--"):
        require_number("seconds", options["seconds"])
    with cleaning_up_when_terminated(), screen.keeping_stdout_for_json(as_json):
        state = set_up(game, moves, seed=options["seed"])
        earlier = Model.load(resume) if resume else None
        path = out or resume or Path(f"{type(state).__name__}.model")
        _require_free(path, may_replace=bool(out or resume))
        setups = None if moves.strip() else fresh_setups(game)
        model = learn(setups or state, resume=earlier, out=path, **options)
    if as_json:
        strength = model.strength and model.strength._asdict()
        screen.print_json(
            {
                "game": model.game,
                "games": model.games,
                "strength": strength,
                "is_used": model.is_used,
                "path": str(path),
            }
        )
        return
    usage = (
        f"It {'plays' if model.plays_alone else 'searches'} by {model._tuning}." if model.is_used else _UNUSED
    )
    lines = [
        f"Learned {model.game} from {model.games:,} games. {usage}",
        str(model.strength or "Learning was stopped early, so the latest weights have not been measured."),
        f"It is in {path}. Try: {command_line('play', game, '--evaluator', str(path))}",
    ]
    screen.say("\n".join(lines))


def _require_free(path: Path, *, may_replace: bool) -> None:
    require_file_place("--out", path)
    if path.exists() and not may_replace:
        raise UsageError(
            f"{path} exists. Go on from it with --resume {path}, or replace it with --out {path}"
        )
