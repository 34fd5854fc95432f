"""Gymnasium's environments, as games for one."""

import contextlib
from typing import Any

import numpy as np

from playout.adapters import _spaces as spaces
from playout.adapters import _trials as trials
from playout.adapters._copying import difference
from playout.adapters._environments import (
    Drawing,
    Environment,
    Sampling,
    adopt,
    is_from,
    layers,
    require_supported,
)
from playout.adapters._libraries import RefusedError, require, require_flag, wrong_type
from playout.adapters._sandbox import Sandbox
from playout.contract.game import Game

_TOY_TEXT = "gymnasium.envs.toy_text"


def from_gymnasium(
    env: Any,
    *,
    observation: Any = None,
    info: dict[str, Any] | None = None,
    stochastic: bool | None = None,
    perfect_information: bool = False,
) -> Game:
    """A `gymnasium.Env` as it is now, as a game for one. The score is the reward from here on.

    `observation` and `info` are the latest ones, for their action mask. A trial finds out whether steps are
    `stochastic`, unless you say. With `perfect_information` the search may use what observations leave out.
    """
    gymnasium = require("gymnasium")
    if not isinstance(env, gymnasium.Env):
        raise wrong_type("one gymnasium.Env, such as gymnasium.make() returns", env)
    require_flag("stochastic", stochastic, None)
    require_flag("perfect_information", perfect_information)
    name = env.unwrapped.spec.id if env.unwrapped.spec else type(env.unwrapped).__name__
    if any(vars(layer).get("_has_reset") is False for layer in layers(env)):
        raise ValueError(f"{name} has not started: call env.reset() first")
    if is_from("gymnasium.envs.phys2d", env.unwrapped) or is_from("gymnasium.envs.tabular", env.unwrapped):
        raise RefusedError(name, "a copy of its JAX key would foresee every draw. Use the NumPy version")
    require_supported(name, env.action_space)
    sandbox = _adopt(name, env)
    if not perfect_information and getattr(env.unwrapped, "fickle_passenger", False):
        raise trials.refuse_secret(name, "fickle_step")
    if not perfect_information and not _is_blackjack(env):
        starts = ((spaces.frozen(returned[0]), start) for returned, start in trials.fresh_starts(sandbox))
        if (secret := trials.secret_among(starts)) is not None:
            raise trials.refuse_secret(name, secret)
    observation, mask = _latest(sandbox, observation, info)

    def build(sandbox: Sandbox, stochastic: bool) -> Gymnasium:
        return _CLASSES[stochastic, not spaces.is_listed(env.action_space)](sandbox, observation, mask)

    if mask is None:
        _require_no_mask(build(sandbox, True))
    if stochastic is None and _has_certain_table(sandbox.subject):
        stochastic = False
    if stochastic is None:
        sealed = build(sandbox.copy(sealed=True), False)
        named = any(trials.names_randomness(type(layer), "step") for layer in layers(sandbox.subject))
        game = build(sandbox, True) if named or trials.draws(sealed) else sealed
    else:
        game = build(sandbox, stochastic)
    trials.require_faithful_copies(game)
    return game


def _adopt(name: str, env: Any) -> Sandbox:
    sandbox = adopt(name, env)
    inner = sandbox.subject.unwrapped
    if inner._np_random is None:
        inner._np_random = np.random.default_rng(0)
    if is_from(_TOY_TEXT, inner):
        sandbox.share(vars(inner).get(table) for table in ("P", "desc", "initial_state_distrib"))
    return sandbox.copy()


def _is_blackjack(env: Any) -> bool:
    return any(base.__module__ == f"{_TOY_TEXT}.blackjack" for base in type(env.unwrapped).__mro__)


def _has_certain_table(env: Any) -> bool:
    """The grid worlds draw from their table of transitions even where it leaves no choice."""
    *wrappers, inner = layers(env)
    if not is_from(_TOY_TEXT, inner) or getattr(inner, "fickle_passenger", False) or not hasattr(inner, "P"):
        return False
    only_limits = all(type(wrapper).__name__ == "TimeLimit" for wrapper in wrappers)
    return only_limits and all(len(ends) == 1 for actions in inner.P.values() for ends in actions.values())


