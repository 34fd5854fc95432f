"""The search behind the commands. Its tree follows the game for as long as it can."""

import time
from collections.abc import Callable, Iterator

from playout.api.result import Result
from playout.api.tree import Tree
from playout.contract.errors import PlayoutError
from playout.engine.driver.budget import StopSignal
from playout.games import Go


class Thinker:
    def __init__(self, new_tree: Callable[[Go], Tree]) -> None:
        self._new_tree = new_tree
        self._tree: Tree | None = None
        # The moves since the tree's root. Advancing copies a subtree, so it is put off until the next search.
        self._played: list[int] = []

    def note(self, move: int) -> None:
        if self._tree:
            self._played.append(move)

    def forget(self) -> None:
        self._tree, self._played = None, []

    def tree(self, state: Go) -> Tree:
        """A tree for this position: the last one, advanced by the moves since, or else a new one."""
        tree, played = self._tree, self._played
        self.forget()
        try:
            for move in played if tree else ():
                tree.advance(move)  # type: ignore[union-attr]
        except PlayoutError:
            tree = None
        # Komi, the turn or the whole board may have changed meanwhile.
        self._tree = tree if tree and tree.state == state else self._new_tree(state)
        return self._tree


def stages(
    tree: Tree, interval: float, simulations: int | None, deadline: float | None, stop: StopSignal | None
) -> Iterator[Result]:
    """One search, with its result so far after every `interval`, if that is not 0, and at its end."""
    while True:
        limits = [interval] if interval else []
        limits += [] if deadline is None else [max(deadline - time.monotonic(), 1e-6)]
        result = tree.search(simulations=simulations, seconds=min(limits, default=None), stop=stop)
        yield result
        simulations = simulations and simulations - result.simulations
        late = deadline is not None and time.monotonic() >= deadline
        if late or simulations == 0 or result.proven is not None or (stop and stop.is_set()):
            return
