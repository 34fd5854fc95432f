"""In words: which move a search would play, why that one, and how the search is set up."""

import math
import sys

from playout.api.result import Result
from playout.api.session import Session
from playout.contract.objects.comparing import same
from playout.contract.turns import place_among
from playout.contract.validation import Turn
from playout.engine.driver.store import Store
from playout.engine.driver.trace import candidates
from playout.engine.selection.gumbel import TINY
from playout.export.position_data import Json, move_name
from playout.export.reader import RootDraw, TreeReader
from playout.native.structs import read


def describe(reader: TreeReader, session: Session) -> Json:
    """What the live page and an export say of a tree. The reader then ranks the search's move first."""
    choice = _choice(reader, session.summary(), session.options.final)
    return {
        "choice": choice,
        "settings": _settings(reader.store),
        "trials": sum(one.optimiser.problem.trials for one in reader.store.threads if one.optimiser),
        "whyNoPhases": "",
        "hasRounds": False,
    }


def described_reader(session: Session) -> tuple[TreeReader, Json]:
    reader = TreeReader(session.store)
    return reader, describe(reader, session)


def _choice(reader: TreeReader, summary: Result | None, final: str) -> Json | None:
    """The move that the search plays and why, or None where no player has one to make."""
    store = reader.store
    root = store.read(store.root)
    reader.recommended, reader.solution, reader.root_draws = None, [], {}
    if summary is None or root.turn == Turn.CHANCE:
        return None
    move = summary.moves[0].move
    rules, codes = reader.rules, [edge.move for edge in root.edges]
    listed = {} if rules.traits.redrawn or rules.traits.costly else dict(rules.root_moves())
    place = place_among([listed[code] if code in listed else rules.move(code) for code in codes], move)
    reader.recommended = None if place is None else codes[place]
    reader.solution = summary.line if store.plan.optimises else []
    reader.root_draws = _root_draws(store)
    return {"name": move_name(reader.rules.root, move), "reason": _reason(reader, summary, root.turn, final)}


def _root_draws(store: Store) -> dict[int, RootDraw]:
    """Gumbel's draws, by move. The engine stores draw + ln prior, so the prior is taken out again."""
    if not (planned := store.planned_choice()):
        return {}
    _, policy = planned
    moves = [*candidates(store, store.root), *candidates(store, store.root, untried=True)]
    priors = {one.move: one.prior for one in moves}
    sums = read(store.draws.record.numbers, len(policy))
    sigmas = _sigmas(policy, priors)
    return {
        code: RootDraw(total - math.log(prior), sigmas.get(code), share)
        for (code, share), total in zip(policy.items(), sums, strict=True)
        if (prior := priors.get(code))
    }


def _sigmas(policy: dict[int, float], priors: dict[int, float | None]) -> dict[int, float]:
    """A share goes by prior * exp(sigma), and the lowest sigma is 0. Empty if a share has underflowed."""
    if min(policy.values()) < sys.float_info.min:
        return {}
    logs = {code: math.log(share / ((priors.get(code) or 0.0) + TINY)) for code, share in policy.items()}
    lowest = min(logs.values())
    return {code: log - lowest for code, log in logs.items()}


def _reason(reader: TreeReader, summary: Result, turn: Turn, final: str) -> str:
    first, best = summary.moves[0], summary.best
    if turn == Turn.SIMULTANEOUS:
        return "It leads the mix. All move at once here, so a player should draw from the whole mix."
    if summary.proven is not None:
        return "It is proven that no move is better."
    if reader.root_draws:
        return "Of the moves that reached the last round, it has the highest draw + ln prior + σ."
    if best and best.moves and summary.policy[0] == 1 and same(best.moves[0], first.move):
        return f"It begins the best solution found so far, which scores {best.score:,.10g}."
    if not first.visits:
        return "It is untried, and every move that has been tried is a proven loss."
    if first.proven is not None:
        return "Its proven value is above the mean of the leading move that is still open."
    has_proofs = any(stats.proven is not None for stats in summary.moves)
    among = " of the moves that are still open" if has_proofs else ""
    return f"It has the {'best mean' if final == 'mean' else 'most visits'}{among}."


def _settings(store: Store) -> list[tuple[str, str]]:
    """The search's settings, as headings and texts. What is switched off is left out."""
    plan, objective, hooks = store.plan, store.rules.objective, store.rules.traits.hooks
    evaluator = plan.evaluator
    constants = (f"{name}={value:g}" for name, value in vars(plan.selection).items() if value is not None)
    leaves = "the game's evaluate" if "evaluate" in hooks else "playouts"
    priors = "the game's" if "prior" in hooks else ""
    if evaluator is not None:
        name = getattr(evaluator, "__name__", type(evaluator).__name__)
        leaves, priors = f"{name}, {plan.batch} at a time", "the evaluator's"
    if plan.guide:
        share = plan.guide.playout_share
        leaves = f"{plan.guide.name}{f', and {leaves} for {share:.0%}' if share else ''}"
        if plan.guide.gives_priors:
            priors = "the model's"
        elif plan.guide.looks_ahead:
            priors = ""
    features = {
        "proofs": plan.solve,
        "shared positions": plan.transpositions,
        "values that lean to the best move": plan.leans_to_best,
        "revisits of neglected moves": plan.revisits or plan.heeds_spread,
        "an optimiser beside the tree": plan.optimises,
        f"a discount of {objective.discount:g}": objective.discount < 1,
    }
    listed = [
        ("Rule", f"{type(plan.selection).__name__}({', '.join(constants)})"),
        ("Priors", priors),
        ("Leaves", leaves),
        ("Also", ", ".join(name for name, is_on in features.items() if is_on)),
    ]
    return [(heading, text) for heading, text in listed if text]
