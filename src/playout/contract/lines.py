"""Lines of moves that are made of one position's objects, so that they can be played from it.

An object that the line itself brings into being has no counterpart there. It is known by its looks.
"""

from collections.abc import Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.game import Game
from playout.contract.objects.copying import copy_of_part
from playout.contract.objects.pairing import Pairing, holds_part_of
from playout.contract.validation import Traits

Steps = Sequence[tuple[Game, Any]]  # positions, each with one of its own moves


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
        return turns.legal_form(self.state, self._traits, self.carried(move))

    def of_root(self, own: Any) -> Any:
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
