"""Gymnasium's environments, as games for one."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from playout.adapters import _endings as endings
from playout.adapters import _masks as masks
from playout.adapters import _secrets as secrets
from playout.adapters import _spaces as spaces
from playout.adapters import _trials as trials
from playout.adapters._compiling import compilable, in_form
from playout.adapters._copying import IdleDraws
from playout.adapters._environments import (
    Environment,
    Hidden,
    Sampling,
    Stochastic,
    adopt,
    awaits_reset,
    is_from,
    layers,
    require_supported,
)
from playout.adapters._latest import identifying_observation, latest, reset
from playout.adapters._libraries import RefusedError, no_features, require, require_flag, wrong_type
from playout.adapters._sandbox import Sandbox
from playout.contract.game import Game
from playout.contract.randomness import drawing_from
from playout.native.rng import Rng

_TOY_TEXT = "gymnasium.envs.toy_text"
_HIDDEN_MASK = "a wrapper hides it, so pass info={'action_mask': ...}, or give it an action_masks() method"


def from_gymnasium(
    env: Any,
    *,
    observation: Any = None,
    info: dict[str, Any] | None = None,
    ended: bool | None = None,
    stochastic: bool | None = None,
    perfect_information: bool = False,
    resample: Callable[[Any, Rng], None] | None = None,
    compiled: bool = False,
) -> Game:
    """Turn a Gymnasium environment into a one-player game, whose score is the reward from now on.

    Args:
        env: A `gymnasium.Env` that has been reset. It is copied, and never changed.
        observation: The latest observation, for an action mask or an evaluator.
        info: The latest info, for an action mask.
        ended: Whether the episode is already over. By default the adapter finds out.
        stochastic: Whether steps draw random numbers. By default the adapter finds out by trying.
        perfect_information: The agent may know all that the environment holds. It needs this or `resample`,
            unless it is one of Gymnasium's own that are known to hide nothing.
        resample: A function of `(env, rng)` that redraws, in a copy, all that the agent cannot know.
        compiled: Whether searches run the environment as machine code.
    """
    gymnasium = require("gymnasium")
    if not isinstance(env, gymnasium.Env):
        raise wrong_type("one gymnasium.Env, such as gymnasium.make() returns", env)
    require_flag("ended", ended, None)
    require_flag("stochastic", stochastic, None)
    name = env.unwrapped.spec.id if env.unwrapped.spec else type(env.unwrapped).__name__
    if awaits_reset(env):
        raise ValueError(f"{name} has not started: call env.reset() first")
    if is_from("gymnasium.envs.phys2d", env.unwrapped) or is_from("gymnasium.envs.tabular", env.unwrapped):
        raise RefusedError(name, "a copy of its JAX key would foresee every draw. Use the NumPy version")
    require_supported(name, env.action_space)
    secrets.require_declared(name, env, perfect_information, resample, "env", "rng")
    with trials.keeping_global_luck():
        sandbox = _adopt(name, env)
    with trials.trying_out(sandbox):
        observation = copy.deepcopy(observation)  # the environment may write into it again
        shown = latest(sandbox, observation, info)
        sandbox.shown = shown[0][0]  # the outermost layer's observation
        if observation is None and info is None:
            observation = identifying_observation(sandbox)
        game = _wrap_after_trials(sandbox, observation, shown, ended, stochastic, resample)
    return in_form(game, compiled)


def _wrap_after_trials(
    sandbox: Sandbox,
    observation: Any,
    shown: masks.Shown,
    ended: bool | None,
    stochastic: bool | None,
    resample: Callable[[Any, Rng], None] | None,
) -> "Gymnasium":
    """Find out what the caller has not said, and build the game."""
    env = sandbox.subject
    ended = endings.by_its_rules(env) if ended is None else ended
    mask = None if ended else masks.legal_places(sandbox.name, sandbox.copy().subject, shown)

    def build(sandbox: Sandbox, stochastic: bool) -> Gymnasium:
        game = _class_for(env, stochastic)(sandbox, observation, None if ended else mask)
        game.over = bool(ended)
        return game

    if ended is None:
        ended = endings.by_trial(build(sandbox, True), _restart)
    if mask is None and not ended:
        _require_no_mask(sandbox)
    if resample is not None:
        kind = HiddenGymnasium if spaces.is_listed(env.action_space) else HiddenSampledGymnasium
        hidden = kind(sandbox, observation, None if ended else mask)
        hidden.over, hidden.redraw, hidden._has_hole_card = ended, resample, False
        trials.require_faithful_copies(hidden)
        secrets.require_working_resample(hidden)
        return hidden
    if not stochastic and _has_deterministic_table(env):
        stochastic, sandbox.subject.unwrapped._np_random = False, IdleDraws()
    if stochastic is None:
        sealed = build(sandbox.copy(sealed=True), False)
        game = build(sandbox, True) if trials.may_draw(layers(env), sealed) else sealed
    else:
        game = build(sandbox, stochastic)
    trials.require_faithful_copies(game)
    return game


def _class_for(env: Any, stochastic: bool) -> "type[Gymnasium]":
    return _CLASSES[stochastic, not spaces.is_listed(env.action_space)]


def _restart(sandbox: Sandbox, seed: int) -> "Gymnasium":
    env = sandbox.subject
    shown = reset(env, seed)
    return _class_for(env, True)(sandbox, shown[0][0], masks.legal_places(sandbox.name, env, shown))


def _adopt(name: str, env: Any) -> Sandbox:
    sandbox = adopt(name, env)
    inner = sandbox.subject.unwrapped
    if inner._np_random is None:
        inner._np_random = np.random.default_rng(0)
    if is_from(_TOY_TEXT, inner):
        sandbox.share(vars(inner).get(table) for table in ("P", "desc", "initial_state_distrib"))
    return sandbox.copy()


def _has_only_time_limits(env: Any) -> bool:
    """It goes by the classes alone, so that the compiler knows the answer."""
    if type(env).__name__ == "TimeLimit":
        return _has_only_time_limits(env.env)
    return type(env) is type(env.unwrapped)


def _has_deterministic_table(env: Any) -> bool:
    """Whether it is a grid world in which each action has one outcome.

    Such a world still draws at every step, so a trial would take it for stochastic.
    """
    inner = env.unwrapped
    if not is_from(_TOY_TEXT, inner) or getattr(inner, "fickle_passenger", False) or not hasattr(inner, "P"):
        return False
    is_deterministic = all(len(ends) == 1 for actions in inner.P.values() for ends in actions.values())
    return is_deterministic and _has_only_time_limits(env)


def _require_no_mask(sandbox: Sandbox) -> None:
    """Raise if the environment masks its actions, for use when the present mask is not known."""
    fresh = sandbox.copy(own_spaces=True)
    fresh.seed(Rng(0))
    try:
        with drawing_from(Rng(0)):
            shown = reset(fresh.subject, 0)
    except trials.NEEDS_OPTIONS:
        shown = []
    if masks.is_declared(sandbox.subject) or any(spaces.mask_in(*layer) is not None for layer in shown):
        is_outermost = not shown or spaces.mask_in(*shown[0]) is not None
        raise ValueError(
            f"{sandbox.name} masks its actions, and does not keep the mask: "
            + ("pass the latest observation= and info= too" if is_outermost else _HIDDEN_MASK)
        )


@compilable
class Gymnasium(Environment):
    def __init__(self, sandbox: Sandbox, observation: Any, mask: tuple[int, ...] | None) -> None:
        super().__init__(sandbox, 1)
        env = sandbox.subject
        self.observation, self.mask = observation, mask
        self._has_hole_card = type(env.unwrapped).__module__ == f"{_TOY_TEXT}.blackjack"
        self._asks_for_mask = env.has_wrapper_attr("action_masks")

    def action_space(self) -> Any:
        return self.sandbox.subject.action_space

    def observed(self) -> tuple[Any, Any]:
        observation = self.observation if self.steps else self.sandbox.shown
        if observation is None:
            raise no_features(self.sandbox.name, "it does not keep its observation. Pass observation= too")
        return getattr(self.sandbox.subject, "observation_space", None), observation

    def step(self, action: Any) -> None:
        env = self.sandbox.subject
        if self._has_hole_card:
            from gymnasium.envs.toy_text.blackjack import draw_card

            # The deck is endless, so the dealer's secret card may as well be drawn now.
            env.unwrapped.dealer[1] = draw_card(env.np_random)
        if _has_only_time_limits(env) or self.mask is None:
            returned = env.step(action)
            shown = [(returned[0], returned[-1])]
        else:
            returned, shown = masks.listening(env, "step", action)
        observation, reward, terminated, truncated, info = returned
        self.observation, self.over = observation, bool(terminated or truncated)
        self.totals = (self.totals[0] + float(reward.item() if isinstance(reward, np.ndarray) else reward),)
        if self._asks_for_mask or self.mask is not None or spaces.mask_in(info, observation) is not None:
            self.mask = None if self.over else masks.legal_places(self.sandbox.name, env, shown)


@compilable
class StochasticGymnasium(Stochastic, Gymnasium):
    pass


@compilable
class SampledGymnasium(Sampling, Gymnasium):
    pass


@compilable
class StochasticSampledGymnasium(Stochastic, Sampling, Gymnasium):
    pass


@compilable
class HiddenGymnasium(Hidden, Gymnasium):
    def call_redraw(self, player: int, rng: Rng) -> Any:
        return self.redraw(self.sandbox.subject, rng)

    def observation_for(self, player: int) -> Any:
        return self.view()


@compilable
class HiddenSampledGymnasium(Sampling, HiddenGymnasium):
    pass


# By whether the steps draw, and whether the actions are sampled.
_CLASSES: dict[tuple[bool, bool], type[Gymnasium]] = {
    (False, False): Gymnasium,
    (True, False): StochasticGymnasium,
    (False, True): SampledGymnasium,
    (True, True): StochasticSampledGymnasium,
}
