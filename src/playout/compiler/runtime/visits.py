"""A table from the addresses of objects to numbers, for walks over a heap that may have cycles."""

from playout.compiler.runtime.primitives import new_words
from playout.native.primitives import clear_bytes, out_of_line, wrapping
from playout.native.structs import ints_at

_FIRST_SLOTS = 32
_SLOT_BYTES = 16  # an address and its number
_MIXER = 0x2545F4914F6CDD1D


class Visits:
    def __init__(self) -> None:
        self.count_, self.mask_, self.slots_ = 0, -1, 0  # there are no slots until the first `entry`
        self.depth_ = 0  # of the object that the walk is in
        self.put_off_ = 0  # objects that were too deep to enter, and have not been met higher up

    @out_of_line
    @wrapping
    def entry(self, address: int) -> int:
        """The address of the object's number, which is 0 at the first visit.

        Set it before the next call, which may move the table.
        """
        if 2 * self.count_ > self.mask_:
            self._grow()
        entry = self._find(address)
        self.count_ += not ints_at(entry)[0]
        ints_at(entry)[0] = address
        return entry + 8

    @wrapping
    def _find(self, address: int) -> int:
        slot = (address * _MIXER) >> 40
        while (
            found := ints_at(entry := self.slots_ + _SLOT_BYTES * (slot & self.mask_))[0]
        ) and found != address:
            slot += 1
        return entry

    @wrapping
    def _grow(self) -> None:
        former, count = ints_at(self.slots_), self.mask_ + 1
        self.mask_ = max(4 * count, _FIRST_SLOTS) - 1
        self.slots_ = new_words(2 * (self.mask_ + 1))
        clear_bytes(self.slots_, _SLOT_BYTES * (self.mask_ + 1))
        for slot in range(count):
            if address := former[2 * slot]:
                entry = ints_at(self._find(address))
                entry[0], entry[1] = address, former[2 * slot + 1]
