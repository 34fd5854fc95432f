"""Telling whether a saved tree's game or evaluator has been edited, also where its nodes cannot show it."""

from typing import Any

from playout.api.options import Options
from playout.contract.fingerprints.behaviour import RULES, Behaviour, require_record
from playout.contract.fingerprints.callables import evaluator_fingerprint, other_evaluator
from playout.contract.game import Game, is_compiled
from playout.contract.traits import Traits
from playout.cursors.costly.rules import CostlyRules
from playout.engine.driver.store import Store

_ENTRIES = (*RULES, "evaluate", "resample", "observation_for", "seen_as")
_FEWEST_MOVES = 200  # in the trial games. Above that, they cost no more than the search has


def fingerprints_of(store: Store, options: Options) -> dict[str, Any]:
    """For the file's header."""
    rules = store.rules
    root = rules.ledger.origin if isinstance(rules, CostlyRules) else rules.real(rules.root)
    moves = max(store.search.root.visits, _FEWEST_MOVES)
    found = {"behaviour": behaviour_of(root, rules.traits).record(_starts(root, rules.traits), most=moves)}
    return found | ({"evaluator": evaluator_fingerprint(options.function, root)} if options.function else {})


def check_form(header: dict[str, Any]) -> None:
    if "behaviour" in header:
        require_record(header["behaviour"])


def is_unedited(header: dict[str, Any], behaviour: Behaviour) -> bool:
    return "behaviour" in header and behaviour.is_unedited(header["behaviour"])


def edit_since(
    header: dict[str, Any], behaviour: Behaviour, root: Game, traits: Traits, options: Options
) -> str | None:
    """What is wrong with the file, in words. An older file has only its nodes to go by."""
    if saved := header.get("behaviour"):
        # Only the user's own code has digests. A plain game's library shows in the nodes, unless it draws.
        always = not saved["code"] if traits.redrawn else is_compiled(root) and not traits.sampled
        if change := behaviour.change_since(saved, lambda: _starts(root, traits), always=always):
            return f"was saved under other rules: {change}"
    if options.function and "evaluator" in header:
        change = other_evaluator(header["evaluator"], evaluator_fingerprint(options.function, root))
        return change and f"was searched with another evaluator: {change}"
    return None


def behaviour_of(root: Game, traits: Traits) -> Behaviour:
    # A costly game's objects are tools, such as a client, whose state has no bearing on its answers.
    return Behaviour(root, _ENTRIES, has_tools=traits.costly)


def _starts(root: Game, traits: Traits) -> list[Game]:
    """A costly game cannot be tried out."""
    return [] if traits.costly else [root]
