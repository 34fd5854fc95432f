"""The best distinct solutions that a plain cursor has reached, in order."""

import bisect
from collections.abc import Hashable

from playout.contract.solutions import MOST_SOLUTIONS, Sighting

_MOST_MOVES = 1 << 21  # of all the solutions together


class Shelf:
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self._costs: list[tuple[float, int]] = []  # beside them: (-score, length), in rising order
        self._identities: list[Hashable] = []  # beside them too
        self._known: set[Hashable] = set()
        self._moves, self._is_full = 0, False

    def has_room_for(self, score: float, length: int) -> bool:
        return not self._is_full or (-score, length) < self._costs[-1]

    def add(self, identity: Hashable, sighting: Sighting) -> None:
        """It goes after all that are as good, so the first one found stays ahead."""
        if identity in self._known:
            return
        place = bisect.bisect(self._costs, cost := (-sighting.score, sighting.length))
        self._costs.insert(place, cost)
        self.sightings.insert(place, sighting)
        self._identities.insert(place, identity)
        self._known.add(identity)
        self._moves += sighting.length
        while len(self.sightings) > MOST_SOLUTIONS or self._moves > _MOST_MOVES:
            self._costs.pop()
            self._known.remove(self._identities.pop())
            self._moves, self._is_full = self._moves - self.sightings.pop().length, True
