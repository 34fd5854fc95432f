"""Playout's search as a player: in matches and studies, in the terminal, and in the viewer."""

from collections.abc import Callable, Sized
from dataclasses import dataclass, field
from typing import Any

from playout.api.live_game import has_luck
from playout.api.only_move import search_to_play
from playout.api.result import Result
from playout.api.tree import Tree, session_of
from playout.arena.seats import Seated
from playout.contract import turns
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.traits import Traits
from playout.go.customs import customary_move
from playout.native.rng import Rng


@dataclass
class EnginePlayer(Seated):
    new_tree: Callable[[Game, int], Tree]  # for a seat, from its view of a position
    rng: Rng
    keeps_tree: bool  # one tree follows the game. Otherwise each decision is searched afresh
    budget: dict[str, Any] = field(default_factory=dict)  # for `choose`
    resigns: bool = True
    _kept: Tree | None = None

    def tree(self, view: Game, seat: int) -> Tree:
        if self._kept:
            session_of(self._kept).follow(view, is_about_to_move=False)
        tree = self._kept or self.new_tree(view, seat)
        self._kept = tree if self.keeps_tree else None
        return tree

    def forget(self) -> None:
        """Drop the tree, when the game has jumped to another position."""
        self._kept = None

    def follow(self, state: Game) -> None:
        if self._kept:
            session_of(self._kept).follow(state)

    def observe(self, move: Any, drawn: Game | None) -> None:
        if self._kept:
            self._kept.advance(move, state=drawn)

    def choose(self, state: Game, seat: int) -> Any:
        return self.decide(state, search_to_play(self.tree(state, seat), **self.budget))

    def decide(self, state: Game, result: Result) -> Any:
        """What to play after a search. A part of a joint move is drawn, as a fixed one could be exploited."""
        self.result = result
        if state.player == SIMULTANEOUS:
            return result.moves[turns.draw_index(result.policy, self.rng.random())].move
        return customary_move(state, result, resigns=self.resigns)

    def dead_stones(self, state: Any) -> set[int]:
        from playout.games.go import dead_stones

        return set(dead_stones(state))


def may_answer_at_once(traits: Traits, legal: Sized) -> bool:
    """Whether luck has left a single move. In a hidden game, a quick answer would tell that it had."""
    return len(legal) == 1 and has_luck(traits) and not traits.hidden
