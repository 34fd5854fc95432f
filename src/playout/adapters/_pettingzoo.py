"""PettingZoo's turn-based (AEC) environments."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playout.adapters import _secrets as secrets
from playout.adapters import _spaces as spaces
from playout.adapters import _trials as trials
from playout.adapters._compiling import compilable, in_form
from playout.adapters._environments import (
    Environment,
    Hidden,
    Stochastic,
    adopt,
    awaits_reset,
    is_from,
    layers,
    require_supported,
)
from playout.adapters._libraries import RefusedError, no_features, require, require_flag, wrong_type
from playout.adapters._sandbox import Sandbox
from playout.compiler.runtime.primitives import is_native
from playout.contract.game import Game
from playout.native.rng import Rng


def from_pettingzoo(
    env: Any,
    *,
    stochastic: bool | None = None,
    perfect_information: bool = False,
    resample: Callable[[Any, Any, Rng], None] | None = None,
    compiled: bool = False,
) -> Game:
    """Turn a PettingZoo environment into a game, whose scores are the rewards from now on.

    Args:
        env: A turn-based `AECEnv` that has been reset. Seats follow its `possible_agents`.
        stochastic: Whether steps draw random numbers. By default the adapter finds out by trying.
        perfect_information: Every agent may know all that the environment holds. It needs this or
            `resample`, unless it is one of PettingZoo's own board games.
        resample: A function of `(env, agent, rng)` that redraws, in a copy, all that the agent cannot know.
        compiled: Whether searches run the environment as machine code.
    """
    pettingzoo = require("pettingzoo")
    if not isinstance(env, pettingzoo.AECEnv | pettingzoo.ParallelEnv):
        raise wrong_type("a pettingzoo.AECEnv", env)
    require_flag("stochastic", stochastic, None)
    inner, metadata = env.unwrapped, getattr(env, "metadata", {})
    name = metadata.get("name", type(inner).__name__)
    if (
        isinstance(env, pettingzoo.ParallelEnv)
        or isinstance(inner, pettingzoo.ParallelEnv)
        or (metadata.get("is_parallelizable") and not perfect_information)
    ):
        raise RefusedError(
            name,
            "its agents choose at once, and in turns the later ones would see the earlier ones' actions. "
            "Write it as a playout.Game with moves_for()",
        )
    if awaits_reset(env) or not hasattr(env, "agent_selection"):
        raise ValueError(f"{name} has not started: call env.reset() first")
    for agent in env.possible_agents:
        require_supported(name, env.action_space(agent))
        if not spaces.is_listed(env.action_space(agent)):
            raise RefusedError(name, f"the actions in {env.action_space(agent)} are too many to list")
    secrets.require_declared(name, env, perfect_information, resample, "env", "agent", "rng")
    sandbox = adopt(name, env).copy()
    if resample is None and not secrets.doubt_about(env):
        return in_form(PettingZooDuel(sandbox.copy(sealed=True)), compiled)
    with trials.trying_out(sandbox):
        return in_form(_wrap_after_trials(sandbox, stochastic, resample), compiled)


def _wrap_after_trials(
    sandbox: Sandbox, stochastic: bool | None, resample: Callable[[Any, Any, Rng], None] | None
) -> "PettingZoo":
    game: PettingZoo
    if resample is not None:
        game = HiddenPettingZoo(sandbox)
        game.redraw = resample
        secrets.require_working_resample(game)
    elif stochastic is None:
        sealed = PettingZoo(sandbox.copy(sealed=True))
        game = StochasticPettingZoo(sandbox) if trials.may_draw(layers(sandbox.subject), sealed) else sealed
    else:
        game = StochasticPettingZoo(sandbox) if stochastic else PettingZoo(sandbox)
    trials.require_faithful_copies(game)
    return game


@compilable
class PettingZoo(Environment):
    def __init__(self, sandbox: Sandbox) -> None:
        self.agents = tuple(sandbox.subject.possible_agents)
        super().__init__(sandbox, len(self.agents))
        self._note_turn()
        if self.over:
            self._add(sandbox.subject.rewards)

    def action_space(self) -> Any:
        return self.sandbox.subject.action_space(self.agents[self.player])

    def observed(self) -> tuple[Any, Any]:
        env = self.sandbox.subject
        if not is_native():  # the root's features are always read in the interpreter first
            if type(env.unwrapped).observation_space is require("pettingzoo").AECEnv.observation_space:
                raise no_features(self.sandbox.name, "it has no observation_space(agent)")
            if len({spaces.layout_of(env.observation_space(agent)) for agent in self.agents}) > 1:
                raise no_features(self.sandbox.name, "its agents' observations differ in shape")
        space = env.observation_space(self.agents[self.player])
        if spaces.kind_of(space) == "Dict" and space.spaces.keys() == {"observation", "action_mask"}:
            return space["observation"], self.observation["observation"]
        return space, self.observation

    def step(self, action: Any) -> None:
        self.sandbox.subject.step(action)
        self._add(self.sandbox.subject.rewards)
        self._note_turn()

    def _add(self, rewards: dict[Any, Any]) -> None:
        pairs = zip(self.totals, self.agents, strict=True)
        self.totals = tuple(total + float(rewards.get(agent, 0)) for total, agent in pairs)

    def _note_turn(self) -> None:
        env = self.sandbox.subject

        def is_out(agent: Any) -> bool:
            return bool(env.terminations[agent] or env.truncations[agent])

        # An agent that is out is still asked once, for the action None.
        while not all(map(is_out, env.agents)) and is_out(env.agent_selection):
            env.step(None)
        self.over, self.mask = all(map(is_out, env.agents)), None
        if not self.over:
            agent = env.agent_selection
            self.player, self.observation = self.agents.index(agent), env.observe(agent)
            self.mask = spaces.allowed(spaces.mask_in(self.observation, env.infos.get(agent)))


@compilable
class StochasticPettingZoo(Stochastic, PettingZoo):
    pass


@compilable
class HiddenPettingZoo(Hidden, PettingZoo):
    def call_redraw(self, player: int, rng: Rng) -> Any:
        returned = self.redraw(self.sandbox.subject, self.agents[player], rng)
        self._note_turn()  # another agent may be to move, and now has other cards
        return returned

    def observation_for(self, player: int) -> Any:
        env, agent = self.sandbox.subject, self.agents[player]
        seen = spaces.frozen(env.observe(agent)) if agent in env.agents else None
        return seen, self.totals[player], self.player, self.over


@compilable
class PettingZooDuel(PettingZoo):
    """The library's own board games, which need no trial."""

    score_range = (-1, 1)
    zero_sum = True

    def drawing(self) -> str:
        env = self.sandbox.subject
        if is_from("pettingzoo.classic.chess", env):
            return str(env.board)
        board = (
            env._go.board
            if is_from("pettingzoo.classic.go", env)
            else getattr(env.board, "squares", env.board)
        )
        rows = np.reshape(board, env.observation_space(self.agents[0])["observation"].shape[:2])
        return "\n".join(" ".join(".XO"[cell] for cell in row) for row in rows)
