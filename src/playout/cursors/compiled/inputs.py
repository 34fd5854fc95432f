"""A position as a model's tokens, whatever it holds. It runs compiled and interpreted.

A `place` is a hash of the way to a value, such as `board[2][5]`. Its `path` leaves out the indices.
Zeros give no token where their absence says as much.
"""

import enum
import operator
from typing import Any

from playout.compiler.runtime.digests import float_bits, fold_value
from playout.compiler.runtime.primitives import (
    by_member,
    expanded,
    fold_fields,
    is_fixed,
    is_native,
    is_object,
    narrow,
    static,
)
from playout.compiler.runtime.sequences import GROWING
from playout.compiler.runtime.text import code_at
from playout.contract.game import CHANCE
from playout.contract.inputs import (
    DEEPEST,
    ITEMS,
    LEAST_WHOLE,
    MOST_BOARDS,
    MOST_TOKENS,
    MOST_WHOLE,
    InputForm,
    Inputs,
    joined,
)
from playout.contract.values import has_attributes, name_code
from playout.cursors.compiled.cursor import CompiledCursor
from playout.cursors.compiled.listing import as_number
from playout.native.primitives import wrapping
from playout.native.structs import view

_LIMB_BITS = 60
_SIGN = 1 << 63
_COARSE_SHIFT, _FINE_SHIFT = 51, 48  # these leave 1 and 4 bits of a float's fraction
_LONGEST_WHOLE_TUPLE = 3
_DEEPEST_ITEM = 2
# Markers that are hashed into a token in place of a value or an index.
_NONE, _LENGTH, _LAST, _CLASS, _NEGATIVE, _COARSE, _FINE, _WHOLE, _LIMB = range(1 << 40, (1 << 40) + 9)
_BITS = _LIMB + 1


@wrapping
def report_inputs(game: Any, cursor: CompiledCursor, facts: Any) -> None:
    inputs, player = view(Inputs, cursor.inputs), operator.index(game.player)
    inputs.count = inputs.board_count = 0
    inputs.mover = player if 0 <= player < cursor.players else cursor.players
    emit(inputs, 0, CHANCE - inputs.mover)
    if facts.own_features and inputs.from_features:
        _read(game.features(), inputs, _WHOLE, _WHOLE, DEEPEST)
    else:
        fold_fields(_read_field, 0, game, (inputs, 0, 0, DEEPEST))
    report_gains(game, inputs, facts)


@expanded
@wrapping
def report_gains(game: Any, inputs: Inputs, facts: Any) -> None:
    for seat in range(inputs.players if facts.running_score else 0):
        inputs.gains[seat] = as_number(game.score(seat))


@wrapping
def emit(inputs: Inputs, place: int, value: int) -> None:
    """Add a token. Those beyond the limit go to a spare slot, which saves a branch."""
    inputs.tokens[inputs.count] = joined(place, value)
    inputs.count += inputs.count < MOST_TOKENS


@wrapping
def form_at(inputs: Inputs, path: int) -> int:
    """How to read what lies there, from a hash table of (path, form) pairs."""
    at = path & inputs.form_mask
    while inputs.forms[2 * at + 1]:
        if inputs.forms[2 * at] == path:
            return inputs.forms[2 * at + 1]
        at = (at + 1) & inputs.form_mask
    # Adding 0 makes a plain int of an Enum's member.
    return InputForm.USUAL + 0 if inputs.count < MOST_TOKENS else InputForm.SKIPPED + 0


def _read_field(value: Any, name: int, owner: Any) -> int:
    inputs, place, path, depth = owner
    _read(value, inputs, joined(place, name), joined(path, name), depth)
    return 0


def _read_part(value: Any, index: int, owner: Any) -> int:
    inputs, place, path, depth = owner
    _read(value, inputs, joined(place, index), path, depth)
    return index + 1


@by_member
def _read(value: Any, inputs: Inputs, place: int, path: int, depth: int) -> None:
    cls = type(value)
    if value is None:
        emit(inputs, place, _NONE)
    elif isinstance(value, enum.Enum):
        emit(inputs, place, fold_value(value, 0, 0))
    elif isinstance(value, int):
        _read_int_at(int(value), inputs, place, path)
    elif isinstance(value, float):
        read_float(float(value), inputs, place)
    elif hasattr(cls, "flat") and (isinstance(value, str) or not hasattr(cls, "__len__")):
        _read(value.item(), inputs, place, path, depth)
    elif cls is str:
        read_text(value, inputs, place, form_at(inputs, path))
    elif depth > 0 and (form := form_at(inputs, path)) != InputForm.SKIPPED:
        _read_whole(value, inputs, place, path, depth - 1, form)


