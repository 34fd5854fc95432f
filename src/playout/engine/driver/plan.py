"""What a search is to do, and that as the kernel's `Search` record."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from playout.contract.cursor import Rules
from playout.engine.driver.threads import call
from playout.engine.selection.formula_table import TABLE_SIZE, Terms, tabulate
from playout.engine.selection.regret import RIVAL_WORDS
from playout.engine.tree.nodes import EDGE_WORDS
from playout.engine.tree.state import Rule, Search

_UNBOUNDED = 1e300
_TERMS = (Terms * TABLE_SIZE)()


class Tuning(NamedTuple):
    exploration: float
    adaptive: bool  # `exploration` is a share of the range of scores
    equivalence: float = 0.0  # RAVE's; 0 without RAVE
    rule: int = Rule.UCT
    noise: float = 0.0  # PUCT's
    alpha: float = 0.0
    considered: int = 0  # Gumbel's


class Plan(NamedTuple):
    tuning: Tuning
    solve: bool
    transpositions: bool
    memory: int
    evaluator: Callable[[Any], Any] | None = None
    batch: int = 1


@functools.cache
def _terms() -> int:
    call(tabulate, ctypes.addressof(_TERMS))
    return ctypes.addressof(_TERMS)


def known_range(rules: Rules) -> tuple[float, float] | None:
    """A discounted score lies within the game's range too, but only up to rounding."""
    return rules.traits.score_range if rules.objective.discount == 1 else None


def describe_search(rules: Rules, plan: Plan, threads: int) -> Search:
    traits, tuning = rules.traits, plan.tuning
    search = Search(
        players=traits.players, zero_sum=traits.zero_sum, solves=plan.solve, redraws=traits.redrawn
    )
    search.threaded = threads > 1 or plan.batch > 1
    search.lowest, search.highest = known_range(rules) or (-_UNBOUNDED, _UNBOUNDED)
    search.terms = _terms()
    search.revalues = plan.solve or plan.transpositions
    search.evaluates = plan.evaluator is not None
    search.has_priors = search.evaluates or "prior" in traits.hooks
    favours = search.has_priors or tuning.rule != Rule.UCT
    search.guided = (favours or bool(tuning.equivalence)) and not traits.redrawn
    search.label_mask, search.position_bytes = rules.label_mask, rules.position_bytes()
    extras = {
        "seat_words": traits.players * (search.revalues and traits.players > 1 and not traits.zero_sum),
        "rave_words": 2 * bool(tuning.equivalence),
        "prior_word": favours,
        "odds_word": ("chances" in traits.hooks or traits.redrawn)
        + RIVAL_WORDS * ("moves_for" in traits.hooks),
    }
    search.edge_words = EDGE_WORDS
    for name, words in extras.items():
        setattr(search, name, search.edge_words if words else 0)
        search.edge_words += words
    return search
