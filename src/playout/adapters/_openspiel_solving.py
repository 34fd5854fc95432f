"""OpenSpiel's games for the solver, which needs no redraws, and so takes more of them than a search does."""

import sys
from typing import Any

from playout.contract.errors import UnsolvableError


def as_solvable(start: Any) -> Any:
    """A `pyspiel.Game` or `pyspiel.State` as a position. Anything else stays as it is."""
    if not (pyspiel := sys.modules.get("pyspiel")):
        return start
    from playout.adapters._openspiel import OpenSpiel, OpenSpielRecalled, from_openspiel

    start = start.new_initial_state() if isinstance(start, pyspiel.Game) else start
    state = start.state if isinstance(start, OpenSpiel) else start
    if not isinstance(state, pyspiel.State):
        return start
    kind = state.get_game().get_type()
    is_hidden = kind.information.name == "IMPERFECT_INFORMATION"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise UnsolvableError(
            f"{kind.short_name} does not list the outcomes of its chance, as the solver needs."
        )
    if is_hidden and not kind.provides_information_state_string:
        raise UnsolvableError(
            f"{kind.short_name} does not say all that a seat has seen, as the solver needs. "
            "Write it as a playout.Game with seen_as()."
        )
    if state is not start:
        return start
    return OpenSpielRecalled(state.clone()) if is_hidden else from_openspiel(state)


def title_of(state: Any) -> str:
    """What messages call the game."""
    return (openspiel_name(state) or type(state).__name__).partition("{")[0]


def openspiel_name(state: Any) -> str | None:
    """The game and its parameters, if the position is one of OpenSpiel's."""
    pyspiel, inner = sys.modules.get("pyspiel"), getattr(state, "state", None)
    if not (pyspiel and isinstance(inner, pyspiel.State)):
        return None
    game = inner.get_game()
    return f"{game.get_type().short_name}{dict(sorted(game.get_parameters().items()))}"
