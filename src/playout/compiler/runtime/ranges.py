"""Ranges and slices."""

from typing import Any

from playout.compiler.runtime.primitives import (
    MISSING,
    expanded,
    group,
    implements,
    is_caller_checked,
    narrow,
    over_limit,
    place,
    replaces,
)
from playout.compiler.runtime.sequences import clamp, span
from playout.native.primitives import wrapping

LONG_RANGE = "a loop over a range of billions of numbers"


@replaces(range)
@expanded
def make_range(first: Any, stop: Any = MISSING, step: Any = 1, /) -> Any:
    if stop is MISSING:
        return group(range, start=0, stop=narrow(first), step=1)
    if (step := narrow(step)) == 0:
        raise ValueError
    return group(range, start=narrow(first), stop=narrow(stop), step=step)


@implements(range)
class Range:
    start: int
    stop: int
    step: int

    @expanded
    def start_(self) -> int:
        # A loop over billions of numbers could not be interrupted, and its cursor might overflow. Both tests
        # ask, with no division, whether it has over about 2**31 turns.
        if is_caller_checked():
            if self.step == 1:
                if (self.stop >> 30) - (self.start >> 30) > 2:
                    over_limit(LONG_RANGE)
            elif abs(self.stop - self.start + self.step) >> 31 > abs(self.step):
                over_limit(LONG_RANGE)
        return self.start

    @expanded
    def more_(self, cursor: int) -> bool:
        return cursor < self.stop if self.step > 0 else cursor > self.stop

    @expanded
    @wrapping
    def take_(self, cursor: int) -> tuple[int, int]:
        return cursor, cursor + self.step

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __bool__(self) -> bool:
        return self.start < self.stop if self.step > 0 else self.stop < self.start

    @expanded
    def __len__(self) -> int:
        if self.step > 0:
            return (self.stop - self.start - 1) // self.step + 1 if self.start < self.stop else 0
        return (self.start - self.stop - 1) // -self.step + 1 if self.stop < self.start else 0

    @expanded
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self.start + place(key, len(self)) * self.step
        start, stop, step = key.indices(len(self))
        return range(self.start + start * self.step, self.start + stop * self.step, step * self.step)

    @expanded
    def __reversed__(self) -> Any:
        last = self.stop - 1 if self.step == 1 else self.start + (len(self) - 1) * self.step
        return iter(range(last, self.start - self.step, -self.step))

    @expanded
    def __contains__(self, number: Any) -> bool:
        if not isinstance(number, int):
            return any(item == number for item in self)
        inside = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return inside and (self.step == 1 or (number - self.start) % self.step == 0)

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, range):
            return NotImplemented
        size = len(self)
        return (
            size == len(other)
            and (not size or self.start == other.start)
            and (size < 2 or self.step == other.step)
        )

    def count(self, number: Any) -> int:
        return int(number in self)

    def index(self, number: Any) -> int:
        if number not in self:
            raise ValueError
        return (int(number) - self.start) // self.step


@implements(slice)
class Slice:
    start: Any
    stop: Any
    step: Any

    @expanded
    def indices(self, size: int) -> tuple[int, int, int]:
        if size < 0:
            raise ValueError
        start, _, step = span(self, size)
        return start, clamp(self.stop, size, size, 0) if step > 0 else clamp(self.stop, size, -1, -1), step
