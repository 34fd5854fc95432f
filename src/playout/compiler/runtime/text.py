"""How a str is held, which is always as one word.

Short text, of up to seven Latin-1 characters, is in the word itself: the low byte is `2 * length + 1`, and
each character takes a byte above it. For other text the word is an address, and so is even. It points to
the length, which the code points follow, a word each. Text that can be short always is, so that most
comparisons are one instruction.
"""

from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    from_word,
    hand_over,
    is_constant,
    is_opaque,
    narrow,
    new_words,
    place,
    replaces,
    split,
    static,
    word_of,
)
from playout.compiler.runtime.sequences import span
from playout.native.primitives import out_of_line, scramble, wrapping
from playout.native.structs import ints_at

IS_SHORT = 1  # the bit that is set in the word of short text
_LONGEST_SHORT = 7
_EMPTY, _ONE_CHARACTER = 1, 3  # the low byte for a length of 0 and of 1
_MIXER = 0x2545F4914F6CDD1D


def short_word(text: str) -> int:
    """The word that holds short text, or 0 if the text is not short."""
    if len(text) > _LONGEST_SHORT or max(text, default="") > "\xff":
        return 0
    return int.from_bytes(
        bytes([2 * len(text) + 1]) + text.encode("latin-1").ljust(_LONGEST_SHORT, b"\0"),
        "little",
        signed=True,
    )


@expanded
def _word(text: Any) -> int:
    return word_of(plain(text))


@wrapping
def length(text: str) -> int:
    word = _word(text)
    return word >> 1 & 7 if word & IS_SHORT else ints_at(word)[0]


@wrapping
def code_at(text: str, at: int) -> int:
    word = _word(text)
    return word >> (8 + 8 * at) & 255 if word & IS_SHORT else ints_at(word)[1 + at]


@expanded
def draft(size: int) -> Any:
    """Room for text: its length, and then the code points that are to be filled in."""
    words = ints_at(address := new_words(size + 1))
    words[0] = size
    return address


@wrapping
def finished(address: int) -> str:
    """The str for a `draft` that has been filled in."""
    words = ints_at(address)
    if words[0] <= _LONGEST_SHORT:
        word, widest = 2 * words[0] + 1, 0
        for at in range(1, words[0] + 1):
            word, widest = word | words[at] << (8 * at), widest | words[at]
        if widest < 256:
            return from_word("", word)  # type: ignore[no-any-return]
    return from_word("", address)  # type: ignore[no-any-return]


@wrapping
def copy_codes(address: int, to: int, text: str, start: int, count: int, step: int) -> None:
    target = ints_at(address + 8 * to)
    if (word := _word(text)) & IS_SHORT:
        for at in range(count):
            target[1 + at] = word >> (8 + 8 * (start + at * step)) & 255
    else:
        for at in range(count):
            target[1 + at] = ints_at(word)[1 + start + at * step]


@out_of_line
def part_of(text: str, start: int, count: int, step: int) -> str:
    copy_codes(address := draft(count), 0, text, start, count, step)
    return finished(address)


@expanded
@wrapping
def character(code: int) -> str:
    return from_word("", code << 8 | _ONE_CHARACTER) if code < 256 else _wide_character(code)


@out_of_line
def _wide_character(code: int) -> str:
    ints_at(address := draft(1))[1] = code
    return from_word("", address)  # type: ignore[no-any-return]


@replaces(chr)
def _chr(code: Any, /) -> str:
    if not 0 <= (code := narrow(code)) < 0x110000:
        raise ValueError
    return character(code)


@replaces(ord)
def _ord(text: Any, /) -> int:
    if not isinstance(text, str) or len(text) != 1:
        hand_over()
    return code_at(plain(text), 0)


@expanded
def plain(text: Any) -> str:
    """A member of a StrEnum, or an item of an array, as a str."""
    return split(_plain, text)  # type: ignore[no-any-return]


@expanded
def _plain(text: Any) -> Any:
    if is_opaque(text):
        hand_over("text of a class that derives from str")
    return text if type(text) is str else text._value_


@expanded
def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not is_opaque(value)


@expanded
def letter_code(text: Any) -> int:
    """The code that an array of text holds for one character, or 0 for none."""
    if type(text) is not str or length(text) > 1:
        hand_over("something other than one character in an array of text")
    return code_at(text, 0) if text else 0


@out_of_line
@wrapping
def _compare_codes(left: str, right: str) -> int:
    for at in range(min(length(left), length(right))):
        if difference := code_at(left, at) - code_at(right, at):
            return difference
    return length(left) - length(right)


@wrapping
def compare(left: str, right: str) -> int:
    """Negative if `left` sorts first, positive if `right` does, and 0 if they are equal."""
    one, other = _word(left), _word(right)
    if one == other:
        return 0
    if one & other & IS_SHORT and (first := (one >> 8 & 255) - (other >> 8 & 255)):
        return first
    return _compare_codes(left, right)


@wrapping
def equal(left: str, right: str) -> bool:
    one, other = _word(left), _word(right)
    return one == other or (not (one | other) & IS_SHORT and _are_equal_on_heap(one, other))


