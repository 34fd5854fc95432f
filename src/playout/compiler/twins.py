"""Plays a compiled game beside its interpreted twin, and raises at the first difference."""

import ctypes
import math
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from playout.compiler.shapes import ShapeError, pack, shape_of, unpack
from playout.compiler.stand_ins import LUCK
from playout.contract import promises, turns
from playout.contract.cursor import OVER, TURN_SHIFT
from playout.contract.errors import GameError
from playout.contract.features import read_features
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.outlook import NO_HORIZON
from playout.contract.promises import Traits, Turn
from playout.contract.randomness import drawing_from
from playout.contract.replaying import resample
from playout.native import scratch, structs
from playout.native.rng import Rng

if TYPE_CHECKING:
    from playout.compiler.rules import CompiledRules

_SPOT_CHECK_MOVES = 200
_USUAL_CAUSES = (
    "Compiled ints have 64 bits, arithmetic on small NumPy ints does not wrap, and a list that is assigned "
    "to an attribute is copied into it."
)


class _Difference(GameError):
    pass


def difference(traits: Traits, what: str, moves: Sequence[Any]) -> GameError:
    return _Difference(
        f"{traits.name} runs differently compiled and interpreted: {what}. {_USUAL_CAUSES}", moves
    )


def describe_failure(raised: BaseException | None) -> str:
    if isinstance(raised, MemoryError):
        return f"one compiled call makes more than {scratch.SCRATCH_BYTES >> 20} MB of lists and arrays"
    return f"only the compiled code raises {raised!r}" if raised else "only the compiled code breaks a rule"


class Twins:
    """The caller plays the interpreted twin, and has it draw from `luck`."""

    def __init__(self, rules: "CompiledRules") -> None:
        self._rules, self._traits = rules, rules.traits
        self._walker = rules.walker(0)
        self._walker.cursor.discount, self._walker.cursor.horizon = 1.0, NO_HORIZON
        if rules.features:
            import numpy

            self._row = numpy.empty(*rules.features)
            self._walker.cursor.features = self._row.ctypes.data
        self._describe = rules.library.function("describe", 1)

    def restart(self, seed: int) -> Game:
        """Begin a line, and return its first position."""
        cursor, state = self._walker.cursor, Game.copy(self._rules.root)
        cursor.length, cursor.played, cursor.luck_seed = 0, -1, seed
        self._moves: list[Any] = []
        self.luck = Rng(seed)
        if self._traits.hidden:
            resample(state, self._traits, cursor.seat, self.luck)
        return state

    def play(self, move: Any, player: int) -> None:
        """`player` is the position's before the move."""
        cursor = self._walker.cursor
        together = [
            (Turn.SIMULTANEOUS << TURN_SHIFT | seat, move[seat])
            for seat in range(cursor.players * (player == SIMULTANEOUS))
        ]
        for mover, part in together or [(0, move)]:
            cursor.trail[cursor.length], cursor.movers[cursor.length] = self._rules.encode(part), mover
            cursor.length += 1
        self._moves.append(move)

    def survives(self) -> bool:
        """Whether the compiled code gets to the line's end. Unlike the interpreter, it cannot hang."""
        scratch.prepare_thread()
        succeeded = self._describe(structs.address_of(self._walker.cursor))
        return scratch.take_exception() is None and bool(succeeded)

    def follow(self, moves: Sequence[Any], seed: int) -> None:
        """Compare every position along a line."""
        state = self.restart(seed)
        with drawing_from(self.luck):
            self.compare(state)
            for move in moves:
                self.play(move, state.player)
                state.play(move)
                self.compare(state)

    def compare(self, state: Game) -> None:
        """`state` is where the moves so far lead in the interpreter."""
        rules, cursor, luck = self._rules, self._walker.cursor, self.luck.state
        over = bool(state.is_over())
        try:
            turn = Turn.CHOICE if over else promises.turn_of(state, self._traits)
            codes = [] if over else [*map(rules.encode, turns.options(state, turn, cursor.seat))]
        except GameError as error:
            error.moves = self._moves
            raise
        scores = promises.final_scores(state, rules.traits) if over else []
        # Only `play` moves the line's luck on, however often the other methods are asked.
        self.luck.state = luck
        scratch.prepare_thread()
        succeeded = self._describe(structs.address_of(cursor))
        drew_more, cursor.luck.state = (cursor.luck.state - luck) % (1 << 64), luck
        if raised := scratch.take_exception():
            raise difference(rules.traits, describe_failure(raised), self._moves)
        self._compare_attributes(state)
        self._expect("is_over()", cursor.player == OVER, over)
        if over and not drew_more:
            self._expect("the scores", structs.read(cursor.scores, cursor.players), scores)
        elif not over:
            special = {Turn.CHANCE: CHANCE, Turn.SIMULTANEOUS: SIMULTANEOUS}.get(Turn(cursor.turn))
            self._expect("player", special or cursor.player, state.player)
            offered = structs.read(cursor.moves, cursor.count if succeeded else 0)
            # The order is free to differ, as that of a set does.
            self._expect("moves()", [*map(rules.move, sorted(offered))], [*map(rules.move, sorted(codes))])
            if turn == Turn.CHOICE and rules.features:
                self._expect("features()", self._row, read_features(state, rules.features))
            if turn == Turn.CHANCE:
                odds = dict(zip(offered, structs.read(cursor.priors, len(offered)), strict=True))
                self._expect("the probabilities", [odds[code] for code in codes], promises.outcomes(state)[1])

    def compare_playout(self, seed: int, scores: list[float]) -> None:
        """`scores` came from the interpreter's playout with this seed. Call it after `compare`."""
        cursor = self._walker.cursor
        length, cursor.rng.state = cursor.length, seed
        succeeded = self._rules.library.function("play_out", 1)(structs.address_of(cursor))
        cursor.length, cursor.played = length, -1
        if not succeeded:
            raise difference(self._rules.traits, describe_failure(scratch.take_exception()), self._moves)
        self._expect("a playout's result", structs.read(cursor.scores, cursor.players), scores)

    def _compare_attributes(self, state: Game) -> None:
        for slot in self._rules.layout.slots:
            if slot.name == LUCK:
                continue
            packed = ctypes.string_at(self._walker.cursor.state + slot.offset, slot.shape.size)
            value = getattr(state, slot.name)
            try:
                if shape_of(value) == slot.shape and pack(slot.shape, value) == packed:
                    continue
            except ShapeError:
                pass
            self._expect(f"self.{slot.name}", unpack(slot.shape, packed), value)

    def _expect(self, what: str, compiled: Any, interpreted: Any) -> None:
        if not _agree(compiled, interpreted):
            shown = f"{what} is {_show(compiled)} compiled, but {_show(interpreted)} in the interpreter"
            raise difference(self._rules.traits, shown, self._moves)


