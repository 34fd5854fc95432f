"""Digests of 64 bits: of a move or a key by its value, and of a position by its structure.

`fold_value` also runs in the interpreter, and gives the same bits there and in every process.
"""

import array
import enum
import struct
import types
from typing import Any

from playout.compiler.runtime.primitives import (
    by_member,
    constants_address,
    context,
    expanded,
    fold_fields,
    hand_over,
    is_constant,
    is_derived,
    is_fixed,
    is_fixture,
    is_flat,
    is_in_constants,
    is_native,
    is_object,
    is_opaque,
    narrow,
    number_of_class,
    number_of_constant,
    per_member,
    size_of,
    static,
    word_of,
)
from playout.compiler.runtime.sequences import GROWING
from playout.compiler.runtime.set_slots import DUMMY, is_taken
from playout.compiler.runtime.text import IS_SHORT, code_at, plain
from playout.compiler.runtime.visits import Visits
from playout.contract.values import name_code
from playout.native.primitives import scramble, wrapping
from playout.native.structs import ints_at

_MARK = 1  # a bit that objects without `__eq__` set. It means nothing more, but stored codes have it
_SALT = 0x2545F4914F6CDD1D
_DEEPEST = 200  # objects inside one another. A deeper one waits until it is met again, higher up
_LIMB = (1 << 62) - 1  # a large int is absorbed 62 bits at a time
# Tags that keep one sort of value apart from the others. Stored files depend on their numbers.
_FLOAT, _TUPLE, _LIST, _NAME, _END, _IMAGINARY, _BYTES, _FIXTURE, _FLAT = (n << 50 for n in range(1, 10))


@wrapping
def absorb(state: int, word: int) -> int:
    """Mix a word into a digest, and keep its `_MARK`."""
    return (scramble((state + _SALT) ^ word) & ~_MARK) | (state & _MARK)


def _is_by_identity(cls: type) -> bool:
    return cls.__eq__ is object.__eq__  # type: ignore[comparison-overlap]


@expanded
def float_bits(number: float) -> int:
    return word_of(number) if is_native() else struct.unpack("q", struct.pack("d", number))[0]


@expanded
def _fold_int(number: int, state: int) -> int:
    while not -_LIMB <= number <= _LIMB:
        state, number = absorb(state, number & _LIMB), number >> 62
    return absorb(state, narrow(number) if is_native() else number)


def _fold_text(text: str, state: int) -> int:
    for at in range(len(text)):
        state = absorb(state, code_at(text, at) if is_native() else ord(text[at]))
    return absorb(state, ~len(text) << 40)


@by_member
def _code_of_name(function: Any) -> int:
    return static(name_code, function)  # type: ignore[no-any-return]


@by_member
def fold_value(value: Any, state: int, depth: int) -> int:
    """Mix a value into the digest `state`, so that equal values give the same result.

    Objects that lie more than `depth` deep count only by their classes. A class with `flat` is one of
    NumPy's arrays or scalars.
    """
    cls = type(value)
    if isinstance(value, int) or isinstance(value, enum.Flag):  # noqa: SIM101
        return _fold_int(int(value) if isinstance(value, int) else value._value_, state)
    if isinstance(value, enum.Enum):
        return (
            fold_value(value._value_, state, 0)
            if isinstance(value, str)
            else absorb(state, per_member(name_code, value))
        )
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < _LIMB
        return (
            absorb(state, int(value)) if is_whole else absorb(absorb(state, _FLOAT), float_bits(float(value)))
        )
    if cls is complex:
        state = fold_value(value.real, state, 0)
        return fold_value(value.imag, absorb(state, _IMAGINARY), 0) if value.imag else state
    if cls is bytes:
        return _fold_text(value.text_ if is_native() else value.decode("latin-1"), absorb(state, _BYTES))
    if isinstance(value, str):
        return _fold_text(plain(value) if is_native() else str.__str__(value), state)
    if hasattr(cls, "flat") and hasattr(cls, "__len__") and not isinstance(value, bytes):
        for number in value.flat:
            state = fold_value(number, state, 0)
        return absorb(state, value.size)
    if hasattr(cls, "flat"):
        return fold_value(value.item(), state, 0)
    if is_fixed(value):
        return absorb(fold_fields(fold_value, absorb(state, _TUPLE), value, depth), len(value))
    if isinstance(value, (tuple, range, GROWING)):
        state = absorb(state, _LIST if isinstance(value, list) else _TUPLE)
        for item in value:
            state = fold_value(item, state, depth)
        return absorb(state, len(value))
    if isinstance(value, (set, frozenset, dict)):
        total = 0
        for item in value.items() if isinstance(value, dict) else value:
            total ^= fold_value(item, 0, depth)
        return absorb(state, total)
    if value is None or isinstance(value, (type, types.FunctionType)):
        return absorb(state, static(name_code, value) | _NAME)
    if isinstance(value, types.MethodType):
        function = value.function if is_native() else value.__func__  # type: ignore[attr-defined]
        return absorb(state, _code_of_name(function))
    if is_native() and not is_object(value):
        hand_over("a move or key of this kind")
    state = absorb(state, static(name_code, cls)) | static(_is_by_identity, cls)  # the `_MARK`
    if not is_native() and not (hasattr(value, "__dict__") or hasattr(cls, "__slots__")):
        return _fold_text(repr(value), state)
    return fold_fields(fold_value, state, value, depth - 1) if depth > 0 else state


