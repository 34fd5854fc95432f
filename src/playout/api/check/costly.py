"""`check` for a costly game: a few steps of one game, and no call twice."""

import contextlib
import sys
from typing import Any, NamedTuple

from playout.contract import turns, validation
from playout.contract.cursor import Halted
from playout.contract.errors import GameError, GameOverError
from playout.contract.game import Game
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.comparing import same
from playout.contract.random_games import RandomGame
from playout.contract.sharing import SharedParts
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.cursors.costly.ledger import Ledger, Position
from playout.cursors.costly.replica import replica_of
from playout.cursors.costly.spending import Spending
from playout.native.rng import Rng

_USUAL_CALLS = 20


class Coverage(NamedTuple):
    moves: int
    widest: int
    scores: list[float]
    calls: int


def check_costly(state: Game, traits: Traits, rng: Rng, horizon: int | None, calls: int | None) -> Coverage:
    calls = calls or _USUAL_CALLS
    print(f"{traits.name} is costly, so check will make at most {calls} calls.", file=sys.stderr, flush=True)
    ledger = Ledger(state, traits, shares=False)
    spending = Spending(ledger.meter.lock, budget=calls)
    replica = replica_of(ledger, Position(state=state.copy()))
    widest, scores = 0, list[float]()

    def play(_: Game, move: Any) -> None:
        shared = _watch_copy(replica.real, ledger)
        replica.play(move)
        shared.verify()
        if replica.is_over() or "evaluate" in traits.hooks:
            member = "score" if replica.is_over() else "evaluate"
            scores.extend(validation.final_scores(replica, traits, member))

    game = RandomGame(replica, rng, horizon or validation.LONGEST_GAME, pick=_tried_move, play=play)
    with game, contextlib.suppress(Halted), ledger.meter.charging(spending):
        if replica.is_over():
            raise GameOverError("the game is already over, so there is nothing to check")
        for _ in game:
            widest = max(widest, len(turns.options(replica, validation.turn_of(replica, traits), 0)))
    return Coverage(len(game.played), widest, scores, spending.spent)


def _tried_move(replica: Any, traits: Traits, rng: Rng) -> Any:
    """A random move. Picking it calls each of the game's hooks once."""
    is_chosen = validation.turn_of(replica, traits) != Turn.CHANCE
    if "key" in traits.hooks:
        replica.key()
    if is_chosen and "random_move" in traits.hooks:
        move = replica.random_move(rng)
    else:
        move = turns.random_move(replica, traits, rng)
    if is_chosen and "prior" in traits.hooks:
        replica.prior(move)
    return move


def _watch_copy(state: Game, ledger: Ledger) -> SharedParts:
    twin = state.copy()
    shared, copied = SharedParts(state, twin, ignored=ledger.tools), attributes(twin)
    for name, value in attributes(state).items():
        if name not in copied or (name not in ledger.tools and not same(value, copied[name])):
            raise GameError(f"{ledger.traits.name}.copy() does not reproduce `{name}`.")
    return shared
