"""`allow` and `avoid`: a position whose search leaves some moves out, for its first turns."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playout.games import Go
from playout.go.gtp.protocol import GtpError, read_colour, read_integer, read_vertex, syntax_error
from playout.native.rng import Rng


@dataclass(frozen=True)
class Restriction:
    allows: bool  # these moves and a pass only; otherwise all but these
    player: int
    moves: frozenset[int]
    names_resign: bool
    turns: int  # how long it holds: the moves of both players, from the root on


def read_restriction(kind: str, words: Iterator[str], size: int) -> Restriction:
    """`COLOUR VERTICES TURNS`, where the vertices are as in `C3,pass,A1:B5`."""
    player, names = read_colour(next(words, "")), next(words, "").lower().split(",")
    moves = [move for name in names if name not in ("", "resign") for move in _rectangle(name, size)]
    if (turns := read_integer(next(words, ""))) < 1:
        raise syntax_error(str(turns), "a number of moves from 1 on")
    return Restriction(kind == "allow", player, frozenset(moves), "resign" in names, turns)


def _rectangle(name: str, size: int) -> list[int]:
    if name == "pass":
        return [size * size]
    rows, columns = [], []
    for corner in name.split(":", 1):
        if (move := read_vertex(corner, size)) is None or move == size * size:
            raise syntax_error(corner, "a point of this board")
        rows.append(move // size)
        columns.append(move % size)
    across = range(min(columns), max(columns) + 1)
    return [row * size + column for row in range(min(rows), max(rows) + 1) for column in across]


def forbids_resigning(restrictions: Sequence[Restriction], player: int) -> bool:
    return any(rule.names_resign and not rule.allows and rule.player == player for rule in restrictions)


def restricted(state: Go, restrictions: Sequence[Restriction]) -> Go:
    """Only the tree's moves are restricted. Playouts go anywhere, or they would misjudge the board."""
    if not restrictions:
        return state
    narrowed: Any = state.copy()
    narrowed.__class__ = _restricted_class(narrowed.__class__)
    passing = state.size**2
    avoided, allowed, confined = [0] * (2 * passing + 2), [0] * (2 * passing + 2), [0, 0]
    for rule in restrictions:
        table = allowed if rule.allows else avoided
        for move in rule.moves | {passing} if rule.allows else rule.moves:
            table[2 * move + rule.player] = max(table[2 * move + rule.player], rule.turns)
        if rule.allows:
            confined[rule.player] = max(confined[rule.player], rule.turns)
    narrowed._avoided_until, narrowed._allowed_until, narrowed._confined_until = avoided, allowed, confined
    narrowed._turns_searched, narrowed._is_in_playout = 0, False
    if not any(map(narrowed._is_permitted, state.moves())):
        raise GtpError("allow and avoid leave no move")
    return narrowed  # type: ignore[no-any-return]


@functools.cache
def _restricted_class(rules: Any) -> type[Go]:
    """A subclass of whichever Go is being played, so that no other search pays for the restrictions."""

    class RestrictedGo(rules):  # type: ignore[misc]
        """`_avoided_until` and `_allowed_until` are by 2 * move + player, and `_confined_until` by player."""

        def _is_permitted(self, move: int) -> bool:
            turn, index = self._turns_searched, 2 * move + self.player
            return bool(
                turn >= self._avoided_until[index]
                and (turn < self._allowed_until[index] or turn >= self._confined_until[self.player])
            )

        def moves(self) -> Iterator[int]:
            stuck = True
            for move in rules.moves(self):
                if self._is_in_playout or self._is_permitted(move):
                    stuck = False
                    yield move
            if stuck:
                yield self.size * self.size

        def random_move(self, rng: Rng) -> Any:
            """A playout's move must be among `moves`, so its first one lifts the restrictions."""
            self._is_in_playout = True
            return rules.random_move(self, rng)

        def play(self, move: int) -> None:
            rules.play(self, move)
            self._turns_searched += 1

        def key(self) -> Any:
            return rules.key(self), self._turns_searched

    return RestrictedGo
