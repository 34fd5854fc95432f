"""Makes a step draw the same numbers when it is run again, and new ones from there on."""

from collections.abc import Callable
from typing import Any, NamedTuple

from playout.contract import randomness
from playout.contract.objects.anatomy import global_generators
from playout.native.rng import Rng

# These generators are known by a number, so that a position in another process uses that one's.
SUPPLIED, PYTHONS, NUMPYS = range(3)


class Draws(NamedTuple):
    """In a step's log: the generators that were drawn from before the next choice, and their states."""

    states: tuple[tuple[int, Any], ...]  # each generator by its place among the `sources`


class Luck:
    """The generators of one step."""

    def __init__(self, state: Any, sources: list[Any]) -> None:
        """Each source is a generator, or one of the numbers above."""
        self._state, self.sources = state, sources
        self._present: dict[int, Any] = {}  # the states that `repeat` has replaced
        self._watched: list[tuple[int, Any, Callable[[], Any], Any]] = []

    def generator(self, place: int) -> Any:
        if type(source := self.sources[place]) is not int:
            return source
        if source == NUMPYS:
            import numpy.random  # noqa: F401
        return self._state.rng if source == SUPPLIED else global_generators()[source - PYTHONS]

    def repeat(self, draws: Draws) -> None:
        for place, state in draws.states:
            generator = self.generator(place)
            if not any(self.generator(other) is generator for other in self._present):
                self._present[place] = randomness.state_of(generator)
            randomness.set_state(generator, state)

    def stop_repeating(self) -> None:
        """The generators go on from where they were before the step was run again."""
        while self._present:
            place, state = self._present.popitem()
            randomness.set_state(self.generator(place), state)

    def watch(self, own: list[Any]) -> None:
        """Note the state of every generator that the game can name, and of the position's `own`."""
        self._watched = []
        for generator in (self._state.rng, *randomness.named_generators(self._state), *own):
            place = self._place_of(generator)
            if all(place != watched[0] for watched in self._watched):
                gauge = randomness.progress_of(generator)
                self._watched.append((place, randomness.state_of(generator), gauge, gauge()))

    def drawn(self) -> Draws:
        """Since `watch`."""
        return Draws(tuple((at, state) for at, state, gauge, reading in self._watched if gauge() != reading))

    def _place_of(self, generator: Any) -> int:
        for place in range(len(self.sources)):
            if self.generator(place) is generator:
                return place
        is_supplied = generator is self._state.rng and isinstance(generator, Rng)
        known = (PYTHONS + at for at, one in enumerate(global_generators()) if one is generator)
        self.sources.append(SUPPLIED if is_supplied else next(known, generator))
        return len(self.sources) - 1
