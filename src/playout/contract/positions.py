"""How one search copies a game's positions, and makes sure that they stay apart."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator
from typing import Any

from playout.contract import randomness, sharing
from playout.contract.dice import DiceWatch
from playout.contract.errors import GameError, UncopyableError
from playout.contract.game import Game
from playout.contract.objects.comparing import first_difference
from playout.contract.objects.copying import Copier, copy_of, flat_copy
from playout.contract.objects.pairing import CopyPairing, Pairing, holds_part_of
from playout.contract.objects.reach import Reach, reach_of
from playout.contract.objects.walking import size_apart
from playout.contract.tables import Tables
from playout.contract.traits import Traits, traits_of
from playout.contract.validation import listed_moves

_TRIAL_GAMES = 8
_OWN_COPY = "whether the game's own copy is needed"


class Positions:
    """A plain game's positions."""

    def __init__(self, state: Game, root: Game, traits: Traits) -> None:
        """`root` is a copy of the caller's `state`, which is never touched."""
        self._traits, self._reach = traits, reach_of(type(state))
        self._has_own_copy = type(state).copy is not Game.copy
        self.shared_parts = sharing.SharedParts(state, root)
        if self._has_own_copy and not traits.costly:
            _needs_own_copy(state)  # only so that an unfit one is refused
        # A hook may share an object, and so may a closure that cannot be copied.
        self._lent = [] if self._has_own_copy else sharing.common_parts(state, root)
        self._guard: sharing.Guard | None = None
        self._tables: Tables | None = None
        self._kept: dict[int, Any] = {}  # the objects of the tables, by id
        self._generators = randomness.own_generators(root)
        # Unless its draws are to be foreseen, a generator's state is no part of a position.
        self._renew = None if traits.foresees_draws else _itself

    def copy(self, state: Game) -> Game:
        """It shares tables and generators with its original, so it is for the search alone."""
        if self._has_own_copy:
            return state.copy()
        twin = flat_copy(state)
        return Copier(self._reach, self._kept, self._renew).copy(state) if twin is None else twin

    def paired_copy(self, state: Game) -> tuple[Game, Pairing | None]:
        """A `copy`, and its pairing with `state` where that comes free."""
        if self._has_own_copy:
            return state.copy(), None
        if (twin := flat_copy(state)) is not None:
            return twin, None
        copier = Copier(self._reach, self._kept, self._renew)
        return copier.copy(state), CopyPairing(state, copier)

    def start(self, state: Game, seed: int, copy: Callable[[Game], Game]) -> Game:
        """A copy of the root or of a particle, with luck that is not the original's."""
        if self._has_own_copy and self._generators and self._renew:
            return randomness.with_fresh_luck(state, seed)  # type: ignore[no-any-return]
        return copy(state)

    def spare(self, state: Game, seed: int) -> Game:
        """A copy with generators of its own."""
        return randomness.with_fresh_luck(state, seed) if self._generators else self.copy(state)

    def draw_from(self, root: Game, seed: int) -> None:
        """Have the generators of a redrawn game follow a seed, and not the real game's luck."""
        if self._traits.stochastic:
            randomness.drop_supplied_rng(root)
        if self._traits.redrawn and self._renew and not self._has_own_copy:
            randomness.reseed_all(self._generators, seed)

    def dice_watch(self) -> DiceWatch:
        own = self._generators if self._renew else []
        is_blind = self._reach.makes_luck or (self._has_own_copy and bool(own))
        return DiceWatch(
            self._traits,
            [*self._reach.generators, *own],
            is_blind=is_blind,
            has_been_tested=self._reach.has_been_guarded,
        )

    def bytes_apart(self, state: Game, other: Game) -> int:
        return size_apart(state, other, ChainMap(self._reach.shared, self._kept))

    @property
    def tables(self) -> Collection[int]:
        """The ids of the objects that play never changes."""
        return self._kept

    @contextlib.contextmanager
    def searched(self, root: Game) -> Iterator[None]:
        """The context of a run. Only a run can start again, so tables are shared from the first one on."""
        if self._tables is None and not (self._has_own_copy or self._traits.observed):
            self._tables = Tables(root, self._reach)
            self._kept = self._tables.objects
        try:
            with sharing.Guard(root, self._traits, self._lent) as self._guard:
                yield
        finally:
            self._guard = None

    def verify(self) -> None:
        self.shared_parts.verify()
        if self._guard:
            self._guard.glance()
        if self._tables:
            self._tables.verify()

    def give_up_tables(self) -> None:
        assert self._tables
        self._tables.give_up()


class Tracer:
    """Copies positions for playouts, and can lead the latest copy's moves back."""

    def __init__(self, positions: Positions, traits: Traits) -> None:
        self._positions = positions
        # The game's own copy has to be compared with its original, which takes time.
        is_worth_pairing = traits.has_solutions and traits.lists_moves and not traits.costly
        # Whether a copy has moves of its own, and not its original's. None until the first has been seen.
        self._copies_moves: bool | None = None if is_worth_pairing else False
        self.latest: Pairing | None = None

    def __call__(self, state: Game) -> Game:
        twin, self.latest = self._positions.paired_copy(state)
        if self.latest is None and self._copies_moves is None:
            moves = listed_moves(twin)
            self._copies_moves = holds_part_of(twin, moves) and not holds_part_of(state, moves)
        if self.latest is None and self._copies_moves:
            self.latest = Pairing(state, twin)
        return twin


def _itself(generator: Any) -> Any:
    return generator


def faithful_copy(state: Game, renew: Callable[[Any], Any] | None = None) -> Game:
    """A compiled game's copy. Its own `copy` is only a quicker way, unless it does what ours cannot.

    `renew` gives what stands for each of its generators.
    """
    if type(state).copy is Game.copy or not _needs_own_copy(state):
        return copy_of(state, renew)
    return randomness.with_generators(state.copy(), renew) if renew else state.copy()


def _needs_own_copy(state: Game) -> bool:
    """Whether the game's own `copy` does what the inherited one cannot. It raises if it is unfit."""
    reach = reach_of(type(state))
    if _OWN_COPY not in reach.notes:
        try:
            inherited = copy_of(state)
        except UncopyableError:
            return True
        own = state.copy()
        if type(own) is not type(state):
            return False
        # Each copy has something of its own, such as a handle on a simulator.
        has_handles = (
            first_difference(own, state.copy()) is not None and first_difference(state, own) is not None
        )
        reach.notes[_OWN_COPY] = _parts_from_globals(inherited, own, reach) or has_handles
    is_needed: bool = reach.notes[_OWN_COPY]
    return is_needed


def _parts_from_globals(inherited: Game, own: Game, reach: Reach) -> bool:
    """Whether `own` has copies of shared objects because play changes them.

    Otherwise such copies can only do harm, and this raises if it sees any.
    """
    kept = sharing.held_by_name(own)
    copied = [visit for key, visit in sharing.held_by_name(inherited).items() if key not in kept]
    if not copied:
        return False
    traits = traits_of(own)
    reach.refresh()
    for seed in range(_TRIAL_GAMES):
        told = sharing.transcript(copy_of(inherited), traits, seed)
        if touched := reach.changed():
            for record in touched:
                record.restore()
            return True
        if told != sharing.transcript(own.copy(), traits, seed):
            raise GameError(
                f"{traits.name}.copy() copies `{copied[0].path()}`, which the rules know by its "
                "identity, so the copy plays differently. Share it, or "
                "delete copy(): the inherited one does that."
            )
    return False
