"""What one tab sees and controls. Each method that `messages.py` lists is a command from the page."""

import abc
import contextlib
import math
from collections.abc import Callable

from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.export import position_data
from playout.export.places import Place
from playout.export.position_data import Json
from playout.viewer.pane import Pane

# The speeds below full speed: the seconds between two steps, and the simulations in each (0 for one phase).
_PACES = ((1.0, 0), (0.33, 0), (0.5, 1), (0.1, 1), (0.04, 2), (0.05, 25), (0.05, 500))
_PHASES_SHOWN_UP_TO = 2  # the highest speed at which the phases are explained
# A forgotten tab must not fill the memory, so a run pauses after this many simulations.
_LONGEST_COMPILED_RUN, _LONGEST_PLAIN_RUN = 10_000_000, 200_000


class Tab(abc.ABC):
    """The commands that every view has."""

    def __init__(self) -> None:
        self.running = False
        self._speed, self._budget = 3, 400
        self._notice = ""
        self._run_began = 0  # the simulations that there were then

    @property
    @abc.abstractmethod
    def _panes(self) -> list[Pane]: ...

    @abc.abstractmethod
    def work(self, seconds: float, stop: StopSignal) -> float:
        """Search for at most `seconds`. Returns how long to wait before the next call."""

    @abc.abstractmethod
    def describe(self) -> Json:
        """A frame for the page."""

    @abc.abstractmethod
    def close(self) -> "Callable[[], Tab]":
        """The tab has gone. Returns what opens it again, in case it was only reloaded."""

    def turn(self) -> contextlib.AbstractContextManager[None]:
        """Held during every other call. A tab that shares its tree with others makes it a lock."""
        return contextlib.nullcontext()

    @property
    def has_work(self) -> bool:
        return self.running

    def recover(self) -> None:
        """After an error in the game, stop, and look away from the position that may have caused it."""
        self.pause()
        for pane in self._panes:
            pane.finish_simulation()
            pane.top = pane.inspected = pane.reader.root

    @property
    def _pace(self) -> tuple[float, float]:
        return _PACES[self._speed] if self._speed < len(_PACES) else (0.0, math.inf)

    @property
    def _shows_phases(self) -> bool:
        return not self.running or self._speed <= _PHASES_SHOWN_UP_TO

    def _pause_if_long(self) -> None:
        pane = self._panes[0]
        longest = _LONGEST_PLAIN_RUN if pane.reader.rules.in_interpreter else _LONGEST_COMPILED_RUN
        if self.running and pane.simulations - self._run_began >= longest:
            self.running, self._notice = False, "Paused to spare memory. Run goes on from here."

    def _frame(self, state: Game, mode: str) -> Json:
        return {
            "type": "frame",
            "game": position_data.game_facts(state),
            "mode": mode,
            "running": self.has_work,
            "speed": self._speed,
            "notice": self._notice,
        }

    def run(self) -> None:
        self.running, self._notice, self._run_began = True, "", self._panes[0].simulations

    def pause(self) -> None:
        self.running = False

    def set_speed(self, speed: int) -> None:
        self._speed = speed

    def set_budget(self, nodes: int) -> None:
        self._budget = nodes

    def open(self, pane: int, node: int) -> None:
        """Draw the subtree below a node, or with 0 the whole tree."""
        if pane < len(self._panes) and (place := self._find(pane, node or self._panes[pane].reader.root.id)):
            self._panes[pane].top = self._panes[pane].inspected = place

    def inspect(self, pane: int, node: int) -> None:
        if pane < len(self._panes):
            self._panes[pane].inspected = self._find(pane, node) or self._panes[pane].top

    def _find(self, pane: int, node: int) -> Place | None:
        """None is no error: the page may still be showing a tree that has just been replaced."""
        return self._panes[pane].reader.places.get(node) if pane < len(self._panes) else None
