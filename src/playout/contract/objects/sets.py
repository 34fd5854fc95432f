"""CPython's table of a set. It decides the order of the items, and which one `pop` takes.

`set.copy` lays the items out anew, so a game that is played on from such a copy may go another way.
"""

import ctypes
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

_SMALL_MASK = 7  # a table of 8 slots lies in the object itself
_HEADER_WORDS, _WORD = 6, ctypes.sizeof(ctypes.c_ssize_t)
_Body = ctypes.c_ssize_t * (_HEADER_WORDS + 2 * (_SMALL_MASK + 1))
_allocate = ctypes.PYFUNCTYPE(ctypes.c_ssize_t, ctypes.c_size_t)(("PyMem_Malloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_ssize_t)(("PyMem_Free", ctypes.pythonapi))
_START = object.__basicsize__  # where the header begins


class Header(NamedTuple):
    """The start of `PySetObject`."""

    fill: int  # slots that hold an item, or the mark of a removed one
    used: int
    mask: int
    table: int
    hash: int
    finger: int  # where `pop` goes on


_MASK, _TABLE, _HASH = map(Header._fields.index, ("mask", "table", "hash"))


def header_of(items: Any) -> Header:
    return Header(*_Body.from_address(id(items) + _START)[:_HEADER_WORDS])


def slots_of(items: Any) -> list[int]:
    """An address and a hash for each slot."""
    header = header_of(items)
    return (ctypes.c_ssize_t * (2 * header.mask + 2)).from_address(header.table)[:]


def arrange_like(target: Any, model: Any, twins: Sequence[Any] | None = None) -> None:
    """Give a set the table of `model`. It must hold the very same items, or else their `twins`, in order."""
    ours, theirs = _Body.from_address(id(target) + _START), _Body.from_address(id(model) + _START)
    if len(target) != len(model):
        return
    fill, used, mask, table, _, finger = theirs[:_HEADER_WORDS]
    size = 2 * _WORD * (mask + 1)
    slots = array("q", ctypes.string_at(table, size))
    if twins is not None:
        twin_at = dict(zip(map(id, model), twins, strict=True))
        for at in range(0, len(slots), 2):
            if slots[at] in twin_at:
                if hash(twin := twin_at[slots[at]]) != slots[at + 1]:
                    return  # it is hashed by its address, so no order is promised
                slots[at] = id(twin)
    former = ours[_TABLE] if ours[_MASK] > _SMALL_MASK else 0
    if mask > _SMALL_MASK:
        if not (table := _allocate(size)):
            raise MemoryError
        ctypes.memmove(table, slots.tobytes(), size)
        del slots[:]  # none of them lie in the object itself
    else:
        table = ctypes.addressof(ours) + _HEADER_WORDS * _WORD
    # One assignment, so that the garbage collector never meets half a set.
    ours[: _HEADER_WORDS + len(slots)] = [fill, used, mask, table, ours[_HASH], finger, *slots]
    if former:
        _free(former)


def exact_copy(items: set[Any]) -> set[Any]:
    twin = items.copy()
    fill, used, mask, _, _, finger = _Body.from_address(id(items) + _START)[:_HEADER_WORDS]
    # Between tables of one size with no marks, CPython itself copies slot by slot.
    if finger or fill != used or mask != _Body.from_address(id(twin) + _START)[_MASK]:
        arrange_like(twin, items)
    return twin
