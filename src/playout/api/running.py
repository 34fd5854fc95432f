"""One search of a tree, from its budget to its result."""

import dataclasses
import logging
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from playout.api.options import read_target
from playout.api.result import Result
from playout.api.starting import start_from
from playout.api.summary import summarise
from playout.contract.errors import BudgetError, GameOverError
from playout.contract.wording import counted
from playout.engine.driver.budget import Budget, Run

if TYPE_CHECKING:
    import asyncio

    from playout.api.tree import Tree
    from playout.engine.driver.paying import PaidRun

_log = logging.getLogger("playout")


def run_search(
    tree: "Tree",
    budget: Budget,
    target: float | None,
    progress: Callable[[Result], object] | None,
    loop: "asyncio.AbstractEventLoop | None" = None,
) -> Result:
    """Search a tree that the caller holds exclusively. `loop` is for a costly game's `async def` members."""

    def report() -> None:
        if len(tree._store.threads) == 1 or tree._store.rules.traits.costly:
            tree._store.collect_best()
        if progress and (result := tree._progress()):
            progress(result)

    if tree._store.is_over:
        raise GameOverError("the game is already over, so there is nothing to search")
    if tree._store.best and tree._store.best.score >= read_target(target):
        budget = budget._replace(simulations=1)  # the target is met, but a result needs one visit
    tree._store.begin_search(budget.simulations, read_target(target))
    count, spent = tree._store.rules.interpreted()
    if tree._store.rules.traits.costly:
        run: Run = paid_run(tree, budget, report if progress else None, loop)
        tree._store.begin_search(budget.simulations, read_target(target))
    else:
        run = tree._run = Run(tree._store.plan, budget, report if progress else None)
    try:
        run.go_on(tree._store.threads)
        while run.needs_room:
            run.release()
            _make_room(tree)
            run.go_on(tree._store.threads)
    finally:
        tree._store.rules.verify()
    result = _concluded(tree, run)
    later_count, later_spent = tree._store.rules.interpreted()
    if needed := min(later_count - count, result.simulations):
        tree._store.rules.warn_if_slowed(needed / result.simulations, later_spent - spent, result.seconds)
        result = dataclasses.replace(result, interpreted=needed)
    if progress:
        progress(result)
    return result


def paid_run(
    tree: "Tree",
    budget: Budget,
    report: Callable[[], None] | None = None,
    loop: "asyncio.AbstractEventLoop | None" = None,
) -> "PaidRun":
    """Make a costly game's run, and describe its root if that has not been done.

    That waits until now, when the calls can be counted, awaited and cancelled.
    """
    from playout.cursors.costly.rules import CostlyRules
    from playout.engine.driver.paying import PaidRun

    store, rules = tree._store, tree._store.rules
    assert isinstance(rules, CostlyRules)
    spending = rules.spending(budget=budget.calls, at_once=int(tree._options.threads), loop=loop)
    run = tree._run = PaidRun(store.plan, budget, rules.ledger.meter, spending, report)

    def describe_root() -> None:
        if rules.root.is_over():
            raise GameOverError("the game is already over, so there is nothing to search")
        if tree._options.start is not None and not store.history:
            start_from(store, tree._options.start)
        own = store.search.root.own
        store.plant()
        store.search.root.own = own

    if rules.awaits_root:
        run.prepare(describe_root)
    if rules.awaits_root:  # the budget ran out first
        raise _out_of_budget(run)
    return run


def _concluded(tree: "Tree", run: Run) -> Result:
    store = tree._store
    store.collect_best()
    is_blank = not store.search.root.visits
    if is_blank and (store.rules.traits.sampled or not store.rules.traits.costly):
        raise _out_of_budget(run)
    result = summarise(store, tree._options.final, run.simulations, run.seconds, calls=run.calls)
    if is_blank:
        unknown = (math.nan,) * len(result.values)
        return dataclasses.replace(result, value=None if result.value is None else math.nan, values=unknown)
    return result


def _out_of_budget(run: Run) -> BudgetError:
    return BudgetError(
        f"the search ended after {counted(run.calls, 'call')}, before it had a move to recommend. "
        "A Tree keeps their answers, and can search on"
    )


def _make_room(tree: "Tree") -> None:
    before, used = tree._store.layout, tree._store.used_bytes
    tree._store = tree._store.make_room()
    if tree._store.layout is not before:
        name, kept = tree._store.rules.traits.name, tree._store.used_bytes
        _log.info("pruned the tree of %s from %.1f MB to %.1f MB", name, used / 1e6, kept / 1e6)
