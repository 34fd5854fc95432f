"""What Gymnasium's and PettingZoo's environments have in common."""

import copy
import re
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from playout.adapters import _spaces as spaces
from playout.adapters._copying import reach_of_subject
from playout.adapters._libraries import RefusedError, no_features
from playout.adapters._sandbox import Sandbox, UnexpectedDrawError
from playout.adapters._screens import forget_pictures
from playout.adapters._settings import settings_of
from playout.compiler.runtime.primitives import is_native
from playout.contract.errors import GameError
from playout.contract.game import Game
from playout.contract.move_text import illegal_move
from playout.contract.objects.addresses import refuse_stale_ids
from playout.native.rng import Rng

# Wrappers that check, record or show an episode without changing it. A search's copies leave them out.
PASSIVE_WRAPPERS = frozenset(
    {"PassiveEnvChecker", "OrderEnforcing", "RecordEpisodeStatistics", "RecordVideo", "HumanRendering"}
    | {"RenderCollection", "OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper"}
    | {"CaptureStdoutWrapper"}
)
_RENDERED_LAZILY = ("gymnasium.envs.classic_control", "gymnasium.envs.toy_text", "pettingzoo.classic")
_HIGHLIGHTED = re.compile(r"(?:\x1b\[4\d[\d;]*m)(?:\x1b\[[\d;]*m)*.")
_ESCAPE = re.compile(r"\x1b\[[\d;]*m")


def layers(env: Any) -> list[Any]:
    """The wrappers from the outside in, and then the environment."""
    found = [env]
    while found[-1] is not env.unwrapped and hasattr(found[-1], "env"):
        found.append(found[-1].env)
    return found


def awaits_reset(env: Any) -> bool:
    return any(vars(layer).get("_has_reset") is False for layer in layers(env))


def is_from(package: str, value: object) -> bool:
    return type(value).__module__.startswith(f"{package}.")


def adopt(name: str, env: Any) -> Sandbox:
    """A copy of the caller's environment that renders and records nothing.

    Its constant parts, such as spaces and metadata, are shared by all later copies.
    """
    passive = [
        layer
        for layer in reversed(layers(env))
        if type(layer).__name__ in PASSIVE_WRAPPERS
        and (is_from("gymnasium", layer) or is_from("pettingzoo", layer))
    ]
    sandbox = Sandbox(name, env).copy(without=passive)
    refuse_stale_ids(env, sandbox.subject, reach_of_subject(sandbox.subject), is_refreshed=False)
    for layer in layers(sandbox.subject):
        _give_own_spaces(layer)
        if any(is_from(package, layer) for package in _RENDERED_LAZILY):
            forget_pictures(layer)
    sandbox = sandbox.copy()
    sandbox.settings = settings_of(layers(sandbox.subject))
    for layer in layers(sandbox.subject):
        own = vars(layer)
        if own.get("render_mode") == "human":
            own["render_mode"] = None
        constants = [own.get(name) for name in ("spec", "_cached_spec", "metadata", "_saved_kwargs")]
        for value in own.values():
            # Some environments resize a Discrete as they go.
            value = value.spaces if isinstance(value, spaces.SpacesByAgent) else value
            held = value.values() if type(value) is dict else [value]
            for space in (part for part in held if spaces.kind_of(part) not in (None, "Discrete")):
                spaces.make_shareable(space)
                constants.append(space)
        sandbox.share(constants)
    return sandbox


def _give_own_spaces(layer: Any) -> None:
    """Move spaces from the class to the instance, or copies would share the caller's generator in them."""
    for name in dir(type(layer)):
        member: Any = getattr(type(layer), name, None)
        if spaces.is_space(type(member)):
            vars(layer).setdefault(name, member)
        elif name in ("action_space", "observation_space") and hasattr(member, "cache_info"):
            by_agent = {agent: member.__wrapped__(layer, agent) for agent in layer.possible_agents}
            vars(layer).setdefault(name, spaces.SpacesByAgent(by_agent))


def require_supported(name: str, space: Any) -> None:
    if not spaces.is_supported(space):
        raise RefusedError(name, f"actions in {space} can be neither listed nor sampled")


