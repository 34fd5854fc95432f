"""Where a game's random numbers come from, and catching those that it has not declared."""

import contextlib
import functools
import os
import random
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, Self

from playout.contract.values import ATOMS, attributes
from playout.native.rng import Rng

_TELLING_NAMES = frozenset({"rng", "random", "secrets", "urandom", "uuid4"})
_MOST_FUNCTIONS = 500
_MOST_OBJECTS = 2000


class _Supply(threading.local):
    rng: Rng | None = None
    process = 0  # the id of the process that seeded `rng`, or 0 if a search has supplied it


_supply = _Supply()


class SuppliedRng:
    """`Game.rng`: the generator of the search that this thread is running, or else a freshly seeded one."""

    def __get__(self, *_: object) -> Rng:
        # A forked process must not repeat its parent's numbers.
        if _supply.rng is None or (_supply.process and _supply.process != os.getpid()):
            _supply.rng, _supply.process = Rng(int.from_bytes(os.urandom(8))), os.getpid()
        return _supply.rng


@contextlib.contextmanager
def drawing_from(rng: Rng) -> Iterator[None]:
    former = _supply.rng, _supply.process
    _supply.rng, _supply.process = rng, 0
    try:
        yield
    finally:
        _supply.rng, _supply.process = former


def is_generator(value: object) -> bool:
    numpy = sys.modules.get("numpy.random")
    return isinstance(value, (random.Random, Rng, *((numpy.Generator, numpy.RandomState) if numpy else ())))


def shared_generator_for(generator: Any) -> Any:
    """The shared generator that a compiled game draws from in place of one in its position."""
    if isinstance(generator, random.Random | Rng):
        return generator if isinstance(generator, random.SystemRandom | Rng) else random._inst
    return shared_generators()[2 if hasattr(generator, "bit_generator") else 1]


def shared_generators() -> list[Any]:
    numpy = sys.modules.get("numpy.random")
    return [random._inst, *([numpy.mtrand._rand, _shared_generator()] if numpy else [])]


@functools.cache
def _shared_generator() -> Any:
    return sys.modules["numpy.random"].default_rng(0)


def own_generators(state: object, original: object = None) -> Iterator[tuple[Any, Any]]:
    """Each container and key under which a state keeps a generator that it does not share with `original`."""
    shared = {id(holder) for holder, _ in own_generators(original)} if original is not None else set()
    waiting, seen = [vars(state)], set[int]()
    while waiting and len(seen) < _MOST_OBJECTS:
        holder: Any = waiting.pop()
        if id(holder) in seen or id(holder) in shared or len(holder) > _MOST_OBJECTS:
            continue
        seen.add(id(holder))
        for key, value in [*(holder.items() if type(holder) is dict else enumerate(holder))]:
            if type(value) in ATOMS:
                continue
            if is_generator(value):
                yield holder, key
            elif type(value) in (list, dict):
                waiting.append(value)
            elif type(getattr(value, "__dict__", None)) is dict and not callable(value):
                waiting += [] if type(value).__name__ == "module" else [vars(value)]


class _Uncopied:
    def __deepcopy__(self, _: object) -> Self:
        return self


def drop_supplied_rng(state: object) -> None:
    """Remove an `Rng` that a state keeps as `self.rng`, so that it draws from the search's."""
    if type(vars(state).get("rng")) is Rng:
        del vars(state)["rng"]


def unfreeze_generators(state: object, original: object, seed: int) -> None:
    """Replace the state's generators with ones that its copies share.

    Otherwise every copy would draw the same numbers, and a search would foresee them.
    """
    drop_supplied_rng(state)
    for number, (holder, key) in enumerate(own_generators(state, original), seed & 0xFFFFFFF):
        old = holder[key]
        if isinstance(old, random.SystemRandom):
            continue
        base_class: type = next(base for base in type(old).__mro__ if not issubclass(base, _Uncopied))
        kind: Any = _uncopied(base_class)
        holder[key] = kind(type(old.bit_generator)(number) if hasattr(old, "bit_generator") else number)


@functools.cache
def _uncopied(kind: type) -> type:
    return type(kind.__name__, (_Uncopied, kind), {})


def generator_states(state: object) -> list[Any]:
    """The states of a position's own generators, which change when it draws from one."""
    generators = [holder[key] for holder, key in own_generators(state)]
    return [_state_of(one) for one in generators if not isinstance(one, random.SystemRandom)]


def _state_of(generator: Any) -> Any:
    if hasattr(generator, "bit_generator"):
        return generator.bit_generator.state
    return next(
        (getattr(generator, name)() for name in ("getstate", "get_state") if hasattr(generator, name)),
        attributes(generator).get("state"),
    )


@functools.lru_cache(maxsize=256)
def may_draw(cls: type) -> bool:
    """Whether the code that `play` and `score` reach names a source of random numbers."""
    waiting = [getattr(cls, name) for name in ("play", "score")]
    seen: set[FunctionType] = set()
    while waiting and len(seen) < _MOST_FUNCTIONS:
        value = waiting.pop()
        if is_generator(value) or is_generator(getattr(value, "__self__", None)):
            return True
        value = value.fget if isinstance(value, property) else value
        if not isinstance(value, FunctionType) or value in seen or _is_ours(value):
            continue
        seen.add(value)
        names = _names(value.__code__)
        if names & _TELLING_NAMES:
            return True
        waiting += [
            found for name in names for found in (getattr(cls, name, None), value.__globals__.get(name))
        ]
        for cell in value.__closure__ or ():
            with contextlib.suppress(ValueError):
                waiting.append(cell.cell_contents)
    return False


def _is_ours(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("playout.")  # one made by `exec` may have no module


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
