"""What a game promises. Each function asks the game one thing and raises GameError on a bad answer."""

import contextlib
import math
import numbers
import operator
import reprlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playout._errors import GameError, attach_route
from playout._game import Game
from playout._values import ATOMS, same

MOST_PLAYERS = 64
MOST_MOVES = 65_535
LONGEST_GAME = 100_000
_LONGEST_TRACED_CALL = 2_000_000  # lines
ZERO_SUM_TOLERANCE = 1e-5  # relative; an evaluation may be rounded
HOOKS = ("key", "prior", "evaluate", "rollout", "random_move")
_UNSUPPORTED = ("stochastic", "chances", "resample", "moves_for", "sample_move")


@dataclass(frozen=True)
class Traits:
    """What a game declares about itself."""

    name: str
    players: int
    score_range: tuple[float, float] | None
    zero_sum: bool
    hooks: frozenset[str]


def traits_of(state: object) -> Traits:
    if isinstance(state, type):
        raise TypeError(f"expected a position, not a class: write {state.__name__}()")
    if not isinstance(state, Game):
        raise TypeError(f"expected an instance of a playout.Game subclass, not {type(state).__name__}")
    cls = type(state)
    name = cls.__name__
    for method in ("moves", "play", "is_over", "score"):
        if getattr(cls, method) is getattr(Game, method) or not callable(getattr(cls, method)):
            raise GameError(f"{name} has no {method} method. A game needs moves, play, is_over and score.")
        if method in vars(state):
            raise GameError(
                f"{name} sets self.{method}, which hides its {method} method. Rename the attribute."
            )
    for member in _UNSUPPORTED:
        if getattr(cls, member, False):
            raise GameError(
                f"{name} has `{member}`, but Playout searches deterministic, fully visible games."
            )
    players = state.players
    if not isinstance(players, numbers.Integral) or not 1 <= players <= MOST_PLAYERS:
        raise GameError(f"{name}.players is {players!r}. It must be a count from 1 to {MOST_PLAYERS}.")
    zero_sum = bool(getattr(cls, "zero_sum", False) and state.zero_sum)
    if zero_sum and players != 2:
        raise GameError(f"{name} declares zero_sum, which is for two players, but has {players}.")
    hooks = frozenset(hook for hook in HOOKS if callable(getattr(cls, hook, None)))
    return Traits(name, int(players), _score_range(state), zero_sum, hooks)


def _score_range(state: Game) -> tuple[float, float] | None:
    declared = state.score_range if hasattr(type(state), "score_range") else None  # type: ignore[attr-defined]
    if declared is None:
        return None
    try:
        low, high = map(float, declared)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low <= high < math.inf:
        raise GameError(f"{type(state).__name__}.score_range is {declared!r}. It must be (lowest, highest).")
    return low, high


def mover(state: Game, traits: Traits) -> int:
    player = state.player
    try:
        if 0 <= operator.index(player) < traits.players:
            return int(player)
    except TypeError:
        pass
    raise GameError(
        f"{traits.name}.player is {player!r}, but with players = {traits.players} "
        f"it must be an int from 0 to {traits.players - 1}."
    )


def listed_moves(state: Game) -> list[Any]:
    """The moves as a list of our own, which is not empty."""
    offered = state.moves()
    name = type(state).__name__
    if not isinstance(offered, Iterable) and not hasattr(offered, "__getitem__"):
        raise GameError(f"{name}.moves() returned {offered!r}. It must return a list or a range, or yield.")
    moves = [move for move, _ in zip(offered, range(MOST_MOVES + 1), strict=False)]
    if not moves:
        raise GameError(
            f"{name} has no legal move although is_over() is false. End the game there, or offer a pass."
        )
    if len(moves) > MOST_MOVES:
        raise GameError(f"{name}.moves() offers more than {MOST_MOVES:,} moves, which is the limit.")
    return moves


def distinct_moves(state: Game) -> list[Any]:
    moves = listed_moves(state)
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
            raise GameError(f"{type(state).__name__}.moves() lists {reprlib.repr(move)} twice: a duplicate.")
        earlier.append(move)
    return moves


def play(state: Game, move: Any) -> None:
    returned: object = state.play(move)  # type: ignore[func-returns-value]
    if returned is not state and isinstance(returned, Game):
        raise GameError(
            f"{type(state).__name__}.play() returned a new position. It must change self instead."
        )


def final_scores(state: Game, traits: Traits, method: str = "score") -> list[float]:
    """Every seat's `score`, or its estimate by `evaluate`."""
    low, high = traits.score_range or (-1e300, 1e300)
    ask, scores = getattr(state, method), []
    for player in range(traits.players):
        score = ask(player)
        if type(score) not in (int, float) and not hasattr(score, "__float__"):
            raise GameError(f"{traits.name}.{method}({player}) returned {score!r}. It must return a number.")
        if not low <= score <= high:
            wanted = f"within score_range {traits.score_range}" if traits.score_range else "a finite number"
            shown = "NaN" if score != score else score
            raise GameError(f"{traits.name}.{method}({player}) is {shown}. A score must be {wanted}.")
        scores.append(float(score))
    if traits.zero_sum and abs(sum(scores)) > ZERO_SUM_TOLERANCE * abs(scores[0]):
        raise GameError(
            f"{traits.name} declares zero_sum, but {method}() gives {scores[0]:g} and {scores[1]:g}."
        )
    return scores


def priors(state: Any, moves: Sequence[Any]) -> list[float]:
    weights = [state.prior(move) for move in moves]
    for move, weight in zip(moves, weights, strict=True):
        if not hasattr(weight, "__float__") or not 0 <= weight < 1e300:
            call = f"{type(state).__name__}.prior({reprlib.repr(move)})"
            raise GameError(f"{call} is {weight!r}. A prior must be a finite number from 0 on.")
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


def endless(name: str) -> GameError:
    return GameError(
        f"{name} is not over after {LONGEST_GAME:,} moves, and may never end. It needs a horizon: "
        "count the moves in play(), and have is_over() stop at a limit."
    )


def audit_line(start: Game, moves: Sequence[Any], traits: Traits) -> None:
    """Play `moves` in the interpreter, and raise the first thing that goes wrong on the way."""
    state = start.copy()
    played = 0
    try:
        while not state.is_over():
            mover(state, traits)
            legal = distinct_moves(state)
            if "prior" in traits.hooks:
                priors(state, legal)
            if played == len(moves) or not any(same(moves[played], move) for move in legal):
                return
            played += 1
            play(state, moves[played - 1])
        final_scores(state, traits)
    except Exception as error:
        attach_route(error, moves[:played])
        raise


@contextlib.contextmanager
def stopping_endless_loops() -> Iterator[None]:
    """Raise, at the line it has reached, in a call that goes on for too long."""

    def watch_call(frame: Any, *_: Any) -> Any:
        if frame.f_globals.get("__name__", "").startswith(("playout._", "playout.compiler")):
            return None
        lines = 0

        def count_line(frame: Any, *_: Any) -> Any:
            nonlocal lines
            lines += 1
            if lines > _LONGEST_TRACED_CALL:
                code = frame.f_code
                where = f'"{code.co_filename}", line {frame.f_lineno}'
                raise GameError(f"{code.co_qualname} is in a loop that does not end, at {where}.")
            return count_line

        return count_line

    former = sys.gettrace()
    sys.settrace(watch_call)
    try:
        yield
    finally:
        sys.settrace(former)
