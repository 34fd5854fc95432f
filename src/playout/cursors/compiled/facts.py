"""What the cursor's calls know of a game and its search. Compiled, these constants choose their branches."""

import contextlib
import functools
from dataclasses import dataclass
from typing import Any

from playout.contract.features import Features
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.objective import Objective
from playout.contract.positions import faithful_copy
from playout.contract.random_games import random_positions
from playout.contract.randomness import drawing_from
from playout.contract.scripts.script import Script
from playout.contract.traits import Traits
from playout.cursors.compiled.codes import Codec
from playout.native.rng import Rng

_PROBED_MOVES = 300


@dataclass(frozen=True)
class Facts:
    codec: Codec
    seats: int  # the length of a joint move, or 0
    features: Any  # the type of the numbers that an evaluator is given, or None
    inputs: bool  # positions are reported as tokens, for a learned model
    own_features: bool  # those tokens may come from the game's `features`
    running_score: bool  # the model is also told the score so far
    script: bool  # the game is a `Script`
    single_moves: bool  # not all moves are joint ones
    moves: bool  # single moves are listed by `moves`
    redrawn: bool  # these four are as in `Traits`
    foresees_draws: bool
    observed: bool
    rebuilds: bool
    solutions: bool  # the best whole lines are kept; see `shelf.py`
    tally: bool  # there is a discount or a horizon
    keyed_tally: bool  # the tally is part of a position's key
    keyed_scores: bool  # so are the running scores
    # The optional methods that the search uses.
    key: bool
    prior: bool
    evaluate: bool
    rollout: bool
    random_move: bool
    chances: bool
    resample: bool
    sample_move: bool
    seen_as: bool
    own_calls: tuple[Any, ...]  # for another cursor than the search's, such as the solver's


def facts_of(
    root: Game, traits: Traits, objective: Objective, features: Features | None, codec: Codec, inputs: bool
) -> Facts:
    single = "moves_for" not in traits.hooks or _has_single_moves(root)
    tallies, lists_moves = objective.tally(traits) is not None, type(root).moves is not Game.moves
    is_script = isinstance(root, Script)
    return _facts(
        traits, tallies, features.dtype if features else None, codec, inputs, single, lists_moves, is_script
    )


@functools.lru_cache(maxsize=256)
def _facts(
    traits: Traits,
    tallies: bool,
    numbers: str | None,
    codec: Codec,
    inputs: bool,
    single: bool,
    moves: bool,
    script: bool,
) -> Facts:
    """`numbers` names the type of the features, if there is an evaluator."""
    hooks, dtype = traits.hooks, None
    if numbers:
        import numpy

        hooks, dtype = hooks - {"prior", "evaluate", "rollout", "random_move"}, numpy.dtype(numbers).type
    hooks -= {"rollout"} if tallies else set()  # it would not count its steps
    names = ("key", "prior", "evaluate", "rollout", "random_move", "chances", "resample", "sample_move")
    return Facts(
        codec,
        seats=traits.players * ("moves_for" in hooks),
        features=dtype,
        inputs=inputs,
        own_features=inputs and "features" in hooks,
        running_score=inputs and traits.running_score,
        script=script,
        single_moves=single,
        moves=single and moves,
        redrawn=traits.redrawn,
        foresees_draws=traits.foresees_draws,
        observed=traits.observed,
        rebuilds=traits.rebuilds,
        solutions=traits.has_solutions,
        tally=tallies,
        keyed_tally=tallies and not traits.redrawn,
        keyed_scores=traits.running_score and not traits.redrawn,
        own_calls=(),
        **{name: name in hooks for name in (*names, "seen_as")},
    )


def _has_single_moves(root: Game) -> bool:
    """Whether a game with joint moves has others too. If that is misjudged, the interpreter plays them."""
    # A fault in the rules is left for the search to report.
    with contextlib.suppress(Exception), drawing_from(rng := Rng(0)):
        return any(
            one.player != SIMULTANEOUS for one in random_positions(faithful_copy(root), rng, _PROBED_MOVES)
        )
    return False
