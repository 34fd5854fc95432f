"""Values as text: `str`, `repr` and `format`. Rare options go to the interpreter."""

import dataclasses
import enum
import operator
import re
import types
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime import float_text
from playout.compiler.runtime.arrays.scalars import is_letter_class
from playout.compiler.runtime.primitives import (
    Fixed,
    by_member,
    expanded,
    from_word,
    hand_over,
    interpreted,
    is_constant,
    is_derived,
    is_fixed,
    is_opaque,
    narrow,
    per_member,
    rarely_interpreted,
    replaces,
    split,
    static,
)
from playout.compiler.runtime.text import code_at, draft, finished, length, plain
from playout.native.primitives import wrapping
from playout.native.structs import ints_at

_BELOW_EIGHT_DIGITS = 10**7
_SPEC = re.compile(r"(?:(.)?([<>^]))?(\+)?(0)?([1-9][0-9]{0,3})?([bdosxX])?")
_BASES = {None: 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_ESCAPED = "Only for text with a quote, a backslash or other than printable ASCII."
_LONG_FLOAT = "Only for a float that takes more than 15 digits, or an exponent."
_QUOTE, _BACKSLASH, _ZERO, _SPACE, _TILDE = map(ord, "'\\0 ~")


# Ints


@wrapping
def _short_decimal(number: int) -> str:
    """Up to seven digits, built directly in the word that holds short text (see `text.py`)."""
    word, count = (_ZERO + number % 10) << 8, 1
    while number := number // 10:
        word, count = (word | (_ZERO + number % 10)) << 8, count + 1
    return from_word("", word | (2 * count + 1))  # type: ignore[no-any-return]


def _digits(number: int, base: Fixed, ten: Fixed = "a") -> str:
    """The digits of a number that is not negative. `ten` is the letter for the digit 10."""
    if base == 10 and number < _BELOW_EIGHT_DIGITS:
        return _short_decimal(narrow(number))
    count, rest = max(number.bit_length(), 1) if base == 2 else 1, number
    while base != 2 and (rest := rest // base):
        count += 1
    address = draft(count)
    for at in range(count, 0, -1):
        digit, number = narrow(number % base), number // base
        ints_at(address)[at] = digit + (_ZERO if digit < 10 else ord(ten) - 10)
    return finished(address)


@expanded
def _signed(number: int, base: int, prefix: str = "", ten: str = "a") -> str:
    digits = _digits(abs(number), base, ten)
    digits = prefix + digits if prefix else digits
    return "-" + digits if number < 0 else digits


@replaces(bin)
def _bin(number: Any, /) -> str:
    return _signed(operator.index(number), 2, "0b")


@replaces(oct)
def _oct(number: Any, /) -> str:
    return _signed(operator.index(number), 8, "0o")


@replaces(hex)
def _hex(number: Any, /) -> str:
    return _signed(operator.index(number), 16, "0x")


# `str` and `repr`


def _is_written_by_user(cls: type, name: str) -> bool:
    method = getattr(cls, name)
    if type(method) is not types.FunctionType or hasattr(method, "__wrapped__"):
        return False
    return method.__globals__.get("__name__") not in ("collections", "enum")


def _is_inherited(cls: type, name: str, base: type) -> bool:
    return getattr(cls, name) is getattr(base, name)


def _is_numpy_int(cls: type) -> bool:
    return cls.__module__ == "numpy" and cls.__name__.startswith(("int", "uint"))


def _record_form(cls: Any) -> tuple[str, tuple[str, ...]] | None:
    """The title and fields that the generated `repr` of a named tuple or a dataclass shows."""
    owner: Any = next(base for base in cls.__mro__ if "__repr__" in vars(base))
    if issubclass(cls, tuple) and "_fields" in vars(owner):
        return cls.__name__, owner._fields
    code = getattr(getattr(owner.__repr__, "__wrapped__", None), "__code__", None)
    if "__dataclass_fields__" in vars(owner) and code and code.co_filename == "<string>":
        return cls.__qualname__, tuple(field.name for field in dataclasses.fields(owner) if field.repr)
    return None


@expanded
def _checked(text: Any) -> Any:
    if not isinstance(text, str):
        raise TypeError
    return text


@expanded
def _of_member(function: Callable[[Any], str], member: Any) -> Any:
    return interpreted(function, member) if isinstance(member, enum.Flag) else per_member(function, member)


@replaces(str)
@expanded
def _str(object: Any = "") -> Any:
    return object if type(object) is str else _text_of(object)


@by_member
def _text_of(value: Any) -> Any:
    cls = type(value)
    if cls is str:
        return value
    if static(_is_written_by_user, cls, "__str__"):
        return _checked(value.__str__())
    if isinstance(value, enum.Enum):
        return _of_member(str, value)
    if isinstance(value, str) and not is_opaque(value):
        return plain(value)
    if static(_is_numpy_int, cls):
        return _repr(int(value))
    return _repr(value) if static(_is_inherited, cls, "__str__", object) else interpreted(str, value)


@replaces(repr)
@by_member
def _repr(value: Any, /) -> Any:
    cls = type(value)
    if cls is int:
        return _signed(value, 10)
    if cls is float:
        return float_text.shortest(value) or rarely_interpreted(_LONG_FLOAT, repr, value)
    if cls is bool or value is None:
        return "None" if value is None else "True" if value else "False"
    if cls is str:
        return "'" + value + "'" if _needs_no_escapes(value) else rarely_interpreted(_ESCAPED, repr, value)
    if static(_is_written_by_user, cls, "__repr__"):
        return _checked(value.__repr__())
    if isinstance(value, enum.Enum):
        return _of_member(repr, value)
    if is_derived(value) and not static(is_letter_class, cls):
        return _repr(value._value_)
    if cls is list:
        return "[" + ", ".join([_repr(item) for item in value]) + "]"
    if cls is tuple:
        return "(" + ", ".join([_repr(item) for item in value]) + (",)" if len(value) == 1 else ")")
    if cls is dict:
        return "{" + ", ".join([_repr(key) + ": " + _repr(item) for key, item in value.items()]) + "}"
    if (form := static(_record_form, cls)) is not None and is_fixed(form[1]):
        return form[0] + "(" + _fields(value, form[1], "") + ")"
    if static(_is_inherited, cls, "__repr__", object):
        hand_over("showing an object's address")
    return interpreted(repr, value)


@expanded
def _fields(value: Any, names: Any, comma: str) -> Any:
    if not names:
        return ""
    return comma + names[0] + "=" + _repr(getattr(value, names[0])) + _fields(value, names[1:], ", ")


@wrapping
def _needs_no_escapes(text: str) -> bool:
    for at in range(length(text)):
        if not _SPACE <= (code := code_at(text, at)) <= _TILDE or code in (_QUOTE, _BACKSLASH):
            return False
    return True


# `format`


def padded(text: str, fill: str, align: Fixed, width: int) -> str:
    """`align` is as in a format's spec."""
    if (spare := width - len(text)) <= 0:
        return text
    if align == "=" and text[:1] in ("-", "+"):
        return text[0] + fill * spare + text[1:]
    before = 0 if align == "<" else spare >> 1 if align == "^" else spare
    return fill * before + text + fill * (spare - before)


def _read_spec(spec: str, is_text: bool) -> tuple[Any, ...] | None:
    """A format spec's fill, alignment, width, sign, base and letter for 10, or None if it is unusual."""
    if not (found := _SPEC.fullmatch(spec)):
        return None
    fill, align, sign, zero, width, letter = found.groups()
    is_for_numbers, is_for_text = sign or zero or letter not in (None, "s"), letter == "s"
    if is_for_numbers if is_text else is_for_text:
        return None
    align = align or ("<" if is_text else "=" if zero else ">")
    return (
        fill or zero or " ",
        align,
        int(width or 0),
        sign,
        _BASES.get(letter),
        "A" if letter == "X" else "a",
    )


def _formatter(cls: Any, spec: str) -> Any:
    """A function that formats any member of the Enum, or None if the spec fails for one of them."""
    try:
        return {member: format(member, spec) for member in cls}.__getitem__
    except (TypeError, ValueError):
        return None


@replaces(format)
@expanded
def _format(value: Any, spec: Any = "", /) -> Any:
    if is_constant(value) and is_constant(spec) and type(value) is int and not spec:
        return str(value)  # keeps a nested spec constant, as in f"{x:{WIDTH}}"
    return split(_format_one, value, spec)


@expanded
def _format_one(value: Any, spec: Any) -> Any:
    cls = type(value)
    if static(_is_written_by_user, cls, "__format__"):
        return _checked(value.__format__(spec))
    if not is_constant(spec) or isinstance(value, enum.Flag):
        return interpreted(format, value, spec)
    if isinstance(value, enum.Enum):
        if not spec and static(_is_inherited, cls, "__format__", enum.Enum):
            return str(value)
        show = static(_formatter, cls, spec)
        return interpreted(format, value, spec) if show is None else per_member(show, value)
    if is_derived(value) or (isinstance(value, str) and cls is not str and not is_opaque(value)):
        return _format_one(value._value_, spec) if spec else str(value)
    is_int = cls is int or cls is bool or static(_is_numpy_int, cls)
    if (is_int or isinstance(value, float)) and (fixed := static(float_text.read_spec, spec)) is not None:
        return _format_float(float(value), spec, *fixed)
    if not spec and (
        is_int or cls is str or cls is float or static(_is_inherited, cls, "__format__", object)
    ):
        return str(value)
    if not (is_int or cls is str) or (options := static(_read_spec, spec, cls is str)) is None:
        return interpreted(format, value, spec)
    fill, align, width, sign, base, ten = options
    text = _signed(int(value), base, "", ten) if is_int else value
    return padded(sign + text if sign and value >= 0 else text, fill, align, width)


@expanded
def _format_float(
    number: float, spec: str, fill: str, align: str, width: int, sign: Any, decimals: int, is_percent: bool
) -> Any:
    if (text := float_text.with_decimals(number * 100 if is_percent else number, decimals)) is None:
        return rarely_interpreted(_LONG_FLOAT, format, number, spec)
    text = sign + text if sign and text[0] != "-" else text
    return padded(text + "%" if is_percent else text, fill, align, width)
