"""`compiled=True` plays the library's own game, as machine code."""

import itertools
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import playout
from playout.adapters import from_chess, from_gymnasium, from_pettingzoo
from playout.cli.app import app
from playout.contract.errors import InterpretedWarning
from playout.contract.objects.comparing import difference
from playout.cursors.compiled.build import Build

chess, gymnasium, pettingzoo = map(pytest.importorskip, ("chess", "gymnasium", "pettingzoo"))
own = pytest.importorskip("own_environments")
pytestmark = pytest.mark.filterwarnings("error::playout.contract.errors.InterpretedWarning")
DATA = Path(__file__).parents[1] / "data"


def gym(name, steps=12, **options):
    return lambda: gymnasium.make(name, max_episode_steps=steps, **options)


def zoo(name, **options):
    env = pettingzoo.make("aec", f"classic/{name}", **options)
    env.reset(seed=0)
    return env


def started(make, seed=0):
    env = make()
    env.reset(seed=seed)
    return env


@pytest.fixture
def builds(monkeypatch):
    made, build = [], Build.__init__
    monkeypatch.setattr(Build, "__init__", lambda *given: made.append(build(*given)))
    return made


def searches(builds, simulations=60):
    """A function that searches a game's positions in turn. Only the first may compile."""
    threads = itertools.cycle((1, 2, 16))

    def search(game, is_first):
        count = len(builds)
        result = playout.search(game, simulations=simulations, seed=1, threads=next(threads))
        assert result.interpreted == 0
        assert is_first or len(builds) == count
        return result

    return search


