"""Recovers a Gymnasium environment's latest observation and info, which it returns but does not keep."""

import contextlib
from typing import Any

import numpy as np

from playout.adapters._copying import difference, is_opaque
from playout.adapters._environments import is_from, layers
from playout.adapters._libraries import require
from playout.adapters._masks import Shown, listening
from playout.adapters._sandbox import Sandbox
from playout.adapters._spaces import frozen
from playout.adapters._trials import NEEDS_OPTIONS, names_randomness


def reset(env: Any, seed: int) -> Shown:
    return listening(env, "reset", seed=seed)[1]


def latest(sandbox: Sandbox, observation: Any, info: Any) -> Shown:
    """Each layer's latest observation and info, as far as they can be recovered.

    `observation` and `info` are the caller's, and may be None. They take precedence where they are given.
    """
    stack = layers(sandbox.copy().subject)
    inner = stack[-1]
    shown = _shown_by_reset(sandbox, inner._np_random_seed or 0) or _shown_by_reset(sandbox, 0)
    shown = shown or [(None, None)] * (len(stack) - 1) + [_from_getters(inner)]
    if shown[-1][0] is None:
        shown[-1] = _from_state(inner), shown[-1][1]
    # Outwards: pass the innermost observation through the wrappers.
    for depth in reversed(range(len(stack) - 1)):
        if shown[depth][0] is None:
            shown[depth] = _wrapped(stack[depth], shown[depth + 1][0]), shown[depth][1]
    # Inwards: hand the caller's values down for as long as the wrappers can be undone.
    for depth, layer in enumerate(stack):
        known = shown[depth]
        shown[depth] = known[0] if observation is None else observation, known[1] if info is None else info
        observation = None if observation is None or layer is inner else _unwrapped(layer, observation)
        info = info if _is_transparent(layer) or _only_maps_observations(layer) else None
    return shown


def identifying_observation(sandbox: Sandbox) -> Any:
    """The observation that identifies a position in saved trees and records, if the caller gave none."""
    env = sandbox.copy().subject
    if env.action_space is not env.unwrapped.action_space:
        return None
    observation, info = _from_getters(env.unwrapped)
    if observation is None and info is None and (shown := _shown_by_reset(sandbox, 0)):
        return shown[0][0]
    return observation


def _shown_by_reset(sandbox: Sandbox, seed: int) -> Shown | None:
    """What a reset with this seed shows, if the environment is still in the state that it gives.

    A layer whose state differs gets `(None, None)`. If the innermost one's does, the result is None.
    """
    stack = layers(sandbox.subject)
    has_no_steps = any(vars(layer).get("_elapsed_steps") == 0 for layer in stack)
    is_known_start = has_no_steps and seed == stack[-1]._np_random_seed
    if not is_known_start and any(map(is_opaque, vars(stack[-1]).values())):
        return None  # it cannot be compared
    one, other = sandbox.copy(own_spaces=True), sandbox.copy(own_spaces=True)
    try:
        shown = reset(one.subject, max(seed, 0))
        pairs = zip(layers(one.subject), stack, strict=True)
        shown = [
            (None, None) if difference(*pair) is not None else shown[depth]
            for depth, pair in enumerate(pairs)
        ]
        if shown[-1][1] is None:
            return None
        again = reset(other.subject, max(seed, 0) + 1)
    except NEEDS_OPTIONS:
        return None
    if other != one:
        return shown
    # Two observations of one state: there is noise in them.
    return [
        (seen if frozen(seen) == frozen(twice) else None, info)
        for (seen, info), (twice, _) in zip(shown, again, strict=True)
    ]


def _from_getters(env: Any) -> tuple[Any, Any]:
    """The observation and info from `_get_obs` and `_get_info`, the names in Gymnasium's tutorial."""
    observation = info = None
    if is_from("gymnasium.envs.toy_text", env) and hasattr(env, "action_mask"):
        info = {"action_mask": env.action_mask(env.s)}
    with contextlib.suppress(AttributeError, TypeError):
        info = env._get_info()
    with contextlib.suppress(AttributeError, TypeError):
        observation = env._get_obs()
    return observation, info


def _from_state(env: Any) -> Any:
    if is_from("gymnasium.envs.toy_text", env):
        return int(env.s)
    if is_from("gymnasium.envs.classic_control", env):
        return env._get_ob() if hasattr(env, "_get_ob") else np.array(env.state, np.float32)
    return None


def _is_transparent(layer: Any) -> bool:
    """Whether it hands on the observation and the info as they are."""
    gym = require("gymnasium")
    plain = (gym.Wrapper, gym.ActionWrapper, gym.RewardWrapper, gym.wrappers.TimeLimit)
    return any(type(layer).step is kind.step for kind in plain)


def _only_maps_observations(layer: Any) -> bool:
    """Whether it only puts each observation through its `observation` method."""
    return type(layer).step is require("gymnasium").ObservationWrapper.step


def _wrapped(wrapper: Any, observation: Any) -> Any:
    """What a wrapper made of an observation, if that can be told."""
    if observation is None or _is_transparent(wrapper):
        return observation
    if not _only_maps_observations(wrapper) or names_randomness(type(wrapper), "observation"):
        return None
    if hasattr(type(wrapper), "update_running_mean"):  # it has counted this observation already
        wrapper.update_running_mean = False
    before = Sandbox("", wrapper).copy()
    observation = wrapper.observation(observation)
    has_memory = difference(before.subject, wrapper) is not None
    return None if has_memory else observation


def _unwrapped(wrapper: Any, observation: Any) -> Any:
    """The observation that a wrapper was given, if that can be told."""
    gym = require("gymnasium")
    if type(wrapper) is gym.wrappers.FlattenObservation:
        return gym.spaces.unflatten(wrapper.env.observation_space, np.asarray(observation))
    return observation if _is_transparent(wrapper) else None
