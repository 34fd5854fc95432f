"""Where games start: from one position, or each from a new one that a function makes of a seed."""

import contextlib
import copy
import hashlib
import inspect
import random
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from playout.api.live_game import has_luck, require_playable
from playout.api.planning import seeds_from
from playout.contract.errors import GameError, GameOverError
from playout.contract.game import CHANCE, Game
from playout.contract.roots import require_faithful_root
from playout.contract.traits import traits_of
from playout.contract.values import position_digest

Start = Game | Callable[[int], Game]
_COMPARED = 8  # so many setups tell whether a function makes use of its seed
_USUAL_OPENING = 2
# Threads share the global generators, and the user's function may not expect threads.
_making = threading.RLock()


class RoundSeeds(NamedTuple):
    """The seeds that the games of a round share."""

    opening: int
    luck: int
    setup: int
    global_generators: int


def round_seeds(seed: int, round_number: int) -> RoundSeeds:
    return RoundSeeds(*seeds_from(seed << 64 | round_number << 1, len(RoundSeeds._fields)))


def game_seeds(seed: int, game_number: int, count: int) -> list[int]:
    """Seeds for one game alone. The lowest bit keeps them apart from those of a round with that number."""
    return seeds_from(seed << 64 | game_number << 1 | 1, count)


class Setups:
    """The starting position of each round, where a round is the games that share one."""

    def __init__(self, start: Start, seed: int) -> None:
        self._seed = seed
        self._make = start if callable(start) and not isinstance(start, Game | type) else None
        self.first: Game = self._made(0) if self._make else start  # type: ignore[assignment]
        self.traits = traits_of(self.first)
        require_playable(self.traits)
        require_faithful_root(self.first, self.traits)
        if self.first.is_over():
            raise GameOverError("the game is already over, so there is nothing to play")
        self._digests = [position_digest(self.at(number)) for number in range(_COMPARED) if self._make]
        self.vary = len(set(self._digests)) > 1

    def with_seed(self, seed: int) -> "Setups":
        """Other setups from the same function. `first` stays, as a sample."""
        other = copy.copy(self)
        other._seed = seed
        return other

    def seed_of(self, round_number: int) -> int | None:
        """The seed that the setup function gets, cut to the 31 bits that every library accepts."""
        return round_seeds(self._seed, round_number).setup & 0x7FFFFFFF if self._make else None

    def at(self, round_number: int) -> Game:
        if not self._make:
            return self.first
        state = self._made(round_number)
        if state.players != self.traits.players:
            raise GameError(
                f"the setup with seed {self.seed_of(round_number)} has {state.players} seats, "
                f"and the first had {self.traits.players}. All games need the same number."
            )
        return state

    def _made(self, round_number: int) -> Game:
        seed = self.seed_of(round_number)
        assert self._make and seed is not None
        try:
            with _making, seeding_global_generators(seed):
                state = self._make(seed)
            traits_of(state)
        except Exception as error:
            error.add_note(f"This happens in making the setup with seed {seed}.")
            raise
        return state

    def digest(self) -> str:
        """Identifies the setups, so that a record is resumed only with the same ones."""
        if not self.vary:
            return position_digest(self.first)
        return hashlib.sha256("".join(self._digests).encode()).hexdigest()

    @property
    def usual_opening(self) -> int:
        """How many random moves make the games differ, where luck or the setups do not."""
        return 0 if has_luck(self.traits) or self.vary or self.traits.players == 1 else _USUAL_OPENING

    @property
    def could_vary(self) -> bool:
        """Whether all games share a setup that seems to be one of many: it is seeded, or already dealt."""
        is_dealt = self.traits.hidden and self.first.player != CHANCE
        return not self.vary and (is_dealt or takes_seed(type(self.first)))


def takes_seed(cls: type[Game]) -> bool:
    return "seed" in inspect.signature(cls).parameters


def construct(cls: Callable[..., Game], options: dict[str, Any], is_seeded: bool, seed: int) -> Game:
    return cls(**options, seed=seed) if is_seeded else cls(**options)


@contextlib.contextmanager
def seeding_global_generators(seed: int) -> Iterator[None]:
    """For games that draw from `random` or `numpy.random`. Both are put back afterwards."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        random.seed(seed)
        if numpy := sys.modules.get("numpy.random"):
            stack.callback(numpy.set_state, numpy.get_state())
            numpy.seed(seed & 0xFFFFFFFF)
        yield