ENVIRONMENTS = {
    "lake": gym("FrozenLake-v1"),
    "firm lake": gym("FrozenLake-v1", is_slippery=False),
    "taxi": gym("Taxi-v4"),
    "cliff": gym("CliffWalking-v1"),
    "blackjack": gym("Blackjack-v1"),
    "pole": gym("CartPole-v1"),
    "car": gym("MountainCar-v0"),
    "pendulum": gym("Pendulum-v1"),
    "orchard": own.orchard,
    "cart": own.cart,
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_an_episode_beside_the_real_environment(name, builds):
    env, untouched, search = ENVIRONMENTS[name](), ENVIRONMENTS[name](), searches(builds)
    (observation, info), played, has_ended = env.reset(seed=3), [], False
    untouched.reset(seed=3)
    while not has_ended:
        latest = {"observation": observation, "info": info, "ended": False}
        latest["perfect_information"] = name in ("orchard", "cart")
        game = from_gymnasium(env, compiled=True, **latest)
        result = search(game, not played)
        if not hasattr(game, "sample_move"):
            assert sorted(one.move for one in result.moves) == [*from_gymnasium(env, **latest).moves()]
        if result.best:
            again = started(ENVIRONMENTS[name], 3)
            steps = [again.step(action) for action in [*played, *result.best.moves]][len(played) :]
            assert result.best.score == pytest.approx(sum(step[1] for step in steps))
            assert [step[2] or step[3] for step in steps] == [False] * (len(steps) - 1) + [True]
        played.append(result.move)
        observation, reward, terminated, truncated, info = env.step(result.move)
        assert difference((observation, reward), untouched.step(result.move)[:2]) is None
        has_ended = terminated or truncated


@pytest.mark.parametrize("name", ["tictactoe-v3", "connect_four-v3", "go-v6"])
def test_a_board_game_beside_the_real_environment(name, builds):
    env, search = zoo(name, **({"board_size": 3} if "go" in name else {})), searches(builds)
    for turn in itertools.count():
        game = from_pettingzoo(env, compiled=True)
        if game.is_over():
            break
        result = search(game, not turn)
        assert sorted(one.move for one in result.moves) == [*np.flatnonzero(env.last()[0]["action_mask"])]
        mover = env.agent_selection
        env.step(result.move)
    assert all(env.terminations.values())
    assert result.moves[0].mean == env.rewards[mover]


def test_a_board_keeps_its_size_when_another_is_made(builds):
    game = from_pettingzoo(zoo("go-v6", board_size=3), compiled=True)
    first, count = playout.search(game, simulations=200, seed=0, threads=1), len(builds)
    zoo("go-v6", board_size=5)
    again = playout.search(pickle.loads(pickle.dumps(game)), simulations=200, seed=0, threads=1)
    assert (again, again.interpreted, len(builds)) == (first, 0, count)


def test_chess_to_the_end_of_a_game(builds):
    board, search = chess.Board("7k/8/8/8/8/8/1R6/R3K3 w - - 0 1"), searches(builds, 4000)
    while not board.is_game_over():
        result = search(from_chess(board, compiled=True), not board.move_stack)
        assert {one.move for one in result.moves} == {*board.legal_moves}
        board.push(result.move)
    assert (board.result(), len(board.move_stack)) == ("1-0", 3)
    board, search = chess.Board(), searches(builds, 8)
    for move in ["Nf3", "Nf6", "Ng1", "Ng8"] * 4:
        result = search(game := from_chess(board, compiled=True), not board.move_stack)
        assert str(game) == str(from_chess(board))
        board.push_san(move)
    means = {one.move: one.proven for one in playout.search(game, simulations=100, seed=0).moves}
    assert means[board.peek()] == 0  # the fifth repetition


def test_luck_follows_the_seed_and_is_not_foreseen():
    env = started(own.Guess)
    generators = env.np_random.bit_generator.state, env.dice.getstate(), random.getstate()
    game = own.from_gymnasium(env, compiled=True)
    first, again, other = (playout.search(game, simulations=8000, seed=seed, threads=1) for seed in (0, 0, 1))
    assert first == again != other
    assert first.interpreted == 0
    assert [one.mean for one in first.moves] == pytest.approx([0.5] * 8, abs=0.12)
    assert generators == (env.np_random.bit_generator.state, env.dice.getstate(), random.getstate())


def test_the_hole_card_is_not_seen():
    env, means = started(ENVIRONMENTS["blackjack"]), []
    for hidden in (6, 10):
        env.unwrapped.player, env.unwrapped.dealer = [10, 9], [10, hidden]
        result = playout.search(from_gymnasium(env, compiled=True), simulations=20_000, seed=0, threads=1)
        means.append(result.moves[0].mean)
    real = []
    for _ in range(4000):
        env.unwrapped.dealer = [10, min(10, int(env.np_random.integers(1, 14)))]
        real.append(env.unwrapped.step(0)[1])
    assert means[0] == means[1] == pytest.approx(np.mean(real), abs=0.05)


def test_what_is_refused_plain_is_refused_compiled():
    with pytest.raises(ValueError, match="would cheat"):
        from_gymnasium(started(gym("Taxi-v4", fickle_passenger=True)), compiled=True)
    with pytest.raises(TypeError, match="compiled must be True or False"):
        from_chess(chess.Board(), compiled="yes")


@pytest.mark.parametrize("name", ["lake", "pendulum"])
def test_a_tree_is_saved_and_loaded(name, tmp_path):
    env = started(ENVIRONMENTS[name])
    tree = playout.Tree(from_gymnasium(env, compiled=True), seed=0, threads=1)
    tree.search(simulations=300)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(
        tmp_path / "tree", pickle.loads(pickle.dumps(from_gymnasium(env, compiled=True)))
    )
    assert loaded.to_text() == tree.to_text()
    assert loaded.search(simulations=100).interpreted == 0


def test_long_sampled_actions_of_a_cheap_environment_are_searched_plain():
    with pytest.warns(InterpretedWarning, match="Python keeps each sampled move"):
        result = playout.search(own.from_gymnasium(started(own.wide), compiled=True), simulations=20, seed=0)
    assert result.interpreted == 20
    assert result.move.shape == (3,)


def test_a_generator_that_is_never_drawn_from_costs_nothing():
    env = started(gym("MountainCarContinuous-v0"))
    result = playout.search(from_gymnasium(env, stochastic=False, compiled=True), simulations=50, seed=0)
    assert result.interpreted == 0
    assert result.best.score == pytest.approx(sum(env.step(action)[1] for action in result.best.moves))


def test_released_trees_load():
    games = {
        "lake": from_gymnasium(started(gym("FrozenLake-v1", None, is_slippery=False))),
        "blackjack": from_gymnasium(started(gym("Blackjack-v1", None))),
        "tictactoe": from_pettingzoo(zoo("tictactoe-v3")),
        "chess": from_chess(chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 b")),
    }
    for name, game in games.items():
        tree = playout.Tree.load(DATA / f"{name}-adapted-1.tree", game)
        assert sum(one.visits for one in tree.search(simulations=1).moves) >= 20


@pytest.mark.parametrize("name", ["firm lake", "pole", "tictactoe-v3"])
def test_an_evaluator_is_shown_the_same_features(name):
    def shown(compiled):
        rows = set()

        def evaluator(features):
            rows.update((row.shape, row.dtype, row.round(4).tobytes()) for row in features)
            return np.ones((len(features), 9)), np.zeros(len(features))

        if name in ENVIRONMENTS:
            game = from_gymnasium(started(ENVIRONMENTS[name]), compiled=compiled)
        else:
            game = from_pettingzoo(zoo(name), compiled=compiled)
        result = playout.search(game, evaluator=evaluator, horizon=2, simulations=300, seed=0, threads=1)
        return rows, result.interpreted * compiled

    assert shown(True) == shown(False)


def test_a_model_is_for_one_environment():
    model = playout.learn(from_pettingzoo(zoo("tictactoe-v3"), compiled=True), seconds=1, threads=1, seed=0)
    game = from_pettingzoo(zoo("tictactoe-v3"), compiled=True)
    assert playout.search(game, evaluator=model, simulations=50, seed=0).interpreted == 0
    with pytest.raises(playout.PlayoutError, match="was tictactoe_v3, and is now connect_four_v3"):
        playout.search(from_pettingzoo(zoo("connect_four-v3"), compiled=True), evaluator=model, simulations=5)


def test_the_command_line():
    def run(*words):
        return CliRunner().invoke(app, [*words, "--compile"], catch_exceptions=False)

    assert "Compiled and interpreted" in run("check", "pettingzoo:tictactoe", "--games", "3").stdout
    played = run(
        "match",
        "pettingzoo:tictactoe",
        "simulations=3000",
        "simulations=2000",
        *("--games", "2", "--workers", "2", "--opening", "0", "--seed", "0"),
    )
    assert "0 won, 2 drawn, 0 lost" in played.stdout
    assert "C++ already" in run("analyze", "openspiel:tic_tac_toe").output
