"""What each seat knows along a line of play, in the interpreter. `compiled.py` does the same."""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import marshal
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from playout.compiler.runtime.digests import absorb
from playout.contract import history
from playout.contract.fingerprints.definitions import Definitions
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes, is_generator
from playout.contract.objects.reach import SEARCHED
from playout.contract.random_games import random_positions
from playout.contract.randomness import (
    borrowed,
    drawing_from,
    named_generators,
    own_generators,
    with_fresh_luck,
)
from playout.contract.replaying import resample
from playout.contract.scripts.script import Script
from playout.contract.traits import Traits
from playout.contract.values import canonical
from playout.contract.views import VIEW_SEED
from playout.cursors.compiled.luck import SEEDS
from playout.cursors.compiled.views import NativeViewRng, value_code
from playout.cursors.histories import keys
from playout.cursors.histories.draws import Unlistable, all_draws
from playout.cursors.histories.keys import Senses
from playout.native.rng import Rng

T = TypeVar("T")
Chains = tuple[int, int]  # by seat
_MOST_KEPT = 100_000
_MOST_DRAWS_IN_A_VIEW = 5000
_MOST_SEEDS = 20_000
_TRIED_MOVES, _TRIED_SEEDS = 12, 8
_READS_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__", "attrgetter"}


class UnsteadyView(Exception):
    """Two positions that a seat cannot tell apart have given it different views."""


def senses_of(state: Game, traits: Traits) -> Senses:
    read, stored = _names_in_rules(state)
    own = {name for name, value in attributes(state).items() if not is_generator(value)}
    names = (own if read & _READS_ANY_ATTRIBUTE else own & read) | (stored - attributes(state).keys())
    names -= {history.ATTRIBUTE, "_pause"}
    has = {hook: hook in traits.hooks for hook in ("seen_as", "observation_for", "resample")}
    senses = Senses(**has, attributes=tuple(sorted(names)))
    if senses.resample and not is_recalled(state) and has_generators(state):
        return dataclasses.replace(senses, own_luck=_has_own_luck(state, Knowledge(traits, senses)))
    return senses


def has_generators(state: Game) -> bool:
    return bool(named_generators(state) or own_generators(state))


def _has_own_luck(start: Game, knowledge: "Knowledge") -> bool:
    with drawing_from(rng := Rng(0)), borrowed(named_generators(start), 0):
        for state in random_positions(start.copy(), rng, _TRIED_MOVES):
            for seat in () if state.is_over() else (0, 1):
                redraws = (knowledge.redrawn_by(state, seat, Rng(0), seed) for seed in range(_TRIED_SEEDS))
                if len({*map(knowledge.identity, redraws)}) > 1:
                    return True
    return False


def _names_in_rules(state: Game) -> tuple[set[str], set[str]]:
    """The names that the rules mention, and the attributes that they may add to a position."""
    rules = Definitions(state, SEARCHED, libraries=True)
    return rules.mentioned, {name for function in rules.functions for name in _stored_by(function.__code__)}


@functools.lru_cache(maxsize=1024)
def _stored_by(code: Any) -> set[str]:
    return {one.argval for one in dis.get_instructions(code) if one.opname == "STORE_ATTR"}


