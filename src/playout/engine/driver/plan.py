"""A search's settings, and their translation into the `Variant` and `Search` that machine code reads."""

import ctypes
import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from playout.contract.cursor import Rules
from playout.contract.traits import Traits
from playout.engine.driver.kernel import native
from playout.engine.search.variant import Variant
from playout.engine.selection.formula_table import TABLE_WORDS, tabulate
from playout.engine.selection.registry import RULES, Selection
from playout.engine.selection.regret import RIVAL_WORDS
from playout.engine.tree.nodes import EDGE_WORDS
from playout.engine.tree.state import Search
from playout.engine.tuning import LONE_BURSTS, THREADS_BURSTS

if TYPE_CHECKING:
    from playout.engine.driver.weights import Guide

_UNBOUNDED = 1e300
_FORMULAS = (ctypes.c_double * TABLE_WORDS)()


class Plan(NamedTuple):
    selection: Selection
    exploration: float  # the selection's `c`, or else a share of the range of the scores
    solve: bool
    transpositions: bool
    memory: int  # the cap, in bytes
    evaluator: Callable[[Any], Any] | None = None
    batch: int = 1
    is_textbook: bool = False  # the result is the tree's own, even if a playout has found a better solution
    leans_to_best: bool = False  # see `values.py`
    revisits: bool = False  # see `exploration.py`
    heeds_spread: bool = False  # see `spread.py`
    bursts_alone: bool = False  # a single thread bursts too; see `bursts.py`
    optimises: bool = False
    guide: "Guide | None" = None  # a learned model

    @property
    def is_adaptive(self) -> bool:
        return getattr(self.selection, "c", None) is None


def exploration_of(selection: Selection) -> float:
    given = getattr(selection, "c", None)
    return RULES[type(selection)].exploration if given is None else float(given)


@functools.cache
def _formulas() -> int:
    native(tabulate)(ctypes.addressof(_FORMULAS))
    return ctypes.addressof(_FORMULAS)


def known_range(rules: Rules) -> tuple[float, float] | None:
    """The declared range of the scores. None with a discount, whose rounding could overstep it."""
    return rules.traits.score_range if rules.objective.discount == 1 else None


def describe_search(rules: Rules, plan: Plan, variant: Variant, threads: int) -> Search:
    traits = rules.traits
    search = Search(players=traits.players, zero_sum=traits.zero_sum, solves=plan.solve, target=math.inf)
    search.threaded = threads > 1 or plan.batch > 1
    search.formulas, search.label_mask = _formulas(), rules.label_mask
    search.lowest, search.highest = known_range(rules) or (-_UNBOUNDED, _UNBOUNDED)
    search.revalues = (plan.solve or plan.transpositions or plan.leans_to_best) and not traits.redrawn
    search.leans_to_best, search.revisits = plan.leans_to_best, plan.revisits
    search.shortest_burst, search.longest_burst = _burst_limits(plan, variant, threads)
    search.foresees = not search.threaded
    search.plays_out_cycles = traits.has_solutions
    search.is_redrawn, search.is_evaluated = variant.is_redrawn, variant.is_evaluated
    search.lists_all = variant.lists_all
    _lay_out_edges(search, traits, plan, variant)
    return search


def _burst_limits(plan: Plan, variant: Variant, threads: int) -> tuple[int, int]:
    if not variant.may_burst:
        return 1, 1
    if threads > 1:
        return THREADS_BURSTS
    # A rule that learns at every step still has to visit the steps above a burst, so it would save little.
    return LONE_BURSTS if plan.bursts_alone and variant.rule.deferring is None else (1, 1)


def _lay_out_edges(search: Search, traits: Traits, plan: Plan, variant: Variant) -> None:
    """Give each extra word of an edge its index. Saved trees depend on this order."""
    needs_seats = (search.revalues or search.leans_to_best) and traits.players > 1 and not traits.zero_sum
    has_priors = variant.fixed.have_priors
    # A chance outcome's probability, or in a redrawn game a move's availability or regret.
    has_shared_word = "chances" in traits.hooks or traits.redrawn
    sizes = {
        "seat_words": traits.players * needs_seats,
        "rule_words": variant.rule.edge_words,
        "prior_word": has_priors,
        "probability_word": has_shared_word + RIVAL_WORDS * ("moves_for" in traits.hooks),
        "weight_word": has_priors and (traits.sampled or (traits.redrawn and variant.is_evaluated)),
        "minimax_words": variant.rule.looks_ahead * (1 if traits.zero_sum else traits.players),
        "spread_word": plan.heeds_spread,
    }
    search.edge_words = EDGE_WORDS
    for name, words in sizes.items():
        setattr(search, name, search.edge_words if words else 0)
        search.edge_words += words
    search.rule_words_end = search.rule_words + variant.rule.edge_words
    search.availability_word = search.regret_word = search.probability_word if traits.redrawn else 0
