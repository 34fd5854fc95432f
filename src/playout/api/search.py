"""`search`: one search of one position, on a tree that is then dropped."""

from typing import TYPE_CHECKING, Unpack

from playout.api.options import OptionArguments
from playout.api.result import Result
from playout.api.tree import Tree, checked_budget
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
    executor: "Executor | None" = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Search a position once, until the first budget ends or `stop` is set. `state` is not changed.

    With an `executor`, each of its workers grows a tree of its own, and their roots are merged.
    """
    simulations, seconds, stop = checked_budget(simulations, seconds, stop, options.get("target"))
    if executor is not None:
        from playout.api.merging import search_apart

        if stop is not None:
            raise ValueError("stop cannot reach an executor's workers; give simulations= or seconds=")
        return search_apart(state, executor, simulations, seconds, {**options})
    return Tree(state, **options).search(simulations=simulations, seconds=seconds, stop=stop)
