"""playout match"""

import contextlib
import dataclasses
import inspect
import json
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from playout.api.specs import read_options
from playout.arena.match import match
from playout.arena.players import PlayerSpec, player_from
from playout.arena.result import MatchResult
from playout.cli import screen
from playout.cli.failures import (
    UsageError,
    as_usage_errors,
    cleaning_up_when_terminated,
    refusals_as_usage_errors,
)
from playout.cli.positions import set_up
from playout.cli.searching import search_options
from playout.cli.specs import load_function
from playout.cluster.scheduler import connected
from playout.contract.arguments import require_number
from playout.contract.game import Game
from playout.go.detect import is_go

_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([A-Za-z_]\w*)")


def run(
    game: str,
    a: str,
    b: str,
    moves: str,
    sprt: str | None,
    record: Path | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    state = set_up(game, moves)
    if state.players != 2:
        raise UsageError(f"a match is between two players, and {type(state).__name__} has {state.players}")
    players = [_read_player(text, state, lambda own: set_up(game, moves, own)) for text in (a, b)]
    if not is_go(state) and (options["sgf"] or any(map(_is_engine, (a, b)))):
        raise UsageError(f"--sgf and GTP engines are for Go, not for {type(state).__name__}")
    with as_usage_errors("--"):
        require_number("timeout", options["timeout"])
    if record and not record.parent.is_dir():
        raise UsageError(f"--record: there is no folder {record.parent}")
    for text, player in zip((a, b), players, strict=True):
        if not _is_engine(text):
            with screen.announcing_compilation(), refusals_as_usage_errors(f"player {text}: "):
                player_from(player).seat(state.copy(), 0, 0).close()
    if scheduler and options["workers"]:
        raise UsageError("--workers counts local processes, so it does not go with --scheduler")
    options |= {"sprt": _read_sprt(sprt), "record": record}
    with (
        cleaning_up_when_terminated(),
        connected(scheduler) as client,
        screen.announcing_compilation(),
        _progress(options["games"]) as progress,
    ):
        result = match(state, *players, executor=client, progress=progress, **options)
    result = dataclasses.replace(result, players=(a, b))
    if as_json:
        print(json.dumps(_as_json(result)))
    else:
        screen.console().print(screen.plain(str(result)), soft_wrap=True)


def _is_engine(text: str) -> bool:
    return text.strip().lower().startswith("gtp:")


def _read_player(text: str, state: Game, variant: Callable[[dict[str, Any]], Game]) -> PlayerSpec:
    player: PlayerSpec = text
    if not _is_engine(text) and (function := _FUNCTION.fullmatch(text)):
        return load_function(function[1], function[2])
    with as_usage_errors(f"player {text}: "):
        if "=" in text and not text.lower().startswith("minimax") and not _is_engine(text):
            settings = read_options(text.removeprefix("mcts:"))
            own = {
                name: settings.pop(name)
                for name in inspect.signature(type(state)).parameters
                if name in settings
            }
            player = search_options(state, **settings) | ({"game": variant(own)} if own else {})
        player_from(player)
    return player


def _read_sprt(text: str | None) -> tuple[float, float] | None:
    try:
        low, high = map(float, re.split(r"[,\s]+", text.strip())) if text else (0, 1)
    except ValueError:
        low = high = math.nan
    if not -2000 <= low < high <= 2000:
        raise UsageError(f"--sprt takes two Elo differences, the lower first, such as 0,30; not {text!r}")
    return (low, high) if text else None


@contextlib.contextmanager
def _progress(games: int) -> Iterator[Callable[[MatchResult], None] | None]:
    if not screen.shows_progress():
        yield None
        return
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=screen.console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=games)

        def show(so_far: MatchResult) -> None:
            counts = f"+{so_far.wins} ={so_far.draws} -{so_far.losses}"
            bar.update(task, completed=len(so_far.games), description=f"{counts}  Elo {so_far.elo:+.0f}")

        yield show


def _as_json(result: MatchResult) -> dict[str, Any]:
    elo, *interval = (value if math.isfinite(value) else None for value in (result.elo, *result.elo_interval))
    counts = {name: getattr(result, name) for name in ("wins", "draws", "losses", "by_seat", "score")}
    return counts | {"elo": elo, "elo_interval": interval} | dataclasses.asdict(result)
