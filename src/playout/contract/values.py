"""Values as text, and digests of that text. Stored files hold them, so they must never change."""

import enum
import functools
import hashlib
import re
import sys
import types
import zlib
from collections import deque
from typing import Any

from playout.contract.objects.anatomy import ATOMS, Unremarked, attributes
from playout.contract.objects.walking import walk

_NAMED = (enum.Enum, type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType, Unremarked)
_DEEPEST = 50
_NONE: dict[int, str] = {}
# Text follows every route to an object, and a board of linked cells has too many. So after this many routes
# have ended in a circle, the objects are listed once each instead.
_MOST_CIRCLES, _MOST_CIRCLES_IN_A_FILE = 1000, 200_000


class _Tangled(Exception):
    pass


def has_attributes(cls: type) -> bool:
    """Whether its objects are a user's own, which hold nothing but their attributes."""
    is_library = cls.__module__.partition(".")[0] in (*sys.stdlib_module_names, "numpy")
    is_ours = cls.__module__.startswith(("playout.compiler", "playout.cursors.compiled"))
    return not (is_library or is_ours or cls.__name__ == "Rng" or issubclass(cls, type | Unremarked))


def name_code(named: Any) -> int:
    name = getattr(named, "__name__", None) or getattr(named, "_name_", "")
    return zlib.crc32(str(name).encode(errors="replace"))


def after_name(state: int, name: str) -> int:
    return state ^ zlib.crc32(name.encode(errors="replace"))


def canonical(value: Any, circles: int = _MOST_CIRCLES, kept: dict[int, str] = _NONE) -> str:
    """Text that equal values share, in any process: no addresses, and sets in a fixed order.

    `kept` has the ids of objects that never change, each with its text, or "" until that is needed.
    """
    try:
        return _text(value, (), [circles], kept)
    except _Tangled:
        return _listing(value)


def code_of_value(value: Any, kept: dict[int, str] = _NONE) -> int:
    """A digest of 64 bits that is never 0."""
    text = canonical(value, kept=kept).encode(errors="backslashreplace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), signed=True) or 1


def _text(value: Any, around: tuple[int, ...], circles: list[int], kept: dict[int, str]) -> str:
    if type(value) not in ATOMS:
        if id(value) in kept:
            kept[id(value)] = kept[id(value)] or _text(value, around, circles, _NONE)
            return kept[id(value)]
        if hasattr(type(value), "tolist"):
            value = value.tolist()
    if type(value) in ATOMS:
        return hex(value) if type(value) is int else repr(value)
    if id(value) in around or len(around) > _DEEPEST:
        circles[0] -= 1
        if circles[0] < 0:
            raise _Tangled
        return "..."
    inside = (*around, id(value))
    if isinstance(value, list | tuple | deque):
        return f"[{','.join([_text(item, inside, circles, kept) for item in value])}]"
    if isinstance(value, set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        return f"{{{','.join(sorted([_text(item, inside, circles, kept) for item in items]))}}}"
    if not isinstance(value, _NAMED) and (own := members_of(value)):
        return type(value).__name__ + _text(own, inside, circles, kept)
    return without_addresses(repr(value))


def members_of(owner: object) -> dict[str, Any]:
    """Its attributes, with those that a class in C shows as slots, such as a `partial`'s function."""
    cls: Any = type(owner)
    names = [name for name in _slots_of(cls) if hasattr(owner, name)]
    found: dict[str, Any] = getattr(owner, "__dict__", {})
    return found | {name: getattr(owner, name) for name in names} if names else found


@functools.lru_cache(maxsize=1024)
def _slots_of(cls: type) -> list[str]:
    members = (item for base in cls.__mro__ for item in vars(base).items())
    slots = (name for name, member in members if isinstance(member, types.MemberDescriptorType))
    return [name for name in slots if name not in ("__dict__", "__vectorcalloffset__")]


def without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def _listing(root: Any) -> str:
    visits = [*walk(root)]
    numbers = {id(visit.value): f"#{number}" for number, visit in enumerate(visits)}
    return ";".join(
        type(value).__name__ + repr([numbers.get(id(part), part) for part in parts])
        if parts
        else canonical(value)
        for value, _, parts, _, _ in visits
    )


def position_digest(state: Any) -> str:
    text = canonical({"player": state.player} | attributes(state), _MOST_CIRCLES_IN_A_FILE)
    return hashlib.sha256(text.encode()).hexdigest()
