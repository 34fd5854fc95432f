"""PettingZoo's environments."""

import pickle

import pettingzoo
import pytest
from gymnasium import spaces
from test_adapters_environments import started

import playout
from playout.adapters import from_pettingzoo


def zoo(name, *actions, **options):
    env = started(pettingzoo.make("aec", f"classic/{name}", **options))
    for action in actions:
        env.step(action)
    return env


@pytest.mark.parametrize(
    ("name", "actions", "win"), [("connect_four", [3, 0, 3, 0, 3, 1], 3), ("tictactoe", [0, 3, 1, 4, 8], 5)]
)
def test_pettingzoo_wins_from_either_seat(name, actions, win):
    env = zoo(name, *actions)
    game = pickle.loads(pickle.dumps(from_pettingzoo(env)))
    result, agent = playout.search(game, simulations=60, seed=0), env.agent_selection
    assert (result.move, result.proven, str(game).count("X")) == (win, 1, 3)
    playout.check(game, games=2)
    env.step(result.move)
    assert env.rewards[agent] == from_pettingzoo(env).score(game.player) == 1


@pytest.mark.parametrize(("name", "options", "count"), [("chess", {}, 20), ("go", {"board_size": 5}, 26)])
def test_pettingzoo_masks(name, options, count):
    game = from_pettingzoo(zoo(name, **options))
    assert len(game.moves()) == count and playout.check(game, games=1, horizon=6).moves == 6


class Counting(pettingzoo.AECEnv):
    """Three agents add 1 or 2 in turn, for as many points. Whoever passes 3 is out."""

    possible_agents, metadata = ["a", "b", "c"], {}

    def action_space(self, agent):
        return spaces.Discrete(2, start=1)

    def observe(self, agent):
        return self.count

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.count = [*"abc"], "a", 0
        self.rewards, self._cumulative_rewards = dict.fromkeys("abc", 0), dict.fromkeys("abc", 0)
        self.terminations, self.truncations = dict.fromkeys("abc", False), dict.fromkeys("abc", False)
        self.infos = {agent: {} for agent in "abc"}

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        self._clear_rewards()
        self.count += action
        self.rewards[agent], self.terminations[agent] = action, self.count > 3
        self.agent_selection = self.agents[(self.agents.index(agent) + 1) % len(self.agents)]
        self._deads_step_first()


def test_agents_that_drop_out_one_by_one():
    game = from_pettingzoo(started(Counting()), perfect_information=True)
    playout.check(game, games=5)
    for action in (2, 2, 1, 2):
        game.play(action)
    assert game.is_over() and [*map(game.score, range(3))] == [4, 2, 1]


def test_what_cannot_be_played_in_turns_is_refused():
    for env in (zoo("rps"), pettingzoo.make("parallel", "classic/rps")):
        with pytest.raises(playout.PlayoutError, match="at once"):
            from_pettingzoo(env, resample=lambda env, agent, rng: None)
    with pytest.raises(ValueError, match="reset"):
        from_pettingzoo(pettingzoo.make("aec", "classic/tictactoe"))
