"""What cannot run as machine code: it is run right, counted and reported, or else refused."""

import copy
import json
import logging
import os
import traceback
import warnings

import numpy as np
import pytest

import playout
from playout.api import planning
from playout.compiler.layout import packing
from playout.contract.errors import InterpretedWarning
from playout.cursors.compiled import machine, trials

GAME = """
import fractions, playout, random, statistics, threading, zlib

LOG, TABLE, COUNT = [], dict(), 0

{decorator}
class Game(playout.Game):
    players, total_calls = 1, 0
    def __init__(self):
        self.left, self.total = 4, 0
        {init}
    def moves(self):
        return [1, 2, 3]
    def play(self, move):
        self.left -= 1
        self.total += move
        {play}
    def is_over(self):
        return self.left == 0
    def score(self, player):
        return self.total % 7
"""
quiet = pytest.mark.filterwarnings("ignore:.*in the interpreter")


@pytest.fixture
def game(write, monkeypatch):
    monkeypatch.setattr(planning, "_MOST_INTERPRETED", float("inf"))  # or most of these would run plain

    def make(play="pass", init="pass", decorator="@playout.compiled"):
        play = play.replace("\n", "\n        ")
        path = write("game.py", GAME.format(play=play, init=init, decorator=decorator))
        exec(compile(path.read_text(), str(path), "exec"), namespace := {"__name__": "game"})
        return namespace["Game"]()

    return make


def outcome(state, **options):
    result = playout.search(state, simulations=100, seed=0, transpositions=False, solve=False, **options)
    return [(stats.move, stats.visits, stats.mean) for stats in result.moves], result


@quiet
@pytest.mark.parametrize(
    ("play", "init"),
    [
        ("self.total += statistics.median_low([move, self.left, 2])", "pass"),
        ("self.total += zlib.crc32(str(move).encode()) % 5", "pass"),
        ("self.total += int(fractions.Fraction(move, 2) * 3)", "pass"),
        ("class Local:\n    size = move\nself.total += Local.size", "pass"),
        ("self.total += (move + 2) ** 1000 % 11", "pass"),
        ("self.total += sum(vars(self).values())", "pass"),
        (
            "self.buffer.seek(move)\nself.total += self.buffer.tell()",
            "import io; self.buffer = io.StringIO()",
        ),
    ],
)
def test_the_answer_is_the_interpreters(game, play, init):
    found, result = outcome(game(play, init))
    assert found == outcome(game(play, init, decorator=""))[0]
    assert 0 < result.interpreted <= result.simulations


@quiet
def test_only_the_simulations_that_reach_an_odd_line_are_counted(game):
    play = "if self.total == 12:\n    class Local: pass"
    assert outcome(game(play, decorator=""))[1].interpreted == 0
    tree = playout.Tree(game(play), seed=0, transpositions=False, solve=False)
    result = tree.search(simulations=2000)
    node = tree.root
    for _ in range(4):
        node = next(child for child in node.children if child.move == 3)
    # Once the tree holds the game's end, the game is not asked about it again.
    assert 1 <= result.interpreted <= node.visits + 3


@quiet
def test_a_handed_over_simulation_draws_the_numbers_that_compiled_code_would(game):
    draw = "self.total += random.randint(0, 5) + self.rng.integers(3)"
    results = []
    for odd in ("", "\nif self.left == 2:\n    class Local: pass"):
        type(state := game(draw + odd)).stochastic = True
        type(state).key = lambda self: (self.left, self.total)
        results.append(outcome(state))
    assert results[0][0] == results[1][0]
    assert results[0][1].interpreted == 0 < results[1][1].interpreted


@quiet
def test_two_threads_hand_over(game):
    state = game("class Local:\n    size = move\nself.total += Local.size")
    assert playout.search(state, simulations=5000, threads=2).proven == 6


def test_one_warning_names_the_lines(game):
    state = game("class Local: pass")
    with pytest.warns(UserWarning, match=r'(?s)most of its search.*game.py", line 17.*class Local') as caught:
        outcome(state), outcome(state)
    assert [warning.category for warning in caught].count(InterpretedWarning) == 1


