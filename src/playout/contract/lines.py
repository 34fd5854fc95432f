"""Lines of moves that are made of one position's objects, so that they can be played from it.

An object that the line itself brings into being has no counterpart there. It is known by its looks.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.errors import IllegalMoveError
from playout.contract.game import Game
from playout.contract.objective import Objective, estimates, scores_at_end
from playout.contract.objects.anatomy import attributes
from playout.contract.objects.copying import copy_of_part
from playout.contract.objects.pairing import Pairing, holds_part_of
from playout.contract.objects.reach import reach_of
from playout.contract.objects.walking import digest
from playout.contract.traits import Traits

Steps = Sequence[tuple[Game, Any]]  # positions, each with one of its own moves
_CONTAINERS = (list, tuple, set, frozenset, dict)


class Replay:
    """Plays on a copy of `root`, and notes the `moves` as the root has them."""

    def __init__(self, root: Game, traits: Traits, twin: Game | None = None) -> None:
        self._root, self._traits = root, traits
        self.state = root.copy() if twin is None else twin
        self.moves: list[Any] = []
        # A costly game's positions are handles, which own nothing.
        self._pairing = None if traits.costly else Pairing(root, self.state)

    def carried(self, move: Any) -> Any:
        """A move of the root's objects, made of those of `state`."""
        return self._pairing.forth(move) if self._pairing else move

    def legal_form(self, move: Any) -> Any:
        """A move of the root's objects, as `state` lists it. Raises IllegalMoveError if it does not."""
        return turns.legal_form(self.state, self._traits, self.carried(move))

    def own_form(self, move: Any) -> Any:
        """As `legal_form`, for a move that is known to be legal."""
        return move if turns.is_value(move) else self.legal_form(move)

    def of_root(self, own: Any) -> Any:
        """The reverse of `carried`."""
        return self._pairing.back(own) if self._pairing else own

    def play(self, own: Any) -> None:
        """Play one of the moves of `state`."""
        move = self.of_root(own)
        is_new = move is own and self._pairing and holds_part_of(self.state, [own])
        if is_new and not holds_part_of(self._root, [own]):
            move = copy_of_part(own, type(self._root))  # playing on may change its looks
        self.moves.append(move)
        validation.play(self.state, own)


def carried_line(line: Sequence[Any], state: Game, twin: Game, traits: Traits) -> list[Any]:
    """A line from `state`, as a position with the same key has it."""
    if traits.costly or not holds_part_of(state, [*line]):
        return [*line]
    if (pairing := Pairing(state, twin)).are_equal:
        return [*map(pairing.forth, line)]
    first, second = Replay(state, traits), Replay(twin, traits)
    for move in line:
        if not turns.is_legal(first.state, traits, first.carried(move)):
            break
        own = first.legal_form(move)
        second.play(turns.carried_over(first.state, second.state, traits, own))
        first.play(own)
    return [*second.moves, *line[len(second.moves) :]]


def joined(
    root: Game, traits: Traits, steps: Steps, end: Game | None = None, rest: Sequence[Any] = ()
) -> list[Any]:
    """One line from `root`, of steps that each have a position to themselves, and the `rest` from `end`."""
    is_tied = not traits.costly and (
        any(holds_part_of(state, [move]) for state, move in steps) or holds_part_of(end, [*rest])
    )
    if not is_tied:
        return [*(move for _, move in steps), *rest]
    replay = Replay(root, traits)
    for state, move in steps:
        replay.play(turns.carried_over(state, replay.state, traits, move))
    rest = () if end is None else carried_line(rest, end, replay.state, traits)
    return [*replay.moves, *map(replay.of_root, rest)]


def score_along(root: Game, traits: Traits, objective: Objective, moves: Sequence[Any]) -> float | None:
    """The score of a one-player game's line. None unless its moves are legal, and end where the game does."""
    replay, tally = Replay(root, traits), objective.tally(traits)
    state = replay.state
    for move in moves:
        if state.is_over() or (tally and tally.cuts_off(state)):
            return None
        try:
            own = replay.legal_form(move)
        except IllegalMoveError:
            return None
        tally = tally and tally.leave(state)
        validation.play(state, own)
    if state.is_over():
        return scores_at_end(state, traits, tally)[0]
    return estimates(state, traits, tally)[0] if tally and tally.cuts_off(state) else None


def keys_of(positions: Callable[[], Iterable[Game]], traits: Traits) -> list[Hashable]:
    """For each of the positions, something that is equal for equal ones."""
    if "key" in traits.hooks:
        return [*map(validation.key, positions())]
    # Digests take long, so only positions that look alike at a glance get one.
    glances = [*map(_glance, positions())]
    counts = Counter(glances)
    if len(counts) == len(glances):
        return glances
    return [
        digest(state, reach_of(type(state)).shared) if counts[glance] > 1 else glance
        for state, glance in zip(positions(), glances, strict=False)
    ]


def positions_along(root: Game, traits: Traits, moves: Sequence[Any]) -> Iterator[Game]:
    """The position before each move, as one object that changes.

    It stops at an object that the line has made and that cannot be found again.
    """
    replay = Replay(root, traits)
    with contextlib.suppress(IllegalMoveError):
        for move in moves:
            own = replay.own_form(move)
            yield replay.state
            validation.play(replay.state, own)


def _glance(state: Game) -> Hashable:
    """Its numbers and texts, and the sizes of its containers."""
    return tuple(
        part if type(part) in (int, float, str) else len(part) if type(part) in _CONTAINERS else None
        for part in attributes(state).values()
    )
