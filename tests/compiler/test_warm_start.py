"""A stored build is taken over only where analysing the game again would give the very same program.

Running a game's source again stands for a new process, since none of its objects is then the same.
"""

import importlib
import math
import random
import sys
import types
from unittest import mock

import numpy
import pytest

import playout
from playout.compiler.runtime import load_replacements
from playout.compiler.runtime.primitives import REPLACEMENTS
from playout.contract.objective import Objective
from playout.contract.traits import traits_of
from playout.cursors.compiled import trials
from playout.cursors.compiled.rules import CompiledRules
from playout.cursors.compiled.warm.store import StoredBuild
from playout.native import cache

GAME = """
import abc, collections, contextlib, copy, dataclasses, enum, functools, logging, math, sys, types
import numpy, playout, settings
{top}

@playout.compiled
class Game(playout.Game):
    players = 1
    def __init__(self):
        self.done, self.held = False, {held}
    def moves(self):
        return [0]
    def play(self, move):
        self.done = True
    def is_over(self):
        return self.done
    def score(self, player):
        return {expression}
"""
RULES_OF_M = "class Rules(metaclass=M): pass"
# The score, and what it uses. `N` is 1 and then 2, and is set from outside, as an argument or a file sets it.
EDITS = {
    "a global": ("GOAL", "GOAL = N"),
    "another module's global": ("settings.N", ""),
    "a class attribute": ("Rules.goal", "class Rules: goal = N"),
    "an inherited one": ("Rules().goal", "class Base: goal = N\nclass Rules(Base): pass"),
    "an override": ("Rules.goal", "class Base: goal = 1\nclass Rules(Base):\n  if N == 2: goal = 5"),
    "a base class": ("Rules.goal", "class A: goal = 1\nclass B: goal = 2\nclass Rules((A, B)[N - 1]): pass"),
    "a shadowed built-in": ("len([1])", "if N == 2: len = lambda _: 5"),
    "a library's function": ("function(3.5)", "function = (math.floor, math.ceil)[N - 1]"),
    "a library's attribute": ("sys.goal", "sys.goal = N"),
    "a library's list": ("sys.goals[0]", "sys.goals = [N]"),
    "a default": ("worth()", "def worth(by=N): return by"),
    "a keyword default": ("worth()", "def worth(*, by=N): return by"),
    "a closure": ("worth()", "worth = (lambda kept: lambda: kept)(N)"),
    "a function's attribute": ("worth.by", "def worth(): pass\nworth.by = N"),
    "generated code": ("worth()", "exec(f'def worth(): return {N}')"),
    "a wrapper with a library's name": ("f(1.5)", "f = functools.wraps(math.floor)(eval(f'lambda x: {N}'))"),
    "a partial": ("worth()", "worth = functools.partial(max, 0, N)"),
    "a bound method": ("worth(0)", "worth = {0: N}.get"),
    "a property": ("Rules().goal", "class Rules: goal = property(eval(f'lambda _: {N}'))"),
    "a property of a class": ("Rules.goal", "class Get: __get__ = lambda *_: N\nclass Rules: goal = Get()"),
    "a metaclass's property": ("Rules.goal", "class M(type): goal = property(lambda _: N)\n" + RULES_OF_M),
    "a metaclass's hook": (
        "Rules.goal",
        "class M(type): __getattr__ = lambda _, n: N if n == 'goal' else n.x\n" + RULES_OF_M,
    ),
    "a class's item": ("Rules[1]", "class Rules: __class_getitem__ = classmethod(lambda *_: N)"),
    "a metaclass's test": (
        "issubclass(int, Rules)",
        "class M(type): __subclasscheck__ = lambda *_: N == 2\n" + RULES_OF_M,
    ),
    "a registered class": (
        "isinstance(1, Rules | str)",
        "class Rules(abc.ABC): pass\nif N == 2: Rules.register(int)",
    ),
    "a function that a library wraps": (
        "worth()",
        "exec(f'@contextlib.contextmanager\\ndef held(): yield {N}')\n"
        "def worth():\n  with held() as n: return n",
    ),
    "a cached function": ("worth(self.done)", "@functools.cache\ndef worth(x): return N"),
    "a generic function": (
        "worth(1)",
        "worth = functools.singledispatch(lambda x: 1)\nif N == 2: worth.register(int, lambda x: 2)",
    ),
    "an item deep in a table": (
        "TABLE[self.done][0].goal",
        "TABLE = {True: [types.SimpleNamespace(goal=N)]}",
    ),
    "an item's class": ("isinstance(TABLE[self.done], float)", "TABLE = [0, (1, 1.0)[N - 1]]"),
    "the sign of zero": ("math.copysign(1, TABLE[self.done])", "TABLE = [0.0, (0.0, -0.0)[N - 1]]"),
    "a dict's order": ("next(iter(TABLE))", "TABLE = {N: 0, 3 - N: 0}"),
    "a set's order": ("next(iter(TABLE))", "TABLE = set(range(4 * N - 4, 40 * N - 40)) ; TABLE |= {8, 3}"),
    "a long list": ("'ab'[self.done] in NAMES", "NAMES = [*'cdefghijk', 'ab'[N - 1]]"),
    "a set of text": ("'a' in TABLE", "TABLE = {'ab'[N - 1], 'c'}"),
    "sharing": ("ROWS[self.done] is ROWS[0]", "ROW = [0]\nROWS = [ROW, ROW if N == 1 else [0]]"),
    "a deque's limit": ("LINE.maxlen", "LINE = collections.deque(maxlen=N)"),
    "an array": ("TABLE[int(self.done)]", "TABLE = numpy.array([0, N])"),
    "an array's type": ("TABLE[0] + TABLE[0]", "TABLE = numpy.array([True], (bool, int)[N - 1])"),
    "a view": ("TABLE[int(self.done)]", "TABLE = numpy.arange(9)[::N]"),
    "an enum's value": ("Piece.KING.value", "Piece = enum.Enum('Piece', {'KING': N})"),
    "an enum's members": ("len(Piece)", "Piece = enum.Enum('Piece', ['A', 'B'][:N])"),
    "slots": ("RULES.goal", "class Rules: __slots__ = ('goal',)\nRULES = Rules()\nRULES.goal = N"),
    "a field's default": ("Rules().goal", "@dataclasses.dataclass\nclass Rules: goal: int = N"),
    "a dataclass's equality": (
        "Rules() == Rules()",
        "@dataclasses.dataclass(eq=N == 1)\nclass Rules: a: int = 0",
    ),
    "a tuple's fields": ("Pair(1, 2).a", "Pair = collections.namedtuple('Pair', ('a b', 'b a')[N - 1])"),
    "a way to copy": (
        "copy.copy(Rules()).goal",
        "class Rules:\n  goal = 1\n  if N == 2: __copy__ = lambda _: types.SimpleNamespace(goal=7)",
    ),
    "a module's dict": ("NAMES['GOAL']", "settings.GOAL = N\nNAMES = vars(settings)"),
    "a logger's level": ("LOG.isEnabledFor(10)", "LOG = logging.getLogger('edited')\nLOG.setLevel(10 * N)"),
    "a pattern": ("PATTERN.groups", "import re\nPATTERN = re.compile('a' * 300 + '()' * N)"),
    "a class that only the position holds": (
        "self.held.worth()",
        "settings.Piece.worth = eval(f'lambda _: {N}')",
    ),
}
NOT_STORED = {"a generic function"}


