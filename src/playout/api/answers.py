"""The best positions that a tree has come across."""

import heapq
import reprlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from playout.api.planning import unfixed
from playout.contract import turns, validation
from playout.contract.cursor import OVER, Rules
from playout.contract.errors import TreeStateError
from playout.contract.game import Game
from playout.contract.lines import Replay
from playout.contract.loops import without_loops
from playout.contract.objects.comparing import same
from playout.contract.solutions import (
    Sighting,
    Solution,
    merged,
    moves_of_root,
    sighting_of,
)
from playout.contract.values import canonical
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
    """The highest scores, and among equals the finished games, each with a copy of its position."""
    chosen = heapq.nlargest(count, found, key=lambda answer: (answer.score, answer.is_over))
    return [replace(one, state=one.state.copy()) for one in chosen]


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


def in_tree(store: Store, count: int, seen: list[Sighting] | None) -> list[Answer]:
    """The tree's best positions, and the solutions of all methods. `seen` is None during a search."""
    rules, plan = store.rules, store.plan
    require_positions(rules)
    sightings = [*merged([sighting_of(store.best)] if store.best else [], seen or store.inherited)]
    if rules.traits.has_solutions and not ("evaluate" in rules.traits.hooks or plan.evaluator or plan.guide):
        own_visits = sum(thread.worker.simulations for thread in store.threads)
        # A tree that was loaded or advanced has endings that its present threads never reached.
        has_seen_all = seen is not None and store.search.root.visits <= own_visits
        if not has_seen_all or len(found := _solutions(rules, sightings, count)) < count:
            found = _solutions(rules, merged(sightings, _endings(store)), count)
        return sorted(found, key=lambda one: (-one.score, len(one.moves)))
    # Until the best are known, `moves` holds codes.
    found = best(_scored(rules, _positions(store)), count)
    found = [replace(one, moves=rules.line_of_root(one.moves)) for one in found]
    solutions = [one for one in _solutions(rules, sightings, count) if not _is_among(one, found)]
    return best([*found, *solutions], count)


def _solutions(rules: Rules, sightings: Iterable[Sighting], count: int) -> list[Answer]:
    """The first `count` that differ, with loops cut. Two orders of the same moves to one end count once."""
    by_moves: dict[tuple[Any, ...], list[Game]] = {}
    positions: list[tuple[Game, list[Any]]] = []
    for sighting in sightings:
        if not (solution := sighting.read()) or not solution.moves:
            continue
        solution = without_loops(rules, solution)
        moves, replay = [*moves_of_root(solution)], Replay(rules.root, rules.traits)
        for move in moves:
            validation.play(replay.state, replay.own_form(move))
        ends = by_moves.setdefault((solution.score, *sorted(map(canonical, moves))), [])
        if any(same(replay.state, end) for end in ends):
            continue
        ends.append(replay.state)
        positions.append((replay.state, moves))
        if len(positions) == count:
            break
    return [*_scored(rules, positions)]


def _is_among(answer: Answer, others: Iterable[Answer]) -> bool:
    return any(other.score == answer.score and same(other.moves, answer.moves) for other in others)


def _endings(store: Store) -> list[Sighting]:
    """The lines that end within the tree, best first."""
    rules, seen, found = store.rules, {0, store.root}, []
    waiting = deque([(store.root, list[int]())])

    def solution(line: list[int], score: float) -> Solution:
        return Solution(rules.line_of_root(line), score)

    while waiting:
        address, line = waiting.popleft()
        node = store.read(address)
        if node.player == OVER and line:
            found.append(Sighting(node.values[0], len(line), partial(solution, line, node.values[0])))
        for edge in node.edges:
            if edge.child not in seen:
                seen.add(edge.child)
                waiting.append((edge.child, [*line, edge.move]))
    return sorted(found, key=lambda sighting: sighting.rank, reverse=True)


def _scored(rules: Rules, positions: Iterable[tuple[Game, list[Any]]]) -> Iterator[Answer]:
    for state, line in positions:
        is_over = bool(state.is_over())
        if member := _scoring_member(rules, is_over, line):
            score = validation.final_scores(state, rules.traits, member)[rules.objective.seat]
            yield Answer(state, line, score, is_over)


def _positions(store: Store) -> Iterator[tuple[Game, list[int]]]:
    """The position after each visited move, breadth first, with the codes that lead to it."""
    rules, seen = store.rules, {store.root}
    waiting = deque([(store.root, rules.root, list[int]())])
    while waiting:
        address, before, line = waiting.popleft()
        for edge in store.read(address).edges:
            if edge.child in seen:
                continue
            move, codes = rules.move(edge.move), [*line, edge.move]
            if rules.in_interpreter:  # a plain game's code names the position too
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
