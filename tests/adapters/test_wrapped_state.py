"""What an environment does not keep, or keeps awkwardly: masks, endings, pictures, spaces and settings."""

import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pygame
import pytest
from gymnasium import spaces, wrappers
from own_environments import from_gymnasium

import playout
from playout.adapters import from_pettingzoo


def started(env, seed=0, **options):
    env = gymnasium.make(env, **options) if isinstance(env, str) else env
    env.reset(seed=seed)
    return env


class Errands(gymnasium.Env):
    """Each of three once. A later one pays more for a higher number, and a repeat would pay most."""

    action_space = spaces.Discrete(3)
    observation_space = spaces.Dict(count=spaces.Discrete(4), action_mask=spaces.MultiBinary(3))

    def look(self):
        return {"count": len(self.run), "action_mask": np.int8([one not in self.run for one in range(3)])}

    def reset(self, *, seed=None, options=None):
        self.run = []
        return self.look(), {}

    def step(self, action):
        self.run.append(action)
        return self.look(), float(action * len(self.run)), len(self.run) == 3, False, {}


class Reversed(gymnasium.ActionWrapper):
    def action(self, action):
        return 2 - action


HIDERS = {
    "flatten": wrappers.FlattenObservation,
    "filter": lambda env: wrappers.FilterObservation(env, ["count"]),
    "stack": lambda env: wrappers.FrameStackObservation(env, 2),
    "several": lambda env: wrappers.TimeLimit(
        wrappers.NormalizeObservation(wrappers.FlattenObservation(env)), 9
    ),
}


@pytest.mark.parametrize("wrap", HIDERS)
def test_a_mask_holds_under_observation_wrappers(wrap):
    result = playout.search(from_gymnasium(started(HIDERS[wrap](Errands()))), simulations=60, seed=0)
    assert (result.best.moves, result.proven) == ([0, 1, 2], 8)
    assert isinstance(Errands.observation_space["count"].np_random, np.random.Generator)


def test_a_hidden_mask_is_recovered_or_asked_for_in_mid_episode():
    flat, filtered = started(HIDERS["flatten"](Errands())), started(HIDERS["filter"](Errands()))
    assert from_gymnasium(flat, observation=flat.step(1)[0]).moves() == [0, 2]
    with pytest.raises(ValueError, match="a wrapper hides it"):
        from_gymnasium(filtered, observation=filtered.step(1)[0])
    game = from_gymnasium(filtered, info={"action_mask": [1, 0, 1]})
    assert playout.search(game, simulations=20, seed=0).best.moves == [0, 2]


def test_a_mask_follows_a_wrapper_that_renumbers_actions():
    env = started(Reversed(Errands()))
    assert playout.search(from_gymnasium(env), simulations=60, seed=0).best.moves == [2, 1, 0]
    assert from_gymnasium(env, observation=env.step(0)[0]).moves() == [1, 2]


def finished(env, policy):
    """The episode is live before each step, and the environment is returned after the last."""
    has_ended, observation = False, env.reset(seed=0)[0]
    for step in range(2000):
        if step < 30:
            assert not from_gymnasium(env, observation=observation).is_over()
        observation, _, has_ended, *_ = env.step(policy(step, observation))
        if has_ended:
            return env
    raise AssertionError("it goes on")


@pytest.mark.parametrize(
    ("name", "options", "policy"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, lambda step, _: [1, 2][step]),
        ("FrozenLake-v1", {"is_slippery": False}, lambda step, _: [1, 1, 2, 2, 1, 2][step]),
        ("CliffWalking-v1", {}, lambda step, _: [0, *[1] * 11, 2][step]),
        ("CartPole-v1", {}, lambda *_: 0),
        ("MountainCar-v0", {}, lambda _, seen: 2 * int(seen[1] >= 0)),
        ("Blackjack-v1", {}, lambda *_: 1),
    ],
)
def test_the_end_of_one_of_gymnasiums_episodes(name, options, policy):
    game = from_gymnasium(finished(gymnasium.make(name, **options), policy))
    assert game.is_over()
    with pytest.raises(playout.PlayoutError, match="over"):
        playout.search(game, simulations=1)


def test_a_delivered_passenger_ends_the_ride():
    env = started("Taxi-v4")
    env.unwrapped.s = env.unwrapped.encode(0, 0, 4, 0)
    env.step(1)
    assert not from_gymnasium(env).is_over()
    assert env.step(5)[2] and from_gymnasium(env).is_over()


