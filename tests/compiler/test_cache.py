"""Machine code follows every edit, and no state of the cache folder does harm."""

import concurrent.futures
import shutil
import sys
import types

import pytest
from differential import probe

import playout
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled.comparison import Comparison
from playout.cursors.compiled.rules import CompiledRules
from playout.native import cache

GAME = """
import playout, helpers
from helpers import BONUS

@playout.compiled
class Game(helpers.Base):
    players = 1
    SCALE = 1
    def __init__(self):
        self.done = False

    def score(self, player):
        return self.SCALE * sum(helpers.worth(i) for i in range(1)) + BONUS[1][0] + self.extra

"""
HELPERS = """
import playout
BONUS, TABLE = [[0], [10]], (100,)

def deeper(i, by=1000):
    return TABLE[i] + by

def worth(i):
    return deeper(i)

class Base(playout.Game):
    extra = property(lambda self: 10000)
    def moves(self):
        return [0]
    def play(self, move):
        self.done = True
    def is_over(self):
        return self.done

"""
REPORT = """from playout.compiler import linker
built, build = [], linker.build
linker.build = lambda *given: built.append(1) or build(*given)
print(playout.search(Game(), simulations=1).value, bool(built))
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE = 1", "SCALE = 2"),
        ("[10]", "[20]"),
        ("(100,)", "(200,)"),
        ("=1000", "=2000"),
        ("+ by", "- by"),
        ("10000", "20000"),
    ],
)
def test_an_edit_to_anything_reached_takes_effect(monkeypatch, old, new):
    values = []
    for edit in (str, lambda text: text.replace(old, new)):
        monkeypatch.setitem(sys.modules, "helpers", helpers := types.ModuleType("helpers"))
        exec(edit(HELPERS), vars(helpers))
        exec(edit(GAME), namespace := {"__name__": "game"})
        values.append(playout.search(namespace["Game"](), simulations=1).value)
        assert values[-1] == namespace["Game"]().score(0)
    assert values[0] != values[1]
    helpers.BONUS[1][0] += 5
    assert playout.search(namespace["Game"](), simulations=1).value == values[1] + 5


def test_a_change_to_a_live_class_takes_effect(monkeypatch):
    monkeypatch.setitem(sys.modules, "helpers", helpers := types.ModuleType("helpers"))
    exec(HELPERS + "import numpy\nTABLE = numpy.array([100])", vars(helpers))
    exec(GAME, namespace := {"__name__": "game"})
    cls, values = namespace["Game"], set()
    for change in (
        "pass",
        "Game.SCALE = 3",
        "Game.extra = 7",
        "helpers.TABLE[0] = 5",
        "helpers.deeper.__defaults__ = (8,)",
        "helpers.worth.__code__ = (lambda i: 2 * deeper(i)).__code__",
        "helpers.worth = lambda i: 0.5",
        "BONUS = [[0], [70]]",
    ):
        exec(change, namespace)
        values.add(value := playout.search(cls(), simulations=1).value)
        assert value == cls().score(0)
    assert len(values) == 8


@pytest.fixture
def folder(tmp_path, write):
    """A cache that has the engine but not the game."""
    from toys import Nim

    playout.search(Nim(), simulations=1)
    write("helpers.py", HELPERS)
    write("game.py", GAME + REPORT)
    # Another process may be writing to the cache, and its temporary file would vanish under the copy.
    games = shutil.ignore_patterns("game-*", "*.tmp")
    return shutil.copytree(cache.folder(), tmp_path / "cache", ignore=games, copy_function=shutil.copyfile)


def test_two_processes_compile_at_once_and_a_third_need_not(folder, python):
    with concurrent.futures.ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: python("game.py", PLAYOUT_CACHE_DIR=folder), range(2)))
    assert [run.stdout.split()[0] for run in runs] == ["11110.0"] * 2
    assert python("game.py", PLAYOUT_CACHE_DIR=folder).stdout == "11110.0 False\n"
    [stored] = folder.glob("game-*")
    stored.write_bytes(stored.read_bytes()[:-20] + bytes(20).replace(b"\0", b"x"))
    assert python("game.py", PLAYOUT_CACHE_DIR=folder).stdout == "11110.0 True\n"


def test_a_folder_that_cannot_be_written(folder, python):
    run = python("game.py", PLAYOUT_CACHE_DIR=folder.parent / "game.py" / "below a file")
    assert (run.stdout, run.stderr) == ("11110.0 True\n", "")


@pytest.mark.parametrize("shell", [("-i",), ("-m", "IPython", "--quick", "--simple-prompt", "--no-banner")])
def test_a_class_typed_into_a_shell(folder, python, shell):
    typed = GAME.replace("\n\n    def", "\n    def")
    run = python(*shell, stdin=typed + "\n" + REPORT, PLAYOUT_CACHE_DIR=folder, IPYTHONDIR=folder)
    assert "11110.0 True" in run.stdout


@pytest.mark.parametrize(
    ("expression", "top", "edit"),
    [
        ("self.settings.goal", "Game.settings = types.SimpleNamespace(goal=1)", "Game.settings.goal = 7"),
        ("self.Rules.goal", "Game.Rules = type('Rules', (), {'goal': 1})", "Game.Rules.goal = 8"),
        (
            "self.Piece.KING",
            "Game.Piece = enum.IntEnum('P', 'KING')",
            "Game.Piece = enum.IntEnum('P', 'A KING')",
        ),
        (
            "TABLE[self.done][0].goal",
            "TABLE = {True: [types.SimpleNamespace(goal=1)]}",
            "TABLE[1][0].goal = 2",
        ),
        ("sum(LIST[PART])", "LIST, PART = [1, 2, 3], slice(0, 2)", "PART = slice(0, 3)"),
        ("len(BYTES) * BYTES[0]", "BYTES = bytearray(b'a')", "BYTES[0] = 1"),
        ("function(3.5)", "from math import floor as function", "from math import ceil as function"),
        ("'ab'[self.done] in NAMES", "NAMES = [*'cdefghijkl']", "NAMES[3] = 'b'"),
        ("len([1])", "", "len = lambda _: 5"),
        ("closure()", "closure = (lambda kept: lambda: kept)(1)", "closure.__closure__[0].cell_contents = 3"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*in the interpreter")
def test_a_change_to_whatever_was_read_takes_effect(expression, top, edit):
    source = (
        HELPERS
        + "@playout.compiled\nclass Game(Base):\n    players, done = 1, False\n"
        + f"    score = lambda self, _: {expression}\n"
    )
    exec(f"import enum, types\n{source}{top}", namespace := {"__name__": "game"})
    values = []
    for change in ("pass", edit):
        exec(change, namespace)
        (ended := namespace["Game"]()).play(0)
        values.append(playout.search(namespace["Game"](), simulations=1).value)
        assert values[-1] == ended.score(0)
    assert values[0] != values[1]


def test_code_that_was_cached_before_its_spot_check_is_still_checked(monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYOUT_CACHE_DIR", str(tmp_path))
    checks, play = [], Comparison.play
    monkeypatch.setattr(Comparison, "play", lambda *given, **more: checks.append(1) or play(*given, **more))
    counts = []
    for is_checked in (False, True, True):
        state = probe("return m")  # a new class, as in a new process
        CompiledRules(state, traits_of(state), Objective(), is_checked=is_checked)
        counts.append(len(checks))
    assert 0 == counts[0] < counts[1] == counts[2]
