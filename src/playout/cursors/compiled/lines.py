"""Between a line's codes and its moves, which may be objects of the positions along it."""

from collections.abc import Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import Rules
from playout.contract.game import Game
from playout.contract.lines import Replay
from playout.contract.positions import faithful_copy
from playout.contract.randomness import (
    drawing_from,
)
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.cursors.compiled.build import Build
from playout.cursors.compiled.generators import BorrowedGenerators
from playout.native.rng import Rng


def has_shuffles(build: Build, traits: Traits) -> bool:
    """Whether a move's code may depend on the order in which the game happens to list the moves."""
    return build.draws and not (traits.redrawn or build.is_direct)


def options(rules: Rules, build: Build, state: Game, turn: Turn) -> list[Any]:
    """In the order in which machine code numbers the moves that look alike; see `luck.in_steady_order`."""
    generators = BorrowedGenerators(build, has_shuffles(build, rules.traits))
    with generators.borrowed(), drawing_from(Rng(0)):
        generators.reseed(0)
        return turns.options(state, turn, 0)


def own_move(rules: Rules, build: Build, state: Game, code: int) -> Any:
    """The move as this position lists it."""
    if build.is_direct:
        return rules.move(code)
    moves = options(rules, build, state, validation.turn_of(state, rules.traits))
    found = rules.codes_of(moves)
    return moves[found.index(code)] if code in found else rules.move(code)


def replayed(rules: Rules, build: Build, line: Sequence[int]) -> Replay:
    replay = Replay(rules.root, rules.traits, faithful_copy(rules.root))
    for code in line:
        replay.play(own_move(rules, build, replay.state, code))
    return replay


def codes_along(rules: Rules, build: Build, moves: Sequence[Any]) -> list[int]:
    """The moves are made of the root's objects."""
    replay, codes = Replay(rules.root, rules.traits, faithful_copy(rules.root)), []
    for move in moves:
        legal = options(rules, build, replay.state, Turn.CHOICE)
        own = turns.among(legal, replay.carried(move))
        codes.append(rules.codes_of(legal)[turns.place_among(legal, own) or 0])
        replay.play(own)
    return codes
