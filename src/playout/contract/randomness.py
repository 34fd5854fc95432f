"""Where a game's random numbers come from during a search: all of them follow its seed."""

import contextlib
import copy
import ctypes
import functools
import os
import random
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from playout.contract.objects.anatomy import global_generators
from playout.contract.objects.copying import Copier
from playout.contract.objects.reach import reach_in, reach_of
from playout.contract.objects.walking import generators_in, leading_to, walk
from playout.native.rng import Rng

T = TypeVar("T")
SEEDS = 1 << 62  # a seed is drawn from below this
_TWISTER_WORDS = 624
_ALL_ONES = 0x12DD9BB3  # the word of state for which a Mersenne Twister gives out only ones
_EXTREME_WORDS = 4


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


class drawing_from:
    """In the block, `self.rng` is this generator. It is a class, since every simulation enters it."""

    def __init__(self, rng: Rng) -> None:
        self._rng = rng

    def __enter__(self) -> None:
        self._former = _supply.rng, _supply.process
        _supply.rng, _supply.process = self._rng, 0

    def __exit__(self, *_: object) -> None:
        _supply.rng, _supply.process = self._former


def supplied_progress() -> int:
    """It changes whenever this thread draws from `self.rng`."""
    return _supply.rng.state if _supply.rng else 0


def drop_supplied_rng(state: object) -> None:
    """Remove an `Rng` that a state keeps as `self.rng`, so that it draws from the search's."""
    if type(vars(state).get("rng")) is Rng:
        del vars(state)["rng"]


def shared_generator_for(generator: Any) -> Any:
    """The shared generator that a compiled game draws from in place of one in its position."""
    if isinstance(generator, random.Random | Rng):
        return generator if isinstance(generator, random.SystemRandom | Rng) else random._inst
    _, random_state, numpy_generator = shared_generators()
    return numpy_generator if hasattr(generator, "bit_generator") else random_state


def shared_generators() -> list[Any]:
    return [*global_generators(), *([_shared_generator()] if "numpy.random" in sys.modules else [])]


@functools.cache
def _shared_generator() -> Any:
    return sys.modules["numpy.random"].default_rng(0)


# The state of a generator of any kind


def _bits_of(generator: Any) -> Any:
    """What makes the numbers of one of NumPy's generators."""
    return getattr(generator, "_bit_generator", generator)


