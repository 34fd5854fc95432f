"""`playout profile`. Each game does a thousand times more work on one line than on any other."""

import re

import pytest
from test_cli import command

import playout
from playout.api.tree import session_of
from playout.cursors.compiled.trials import marking_lines
from playout.games import KuhnPoker, Othello

GAME = """\
import playout


def mixed(number):
    return number * number % 1009


class Heavy(playout.Game):
    def __init__(self):
        self.left, self.total, self.numbers = 60, 1, [number * 7919 % 3001 for number in range(3000)]

    def moves(self):
        return [1, 2]

    def play(self, move):
        {}
        self.left -= move
        self.player = 1 - self.player

    def is_over(self):
        return self.left <= 0

    def score(self, player):
        return (self.total + player) % 2
"""


def profiled(tmp_path, line):
    (tmp_path / "heavy.py").write_text(GAME.format(line))
    run = command("profile", tmp_path / "heavy.py", "--seconds", 0.4)
    assert (run.exit_code, run.stderr) == (0, "")
    rows = re.findall(r"^ *([\d.]+)%  (.+?)(?:  .*| *)$", run.stdout, re.MULTILINE)
    return {name: float(share) for share, name in rows}, run.stdout


def test_a_built_in_counts_for_the_line_that_calls_it_even_after_it_has_called_back(tmp_path):
    shares, text = profiled(tmp_path, "self.total += sorted(self.numbers, key=mixed)[move]")
    assert min(shares["the rules"], shares["Heavy.play"], shares["heavy.py:16"]) > 60
    assert sum([*shares.values()][:4]) == pytest.approx(100, abs=0.3)
    assert "self.total += sorted(self.numbers, key=mixed)[move]" in text


def test_a_game_that_needs_the_interpreter_is_told_where(tmp_path):
    shares, text = profiled(tmp_path, "class Local: ...")
    assert shares["the interpreter"] == 100
    assert 'heavy.py", line 16' in text


@pytest.mark.parametrize("state", [Othello(), KuhnPoker()], ids=["Othello", "KuhnPoker"])
def test_marks_do_not_change_a_search(state):
    tree = playout.Tree(state, seed=0)
    with marking_lines(session_of(tree).store.rules.build) as build:
        marked = playout.Tree(state, seed=0)
    assert session_of(marked).store.rules.build is build
    assert marked.search(simulations=500).moves == tree.search(simulations=500).moves
    assert session_of(playout.Tree(state)).store.rules.build is not build


def test_a_bad_budget_is_a_usage_error():
    run = command("profile", "tictactoe", "--seconds", -1)
    assert (run.exit_code, run.stderr) == (2, "Error: seconds must be a finite number above 0, not -1.0\n")
