"""An attribute whose name is only known when the game runs, as in `getattr(self, f"do_{verb}")`."""

import enum
import operator
import types
from collections.abc import Callable, Iterable

from playout.compiler.emit.builder import Value
from playout.compiler.emit.unit import GUESSED_NAMES
from playout.compiler.emit.writer import Writer
from playout.compiler.infer.classes import is_builtin_container, is_library
from playout.compiler.infer.kinds import Constant, HeapKind
from playout.compiler.layout.shapes import is_internal

_NEVER_BY_NAME = frozenset(
    {"moves", "play", "is_over", "score", "copy", "move_name", "parse_move", "picture"}
)


def _member_names(cls: type) -> set[str]:
    return {name for base in cls.__mro__ for name in vars(base)}


def _likely_members(cls: type) -> set[str]:
    bases = [base for base in cls.__mro__ if not (is_library(base) or base.__module__.startswith("playout."))]
    names = {name for base in bases for name in vars(base) if not name.startswith(("__", "_abc", "_playout"))}
    return names - _NEVER_BY_NAME


def by_name(
    w: Writer,
    owner: Value,
    given: Value,
    action: Callable[[str], Value],
    *,
    members: bool = True,
    absent: Callable[[], Value] | None = None,
) -> Value:
    """The name is compared with each that the object may have. `absent` gives the value for any other.

    With `members`, the names in its class count too.
    """
    if type(given.kind) is Constant:
        return action(given.kind.value)
    cls, (prefix, suffix) = owner.kind.python, given.affixes

    def fitting(names: Iterable[str]) -> set[str]:
        return {name for name in names if name.startswith(prefix) and name.endswith(suffix)}

    if members and (listed := _names_in(getattr(owner.kind, "value", None), bool(prefix or suffix))):
        return _among(w, given, sorted(fitting(listed)), action, None)
    if type(node := owner.kind.general) is not HeapKind or is_builtin_container(cls):
        w.unsupported("an attribute whose name is not known until the game runs")

    node.read_whole()
    node.facts.new_absences.read(w.version)
    node.facts.new_slots.read(w.version)
    own = {name for name, slot in [*node.facts.slots.items()] if slot.read(w.version).members}
    names = fitting(own | (_likely_members(cls) if members else set()))
    names = {name for name in names if not is_internal(name, cls)}
    inherited = w.world.reads.answer(_member_names, cls) if absent and members else set()
    is_complete = names >= fitting(own | inherited) and "__getattr__" not in inherited
    is_complete &= all(is_library(base) or "__getattribute__" not in vars(base) for base in cls.__mro__)
    return _among(w, given, sorted(names), action, absent if is_complete else None)


def _names_in(holder: object, has_affix: bool) -> set[str]:
    """Those that a class or a module is likely to be asked for. A module has too many, without an affix."""
    if isinstance(holder, enum.EnumType):
        return {*holder.__members__}
    if isinstance(holder, type):
        return _likely_members(holder)
    return {*vars(holder)} if isinstance(holder, types.ModuleType) and has_affix else set()


def _among(
    w: Writer,
    given: Value,
    names: list[str],
    action: Callable[[str], Value],
    absent: Callable[[], Value] | None,
) -> Value:
    w.unit.flags[GUESSED_NAMES].turn_on()

    def among(rest: list[str]) -> Value:
        if not rest and absent:
            return absent()
        if not rest:
            w.mistaken("an attribute by a name that its object was not known to have")
        test = w.call(bool, w.call(operator.eq, given, w.constant(rest[0])))
        return w.either(test, lambda: action(rest[0]), lambda: among(rest[1:]))

    return among(names)
