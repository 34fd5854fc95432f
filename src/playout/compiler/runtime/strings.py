"""A str's methods. Those that depend on Unicode's tables leave all but ASCII to the interpreter."""

import operator
from collections.abc import Callable
from typing import Any

from playout.compiler.runtime.formatting import padded
from playout.compiler.runtime.primitives import (
    Fixed,
    expanded,
    implements,
    interpreted,
    is_constant,
    narrow,
    rarely_interpreted,
    replaces,
)
from playout.compiler.runtime.sequences import clamp
from playout.compiler.runtime.templates import fill_braces, fill_percents
from playout.compiler.runtime.text import (
    Characters,
    code_at,
    copy_codes,
    draft,
    finished,
    length,
    matches_at,
    part_of,
    plain,
    search,
)
from playout.native.primitives import wrapping
from playout.native.structs import ints_at

_CASE = 32  # the bit in which the two cases of a letter differ
_MINUS, _PLUS, _UNDERSCORE = map(ord, "-+_")
_ZERO, _NINE, _UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_Z = map(ord, "09AZaz")
_BEYOND_ASCII = "Only for text beyond ASCII."
_UNUSUAL_INT = "Only for text that is more than a sign and plain digits."
_FORMAT, _TRANSLATE = str.format, str.translate  # in compiled code, `str.format` would mean `Text.format`


@expanded
def _text(given: Any) -> str:
    if not isinstance(given, str):
        raise TypeError
    return plain(given)


@wrapping
def _is_ascii(text: str) -> bool:
    widest = 0
    for at in range(length(text)):
        widest |= code_at(text, at)
    return widest < 128


def _is_digit(code: int) -> bool:
    return _ZERO <= code <= _NINE


def _is_upper(code: int) -> bool:
    return _UPPER_A <= code <= _UPPER_Z


def _is_lower(code: int) -> bool:
    return _LOWER_A <= code <= _LOWER_Z


def _is_letter(code: int) -> bool:
    return _is_lower(code | _CASE)


def _is_letter_or_digit(code: int) -> bool:
    return _is_letter(code) or _is_digit(code)


