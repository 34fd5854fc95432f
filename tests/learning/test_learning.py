"""`playout.learn`, and the models that it makes."""

import concurrent.futures
import dataclasses
import functools
import json
import pickle
from pathlib import Path

import pytest
from learned import first_values, new_trainer, train, trained
from mancala import Mancala
from problems import Darts
from test_cli import command
from toys import after

import playout
from playout.games import Pig, TicTacToe
from playout.learning.model import Tuning

DATA = Path(__file__).parents[1] / "data"


@playout.compiled
class Heaps(playout.Game):
    """Nim. The heaps are objects in a dict, and the moves are text."""

    def __init__(self, sizes=(3, 4, 5)):
        self.heaps = {name: {"left": size} for name, size in zip("abcd", sizes, strict=False)}

    def moves(self):
        return [f"{name}{take + 1}" for name, heap in self.heaps.items() for take in range(heap["left"])]

    def play(self, move):
        self.heaps[move[0]]["left"] -= int(move[1])
        self.player = 1 - self.player

    def is_over(self):
        return not any(heap["left"] for heap in self.heaps.values())

    def score(self, player):
        return -1 if player == self.player else 1


def nim_sum(state):
    return functools.reduce(int.__xor__, (heap["left"] for heap in state.heaps.values()))


@pytest.fixture(scope="module")
def nim():
    return trained(Heaps(), 6000)


def share_of_wins_found(model, start):
    """Among the won positions two moves in. With one simulation for each move, the values alone decide."""
    states = [after(start.copy(), one) for one in start.moves()]
    states = [after(state.copy(), other) for state in states for other in state.moves()]
    won = [state for state in states if nim_sum(state)]
    found = [playout.search(state, evaluator=model, simulations=len(state.moves()), seed=0) for state in won]
    return sum(not nim_sum(after(state, one.move)) for state, one in zip(won, found, strict=True)) / len(won)


def test_a_solved_game_is_learned(nim):
    assert share_of_wins_found(nim, Heaps()) >= 0.95


def test_sixteen_learners_learn_as_much_as_two():
    """From the same work as the two learners of `nim`."""
    assert share_of_wins_found(trained(Heaps(), 6000, learners=16), Heaps()) >= 0.95


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_threads_that_really_run_at_once_learn_too(threads):
    trainer = new_trainer(Heaps(), threads)
    with concurrent.futures.ThreadPoolExecutor(threads) as pool:
        while (done := trainer._tasks.steps / 8000) < 1:
            trainer.train(pool, done, 0.01)
    assert share_of_wins_found(trainer.model(Tuning("UCT", 0.2)), Heaps()) >= 0.9


def test_a_longer_run_widens_the_network_and_keeps_what_it_knew(nim):
    trainer, tuning = new_trainer(Heaps(), resume=nim, work=2000), Tuning("Lookahead")
    before, wider = dataclasses.replace(nim, _tuning=tuning), trainer.model(tuning)
    assert (before._table.shape[1], wider._table.shape[1]) == (128, 384)
    assert first_values(playout.Tree(Heaps(), evaluator=wider)) == first_values(
        playout.Tree(Heaps(), evaluator=before)
    )
    train(trainer, 10)
    assert trainer.model(tuning)._table[2:18, 128:].any()


def test_the_priors_are_learned_too(nim):
    result = playout.search(Heaps(), evaluator=nim, selection=playout.PUCT(), simulations=1)
    assert result.move == "a2"


@playout.compiled
class Rolls(playout.Game):
    """Five times, keep a die's roll or take a sure 3 in its place."""

    players, running_score = 1, True

    def __init__(self):
        self.rolls, self.face, self.total, self.player = 0, 0, 0, playout.CHANCE

    def moves(self):
        return ["keep", "swap"]

    def chances(self):
        return [(face, 1 / 6) for face in range(1, 7)]

    def play(self, move):
        if self.player == playout.CHANCE:
            self.face, self.player = move, 0
        else:
            self.total += self.face if move == "keep" else 3
            self.rolls, self.face, self.player = self.rolls + 1, 0, playout.CHANCE

    def is_over(self):
        return self.rolls == 5

    def score(self, player):
        return self.total


class DrawnRolls(Rolls):
    stochastic = True

    def __init__(self):
        super().__init__()
        self.face, self.player = 6, 0

    def play(self, move):
        super().play(move)
        super().play(1 + self.rng.integers(6))


@pytest.mark.parametrize("game", [after(Rolls(), 6), DrawnRolls()], ids=["declared", "drawn"])
def test_a_solo_game_of_chance_is_worth_its_expectation(game):
    result = playout.search(
        game, evaluator=trained(game, 2000), simulations=2, seed=0, selection=playout.UCT()
    )
    # The simulator's value is that after one draw, which is worth from 3 to 6.
    assert result.moves[0].mean == pytest.approx(6 + 4 * 4, abs=2.5 if game.__class__ is DrawnRolls else 0.4)


def test_learning_reports_its_progress_and_a_match_and_goes_on(tmp_path):
    reports = []
    model = playout.learn(Pig(players=3, goal=20), seconds=0.5, seed=0, progress=reports.append)
    assert (reports[-1].stage, reports[-1].games, reports[-1].strength) == (
        "done",
        model.games,
        model.strength,
    )
    assert model.strength.interval[0] <= model.strength.elo <= model.strength.interval[1]
    assert model.strength.games % 3 == 0
    later = playout.learn(Pig(players=3, goal=20), seconds=0.1, resume=model, threads=1)
    assert later.games > model.games > 0
    assert later._tokens[: len(model._tokens)].tolist() == model._tokens.tolist()


