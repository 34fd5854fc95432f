"""Which object of one position stands for which of an equal one, so that a move can pass between them.

A move may be one of a position's own objects, such as a soldier, or may hold one. Its looks do not say which.
"""

import functools
from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from playout.contract.objects.anatomy import ATOMS, is_frozen
from playout.contract.objects.comparing import MISSING, Comparison, Rigour
from playout.contract.objects.copying import Copier
from playout.contract.objects.reach import reach_of
from playout.contract.objects.walking import walk


def holds_part_of(state: Any, moves: list[Any]) -> bool:
    """Whether one of the moves is, or leads to, an object that the position owns."""
    if ATOMS.issuperset(map(type, moves)):
        return False
    shared = reach_of(type(state)).shared
    visits = [*walk(moves, shared)][1:]
    parts = {id(visit.value) for visit in visits if visit.anatomy.blank and not is_frozen(type(visit.value))}
    return bool(parts) and any(id(visit.value) in parts for visit in walk(state, shared))


def carried(moves: list[Any], state: Any, twin: Any) -> list[Any]:
    """A position's moves, as an equal position has them."""
    return [*map(Pairing(state, twin).forth, moves)] if holds_part_of(state, moves) else moves


def with_copy(state: Any, move: Any) -> tuple[Any, Any]:
    """A copy of a position, and one of its moves as the copy has it."""
    twin = state.copy()
    return twin, carried([move], state, twin)[0]


def _is_unset(_: str, one: Any, other: Any) -> bool:
    """Listing the moves may have filled a cache on one side."""
    return any(side is None or side is MISSING for side in (one, other))


class Pairing:
    """It pairs the objects as they are now, and still holds after either position has changed."""

    def __init__(self, one: Any, other: Any, *, has_travelled: bool = False) -> None:
        """A position that `has_travelled` between processes may have its own copies of shared objects."""
        self._reach = reach_of(type(one))
        shared = self._reach.shared
        self._comparison = Comparison(
            Rigour.CONTENTS, ignores=_is_unset, shared=() if has_travelled else shared
        )
        self.are_equal = self._comparison.differing(one, other) is None
        # A table is in both, and so is whatever the game's own `copy` shares.
        ours = {id(visit.value) for visit in walk(one, shared)} if self.are_equal else set()
        theirs = (visit.value for visit in walk(other, shared)) if ours else ()
        self._common: Mapping[int, Any] = {id(value): value for value in theirs if id(value) in ours}

    def _partners(self, side: int) -> dict[int, Any]:
        """By the id of an object of the first position (side 0) or the second (1), that of the other."""
        return self._comparison.partners[side]

    def forth(self, move: Any) -> Any:
        """A move of the first position, as the second has it. Any other move stays itself."""
        return self._carried(move, 0)

    def back(self, move: Any) -> Any:
        return self._carried(move, 1)

    def _carried(self, move: Any, side: int) -> Any:
        if type(move) in ATOMS or not self.are_equal:
            return move
        partners = self._partners(side)
        if not any(id(one.value) in partners for one in walk(move, self._reach.shared)):
            return move
        return Copier(self._reach, ChainMap(partners, self._common)).copy(move, is_owned=False)  # type: ignore[arg-type]


class CopyPairing(Pairing):
    """A position and the copy that a copier has just made, at no cost. The position must not change."""

    def __init__(self, original: Any, copier: Copier) -> None:
        self._original, self._copies = original, copier.copies
        self._reach, self._common, self.are_equal = copier.reach, copier.kept, True

    def _partners(self, side: int) -> dict[int, Any]:
        return self._originals if side else self._copies

    @functools.cached_property
    def _originals(self) -> dict[int, Any]:
        values = (visit.value for visit in walk(self._original, self._reach.shared))
        return {id(self._copies[id(value)]): value for value in values if id(value) in self._copies}
