"""Whether two positions with one `key()` really have the same future."""

import functools
import math
import reprlib
from collections.abc import Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.random_games import RandomGame
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.contract.values import canonical
from playout.native.rng import Rng

LONGEST_FUTURE = 1000  # moves


def have_same_future(one: Game, other: Game, traits: Traits, rng: Rng, longest: int) -> tuple[bool, int]:
    """Play one random line from both positions. Gives the verdict, and the effort in copies and moves."""
    twin = other.copy()

    def play(state: Game, move: Any) -> None:
        validation.play(twin, turns.carried_over(state, twin, traits, move))
        validation.play(state, move)

    game = RandomGame(one.copy(), rng, min(longest, LONGEST_FUTURE), play=play)
    agree = all(_look_alike(state, twin, traits) for state in game) and _look_alike(game.state, twin, traits)
    return agree, 2 * (1 + len(game.played))


def _look_alike(one: Game, other: Game, traits: Traits) -> bool:
    if (is_over := bool(one.is_over())) != bool(other.is_over()):
        return False
    if (is_over or traits.running_score) and not are_close(
        validation.final_scores(one, traits), validation.final_scores(other, traits)
    ):
        return False
    if is_over:
        return True
    if one.player != other.player:
        return False
    turn = validation.turn_of(one, traits)
    if turn != Turn.CHANCE:
        return same_members(turns.options(one, turn, 0), turns.options(other, turn, 0), one)
    ours, theirs = (
        [(move, round(odds, 6)) for move, odds in zip(*validation.outcomes(state), strict=True) if odds]
        for state in (one, other)
    )
    return same_members(ours, theirs, one)


def are_close(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    """Two orders of the same moves may round a sum differently."""
    return all(math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9) for a, b in zip(ours, theirs, strict=True))


def same_members(left: list[Any], right: list[Any], state: Game) -> bool:
    """Whether two lists have the same moves. They may hold the objects of two copies of `state`."""
    same = functools.partial(turns.are_alike, state)
    if same(left, right):
        return True
    return len(left) == len(right) and (
        same(sorted(left, key=canonical), sorted(right, key=canonical))
        or all(any(same(one, other) for other in right) for one in left)
    )


def wrong_key(traits: Traits, moves: Sequence[Any], other_moves: Sequence[Any]) -> GameError:
    short = reprlib.Repr()
    short.maxlist = 30
    one, other = short.repr([*moves]), short.repr([*other_moves])
    return GameError(
        f"{traits.name}.key() is the same after {one} as after {other}, but play goes on differently from "
        "the two. A key must hold all that decides the legal moves, the end and the scores. Add what it "
        "lacks, or search with transpositions=False.",
        moves,
    )
