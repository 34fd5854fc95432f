"""Where each attribute of a game lies in its record, and how its moves fit in 64 bits."""

import numbers
import reprlib
import struct
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from playout.compiler.explain import attribute_error, method_error
from playout.compiler.shapes import LONGEST_TUPLE, Shape, ShapeError, pack, shape_of
from playout.compiler.stand_ins import LUCK
from playout.contract.game import Game
from playout.contract.values import attributes, is_array
from playout.native.rng import Rng

LARGEST_RECORD = 16 << 20
_ALLOWED = "A compiled game holds ints, floats, bools, NumPy arrays, and lists or tuples of numbers."
_FIXES = {
    "None": "Stand in for None with a number such as -1.",
    "type str": "Use numbers for marks and names, and turn them into text in __str__.",
    "type dict": "Use a list indexed by number.",
    "type set": "Use a list of bools, or the bits of an int.",
    "Generator": "Draw from self.rng, which the search supplies, and set `stochastic = True`.",
    "Random": "Draw from self.rng, which the search supplies, and set `stochastic = True`.",
    "64 bits": "Split it over several ints, or make it a numpy.uint64.",
}


class Slot(NamedTuple):
    name: str
    shape: Shape
    offset: int


class Layout(NamedTuple):
    slots: tuple[Slot, ...]
    size: int


def read_layout(state: Game, assigned: Collection[str], extra: dict[str, int]) -> tuple[Layout, bytes]:
    """A state's layout and record. A class's number is state too if it is among the `assigned` names."""
    cls = type(state)
    defaults = {
        name: getattr(cls, name) for name in assigned if isinstance(getattr(cls, name, None), int | float)
    }
    slots, record, owners = [], bytearray(), {}  # type: ignore[var-annotated]
    for name, value in sorted((defaults | attributes(state) | extra).items()):
        if name == "rng" and type(value) is Rng:
            continue
        try:
            shape = shape_of(value)
            if len(record) + shape.size > LARGEST_RECORD:
                fix = "Move tables that never change to module level."
                raise attribute_error(cls, name, f"takes the position past {LARGEST_RECORD >> 20} MB", fix)
            slots.append(Slot(name, shape, len(record)))
            record += pack(shape, value) + bytes(-shape.size % 8)
        except ShapeError as problem:
            fix = next((fix for cause, fix in _FIXES.items() if cause in str(problem)), _ALLOWED)
            raise attribute_error(cls, name, str(problem), fix) from None
        for part in _mutable_parts(value):
            if id(part) in owners:
                other = "itself" if owners[id(part)] == name else f"self.{owners[id(part)]}"
                fix = "Make each one separately, as in [[0] * 3 for _ in range(3)]."
                raise attribute_error(cls, name, f"shares a list or an array with {other}", fix)
            owners[id(part)] = name
    return Layout(tuple(slots), len(record)), bytes(record)


def repack(state: Game, layout: Layout) -> bytes:
    """The record of a later position of the same game."""
    record = bytearray(layout.size)
    for slot in layout.slots:
        try:
            packed = pack(slot.shape, 0 if slot.name == LUCK else getattr(state, slot.name))
        except (ShapeError, TypeError, ValueError, AttributeError):
            packed = None
        if packed is None or len(packed) != slot.shape.size:
            problem = "no longer has the type and length that it started with"
            raise attribute_error(type(state), slot.name, problem, _ALLOWED)
        record[slot.offset : slot.offset + len(packed)] = packed
    return bytes(record)


def _mutable_parts(value: Any) -> Iterator[Any]:
    if isinstance(value, list) or is_array(value):
        yield value
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple):
        for item in value:
            yield from _mutable_parts(item)


class MoveCodec(NamedTuple):
    """A move is a number (`parts` is 0), or a tuple of that many ints which share the 64 bits equally."""

    parts: int
    real: bool = False  # the number is a float
    seats: int = 0  # the length of a joint move
    features: str = ""  # the type of the numbers that an evaluator is given

    @classmethod
    def of(cls, game: type[Game], move: Any, method: str) -> "MoveCodec":
        if isinstance(move, numbers.Real):
            return cls(0, real=not _is_int(move))
        if type(move) is tuple and 0 < len(move) <= LONGEST_TUPLE and all(map(_is_int, move)):
            return cls(len(move))
        fix = f"Make each move a number, or a tuple of up to {LONGEST_TUPLE} ints; move_name() can name it."
        raise method_error(game, method, f"offers the move {reprlib.repr(move)}", fix)

    @property
    def bits(self) -> int:
        return 64 // max(self.parts, 1)

    def describe(self) -> str:
        form = f"tuples of {self.parts} ints" if self.parts else "ints"
        return "floats" if self.real else f"{form} of {self.bits} bits, sign included"

    def encode(self, move: Any) -> int:
        """Raises OverflowError if the move does not fit."""
        if type(move) is int and not (self.parts or self.real) and -(1 << 63) <= move < 1 << 63:
            return move
        if self.real and isinstance(move, numbers.Real):
            return int.from_bytes(struct.pack("<d", move), "little", signed=True)
        parts = move if isinstance(move, tuple) else (move,)
        code, half = 0, 1 << (self.bits - 1)
        for part in parts:
            if len(parts) != max(self.parts, 1) or not _is_int(part) or not -half <= part < half:
                raise OverflowError(move)
            code = code << self.bits | int(part) & (2 * half - 1)
        return code - (code >> 63 << 64)

    def decode(self, code: int) -> Any:
        if not self.parts:
            return struct.unpack("<d", struct.pack("<q", code))[0] if self.real else code
        half = 1 << (self.bits - 1)
        shifts = range((self.parts - 1) * self.bits, -1, -self.bits)
        return tuple(((code >> shift) + half) % (2 * half) - half for shift in shifts)


def _is_int(value: Any) -> bool:
    return isinstance(value, numbers.Integral)
