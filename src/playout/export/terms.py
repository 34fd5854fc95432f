"""A tree's selection rule, and each move's terms in it, as data. `page/formula.js` writes them out."""

from typing import Any

from playout.contract.validation import Turn
from playout.engine.driver.trace import Candidate
from playout.export.places import Place
from playout.export.reader import TreeReader


def rule_of(reader: TreeReader) -> dict[str, Any]:
    plan = reader.store.plan
    return {
        "name": type(plan.selection).__name__,
        "equivalence": getattr(plan.selection, "equivalence", 0),
        "noise": getattr(plan.selection, "noise", 0),
        "minimaxShare": getattr(plan.selection, "share", 0),
        "shareOfRange": plan.exploration if plan.is_adaptive else None,
        "hasPriors": reader.store.variant.fixed.have_priors,
        "movesVary": reader.traits.redrawn,
        "revalues": reader.revalues,
    }


def terms_of(reader: TreeReader, above: Place, move: Candidate | None) -> dict[str, Any] | None:
    """A move's terms in the selection rule, without those that the rule lacks. None if no rule chooses."""
    if (
        move is None
        or (move.exploration is None and move.prior is None)
        or reader.way(above, Turn.CHOICE) == "rival"
    ):
        return None
    terms: dict[str, Any] = {} if move.prior is None else {"prior": move.prior}
    if move.exploration is None:
        drawn = reader.root_draws.get(move.move) if above is reader.root else None
        known = drawn._asdict() if drawn else {}
        return terms | {name: term for name, term in known.items() if term is not None}
    terms |= {"c": move.constant, "parentVisits": move.parent_visits}
    if move.later_visits:
        terms |= {
            "laterMean": move.later_mean,
            "laterVisits": move.later_visits,
            "laterShare": move.later_share,
        }
    if reader.store.variant.rule.looks_ahead:
        terms["minimax"] = move.later_mean
    # Without a mean of any kind a move has no score. PUCT still adds its bonus to a guess.
    if move.visits or move.later_visits or "minimax" in terms:
        terms["score"] = move.score
    if "score" in terms or reader.store.variant.rule.needs_priors:
        terms["exploration"] = move.exploration
    return terms
