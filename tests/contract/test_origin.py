"""A model's origin tells other rules and other setups from edits and play that change nothing."""

import copy
import json
import random
import sys
import textwrap
import types

import numpy as np
import pytest

import playout
from playout import games
from playout.contract.fingerprints.origin import change_since, origin_of, require_origin
from playout.contract.random_games import random_positions

RACE = '''
import playout
STEPS = [1, 2, 3]
JACKPOT = 1000

class Runner:
    def __init__(self):
        self.at = 0

class Race(playout.Game):
    """Run to the goal. After each step a gust may blow the runner back."""
    bonus = 2

    def __init__(self, goal=30):
        self.goal, self.runners, self.turns, self.player = goal, [Runner(), Runner()], 0, 0

    def moves(self):
        found = []
        for step in STEPS:
            if self.runners[self.player].at + step <= self.goal:
                found.append(step)
        return found

    def chances(self):
        return [(0, 0.75), (1, 0.25)]

    def play(self, move):
        runner = self.runners[self.turns % 2]
        if self.player == playout.CHANCE:
            runner.at -= move
            self.turns += 1
            self.player = self.turns % 2
        else:
            runner.at += move
            self.player = playout.CHANCE

    def is_over(self):
        return any(runner.at == self.goal for runner in self.runners)

    def score(self, player):
        if self.turns == JACKPOT:
            return 7 * player
        return self.bonus if self.runners[player].at == self.goal else -1

    def random_move(self, rng):
        return self.moves()[0]
'''


def define(source, old="", new=""):
    assert old in source
    exec(source.replace(old, new), names := {"__name__": "__main__"})
    return types.SimpleNamespace(**names, names=names)


def saved(*starts):
    origin = json.loads(json.dumps(origin_of(starts, setups_vary=len(starts) > 1)))
    require_origin(origin)
    return origin


def later(start, moves=5):
    return [state.copy() for state in random_positions(start, playout.Rng(1), moves + 1)][-1]


@pytest.fixture(scope="module")
def race():
    return saved(define(RACE).Race())


LOOP = RACE[RACE.index("        found = []") : RACE.index("    def chances")]
HARMLESS = [
    ("", ""),
    ("    def play(self, move):\n", '    def play(self, move):\n        """Run."""\n        # Now.\n'),
    ("found", "legal"),
    (LOOP, "        return [s for s in STEPS if self.runners[self.player].at + s <= self.goal]\n"),
    ("return found", "return found[::-1]"),
    ("[1, 2, 3]", "[3, 1, 2]"),
    ("[(0, 0.75), (1, 0.25)]", "[(1, 0.25), (0, 0.75)]"),
    ("self.moves()[0]", "self.moves()[-1]"),
    ("goal=30", "goal=40"),
    ("bonus = 2", "bonus = 2.0"),
    ("else -1", "else -1.0"),
    ("[Runner(), Runner()]", "[Runner() for _ in range(2)]"),
    ("    def is_over", "    def prior(self, move):\n        return move\n    def is_over"),
    ("    def is_over", "    def __str__(self):\n        return 'race'\n    def is_over"),
    ("    def is_over", "    def reset(self):\n        self.goal = 3\n    def is_over"),
    (
        "        return any(",
        "        return self.has_winner()\n    def has_winner(self):\n        return any(",
    ),
    ("        if self.turns == J", "        assert player < 2, 'no such seat'\n        if self.turns == J"),
    ("self.player = self.turns % 2", "self.player = self.turns & 1"),
]


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_an_edit_that_changes_nothing_is_accepted(race, old, new):
    state = later(define(RACE, old, new).Race(30))
    assert change_since(race, state) is None
    assert change_since(race | {"rules": race["rules"] | {"python": "another"}}, state) is None


