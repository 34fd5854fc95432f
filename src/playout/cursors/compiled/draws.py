"""Which random draws in a compiled game are luck. A shuffle that only orders the moves is none."""

import inspect
import operator
import types
from collections.abc import Iterable, Sequence

from playout.compiler.emit.unit import Cause, Unit, Version
from playout.compiler.read.bytecode import graph_of
from playout.contract.objects.code import entries_of


def draws_in_rules(cls: type, unit: Unit) -> set[int]:
    """The sites at which `play` or `score` may draw."""
    numbers = {number for site, number in unit.sites.items() if site.cause is Cause.DRAW}
    return numbers.intersection(
        site for one in _versions_of(cls, unit, "play", "score") for site in one.sites
    )


def may_only_order_moves(cls: type, unit: Unit) -> bool:
    """Whether `play` and `score` draw only as they list the moves, and take none of them by its place.

    Whether the order matters in some other way is for a trial to find.
    """
    draws = draws_in_rules(cls, unit)
    listing = _called_by(_versions_of(cls, unit, "moves"), set())
    listers = {one.source.code for one in listing if one.sites & draws and _makes_list(one)}
    names = {code.co_name for code in listers}
    return not any(
        one.sites.difference(*(callee.sites for callee in one.callees)) & draws
        or (one.source.is_users and _picks_by_place(one.source.code, names))
        for one in _called_by(_versions_of(cls, unit, "play", "score"), listers)
    )


def _versions_of(cls: type, unit: Unit, *methods: str) -> list[Version]:
    codes = [getattr(getattr(cls, name), "__code__", None) for name in entries_of(cls, methods)]
    return [version for version in unit.written if version.source.code in codes]


def _called_by(versions: Iterable[Version], without: set[types.CodeType]) -> list[Version]:
    """The versions themselves, and all that they reach other than through those functions."""
    found = [*versions]
    seen = {*found}
    for version in found:
        found += [one for one in version.callees if one not in seen and one.source.code not in without]
        seen.update(version.callees)
    return found


def _makes_list(version: Version) -> bool:
    classes = [kind.python for kind in version.result.kind.members]
    is_generator = bool(version.source.code.co_flags & inspect.CO_GENERATOR)
    is_listed = all(issubclass(cls, Sequence) or cls.__name__ == "ndarray" for cls in classes)
    return version.source.is_users and (is_generator or is_listed)


def _picks_by_place(code: types.CodeType, listers: set[str]) -> bool:
    """Whether it indexes, pops or unpacks what a function with one of those names has given."""
    ops = [op for block in graph_of(code) for op in block.ops]
    listed = {op.targets[0] for op in ops if op.name in ("attribute", "global") and op.detail in listers}
    for op in ops:
        if op.name in ("call", "move", "load", "load_cell") and listed.intersection(op.arguments[:1]):
            listed.update(op.targets)
    return any(
        listed.intersection(op.arguments[:1])
        and (op.name == "unpack" or op.detail in (operator.getitem, "pop"))
        for op in ops
    )
