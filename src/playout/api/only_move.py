"""Ends a timed search early once all moves but one are proven to lose."""

import time
from typing import Any

from playout.api.result import Result
from playout.api.tree import Tree, session_of
from playout.contract.validation import Turn

_LOOK_SECONDS = 0.01


class OnlyMove:
    """A `stop` signal that is set when only one of the root's moves is not lost."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._is_forced = tree, False
        self._next_look = time.perf_counter() + _LOOK_SECONDS

    def is_set(self) -> bool:
        if not self._is_forced and time.perf_counter() >= self._next_look:
            self._next_look = time.perf_counter() + _LOOK_SECONDS
            self._is_forced = self._has_one_move_left()
        return self._is_forced

    def _has_one_move_left(self) -> bool:
        store = session_of(self._tree).store
        # A redrawn game has no proofs, and a quick answer might give away a secret.
        if store.rules.traits.redrawn or store.search.root.turn != Turn.CHOICE:
            return False
        root = store.read(store.root)
        worst = store.extremes[root.player]
        lost = sum(edge.proven == worst and worst < root.middle for edge in root.edges)
        return root.legal - lost == 1


def search_to_play(tree: Tree, **budget: Any) -> Result:
    """Search for a move in a real game. A budget in simulations is used up, so a seed fixes the game."""
    is_timed = budget.get("simulations") is None
    return tree.search(**budget, stop=OnlyMove(tree) if is_timed else None)