@pytest.mark.parametrize(
    ("old", "new", "named", "shows_in_play"),
    [
        ("runners[player].at ==", "runners[player].at !=", "Race.score has changed, and the same", True),
        ("bonus = 2", "bonus = 3", "Race.bonus", True),
        ("[1, 2, 3]", "[1, 2]", "STEPS", True),
        ("(0, 0.75), (1, 0.25)", "(0, 0.25), (1, 0.75)", "other probabilities", True),
        ("runner.at -= move", "runner.at -= move * (runner.at < 28)", "Race.play", True),
        (
            "self.player = self.turns % 2",
            "self.player = self.turns % 2 * (self.turns < 20)",
            "Race.play",
            True,
        ),
        ("runner.at += move", "runner.at += move + self.wind", "now fail", True),
        ("runner.at += move", "runner.at += move\n            while move: pass", None, True),
        ("1000", "999", "JACKPOT", True),
        ("Runner()], 0, 0", "Runner()], 1, 1", "starts with another `turns`", True),
        ("7 * player", "8 * player", "Race.score", False),
        ("7 * player", "7 - player", "do not reach", False),
        ("runner.at += move", "runner.at += 9 if self.turns > 500 else move", "do not reach", False),
    ],
)
def test_rules_that_play_differently_are_refused(race, old, new, named, shows_in_play, monkeypatch):
    monkeypatch.setattr("playout.contract.fingerprints.trials._RUNAWAY", 10_000)
    state = define(RACE, old, new).Race()
    state.turns = 2
    assert (named or "now fail") in change_since(race, state)
    if shows_in_play:
        assert change_since(race | {"rules": race["rules"] | {"python": "another"}}, state)


@pytest.mark.parametrize("keeping", ["global JACKPOT; JACKPOT = goal", "Race.bonus = goal"])
def test_a_setting_that_all_positions_share_is_not_reset_to_its_default(keeping):
    module = define(RACE, "goal=30):", f"goal=30):\n        {keeping}")
    state = module.Race(12)
    assert change_since(saved(state), state) is None
    assert 12 in (module.names["JACKPOT"], module.Race.bonus)


def test_a_change_to_loaded_rules_is_noticed_and_so_is_its_undoing(race, monkeypatch):
    module = define(RACE)
    state = later(module.Race())
    for change in (
        lambda patch: patch.setattr(module.Race, "bonus", 5),
        lambda patch: patch.setattr(module.Race, "score", lambda self, player: 0),
        lambda patch: patch.setitem(module.names, "JACKPOT", 5),
    ):
        assert change_since(race, state) is None
        with monkeypatch.context() as patch:
            change(patch)
            assert change_since(race, state)
    assert change_since(race, state) is None
    module.STEPS[2] = 4
    assert "STEPS" in change_since(race, state)


DICE = """
import random
import playout
class Dice(playout.Game):
    players, stochastic = 1, True
    def __init__(self): self.left, self.total = 9, 0
    def moves(self): return [1, 2]
    def play(self, move):
        self.left -= 1
        self.total += move * self.rng.integers(6) + (random.random() < 0.5)
    def is_over(self): return not self.left
    def score(self, player): return self.total
"""


def test_draws_inside_play_are_replayed_and_nothing_is_disturbed():
    start, generators = define(DICE).Dice(), (random.getstate(), np.random.get_state()[1].tolist())
    origin = saved(start)
    assert change_since(origin, define(DICE, "self.left -= 1", "self.left = self.left - 1").Dice()) is None
    assert "other scores" in change_since(origin, define(DICE, "move * self", "move + self").Dice())
    assert vars(start) == {"left": 9, "total": 0}
    assert generators == (random.getstate(), np.random.get_state()[1].tolist())
    assert "starts with another `left`" in change_since(origin, later(define(DICE, "9, 0", "12, 0").Dice()))


def test_built_in_games_and_installed_packages_count(monkeypatch):
    origin = saved(games.ConnectFour())
    assert change_since(origin, later(games.ConnectFour("uniform"))) is None
    monkeypatch.setattr("playout.games.connect4.has_four", lambda discs: discs & discs >> 1 != 0)
    assert "has_four" in change_since(origin, games.ConnectFour())
    monkeypatch.setitem(sys.modules, "prizes", library := types.ModuleType("prizes"))
    library.__file__ = "/lib/site-packages/prizes.py"
    exec("def prize(total): return total", vars(library))
    start = define("import prizes" + DICE, "return self.total", "return prizes.prize(self.total)").Dice()
    origin = saved(start)
    exec("def prize(total): return -total", vars(library))
    assert "prize has changed" in change_since(origin, start)


@pytest.mark.parametrize(
    ("make", "other"),
    [
        (lambda: games.Go(5), lambda: games.Go(7)),
        (lambda: games.Hex(5), lambda: games.Hex(6)),
        (lambda: games.Pig(goal=20), lambda: games.Pig(goal=30)),
        (lambda: games.RandomTree(bias=0.1), lambda: games.RandomTree(bias=0.2)),
    ],
)
def test_a_built_in_game_fits_all_through_and_its_other_setups_do_not(make, other):
    origin = saved(make())
    assert {change_since(origin, state) for state in random_positions(make(), playout.Rng(3), 150)} == {None}
    assert all(change_since(origin, state) for state in random_positions(other(), playout.Rng(3), 30))


