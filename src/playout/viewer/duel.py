"""A game against the engine. It analyses on the person's turns too, which gives the heat map."""

import math
import time
from typing import Any

from playout._game import Game
from playout.engine.budget import StopSignal
from playout.viewer import report
from playout.viewer.lane import Lane, playing_tree
from playout.viewer.messages import BadMessageError

EVERY_SEAT = -1  # and -2, which is no player, leaves every seat to the engine
_RIVALS_SHOWN = 5


class Duel:
    def __init__(self, state: Game, c: float | None, seed: int, seconds: float) -> None:
        self.seat = int(state.player)
        self.seconds = seconds
        self.positions = [state]
        self.turn = 0  # changes with the position, so that a late click is not taken for the next move
        self._c, self._seed = c, seed
        self._log: list[report.Json] = []
        self._thought = 0.0
        self.lane = Lane(playing_tree(state, c, seed))

    @property
    def state(self) -> Game:
        return self.positions[-1]

    @property
    def engine_moves(self) -> bool:
        return not self.state.is_over() and not self._is_yours(self.state)

    def _is_yours(self, state: Game) -> bool:
        return self.seat in (EVERY_SEAT, state.player)

    def think_again(self) -> None:
        self._thought = 0.0

    def work(self, seconds: float, stop: StopSignal) -> bool:
        """Think for a while, and move if it is time to. Returns whether there is more to do."""
        if self.state.is_over():
            return False
        started = time.perf_counter()
        self.lane.grow(math.inf, min(seconds, self.seconds - self._thought), stop)
        self._thought += time.perf_counter() - started
        if self._thought < self.seconds and not self.lane.is_solved:
            return True
        if not self.engine_moves or self.lane.result is None:
            return False
        result = self.lane.result
        best = result.moves[0]
        verdict = {
            "share": best.visits / sum(stats.visits for stats in result.moves),
            "mean": best.mean,
            "proven": best.proven,
        }
        explorer = self.lane.explorer
        rivals = report.detail(explorer, explorer.root, most_rows=_RIVALS_SHOWN)["children"]
        self._advance(best.move, verdict | {"rivals": rivals})
        return not self.state.is_over()

    def play(self, turn: int, index: int) -> None:
        """Play the person's move, given by its place among the legal ones."""
        if self.state.is_over():
            raise BadMessageError("The game is over.")
        if turn != self.turn or self.engine_moves:
            raise BadMessageError("It is not your turn.")
        moves = self.lane.explorer.rules.root_moves()
        if index >= len(moves):
            raise BadMessageError(f"There are only {len(moves)} legal moves.")
        self._advance(moves[index][1], None)

    def _advance(self, move: Any, verdict: report.Json | None) -> None:
        entry = {
            "name": report.move_name(self.state, move),
            "player": int(self.state.player),
            "verdict": verdict,
        }
        tree = self.lane.tree
        tree.advance(move)
        self._log.append(entry)
        self.positions.append(tree.state)
        self._begin(Lane(tree))

    def undo(self) -> None:
        """Go back to the person's previous turn."""
        yours = [ply for ply, state in enumerate(self.positions[:-1]) if self._is_yours(state)]
        self.return_to(yours[-1] if yours else max(len(self.positions) - 2, 0))

    def return_to(self, ply: int) -> None:
        del self.positions[ply + 1 :], self._log[ply:]
        self._begin(Lane(playing_tree(self.state, self._c, self._seed + self.turn + 1)))

    def _begin(self, lane: Lane) -> None:
        self.lane, self._thought = lane, 0.0
        self.turn += 1

    def describe(self) -> report.Json:
        explorer = self.lane.explorer
        return {
            "seat": self.seat,
            "seconds": self.seconds,
            "turn": self.turn,
            "engineMoves": self.engine_moves,
            "log": self._log,
            "root": report.detail(explorer, explorer.root),
        }
