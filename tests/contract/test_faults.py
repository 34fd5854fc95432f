"""Broken rules, as a search meets them and as `check` finds them."""

import math
import random
import traceback

import numpy as np
import pytest
from toys import Nim, after

import playout
from playout.compiler.runtime import load_replacements
from playout.compiler.runtime.primitives import REPLACEMENTS


def searching(state):
    playout.search(state, simulations=2000, seed=0)


finders = pytest.mark.parametrize("find", [searching, playout.check])


class Faulty(Nim):
    DEAD_END, NAN, PLAYER, DUPLICATE, INDEX, RANGE, LOOP, DIVISION, ASSERTION, RECURSION, LOCAL = range(11)
    score_range = (-1, 1)

    def __init__(self, fault):
        super().__init__(9)
        self.fault, self.cells = fault, [0, 0]

    def strikes(self, fault):
        return self.fault == fault and self.stones == 4

    def moves(self):
        if self.strikes(self.DEAD_END):
            return []
        return [2, 1, 2] if self.strikes(self.DUPLICATE) else list(super().moves())

    def forever(self, depth):
        return self.forever(depth + 1) + 1 if depth >= 0 else 0

    def play(self, move):
        super().play(move)
        if self.strikes(self.PLAYER):
            self.player = 2
        if self.strikes(self.INDEX):
            self.cells[self.stones * 10**9] = 1
        if self.strikes(self.LOCAL):
            self.cells[0] = [move, move][-self.stones]
        if self.strikes(self.DIVISION):
            self.cells[0] = 1 // self.cells[1]
        if self.strikes(self.RECURSION):
            self.cells[0] = self.forever(0)
        if self.strikes(self.ASSERTION):
            raise AssertionError(f"no {move}")
        while self.strikes(self.LOOP):
            self.cells[0] ^= 1

    def score(self, player):
        return math.nan if self.fault == self.NAN else 2 if self.fault == self.RANGE else 0


@finders
@pytest.mark.parametrize(
    ("fault", "words", "stones"),
    [
        (Faulty.DEAD_END, "no legal move", 4),
        (Faulty.NAN, "NaN", 0),
        (Faulty.RANGE, "score_range", 0),
        (Faulty.PLAYER, "player is 2", 4),
        (Faulty.DUPLICATE, "2 twice", 4),
    ],
)
def test_a_broken_contract_comes_with_its_moves(either, find, fault, words, stones):
    with pytest.raises(playout.GameError, match=words) as caught:
        find(either(Faulty)(fault))
    assert after(Faulty(fault), *caught.value.moves).stones == stones
    assert str(caught.value.moves) in str(caught.value)


@finders
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (Faulty.INDEX, IndexError),
        (Faulty.LOCAL, IndexError),
        (Faulty.DIVISION, ZeroDivisionError),
        (Faulty.ASSERTION, AssertionError),
        (Faulty.RECURSION, RecursionError),
    ],
)
def test_a_bug_shows_the_users_own_line(either, find, fault, error):
    with pytest.raises(error) as caught:
        find(either(Faulty)(fault))
    assert __file__ in [frame.filename for frame in traceback.extract_tb(caught.tb)[2:]]
    assert "The moves that lead there" in caught.value.__notes__[-1]


def test_an_endless_loop_ends():
    with pytest.raises(playout.GameError, match=r"Faulty.play is in a loop.*test_faults.py"):
        searching(playout.compiled(type("Faulty", (Faulty,), {}))(Faulty.LOOP))
    with pytest.raises(playout.GameError, match="loop that does not end"):
        playout.check(Faulty(Faulty.LOOP))


class Box:
    def __init__(self):
        self.count = 0


@finders
@pytest.mark.parametrize(
    "board", [lambda: [[0], [0]], lambda: np.zeros((2, 1)), lambda: {0: [0]}, lambda: [Box()]]
)
def test_a_copy_that_shares_its_board(find, board):
    class Shallow(Nim):
        def play(self, move):
            super().play(move)
            if isinstance(self.board[0], Box):
                self.board[0].count += 1
            else:
                self.board[0][0] += 1

        def copy(self):
            twin = Shallow(self.stones)
            twin.player, twin.board = (
                self.player,
                self.board if isinstance(self.board, np.ndarray) else self.board.copy(),
            )
            return twin

    state, untouched = Shallow(), Shallow()
    state.board, untouched.board = board(), board()
    with pytest.raises(playout.GameError, match=r"shares `self\.board"):
        find(state)
    assert state == untouched


