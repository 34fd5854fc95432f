"""A record or a folder of shards goes on only by the rules that it was begun with."""

import json
import shutil
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import playout
from playout import games
from playout.contract.fingerprints.rules import edit_between, fingerprint

HELPERS = """
BONUS = 77

def is_jackpot(stones):
    return stones == 1000
"""

# No trial game reaches the numbers from 70 on, so only the code can show that they were edited.
RULES = '''
import dataclasses, enum, functools, random
import numpy as np
import playout
import pile_helpers

TAKES = [1, 2, 3]
CURSED = {"stones": [71, 72]}
BANNED = set()
LIMIT = 73
WEIGHTS = np.array([1, 74])
KEYS = [random.getrandbits(64) for _ in range(20)]
SIDE_KEY = random.getrandbits(64)
SEEN, calls = {}, 0

class Mood(enum.Enum):
    CALM = 81

@dataclasses.dataclass
class Settings:
    most: int = 75

SETTINGS = Settings(76)

@functools.cache
def is_lucky(stones, number=78):
    return stones == number

def above(floor):
    return lambda stones: stones > floor

is_huge = above(79)

class Referee:
    def objects(self, stones):
        return stones == 80

class Pile(playout.Game):
    """Take the last stone."""
    ceiling = 82

    def __init__(self):
        self.stones, self.referee = 9, Referee()

    def moves(self):
        return [take for take in TAKES if take <= self.stones]

    def play(self, move):
        global calls
        calls += 1
        left = self.stones - move
        SEEN[left] = KEYS[left] ^ SIDE_KEY
        if self.is_odd or left in (LIMIT, WEIGHTS[1], SETTINGS.most, self.ceiling, Mood.CALM.value):
            left = 0
        self.stones, self.player = left, 1 - self.player

    @property
    def is_odd(self):
        n = self.stones
        strange = n in CURSED["stones"] or n in BANNED or is_lucky(n) or is_huge(n) or self.referee.objects(n)
        return strange or pile_helpers.is_jackpot(n) or n == pile_helpers.BONUS or n == 83

    def is_over(self):
        return not self.stones

    def score(self, player):
        return -1 if player == self.player else 1

    def features(self):
        return np.array([self.stones], np.float32)

    def move_index(self, move):
        return move - 1

    def __str__(self):
        return "o" * self.stones
'''


@pytest.fixture
def pile(monkeypatch):
    def load(old="", new=""):
        assert old in HELPERS + RULES
        for name, text in (("pile_helpers", HELPERS), ("pile", RULES)):
            monkeypatch.setitem(sys.modules, name, module := types.ModuleType(name))
            exec(text.replace(old, new), vars(module))
        return module.Pile()

    return load


def play(state, record, games):
    with ThreadPoolExecutor(1) as executor:
        return playout.match(state, "random", "random", games=games, seed=0, record=record, executor=executor)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("-1 if player ==", "-1 if player !=", "Pile.score"),
        ("[1, 2, 3]", "[1, 2]", "TAKES"),
        ("72", "172", "CURSED"),
        ("set()", "{99}", "BANNED"),
        ("73", "173", "LIMIT"),
        ("74", "174", "WEIGHTS"),
        ("76", "176", "SETTINGS"),
        ("77", "177", "pile_helpers.BONUS"),
        ("78", "178", "is_lucky.number"),
        ("79", "179", "floor"),
        ("80", "180", "Referee.objects"),
        ("81", "181", "Mood.CALM"),
        ("82", "182", "Pile.ceiling"),
        ("83", "183", "Pile.is_odd"),
        ("1000", "1001", "is_jackpot"),
        ("    def is_over", "    def prior(self, move):\n        return move\n    def is_over", "Pile"),
    ],
)
def test_an_edit_is_named(pile, old, new, named):
    assert named in edit_between(fingerprint(pile()), fingerprint(pile(old, new)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("Take the last stone.", "Nim."),
        ("        global calls\n", '        """Take some."""\n        # Counted.\n\n        global calls\n'),
        ("left", "remaining"),
        ('"o" *', '"x" *'),
        ("class Referee", "def unused():\n    return 1\n\nclass Referee"),
        ("class Pile", "@playout.compiled\nclass Pile"),
    ],
)
def test_what_leaves_the_rules_alone_passes(pile, old, new):
    earlier = json.loads(json.dumps(fingerprint(pile())))
    assert edit_between(earlier, fingerprint(state := pile(old, new))) is None
    assert edit_between(earlier, fingerprint(state)) is None


def test_trial_games_show_an_edit_where_the_code_cannot_be_compared(pile, monkeypatch):
    earlier = fingerprint(pile()) | {"python": "another"}
    assert edit_between(earlier, fingerprint(pile("n == 83", "83 == n"))) is None
    assert "other games" in edit_between(earlier, fingerprint(pile("player ==", "player !=")))
    earlier = fingerprint(games.TicTacToe())
    monkeypatch.setattr(games.TicTacToe, "score", lambda self, player: 0)
    assert "other games" in edit_between(earlier, fingerprint(games.TicTacToe()))


def test_another_process_finds_the_same_fingerprints(python):
    examples = sorted(map(str, (Path(__file__).parents[2] / "examples" / "everyday").glob("[a-z]*.py")))
    script = """if True:
        import json, sys
        from playout.cli.specs import load_game
        from playout.contract.fingerprints.rules import fingerprint
        print(json.dumps([fingerprint(load_game(name)) for name in sys.argv[1:]]))
    """
    runs = [python("-c", script, "kuhn", "pig", *examples, PYTHONHASHSEED=seed) for seed in (1, 2)]
    first, second = (json.loads(run.stdout) for run in runs)
    assert len(first) > 10
    assert [*map(edit_between, first, second)] == [None] * len(first)


def test_a_record_is_refused_and_left_as_it_is(pile, tmp_path):
    record = tmp_path / "match.jsonl"
    play(pile(), record, 2)
    before = record.read_bytes()
    with pytest.raises(playout.PlayoutError, match=r"match\.jsonl records a match by other rules: LIMIT has"):
        play(pile("73", "5"), record, 4)
    assert record.read_bytes() == before
    assert play(pile(), record, 4) == play(pile(), None, 4)


def test_an_old_record_resumes_and_is_guarded_from_then_on(tmp_path, monkeypatch):
    record = shutil.copy(Path(__file__).parents[1] / "data" / "match-1.jsonl", tmp_path)
    with ThreadPoolExecutor(1) as executor:
        arguments = games.TicTacToe(), {"simulations": 30}, "random"
        assert len(playout.match(*arguments, games=6, record=record, executor=executor).games) == 6
        monkeypatch.setattr(games.TicTacToe, "score", lambda self, player: 0)
        with pytest.raises(playout.PlayoutError, match="other rules"):
            playout.match(*arguments, games=8, record=record, executor=executor)


def test_a_folder_of_shards_is_refused_and_left_as_it_is(pile, tmp_path):
    def even(features):
        return np.ones((len(features), 3)), np.zeros(len(features))

    def run(state, games):
        return playout.selfplay(state, even, tmp_path, games=games, simulations=4, parallel=2, workers=1)

    first = run(pile(), 2)
    with pytest.raises(playout.PlayoutError, match=r"other rules: Pile\.score has changed"):
        run(pile("-1 if player ==", "-1 if player !="), 4)
    assert [*tmp_path.iterdir()] == first
    assert len(run(pile(), 4)) == 2