TRAIL = """
import dataclasses, heapq
import numpy as np
import playout

@dataclasses.dataclass
class Town:
    toll: int
    visits: int = 0

def bump(row, by=1): row[0] += by

class Trail(playout.Game):
    players = 1
    def __init__(self, seed, length=12, varied=None):
        def draw(name): return playout.Rng(seed if varied in (None, name) else 0).integers(1000)
        self.pay = [[draw("pay") + move for move in range(4)] for _ in range(length)]
        self.heights = np.arange(4) + draw("heights")
        self.towns = [Town(draw("towns")) for _ in range(2)]
        self.prices = {"salt": [draw("prices")]}
        self.limit, self.marks = draw("limit"), [0] * length
        self.path, self.total, self.bag, self.label = [], 0, [[0]], f"trail {seed}"
    def moves(self): return range(4)
    def first(self): return self.pay[0]
    def play(self, move):
        row, town = self.pay[len(self.path)], self.towns[move % 2]
        spare = list(row)
        spare.sort()
        height = self.heights[move]
        height += np.median(self.heights)
        town.visits += 1
        self.total += row[move] + max(row) + int(self.heights[move]) - town.toll + self.prices["salt"][0]
        self.marks[len(self.path)] = spare[0]
        self.path.append(move)
        if self.path == [3, 1, 2, 0, 3, 1, 2, 0]:
            pass
    def is_over(self): return len(self.path) == len(self.marks)
    def score(self, player): return self.total + self.limit
"""


def test_another_setup_is_refused_at_any_point():
    trail = define(TRAIL).Trail
    origin = saved(trail(0))
    assert change_since(origin, later(trail(1, varied="label"))) is None
    for name in ("pay", "heights", "towns", "prices", "limit"):
        for state in random_positions(trail(1, varied=name), playout.Rng(0), 12):
            assert f"`{name}`" in change_since(origin, state)
    state = later(trail(0))
    assert change_since(origin, state) is None
    state.pay[11][2] += 1
    assert "`pay`" in change_since(origin, state)


def test_setups_that_vary_need_only_what_they_share():
    trail = define(TRAIL).Trail
    origin = saved(*map(trail, range(8)))
    assert change_since(origin, later(trail(99))) is None
    assert "`len(pay)` was 12, and is now 13" in change_since(origin, later(trail(99, 13)))
    assert change_since(origin, later(define(TRAIL, "spare[0]", "min(spare)").Trail(99))) is None
    assert change_since(origin, later(define(TRAIL, "- town.toll", "+ town.toll").Trail(99)))


@pytest.mark.parametrize(
    "rare",
    [
        "self.limit += 1",
        "self.pay[0][0] = -1",
        "row[0] = -1",
        "row += [1]",
        "self.marks.append(0); self.pay.append(row)",
        "self.marks[:1] = []",
        "del self.prices['salt'][0]; self.prices['salt'].append(-1)",
        "bump(row)",
        "bump(by=2, row=self.pay[1])",
        "bump(*[row])",
        "self.first()[0] = -1",
        "for line in self.pay: line.reverse()",
        "for at, line in enumerate(self.pay): line[0] = at",
        "for one, other in zip(self.pay, self.pay[1:]): other[0] = -1",
        "for prices in self.prices.values(): prices[0] = -1",
        "[line.reverse() for line in self.pay]",
        "[line for line in self.pay if line][0][0] = -1",
        "next(line for line in self.pay)[0] = -1",
        "list(map(bump, self.pay))",
        "(spare if move else row)[0] = -1",
        "(row or spare)[0] = -1",
        "one, other = row, spare; one[0] = -1",
        "self.bag.append(row); self.bag[-1][0] = -1",
        "bag = self.bag; bag[0] = row; self.bag[0][0] = -1",
        "list(self.pay)[0][0] = -1",
        "max(self.pay, key=sum)[0] = -1",
        "self.prices.get('salt')[0] = -1",
        "heapq.heappush(row, -1)",
        "playout.Rng(1).shuffle(row)",
        "view = self.heights[1:]; view += 1",
        "np.add(self.heights, 1, out=self.heights)",
        "np.negative(self.heights, self.heights)",
        "np.copyto(self.heights, 0)",
        "np.flip(self.heights)[0] = -1",
        "town.toll += 1",
        "self.towns.reverse(); self.towns.append(Town(5))",
        "setattr(self, 'lim' + 'it', -1)",
        "def inner(): row[0] = -1\ninner()",
        "change = bump\nchange(row)",
        "try: 1 / 0\nexcept ZeroDivisionError: row[0] = -1",
        "self.__init__(5)",
    ],
)
def test_what_only_rare_play_changes_is_no_setup(rare, monkeypatch):
    monkeypatch.setattr("playout.contract.fingerprints.trials._USUAL_MOVES", 24)
    state = define(TRAIL, "            pass", textwrap.indent(rare, " " * 12)).Trail(0)
    origin = saved(state)
    for move in (3, 1, 2, 0, 3, 1, 2, 0):
        state.play(move)
    assert change_since(origin, state) is None


