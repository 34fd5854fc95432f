"""A seat's view of a position: what is left of it once `resample` has redrawn the rest.

Under one fixed seed, two positions give the same view exactly if the seat cannot tell them apart.
"""

import contextlib
import reprlib
from collections.abc import Container, Iterator
from typing import Any, cast

from playout.contract import turns, validation
from playout.contract.cursor import ALL_SEEING
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.comparing import first_difference
from playout.contract.random_games import RandomGame
from playout.contract.randomness import (
    drawing_from,
    going_on_afterwards,
    named_generators,
    reseed_all,
    with_fresh_luck,
)
from playout.contract.replaying import resample
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import canonical, code_of_value
from playout.native.rng import Rng

VIEW_SEED = 0x5EED
_COMPARED_SAMPLES, _TESTED_POSITIONS = 16, 30
_FIRST_REDRAWS, _LATER_REDRAWS = 16, 4  # for each seat, in the first tested position and in the others


class ViewRng:
    """The `rng` for a view. It shuffles equal items alike whatever their order, which may be a secret."""

    def __init__(self, rng: Any) -> None:
        self.source = rng

    def rank(self, item: Any) -> Any:
        return canonical(item)

    def random(self) -> Any:
        return self.source.random()

    def integers(self, limit: Any) -> Any:
        return self.source.integers(limit)

    def sort(self, items: Any) -> None:
        for place, item in enumerate(sorted(items, key=self.rank)):
            items[place] = item

    def shuffle(self, items: Any) -> None:
        self.sort(items)
        self.source.shuffle(items)


@contextlib.contextmanager
def fixed_luck(state: Game) -> Iterator[Rng]:
    """In the block, every generator that the rules can name draws as it did in the last such block."""
    rng, generators = Rng(VIEW_SEED), named_generators(state)
    with drawing_from(rng), going_on_afterwards(generators):
        reseed_all(generators, VIEW_SEED)
        yield rng


def view_key(state: Game, traits: Traits, seat: int) -> int:
    """A code for the view that is the same in every process. A finished game hides nothing."""
    return key_of_spare(with_fresh_luck(state, VIEW_SEED), traits, seat)


def key_of_spare(spare: Any, traits: Traits, seat: int, tables: Container[int] = ()) -> int:
    """The `view_key` of a copy that may be spoilt. Attributes whose ids are among `tables` are left out."""
    if hasattr(type(spare), "_playout_view"):  # a library that says itself what a seat knows
        return code_of_value(spare._playout_view(seat))
    if seat != ALL_SEEING:
        _become_view(spare, traits, seat)
    return code_of_value({name: part for name, part in attributes(spare).items() if id(part) not in tables})


def _become_view(state: Game, traits: Traits, seat: int) -> None:
    if traits.hidden and not state.is_over():
        with fixed_luck(state) as rng:
            resample(state, traits, seat, cast(Rng, ViewRng(rng)))


def require_observations_kept(state: Game, traits: Traits) -> None:
    """Test every seat, here and along some random lines."""
    with fixed_luck(state) as rng:
        left = _TESTED_POSITIONS if traits.players > 1 else 0
        while left:
            with RandomGame(with_fresh_luck(state, VIEW_SEED), rng, left) as game:
                for position in game:
                    is_first = left == _TESTED_POSITIONS and not game.played
                    redraws = _FIRST_REDRAWS if is_first else _LATER_REDRAWS
                    for seat in range(traits.players):
                        require_observation_kept(position, traits, seat, redraws)
            left -= len(game.played)


def require_observation_kept(state: Game, traits: Traits, seat: int, redraws: int) -> None:
    """What a seat observes, it knows. So its `resample` has to leave that alone.

    A lone player's `resample` need only describe the start, since a tree tracks all that they observe later.
    """
    if traits.players == 1 or hasattr(state, "_playout_view"):
        return
    spare: Any = with_fresh_luck(state, VIEW_SEED)
    with fixed_luck(spare) as rng:
        try:
            observed = canonical(spare.observation_for(seat))
        except (AttributeError, LookupError, TypeError):
            return  # before the first move there need not be one
        for _ in range(redraws):
            resample(spare, traits, seat, rng)
            if canonical(later := spare.observation_for(seat)) != observed:
                raise GameError(
                    f"{traits.name}.resample({seat}, rng) changes what observation_for({seat}) gives, from "
                    f"{reprlib.repr(state.observation_for(seat))} to {reprlib.repr(later)}. Either the "
                    "observation shows a secret, or resample redraws something that this player can see."
                )


def is_secret(state: Any, traits: Traits, move: Any, seat: int) -> bool:
    """Whether `seat` may be unable to tell a legal move from another."""
    turn = validation.turn_of(state, traits)
    if not traits.hidden or (turn in (Turn.CHOICE, Turn.SAMPLED) and state.player == seat):
        return False
    others = _other_moves(state, traits, move, seat)
    if "seen_as" not in traits.hooks:
        is_alike = any(look_alike(state, traits, move, other, seat) for other in others)
        return is_alike or (turn == Turn.CHOICE and _passes_for_another_hand(state, traits, move, seat))
    seen = canonical(state.seen_as(move, seat))
    return seen != canonical(move) or any(canonical(state.seen_as(other, seat)) == seen for other in others)


def _passes_for_another_hand(state: Game, traits: Traits, move: Any, seat: int) -> bool:
    """Even a forced move is secret, if it looks like one that only other cards would have allowed."""
    later, rng = _played_on_copy(state, traits, move), Rng(VIEW_SEED)
    seen, tried = key_of_spare(later, traits, seat), {*map(canonical, turns.options(state, Turn.CHOICE, 0))}
    for _ in range(_COMPARED_SAMPLES):
        guess: Game = with_fresh_luck(state, VIEW_SEED)
        resample(guess, traits, seat, rng)
        for other in turns.options(guess, Turn.CHOICE, 0):
            if canonical(other) not in tried:
                tried.add(canonical(other))
                if key_of_spare(_played_on_copy(guess, traits, other), traits, seat) == seen:
                    return True
    return False


def _other_moves(state: Any, traits: Traits, move: Any, seat: int) -> list[Any]:
    """Those that might have been made instead. A joint move is varied one part at a time."""
    turn, rng = validation.turn_of(state, traits), Rng(VIEW_SEED)
    if turn == Turn.SAMPLED:
        moves = [state.sample_move(rng) for _ in range(_COMPARED_SAMPLES)]
    elif turn == Turn.SIMULTANEOUS:
        rivals = [other for other in range(traits.players) if other != seat]
        moves = [
            (*move[:at], part, *move[at + 1 :]) for at in rivals for part in turns.options(state, turn, at)
        ]
    else:
        moves = turns.options(state, turn, 0)
    return [other for other in moves if canonical(other) != canonical(move)]


def look_alike(state: Game, traits: Traits, move: Any, other: Any, seat: int) -> bool:
    """Whether the two moves lead to different positions, of which `resample` gives the seat one view."""
    first, second = (_played_on_copy(state, traits, one) for one in (move, other))
    if not first_difference(first, second):
        return False
    return key_of_spare(first, traits, seat) == key_of_spare(second, traits, seat)


def _played_on_copy(state: Game, traits: Traits, move: Any) -> Game:
    """Every move has the same luck."""
    later: Game = with_fresh_luck(state, VIEW_SEED)
    with fixed_luck(state):
        validation.play(later, turns.carried_over(state, later, traits, move))
    return later
