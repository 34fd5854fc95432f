"""What trees, records and shards keep of a game's rules, so that they never resume by other rules."""

import sys
from typing import Any

from playout.contract.fingerprints.definitions import Definitions, digest
from playout.contract.fingerprints.trials import Extent, Trial
from playout.contract.game import Game, is_compiled
from playout.contract.traits import Traits, traits_of

_TRIAL_MOVES = 400
_NAMES_SHOWN = 3
_DECIDING_HOOKS = ("chances", "resample", "moves_for", "sample_move", "seen_as")


def declarations(state: Game, traits: Traits) -> dict[str, Any]:
    """What a game declares, as a saved tree records it."""
    return {
        "name": traits.name,
        "players": traits.players,
        "compiled": is_compiled(state),
        "zero_sum": traits.zero_sum,
        "score_range": traits.score_range and [*traits.score_range],
        "prior": "prior" in traits.hooks,
        "key": "key" in traits.hooks,
        "stochastic": traits.stochastic or None,
        "running_score": traits.running_score or None,
        "observation_for": traits.observed or None,
        "costly": traits.costly or None,
    } | {hook: hook in traits.hooks or None for hook in _DECIDING_HOOKS}


def fingerprint(state: Game) -> dict[str, Any]:
    """Digests of the user's code and constants, and of some random games.

    The code shows an edit to a rule that seldom applies, and the games show a change in a library. Constants
    that change during play are left out, and so are games that do not repeat.
    """
    definitions = Definitions(state)
    before = definitions.constants()
    trials = _trial_games(state)
    after = definitions.constants()
    return {
        "python": sys.implementation.cache_tag,
        "code": definitions.code(),
        "constants": {name: value for name, value in before.items() if after.get(name) == value},
        "trials": trials if trials == _trial_games(state) else None,
    }


def edit_between(earlier: Any, present: dict[str, Any]) -> str | None:
    """What has changed between two fingerprints, in words. None if nothing has, or the file has none."""
    if not isinstance(earlier, dict):
        return None
    # Bytecode differs from one Python to the next.
    kinds = ("code", "constants") if earlier.get("python") == present["python"] else ("constants",)
    edited = sorted(
        name
        for kind in kinds
        if isinstance(earlier.get(kind), dict)
        for name, value in present[kind].items()
        if earlier[kind].get(name, value) != value
    )
    if edited:
        return listed(edited)
    trials = earlier.get("trials"), present.get("trials")
    return "the same moves now lead to other games" if all(trials) and trials[0] != trials[1] else None


def listed(edited: list[str]) -> str:
    more = f" and {len(edited) - _NAMES_SHOWN} more" * (len(edited) > _NAMES_SHOWN)
    return f"{', '.join(edited[:_NAMES_SHOWN])}{more} {'has' if len(edited) == 1 else 'have'} changed"


def _trial_games(start: Game) -> str | None:
    """A digest of the choices and scores in some random games, where moves alone decide them."""
    traits = traits_of(start)
    if traits.stochastic or traits.sampled or traits.costly:
        return None
    trial = Trial(start, Extent(_TRIAL_MOVES, 0))
    return None if trial.failure else digest(trial.lines)
