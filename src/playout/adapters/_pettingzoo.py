"""PettingZoo's turn-based (AEC) environments."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playout.adapters import _secrets as secrets
from playout.adapters import _spaces as spaces
from playout.adapters import _trials as trials
from playout.adapters._compiling import compilable, in_form
from playout.adapters._copying import difference
from playout.adapters._environments import (
    Environment,
    Stochastic,
    adopt,
    is_from,
    layers,
    require_supported,
)
from playout.adapters._libraries import RefusedError, no_features, require, require_flag, wrong_type
from playout.adapters._sandbox import Sandbox
from playout.adapters._steering import keeping_global_luck
from playout.compiler.runtime.primitives import is_native
from playout.contract.game import Game
from playout.contract.random_games import random_positions
from playout.contract.randomness import drawing_from
from playout.native.rng import Rng

_BOARD_GAMES = ("tictactoe", "connect_four", "chess", "go")
_CARD_GAMES = ("rlcard_envs", "hanabi")
_POSITIONS_TRIED, _MOVES_TRIED = 12, 4


def from_pettingzoo(
    env: Any, *, stochastic: bool | None = None, perfect_information: bool = False, compiled: bool = False
) -> Game:
    """Turn a PettingZoo environment into a game, whose scores are the rewards from now on.

    Args:
        env: A turn-based `AECEnv` that has been reset. Seats follow its `possible_agents`.
        stochastic: Whether steps draw random numbers. By default the adapter finds out by trying.
        perfect_information: Let the search use what the observations leave out.
        compiled: Whether searches run the environment as machine code.
    """
    pettingzoo = require("pettingzoo")
    if not isinstance(env, pettingzoo.AECEnv | pettingzoo.ParallelEnv):
        raise wrong_type("a pettingzoo.AECEnv", env)
    require_flag("stochastic", stochastic, None)
    require_flag("perfect_information", perfect_information)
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
    if not perfect_information and any(is_from(f"pettingzoo.classic.{game}", inner) for game in _CARD_GAMES):
        raise RefusedError(name, "it has hidden cards, and PettingZoo has no way to redraw them")
    if any(vars(layer).get("_has_reset") is False for layer in layers(env)) or not hasattr(
        env, "agent_selection"
    ):
        raise ValueError(f"{name} has not started: call env.reset() first")
    for agent in env.possible_agents:
        require_supported(name, env.action_space(agent))
        if not spaces.is_listed(env.action_space(agent)):
            raise RefusedError(name, f"the actions in {env.action_space(agent)} are too many to list")
    sandbox = adopt(name, env).copy()
    if len(layers(sandbox.subject)) == 1 and any(
        is_from(f"pettingzoo.classic.{game}", inner) for game in _BOARD_GAMES
    ):
        return in_form(PettingZooDuel(sandbox.copy(sealed=True)), compiled)
    with keeping_global_luck():
        return in_form(_wrap_after_trials(sandbox, stochastic, perfect_information), compiled)


def _wrap_after_trials(sandbox: Sandbox, stochastic: bool | None, perfect_information: bool) -> "PettingZoo":
    if not perfect_information and (secret := _secret(StochasticPettingZoo(sandbox.copy()))) is not None:
        raise secrets.refusal(sandbox.name, secret)
    game: PettingZoo
    if stochastic is None:
        sealed = PettingZoo(sandbox.copy(sealed=True))
        named = any(trials.names_randomness(type(layer), "step") for layer in layers(sandbox.subject))
        game = StochasticPettingZoo(sandbox) if named or trials.draws(sealed) else sealed
    else:
        game = StochasticPettingZoo(sandbox) if stochastic else PettingZoo(sandbox)
    trials.require_faithful_copies(game)
    if not perfect_information:
        secrets.require_none(StochasticPettingZoo(sandbox.copy()), _restart)
    return game


def _reset(env: Any, seed: int) -> None:
    env.reset(seed=seed)


def _restart(sandbox: Sandbox, seed: int) -> "PettingZoo":
    _reset(sandbox.subject, seed)
    return StochasticPettingZoo(sandbox)


def _secret(game: "PettingZoo") -> str | None:
    """An attribute that is dealt, drawn or chosen, and that the agent to move is not shown."""
    starts = [env for _, env in trials.fresh_starts(game.sandbox, _reset)]
    for env in starts:
        dealt = difference(starts[0].unwrapped, env.unwrapped)
        if dealt is not None and len({_seen(env, agent) for agent in env.agents}) > 1:
            return dealt
    found = [
        secrets.hidden_attribute(
            ((env.agent_selection, _seen(env, env.agent_selection)), env) for env in starts
        )
    ]
    with drawing_from(Rng(0)):
        found += [
            secrets.hidden_attribute(_successors(state))
            for state in random_positions(game, Rng(1), _POSITIONS_TRIED)
        ]
    return next((secret for secret in found if secret is not None), None)


def _seen(env: Any, agent: Any) -> Any:
    observation = env.observe(agent)
    if isinstance(observation, dict):
        observation = {name: part for name, part in observation.items() if name != "action_mask"}
    return spaces.frozen(observation)


def _successors(state: "PettingZoo") -> Iterator[tuple[Any, Any]]:
    """What is seen after a few moves, with the environment. Each is played twice, to show any draws."""
    for move in [*state.moves()[:_MOVES_TRIED]] * 2:
        later = state.copy()
        later.play(move)
        if not later.is_over():
            yield (later.player, later.mask, spaces.frozen(later.observation)), later.sandbox.subject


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
