"""playout match"""

import dataclasses
import inspect
import math
import re
from collections.abc import Callable
from typing import Any

from playout.api.specs import read_options
from playout.arena.match import match
from playout.arena.players import PlayerSpec, player_from, try_seating
from playout.arena.result import MatchResult
from playout.arena.setups import Setups, Start
from playout.cli import screen
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.many_games import fresh_setups, playing, require_folder
from playout.cli.positions import set_up
from playout.cli.searching import search_options
from playout.cli.specs import load_function
from playout.contract.arguments import require_number
from playout.contract.game import Game
from playout.go.customs import refuse_other_games

_FIGURES = "wins", "draws", "losses", "by_seat", "score", "margin", "elo", "elo_interval", "margin_interval"
_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([A-Za-z_]\w*)")


def run(
    game: str, a: str, b: str, moves: str, scheduler: str | None, as_json: bool, fresh: bool, **options: Any
) -> None:
    with screen.keeping_stdout_for_json(as_json):
        state = set_up(game, moves)
        if state.players == 1:
            name = type(state).__name__
            raise UsageError(f"a match is between two players or more, and {name} has 1. Try playout study")
        players = [_read_player(text, state, lambda own: set_up(game, moves, own)) for text in (a, b)]
        start = _fresh_start(game, moves, players) if fresh else state
        if options["sgf"] or any(map(_is_engine, (a, b))):
            with as_usage_errors():
                refuse_other_games(state, "--sgf and GTP engines are")
        with as_usage_errors("--"):
            require_number("timeout", options["timeout"])
        require_folder("--record", options["record"])
        for text, player in zip((a, b), players, strict=True):
            if not _is_engine(text):
                with refusals_as_usage_errors(f"player {text}: "):
                    try_seating(player_from(player), state)
    options["sprt"] = _read_sprt(options["sprt"])
    with playing(scheduler, options["workers"], as_json) as (client, report):
        options["progress"] = lambda so_far: report(len(so_far.games), options["games"], _standing(so_far))
        result = dataclasses.replace(match(start, *players, executor=client, **options), players=(a, b))
    if as_json:
        screen.print_json({name: getattr(result, name) for name in _FIGURES} | dataclasses.asdict(result))
    else:
        screen.say(str(result))


def _fresh_start(game: str, moves: str, players: list[PlayerSpec]) -> Start:
    if moves.strip():
        raise UsageError("--moves belong to one setup, so they do not go with --fresh")
    if any(isinstance(player, dict) and "game" in player for player in players):
        raise UsageError("a player's own options for the game do not go with --fresh")
    if not (start := fresh_setups(game)) or not Setups(start, 0).vary:
        raise UsageError(
            "--fresh needs a class whose setup follows a `seed` in its __init__, and no seed= after its name"
        )
    return start


def _is_engine(text: str) -> bool:
    return text.strip().lower().startswith("gtp:")


def _read_player(text: str, state: Game, variant: Callable[[dict[str, Any]], Game]) -> PlayerSpec:
    player: PlayerSpec = text
    if not _is_engine(text) and (function := _FUNCTION.fullmatch(text)):
        return load_function(function[1], function[2])
    with as_usage_errors(f"player {text}: "):
        if "=" in text and not text.lower().startswith("minimax") and not _is_engine(text):
            settings = read_options(text)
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


def _standing(so_far: MatchResult) -> str:
    return f"+{so_far.wins} ={so_far.draws} -{so_far.losses}  Elo {so_far.elo:+.0f}"