@expanded
def _read_whole(value: Any, inputs: Inputs, place: int, path: int, depth: int, form: int) -> None:
    cls, below = type(value), joined(path, ITEMS)
    if hasattr(cls, "flat"):
        for index, number in enumerate(value.flat):
            _read(number, inputs, joined(place, index), below, depth)
    elif isinstance(value, (tuple, GROWING)):
        _read_sequence(value, inputs, place, below, depth, form)
    elif isinstance(value, dict):
        for key, item in value.items():
            own, before = joined(place, fold_value(key, 0, _DEEPEST_ITEM)), inputs.count
            _read(item, inputs, own, below, depth)
            if inputs.count == before:
                emit(inputs, own, 0)
    elif isinstance(value, (set, frozenset)):
        _read_bag(value, inputs, place)
        read_int(len(value), inputs, joined(place, _LENGTH))
    elif static(has_attributes, cls) and (not is_native() or is_object(value)):
        emit(inputs, joined(place, _CLASS), static(name_code, cls))
        fold_fields(_read_field, 0, value, (inputs, place, path, depth))


@expanded
def _read_sequence(items: Any, inputs: Inputs, place: int, below: int, depth: int, form: int) -> None:
    if form != InputForm.USUAL:
        read_int(len(items), inputs, joined(place, _LENGTH))
    if form == InputForm.BAG or form == InputForm.HISTORY:
        if len(items):
            emit(inputs, joined(place, _LAST), fold_value(items[-1], 0, _DEEPEST_ITEM))
        if form == InputForm.BAG:
            _read_bag(items, inputs, place)
        return
    # A short tuple, such as a square's row and column, also gets one token as a whole.
    if isinstance(items, tuple) and len(items) <= _LONGEST_WHOLE_TUPLE and _is_of_numbers(items):
        emit(inputs, joined(place, _WHOLE), fold_value(items, 0, 0))
    if is_fixed(items):
        fold_fields(_read_part, 0, items, (inputs, place, below, depth))
    else:
        for index, item in enumerate(items):
            _read(item, inputs, joined(place, index), below, depth)


def _is_of_numbers(items: Any) -> bool:
    return all(isinstance(item, int) and LEAST_WHOLE <= item <= MOST_WHOLE for item in items)


@expanded
def _read_bag(items: Any, inputs: Inputs, place: int) -> None:
    for item in items:
        emit(inputs, place, fold_value(item, 0, _DEEPEST_ITEM))


def read_text(text: str, inputs: Inputs, place: int, form: int) -> None:
    if form == InputForm.USUAL:
        emit(inputs, place, fold_value(text, 0, 0))
    for at in range(len(text) if form == InputForm.SPELLED else 0):
        emit(inputs, joined(place, at), code_at(text, at) if is_native() else ord(text[at]))


@expanded
def _read_int_at(number: int, inputs: Inputs, place: int, path: int) -> None:
    form = InputForm.USUAL + 0 if LEAST_WHOLE <= number <= MOST_WHOLE else form_at(inputs, path)
    if form == InputForm.BITS:
        read_bits(number, inputs, place)
    elif form != InputForm.HASHED:
        read_int(number, inputs, place)


def read_bits(number: int, inputs: Inputs, place: int) -> None:
    """In two's complement, so that a board may keep a square in its sign."""
    while True:
        word, place = ((number & (2 * _SIGN - 1)) ^ _SIGN) - _SIGN, joined(place, _BITS)
        _emit_board(inputs, place, narrow(word) if is_native() else word)
        number >>= 64
        if -1 <= number <= 0:
            return


@wrapping
def _emit_board(inputs: Inputs, token: int, word: int) -> None:
    inputs.boards[2 * inputs.board_count], inputs.boards[2 * inputs.board_count + 1] = token, word
    inputs.board_count += inputs.board_count < MOST_BOARDS


@expanded
def read_int(number: int, inputs: Inputs, place: int) -> None:
    if LEAST_WHOLE <= number <= MOST_WHOLE:
        if number:
            emit(inputs, place, narrow(number) if is_native() else number)
    else:
        _read_wide(number, inputs, place)


def _read_wide(number: int, inputs: Inputs, place: int) -> None:
    """Packed digits, a small bitboard, or a large count."""
    if number < 0:
        number, place = ~number, joined(place, _NEGATIVE)
    while number:
        limb, place = number & ((1 << _LIMB_BITS) - 1), joined(place, _LIMB)
        _read_digits(narrow(limb) if is_native() else limb, inputs, place)
        number >>= _LIMB_BITS


@wrapping
def _read_digits(limb: int, inputs: Inputs, place: int) -> None:
    """A token for each hexadecimal digit that is not 0."""
    position = 0
    while limb:
        inputs.tokens[inputs.count] = joined(place, position | (limb & 15))
        inputs.count += ((limb & 15) != 0) & (inputs.count < MOST_TOKENS)
        limb, position = limb >> 4, position + 16


@wrapping
def read_float(number: float, inputs: Inputs, place: int) -> None:
    """By its sign, exponent and first bits, at two finenesses, so that near values share a token."""
    if LEAST_WHOLE <= number <= MOST_WHOLE and number == int(number):
        read_int(int(number), inputs, place)
    else:
        emit(inputs, joined(place, _COARSE), float_bits(number) >> _COARSE_SHIFT)
        emit(inputs, joined(place, _FINE), float_bits(number) >> _FINE_SHIFT)
