"""Each function asks a position one thing, and raises GameError on a bad answer."""

import enum
import inspect
import itertools
import math
import operator
import reprlib
from collections.abc import Sequence
from typing import Any

from playout.contract import glue
from playout.contract.errors import GameError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import same
from playout.contract.traits import Traits, never_awaited

MOST_MOVES = 65_535  # of one position
LONGEST_GAME = 100_000  # moves
ZERO_SUM_TOLERANCE = 1e-5  # relative; an evaluation may be rounded
PROBABILITY_TOLERANCE = 1e-6
_LARGEST = 1e300  # of a score or a prior, so that sums of them stay finite
_NUMBERS = frozenset({int, float})


class Turn(enum.IntEnum):
    """How a position's next move comes about."""

    CHOICE = 0  # a player picks one of `moves`
    CHANCE = 1
    SAMPLED = 2  # a player picks among what `sample_move` has offered so far
    SIMULTANEOUS = 3  # one seat's part of a joint move
    SEQUEL = 4  # in the tree of a redrawn game: what followed a move. Its edges are not moves
    CUT_OFF = 5  # the horizon: the search goes no further, although the game does


def turn_of(state: Game, traits: Traits) -> Turn:
    """How the next move of an unfinished position comes about."""
    try:
        player = operator.index(state.player)
    except TypeError:
        player = traits.players  # no seat, so it is refused below
    if 0 <= player < traits.players:
        if "sample_move" in traits.hooks:
            return Turn.SAMPLED
        if type(state).moves is Game.moves:
            raise GameError(f"{traits.name}.player is {player}, but the game has no moves method.")
        return Turn.CHOICE
    problem = (
        f"{traits.name}.player is {state.player!r}, but with players = {traits.players} "
        f"it must be an int from 0 to {traits.players - 1}."
    )
    for special, turn, hook in (
        (CHANCE, Turn.CHANCE, "chances"),
        (SIMULTANEOUS, Turn.SIMULTANEOUS, "moves_for"),
    ):
        if player == special and hook in traits.hooks:
            return turn
        if player == special:
            problem += f" {special} stands for {turn.name}, which needs a {hook} method."
    raise GameError(problem)


def listed_moves(state: Game, method: str = "moves", *arguments: int) -> list[Any]:
    """The moves as a list of our own, which is not empty."""
    offered = getattr(state, method)(*arguments)
    name = type(state).__name__
    if not (hasattr(offered, "__iter__") or hasattr(offered, "__getitem__")):
        raise GameError(
            f"{name}.{method}() returned {offered!r}. It must return a list or a range, or yield."
        )
    moves = [*itertools.islice(offered, MOST_MOVES + 1)]
    if not moves:
        source = "" if method == "moves" else f" in {method}({', '.join(map(str, arguments))})"
        raise GameError(
            f"{name} has no legal move{source} although is_over() is false. "
            "End the game there, or offer a pass."
        )
    if len(moves) > MOST_MOVES:
        raise GameError(f"{name}.{method}() offers more than {MOST_MOVES:,} moves, which is the limit.")
    return moves


def distinct_moves(state: Game, method: str = "moves", *arguments: int) -> list[Any]:
    return _distinct(listed_moves(state, method, *arguments), state, method)


def _distinct(moves: list[Any], state: Game, method: str) -> list[Any]:
    try:
        if len(set(moves)) == len(moves):
            return moves
    except TypeError:
        pass
    # Equal moves print alike, as a rule, which spares comparing every pair of unhashable ones.
    alike: dict[Any, list[Any]] = {}
    for move in moves:
        earlier = alike.setdefault(move if type(move) in ATOMS else repr(move), [])
        if any(same(move, other) for other in earlier):
            raise GameError(
                f"{type(state).__name__}.{method}() lists {reprlib.repr(move)} twice: a duplicate."
            )
        earlier.append(move)
    return moves


def outcomes(state: Game, *, distinct: bool = True) -> tuple[list[Any], list[float]]:
    """What `chances` offers, and the probabilities."""
    name = type(state).__name__
    moves, odds = split_outcomes(listed_moves(state, "chances"), f"{name}.chances()")
    return (_distinct(moves, state, "chances") if distinct else moves), odds


