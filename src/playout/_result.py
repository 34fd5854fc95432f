"""What a search found, as a snapshot that no later search changes."""

import math
from dataclasses import dataclass, field
from typing import Any

from playout._errors import GameError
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
    proven: float | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of a search. Values are in the game's unit; `print` gives a table."""

    move: Any
    value: float
    values: tuple[float, ...]
    moves: list[MoveStats]
    policy: list[float]
    line: list[Any]
    proven: float | None
    simulations: int
    seconds: float = field(compare=False)
    _names: list[str] = field(compare=False)
    _line_names: list[str] = field(compare=False)

    def __repr__(self) -> str:
        return f"Result(move={self.move!r}, value={self.value:.4g}, simulations={self.simulations})"

    def __str__(self) -> str:
        rows = [("move", "visits", "share", "mean", "")]
        for name, stats, share in list(zip(self._names, self.moves, visit_shares(self), strict=True))[
            :_ROWS_SHOWN
        ]:
            rows.append(
                (name, f"{stats.visits:,}", f"{share:.1%}", show_value(stats.mean), show_proof(stats.proven))
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        ]
        if len(self.moves) > _ROWS_SHOWN:
            lines.append(f"... and {len(self.moves) - _ROWS_SHOWN} more")
        lines.append(f"best {self._names[0]}, {describe_value(self)}, line {' '.join(self._line_names)}")
        lines.append(f"{self.simulations:,} simulations in {self.seconds:.3g} s")
        return "\n".join(lines)


def show_value(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:+.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:+.3g}"


def describe_value(result: Result) -> str:
    return f"{'value' if result.proven is None else 'proven value'} {show_value(result.value)}"


def visit_shares(result: Result) -> list[float]:
    total = sum(stats.visits for stats in result.moves)
    return [stats.visits / total for stats in result.moves]


def show_proof(proven: float | None) -> str:
    return "" if proven is None else "proven"


def mean_of(edge: EdgeData) -> float:
    return edge.total / edge.visits if edge.proven is None else edge.proven


def ranked(node: NodeData, final: str) -> list[EdgeData]:
    """A node's visited edges, best first.

    Visits say nothing about a proven move, which is no longer searched. It goes before the open moves
    whose best has a lower mean, and after them otherwise.
    """
    by_visits = final == "visits"
    unproven = [edge for edge in node.edges if edge.proven is None]
    unproven.sort(key=lambda e: (not e.cut, e.visits if by_visits else 0, mean_of(e), e.visits), reverse=True)
    proven = [edge for edge in node.edges if edge.proven is not None]
    if not proven:
        return unproven
    proven.sort(
        key=lambda e: (-mean_of(e), e.move != node.best, -e.plies if mean_of(e) < node.middle else e.plies)
    )
    rival = mean_of(unproven[0]) if unproven and not (node.proven or unproven[0].cut) else -math.inf
    ahead = sum(rival < mean_of(edge) == mean_of(proven[0]) for edge in proven)
    return [*proven[:ahead], *unproven, *proven[ahead:]]


def summarise(store: Store, final: str, simulations: int, seconds: float) -> Result:
    rules, root = store.rules, store.read(store.root)
    edges = ranked(root, final)
    unvisited = dict(rules.root_moves())
    if any(edge.move not in unvisited for edge in edges):
        name = rules.traits.name
        raise GameError(
            f"{name}'s moves here differ from the tree's. playout.check finds the usual causes: a key() "
            "that merges positions with other moves, or rules that run differently compiled."
        )
    moves = [MoveStats(unvisited.pop(edge.move), edge.visits, mean_of(edge), edge.proven) for edge in edges]
    untried = [MoveStats(move, 0, None) for move in unvisited.values()]
    # An untried move is a better hope than a proven loss.
    only_losses = (
        bool(untried)
        and not root.proven
        and all(e.proven is not None and e.proven < root.middle for e in edges)
    )
    moves = untried + moves if only_losses else moves + untried
    codes = [] if only_losses else _expected_line(store, edges[0])
    line = [moves[0].move, *map(rules.move, codes[1:])]
    names_vary = type(rules.root).move_name is not Game.move_name
    states = rules.states(codes[:-1]) if names_vary else [rules.root] * len(line)
    return Result(
        move=moves[0].move,
        value=root.values[root.player],
        values=tuple(root.values),
        moves=moves,
        policy=_policy(moves),
        line=line,
        proven=root.values[root.player] if root.proven else None,
        simulations=simulations,
        seconds=seconds,
        _names=[str(rules.root.move_name(stats.move)) for stats in moves],
        _line_names=[str(state.move_name(move)) for state, move in zip(states, line, strict=True)],
    )


def _policy(moves: list[MoveStats]) -> list[float]:
    """Shares of the visits among the open moves, unless the best is proven or untried."""
    best = moves[0]
    if best.proven is not None or not best.visits:
        weights = [int(stats is best if best.visits else not stats.visits) for stats in moves]
    else:
        weights = [stats.visits if stats.proven is None else 0 for stats in moves]
    total = sum(weights)
    return [weight / total for weight in weights]


def _expected_line(store: Store, edge: EdgeData) -> list[int]:
    codes, seen = [edge.move], {0, store.root}
    while edge.child not in seen and len(codes) < _LONGEST_LINE:
        seen.add(edge.child)
        if not (edges := ranked(store.read(edge.child), "visits")):
            break
        edge = edges[0]
        codes.append(edge.move)
    return codes
