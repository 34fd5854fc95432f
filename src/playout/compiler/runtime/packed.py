"""`bytearray` and `array.array`, as lists that check what is put into them."""

import array
import operator
from typing import Any

from playout.compiler.runtime.lists import Growing, List, make_room
from playout.compiler.runtime.primitives import (
    expanded,
    from_word,
    hand_over,
    implements,
    is_constant,
    item_at,
    narrow,
    place,
    static,
    word_of,
)
from playout.compiler.runtime.sequences import Sequence, copy_items, find, span
from playout.native.primitives import wrapping

_LOST_BITS = 29  # the digits that a double has beyond a float of four bytes
_LEAST_SINGLE, _GREATEST_SINGLE = 2e-38, 3e38  # just inside the range of a normal float of four bytes


def limits_of(typecode: str) -> tuple[Any, Any]:
    """The least and greatest item for a typecode. Two floats stand for floats, and two Nones for text."""
    if typecode in "fd":
        return 0.0, 0.0
    if typecode in "uw":
        return None, None
    bits = 8 * array.array(typecode).itemsize
    if typecode.islower():  # signed
        return -(1 << (bits - 1)), (1 << (bits - 1)) - 1
    return 0, (1 << min(bits, 63)) - 1


@wrapping
def _to_single(number: float) -> float:
    """Round to the nearest float of four bytes, with ties to even."""
    if number and not _LEAST_SINGLE < abs(number) < _GREATEST_SINGLE:
        hand_over()
    bits = word_of(number)
    bits += (1 << (_LOST_BITS - 1)) - 1 + (bits >> _LOST_BITS & 1)
    return from_word(0.0, bits >> _LOST_BITS << _LOST_BITS)  # type: ignore[no-any-return]


class Packed(Growing):
    __hash__ = None  # type: ignore[assignment]
    pop = List.pop
    __delitem__ = List.__delitem__

    def checked_(self, item: Any) -> Any:
        raise NotImplementedError

    def empty_(self) -> Any:
        """A new, empty one of the same class and typecode."""
        raise NotImplementedError

    @expanded
    def fits_(self, other: Any) -> bool:
        """Whether the two can be joined."""
        return self.is_kin_(other)

    @expanded
    def append(self, item: Any, /) -> None:
        self.push_(self.checked_(item))

    def insert(self, index: Any, item: Any, /) -> None:
        Growing.insert(self, index, self.checked_(item))

    def extend(self, items: Any, /) -> None:
        if self.is_kin_(items) and not self.fits_(items):
            hand_over()
        self.fill_(list(items) if self.is_kin_(items) else items)

    def fill_(self, items: Any) -> None:
        for item in items:
            # After a bad item, Python's bytearray and array differ in which items they keep.
            try:
                self.push_(self.checked_(item))
            except (ValueError, OverflowError):
                hand_over()

    @expanded
    def part_(self, start: int, count: int, step: int) -> Any:
        make_room(made := self.empty_(), count)
        copy_items(made.items_, 0, self, start, count, step)
        made.size_ = count
        return made

    @expanded
    def __getitem__(self, key: Any) -> Any:
        return (
            self.part_(*span(key, self.size_))
            if isinstance(key, slice)
            else item_at(self, place(key, self.size_))
        )

    @expanded
    def __setitem__(self: Any, key: Any, value: Any) -> None:
        if not isinstance(key, slice):
            self.items_[place(key, self.size_)] = self.checked_(value)
        elif isinstance(self, bytearray) or self.fits_(value):
            (items := self.empty_()).fill_(value)
            if not items and key.step is not None:
                hand_over()
            List.__setitem__(self, key, items)
        else:
            hand_over()

    @expanded
    def copy_(self) -> Any:
        return self.part_(0, self.size_, 1)

    @expanded
    def __iadd__(self, other: Any) -> Any:
        if not self.fits_(other):
            hand_over()
        self.extend(other)
        return self

    @expanded
    def __add__(self, other: Any) -> Any:
        return Packed.__iadd__(self[:], other) if self.is_kin_(other) else NotImplemented

    @expanded
    def __mul__(self, times: Any) -> Any:
        return Packed.__imul__(self[:], times)

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> Any:
        size, total = self.size_, self.size_ * max(narrow(times), 0)
        make_room(self, total)
        for at in range(size, total):
            self.items_[at] = self.items_[at - size]
        self.size_ = total
        return self


@implements(bytearray)
class Bytes(Packed):
    copy = Packed.copy_

    @expanded
    def __init__(self, source: Any = 0) -> None:
        self.size_ = 0
        if isinstance(source, (str, array.array)) or hasattr(source, "strides_"):
            hand_over("a bytearray of this")
        if not hasattr(type(source), "__index__"):
            self.fill_(source)
        elif source < 0:
            raise ValueError
        else:
            self.push_(0)
            Packed.__imul__(self, source)

    @expanded
    def is_kin_(self, other: Any) -> bool:
        return isinstance(other, bytearray)

    @expanded
    def empty_(self) -> Any:
        return bytearray(())

    @expanded
    def checked_(self, item: Any) -> int:
        if not 0 <= (number := operator.index(item)) < 256:
            raise ValueError
        return narrow(number)

    def __contains__(self, item: Any) -> bool:
        return self.find(item) >= 0

    def find(self, item: Any, start: Any = None, stop: Any = None, /) -> int:
        first, count, _ = span(slice(start, stop), self.size_)
        return find(self, self.checked_(item), first, first + count)

    def count(self, wanted: Any) -> int:
        return Sequence.count(self, self.checked_(wanted))

    def index(self, wanted: Any, start: Any = None, stop: Any = None) -> int:
        return Sequence.index(self, self.checked_(wanted), start, stop)

    def remove(self, item: Any) -> None:
        Growing.remove(self, self.checked_(item))


@implements(array.array)
class Array(Packed):
    __copy__ = Packed.copy_
    typecode_: str
    limits_: tuple[Any, Any]

    @expanded
    def __init__(self, typecode: Any, items: Any = (), /) -> None:
        if not is_constant(typecode) or typecode not in "bBhHiIlLqQfd" or len(typecode) != 1:
            hand_over("an array of this type")
        if isinstance(items, (str, bytes, bytearray)):
            hand_over("an array made of bytes")
        self.typecode_, self.limits_ = typecode, static(limits_of, typecode)
        self.fill_(items)

    @property
    def typecode(self) -> str:
        return self.typecode_

    @expanded
    def is_kin_(self, other: Any) -> bool:
        return isinstance(other, array.array)

    @expanded
    def fits_(self, other: Any) -> bool:
        return isinstance(other, array.array) and other.typecode == self.typecode_

    @expanded
    def empty_(self) -> Any:
        made: Any = object.__new__(array.array)
        made.typecode_, made.limits_ = self.typecode_, self.limits_
        return made

    @expanded
    def checked_(self, item: Any) -> Any:
        low, high = self.limits_
        if isinstance(item, str):
            hand_over()
        if isinstance(low, float):
            return _to_single(float(item)) if self.typecode_ == "f" else float(item)
        if not low <= (number := operator.index(item)) <= high:
            hand_over()  # not always an error, since `limits_of` stops at 63 bits
        return narrow(number)

    @expanded
    def tolist(self: Any) -> Any:
        return list(self)
