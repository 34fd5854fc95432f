"""Luck that a trial controls draw by draw, so that it can change one draw and leave the others.

Every generator is replaced by a Mersenne Twister, which NumPy and `random` both accept. Its next 624 draws
come from its 624 words of state, one each, so changing a word changes exactly one draw.
"""

import contextlib
import functools
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import MT19937, PCG64, BitGenerator, Generator, RandomState, default_rng

from playout.contract.objects.anatomy import global_generators
from playout.contract.randomness import ALL_ONES, TWISTER_WORDS, borrowed, drawing_from, set_state, state_of
from playout.native.rng import Rng

_replacing = threading.RLock()


def keeping_global_luck() -> contextlib.AbstractContextManager[None]:
    """A trial draws from `random` and `numpy.random`, or seeds them, and so does the real environment."""
    return borrowed(global_generators())


@functools.lru_cache(maxsize=256)
def _words(seed: int, number: int) -> Any:
    return default_rng([seed, number]).integers(1 << 32, size=TWISTER_WORDS, dtype=np.uint32)


class Luck:
    """Supplies the random numbers of every generator in one run.

    Generators are numbered in the order in which they are met. `changed` is the (generator, word) whose draw
    is inverted. A generator that is made from one of the `constant_seeds` is part of the rules, and is left
    alone.
    """

    def __init__(
        self, seed: int, constant_seeds: frozenset[str] = frozenset(), changed: tuple[int, int] | None = None
    ) -> None:
        self.seed, self._constant_seeds, self._changed = seed, constant_seeds, changed
        self.seeds_met: set[str] = set()
        self._loaded: list[tuple[Any, Any]] = []
        self._used: dict[int, int] = {}

    def renew(self, generator: Any) -> Any:
        """What stands in for one of an environment's own generators."""
        if isinstance(generator, Rng):
            return Rng(self.seed)
        if isinstance(generator, Generator):
            return type(generator)(self._load(MT19937(0)))
        return self._load(type(generator)(0))

    def words_used(self) -> list[tuple[int, int]]:
        """Each (generator, word) that the run drew. Call it once the run is over."""
        return [(number, word) for number, count in self._used.items() for word in range(count)]

    def _load(self, generator: Any) -> Any:
        """Give a generator the next number, and the words of state that belong to that number."""
        self._note_use(generator)
        number = len(self._loaded)
        words = _words(self.seed, number).copy()
        if self._changed is not None and self._changed[0] == number:
            words[self._changed[1]] ^= ALL_ONES  # which inverts every bit of its draw
        if isinstance(generator, random.Random):
            set_state(generator, (3, (*words.tolist(), 0), None))
        else:
            set_state(generator, {"bit_generator": "MT19937", "state": {"key": words, "pos": 0}})
        self._loaded.append((generator, words))
        return generator

    def _note_use(self, only: Any = None) -> None:
        """Record how many words each generator has drawn, or `only` one that is about to be reloaded."""
        for number, (generator, words) in enumerate(self._loaded):
            if number not in self._used and (only is None or only is generator):
                first, count = _progress(generator)
                self._used[number] = count if first == words[0] else TWISTER_WORDS

    @contextlib.contextmanager
    def steering(self, modules: Iterable[str]) -> Iterator[None]:
        """Within the block, the global generators and those that this thread makes or seeds follow this luck.

        `modules` are patched too, since they may have imported functions such as `default_rng` by name.
        """
        places = [np.random, random, *filter(None, map(sys.modules.get, set(modules)))]
        with _replacing, keeping_global_luck(), drawing_from(Rng(self.seed)), contextlib.ExitStack() as undo:
            self._load(random._inst)
            self._load(np.random.mtrand._rand)
            stand_ins = self._stand_ins()
            for place in (*places, random.Random):
                for name, value in [*vars(place).items()]:
                    if id(value) in stand_ins:
                        undo.callback(setattr, place, name, value)
                        setattr(place, name, stand_ins[id(value)])
            yield
            self._note_use()

    def _stand_ins(self) -> dict[int, Any]:
        """Replacements for the functions and classes that make or seed a generator, by the original's id."""
        thread = threading.get_ident()

        def steered(original: Any, ours: Callable[..., Any], leading: int = 0) -> tuple[int, Any]:
            def stand_in(*arguments: Any, **options: Any) -> Any:
                seed = next(iter((*arguments[leading:], *options.values())), None)
                if threading.get_ident() != thread or not self._is_luck(seed):
                    return original(*arguments, **options)
                return ours(*arguments[:leading])

            return id(original), _class_like(original, stand_in) if isinstance(original, type) else stand_in

        return dict(
            [
                steered(default_rng, lambda: Generator(self._load(MT19937(0)))),
                steered(PCG64, lambda: self._load(MT19937(0))),
                steered(RandomState, lambda: self._load(RandomState(MT19937(0)))),
                steered(np.random.seed, lambda: self._load(np.random.mtrand._rand)),
                steered(random.seed, lambda: self._load(random._inst)),
                steered(random.Random.seed, self._load, leading=1),
            ]
        )

    def _is_luck(self, seed: Any) -> bool:
        if seed is None:
            return True
        self.seeds_met.add(repr(seed))
        return not isinstance(seed, Generator | BitGenerator) and repr(seed) not in self._constant_seeds


def _progress(generator: Any) -> tuple[int, int]:
    """A Twister's first word of state, which changes once all are used, and its position among them."""
    state = state_of(generator)
    if isinstance(generator, random.Random):
        return state[1][0], state[1][-1]
    return state["state"]["key"][0], state["state"]["pos"]


def _class_like(original: type, make: Callable[..., Any]) -> type:
    """A stand-in for a class. Calling it calls `make`, and `isinstance` answers as for the original."""

    class Like(type):
        def __call__(cls, *arguments: Any, **options: Any) -> Any:
            return make(*arguments, **options)

        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, original)

        def __subclasscheck__(cls, kind: type) -> bool:
            return issubclass(kind, original)

    return Like(original.__name__, (), {})
