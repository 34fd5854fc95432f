"""Seeds Python's random generators for a handed-over simulation, so that they draw as compiled code does."""

import contextlib
import ctypes
import random
import sys
import threading
from collections.abc import Iterator
from typing import Any

from playout.compiler.runtime.random_numbers import TWISTER_WORDS
from playout.compiler.runtime.thread_state import Context
from playout.contract.randomness import set_state, shared_generators, state_of
from playout.cursors.compiled.build import Build
from playout.native.structs import address_of

_borrowing = threading.RLock()


def _seeded(generator: Any, words: list[int]) -> Any:
    """The state that the words give a generator. A Mersenne Twister takes them all, others only eight."""
    if isinstance(generator, random.Random):
        return 3, (*words, 0), None  # its version, words and place, and no spare Gaussian
    if not hasattr(generator, "bit_generator"):
        return "MT19937", sys.modules["numpy"].array(words, "uint32"), 0, 0, 0.0
    own = generator.bit_generator
    if type(own).__name__ != "PCG64":
        return type(own)(words[:8]).state
    state, increment = (
        sum(word << (32 * at) for at, word in enumerate(words[start : start + 4])) for start in (0, 4)
    )
    return {
        "bit_generator": "PCG64",
        "state": {"state": state, "inc": increment | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }


class BorrowedGenerators:
    """The generators that the code draws from, and the shared ones that the interpreter may."""

    def __init__(self, build: Build, in_use: bool) -> None:
        known = build.unit.generators
        others = [one for one in shared_generators() if not any(one is other for other in known)]
        self._generators = [*known, *others] if in_use else []
        self._list_words = build.library.function("list_seed_words", 1, hold_gil=True)
        self._states: list[Any] = []

    def reseed(self, seed: int) -> None:
        words = (ctypes.c_int64 * TWISTER_WORDS)()
        for number, generator in enumerate(self._generators):
            context = Context(seed=seed, request=number, arguments=address_of(words))
            self._list_words(address_of(context))
            set_state(generator, _seeded(generator, words[:]))

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[None]:
        """In the block the generators go on from the last such block. Afterwards they are as they were."""
        with _borrowing if self._generators else contextlib.nullcontext():
            theirs = [*map(state_of, self._generators)]
            for generator, state in zip(self._generators, self._states, strict=False):
                set_state(generator, state)
            try:
                yield
            finally:
                self._states = [*map(state_of, self._generators)]
                for generator, state in zip(self._generators, theirs, strict=True):
                    set_state(generator, state)
