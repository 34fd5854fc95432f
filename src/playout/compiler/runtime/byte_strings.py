"""`bytes`, as games use them for tables and keys. Each is held as the str with the same code points."""

import operator
from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    group,
    hand_over,
    implements,
    interpreted,
    narrow,
    place,
    rarely_interpreted,
    replaces,
)
from playout.compiler.runtime.text import code_at, draft, finished, plain
from playout.native.structs import ints_at

_BEYOND_ASCII = "Only for text beyond ASCII, or an unusual encoding."
_DECODE = bytes.decode  # in compiled code, that expression would give our own method
_UNRELATED = (int, float, str, tuple, list, type(None))


@expanded
def of_text(text: str) -> Any:
    return group(bytes, text_=text)


@expanded
def letter_code(data: Any) -> int:
    """The code that an array of bytes holds for one byte, or 0 for none."""
    if type(data) is not bytes or len(data) > 1:
        hand_over("something other than one byte in an array of bytes")
    return data[0] if data else 0


@replaces(bytes)
@expanded
def _bytes(source: Any = (), /) -> Any:
    if type(source) is list or type(source) is tuple or type(source) is bytearray:
        return _of_numbers(source)
    # An object with a buffer, such as an array, gives its raw memory, so only an iterator is read here.
    is_iterator = hasattr(type(source), "__next__")
    return _of_numbers(list(source)) if is_iterator else interpreted(bytes, source)


def _of_numbers(numbers: Any) -> Any:
    codes = ints_at(address := draft(len(numbers)))
    for at, number in enumerate(numbers):
        if not 0 <= (code := operator.index(number)) < 256:
            raise ValueError
        codes[1 + at] = narrow(code)
    return of_text(finished(address))


@implements(bytes)
class ByteString:
    text_: str

    @expanded
    def __len__(self) -> int:
        return len(self.text_)

    @expanded
    def __hash__(self) -> int:
        return hash(self.text_)

    @expanded
    def start_(self) -> int:
        return 0

    @expanded
    def more_(self, cursor: int) -> bool:
        return cursor < len(self.text_)

    @expanded
    def take_(self, cursor: int) -> tuple[int, int]:
        return code_at(self.text_, cursor), narrow(cursor + 1)

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return of_text(self.text_[key])
        return code_at(self.text_, place(key, len(self.text_)))

    @expanded
    def __eq__(self, other: Any) -> Any:
        if hasattr(other, "strides_"):
            return NotImplemented
        if type(other) is bytes:
            return self.text_ == other.text_  # type: ignore[attr-defined]
        return NotImplemented if type(other) in _UNRELATED else interpreted(operator.eq, self, other)

    @expanded
    def __add__(self, other: Any) -> Any:
        if type(other) is bytes:
            return of_text(self.text_ + other.text_)  # type: ignore[attr-defined]
        return interpreted(operator.add, self, other)

    @expanded
    def __mul__(self, times: Any) -> Any:
        return (
            of_text(self.text_ * times) if isinstance(times, int) else interpreted(operator.mul, self, times)
        )

    __rmul__ = __mul__

    @expanded
    def __contains__(self, part: Any) -> bool:
        return _as_text(part) in self.text_

    @expanded
    def count(self, part: Any, /) -> int:
        return self.text_.count(_as_text(part))

    @expanded
    def find(self, part: Any, /, *bounds: Any) -> int:
        return self.text_.find(_as_text(part), *bounds)

    @expanded
    def index(self, part: Any, /, *bounds: Any) -> int:
        return self.text_.index(_as_text(part), *bounds)

    @expanded
    def decode(self, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
        if _is_own_encoding(self.text_, encoding):
            return self.text_
        return rarely_interpreted(_BEYOND_ASCII, _DECODE, self, encoding, errors)


@expanded
def _as_text(part: Any) -> Any:
    """What is sought in bytes: other bytes, or one of them as a number."""
    if isinstance(part, bytes) and hasattr(type(part), "item"):  # one of NumPy's
        return part.item().text_  # type: ignore[attr-defined]
    if not isinstance(part, (bytes, bytearray, int)):
        hand_over("seeking this in bytes")
    if isinstance(part, bytes):
        return part.text_  # type: ignore[attr-defined]
    return _of_numbers((part,) if isinstance(part, int) else part).text_


@expanded
def _is_own_encoding(text: str, encoding: Any) -> bool:
    """Whether each character's code point is also its byte."""
    return encoding in ("utf-8", "utf8", "ascii", "latin-1") and text.isascii()


@replaces(str.encode)
@expanded
def _encode(text: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    if _is_own_encoding(text, encoding):
        return of_text(plain(text))
    return rarely_interpreted(_BEYOND_ASCII, str.encode, text, encoding, errors)


@expanded
def _in_order(data: Any, byteorder: str) -> Any:
    """From the lowest byte first to `byteorder`, or back."""
    if byteorder not in ("little", "big"):
        raise ValueError
    return data if byteorder == "little" else data[::-1]


@replaces(int.to_bytes)
def _to_bytes(number: Any, /, length: Any = 1, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if length <= 0:
        hand_over()
    rest, codes = operator.index(number), []
    for _ in range(length):
        codes.append(rest & 255)
        rest >>= 8
    if rest != (-1 if signed and codes[-1] > 127 else 0):
        raise OverflowError
    return _of_numbers(_in_order(codes, byteorder))


@replaces(int.from_bytes)
def _from_bytes(data: Any, /, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if not isinstance(data, (bytes, bytearray, list, tuple)):
        return interpreted(int.from_bytes, data, byteorder, signed=signed)
    codes = _in_order(data if type(data) is bytes else bytes(data), byteorder)
    number = -1 if signed and len(codes) and codes[-1] > 127 else 0
    for code in codes[::-1]:
        number = number << 8 | code
    return number
