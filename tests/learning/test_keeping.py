"""What `learn` keeps: its work when it is ended, and the search's strength when a model does not help."""

import concurrent.futures as futures
import dataclasses
import os
import signal
import subprocess
import sys
import time
from copy import deepcopy

import pytest
from learned import first_values, new_trainer, train, trained
from test_cli import command
from toys import after

import playout
from playout.contract.fingerprints.definitions import Definitions
from playout.contract.fingerprints.origin import change_since
from playout.games import Hex, Pig
from playout.learning import judging
from playout.learning.model import Tuning
from playout.learning.run import LearningRun

QUICK_SAVES = "import playout.learning.run as run; run._SAVE_SECONDS = 0.1; import playout.__main__"


def run_of(start, seconds=1.0):
    return LearningRun(start, seconds, futures.ThreadPoolExecutor(1), [0], None, None, lambda _: None)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_the_command_keeps_its_work_however_it_is_ended(name, tmp_path):
    words, path = ["learn", "pig:goal=20", "--seconds", "1000", "--threads", "1"], tmp_path / "Pig.model"
    restored = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL); "
    with subprocess.Popen([sys.executable, "-c", restored + QUICK_SAVES, *words], cwd=tmp_path) as process:
        while not path.exists() and process.poll() is None:
            time.sleep(0.02)
        first = playout.Model.load(path)
        process.send_signal(number := getattr(signal, name))
    assert process.returncode == (-number if name == "SIGKILL" else 128 + number)
    assert playout.Model.load(path).games >= first.games > 0


def test_being_told_to_exit_saves_the_latest_weights(tmp_path):
    reports = []

    def leave(progress):
        reports.append(progress)
        sys.exit(1)

    with pytest.raises(SystemExit):
        playout.learn(Pig(goal=20), seconds=1000, out=tmp_path / "model", progress=leave)
    assert playout.Model.load(tmp_path / "model").games == reports[0].games > 0
    assert os.listdir(tmp_path) == ["model"]


@pytest.mark.parametrize(("name", "words"), [(".", "is a folder"), ("missing/model", "there is no folder")])
def test_a_place_that_cannot_take_the_model_is_refused_first(name, words, tmp_path):
    with pytest.raises(OSError, match=words):
        playout.learn(Pig(goal=20), seconds=1000, out=tmp_path / name)


def test_a_model_that_loses_its_match_leaves_the_search_as_it_is(monkeypatch, tmp_path):
    searching = judging.SearchPlayer
    budgets = {True: {"simulations": 300}, False: {"simulations": 2}}
    monkeypatch.setattr(
        judging, "SearchPlayer", lambda _, own, game: searching(budgets[not own["evaluator"]], own, game)
    )
    run = run_of(Hex(7))
    with run._pool:
        run._measure(0.0).save(tmp_path / "model")
    model = playout.Model.load(tmp_path / "model")
    assert (model.strength.score, model.is_used) == (0, False)
    usual = playout.search(Hex(7), simulations=300, seed=0)
    assert playout.search(Hex(7), evaluator=model, simulations=300, seed=0) == usual
    assert len(first_values(playout.Tree(Hex(7), evaluator=model, selection=playout.Lookahead()))) == 49
    blended = dataclasses.replace(model, _tuning=Tuning("own", 0, 0.6))
    assert playout.search(Hex(7), evaluator=blended, simulations=300, seed=0) != usual


@playout.compiled
class Safe(playout.Game):
    """It opens after twelve right turns in a row. A wrong one undoes the last, and time runs out."""

    players, score_range = 1, (0, 1)

    def __init__(self):
        self.right, self.time = 0, 0

    def moves(self):
        return ["left", "right", "push"]

    def play(self, move):
        is_right = move == self.moves()[self.right * self.right % 7 % 3]
        self.right, self.time = max(self.right + (1 if is_right else -1), 0), self.time + 1

    def is_over(self):
        return self.right == 12 or self.time == 16

    def score(self, player):
        return float(self.right == 12)


