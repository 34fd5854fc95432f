"""Every way in which some code can use an `Rng`, each with its exact probability."""

import math
import sys
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from typing import Any, TypeVar

from playout.contract.turns import draw_index, is_value
from playout.contract.values import canonical
from playout.native.rng import Rng

T = TypeVar("T")
Ends = dict[int, tuple[int, int]]  # by a pile's length: the first and last cards whose order counts
_NEGLIGIBLE = 1e-14  # a loop that draws until it is content is cut off at this probability
_MOST_MISSED = 1e-10
_UNEVENNESS = 100  # how far the first way's branches may overstate the number of ways


class Unlistable(Exception):
    """The draws can fall in too many ways."""


class _Negligible(BaseException):
    pass


def all_draws(
    action: Callable[["ScriptedRng"], T], most: int, ends: Ends | None = None
) -> Iterator[tuple[T, float]]:
    """What `action` returns for each way, and that way's probability. There may be `most` ways."""
    script: list[list[int]] = []
    total = 0.0
    for number in range(most):
        rng = ScriptedRng(script, most, ends or {})
        try:
            result = action(rng)
        except _Negligible:
            pass
        except TypeError as error:
            raise Unlistable if rng.has_given_fraction else error from None
        else:
            if not number and math.prod(count for _, count in script) > most * _UNEVENNESS:
                raise Unlistable
            total += rng.odds
            yield result, rng.odds
        # As an odometer does, move the last draw that has a branch left on to that branch.
        while script and script[-1][0] + 1 == script[-1][1]:
            script.pop()
        if not script:
            break
        script[-1][0] += 1
    if total < 1 - _MOST_MISSED:
        raise Unlistable


class ScriptedRng(Rng):
    """It follows a script of branches, and beyond its end adds the first branch of each draw."""

    __slots__ = ("_ends", "_most", "_order", "_script", "_taken", "has_given_fraction", "odds")

    def __init__(self, script: list[list[int]], most: int, ends: Ends) -> None:
        """The script has, for each draw, the branch to take and the number of branches."""
        super().__init__(0)
        self._script, self._most, self._ends, self._taken = script, most, ends, 0
        self.odds, self.has_given_fraction, self._order = 1.0, False, 0

    def with_other_order(self, number: int) -> "ScriptedRng":
        """For the same way again, but with the items between the `ends` in other places."""
        twin = ScriptedRng(self._script, self._most, self._ends)
        twin._order = number + 1
        return twin

    def _next(self, count: int) -> int:
        if count > self._most:
            raise Unlistable
        if self.odds < _NEGLIGIBLE:
            raise _Negligible
        if self._taken == len(self._script):
            self._script.append([0, count])
        self._taken += 1
        return self._script[self._taken - 1][0]

    def branch(self, weights: Sequence[float]) -> int:
        taken = self._next(len(weights))
        self.odds *= weights[taken] / sum(weights)
        return taken

    def integers(self, limit: int) -> int:
        if limit <= 0:
            return super().integers(limit)
        taken = self._next(int(limit))
        self.odds /= limit
        return taken

    def random(self) -> Any:
        self.has_given_fraction = True
        return Uniform(self, [0.0, 1.0])

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Orders count as one if they only exchange equal items, or items between the `ends`."""
        alike: dict[Any, list[Any]] = {}
        for item in items:
            alike.setdefault((type(item), item) if is_value(item) else id(item), []).append(item)
        piles = [*alike.values()]
        first, last = self._ends.get(length := len(items), (length, 0))
        if first < length:
            piles.sort(key=lambda pile: canonical(pile[0]))
        elif math.factorial(length) > self._most * math.prod(math.factorial(len(pile)) for pile in piles):
            raise Unlistable
        for place in (*range(first), *range(length - last, length)):
            items[place] = piles[taken := self.branch([*map(len, piles)])].pop()
            if not piles[taken]:
                del piles[taken]
        middle = [item for pile in piles for item in pile]
        # Another order is a rotation, by at least one place and less than a full circle.
        shift = 1 + self._order % max(len(middle) - 1, 1) if self._order else 0
        for place, item in enumerate(middle[shift:] + middle[:shift], first):
            items[place] = item


class DrawnRng(ScriptedRng):
    """One of the ways, at random."""

    def __init__(self, source: Rng, ends: Ends) -> None:
        super().__init__([], sys.maxsize, ends)
        self._source = source

    def branch(self, weights: Sequence[float]) -> int:
        return draw_index(weights, self._source.random())

    def integers(self, limit: int) -> int:
        return self._source.integers(limit)


class Uniform:
    """What `rng.random()` gives: a number that is narrowed down only as far as comparisons need."""

    def __init__(self, rng: ScriptedRng, ends: list[float], scale: float = 1.0, shift: float = 0.0) -> None:
        """It is `shift + scale * u`, where u lies between the `ends`, which derived numbers share."""
        self._rng, self._ends, self._scale, self._shift = rng, ends, scale, shift

    def __add__(self, other: float) -> "Uniform":
        return Uniform(self._rng, self._ends, self._scale, self._shift + float(other))

    def __mul__(self, other: float) -> "Uniform | float":
        factor = float(other)
        return Uniform(self._rng, self._ends, self._scale * factor, self._shift * factor) if factor else 0.0

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: float) -> "Uniform":
        return self + -other

    def __rsub__(self, other: float) -> "Uniform | float":
        return self * -1 + other

    def __truediv__(self, other: float) -> "Uniform | float":
        return self * (1 / other)

    def __lt__(self, other: float) -> bool:
        (low, high), point = self._ends, (float(other) - self._shift) / self._scale
        is_below = point >= high
        if low < point < high:
            is_below = not self._rng.branch([point - low, high - point])
            self._ends[:] = (low, point) if is_below else (point, high)
        return is_below == (self._scale > 0)

    def __gt__(self, other: float) -> bool:
        return not self < other

    __le__, __ge__ = __lt__, __gt__

    def __floor__(self) -> int:
        low, high = sorted(self._shift + self._scale * end for end in self._ends)
        low, high = math.floor(low), math.ceil(high)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        return low

    def __int__(self) -> int:
        return (whole := math.floor(self)) + (whole < 0)
