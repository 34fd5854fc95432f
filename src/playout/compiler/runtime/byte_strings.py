"""`bytes`, as games use them for tables and keys. Each is held as the str with the same code points."""

import operator
from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    group,
    implements,
    interpreted,
    narrow,
    place,
    replaces,
)
from playout.compiler.runtime.text import code_at, draft, finished
from playout.native.structs import ints_at

_UNRELATED = (int, float, str, tuple, list, type(None))


@expanded
def of_text(text: str) -> Any:
    return group(bytes, text_=text)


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
        if type(other) is bytes:
            return self.text_ == other.text_  # type: ignore[attr-defined]
        return NotImplemented if type(other) in _UNRELATED else interpreted(operator.eq, self, other)

    @expanded
    def __add__(self, other: Any) -> Any:
        if type(other) is bytes:
            return of_text(self.text_ + other.text_)  # type: ignore[attr-defined]
        return interpreted(operator.add, self, other)
