"""What a search found, as a snapshot that no later search changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playout._game import Game
from playout.engine.store import EdgeData, NodeData, Store

_LONGEST_LINE = 100
_ROWS_SHOWN = 20


@dataclass(frozen=True)
class MoveStats:
    """One legal move. `mean` is seen by the player who chooses it, and is None while it is unvisited."""

    move: Any
    visits: int
    mean: float | None


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a search. Values are in the game's unit; `print` gives a table."""

    move: Any
    value: float
    values: tuple[float, ...]
    moves: list[MoveStats]
    policy: list[float]
    line: list[Any]
    simulations: int
    seconds: float = field(compare=False)
    _names: list[str] = field(compare=False)
    _line_names: list[str] = field(compare=False)

    def __repr__(self) -> str:
        return f"Result(move={self.move!r}, value={self.value:.4g}, simulations={self.simulations})"

    def __str__(self) -> str:
        rows = [("move", "visits", "share", "mean")]
        for name, stats, share in list(zip(self._names, self.moves, self.policy, strict=True))[:_ROWS_SHOWN]:
            rows.append((name, f"{stats.visits:,}", f"{share:.1%}", show_value(stats.mean)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        if len(self.moves) > _ROWS_SHOWN:
            lines.append(f"... and {len(self.moves) - _ROWS_SHOWN} more")
        lines.append(
            f"best {self._names[0]}, value {show_value(self.value)}, line {' '.join(self._line_names)}"
        )
        lines.append(f"{self.simulations:,} simulations in {self.seconds:.3g} s")
        return "\n".join(lines)


def show_value(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:+.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:+.3g}"


def ranked(node: NodeData, final: str) -> list[EdgeData]:
    """A node's visited edges, best first."""
    orders: dict[str, Callable[[EdgeData], tuple[float, float]]] = {
        "visits": lambda edge: (edge.visits, edge.total / edge.visits),
        "mean": lambda edge: (edge.total / edge.visits, edge.visits),
    }
    return sorted(node.edges, key=orders[final], reverse=True)


def seat_values(node: NodeData) -> tuple[float, ...]:
    return tuple(total / node.visits if node.visits else math.nan for total in node.totals)


def summarise(store: Store, final: str, simulations: int, seconds: float) -> Result:
    rules, root = store.rules, store.read(store.root)
    edges = ranked(root, final)
    unvisited = dict(rules.root_moves())
    moves = [MoveStats(unvisited.pop(edge.move), edge.visits, edge.total / edge.visits) for edge in edges]
    moves += [MoveStats(move, 0, None) for move in unvisited.values()]
    codes = _expected_line(store, edges[0])
    line = [moves[0].move, *map(rules.move, codes[1:])]
    names_vary = type(rules.root).move_name is not Game.move_name
    states = rules.states(codes[:-1]) if names_vary else [rules.root] * len(codes)
    values = seat_values(root)
    return Result(
        move=moves[0].move,
        value=values[root.player],
        values=values,
        moves=moves,
        policy=[stats.visits / root.visits for stats in moves],
        line=line,
        simulations=simulations,
        seconds=seconds,
        _names=[str(rules.root.move_name(stats.move)) for stats in moves],
        _line_names=[str(state.move_name(move)) for state, move in zip(states, line, strict=True)],
    )


def _expected_line(store: Store, edge: EdgeData) -> list[int]:
    codes = [edge.move]
    while edge.child and len(codes) < _LONGEST_LINE and (edges := ranked(store.read(edge.child), "visits")):
        edge = edges[0]
        codes.append(edge.move)
    return codes
