"""What a search is compiled for. Each variant has machine code of its own, with no trace of the others."""

import functools
from dataclasses import dataclass

from playout.engine.selection.rule import Candidates, Rule


@dataclass(frozen=True, eq=False)
class Variant:
    """`of` gives the same object for the same settings, so that looking up its code is quick."""

    rule: Rule
    is_redrawn: bool  # moves alone do not fix a position; see `redrawn.py`
    is_evaluated: bool  # leaves wait for an evaluator; see `batch.py`
    is_given_priors: bool  # by the game or the evaluator
    has_model: bool  # a learned model values the leaves; see `learned.py`
    has_learned_priors: bool
    has_other_seats: bool  # other players choose by their own observations; see `other_seats.py`
    lists_all: bool  # the rule also chooses among the untried moves
    may_burst: bool  # see `bursts.py`
    may_foresee: bool  # a node's next edge can be chosen during the backup; see `foresight.py`
    fixed: Candidates  # for nodes whose moves are the same in every simulation
    varying: Candidates  # for those of a redrawn game, whose legal moves may differ

    @staticmethod
    def of(
        rule: Rule,
        *,
        redrawn: bool,
        evaluated: bool,
        priors: bool,
        other_seats: bool,
        model: bool = False,
        learned_priors: bool = False,
    ) -> "Variant":
        is_given = priors or evaluated or learned_priors
        has_priors = is_given or rule.needs_priors
        lists_all = (has_priors or rule.edge_words > 0) and not redrawn
        candidates = Candidates(False, has_priors), Candidates(True, has_priors)
        is_direct = not (redrawn or evaluated)
        shortcuts = rule.allows_bursts and is_direct, rule.allows_foresight and is_direct
        kinds = redrawn, evaluated, is_given, model, learned_priors, other_seats, lists_all
        return _shared(rule, *kinds, *shortcuts, *candidates)


_shared = functools.cache(Variant)
