"""A seat's view as a policy's tokens. It runs compiled and interpreted.

Places and paths are those of `inputs.py`, but seats are counted from the mover, so that all seats learn as
one. `ViewForm` lists the ways to read a value, and `learning/view_survey.py` walks a view in the same way.
"""

import enum
from typing import Any

from playout.compiler.runtime.digests import fold_value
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
from playout.contract.inputs import (
    DEEPEST,
    DEEPEST_ITEM,
    ITEMS,
    LONGEST_RECORD,
    SEATS,
    InputForm,
    Inputs,
    ViewForm,
    joined,
)
from playout.contract.values import has_attributes, name_code
from playout.cursors.compiled.card_inputs import note_card
from playout.cursors.compiled.inputs import emit, form_at, read_bits, read_float, read_int, read_text
from playout.native.primitives import wrapping

_LATEST_ITEMS = 2
_CARD = ViewForm.HELD + ViewForm.UNSEEN + ViewForm.SHOWN
# Markers that are hashed into a token in place of a value or an index.
_LENGTH, _CLASS, _WHOLE, _POOL, _BAG, _FROM_END = range(1 << 42, (1 << 42) + 6)


@wrapping
def read_view(game: Any, inputs: Inputs) -> None:
    path = SEATS + inputs.mover if inputs.has_own_paths else 0
    fold_fields(_read_field, 0, game, (inputs, 0, path, DEEPEST))


def read_observation(observation: Any, inputs: Inputs, place: int) -> None:
    _read(observation, inputs, place, 0, DEEPEST)


def _read_field(value: Any, name: int, owner: Any) -> int:
    inputs, place, path, depth = owner
    _read(value, inputs, joined(place, name), joined(path, name), depth)
    return 0


@by_member
def _read(value: Any, inputs: Inputs, place: int, path: int, depth: int) -> None:
    cls, form = type(value), form_at(inputs, path) or inputs.usual_form
    if hasattr(cls, "flat") and (isinstance(value, str) or not hasattr(cls, "__len__")):
        _read(value.item(), inputs, place, path, depth)
    elif _is_readable(value):
        if form & (ViewForm.POOLED + ViewForm.WHOLE + _CARD):
            _read_as_one(fold_value(value, 0, DEEPEST_ITEM), inputs, place, form)
        if not form & (ViewForm.SKIPPED + ViewForm.UNDIVIDED):
            _read_parts(value, inputs, place, path, depth, form)


@expanded
def _is_readable(value: Any) -> bool:
    cls = type(value)
    if value is None or hasattr(cls, "flat") or isinstance(value, (int, float, str, enum.Enum)):
        return True
    if isinstance(value, (tuple, GROWING, dict, set, frozenset)):
        return True
    return bool(static(has_attributes, cls) and (not is_native() or is_object(value)))


def _read_as_one(digest: int, inputs: Inputs, place: int, form: int) -> None:
    if form & ViewForm.POOLED:
        emit(inputs, _POOL, digest)
    if form & ViewForm.WHOLE:
        emit(inputs, joined(place, _WHOLE), digest)
    if form & _CARD:
        note_card(digest, inputs, place, form)


@expanded
def _read_parts(value: Any, inputs: Inputs, place: int, path: int, depth: int, form: int) -> None:
    cls = type(value)
    if value is None or isinstance(value, enum.Enum):
        emit(inputs, place, fold_value(value, 0, 0))
    elif isinstance(value, int):
        _read_number(int(value), inputs, place, form)
    elif isinstance(value, float):
        read_float(float(value), inputs, place)
    elif isinstance(value, str):
        way = InputForm.SPELLED + 0 if form & ViewForm.SPELLED else InputForm.USUAL + 0
        if cls is str:
            read_text(value, inputs, place, way)
        else:
            emit(inputs, place, fold_value(value, 0, 0))
    elif depth > 0:
        _read_container(value, inputs, place, path, depth - 1, form)


@expanded
def _read_number(number: int, inputs: Inputs, place: int, form: int) -> None:
    if form & ViewForm.BITS:
        read_bits(number, inputs, place)
    elif form & ViewForm.BAG and not number:  # the usual form of an observation, in which a 0 may be news
        emit(inputs, place, 0)
    else:
        read_int(number, inputs, place)
    if form & ViewForm.SEAT and 0 <= number < inputs.players:
        emit(inputs, place, _from_mover(narrow(number) if is_native() else number, inputs))


def _from_mover(seat: int, inputs: Inputs) -> int:
    return SEATS + (seat - inputs.mover) % inputs.players


@expanded
def _read_container(value: Any, inputs: Inputs, place: int, path: int, depth: int, form: int) -> None:
    cls = type(value)
    if hasattr(cls, "flat"):
        stride = max(value.size // inputs.players, 1)
        for index, number in enumerate(value.flat):
            _read_item(number, index, (inputs, place, path, depth, form, value.size, stride, False))
    elif isinstance(value, (tuple, GROWING)):
        is_record = isinstance(value, tuple) and len(value) <= LONGEST_RECORD
        owner = inputs, place, path, depth, form, len(value), 1, is_record
        if form & (ViewForm.BAG + ViewForm.LATEST):
            read_int(len(value), inputs, joined(place, _LENGTH))
        if is_fixed(value):
            fold_fields(_read_item, 0, value, owner)
        else:
            for index, item in enumerate(value):
                _read_item(item, index, owner)
    elif isinstance(value, dict):
        for key, item in value.items():
            _read_entry(key, item, inputs, place, path, depth, form)
    elif isinstance(value, (set, frozenset)):
        read_int(len(value), inputs, joined(place, _LENGTH))
        inputs.bags_entered += 1
        for item in value:
            _read(item, inputs, joined(place, _BAG), joined(path, ITEMS), depth)
        inputs.bags_entered -= 1
    else:
        if not form & ViewForm.WHOLE:
            emit(inputs, joined(place, _CLASS), static(name_code, cls))
        fold_fields(_read_field, 0, value, (inputs, place, path, depth))


def _read_item(item: Any, index: int, owner: Any) -> int:
    """Each seat has `stride` items in a row, if the container is `BY_SEAT`."""
    inputs, place, path, depth, form, length, stride, is_record = owner
    below = joined(path, ITEMS + (1 + index) * is_record)
    if form & ViewForm.BY_SEAT:
        seat = _from_mover(index // stride, inputs)
        _read(item, inputs, joined(joined(place, seat), index % stride), joined(path, seat), depth)
    if not form & ViewForm.UNPLACED:
        _read(item, inputs, joined(place, index), below, depth)
    if form & ViewForm.BAG:
        inputs.bags_entered += 1
        _read(item, inputs, joined(place, _BAG), below, depth)
        inputs.bags_entered -= 1
    if form & ViewForm.LATEST and length - index <= _LATEST_ITEMS:
        _read(item, inputs, joined(place, _FROM_END + length - index), below, depth)
    return index + 1


@by_member
def _read_entry(key: Any, item: Any, inputs: Inputs, place: int, path: int, depth: int, form: int) -> None:
    own, below, before = fold_value(key, 0, DEEPEST_ITEM), ITEMS, inputs.count
    if type(key) is int and form & ViewForm.BY_SEAT and 0 <= key < inputs.players:
        own = below = _from_mover(narrow(key) if is_native() else key, inputs)
    _read(item, inputs, joined(place, own), joined(path, below), depth)
    if inputs.count == before and not form_at(inputs, joined(path, below)) & ViewForm.SKIPPED:
        emit(inputs, joined(place, own), 0)
