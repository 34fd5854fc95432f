"""Environments as users write them, behind common wrappers."""

import functools
import random

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from playout import adapters

# For tests that are not about secrets.
from_gymnasium = functools.partial(adapters.from_gymnasium, perfect_information=True)

STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Orchard(gymnasium.Env):
    """Walk a grid to a fruit, which grows again somewhere else. The walls are masked."""

    def __init__(self, size=4):
        self.size, self.action_space = size, spaces.Discrete(4)
        square = spaces.Box(0, size - 1, (2,), np.int64)
        self.observation_space = spaces.Dict(
            {"walker": square, "fruit": square, "action_mask": spaces.MultiBinary(4)}
        )

    def _get_obs(self):
        mask = [all(0 <= at < self.size for at in self.walker + np.array(step)) for step in STEPS]
        return {"walker": self.walker, "fruit": self.fruit, "action_mask": np.array(mask, np.int8)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.walker, self.fruit = np.zeros(2, np.int64), self.np_random.integers(1, self.size, size=2)
        return self._get_obs(), {}

    def step(self, action):
        self.walker = self.walker + np.array(STEPS[action])
        assert self.walker.min() >= 0
        has_picked = np.array_equal(self.walker, self.fruit)
        if has_picked:
            self.fruit = self.np_random.integers(0, self.size, size=2)
        return self._get_obs(), 3.0 * has_picked, False, False, {"has_picked": has_picked}


class Tiring(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward - 0.25


def orchard():
    """Flattening hides the mask."""
    env = wrappers.TimeLimit(Tiring(wrappers.ClipReward(Orchard(), 0, 2)), 12)
    return wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(env))


class Cart(gymnasium.Env):
    """Push a cart to the middle of a track. Nothing is drawn."""

    action_space = spaces.Box(-2, 2, (1,), np.float32)
    observation_space = spaces.Box(-np.inf, np.inf, (2,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = np.array([1.0, 0.0])
        return self.state.astype(np.float32), {}

    def step(self, action):
        self.state += 0.2 * np.array([self.state[1], np.tanh(action[0])])
        return self.state.astype(np.float32), float(np.exp(-(self.state[0] ** 2))), False, False, {}


def cart():
    env = wrappers.RescaleAction(wrappers.TimeLimit(Cart(), 15), np.float32(-1), np.float32(1))
    env = wrappers.NormalizeObservation(wrappers.ClipAction(env))
    return wrappers.FrameStackObservation(wrappers.TransformReward(env, lambda reward: 2 * reward), 2)


class Guess(gymnasium.Env):
    """Guess each draw of one source of luck."""

    observation_space = spaces.Discrete(1)

    def __init__(self):
        self.action_space, self.coin = spaces.Discrete(8), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.coin.seed(seed)
        self.dice = random.Random(seed)
        return 0, {}

    def step(self, action):
        draws = self.np_random.integers(2), self.dice.randrange(2), random.randrange(2), self.coin.sample()
        return 0, float(draws[action // 2] == action % 2), True, False, {}


class Wide(Cart):
    action_space = spaces.Box(-2, 2, (3,), np.float32)


def wide():
    return wrappers.TimeLimit(Wide(), 50)
