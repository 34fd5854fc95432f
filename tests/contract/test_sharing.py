"""What all positions share: the rules' own objects, tables, and the generators of `random` and NumPy."""

import collections
import copy
import functools
import itertools
import random
import threading
import time
import uuid

import numpy as np
import pytest
from toys import best_score

import playout


class Three(playout.Game):
    """Three picks from three, which a subclass gives a meaning."""

    players, length = 1, 3

    def __init__(self):
        self.turn = self.total = 0

    def moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.total += self.gain(move)
        self.turn += 1

    def is_over(self):
        return self.turn == self.length

    def score(self, player):
        return self.total


def best_of(make):
    return best_score(make, 3, make().length)


class Card:
    def __init__(self, worth):
        self.worth, self.is_tapped = worth, False


def on_the_class():
    class Spoiling(Three):
        taken = [[0], [0], [0]]

        def gain(self, move):
            self.taken[move][0] += 1
            return move / self.taken[move][0]

    return Spoiling, r"Spoiling\.taken\[\d\]"


def in_a_global():
    names = {"LAST": 0}
    exec("def gain(self, move):\n global LAST\n LAST, was = move, LAST\n return was", names)
    return type("Spoiling", (Three,), {"gain": names["gain"]}), "LAST"


def in_shared_cards():
    cards = [Card(worth) for worth in range(3)]

    class Spoiling(Three):
        def gain(self, move):
            was, cards[move].is_tapped = cards[move].is_tapped, True
            return 0 if was else move

    return Spoiling, r"cards>\[\d\]\.is_tapped"


def in_a_set_that_only_grows():
    class Spoiling(Three):
        seen = set()

        def gain(self, move):
            is_new = (self.turn, move) not in self.seen
            self.seen.add((self.turn, move))
            return move * is_new

    return Spoiling, r"Spoiling\.seen"


@pytest.mark.parametrize("threads", [1, 2, 16])
@pytest.mark.parametrize("make", [on_the_class, in_a_global, in_shared_cards, in_a_set_that_only_grows])
def test_a_shared_object_that_decides_the_game_is_refused_and_put_back(make, threads):
    (game, path), (untouched, _) = make(), make()
    search = functools.partial(playout.search, simulations=100, seed=0, threads=threads)
    for find in (search, search, playout.check):
        with pytest.raises(playout.GameError, match=rf"changes `.*{path}`.*__init__"):
            find(game())
    assert [game().gain(move) for move in (2, 1, 2)] == [untouched().gain(move) for move in (2, 1, 2)]


def test_a_global_board_that_the_position_holds_is_refused(either):
    board = [0, 0, 0]

    class Aliased(Three):
        def __init__(self):
            super().__init__()
            self.board = board

        def gain(self, move):
            self.board[move] += 1
            return board[0]

    with pytest.raises(playout.GameError, match=r"changes `.*board"):
        playout.search(either(Aliased)(), simulations=100, seed=0)
    assert board == [0, 0, 0]


def test_caches_counters_and_logs_keep_working():
    class Busy(Three):
        squares, log, calls = {}, [], 0

        def gain(self, move):
            Busy.calls += 1
            self.log.append(self)
            return self.squares.setdefault(move + self.turn, (move + self.turn) ** 2 % 7)

    best = best_of(Busy)
    assert [playout.search(Busy(), simulations=100, seed=0).proven for _ in range(2)] == [best, best]
    Busy.squares[0] = 50  # the user may change it between searches
    assert playout.search(Busy(), simulations=100, seed=0).proven == best_of(Busy) > best


class Unit:
    by_number, numbers, window = {}, itertools.count(), Card(0)

    def __init__(self, health):
        self.health, self.name, self.born = health, uuid.uuid4(), time.time()
        Unit.by_number[next(Unit.numbers)] = self


class Spawning(Three):
    """A registry, a window and a global all lead to its objects, but the rules read none of those."""

    def __init__(self):
        super().__init__()
        self.units, Unit.window.game = [Unit(1), Unit(2), Unit(3)], self

    def gain(self, move):
        global LATEST
        LATEST = self.units
        Unit.window.worth += 1
        self.units[move].health += self.turn
        self.units.append(Unit(move))
        return self.units[move].health * self.units[0].health % 7


def test_objects_that_outsiders_only_look_at_are_the_positions_own():
    assert playout.search(Spawning(), simulations=100, seed=0).proven == best_of(Spawning)
    assert playout.check(Spawning(), games=3).games == 3


def test_a_table_of_random_keys_gets_no_key_twice():
    keys = collections.defaultdict(lambda: random.getrandbits(64))

    class Hashed(Three):
        length, hashed = 5, 0

        def gain(self, move):
            self.hashed ^= keys[self.turn, move]
            return move * self.turn % 3

        def key(self):
            return self.hashed

    for simulations in (1, 2, 2000):
        result = playout.search(Hashed(), simulations=simulations, seed=1)
    assert len({*keys.values()}) == len(keys) == 15 and result.proven == best_of(Hashed)


KING, PAWN = Card(9), Card(1)


class Court(Three):
    def __init__(self):
        super().__init__()
        self.row = [PAWN, KING, PAWN]

    def gain(self, move):
        return self.row[move] is KING


