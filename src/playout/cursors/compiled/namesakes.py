"""Shared objects that a digest cannot tell apart, such as `White.KING` and `Black.KING`.

Digests go by names and contents, which are the same in every process. So all but the first of each group of
namesakes get a rank, which moves and keys add to their digests. That part runs compiled and interpreted.
"""

import enum
import types
from collections import defaultdict
from typing import Any

from playout.compiler.runtime.digests import absorb
from playout.compiler.runtime.primitives import (
    by_member,
    expanded,
    fold_fields,
    is_fixed,
    is_native,
    is_object,
    static,
)
from playout.compiler.runtime.sequences import GROWING
from playout.contract.objects.anatomy import anatomy_of, attributes
from playout.contract.objects.code import is_users_module
from playout.contract.objects.reach import reach_of

_DEPTH = 3  # of the objects in a move or a key that count
_MASK = (1 << 48) - 1


class Namesakes:
    """It equals only itself, so compiled code takes it for a constant."""

    def __init__(self, ranked: list[tuple[int, Any]], depth: int = _DEPTH) -> None:
        self.ranked = ranked
        self.deeper = Namesakes(ranked, depth - 1) if depth else None  # for the attributes of an object


def namesakes_of(game: type) -> tuple[Namesakes | None, Namesakes | None]:
    """Those that count in moves, and in keys. Moves with equal attributes are numbered as they are listed."""
    reach = reach_of(game)
    enums: list[Any] = [one for one in reach.classes if issubclass(one, enum.Enum)]
    members = [member for one in enums for member in one.__members__.values()]
    groups = defaultdict[Any, dict[int, Any]](dict)
    for one in (*members, *reach.classes, *reach.shared.values()):
        if name := _name(one):
            groups[name][id(one)] = one
    ranked = [
        pair for group in groups.values() for pair in enumerate(sorted(group.values(), key=_home)) if pair[0]
    ]
    in_moves = [(rank, one) for rank, one in ranked if not (_is_instance(one) and attributes(one))]
    return Namesakes(in_moves) if in_moves else None, Namesakes(ranked) if ranked else None


def _is_instance(value: Any) -> bool:
    anatomy = anatomy_of(type(value))
    return anatomy.base is object and (bool(anatomy.blank) or type(value) is object)


def _name(value: Any) -> Any:
    """What its digest goes by, or None if equal digests mean equal objects."""
    kind: Any = type(value)
    if issubclass(kind, enum.Enum):
        return None if issubclass(kind, int | str | enum.Flag) else ("member", value._name_)
    if issubclass(kind, type | types.FunctionType):
        is_method = kind is types.FunctionType and value.__code__.co_varnames[:1] == ("self",)
        return (
            (kind is types.FunctionType, value.__name__)
            if is_users_module(value.__module__) and not is_method
            else None
        )
    if _is_instance(value) and kind.__eq__ is object.__eq__:
        return kind, tuple(part for part in attributes(value).values() if type(part) in (int, str))
    return None


def _home(value: Any) -> str:
    """Ranks go by this, and then by the order in which the rules name the objects."""
    return str((value if issubclass(type(value), type | types.FunctionType) else type(value)).__qualname__)


def _ranked_of(namesakes: Namesakes, cls: type) -> tuple[tuple[int, Any], ...]:
    return tuple(pair for pair in namesakes.ranked if type(pair[1]) is cls)


def _rank_of_class(namesakes: Namesakes, cls: type) -> int:
    return next((rank for rank, one in namesakes.ranked if one is cls), 0)


def _deeper(namesakes: Namesakes) -> Namesakes | None:
    return namesakes.deeper


@expanded
def with_ranks(digest: int, value: Any, namesakes: Namesakes | None) -> int:
    """A value's digest, changed if it holds an object with a rank."""
    ranks = 0 if namesakes is None else _fold_ranks(value, 0, namesakes)
    return absorb(digest, ranks) if ranks else digest


@expanded
def _shifted(ranks: int) -> int:
    """So that it matters where in a value each rank is."""
    return 1021 * (ranks & _MASK)


@by_member
def _fold_ranks(value: Any, ranks: int, namesakes: Namesakes) -> int:
    """It stays 0 until it meets a rank."""
    cls = type(value)
    if isinstance(value, (int, float, str, bytes, range)) or value is None or hasattr(cls, "flat"):
        return _shifted(ranks)
    if is_fixed(value):
        return fold_fields(_fold_ranks, ranks, value, namesakes, False)
    if isinstance(value, (tuple, GROWING)):
        for item in value:
            ranks = _fold_ranks(item, ranks, namesakes)
        return ranks
    ranks = _shifted(ranks)
    if isinstance(value, (set, frozenset, dict)):
        for item in value.items() if isinstance(value, dict) else value:
            ranks += _fold_ranks(item, 0, namesakes) & _MASK
        return ranks
    for rank, one in static(_ranked_of, namesakes, cls):
        ranks += int(rank) if value is one else 0
    if isinstance(value, (enum.Enum, type, types.FunctionType, types.MethodType)):
        return ranks
    ranks += int(static(_rank_of_class, namesakes, cls)) << 20
    if static(_deeper, namesakes) is None or (is_native() and not is_object(value)):
        return ranks
    return fold_fields(_fold_ranks, ranks, value, static(_deeper, namesakes), False)