def text_code(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Knowledge:
    """Extends the seats' chains of digests, which `keys.py` describes."""

    def __init__(self, traits: Traits, senses: Senses) -> None:
        self.traits, self.senses = traits, senses
        self.draws_in_play = traits.stochastic and not isinstance(self, Recalled)
        self._kept: dict[tuple[Any, bytes], Any] = {}

    def _cached(self, purpose: Any, value: Any, compute: Callable[[], T]) -> T:
        """Digests are slow in the interpreter, and a small game's values come up again and again."""
        try:
            key = purpose, marshal.dumps(value, 2)
        except ValueError:
            return compute()
        if (found := self._kept.get(key)) is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            found = self._kept[key] = compute()
        return found

    def _code(self, value: Any) -> int:
        return self._cached("value", value, lambda: value_code(value))

    def _parts(self, state: Game) -> list[Any]:
        return [getattr(state, name, None) for name in self.senses.attributes]

    def position_code(self, state: Game) -> int:
        names = self.senses.attributes
        return self._cached("position", self._parts(state), lambda: keys.attributes_code(state, names, 0))

    def identity(self, state: Game) -> bytes | str:
        """Equal for equal positions, and quicker than `position_code`, but for this process alone."""
        parts = self._parts(state)
        with contextlib.suppress(ValueError):
            return marshal.dumps(parts, 2)
        return canonical(parts)

    def move_codes(self, moves: Sequence[Any]) -> list[int]:
        def compute() -> list[int]:
            codes: list[int] = []
            for move in moves:
                codes.append(keys.move_code(move, codes, len(codes)))
            return codes

        return self._cached("moves", moves, compute)

    def redrawn(self, state: Game, seat: int, rng: Any) -> Game:
        if self.senses.own_luck:
            return self.redrawn_by(state, seat, rng, rng.integers(SEEDS))
        twin = state.copy()
        with drawing_from(rng):
            resample(twin, self.traits, seat, rng)
        return twin

    def playable(self, state: Game, seat: int, redrawn: Game) -> Game:
        """What `redrawn` has made of the position, in a form that can be played on."""
        return redrawn

    def redrawn_by(self, state: Game, seat: int, rng: Any, seed: int) -> Game:
        """With the game's own generators following `seed`."""
        twin: Game = with_fresh_luck(state, seed)
        with drawing_from(rng), borrowed(named_generators(state), seed):
            resample(twin, self.traits, seat, rng)
        return twin

    def view_code(self, state: Game, seat: int) -> int:
        return self._cached(seat, self._parts(state), lambda: self._new_view_code(state, seat))

    def _new_view_code(self, state: Game, seat: int) -> int:
        if self.senses.by_all_draws:
            views = all_draws(functools.partial(self.redrawn, state, seat), _MOST_DRAWS_IN_A_VIEW)
            return min(self.position_code(view) for view, _ in views)
        code, again = (
            self.position_code(self.redrawn(one, seat, NativeViewRng(Rng(VIEW_SEED))))
            for one in (state, self.redrawn(state, seat, Rng(keys.OTHER_SEED)))
        )
        if code != again:
            raise UnsteadyView
        return code

    def _looking(self, chain: int, state: Any, seat: int, *, with_view: bool) -> int:
        observation = self._code(state.observation_for(seat)) if self.senses.observation_for else 0
        return keys.after_looking(chain, observation, self.view_code(state, seat) if with_view else 0)

    def open_start(self, state: Game) -> int:
        """Without `resample`, all that the starting position holds is known to both seats."""
        return 0 if self.senses.resample else text_code(canonical(self._parts(state)))

    def at_start(self, state: Game) -> Chains:
        """Before the first move there need not be an observation."""
        known = self.open_start(state)
        first, second = (
            keys.after_looking(
                absorb(seat, known), 0, self.view_code(state, seat) if self.senses.resample else 0
            )
            for seat in (0, 1)
        )
        return first, second

    def key(self, chains: Chains, state: Game, seat: int, codes: list[int]) -> int:
        return keys.set_key(chains[seat], codes, len(codes))

    def before_move(self, chains: Chains, state: Any, move: Any, code: int) -> Chains:
        """`code` is the move's, or for a joint move `absorb` of its parts'."""
        mover = int(state.player)
        if self.senses.seen_as:
            shown = [self._code(state.seen_as(move, seat)) for seat in (0, 1)]
        else:
            shown = [code if keys.shows_moves(self.senses) else 0] * 2
        return keys.after_move(chains[0], mover, shown[0]), keys.after_move(chains[1], mover, shown[1])

    def after_move(self, chains: Chains, state: Game, *, is_dealing: bool) -> Chains:
        with_view = keys.needs_views(self.senses) and not is_dealing
        return (
            self._looking(chains[0], state, 0, with_view=with_view),
            self._looking(chains[1], state, 1, with_view=with_view),
        )


class Recalled(Knowledge):
    """Of a library's game whose positions tell all that a seat has seen, as a text."""

    def at_start(self, state: Game) -> Chains:
        return 0, 0

    def key(self, chains: Chains, state: Any, seat: int, codes: list[int]) -> int:
        return absorb(text_code(state._information_state(seat)), seat)

    def before_move(self, chains: Chains, state: Any, move: Any, code: int) -> Chains:
        return chains

    def after_move(self, chains: Chains, state: Game, *, is_dealing: bool) -> Chains:
        return chains


class Scripted(Knowledge):
    """Of a `Script`. Its step repeats a redraw from the seed, which only an ordinary `Rng` has."""

    def redrawn(self, state: Any, seat: int, rng: Any) -> Game:
        """With any other `rng`, it is not `playable`."""
        if type(rng) is Rng or self.senses.own_luck:
            return super().redrawn(state, seat, rng)
        twin = state.copy()
        twin._pause = None
        with drawing_from(rng):
            twin.resample(seat, rng)
        return twin  # type: ignore[no-any-return]

    def playable(self, state: Game, seat: int, redrawn: Game) -> Game:
        wanted = self.identity(redrawn)
        for seed in range(_MOST_SEEDS):
            if self.identity(twin := self.redrawn(state, seat, Rng(seed))) == wanted:
                return twin
        raise Unlistable

    def _looking(self, chain: int, state: Any, seat: int, *, with_view: bool) -> int:
        """The seat that is asked also knows the variables of the step, but not what they hold of a secret."""
        chain = super()._looking(chain, state, seat, with_view=with_view)
        if not (with_view and state.player == seat):
            return chain
        view: Any = self.redrawn(state, seat, Rng(VIEW_SEED)) if self.senses.resample else state
        return absorb(chain, view._pause.mark)


def is_recalled(state: Game) -> bool:
    return hasattr(type(state), "_information_state")


def knowledge_for(state: Game, traits: Traits, senses: Senses) -> Knowledge:
    kind = Recalled if is_recalled(state) else Scripted if isinstance(state, Script) else Knowledge
    return kind(traits, senses)
