"""What one tab sees and controls. Each method that `messages.py` lists is a command from the page."""

import secrets
from dataclasses import dataclass
from typing import Any

from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.viewer import report
from playout.viewer.duel import Duel
from playout.viewer.lane import Lane
from playout.viewer.lesson import Lesson, score_spread
from playout.viewer.messages import BadMessageError
from playout.viewer.places import Place

# Exploration constants, as shares of the spread of the scores.
_USUAL_C, _GREEDY_C, _HIGHEST_C = 0.7, 0.05, 2.0
# A forgotten tab must not fill the memory, so a run pauses after this many simulations.
_LONGEST_COMPILED_RUN, _LONGEST_PLAIN_RUN = 10_000_000, 200_000


@dataclass(frozen=True)
class Setup:
    """What the command line asked for. Every tab starts from it."""

    state: Game
    c: float | None = None
    seed: int | None = None
    seconds: float = 1.0
    discount: float | None = None
    horizon: int | None = None
    player: int | None = None
    is_start: bool = True  # no moves have set the position up, so what chance does first is the deal


class Session:
    def __init__(self, setup: Setup) -> None:
        state = setup.state.copy()
        seed = secrets.randbelow(10_000) if setup.seed is None else setup.seed
        self._setup, self._objective = setup, {"discount": setup.discount or 1.0, "horizon": setup.horizon}
        self._duel = Duel(state, setup.c, seed, setup.seconds, self._objective, setup.player)
        spread = score_spread(*self._subject())
        usual = float(f"{_USUAL_C * spread:.2g}") if setup.c is None else setup.c
        self._constants = {"watch": [usual], "compare": [float(f"{_GREEDY_C * spread:.2g}"), usual]}
        self._highest_c = max(float(f"{_HIGHEST_C * spread:.1g}"), usual)
        self._lesson = self._new_lesson("watch", seed)
        self._mode, self._speed, self._budget = "watch", 3, 400
        self._loop, self._limit = False, 200
        self._run_began = 0
        self._notice = ""
        self.running = False

    def _subject(self) -> tuple[Game, dict[str, Any]]:
        """Watch and Compare study the position that the game has reached, or its last one with a move."""
        duel, setup = self._duel, self._setup
        is_given = not (setup.is_start or duel.has_begun or duel.traits.hidden)
        return setup.state if is_given else duel.last_open_position(), self._objective | {
            "player": duel.watcher
        }

    def _new_lesson(self, mode: str, seed: int) -> Lesson:
        state, objective = self._subject()
        return Lesson(state, self._constants[mode], seed, objective)

    @property
    def _lanes(self) -> list[Lane]:
        return [self._duel.lane] if self._mode == "play" else self._lesson.lanes

    def work(self, seconds: float, stop: StopSignal) -> float:
        """Search for at most `seconds`. Returns how long to wait before the next call."""
        if self._mode == "play":
            self.running = self._duel.work(seconds, stop)
            return 0.0
        wait = self._lesson.work(self._speed, self._limit if self._loop else None, seconds, stop)
        lane = self._lanes[0]
        longest = _LONGEST_PLAIN_RUN if lane.explorer.rules.in_interpreter else _LONGEST_COMPILED_RUN
        if lane.simulations - self._run_began >= longest:
            self.running, self._notice = False, "Paused to spare memory. Run goes on from here."
        return wait

    def recover(self) -> None:
        """After an error in the game, stop, and look away from the position that may have caused it."""
        self.running = False
        for lane in self._lanes:
            lane.finish_simulation()
            lane.top = lane.inspected = lane.explorer.root

    def describe(self) -> report.Json:
        playing = self._mode == "play"
        return {
            "type": "frame",
            "game": report.game_facts(self._lesson.state),
            "mode": self._mode,
            "running": self.running,
            "speed": self._speed,
            "seed": str(self._lesson.seed),
            "highestC": self._highest_c,
            "loop": self._loop,
            "limit": self._limit,
            "notice": self._notice,
            "duel": self._duel.describe() if playing else None,
            "lanes": [self._duel.lane.describe(self._budget, with_phases=False) | {"c": None}]
            if playing
            else self._lesson.describe(self._budget, self._speed if self.running else None),
        }

    def run(self) -> None:
        self.running, self._notice, self._run_began = True, "", self._lanes[0].simulations
        if self._mode == "play" and not self._duel.engine_moves:
            self._duel.think_again()

    def pause(self) -> None:
        self.running = False

    def step_phase(self) -> None:
        self._paused_lesson().step(whole=False)

    def step_simulation(self) -> None:
        self._paused_lesson().step(whole=True)

    def _paused_lesson(self) -> Lesson:
        if self._mode == "play":
            raise BadMessageError("Stepping belongs to Watch and Compare.")
        self.running = False
        return self._lesson

    def restart(self) -> None:
        if self._mode == "play":
            self._duel.restart(shuffles=self._setup.is_start)
            self.run()
        else:
            self._lesson.restart(self._lesson.seed)

    def reseed(self) -> None:
        self._lesson.restart(self._lesson.seed + 1)

    def set_mode(self, mode: str) -> None:
        if mode == self._mode:
            return
        if mode != "play":
            self._lesson = self._new_lesson(mode, self._lesson.seed)
        self._mode, self._notice, self._run_began = mode, "", 0
        self.running = mode == "play"

    def set_speed(self, speed: int) -> None:
        self._speed = speed

    def set_c(self, lane: int, c: float) -> None:
        if self._mode == "play" or lane >= len(self._lanes):
            raise BadMessageError("There is no such slider in this view.")
        self._lesson.set_c(lane, c, regrow=self._mode == "compare" or not self.running)

    def set_loop(self, loop: bool, limit: int) -> None:
        self._loop, self._limit = loop, limit

    def set_budget(self, nodes: int) -> None:
        self._budget = nodes

    def open(self, lane: int, node: int) -> None:
        """Draw the subtree below a node, or with 0 the whole tree."""
        if lane < len(self._lanes) and (
            place := self._find(lane, node or self._lanes[lane].explorer.root.id)
        ):
            self._lanes[lane].top = self._lanes[lane].inspected = place

    def inspect(self, lane: int, node: int) -> None:
        if lane < len(self._lanes):
            self._lanes[lane].inspected = self._find(lane, node) or self._lanes[lane].top

    def _find(self, lane: int, node: int) -> Place | None:
        """None is no error: the page may still be showing a tree that has just been replaced."""
        return self._lanes[lane].explorer.places.get(node) if lane < len(self._lanes) else None

    def set_seat(self, seat: int) -> None:
        if seat >= self._duel.state.players:
            raise BadMessageError(f"This game has no player {seat + 1}.")
        self._current_duel().take_seat(seat)
        self.run()

    def set_seconds(self, seconds: float) -> None:
        self._current_duel().seconds = seconds

    def play(self, turn: int, move: int) -> None:
        self._current_duel().play(turn, move)
        self.run()

    def play_typed(self, turn: int, text: str) -> None:
        self._current_duel().play_typed(turn, text)
        self.run()

    def undo(self) -> None:
        self._current_duel().undo()
        self.running = not self._duel.engine_moves

    def _current_duel(self) -> Duel:
        if self._mode != "play":
            raise BadMessageError("That belongs to Play.")
        return self._duel
