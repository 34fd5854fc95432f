"""The attributes that no compiled code reads. They stay in Python, and a packed object has their number.

The interpreter may read them when it takes over, so a position's key includes the numbers.
"""

import enum
import hashlib
import marshal
import struct
from typing import Any

from playout.compiler.infer.kinds import HeapKind

Attributes = dict[str, Any]
_WRITTEN_OUT = frozenset({int, float, bool, str, bytes, type(None)})
# A small number's last two bits tell whose it is. The constants keep those that `add` has given.
_FIXTURES, _POSITION = 1, 2


def take_unread(fields: Attributes, node: HeapKind) -> Attributes:
    """Remove them from an object's fields."""
    slots = node.facts.slots
    return {name: fields.pop(name) for name in [*fields] if name not in slots}


class Unread:
    """Those of the objects that one packer has packed."""

    def __init__(self) -> None:
        self.by_number: dict[int, Attributes] = {0: {}}
        self._numbers: dict[tuple[Any, ...], int] = {(): 0}  # by the names and the identities of the values
        self._offsets: dict[type, dict[int, list[int]]] = {}  # of the numbers, by class and number

    def add(self, unread: Attributes, node: HeapKind, offset: int) -> int:
        """The number that is to lie at the offset."""
        number = self._numbers.setdefault((*unread, *map(id, unread.values())), 4 * len(self._numbers))
        self.by_number[number] = unread
        if number:
            self._offsets.setdefault(node.python, {}).setdefault(number, []).append(offset)
        return number

    def number_as_fixtures(self, data: bytearray) -> None:
        former, self.by_number = self.by_number, {}
        for numbers in self._offsets.values():
            for number, offsets in numbers.items():
                self._write(data, offsets, number | _FIXTURES, former[number])

    def number_as_position(self, data: bytearray) -> None:
        """A tree keeps its keys as the game goes on, and the objects are then packed in another order.

        So a number must mean the same in a later position, or else not occur there.
        """
        former, self.by_number, salt = self.by_number, {}, 0
        for place, cls in enumerate(sorted(self._offsets, key=lambda cls: cls.__qualname__)):
            for number, offsets in (numbers := self._offsets[cls]).items():
                if len(numbers) == 1:
                    lasting = 4 * place | _POSITION
                elif written := _written_out(former[number]):
                    lasting = _digest(written)
                else:
                    salt = salt or _digest(data)
                    lasting = salt ^ number
                self._write(data, offsets, lasting, former[number])

    def _write(self, data: bytearray, offsets: list[int], number: int, unread: Attributes) -> None:
        self.by_number[number] = unread
        for offset in offsets:
            struct.pack_into("q", data, offset, number)


def _written_out(unread: Attributes) -> bytes | None:
    """Bytes that only equal attributes share, if their values are that simple."""
    values = []
    for value in unread.values():
        if isinstance(value, enum.Enum) and value._name_:
            value = type(value).__qualname__, value._name_
        elif type(value) not in _WRITTEN_OUT:
            return None
        values.append(value)
    return marshal.dumps([*unread, *values], 2)  # later versions also tell which values are one object


def _digest(data: bytes | bytearray) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)
