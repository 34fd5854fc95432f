"""playout profile"""

import collections
import linecache
from collections.abc import Iterable
from pathlib import Path

from rich.table import Column, Table

from playout.api.check.report import describe_ways_out
from playout.api.profile import profile
from playout.cli import screen
from playout.cli.failures import refusals_as_usage_errors
from playout.cli.positions import set_up
from playout.cli.specs import compiling_games

_FUNCTIONS_SHOWN, _LINES_SHOWN = 8, 15
_LEAST_SHARE_SHOWN = 0.005
Row = tuple[float, *tuple[str, ...]]  # a share of the time, and what has taken it


def run(game: str, moves: str, seconds: float, horizon: int | None) -> None:
    with compiling_games(True):
        state = set_up(game, moves)
    name = type(state).__name__
    with screen.working(f"Profiling {name}"), refusals_as_usage_errors():
        found = profile(state, seconds, horizon=horizon)
    screen.say(f"{name}, compiled: {found.speed:,.0f} simulations a second on one thread.")
    _show(
        "part",
        [
            (sum(found.lines.values()), "the rules"),
            (found.handling, "copying positions, keys, and picking random moves"),
            (found.tree, "the tree"),
            (found.interpreter, "the interpreter"),
        ],
    )
    functions = collections.defaultdict[tuple[str, str], float](float)
    for ((file, _), function), share in found.lines.items():
        functions[function, _short_name(file)] += share
    _show("function", _largest(((share, *place) for place, share in functions.items()), _FUNCTIONS_SHOWN))
    lines = collections.defaultdict[tuple[str, str], float](float)
    for ((file, number), _), share in found.lines.items():
        lines[f"{_short_name(file)}:{number}", linecache.getline(file, number).strip()] += share
    _show("line", _largest(((share, *place) for place, share in lines.items()), _LINES_SHOWN))
    screen.say(describe_ways_out(found.ways_out))


def _short_name(file: str) -> str:
    path = Path(file)
    return f"{path.parent.name}/{path.name}" if path.stem == "__init__" else path.name


def _largest(rows: Iterable[Row], count: int) -> list[Row]:
    return sorted((row for row in rows if row[0] >= _LEAST_SHARE_SHOWN), reverse=True)[:count]


def _show(heading: str, rows: list[Row]) -> None:
    columns = Column("time", justify="right", no_wrap=True), Column(heading, no_wrap=True)
    table = Table(*columns, box=None, pad_edge=False, header_style="dim")
    for share, *texts in rows:
        table.add_row(f"{share:.1%}", *map(screen.plain, texts))
    if rows:
        screen.console().print("", table)
