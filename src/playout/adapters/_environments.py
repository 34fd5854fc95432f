"""What Gymnasium's and PettingZoo's environments have in common."""

import copy
import re
from typing import Any

import numpy as np

from playout.adapters import _spaces as spaces
from playout.adapters._libraries import RefusedError
from playout.adapters._sandbox import Sandbox
from playout.contract.game import Game
from playout.contract.move_text import illegal_move
from playout.native.rng import Rng

# They check, record or show a real episode, and leave its course alone.
_ONLOOKERS = frozenset(
    {"PassiveEnvChecker", "OrderEnforcing", "RecordEpisodeStatistics", "RecordVideo", "HumanRendering"}
    | {"RenderCollection", "OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper"}
    | {"CaptureStdoutWrapper"}
)
_HIGHLIGHTED = re.compile(r"(?:\x1b\[4\d[\d;]*m)(?:\x1b\[[\d;]*m)*.")
_ESCAPE = re.compile(r"\x1b\[[\d;]*m")


def layers(env: Any) -> list[Any]:
    """The wrappers from the outside in, and then the environment."""
    found = [env]
    while found[-1] is not env.unwrapped and "env" in vars(found[-1]):
        found.append(found[-1].env)
    return found


def is_from(package: str, value: object) -> bool:
    return type(value).__module__.startswith(f"{package}.")


def adopt(name: str, env: Any) -> Sandbox:
    """A copy that shows and records nothing."""
    onlookers = [
        layer
        for layer in reversed(layers(env))
        if type(layer).__name__ in _ONLOOKERS
        and (is_from("gymnasium", layer) or is_from("pettingzoo", layer))
    ]
    sandbox = Sandbox(name, env).copy(without=onlookers)
    for layer in layers(sandbox.subject):
        own = vars(layer)
        if own.get("render_mode") == "human":
            own["render_mode"] = None
        constants = [own.get(name) for name in ("spec", "_cached_spec", "metadata", "_saved_kwargs")]
        for value in own.values():
            # Some environments resize a Discrete as they go.
            held = value.values() if type(value) is dict else [value]
            constants += [part for part in held if spaces.kind_of(part) not in (None, "Discrete")]
        sandbox.share(constants)
    return sandbox


def require_supported(name: str, space: Any) -> None:
    if not spaces.is_supported(space):
        raise RefusedError(name, f"actions in {space} can be neither listed nor sampled")


class Environment(Game):
    """`totals` are the rewards since it was wrapped, and `mask` the places of the legal actions."""

    running_score = True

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

    def moves(self) -> Any:
        return spaces.listed(self.action_space(), self.mask)

    def play(self, move: Any) -> None:
        if self.mask is not None and move - self.action_space().start not in self.mask:
            raise illegal_move(repr(move), [*map(str, self.moves())])
        self.sandbox.seed(self.rng)
        self.steps += 1
        # An environment may clip its action in place.
        self.step(move if type(move) is int else copy.deepcopy(move))

    def is_over(self) -> bool:
        return self.over

    def score(self, player: int) -> float:
        return self.totals[player]

    def view(self) -> Any:
        return spaces.frozen(self.observation), self.mask, self.totals, self.steps, self.over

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
            return _ESCAPE.sub("", _HIGHLIGHTED.sub("@", str(env.render()))).strip("\n")
        with np.printoptions(precision=3, suppress=True, threshold=200):
            return "" if self.observation is None else str(self.observation)


class Drawing(Environment):
    stochastic = True

    def key(self) -> Any:
        """Later moves may depend on what the agent is shown, and on nothing else."""
        return self.view()


class Sampling(Environment):
    moves = Game.moves

    def sample_move(self, rng: Rng) -> Any:
        return spaces.sample(self.action_space(), rng)

    def parse_move(self, text: str) -> Any:
        return spaces.parse(self.action_space(), text)
