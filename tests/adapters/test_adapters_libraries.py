"""States written for other MCTS libraries."""

import pickle
import random
import threading
from copy import deepcopy

import numpy as np
import pytest
from mcts.example.naughtsandcrosses import Action, NaughtsAndCrossesState
from mctspy.games.examples.tictactoe import TicTacToeGameState
from test_adapters import sequences

import playout
from playout.adapters import from_mcts, from_mctspy


def test_mctspy_from_either_side():
    for side in (1, -1):
        board = side * np.array([[1, 1, 0], [-1, -1, 0], [0, 0, 0]])
        state = TicTacToeGameState(board.copy(), side)
        result = playout.search(pickle.loads(pickle.dumps(from_mctspy(state))), simulations=200, seed=0)
        assert result.proven == 1 and state.move(result.move).game_result == side
        assert (state.board == board).all()
    game = from_mctspy(TicTacToeGameState(np.zeros((3, 3))))
    assert sequences(game, 3) == 504 and playout.check(game, games=3).widest == 9


def test_the_minimiser_of_monte_carlo_tree_search_blocks():
    state = NaughtsAndCrossesState()
    for action in (Action(1, 0, 0), Action(-1, 1, 1), Action(1, 0, 1)):
        state = state.take_action(action)
    game = from_mcts(state)
    result = playout.search(game, simulations=3000, seed=0)
    assert (game.player, result.move, result.proven) == (1, Action(-1, 0, 2), 0)
    assert game.parse_move("0,2") == result.move and "currentPlayer: -1" in str(game)
    assert playout.check(game, games=3).widest == 6


class Digits:
    """In the spelling of `mcts`, where one player maximises."""

    def __init__(self):
        self.digits = []

    def getPossibleActions(self):
        return [0, 1, 2]

    def takeAction(self, action):
        later = deepcopy(self)
        later.digits.append(action)
        return later

    def isTerminal(self):
        return len(self.digits) == 3

    def getReward(self):
        return self.digits[0] - self.digits[1] + self.digits[2]


class InPlace(Digits):
    def takeAction(self, action):
        self.digits.append(action)
        return self


class Locked(Digits):
    def __init__(self, digits=()):
        self.digits, self.lock = digits, threading.Lock()

    def takeAction(self, action):
        return Locked((*self.digits, action))


class Duel(Digits):
    def getCurrentPlayer(self):
        return -1 if len(self.digits) == 1 else 1


@pytest.mark.parametrize(("kind", "value"), [(Digits, 4), (InPlace, 4), (Locked, 4), (Duel, 2)])
def test_camel_case_states(kind, value):
    state = kind()
    result = playout.search(from_mcts(state), simulations=500, seed=0)
    assert (result.move, result.proven, len(state.digits)) == (2, value, 0)


class Town:
    def __init__(self, place):
        self.place = place


class Tour(Digits):
    """Its moves are its own objects, which are equal only to themselves."""

    def __init__(self, towns, digits=()):
        self.towns, self.digits = towns, digits

    def getPossibleActions(self):
        return list(self.towns)

    def takeAction(self, town):
        assert town in self.towns
        return Tour(self.towns - {town}, (*self.digits, town.place))


def test_moves_are_the_callers_own_objects():
    state = Tour({Town(place) for place in range(3)})
    best = playout.search(from_mcts(state), simulations=100, seed=0).best
    for town in best.moves:
        state = state.takeAction(town)
    assert state.getReward() == best.score == 3


@pytest.mark.parametrize(
    ("make", "value"),
    [(Digits, 4), (lambda: Locked([]), 4), (lambda: Tour({Town(place) for place in range(3)}, []), 3)],
    ids=["plain", "locked", "own moves"],
)
def test_a_later_change_to_the_state_does_not_reach_the_game(make, value):
    game = from_mcts(state := make())
    state.digits.append(-9)
    assert playout.search(game, simulations=200, seed=0).proven == value


class PartlyInPlace(Digits):
    def takeAction(self, action):
        return (InPlace if action == 2 else Digits).takeAction(self, action)


def test_a_state_that_only_some_moves_change_is_copied():
    state = PartlyInPlace()
    assert (playout.search(from_mcts(state), simulations=200, seed=0).proven, state.digits) == (4, [])


class Gamble(Digits):
    def __init__(self, seed):
        self.luck, self.reward = random.Random(seed), None

    def takeAction(self, action):
        later = deepcopy(self)
        later.reward = 0.5 if action == 0 else float(later.luck.random() < 0.2)
        return later

    def isTerminal(self):
        return self.reward is not None

    def getReward(self):
        return self.reward


def test_a_state_that_draws_does_not_foresee():
    assert random.Random(1).random() < 0.2
    result = playout.search(from_mcts(Gamble(1)), simulations=4000, seed=0)
    assert result.move == 0 and all(0.05 < row.mean < 0.4 for row in result.moves[1:])


def test_compiled_must_be_true_or_false():
    with pytest.raises(TypeError, match="compiled must be True or False"):
        from_mcts(NaughtsAndCrossesState(), compiled="no")
