"""Lets a caller play a tree's moves on their own position, and advance the tree by that position's moves."""

import collections
import dataclasses
from collections.abc import Callable
from typing import Any

from playout.api.result import Result
from playout.contract.game import Game
from playout.contract.objects.pairing import Pairing, holds_part_of
from playout.contract.objects.reach import reach_of
from playout.contract.turns import is_value
from playout.engine.driver.store import Store

_KEPT_COPIES = 4  # of the root, whose moves the caller may pass to `advance`


def moves_in(result: Result) -> list[Any]:
    return [
        *(stats.move for stats in result.moves),
        *result.line,
        *(result.best.moves if result.best else ()),
    ]


def with_moves(result: Result, carry: Callable[[Any], Any]) -> Result:
    """The result, with each of its moves carried to another position."""
    listed = [dataclasses.replace(stats, move=carry(stats.move)) for stats in result.moves]
    return dataclasses.replace(
        result,
        move=None if result.move is None else listed[0].move,
        moves=listed,
        line=[listed[0].move, *map(carry, result.line[1:])],
        best=result.best and dataclasses.replace(result.best, moves=[*map(carry, result.best.moves)]),
    )


class CallersPosition:
    """The caller's own position. A tree has a copy, which matters where moves hold a position's objects.

    The caller may play a move before or after telling the tree, so objects are paired whenever the two agree.
    """

    def __init__(self, state: Game | None) -> None:
        self.state = state
        self.copies = collections.deque[Game](maxlen=_KEPT_COPIES)  # of the root, that the caller has had
        self._pairings = collections.deque[Pairing](maxlen=_KEPT_COPIES)

    def pair_with(self, root: Game) -> Pairing | None:
        if self.state is None or not (pairing := Pairing(self.state, root)).are_equal:
            return None
        self._pairings.append(pairing)
        return pairing

    def pair_ahead(self, store: Store) -> None:
        """Pair them before a move is played, if that move may hold an object."""
        if self.state is None or store.is_over:
            return
        rules, kind = store.rules, type(store.rules.root)
        if rules.traits.redrawn:  # its moves are not kept, and listing them may draw
            may_hold = any(one not in kind.__mro__ for one in reach_of(kind).classes)
        else:
            may_hold = holds_part_of(rules.root, [move for _, move in rules.root_moves()])
        if may_hold:
            self.pair_with(rules.root)

    def theirs(self, result: Result, root: Game) -> Result:
        """The result, with the root's moves made of the caller's objects."""
        pairing = self._pairing_for(moves_in(result), root)
        return with_moves(result, pairing.back) if pairing else result

    def their_line(self, line: list[Any], root: Game) -> list[Any]:
        pairing = self._pairing_for(line, root)
        return [*map(pairing.back, line)] if pairing else line

    def _pairing_for(self, moves: list[Any], root: Game) -> Pairing | None:
        is_needed = self.state is not None and not all(map(is_value, moves)) and holds_part_of(root, moves)
        return self.pair_with(root) if is_needed else None

    def ours(self, move: Any, root: Game) -> Any:
        """A move of the caller's, made of the root's objects."""
        if is_value(move):
            return move
        for state in (self.state, *self.copies):
            if state is not None and holds_part_of(state, [move]) and (new := Pairing(state, root)).are_equal:
                return new.forth(move)
        carried = (pairing.forth(move) for pairing in reversed(self._pairings))
        return next((one for one in carried if one is not move), move)

    def move_on(self, state: Game | None) -> None:
        """The root has changed. `state` is the caller's position now, if they have said."""
        self.state = self.state if state is None else state
        self.copies.clear()
        self._pairings.clear()