def split_outcomes(pairs: list[Any], giver: str) -> tuple[list[Any], list[float]]:
    try:
        moves, odds = [move for move, _ in pairs], [float(probability) for _, probability in pairs]
    except (TypeError, ValueError):
        shown = reprlib.repr(pairs)
        raise GameError(
            f"{giver} gave {shown}. It must give (outcome, probability) pairs, such as a dict's items()."
        ) from None
    if not (min(odds) >= 0 and abs(sum(odds) - 1) <= PROBABILITY_TOLERANCE):
        raise GameError(
            f"{giver} has the probabilities {reprlib.repr(odds)}, whose sum is {sum(odds):.7g}. "
            "Each must be 0 or more, and they must add up to 1."
        )
    return moves, odds


def play(state: Game, move: Any) -> None:
    returned: object = state.play(move)  # type: ignore[func-returns-value]
    if returned is not None:
        require_played_in_place(state, returned)


def refuse_coroutine(state: Game, member: str, returned: object) -> None:
    """A plain `def` that wraps an async function hides it from `traits_of`."""
    if inspect.iscoroutine(returned):
        returned.close()
        raise GameError(never_awaited(type(state).__name__, member))


def require_played_in_place(state: Game, returned: object) -> None:
    refuse_coroutine(state, "play", returned)
    if returned is not state and isinstance(returned, Game):
        raise GameError(
            f"{type(state).__name__}.play() returned a new position. It must change self instead."
        )


def final_scores(state: Game, traits: Traits, method: str = "score") -> list[float]:
    """Every seat's `score`, or its estimate by `evaluate`."""
    low, high = traits.score_range or (-_LARGEST, _LARGEST)
    ask, scores = getattr(state, method), []
    for player in range(traits.players):
        score = ask(player)
        if type(score) not in _NUMBERS and not hasattr(score, "__float__"):
            raise GameError(f"{traits.name}.{method}({player}) returned {score!r}. It must return a number.")
        if not low <= score <= high:
            wanted = f"within score_range {traits.score_range}" if traits.score_range else "a finite number"
            shown = "NaN" if score != score else score
            advice = f" {glue.INFINITY.format(method=method)}" if abs(score) == math.inf else ""
            raise GameError(f"{traits.name}.{method}({player}) is {shown}. A score must be {wanted}.{advice}")
        scores.append(float(score))
    if traits.zero_sum and abs(sum(scores)) > ZERO_SUM_TOLERANCE * abs(scores[0]):
        raise GameError(
            f"{traits.name} declares zero_sum, but {method}() gives {scores[0]:g} and {scores[1]:g}."
        )
    return scores


def priors(state: Any, moves: Sequence[Any]) -> list[float]:
    weights = [state.prior(move) for move in moves]
    for move, weight in zip(moves, weights, strict=True):
        if not hasattr(weight, "__float__") or not 0 <= weight < _LARGEST:
            call = f"{type(state).__name__}.prior({reprlib.repr(move)})"
            raise GameError(f"{call} is {weight!r}. A prior must be a finite number, 0 or more.")
    return [*map(float, weights)]


def key(state: Any) -> Any:
    """The player is part of a position, whether or not `key()` says so."""
    value = state.key()
    try:
        hash(value)
    except TypeError:
        problem = f"{type(state).__name__}.key() returned {reprlib.repr(value)}, which cannot be hashed."
        raise GameError(f"{problem} Return a tuple, bytes or a number.") from None
    return state.player, value


def unrepeatable(name: str) -> GameError:
    return GameError(
        f"{name} has given different answers in one position. It has undeclared randomness, "
        "or a key() that two positions with different moves share."
    )


def endless(name: str, last_player: int = 0) -> GameError:
    hint = " Chance was still to move: does play(outcome) set player back to a seat?"
    return GameError(
        f"{name} is not over after {LONGEST_GAME:,} moves, and may never end. It needs a horizon: "
        "search with horizon=, which takes running_score or evaluate(), or have is_over() stop at a limit."
        + (hint if last_player == CHANCE else "")
    )
