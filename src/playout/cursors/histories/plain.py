"""A game's histories in the interpreter."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from playout.compiler.runtime.digests import absorb
from playout.contract import turns, validation
from playout.contract.cursor import OVER, Cursor
from playout.contract.errors import attach_route
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.objects.pairing import with_copy
from playout.contract.randomness import drawing_from
from playout.contract.validation import MOST_MOVES, Turn
from playout.cursors.histories.draws import all_draws
from playout.cursors.histories.knowledge import Chains, Knowledge
from playout.native import structs
from playout.native.rng import Rng


class History:
    """A position with what both seats know there, and its moves. It never changes.

    A joint move takes two histories, one for each seat's choice. A move that draws from `self.rng` is
    followed by one in which chance picks among the positions that it may lead to.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        state: Game,
        chains: Chains,
        route: tuple[Any, ...] = (),
        *,
        first_choice: tuple[Any, int] | None = None,
        drawn: Sequence[tuple[Game, float]] = (),
        is_dealing: bool = False,
    ) -> None:
        """`route` has the moves so far. `first_choice` is seat 0's part of a joint move, and its code."""
        self.knowledge, self.state, self.chains, self.route = knowledge, state, chains, route
        self.first_choice, self._drawn = first_choice, drawn
        self.is_dealing = is_dealing and state.player == CHANCE  # no seat has had a turn yet
        self.moves: list[Any] = []
        self.odds: list[float] = []
        self.key, self.codes = 0, list[int]()
        if drawn:
            self.mover, self.odds, self.codes = CHANCE, [odds for _, odds in drawn], [*range(len(drawn))]
        elif state.is_over():
            self.mover = OVER
        elif (turn := validation.turn_of(state, knowledge.traits)) == Turn.CHANCE:
            self.moves, self.odds = validation.outcomes(state)
            self.mover, self.codes = CHANCE, knowledge.move_codes(self.moves)
        else:
            self.mover = int(state.player) if turn == Turn.CHOICE else int(first_choice is not None)
            self.moves = turns.options(state, turn, self.mover)
            self.codes = knowledge.move_codes(self.moves)
            self.key = knowledge.key(chains, state, self.mover, self.codes)

    @classmethod
    def at_start(cls, knowledge: Knowledge, state: Game) -> "History":
        return cls(
            knowledge, state, (0, 0) if state.is_over() else knowledge.at_start(state), is_dealing=True
        )

    @property
    def is_drawn(self) -> bool:
        return bool(self._drawn)

    def after(self, place: int, result: Game | None = None) -> "History":
        """`result` is the position that the move has led to, if it has been played already."""
        if self._drawn:
            return self._arrive(self._drawn[place][0], self.chains, self.route)
        state, chains, move, code = self.state, self.chains, self.moves[place], self.codes[place]
        if self.mover != CHANCE:
            own = absorb(self.key, code)
            chains = (chains[0], own) if self.mover else (own, chains[1])
        if state.player == SIMULTANEOUS:
            if not self.first_choice:
                return History(self.knowledge, state, chains, self.route, first_choice=(move, code))
            move, code = (self.first_choice[0], move), absorb(self.first_choice[1], code)
        route = (*self.route, move)
        try:
            chains = self.knowledge.before_move(chains, state, move, code)
            if result is not None or not self.knowledge.draws_in_play:
                return self._arrive(_played(state, move) if result is None else result, chains, route)
            drawn = self._all_results(move)
            if len(drawn) == 1:
                return self._arrive(drawn[0][0], chains, route)
            return History(self.knowledge, state, chains, route, drawn=drawn, is_dealing=self.is_dealing)
        except Exception as error:
            attach_route(error, route)
            raise

    def _arrive(self, state: Game, chains: Chains, route: tuple[Any, ...]) -> "History":
        is_dealing = self.is_dealing and state.player == CHANCE
        if not state.is_over():
            chains = self.knowledge.after_move(chains, state, is_dealing=is_dealing)
        return History(self.knowledge, state, chains, route, is_dealing=is_dealing)

    def _all_results(self, move: Any) -> list[tuple[Game, float]]:
        found: dict[Any, tuple[Game, float]] = {}
        for state, odds in all_draws(functools.partial(_played_with, self.state, move), MOST_MOVES):
            identity = self.knowledge.identity(state)
            found[identity] = state, odds + found.get(identity, (state, 0.0))[1]
        return [*found.values()]

    def following(self, code: int) -> "History":
        return self.after(self.codes.index(code))


def _played(state: Game, move: Any) -> Game:
    twin, own = (state.copy(), move) if turns.is_value(move) else with_copy(state, move)
    validation.play(twin, own)
    return twin


def _played_with(state: Game, move: Any, rng: Rng) -> Game:
    with drawing_from(rng):
        return _played(state, move)


class PlainHistories:
    """Answers a walk's calls; see `engine/regret/walk.py`."""

    def __init__(self, cursor: Cursor, deal: Callable[[int, int], History]) -> None:
        """`deal` gives the first history for the number of a deal and a seed."""
        self._cursor, self._deal, self._line = cursor, deal, list[History]()
        self._trail, self._places, self._moves = cursor.trail, cursor.movers, cursor.moves
        self._scores = cursor.scores

    def describe(self) -> None:
        cursor, line = self._cursor, self._line
        depth = cursor.length - 1
        del line[depth:]
        history = (
            line[-1].after(self._places[depth]) if depth else self._deal(self._trail[0], cursor.luck_seed)
        )
        line.append(history)
        if history.mover == OVER:
            cursor.player = OVER
            self._scores[0], self._scores[1] = final_scores(history)
            return
        structs.write(self._moves, history.codes)
        cursor.count = len(history.codes)
        if history.mover == CHANCE:
            cursor.turn, cursor.player = Turn.CHANCE, 0
            structs.write(cursor.probabilities, history.odds)
        else:
            cursor.turn, cursor.player, cursor.key = Turn.CHOICE, history.mover, history.key


def final_scores(history: History) -> list[float]:
    try:
        return validation.final_scores(history.state, history.knowledge.traits)
    except Exception as error:
        attach_route(error, history.route)
        raise
