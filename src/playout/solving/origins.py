"""What a strategy keeps of its game, so that it is never used with other rules."""

from typing import Any

from playout.adapters._openspiel_solving import openspiel_name, title_of
from playout.arena.setups import Setups
from playout.contract.fingerprints import origin
from playout.contract.fingerprints.rules import listed
from playout.contract.game import Game
from playout.cursors.histories.keys import Senses
from playout.cursors.histories.knowledge import is_recalled

_SAMPLED_SETUPS = 8
_SENSES = ("resample", "observation_for", "seen_as")


def origin_for(setups: Setups, senses: Senses) -> dict[str, Any]:
    if name := openspiel_name(setups.first):
        return {"openspiel": name, "is_recalled": is_recalled(setups.first)}
    starts = [setups.at(number) for number in range(_SAMPLED_SETUPS if setups.vary else 1)]
    rules = origin.origin_of(starts, setups_vary=True)
    # The strategy serves every deal, whatever seed the position remembers.
    rules["setup"] = {name: part for name, part in rules["setup"].items() if name in senses.attributes}
    return {"rules": rules, "senses": [hook for hook in _SENSES if hook in setups.traits.hooks]}


def change_since(kept: dict[str, Any], game: str, state: Game) -> str | None:
    """What the strategy is for, and how the position differs. None if it fits."""
    name = openspiel_name(state)
    if name or "openspiel" in kept:
        if name != kept.get("openspiel"):
            is_namesake = title_of(state) == game
            return f"{kept.get('openspiel')}, not {name}" if is_namesake else f"{game}, not {title_of(state)}"
        is_alike = kept.get("is_recalled") == is_recalled(state)
        return None if is_alike else f"{name} with another setting of perfect_information"
    if type(state).__name__ != game:
        return f"{game}, not {type(state).__name__}"
    senses = [
        hook for hook in _SENSES if callable(getattr(type(state), hook, None)) != (hook in kept["senses"])
    ]
    change = listed(senses) if senses else origin.change_since(kept["rules"], state)
    return change and f"another version of {game}: {change}"