def test_a_failure_that_has_no_reason_still_names_its_line(game):
    state = game("self.total += len(copy.deepcopy([self.row, self.row[move:]]))", "self.row = None")
    type(state).play.__globals__["copy"], state.row = copy, np.zeros(4)
    with pytest.warns(
        InterpretedWarning, match=r'(?s)game.py", line 17: the interpreter takes over.*deepcopy'
    ):
        outcome(state)


def test_a_value_that_has_no_compiled_form_is_named_by_its_path(game, monkeypatch):
    monkeypatch.delenv("PLAYOUT_STRICT")
    monkeypatch.setattr(packing, "_MOST_OPAQUE", 0)
    init = "import decimal; self.rows = [0, type('Box', (), {})()]; self.rows[1].rate = decimal.Decimal(2)"
    with pytest.warns(InterpretedWarning, match=r"self\.rows\[1\]\.rate holds a value") as caught:
        found, _ = outcome(game("self.total += int(self.rows[1].rate)", init))
    assert "Misfit" not in str(caught[0].message)
    assert found == outcome(game("self.total += 2", decorator=""))[0]


def test_check_lists_every_line_even_if_it_is_never_reached(game):
    report = str(
        playout.check(game("if move > 5:\n    print(move)\nif move > 6:\n    class Local: pass"), games=2)
    )
    assert "line 18: print() is called in the interpreter" in report
    assert "line 20: the interpreter takes over at a class statement" in report


def test_check_says_when_only_odd_arguments_need_the_interpreter(game):
    report = str(playout.check(game("self.total += len('abc'[move:].upper())"), games=2))
    assert "str.upper() is called in the interpreter" in report
    assert "Only for text beyond ASCII." in report


@quiet
def test_a_message_that_is_not_logged_costs_nothing(game, caplog):
    play = "self.log.debug('%s', move)\nlogging.info(f'{move}')"
    state = game(f"import logging\n{play}", "import logging; self.log = logging.getLogger('rules')")
    assert outcome(state)[1].interpreted == 0
    with caplog.at_level(logging.DEBUG, "rules"):
        assert outcome(state)[1].interpreted > 0
    assert {*caplog.messages} == {"1", "2", "3"}


def test_an_error_names_every_line_at_fault(game):
    lines = ["global COUNT", "COUNT += 1", "LOG.append(move)", "TABLE[move] = 1", "Game.total_calls = move"]
    with pytest.raises(playout.CompileError) as caught:
        outcome(game("\n".join(lines)))
    for number, line in enumerate(lines[1:], 18):
        assert f'game.py", line {number}' in str(caught.value)
        assert line in str(caught.value)


def test_a_write_to_a_global_that_only_the_running_code_can_tell(game):
    with pytest.raises(playout.CompileError, match=r"line 17.*belongs to a module"):
        outcome(game("(LOG if self.total > 8 else []).append(move)"))


@pytest.mark.parametrize(
    "play", ["self.total += random.random()", "class Local:\n    luck = 1\nself.total += random.random()"]
)
def test_undeclared_randomness(game, play):
    with pytest.raises(playout.GameError, match=r"(?s)undeclared randomness.*stochastic = True"):
        outcome(game(play))


@pytest.mark.parametrize(
    ("play", "error"),
    [
        ("self.total += undefined", NameError),
        ("self.total += self.typo", AttributeError),
        ("self.total += None", TypeError),
        ("self.total += {1: 1, 2: 2}[move]", KeyError),
        ("self.total += int('x' * move)", ValueError),
        ("self.total += statistics.median([1][move:])", ValueError),
    ],
)
def test_a_bug_gives_its_ordinary_traceback(game, play, error):
    with pytest.raises(error) as caught:
        outcome(game(play))
    assert any(frame.line == play for frame in traceback.extract_tb(caught.tb))
    assert "The moves that lead there" in caught.value.__notes__[-1]


