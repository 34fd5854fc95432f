"""Keeps threads apart where sharing a tree would slow them down.

A redrawn game has no bursts, so all threads write to the top of the tree in every simulation. If simulations
are quick, they then wait for each other longer than they work. So they are divided into crews. The first
grows the main tree, and each other one a tree of its own, whose root is added to the main root afterwards.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from playout.contract.validation import Turn
from playout.engine.driver.threads import Thread, call
from playout.engine.search.new_nodes import new_sequel_node
from playout.engine.tree.nodes import TreeNode
from playout.engine.tree.pooling import pool_roots
from playout.engine.tree.state import Search
from playout.engine.tuning import LEAST_TREE_APART, SECONDS_FOR_EACH_SHARER


class _TreeApart(NamedTuple):
    """The addresses of a crew's nodes."""

    root: int
    others_root: int  # see `other_seats.py`
    pooled: int  # a node that holds what has been added to the main root so far


class Crews:
    """The trees that a store's threads have grown apart. Their nodes lie in those threads' memory."""

    def __init__(self, search: Search, threads: Sequence[Thread]) -> None:
        self._main, self._threads = search, threads
        self._trees: list[_TreeApart] = []

    @property
    def may_part(self) -> bool:
        """Priors and sampled moves are drawn for one root, and the interpreter is never that quick."""
        variant, rules = self._threads[0].variant, self._threads[0].rules
        is_tied = variant.is_evaluated or variant.rule.needs_priors or self._main.root.turn == Turn.SAMPLED
        return len(self._threads) > 1 and variant.is_redrawn and not (is_tied or rules.in_interpreter)

    @contextlib.contextmanager
    def formed(
        self, seconds_each: float, simulations: int, wait: Callable[[], None]
    ) -> Iterator[list[Thread]]:
        """The threads that are worth starting, for so many simulations that take so long each.

        Small trees play worse than one large one, so a small budget leaves some threads idle instead.
        `wait` returns once the threads have stopped, which after Ctrl-C they may not have.
        """
        size = max(int(seconds_each / SECONDS_FOR_EACH_SHARER), 1)
        crews = [self._threads[first : first + size] for first in range(0, len(self._threads), size)]
        del crews[max(simulations // LEAST_TREE_APART, 1) :]
        main, searches = self._main, []
        try:
            for place, crew in enumerate(crews[1:]):
                searches.append(self._set_apart(crew, place))
            main.threaded = size > 1
            yield [thread for crew in crews for thread in crew]
        finally:
            if searches:
                wait()
            main.threaded = True
            for thread in self._threads:
                thread.worker.search = main
            for root, _, pooled in self._trees[: len(searches)]:
                if not call(pool_roots, self._threads[0].address, root, pooled, hold_gil=True):
                    self._threads[0].fail()

    def _set_apart(self, crew: Sequence[Thread], place: int) -> Search:
        search, leader = Search.from_buffer_copy(self._main), crew[0]
        search.threaded = len(crew) > 1
        for thread in crew:
            thread.worker.search = search
        if place == len(self._trees):
            others = search.others_root and (call(new_sequel_node, leader.address, 0) or leader.fail())
            self._trees.append(_TreeApart(leader.run_part("new_root"), others, leader.run_part("new_root")))
        root, search.others_root, _ = self._trees[place]
        search.root = TreeNode.from_address(root)
        return search
