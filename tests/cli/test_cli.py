"""The command, as a person uses it."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import playout
from playout.cli.app import app
from playout.cli.searching import search_options
from playout.games import ConnectFour, Go

EXAMPLES = Path(__file__).parents[2] / "examples"
NIM = f"{EXAMPLES}/nim.py:Nim"


def command(*arguments, stdin=None):
    return CliRunner().invoke(app, [*map(str, arguments)], input=stdin, catch_exceptions=False)


def analysis(*arguments):
    run = command("analyze", *arguments, "--simulations", 3000, "--seed", 1, "--json")
    assert (run.exit_code, run.stderr) == (0, "")
    return json.loads(run.stdout) | {"seconds": None}


@pytest.mark.parametrize(
    ("game", "spellings"),
    [
        ("connect4", ["4453", "4,4,5,3", " 4 4\t5 3\r\n", "4, 4; 53,", "[4, 4, 5, 3]"]),
        (f"{EXAMPLES}/mancala.py", ["c f", "C,F", "Cf"]),
        (f"{EXAMPLES}/noughts_and_crosses.py", ["1,1 0,2", "(1, 1), (0, 2)", "1 1 0 2"]),
    ],
)
def test_moves_as_people_type_them(game, spellings):
    first, *others = (analysis(game, "--moves", moves) for moves in spellings)
    assert others == [first] * len(others)
    assert first != analysis(game)


def test_json_has_the_results_fields_with_moves_by_name():
    result = analysis("Connect-Four", "--moves", "121212")
    assert result["move"] == result["moves"][0]["move"] == result["line"][0] == "1"
    assert result["value"] > 0.9
    assert {"values", "policy", "simulations", "seconds"} <= result.keys()
    assert analysis(f"{NIM}:stones=6")["move"] == "2"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["conect4"], "Did you mean connect4?"),
        (["connect4:size=3"], "unknown option 'size'"),
        (
            ["connect4", "--moves", "4483"],
            "move 3 of --moves: '8' is not a legal move here. The legal moves are: 1 2",
        ),
        (["connect4", "--moves", "1111111"], "The legal moves are: 2 3"),
        (["connect4", "--moves", "1212121"], "already over"),
        (["connect4", "--moves", "12121213"], "over after move 7"),
        (["connect4", "--seconds", "nan"], "--seconds must be"),
        (["connect4", "--threads", "0"], "--threads must be at least 1"),
        ([f"{EXAMPLES}/nimm.py:Nim"], "Did you mean nim.py?"),
        ([f"{EXAMPLES}/nim.py:Nym"], "Its games are: Nim"),
        ([f"{EXAMPLES}/isolation.py"], "TakeTurns, Isolation"),
        ([f"{NIM}:stone=3"], "Its options are: stones"),
        ([f"{NIM}:stones=many"], "a value like 21"),
        (["no.such.module:Nim"], "there is no module"),
    ],
)
def test_usage_errors(arguments, words):
    run = command("analyze", *arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert words in run.stderr
    assert len(run.stderr.splitlines()) == 1


@pytest.mark.parametrize("subcommand", ["analyze", "check"])
@pytest.mark.parametrize("bug", ["self.stones -= [0][move]", "self.stones -= ("])
def test_a_bug_in_the_game_shows_its_line_and_none_of_ours(write, subcommand, bug):
    path = write("broken.py", (EXAMPLES / "nim.py").read_text().replace("self.stones -= move", bug))
    run = command(subcommand, path)
    assert run.exit_code == 1
    assert f'File "{path}", line 16' in run.stderr
    assert run.stderr.count("File ") == 1


def test_a_bug_in_a_worker_shows_its_line_too(write, tmp_path):
    path = write("buggy_network.py", "def evaluate(features):\n    return {}['missing']\n")
    options = "--evaluator", f"{path}:evaluate", "--games", 4, "--parallel", 2, "--workers", 2
    run = command("selfplay", "tictactoe", *options, "--out", tmp_path / "games")
    assert run.exit_code == 1
    assert f'File "{path}", line 2' in run.stderr
    assert run.stderr.count("File ") == 1


def test_playing_with_hints_undo_and_mistakes():
    typed = "undo\n7\nhint\n1\nundo\n2\n"
    run = command("play", f"{NIM}:stones=6", "--simulations", 2000, "--seed", 0, stdin=typed + "3\n2\n1\n")
    for words in ("no move of yours", "'7' is not a legal move", "best  2", "The engine plays 1", "You win"):
        assert words in run.stdout
    assert run.stdout.count("(6)") == 2
    run = command("play", f"{NIM}:stones=3", "--seat", 1, "--simulations", 500, "--seed", 0)
    assert "The engine wins" in run.stdout
    assert command("play", "connect4", "--seat", 2).exit_code == 2


PARTNERS = """
import playout

class Partners(playout.Game):
    players, over = 4, False
    def moves(self): return ["go"]
    def play(self, move): self.over = True
    def is_over(self): return self.over
    def score(self, player): return 1 - player % 2
"""


def test_a_win_with_a_partner_is_no_draw(tmp_path):
    (path := tmp_path / "partners_at_the_terminal.py").write_text(PARTNERS)
    run = command("play", path, "--simulations", 1, stdin="go\n")
    assert "You share the win. Scores by seat: 1, 0, 1, 0." in run.stdout


def test_check_and_games():
    assert "No faults in 7 random games" in command("check", "tictactoe", "--games", 7).stdout
    assert "connect4" in command("games").stdout


def test_a_games_text_stays_text(write):
    source = (
        (EXAMPLES / "nim.py")
        .read_text()
        .replace("if __name__", "Nim.move_name = lambda _, move: f'[red]{move}\\a'\nif __name__")
    )
    run = command("analyze", write("loud.py", source), "--simulations", 50, "--seed", 0)
    assert "[red]1\ufffd" in run.stdout


def test_progress_is_shown_on_a_terminal_only(python, on_terminal):
    arguments = ["-m", "playout", "analyze", "connect4", "--seconds", "0.5"]
    piped = python(*arguments)
    assert (piped.stderr, piped.stdout.count("speed"), "\x1b" in piped.stdout) == ("", 1, False)
    assert on_terminal(*arguments).count(b"speed") > 1


def test_c_alone_keeps_the_games_own_selection_rule():
    rule = Go.selection
    assert search_options(Go(9), c=0.25)["selection"] == playout.RAVE(0.25, rule.equivalence)
    assert search_options(Go(9), "uct", c=0.25)["selection"] == playout.UCT(0.25)
    assert search_options(ConnectFour(), c=0.25)["selection"] == playout.UCT(0.25)