def _is_space(code: int) -> bool:
    """As `str.isspace`, for all of Unicode."""
    if code < 128:
        return 9 <= code <= 13 or 28 <= code <= 32
    return 0x2000 <= code <= 0x200A or code in (0x85, 0xA0, 0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


@expanded
@wrapping
def _count_of(test: Callable[[int], bool], text: str) -> int:
    count = 0
    for at in range(length(text)):
        count += test(code_at(text, at))
    return count


def _all_are(original: Any, test: Callable[[int], bool]) -> Any:
    """Make a method such as `isdigit`, which tests every character."""

    def method(self: str) -> Any:
        return (
            _count_of(test, self) == len(self) > 0
            if _is_ascii(self)
            else rarely_interpreted(_BEYOND_ASCII, original, self)
        )

    return method


def _has_only(original: Any, wanted: Callable[[int], bool], other: Callable[[int], bool]) -> Any:
    """Make a method such as `isupper`, which needs one `wanted` character and no `other`."""

    def method(self: str) -> Any:
        if not _is_ascii(self):
            return rarely_interpreted(_BEYOND_ASCII, original, self)
        return _count_of(wanted, self) > 0 and not _count_of(other, self)

    return method


def _recasing(original: Any, is_flipped: Callable[[int, int], bool]) -> Any:
    """Make a method such as `upper`. `is_flipped` is given a letter's code and the one before, or -1."""

    @wrapping
    def method(self: str) -> Any:
        if not _is_ascii(self):
            return rarely_interpreted(_BEYOND_ASCII, original, self)
        address, former = draft(length(self)), -1
        for at in range(length(self)):
            code = code_at(self, at)
            ints_at(address)[1 + at] = code ^ _CASE if _is_letter(code) and is_flipped(code, former) else code
            former = code
        return finished(address)

    return method


@expanded
def _between(text: str, start: int, stop: int) -> str:
    return text if stop - start == length(text) else part_of(text, start, stop - start, 1)


@expanded
def _window(text: str, start: Any, stop: Any) -> tuple[int, int]:
    """The bounds for a method such as `find`. Unlike a slice's, the start may lie past the end."""
    size = length(text)
    first = size + 1 if start is not None and start > size else clamp(start, size, 0, 0)
    return first, clamp(stop, size, size, 0)


@wrapping
def _search_back(text: str, part: str, start: int, stop: int) -> int:
    for at in range(stop - length(part), start - 1, -1):
        if matches_at(text, part, at):
            return at
    return -1


@expanded
def _found(at: int) -> int:
    if at < 0:
        raise ValueError
    return at


def _has_at_edge(text: str, wanted: Any, start: int, stop: int, at_end: Fixed) -> bool:
    if isinstance(wanted, tuple):
        return any(_has_at_edge(text, _text(one), start, stop, at_end) for one in wanted)
    size = length(part := _text(wanted))
    return size <= stop - start and matches_at(text, part, stop - size if at_end else start)


@expanded
def _is_stripped(text: str, at: int, characters: Any) -> bool:
    return _is_space(code_at(text, at)) if characters is None else text[at] in _text(characters)


def _stripped(text: str, characters: Any, left: Fixed, right: Fixed) -> str:
    start, stop = 0, length(text)
    while left and start < stop and _is_stripped(text, start, characters):
        start += 1
    while right and start < stop and _is_stripped(text, stop - 1, characters):
        stop -= 1
    return _between(text, start, stop)


@expanded
def _separator(given: Any) -> str:
    if not (text := _text(given)):
        raise ValueError
    return text


@expanded
def _filler(given: Any) -> str:
    if length(text := _text(given)) != 1:
        raise TypeError
    return text


@wrapping
def _words(text: str, cuts: int) -> list[str]:
    """Split at white space, at most `cuts` times. A negative number means no limit."""
    words: list[str] = []
    at, size = 0, length(text)
    while True:
        while at < size and _is_space(code_at(text, at)):
            at += 1
        if (start := at) == size:
            return words
        while at < size and not (cuts and _is_space(code_at(text, at))):
            at += 1
        words.append(_between(text, start, at))
        cuts -= 1


@wrapping
def _pieces(text: str, separator: str, cuts: int) -> list[str]:
    pieces, start = [], 0
    while cuts and (at := search(text, separator, start, length(text))) >= 0:
        pieces.append(_between(text, start, at))
        start, cuts = at + length(separator), cuts - 1
    pieces.append(_between(text, start, length(text)))
    return pieces


@wrapping
def _join(separator: str, parts: Any) -> str:
    size = length(separator) * max(len(parts) - 1, 0)
    for part in parts:
        size += length(_text(part))
    address, to, gap = draft(size), 0, 0
    for part in parts:
        copy_codes(address, to, separator, 0, gap, 1)
        copy_codes(address, to + gap, text := _text(part), 0, length(text), 1)
        to, gap = to + gap + length(text), length(separator)
    return finished(address)


@expanded
def _translated(found: Any) -> str:
    return "" if found is None else chr(found) if isinstance(found, int) else _text(found)


@replaces(int)
def _parse_int(text: Any, /, base: Any = 10) -> Any:
    text = _text(text).strip(" \t\r\n")
    first = int(length(text) > 1 and code_at(text, 0) in (_MINUS, _PLUS))
    if not 2 <= base <= 36:
        return rarely_interpreted(_UNUSUAL_INT, int, text, base)
    number = 0
    for at in range(first, length(text)):
        code = code_at(text, at)
        digit = (
            code - _ZERO
            if _is_digit(code)
            else (code | _CASE) - (_LOWER_A - 10)
            if _is_letter(code)
            else base
        )
        if digit >= base:
            if base == 10 and code < 128 and code != _UNDERSCORE and not _is_space(code):
                raise ValueError
            return rarely_interpreted(_UNUSUAL_INT, int, text, base)
        number = number * base + digit
    if not text:
        raise ValueError
    return -number if code_at(text, 0) == _MINUS else number


@implements(str)
class Text(Characters):
    isascii = _is_ascii
    isdigit = _all_are(str.isdigit, _is_digit)
    isdecimal = _all_are(str.isdecimal, _is_digit)
    isnumeric = _all_are(str.isnumeric, _is_digit)
    isalpha = _all_are(str.isalpha, _is_letter)
    isalnum = _all_are(str.isalnum, _is_letter_or_digit)
    isspace = _all_are(str.isspace, _is_space)
    isupper = _has_only(str.isupper, _is_upper, _is_lower)
    islower = _has_only(str.islower, _is_lower, _is_upper)
    upper = _recasing(str.upper, lambda code, _: _is_lower(code))
    lower = _recasing(str.lower, lambda code, _: _is_upper(code))
    casefold = _recasing(str.casefold, lambda code, _: _is_upper(code))
    swapcase = _recasing(str.swapcase, lambda *_: True)
    capitalize = _recasing(str.capitalize, lambda code, former: _is_lower(code) == (former < 0))
    title = _recasing(str.title, lambda code, former: _is_upper(code) == _is_letter(former))

    @expanded
    def __int__(self: Any) -> Any:
        return _parse_int(self)

    @expanded
    def __mod__(self: Any, values: Any) -> Any:
        return fill_percents(self, values) if is_constant(self) else interpreted(operator.mod, self, values)

    @expanded
    def format(self: Any, /, *values: Any, **named: Any) -> Any:
        return (
            fill_braces(self, values, named)
            if is_constant(self)
            else interpreted(_FORMAT, self, *values, **named)
        )

    @expanded
    def join(self: Any, parts: Any, /) -> str:
        return _join(self, parts if type(parts) is list or type(parts) is tuple else list(parts))

    @expanded
    def split(self: Any, sep: Any = None, maxsplit: Any = -1) -> list[str]:
        return (
            _words(self, narrow(maxsplit))
            if sep is None
            else _pieces(self, _separator(sep), narrow(maxsplit))
        )

    def rsplit(self: Any, sep: Any = None, maxsplit: Any = -1) -> list[str]:
        mirrored = self[::-1].split(None if sep is None else _text(sep)[::-1], maxsplit)
        return [piece[::-1] for piece in reversed(mirrored)]

    def partition(self: Any, separator: Any, /) -> tuple[str, str, str]:
        if (at := self.find(separator := _separator(separator))) < 0:
            return self, "", ""
        return self[:at], separator, self[at + len(separator) :]

    def rpartition(self: Any, separator: Any, /) -> tuple[str, str, str]:
        if (at := self.rfind(separator := _separator(separator))) < 0:
            return "", "", self
        return self[:at], separator, self[at + len(separator) :]

    def replace(self: Any, old: Any, new: Any, count: Any = -1, /) -> str:
        if _text(old):
            return _join(_text(new), _pieces(self, _text(old), narrow(count)))
        gaps = len(self) + 1 if count < 0 else min(narrow(count), len(self) + 1)
        return _join("", [_text(new) + self[at : at + 1] for at in range(gaps)]) + _text(self[gaps:])

    def find(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        return search(self, _text(part), *_window(self, start, stop))

    def rfind(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        return _search_back(self, _text(part), *_window(self, start, stop))

    def index(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        return _found(self.find(part, start, stop))

    def rindex(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        return _found(self.rfind(part, start, stop))

    @wrapping
    def count(self: Any, part: Any, start: Any = None, stop: Any = None, /) -> int:
        (at, end), wanted, count = _window(self, start, stop), _text(part), 0
        if length(wanted) == 1:
            for place in range(at, end):
                count += code_at(self, place) == code_at(wanted, 0)
            return count
        while (at := search(self, wanted, at, end)) >= 0:
            count, at = count + 1, at + max(length(wanted), 1)
        return count

    def startswith(self: Any, prefix: Any, start: Any = None, stop: Any = None, /) -> bool:
        return _has_at_edge(self, prefix, *_window(self, start, stop), False)

    def endswith(self: Any, suffix: Any, start: Any = None, stop: Any = None, /) -> bool:
        return _has_at_edge(self, suffix, *_window(self, start, stop), True)

    def removeprefix(self: Any, prefix: Any, /) -> Any:
        return self[len(prefix) :] if self.startswith(_text(prefix)) else self

    def removesuffix(self: Any, suffix: Any, /) -> Any:
        return self[: len(self) - len(suffix)] if self.endswith(_text(suffix)) else self

    def strip(self: Any, characters: Any = None, /) -> str:
        return _stripped(self, characters, True, True)

    def lstrip(self: Any, characters: Any = None, /) -> str:
        return _stripped(self, characters, True, False)

    def rstrip(self: Any, characters: Any = None, /) -> str:
        return _stripped(self, characters, False, True)

    def translate(self: Any, table: Any, /) -> Any:
        if type(table) is not dict:
            return interpreted(_TRANSLATE, self, table)
        return "".join([_translated(table.get(ord(letter), letter)) for letter in self])

    def ljust(self: Any, width: Any, fill: Any = " ", /) -> str:
        return padded(self, _filler(fill), "<", narrow(width))

    def rjust(self: Any, width: Any, fill: Any = " ", /) -> str:
        return padded(self, _filler(fill), ">", narrow(width))

    def center(self: Any, width: Any, fill: Any = " ", /) -> Any:
        spare = max(narrow(width) - len(self), 0)
        before = (spare >> 1) + (spare & width & 1)  # Python puts an odd one first if the width is odd
        return self.rjust(len(self) + before, fill).ljust(width, fill)

    def zfill(self: Any, width: Any, /) -> str:
        return padded(self, "0", "=", narrow(width))