@pytest.fixture(autouse=True)
def stored_builds(monkeypatch):
    """They are kept apart from those of other tests, and of earlier runs."""
    files, load, store = {}, cache.load, cache.store
    monkeypatch.setattr(cache, "load", lambda name: files.get(name) if name[:5] == "build" else load(name))
    monkeypatch.setattr(
        cache, "store", lambda name, data: (files.__setitem__ if name[:5] == "build" else store)(name, data)
    )
    monkeypatch.setattr(sys, "goal", None, raising=False)
    monkeypatch.setattr(sys, "goals", None, raising=False)
    return files


def game_in_a_new_process(monkeypatch, source, n):
    monkeypatch.setitem(sys.modules, "settings", settings := types.ModuleType("settings"))
    exec(f"N = {n}\nclass Piece: pass", vars(settings))
    exec(source, namespace := {"__name__": "game", "N": n})
    return namespace["Game"]()


def built(state):
    """The build, and whether the game was analysed for it."""
    with mock.patch.object(trials, "new_build", side_effect=trials.new_build) as analysing:
        return CompiledRules(state, traits_of(state), Objective()).build, analysing.called


def program_of(build):
    return build.translation.digest, bytes(build.unit.constants.data)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.filterwarnings("ignore:.*in the interpreter")
def test_every_kind_of_edit_takes_effect(edit, monkeypatch):
    expression, top = EDITS[edit]
    source = GAME.format(top=top, expression=f"float({expression})", held="settings.Piece()")
    scores, analysed = [], []
    for n in (1, 1, 2, 2, 1):
        build, was_analysed = built(state := game_in_a_new_process(monkeypatch, source, n))
        value = playout.search(state, simulations=1).value
        with mock.patch.object(StoredBuild, "take", lambda _: None), mock.patch.object(trials, "_builds", {}):
            assert was_analysed or program_of(build) == program_of(built(state)[0])
        state.play(0)
        assert value == state.score(0)
        scores.append(value)
        analysed.append(was_analysed)
    assert scores[0] != scores[2]
    assert analysed[:4] == [True, edit in NOT_STORED] * 2