class Environment(Game):
    """An environment as a game.

    `totals` are each seat's rewards since it was wrapped. `mask` has the indices of the legal actions, or is
    None if all are legal.
    """

    running_score, stochastic = True, False

    def __init__(self, sandbox: Sandbox, players: int) -> None:
        self.sandbox, self.players = sandbox, players
        self.totals = (0.0,) * players
        self.steps, self.over = 0, False
        self.observation: Any = None
        self.mask: tuple[int, ...] | None = None

    def action_space(self) -> Any:
        raise NotImplementedError

    def step(self, action: Any) -> None:
        raise NotImplementedError

    def observed(self) -> tuple[Any, Any]:
        """The observation space of the agent to move, and its observation."""
        raise NotImplementedError

    def moves(self) -> Any:
        return spaces.listed(self.action_space(), self.mask)

    def play(self, move: Any) -> None:
        if self.mask is not None and move - self.action_space().start not in self.mask:
            raise illegal_move(repr(move), [*map(str, self.moves())])
        self.steps += 1
        action = move if type(move) is int else copy.deepcopy(move)  # an environment may clip it in place
        if is_native():
            self.step(action)
            return
        rng = self.rng
        self.sandbox.seed(rng)
        luck = rng.state
        with self.sandbox.running():
            self.step(action)
        if rng.state != luck and not self.stochastic:
            raise UnexpectedDrawError  # the step sampled a space, which draws from `rng`

    @property
    def _playout_wraps(self) -> str:
        *wrappers, _ = layers(self.sandbox.subject)
        return " of ".join([*(type(wrapper).__name__ for wrapper in wrappers), self.sandbox.name])

    def _playout_surroundings(self) -> AbstractContextManager[None]:
        """Machine code takes globals for constants, so it is made while the settings are in force."""
        return self.sandbox.running()

    def is_over(self) -> bool:
        return self.over

    def score(self, player: int) -> float:
        return self.totals[player]

    def view(self) -> Any:
        """All that the agent has been shown of this position, in a form that can be hashed."""
        return spaces.frozen(self.observation), self.mask, self.totals, self.steps, self.over

    def features(self) -> Any:
        space, observation = self.observed()
        if (array := spaces.as_array(space, observation)) is None:
            raise no_features(
                self.sandbox.name,
                f"its observation is no array of numbers in the space {space}. An observation wrapper can "
                "make it one",
            )
        return array

    def move_index(self, move: Any) -> int:
        return spaces.place_of(self.action_space(), move)

    def move_name(self, move: Any) -> str:
        return spaces.name_of(move)

    def __str__(self) -> str:
        rewards = ", ".join(f"{total:g}" for total in self.totals)
        heading = f"{self.sandbox.name}, step {self.steps}, reward {rewards}"
        return f"{heading}\n{self.drawing()}".rstrip()

    def drawing(self) -> str:
        """The environment's own text, with @ for a highlighted cell, or else the observation."""
        env = self.sandbox.copy().subject.unwrapped
        if "ansi" in getattr(env, "metadata", {}).get("render_modes", ()):
            vars(env)["render_mode"] = "ansi"
            with self.sandbox.running():
                return _ESCAPE.sub("", _HIGHLIGHTED.sub("@", str(env.render()))).strip("\n")
        observation = self.observation if self.steps or self.sandbox.shown is None else self.sandbox.shown
        with np.printoptions(precision=3, suppress=True, threshold=200):
            return "" if observation is None else str(observation)


class Stochastic(Environment):
    """Mixed in where steps draw random numbers."""

    stochastic = True

    def key(self) -> Any:
        """Outcomes share a node if they look the same, so that a plan depends only on what the agent sees."""
        return self.view()


class Hidden(Environment):
    """Mixed in where the caller's function `redraw` deals the secrets anew."""

    stochastic = True
    redraw: Any

    def call_redraw(self, player: int, rng: Rng) -> Any:
        raise NotImplementedError

    def resample(self, player: int, rng: Rng) -> None:
        if is_native():
            returned = self.call_redraw(player, rng)
        else:
            self.sandbox.seed(rng)  # the function may draw from the environment's own generators
            with self.sandbox.running():
                returned = self.call_redraw(player, rng)
        if returned is not None:
            raise GameError("resample= must change the environment that it is given, and return nothing.")


class Sampling(Environment):
    """Mixed in where the actions are too many to list."""

    moves = Game.moves
    move_index = None  # type: ignore[assignment]

    def sample_move(self, rng: Rng) -> Any:
        return spaces.sample(self.action_space(), rng)

    def parse_move(self, text: str) -> Any:
        return spaces.parse(self.action_space(), text)
