"""One search as several independent trees, whose roots are merged."""

import concurrent.futures as futures
import dataclasses
import functools
import math
import pickle
import time
from collections.abc import Iterable
from typing import Any

from playout.api.callers import moves_in, with_moves
from playout.api.options import Options
from playout.api.planning import objective_for, seeds_from
from playout.api.result import MoveStats, Result
from playout.api.session import Session
from playout.api.summary import keys_among, policy_by_visits
from playout.cluster.jobs import as_executor, capacity, run_jobs
from playout.contract import turns
from playout.contract.game import Game
from playout.contract.objects.pairing import Pairing, holds_part_of
from playout.contract.solutions import rank_of
from playout.contract.traits import traits_of
from playout.contract.validation import Turn, turn_of
from playout.engine.driver.budget import Budget
from playout.engine.driver.ranking import ranked
from playout.engine.driver.store import EdgeData, NodeData
from playout.engine.selection.registry import RULES

_SHORTEST_SECONDS = 1e-6


def _search_one(
    state: Game, options: Options, seeds: list[int], budget: Budget, due: float | None, number: int
) -> tuple[int, Result | bytes]:
    """Search one of the trees, on its part of the simulations. `due` is by `time.time`."""
    # Adding `number` spreads the remainder, so that the parts add up to the whole.
    simulations = budget.simulations and (budget.simulations + number) // len(seeds)
    deadline = None if due is None else time.monotonic() + due - time.time()
    session = Session.start(state, options._replace(seed=seeds[number]))
    result = session.search(budget._replace(simulations=simulations, deadline=deadline), options.target)
    if not holds_part_of(state, moves_in(result)):
        return number, result
    from playout.contract.pickling import Pickler

    return number, Pickler.dumps((state, result))  # only the position tells which object is which


def _brought_home(sent: Result | bytes, state: Game, seat: int) -> Result:
    """A worker's result, with moves that are made of the caller's objects."""
    if isinstance(sent, Result):
        return sent
    theirs, result = pickle.loads(sent)
    pairing = Pairing(theirs, state, has_travelled=True)
    carry = pairing.forth if pairing.are_equal else turns.carrier(theirs, state, traits_of(state), seat)
    return with_moves(result, carry)


def search_apart(state: Game, executor: futures.Executor, budget: Budget, options: Options) -> Result:
    executor = as_executor(executor) or executor
    if options.selection and RULES[type(options.selection)].root_plan:
        name = type(options.selection).__name__
        raise ValueError(f"{name}'s rounds belong to one tree, so it does not go with an executor")
    if traits_of(state).costly:
        raise ValueError(f"{type(state).__name__} is costly, and each worker would pay again; use threads=")
    # Making a tree here raises any error in this process, and compiles once for all the workers.
    plan = Session.start(state, options).store.plan
    simulations, limit = budget.simulations, budget.limit
    seconds = None if limit is None else max(limit, _SHORTEST_SECONDS)
    # Another machine's monotonic clock starts elsewhere.
    due = None if budget.deadline is None else time.time() + budget.deadline - time.monotonic()
    trees, started = int(min(capacity(executor), simulations or math.inf)), time.perf_counter()
    seeds = seeds_from(options.seed, trees)
    job = functools.partial(_search_one, state, options, seeds, Budget(simulations, seconds), due)
    found = dict(run_jobs(job, range(trees), type(state), executor, 0))
    seat = objective_for(state, traits_of(state), options).seat
    results = [_brought_home(found[number], state, seat) for number in sorted(found)]
    merged = _merge(results, state, seat, options, plan.is_textbook)
    return dataclasses.replace(merged, seconds=time.perf_counter() - started)


def _merge(results: list[Result], state: Game, seat: int, options: Options, is_textbook: bool) -> Result:
    """Add up the roots' moves. The line comes from one tree, the `leader`."""
    traits = traits_of(state)
    turn = turn_of(state, traits)
    legal = turns.options(state, turn, seat)
    key_of = keys_among(legal)
    own = {key_of(move): move for move in legal}
    seen: dict[str, list[MoveStats]] = {}
    names, odds = {}, {}
    for result in results:
        for stats, name, share in zip(result.moves, result._names, result.policy, strict=True):
            key = key_of(stats.move)
            seen.setdefault(key, []).append(stats)
            names[key], odds[key] = name, share
    summed = {key: _sum(own.get(key, parts[0].move), parts) for key, parts in seen.items()}
    finder = max((one for one in results if one.best), key=lambda one: rank_of(one.best), default=None)
    decider = _decider(results, None if is_textbook else finder)
    order = _order(summed, turn, options.final)
    if decider:
        order.sort(key=lambda key: key != key_of(decider.move))
    moves = [summed[key] for key in order]

    def agrees(result: Result) -> bool:
        return key_of(result.line[0]) == order[0]

    leader = decider or max(results, key=lambda result: (agrees(result), result.moves[0].visits))
    total = sum(result.simulations for result in results)

    def mean(values: Iterable[float]) -> float:
        return sum(value * result.simulations for value, result in zip(values, results, strict=True)) / total

    is_chance = turn == Turn.CHANCE
    if decider and decider.proven is None:
        policy = [float(key == order[0]) for key in order]
    elif is_chance and not traits.hidden:
        policy = [odds[key] for key in order]
    else:
        policy = policy_by_visits(moves)
    by_seat = zip(*(result.values for result in results), strict=True)
    line, line_names = (leader.line[1:], leader._line_names[1:]) if agrees(leader) else ([], [])
    return dataclasses.replace(
        leader,
        move=None if is_chance else moves[0].move,
        value=leader.value if decider or is_chance else mean(result.value for result in results),
        values=leader.values if decider else tuple(map(mean, by_seat)),
        moves=moves,
        policy=policy,
        line=[moves[0].move, *line],
        best=finder.best if finder else None,
        simulations=total,
        interpreted=sum(result.interpreted for result in results),
        _names=[names[key] for key in order],
        _line_names=[names[order[0]], *line_names],
    )


def _decider(results: list[Result], finder: Result | None) -> Result | None:
    """The tree that overrules the others, if one does. `finder` has found the best solution of all."""
    if proof := next((result for result in results if result.proven is not None), None):
        return proof
    follows_solution = finder and finder.best and finder.value == finder.best.score
    return finder if follows_solution else None


def _sum(move: Any, parts: list[MoveStats]) -> MoveStats:
    visits = sum(part.visits for part in parts)
    proven = next((part.proven for part in parts if part.proven is not None), None)
    mean = sum(part.visits * (part.mean or 0) for part in parts) / visits if visits else None
    return MoveStats(move, visits, mean if proven is None else proven, proven)


def _order(summed: dict[str, MoveStats], turn: Turn, final: str) -> list[str]:
    """Best first, as a single tree would have them."""
    keys = [*summed]
    edges = [
        EdgeData(place, stats.visits, stats.visits * (stats.mean or 0), 0, stats.proven)
        for place, stats in enumerate(summed.values())
        if stats.visits
    ]
    root = NodeData(
        player=0,
        visits=0,
        own=0,
        values=(),
        edges=edges,
        proven=False,
        best=None,
        legal=len(keys),
        middle=-math.inf,
        turn=turn,
        address=0,
    )
    untried = [key for key in keys if not summed[key].visits]
    return [keys[edge.move] for edge in ranked(root, final)] + untried