def state_of(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    return generator.get_state(legacy=False) if hasattr(generator, "get_state") else _bits_of(generator).state


def set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        random.Random.setstate(generator, state)
    elif hasattr(generator, "set_state"):
        generator.set_state(state)
    else:
        _bits_of(generator).state = state


def reseed(generator: Any, seed: int) -> None:
    bits = _bits_of(generator)
    if isinstance(generator, random.Random):
        random.Random.seed(generator, seed)
    elif isinstance(generator, Rng):
        generator.state = seed
    elif hasattr(generator, "set_state") and type(bits).__name__ == "MT19937":
        generator.seed(seed & 0xFFFFFFFF)
    else:
        bits.state = type(bits)(seed).state


def make_extreme(generator: Any, *, is_high: bool) -> None:
    """Have a Mersenne Twister's next draws be its lowest or highest, which brings on the rarest of events."""
    state, words = state_of(generator), [_ALL_ONES if is_high else 0] * _EXTREME_WORDS
    if isinstance(generator, random.Random):
        version, former, _ = state
        place = 0  # of the next word, which comes after the words
        set_state(generator, (version, (*words, *former[_EXTREME_WORDS:_TWISTER_WORDS], place), None))
    elif isinstance(state, dict) and state["bit_generator"] == "MT19937":
        state["state"]["key"][:_EXTREME_WORDS], state["state"]["pos"] = words, 0
        set_state(generator, state)


def progress_of(generator: Any) -> Callable[[], Any]:
    """A function whose answer changes whenever the generator draws. It is quick enough for every move."""
    bits = _bits_of(generator)
    if isinstance(generator, random.Random):
        address = id(generator) + object.__basicsize__  # its place among its words, then the first word
    elif type(bits).__name__ == "MT19937":
        address = bits.ctypes.state_address + 4 * (_TWISTER_WORDS - 1)  # the last word, then its place
    else:
        return lambda: repr(state_of(generator))
    return functools.partial(getattr, ctypes.c_int64.from_address(address), "value")


# Generators that the rules can name


class _Loans:
    """Searches may overlap. The first to borrow a generator notes its state, and the last puts that back."""

    lock = threading.Lock()
    counts = Counter[int]()
    states: dict[int, Any] = {}


@contextlib.contextmanager
def borrowed(generators: Sequence[Any], seed: int | None = None) -> Iterator[None]:
    """In the block these generators follow `seed`. Afterwards they are as they were."""
    with _Loans.lock:
        for generator in generators:
            if not _Loans.counts[id(generator)]:
                _Loans.states[id(generator)] = state_of(generator)
            _Loans.counts[id(generator)] += 1
    try:
        if seed is not None:
            reseed_all(generators, seed)
        yield
    finally:
        with _Loans.lock:
            for generator in generators:
                _Loans.counts[id(generator)] -= 1
                if not _Loans.counts[id(generator)]:
                    del _Loans.counts[id(generator)]
                    set_state(generator, _Loans.states.pop(id(generator)))


@contextlib.contextmanager
def going_on_afterwards(generators: Sequence[Any]) -> Iterator[None]:
    """After the block these generators go on from where they were, in a search too."""
    states = [*map(state_of, generators)]
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            set_state(generator, state)


def reseed_all(generators: Sequence[Any], seed: int) -> None:
    seeds = Rng(seed)
    for generator in generators:
        reseed(generator, seeds.integers(SEEDS))


def named_generators(state: object) -> list[Any]:
    """A stochastic game may use the global ones through a library, whose code is not followed."""
    reach = reach_of(type(state))
    reach = reach if reach.has_met_position else reach_in(state)
    if not (reach.uses_global_luck or getattr(state, "stochastic", None) is True):
        return reach.generators
    return [*{id(one): one for one in (*global_generators(), *reach.generators)}.values()]


def following(state: object, rng: Rng) -> contextlib.AbstractContextManager[object]:
    """In the block, `self.rng` is `rng`. Draws from `random` or a module's generator follow it too."""
    if not (generators := named_generators(state)):
        return drawing_from(rng)
    # A cache may keep draws, as a table of Zobrist keys does. Once it has grown, they must not come again.
    kept = 0 if getattr(state, "stochastic", None) is True else reach_of(type(state)).registry_entries()
    return _following(generators, rng, rng.state + (kept << 32))


@contextlib.contextmanager
def _following(generators: Sequence[Any], rng: Rng, seed: int) -> Iterator[None]:
    with drawing_from(rng), borrowed(generators, seed):
        yield


# Generators that a position holds


def own_generators(state: object) -> list[Any]:
    return generators_in(state, reach_of(type(state)).shared)


def with_fresh_luck(state: Any, seed: int) -> Any:
    """A copy whose generators follow `seed`. With their own states, a search would foresee their draws."""
    twin = state.copy()
    drop_supplied_rng(twin)
    if generators := own_generators(twin):
        if not {*map(id, own_generators(state))}.isdisjoint(map(id, generators)):
            twin = with_generators(twin, copy.deepcopy)  # its own `copy` shares them
            generators = own_generators(twin)
        reseed_all(generators, seed)
    return twin


def with_generators(state: T, renew: Callable[[Any], Any]) -> T:
    """The position with other generators. Only what leads to one is copied."""
    if not (generators := own_generators(state)):
        return state
    reach = reach_of(type(state))
    visits = [*walk(state, reach.shared)]
    copied = leading_to(generators, visits)
    kept = {id(visit.value): visit.value for visit in visits if id(visit.value) not in copied}
    return Copier(reach, kept, renew).copy(state)
