"""Runs a game in the interpreter. `kept.py` and `redrawn.py` are the two ways to reach a trail's end."""

import ctypes
import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, NoReturn

from playout.contract import validation
from playout.contract.cursor import OVER, Call, Fault, Halted, Rules, Walker
from playout.contract.errors import GameError, attach_route
from playout.contract.features import Features, move_indices, read_features
from playout.contract.game import Game
from playout.contract.lines import score_along
from playout.contract.objective import Objective, Tally, estimates, gains, scores_at_end
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import same
from playout.contract.objects.reach import reach_in
from playout.contract.playouts import Playout, require_legal_line
from playout.contract.positions import Positions, Tracer
from playout.contract.roots import require_faithful_root
from playout.contract.solutions import Found, Sighting, Solution, moves_of_root
from playout.contract.traits import Traits
from playout.contract.turns import is_value
from playout.contract.validation import Turn
from playout.cursors.plain.shelf import Shelf
from playout.native import structs
from playout.native.rng import Rng

# The engine calls Python as a C extension would, so an exception simply comes out of the kernel.
CALL_OBJECT = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p).value or 0
# What copies share is checked after each of this many first playouts, and then ever more seldom.
_CLOSELY_WATCHED_PLAYOUTS = 16


class _Start(NamedTuple):
    """How a playout began."""

    state: Game
    tally: Tally | None
    seed: int
    depth: int


class InterpretedRules(Rules):
    in_interpreter = True

    def __init__(self, state: Game, traits: Traits, objective: Objective, features: Features | None) -> None:
        self.traits, self.objective, self.features = traits, objective, features
        reach_in(state).refresh()
        require_faithful_root(state, traits)
        self.root = state.copy()
        self.positions = Positions(state, self.root, traits)

    def last_playout(self, walker: Walker, depth: int) -> list[Any]:
        calls: Calls = calls_of(walker)
        played = [*calls.playout.played]
        if self.traits.redrawn or all(map(is_value, played)):
            return played
        return calls.way_to_root(played, depth)()[depth:]

    def sightings(self, walker: Walker) -> Iterable[Sighting]:
        calls: Calls = calls_of(walker)
        return calls.shelf.sightings

    def verify(self) -> None:
        self.positions.verify()

    def searched(self) -> AbstractContextManager[None]:
        return self.positions.searched(self.root)

    def without_spoilt_tables(self) -> Rules:
        self.positions.give_up_tables()
        return self.at(self.root, self.objective)

    def explain(self, walker: Walker) -> NoReturn:
        """The game's faults are raised where they are found, which leaves those that the engine finds."""
        name, moves = self.traits.name, calls_of(walker).line()
        if walker.cursor.fault == Fault.ENDLESS:
            raise GameError(validation.endless(name).args[0], moves)
        raise GameError(
            f"{name} offers two moves that cannot be told apart: give them attributes or a repr.", moves
        )