PELLETS = """
import playout
KINDS = [object(), object()]
class Pellets(playout.Game):
    players = 1
    def __init__(self, deal, kind=None):
        rng = playout.Rng(deal)
        self.board, self.steps, self.kind = [rng.integers(9) for _ in range(8)], 0, kind
    def moves(self): return range(len(self.board))
    def play(self, move): self.board[move] = 0; self.steps += 1; self.kind = self.kind and KINDS[move % 2]
    def is_over(self): return self.steps == 4
    def score(self, player): return -sum(self.board) + (self.kind is KINDS[0])
"""


def test_a_board_that_play_changes_is_told_from_another_at_the_start():
    pellets = define(PELLETS).Pellets
    origin = saved(pellets(1))
    assert {change_since(origin, state) for state in random_positions(pellets(1), playout.Rng(0), 20)} == {
        None
    }
    assert "starts with another `board`" in change_since(origin, pellets(2))
    assert "`path_hash`" in change_since(saved(games.RandomTree(seed=1)), games.RandomTree(seed=2))


def test_without_a_start_to_replay_only_the_same_code_is_accepted():
    module = define(PELLETS)
    origin = saved(module.Pellets(1, module.KINDS[0])) | {"starts": []}
    assert change_since(origin, later(module.Pellets(1, module.KINDS[0]), 2)) is None
    module = define(PELLETS, "self.steps == 4", "4 == self.steps")
    assert "no games can be replayed" in change_since(origin, later(module.Pellets(1, module.KINDS[0]), 2))


def test_another_process_accepts_the_origin(python, tmp_path):
    names = "kuhn", "2048", "hex:size=4"
    script = """if True:
        import json, pathlib, sys
        from playout.cli.specs import load_game
        from playout.contract.fingerprints.origin import change_since, origin_of
        file, starts = pathlib.Path(sys.argv[1]), [*map(load_game, sys.argv[2:])]
        if not file.exists():
            file.write_text(json.dumps([origin_of([start], setups_vary=False) for start in starts]))
        for origin, start in zip(json.loads(file.read_text()), starts):
            elsewhere = origin | {"rules": origin["rules"] | {"python": "another"}}
            print(change_since(origin, start), change_since(elsewhere, start))
    """
    for seed in (1, 2):
        run = python("-c", script, str(tmp_path / "origins"), *names, PYTHONHASHSEED=seed)
        assert run.stdout.split() == ["None"] * 6


def test_a_damaged_origin_is_refused_or_harmless(race):
    def places(value, path=()):
        yield path
        if isinstance(value, dict | list):
            for key in [*value][:9] if isinstance(value, dict) else range(len(value)):
                yield from places(value[key], (*path, key))

    state, rng, refused = (
        later(define(RACE, "return found", "return found[::-1]").Race()),
        random.Random(0),
        0,
    )
    for *path, last in [*places(race)][1:]:
        holder = damaged = copy.deepcopy(race)
        for key in path:
            holder = holder[key]
        holder[last] = rng.choice([None, -1, 10**30, "x", [], [[]], {}, {"a": 1}, 1.5])
        try:
            require_origin(damaged)
        except ValueError:
            refused += 1
            assert "damaged" in change_since(damaged, state)
        else:
            assert isinstance(change_since(damaged, state), str | None)
    assert refused > 30
    for origin in (None, [], {}):
        with pytest.raises(ValueError, match="record"):
            require_origin(origin)