def test_check_finds_a_copy_that_loses_something():
    class Forgetful(Nim):
        def copy(self):
            return Forgetful(self.stones)

    with pytest.raises(playout.GameError, match=r"does not reproduce `self\.player`"):
        playout.check(Forgetful())


@pytest.mark.parametrize("method", ["play", "moves", "score"])
def test_check_finds_undeclared_randomness(method):
    rng = random.Random(0)

    class Dicey(Nim):
        def moves(self):
            return [1, 2][: rng.randint(1, 2)] if method == "moves" else super().moves()

        def play(self, move):
            super().play(min(self.stones, rng.randint(1, 2) if method == "play" else move))

        def score(self, player):
            return rng.random() if method == "score" else 0

    with pytest.raises(playout.GameError, match=rf"{method}\(\).*undeclared randomness"):
        playout.check(Dicey())


def test_check_finds_an_endless_game():
    class Endless(Nim):
        def play(self, move):
            pass

    with pytest.raises(playout.GameError, match="horizon"):
        playout.check(Endless())


@finders
def test_a_play_that_returns_a_new_position(find):
    class Functional(Nim):
        def play(self, move):
            return Functional(self.stones - move)

    with pytest.raises(playout.GameError, match="must change self"):
        find(Functional())


def test_a_difference_between_compiled_and_interpreted(monkeypatch, tmp_path):
    """The compiler is made to take one built-in for another."""
    playout.search(Nim(), simulations=1)
    load_replacements()
    monkeypatch.setitem(REPLACEMENTS, min, REPLACEMENTS[max])
    monkeypatch.setenv("PLAYOUT_CACHE_DIR", str(tmp_path))

    def miscompiled():
        @playout.compiled
        class Miscompiled(playout.Game):
            players, least = 1, None

            def moves(self):
                return [3, 4]

            def play(self, move):
                self.least = min(move, 7)

            def is_over(self):
                return self.least is not None

            def score(self, player):
                return self.least

        return Miscompiled()

    with pytest.warns(UserWarning, match=r"(?s)differently.*self.least is 7.*in the interpreter instead"):
        result = playout.search(miscompiled(), simulations=10)
    assert (result.move, result.value, result.interpreted) == (4, 4, result.simulations)
    with pytest.raises(playout.GameError, match=r"differently.*self.least") as caught:
        playout.check(miscompiled())
    assert len(caught.value.moves) == 1


def test_a_cache_that_is_over_fills_is_no_randomness(either):
    class Lazy(Nim):
        ended = None

        def play(self, move):
            super().play(move)
            self.ended = None

        def is_over(self):
            if self.ended is None:
                self.ended = self.stones == 0
            return self.ended

    assert playout.check(either(Lazy)(5), games=3).games == 3


class Existing:
    """As written for some other program."""

    def __init__(self):
        self.players, self.left = ["Black", "White"], 3

    def copy(self):
        return Existing()


class Mixed(Existing, Nim):
    def __init__(self):
        Nim.__init__(self)


def test_a_class_that_was_written_for_something_else_is_shown_its_glue():
    with pytest.raises(TypeError, match=r"(?s)not Existing.*self.game = Existing\(\)"):
        searching(Existing())
    with pytest.raises(playout.GameError, match=r"(?s)returned Existing.*copy = playout.Game.copy"):
        searching(Mixed())
    Existing.__init__(state := Mixed())
    with pytest.raises(playout.GameError, match=r"(?s)players is \['Black', 'White'\].*class Wrapped"):
        searching(state)


@finders
def test_an_infinite_score_is_shown_its_glue(either, find):
    class Boundless(Nim):
        def score(self, player):
            return math.inf if player else -math.inf

    with pytest.raises(playout.GameError, match=r"(?s)is -inf.*max\(-1, min\(1,"):
        find(either(Boundless)(4))


def test_a_helper_that_belongs_to_no_module_is_searched_for_draws():
    exec("def jitter():\n    return random.random()", namespace := {"random": random})
    jitter = namespace["jitter"]

    class Jittery(Nim):
        def score(self, player):
            return jitter()

    with pytest.raises(playout.GameError, match="undeclared randomness"):
        searching(Jittery())


class Stuck(Nim):
    def chances(self):
        return [(1, 1.0)]

    def play(self, move):
        self.player = playout.CHANCE


@finders
def test_chance_that_never_hands_the_turn_back_is_named(find):
    with pytest.raises(playout.GameError, match="set player back to a seat"):
        find(Stuck(5))


def test_a_match_names_that_chance_too():
    with pytest.raises(playout.GameError, match="set player back to a seat"):
        playout.match(Stuck(5), "random", "random", games=2, workers=1)
