"""An environment is known to hide nothing, or its caller says what the agent may know."""

import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.classic_control import CartPoleEnv
from pettingzoo.classic.tictactoe.tictactoe import raw_env as TicTacToe
from pettingzoo.utils import BaseWrapper
from test_adapters_environments import started
from typer.testing import CliRunner

import playout
from playout.adapters import from_gymnasium, from_pettingzoo
from playout.cli.app import app

BOTH_WAYS = r"would cheat.*perfect_information=True.*resample="
pytestmark = pytest.mark.filterwarnings("error::playout.contract.errors.InterpretedWarning")


class Doors(gymnasium.Env):
    """Open door 0 or 1, of which one pays 1. Action 2 looks behind them first, and costs 0.25."""

    action_space, observation_space = spaces.Discrete(3), spaces.Discrete(3)

    def __init__(self, prize=0):
        self.prize = prize

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.has_looked = False
        return 2, {}

    def step(self, action):
        if action == 2:
            is_over, self.has_looked = self.has_looked, True
            return self.prize, -0.25, is_over, False, {}
        return 2, float(action == self.prize), True, False, {}


def hide_prize(env, rng):
    if not env.unwrapped.has_looked:
        env.unwrapped.prize = rng.integers(2)


def hide_by_its_own_luck(env, rng):
    if not env.unwrapped.has_looked:
        env.unwrapped.prize = int(env.np_random.integers(2))


def doors(prize=0):
    return started(wrappers.TimeLimit(Doors(prize), 5))


def test_the_libraries_open_environments_need_no_word():
    names = ["Acrobot-v1", "CartPole-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Pendulum-v1"]
    names += ["Blackjack-v1", "CliffWalking-v1", "FrozenLake-v1", "Taxi-v4"]
    wrapped = wrappers.ClipAction(wrappers.NormalizeObservation(gymnasium.make("Pendulum-v1")))
    wrapped = wrappers.FlattenObservation(wrappers.FrameStackObservation(wrapped, 2))
    for env in [*names, wrappers.RecordEpisodeStatistics(wrappers.ClipReward(wrapped, -1, 0))]:
        assert not from_gymnasium(started(env)).is_over()