@out_of_line
@wrapping
def _are_equal_on_heap(one: int, other: int) -> bool:
    left, right = ints_at(one), ints_at(other)
    for at in range(left[0] + 1):  # noqa: SIM110  # the lengths come first
        if left[at] != right[at]:
            return False
    return True


@wrapping
def joined(left: str, right: str) -> str:
    one, other = _word(left), _word(right)
    if one & other & IS_SHORT and (size := (one >> 1 & 7) + (other >> 1 & 7)) <= _LONGEST_SHORT:
        characters = (one & ~255) | (other & ~255) << (8 * (one >> 1 & 7))
        return from_word("", characters | (2 * size + 1))  # type: ignore[no-any-return]
    return _joined_on_heap(left, right)


@out_of_line
def _joined_on_heap(left: str, right: str) -> str:
    address = draft(length(left) + length(right))
    copy_codes(address, 0, left, 0, length(left), 1)
    copy_codes(address, length(left), right, 0, length(right), 1)
    return finished(address)


@out_of_line
def _repeated_on_heap(text: str, times: int) -> str:
    address = draft((size := length(text)) * times)
    for turn in range(times if size else 0):
        copy_codes(address, turn * size, text, 0, size, 1)
    return finished(address)


@wrapping
def _repeated(text: str, times: int) -> str:
    if (_word(text) & 255) == _ONE_CHARACTER and times <= _LONGEST_SHORT:
        # A product copies the character into each byte.
        ones = 0x0101010101010100 & ((256 << (8 * times)) - 1)
        return from_word("", (code_at(text, 0) * ones) | (2 * times + 1))  # type: ignore[no-any-return]
    return _repeated_on_heap(text, times)


@wrapping
def matches_at(text: str, part: str, start: int) -> bool:
    """Whether `part` occurs at `start`. The caller makes sure that it does not run past the end."""
    for at in range(length(part)):  # noqa: SIM110
        if code_at(text, start + at) != code_at(part, at):
            return False
    return True


@wrapping
def search(text: str, part: str, start: int, stop: int) -> int:
    for at in range(start, stop - length(part) + 1):
        if matches_at(text, part, at):
            return at
    return -1


@out_of_line
@wrapping
def _hash_of_long(text: str) -> int:
    """Three code points fit in a word. Only one product is made for them, since the next must wait for it."""
    words = ints_at(_word(text))
    code = size = words[0]
    for at in range(1, size - 1, 3):
        code = (code ^ code >> 32) * _MIXER + (words[at] | words[at + 1] << 21 | words[at + 2] << 42)
    return scramble(code * _MIXER + (words[size] | words[size - 1] << 21))


class Characters:
    """A str as a sequence. `strings.py` adds the named methods."""

    @expanded
    def __len__(self: Any) -> int:
        return length(self)

    @expanded
    def __bool__(self: Any) -> bool:
        return _word(self) != _EMPTY

    @expanded
    @wrapping
    def __hash__(self: Any) -> int:
        # Without its lowest bit it cannot be -1, which no hash is.
        return scramble(_word(self)) & ~1 if _word(self) & IS_SHORT else _hash_of_long(self) & ~1

    @expanded
    def start_(self: Any) -> int:
        return 0

    @expanded
    def more_(self: Any, cursor: int) -> bool:
        return cursor < len(self)

    @expanded
    @wrapping
    def take_(self: Any, cursor: int) -> tuple[str, int]:
        return character(code_at(plain(self), cursor)), cursor + 1

    @expanded
    def __iter__(self: Any) -> Any:
        return iter(self)

    @expanded
    def __getitem__(self: Any, key: Any) -> str:
        if not isinstance(key, slice):
            return character(code_at(self, place(key, len(self))))
        start, count, step = span(key, len(self))
        return part_of(self, start, count, step)

    @expanded
    def __contains__(self: Any, part: Any) -> bool:
        if not isinstance(part, str):
            hand_over()
        return search(self, plain(part), 0, len(self)) >= 0

    @expanded
    def __eq__(self: Any, other: Any) -> Any:
        if not _is_text(other):
            return NotImplemented
        if is_constant(other) and type(other) is str and static(short_word, other):
            return _word(self) == word_of(other)
        return equal(self, plain(other))

    @expanded
    def __lt__(self: Any, other: Any) -> Any:
        return compare(self, plain(other)) < 0 if _is_text(other) else NotImplemented

    @expanded
    def __le__(self: Any, other: Any) -> Any:
        return compare(self, plain(other)) <= 0 if _is_text(other) else NotImplemented

    @expanded
    def __gt__(self: Any, other: Any) -> Any:
        return compare(self, plain(other)) > 0 if _is_text(other) else NotImplemented

    @expanded
    def __ge__(self: Any, other: Any) -> Any:
        return compare(self, plain(other)) >= 0 if _is_text(other) else NotImplemented

    @expanded
    def __add__(self: Any, other: Any) -> Any:
        return joined(self, plain(other)) if _is_text(other) else NotImplemented

    @expanded
    def __mul__(self: Any, times: Any) -> Any:
        return _repeated(self, max(narrow(times), 0)) if hasattr(type(times), "__index__") else NotImplemented

    __rmul__ = __mul__