def test_a_change_after_a_warm_start_takes_effect(monkeypatch):
    source = GAME.format(top="TABLE, GOAL = [[1]], 10", expression="TABLE[0][0] + GOAL", held="None")
    built(game_in_a_new_process(monkeypatch, source, 1))
    state = game_in_a_new_process(monkeypatch, source, 1)
    assert not built(state)[1]
    for change, score in (("TABLE[0][0] = 2", 12), ("GOAL = 20", 22), ("Game.score = lambda *_: 5", 5)):
        exec(change, type(state).play.__globals__)
        assert playout.search(state, simulations=1).value == score


@pytest.mark.parametrize("edit", [name for name in EDITS if "metaclass" in name or "class's item" in name])
def test_what_a_class_computes_follows_a_change_in_the_same_process(edit, monkeypatch):
    expression, top = EDITS[edit]
    state = game_in_a_new_process(monkeypatch, GAME.format(top=top, expression=expression, held="None"), 1)
    for type(state).play.__globals__["N"] in (1, 2):
        assert playout.search(state, simulations=1).value == state.score(0)


def test_a_position_that_does_not_fit_is_compiled_for(monkeypatch):
    source = GAME.format(top="", expression="len(self.held) + self.held[-1]", held="[N] * N")
    for n in (1, 3):
        assert playout.search(game_in_a_new_process(monkeypatch, source, n), simulations=1).value == 2 * n


def test_a_stored_build_whose_machine_code_is_gone(monkeypatch, tmp_path):
    source = GAME.format(top="", expression="N", held="None")
    built(game_in_a_new_process(monkeypatch, source, 4))
    monkeypatch.setenv("PLAYOUT_CACHE_DIR", str(tmp_path))
    assert built(game_in_a_new_process(monkeypatch, source, 4))[1]


@pytest.mark.parametrize("name", ["checkers.Checkers", "love_letter.LoveLetter", "hex_union_find.Hex"])
def test_a_whole_game_goes_as_it_does_from_a_cold_start(name, monkeypatch):
    (module, _, cls), games = name.partition("."), []
    for is_cold in (True, False):
        monkeypatch.delitem(sys.modules, f"everyday.{module}", raising=False)
        monkeypatch.setattr(importlib.import_module("everyday"), module, None, raising=False)
        random.seed(1)
        state = playout.compiled(getattr(importlib.import_module(f"everyday.{module}"), cls))()
        assert built(state)[1] == is_cold
        games.append([])
        while not state.is_over() and len(games[-1]) < 40:
            result = playout.search(state, simulations=60, seed=len(games[-1]))
            games[-1].append([(repr(one.move), one.visits) for one in result.moves] + [result.interpreted])
            state.play(result.move)
    assert games[0] == games[1]


@pytest.mark.filterwarnings("ignore:.*in the interpreter")
def test_a_library_that_is_patched_between_searches(monkeypatch):
    source = GAME.format(top="", expression="math.cbrt(self.held)", held="8.0")
    state = game_in_a_new_process(monkeypatch, source, 1)
    assert playout.search(state, simulations=1).value == 2
    monkeypatch.setattr(math, "cbrt", lambda _: 9.0)
    assert playout.search(state, simulations=1).value == 9


def test_a_patch_that_the_runtime_has_taken_for_the_librarys_function(monkeypatch):
    source = GAME.format(top="floor = lambda _: 9", expression="floor(self.held)", held="2.5")
    state = game_in_a_new_process(monkeypatch, source, 1)
    load_replacements()
    monkeypatch.setitem(REPLACEMENTS, type(state).play.__globals__["floor"], REPLACEMENTS[math.floor])
    result = playout.search(state, simulations=1)
    assert (result.value, result.interpreted) == (9, 0)


@pytest.mark.parametrize("value", ["numpy.float64(1) / zero", "-numpy.log(zero)", "numpy.reciprocal(0.0)"])
@pytest.mark.filterwarnings("ignore:.*in the interpreter")
def test_a_game_that_catches_numpys_errors_follows_seterr(value, monkeypatch):
    top = f"def worth(zero):\n  try: return min(float({value}), 3.0)\n  except FloatingPointError: return 7.0"
    source = GAME.format(top=top, expression="worth(self.held)", held="0.0")
    state = game_in_a_new_process(monkeypatch, source, 1)
    for mode, score in (("ignore", 3), ("raise", 7)):
        with numpy.errstate(divide=mode):
            assert playout.search(state, simulations=1).value == score
