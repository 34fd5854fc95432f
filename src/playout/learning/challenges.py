"""The settings with which a search may use a model: the first guess, and the rivals that challenge it."""

from collections.abc import Callable, Iterator

from playout.api.live_game import has_luck
from playout.contract.declarations import declared
from playout.contract.game import Game
from playout.contract.validation import Traits
from playout.engine.tuning import LOOKAHEAD_EXPLORATION
from playout.learning.model import OWN_RULE, Tuning

_EXPLORATION = {"Lookahead": LOOKAHEAD_EXPLORATION, "UCT": 0.2, "PUCT": 0.5}
# What a playout counts for in a leaf's value: with uniform moves, and with the game's own `random_move`.
_UNIFORM_SHARE, _INFORMED_SHARE = 0.25, 0.6
_MOST_VALUED_MOVES = 64  # with more moves in a position, priors are a better guess than valuing them all


def has_own_knowledge(state: Game, traits: Traits) -> bool:
    """Whether the search without a model already knows something of the game."""
    return bool(
        traits.hooks & {"random_move", "rollout", "prior", "evaluate"} or declared(state, "selection")
    )


def first_tuning(state: Game, traits: Traits, widest: int) -> Tuning:
    if widest > _MOST_VALUED_MOVES:
        return _with_own_rule(traits) if declared(state, "selection") else _without_lookahead(traits)
    return _without_lookahead(traits) if traits.redrawn else Tuning("Lookahead", _EXPLORATION["Lookahead"])


def _playout_share(traits: Traits) -> float:
    return _INFORMED_SHARE if "random_move" in traits.hooks and not traits.running_score else _UNIFORM_SHARE


def _with_own_rule(traits: Traits) -> Tuning:
    return Tuning(OWN_RULE, playout_share=_playout_share(traits), priors=True)


def _without_lookahead(traits: Traits) -> Tuning:
    """Priors make a search deep, which pays against an opponent but not against luck."""
    rule, share = "UCT" if has_luck(traits) else "PUCT", _playout_share(traits)
    return Tuning(rule, _EXPLORATION[rule], share if share == _INFORMED_SHARE else 0.0)


def best_tuning(
    state: Game, traits: Traits, holder: Tuning, wins: Callable[[Tuning, Tuning], bool]
) -> Tuning:
    """`wins(challenger, holder)` plays a match."""
    for challenger in _other_rules(state, traits, holder):
        holder = challenger if wins(challenger, holder) else holder
    for challengers in (_other_playouts, _other_exploration):
        holder = next((one for one in challengers(traits, holder) if wins(one, holder)), holder)
    return holder


def _other_rules(state: Game, traits: Traits, holder: Tuning) -> list[Tuning]:
    usual = Tuning(rule := "PUCT" if traits.redrawn else "Lookahead", _EXPLORATION[rule])
    own = [_with_own_rule(traits)] if declared(state, "selection") else []
    return [one for one in (usual, _without_lookahead(traits), *own) if one.rule != holder.rule]


def _other_playouts(traits: Traits, holder: Tuning) -> Iterator[Tuning]:
    if holder.rule == OWN_RULE:
        yield holder._replace(playout_share=1.0 if holder.playout_share < 1 else _playout_share(traits))
    else:
        yield holder._replace(playout_share=0.0 if holder.playout_share else _playout_share(traits))


def _other_exploration(traits: Traits, holder: Tuning) -> Iterator[Tuning]:
    if holder.rule == OWN_RULE:
        yield holder._replace(priors=not holder.priors)
    for factor in (0.5, 2.0) if holder.exploration else ():
        yield holder._replace(exploration=factor * holder.exploration)
