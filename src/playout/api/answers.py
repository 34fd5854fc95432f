"""The best positions that a tree has come across."""

import heapq
import reprlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from playout.api.planning import unfixed
from playout.contract import turns, validation
from playout.contract.cursor import Rules
from playout.contract.errors import TreeStateError
from playout.contract.game import Game
from playout.contract.lines import Replay
from playout.contract.objects.comparing import same
from playout.contract.solutions import moves_of_root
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


def in_tree(store: Store, count: int) -> list[Answer]:
    """The tree's best positions, and the solution's, which may have come from a playout or the optimiser."""
    rules, solution = store.rules, store.best
    require_positions(rules)
    # Until the best are known, `moves` holds codes.
    found = best(_scored(rules, _positions(store)), count)
    found = [replace(one, moves=rules.line_of_root(one.moves)) for one in found]
    if solution is None:
        return found
    replay, moves = Replay(rules.root, rules.traits), [*moves_of_root(solution)]
    for move in moves:
        replay.play(replay.legal_form(move))
    for answer in _scored(rules, [(replay.state, moves)]):
        if not any(one.score == answer.score and same(one.moves, moves) for one in found):
            found.append(answer)
    return best(found, count)


def _scored(rules: Rules, positions: Iterable[tuple[Game, list[Any]]]) -> Iterator[Answer]:
    for state, line in positions:
        if member := _scoring_member(rules, is_over := bool(state.is_over()), line):
            score = validation.final_scores(state, rules.traits, member)[rules.objective.seat]
            yield Answer(state, line, score, is_over)


def _positions(store: Store) -> Iterator[tuple[Game, list[int]]]:
    rules, seen = store.rules, {store.root}
    waiting = deque([(store.root, rules.root, list[int]())])
    while waiting:
        address, before, line = waiting.popleft()
        for edge in store.read(address).edges:
            if edge.child in seen:
                continue
            move, codes = rules.move(edge.move), [*line, edge.move]
            if rules.in_interpreter:
                state = rules.states([edge.move])[-1]
            elif turns.is_value(move):
                state = before.copy()
                state.play(turns.legal_form(state, rules.traits, move))
            else:
                state = rules.states(codes)[-1]
            yield state, codes
            if edge.child:
                seen.add(edge.child)
                waiting.append((edge.child, state, codes))
