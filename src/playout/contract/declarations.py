"""What a game declares, on its class or in `__init__`, as opposed to attributes that are ordinary state."""

import functools
import inspect
import numbers
import types
from collections.abc import Callable
from typing import Any

from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.code import entries_of, mentioned_in, operands_of

MEMBERS = ("moves", "play", "is_over", "score")
# The methods whose calls a game may declare `costly`.
PAYABLE = (*MEMBERS, "key", "prior", "evaluate", "random_move", "chances", "sample_move")
# The optional methods, and how many arguments each takes.
HOOKS = {
    "key": 0,
    "prior": 1,
    "evaluate": 1,
    "rollout": 1,
    "random_move": 1,
    "chances": 0,
    "resample": 2,
    "moves_for": 1,
    "sample_move": 1,
    "features": 0,
    "move_index": 1,
    "observation_for": 1,
    "seen_as": 2,
}
_ROUTINES = types.FunctionType, types.MethodType, functools.partial


def is_flag(value: Any) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's too


def _names_members(value: Any) -> bool:
    names = value if isinstance(value, tuple | list | set | frozenset) else [value]
    return bool(names) and all(isinstance(name, str) and name in PAYABLE for name in names)


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and all(isinstance(end, numbers.Real) for end in value) and value[0] != value[1]


# How a declaration looks, where an instance makes it.
_LOOKS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("stochastic", "zero_sum", "running_score"), is_flag),
    "costly": lambda value: is_flag(value) or _names_members(value),
    "score_range": _is_range,
    "selection": lambda value: str(getattr(value, "__module__", "")).startswith("playout.engine.selection."),
}
DECLARATIONS = frozenset(_LOOKS)


def declared(state: Any, name: str) -> Any:
    """The value of a declaration such as `stochastic`, or None if the game does not make it."""
    cls: type = type(state)
    default = getattr(cls, name, None)
    if default or (name in ("score_range", "selection") and hasattr(cls, name)):
        return getattr(state, name)
    own = state.__dict__.get(name)
    if own is None or not _LOOKS[name](own) or name in attributes_in(cls, ("play",), "STORE_ATTR"):
        return default
    return own


def refuse_misplaced_methods(state: Game, required: tuple[str, ...], hooks: frozenset[str]) -> None:
    """A search calls the methods of the class, since a function on an instance need not follow its copies."""
    cls: type = type(state)
    own = state.__dict__
    for name in required:
        if name in own:
            raise GameError(
                f"{cls.__name__} sets self.{name}, which hides its {name} method. Rename the attribute."
            )
    for name in HOOKS:
        if name in own and name not in hooks and _is_meant_as_hook(cls, name, own[name]):
            raise GameError(
                f"{cls.__name__} sets self.{name} to a function, but a search looks for {name} on the class. "
                f"Write it as a method, `def {name}(self{', ...' * bool(HOOKS[name])})`, or rename the "
                "attribute if it is not meant for the search."
            )


def _is_meant_as_hook(cls: type, name: str, value: Any) -> bool:
    """A function that could be the hook, and that the rules have no use for themselves."""
    if not isinstance(value, _ROUTINES) or name in attributes_in(cls, MEMBERS, "LOAD_ATTR", "LOAD_METHOD"):
        return False
    try:
        inspect.signature(value).bind(*range(HOOKS[name]))
    except (TypeError, ValueError):
        return False
    return True


@functools.lru_cache(maxsize=256)
def attributes_in(cls: type, methods: tuple[str, ...], *operations: str) -> frozenset[str]:
    """The attributes that the methods apply these bytecodes to, or the other methods that they name."""
    found, seen = set[str](), set[types.CodeType]()
    waiting = [code for method in entries_of(cls, methods) for code in _codes(cls, method)]
    while waiting:
        if (code := waiting.pop()) not in seen:
            seen.add(code)
            found |= operands_of(code, *operations)
            waiting += [other for name in mentioned_in(code) - {"copy"} for other in _codes(cls, name)]
    return frozenset(found)


def _codes(cls: type, name: str) -> list[types.CodeType]:
    members = (vars(base).get(name) for base in cls.__mro__ if base is not Game)
    return [inspect.unwrap(member).__code__ for member in members if inspect.isfunction(member)]
