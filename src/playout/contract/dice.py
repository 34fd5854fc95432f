"""Finds random draws that a game has not declared, by watching generators and playing moves again.

A draw that changes nothing, such as a shuffle of the legal moves, is no randomness.
"""

import contextlib
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from playout.contract import randomness, turns, validation
from playout.contract.errors import GameError
from playout.contract.futures import have_same_future, same_members
from playout.contract.game import Game
from playout.contract.objects.anatomy import global_generators
from playout.contract.objects.comparing import first_difference, same
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.native.rng import Rng

_DECLARE = "If it draws random numbers, set `stochastic = True` on the class, or declare chances()."
# The first moves that draw are repeated often, and later ones only with the lowest and the highest draws.
_CLOSELY_WATCHED_MOVES, _MANY_REPEATS, FEW_REPEATS = 12, 48, 2
_LOWEST_DRAWS, _HIGHEST_DRAWS = 1, 2  # the seeds of those two repeats
# Where draws cannot be seen, a first search tests so many moves and playouts, and then one in so many.
_BLIND_SHARE = 32
_FUTURES, _FUTURE_MOVES = 8, 200  # the lines that are played on from two results that differ

NO_MOVE: Any = object()


class DiceWatch:
    """One thread's watch over a game that is searched as if its moves fixed its positions."""

    def __init__(
        self, traits: Traits, generators: Sequence[Any], *, is_blind: bool, has_been_tested: bool
    ) -> None:
        """It `is_blind` if the game may draw from something other than `generators` and the global ones."""
        self._traits, self.is_blind = traits, is_blind
        self.is_wary = is_blind  # the game may draw, so each new move is looked at by itself
        self._generators = [*global_generators(), *generators]  # kept alive for `_gauges`
        self._gauges = [*map(randomness.progress_of, self._generators)]
        if not traits.foresees_draws:
            self._gauges.append(randomness.supplied_progress)
        self._readings = _read(self._gauges)
        self._tested_moves = self._drawing_lines = 0
        self._blind_turns = _BLIND_SHARE if has_been_tested else 0  # the calls of `_is_due`

    def has_drawn(self) -> bool:
        """From one of the watched generators, since this was last asked."""
        if (readings := [*map(operator.call, self._gauges)]) == self._readings:
            return False
        self._readings = readings
        return True

    def _forget_draws(self) -> None:
        """Those of a test, which the search has not made."""
        self._readings = _read(self._gauges)

    def after_move(self, before: Game, move: Any) -> None:
        """Test a move that the tree has just gained, if it has drawn or its turn has come."""
        if self.has_drawn():
            self.test_move(before, move)
        elif self.is_blind and self._is_due():
            require_repeatable(before, move, self._traits, FEW_REPEATS)
            self._forget_draws()

    def _is_due(self) -> bool:
        self._blind_turns += 1
        return self._blind_turns <= _BLIND_SHARE or self._blind_turns % (_BLIND_SHARE + 1) == 0

    def test_move(self, before: Game, move: Any) -> None:
        self._tested_moves += 1
        repeats = _MANY_REPEATS if self._tested_moves <= _CLOSELY_WATCHED_MOVES else FEW_REPEATS
        require_repeatable(before, move, self._traits, repeats)
        self._forget_draws()

    def after_line(self, start: Game, played: list[Any], *, has_drawn: bool, is_reported: bool) -> None:
        """Test some playouts, and all that are reported as solutions. Most draw only to pick their moves.

        On a fault, `played` is cut short after the faulty move.
        """
        self._drawing_lines += has_drawn
        is_sampled = self._drawing_lines.bit_count() == 1  # the 1st, 2nd, 4th, 8th and so on
        if has_drawn and (is_reported or is_sampled):
            self._test_line(start, played, self.has_drawn)
        elif self.is_blind and (is_reported or self._is_due()) and self._varies(start, played):
            self._test_line(start, played, lambda: True)
        self._forget_draws()

    def _varies(self, start: Game, played: list[Any]) -> bool:
        """Whether two plays of the line end differently."""
        ends = (
            start.copy(),
            start.copy() if self._traits.foresees_draws else randomness.with_fresh_luck(start, 0),
        )
        try:
            for state, move in itertools.product(ends, played):
                validation.play(state, turns.counterpart(state, self._traits, move))
            return first_difference(*ends) is not None or not same(
                *(_answers(end, self._traits) for end in ends)
            )
        except Exception:
            return True

    def _test_line(self, start: Game, played: list[Any], is_suspect: Callable[[], bool]) -> None:
        state = start.copy()
        for count, move in enumerate(played, 1):
            before = state.copy()
            if state.is_over() or not turns.is_legal(state, self._traits, move):
                break
            self._forget_draws()
            validation.play(state, turns.counterpart(state, self._traits, move))
            _answers(state, self._traits)
            if is_suspect():
                try:
                    self.test_move(before, move)
                except GameError:
                    del played[count:]
                    raise