def _agree(compiled: Any, interpreted: Any) -> bool:
    compiled, interpreted = (
        side.tolist() if hasattr(side, "tolist") else side for side in (compiled, interpreted)
    )
    if isinstance(compiled, list | tuple) and isinstance(interpreted, list | tuple):
        return len(compiled) == len(interpreted) and all(map(_agree, compiled, interpreted))
    if isinstance(compiled, float) and isinstance(interpreted, int | float):
        # Sums may be taken in another order, or float32 arithmetic done in 64 bits.
        both_nan = math.isnan(compiled) and math.isnan(interpreted)
        return both_nan or math.isclose(compiled, interpreted, rel_tol=1e-5, abs_tol=1e-9)
    return bool(compiled == interpreted)


def _show(value: Any) -> str:
    shortened = reprlib.Repr()
    shortened.maxlist = shortened.maxtuple = 24
    return shortened.repr(value.tolist() if hasattr(value, "tolist") else value)


def spot_check(rules: "CompiledRules") -> None:
    """A few random games on fresh machine code. A game's other faults are left for the search to report."""
    twins, rng, left = Twins(rules), Rng(0), _SPOT_CHECK_MOVES
    try:
        while left > 0:
            state = twins.restart(left)
            with drawing_from(twins.luck):
                twins.compare(state)
                while (left := left - 1) > 0 and not state.is_over():
                    move = turns.random_move(state, rules.traits, rng)
                    twins.play(move, state.player)
                    if not twins.survives():
                        return
                    state.play(move)
                    twins.compare(state)
    except _Difference:
        raise
    except Exception:
        return