class Line(gymnasium.Env):
    action_space, observation_space = spaces.Discrete(2), spaces.Box(-np.inf, np.inf, (1,))

    def __init__(self, has_ended, stride=1):
        self.has_ended, self.stride = has_ended, stride

    def reset(self, *, seed=None, options=None):
        self.place, self.time, self.done = 0 * self.stride, 0 * self.stride, False
        return np.float32([0]), {}

    def step(self, action):
        self.place, self.time = self.place + (2 * action - 1) * self.stride, self.time + self.stride
        return np.float32([self.place]), 1.0, self.has_ended(self), False, {}


def flagged(env):
    env.done = env.place == 25
    return env.done


@pytest.mark.parametrize("rule", [lambda env: env.time == 6, lambda env: abs(env.place) == 3, flagged])
def test_the_end_of_your_own_episode(rule):
    assert from_gymnasium(finished(Line(rule), lambda *_: 1)).is_over()


def test_an_end_that_cannot_be_told_is_warned_of():
    env = started(Line(lambda env: env.time > 1, stride=0.3))
    assert [env.step(1)[2] for _ in range(4)] == [False, False, False, True]
    with pytest.warns(UserWarning, match="ended=True"):
        from_gymnasium(env)
    assert [from_gymnasium(env, ended=ended).is_over() for ended in (True, False)] == [True, False]


class Painter(gymnasium.Env):
    """The canvas is its only state. Each of four cells pays once."""

    action_space, observation_space = spaces.Discrete(4), spaces.Box(0, 255, (4, 1, 3), np.uint8)

    def reset(self, *, seed=None, options=None):
        self.canvas, self.clock = pygame.Surface((4, 1)), pygame.time.Clock()
        self.cells = [self.canvas.subsurface((x, 0, 1, 1)) for x in range(4)]
        self.brush = pygame.Surface((1, 1), pygame.SRCALPHA)
        self.brush.fill((200, 0, 0, 255))
        return pygame.surfarray.array3d(self.canvas), {}

    def step(self, action):
        self.clock.tick()
        was_blank = self.canvas.get_at((action, 0)).r == 0
        self.cells[action].blit(self.brush, (0, 0))
        return pygame.surfarray.array3d(self.canvas), float(was_blank * action), False, False, {}


def test_surfaces_are_copied_and_pickled():
    env = started(wrappers.TimeLimit(Painter(), 3))
    env.step(3)
    for game in (from_gymnasium(env), pickle.loads(pickle.dumps(from_gymnasium(env)))):
        result = playout.search(game, simulations=100, seed=0)
        assert (sorted(result.best.moves), result.proven) == ([1, 2], 3)
    assert pygame.surfarray.array3d(env.unwrapped.canvas)[:, 0, 0].tolist() == [0, 0, 0, 200]


def test_a_view_of_a_surface_is_refused():
    env = started(Painter())
    env.reds = pygame.surfarray.pixels3d(env.canvas)[..., 0]
    with pytest.raises(playout.PlayoutError, match="`reds` holds a view of a Surface's pixels"):
        from_gymnasium(env)


def test_an_observation_that_is_rendered(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False, render_mode="rgb_array", desc=["SF", "HG"])
    env = started(wrappers.AddRenderObservation(lake))
    game = from_gymnasium(env)
    game.play(2)
    assert np.array_equal(game.features(), env.step(2)[0])


def test_a_simulator_whose_state_cannot_be_seen():
    class Engine(bytearray):
        def __deepcopy__(self, memo):
            assert isinstance(memo, dict)  # as pybind11 does
            return Engine(self)

    class Simulated(gymnasium.Env):
        action_space, observation_space = spaces.Discrete(2), spaces.Box(0, 255, (1,), np.uint8)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.engine = Engine([self.np_random.integers(1, 100)])
            return np.uint8([*self.engine]), {}

        def step(self, action):
            self.engine[0] += 1
            return np.uint8([*self.engine]), float(action), False, False, {}

    env = started(wrappers.TimeLimit(Simulated(), 3))
    env.step(0)
    game = from_gymnasium(env)
    assert playout.search(game, simulations=20, seed=0).proven == 2
    with pytest.raises(playout.PlayoutError, match="Pass observation="):  # and not that of the start
        game.features()


