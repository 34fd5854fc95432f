"""A strategy as a table, a file and a player, and the exploitability of other players."""

import json
import pickle
import random
import threading
from pathlib import Path

import pytest
from leduc import Leduc
from liars_dice import LiarsDice
from solvable import GUESS_VALUE, Guess, Odds
from test_cli import EXAMPLES, command

import playout
from playout.games import KuhnPoker, Pig
from playout.viewer.game_tab import GameTab
from playout.viewer.options import ViewerOptions

STORED = Path(__file__).parents[1] / "data" / "kuhn-1.strategy"
LEDUC = f"{EXAMPLES}/leduc.py"


@pytest.fixture(scope="module")
def kuhn():
    return playout.equilibrium(KuhnPoker())


def test_the_table_shows_each_seat_only_its_own_card(kuhn):
    rows = [*kuhn.rows()]
    assert len(rows) == 12
    assert all(f"seat {1 - row.seat}: card ?" in row.position for row in rows)
    (king,) = (row for row in rows if "1: card K" in row.position and row.moves.endswith("bet"))
    assert king.plays["call"] > 0.999
    assert str(kuhn).count("\n") == 13 and kuhn.table(3).endswith("... and more")


class Marked(Guess):
    def move_name(self, move):
        return f"<b>{move}\x1b"


def test_names_stay_text():
    strategy = playout.equilibrium(Marked())
    assert "&lt;b&gt;bet" in strategy._repr_html_() and "<b>" not in strategy._repr_html_()
    assert "\x1b" not in str(strategy)


def test_a_saved_strategy_is_the_same(kuhn, tmp_path):
    kuhn.save(tmp_path / "file")
    for again in (playout.Strategy.load(tmp_path / "file"), pickle.loads(pickle.dumps(kuhn))):
        assert (again.values, again.name) == (kuhn.values, kuhn.name)
        assert playout.exploitability(KuhnPoker(), again) == pytest.approx(kuhn.exploitability)
    assert str(playout.Strategy.load(tmp_path / "file")) == str(kuhn)


def test_a_file_of_format_1_still_plays():
    stored = playout.Strategy.load(STORED, KuhnPoker())
    assert stored.values[0] == pytest.approx(-1 / 18, abs=1e-4)
    assert playout.exploitability(KuhnPoker(), stored) == pytest.approx(stored.exploitability)


def test_other_games_and_edited_rules_are_refused(tmp_path):
    playout.equilibrium(Guess()).save(path := tmp_path / "file")
    edited = type("Guess", (Guess,), {"score": lambda self, player: 1 - 2 * player, "__module__": __name__})
    for game, words in ((Leduc(), "for Guess, not Leduc"), (edited(), "another version of Guess")):
        with pytest.raises(playout.PlayoutError, match=words):
            playout.Strategy.load(path, game)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(playout.PlayoutError, match="cut short"):
        playout.Strategy.load(path)


@pytest.mark.parametrize(("game", "value"), [(Guess(), GUESS_VALUE), (Odds(), 1 / 12)], ids=["guess", "odds"])
def test_its_games_come_out_at_its_value(game, value):
    strategy = playout.equilibrium(game)
    result = playout.match(game, strategy, strategy, games=1500, seed=0, workers=1)
    assert sum(one.scores[0] for one in result.games) / 1500 == pytest.approx(value, abs=0.15)


def test_it_wins_a_tournament():
    players = [playout.equilibrium(Leduc(), target=0.01), "random", lambda state: "call"]
    result = playout.tournament(Leduc(), players, games=400, seed=0, workers=1)
    assert not any(game.forfeit for pair in result.matches.values() for game in pair.games)
    assert all(pair.margin > 0.5 for pair in [*result.matches.values()][:2])


# Exploitability


def test_published_figures_of_random_play():
    figures = [playout.exploitability(game, "random") for game in (KuhnPoker(), Leduc(), LiarsDice())]
    assert figures == pytest.approx([11 / 24, 2.373611, 0.780744], abs=1e-6)


