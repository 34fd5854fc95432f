"""`Traits`: what sort of game a position belongs to. A class that cannot be searched is refused here."""

import contextlib
import functools
import inspect
import itertools
import math
import numbers
import operator
import reprlib
from collections.abc import Callable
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
from playout.contract.game import Game
from playout.contract.versions import require_known_python

MOST_PLAYERS = 64
_METHODS = (*MEMBERS, *HOOKS, "copy", "move_name")
_MEMBERS_BUT_MOVES = tuple(member for member in MEMBERS if member != "moves")
_KEPT_CLASSES = 64


@dataclass(frozen=True)
class Traits:
    """What a game declares about itself."""

    name: str
    players: int
    score_range: tuple[float, float] | None
    zero_sum: bool
    hooks: frozenset[str]  # the optional methods that it has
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
            raise GameError(never_awaited(name, member))
    return _traits(
        name=name,
        players=int(players),
        score_range=_score_range(state),
        zero_sum=zero_sum,
        hooks=hooks,
        lists_moves="sample_move" not in hooks and cls.moves is not Game.moves,
        stochastic=bool(stochastic),
        foresees_draws=stochastic is not None and not stochastic,
        running_score=running_score,
        paid=paid,
    )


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
    """The traits for a stored file. An older one records only what the class declares, not `__init__`."""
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
    return _MEMBERS_BUT_MOVES if "sample_move" in hooks or "moves_for" in hooks else MEMBERS


def _methods_of(cls: type[Game]) -> tuple[frozenset[str], list[str]]:
    """The optional methods that a class has, and all that are async. A class may be changed at any time."""
    members = [*map(getattr, itertools.repeat(cls), _METHODS, itertools.repeat(None))]
    former = _former_methods(cls)  # type: ignore[arg-type]
    if not former or not all(map(operator.is_, members, former[0])):
        former[:] = members, _sort_methods(cls, dict(zip(_METHODS, members, strict=True)))
    return former[1]  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=_KEPT_CLASSES)
def _former_methods(cls: type) -> list[Any]:
    """A box for the class's members as they last were, and what `_sort_methods` made of them."""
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


def never_awaited(name: str, member: str) -> str:
    advice = "Only a game with costly = True may have that." if member in PAYABLE else "Make it a plain def."
    return f"{name}.{member} is async, and would never be awaited. {advice}"


def _paid_members(state: Any, hooks: frozenset[str]) -> frozenset[str]:
    costly = declared(state, "costly")
    if not costly:
        return frozenset()
    members = _MEMBERS_BUT_MOVES if "sample_move" in hooks else MEMBERS
    own = [member for member in PAYABLE if member in hooks or member in members]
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