class Calls(ABC):
    """The cursor's calls. They are apart from the walker, so that no reference cycle keeps a tree alive."""

    keeps_positions: bool  # so a playout needs a copy

    def __init__(self, rules: InterpretedRules, walker: Walker) -> None:
        cursor = self.cursor = walker.cursor
        self.rules, self.traits, self.features = rules, rules.traits, rules.features
        self.trail, self.moves, self.scores = cursor.trail, cursor.moves, cursor.scores
        self._rng_state, self._evaluation = cursor.rng, cursor.evaluation
        self.tracer = Tracer(rules.positions, rules.traits)
        copy = rules.positions.copy if rules.traits.redrawn else self.tracer
        self.playout = Playout(rules.traits, Rng(0), copy=copy)
        self.shelf = Shelf()
        self._watches = 0

    @abstractmethod
    def reach(self) -> tuple[Game, Tally | None]:
        """The position at the trail's end."""

    @abstractmethod
    def line(self) -> list[Any]:
        """The moves that have led there."""

    @abstractmethod
    def way_to_root(self, played: list[Any], depth: int) -> Callable[[], list[Any]]:
        """What will give the first `depth` moves and this playout, made of the root's objects."""

    @abstractmethod
    def report_moves(self, state: Game, tally: Tally | None) -> None: ...

    @abstractmethod
    def label(self, move: Any) -> int:
        """A playout's move as an entry of the trail."""

    def look_for_dice(self, state: Game, played: list[Any]) -> None:  # noqa: B027
        """Raise if the call has met undeclared luck, at the trail's end or in the moves played from there."""

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        self.playout.should_halt = test

    def halt_if_told(self) -> None:
        if self.playout.should_halt and self.playout.should_halt():
            raise Halted

    def by_call(self) -> dict[Call, Callable[[], None]]:
        return {Call.DESCRIBE: self.describe, Call.PLAY_OUT: self.play_out}

    def describe(self) -> None:
        try:
            state, tally = self.reach()
            if self.report_end(state, tally):
                self._note_solution([], None)
            else:
                self.report_moves(state, tally)
            self.look_for_dice(state, [])
        except Exception as error:
            self.blame(error, [])
            raise

    def play_out(self) -> None:
        cursor, playout = self.cursor, self.playout
        playout.played, playout.movers = [], ([] if cursor.wants_trail else None)
        playout.checks_all, seed = bool(cursor.wants_checks), self._rng_state.state
        self.halt_if_told()
        try:
            state, tally = self.reach()
            if not (has_ended := self.report_end(state, tally)):
                cursor.player, playout.rng.state = 0, seed
                scores = playout.value(state, tally, cursor.length, keep=self.keeps_positions)
                structs.write(self.scores, scores)
                self._rng_state.state = playout.rng.state
            if self.traits.has_solutions and (has_ended or playout.is_whole):
                self._note_solution(playout.played, _Start(state, tally, seed, cursor.length))
            self.look_for_dice(state, playout.played)
        except Exception as error:
            self.blame(error, playout.played)
            raise
        self._extend_trail()
        self.watch()

    def watch(self) -> None:
        self._watches += 1
        if self._watches <= _CLOSELY_WATCHED_PLAYOUTS or self._watches.bit_count() == 1:
            self.rules.verify()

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
            if cursor.turn == Turn.CHOICE and (self._evaluation.row or not self.traits.redrawn):
                structs.write(cursor.priors, move_indices(state, moves))
            self.report_features(state, tally)
        elif "prior" in self.traits.hooks and not cursor.skips_priors:
            structs.write(cursor.priors, validation.priors(state, moves))

    def report_features(self, state: Game, tally: Tally | None) -> None:
        evaluation = self._evaluation
        if not evaluation.row:
            return
        row = read_features(state, self.features).tobytes()
        ctypes.memmove(evaluation.row, row, len(row))
        evaluation.player = state.player
        if tally and evaluation.has_gains:
            scores, evaluation.weight = gains(state, self.traits, tally)
            structs.write(self.scores, scores)

    def _note_solution(self, played: list[Any], start: _Start | None) -> None:
        """Keep the line that the cursor's scores end, if it is among the best solutions."""
        cursor, traits, score = self.cursor, self.traits, self.scores[0]
        if not traits.has_solutions or (self.features and cursor.turn == Turn.CUT_OFF):
            return
        if not self.shelf.has_room_for(score, length := cursor.length + len(played)):
            return
        moves, root = [*self.line(), *played], self.rules.root
        identity: Hashable
        read: Callable[[], Solution | None]
        if ATOMS.issuperset(map(type, moves)) or all(map(is_value, moves)):
            solution, identity = Solution(moves, score), tuple(moves)
        else:
            # Such moves are slow to compare, so the line goes by how it came about.
            solution = Found(moves, score, self.way_to_root(played, cursor.length))
            identity = (
                tuple(structs.read(self.trail, cursor.length)),
                start.seed if start and played else None,
            )
        if cursor.is_unchecked:
            read = functools.partial(_if_legal, root, traits, self.rules.objective, solution)
        else:
            start = start if played and traits.picks_own_moves else None
            read = functools.partial(_verified, root, traits, solution, start)
            cursor.best_score = max(cursor.best_score, score)
        self.shelf.add(identity, Sighting(score, length, read, bool(cursor.is_unchecked)))

    def _extend_trail(self) -> None:
        """Append the latest playout to the trail if the selection rule learns from it, or else count it."""
        cursor, playout = self.cursor, self.playout
        if playout.movers:
            movers, label = cursor.movers, self.label
            for ply, move, mover in zip(itertools.count(cursor.length), playout.played, playout.movers):
                self.trail[ply], movers[ply] = label(move), mover
            cursor.length += len(playout.played)
        elif "rollout" not in self.traits.hooks:
            cursor.off_trail = len(playout.played)

    def sample(self, state: Any) -> Any:
        rng = self.playout.rng
        rng.state = self._rng_state.state
        move = state.sample_move(rng)
        self._rng_state.state = rng.state
        return move

    def blame(self, error: Exception, played: Sequence[Any]) -> None:
        """Attach to a game's error the moves that led to it."""
        # A broken copy makes rules fail in strange ways, so it is the better explanation.
        self.rules.verify()
        attach_route(error, [*self.line(), *played])


def _verified(root: Game, traits: Traits, solution: Solution, start: _Start | None) -> Solution:
    """Raises if the game's own playout, which began at `start`, has made an illegal move in it."""
    if start:
        line, played = solution.moves[: start.depth], solution.moves[start.depth :]
        again = Playout(traits, Rng(start.seed), checks_all=True)
        try:
            again.value(start.state, start.tally, start.depth)
        except Exception as error:
            attach_route(error, [*line, *again.played])
            raise
        # A playout that draws from a generator of its own goes another way.
        if not same(again.played, played):
            require_legal_line(root.copy(), traits, solution.moves)
    return solution


def _if_legal(root: Game, traits: Traits, objective: Objective, solution: Solution) -> Solution | None:
    return solution if score_along(root, traits, objective, moves_of_root(solution)) is not None else None


class InterpretedWalker(Walker):
    def __init__(self, rules: Rules, seed: int, calls: Callable[[Any, Walker], Calls]) -> None:
        super().__init__(rules, seed)
        self.calls = calls(rules, self)
        self._methods = self.calls.by_call()
        for call, method in self._methods.items():
            self.cursor.functions[call], self.cursor.arguments[call] = CALL_OBJECT, id(method)

    def halt_when(self, test: Callable[[], bool] | None) -> None:
        self.calls.halt_when(test)


def calls_of(walker: Walker) -> Any:
    assert isinstance(walker, InterpretedWalker)
    return walker.calls
