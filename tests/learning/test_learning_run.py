"""The matches and choices of `learn`, in games that are awkward for them."""

import concurrent.futures as futures
import dataclasses
import json

import pytest
from learned import train
from test_cli import command
from toys import after

import playout
from playout.arena.players import Function
from playout.arena.setups import Setups
from playout.cli.searching import search_options
from playout.contract.inputs import Reading
from playout.games import TicTacToe
from playout.go.gtp.serving import _explain
from playout.learning import judging
from playout.learning.learn import _in_brief
from playout.learning.model import Strength, Tuning
from playout.learning.run import LearningRun
from playout.viewer.play import playing_tree


@playout.compiled
class Beam(playout.Game):
    """Whoever steps off it loses, so good play never ends."""

    def __init__(self, players=2):
        self.players, self.places, self.steps = players, [0] * players, 0

    def moves(self):
        return [-1, 1]

    def play(self, move):
        self.places[self.player] += move
        self.player, self.steps = (self.player + 1) % self.players, self.steps + 1

    def is_over(self):
        return any(abs(place) > 3 for place in self.places)

    def score(self, player):
        return self.steps if self.players == 1 else -(abs(self.places[player]) > 3)


class Balance(Beam):
    running_score = True


@pytest.fixture
def counted_moves(monkeypatch):
    """Matches by simulations, so that the clock decides nothing."""
    searching = judging.SearchPlayer
    monkeypatch.setattr(judging, "SearchPlayer", lambda _, *rest: searching({"simulations": 300}, *rest))
    monkeypatch.setattr(judging, "_LEAST_MOVES", 30)
    monkeypatch.setattr(judging, "_LEAST_RANDOM_GAMES", 0)


def run_of(game, seconds=1.0):
    return LearningRun(game, seconds, futures.ThreadPoolExecutor(1), [0], None, None, lambda _: None)


def measured(run):
    """By the two rounds that a match always has."""
    with run._pool:
        return run._measure(0.0)


@pytest.mark.parametrize(("game", "score"), [(Beam(), 0.5), (Balance(1), 30)], ids=["duel", "solo"])
def test_games_that_good_play_never_ends_are_cut_off(game, score, counted_moves, tmp_path):
    run = run_of(game)
    train(run._trainer, 500)
    model = measured(run)
    assert (model.strength.score, model.strength.unfinished) == (score, 4)
    assert "cut off before their end: 4" in str(model.strength)
    model.save(tmp_path / "model")
    assert playout.Model.load(tmp_path / "model").strength == model.strength


@playout.compiled
class Partners(playout.Game):
    """Each seat adds up to 9 to its team's pot, twice. Seats `teams` apart are partners."""

    players = 4

    def __init__(self, teams):
        self.teams, self.pots, self.turns = teams, [0, 0], 0

    def moves(self):
        return range(10)

    def play(self, move):
        self.pots[self.player % self.teams] += move
        self.player, self.turns = (self.player + 1) % 4, self.turns + 1

    def is_over(self):
        return self.turns == 8

    def score(self, player):
        return self.pots[player % self.teams]


@pytest.mark.parametrize(
    ("teams", "expected"), [(1, (2, 8 * 1, 8 * 9)), (2, (4, 0, 0.5))], ids=["cooperative", "partners"]
)
def test_a_model_is_measured_as_a_whole_side(teams, expected, monkeypatch):
    stingy, generous = Function(lambda state: 1), Function(lambda state: 9)
    monkeypatch.setattr(
        judging, "SearchPlayer", lambda _, own, game: stingy if own["evaluator"] else generous
    )
    monkeypatch.setattr(Setups, "usual_opening", 0)
    model = measured(run_of(Partners(teams)))
    assert (model.strength.games, model.strength.score, model.strength.baseline) == expected
    assert teams > 1 or not model.is_used


@playout.compiled
class Lock(playout.Game):
    """Random play never gets far enough to change the bag."""

    players, running_score = 1, True

    def __init__(self):
        self.step, self.bag, self.is_jammed = 0, [1, 2, 3], False

    def moves(self):
        return range(3)

    def play(self, move):
        self.is_jammed = move != 1
        self.step += move == 1
        if self.step == 9 and move == 1:
            self.bag.pop()

    def is_over(self):
        return self.is_jammed or self.step == 11

    def score(self, player):
        return self.step


