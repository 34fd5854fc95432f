"""The best positions that a tree has come across."""

import heapq
import reprlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from playout.api.planning import unfixed
from playout.contract import turns, validation
from playout.contract.cursor import Rules
from playout.contract.errors import TreeStateError
from playout.contract.game import Game
from playout.contract.objects.comparing import same
from playout.engine.driver.store import Store


@dataclass(frozen=True, repr=False)
class Answer:
    """One of the best positions in a tree, as `Tree.top` lists them.

    Attributes:
        state: A copy of the position.
        moves: The moves that lead to it from the root.
        score: Its score for the searching player. This is an estimate unless the game is over.
        is_over: Whether the game is over there.
    """

    state: Any
    moves: list[Any]
    score: float
    is_over: bool

    def __repr__(self) -> str:
        return f"Answer(score={self.score:.4g}, is_over={self.is_over}, moves={reprlib.repr(self.moves)})"


def best(found: Iterable[Answer], count: int) -> list[Answer]:
    chosen = heapq.nlargest(count, found, key=lambda answer: (answer.score, answer.is_over))
    return [Answer(one.state.copy(), one.moves, one.score, one.is_over) for one in chosen]


def require_positions(rules: Rules) -> None:
    """Raise unless each node stands for one position."""
    if rules.traits.redrawn:
        raise TreeStateError(
            f"below the root, a node stands for many positions, since {unfixed(rules.traits)}"
        )


def in_ledger(rules: Any) -> Iterator[Answer]:
    """A costly game's answers. The ledger also has those of playouts, pruned nodes and unfinished work."""
    from playout.cursors.costly.ledger import positions_from

    seen = set()
    for position, line in positions_from(rules.root.position):
        is_over = bool(rules.ledger.known(position, "is_over"))
        member = _scoring_member(rules, is_over, line)
        score = rules.ledger.known(position, member, rules.objective.seat) if member else None
        if line and score is not None and position.shared not in seen:
            seen.add(position.shared)
            yield Answer(position.state, line, score, is_over)


def _scoring_member(rules: Rules, is_over: bool, line: list[Any]) -> str | None:
    """The member that says how good a position is. A running score does so only at the horizon."""
    if not is_over and "evaluate" in rules.traits.hooks:
        return "evaluate"
    return "score" if is_over or len(line) >= rules.objective.horizon else None


def in_tree(store: Store) -> Iterator[Answer]:
    rules, traits = store.rules, store.rules.traits
    require_positions(rules)
    for state, line in _with_solution(store):
        if member := _scoring_member(rules, is_over := bool(state.is_over()), line):
            yield Answer(
                state, line, validation.final_scores(state, traits, member)[rules.objective.seat], is_over
            )


def _with_solution(store: Store) -> Iterator[tuple[Game, list[Any]]]:
    """The tree's positions, and the best solution's, which may have come from a playout or the optimiser."""
    rules, best = store.rules, store.best
    for state, line in _positions(store):
        best = None if best and same(line, best.moves) else best
        yield state, line
    if best:
        state = rules.root.copy()
        for move in best.moves:
            validation.play(state, turns.legal_form(state, rules.traits, move))
        yield state, [*best.moves]


def _positions(store: Store) -> Iterator[tuple[Game, list[Any]]]:
    rules, seen = store.rules, {store.root}
    waiting = deque([(store.root, rules.root, list[Any]())])
    while waiting:
        address, before, line = waiting.popleft()
        for edge in store.read(address).edges:
            if edge.child in seen:
                continue
            move = rules.move(edge.move)
            if rules.in_interpreter:
                state = rules.states([edge.move])[-1]
            else:
                state = before.copy()
                state.play(turns.legal_form(state, rules.traits, move))
            yield state, [*line, move]
            if edge.child:
                seen.add(edge.child)
                waiting.append((edge.child, state, [*line, move]))
