"""What a search is compiled for. Each variant has machine code of its own, with no trace of the others."""

import functools
from dataclasses import dataclass

from playout.contract.traits import Traits
from playout.engine.selection.rule import Candidates, Rule


@dataclass(frozen=True, eq=False)
class Variant:
    rule: Rule
    is_redrawn: bool  # moves alone do not fix a position; see `redrawn.py`
    is_evaluated: bool  # leaves wait for an evaluator; see `batch.py`
    is_given_priors: bool  # by the game or the evaluator
    has_model: bool  # a learned model values the leaves; see `learned.py`
    has_learned_priors: bool
    has_other_seats: bool  # other players choose by their own observations; see `other_seats.py`
    declares_secrets: bool  # the game has `seen_as`
    derives_secrets: bool  # it has `resample` instead; see `secrets.py`
    derives_observations: bool  # it has `resample`, and no `observation_for`
    lists_all: bool  # the rule also chooses among the untried moves
    may_burst: bool  # see `bursts.py`
    may_foresee: bool  # a node's next edge can be chosen during the backup; see `foresight.py`
    fixed: Candidates  # for nodes whose moves are the same in every simulation
    varying: Candidates  # for those of a redrawn game, whose legal moves may differ


_shared = functools.cache(Variant)  # the same settings give one object, so that looking up its code is quick


@functools.lru_cache(maxsize=256)
def variant_for(traits: Traits, rule: Rule, evaluated: bool, learned_priors: bool | None = None) -> Variant:
    """`learned_priors` is None without a model."""
    is_given = ("prior" in traits.hooks and not rule.looks_ahead) or evaluated or bool(learned_priors)
    has_priors, is_direct = is_given or rule.needs_priors, not (traits.redrawn or evaluated)
    return _shared(
        rule,
        is_redrawn=traits.redrawn,
        is_evaluated=evaluated,
        is_given_priors=is_given,
        has_model=learned_priors is not None,
        has_learned_priors=bool(learned_priors),
        has_other_seats=(traits.observed or traits.hidden) and traits.players > 1,
        declares_secrets="seen_as" in traits.hooks,
        derives_secrets=traits.hidden and "seen_as" not in traits.hooks,
        derives_observations="resample" in traits.hooks and not traits.observed,
        lists_all=(has_priors or rule.edge_words > 0 or rule.looks_ahead) and not traits.redrawn,
        may_burst=rule.allows_bursts and is_direct,
        may_foresee=rule.allows_foresight and is_direct,
        fixed=Candidates(False, has_priors),
        varying=Candidates(True, has_priors),
    )
