"""Gymnasium. The real environment judges: what a search finds must replay on it."""

import copy
import io
import pickle
import random
import threading
from collections import deque

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils import EzPickle
from own_environments import from_gymnasium

import playout


def started(env, seed=0, **options):
    env = gymnasium.make(env, **options) if isinstance(env, str) else env
    env.reset(seed=seed)
    return env


def replay(env, actions):
    steps = [env.step(action) for action in actions]
    assert [step[2] or step[3] for step in steps] == [False] * (len(steps) - 1) + [True]
    return sum(step[1] for step in steps)


class Walk(gymnasium.Env):
    """Four steps, and a point for ending on square 2."""

    action_space, observation_space = spaces.Discrete(2, start=1), spaces.Discrete(99)

    def __init__(self):
        self.path = []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.path = []
        return 0, {}

    def step(self, action):
        self.path.append(1 if action == 2 else -1)
        done = len(self.path) == 4
        return sum(self.path) + 9, float(done and sum(self.path) == 2), done, False, {}


class Rebuilt(Walk, EzPickle):
    def __init__(self):
        Walk.__init__(self)
        EzPickle.__init__(self)


class Forgetful(Walk):
    def __deepcopy__(self, memo):
        return Forgetful()


class Stateless(Walk):
    def __getstate__(self):
        return {"path": []}


class Nested(Walk):
    def __init__(self):
        self.inner = deque([Rebuilt()])

    def step(self, action):
        return self.inner[0].step(action)


@pytest.mark.parametrize("kind", [Rebuilt, Forgetful, Stateless, Nested])
def test_an_environment_whose_deepcopy_loses_its_state(kind):
    env = started(kind())
    env.step(1)
    assert copy.deepcopy(env).step(2)[0] == 10  # the square of a walk that has only just begun
    for game in (from_gymnasium(env), pickle.loads(pickle.dumps(from_gymnasium(env)))):
        result = playout.search(game, simulations=100, seed=0)
        assert (result.best.moves, result.proven) == ([2, 2, 2], 1)
    assert replay(env, result.best.moves) == 1


def test_what_cannot_be_copied_is_named():
    class Proxy:
        thisown = True

    for part, kind in [(threading.Lock(), "lock"), (Proxy(), "Proxy")]:
        env = started(Rebuilt())
        env.world = part
        with pytest.raises(playout.PlayoutError, match=f"`world` holds a {kind}, which cannot be copied"):
            from_gymnasium(env)


def test_a_loss_that_only_play_can_show_is_explained():
    class Leaky(io.BytesIO):
        def __deepcopy__(self, memo):
            return Leaky()

    class Logged(Walk):
        def step(self, action):
            self.log.write(b"step")
            return self.log.tell(), *super().step(action)[1:]

    env = started(Logged())
    env.log = Leaky()
    with pytest.raises(playout.PlayoutError, match="a copy loses some of its state"):
        from_gymnasium(env)


STEPS, COUNTS = 0, {}


def test_state_outside_the_environment_is_explained():
    class Outside(Walk):
        calls = []

        def step(self, action):
            self.calls.append(action)
            return len(self.calls), *super().step(action)[1:]

    with pytest.raises(playout.PlayoutError, match="keeps state outside itself"):
        from_gymnasium(started(Outside()))
    assert Outside.calls == []


def test_a_refusal_takes_back_what_the_trials_did_to_globals(monkeypatch):
    class Counted(Walk):
        def reset(self, **options):
            COUNTS["episodes"] += 1
            return super().reset(**options)

        def step(self, action):
            global STEPS
            STEPS += 1
            return STEPS, *super().step(action)[1:]

    monkeypatch.setitem(globals(), "STEPS", 0)
    monkeypatch.setitem(globals(), "COUNTS", {"episodes": 0})
    with pytest.raises(playout.PlayoutError, match="keeps state outside itself"):
        from_gymnasium(started(Counted()))
    assert (STEPS, COUNTS) == (0, {"episodes": 1})


