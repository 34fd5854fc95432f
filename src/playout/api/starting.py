"""`start=`: moves that the caller knows to be good, from which a search goes on."""

import reprlib
from collections.abc import Sequence
from typing import Any

from playout.contract import turns
from playout.contract.errors import IllegalMoveError, attach_route
from playout.contract.lines import Replay
from playout.contract.objective import estimates, scores_at_end
from playout.contract.solutions import Solution
from playout.engine.driver.store import Store


def start_from(store: Store, moves: Sequence[Any]) -> None:
    """A whole solution becomes the best so far. The beginning of one is for the optimiser to complete."""
    traits = store.rules.traits
    replay = Replay(store.rules.root, traits)
    tally, state, played = store.rules.objective.tally(traits), replay.state, replay.moves
    try:
        for place, move in enumerate(moves):
            if state.is_over() or not turns.is_legal(state, traits, replay.carried(move)):
                reason = "the game is over by then" if state.is_over() else "it is not legal by then"
                raise IllegalMoveError(f"start[{place}] is {reprlib.repr(move)}, but {reason}")
            if tally and tally.cuts_off(state):
                break
            tally = tally and tally.leave(state)
            replay.play(replay.legal_form(move))
        if state.is_over():
            store.best = Solution(played, scores_at_end(state, traits, tally)[0])
        elif tally and tally.cuts_off(state):
            store.best = Solution(played, estimates(state, traits, tally)[0])
    except IllegalMoveError:
        raise
    except Exception as error:
        attach_route(error, played)
        raise
    if not (store.best or store.plan.optimises):
        raise ValueError(
            f"start leaves {traits.name} unfinished, and only a search with optimize=True can complete it"
        )
    store.start = played
