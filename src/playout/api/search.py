"""`search` and `search_async`: one search of one position, on a tree that is then dropped."""

from typing import TYPE_CHECKING, Unpack

from playout.api.budgets import checked_budget
from playout.api.options import OptionArguments
from playout.api.progress import Progress, showing
from playout.api.result import Result
from playout.api.tree import Tree
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal

if TYPE_CHECKING:
    from concurrent.futures import Executor


def search(
    state: Game,
    *,
    simulations: int | None = None,
    seconds: float | None = None,
    stop: StopSignal | None = None,
    deadline: float | None = None,
    calls: int | None = None,
    progress: Progress = None,
    executor: "Executor | None" = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Search a position once, until the first budget ends or `stop` is set. `state` is not changed.

    With an `executor`, each of its workers grows a tree of its own, and their roots are merged.
    """
    budget = checked_budget(simulations, seconds, stop, options.get("target"), deadline, calls)
    if executor is not None:
        from playout.api.merging import search_apart

        for name, given in (("stop", stop), ("calls", calls), ("progress", progress or None)):
            if given is not None:
                raise ValueError(f"{name} cannot reach an executor's workers; give simulations= or seconds=")
        return search_apart(state, executor, budget, {**options})
    with showing(progress, budget, can_await=False) as show:
        tree = Tree(state, **options)
        try:
            return tree._search(budget, options.get("target"), show)
        finally:
            tree._store.rules.drop_calls()


async def search_async(
    state: Game,
    *,
    simulations: int | None = None,
    seconds: float | None = None,
    stop: StopSignal | None = None,
    deadline: float | None = None,
    calls: int | None = None,
    progress: Progress = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """As `search`, with the event loop left free. Cancelling it stops the search."""
    from playout.api.awaiting import AwaitedSearch

    target = options.get("target")
    budget = checked_budget(simulations, seconds, stop, target, deadline, calls)
    with showing(progress, budget, can_await=True) as show:
        return await AwaitedSearch(lambda: Tree(state, **options), budget, target, is_dropped=True).result(
            show
        )
