"""A tab of `playout view GAME`, with its three views."""

import dataclasses
import functools
import secrets
from collections.abc import Callable
from typing import Any

from playout.contract.game import Game
from playout.engine.driver.budget import StopSignal
from playout.export.position_data import Json
from playout.viewer.messages import BadMessageError
from playout.viewer.options import ViewerOptions
from playout.viewer.pane import Pane
from playout.viewer.play import Play
from playout.viewer.tab import Tab
from playout.viewer.watch import Watch, score_spread

# Exploration constants, as shares of the spread of the scores.
_USUAL_C, _GREEDY_C, _HIGHEST_C = 0.7, 0.05, 2.0


class GameTab(Tab):
    def __init__(self, given: ViewerOptions, play: Play | None = None) -> None:
        """`play` is the game that the tab had before it was reloaded."""
        super().__init__()
        seed = secrets.randbelow(10_000) if given.seed is None else given.seed
        self._given = dataclasses.replace(given, state=given.state.copy())
        self._play = play or Play(self._given, seed)
        if play:
            play.take_up()
        spread = score_spread(*self._position_to_watch())
        usual = float(f"{_USUAL_C * spread:.2g}") if given.c is None else given.c
        self._constants = {"watch": [usual], "compare": [float(f"{_GREEDY_C * spread:.2g}"), usual]}
        self._highest_c = max(float(f"{_HIGHEST_C * spread:.1g}"), usual)
        self._watch = self._new_watch("watch", seed)
        self._mode = "watch"
        self._loop, self._limit = False, 200

    def _position_to_watch(self) -> tuple[Game, dict[str, Any]]:
        """Watch and Compare study the position that the game has reached, or its last one with a move."""
        play, given = self._play, self._given
        is_given = not (
            given.is_start or play.history.has_begun or play.traits.hidden or given.state.is_over()
        )
        state = given.state if is_given else play.last_open_position()
        return state, given.objective | {"player": play.watcher}

    def _new_watch(self, mode: str, seed: int) -> Watch:
        state, objective = self._position_to_watch()
        return Watch(state, self._constants[mode], seed, objective)

    @property
    def _panes(self) -> list[Pane]:
        return [self._play.pane] if self._mode == "play" else self._watch.panes

    @property
    def has_work(self) -> bool:
        return self.running or (self._mode != "play" and self._watch.goal > 0)

    def close(self) -> Callable[[], Tab]:
        self._play.put_away()
        return functools.partial(GameTab, self._given, self._play)

    def work(self, seconds: float, stop: StopSignal) -> float:
        if self._mode == "play":
            self.running = self._play.work(seconds, stop)
            return 0.0
        if self._watch.goal:
            self._watch.regrow(seconds, stop)
            return 0.0
        wait = self._watch.work(*self._pace, self._loop_limit, seconds, stop)
        self._pause_if_long()
        return wait

    @property
    def _loop_limit(self) -> int | None:
        return self._limit if self._loop else None

    def describe(self) -> Json:
        playing = self._mode == "play"
        return self._frame(self._watch.state, self._mode) | {
            "regrowing": not playing and self._watch.goal > 0,
            "seed": str(self._watch.seed),
            "highestC": self._highest_c,
            "loop": self._loop,
            "limit": self._limit,
            "notice": self._notice or ("" if playing else self._watch.notice),
            "play": self._play.describe() if playing else None,
            "panes": [self._play.pane.describe(self._budget, with_phases=False)]
            if playing
            else self._watch.describe(self._budget, self._shows_phases, self._loop_limit),
        }

    def run(self) -> None:
        super().run()
        if self._mode == "play" and not self._play.engine_moves:
            self._play.think_again()

    def pause(self) -> None:
        super().pause()
        self._watch.stop_regrowing()

    def step_phase(self) -> None:
        self._paused_watch().step(whole=False)

    def step_simulation(self) -> None:
        self._paused_watch().step(whole=True)

    def _paused_watch(self) -> Watch:
        if self._mode == "play":
            raise BadMessageError("Stepping belongs to Watch and Compare.")
        self.pause()
        return self._watch

    def restart(self) -> None:
        if self._mode == "play":
            self._play.restart(self._play.history.seat)
            self._announce_game("A new game.")
        else:
            self._watch.restart(self._watch.seed)

    def _announce_game(self, news: str) -> None:
        self.run()
        self._notice = news + " Undo brings back the last one." * (self._play.history.replaced is not None)

    def reseed(self) -> None:
        self._watch.restart(self._watch.seed + 1)

    def set_mode(self, mode: str) -> None:
        if mode == self._mode:
            return
        if mode != "play":
            self._watch = self._new_watch(mode, self._watch.seed)
        self._mode, self._notice, self._run_began = mode, "", 0
        self.running = mode == "play"

    def set_c(self, pane: int, c: float) -> None:
        if self._mode == "play" or pane >= len(self._panes):
            raise BadMessageError("There is no such slider in this view.")
        self._watch.set_c(pane, c, regrow=self._mode == "compare" or not self.running)

    def set_loop(self, loop: bool, limit: int) -> None:
        self._loop, self._limit = loop, limit
        self._watch.notice = ""

    def set_seat(self, seat: int) -> None:
        if seat >= self._play.state.players:
            raise BadMessageError(f"This game has no seat {seat}.")
        if self._current_play().take_seat(seat):
            self._announce_game("A new deal, since you have seen another seat's secrets.")
        else:
            self.run()

    def set_seconds(self, seconds: float) -> None:
        self._current_play().seconds = seconds

    def play(self, turn: int, move: int) -> None:
        self._current_play().play(turn, move)
        self.run()

    def play_named(self, name: str) -> None:
        turn = self._current_play().turn
        self._play.play_named(name)
        if self._play.turn != turn:
            self.run()

    def play_typed(self, turn: int, text: str) -> None:
        self._current_play().play_typed(turn, text)
        self.run()

    def undo(self) -> None:
        self._current_play().undo()
        # With every seat its own, the engine would at once play the move again.
        self.running = self._play.history.has_one_seat or not self._play.engine_moves
        self._notice = ""

    def resign(self) -> None:
        self._current_play().resign()

    def review(self, ply: int) -> None:
        self._current_play().review(ply)
        self.run()

    def review_by(self, plies: int) -> None:
        self.review(self._play.history.shown + plies)

    def _current_play(self) -> Play:
        if self._mode != "play":
            raise BadMessageError("That belongs to Play.")
        return self._play