def test_a_modules_list_in_the_position_is_that_list(either):
    rows, named = [[1, 2], [1, 2], [3, 4]], {"a": {1: 2}, "b": {1: 2}}

    class Holding(Three):
        def __init__(self, number):
            super().__init__()
            self.row, self.table = (*rows, [1, 2])[number], named["ab"[number % 2]]

        def gain(self, move):
            return (self.row is rows[1]) + 2 * (self.table is named["a"]) + 10 * self.row[0]

    for number in (3, 1, 0, 2):
        result = playout.search(either(Holding)(number), simulations=50, seed=0)
        assert (result.proven, result.interpreted) == (3 * Holding(number).gain(0), 0)


def test_an_own_copy_that_copies_a_singleton_is_refused(either):
    class Copying(Court):
        def copy(self):
            return copy.deepcopy(self)

    with pytest.raises(playout.GameError, match=r"copies `self\.row\[\d\]`"):
        playout.search(either(Copying)(), simulations=100)


def test_an_own_copy_may_share_what_cannot_be_copied(either):
    class Locked(Court):
        def __init__(self):
            super().__init__()
            self.lock = threading.Lock()

        def copy(self):
            return copy.copy(self)

    assert playout.search(either(Locked)(), simulations=100, seed=0).proven == 3


@pytest.mark.filterwarnings("ignore:(?s).*most of its search in the interpreter")
def test_a_cache_around_a_closure_follows_the_copy(either):
    class Cached(Three):
        def __init__(self):
            super().__init__()
            self.bonus = functools.cache(lambda turn, move: (self.total + move) % 4)

        def gain(self, move):
            return self.bonus(self.turn, move)

    assert playout.search(either(Cached)(), simulations=100, seed=0).proven == best_of(Cached)


class Mapped(Three):
    length = 5

    def __init__(self, rare=None):
        super().__init__()
        self.table, self.line, self.rare = [[(x * y) % 5 for x in range(60)] for y in range(60)], (), rare

    def gain(self, move):
        self.line += (move,)
        if self.line == self.rare:
            self.table[4][2] += 20
        return self.table[self.turn][move]


def test_a_table_is_not_copied():
    tree = playout.Tree(game := Mapped(), seed=0)
    tree.search(simulations=50)
    rules = tree._session.store.rules
    tables = {id(rules.state(code).table) for code, _ in rules.root_moves()}
    assert len(tables) == 1 and id(game.table) not in tables and id(tree.state.table) not in tables


@pytest.mark.parametrize("threads", [1, 2, 16])
def test_a_table_that_seldom_changes_is_no_table(threads):
    class Seldom(Mapped):
        def __init__(self):
            super().__init__(rare=(0, 2, 0, 1))

    assert playout.search(Seldom(), simulations=2000, seed=0, threads=threads).proven == best_of(Seldom)


def test_a_real_move_may_change_a_table():
    class Seldom(Mapped):
        pass

    tree = playout.Tree(Seldom(rare=(0, 2, 0, 1)), seed=0)
    tree.search(simulations=1)
    for move in (0, 2, 0, 1):
        tree.advance(move)
    assert tree.search(simulations=50).proven == 0 + 2 + 0 + 3 + 23


class Die:
    source = random.Random(5)


DRAWS = {
    "random": lambda game: random.random(),
    "numpy": lambda game: np.random.rand(),
    "a class's generator": lambda game: Die.source.random(),
    "its own": lambda game: game.dice[0].random(),
    "self.rng": lambda game: game.rng.random(),
    "a new generator": lambda game: np.random.default_rng().random(),
}


def lucky(draw, odds, **members):
    class Lucky(Three):
        length = 6

        def __init__(self):
            super().__init__()
            self.dice = (np.random.default_rng(0),)

        def gain(self, move):
            return move + 9 * (self.turn == 3 and draw(self) < odds)

    return type("Lucky", (Lucky,), members)()


def luck_of_the_caller():
    return random.getstate(), repr(np.random.get_state()), Die.source.getstate()


@pytest.mark.parametrize("draw", [*DRAWS][:-1])
def test_declared_draws_follow_the_seed_and_leave_the_callers_alone(draw):
    game, before = lucky(DRAWS[draw], 0.5, stochastic=True), luck_of_the_caller()
    first, again, other = (playout.search(game, simulations=200, seed=seed).moves for seed in (1, 1, 2))
    assert first == again != other
    playout.check(game, games=2)
    assert luck_of_the_caller() == before and game.dice[0].random() == np.random.default_rng(0).random()


@pytest.mark.parametrize(
    ("draw", "odds"), [*((name, 0.5) for name in DRAWS), ("random", 1e-9), ("numpy", 1e-9)]
)
def test_undeclared_draws_are_refused_however_rarely_they_matter(draw, odds):
    with pytest.raises(playout.GameError, match="undeclared randomness"):
        playout.search(lucky(DRAWS[draw], odds), simulations=200, seed=0)


def test_a_shuffle_of_the_moves_is_no_randomness_and_follows_the_seed():
    class Shuffled(Three):
        length = 6

        def __init__(self):
            super().__init__()
            self.legal = [0, 1, 2]

        def moves(self):
            return self.legal

        def gain(self, move):
            random.shuffle(self.legal)
            return move

    first, again = (playout.search(Shuffled(), simulations=60, seed=1).moves for _ in range(2))
    assert first == again and playout.check(Shuffled(), games=3).games == 3
    assert playout.search(Shuffled(), simulations=5000, seed=0).proven == 12
