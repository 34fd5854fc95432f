"""A trial for recorded data that an environment replays, such as prices. Its later rows are the future."""

import bisect
import enum
import types
import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from playout.adapters._copying import difference, is_data
from playout.adapters._environments import Environment
from playout.adapters._episodes import play_on_copy
from playout.adapters._spaces import is_space
from playout.adapters._steering import Luck
from playout.contract.validation import stopping_endless_loops

_MOST_TABLES, _TABLE_STEPS, _FEWEST_TABLE_STEPS, _TABLE_EPISODES = 12, 8, 3, 8


def replayed_table(game: Environment) -> str | None:
    """A warning's text, if the observations show some table a row a step, whatever the agent does."""
    episodes = [play_on_copy(game, _TABLE_STEPS, Luck(seed)) for seed in range(_TABLE_EPISODES)]
    steps = min(len(episode.views) for episode in episodes) - 1
    if steps < _FEWEST_TABLE_STEPS:
        return None
    later = dict(_tables(episodes[0].end.sandbox.subject.unwrapped))
    tables = _tables(game.sandbox.subject.unwrapped)
    steady = [(path, table) for path, table in tables if path in later and _ends_with(table, later[path])]
    for path, table in steady[:_MOST_TABLES]:
        if _is_read_row_by_row(game, path, table, [episode.views[: steps + 1] for episode in episodes]):
            name = ".".join(map(str, path))
            return f"its observations show `{name}` a row at a time, and a copy holds the rows to come"
    return None


def _is_read_row_by_row(game: Environment, path: tuple[Any, ...], table: Any, views: list[list[Any]]) -> bool:
    """Whether more steps need more rows of the table, and the same number in every episode."""

    def suffice(rows: int, steps: int, seed: int) -> bool:
        """Whether the observations stay the same when all later rows are replaced."""
        twin = game.copy()
        holder = twin.sandbox.subject.unwrapped
        for name in path[:-1]:
            holder = _members(holder)[name]
        _members(holder)[path[-1]] = _with_rows(table, [min(row, rows - 1) for row in range(len(table))])
        try:
            with stopping_endless_loops(), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                shown = play_on_copy(twin, steps, Luck(seed)).views
        except Exception:  # the rules were not written for such a table
            return False
        return [view[0] for view in shown] == [view[0] for view in views[seed][: steps + 1]]

    def needed(steps: int) -> int:
        return bisect.bisect_left(range(len(table)), True, lo=1, key=lambda rows: suffice(rows, steps, 0))

    last = len(views[0]) - 1
    if suffice(1, last, 0):
        return False
    early, late = needed(1), needed(last)
    return 2 * (late - early) >= last - 1 and all(
        suffice(rows, steps, seed) and (rows == 1 or not suffice(rows - 1, steps, seed))
        for seed in range(1, len(views))
        for rows, steps in ((early, 1), (late, last))
    )


def _members(holder: Any) -> dict[Any, Any]:
    return holder if isinstance(holder, dict) else getattr(holder, "__dict__", {})


def _tables(holder: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Sequences, arrays and data frames, in the attributes or one level further in."""
    for name, value in _members(holder).items():
        if _is_table(value):
            if len(value) > _FEWEST_TABLE_STEPS:
                yield (*path, name), value
        elif not path and is_data(value) and not _is_shared(name, value):
            yield from _tables(value, (name,))


def _is_table(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return type(value) in (list, tuple, deque) or hasattr(type(value), "iloc")


def _is_shared(name: str, value: Any) -> bool:
    """Whether copies share this attribute, so that no trial may change it."""
    kind: type = type(value)
    is_constant = name in ("spec", "metadata", "_saved_kwargs", "P") or is_space(kind)
    return is_constant or isinstance(value, types.ModuleType | enum.Enum)


def _ends_with(table: Any, later: Any) -> bool:
    """Whether `later` is the table or its tail. Steps leave recorded data alone, or take its first rows."""
    taken = len(table) - len(later)
    return taken >= 0 and difference(_with_rows(table, [*range(taken, len(table))]), later) is None


def _with_rows(table: Any, rows: list[int]) -> Any:
    if hasattr(table, "iloc"):
        return table.iloc[rows].set_axis(table.index[len(table) - len(rows) :])
    if isinstance(table, np.ndarray):
        return table[rows]
    return type(table)(map([*table].__getitem__, rows))
