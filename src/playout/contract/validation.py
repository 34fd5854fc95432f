"""What a game promises. Each function asks the game one thing and raises GameError on a bad answer."""

import contextlib
import enum
import functools
import inspect
import itertools
import math
import numbers
import operator
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from playout.contract import glue
from playout.contract.declarations import (
    DECLARATIONS,
    HOOKS,
    MEMBERS,
    PAYABLE,
    declared,
    is_flag,
    refuse_misplaced_methods,
)
from playout.contract.errors import GameError
from playout.contract.game import CHANCE, SIMULTANEOUS, Game
from playout.contract.objects.anatomy import ATOMS
from playout.contract.objects.comparing import same
from playout.contract.versions import require_known_python

MOST_PLAYERS = 64
MOST_MOVES = 65_535
LONGEST_GAME = 100_000
_NUMBERS = frozenset({int, float})
ZERO_SUM_TOLERANCE = 1e-5  # relative; an evaluation may be rounded
PROBABILITY_TOLERANCE = 1e-6
_METHODS = (*MEMBERS, *HOOKS, "copy", "move_name")
_KEPT_CLASSES = 64


class Turn(enum.IntEnum):
    """How a position's next move comes about."""

    CHOICE = 0  # a player picks one of `moves`
    CHANCE = 1
    SAMPLED = 2  # a player picks among what `sample_move` has offered so far
    SIMULTANEOUS = 3  # one seat's part of a joint move
    SEQUEL = 4  # in the tree of a redrawn game: what followed a move. Its edges are not moves
    CUT_OFF = 5  # the horizon: the search goes no further, although the game does


@dataclass(frozen=True)
class Traits:
    """What a game declares about itself."""

    name: str
    players: int
    score_range: tuple[float, float] | None
    zero_sum: bool
    hooks: frozenset[str]
    lists_moves: bool  # a player's moves come from `moves`
    stochastic: bool
    foresees_draws: bool  # `stochastic` is False, so a generator in the position is part of it
    running_score: bool
    paid: frozenset[str] = frozenset()  # the members whose calls cost something

    @functools.cached_property
    def costly(self) -> bool:
        return bool(self.paid)

    @functools.cached_property
    def hidden(self) -> bool:
        return not self.hooks.isdisjoint(("resample", "seen_as"))

    @functools.cached_property
    def rebuilds(self) -> bool:
        """Whether its deals are rebuilt from the moves so far, for lack of `resample`."""
        return self.hidden and "resample" not in self.hooks

    @functools.cached_property
    def sampled(self) -> bool:
        return "sample_move" in self.hooks

    @functools.cached_property
    def redrawn(self) -> bool:
        """Whether each simulation plays its way down anew, since moves alone do not fix a position."""
        return self.stochastic or self.hidden or "moves_for" in self.hooks

    @functools.cached_property
    def observed(self) -> bool:
        """Whether the tree branches on observations. Where moves fix the position, they add nothing."""
        return "observation_for" in self.hooks and self.redrawn

    @functools.cached_property
    def picks_own_moves(self) -> bool:
        """Whether the game chooses its playouts' moves, so that they may be illegal."""
        return self.lists_moves and not self.costly and not self.hooks.isdisjoint(("random_move", "rollout"))

    @functools.cached_property
    def has_solutions(self) -> bool:
        """Whether a line of moves is a solution, with a score that it always gets."""
        return self.players == 1 and not self.redrawn and "chances" not in self.hooks


def require_game(state: object) -> None:
    if isinstance(state, type):
        raise TypeError(f"expected a position, not a class: write {state.__name__}()")
    if not isinstance(state, Game):
        own = type(state).__name__
        advice = "" if type(state).__module__ == "builtins" else f". {glue.WRAPPER.format(name=own)}"
        raise TypeError(f"expected an instance of a playout.Game subclass, not {own}{advice}")
    require_known_python()


def traits_of(state: Any) -> Traits:
    require_game(state)
    cls = type(state)
    name = cls.__name__
    hooks, awaited = _methods_of(cls)
    if hasattr(cls, "_playout_unused_hooks"):
        hooks -= state._playout_unused_hooks()
    refuse_misplaced_methods(state, _required_methods(hooks), hooks)
    players: int = state.players
    if not isinstance(players, (int, numbers.Integral)) or not 1 <= players <= MOST_PLAYERS:
        advice = "" if isinstance(players, numbers.Real) else f" {glue.PLAYERS.format(name='YourClass')}"
        raise GameError(
            f"{name}.players is {reprlib.repr(players)}. It must be a count from 1 to {MOST_PLAYERS}.{advice}"
        )
    zero_sum, running_score = bool(declared(state, "zero_sum")), bool(declared(state, "running_score"))
    stochastic = declared(state, "stochastic")
    if zero_sum and players != 2:
        raise GameError(f"{name} declares zero_sum, which is for two players, but has {players}.")
    if "seen_as" in hooks and "resample" not in hooks:
        _require_rebuildable(cls, hooks, bool(stochastic))
    paid = _paid_members(state, hooks)
    for member in awaited:
        if not (paid and member in PAYABLE):
            raise GameError(_never_awaited(name, member))
    methods = hooks, "sample_move" not in hooks and cls.moves is not Game.moves
    luck = bool(stochastic), stochastic is not None and not stochastic
    return _traits(name, int(players), _score_range(state), zero_sum, *methods, *luck, running_score, paid)