def _latest(sandbox: Sandbox, observation: Any, info: Any) -> tuple[Any, tuple[int, ...] | None]:
    """The observation and the mask now. An environment does not keep them, but most can make them again."""
    env = sandbox.copy().subject
    inner = env.unwrapped
    if observation is None and info is None and env.action_space is inner.action_space:
        if is_from(_TOY_TEXT, inner) and hasattr(inner, "action_mask"):
            info = {"action_mask": inner.action_mask(inner.s)}
        with contextlib.suppress(AttributeError, TypeError):
            info = inner._get_info()
        with contextlib.suppress(AttributeError, TypeError):
            observation = inner._get_obs()
        if observation is None and info is None:
            for returned, start in trials.fresh_starts(sandbox):
                if difference(inner, start.unwrapped) is None:
                    observation, info = returned
                break
    return observation, _mask(sandbox.name, env, observation, info)


def _mask(name: str, env: Any, observation: Any, info: Any) -> tuple[int, ...] | None:
    mask = spaces.mask_in(info, observation)
    if mask is None and env.has_wrapper_attr("action_masks"):
        mask = env.get_wrapper_attr("action_masks")()
    if mask is not None and (
        spaces.kind_of(env.action_space) != "Discrete" or len(mask) != env.action_space.n
    ):
        raise RefusedError(name, "an action mask needs a Discrete space, and one entry for each action")
    return spaces.allowed(mask)


def _require_no_mask(game: "Gymnasium") -> None:
    """If steps come with a mask, the search must have the first one too."""
    returned = next(trials.fresh_starts(game.sandbox), [()])[0]
    if spaces.mask_in(*returned) is not None:
        raise ValueError(
            f"{game.sandbox.name} masks its actions, and does not keep the mask: "
            "pass the latest observation= and info= too"
        )


class Gymnasium(Environment):
    def __init__(self, sandbox: Sandbox, observation: Any, mask: tuple[int, ...] | None) -> None:
        super().__init__(sandbox, 1)
        env = sandbox.subject
        self.observation, self.mask = observation, mask
        limits = [vars(layer) for layer in layers(env) if "_max_episode_steps" in vars(layer)]
        self.over = any((limit.get("_elapsed_steps") or 0) >= limit["_max_episode_steps"] for limit in limits)
        self._has_hole_card = _is_blackjack(env)
        self._asks_for_mask = env.has_wrapper_attr("action_masks")

    def action_space(self) -> Any:
        return self.sandbox.subject.action_space

    def step(self, action: Any) -> None:
        env = self.sandbox.subject
        if self._has_hole_card:
            from gymnasium.envs.toy_text.blackjack import draw_card

            # The deck is endless, so the dealer's secret card may as well be drawn now.
            env.unwrapped.dealer[1] = draw_card(env.np_random)
        observation, reward, terminated, truncated, info = env.step(action)
        self.observation, self.over = observation, bool(terminated or truncated)
        self.totals = (
            self.totals[0] + float(reward if type(reward) is float else np.asarray(reward).item()),
        )
        if self._asks_for_mask or info or isinstance(observation, dict) or self.mask is not None:
            self.mask = None if self.over else _mask(self.sandbox.name, env, observation, info)


class StochasticGymnasium(Drawing, Gymnasium):
    pass


class SampledGymnasium(Sampling, Gymnasium):
    pass


class StochasticSampledGymnasium(Drawing, Sampling, Gymnasium):
    pass


_CLASSES: dict[tuple[bool, bool], type[Gymnasium]] = {
    (False, False): Gymnasium,
    (True, False): StochasticGymnasium,
    (False, True): SampledGymnasium,
    (True, True): StochasticSampledGymnasium,
}