@pytest.mark.parametrize(
    "play",
    [
        "items = []\nwhile True:\n    items.append((move, move))",
        "text = 'ab'\nwhile True:\n    text += text",
        "self.total += len([0] * 10**11)",
        "for _ in range(10**18):\n    self.total ^= 1",
        "import itertools\nself.total += sum(n & 0 for n in itertools.count())",
    ],
)
def test_what_runs_away_is_stopped(game, play):
    with pytest.raises(playout.GameError, match=r"does not end|256 MB"):
        outcome(game(play))


def test_garbage_is_dropped_between_moves(game, monkeypatch):
    monkeypatch.setattr(machine, "LARGEST_HEAP", 1 << 20)
    init, play = "self.left, self.rows = 40, [{'a'}]", "self.rows.append({str(len([move] * 5000))})"
    found, result = outcome(game(play, init))
    assert (found, result.interpreted) == (outcome(game(play, init, decorator=""))[0], 0)


def test_a_fault_of_the_compiler_costs_only_speed(game, monkeypatch):
    monkeypatch.delenv("PLAYOUT_STRICT")
    monkeypatch.setattr(trials, "_tried_build", lambda *_: 1 // 0)
    with pytest.warns(UserWarning, match="the compiler has failed"):
        found, result = outcome(game())
    assert found == outcome(game(decorator=""))[0]
    assert result.interpreted > 0


def test_ints_get_wider_where_they_have_to(game):
    init, play = (
        "self.bits = 0",
        "self.bits |= 1 << 70 * move + self.left\nself.total += self.bits.bit_length()",
    )
    found, result = outcome(game(play, init))
    assert (found, result.interpreted) == (outcome(game(play, init, decorator=""))[0], 0)


def test_a_numba_helper_keeps_numbas_arithmetic(game):
    numba = pytest.importorskip("numba")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        mixed = numba.njit(lambda cells, move: (cells[0] + cells[1] + move) * 0x7FFFFFFFFFFFFFF1 % 13)
    states = [
        game("self.total += self.mixed(self.cells, move)", decorator=one) for one in ("@playout.compiled", "")
    ]
    for state in states:
        type(state).mixed, state.cells = staticmethod(mixed), np.array([100, 100], np.int8)
    found, result = outcome(states[0])
    assert (found, result.interpreted) == (outcome(states[1])[0], 0)


def test_a_function_and_its_numba_twin_each_keep_their_arithmetic(game):
    numba = pytest.importorskip("numba")

    def mixed(move):
        return (move + 3) * 0x7FFFFFFFFFFFFFF1 % 13

    play = "self.total += self.wrapped(move) + 2 * self.exact(move)"
    states = [game(play, decorator=one) for one in ("@playout.compiled", "")]
    for state in states:
        type(state).exact, type(state).wrapped = staticmethod(mixed), staticmethod(numba.njit(mixed))
    found, result = outcome(states[0])
    assert (found, result.interpreted) == (outcome(states[1])[0], 0)


def test_the_command_compiles_a_class_that_has_no_decorator(game, python):
    game("class Local: pass", decorator="")
    line = "-m", "playout", "analyze", "game.py", "--json", "--simulations", "2000", "--no-solve"
    assert json.loads(python(*line).stdout)["interpreted"] == 0
    assert json.loads(python(*line, "--compile").stdout)["interpreted"] > 0


def test_check_says_what_compiling_would_do(game, python):
    game("if move > 5:\n    print(move)", decorator="")
    report = python("-m", "playout", "check", "game.py").stdout
    assert "It would compile" in report
    assert "line 18: print()" in report
    game("LOG.append(move)", decorator="")
    run = python("-m", "playout", "check", "game.py")
    assert (run.returncode, "cannot be compiled" in run.stdout, "LOG.append" in run.stdout) == (0, True, True)


def test_a_library_says_on_a_terminal_that_it_is_compiling(game, tmp_path, on_terminal):
    game(f"self.total += {os.getpid()} + {len(str(tmp_path))}")
    script = "import game, playout; from playout.native import cache; load = cache.load\n"
    script += "cache.load = lambda name: None if name.startswith('game') else load(name)\n"
    script += "playout.search(game.Game(), simulations=1)"
    assert b"compiling Game" in on_terminal("-c", script)
