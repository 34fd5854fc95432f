"""Runs a game in the interpreter for the optimiser, which knows most of a line's moves beforehand."""

from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import Walker
from playout.contract.game import Game
from playout.contract.objective import Tally
from playout.cursors.plain.calls import InterpretedWalker
from playout.cursors.plain.redrawn import RedrawnCalls, RedrawnRules

_MOST_KNOWN = 100_000


class WholeLineRules(RedrawnRules):
    def walker(self, seed: int) -> Walker:
        return InterpretedWalker(self, seed, _Calls)


class _Calls(RedrawnCalls):
    def __init__(self, rules: WholeLineRules, walker: Walker) -> None:
        super().__init__(rules, walker)
        self._values: dict[int, Any] = {}  # by code, the moves so far that are the same in every position

    def reach(self) -> tuple[Game, Tally | None]:
        cursor = self.cursor
        if cursor.played < 0:
            self.start_over()
        elif cursor.played < cursor.length:
            self._play_offered(self.trail[cursor.played], self._offered)
        for code in self.trail[len(self._line) : cursor.length]:  # type: ignore[index,attr-defined]
            self.halt_if_told()
            if code in self._values:
                self._play(self._values[code])
            else:
                self._play_offered(code, {self.rules.encode(one): one for one in self._listed()})
        self._grant_wishes()
        cursor.played = cursor.length = len(self._line)
        return self._state, self._tally

    def _listed(self) -> list[Any]:
        return validation.listed_moves(self._state)

    def _play_offered(self, code: int, offered: dict[int, Any]) -> None:
        if code not in offered:
            raise validation.unrepeatable(self.traits.name)
        if turns.is_value(move := offered[code]) and len(self._values) < _MOST_KNOWN:
            self._values[code] = move
        self._play(move)

    def _grant_wishes(self) -> None:
        """Any wish that is not plainly legal is left to the engine, which is told all the moves."""
        state = self._state
        for code in self.trail[len(self._line) : self.cursor.wished]:  # type: ignore[index,attr-defined]
            if code not in self._values or state.is_over() or (self._tally and self._tally.cuts_off(state)):
                return
            self.halt_if_told()
            moves, move = self._listed(), self._values[code]
            try:
                own = moves[moves.index(move)]
            except ValueError:  # which comparing an array raises too
                return
            if type(own) is not type(move):
                return
            self._play(own)