def test_ctrl_c_gives_the_model_so_far():
    def interrupt(_):
        raise KeyboardInterrupt

    model = playout.learn(Mancala(), seconds=1000, progress=interrupt)
    assert (model.strength, model.games > 0) == (None, True)
    assert playout.search(Mancala(), evaluator=model, simulations=50).simulations == 50


def test_a_fault_in_the_rules_comes_out_of_learning():
    class Faulty(Heaps):
        def score(self, player):
            return [1, -1][player + 5]

    with pytest.raises(IndexError):
        playout.learn(Faulty(), seconds=0.1)


@pytest.mark.parametrize(
    "tuning",
    [
        Tuning("UCT", 0.2),
        Tuning("PUCT", 0.5, 0.25),
        Tuning("Lookahead", 0.1, 0.25),
        Tuning("own", 0.0, 1.0, True),
    ],
)
def test_a_model_outlasts_files_pickles_and_saved_trees(nim, tuning, tmp_path):
    model = dataclasses.replace(nim, _tuning=tuning)
    model.save(tmp_path / "model")
    twins = model, playout.Model.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    first, *others = (playout.search(Heaps(), evaluator=one, simulations=200, seed=0) for one in twins)
    assert others == [first, first]
    tree = playout.Tree(Heaps(), evaluator=model, seed=0)
    tree.search(simulations=80)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", Heaps(), evaluator=twins[1])
    assert loaded.search(simulations=120).moves == first.moves
    with pytest.raises(playout.PlayoutError, match="another evaluator: Model"):
        playout.Tree.load(
            tmp_path / "tree", Heaps(), evaluator=dataclasses.replace(nim, _tuning=Tuning("UCT", 9))
        )
    assert playout.search(Heaps(), evaluator=model, simulations=10**6, threads=2).proven == 1


def test_a_file_of_format_1_opens_and_still_knows_its_game():
    model = playout.Model.load(DATA / "heaps-1.model")
    result = playout.search(Heaps(), evaluator=model, simulations=12)
    assert (result.move, result.moves[0].mean > 0.5) == ("a2", True)
    with pytest.raises(playout.PlayoutError, match=r"layout of Heaps: `len\(heaps\)` was 3, and is now 4"):
        playout.Tree(Heaps((1, 2, 3, 4)), evaluator=model)
    later = playout.learn(Heaps(), seconds=0.05, threads=1, resume=model)
    assert later.games > model.games and later._origin
    assert repr(model) == "Model(Heaps, 18,519 games, d05af3d4)"  # by which a saved tree knows it


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "checksum"),
        (lambda data: data[:16] + b"\x03" + data[17:], "newer Playout"),
        (lambda data: (DATA / "plain-1.tree").read_bytes(), "not a Playout model"),
    ],
)
def test_a_spoilt_file(spoil, words, tmp_path):
    (tmp_path / "model").write_bytes(spoil((DATA / "heaps-1.model").read_bytes()))
    with pytest.raises(playout.PlayoutError, match=words):
        playout.Model.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("game", "options", "words"),
    [
        (TicTacToe(), {}, "another game: Heaps, not TicTacToe"),
        (Heaps((1, 2, 3, 4)), {}, "another version or setup of Heaps: .*heaps"),
        (type("Heaps", (Heaps,), {"players": 3})(), {}, "another version of Heaps: `players` was 2"),
        (Heaps(), {"horizon": 3}, "neither discount nor horizon"),
    ],
)
def test_a_model_is_for_its_own_game(nim, game, options, words):
    with pytest.raises(ValueError, match=words):
        playout.search(game, evaluator=nim, simulations=1, **options)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (Darts(), "has sample_move.*Give it moves"),
        (
            type(
                "Plain",
                (playout.Game,),
                {name: vars(Heaps)[name] for name in ("__init__", "moves", "play", "is_over", "score")},
            )(),
            "not compiled.*--compile",
        ),
    ],
)
def test_other_games_are_refused_with_a_way_out(game, words):
    with pytest.raises(playout.PlayoutError, match=words):
        playout.learn(game, seconds=1)


def test_the_command_learns_and_the_others_use_its_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learned = command("learn", "tictactoe", "--seconds", "0.2")
    assert "Elo" in learned.stdout, learned.output
    assert "--resume TicTacToe.model" in command("learn", "tictactoe").output
    again = json.loads(
        command("learn", "tictactoe", "--seconds", "0.1", "--resume", "TicTacToe.model", "--json").stdout
    )
    assert again["games"] == playout.Model.load("TicTacToe.model").games
    analysis = command(
        "analyze", "tictactoe", "--evaluator", "TicTacToe.model", "--simulations", "30", "--json"
    )
    assert json.loads(analysis.stdout)["simulations"] == 30
    played = command(
        "match", "tictactoe", "simulations=30,evaluator=TicTacToe.model", "random", "--games", "2"
    )
    assert "2 games" in played.stdout and "forfeit" not in played.stdout, played.output


@pytest.mark.parametrize("last_toll", [0, 40])
def test_a_score_that_never_falls_is_never_expected_to(last_toll):
    @playout.compiled
    class Tolled(Rolls):
        def score(self, player):
            return self.total - last_toll * self.is_over()

    model = trained(Tolled(), 200)
    gloomy = dataclasses.replace(model, _scaling=model._scaling._replace(mean=-1000.0))
    state = Tolled()
    state.play(6)
    value = playout.search(state, evaluator=gloomy, simulations=2, seed=0).value
    assert value < -500 if last_toll else value >= 3
