"""Games that were written with no thought of a compiler."""

import importlib
import pickle

import numpy as np
import pytest

import playout

GAMES = [
    "cant_stop.CantStop",
    "checkers.Checkers",
    "delivery_route.DeliveryRoute",
    "dots_and_boxes.DotsAndBoxes",
    "gomoku_numpy.Gomoku",
    "hearts.Hearts",
    "hex_union_find.Hex",
    "love_letter.LoveLetter",
    "tictactoe_text.TicTacToe",
]
_compiled = {}


def plain(name):
    module, cls = name.split(".")
    return getattr(importlib.import_module(f"everyday.{module}"), cls)


def compiled(name):
    cls = plain(name)
    return _compiled.setdefault(name, playout.compiled(type(cls.__name__, (cls,), {})))


def visits(result):
    return sorted((repr(stats.move), stats.visits, stats.mean) for stats in result.moves)


@pytest.mark.parametrize("name", GAMES)
def test_it_runs_as_machine_code_and_agrees_with_the_interpreter(name):
    state = compiled(name)()
    for _ in range(3):
        result = playout.search(state, simulations=300, seed=0)
        assert result.interpreted == 0
        assert result.move in list(state.moves())
        state.play(result.move)
        if state.is_over():
            break
    assert playout.check(compiled(name)(), games=2).compiled


@pytest.mark.parametrize(
    "name", [name for name in GAMES if name.split(".")[0] not in ("cant_stop", "hearts", "love_letter")]
)
def test_the_search_is_that_of_the_plain_game(name):
    options = {"simulations": 250, "seed": 3, "transpositions": False}
    ours, theirs = (playout.search(kind(name)(), **options) for kind in (compiled, plain))
    assert visits(ours) == visits(theirs)
    assert ours.line == theirs.line
    assert ours.best == theirs.best


def test_random_follows_the_seed():
    runs = [playout.search(compiled(GAMES[0])(), simulations=200, seed=seed).value for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("name", ["checkers.Checkers", "delivery_route.DeliveryRoute", "cant_stop.CantStop"])
def test_a_saved_tree_goes_on_as_if_it_had_never_stopped(name, tmp_path):
    tree = playout.Tree(compiled(name)(), seed=0, optimize=False)
    tree.search(simulations=300)
    tree.save(tmp_path / "tree")
    loaded = playout.Tree.load(tmp_path / "tree", compiled(name)())
    assert loaded.to_text() == tree.to_text()
    assert loaded.search(simulations=300) == tree.search(simulations=300)


def test_a_search_does_not_depend_on_which_position_was_compiled_first():
    results = []
    for first_is_later in (False, True):
        cls = playout.compiled(type("Hex", (plain("hex_union_find.Hex"),), {}))
        later = cls(4)
        for move in ((0, 0), (1, 1), (3, 2)):
            later.play(move)
        positions = [cls(4), later][:: -1 if first_is_later else 1]
        found = [playout.search(state, simulations=500, seed=0) for state in positions]
        results.append(found[:: -1 if first_is_later else 1])
    assert results[0] == results[1]


class Viewed(playout.Game):
    """The first to fill a row wins. `cells` is a view of `board`."""

    def __init__(self):
        self.board = np.zeros((3, 3), int)
        self.parts = {"cells": self.board.ravel()}
        self.cells = self.board.ravel()

    def moves(self):
        return [cell for cell in range(9) if not self.parts["cells"][cell]]

    def play(self, move):
        self.cells[move] = 1 - 2 * self.player
        self.player = 1 - self.player

    def is_over(self):
        return not self.moves() or any(abs(self.board[row].sum()) == 3 for row in range(3))

    def score(self, player):
        return sum(self.board[row].sum() // 3 for row in range(3) if abs(self.board[row].sum()) == 3) * (
            1 - 2 * player
        )


def test_a_view_stays_a_view(either):
    state = either(Viewed)()
    for move in (0, 3, 1, 4):
        state.play(move)
    result = playout.search(state, simulations=2000, seed=0)
    assert (result.move, result.proven, result.interpreted) == (2, 1, 0)


class Token:
    """Two of them look alike, and differ only in where they lie."""


class Race(playout.Game):
    players = 1

    def __init__(self):
        self.places = {Token(): 0, Token(): 10, Token(): 5}
        self.last = None

    def moves(self):
        return [(token, step) for token in self.places for step in (1, 2)]

    def play(self, move):
        token, step = move
        self.places[token] += step
        self.last = token

    def is_over(self):
        return self.last is not None

    def score(self, player):
        return self.places[self.last]


def test_a_move_may_be_an_object_of_the_position():
    tree = playout.Tree(playout.compiled(type("Race", (Race,), {}))(), seed=0)
    result = tree.search(simulations=50)
    assert sorted(stats.mean for stats in result.moves) == [1, 2, 6, 7, 11, 12]
    assert result.interpreted == 0
    tree.advance(result.move)
    assert tree.state.score(0) == 12


class Countdown:
    """A state for the `mcts` library."""

    def __init__(self, left=7, side=1):
        self.left, self.side = left, side

    def getCurrentPlayer(self):
        return self.side

    def getPossibleActions(self):
        return [f"take {count}" for count in (1, 2) if count <= self.left]

    def takeAction(self, action):
        return Countdown(self.left - int(action.split()[1]), -self.side)

    def isTerminal(self):
        return not self.left

    def getReward(self):
        return -self.side


def test_a_state_for_mcts_is_compiled():
    game = pickle.loads(pickle.dumps(playout.adapters.from_mcts(Countdown(), compiled=True)))
    result = playout.search(game, simulations=500, seed=0)
    assert (result.move, result.proven, result.interpreted) == ("take 1", 1, 0)
    assert playout.check(game, games=3).compiled


def test_a_state_for_mctspy_is_compiled():
    examples = pytest.importorskip("mctspy.games.examples.tictactoe")
    start = examples.TicTacToeGameState(np.zeros((3, 3)), 1)
    options = {"simulations": 200, "seed": 0, "transpositions": False}
    ours, theirs = (
        playout.search(playout.adapters.from_mctspy(start, compiled=flag), **options)
        for flag in (True, False)
    )
    assert visits(ours) == visits(theirs)
    assert ours.interpreted == 0
