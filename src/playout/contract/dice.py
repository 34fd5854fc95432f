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
_CLOSELY_WATCHED_MOVES, MANY_REPEATS, FEW_REPEATS = 12, 48, 2
# Where draws cannot be seen, a first search tests so many moves and playouts, and then one in so many.
_BLIND_SHARE = 32
_FUTURES, _FUTURE_MOVES = 8, 200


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
        self._gauges += [] if traits.foresees_draws else [randomness.supplied_progress]
        self._readings = [*map(operator.call, self._gauges)]
        self._moves = self._lines = 0
        self._unwatched = _BLIND_SHARE * has_been_tested

    def has_drawn(self) -> bool:
        """From one of the watched generators, since this was last asked."""
        if (readings := [*map(operator.call, self._gauges)]) == self._readings:
            return False
        self._readings = readings
        return True

    def after_move(self, before: Game, move: Any) -> None:
        """Test a move that the tree has just gained, if it has drawn or its turn has come."""
        if self.has_drawn():
            self.test_move(before, move)
        elif self.is_blind and self._is_due():
            require_repeatable(before, move, self._traits, FEW_REPEATS)
            self.has_drawn()

    def _is_due(self) -> bool:
        self._unwatched += 1
        return self._unwatched <= _BLIND_SHARE or self._unwatched % (_BLIND_SHARE + 1) == 0

    def test_move(self, before: Game, move: Any) -> None:
        self._moves += 1
        repeats = MANY_REPEATS if self._moves <= _CLOSELY_WATCHED_MOVES else FEW_REPEATS
        require_repeatable(before, move, self._traits, repeats)
        self.has_drawn()

    def after_line(self, start: Game, played: list[Any], *, has_drawn: bool, is_reported: bool) -> None:
        """Test some playouts, and all that are reported as solutions. Most draw only to pick their moves.

        On a fault, `played` is cut short after the faulty move.
        """
        self._lines += has_drawn
        if has_drawn and (is_reported or self._lines.bit_count() == 1):
            self._test_line(start, played, self.has_drawn)
        elif self.is_blind and (is_reported or self._is_due()) and self._varies(start, played):
            self._test_line(start, played, lambda: True)
        self.has_drawn()

    def _varies(self, start: Game, played: list[Any]) -> bool:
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
            self.has_drawn()
            validation.play(state, turns.counterpart(state, self._traits, move))
            _answers(state, self._traits)
            if is_suspect():
                try:
                    self.test_move(before, move)
                except GameError:
                    del played[count:]
                    raise


NO_MOVE: Any = object()


def require_repeatable(before: Game, move: Any, traits: Traits, repeats: int) -> None:
    """Raise if a move does not always have one result. With `NO_MOVE`, the position itself is tested."""
    is_foreseen = traits.foresees_draws
    named = randomness.named_generators(before)
    first: tuple[Game, dict[str, Any]] | None = None
    with randomness.borrowed(named), contextlib.ExitStack() as stack:
        for seed in range(1 + repeats):
            if seed == 1:  # the first try draws as usual, since a cache may keep what it draws
                stack.enter_context(randomness.going_on_afterwards(named))
            after = before.copy() if is_foreseen or not first else randomness.with_fresh_luck(before, seed)
            own = [] if is_foreseen else randomness.own_generators(after)
            randomness.reseed_all(named if seed else (), seed)
            for generator in (*named, *own) if seed in (1, 2) else ():
                randomness.make_extreme(generator, is_high=seed == 2)
            gauges = [*map(randomness.progress_of, own)]
            with randomness.drawing_from(Rng(seed)):
                played = move if move is NO_MOVE else turns.counterpart(after, traits, move)
                readings = [*map(operator.call, gauges)]
                if move is not NO_MOVE:
                    validation.play(after, played)
                if readings != [*map(operator.call, gauges)] and not _shuffles_moves(before, traits):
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
        if not (
            same_members(answer, answers[method], first)
            if method == "moves"
            else same(answer, answers[method])
        ):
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
    gauges = [*map(randomness.progress_of, generators := randomness.own_generators(twin))]
    readings = [*map(operator.call, gauges)]
    _answers(twin, traits)
    return bool(generators) and readings != [*map(operator.call, gauges)]


def _go_on_alike(first: Game, again: Game, traits: Traits) -> bool:
    """Whether two positions differ only in what play does not show, such as a serial number."""
    if traits.redrawn or traits.sampled:
        return False
    rng = Rng(0)
    try:
        for _ in range(_FUTURES):
            agree, moves = have_same_future(first, again, traits, rng, _FUTURE_MOVES)
            # An unfinished line shows the score only if that is a running one.
            if not agree or (moves > 2 * _FUTURE_MOVES and not traits.running_score):
                return False
    except Exception:
        return False
    return True
