"""playout match"""

import contextlib
import dataclasses
import re
from typing import Any

from playout.arena.match import LARGEST_ELO, match
from playout.arena.result import MatchResult
from playout.cli import screen
from playout.cli.contestants import read_contest
from playout.cli.failures import UsageError
from playout.cli.many_games import playing

_FIGURES = "wins", "draws", "losses", "by_seat", "score", "margin", "elo", "elo_interval", "margin_interval"


def run(
    game: str, a: str, b: str, moves: str, scheduler: str | None, as_json: bool, fresh: bool, **options: Any
) -> None:
    with screen.keeping_stdout_for_json(as_json):
        start, players = read_contest(game, (a, b), moves, fresh, options)
    options["sprt"] = _read_sprt(options["sprt"])
    with playing(scheduler, options["workers"], as_json) as (client, report):
        options["progress"] = lambda so_far: report(len(so_far.games), options["games"], _standing(so_far))
        result = dataclasses.replace(match(start, *players, executor=client, **options), players=(a, b))
    if as_json:
        screen.print_json({name: getattr(result, name) for name in _FIGURES} | dataclasses.asdict(result))
    else:
        screen.say(str(result))


def _read_sprt(text: str | None) -> tuple[float, float] | None:
    if not text:
        return None
    with contextlib.suppress(ValueError):
        low, high = map(float, re.split(r"[,\s]+", text.strip()))
        if -LARGEST_ELO <= low < high <= LARGEST_ELO:
            return low, high
    raise UsageError(f"--sprt takes two Elo differences, the lower first, such as 0,30; not {text!r}")


def _standing(so_far: MatchResult) -> str:
    return f"+{so_far.wins} ={so_far.draws} -{so_far.losses}  Elo {so_far.elo:+z.0f}"
