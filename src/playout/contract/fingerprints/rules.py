"""What trees, records and shards keep of a game's rules, so that they never resume by other rules."""

import random
import sys
from typing import Any

from playout.contract import turns, validation
from playout.contract.fingerprints.definitions import Definitions, digest
from playout.contract.game import Game, is_compiled
from playout.contract.random_games import random_positions
from playout.contract.validation import Traits, Turn
from playout.contract.values import canonical

_TRIAL_MOVES = 400
_NAMES_SHOWN = 3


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
    } | {hook: hook in traits.hooks or None for hook in ("chances", "resample", "moves_for", "sample_move")}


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
        more = f" and {len(edited) - _NAMES_SHOWN} more" * (len(edited) > _NAMES_SHOWN)
        return f"{', '.join(edited[:_NAMES_SHOWN])}{more} {'has' if len(edited) == 1 else 'have'} changed"
    trials = earlier.get("trials"), present["trials"]
    return "the same moves now lead to other games" if all(trials) and trials[0] != trials[1] else None


def _trial_games(start: Game) -> str | None:
    """A digest of the choices and scores in some random games, where moves alone decide them."""
    traits = validation.traits_of(start)
    if traits.stochastic or traits.sampled or traits.costly:
        return None
    seen: list[str] = []

    def pick(state: Game, traits: Traits, rng: random.Random) -> Any:
        # Python promises the sequence of `random()` for good, and that of no other method.
        choices = _choices(state, traits)
        parts = [listed[int(rng.random() * len(listed))] for listed in choices]
        seen.append(digest(choices))
        return parts[0] if len(parts) == 1 else tuple(parts)

    def play(state: Game, move: Any) -> None:
        validation.play(state, move)
        if state.is_over():
            seen.append(digest(validation.final_scores(state, traits)))

    try:
        for _ in random_positions(start, random.Random(0), _TRIAL_MOVES, pick=pick, play=play):
            pass
    except Exception:
        return None  # the real games report a fault, with the moves that lead to it
    return digest(seen)


def _choices(state: Game, traits: Traits) -> list[list[Any]]:
    """The options of each seat that moves, sorted since a set of strings has no fixed order."""
    turn = validation.turn_of(state, traits)
    seats = range(traits.players if turn == Turn.SIMULTANEOUS else 1)
    return [sorted(turns.options(state, turn, seat), key=canonical) for seat in seats]