def _require_rebuildable(cls: type[Game], hooks: frozenset[str], is_stochastic: bool) -> None:
    for applies, problem in (
        (is_stochastic, "it is stochastic, so its luck does not all come from chances()"),
        ("sample_move" in hooks, "sample_move does not list its moves"),
        (not hasattr(cls.play, "unnoted"), "seen_as or play was set after the class was made"),
    ):
        if applies:
            raise GameError(
                f"{cls.__name__} has seen_as, but its deals cannot be rebuilt from its moves: {problem}. "
                "Write resample(player, rng), which redraws what a player cannot see."
            )


def traits_fitting(state: Game, fits: Callable[[Traits], bool]) -> Traits:
    """The traits for a stored file. One that does not fit may have been made without those of `__init__`."""
    if fits(traits := traits_of(state)):
        return traits
    bare = object.__new__(type(state))
    vars(bare).update({name: value for name, value in vars(state).items() if name not in DECLARATIONS})
    with contextlib.suppress(GameError, AttributeError):
        return by_class if fits(by_class := traits_of(bare)) else traits
    return traits


# Searches of one game share its `Traits`, so that what follows from them is worked out once.
_traits = functools.lru_cache(maxsize=_KEPT_CLASSES)(Traits)


def _required_methods(hooks: frozenset[str]) -> tuple[str, ...]:
    return MEMBERS[1:] if "sample_move" in hooks or "moves_for" in hooks else MEMBERS


def _methods_of(cls: type[Game]) -> tuple[frozenset[str], list[str]]:
    """The optional methods that a class has, and all that are async. A class may be changed at any time."""
    members = [*map(getattr, itertools.repeat(cls), _METHODS, itertools.repeat(None))]
    former = _former_methods(cls)  # type: ignore[arg-type]
    if not former or not all(map(operator.is_, members, former[0])):
        former[:] = members, _sort_methods(cls, dict(zip(_METHODS, members, strict=True)))
    return former[1]  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=_KEPT_CLASSES)
def _former_methods(cls: type) -> list[Any]:
    return []


def _sort_methods(cls: type[Game], members: dict[str, Any]) -> tuple[frozenset[str], list[str]]:
    hooks = frozenset(hook for hook in HOOKS if callable(members[hook]))
    for method in _required_methods(hooks):
        if members[method] is getattr(Game, method) or not callable(members[method]):
            raise GameError(
                f"{cls.__name__} has no {method} method. A game needs moves, play, is_over and score."
            )
    return hooks, [name for name, member in members.items() if is_async(member)]


def is_async(member: Any) -> bool:
    flags = getattr(getattr(member, "__code__", None), "co_flags", 0)
    return bool(flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR))


def _never_awaited(name: str, member: str) -> str:
    advice = "Only a game with costly = True may have that." if member in PAYABLE else "Make it a plain def."
    return f"{name}.{member} is async, and would never be awaited. {advice}"


def _paid_members(state: Any, hooks: frozenset[str]) -> frozenset[str]:
    costly = declared(state, "costly")
    if not costly:
        return frozenset()
    own = [member for member in PAYABLE if member in hooks or member in MEMBERS]
    own = own[1:] if "sample_move" in hooks else own
    if is_flag(costly):
        return frozenset(own)
    if not isinstance(costly, tuple | list | set | frozenset) or not all(one in own for one in costly):
        raise GameError(
            f"{type(state).__name__}.costly is {costly!r}. It must be True, or a tuple of the members that "
            f"cost something, from: {', '.join(own)}."
        )
    return frozenset(costly)


def _score_range(state: Game) -> tuple[float, float] | None:
    ends = declared(state, "score_range")
    if ends is None:
        return None
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low <= high < math.inf:
        raise GameError(f"{type(state).__name__}.score_range is {ends!r}. It must be (lowest, highest).")
    return low, high


def turn_of(state: Game, traits: Traits) -> Turn:
    """How the next move of an unfinished position comes about."""
    try:
        player = operator.index(state.player)
    except TypeError:
        player = traits.players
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
    return _distinct(moves, state, "chances") if distinct else moves, odds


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
        raise GameError(_never_awaited(type(state).__name__, member))


def require_played_in_place(state: Game, returned: object) -> None:
    refuse_coroutine(state, "play", returned)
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
        if not hasattr(weight, "__float__") or not 0 <= weight < 1e300:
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
