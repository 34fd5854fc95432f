"""`Tree`: the public face of the engine."""

import contextlib
import dataclasses
import math
import os
import reprlib
import threading
from collections.abc import Iterator
from typing import Any, Self, Unpack

from playout.api.advancing import NOT_GIVEN, advance
from playout.api.options import Evaluator, OptionArguments, Options, read_target
from playout.api.planning import plan_for, require_solutions, seeds_from, threads_for
from playout.api.result import Result
from playout.api.starting import start_from
from playout.api.summary import summarise
from playout.api.views import Node
from playout.contract.arguments import require_count, require_number
from playout.contract.errors import GameOverError, TreeStateError
from playout.contract.game import CHANCE, Game
from playout.engine.driver.budget import Run, StopSignal
from playout.engine.driver.store import Store
from playout.engine.driver.trace import Trace, trace_simulation
from playout.engine.selection.registry import Selection


class Tree:
    """A search that can be continued, moved along with the game, and looked into."""

    def __init__(self, state: Game, **options: Unpack[OptionArguments]) -> None:
        chosen = Options.parse(options)
        rules, plan = plan_for(state, chosen)
        store = Store(rules, plan, seeds_from(chosen.seed, threads_for(rules, chosen.threads)))
        store.plant()
        if chosen.start is not None:
            start_from(store, chosen.start)
        self._adopt(store, chosen)

    def _adopt(self, store: Store, options: Options) -> None:
        self._in_use = threading.Lock()
        self._take(store, options)

    def _take(self, store: Store, options: Options) -> None:
        rules = store.rules
        # Whose search it is stays open only while hidden cards are being dealt.
        if options.player is None and not (rules.traits.hidden and rules.root.player == CHANCE):
            options = dataclasses.replace(options, player=rules.objective.seat)
        self._store, self._options = store, options
        self._run: Run | None = None

    @property
    def root(self) -> Node:
        return Node(self, None, 0, len(self._store.history))

    @property
    def state(self) -> Game:
        """A copy of the position at the root."""
        return self._store.rules.root.copy()

    def search(
        self,
        *,
        simulations: int | None = None,
        seconds: float | None = None,
        stop: StopSignal | None = None,
        target: float | None = None,
    ) -> Result:
        """Search on until a budget ends, `stop` is set, `target` is reached, or the root is proven."""
        target = self._options.target if target is None else target
        simulations, seconds, stop = checked_budget(simulations, seconds, stop, target)
        if target is not None:
            require_solutions(self._store.rules.traits, "target")
        with self._exclusively():
            if self._store.is_over:
                raise GameOverError("the game is already over, so there is nothing to search")
            if self._store.best and self._store.best.score >= read_target(target):
                simulations = 1  # the root has to have been looked at
            self._store.begin_search(simulations, read_target(target))
            count, spent = self._store.rules.interpreted()
            run = self._run = Run(self._store.plan, simulations, seconds, stop)
            try:
                run.go_on(self._store.threads)
                while run.needs_room:
                    run.release()
                    self._store = self._store.make_room()
                    run.go_on(self._store.threads)
            finally:
                self._store.rules.verify()
            self._store.collect_best()
            result = summarise(self._store, self._options.final, run.simulations, run.seconds)
            later_count, later_spent = self._store.rules.interpreted()
            if not (needed := min(later_count - count, result.simulations)):
                return result
            self._store.rules.warn_if_slowed(needed / result.simulations, later_spent - spent, result.seconds)
            return dataclasses.replace(result, interpreted=needed)

    def advance(self, move: Any, *, state: Game | None = None, observation: Any = NOT_GIVEN) -> None:
        """Play a move or a chance outcome at the root. Its subtree is kept, and the rest is freed.

        In a stochastic game, pass the `state` that the move has really led to; otherwise the tree draws one.
        With `observation_for`, pass the `observation` that the searcher has really made: the search then
        goes on from all the positions that would explain it.
        """
        with self._exclusively():
            if self._store.is_over:
                raise GameOverError(f"the game is already over, so {reprlib.repr(move)} cannot be played")
            self._store.collect_best()
            self._take(advance(self._store, self._options, move, state, observation), self._options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree with its options and random state. If that fails, an older file stays whole."""
        from playout.api.saving.files import save

        with self._exclusively():
            self._store.collect_best()
            save(self._store, self._options, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], state: Game, *, evaluator: Evaluator | None = None) -> Self:
        """A saved tree. `state` is the position that was at its root, and `evaluator` the one that it had."""
        from playout.api.saving.files import load

        tree = cls.__new__(cls)
        tree._adopt(*load(path, state, evaluator))
        return tree

    def to_html(self, path: str | os.PathLike[str], *, nodes: int = 1000) -> None:
        """Write the viewer's page with the most visited `nodes`, as one file that needs no server."""
        from playout.inspection.html_export import write_page

        write_page(self._store, path, require_count("nodes", nodes))

    def to_dot(self, *, nodes: int = 60) -> str:
        """The most visited `nodes`, in Graphviz's language."""
        from playout.inspection.text_export import as_dot

        return as_dot(self._store, require_count("nodes", nodes))

    def to_text(self, *, nodes: int = 30) -> str:
        """The most visited `nodes`, as an indented tree."""
        from playout.inspection.text_export import as_text

        return as_text(self._store, require_count("nodes", nodes))

    def view(self, *, port: int | None = None, browser: bool = True) -> None:
        """Open the viewer's live page on this tree, and wait for Ctrl-C.

        The tree changes only if it is searched on from the page. `port` is on 127.0.0.1: by default 8765,
        or a free one. Without `browser`, the address is only printed.
        """
        from playout.inspection.live.own_tree import view

        view(
            self, None if port is None else require_count("port", port, least=0, most=65535), browser=browser
        )

    def _repr_html_(self) -> str:
        from playout.inspection.html_export import notebook_frame

        return notebook_frame(self._store)

    def _trace(self) -> Trace:
        """Run one simulation, and say what happened in each of its phases."""
        with self._exclusively():
            if self._store.is_over:
                raise GameOverError("the game is already over, so there is nothing to search")
            if self._store.search.root.proven:
                raise GameOverError("the root is proven, so there is nothing left to simulate")
            return trace_simulation(self._store)

    def _retune(self, selection: Selection) -> None:
        """Change the selection rule between two searches."""
        with self._exclusively():
            self._options = dataclasses.replace(self._options, selection=selection)
            self._store.retune(selection)

    def _summary(self) -> Result | None:
        """What the tree recommends as it stands, if it has been searched."""
        with self._exclusively():
            store = self._store
            store.collect_best()
            return summarise(store, self._options.final, 0, 0.0) if store.read(store.root).edges else None

    def _progress(self) -> Result | None:
        """The result so far of the search that another thread is running."""
        run, store = self._run, self._store
        if run is None or not store.read(store.root).edges:
            return None
        return summarise(store, self._options.final, run.simulations, run.seconds, finished=False)

    @contextlib.contextmanager
    def _exclusively(self) -> Iterator[None]:
        if self._in_use.locked():
            raise TreeStateError("the tree is being searched; it can be read now, but not changed")
        with self._in_use:
            if self._run:
                self._run.wait()
            yield


def checked_budget(
    simulations: int | None, seconds: float | None, stop: StopSignal | None, target: float | None = None
) -> tuple[int | None, float | None, StopSignal | None]:
    if read_target(target) == math.inf and simulations is None and seconds is None and stop is None:
        raise ValueError("a search needs a budget: give simulations=, seconds= or stop=")
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise TypeError(f"stop must be an event such as threading.Event(), not {stop!r}")
    return (
        None if simulations is None else require_count("simulations", simulations),
        None if seconds is None else require_number("seconds", seconds),
        stop,
    )
