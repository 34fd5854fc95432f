"""Enums and Flags. A member is a number, so its attributes come from tables."""

import enum
from typing import Any

from playout.compiler.runtime.primitives import (
    expanded,
    from_word,
    hand_over,
    implements,
    is_constant,
    item_at,
    replaces,
    static,
    word_of,
)
from playout.native.primitives import scramble


def _all_bits(cls: Any) -> int:
    return sum({member._value_ for member in cls})


def _is_complete(cls: Any) -> bool:
    """Whether a Flag's values are all made of its single bits."""
    return all(
        type(one._value_) is int and (one._value_ & ~_all_bits(cls)) == 0 for one in cls.__members__.values()
    )


def _any_member(cls: Any) -> Any:
    return next(iter(cls.__members__.values()))


def _has_own_missing(cls: Any) -> bool:
    return bool(cls._missing_.__func__.__module__ != "enum")


def _member_or_none(cls: Any, value: Any) -> Any:
    return next((member for member in cls if member._value_ == value), None)


@expanded
def _flag(cls: Any, bits: int) -> Any:
    """The Flag with these bits."""
    if not static(_is_complete, cls) or bits & ~static(_all_bits, cls):
        hand_over()
    return from_word(static(_any_member, cls), bits)


@expanded
def by_value(cls: Any, value: Any) -> Any:
    """What `cls(value)` gives."""
    if isinstance(value, cls):
        return value
    if issubclass(cls, enum.Flag):
        return _flag(cls, value.__index__())
    if is_constant(value) and static(_member_or_none, cls, value) is not None:
        return static(_member_or_none, cls, value)
    return _look_up(cls, value)


def _look_up(cls: Any, value: Any) -> Any:
    for member in cls:
        if member._value_ == value:
            return member
    if static(_has_own_missing, cls):
        hand_over()
    raise ValueError


@implements(enum.EnumType)
class EnumClass:
    @expanded
    def __len__(self: Any) -> int:
        return len(static(tuple, self))

    @expanded
    def __bool__(self) -> bool:
        return True

    @expanded
    def start_(self) -> int:
        return 0

    @expanded
    def more_(self, cursor: int) -> bool:
        return cursor < len(self)

    @expanded
    def take_(self, cursor: int) -> tuple[Any, int]:
        return item_at(static(tuple, self), cursor), cursor + 1

    @expanded
    def __iter__(self) -> Any:
        return iter(self)

    @expanded
    def __reversed__(self) -> Any:
        return reversed(static(tuple, self))

    @expanded
    def __contains__(self: Any, value: Any) -> bool:
        if not isinstance(value, self):
            hand_over()
        return True

    @expanded
    def __getitem__(self: Any, name: Any) -> Any:
        return static(_by_name, self)[name]


def _by_name(cls: Any) -> dict[str, Any]:
    return dict(cls.__members__)


@implements(enum.Enum)
class Member:
    @expanded
    def __eq__(self, other: Any) -> Any:
        return self is other if type(other) is type(self) else NotImplemented

    @expanded
    def __hash__(self) -> int:
        return scramble(word_of(self) + 1) & ~1


@implements(enum.Flag)
class Flag:
    _value_: int

    @expanded
    def bits_of_(self, other: Any) -> Any:
        is_usable = type(other) is type(self) or (isinstance(self, int) and isinstance(other, int))
        return (other._value_ if isinstance(other, enum.Enum) else other) if is_usable else None

    @expanded
    def __or__(self, other: Any) -> Any:
        return (
            NotImplemented
            if (bits := self.bits_of_(other)) is None
            else _flag(type(self), self._value_ | bits)
        )

    @expanded
    def __and__(self, other: Any) -> Any:
        return (
            NotImplemented
            if (bits := self.bits_of_(other)) is None
            else _flag(type(self), self._value_ & bits)
        )

    @expanded
    def __xor__(self, other: Any) -> Any:
        return (
            NotImplemented
            if (bits := self.bits_of_(other)) is None
            else _flag(type(self), self._value_ ^ bits)
        )

    @expanded
    def __invert__(self) -> Any:
        return _flag(type(self), ~self._value_ & static(_all_bits, type(self)))

    @expanded
    def __bool__(self) -> bool:
        return self._value_ != 0

    @expanded
    def __len__(self) -> int:
        return self._value_.bit_count()

    @expanded
    def __contains__(self, other: Any) -> bool:
        if type(other) is not type(self):
            hand_over()
        return bool((other._value_ & self._value_) == other._value_)

    def __iter__(self: Any) -> Any:
        return (member for member in type(self) if member._value_ & self._value_)

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__


# `enum` copies these into the namespace of each Flag.
for _name in ("__or__", "__and__", "__xor__", "__invert__"):
    replaces(getattr(enum.Flag, _name))(getattr(Flag, _name))