def _read(gauges: Sequence[Callable[[], Any]]) -> list[Any]:
    return [*map(operator.call, gauges)]


def require_repeatable(before: Game, move: Any, traits: Traits, repeats: int) -> None:
    """Raise if a move does not always have one result. With `NO_MOVE`, the position itself is tested."""
    is_foreseen = traits.foresees_draws
    named = randomness.named_generators(before)
    first: tuple[Game, dict[str, Any]] | None = None
    with randomness.borrowed(named), contextlib.ExitStack() as stack:
        for seed in range(1 + repeats):
            if seed == _LOWEST_DRAWS:  # the first try draws as usual, since a cache may keep what it draws
                stack.enter_context(randomness.going_on_afterwards(named))
            after = before.copy() if is_foreseen or not first else randomness.with_fresh_luck(before, seed)
            own = [] if is_foreseen else randomness.own_generators(after)
            randomness.reseed_all(named if seed else (), seed)
            if seed in (_LOWEST_DRAWS, _HIGHEST_DRAWS):
                for generator in (*named, *own):
                    randomness.make_extreme(generator, is_high=seed == _HIGHEST_DRAWS)
            gauges = [*map(randomness.progress_of, own)]
            with randomness.drawing_from(Rng(seed)):
                played = move if move is NO_MOVE else turns.counterpart(after, traits, move)
                readings = _read(gauges)
                if move is not NO_MOVE:
                    validation.play(after, played)
                if readings != _read(gauges) and not _shuffles_moves(before, traits):
                    raise GameError(
                        f"{traits.name}.play() draws from a generator that is copied with the position: "
                        "undeclared randomness. Set `stochastic = True` on the class, or False to plan with "
                        "the draws foreseen."
                    )
                answers = _answers(after, traits)
            if not first:
                first = after, answers
                if not is_foreseen:
                    randomness.drop_supplied_rng(after)  # as the others have
            else:
                _require_alike(*first, after, answers, traits)


def _require_alike(
    first: Game, expected: dict[str, Any], again: Game, answers: dict[str, Any], traits: Traits
) -> None:
    has_ended_alike = expected["is_over"] and same(expected, answers)
    varying = None if has_ended_alike else first_difference(first, again)
    if varying and not _go_on_alike(first, again, traits):
        if hasattr(first, "_playout_unrepeatable"):
            raise GameError(f"{first._playout_unrepeatable(varying)} {_DECLARE}")
        raise GameError(
            f"{traits.name}.play() gave two values of `{varying}` for one move in one position: "
            f"undeclared randomness. {_DECLARE}"
        )
    for method, answer in expected.items():
        other = answers[method]
        if not (same_members(answer, other, first) if method == "moves" else same(answer, other)):
            raise GameError(
                f"{traits.name}.{method}() gives two answers in one position: "
                f"undeclared randomness. {_DECLARE}"
            )


def _answers(state: Game, traits: Traits) -> dict[str, Any]:
    """What a search asks of a position, by method. Asking may fill a cache in the position."""
    if state.is_over():
        return {"is_over": True, "score": validation.final_scores(state, traits)}
    turn = validation.turn_of(state, traits)
    seats = range(traits.players if turn == Turn.SIMULTANEOUS else 1)
    return {"is_over": False, "moves": [move for seat in seats for move in turns.options(state, turn, seat)]}


def _shuffles_moves(state: Game, traits: Traits) -> bool:
    """Whether listing the moves draws from the position's generators. `play` may list them too."""
    twin = state.copy()
    generators = randomness.own_generators(twin)  # kept alive for the gauges
    gauges = [*map(randomness.progress_of, generators)]
    readings = _read(gauges)
    _answers(twin, traits)
    return readings != _read(gauges)


def _go_on_alike(first: Game, again: Game, traits: Traits) -> bool:
    """Whether two positions differ only in what play does not show, such as a serial number."""
    if traits.redrawn or traits.sampled:
        return False
    rng = Rng(0)
    try:
        for _ in range(_FUTURES):
            agree, effort = have_same_future(first, again, traits, rng, _FUTURE_MOVES)
            is_cut_short = effort > 2 * _FUTURE_MOVES  # so it has shown a score only if that is a running one
            if not agree or (is_cut_short and not traits.running_score):
                return False
    except Exception:
        return False
    return True