def greedy_score(state, model):
    while not state.is_over():
        values = first_values(playout.Tree(state, evaluator=model))
        state.play(max(values, key=values.get))
    return state.score(0)


def test_a_lone_reward_is_learned_from_what_a_search_finds():
    trainer = run_of(Safe(), seconds=10)._trainer
    assert len(trainer._starts.first.solution) >= 12
    train(trainer, 600)
    assert greedy_score(Safe(), trainer.model(Tuning("Lookahead"))) == 1


@playout.compiled
class Doors(playout.Game):
    """In each of three rooms, the seed hides a prize behind one of four doors. Only the last score counts."""

    players = 1

    def __init__(self, seed=0):
        rng = playout.Rng(seed)
        self.prizes, self.opened = [rng.integers(4) for _ in range(3)], [None] * 3

    def moves(self):
        return range(4)

    def play(self, move):
        self.opened[self.opened.index(None)] = move

    def is_over(self):
        return None not in self.opened

    def score(self, player):
        return sum(prize == door for prize, door in zip(self.prizes, self.opened, strict=True))


def test_one_model_serves_every_setup_of_a_function():
    model = trained(lambda seed: Doors(seed), 1000, Tuning("Lookahead"), rounds=100)
    assert [greedy_score(Doors(seed), model) for seed in range(20)] == [3] * 20


def test_a_model_of_one_setup_refuses_another_and_so_does_resuming():
    model = trained(Doors(1), 10)
    with pytest.raises(playout.PlayoutError, match="another version or setup of Doors: `prizes`"):
        playout.search(Doors(2), evaluator=model, simulations=1)
    with pytest.raises(playout.PlayoutError, match="another version or setup of Doors"):
        playout.learn(lambda seed: Doors(seed), seconds=1000, resume=model)


@pytest.mark.parametrize(("options", "serves_all"), [("", True), (":seed=1", False)])
def test_the_command_varies_a_seed_that_is_not_fixed(options, serves_all, tmp_path):
    path, game = tmp_path / "model", f"{__file__}:Doors"
    command("learn", game + options, "--seconds", "0.1", "--out", str(path))
    analysis = command("analyze", f"{game}:seed=2", "--evaluator", str(path), "--simulations", "5")
    assert ("another version or setup" not in analysis.output, path.exists()) == (serves_all, True)


class Prized(Doors):
    def __init__(self, seed=0):
        super().__init__(seed)
        self.bonus = 1 + (seed % 97 == 0)

    def score(self, player):
        return self.bonus * super().score(player)


def test_what_few_setups_have_is_accepted_once_learning_has_met_it():
    trainer = new_trainer(lambda seed: Prized(seed), learners=16)
    assert change_since(trainer._starts.origin, Prized(97))
    train(trainer, 20, rounds=20)
    assert change_since(trainer._starts.origin, Prized(97)) is None


def test_setups_that_are_over_are_passed_over():
    def make(seed):
        return Doors(seed) if seed % 5 == 0 else after(Doors(seed), 0, 0, 0)

    assert playout.learn(make, seconds=0.05, threads=1, seed=0).games > 0


def test_a_fault_that_only_good_play_meets_is_traced_from_the_start():
    class Jamming(Safe):
        running_score = True

        def score(self, player):
            return self.right / 12 if self.right < 12 else 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        trained(Jamming(), 2000)
    assert after(Jamming(), *eval(raised.value.__notes__[-1].partition(": ")[2])).right == 12


def test_what_else_the_process_has_imported_is_no_part_of_the_rules():
    class Copying(playout.Game):
        def __init__(self):
            self.line = []

        def moves(self):
            return range(2)

        def play(self, move):
            self.line = [*deepcopy(self.line), move]

        def is_over(self):
            return len(self.line) == 3

        def score(self, player):
            return sum(self.line)

    reached = Definitions(Copying(), libraries=True).functions
    assert {function.__module__ for function in reached} == {__name__}
