"""`search` and `search_async`: one search of one position, on a tree that is then dropped."""

import functools
from typing import TYPE_CHECKING, Unpack

from playout.api.budgets import checked_budget
from playout.api.options import OptionArguments, Options
from playout.api.progress import Progress, showing
from playout.api.result import Result
from playout.api.session import Session
from playout.api.summary import with_move_drawn
from playout.contract.game import SIMULTANEOUS, Game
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
    """Search a position, and return the best move with the statistics behind it.

    Give at least one budget: `simulations`, `seconds`, `deadline`, `calls`, `stop` or `target`. The search
    ends when the first runs out, or when the position is proven. To keep the tree, use `Tree`.

    Args:
        state: The position. It is not changed.
        simulations: How many simulations to run.
        seconds: How long to search, not counting compilation.
        stop: An event, such as `threading.Event()`, that another thread sets to end the search.
        deadline: When to stop, by `time.monotonic()`. It includes compilation.
        calls: How many calls a costly game may make.
        progress: `True` shows a bar. A function is called with the `Result` so far.
        executor: Each of its workers grows a separate tree, and the results are merged.

    Keyword Args:
        selection: The rule that picks the move to explore: `UCT`, `RAVE`, `PUCT`, `Gumbel` or
            `Lookahead`. By default it is the evaluator's rule, or the game's own `selection`, or `UCT()`.
        final: Recommend the move with the most `"visits"` (the default) or the best `"mean"`.
        threads: How many threads share the tree. The default is 1.
        seed: With one thread and a budget in simulations, a seed makes the search repeatable.
        solve: Whether to prove wins, losses and draws. It is on by default.
        transpositions: Whether equal positions share a node. By default they do if the game is compiled or
            has `key`, its moves alone fix a position, and there is no discount.
        memory: A cap on the tree, in bytes or as text such as `"64MB"`. The default is a quarter of the
            machine's memory, and at most 2 GiB.
        player: The seat to search for, with hidden information or simultaneous moves.
        discount: The weight of each reward relative to the one before. It needs `running_score`.
        horizon: How many decisions to look ahead. It needs `running_score`, `evaluate` or an evaluator.
        evaluator: A `Model`, or a function from a batch of features to `(priors, values)`, which values
            leaves in place of playouts.
        batch: The most positions in one call of an evaluator function. The default is 16.
        optimize: With one player and no chance, whether to also improve whole solutions by local search.
        start: With one player and no chance, a list of moves that the search is to improve on.
        target: With one player and no chance, a score at which the search may stop.
    """
    budget = checked_budget(simulations, seconds, stop, options.get("target"), deadline, calls)
    if executor is not None:
        from playout.api.merging import search_apart

        for name, given in (("stop", stop), ("calls", calls), ("progress", progress or None)):
            if given is not None:
                raise ValueError(f"{name} cannot reach an executor's workers; give simulations= or seconds=")
        parsed = Options.parse(options)
        needs_no_search = parsed.model and parsed.model.plays_alone and parsed.selection is None
        if not needs_no_search:
            result = search_apart(state, executor, budget, parsed)
            is_joint = state.player == SIMULTANEOUS
            return with_move_drawn(result, parsed.player or 0, parsed.seed) if is_joint else result
    with showing(progress, budget, can_await=False) as show:
        session = Session.start(state, Options.parse(options))
        try:
            return session.search(budget, options.get("target"), show)
        finally:
            session.store.rules.drop_calls()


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
    """Search without blocking the event loop. Cancelling the task stops the search.

    `state`, `simulations`, `seconds`, `stop`, `deadline`, `calls`, `progress` and the options are those of
    `search`.
    """
    from playout.api.awaiting import AwaitedSearch

    target = options.get("target")
    budget = checked_budget(simulations, seconds, stop, target, deadline, calls)
    start = functools.partial(Session.start, state, Options.parse(options))
    return await AwaitedSearch(start, budget, target, is_dropped=True).result(progress)
