"""What a model of format 1 keeps of its game: what all its positions have in common."""

import collections
import enum
import functools
import inspect
from typing import Any

from playout.contract.declarations import attributes_in
from playout.contract.game import Game, wrapped_by
from playout.contract.inputs import DEEPEST
from playout.contract.objects.anatomy import attributes

Invariants = dict[str, Any]
SEQUENCES = (list, tuple, collections.deque, bytearray)
_PRESENT = "present"  # marks an attribute that must exist, but may have any value
_NAMES = "vars(self)"
_LONGEST_SETTING = 16  # items of a tuple
_UNCHECKED = ("rng", "player")


def invariants_of(state: Game) -> Invariants:
    """Its attributes' names, the lengths of its containers, and the settings that it was made with."""
    cls: type = type(state)
    arguments, played, names = _declared(cls)
    invariants: Invariants = {"the game": wrapped} if (wrapped := wrapped_by(state)) else {}
    for name, value in attributes(state).items():
        if name in _UNCHECKED:
            continue
        # A flag that `play` can set may stay as it is through all of learning, so it must not count.
        is_setting = name.lstrip("_") in arguments and (name not in played or type(value) in (int, float))
        invariants[name] = _as_setting(value) if is_setting else _PRESENT
        for _ in range(DEEPEST):
            is_container = isinstance(value, (*SEQUENCES, dict)) or getattr(value, "shape", None)
            if not is_container or len(value) < 2:
                break
            invariants[f"len({name})"] = len(value)
            name, value = f"{name}[0]", None if isinstance(value, dict) else value[0]
    return invariants | {_NAMES: names}


def difference(then: Invariants, now: Invariants) -> str | None:
    """The first difference in words, or None."""
    for name, value in then.items():
        if name not in now:
            # A list may be too short to count in a position of a kind that learning never met.
            if not name.startswith("len("):
                return f"`{name}` was {value}, and is now missing"
        elif now[name] != value and _PRESENT not in (value, now[name]):
            if name == _NAMES:
                changed = {*str(value).split(", ")} ^ {*now[name].split(", ")}
                return f"its `__init__` has gained or lost `{'`, `'.join(sorted(changed))}`"
            return f"`{name}` was {value}, and is now {now[name]}"
    return None


def _as_setting(value: Any) -> Any:
    """A value in a form that survives JSON, or `_PRESENT` if it has none."""
    if isinstance(value, enum.Enum):
        return repr(value.name)
    if isinstance(value, tuple) and len(value) <= _LONGEST_SETTING:
        items = [*map(_as_setting, value)]
        return _PRESENT if _PRESENT in items else f"({', '.join(map(str, items))})"
    if hasattr(value, "item") and getattr(value, "shape", None) == ():
        return _as_setting(value.item())
    if isinstance(value, int | float) and value == value:
        return value
    return repr(value) if isinstance(value, str | None) else _PRESENT


@functools.lru_cache(64)
def _declared(cls: Any) -> tuple[set[str], frozenset[str], str]:
    """The arguments of `__init__`, the attributes that `play` may set, and those that `__init__` does."""
    arguments = set(inspect.signature(cls.__init__).parameters) - {"seed"}
    names = attributes_in(cls, ("__init__",), "STORE_ATTR") - {*_UNCHECKED}
    return arguments, attributes_in(cls, ("play",), "STORE_ATTR"), ", ".join(sorted(names))
