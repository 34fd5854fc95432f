"""The game and the players of a match or a tournament, from the command line."""

import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from playout.api.specs import read_options
from playout.arena.players import PlayerSpec, player_from, try_seating
from playout.arena.setups import Setups, Start
from playout.cli.failures import UsageError, as_usage_errors, refusals_as_usage_errors
from playout.cli.many_games import fresh_setups, require_folder
from playout.cli.positions import set_up
from playout.cli.searching import search_options
from playout.cli.strategies import load_strategy
from playout.cli.user_code import load_function
from playout.contract.arguments import require_number
from playout.contract.game import Game
from playout.go.customs import refuse_other_games

_FUNCTION = re.compile(r"(.+\.py|[\w.]+):([A-Za-z_]\w*)")


def read_contest(
    game: str, texts: Sequence[str], moves: str, fresh: bool, options: Mapping[str, Any]
) -> tuple[Start, list[PlayerSpec]]:
    """Where the games start, and the players. It also refuses bad `options`, in the command's words."""
    state = set_up(game, moves)
    if state.players == 1:
        name = type(state).__name__
        raise UsageError(f"a match is between two players or more, and {name} has 1. Try playout study")
    players = [_read_player(text, state, lambda own: set_up(game, moves, own)) for text in texts]
    start = _fresh_start(game, moves, players) if fresh else state
    if options.get("sgf") or any(map(_is_engine, texts)):
        with as_usage_errors():
            refuse_other_games(state, "--sgf and GTP engines are")
    with as_usage_errors("--"):
        require_number("timeout", options["timeout"])
    require_folder("--record", options["record"])
    for text, player in zip(texts, players, strict=True):
        if not _is_engine(text):
            with refusals_as_usage_errors(f"player {text}: "):
                try_seating(player_from(player), state)
    return start, players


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
    if text.endswith(".strategy") or (text != "random" and os.path.isfile(text) and not text.endswith(".py")):
        return load_strategy(text, state)
    with as_usage_errors(f"player {text}: "):
        if "=" in text and not text.lower().startswith("minimax") and not _is_engine(text):
            settings = read_options(text)
            # A setting that the game's `__init__` takes gives this player its own version of the game.
            own = {
                name: settings.pop(name)
                for name in inspect.signature(type(state)).parameters
                if name in settings
            }
            player = search_options(state, **settings) | ({"game": variant(own)} if own else {})
        player_from(player)  # only to refuse a bad one
    return player
