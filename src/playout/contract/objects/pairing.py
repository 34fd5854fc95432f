"""Which object of one position stands for which of an equal one, so that a move can pass between them.

A move may be one of a position's own objects, such as a soldier, or may hold one. Its looks do not say which.
"""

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


def _is_unset(_: str, one: Any, other: Any) -> bool:
    """Listing the moves may have filled a cache on one side."""
    return any(side is None or side is MISSING for side in (one, other))


class Pairing:
    """It pairs the objects as they are now, and still holds after either position has changed."""

    def __init__(self, one: Any, other: Any) -> None:
        self._reach = reach_of(type(one))
        self._comparison = Comparison(Rigour.CONTENTS, ignores=_is_unset, shared=self._reach.shared)
        self.are_equal = self._comparison.differing(one, other) is None

    def forth(self, move: Any) -> Any:
        """A move of the first position, as the second has it. Any other move stays itself."""
        return self._carried(move, self._comparison.partners[0])

    def back(self, move: Any) -> Any:
        return self._carried(move, self._comparison.partners[1])

    def _carried(self, move: Any, partners: dict[int, Any]) -> Any:
        if not self.are_equal or not any(id(one.value) in partners for one in walk(move, self._reach.shared)):
            return move
        return Copier(self._reach, partners).copy(move, is_owned=False)
