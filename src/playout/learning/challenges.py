"""The settings with which a search may use a model: the first guess, and the rivals that challenge it."""

from collections.abc import Callable, Iterator

from playout.api.live_game import has_luck, searches_by_seat
from playout.contract.declarations import declared
from playout.contract.game import Game
from playout.contract.traits import Traits
from playout.engine.tuning import LOOKAHEAD_EXPLORATION
from playout.learning.model import OWN_RULE, POLICY_ALONE, Tuning

_EXPLORATION = {"Lookahead": LOOKAHEAD_EXPLORATION, "UCT": 0.2, "PUCT": 0.5}
# What a playout counts for in a leaf's value: with uniform moves, and with the game's own `random_move`.
_UNIFORM_SHARE, _INFORMED_SHARE = 0.25, 0.6
# What a challenger's exploration is multiplied by. The quick moves of these matches favour a narrow search,
# so the step down is the smaller one.
_EXPLORATION_STEPS = (0.7, 2.0)
_MOST_VALUED_MOVES = 64  # with more moves in a position, priors are a better guess than valuing them all


def is_hard_to_beat(state: Game, traits: Traits, *, is_long: bool) -> bool:
    """Whether a model has to show that it does no harm, since the usual search knows something of the game.

    The match of a short run can show too little, so there only a rule of the game's own counts.
    """
    hooks = traits.hooks & {"random_move", "rollout", "prior", "evaluate"}
    return bool(declared(state, "selection") or (hooks and is_long))


def first_tuning(state: Game, traits: Traits, widest: int) -> Tuning:
    if searches_by_seat(traits):
        return Tuning(POLICY_ALONE)
    tunings = _rules_for(state, traits)
    return tunings[-1] if widest > _MOST_VALUED_MOVES and not traits.redrawn else tunings[0]


def best_tuning(
    state: Game, traits: Traits, holder: Tuning, wins: Callable[[Tuning, Tuning], bool]
) -> Tuning:
    """`wins(challenger, holder)` plays a match."""
    if searches_by_seat(traits):
        searching, alone = Tuning("PUCT", _EXPLORATION["PUCT"]), Tuning(POLICY_ALONE)
        return searching if wins(searching, alone) else alone
    if wins(challenger := _other_playouts(traits, holder), holder):
        holder = challenger
    for challenger in [one for one in _rules_for(state, traits) if one.rule != holder.rule]:
        if wins(challenger, holder):
            holder = challenger
    return next((one for one in _other_exploration(holder) if wins(one, holder)), holder)


def _rules_for(state: Game, traits: Traits) -> list[Tuning]:
    """From the one for few moves to the one for many. Priors make a search deep, which is lost on luck."""
    rules = ("UCT", "PUCT") if traits.redrawn else ("Lookahead", "UCT" if has_luck(traits) else "PUCT")
    share = _INFORMED_SHARE if _is_informed(traits) else 0.0
    own = [Tuning(OWN_RULE, 0.0, _playout_share(traits), priors=True)] if declared(state, "selection") else []
    return [*(Tuning(rule, _EXPLORATION[rule], share) for rule in rules), *own]


def _is_informed(traits: Traits) -> bool:
    return "random_move" in traits.hooks and not traits.running_score


def _playout_share(traits: Traits) -> float:
    return _INFORMED_SHARE if _is_informed(traits) else _UNIFORM_SHARE


def _other_playouts(traits: Traits, holder: Tuning) -> Tuning:
    # The game's own rule may learn from playouts, so there it is the model's value that can go.
    without = 1.0 if holder.rule == OWN_RULE else 0.0
    return holder._replace(
        playout_share=_playout_share(traits) if holder.playout_share == without else without
    )


def _other_exploration(holder: Tuning) -> Iterator[Tuning]:
    if holder.rule == OWN_RULE and holder.playout_share < 1:
        yield holder._replace(priors=not holder.priors)
    if holder.exploration:
        for factor in _EXPLORATION_STEPS:
            yield holder._replace(exploration=factor * holder.exploration)
