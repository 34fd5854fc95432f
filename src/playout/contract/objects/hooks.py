"""An object's own ways to copy itself, `__deepcopy__` and `__reduce__`, made to serve a larger copy."""

import contextlib
import copy
from collections.abc import Callable, Mapping
from typing import Any

from playout.contract.objects.anatomy import anatomy_of, attributes
from playout.contract.objects.walking import Visit

_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")
_PROTOCOL = 4  # as `copy.deepcopy` asks for


def has_hooks(visit: Visit) -> bool:
    """Gymnasium's and PettingZoo's do not count: they build a fresh environment."""
    bases = type(visit.value).__mro__[:-1] if visit.anatomy.blank and visit.holder else ()
    return "_ezpickle_args" not in attributes(visit.value) and any(
        hook in vars(base) for base in bases if base is not visit.anatomy.base for hook in _HOOKS
    )


def try_deepcopy(value: Any) -> tuple[bool, set[str]]:
    """Whether its `__deepcopy__` shares it, and the attributes in which each copy has a handle of its own."""
    with contextlib.suppress(Exception):
        first, second = copy.deepcopy(value), copy.deepcopy(value)
        others = attributes(second)
        return first is value, {
            name
            for name, one in attributes(first).items()
            if type(one) in (int, str, bytes) and one != others.get(name)
        }
    return False, set()


def recipe_for(value: Any) -> Any:
    """What `__reduce__` gives: the arguments of a call that makes a copy, or a name if it is a global."""
    reduce = copy.dispatch_table.get(type(value))  # type: ignore[attr-defined]
    return reduce(value) if reduce else value.__reduce_ex__(_PROTOCOL)


def finish_recipe(
    twin: Any, copied: Callable[[Any], Any], state: Any = None, items: Any = None, pairs: Any = None, *_: Any
) -> None:
    """Give a new object the rest of its recipe, as `pickle` would, with each ingredient `copied`."""
    if state is not None and hasattr(twin, "__setstate__"):
        twin.__setstate__(copied(state))
    elif state is not None:
        own, slots = copied(state) if type(state) is tuple else (copied(state), None)
        anatomy_of(type(twin)).set_attributes(twin, attributes(twin) | (own or {}) | (slots or {}))
    for item in copied([*(items or ())]):
        twin.append(item)
    for key, item in copied([*(pairs or ())]):
        twin[key] = item


class Memo(dict[int, Any]):
    """What `copy.deepcopy` is to use inside an object's own hook. C++ classes insist on a real dict."""

    def __init__(
        self,
        copies: dict[int, Any],
        uncopied: tuple[Mapping[int, Any], ...],
        alive: list[Any],
        renew: Callable[[Any], Any] | None,
    ) -> None:
        """It reads and adds to the `copies` of a `Copier`, whose `renew` an adapter's sandbox looks at."""
        self._copies, self._known, self.renew = copies, (copies, *uncopied), renew
        self[id(self)] = alive  # where `deepcopy` keeps the originals alive

    def __missing__(self, key: int) -> Any:
        for known in self._known:
            if key in known:
                return known[key]
        raise KeyError(key)

    def __contains__(self, key: Any) -> bool:
        return self.get(key, self) is not self

    def __setitem__(self, key: int, twin: Any) -> None:
        if key == id(self):
            super().__setitem__(key, twin)
        else:
            self._copies[key] = twin

    def get(self, key: int, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default