def test_an_environment_that_keeps_ids_is_refused():
    class Tagged(Walk):
        def step(self, action):
            return self.places.get(id(self.tag), 0), *super().step(action)[1:]

    env = started(Tagged())
    env.tag = []
    env.places = {id(env.tag): 1}
    with pytest.raises(playout.PlayoutError, match=r"`self.places` holds the id"):
        from_gymnasium(env)


def test_a_closure_follows_the_copy():
    inner = Walk()
    env = started(gymnasium.wrappers.TransformReward(inner, lambda _: inner.path[-1] * len(inner.path)))
    best = playout.search(from_gymnasium(env), simulations=200, seed=0).best
    assert replay(env, best.moves) == best.score == 10


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {"is_slippery": False}),
        ("CliffWalking-v1", {"max_episode_steps": 15}),
        ("Taxi-v4", {"max_episode_steps": 15}),
        ("CartPole-v1", {"max_episode_steps": 40}),
        ("Pendulum-v1", {"max_episode_steps": 10}),
        ("MountainCarContinuous-v0", {"max_episode_steps": 10}),
    ],
)
def test_plans_replay(name, options):
    env = gymnasium.wrappers.RecordEpisodeStatistics(started(name, **options))
    env.reset(seed=1)
    env.action_space.seed(0)
    env.step(env.action_space.sample())
    before = pickle.dumps(env)
    game = pickle.loads(pickle.dumps(from_gymnasium(env)))
    best = playout.search(game, simulations=150, seed=0).best
    playout.check(game, games=2)
    assert name in str(game) and pickle.dumps(env) == before
    assert np.array_equal(game.parse_move(game.move_name(best.moves[0])), best.moves[0])
    assert replay(env, best.moves) == pytest.approx(best.score)


class Coin(Walk):
    """Guess the toss."""

    def __init__(self, source):
        self.source, self.luck, self.legacy = source, random.Random(1), np.random.RandomState(1)
        self.bound, self.queue = self.luck.uniform, deque([np.random.default_rng(1)])

    def step(self, action):
        toss = {
            "np_random": lambda: self.np_random.random(),
            "own": lambda: self.luck.random(),
            "legacy": lambda: self.legacy.rand(),
            "bound": lambda: self.bound(0, 1),
            "queued": lambda: self.queue[0].random(),
            "global": random.random,
        }[self.source]()
        return 0, float((toss < 0.5) == (action == 1)), True, False, {}


@pytest.mark.parametrize("source", ["np_random", "own", "legacy", "bound", "queued", "global"])
def test_a_copy_does_not_foresee_its_draws(source):
    random.seed(0)
    env = started(Coin(source))
    before = pickle.dumps(env)
    first, second = (
        playout.search(from_gymnasium(env), simulations=400, seed=0, selection=playout.UCT(c=9))
        for _ in range(2)
    )
    assert all(0.35 < row.mean < 0.65 for row in first.moves) and pickle.dumps(env) == before
    assert source == "global" or first.moves == second.moves


def test_a_draw_that_no_trial_met_is_an_error():
    class Rare(Walk):
        def step(self, action):
            self.path.append(action)
            noise = vars(self)["_np_" + "random"].normal() if len(self.path) == 70 else 0
            return 0, noise, len(self.path) == 70, False, {}

    env = started(Rare())
    with pytest.raises(playout.GameError, match="stochastic=True"):
        playout.search(from_gymnasium(env), simulations=5, seed=0)
    assert playout.search(from_gymnasium(env, stochastic=True), simulations=5, seed=0).simulations == 5


def test_slippery_ice_has_the_value_that_its_table_gives():
    env = started("FrozenLake-v1", desc=["SG", "FH"], max_episode_steps=3)
    table, values = env.unwrapped.P, [0.0] * 4
    for _ in range(3):
        values = [
            max(
                sum(p * (reward + values[to] * (not end)) for p, to, reward, end in ends)
                for ends in table[at].values()
            )
            for at in range(4)
        ]
    game = from_gymnasium(env)
    playout.check(game, games=5)
    assert playout.search(game, simulations=4000, seed=0).value == pytest.approx(values[0], abs=0.07)


