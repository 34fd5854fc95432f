"""A position's moves in the interpreter, whoever makes them: a player, all players at once, or chance."""

import contextlib
import enum
import numbers
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

from playout.contract import validation
from playout.contract.errors import IllegalMoveError
from playout.contract.game import SIMULTANEOUS, Game
from playout.contract.game import name_of as name_of
from playout.contract.move_text import illegal_move
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import distance, same
from playout.contract.objects.pairing import Pairing, holds_part_of
from playout.contract.objects.reach import reach_of
from playout.contract.traits import Traits
from playout.contract.validation import Turn
from playout.native.rng import Rng, share_at


def options(state: Game, turn: Turn, seat: int) -> list[Any]:
    """The legal moves or outcomes; of a joint move, one seat's part. Sampled moves cannot be listed."""
    if turn == Turn.CHOICE:
        return validation.distinct_moves(state)
    if turn == Turn.CHANCE:
        return validation.outcomes(state)[0]
    return validation.distinct_moves(state, "moves_for", seat) if turn == Turn.SIMULTANEOUS else []


def random_move(state: Any, traits: Traits, rng: Rng) -> Any:
    """An outcome by its probability, a sample, or a uniform pick: whatever `play` takes here."""
    turn = validation.turn_of(state, traits)
    if turn == Turn.CHANCE:
        moves, odds = validation.outcomes(state, distinct=False)
        return moves[draw_index(odds, rng.random())]
    if turn == Turn.SAMPLED:
        return state.sample_move(rng)
    if turn == Turn.SIMULTANEOUS:
        menus = (validation.listed_moves(state, "moves_for", seat) for seat in range(traits.players))
        return tuple(moves[rng.integers(len(moves))] for moves in menus)
    moves = validation.listed_moves(state)
    return moves[rng.integers(len(moves))]


def draw_index(odds: Sequence[float], point: float) -> int:
    return share_at(point, odds, len(odds), 1)


def legal_form(state: Game, traits: Traits, move: Any) -> Any:
    """The game's own object for a move. Raises IllegalMoveError if there is none."""
    turn = validation.turn_of(state, traits)
    if turn == Turn.SAMPLED:
        return move
    if turn != Turn.SIMULTANEOUS:
        return among(options(state, turn, 0), move)
    if not isinstance(move, tuple | list) or len(move) != traits.players:
        raise IllegalMoveError(
            f"all players move at once here, so a move is a tuple of {traits.players} choices, "
            f"not {reprlib.repr(move)}"
        )
    return tuple(among(options(state, turn, seat), choice) for seat, choice in enumerate(move))


def counterpart(twin: Game, traits: Traits, move: Any, place: int = 0) -> Any:
    """A move as a copy of its position lists it, since the move may be one of the position's own objects.

    The search for it starts at the index `place`.
    """
    if is_value(move):
        return move
    listed = options(twin, validation.turn_of(twin, traits), 0) if twin.player != SIMULTANEOUS else []
    return _alike_among(listed, twin, move, place)


def _alike_among(listed: list[Any], twin: Game, move: Any, place: int) -> Any:
    if any(other is move for other in listed):
        return move
    # An `==` that compares arrays, or goes round a cycle, has no answer.
    with contextlib.suppress(ValueError, RuntimeError):
        return next(
            (other for other in listed[place:] + listed[:place] if are_alike(twin, other, move)), move
        )
    return move


def carried_over(state: Game, twin: Game, traits: Traits, move: Any, seat: int | None = None) -> Any:
    """The `counterpart` of one of `state`'s moves, even among objects that look alike."""
    if is_value(move):
        return move
    if not holds_part_of(state, [move]):
        return counterpart(twin, traits, move)
    return carrier(state, twin, traits, seat)(move)


def carrier(state: Game, twin: Game, traits: Traits, seat: int | None = None) -> Callable[[Any], Any]:
    """What carries moves of `state`, or a `seat`'s parts of joint ones, over to `twin` as both are now.

    Where the two differ, as in a secret, a move goes by its looks and its place among the legal ones.
    """
    if (pairing := Pairing(state, twin)).are_equal:
        return pairing.forth
    if seat is None and state.player == SIMULTANEOUS:
        return lambda move: move
    ours, theirs = (options(one, validation.turn_of(one, traits), seat or 0) for one in (state, twin))
    return lambda move: _alike_among(theirs, twin, move, place_among(ours, move) or 0)


def are_alike(state: Game, move: Any, other: Any) -> bool:
    """Whether two moves are the same, but for which copy of the position their objects belong to."""
    return same(move, other) or distance(move, other, reach_of(type(state)).shared) is not None


def is_value(move: Any) -> bool:
    if isinstance(move, tuple):
        return all(map(is_value, move))
    return type(move) in ATOMS or isinstance(move, enum.Enum | numbers.Number)


def is_legal(state: Game, traits: Traits, move: Any) -> bool:
    try:
        legal_form(state, traits, move)
    except IllegalMoveError:
        return False
    return True


def among(legal: list[Any], move: Any) -> Any:
    if (place := place_among(legal, move)) is None:
        raise illegal_move(reprlib.repr(move), [*map(reprlib.repr, legal)])
    return legal[place]


def place_among(legal: Sequence[Any], move: Any) -> int | None:
    found = [at for at, other in enumerate(legal) if other is move]
    found = found or [at for at, other in enumerate(legal) if same(other, move)]
    if len(found) < 2:
        return found[0] if found else None
    # Of moves with objects that look alike, the one with these very objects.
    return min(found, key=lambda at: distance(legal[at], move) or 0)
