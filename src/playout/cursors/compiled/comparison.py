"""Plays a compiled game beside its interpreted twin, and raises at the first difference."""

import reprlib
from typing import Any

from playout.compiler.layout.unpacking import can_unpack
from playout.contract.cursor import OVER, Cursor
from playout.contract.errors import GameError
from playout.contract.objects import comparing
from playout.contract.objects.anatomy import Unremarked, is_array
from playout.contract.validation import Turn
from playout.cursors.compiled import entry
from playout.cursors.compiled.machine import Machine
from playout.cursors.compiled.trials import extend_trail, start_trail
from playout.native import structs
from playout.native.rng import Rng

_MOVES_PER_PLAYOUT = 100  # on average, between two playouts that are compared
_TOLERANCE = 1e-6  # relative, for floats
_CLOSELY_COMPARED = 1000  # moves of one game


class Difference(GameError):
    """The two sides disagree."""


class Comparison:
    def __init__(self, compiled: Machine, interpreted: Machine) -> None:
        self._compiled, self._interpreted = self.machines = compiled, interpreted
        compiled.on_trial = True
        # Where a game depends on hashes or addresses, the two sides may differ and both be right.
        self._is_conclusive = not compiled.build.translation.depends_on_hashes
        self._compares_heaps = can_unpack(compiled.build.position, closures=True)

    def play(self, seed: int, most_moves: int, *, playouts: bool, stride: int = 1) -> int:
        """One random game, as far as both sides get. Gives the number of its moves.

        Whole positions are compared once in `stride` moves.
        """
        self._stride = stride
        rng, cursor = Rng(seed), self._compiled.cursor
        for machine in (self._compiled, self._interpreted):
            start_trail(machine, seed)
        self._interpreted.cursor.wants_key = False  # the two sides' keys cannot be compared
        try:
            while self._compare("describe") and cursor.player != OVER and cursor.length < most_moves:
                if playouts and self._is_conclusive and not rng.integers(_MOVES_PER_PLAYOUT):
                    self._compare_playout()
                if not cursor.count:
                    break
                state = rng.state
                for machine in (self._compiled, self._interpreted):
                    rng.state = state
                    extend_trail(machine, rng)
        except Difference:
            if self._is_conclusive:
                raise
        return cursor.length + 1

    def _compare_playout(self) -> None:
        """Compare one playout, then put both sides back at the position where it began."""
        cursors = [machine.cursor for machine in self.machines]
        length, rng = cursors[0].length, cursors[0].rng.state
        self._compare("play_out")
        for cursor in cursors:
            cursor.length, cursor.played, cursor.rng.state = length, -1, rng
        if not self._compare("describe"):
            cursors[0].count = 0  # which ends the game

    def _compare(self, export: str) -> bool:
        """False if the compiled code has stopped, where a search would hand over."""
        ours, theirs = self._compiled.cursor, self._interpreted.cursor
        if not self._compiled.call(export):
            return False
        try:
            succeeded = self._interpreted.interpret(getattr(entry, export))
        except (RecursionError, GameError):
            return False
        except Exception as error:
            raise self._difference(f"only the interpreter raises {error!r}") from error
        self._expect("whether the rules hold", True, bool(succeeded))
        if (
            self._compares_heaps
            and (ours.length % self._stride == 0 or ours.player == OVER)
            and ours.length < _CLOSELY_COMPARED
        ):
            self._expect("self", self._compiled.unpack(), self._interpreted.interpreter.state)
        self._expect("the player, or the end", (ours.player, ours.turn), (theirs.player, theirs.turn))
        if ours.player == OVER or export == "play_out":
            self._expect(
                "the scores", *(structs.read(cursor.scores, ours.players) for cursor in (ours, theirs))
            )
            return True
        facts = self._compiled.build.facts
        has_weights = ours.turn == Turn.CHANCE or (
            ours.turn == Turn.CHOICE and (facts.prior or facts.features)
        )
        weights = "probabilities" if ours.turn == Turn.CHANCE else "priors"
        offers = [_offers(cursor, weights) for cursor in (ours, theirs)]
        book = self._interpreted.book
        if [code for code, _ in offers[0]] != [code for code, _ in offers[1]]:
            self._expect("moves()", *([book.recall(code) for code, _ in offer] for offer in offers))
            raise self._difference("the moves have different codes")
        if has_weights:
            self._expect("the moves' weights", *([weight for _, weight in offer] for offer in offers))
        return True

    def _expect(self, what: str, compiled: Any, interpreted: Any) -> None:
        if found := disagreement(compiled, interpreted):
            raise self._difference(
                f"{found.path(what)} is {_show(found.left)} compiled, "
                f"but {_show(found.right)} in the interpreter"
            )

    def _difference(self, what: str) -> Difference:
        name = type(self._interpreted.root).__name__
        return Difference(
            f"{name} runs differently compiled and interpreted: {what}.", self._interpreted.interpreter.played
        )


def _offers(cursor: Cursor, weights: str) -> list[tuple[int, float]]:
    """Its moves in the order of their codes, each with its entry in the array of that name."""
    codes, shares = (
        structs.read(values, cursor.count) for values in (cursor.moves, getattr(cursor, weights))
    )
    return sorted(zip(codes, shares, strict=True))


def disagreement(compiled: Any, interpreted: Any) -> comparing.Pair | None:
    """The nearest parts that differ in class, contents or sharing."""
    return comparing.Comparison(comparing.Rigour.IDENTITY, _are_alike, _is_note).differing(
        compiled, interpreted
    )


def _is_note(name: str, compiled: Any, interpreted: Any) -> bool:
    return isinstance(interpreted, Unremarked)


def _are_alike(one: Any, other: Any) -> bool:
    share_dtype = hasattr(one, "dtype") and hasattr(other, "dtype") and one.dtype == other.dtype
    if type(one).__name__ != type(other).__name__ and not share_dtype:
        return False
    if is_array(one) and (one.dtype, one.shape) != (other.dtype, other.shape):
        return False
    is_float = isinstance(one, float) or getattr(getattr(one, "dtype", None), "kind", "") == "f"
    # NumPy may sum in another order, and has functions of its own for exp and the like.
    if (is_equal := comparing.are_equal(one, other)) or not is_float:
        return is_equal
    import numpy as np

    return np.allclose(one, other, rtol=_TOLERANCE, atol=0, equal_nan=True)


def _show(value: Any) -> str:
    shortened = reprlib.Repr()
    shortened.maxlist = shortened.maxtuple = 24
    return shortened.repr(value.tolist() if is_array(value) else value)
