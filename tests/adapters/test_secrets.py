"""An environment whose copy holds a secret or the future is refused, or warned of. An open one is not."""

import array
import functools
import random

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from numpy.random import default_rng

import playout
from playout.adapters import from_gymnasium, from_pettingzoo
from playout.adapters._steering import Luck
from playout.cli.specs import load_game


def started(env, seed=0):
    env.reset(seed=seed)
    return env


class Market(gymnasium.Env):
    """Hold a share or not, for each change of its price."""

    action_space, observation_space = spaces.Discrete(2), spaces.Box(-np.inf, np.inf, (1,))

    def __init__(self, draw):
        self.draw = draw

    def look(self):
        return np.float32([self.prices[self.day]])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.prices, self.day = self.draw(self, seed), 0
        return self.look(), {}

    def step(self, action):
        self.day += 1
        gain = action * (self.prices[self.day] - self.prices[self.day - 1])
        return self.look(), float(gain), self.day == len(self.prices) - 1, False, {}


def seeded_globally(module, seed):
    module.seed(seed)
    return [module.random() for _ in range(6)]


def several(generator):
    return [generator.random() for _ in range(6)]


SOURCES = {
    "np_random": lambda env, _: env.np_random.normal(size=6).cumsum(),
    "a long series": lambda env, _: env.np_random.normal(size=3000).cumsum(),
    "one step ahead": lambda env, _: env.np_random.random(2),
    "backwards": lambda env, _: env.np_random.random(6)[::-1],
    "default_rng": lambda _, seed: np.random.default_rng(seed).random(6),
    "imported by name": lambda _, seed: default_rng(seed + 1).random(6),
    "unseeded": lambda *_: np.random.default_rng().random(6),
    "a child generator": lambda env, _: several(np.random.default_rng(env.np_random.integers(99999))),
    "RandomState": lambda _, seed: np.random.RandomState(seed).rand(6),
    "Random": lambda _, seed: several(random.Random(seed)),
    "numpy.random": lambda *_: np.random.rand(6),
    "random": lambda *_: several(random),
    "numpy.random.seed": lambda _, seed: seeded_globally(np.random, seed),
    "random.seed": lambda _, seed: seeded_globally(random, seed),
    "a space": lambda *_: spaces.Box(0, 1, (6,)).sample(),
}


@pytest.mark.parametrize("source", SOURCES)
def test_prices_that_reset_draws_are_refused(source):
    env = started(Market(SOURCES[source]))
    makers = np.random.default_rng, np.random.RandomState, random.seed, random.Random.seed, default_rng
    luck = random.getstate(), np.random.get_state()[1].tolist()
    with pytest.raises(playout.PlayoutError, match=r"do not show `prices`.*perfect_information=True"):
        from_gymnasium(env)
    assert luck == (random.getstate(), np.random.get_state()[1].tolist())
    assert makers == (
        np.random.default_rng,
        np.random.RandomState,
        random.seed,
        random.Random.seed,
        default_rng,
    )


class Feed(Market):
    """Its prices are in something without attributes. `read` gives a day's."""

    def __init__(self, hold, read):
        self.hold, self.read = hold, read

    def reset(self, *, seed=None, options=None):
        gymnasium.Env.reset(self, seed=seed)
        self.feed, self.day = self.hold(self.np_random.random(6).tolist()), 0
        self.price = self.read(self.feed, 0)
        return np.float32([self.price]), {}

    def step(self, action):
        self.day += 1
        before, self.price = self.price, self.read(self.feed, self.day)
        return np.float32([self.price]), action * (self.price - before), self.day == 5, False, {}


FEEDS = {
    "iterator": (iter, lambda feed, _: next(feed)),
    "over an array": (lambda prices: iter(np.array(prices)), lambda feed, _: float(next(feed))),
    "enumerate": (enumerate, lambda feed, _: next(feed)[1]),
    "closure": (lambda prices: lambda day: prices[day], lambda feed, day: feed(day)),
    "partial": (lambda prices: functools.partial(np.take, prices), lambda feed, day: float(feed(day))),
    "array.array": (lambda prices: array.array("d", prices), lambda feed, day: feed[day]),
}


@pytest.mark.parametrize("feed", FEEDS)
def test_drawn_prices_are_refused_whatever_holds_them(feed):
    with pytest.raises(playout.PlayoutError, match="do not show `feed`"):
        from_gymnasium(started(Feed(*FEEDS[feed])))


def test_foresight_can_be_asked_for():
    env = started(Market(SOURCES["np_random"]))
    result = playout.search(from_gymnasium(env, perfect_information=True), simulations=300, seed=0)
    assert result.proven == pytest.approx(np.diff(env.prices).clip(0).sum())


@pytest.mark.parametrize(
    "draw",
    [lambda *_: np.sin(np.arange(50)), lambda *_: [3, 1, 4, 5, 9, 2], lambda *_: default_rng(7).random(30)],
    ids=["array", "list", "constant seed"],
)
def test_recorded_prices_are_warned_of(draw):
    env = started(Market(draw))
    with pytest.warns(UserWarning, match="show `prices` a row at a time") as caught:
        from_gymnasium(env)
    assert caught[0].filename == __file__
    assert from_gymnasium(env, perfect_information=True).moves() == range(2)