def test_a_model_accepts_the_positions_that_only_good_play_reaches(counted_moves):
    model = measured(run_of(Lock()))
    assert playout.search(after(Lock(), *[1] * 9), evaluator=model, simulations=50).move == 1


@playout.compiled
class Cluttered(TicTacToe):
    def __init__(self):
        super().__init__()
        self.clutter = [1] * 2100

    def play(self, move):
        super().play(move)
        self.clutter[move] = 2


def test_features_are_the_first_choice_only_where_the_position_is_too_large():
    assert run_of(Cluttered())._trainer.reading.from_features
    usual = run_of(TicTacToe(), 20.0)
    assert (usual._trainer.reading.from_features, usual._rival.reading.from_features) == (False, True)


@pytest.fixture(scope="module")
def model():
    return run_of(Beam())._trainer.model(Tuning("UCT", 0.2))


def test_a_model_that_reads_features_needs_them(model):
    reader = dataclasses.replace(model, _reading=Reading({}, from_features=True))
    with pytest.raises(playout.PlayoutError, match=r"reads Beam.features\(\), which is now missing"):
        playout.search(Beam(), evaluator=reader, simulations=1)


@pytest.mark.parametrize("rule", [playout.UCT, playout.PUCT, playout.Lookahead])
def test_a_constant_alone_keeps_the_rule_of_the_model(model, rule, tmp_path):
    model = dataclasses.replace(model, _tuning=Tuning(rule.__name__, 0.2))
    model.save(path := tmp_path / "model")
    assert search_options(Beam(), c=0.3, evaluator=str(path))["selection"] == rule(c=0.3)
    trees = (
        playing_tree(Beam(), 0.3, 0, evaluator=model),
        playout.Tree(Beam(), selection=rule(c=0.3), seed=0, evaluator=model),
    )
    assert trees[0].search(simulations=100) == trees[1].search(simulations=100)


def test_gtp_replies_that_a_model_does_not_fit(model, capsys):
    with pytest.raises(playout.PlayoutError) as refusal:
        playout.Tree(TicTacToe(), evaluator=model)
    assert _explain(refusal.value) == "this model is for another game: Beam, not TicTacToe"
    assert not capsys.readouterr().err


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_extreme_scores_are_refused(unit):
    class Scaled(Beam):
        def __init__(self):
            super().__init__()
            self.unit = unit

        def score(self, player):
            return self.unit * super().score(player)

    with pytest.raises(playout.PlayoutError, match="too extreme to learn"):
        playout.learn(Scaled(), seconds=0.1, threads=1)


def test_an_endless_game_is_not_sent_to_a_horizon(monkeypatch):
    monkeypatch.setattr("playout.contract.validation.LONGEST_GAME", 3)
    with pytest.raises(playout.PlayoutError, match="a model learns from whole games"):
        playout.learn(Beam(), seconds=0.1, threads=1)


@pytest.mark.parametrize(
    ("scores", "words"), [((-0.0697515, -0.113793), "-0.0698 vs -0.114"), ((61234.5, 980.1), "61,234 vs 980")]
)
def test_solo_scores_are_brief_in_the_progress_line(scores, words):
    assert _in_brief(Strength(2, 0.001, *scores, None, (0, 1))) == f"score {words}"


CHATTY = """
import playout
from playout.games import TicTacToe

print("loading")

class Chatty(playout.Game):
    __init__, moves, play = TicTacToe.__init__, TicTacToe.moves, TicTacToe.play
    is_over, score = TicTacToe.is_over, TicTacToe.score
"""


def test_the_command_suggests_one_that_works_and_keeps_its_json_clean(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chatty.py").write_text(CHATTY)
    words = "learn", "chatty.py:Chatty", "--compile", "--seconds", "0.1", "--threads", "1", "--out", "m"
    assert json.loads(command(*words, "--json").stdout)["game"] == "Chatty"
    assert "playout play chatty.py:Chatty --compile --evaluator m" in command(*words).stdout


def test_the_command_finds_out_first_that_it_cannot_save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("playout.learning.learn.os.access", lambda *_: False)
    assert "no file can be written in" in command("learn", "tictactoe", "--seconds", "0.1").output