def test_functions_and_searches_are_measured():
    assert playout.exploitability(KuhnPoker(), lambda state: 0) == pytest.approx(1)
    assert playout.exploitability(KuhnPoker(), lambda state: 1) == pytest.approx(1 / 3)
    mixing = playout.exploitability(KuhnPoker(), lambda state: random.randrange(2), samples=2000)
    assert mixing == pytest.approx(11 / 24, abs=0.02)
    assert 0.01 < playout.exploitability(KuhnPoker(), {"simulations": 200}, samples=10) < 0.4
    assert playout.exploitability(Odds(), lambda state, seat: 1) == pytest.approx(2.5)


def test_what_cannot_be_measured_is_refused():
    with pytest.raises(playout.UnsolvableError, match="too large"):
        playout.exploitability(Pig(), "random")
    with pytest.raises(playout.PlayoutError, match="7"):
        playout.exploitability(KuhnPoker(), lambda state: 7)


# Studies


def test_a_small_hidden_game_is_studied_at_its_equilibrium(tmp_path):
    options = {"games": 60, "ladder": 0, "seed": 1, "workers": 1, "record": tmp_path / "record"}
    study = playout.study(lambda seed: LiarsDice(seed), **options)
    assert study.equilibrium.values[0] == pytest.approx(-7 / 258, abs=1e-3)
    assert [seat.edge for seat in study.seats] == [-1, 1] and study.recheck is None
    assert study.findings["Balance"].startswith("Seat 1 is favoured with best play.")
    assert "played by the game's equilibrium" in str(study) and "best play" in study._repr_html_()
    assert playout.study(lambda seed: LiarsDice(seed), **options).to_dict() == study.to_dict()


def test_a_study_takes_a_strategy_or_keeps_to_searches(kuhn):
    options = {"games": 20, "simulations": 10, "ladder": 0, "seed": 0, "workers": 1}
    assert playout.study(KuhnPoker(), strategy=kuhn, **options).equilibrium.values == [*kuhn.values]
    assert playout.study(KuhnPoker(), search={"final": "visits"}, **options).equilibrium is None
    with pytest.raises(playout.PlayoutError, match="for KuhnPoker, not Leduc"):
        playout.study(Leduc(), strategy=kuhn, **options)


# The command and the viewer


def test_the_command_saves_a_strategy_that_the_others_take(tmp_path):
    run = command("equilibrium", LEDUC, "--target", 0.01, "--out", path := tmp_path / "leduc.strategy")
    assert (run.exit_code, run.stderr) == (0, "")
    assert "288 situations" in run.stdout and f"--strategy {path}" in run.stdout
    run = command("match", LEDUC, path, "random", "--games", 300, "--seed", 0, "--workers", 1, "--json")
    assert json.loads(run.stdout)["margin"] > 0.5
    run = command("play", LEDUC, "--strategy", path, "--moves", "call raise", stdin="hint\n" + "call\n" * 4)
    assert "The strategy plays" in run.stdout and "Scores by seat" in run.stdout
    run = command("study", LEDUC, "--strategy", path, "--games", 10, "--ladder", 0, "--workers", 1, "--json")
    assert json.loads(run.stdout)["equilibrium"]["exploitability"] > 1e-3 * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["equilibrium", "connect4"], "too large"),
        (["equilibrium", "kuhn", "--target", "0"], "--target"),
        (["equilibrium", "kuhn", "--memory", "lots"], "memory"),
        (["equilibrium", "kuhn", "--out", "none/file"], "no folder"),
        (["play", "pig", "--strategy", STORED], "for KuhnPoker, not Pig"),
        (["match", "kuhn", "none.strategy", "random"], "there is no strategy"),
    ],
)
def test_the_commands_refusals(arguments, words):
    run = command(*arguments)
    assert run.exit_code and words in run.stderr


def test_the_viewers_engine_plays_by_a_strategy(kuhn):
    tab = GameTab(ViewerOptions(KuhnPoker(), seed=1, seconds=0.001, strategy=kuhn))
    tab.set_mode("play")
    answers = set()
    for _ in range(20):
        tab.restart()
        tab.play_named("bet")
        while not tab._play.state.is_over():
            tab.work(1, threading.Event())
        answers.add((tab._play.state.cards[1], tab._play.state.folded == 1))
    assert {(0, True), (2, False)} <= answers and not answers & {(0, False), (2, True)}
