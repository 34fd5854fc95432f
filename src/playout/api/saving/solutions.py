"""What a saved tree holds of the whole solutions that its search has found."""

import math
from typing import Any

from playout.api.saving.checkpoint import home_of
from playout.api.saving.move_order import mark_of, marked
from playout.contract import validation
from playout.contract.lines import Replay
from playout.contract.literals import from_json, to_json
from playout.contract.solutions import Solution, moves_of_root, sighting_of
from playout.contract.turns import place_among
from playout.engine.driver.store import Store


def solutions_to_json(store: Store) -> dict[str, Any]:
    best = None if store.best is None else _solution_to_json(store, store.best)
    return {"best": best, "runners_up": _runners_up_to_json(store)}


def restore(store: Store, header: dict[str, Any]) -> None:
    store.best = _solution_from_json(store, *header["best"]) if header.get("best") else None
    store.inherited = [sighting_of(_solution_from_json(store, *one)) for one in header.get("runners_up", ())]


def _runners_up_to_json(store: Store) -> list[Any]:
    """A costly game's ledger has all its solutions. Sampled moves may have no form in a file."""
    traits = store.rules.traits
    solutions = [] if traits.costly or traits.sampled else store.runners_up()
    return [saved for solution in solutions if (saved := _solution_to_json(store, solution))]


def _solution_to_json(store: Store, solution: Solution) -> list[Any] | None:
    """Moves that can be listed are kept as their places in the list, so they may be any objects."""
    rules, score = store.rules, solution.score
    if rules.traits.sampled:
        return [score, [to_json(move, home_of(rules)) for move in moves_of_root(solution)]]
    replay, places = Replay(rules.root, rules.traits), []
    for move in moves_of_root(solution):
        legal = validation.listed_moves(replay.state)
        if (place := place_among(legal, replay.carried(move))) is None:
            return None
        places.append(place if rules.traits.costly else mark_of(replay.state, legal, place))
        replay.play(legal[place])
    return [_score_reached(store, replay, score), places]


def _score_reached(store: Store, replay: Replay, score: float) -> float:
    """Objects that go by their looks, such as those that the line has created, may have led another way."""
    rules = store.rules
    if rules.traits.costly or rules.objective.tally(rules.traits) or not replay.state.is_over():
        return score
    reached = validation.final_scores(replay.state, rules.traits)[0]
    return score if math.isclose(reached, score) else reached


def _solution_from_json(store: Store, score: float, saved: list[Any]) -> Solution:
    if store.rules.traits.sampled:
        return Solution([from_json(one, home_of(store.rules)) for one in saved], float(score))
    replay = Replay(store.rules.root, store.rules.traits)
    for mark in saved:
        replay.play(marked(replay.state, validation.listed_moves(replay.state), mark))
    return Solution(replay.moves, _score_reached(store, replay, float(score)))