def test_any_other_environment_has_to_say():
    def pole():
        return gymnasium.make("CartPole-v1")

    patched = pole()
    patched.unwrapped.step = lambda action: CartPoleEnv.step(patched.unwrapped, action)
    doubted = [
        (Doors(), "it may hold"),
        (type("CartPoleEnv", (CartPoleEnv,), {})(), "it may hold"),
        (type("TimeLimit", (wrappers.TimeLimit,), {})(pole(), 5), "wrapper TimeLimit"),
        (wrappers.TimeLimit(wrappers.DelayObservation(pole(), 2), 5), "wrapper DelayObservation"),
        (wrappers.TransformObservation(pole(), np.sign, None), "wrapper TransformObservation"),
        (wrappers.TransformReward(pole(), abs), "wrapper TransformReward"),
        (wrappers.StickyAction(pole(), 0.5, (1, 4)), "wrapper StickyAction"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_step"),
        (patched, "`step` has been replaced"),
    ]
    for env, doubt in doubted:
        with pytest.raises(playout.PlayoutError, match=rf"{doubt}.*{BOTH_WAYS}.*\(env, rng\)"):
            from_gymnasium(started(env))
    for env in (Bet(0), type("raw_env", (TicTacToe,), {})(), type("Own", (BaseWrapper,), {})(TicTacToe())):
        with pytest.raises(playout.PlayoutError, match=rf"{BOTH_WAYS}.*\(env, agent, rng\)"):
            from_pettingzoo(started(env))


@pytest.mark.parametrize("prize", [0, 1])
def test_foresight_can_be_asked_for(prize):
    result = playout.search(from_gymnasium(doors(prize), perfect_information=True), simulations=50, seed=0)
    assert (result.move, result.proven) == (prize, 1)


@pytest.mark.parametrize(
    ("resample", "compiled"), [(hide_prize, False), (hide_by_its_own_luck, False), (hide_prize, True)]
)
def test_a_redrawn_secret_is_not_known_and_is_worth_a_look(resample, compiled):
    envs = doors(0), doors(1)
    games = [from_gymnasium(env, resample=resample, compiled=compiled) for env in envs]
    games[1] = pickle.loads(pickle.dumps(games[1]))
    one, other = (playout.search(game, simulations=700, seed=0, threads=1) for game in games)
    assert one == other and (one.move, one.interpreted) == (2, 0)
    assert one.value == pytest.approx(0.75, abs=0.15)
    assert [env.unwrapped.prize for env in envs] == [0, 1]
    playout.check(games[0], games=5, seed=0)


def test_a_tree_follows_what_was_seen():
    env = doors(1)
    tree = playout.Tree(from_gymnasium(env, resample=hide_prize), seed=0)
    observation, reward, *_ = env.step(tree.search(simulations=500).move)
    tree.advance(2, state=from_gymnasium(env, observation=observation, ended=False, resample=hide_prize))
    assert (reward, tree.search(simulations=100).move) == (-0.25, 1)


def test_a_bad_resample_is_explained():
    mistakes = [
        ({"resample": 3}, TypeError, r"function of \(env, rng\), not 3"),
        ({"resample": lambda env: None}, TypeError, r"function of \(env, rng\)"),
        ({"resample": hide_prize, "perfect_information": True}, ValueError, "not both"),
        ({"resample": lambda env, rng: Doors()}, playout.GameError, "return nothing"),
        ({"resample": lambda env, rng: setattr(env, "prize", 0)}, ValueError, "Set env.unwrapped.prize"),
    ]
    for options, kind, message in mistakes:
        with pytest.raises(kind, match=message):
            from_gymnasium(doors(), **options)


class Bet(pettingzoo.AECEnv):
    """b holds a card, 0 or 1. a stops (0) or bets (1), and b then folds for 1 or shows it for 3."""

    possible_agents, metadata, choice = ["a", "b"], {}, spaces.Discrete(2)

    def __init__(self, card):
        self.card = card

    def action_space(self, agent):
        return self.choice

    def observe(self, agent):
        return self.card if agent == "b" else 2

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.infos = ["a", "b"], "a", {"a": {}, "b": {}}
        self.rewards = {"a": 0, "b": 0}
        self.terminations, self.truncations = {"a": False, "b": False}, {"a": False, "b": False}

    def step(self, action):
        if self.agent_selection == "a" and action:
            self.agent_selection = "b"
            return
        won = 0 if self.agent_selection == "a" else (3 - 6 * self.card) if action else 1
        self.rewards, self.terminations = {"a": won, "b": -won}, {"a": True, "b": True}


def hide_card(env, agent, rng):
    if agent == "a":
        env.unwrapped.card = rng.integers(2)


@pytest.mark.parametrize("compiled", [False, True])
def test_each_agent_chooses_by_its_own_cards(compiled):
    games = [from_pettingzoo(started(Bet(card)), resample=hide_card, compiled=compiled) for card in (0, 1)]
    one, other = (playout.search(game, simulations=800, seed=0, threads=1) for game in games)
    assert one == other and (one.move, one.interpreted) == (0, 0)
    assert one.moves[1].mean < -0.3  # b shows only the winning card, so a bet is worth -1
    playout.check(games[0], games=10, seed=0)
    for card, game in enumerate(games):
        game.play(1)
        assert playout.search(game, simulations=50, seed=0).move == card


def test_the_command_line(monkeypatch, tmp_path):
    spec = gymnasium.envs.registration.EnvSpec("Doors-v0", Doors)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    (path := tmp_path / "hiding.py").write_text(f"from {__name__} import hide_prize")

    def said(options):
        words = ["analyze", f"gym:Doors-v0{options}", "--simulations", "700", "--seed", "0"]
        return " ".join(CliRunner().invoke(app, words).output.split())

    refusal = said("")
    assert "perfect_information=true" in refusal and "resample=FILE.py:FUNCTION" in refusal
    assert "best 1 " in said(":prize=1,perfect_information=true")
    assert "best 2 " in said(f":resample={path}:hide_prize,prize=1")
    assert "no function called 'hide'" in said(f":resample={path}:hide")
    assert "file.py:function" in said(":resample=true")
