"""What a search found, as a snapshot that no later search changes."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from playout.contract.arguments import require_count, require_number
from playout.contract.solutions import Solution
from playout.contract.wording import aligned, counted, show_value

_ROWS_SHOWN = 20


@dataclass(frozen=True)
class MoveStats:
    """What a search found out about one legal move.

    Attributes:
        move: The move.
        visits: How many simulations went through it.
        mean: Its mean score for the player who chooses it, or None if it has no visits.
        proven: Its exact value for that player, or None if that is not known.
    """

    move: Any
    visits: int
    mean: float | None
    proven: float | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """What a search found. Values are in the unit of the game's scores, and `print` shows a table.

    Attributes:
        move: The move to play, or None if chance moves next. At a joint move, and where a model plays
            alone, it is drawn from `policy`.
        value: The expected score of the player to move, or None if chance moves next.
        values: The expected score of every seat.
        moves: The statistics of every legal move, best first.
        policy: A probability for each of `moves`. Usually it is the move's share of the visits.
        line: The moves that the search expects from here, up to 100.
        proven: The exact `value`, or None if that is not known.
        best: With one player and no chance, the best whole solution so far. Otherwise None.
        simulations: How many simulations this call ran.
        seconds: How long this call searched.
        interpreted: How many simulations of a compiled game needed the interpreter.
        calls: How many calls a costly game made.
    """

    move: Any
    value: float | Any  # where chance moves, this and `move` are None
    values: tuple[float, ...]
    moves: list[MoveStats]
    policy: list[float]
    line: list[Any]
    proven: float | None
    best: Solution | None
    simulations: int
    seconds: float = field(compare=False)
    _names: list[str] = field(compare=False)
    _line_names: list[str] = field(compare=False)
    interpreted: int = 0
    calls: int = 0
    _is_drawn: bool = field(default=False, compare=False)

    @classmethod
    def _postponing(cls, fields: dict[str, Any], rest: Callable[[], dict[str, Any]]) -> "Result":
        """A result with these fields, which calls `rest` for the others once one is needed."""
        result = object.__new__(cls)
        vars(result).update(fields, _rest=rest)
        return result

    def __getstate__(self) -> dict[str, Any]:
        """All its fields, including those that were postponed."""
        own = vars(self)
        if rest := own.get("_rest"):
            own.update(rest())
            own.pop("_rest", None)
        return own

    if not TYPE_CHECKING:  # a type checker would take any misspelt name for a field

        def __getattr__(self, name: str) -> Any:
            if name in self.__dataclass_fields__ and name in (own := self.__getstate__()):
                return own[name]
            raise AttributeError(f"'Result' object has no attribute {name!r}", name=name, obj=self)

    def sample(self, temperature: float = 1.0, seed: int | None = None) -> Any:
        """Draw a move at random, for varied or weaker play.

        The odds are `visits ** (1 / temperature)`, so a `temperature` of 0 gives the best move. A `seed`
        makes the draw repeatable.
        """
        temperature = require_number("temperature", temperature, zero=True)
        draw = random.Random(None if seed is None else require_count("seed", seed, least=-math.inf))
        if not temperature:
            return self.moves[0].move
        weights = self._weights()
        odds = [(weight / max(weights)) ** (1 / temperature) for weight in weights]
        return draw.choices(self.moves, odds)[0].move

    def _weights(self) -> list[float]:
        """The weights for `sample`: the policy, or something wider where that is all on one move.

        A proven move is no longer visited, so equally good proven moves get equal weights.
        """
        best = self.moves[0]
        if best.proven is not None:
            return [float(stats.proven == best.proven) for stats in self.moves]
        if self.best and best.visits and self.policy[0] == 1:
            return [stats.visits if stats.proven is None else 0 for stats in self.moves]
        return self.policy

    def __repr__(self) -> str:
        value = "None" if self.value is None else f"{self.value:.4g}"
        return f"Result(move={self.move!r}, value={value}, simulations={self.simulations})"

    def __str__(self) -> str:
        rows = [("move", "visits", "share", "mean", "")]
        shares = self.policy if self._is_drawn else visit_shares(self)
        for name, stats, share in list(zip(self._names, self.moves, shares, strict=True))[:_ROWS_SHOWN]:
            rows.append(
                (name, f"{stats.visits:,}", f"{share:.1%}", show_value(stats.mean), show_proof(stats.proven))
            )
        lines = aligned(rows, numbers_from=1)
        if len(self.moves) > _ROWS_SHOWN:
            lines.append(f"... and {len(self.moves) - _ROWS_SHOWN} more")
        choice = "chance moves" if self.value is None else f"best {self._names[0]}"
        if self._is_drawn:
            lines.append(f"drew {self._line_names[0]} from the policy, {describe_value(self)}")
        else:
            lines.append(f"{choice}, {describe_value(self)}, line {' '.join(self._line_names)}")
        if self.best:
            length = counted(len(self.best.moves), "move")
            lines.append(f"the best solution scores {self.best.score:g} in {length}")
        calls = f" and {counted(self.calls, 'call')}" if self.calls else ""
        lines.append(f"{counted(self.simulations, 'simulation')}{calls} in {self.seconds:.3g} s")
        return "\n".join(lines)


def describe_value(result: Result) -> str:
    if result.value is None:
        return f"values {' '.join(map(show_value, result.values))}"
    return f"{'value' if result.proven is None else 'proven value'} {show_value(result.value)}"


def visit_shares(result: Result) -> list[float]:
    total = sum(stats.visits for stats in result.moves)
    return [stats.visits / (total or 1) for stats in result.moves]


def show_proof(proven: float | None) -> str:
    return "" if proven is None else "proven"