class Rival(gymnasium.Env):
    """Guess what a space draws."""

    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(1)
    on_the_class = spaces.Discrete(2)

    def __init__(self, source):
        self.source, self.own = source, spaces.Discrete(2)
        self.box, self.nested = spaces.Box(0, 2), spaces.Dict(coin=spaces.Discrete(2))

    def reset(self, *, seed=None, options=None):
        if "seeded" in self.source:
            for space in (self.own, self.box, self.nested):
                space.seed(seed)
        return 0, {}

    def step(self, action):
        drawn = getattr(self, self.source.split()[-1]).sample()
        coin = drawn["coin"] if isinstance(drawn, dict) else int(np.sum(drawn))
        return 0, float(coin == action), True, False, {}


@pytest.mark.parametrize(
    "source", ["own", "box", "nested", "on_the_class", "seeded own", "seeded box", "seeded nested"]
)
def test_a_sampled_space_follows_the_seed(source):
    env = started(Rival(source))
    before = pickle.dumps((env, Rival.on_the_class))
    game = from_gymnasium(env)
    first, again, other = (
        playout.search(game, simulations=300, seed=seed, selection=playout.UCT(c=9)).moves
        for seed in (1, 1, 2)
    )
    assert first == again != other and all(0.35 < row.mean < 0.65 for row in first)
    assert pickle.dumps((env, Rival.on_the_class)) == before


def test_features_are_the_observation_and_a_network_leads():
    env = started("CartPole-v1", 5)
    observation = env.step(1)[0]
    game = from_gymnasium(env)
    assert np.array_equal(game.features(), observation) and game.features().dtype == np.float32
    seen = []

    def network(features):
        seen.extend(features.tolist())
        return np.tile([0.02, 0.98], (len(features), 1)), np.zeros(len(features))

    assert playout.search(game, evaluator=network, simulations=6, batch=1, seed=0).move == 1
    assert env.step(1)[0].tolist() in seen


def test_features_of_other_spaces():
    lake = started("FrozenLake-v1", is_slippery=False)
    lake.step(1)
    assert from_gymnasium(lake).features().tolist() == np.eye(16)[4].tolist()
    assert from_gymnasium(started(Errands())).features().tolist() == [1, 0, 0, 0, 1, 1, 1]
    doubled = started(
        wrappers.TransformObservation(gymnasium.make("Pendulum-v1"), lambda seen: 2 * seen, None)
    )
    observation = doubled.step(np.float32([1]))[0]
    assert np.array_equal(from_gymnasium(doubled).features(), observation)
    stacked = started(wrappers.FrameStackObservation(gymnasium.make("CartPole-v1"), 2))
    observation = stacked.step(0)[0]
    with pytest.raises(playout.PlayoutError, match="Pass observation="):
        from_gymnasium(stacked).features()
    assert np.array_equal(from_gymnasium(stacked, observation=observation).features(), observation)


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(4, start=-2),
        spaces.MultiDiscrete([2, 3], start=[-1, 4]),
        spaces.MultiBinary([2, 2]),
        spaces.Dict(gear=spaces.Discrete(3), pair=spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(2)])),
    ],
    ids=lambda space: type(space).__name__,
)
def test_move_indices_count_the_actions(space):
    class Still(Rival):
        action_space = space

        def step(self, action):
            return 0, 0.0, True, False, {}

    game = from_gymnasium(started(Still("")))
    assert [*map(game.move_index, game.moves())] == [*range(len(game.moves()))]


def test_pettingzoo_features_are_the_movers_planes():
    env = started(pettingzoo.make("aec", "classic/connect_four"))
    env.step(3)
    game = from_pettingzoo(env)
    assert np.array_equal(game.features(), env.observe("player_1")["observation"])

    def network(features):
        return np.tile(np.eye(7)[5] * 0.93 + 0.01, (len(features), 1)), np.zeros(len(features))

    assert playout.search(game, evaluator=network, simulations=20, batch=1, seed=0).move == 5


def test_the_size_of_a_go_board_goes_with_its_game():
    small = from_pettingzoo(started(pettingzoo.make("aec", "classic/go", board_size=5)))
    large = started(pettingzoo.make("aec", "classic/go", board_size=7))
    script = (
        "import pickle, sys; game = pickle.load(sys.stdin.buffer); game.play(24); print(len(game.moves()))"
    )
    worker = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(small), capture_output=True)
    small.play(24)
    large.step(48)
    assert (len(small.moves()), large.last()[0]["action_mask"].sum()) == (25, 49)
    assert worker.stdout.split()[-1:] == [b"25"], worker.stderr
