"""Moves and values as people read them."""

import math
import operator
import re
from collections.abc import Sequence
from typing import Any

from playout.contract import turns
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.lines import Replay
from playout.contract.move_text import join_names
from playout.contract.traits import traits_of

_LONG_DECIMAL = re.compile(r"\d+\.\d{7,}(?:e-?\d+)?")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Text from a game or another program, with nothing in it that could steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def show_value(value: float | None) -> str:
    if value is None:
        return "-"
    if abs(value) >= 1e6:
        return f"{value:+.10g}"
    return f"{value:+.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:+.3g}"


def full_name(state: Game, move: Any) -> str:
    """The name of whatever `play` takes here. `move_name` knows a joint move only by its parts."""
    if state.player != SIMULTANEOUS:
        return turns.name_of(state, move)
    return join_names([turns.name_of(state, part) for part in move])


def names_along(start: Game, line: Sequence[Any]) -> list[str]:
    """The names of a line's moves. Steps may be slow, so it is played only if the game names its moves."""
    if type(start).move_name is Game.move_name:
        return [turns.name_of(None, move) for move in line]
    replay, names = Replay(start, traits_of(start)), []
    for move in line:
        names.append(turns.name_of(replay.state, own := replay.legal_form(move)))
        replay.play(own)
    return names


def rounded(name: str) -> str:
    """A sampled move's name, for a table that has no room for seventeen digits."""
    return _LONG_DECIMAL.sub(lambda number: f"{float(number[0]):.5g}", name)


def listed(names: Sequence[str], most: int = 5) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def aligned(rows: Sequence[Sequence[str]], numbers_from: float = math.inf) -> list[str]:
    """The lines of a table. Its columns of numbers are set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if column < numbers_from else str.rjust for column in range(len(widths))]
    return ["  ".join(map(operator.call, pads, row, widths)).rstrip() for row in rows]