@by_member
def holds_identity(value: Any, found: int, depth: int) -> int:
    """1 if the value holds an object that equals only itself or lies too deep, and otherwise `found`."""
    cls = type(value)
    if (
        isinstance(value, (int, float, str, bytes, range, enum.Enum, type))
        or value is None
        or hasattr(cls, "flat")
    ):
        return found
    if is_fixed(value):
        return fold_fields(holds_identity, found, value, depth, False)
    if isinstance(value, (tuple, GROWING, set, frozenset, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            found = holds_identity(item, found, depth)
        return found
    if isinstance(value, (types.FunctionType, types.MethodType)):
        return 1  # its digest has its name, but not its variables or its owner
    if is_native() and not is_object(value):
        return found
    if static(_is_by_identity, cls) or depth <= 0:
        return 1
    return fold_fields(holds_identity, found, value, depth - 1, False)


def _is_by_value(cls: type) -> bool:
    """Whether nothing but `is` could tell two equal ones apart."""
    options = getattr(cls, "__dataclass_params__", None)
    return cls in (tuple, frozenset) or bool(options and options.frozen and options.eq)


@wrapping
def position_digest(game: Any) -> int:
    """It is 0 if the position has a chain of objects that is too long to follow."""
    if not is_flat(game):
        state = fold_state(game, 0, visits := Visits())
        return 0 if visits.put_off_ else state
    state, words = 0, ints_at(word_of(game))
    for at in range(size_of(game) >> 3):
        state = scramble((state + _SALT) ^ words[at])
    return state


def looks_digest(game: Any) -> int:
    """Unlike `position_digest`, it does not tell apart objects that look alike, or the orders of a set."""
    return _fold_looks(game, 0, Visits())


@by_member
@wrapping
def _fold_looks(value: Any, state: int, visits: Visits) -> int:
    is_number = isinstance(value, (int, float, complex)) or hasattr(type(value), "flat")
    if is_number or isinstance(value, (str, bytes, range, enum.Enum)) or value is None:
        return fold_value(value, state, 0)
    if is_fixed(value):
        return absorb(fold_fields(_fold_looks, state, value, visits), _TUPLE)
    if is_opaque(value) or is_constant(value) or not (type(value) is tuple or is_object(value)):
        return fold_state(value, state, visits)
    if visits.depth_ > _DEEPEST:
        return state
    visits.depth_ += 1
    if isinstance(value, (set, frozenset, dict)):
        own = 0
        for item in value.items() if isinstance(value, dict) else value:
            own += _fold_looks(item, 0, visits)
    elif isinstance(value, (tuple, GROWING)):
        own = len(value)
        for item in value:
            own = _fold_looks(item, own, visits)
    elif not (own := ints_at(visits.entry(word_of(value)))[0]):
        ints_at(visits.entry(word_of(value)))[0] = 1  # what it counts as, if it is met inside itself
        own = fold_fields(_fold_looks, number_of_class(value) << 1, value, visits) | 1
        ints_at(visits.entry(word_of(value)))[0] = own
    visits.depth_ -= 1
    return absorb(state, own)


@by_member
@wrapping
def fold_state(value: Any, state: int, visits: Visits) -> int:
    """Mix in all that code could observe: classes, order, and which references share an object."""
    cls = type(value)
    state += number_of_class(value) << 1
    if cls is int:
        return _fold_int(value, state)
    if cls is str:
        return absorb(state, word_of(value)) if word_of(value) & IS_SHORT else _fold_text(value, state)
    if is_derived(value):
        return fold_state(value._value_, state, visits)
    if hasattr(value, "strides_"):
        return _fold_array(value, state, visits)
    if isinstance(value, (bool, float, enum.Enum)) or hasattr(cls, "flat") or is_opaque(value):
        return absorb(state, word_of(value))
    if is_constant(value) and not is_fixed(value):
        return absorb(state, number_of_constant(value))
    if (cls is not tuple and not is_object(value)) or is_fixed(value):
        return absorb(fold_fields(fold_state, state, value, visits), _TUPLE)
    if is_fixture(value):
        return absorb(state, (word_of(value) - context().fixtures) ^ _FIXTURE)
    if is_flat(value):  # a variable that holds a part of the position; see `pausing.py`
        return absorb(state, (word_of(value) - context().heap) ^ _FLAT)
    if not static(_is_by_value, cls):
        if is_in_constants(value):
            return absorb(state, word_of(value) - constants_address())
        # Objects are numbered as they are first met, and count by that number after that. One that is too
        # deep to enter waits, with its number negated, until it is met higher up.
        entry = ints_at(visits.entry(word_of(value)))
        number, is_too_deep = entry[0], visits.depth_ > _DEEPEST
        if number > 0 or (number and is_too_deep):
            return absorb(state, ~abs(number))
        visits.put_off_ += is_too_deep - (number < 0)
        entry[0] = -visits.count_ if is_too_deep else (-number or visits.count_)
        state = absorb(state, entry[0])
        if is_too_deep:
            return state
    visits.depth_ += 1
    state = fold_fields(fold_state, _fold_items(value, state, visits), value, visits)
    visits.depth_ -= 1
    return absorb(state, _END)


@expanded
def _fold_array(view: Any, state: int, visits: Visits) -> int:
    state = fold_state(view.strides_, fold_state(view.shape_, absorb(state, view.offset_), visits), visits)
    if is_fixture(view.data_):
        return absorb(state, (word_of(view.data_) - context().fixtures) ^ _FIXTURE)
    if is_flat(view.data_):
        return absorb(state, (word_of(view.data_) - context().heap) ^ _FLAT)
    entry = ints_at(visits.entry(word_of(view.data_)))
    entry[0] = entry[0] or visits.count_
    state = absorb(state, entry[0])
    for number in view.flat:
        state = absorb(state, word_of(number))
    return state


@expanded
@wrapping
def _fold_items(value: Any, state: int, visits: Visits) -> int:
    if isinstance(value, types.GeneratorType):
        hand_over("a position that holds a generator")
    if isinstance(value, dict):
        for key, item in dict.items(value):
            state = fold_state(item, fold_state(key, state, visits), visits)
    elif isinstance(value, (set, frozenset)):
        table: Any = value
        state = absorb(state, table.mask_ << 32 | (table.finger_ & table.mask_))
        for at in range(table.mask_ + 1):
            if is_taken(table.hashes_[at]):
                state = fold_state(table.items_[at], absorb(state, at), visits)
            elif table.hashes_[at] == DUMMY:
                state = absorb(state, ~at)
    elif isinstance(value, (tuple, GROWING)):
        if isinstance(value, array.array):
            state = fold_state(value.typecode, state, visits)
        for at in range(value.size_):  # type: ignore[union-attr]
            state = fold_state(value.items_[at], state, visits)  # type: ignore[union-attr]
    return state