def test_blackjack_does_not_peek():
    results = []
    for hole in (6, 10):
        env = started("Blackjack-v1")
        env.unwrapped.player, env.unwrapped.dealer = [10, 9], [10, hole]
        results.append(playout.search(playout.adapters.from_gymnasium(env), simulations=200, seed=0))
    assert results[0].moves == results[1].moves and results[0].move == 0


def test_limits_of_time():
    class Endless(Walk):
        def step(self, action):
            return 0, float(action), False, False, {}

    game = from_gymnasium(started(Endless()))
    assert playout.search(game, simulations=100, horizon=3, seed=0).best.score == 6
    with pytest.raises(playout.GameError, match="horizon"):
        playout.search(game, simulations=1, seed=0)
    env = started(gymnasium.wrappers.TimeLimit(Endless(), 3))
    env.step(1)
    assert playout.search(from_gymnasium(env), simulations=50, seed=0).proven == 4
    replay(env, [1, 1])
    assert from_gymnasium(env).is_over()
    with pytest.raises(ValueError, match="reset"):
        from_gymnasium(gymnasium.make("CartPole-v1"))


class Pick(Walk):
    """Each of three things once."""

    action_space = spaces.Discrete(3)

    def mask(self):
        return np.array([thing not in self.path for thing in range(3)], np.int8)

    def returned(self):
        return len(self.path), {"action_mask": self.mask()}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.returned()

    def step(self, action):
        assert action not in self.path
        self.path.append(action)
        observation, info = self.returned()
        return observation, action * len(self.path), len(self.path) == 3, False, info


class PickByObservation(Pick):
    def returned(self):
        return {"action_mask": self.mask()}, {}


class PickByMethod(Pick):
    action_masks = Pick.mask

    def returned(self):
        return 0, {}


@pytest.mark.parametrize("kind", [Pick, PickByObservation, PickByMethod])
def test_action_masks(kind):
    env = started(kind())
    assert playout.search(from_gymnasium(env), simulations=50, seed=0).best.moves == [0, 1, 2]
    observation, *_, info = env.step(2)
    assert playout.search(
        from_gymnasium(env, observation=observation, info=info), simulations=50, seed=0
    ).best.moves == [0, 1]
    if kind is not PickByMethod:
        with pytest.raises(ValueError, match="observation= and info="):
            from_gymnasium(env)


@pytest.mark.parametrize(
    "space",
    [
        spaces.MultiDiscrete([2, 3], start=[-1, 4]),
        spaces.MultiBinary([2, 2]),
        spaces.MultiBinary(80),
        spaces.Discrete(10**9),
        spaces.Box(0, 255, (2,), np.uint8),
        spaces.Box(np.float32([-np.inf, 0, -np.inf]), np.float32([np.inf, np.inf, 0])),
        spaces.Tuple([spaces.Discrete(2), spaces.Discrete(3)]),
        spaces.Dict(gear=spaces.Discrete(3), pedal=spaces.Box(-1, 1)),
    ],
    ids=lambda space: type(space).__name__,
)
def test_action_spaces(space):
    class Any(Walk):
        action_space = space

        def step(self, action):
            assert space.contains(action)
            return 0, 0.0, True, False, {}

    game = from_gymnasium(started(Any()))
    names = [game.move_name(row.move) for row in playout.search(game, simulations=30, seed=0).moves]
    assert len(set(names)) == len(names) > 3
    assert [game.move_name(game.parse_move(name)) for name in names] == names
    with pytest.raises(ValueError, match="is not a"):
        game.parse_move("-7,x")


def test_a_continuous_action_is_found():
    class Aim(Walk):
        action_space = spaces.Box(-1, 1)

        def step(self, action):
            action -= 0.3
            return 0, -(action**2), True, False, {}

    assert playout.search(from_gymnasium(started(Aim())), simulations=300, seed=0).move == pytest.approx(
        [0.3], abs=0.05
    )


def test_a_window_is_left_alone(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = started("CartPole-v1", render_mode="human")
    monkeypatch.setattr(type(env.unwrapped), "render", lambda self: pytest.fail("it was drawn"))
    game = pickle.loads(pickle.dumps(from_gymnasium(env)))
    assert playout.search(game, simulations=5, seed=0).simulations == 5
    assert env.render_mode == "human" and env.unwrapped.screen is not None
    env.close()
