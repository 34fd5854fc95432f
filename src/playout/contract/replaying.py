"""Playing a line again in the interpreter: to explain a fault, or to show it."""

from collections.abc import Callable, Sequence
from typing import Any

from playout.contract import turns, validation
from playout.contract.cursor import TURN_SHIFT
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.randomness import drawing_from
from playout.contract.rebuilding import rebuild
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.native.rng import Rng

_ATTEMPTS = 16


def moves_on_trail(
    codes: Sequence[int], movers: Sequence[int], players: int, move: Callable[[int], Any]
) -> list[Any]:
    """What `play` was given along a cursor's trail."""
    moves, choices = [], {}
    for code, mover in zip(codes, movers, strict=True):
        turn, seat = divmod(mover, 1 << TURN_SHIFT)
        if turn == Turn.SIMULTANEOUS:
            choices[seat] = move(code)
            if len(choices) == players:
                moves.append(tuple(choices.pop(seat) for seat in range(players)))
        elif turn != Turn.SEQUEL:
            moves.append(move(code))
    return moves


def resample(state: Any, traits: Traits, seat: int, rng: Rng) -> None:
    """Redraw what `seat` cannot see."""
    if traits.rebuilds:
        rebuild(state, traits, seat, rng)
        return
    player = state.player
    returned = state.resample(seat, rng)
    if returned is not state and isinstance(returned, Game):
        raise GameError(f"{traits.name}.resample() returned a new position. It must change self instead.")
    if state.player != player or state.is_over():
        raise GameError(
            f"{traits.name}.resample({seat}, rng) changed whose turn it is, or ended the game. "
            "It may redraw only what that player cannot see."
        )


def audit_position(state: Any, traits: Traits) -> None:
    """Ask an unfinished position all that a search does."""
    turn = validation.turn_of(state, traits)
    for seat in range(traits.players if turn == Turn.SIMULTANEOUS else 1):
        legal = turns.options(state, turn, seat)
    if turn == Turn.CHOICE and "prior" in traits.hooks:
        validation.priors(state, legal)
    if traits.running_score:
        validation.final_scores(state, traits)


def example_states(root: Game, traits: Traits, seat: int, moves: Sequence[Any]) -> list[Game]:
    """In a redrawn game: a start, and positions that `moves` may lead to, as far as some draw allows."""
    longest: list[Game] = []
    for attempt in range(_ATTEMPTS):
        states, rng = [root.copy()], Rng(attempt)
        with drawing_from(rng):
            if traits.hidden:
                resample(states[0], traits, seat, rng)
            for move in moves:
                if states[-1].is_over() or not turns.is_legal(states[-1], traits, move):
                    break
                states.append(states[-1].copy())
                states[-1].play(turns.legal_form(states[-1], traits, move))
        longest = max(longest, states, key=len)
        if len(longest) > len(moves):
            break
    return longest
