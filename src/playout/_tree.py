"""`Tree` and `search`: the public face of the engine."""

import contextlib
import dataclasses
import hashlib
import os
import reprlib
import threading
from collections.abc import Iterator
from typing import Any, Unpack

from playout._contract import traits_of
from playout._cursor import Rules
from playout._errors import GameOverError, TreeStateError, attach_route
from playout._game import Game, illegal_move, is_compiled
from playout._options import UCT, OptionArguments, Options, require_count, require_number
from playout._plain import PlainRules
from playout._result import Result, summarise
from playout._values import same
from playout._views import Node
from playout.engine.budget import Run, StopSignal
from playout.engine.store import Store, Tuning
from playout.engine.trace import Trace, trace_simulation

# The default c, as a share of the range of the scores.
_EXPLORATION = 0.7


class Tree:
    """A search that can be continued, moved along with the game, and looked into."""

    def __init__(self, state: Game, **options: Unpack[OptionArguments]) -> None:
        self._options = Options.parse(options)
        rules = rules_for(state)
        threads = int(self._options.threads)
        if not rules.in_interpreter:
            # Compiled code never blocks, so threads beyond the cores could only get in each other's way.
            threads = min(threads, _cores())
        self._store = Store(rules, _tuning(self._options, state), seeds_from(self._options.seed, threads))
        self._store.plant()
        self._in_use = threading.Lock()
        self._run: Run | None = None

    @property
    def root(self) -> Node:
        return Node(self, None, 0, len(self._store.history))

    @property
    def state(self) -> Game:
        """A copy of the position at the root."""
        return self._store.rules.root.copy()

    def search(
        self, *, simulations: int | None = None, seconds: float | None = None, stop: StopSignal | None = None
    ) -> Result:
        """Search on until the first budget ends or `stop` is set, and at least for one simulation."""
        budget = _checked_budget(simulations, seconds, stop)
        with self._exclusively():
            store = self._store
            if store.is_over:
                raise GameOverError("the game is already over, so there is nothing to search")
            run = self._run = Run(store.threads, *budget)
            try:
                run.complete()
            finally:
                store.rules.verify()
            return summarise(store, self._options.final, run.simulations, run.seconds)

    def advance(self, move: Any) -> None:
        """Play a move at the root. Its subtree is kept, and the rest is freed."""
        with self._exclusively():
            store = self._store
            if store.is_over:
                raise GameOverError(f"the game is already over, so {reprlib.repr(move)} cannot be played")
            legal = store.rules.root_moves()
            found = [code for code, other in legal if other is move]
            found = found or [code for code, other in legal if same(other, move)]
            if not found:
                raise illegal_move(reprlib.repr(move), [reprlib.repr(other) for _, other in legal])
            edge = next((edge for edge in store.read(store.root).edges if edge.move == found[0]), None)
            self._store = store.after(found[0], edge)
            self._run = None

    def to_html(self, path: str | os.PathLike[str], *, nodes: int = 1000) -> None:
        """Write the viewer's page with the most visited `nodes`, as one file that needs no server."""
        from playout.viewer.page_export import write_page

        write_page(self, path, require_count("nodes", nodes))

    def to_dot(self, *, nodes: int = 60) -> str:
        """The most visited `nodes`, in Graphviz's language."""
        from playout.viewer.text_export import as_dot

        return as_dot(self, require_count("nodes", nodes))

    def to_text(self, *, nodes: int = 30) -> str:
        """The most visited `nodes`, as an indented tree."""
        from playout.viewer.text_export import as_text

        return as_text(self, require_count("nodes", nodes))

    def _repr_html_(self) -> str:
        from playout.viewer.page_export import notebook_frame

        return notebook_frame(self)

    def _trace(self) -> Trace:
        """Run one simulation, and say what happened in each of its phases."""
        with self._exclusively():
            if self._store.is_over:
                raise GameOverError("the game is already over, so there is nothing to search")
            return trace_simulation(self._store)

    def _retune(self, selection: UCT) -> None:
        """Change the selection rule between two searches."""
        with self._exclusively():
            self._options = dataclasses.replace(self._options, selection=selection)
            self._store.retune(_tuning(self._options, self._store.rules.root))

    def _progress(self) -> Result | None:
        """The result so far of the search that another thread is running."""
        run, store = self._run, self._store
        if run is None or not store.read(store.root).edges:
            return None
        return summarise(store, self._options.final, run.simulations, run.seconds)

    @contextlib.contextmanager
    def _exclusively(self) -> Iterator[None]:
        if self._in_use.locked():
            raise TreeStateError("the tree is being searched; it can be read now, but not changed")
        with self._in_use:
            if self._run:
                self._run.wait()
            yield


def search(
    state: Game,
    *,
    simulations: int | None = None,
    seconds: float | None = None,
    stop: StopSignal | None = None,
    **options: Unpack[OptionArguments],
) -> Result:
    """Search a position once, until the first budget ends or `stop` is set. `state` is not changed."""
    _checked_budget(simulations, seconds, stop)
    return Tree(state, **options).search(simulations=simulations, seconds=seconds, stop=stop)


def rules_for(state: Game) -> Rules:
    traits = traits_of(state)
    try:
        over = state.is_over()
    except Exception as error:
        attach_route(error, [])
        raise
    if over:
        raise GameOverError("the game is already over, so there is nothing to search")
    if not is_compiled(state):
        return PlainRules(state, traits)
    from playout.compiler.rules import CompiledRules

    return CompiledRules(state, traits)


def seeds_from(seed: int | None, count: int) -> list[int]:
    """Unrelated generator states, even for seeds that are neighbours."""
    noise = os.urandom(8 * count) if seed is None else hashlib.shake_128(b"%x" % int(seed)).digest(8 * count)
    return memoryview(noise).cast("q").tolist()


def _checked_budget(
    simulations: int | None, seconds: float | None, stop: StopSignal | None
) -> tuple[int | None, float | None, StopSignal | None]:
    if simulations is None and seconds is None and stop is None:
        raise ValueError("a search needs a budget: give simulations=, seconds= or stop=")
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise TypeError(f"stop must be an event such as threading.Event(), not {stop!r}")
    return (
        None if simulations is None else require_count("simulations", simulations),
        None if seconds is None else require_number("seconds", seconds),
        stop,
    )


def _tuning(options: Options, state: Game) -> Tuning:
    selection = options.selection or UCT()
    return Tuning(_EXPLORATION, True) if selection.c is None else Tuning(selection.c, False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
