"""Decides which branches of `entry.py` a game is compiled with."""

import contextlib

from playout.contract import turns
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.outlook import Outlook
from playout.contract.promises import Traits
from playout.contract.randomness import drawing_from
from playout.native.rng import Rng

_PROBED_MOVES = 300


def facts_of(root: Game, traits: Traits, outlook: Outlook, evaluates: bool) -> frozenset[str]:
    hooks, tallies = traits.hooks, outlook.tally(traits) is not None
    hooks -= {"prior", "evaluate", "rollout", "random_move"} if evaluates else {"features", "move_index"}
    single = "moves_for" not in hooks or _has_single_moves(root, traits)
    facts = {
        "moves": single and type(root).moves is not Game.moves,
        "single_moves": single,
        "lists_in_playouts": not evaluates
        and ("random_move" not in hooks or bool(hooks & {"chances", "moves_for"})),
        "stochastic": traits.stochastic,
        "redrawn": traits.redrawn,
        "solutions": traits.has_solutions,
        "tally": tallies,
        "keyed_tally": tallies and not traits.redrawn,
        "keyed_scores": traits.running_score and not traits.redrawn,
    }
    # `rollout` would not count its steps.
    return (hooks - {"rollout"} if tallies else hooks) | {fact for fact, holds in facts.items() if holds}


def _has_single_moves(root: Game, traits: Traits) -> bool:
    """Whether a game with joint moves has others too. A `play` that unpacks a tuple cannot take those."""
    state, rng = Game.copy(root), Rng(0)
    # A fault in the rules is left for the search to report.
    with contextlib.suppress(Exception), drawing_from(rng):
        for _ in range(_PROBED_MOVES):
            if state.player != SIMULTANEOUS:
                return True
            state.play(turns.random_move(state, traits, rng))
            state = Game.copy(root) if state.is_over() else state
    return False
