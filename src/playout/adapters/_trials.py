"""Short trials on copies, for what an environment does not declare: its chance, and how it copies."""

import contextlib
import random
import re
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from playout.adapters._copying import SEARCHED
from playout.adapters._libraries import RefusedError
from playout.adapters._sandbox import Sandbox, UnexpectedDrawError
from playout.contract.game import Game
from playout.contract.objects.anatomy import global_generators
from playout.contract.objects.code import names_in
from playout.contract.objects.comparing import same
from playout.contract.objects.reach import reach_in
from playout.contract.random_games import RandomGame, random_positions
from playout.contract.randomness import borrowed, drawing_from, state_of
from playout.contract.traits import traits_of
from playout.contract.versions import global_value
from playout.native.rng import Rng

_TELLING_NAME = re.compile(r"(^|_)(random|rng|urandom|secrets|sample)($|_)")
_NOT_PART_OF_A_STEP = re.compile(r"render|reset|^__init__$")
# What a trial's `reset` raises if it needs options that only the caller has.
NEEDS_OPTIONS = (TypeError, LookupError, NotImplementedError)
_MOST_FUNCTIONS = 200
_TRIAL_STEPS, _COMPARED_STEPS, _REPEATS = 60, 8, 24


@contextlib.contextmanager
def trying_out(sandbox: Sandbox) -> Iterator[None]:
    """The context of the trials on a copy. If they end in a refusal, the caller's globals are put back."""
    reach = reach_in(sandbox.subject, (*SEARCHED, "reset"), sandbox.constants)
    reach.refresh()
    try:
        with keeping_global_luck():
            yield
    except BaseException:
        for record in reach.changed():
            record.restore()
        raise


def keeping_global_luck() -> contextlib.AbstractContextManager[None]:
    """A trial draws from `random` and `numpy.random`, or seeds them, and so does the real environment."""
    return borrowed(global_generators())


def names_randomness(kind: type, *methods: str) -> bool:
    """Whether these methods, or the functions that they name, name a source of random numbers."""
    waiting, seen = [getattr(kind, name, None) for name in methods], set[object]()
    while waiting and len(seen) < _MOST_FUNCTIONS:
        function = waiting.pop()
        function = function.fget if isinstance(function, property) else function
        if isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState):
            return True
        if isinstance(function, types.FunctionType) and function not in seen:
            seen.add(function)
            used = names_in(function.__code__)
            names = [
                name for name in (*used.globals, *used.attributes) if not _NOT_PART_OF_A_STEP.search(name)
            ]
            if any(map(_TELLING_NAME.search, names)):
                return True
            waiting += [vars(base).get(name) for name in names for base in kind.__mro__]
            waiting += [global_value(function.__globals__, name) for name in names]
    return False


def may_draw(layers: list[Any], sealed: Game) -> bool:
    """Whether an environment's steps name a source of random numbers, or are seen to use one."""
    return any(names_randomness(type(layer), "step") for layer in layers) or _draws(sealed)


def _draws(sealed: Game) -> bool:
    """Whether random play draws from the game's own generators, or from Python's or NumPy's."""
    before = [*map(state_of, global_generators())]
    try:
        for _ in random_positions(sealed, Rng(1), _TRIAL_STEPS):
            pass
    except UnexpectedDrawError:
        return True
    return not same(before, [*map(state_of, global_generators())])


def require_faithful_copies(game: Any) -> None:
    """Refuse a game that plays differently when it is copied between moves."""
    moves: list[tuple[Any, Any]] = []
    traits = traits_of(game)

    def step(position: Any, move: Any, luck: int) -> Any:
        position.sandbox.is_seeded = False
        with drawing_from(Rng(luck)):
            position.play(move)
        return position.view()

    def goes_alike(copying: bool) -> bool:
        position = game.copy()
        for number, (move, view) in enumerate(moves):
            position = position.copy() if copying else position
            # Luck must not matter to a deterministic game, so there it is changed.
            if step(position, move, number if traits.stochastic else ~number) != view:
                return False
        return True

    def record(position: Any, move: Any) -> None:
        moves.append((move, step(position, move, len(moves))))

    RandomGame(game.copy(), Rng(2), _COMPARED_STEPS, play=record).finish()
    if not goes_alike(copying=False):
        if not traits.stochastic:
            raise RefusedError(
                game.sandbox.name,
                "two copies answer the same actions differently. If it draws random numbers, pass "
                "stochastic=True. Otherwise it keeps state outside itself, which no copy can leave alone",
            )
    elif not goes_alike(copying=True) and all(goes_alike(copying=False) for _ in range(_REPEATS)):
        raise RefusedError(game.sandbox.name, "a copy loses some of its state, and then answers differently")
