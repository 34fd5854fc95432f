"""The engine's calls into Python, as far as `kept.py` and `redrawn.py` share them."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from playout.contract import validation
from playout.contract.cursor import OVER, Rules, Walker
from playout.contract.errors import attach_route
from playout.contract.features import move_indices, read_features
from playout.contract.game import Game
from playout.contract.objective import Tally, estimates, gains, scores_at_end
from playout.contract.playouts import Playout
from playout.contract.solutions import Solution
from playout.contract.validation import Turn
from playout.native import structs
from playout.native.rng import Rng

# The engine calls Python as a C extension would, so an exception simply comes out of the kernel.
_CALL_OBJECT = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p).value or 0
# After each of this many first playouts, the root is checked for changes made through a shallow copy.
CLOSELY_WATCHED_PLAYOUTS = 16


class Calls(ABC):
    """The cursor's calls. They are apart from the walker, so that no reference cycle keeps a tree alive."""

    def __init__(self, rules: Rules, walker: Walker) -> None:
        cursor = self.cursor = walker.cursor
        self.traits, self.verify = rules.traits, rules.verify
        self.trail, self.moves, self.scores = cursor.trail, cursor.moves, cursor.scores
        self._rng_state = cursor.rng
        self.playout, self.features = Playout(rules.traits, Rng(0)), rules.features
        self.best: Solution | None = None

    @abstractmethod
    def describe(self) -> None: ...

    @abstractmethod
    def play_out(self) -> None: ...

    def keep(self) -> None:
        """Keep the position just described as a particle of the next belief."""
        raise NotImplementedError

    def report_end(self, state: Game, tally: Tally | None) -> bool:
        """Whether the line ends here. If so, the cursor is given its scores."""
        if state.is_over():
            turn, scores = Turn.CHOICE, scores_at_end(state, self.traits, tally)
        elif tally and tally.cuts_off(state):
            if self.features:
                self.cursor.turn, self.cursor.player = Turn.CUT_OFF, OVER
                self.report_features(state, tally)
                return True
            turn, scores = Turn.CUT_OFF, estimates(state, self.traits, tally)
        else:
            return False
        self.cursor.turn, self.cursor.player = turn, OVER
        structs.write(self.scores, scores)
        return True

    def report_weights(self, state: Game, tally: Tally | None, moves: Sequence[Any]) -> None:
        """Give the cursor a choice's priors, or with an evaluator its features and move indices."""
        cursor = self.cursor
        if self.features:
            if cursor.turn == Turn.CHOICE and (cursor.features or not self.traits.redrawn):
                structs.write(cursor.indices, move_indices(state, moves))
            self.report_features(state, tally)
        elif "prior" in self.traits.hooks and not cursor.skips_priors:
            structs.write(cursor.priors, validation.priors(state, moves))

    def report_features(self, state: Game, tally: Tally | None) -> None:
        cursor = self.cursor
        if not cursor.features:
            return
        row = read_features(state, self.features).tobytes()
        ctypes.memmove(cursor.features, row, len(row))
        cursor.valued_player = state.player
        if tally and cursor.has_gains:
            scores, cursor.value_weight = gains(state, self.traits, tally)
            structs.write(self.scores, scores)

    def is_best_so_far(self) -> bool:
        """Whether the cursor's scores, which end a line, are those of a better solution."""
        is_estimate = self.features and self.cursor.turn == Turn.CUT_OFF
        return self.traits.has_solutions and not is_estimate and self.scores[0] > self.cursor.best_score

    def note_solution(self, moves: list[Any]) -> None:
        self.best, self.cursor.best_score = Solution(moves, self.scores[0]), self.scores[0]

    def report_playout(self, state: Game, tally: Tally | None, *, keep: bool) -> None:
        cursor, playout = self.cursor, self.playout
        cursor.player, playout.rng.state = 0, self._rng_state.state
        structs.write(self.scores, playout.value(state, tally, cursor.length, keep=keep))
        self._rng_state.state = playout.rng.state

    def extend_trail(self, label: Callable[[Any], int]) -> None:
        """Append the latest playout to the trail if the selection rule learns from it, or else count it."""
        cursor, playout = self.cursor, self.playout
        if playout.movers:
            for ply, (move, mover) in enumerate(
                zip(playout.played, playout.movers, strict=True), cursor.length
            ):
                self.trail[ply], cursor.movers[ply] = label(move), mover
            cursor.length += len(playout.played)
        elif "rollout" not in self.traits.hooks:
            cursor.off_trail = len(playout.played)

    def sample(self, state: Any) -> Any:
        rng = self.playout.rng
        rng.state = self._rng_state.state
        move = state.sample_move(rng)
        self._rng_state.state = rng.state
        return move

    def blame(self, error: Exception, moves: Sequence[Any]) -> None:
        """Attach to a game's error the moves that led to it."""
        # A broken copy makes rules fail in strange ways, so it is the better explanation.
        self.verify()
        attach_route(error, moves)


class InterpretedWalker(Walker):
    def __init__(self, rules: Rules, seed: int, calls: Callable[[Any, Walker], Calls]) -> None:
        super().__init__(rules, seed)
        cursor = self.cursor
        self.calls = calls(rules, self)
        self._bound = self.calls.describe, self.calls.play_out, self.calls.keep
        cursor.describe = cursor.play_out = cursor.keep = _CALL_OBJECT
        cursor.describe_argument, cursor.play_out_argument, cursor.keep_argument = map(id, self._bound)

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        self.calls.playout.should_halt = test


def best_of(walker: Walker, than: float) -> Solution | None:
    best: Solution | None = calls_of(walker).best
    return best if best and best.score > than else None


def calls_of(walker: Walker) -> Any:
    assert isinstance(walker, InterpretedWalker)
    return walker.calls
