"""`Tree`: the public face of the engine."""

import os
from typing import TYPE_CHECKING, Any, Self, Unpack

from playout.api.advancing import NOT_GIVEN
from playout.api.answers import Answer
from playout.api.budgets import checked_budget
from playout.api.node import Node
from playout.api.options import Evaluator, OptionArguments, Options
from playout.api.progress import Progress, showing
from playout.api.result import Result
from playout.api.session import Session
from playout.contract.arguments import require_count
from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal

if TYPE_CHECKING:
    from playout.export.position_data import Json
    from playout.export.reader import TreeReader
    from playout.learning.model import Model


class Tree:
    """A search that you can continue, advance as the game goes on, inspect and save.

    Args:
        state: The position at the root. It is not changed.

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

    def __init__(self, state: Game, **options: Unpack[OptionArguments]) -> None:
        self._session = Session.start(state, Options.parse(options))
        self._session.follow(state)

    @property
    def root(self) -> Node:
        """The root node, from which `children` lead to all others."""
        return Node(self._session, None, 0, len(self._session.store.history))

    @property
    def state(self) -> Game:
        """A copy of the position at the root."""
        rules = self._session.store.rules
        self._session.caller.copies.append(state := rules.real(rules.root).copy())
        return state

    def search(
        self,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        stop: StopSignal | None = None,
        target: float | None = None,
        deadline: float | None = None,
        calls: int | None = None,
        progress: Progress = None,
    ) -> Result:
        """Grow the tree until the first budget runs out or the root is proven. Budgets count per call.

        Args:
            simulations: How many simulations to run.
            seconds: How long to search, not counting compilation.
            stop: An event, such as `threading.Event()`, that another thread sets to end the search.
            deadline: When to stop, by `time.monotonic()`. It includes compilation.
            calls: How many calls a costly game may make.
            progress: `True` shows a bar. A function is called with the `Result` so far.
            target: With one player and no chance, a score at which the search may stop.
        """
        target = self._session.options.target if target is None else target
        budget = checked_budget(simulations, seconds, stop, target, deadline, calls)
        with showing(progress, budget, can_await=False) as show:
            return self._session.search(budget, target, show)

    async def search_async(
        self,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        stop: StopSignal | None = None,
        target: float | None = None,
        deadline: float | None = None,
        calls: int | None = None,
        progress: Progress = None,
    ) -> Result:
        """Search without blocking the event loop. Cancelling the task stops the search and keeps the tree.

        `simulations`, `seconds`, `stop`, `target`, `deadline`, `calls` and `progress` are those of `search`.
        """
        from playout.api.awaiting import AwaitedSearch

        target = self._session.options.target if target is None else target
        budget = checked_budget(simulations, seconds, stop, target, deadline, calls)
        return await AwaitedSearch(lambda: self._session, budget, target, is_dropped=False).result(progress)

    def top(self, k: int = 1) -> list[Answer]:
        """The `k` best positions found, best first: finished ones by `score`, and others by `evaluate`.

        With one player and no chance, that includes the distinct solutions of playouts and of the optimiser.
        """
        return self._session.top(require_count("k", k))

    def advance(self, move: Any, *, state: Game | None = None, observation: Any = NOT_GIVEN) -> None:
        """Play `move`, or an outcome of chance, at the root. Its subtree is kept and the rest is freed.

        In a stochastic game, pass the `state` that the move really led to. Otherwise the tree draws one. If
        the game has `observation_for`, pass the `observation` that the searching player really made. The
        search then continues from all the positions that would explain it.
        """
        self._session.advance(move, state, observation)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree, its options and its random state to `path`. A failed save keeps the old file."""
        from playout.api.saving.files import save

        with self._session.held() as store:
            save(store, self._session.options, path)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        state: Game,
        *,
        evaluator: "Evaluator | Model | None" = None,
        ignore_edits: bool = False,
    ) -> Self:
        """Read a saved tree from `path`.

        The file does not hold the game, so pass the `state` that was at the root, and the `evaluator` if the
        tree had one. A file from before an edit of either is refused, unless the edit can be shown to change
        nothing, or you vouch for that with `ignore_edits`.
        """
        from playout.api.saving.files import load

        tree = cls.__new__(cls)
        tree._session = Session(*load(path, state, evaluator, ignore_edits))
        tree._session.follow(state)
        return tree

    def to_html(self, path: str | os.PathLike[str], *, nodes: int = 1000) -> None:
        """Write the most visited `nodes` to `path`, as a page of the viewer that needs no server."""
        from playout.export.html_export import tree_page, write_page

        write_page(tree_page(*self._described(), require_count("nodes", nodes)), path)

    def to_dot(self, *, nodes: int = 60) -> str:
        """The most visited `nodes`, in Graphviz's language."""
        from playout.export.text_export import as_dot

        return as_dot(self._described()[0], require_count("nodes", nodes))

    def to_text(self, *, nodes: int = 30) -> str:
        """The most visited `nodes`, as an indented tree."""
        from playout.export.text_export import as_text

        return as_text(self._described()[0], require_count("nodes", nodes))

    def view(self, *, port: int | None = None, browser: bool = True) -> None:
        """Open the viewer's live page on this tree, and wait for Ctrl-C.

        The tree changes only if it is searched on from the page. `port` is on 127.0.0.1: by default 8765,
        or a free one. Without `browser`, the address is only printed.
        """
        from playout.viewer.own_tree import view

        port = None if port is None else require_count("port", port, least=0, most=65535)
        view(self, port, browser=browser)

    def _described(self) -> "tuple[TreeReader, Json]":
        from playout.api.recommendation import described_reader

        return described_reader(self._session)

    def _repr_html_(self) -> str:
        from playout.export.html_export import notebook_frame, tree_page

        return notebook_frame(tree_page(*self._described(), nodes=300), "Search tree", height=600)


def session_of(tree: Tree) -> Session:
    """For Playout's own parts, which need more of a tree than its users do."""
    return tree._session
