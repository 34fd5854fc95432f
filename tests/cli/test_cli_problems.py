"""The command with chance, plans, secrets, joint moves and sampled moves."""

import re
from pathlib import Path

import numpy as np
import pytest
from problems import Darts, Signs
from test_cli import analysis, command
from toys import after

import playout
from playout.cli.positions import set_up
from playout.games import KuhnPoker, Pig

GAMES = Path(__file__).parents[1] / "problems.py"


def play(game, typed, *flags):
    run = command("play", game, "--simulations", 200, "--seed", 1, *flags, stdin="\n".join([*typed, ""]))
    assert (run.exit_code, run.stderr) == (0, "")
    return run.stdout


def test_moves_may_be_outcomes_joint_or_sampled():
    assert set_up("pig", "roll 4, ROLL 6 hold") == after(Pig(), 0, 4, 0, 6, 1)
    assert set_up("kuhnpoker", "kj bet") == after(KuhnPoker(), 2, 0, 1)
    assert set_up(f"{GAMES}:Signs:rounds=3", "rock,scissors (Paper rock)").lead == 3
    assert set_up(f"{GAMES}:Darts", "0.25 1e-1").throws == [0.25, 0.1]
    leaps = [set_up(f"{GAMES}:Race:goal=99", "leap", seed=seed % 8).at[0] for seed in range(16)]
    assert leaps[:8] == leaps[8:]
    assert len(set(leaps)) > 2


def test_parse_move_reads_joint_and_sampled_moves():
    assert Signs().parse_move("(Rock, scissors)") == (0, 2)
    for text in ("rock", "rock rock rock", "rock lizard"):
        with pytest.raises(ValueError, match="a choice for each seat, as in rock,rock"):
            Signs().parse_move(text)
    for sample in (-3, 0.1 + 0.2, (1, -0.5), [True, (2, "left")], "two words", np.array([[1, 2], [3, 4]])):
        game = type("Sampled", (Darts,), {"sample_move": lambda self, rng, sample=sample: sample})()
        assert repr(game.parse_move(game.move_name(sample).replace("'", ""))) == repr(sample)
    for text in ("", "nan", "0.1 0.2", "left"):
        with pytest.raises(playout.PlayoutError, match="One looks like this"):
            Darts().parse_move(text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["pig", "--moves", "roll hold"], "'hold' is none of its outcomes: 1 2 3 4 5 6"),
        ([f"{GAMES}:Signs", "--moves", "rock"], "move 1 of --moves, seat 1: all players move at once"),
        ([f"{GAMES}:Darts", "--moves", "far"], "'far' is not a move here"),
        ([f"{GAMES}:Signs", "--player", 2], "player must be at most 1"),
        ([f"{GAMES}:Race", "--optimize"], "one player and no chance"),
        (["tictactoe", "--horizon", 2], "horizon needs a score"),
        (["tictactoe", "--discount", 0.5], "running_score"),
        (["tictactoe", "--discount", 2], "--discount must be above 0 and at most 1"),
    ],
)
def test_usage_errors(arguments, words):
    run = command("analyze", *arguments)
    assert (run.exit_code, run.stdout, words in run.stderr) == (2, "", True), run.stderr


def test_a_chance_root_has_odds_and_no_best_move():
    result = analysis("pig", "--moves", "roll")
    assert (result["move"], result["value"], result["best"]) == (None, None, None)
    assert result["policy"] == pytest.approx([1 / 6] * 6)
    table = command("analyze", "pig", "--moves", "roll", "--simulations", 7, "--seed", 0).stdout
    assert (table.count("16.7%"), "best" in table) == (6, False)


def test_plans_with_a_horizon_and_a_discount():
    orchard = f"{GAMES}:Orchard"
    assert analysis(orchard, "--horizon", 4)["best"] == {"moves": ["plant"] * 3 + ["pick"], "score": 7}
    assert analysis(orchard, "--horizon", 4, "--discount", 0.2)["move"] == "pick"
    run = command("analyze", orchard, "--horizon", 4, "--simulations", 200, "--seed", 0)
    assert "found 7 by plant" in run.stdout
    assert "No faults" in command("check", orchard, "--horizon", 20).stdout


def test_analysis_shows_only_what_the_player_sees():
    for player, seen in ((0, "cards: 11 and ?"), (1, "cards: ?  and 12")):
        run = command("analyze", f"{GAMES}:Guessing", "--player", player, "--simulations", 50, "--seed", 0)
        assert seen in run.stdout


def test_nothing_that_play_prints_depends_on_the_engines_card():
    def game(deal):
        return re.sub(r"speed.*", "", play("kuhnpoker", ["hint", "moves"], "--moves", deal))

    assert game("Q J") == game("Q K")
    shown = play("kuhnpoker", ["fold"], "--seat", 1, "--moves", "K J bet")
    assert (shown.count("card ?"), "card K" in shown) == (2, False)
    shown = play("kuhnpoker", ["bet"])
    assert "Chance moves." in shown
    assert "value" not in shown


@pytest.mark.parametrize("kind", ["FaceDown", "Forced", "Veiled"])
def test_play_names_no_move_that_is_made_face_down(kind):
    shown = play(f"{GAMES.parent / 'secret_games.py'}:{kind}", ["0"], "--seat", 1)
    assert re.findall(r"engine plays (\w+ \w*)", shown) == ["a secret"]


def test_nameless_objects_are_picked_by_number(write):
    rules = """
import playout
class Coin:
    def __init__(self, worth): self.worth = worth
class Purse(playout.Script):
    players, taken = 1, 0
    def step(self): self.taken = self.choose(0, [Coin(5), Coin(7)]).worth
    def is_over(self): return self.taken > 0
    def score(self, player): return self.taken
"""
    assert "You score 7." in play(write("purse.py", rules), ["2"])


def test_undo_brings_the_same_tile_again():
    shown = play("game2048", ["l", "undo", "le", "hint"])
    first, second, third = re.findall(r"Chance gives (.*)\.", shown)
    assert (len(first.split()), second) == (2, third)
    assert "engine" not in shown


def test_a_dice_game_for_three_is_played_to_its_end():
    shown = play("pig:players=3,goal=20", ["r", "h"] * 60, "--seat", 1)
    assert re.search(r"Scores by seat: (-?1, ){2}-?1\.", shown)
    assert {*re.findall(r"engine in seat (\d)", shown)} == {"0", "2"}


def test_joint_moves_are_told_after_the_person_has_chosen():
    shown = play(f"{GAMES}:Signs:rounds=2", ["rock", "undo", "paper", "s"], "--seat", 1)
    assert shown.index("Your move") < shown.index("The engine plays")
    _, first, second = (
        ("rock", "paper", "scissors").index(name) for name in re.findall(r"plays (\w+)", shown)
    )
    assert f"Scores by seat: {after(Signs(2), (first, 1), (second, 2)).lead}," in shown


def test_a_sampled_move_that_the_game_refuses_is_asked_again():
    shown = play(f"{GAMES}:Darts", ["7", "moves", "0.3"])
    for words in ("off the board", "Moves such as: 0.", "You win"):
        assert words in shown