def test_the_command_line_gives_the_warning_in_a_line(capsys, monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Tape-v0", lambda: Market(lambda *_: np.arange(9.0)))
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    load_game("gym:Tape-v0")
    assert capsys.readouterr().err.startswith("Warning: A search of Tape-v0 may cheat")


def test_prices_that_are_all_shown_are_no_secret():
    class Open(Market):
        def look(self):
            return np.float32([self.day, *self.prices])

    env = started(Open(SOURCES["np_random"]))
    result = playout.search(from_gymnasium(env), simulations=300, seed=0)
    assert result.proven == pytest.approx(np.diff(env.prices).clip(0).sum())


class Drift(gymnasium.Env):
    """A point that is pushed along a line, and paid for staying near 0."""

    action_space, observation_space = spaces.Discrete(2), spaces.Box(-np.inf, np.inf, (1,))

    def look(self):
        return np.float32([self.place])

    def wind(self):
        return 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.time = self.np_random.normal(), 0
        return self.look(), {}

    def step(self, action):
        self.place, self.time = self.place + action - 0.5 + self.wind(), self.time + 1
        return self.look(), -abs(self.place), self.time == 12, False, {}


def test_a_dealt_secret_beside_observations_that_never_recur():
    class Biased(Drift):
        def reset(self, *, seed=None, options=None):
            returned = super().reset(seed=seed)
            self.bias = self.np_random.choice([-1, 1])
            return returned

        def wind(self):
            return self.bias

    with pytest.raises(playout.PlayoutError, match="do not show `bias`"):
        from_gymnasium(started(Biased()))


def test_a_secret_in_a_wrapper():
    class Toll(gymnasium.RewardWrapper):
        def reset(self, **options):
            returned = super().reset(**options)
            self.tolls = [*self.np_random.random(12)]
            return returned

        def reward(self, reward):
            return reward - self.tolls.pop()

    with pytest.raises(playout.PlayoutError, match="do not show `tolls`"):
        from_gymnasium(started(Toll(Drift())))


def test_a_gust_that_is_drawn_a_step_ahead():
    class Gusty(Drift):
        coming = 0.0

        def wind(self):
            now, self.coming = self.coming, self.np_random.normal()
            return now

    with pytest.warns(UserWarning, match="draws `coming`"):
        from_gymnasium(started(Gusty()))


def test_a_noisy_sensor():
    class Noisy(Drift):
        def look(self):
            return super().look() + self.np_random.normal()

    with pytest.warns(UserWarning, match="noise"):
        from_gymnasium(started(Noisy()))


def test_open_environments_pass_in_silence():
    class Windy(Drift):
        def wind(self):
            self.last_gust = self.np_random.normal()
            return self.last_gust

    class Hilly(Drift):
        def reset(self, *, seed=None, options=None):
            self.slopes = default_rng(5).random(40)
            return super().reset(seed=seed)

        def wind(self):
            return self.slopes[int(self.place * 7) % 40] - 0.5

    scaled = gymnasium.wrappers.TransformObservation(gymnasium.make("CartPole-v1"), np.tanh, None)
    games = [from_gymnasium(started(env, 3)) for env in (Drift(), Windy(), Hilly(), scaled)]
    assert [game.stochastic for game in games] == [False, True, False, False]


def test_one_changed_word_changes_one_draw():
    def draws(changed):
        luck = Luck(0, changed=changed)
        with luck.steering([]):
            numbers = np.random.default_rng().integers(1 << 32, size=5, dtype=np.uint32)
        assert luck.words_used() == [(2, word) for word in range(5)]
        return numbers

    assert (draws(None) ^ draws((2, 3))).tolist() == [0, 0, 0, 0xFFFFFFFF, 0]


def test_a_pettingzoo_deck_that_nobody_sees():
    class Bids(pettingzoo.AECEnv):
        possible_agents, metadata = ["a", "b"], {}

        @functools.cache  # noqa: B019
        def action_space(self, agent):
            return spaces.Discrete(2)

        def observe(self, agent):
            return self.lots[0], [*self.rewards.values()]

        def reset(self, seed=None, options=None):
            self.agents, self.agent_selection = ["a", "b"], "a"
            self.lots, self.infos = [*np.random.default_rng(seed).normal(size=5)], {}
            self.rewards = {"a": 0, "b": 0}
            self.terminations = self.truncations = {"a": False, "b": False}

        def step(self, action):
            self.rewards = {self.agent_selection: action * self.lots.pop(0)}
            self.agent_selection = "ab"[self.agent_selection == "a"]
            self.terminations = dict.fromkeys("ab", len(self.lots) == 1)

    env = started(Bids())
    with pytest.raises(playout.PlayoutError, match="do not show `lots`"):
        from_pettingzoo(env)
    playout.search(from_pettingzoo(env, perfect_information=True), simulations=30, seed=0)
    assert Bids.action_space.cache_info().currsize == 2
