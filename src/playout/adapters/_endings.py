"""Whether a Gymnasium episode has ended. `step` says so once, and the environment does not keep it."""

import collections
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from playout.adapters._environments import Environment, is_from, layers
from playout.adapters._sandbox import Sandbox
from playout.adapters._trials import NEEDS_OPTIONS
from playout.contract.random_games import RandomGame
from playout.contract.randomness import drawing_from
from playout.native.rng import Rng

_FLAGS = frozenset({"terminated", "truncated", "done", "is_done", "game_over", "is_over", "episode_ended"})
_STEPS, _EPISODES = 600, 120  # the most that a trial plays in all
_PROBES = 6  # single steps that are tried from the position
_ENOUGH_ENDINGS = 12  # a mark that so many endings share is taken to mean the end
_LARGEST_MARK = 64  # items in an array or a collection

# A fact about an environment that may show its end: an attribute's name, and its value or its length.
Mark = tuple[str, Any]


def by_its_rules(env: Any) -> bool | None:
    """Whether it has ended, by its time limit or a known Gymnasium rule. None if neither tells."""
    if _is_out_of_time(env):
        return True
    *wrappers, inner = layers(env)
    if any(vars(wrapper).get("autoreset") is True for wrapper in wrappers):
        return True
    if any(vars(wrapper).get("_elapsed_steps") == 0 for wrapper in wrappers):
        return False
    # Somebody's own wrapper may end an episode sooner, or later.
    if all(_is_gymnasiums(wrapper) for wrapper in wrappers) and (rule := _rule_for(inner)):
        return bool(rule(inner))
    return None


def _is_gymnasiums(layer: Any) -> bool:
    return bool(type(layer).step.__module__.startswith("gymnasium."))


def _rule_for(env: Any) -> Callable[[Any], Any] | None:
    if not _is_gymnasiums(env):
        return None
    if hasattr(env, "P") and hasattr(env, "s"):
        return _is_final_in_table
    if hasattr(env, "_terminate_when_unhealthy"):  # MuJoCo's walkers
        return lambda env: env._terminate_when_unhealthy and not env.is_healthy
    return _RULES.get(type(env).step.__qualname__.partition(".")[0])


def _is_final_in_table(env: Any) -> bool:
    """Whether a grid world's state is final: its transition table then has an ending step to itself."""
    if hasattr(env, "decode"):  # Taxi is the exception. It ends once the passenger has arrived
        _, _, passenger, destination = env.decode(env.s)
        return bool(passenger == destination)
    ends = (end for ends in env.P[env.s].values() for end in ends)
    return any(terminated and state == env.s for _, state, _, terminated in ends)


def _is_on_hill(env: Any) -> Any:
    return env.state[0] >= env.goal_position and env.state[1] >= env.goal_velocity


_RULES: dict[str, Callable[[Any], Any]] = {
    "CartPoleEnv": lambda env: env.steps_beyond_terminated is not None,
    "MountainCarEnv": _is_on_hill,
    "Continuous_MountainCarEnv": _is_on_hill,
    "AcrobotEnv": lambda env: env._terminal(),
    "PendulumEnv": lambda env: False,
    # A dealer who stands on two cards leaves no trace.
    "BlackjackEnv": lambda env: sum(env.player) > 21 or len(env.dealer) > 2,
}


def by_trial(game: Environment, restart: Callable[[Sandbox, int], Environment]) -> bool:
    """Whether it has ended, judged by a mark that random episodes have only at their ends.

    An example is `steps == 20`. If the evidence is unclear, this warns and answers False.
    """
    with drawing_from(Rng(0)):
        is_stuck, suspects = _every_step_ends_it(game), _marks(game)
        endings: list[set[Mark]] = []
        # The marks of unfinished positions: of all of them, and of those after the first step.
        live, under_way, has_long_episodes = set[Mark](), set[Mark](), False
        for position in _random_positions(game.sandbox, restart):
            if not position.is_over():
                marks = _marks(position)
                live |= marks
                if position.steps:
                    has_long_episodes, under_way = True, under_way | marks
                if suspects <= live and not is_stuck:
                    return False
            elif not _is_out_of_time(position.sandbox.subject):
                endings.append(_marks(position))
    counts = collections.Counter(mark for marks in endings for mark in marks - live)
    enough = max(2, min(_ENOUGH_ENDINGS, len(endings)))
    if any(counts[mark] >= enough or _is_raised_flag(mark) for mark in suspects - live):
        return True
    telling = {mark for mark, count in counts.items() if count > 1}
    are_explained = endings and all(marks & telling for marks in endings)
    # A reset may forget to lower a flag, which then says nothing for sure.
    has_stale_flag = any(map(_is_raised_flag, suspects - under_way))
    if has_long_episodes and (suspects & telling or has_stale_flag or (is_stuck and not are_explained)):
        warnings.warn(
            f"The episode of {game.sandbox.name} may be over already. "
            "Say whether it is, with ended=True or ended=False.",
            stacklevel=4,
        )
    return False


def _is_raised_flag(mark: Mark) -> bool:
    return mark[0].lstrip("_") in _FLAGS and mark[1] is True


def _is_out_of_time(env: Any) -> bool:
    limits = (vars(layer) for layer in layers(env) if "_max_episode_steps" in vars(layer))
    return any((limit.get("_elapsed_steps") or 0) >= limit["_max_episode_steps"] for limit in limits)


def _every_step_ends_it(game: Environment) -> bool:
    rng = Rng(0)
    for _ in range(_PROBES):
        twin = game.copy()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                RandomGame(twin, rng, 1).finish()
        except Exception:  # as past the end of its data. A later trial raises a real fault
            continue
        if not twin.is_over() or _is_out_of_time(twin.sandbox.subject):
            return False
    return True


def _random_positions(sandbox: Sandbox, restart: Callable[[Sandbox, int], Environment]) -> Iterator[Any]:
    rng, left = Rng(0), _STEPS
    for seed in range(_EPISODES):
        copy = sandbox.copy(own_spaces=True)
        copy.seed(rng)
        try:
            position = restart(copy, seed)
        except NEEDS_OPTIONS:
            return
        game = RandomGame(position, rng, left)
        yield from game
        yield position
        if not position.is_over():
            return
        left -= len(game.played)


def _marks(game: Environment) -> set[Mark]:
    """The environment's marks. Floats are left out, since they seldom recur."""
    inner = game.sandbox.subject.unwrapped
    rule = _rule_for(inner)
    marks: set[Mark] = {("terminated", True)} if rule and rule(inner) else set()
    for layer in layers(game.sandbox.subject):
        for name, value in () if is_from("gymnasium.wrappers", layer) else vars(layer).items():
            if isinstance(value, np.ndarray | np.generic) and value.size <= _LARGEST_MARK:
                value = value.ravel().tolist() if value.ndim else value.item()
            if type(value) in (bool, int, str) and name != "_np_random_seed":
                marks.add((name, value))
            elif isinstance(value, list | tuple | set | dict | collections.deque):
                marks.add((f"len({name})", len(value)))
                if len(value) <= _LARGEST_MARK and all(isinstance(part, int | np.integer) for part in value):
                    marks.add((name, tuple(value)))
    return marks
