"""Moves as codes of 64 bits. The functions run compiled and in the interpreter, with the same results.

The first move that is seen sets the usual form: an int, a float, a tuple of up to 8 ints that share the
bits equally, or a short array that is sampled. A move of that form is its own code. Any other gets a digest.
"""

import numbers
import struct
from dataclasses import dataclass, field
from typing import Any

from playout.compiler.runtime.digests import float_bits, fold_value, holds_identity
from playout.compiler.runtime.primitives import (
    as_tuple,
    by_member,
    expanded,
    flag,
    from_word,
    is_fixed,
    is_flagged,
    is_native,
    narrow,
    overflow,
)
from playout.contract.objects.anatomy import is_array
from playout.contract.validation import MOST_MOVES
from playout.cursors.compiled.namesakes import Namesakes, with_ranks
from playout.native.primitives import wrapping

_LONGEST_TUPLE = 8
_DEPTH = 3  # of the objects in a move that count
UNUSUAL = "unusual moves"


@dataclass(frozen=True)
class Codec:
    """The usual form of a game's moves."""

    parts: int  # of a tuple or an array; 0 for a number
    is_real: bool  # it is a float
    bits: int  # for each part
    dtype: str = ""  # of an array
    may_be_direct: bool = True  # see `is_direct`
    # A build keeps those that it was made with.
    namesakes: Namesakes | None = field(default=None, compare=False)
    namesakes_in_keys: Namesakes | None = field(default=None, compare=False)

    @classmethod
    def of(cls, move: Any, *, is_sampled: bool = False) -> "Codec":
        if type(move) is int:
            return _WHOLE_NUMBERS
        if is_sampled and is_array(move) and (str(move.dtype), *move.shape) in _arrays().FORMS:
            return cls.having(len(move), False, str(move.dtype))
        is_packed = type(move) is tuple and len(move) <= _LONGEST_TUPLE and all(map(_is_int, move))
        parts = len(move) if is_packed else 0
        return cls.having(parts, isinstance(move, numbers.Real) and not _is_int(move))

    @classmethod
    def having(cls, parts: int, is_real: bool, dtype: str = "") -> "Codec":
        if (
            type(parts) is not int
            or type(is_real) is not bool
            or not 0 <= parts <= (0 if is_real else _LONGEST_TUPLE)
            or (dtype != "" and (dtype, parts) not in _arrays().FORMS)
        ):
            raise ValueError("no move has this form")
        return cls(parts, is_real, 64 // max(parts, 1), dtype)


_WHOLE_NUMBERS = Codec(0, False, 64)


@expanded
def _arrays() -> Any:
    """Imported late, since other games need no NumPy."""
    from playout.cursors.compiled import array_codes

    return array_codes


@expanded
def _is_int(value: Any) -> bool:
    return isinstance(value, numbers.Integral)


@expanded
def is_direct(codec: Codec) -> bool:
    """Whether every move of the compiled game is exactly what its code decodes to."""
    return is_native() and codec.may_be_direct and not is_flagged(UNUSUAL)


@expanded
def _are_plain_ints(parts: Any) -> bool:
    return not parts or (type(parts[0]) is int and _are_plain_ints(parts[1:]))


@expanded
def has_usual_class(codec: Codec, move: Any) -> bool:
    if codec.dtype:
        return _arrays().has_form(move, codec.dtype, codec.parts)  # type: ignore[no-any-return]
    if not codec.parts:
        return type(move) is (float if codec.is_real else int)
    is_tuple = type(move) is tuple and (is_fixed(move) or not is_native())
    return is_tuple and len(move) == codec.parts and _are_plain_ints(move)


@expanded
@wrapping
def _appended(code: int, part: int, bits: int) -> int:
    if bits == 64:
        return narrow(part) if is_native() else part
    code = (code << bits) | ((narrow(part) if is_native() else part) & ((1 << bits) - 1))
    # The interpreter has to wrap around as a machine word does.
    return code if is_native() else (code + (1 << 63)) % (1 << 64) - (1 << 63)


@expanded
def _packed(codec: Codec, parts: Any, at: int, code: int) -> int | None:
    if at == max(codec.parts, 1):
        return code
    part = parts[at]
    if not _is_int(part) or not -(1 << (codec.bits - 1)) <= int(part) <= (1 << (codec.bits - 1)) - 1:
        return None
    return _packed(codec, parts, at + 1, _appended(code, int(part), codec.bits))


@expanded
def usual_code(codec: Codec, move: Any) -> int | None:
    if codec.dtype:
        return _arrays().code_of(move, codec.dtype, codec.parts) if has_usual_class(codec, move) else None
    if codec.is_real:
        return float_bits(float(move)) if isinstance(move, numbers.Real) else None
    if not codec.parts:
        return _packed(codec, (move,), 0, 0)
    return _packed(codec, move, 0, 0) if isinstance(move, tuple) and len(move) == codec.parts else None


@expanded
def _may_be_usual(codec: Codec, move: Any) -> bool:
    """As far as is known while compiling, which an array's length is not."""
    return isinstance(move, _arrays().ARRAY) if codec.dtype else has_usual_class(codec, move)


@by_member
def code_of(move: Any, codec: Codec) -> tuple[int, bool]:
    """A move's code, and whether a different move of the same position may have that code too."""
    if is_native() and not _may_be_usual(codec, move):
        flag(UNUSUAL)
    code = usual_code(codec, move)
    if code is not None:
        return code, False
    if is_direct(codec):
        overflow(UNUSUAL)
    code = with_ranks(fold_value(move, 0, _DEPTH), move, codec.namesakes)
    return code, bool(holds_identity(move, 0, _DEPTH))


@wrapping
def told_apart(code: int, earlier: Any, count: int) -> int:
    """Make a code unique among the first `count` `earlier` ones, by numbering the moves that share it."""
    alike = 0
    for at in range(count):
        alike += rank_among_alike(code, earlier[at]) >= 0
    return code ^ (alike << 1)


@wrapping
def rank_among_alike(first: int, code: int) -> int:
    """The number that `told_apart` put into `code`, or -1 if it was not made from `first`."""
    return (first ^ code) >> 1 if 0 <= (first ^ code) <= 2 * MOST_MOVES else -1


@expanded
@wrapping
def _unpacked(code: int, count: int, bits: int) -> Any:
    if not count:
        return ()
    half = 1 << (bits - 1)  # adding it before the mask, and taking it away after, extends the sign
    part = code if bits == 64 else (((code >> (bits * (count - 1))) + half) & (2 * half - 1)) - half
    rest = _unpacked(code, count - 1, bits)
    return as_tuple(tuple, (part,), rest) if is_native() else (part, *rest)


@expanded
def usual_move(codec: Codec, code: int) -> Any:
    if codec.dtype:
        return _arrays().move_of(code, codec.dtype, codec.parts)
    if codec.is_real:
        return from_word(0.0, code) if is_native() else struct.unpack("d", struct.pack("q", code))[0]
    return _unpacked(code, codec.parts, codec.bits) if codec.parts else code
